"""Unification of a formula that has holes with one of the problem's, up to the order of terms and factors.

It only suggests readings. Whatever is read with its help must still be proved.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import permutations
from typing import NamedTuple, TypeVar

from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    WIDE_BINDERS,
    Lambda,
    SortError,
    Term,
    app,
    ascending,
    substitute,
    transform,
    var,
)
from regretproof.logic.wide_operators import NUMBER

MAX_WORK = 3_000  # comparisons for one pair of formulas

Bindings = dict[str, Lambda]
_Part = TypeVar("_Part")


class _Power(NamedTuple):
    base: Term
    is_divisor: bool = False


class _Monomial(NamedTuple):
    is_negative: bool
    factors: tuple[_Power, ...]

    @property
    def size(self) -> Term:
        above, below = ([each.base for each in self.factors if each.is_divisor == side] for side in (False, True))
        return reduce(Term.__truediv__, below, reduce(Term.__mul__, above or [ONE]))


def _monomial(term: Term) -> _Monomial:
    """A number inside an inner product counts as a factor of it."""
    if term.op == "neg":
        inside = _monomial(term.args[0])
        return inside._replace(is_negative=not inside.is_negative)
    if term.op not in ("*", "/", "dot"):
        return _Monomial(False, () if term is ONE else (_Power(term),))
    left, right = map(_monomial, term.args)
    factors = [*left.factors, *[_Power(base, is_below != (term.op == "/")) for base, is_below in right.factors]]
    if term.op == "dot":
        vectors = [each.base for each in factors if each.base.dimension]
        factors = [*[each for each in factors if not each.base.dimension], _Power(app("dot", *vectors))]
    return _Monomial(left.is_negative != right.is_negative, tuple(factors))


def _monomials(term: Term) -> list[_Monomial]:
    if term.op not in ("+", "-"):
        return [_monomial(term)]
    left, right = map(_monomials, term.args)
    return [*left, *[each._replace(is_negative=each.is_negative != (term.op == "-")) for each in right]]


def _total(monomials: Sequence[_Monomial]) -> Term:
    first, *rest = monomials
    total = -first.size if first.is_negative else first.size
    return reduce(lambda so_far, each: app("-" if each.is_negative else "+", so_far, each.size), rest, total)


class Unifier:
    """`holes` are the names to be solved for, and `letters` the free indices. `fixed` are the problem's names."""

    def __init__(self, holes: Collection[str], letters: Collection[str], fixed: Collection[str]) -> None:
        self._holes, self._letters, self._fixed = holes, letters, frozenset(fixed)
        self._work = 0

    def solution(self, pattern: Term, target: Term) -> Bindings | None:
        """The meaning of each hole, if there is a way to make the two the same."""
        self._work = 0
        with suppress(SortError):
            for found in self._terms(pattern, target, {}):
                return {name: meaning for name, meaning in found.items() if name in self._holes}
        return None

    def _terms(self, pattern: Term, target: Term, found: Bindings) -> Iterator[Bindings]:
        self._work += 1
        if self._work > MAX_WORK or pattern.sort is not target.sort:
            return
        if pattern.name in self._holes:
            yield from self._hole(pattern, target, found)
        elif pattern.op == "var" and pattern.name in self._letters:
            is_free = target.op == "var" and target.name not in self._fixed
            if is_free and found.get(pattern.name, Lambda((), target)).body is target:
                yield found | {pattern.name: Lambda((), target)}
        elif {pattern.op, target.op} & {"+", "-", "*", "/", "neg"} or pattern.op == "dot":
            yield from self._sums(_monomials(pattern), _monomials(target), found)
        else:
            yield from self._nodes(pattern, target, found)

    def _nodes(self, pattern: Term, target: Term, found: Bindings) -> Iterator[Bindings]:
        if pattern.op in INEQUALITIES and target.op in INEQUALITIES and len(pattern.op) == len(target.op):
            yield from self._in_order(ascending(pattern), ascending(target), found)
        elif (pattern.op, pattern.name, pattern.value) != (target.op, target.name, target.value):
            return
        elif pattern.op in BINDERS or pattern.op in WIDE_BINDERS:
            # A mark keeps the bound variable apart from the pattern's free letters.
            index = Term(target.index.op, target.index.args, f"{target.index.name}'", integer=target.index.integer)
            ours, theirs = ((*each.args[1:-1], each.body.replacing(each.index, index)) for each in (pattern, target))
            yield from self._in_order(ours, theirs, found)
        elif len(pattern.args) == len(target.args):
            yield from self._in_order(pattern.args, target.args, found)
            if pattern.op in ("=", "!=", "dot"):
                yield from self._in_order(pattern.args[::-1], target.args, found)

    def _in_order(self, patterns: Sequence[Term], targets: Sequence[Term], found: Bindings) -> Iterator[Bindings]:
        if not patterns:
            yield found
            return
        for more in self._terms(patterns[0], targets[0], found):
            yield from self._in_order(patterns[1:], targets[1:], more)

    def _hole(self, hole: Term, target: Term, found: Bindings) -> Iterator[Bindings]:
        if hole.name in found:
            yield from self._terms(filled(hole, {hole.name: found[hole.name]}), target, found)
            return
        if target.op == "at" and len(target.args) == len(hole.args) > 0:  # another name for a sequence
            formals = tuple(var(f"index{place}", integer=True) for place in range(len(hole.args)))
            for order in permutations(range(len(formals))):
                renamed = Lambda(formals, target.with_args(formals[place] for place in order))
                for more in self._in_order([hole.args[place] for place in order], target.args, found):
                    yield more | {hole.name: renamed}
        formals = tuple(found[arg.name].body if arg.name in found else arg for arg in hole.args)
        if target.sort is NUMBER and all(each.op == "var" for each in formals) and len({*formals}) == len(formals):
            meaning = Lambda(formals, target)
            if meaning.free <= self._fixed:
                yield found | {hole.name: meaning}

    def _sums(self, ours: list[_Monomial], theirs: list[_Monomial], found: Bindings) -> Iterator[Bindings]:
        def rest(last: _Monomial, others: Sequence[_Monomial], found: Bindings) -> Iterator[Bindings]:
            if len(last.factors) == 1 and not last.factors[0].is_divisor and last.factors[0].base.name in self._holes:
                signed = [each._replace(is_negative=each.is_negative != last.is_negative) for each in others]
                if not all(each.is_negative for each in signed):
                    yield from self._terms(last.factors[0].base, _total(signed), found)

        ours = sorted(ours, key=lambda each: (not each.size.free.isdisjoint(self._holes), -len(each.factors)))
        yield from _paired(ours, theirs, found, self._products, rest)

    def _products(self, ours: _Monomial, theirs: _Monomial, found: Bindings) -> Iterator[Bindings]:
        def one(our: _Power, their: _Power, found: Bindings) -> Iterator[Bindings]:
            if our.is_divisor == their.is_divisor:
                compare = self._nodes if our.base.op == "dot" else self._terms
                yield from compare(our.base, their.base, found)

        def rest(last: _Power, others: Sequence[_Power], found: Bindings) -> Iterator[Bindings]:
            if last.base.name in self._holes and not last.is_divisor:
                yield from self._terms(last.base, _Monomial(False, tuple(others)).size, found)

        if ours.is_negative == theirs.is_negative:
            factors = sorted(ours.factors, key=lambda each: each.base.name in self._holes)
            yield from _paired(factors, theirs.factors, found, one, rest)


def filled(term: Term, meanings: Bindings) -> Term:
    """A hole is read as an integer, so that it may stand in an index too. Its meaning need not be one."""
    reals = {name for name, meaning in meanings.items() if not meaning.body.integer}
    term = transform(term, lambda part: Term(part.op, part.args, part.name) if part.name in reals else part)
    return substitute(term, meanings)


def _paired(
    ours: Sequence[_Part],
    theirs: Sequence[_Part],
    found: Bindings,
    one: Callable[[_Part, _Part, Bindings], Iterator[Bindings]],
    rest: Callable[[_Part, Sequence[_Part], Bindings], Iterator[Bindings]],
) -> Iterator[Bindings]:
    """Each of ours with one of theirs, except that our last may take all that is left."""
    if len(ours) == 1 and len(theirs) > 1:
        yield from rest(ours[0], theirs, found)
    elif not ours and not theirs:
        yield found
    elif ours and len(ours) <= len(theirs):
        for place, their in enumerate(theirs):
            for more in one(ours[0], their, found):
                yield from _paired(ours[1:], [*theirs[:place], *theirs[place + 1 :]], more, one, rest)
