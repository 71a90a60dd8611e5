"""Passages read into chains of steps. What cannot be read becomes a step that says why."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.passages import Passage, is_simple
from regretproof.language.latex.relations import link
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import DEFINES, RELATIONS
from regretproof.language.latex.tokens import PlacedError, Token, source
from regretproof.language.plain.declare import MAX_SIZE
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, conjunction, implies, var
from regretproof.prover.derivation.closing import Closed, Qualifier, close, qualifier
from regretproof.prover.derivation.instances import Instances
from regretproof.prover.derivation.naming import Definition, definition
from regretproof.prover.derivation.steps import Chain, Kind, Step, composed, is_mixed
from regretproof.prover.derivation.suppositions import Suppositions
from regretproof.prover.derivation.unrolling import unrolled, where_it_exists

_EQUALS = ("=", *DEFINES)
_COUNTERS = frozenset("kmn")


class Chains:
    def __init__(self, symbols: Symbols, problem: Statement, parameters: Collection[str]) -> None:
        self.symbols, self.unchosen = symbols, set(parameters)
        self.supposing = Suppositions(problem)
        self.chosen: dict[str, Term] = {}
        self.instances = Instances(symbols)
        self.early: dict[int, Definition] = {}  # "where ..." definitions already made, by the id of their passage
        self.lemma: tuple[Passage, frozenset[str]] | None = None  # the last claim about new letters, and those
        self.last: Passage | None = None
        self.doubt = ""  # on every later step

    def read(self, found: list[Passage]) -> list[Chain]:
        chains, self.last = [], found[-1] if found else None
        self._count_with(found)
        for place, passage in enumerate(found):
            if passage.worded:
                chains.append(self._chain(passage))
                continue
            later = [each for each in found[place + 1 :] if not each.worded]
            self.instances.enter(passage)
            self.supposing.enter(passage)
            self._look_ahead(passage, later)
            if passage.fault:
                chains.append(Chain((_unread(passage.place, passage.tokens, passage.fault),)))
            elif not self._is_remark(passage):
                chains += [self._assumption(passage, later)] if passage.supposed else self._with_provisos(passage)
                chains += self._applied_lemma(passage, chains[-1])
        return chains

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
            subjects = {side[0].text.removeprefix("\\") for side in sides if len(side) == 1}
            loose = found.names - self.symbols.arities.keys()
            is_set_aside = passage.supposed or passage.defining or passage.beside or passage.aside
            if found.formula is None or (loose & subjects and is_set_aside) or (loose and passage.supposed):
                return found
        return None

    def _is_remark(self, passage: Passage) -> bool:
        """Whether the passage is no step: a range, a condition on a new letter, or `x \\in \\mathbb{R}`."""
        if found := self._about_letters(passage):
            is_hypothesis = passage.supposed and not is_simple(passage.tokens)
            self.supposing.qualify(found._replace(is_hypothesis=is_hypothesis), passage)
            return True
        sides, signs = split(passage.tokens, RELATIONS)
        if passage.aside and texts(signs[:1]) in (["="], [":="]):  # it may still make a choice or a definition
            name = source(sides[0]).removeprefix("\\")
            return name not in self.unchosen and id(passage) not in self.early
        if texts(signs) != [r"\in"] or r"\argmax" in texts(sides[1]) or r"\argmin" in texts(sides[1]):
            return passage.aside
        is_new = len(sides[0]) == 1 and not self.symbols.spelled(sides[0][0].text.removeprefix("\\"))
        if is_new:
            with suppress(InputError):
                self.supposing.qualify(qualifier(self.symbols, passage.tokens), passage)
        return is_new or passage.aside or not is_wrapped([t for t in sides[1] if t.text != r"\,"], ("(", "[", r"\{"))

    def _assumption(self, passage: Passage, later: list[Passage]) -> Chain:
        chain = self._chain(passage)
        if any(step.kind != "claim" for step in chain.steps):
            return chain
        formulas = [step.formula for step in chain.steps if step.formula]
        if len(formulas) < len(chain.steps):
            self.doubt = f"it may rest on the assumption on line {passage.place.line}, which cannot be read"
            return chain
        self.supposing.assume(conjunction(formulas), passage, later)
        return _as_assumption(chain)

    def _define(self, left: Tokens, sign: Token, right: Tokens, passage: Passage) -> Definition | None:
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
        return made

    def _chain(self, passage: Passage) -> Chain:
        sides, signs = split(passage.tokens, RELATIONS)
        if not signs:
            fault = passage.place.error("a bracket is not closed, or a relation sign is unknown")
            return Chain((_unread(passage.place, passage.tokens, str(fault)),))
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
                link, unlikely = self.instances.readings(self._link(left, sign, right, contrary=False), ranged)
                link = where_it_exists(link) if passage.is_sample else link
                step = self._step(link, sign, tokens, qualifiers, passage, self._kind(link, place, passage))
                others = [unlikely]
                with suppress(InputError):
                    others.append(self.instances.readings(self._link(left, sign, right, contrary=True), ranged)[0])
                step = self._with_fallbacks(step, [other for other in others if other is not link], qualifiers, sign)
                is_membership = passage.inline and texts(signs) == [r"\in"] and passage is not self.last
                steps.append(replace(step, in_passing=is_membership or passage.in_margin))
                links.append(link)
            except InputError as error:
                steps.append(_unread(sign, tokens, str(error)))
        conclusion = None
        if len(links) == len(steps) and (whole := composed(links)):
            with suppress(InputError):
                conclusion = close(self.symbols, whole, qualifiers, signs[0]).formula
        if passage.worded:
            steps = [replace(step, worded=step.kind != "choice") for step in steps]
        return Chain(tuple(steps), conclusion, is_mixed(links), passage.announced, passage.backward)

    def _link(self, left: Tokens, sign: Token, right: Tokens, contrary: bool) -> Term:
        return link(Reader(self.symbols, sign, contrary), left, sign, right)

    def _with_fallbacks(self, step: Step, others: list[Term], qualifiers: list[Qualifier], sign: Token) -> Step:
        for other in dict.fromkeys(others):
            with suppress(InputError):
                step = replace(step, fallbacks=(close(self.symbols, other, qualifiers, sign).formula, *step.fallbacks))
        return step

    def _kind(self, link: Term, place: int, passage: Passage) -> Kind:
        if place or link.op != "=" or link.args[0].op != "var":
            return "claim"
        name, value = link.args[0].name, link.args[1]
        if passage.defining and self.chosen.get(name, value) is not value:
            self.doubt = f"line {passage.place.line} may choose {name} a second time; keep one choice"
        if name not in self.unchosen or name in value.free or not value.free <= self.symbols.arities.keys():
            return "claim"
        self.unchosen.remove(name)
        self.chosen[name] = value
        return "choice"

    def _step(
        self, link: Term, sign: Token, tokens: Tokens, qualifiers: list[Qualifier], passage: Passage, kind: Kind
    ) -> Step:
        formula, doubt, fallbacks = _placed(self.symbols, link, [] if kind == "choice" else qualifiers, sign)
        doubt = doubt or passage.doubt or self.doubt
        if formula.op == "forall" and not passage.conditions:
            doubt = doubt or passage.index_doubt
        if re.search("[LR]HS", source(tokens)):
            doubt = doubt or "LHS and RHS are taken as the sides of the goal, and may be meant otherwise"
        if re.search(r"\\approx|\d\\dots$", source(tokens)):
            doubt = doubt or "it is taken to hold to its last digit, and may be meant more loosely"
        if lapsed := self.supposing.lapsed:
            fallbacks = (implies(conjunction(lapsed), formula), *fallbacks)
        assumptions = tuple(self.supposing.assumed)
        return Step(sign.line, sign.column, source(tokens), formula, kind, "", doubt, fallbacks, assumptions)

    def _definition(self, made: Definition, sign: Token, tokens: Tokens, qualifiers: list[Qualifier]) -> Step:
        """All that a definition claims is that its right side is defined."""
        body = made.meaning.body
        formula, doubt, fallbacks = _placed(self.symbols, app("=", body, body), qualifiers, sign)
        step = Step(sign.line, sign.column, source(tokens), formula, "definition", "", doubt, fallbacks)
        return replace(step, equation=made.equation, assumptions=tuple(self.supposing.assumed))


def _as_assumption(chain: Chain) -> Chain:
    steps = [
        replace(s, kind="assumption", assumptions=()) if s.formula and s.kind == "claim" else s for s in chain.steps
    ]
    return Chain(tuple(steps))


def _placed(symbols: Symbols, link: Term, qualifiers: list[Qualifier], sign: Token) -> Closed:
    try:
        return close(symbols, link, qualifiers, sign)
    except InputError as error:
        raise error if isinstance(error, PlacedError) else sign.error(str(error)) from None


def _unread(place: Token, tokens: Tokens, fault: str) -> Step:
    return Step(place.line, place.column, source(tokens[:500]), None, fault=fault)
