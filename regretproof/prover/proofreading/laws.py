"""Lines that hold for all values of their letters, taken at the terms at which a later line needs them.

After "for all x, y: f(y) <= f(x) + ...", a step about f(x_{t+1}) and f(x_t) is offered that line at those points.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from regretproof.language.latex.cursor import split, texts
from regretproof.language.latex.open_symbols import has_unread_parts, index_names, parts_of
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.tidy import RELATIONS as SIGNS
from regretproof.language.latex.usage import letter_of
from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.terms import (
    BINDERS,
    RELATIONS,
    ZERO,
    SortError,
    Term,
    UnsupportedOperatorError,
    conjunction,
    core_of,
    implies,
    substitute,
    subterms,
    transform,
)
from regretproof.prover.proofreading.links import DraftLine
from regretproof.prover.proofreading.shapes import has_a_moment
from regretproof.prover.wide.shapes import has_order

_FOR_ALL = re.compile(
    r"(\bfor (all|any|every|each)|\\forall)( (?!round|step|time)[a-z-]+){0,3}( X( ?,| and)*)* ?$", re.I
)
_QUOTED_LETTERS = frozenset("uxyz")  # one of these, alone in an inequality, is any number in its range
_NEAR = 80  # tokens between a quantifier and its line
_MAX_LAWS, _MAX_MATCHES, _MAX_OFFERED = 40, 60, 2  # that are kept; that are tried of one; and offered of one
_ARITHMETIC = ("+", "-", "*", "/", "neg", "num", "var")
_MISFITS = (SortError, TooLargeError, UnsupportedOperatorError, ZeroDivisionError)

Values = dict[str, Term]


class _Law(NamedTuple):
    source: DraftLine
    formula: Term  # under all that the text supposes of its letters
    letters: frozenset[str]
    patterns: tuple[Term, ...]  # its calls, powers and the like that have those letters
    since: int  # the place in the document from which it may be used. A result is not used in its own proof
    until: int | None


class StatedLaws:
    def __init__(self) -> None:
        self._laws: deque[_Law] = deque(maxlen=_MAX_LAWS)

    def learn(self, drafts: Sequence[DraftLine], passages: Sequence[Passage], blocks: Sequence[int]) -> None:
        """From the lines of one stretch. `passages` has its lone terms too, and `blocks` says where proofs end."""
        quantifiers = [each for each in passages if _FOR_ALL.search(each.before)]
        fixed: set[str] = set()
        for draft in drafts:
            formula = draft.line.formula
            relation = core_of(formula) if formula else None
            if formula is None or relation is None or relation.op not in RELATIONS or draft.line.is_worded:
                continue
            fixed |= {relation.args[0].name} if relation.op == "=" else set()
            letters = _general_letters(draft, formula, quantifiers) - fixed - index_names(formula)
            patterns = tuple(part for part in _atoms(relation) if part.free & letters and part.op not in BINDERS)
            is_algebra = all(each.op == "^" and not each.args[1].free for each in patterns)  # the prover needs no help
            if is_algebra or draft.line.role == "definition" or has_order(formula):
                continue
            conditions = [each for other in drafts for each in other.formulas if _restricts(other, draft, letters)]
            end = next((place for place in blocks if place > draft.order), draft.order)
            since = end if draft.line.role == "result" else draft.order
            whole = implies(conjunction(conditions), formula)
            self._laws.append(_Law(draft, whole, letters, patterns, since, draft.part.ends_at))

    def instances(self, claim: DraftLine, now: int) -> Iterator[tuple[DraftLine, Term]]:
        """Each with the line that it comes from. They are about what the step changes."""
        relation = core_of(claim.line.formula) if claim.line.formula else None
        if relation is None or relation.op not in RELATIONS:
            return
        left, right = (_atoms(side) for side in relation.args)
        atoms, changed = list(dict.fromkeys([*left, *right])), set(left) ^ set(right)
        for law in self._laws:
            if law.since < now and (law.until is None or now < law.until) and law.source.passage is not claim.passage:
                yield from ((law.source, each) for each in _best_instances(law, atoms, changed))


def _is_near(one: Passage, other: Passage) -> bool:
    first, second = sorted((one, other), key=lambda each: each.place.order)
    return bool(first.tokens) and second.place.order - first.tokens[-1].order < _NEAR


def _restricts(other: DraftLine, law: DraftLine, letters: frozenset[str]) -> bool:
    """It supposes something of those letters. That a point lies in a set is taken for granted."""
    formula, ends_at = other.line.formula, other.part.ends_at
    if formula is None or other is law or other.line.role != "supposition" or letters.isdisjoint(formula.free):
        return False
    is_in_force = other.order < law.order and (ends_at is None or law.order < ends_at)
    is_a_law = law.line.role == "supposition" and any(parts_of(part).points for part in subterms(formula))
    return (is_in_force or _is_near(other.passage, law.passage)) and not (has_unread_parts(formula) or is_a_law)


def _general_letters(draft: DraftLine, formula: Term, quantifiers: Sequence[Passage]) -> frozenset[str]:
    """Those that the words quantify, or the one letter of a quoted inequality."""
    bare = {part.name for part in subterms(formula) if part.op == "var" and part.name in formula.free}
    near = [*[each for each in quantifiers if _is_near(each, draft.passage)], *draft.passage.conditions]
    said = {
        letter_of(side[0].text)
        for each in near
        if each is not draft.passage and (each in quantifiers or r"\in" in texts(each.tokens) or len(bare) == 1)
        for sides in split(each.tokens, (",", *SIGNS))[:1]
        for side in sides
        if len(side) == 1
    }
    has_entries = any(parts_of(part).indices for part in subterms(formula))
    is_quoted = len(bare) == 1 and bare <= _QUOTED_LETTERS and not (has_entries or has_a_moment(formula))
    return frozenset(bare if is_quoted and draft.line.role != "supposition" else bare & said)


def _atoms(term: Term) -> list[Term]:
    """Its calls first, since they say most."""
    found = [part for part in subterms(term) if part.op not in (*_ARITHMETIC, *RELATIONS) and part.free]
    return sorted(found, key=lambda part: (not parts_of(part).points, -part.size, part.key))


def _best_instances(law: _Law, atoms: Sequence[Term], changed: set[Term]) -> list[Term]:
    """Those that share most atoms with the step: at least half of their own, and one that the step changes."""
    shared: dict[Term, int] = {}
    for values in islice(_assignments(law.patterns, atoms, law.letters, {}), _MAX_MATCHES):
        if len(set(values.values())) < len(values) or all(each.name == name for name, each in values.items()):
            continue
        with suppress(*_MISFITS):
            found = {_as_in(substitute(pattern, values), atoms) for pattern in law.patterns}.intersection(atoms)
            if 2 * len(found) >= len(law.patterns) and found & changed:
                shared[_as_in(substitute(law.formula, values), atoms)] = len(found)
    most = max(shared.values(), default=0)
    return [each for each, count in shared.items() if count == most][:_MAX_OFFERED]


def _assignments(
    patterns: Sequence[Term], atoms: Sequence[Term], letters: frozenset[str], values: Values
) -> Iterator[Values]:
    """Values for all the letters, each found by laying some pattern on some atom."""
    wanted = letters - values.keys()
    if not wanted:
        yield values
    for place, pattern in enumerate(patterns if wanted else ()):
        for atom in atoms if pattern.free & wanted else ():
            if (pattern.op, pattern.name) == (atom.op, atom.name) and _fits(
                pattern, atom, letters, more := dict(values)
            ):
                yield from _assignments(patterns[place + 1 :], atoms, letters, more)


def _fits(pattern: Term, term: Term, letters: frozenset[str], values: Values) -> bool:
    """It adds to `values`. Arithmetic around one letter is undone, so that `1 + z` fits any term."""
    wanted = pattern.free & letters - values.keys()
    if not wanted:
        return _are_equal(substitute(pattern, values), term)
    if pattern.op == "var":
        values[pattern.name] = term
        return True
    if (pattern.op, pattern.name, len(pattern.args)) == (term.op, term.name, len(term.args)):
        pairs, found = zip(pattern.args, term.args, strict=True), dict(values)
        if pattern.op not in BINDERS and all(_fits(a, b, letters, found) for a, b in pairs):
            values |= found
            return True
    if pattern.op == "neg":
        return _fits(pattern.args[0], -term, letters, values)
    if pattern.op not in _ARITHMETIC or all(arg.free & wanted for arg in pattern.args):
        return False
    left, right = (substitute(arg, values) for arg in pattern.args)
    if pattern.args[0].free & wanted:
        undone = {"+": term - right, "-": term + right, "*": term / right, "/": term * right}
        return _fits(pattern.args[0], undone[pattern.op], letters, values)
    undone = {"+": term - left, "-": left - term, "*": term / left, "/": left / term}
    return _fits(pattern.args[1], undone[pattern.op], letters, values)


def _are_equal(one: Term, other: Term) -> bool:
    with suppress(*_MISFITS):
        return one is other or (one.free == other.free and normal(one - other) is ZERO)
    return False


def _as_in(term: Term, atoms: Sequence[Term]) -> Term:
    """With the step's own spelling of each call, since a call is known to the prover only by its spelling."""

    def respelled(part: Term) -> Term:
        alike = [each for each in atoms if (each.op, each.name) == (part.op, part.name)] if part.args else []
        return next((each for each in alike if _are_equal(part, each)), part)

    return transform(term, respelled)
