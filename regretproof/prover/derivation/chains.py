"""Passages read into chains of steps. What cannot be read becomes a step that says why."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace

from regretproof.errors import InputError
from regretproof.language.latex import names, phrases
from regretproof.language.latex.assertion import Wording
from regretproof.language.latex.chance import between_events
from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.hedges import Hedges
from regretproof.language.latex.passages import Passage, Text, is_simple
from regretproof.language.latex.relations import link
from regretproof.language.latex.roles import LineRoles
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import ASSIGNS, DEFINES, GAP, RELATIONS
from regretproof.language.latex.tokens import PlacedError, Token, source
from regretproof.language.plain.declare import MAX_SIZE
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, conjunction, implies, subterms, var
from regretproof.prover.derivation.ambiguities import (
    as_events,
    as_rounded,
    equation_doubt,
    flags,
    in_a_worded_range,
    looser_readings,
    may_be_a_convention,
    mistakes,
    near_zero,
    notation_doubt,
    on_a_mistake,
    one_index_doubt,
    picks_a_branch,
    takes_an_average,
    where_entries_exist,
    where_flagged,
    where_positive,
)
from regretproof.prover.derivation.definitions import NewSymbol, attained_at, definition, name_derivatives
from regretproof.prover.derivation.glossary import WritersGlossary, repeats_a_given
from regretproof.prover.derivation.instances import Instances
from regretproof.prover.derivation.points import members_in, vectors_in
from regretproof.prover.derivation.products import ProblemReader
from regretproof.prover.derivation.quantifying import Closed, Qualifier, close, qualifier
from regretproof.prover.derivation.renaming import Renamer
from regretproof.prover.derivation.steps import Chain, Step, composed, is_mixed
from regretproof.prover.derivation.suppositions import Suppositions
from regretproof.prover.derivation.unrolling import unrolled, where_it_exists
from regretproof.prover.kernel.domain import defined

_EQUALS = ("=", *DEFINES)
_INTRODUCING = (*_EQUALS, r"\in", r"\sim", r"\propto")
_MAX_SHOWN = 500  # tokens of a step that cannot be read
_MAX_BOUND = 5  # nodes of a bare bound such as `x[t] >= 0`, which is no line of a calculation
_ANY_VARIABLE = re.compile(r"\b(random variables?|variable) X\W*$")  # it says nothing of the other letters
_COUNTERS = frozenset("kmn")


class Chains:
    def __init__(
        self, symbols: Symbols, problem: Statement, parameters: Collection[str], text: Text, glossary: WritersGlossary
    ) -> None:
        self._renamer = Renamer(symbols, problem, [each.tokens for each in text.passages], glossary)
        self._problem = problem
        self._roles = LineRoles(text.layout, symbols.arities)
        self.symbols, self.unchosen, self._wordings = symbols, set(parameters), text.wordings
        self.remarks: list[Chain] = []
        self.supposing = Suppositions(problem, self._roles)
        self._flags, self._mistakes = flags(problem), mistakes(problem)
        self._members: dict[str, Term] = {}  # the letters that were said to lie in a convex set
        self._guess = ""  # on which something that the text supposes rests
        self.chosen: set[str] = set()
        self.instances = Instances(symbols)
        self.early: dict[int, NewSymbol] = {}  # "where ..." definitions already made, by the id of their passage
        self.lemma: tuple[Passage, frozenset[str]] | None = None  # the last claim about new letters, and those
        self.last: Passage | None = None

    def read(self, found: list[Passage]) -> list[Chain]:
        """The chains of the argument itself. Those of side remarks are added to `remarks`."""
        chains: list[Chain] = []
        self.last = next((each for each in reversed(found) if not each.remark), None)
        self._count_with(found)
        margin: list[Passage] = []  # the claims beside the last chain
        for place, passage in enumerate(found):
            self._name_points(passage)
            for each in (passage, *passage.conditions):
                each.tokens, each.chance = self._renamer.renamed(each.tokens), self._renamer.renamed(each.chance)
            if margin and not passage.aside:
                chains += self._read_remark(margin)
                margin = []
            if passage.remark:
                chains += self._read_remark(passage.remark)
                continue
            if passage.worded:
                chains.append(self._chain(passage))
                continue
            later = [each for each in found[place + 1 :] if not each.worded and not each.remark]
            if self._starts_a_loop(passage):
                continue
            passage.supposed |= self._is_a_restriction(passage) or self._roles.steers_a_box(passage)
            if passage.supposed:
                self._guess = self._guess or self._renamer.doubt_about(passage.tokens)
            self.instances.enter(passage)
            self.supposing.enter(passage)
            self._look_ahead(passage, later)
            if passage.fault:
                chains.append(Chain((self._unread(passage.place, passage, passage.tokens, passage.fault),)))
            elif phrases.MENTIONS.search(passage.before) and passage.inline and _is_lone(passage):
                chains.append(self._mention(passage))
            elif self._qualifies(passage):
                continue
            elif passage.aside and not self._names_something(passage):
                margin.append(replace(passage, aside=False, beside=False))
            elif self._names_a_set(passage):
                self.remarks += self._with_provisos(passage)
            else:
                chains += [self._assumption(passage, later)] if passage.supposed else self._with_provisos(passage)
                chains[-2:] = as_events(chains[-2:], passage)
                chains += self._applied_lemma(passage, chains[-1])
        return chains + self._read_remark(margin)

    def _starts_a_loop(self, passage: Passage) -> bool:
        """The words "for $t = 1$ to $T$" name no instance."""
        is_a_start = texts(passage.tokens[1:]) in (["=", "0"], ["=", "1"])
        goes_on = re.match(r"\W*(to|TO|To|KwTo|up to|through)\b(\W*$| +\w\b)", passage.after)
        return is_a_start and bool(goes_on) and self._renamer.is_a_new_name(passage.tokens[:1])

    def _name_points(self, passage: Passage) -> None:
        self.symbols.points, found = {}, dict[str, Term]()
        for each in (passage, *passage.conditions):
            self._members |= members_in(self.symbols, each.tokens)
            found |= vectors_in(self.symbols, each.tokens)
        self.symbols.points = {
            name: point for name, point in (self._members | found).items() if name not in self.symbols.arities
        }

    def _is_a_restriction(self, passage: Passage) -> bool:
        """The words "let $T \\ge 2$" define nothing. Those of "together with $T \\ge 2$" put it forward."""
        if not self._roles.restricts(passage):
            return False
        sign = split(passage.tokens, RELATIONS)[1][0]
        return (passage.defining and passage.opens_sentence) or bool(self._wording(sign).role_doubt)

    def _read_remark(self, found: list[Passage]) -> list[Chain]:
        """Read it under what holds here; what it defines or supposes stays in it. Only its choices are steps."""
        if not found:
            return []
        aside = copy(self)
        aside.symbols, aside.supposing, aside.lemma = self.symbols.fork(), self.supposing.fork(), None
        aside.instances = self.instances.fork(aside.symbols)
        chains = aside.read(found)
        choices = [chain for chain in chains if chain.steps[0].kind == "choice"]
        self.remarks.extend(chain for chain in chains if chain not in choices)
        return choices

    def _applied_lemma(self, passage: Passage, chain: Chain) -> list[Chain]:
        """In "apply $2xy \\le x^2 + y^2$ to $x = a$, $y = 1$", the lemma is read again once its letters are set."""
        formulas = [step.formula for step in chain.steps if step.formula and step.kind == "claim"]
        if letters := conjunction(formulas).free - self.symbols.arities.keys():
            self.lemma = replace(passage, worded=True, conditions=[]), letters
        elif self.lemma and self.lemma[1] <= self.symbols.definitions.keys():
            (lemma, _), self.lemma = self.lemma, None
            return [self._chain(lemma)]
        return []

    def _count_with(self, found: list[Passage]) -> None:
        """A new letter in the hypothesis of an induction is a positive integer, unless the text bounds it."""
        letters = {text for passage in found if passage.inductive for text in texts(passage.tokens)} & _COUNTERS
        for letter in sorted(letters - self.symbols.arities.keys()):
            if not self.symbols.is_index(letter):
                self.symbols.ints.add(letter)
                self.supposing.standing.append(Qualifier([], app(">=", var(letter, integer=True), 1)))

    def _with_provisos(self, passage: Passage) -> list[Chain]:
        """A chain, then what it assumes of the problem's own symbols, as in "... for $\\eta < 1$"."""
        provisos = []
        for condition in list(passage.conditions):
            with suppress(InputError):
                if qualifier(self.symbols, condition.tokens).names <= self.symbols.arities.keys():
                    passage.conditions.remove(condition)
                    provisos.append(self._chain(condition))
        before = self.supposing.assumed
        self.supposing.assumed = before + [step.formula for each in provisos for step in each.steps if step.formula]
        chains = [self._chain(part) for part in unrolled(passage)]
        self.supposing.assumed = before
        return [*chains, *map(_as_assumption, provisos)]

    def _look_ahead(self, passage: Passage, later: list[Passage]) -> None:
        """Take in the conditions and the definitions that follow a chain and explain it."""
        for after in later:
            is_condition = (after.beside or after.afterthought) and self._about_letters(after)
            if is_condition and not passage.aside:
                passage.conditions.append(after)
            elif after.afterthought and id(after) not in self.early:
                sides, signs = split(after.tokens, RELATIONS)
                with suppress(InputError):
                    if signs and (made := self._define(sides[0], signs[0], sides[1], after)):
                        self.early[id(after)] = made
            elif not after.aside and not after.afterthought:
                return

    def _about_letters(self, passage: Passage) -> Qualifier | None:
        """The passage as a range or a condition for a letter that the problem lacks, if it is one."""
        sides, signs = split(passage.tokens, RELATIONS)
        is_range = re.search(r"[,\w]\\dots", "".join(texts(passage.tokens)).replace(r"\cdot", "*"))  # i = 1, ..., N
        is_equation = signs and signs[0].text in _EQUALS and not is_range
        if not signs or is_equation or r"\argmax" in texts(sides[-1]) or r"\argmin" in texts(sides[-1]):
            return None
        with suppress(InputError):
            found = qualifier(self.symbols, passage.tokens)
            written = names.letters(passage.tokens)
            # The x of `x \le 1` is given a range. That of `\log(1 + x) \le x` is not.
            subjects = {
                name for side in sides if len(side) == 1 for name in names.letters(side) if written.count(name) == 1
            }
            loose = found.names - self.symbols.arities.keys()
            is_set_aside = passage.supposed or passage.defining or passage.beside or passage.aside
            is_set_aside |= passage.inline and is_simple(passage.tokens) and bool(self._wording(signs[0]).role_doubt)
            if found.formula is None or (loose & subjects and is_set_aside) or (loose and passage.supposed):
                return found
        return None

    def _qualifies(self, passage: Passage) -> bool:
        """Take in a range, or a condition on a new letter, if that is all the passage is."""
        if found := self._about_letters(passage):
            is_hypothesis = passage.supposed and not is_simple(passage.tokens)
            if not (is_hypothesis and found.formula and repeats_a_given(found.formula, self.symbols, self._problem)):
                self.supposing.qualify(found._replace(is_hypothesis=is_hypothesis), passage)
            return True
        sides = split(passage.tokens, RELATIONS)[0]
        if _is_membership(passage) and len(sides[0]) == 1 and self._renamer.is_a_new_name(sides[0]):
            with suppress(InputError):
                self.supposing.qualify(qualifier(self.symbols, passage.tokens), passage)
                return True
        return False

    def _names_something(self, passage: Passage) -> bool:
        """Whether a remark in the margin makes a choice, or a definition that its chain has used."""
        sides, signs = split(passage.tokens, RELATIONS)
        is_choice = texts(signs[:1]) in (["="], [":="]) and source(sides[0]).removeprefix("\\") in self.unchosen
        return is_choice or id(passage) in self.early

    def _names_a_set(self, passage: Passage) -> bool:
        """`x \\in \\mathbb{N}`, as against an interval or a list, is said in passing."""
        members = [text for text in texts(split(passage.tokens, RELATIONS)[0][-1]) if text != GAP]
        return _is_membership(passage) and members[:1] not in (["("], ["["], [r"\{"]) and not passage.supposed

    def _assumption(self, passage: Passage, later: list[Passage]) -> Chain:
        chain = self._chain(passage)
        if any(step.kind != "claim" for step in chain.steps):
            return chain
        formulas = [step.formula for step in chain.steps if step.formula]
        if len(formulas) < len(chain.steps):
            return chain
        self.supposing.assume(conjunction(formulas), passage, later)
        if passage.in_heading:
            chain = Chain(tuple(replace(step, supposed_from=step.order) for step in chain.steps))
        return _as_assumption(chain)

    def _mention(self, passage: Passage) -> Chain:
        """In "unlike $a = b$", the relation is neither claimed nor supposed. It is listed, and has no effect."""
        place = split(passage.tokens, RELATIONS)[1][0]
        step = self._unread(place, passage, passage.tokens, "it is only mentioned")
        return Chain((replace(step, kind="assumption"),))

    def _define(self, left: Tokens, sign: Token, right: Tokens, passage: Passage) -> NewSymbol | None:
        picks_best = sign.text == r"\in" and texts(right[:1]) in ([r"\argmax"], [r"\argmin"])
        if sign.text not in _EQUALS and not picks_best:
            return None
        head, body = (right, left) if sign.text == "=:" else (left, right)
        made = definition(self.symbols, head, body, may_replace=passage.defining or sign.text in DEFINES)
        if made is None and sign.text == ":=":
            made = definition(self.symbols, body, head, may_replace=False)
        if made and made.meaning.body.size > MAX_SIZE:
            raise sign.error(f"a definition may have at most {MAX_SIZE} symbols")
        if made and not self.instances.take(made, passage):
            self.symbols.define(*made)
            self._renamer.note_definition(head, body)
            self.supposing.note_definition(*made, self.symbols.ints)
        return made

    def _chain(self, passage: Passage) -> Chain:
        sides, signs = split(passage.tokens, RELATIONS)
        if not signs:
            fault = passage.place.error("a bracket is not closed, or a relation sign is unknown")
            return Chain((self._unread(passage.place, passage, passage.tokens, str(fault)),))
        name_derivatives(self.symbols, passage.tokens)
        steps, links = [], []
        qualifiers: list[Qualifier] = []
        for place, sign in enumerate(signs):
            left, right = sides[place], sides[place + 1]
            tokens = [*left, sign, *right]
            try:
                qualifiers = [qualifier(self.symbols, each.tokens) for each in passage.conditions]
                ranged = frozenset[str]().union(*[each.names for each in qualifiers])
                qualifiers += [q for q in self.supposing.standing if not (q.is_hypothesis and q.names & ranged)]
                made = self.early.pop(id(passage), None)
                if made is None and (place == 0 or sign.text in DEFINES):
                    made = self._define(left, sign, right, passage)
                if made:
                    steps.append(self._definition(made, sign, tokens, qualifiers))
                    links.append(app("=", made.meaning.body, made.meaning.body))
                    continue
                reader = ProblemReader(self.symbols, sign)
                best = attained_at(reader, left, sign, right) if len(signs) == 1 and not passage.conditions else None
                if best and best.name not in self._wording(sign).described:
                    self.symbols.define(*best)
                relation = between_events(reader, left, sign, right) or link(reader, left, sign, right)
                relation, unlikely = self.instances.readings(relation, ranged)
                relation = where_it_exists(relation) if passage.is_sample else relation
                if passage.chance and relation.random and len(signs) == 1:
                    relation, qualifiers = self._with_its_chance(relation, qualifiers, passage.chance, sign), []
                    unlikely = relation
                if self._is_choice(relation, place):
                    step = self._choice(relation, sign, tokens, passage)
                else:
                    step = self._claim(relation, sign, tokens, qualifiers, passage)
                    others = [unlikely, *self._other_readings(relation, left, sign, right, ranged)]
                    if passage.chance and relation.args[0].op == "Pr":
                        step = replace(step, doubt="its probability is given in words", hedges=None)
                    step = self._with_fallbacks(
                        step, [each for each in others if each is not relation], qualifiers, sign
                    )
                    for narrower in self._narrower_readings(relation, tokens, qualifiers, passage, sign):
                        closed = _placed(self.symbols, narrower, qualifiers, sign).formula
                        step = replace(step, narrowings=(*step.narrowings, closed))
                    if reader.doubt:
                        hedges = step.hedges if reader.doubt == reader.slip else None
                        step = replace(step, doubt=step.doubt or reader.doubt, hedges=hedges, needs_a_repair=True)
                if place == len(signs) - 1 and _is_to_be_solved(passage, sides[-1]) and relation.free:
                    steps.append(replace(step, kind="assumption", assumptions=()))
                    continue
                is_membership = passage.inline and texts(signs) == [r"\in"] and passage is not self.last
                steps.append(replace(step, in_passing=is_membership or passage.in_margin))
                links.append(relation)
            except InputError as error:
                step = self._unread(sign, passage, tokens, str(error))
                claims_nothing = len(signs) == 1 and (passage.supposed or self._introduces(passage))
                claims_nothing |= len(signs) == 1 and _is_to_be_solved(passage, right)
                steps.append(replace(step, kind="assumption") if claims_nothing else step)
        runs_on = self._wording(signs[0]).runs_on and not (passage.general or passage.rejoins or passage.otherwise)
        steps = [replace(step, runs_on=runs_on or place > 0) for place, step in enumerate(steps)]
        conclusion = None
        if len(links) == len(steps) and (whole := composed(links)):
            with suppress(InputError):
                conclusion = close(self.symbols, whole, qualifiers, signs[0]).formula
        if passage.worded:
            steps = [replace(step, worded=step.kind != "choice", is_guess=passage.is_guess) for step in steps]
        return Chain(tuple(steps), conclusion, is_mixed(links), passage.announced, passage.backward)

    def _introduces(self, passage: Passage) -> bool:
        """Whether a relation that cannot be read only says what a new name is, as `G = \\{...\\}` and `z \\in Z` do."""
        (left, *others), signs = split([each for each in passage.tokens if each.text != GAP], _INTRODUCING)
        if len(signs) != 1 or not left or not others[0]:
            return False
        if not self._renamer.is_a_new_name(left):  # the law of a random name, and an assignment, restate the setting
            name = self.symbols.spelled(left[0].words or left[0].text.removeprefix("\\")) or ""
            is_a_law = name in self.symbols.random if signs[0].text == r"\sim" else signs[0].text == r"\propto"
            return (is_a_law and bool(self.symbols.arities.get(name) or name in self.symbols.random)) or signs[
                0
            ].words == ASSIGNS
        is_a_list = is_wrapped(others[0], ("(", "[")) and len(split(others[0][1:-1], ",")[0]) > 1
        is_a_collection = is_a_list or is_wrapped(others[0], (r"\{",)) or signs[0].text not in _EQUALS
        return is_a_collection or self._roles.introduces(passage, signs[0], None)

    def _other_readings(
        self, relation: Term, left: Tokens, sign: Token, right: Tokens, ranged: frozenset[str]
    ) -> list[Term]:
        others = list(looser_readings(relation, [*left, sign, *right], self.symbols))
        if self._wording(sign).is_quoted:
            others.append(implies(defined(relation), relation))
        with suppress(InputError):
            contrary = link(ProblemReader(self.symbols, sign, contrary=True), left, sign, right)
            others.append(self.instances.readings(contrary, ranged)[0])
        with suppress(InputError):
            reader = ProblemReader(self.symbols, sign)
            reader.long_sums = True
            longer = self.instances.readings(link(reader, left, sign, right), ranged)[0]
            # An inequality with a longer sum may hold by accident, so there the problem must have that sum.
            sums = [part for part in {*subterms(longer)} - {*subterms(relation)} if part.op == "sum"]
            if sums and (longer.op == "=" or any(map(self.symbols.mentions, sums))):
                others.append(longer)
        return others

    def _with_its_chance(self, event: Term, qualifiers: list[Qualifier], chance: Tokens, sign: Token) -> Term:
        """`chance` is a relation sign and a bound. It is for all the indices at once."""
        whole = _placed(self.symbols, event, qualifiers, sign).formula
        return app(chance[0].text, app("Pr", whole), ProblemReader(self.symbols, sign).read(chance[1:]))

    def _narrower_readings(
        self, relation: Term, tokens: Tokens, qualifiers: list[Qualifier], passage: Passage, sign: Token
    ) -> Iterator[Term]:
        """Where the text leaves a condition to the reader."""
        yield from where_entries_exist(relation, self.symbols)
        yield from as_rounded(relation, tokens)
        is_general = passage.universal or self._wording(sign).is_over_reals
        is_general |= bool(phrases.UNIVERSAL.search(passage.after))
        is_general &= not (takes_an_average(relation) and _ANY_VARIABLE.search(passage.before))
        if not is_general and all(each.names.isdisjoint(relation.free) for each in qualifiers):
            yield from near_zero(relation, self.symbols)
            yield from in_a_worded_range(relation, self.symbols, passage)
            wording = self._wording(sign)
            if (
                wording.is_quoted
                or wording.is_a_reason
                or takes_an_average(relation)
                or phrases.A_LEMMA.search(passage.before)
            ):
                yield from where_positive(relation, self.symbols)
        sentence = phrases.last_sentence(passage.before), re.split(r"[.;]", passage.after)[0]
        if any(map(phrases.ON_A_MISTAKE.search, sentence)) or (passage.on_a_mistake and not is_general):
            yield from on_a_mistake(relation, self.symbols, self._mistakes)

    def _with_fallbacks(self, step: Step, others: list[Term], qualifiers: list[Qualifier], sign: Token) -> Step:
        for other in dict.fromkeys(others):
            with suppress(InputError):
                step = replace(step, fallbacks=(close(self.symbols, other, qualifiers, sign).formula, *step.fallbacks))
        return step

    def _wording(self, sign: Token) -> Wording:
        return self._wordings.get(sign.order, Wording())

    def _is_choice(self, link: Term, place: int) -> bool:
        if place or link.op != "=" or link.args[0].op != "var":
            return False
        name, value = link.args[0].name, link.args[1]
        return name in self.unchosen and name not in value.free and value.free <= self.symbols.arities.keys()

    def _choice(self, link: Term, sign: Token, tokens: Tokens, passage: Passage) -> Step:
        name = link.args[0].name
        self.unchosen.remove(name)
        self.chosen.add(name)
        wording = self._wording(sign)
        is_made = (passage.defining or not wording.role_doubt) and not wording.hedges.near
        doubt, hedges = wording.rejection, wording.hedges if is_made else None
        if self.supposing.assumed:
            doubt, hedges = "it may be chosen for one case only", None
        formula = _placed(self.symbols, link, [], sign).formula
        return Step(
            sign.line,
            sign.column,
            source(tokens),
            formula,
            "choice",
            doubt=doubt,
            hedges=hedges,
            order=sign.order,
            end_line=_last_line(tokens),
        )

    def _claim(self, link: Term, sign: Token, tokens: Tokens, qualifiers: list[Qualifier], passage: Passage) -> Step:
        wording = self._wording(sign)
        closed = _placed(self.symbols, link, qualifiers, sign, wording.is_over_reals)
        formula, fallbacks = closed.formula, closed.fallbacks
        guesses = self._renamer.guesses_in([*tokens, *[token for each in passage.conditions for token in each.tokens]])
        is_doubted = sign.order in passage.doubted_signs or not passage.doubted_signs
        doubt = (passage.doubt if is_doubted else "") or self._guess or notation_doubt(link, tokens, wording)
        of_words = wording.doubt or wording.role_doubt
        of_indices = wording.index_doubt if formula.op == "forall" and not passage.conditions else ""
        has_no_range = formula.op == "forall" and not any(formula.index.name in each.names for each in qualifiers)
        one_index = ""
        if has_no_range and not passage.universal:
            one_index = one_index_doubt(link, self.symbols)
            fallbacks = (*where_flagged(formula, self._flags if _is_lone(passage) else []), *fallbacks)
        one_case = wording.index_doubt if picks_a_branch(link) else ""
        unclaimed = one_index or one_case or equation_doubt(link, passage.tokens)
        doubt = doubt or unclaimed
        is_clear = not doubt and not picks_a_branch(link) and not passage.supposed
        doubt = closed.doubt or doubt or next(iter(guesses), "")
        if described := _described(link, tokens, wording):
            is_clear &= self.symbols.is_index(described)
            doubt = doubt or f"{described} is described only in words"
        if lapsed := self.supposing.lapsed:
            fallbacks = (implies(conjunction(lapsed), formula), *fallbacks)
        supposed_from = wording.supposed_from
        if passage.worded and not passage.is_guess and link.args[1:] and not link.args[1].free:
            supposed_from = sign.order  # "from now on $x$ is positive"
        subject = link.args[0] if link.op == "=" else link
        if subject.name in self.chosen:  # a second choice would hold from the start
            supposed_from, doubt = 0, f"it may choose {subject.name} a second time; keep one choice"
        elif sign.text in DEFINES or may_be_a_convention(link):
            supposed_from, doubt = 0, "it may be a convention, or give a known symbol a new meaning"
        elif unclaimed and supposed_from is None and not passage.supposed:
            supposed_from = sign.order
        is_clear &= link.size > _MAX_BOUND and supposed_from != 0
        step = Step(
            sign.line,
            sign.column,
            source(tokens),
            formula,
            doubt=doubt if supposed_from == 0 and doubt else of_words or doubt or of_indices,
            fallbacks=fallbacks,
            narrowings=closed.narrowings,
            unexplained=closed.unexplained,
            hedges=_hedges(passage, wording, doubt if described else of_indices) if is_clear else None,
            needs_a_repair=link.op == "=" and _is_lone(passage),
            guesses=frozenset(guesses),
            order=sign.order,
            end_line=_last_line(tokens),
        )
        assumed, outside = self.supposing.in_force(link), self.supposing.outside
        return replace(step, assumptions=assumed, outside=outside, supposed_from=supposed_from)

    def _definition(self, made: NewSymbol, sign: Token, tokens: Tokens, qualifiers: list[Qualifier]) -> Step:
        """All that a definition claims is that its right side is defined."""
        body, wording = made.meaning.body, self._wording(sign)
        qualifiers = [each for each in qualifiers if made.name not in each.names]  # the range that it had before
        formula, own_letter, fallbacks, *_ = _placed(self.symbols, app("=", body, body), qualifiers, sign)
        return Step(
            sign.line,
            sign.column,
            source(tokens),
            formula,
            "definition",
            doubt=wording.doubt,
            fallbacks=fallbacks,
            assumptions=tuple(self.supposing.assumed),
            has_own_letter=bool(own_letter),
            equation=made.equation,
            order=sign.order,
            end_line=_last_line(tokens),
        )

    def _unread(self, place: Token, passage: Passage, tokens: Tokens, fault: str) -> Step:
        supposed_from = place.order if passage.supposed else self._wording(place).supposed_from
        step = Step(place.line, place.column, source(tokens[:_MAX_SHOWN]), None, fault=fault, order=place.order)
        return replace(step, supposed_from=supposed_from, is_supposed=passage.supposed)


def _is_lone(passage: Passage) -> bool:
    return len(split(passage.tokens, RELATIONS)[1]) == 1


def _hedges(passage: Passage, wording: Wording, of_an_index: str) -> Hedges:
    """A formula that is not put forward, or that may be about some indices only, is hedged too."""
    near, condition, supposition = wording.hedges
    if wording.role_doubt and _is_lone(passage):
        near, supposition = near or (wording.role_doubt if passage.inline else ""), supposition or wording.role_doubt
    return Hedges(near, condition or of_an_index, supposition)


def _is_to_be_solved(passage: Passage, last_side: Tokens) -> bool:
    """A derivative is set to 0, by the words before it or at the end of the chain that computes it."""
    sides, signs = split(passage.tokens, RELATIONS)
    is_computed = len(signs) > 1 and "'" in texts(sides[0])
    is_said = len(signs) == 1 and bool(phrases.SETS_TO_ZERO.search(phrases.last_sentence(passage.before)))
    is_zero = signs[-1].text == "=" and [each for each in texts(last_side) if each != GAP] == ["0"]
    return is_zero and (is_computed or is_said)


def _is_membership(passage: Passage) -> bool:
    sides, signs = split(passage.tokens, RELATIONS)
    return texts(signs) == [r"\in"] and {r"\argmax", r"\argmin"}.isdisjoint(texts(sides[1]))


def _described(link: Term, tokens: Tokens, wording: Wording) -> str:
    """A letter of the relation to which only words have given a meaning, or nothing."""
    ops = {part.op for part in subterms(link)}
    letters = link.free | (ops & {"e", "pi"})
    if ops & {"argmax", "argmin"}:  # "the best expert" has been filled in
        letters |= set(names.letters(tokens))
    return min(letters & wording.described, default="")


def _as_assumption(chain: Chain) -> Chain:
    steps = [
        replace(s, kind="assumption", assumptions=()) if s.formula and s.kind == "claim" else s for s in chain.steps
    ]
    return Chain(tuple(steps))


def _placed(symbols: Symbols, link: Term, qualifiers: list[Qualifier], sign: Token, over_reals: bool = False) -> Closed:
    try:
        return close(symbols, link, qualifiers, sign, over_reals)
    except InputError as error:
        raise error if isinstance(error, PlacedError) else sign.error(str(error)) from None


def _last_line(tokens: Tokens) -> int | None:
    return max((token.line for token in tokens), default=None)
