"""The part that a relation plays, going by the words around it, the box it stands in, and what came before."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from regretproof.language.latex import phrases, role_phrases
from regretproof.language.latex.cursor import split, texts
from regretproof.language.latex.history import NameHistory, is_general
from regretproof.language.latex.layout import DocumentLayout
from regretproof.language.latex.open_names import PROJECTIONS
from regretproof.language.latex.open_symbols import GRADIENT, has_unread_parts, index_names, parts_of
from regretproof.language.latex.passages import Passage, is_simple
from regretproof.language.latex.sorts import stem
from regretproof.language.latex.tidy import DEFINES, RELATIONS
from regretproof.language.latex.tokens import Token
from regretproof.language.latex.usage import is_a_rate
from regretproof.logic.terms import BINDERS, INEQUALITIES, ONE, ZERO, Term, conjuncts, quantifiers, subterms
from regretproof.logic.wide_operators import ORDERS

# A result is stated before its proof. A definition or a supposition claims nothing.
LineRole = Literal["claim", "result", "definition", "supposition"]
# How surely a claim is one. An unmarked one may be a constraint, a case or a rule. An equivalent one, after "iff", is
# claimed only given the line before it. A chained one follows words that are not known to assert.
Standing = Literal["asserted", "chained", "unmarked", "equivalent"]

_MAX_CONDITION = 9  # nodes of a bound that may be a condition although no word says so
_LEAD_IN = 80  # characters before a formula
_MAX_SENTENCE = 300  # characters
_MAX_START = 6  # nodes of a first value
_CLOSED_FORMS = ("var", "num", "e", "pi", "+", "-", "neg", "*", "/", "^", "sqrt", "log", "log2", "exp")
UNDER_WORDS = "it may hold only under the words"


class PartPlayed(NamedTuple):
    role: LineRole
    doubt: str = ""
    ends_at: int | None = None  # the place in the document at which it no longer holds
    looks_back: bool = False  # it holds for the chain before it too
    standing: Standing = "asserted"
    has_worded_grounds: bool = False  # as in "f is even, so ..."


def _clause(passage: Passage) -> str:
    """An item of a list, or a slide, starts a sentence. One that has no words goes on from the last."""
    items = [each for each in role_phrases.STARTS_AFRESH.split(passage.before) if re.search(r"(?<![\\\w{])\w\w", each)]
    return role_phrases.A_SIGNATURE.sub("", phrases.last_sentence(items[-1] if items else passage.before))


def _is_derived(clause: str) -> bool:
    """Words such as "expanding" or "satisfies" lead up to it, and no later word gives a name."""
    ends = [
        max((found.end() for found in cue.finditer(clause[-_LEAD_IN:])), default=0)
        for cue in (role_phrases.DERIVES, role_phrases.NAMES)
    ]
    return ends[0] > ends[1]


def _is_a_reason_after(passage: Passage) -> bool:
    """It backs the chain before it, from the margin or in words."""
    found = role_phrases.GIVES_A_REASON.search(passage.before)
    is_about_a_step = found and not (found.start() == 0 and passage.opens_sentence)
    return passage.aside or bool(is_about_a_step and not phrases.GOES_ON.match(passage.before))


def _describes_a_law(formula: Term) -> bool:
    """As `Pr(X = 1) = p` does."""
    chance = formula.args[0] if formula.op == "=" else formula
    event = chance.args[0] if chance.op == "Pr" else chance
    return event is not chance and event.op == "=" and _is_a_name(event.args[0]) and not event.args[1].free


def _is_a_tolerance(term: Term) -> bool:
    return term.op == "var" and stem(term.name) in ("delta", "epsilon", "beta", "alpha")


def _is_a_name(term: Term) -> bool:
    return term.name[:1].isalpha()


def _is_a_derivative(call: Term) -> bool:
    base, _, points = parts_of(call)
    return bool(points) and (base.endswith("′") or base.startswith(GRADIENT))


def _share_a_name(one: Term, other: Term) -> bool:
    return any(name[0].isalpha() for name in one.free & other.free - index_names(one) - index_names(other))


def _is_a_bare_bound(formula: Term) -> bool:
    """Each relation in it sets a symbol against a number or another symbol."""

    def is_bare(side: Term) -> bool:
        side = side.args[0] if side.op == "abs" or side.name.startswith("‖") else side
        if side.name.startswith("‹") and len(points := parts_of(side).points) == 1:  # it lies in a set
            return is_bare(points[0])
        return not side.free or (bool(side.name) and not parts_of(side).points) or side.op == "reals"

    relations = [each for part in conjuncts(formula) for each in conjuncts(quantifiers(part)[1])]
    if any(len(each.args) == 2 and each.op in INEQUALITIES and _share_a_name(*each.args) for each in relations):
        return False
    return all(all(map(is_bare, each.args)) or each.args[0].op == "sum" and len(relations) > 1 for each in relations)


class LineRoles:
    """`proofread` and `check` ask it about each relation, in the order of the text."""

    def __init__(self, layout: DocumentLayout, given: Collection[str] = ()) -> None:
        self._layout = layout
        self.names = NameHistory(given)
        self._last = PartPlayed("claim")
        self._sentence = ""  # up to the chain that is being read

    def of(self, passage: Passage, sign: Token, formula: Term, is_first: bool, is_last: bool) -> PartPlayed:
        if is_first:
            goes_on = not (passage.opens_sentence or "。" in passage.before)
            self._sentence = f"{self._sentence[-_MAX_SENTENCE:] if goes_on else ''} {_clause(passage)}".strip()
        part = self._part(passage, sign, formula, is_first, is_last)
        self.names.note_line(formula, part.role, sign.order, is_first)
        if is_last:
            is_a_range = _is_a_bare_bound(formula) and role_phrases.BEFORE_A_RANGE.search(_clause(passage))
            self._sentence += " X" if is_a_range else " F"
        self._last = part
        return part

    def may_redefine(self, passage: Passage) -> bool:
        """Whether `f(x) = ...` gives a function a formula, although its letter has been used."""
        is_alone = passage.inline or len(split(passage.tokens, RELATIONS)[1]) == 1
        return passage.defining or (is_alone and not self._is_asserted(passage, _clause(passage)))

    def introduces(self, passage: Passage, sign: Token, left: Term | None, is_a_list: bool = False) -> bool:
        """Whether a relation that cannot be read claims nothing, as in `S \\sim D^m` or `let x = (x_1, x_2)`."""
        clause = _clause(passage)
        if phrases.ENDS_IN_INFERENCE.search(clause) or (phrases.ANNOUNCES.search(clause) and not passage.supposed):
            return False
        is_new = (
            left is not None
            and bool(left.name)
            and (is_a_list or left.name not in self.names.seen)
            and sign.text == "="
        )
        is_in_a_box = any(self._layout.span(kind, sign.order) for kind in ("algorithm", "definition"))
        is_a_declaration = passage.inline and any(each.text.startswith(r"\mathbb{R") for each in passage.tokens[-8:])
        is_said = passage.supposed or passage.defining or (passage.inline and bool(phrases.SUPPOSES.search(clause)))
        return is_new or is_in_a_box or is_said or sign.text in (*DEFINES, r"\sim", r"\propto") or is_a_declaration

    def restricts(self, passage: Passage) -> bool:
        """Whether a bare bound stands right after words such as "let" or "as soon as", and so is no claim."""
        signs = split(passage.tokens, RELATIONS)[1]
        is_a_bound = bool(signs) and INEQUALITIES.issuperset(texts(signs)) and is_simple(passage.tokens)
        is_in_a_sentence = passage.inline and not (passage.afterthought or passage.aside)
        return is_a_bound and is_in_a_sentence and bool(phrases.RESTRICTS.search(_clause(passage)))

    def steers_a_box(self, passage: Passage) -> bool:
        """Whether it is the test of a branch or a loop in pseudocode."""
        return bool(
            self._layout.span("algorithm", passage.place.order) and phrases.TESTS_IN_A_BOX.search(passage.before)
        )

    def end_of_example(self, place: int) -> int | None:
        """What an item of a list defines does not reach the next theorem."""
        layout = self._layout
        is_in_an_item = layout.next_of(layout.items, place) < layout.next_of(layout.paragraphs, place)
        return layout.next_of(layout.blocks, place) if is_in_an_item else None

    def end_of_block(self, place: int) -> int | None:
        """What a theorem or its proof supposes holds until that proof ends, and a test until its box does."""
        if box := self._layout.span("algorithm", place):
            return box.stop
        return self._layout.next_of(self._layout.blocks, place) if self._is_in_a_block(place) else None

    def _part(self, passage: Passage, sign: Token, formula: Term, is_first: bool, is_last: bool) -> PartPlayed:
        layout, place, clause = self._layout, sign.order, _clause(passage)
        is_inferred = bool(phrases.ENDS_IN_INFERENCE.search(clause))
        is_stated = bool(layout.span("statement", place)) or passage.announced or bool(phrases.ANNOUNCES.search(clause))
        is_stated |= bool(role_phrases.A_PROOF_FOLLOWS.match(passage.after)) and not layout.span("proof", place)
        doubt = self._doubt(passage, clause, formula, is_first, is_last)
        if (
            formula.op == "="
            and is_first
            and _is_a_name(formula.args[0])
            and formula.args[0].name not in self.names.seen
        ):
            doubt = doubt or "it is the first line about its left side, and may define it"
        is_a_reason = not is_stated and (passage.aside or (is_first and is_last)) and _is_a_reason_after(passage)
        standing = self._standing(passage, clause, is_stated, is_alone=is_first and is_last)
        grounds = role_phrases.GROUNDS_IN_WORDS.search(passage.before) or role_phrases.GROUNDS_AFTER.match(
            passage.after
        )
        claim = PartPlayed("result" if is_stated else "claim", doubt, None, is_a_reason, standing, bool(grounds))
        if any(part.op in ORDERS for part in subterms(formula)):
            is_asked_for = (
                is_first and is_last and _is_a_name(formula.args[0]) and (passage.supposed or passage.defining)
            )
            return PartPlayed("supposition", ends_at=place) if is_asked_for and passage.inline else claim
        if not formula.free:
            return claim
        if layout.span("table", place) and formula.size <= _MAX_CONDITION:
            return PartPlayed("supposition", ends_at=place)
        if layout.span("algorithm", place) and is_first:
            is_a_test = (
                bool(phrases.TESTS_IN_A_BOX.search(passage.before))
                or formula.op != "="
                or not _is_a_name(formula.args[0])
            )
            is_over = phrases.TESTS_IN_A_BOX.search(passage.before) or phrases.ELSE_IN_A_BOX.search(passage.before)
            return PartPlayed("supposition" if is_a_test else "definition", ends_at=place if is_over else None)
        if sign.text in DEFINES or (is_first and self._defines(passage, formula, is_stated, is_last)):
            is_a_choice = formula.args[0].op == "var" and is_a_rate(stem(formula.args[0].name))
            is_local = formula.args[0].op == "var" and (is_a_choice or self._is_in_a_block(place))
            is_a_first_choice = (
                is_a_choice and formula.args[0] not in self.names.heads
            )  # it is often tuned after its use
            is_late = is_a_first_choice or is_a_reason or bool(phrases.COMES_AFTER.match(passage.before))
            is_late |= self._last.looks_back and bool(role_phrases.IN_A_LIST.fullmatch(passage.before))
            return PartPlayed("definition", "", layout.next_of(layout.blocks, place) if is_local else None, is_late)
        if not is_first:  # the second half of `0 < x < 1` goes with the first
            left = formula.args[0] if formula.op == "=" else formula
            is_unset = _is_a_name(left) and left not in self.names.heads and self.names.has_no_equation(left)
            is_a_rates = left.op == "var" and is_a_rate(stem(left.name))
            if (
                self._last.role == "definition"
                and (passage.inline or passage.aside)
                and (is_a_rates or is_unset and is_general(left))
            ):
                return self._last  # eta_t = eta = 1/L
            goes_on = self._last.role == "supposition" and (
                formula.op != "=" or passage.supposed or _describes_a_law(formula)
            )
            goes_on &= passage.inline or not any(part.op in BINDERS for part in subterms(formula))
            if goes_on or (self._last.role == "definition" and _is_a_bare_bound(formula) and passage.inline):
                return self._last._replace(role="supposition")
        is_a_wish = phrases.WISHES.search(" ".join(clause.split()[-8:])) and not phrases.ANNOUNCES.search(clause)
        if re.search(r"\bso that\W*$", clause) and not role_phrases.CHOOSES.search(self._sentence):
            return claim  # it is a consequence
        if self._is_said_to_exist(formula):
            return claim._replace(doubt="it is claimed only for some choice of its letters")
        is_a_wish = is_a_wish and (is_first or formula.args[-1].size < _MAX_CONDITION and not passage.inline)
        if is_last and not is_inferred and (is_a_wish or self._is_to_be_solved(passage, formula)):
            return PartPlayed("supposition", ends_at=layout.next_of(layout.blocks, place))
        if is_first and self._is_supposed(passage, clause, formula, is_inferred):
            ends_at = self._end_of_scope(passage, clause, place, formula)
            return PartPlayed(
                "supposition", "", ends_at, is_a_reason or bool(phrases.COMES_AFTER.match(passage.before))
            )
        return claim

    def _standing(self, passage: Passage, clause: str, is_stated: bool, is_alone: bool) -> Standing:
        if role_phrases.IFF.fullmatch(passage.before):
            return "equivalent"
        if is_stated or self._is_asserted(passage, clause):
            return "asserted"
        return "unmarked" if is_alone else "chained" if re.search(r"\w", clause) else "asserted"

    def _is_asserted(self, passage: Passage, clause: str) -> bool:
        """By its words or its place. Many relations are constraints, cases and rules, which no word marks as such."""
        if phrases.ENDS_IN_INFERENCE.search(clause) or _is_derived(clause) or passage.is_reason:
            return True
        goes_on = (
            self._last.role == "claim"
            and self._last.standing in ("asserted", "chained")
            and not re.search(r"\w", clause)
        )
        is_named = role_phrases.NAMES.search(" ".join(clause.split()[-3:]))
        return not (passage.inline or is_named) and (goes_on or self._is_in_a_block(passage.place.order))

    def _defines(self, passage: Passage, formula: Term, is_stated: bool, is_last: bool) -> bool:
        if formula.op != "=" or not _is_a_name(left := formula.args[0]):
            return False
        right, clause, names, points = formula.args[1], _clause(passage), self.names, parts_of(left).points
        is_inferred = bool(phrases.ENDS_IN_INFERENCE.search(clause))
        is_an_instance = not right.free and left.op == "var"
        is_a_case = passage.supposed and (is_an_instance or phrases.A_CASE.search(clause))
        if (is_a_case or role_phrases.OPENS_A_CASE.search(clause)) and not is_a_rate(stem(left.name)):
            return False
        if any(each.op in ("+", "-") for each in points):  # a function is not defined at a sum
            return False
        is_determined = self._is_determined(left)
        if passage.defining or self._layout.span("definition", passage.place.order):
            is_a_finding = is_determined or self._is_put_forward(passage, clause)
            return not (is_inferred or (is_a_finding and role_phrases.WEAKLY_NAMES.search(clause)))
        if role_phrases.SETS_UP.search(clause) and left.name not in right.free:
            return not is_determined
        if self._is_put_forward(passage, clause) and (is_last or not names.is_new(left)):
            return False
        if left.op == "var" and role_phrases.PUTS_IN.search(clause):
            return not names.has_a_rule(left, self._start_of_block(passage))
        is_spelled_out = names.is_new(left) and not is_last  # the words are the reason for a later link
        if is_inferred or (_is_derived(clause) and not is_spelled_out) or (is_stated and not passage.inline):
            return False
        if self._reports_a_value(passage, formula):
            return False
        if is_last and left.name not in right.free and role_phrases.NAMES.search(" ".join(clause.split()[-3:])):
            return not is_determined
        if is_determined or (names.is_described(left) and not self._spells_out(passage, formula)):
            return False
        if stem(right.name) in PROJECTIONS or right.op.startswith("arg") or right.name.startswith(r"‹\arg"):
            return not names.has_a_rule(left, self._start_of_block(passage))
        if points and all(each.op == "var" and each.name in right.free for each in points):
            is_alone = is_last and not self._is_asserted(passage, clause)
            if passage.inline or (is_alone and not names.has_a_rule(left, self._start_of_block(passage))):
                return left.name not in right.free
        return (
            names.is_new(left)
            or self._is_an_update(passage, formula, is_last)
            or self._is_a_choice(passage, formula)
            or (is_last and self._explains_a_name(passage, formula))
        )

    def _is_put_forward(self, passage: Passage, clause: str) -> bool:
        """By its own words, or as the second of two claims."""
        is_second = self._last.role == "claim" and self._last.standing == "asserted" and passage.before.strip() == "and"
        return (is_second and passage.inline) or bool(role_phrases.PUTS_FORWARD.search(clause))

    def _reports_a_value(self, passage: Passage, formula: Term) -> bool:
        """It gives the last entry of a sequence, or a closed form for a quantity that the words have described."""
        (left, right), clause = formula.args, _clause(passage)
        if role_phrases.GIVES_A_NAME.search(clause[-_LEAD_IN:]) or parts_of(left).points or is_a_rate(stem(left.name)):
            return False
        if any(index.op == "+" and index.args[0].name.isupper() for index in parts_of(left).indices):
            return True
        is_closed = bool(right.free) and all(part.op in _CLOSED_FORMS for part in subterms(right))
        is_in_a_proof = bool(self._layout.span("proof", passage.place.order)) and passage.opens_sentence
        is_known = is_in_a_proof and not passage.inline and not self.names.has_no_meaning_yet(left)
        return is_closed and (is_known or bool(role_phrases.REPORTS.search(clause)))

    def _is_determined(self, left: Term) -> bool:
        """By a formula that the text has given."""
        return _is_a_derivative(left) or (self.names.has_a_formula(left) and not is_general(left))

    def _spells_out(self, passage: Passage, formula: Term) -> bool:
        """Whether it puts the description of a total in symbols. A recurrence or a first value does not."""
        left, right = formula.args
        is_a_total = any(part.op in BINDERS for part in subterms(right)) and left.name not in right.free
        return (
            is_a_total
            and self.names.has_no_equation(left)
            and is_general(left)
            or (
                left.name not in right.free
                and not passage.opens_sentence
                and bool(role_phrases.SPELLS_OUT.search(_clause(passage)))
            )
        )

    def _start_of_block(self, passage: Passage) -> int:
        layout = self._layout
        return max(layout.last_of(marks, passage.place.order) for marks in (layout.blocks, layout.slides))

    def _is_an_update(self, passage: Passage, formula: Term, is_last: bool) -> bool:
        """Or a first value. A later section may give the same letters another algorithm."""
        left, right = formula.args
        names, indices = self.names, parts_of(left).indices
        if left.op != "at" or (names.has_a_formula(left) and (names.has_a_rule(left, 0) or left.name[0].isupper())):
            return False
        if any(not index.free for index in indices) and right.size < _MAX_START:
            return left not in names.heads and passage.inline
        is_a_step = left.name in right.free or (
            is_last and is_general(left) and any(each.op == "+" for each in indices)
        )
        is_argued = self._layout.span("proof", passage.place.order) or not is_last
        return is_a_step and not names.has_a_rule(left, 0 if is_argued else self._start_of_block(passage))

    def _is_a_choice(self, passage: Passage, formula: Term) -> bool:
        (left, right), clause = formula.args, _clause(passage)
        if left.op == "var" and left not in self.names.heads and phrases.SETS_A_VALUE.search(clause[-60:]):
            return True
        is_a_rates_value = is_a_rate(stem(left.name)) and not parts_of(left).points and left.name not in right.free
        is_a_rates_value &= left.op == "var" or not any(part.op == "at" for part in subterms(right))
        return is_a_rates_value and not phrases.OPTIMISES.search(clause)

    def _explains_a_name(self, passage: Passage, formula: Term) -> bool:
        """The name was used before it had a meaning, as the D of `Z = sum of D_i, D_i = ...` is."""
        (left, right), names = formula.args, self.names
        if left.name in right.free or not is_general(left):
            return False
        is_listed = bool(role_phrases.IN_A_LIST.fullmatch(passage.before)) and (passage.inline or passage.beside)
        if is_listed and (names.was_just_brought_in(left) or self._last.role == "definition"):
            return not names.has_a_rule(left, self._start_of_block(passage))
        return passage.inline and bool(right.free) and names.has_no_meaning_yet(left)

    def _is_said_to_exist(self, formula: Term) -> bool:
        said = role_phrases.SAYS_ONE_EXISTS.search(self._sentence)
        return bool(said and not role_phrases.GRANTS.search(self._sentence[: said.start()])) and not _is_a_bare_bound(
            formula
        )

    def _is_to_be_solved(self, passage: Passage, formula: Term) -> bool:
        is_a_demand = formula.op in ("<", "<=") and _is_a_tolerance(formula.args[1])
        if is_a_demand and role_phrases.IFF.fullmatch(passage.after):
            return True
        if formula.op == "=" and _is_a_tolerance(formula.args[1]) and phrases.EQUATES.search(_clause(passage)):
            return True
        if formula.op != "=" or formula.args[1] is not ZERO or not formula.free:
            return False
        has_a_slope = any(part.op == "diff" or part.name[:1] == "∇" for part in subterms(formula))
        return has_a_slope or bool(phrases.OPTIMISES.search(passage.before[-200:]))

    def _is_supposed(self, passage: Passage, clause: str, formula: Term, is_inferred: bool) -> bool:
        if (
            passage.supposed
            or role_phrases.OPENS_A_CASE.search(clause)
            or role_phrases.OPENS_A_CONDITION.search(self._sentence)
        ):
            return True
        if role_phrases.GOES_ON_SUPPOSING.fullmatch(passage.before) and role_phrases.IS_SUPPOSING.search(
            self._sentence
        ):
            return True
        if self._layout.span("definition", passage.place.order) or role_phrases.DEFINES_A_PROPERTY.search(clause):
            return not _is_derived(clause) and not re.search(r"\b(then|note|notice|observe|clearly)\b", clause, re.I)
        if is_inferred or (passage.is_reason and not _is_a_bare_bound(formula)):
            return passage.is_reason and _is_a_bare_bound(formula) and not formula.free <= self.names.seen
        if formula.op == "=" and self._is_determined(formula.args[0]):
            return False
        if self._is_put_forward(passage, clause) and not role_phrases.TAKES_AS_GIVEN.search(self._sentence):
            return False
        is_bare = _is_a_bare_bound(formula)
        is_on_one_symbol = is_bare and (len(formula.free - index_names(formula)) <= 1 or has_unread_parts(formula))
        if (is_on_one_symbol and role_phrases.INTRODUCES.search(clause) and not _is_derived(clause)) or (
            self._normalises(passage, formula) and not _is_derived(clause)
        ):
            return True
        is_said = bool(phrases.SUPPOSES.search(clause[-80:])) and not phrases.ANNOUNCES.search(clause)
        is_in_a_statement = bool(self._layout.span("statement", passage.place.order))
        if not (passage.inline or passage.beside or passage.aside):
            return bool(re.search(r"\b(such that|satisfying|subject to|assum\w+|suppos\w+)( that)?\W*$", clause, re.I))
        if is_bare:
            return is_said or is_on_one_symbol or not formula.free <= self.names.seen
        if role_phrases.STATES_A_PROPERTY.search(clause) and not role_phrases.TAKES_AS_GIVEN.search(self._sentence):
            return False
        is_right_after = phrases.SUPPOSES.search(" ".join(clause.split()[-3:])) and not clause.rstrip(" X").endswith(
            ","
        )
        goes_with_the_last = self._last.role == "supposition" and role_phrases.ADDS_A_CONDITION.fullmatch(
            passage.before
        )
        if goes_with_the_last and not role_phrases.DERIVES.search(passage.before):
            return True
        if (
            _describes_a_law(formula)
            and not _is_derived(clause)
            and not self._layout.span("proof", passage.place.order)
        ):
            return True
        return bool(is_said and is_right_after and (is_in_a_statement or passage.defining))

    def _normalises(self, passage: Passage, formula: Term) -> bool:
        """Entries that no formula gives add up to 1."""
        total = formula.args[0] if formula.op == "=" and formula.args[1] is ONE else formula
        if total.op != "sum" or not _is_a_name(total.body):
            return False
        is_a_start = any(not index.free for index in parts_of(total.body).indices)
        return is_a_start or not self.names.has_a_rule(total.body, self._start_of_block(passage))

    def _is_in_a_block(self, place: int) -> bool:
        return any(self._layout.span(kind, place) for kind in ("statement", "proof"))

    def _end_of_scope(self, passage: Passage, clause: str, place: int, formula: Term) -> int | None:
        """A case ends with its item or its proof. What the text supposes once and for all does not end."""
        layout = self._layout
        block = layout.next_of(layout.blocks, place)
        if not layout.span("statement", place) and self._is_in_passing(passage, clause):
            return place
        if layout.span("statement", place) or (phrases.LASTS.search(clause) and not phrases.A_CASE.search(clause)):
            return block if role_phrases.QUANTIFIES.search(clause) else self.end_of_block(place)
        if formula.op == "=" and formula.size == 3 and not has_unread_parts(formula):  # an instance, such as n = 1
            return min(block, layout.next_of(layout.items, place), layout.next_of(layout.paragraphs, place + 60))
        if (
            phrases.A_CASE.search(clause)
            or role_phrases.OPENS_A_CASE.search(clause)
            or role_phrases.OPENS_A_CONDITION.search(self._sentence)
        ):
            return min(block, layout.next_of(layout.items, place))
        return block if role_phrases.QUANTIFIES.search(clause) else self.end_of_block(place)

    def _is_in_passing(self, passage: Passage, clause: str) -> bool:
        """It qualifies words that have ended, as in "this is plain for n = 1"."""
        is_added = role_phrases.IN_A_LIST.fullmatch(passage.before) and self._last.role == "supposition"
        is_a_tail = role_phrases.QUALIFIES_ITS_SENTENCE.search(
            self._sentence.partition(" F")[0] if is_added else clause
        )
        is_over = re.match(r" ?(\.|and$)", passage.after) and not role_phrases.GRANTS.search(self._sentence)
        return bool(is_a_tail and is_over)

    def _doubt(self, passage: Passage, clause: str, formula: Term, is_first: bool, is_last: bool) -> str:
        if passage.doubt:
            return passage.doubt
        is_a_side = re.search(r"\b(iff|if and only if)\W*$", clause) or (
            is_last and role_phrases.IFF.match(passage.after)
        )
        if is_a_side and not role_phrases.IFF.fullmatch(passage.before):
            return "it is one side of an equivalence"
        if formula.op == "=" and (
            cause := role_phrases.MAKES_AN_EQUATION.search(f"{passage.before[-200:]} {passage.after[:200]}")
        ):
            return f'it may rest on the word "{cause[0]}"'
        if cause := role_phrases.NOT_MEANT.search(clause):
            return f'it may not be meant as it stands, going by "{cause[0]}"'
        if cause := role_phrases.ENDS_IN_A_CLASH.match(passage.after):
            return f'it may be at odds with them on purpose, going by "{cause[1]}"'
        if self._last.doubt.startswith(UNDER_WORDS) and role_phrases.IN_A_LIST.fullmatch(passage.before) and is_last:
            return self._last.doubt if is_first else ""
        if is_first and is_last and (cause := role_phrases.AT_AN_OPTIMUM.search(clause)):
            return f'it may hold only at one point, going by "{cause[0]}"'
        words = phrases.UNDER_WORDS.search(clause) or phrases.UNDER_WORDS.search(
            re.split(r"[.;]|\\par", passage.after)[0][:80]
        )
        if words and is_first and is_last:
            return f'{UNDER_WORDS} "{words[0].strip(" ,")}"'
        if is_last and formula.op[0] in "<=" and _is_a_tolerance(formula.args[1]) and not formula.args[0].name:
            return "it may be a demand, and no claim"
        return ""
