"""A wide formula as a formula of the core.

- A vector is its entries, and is 0 past its dimension.
- A set holds `i` if its entry at `i` is positive, and `i` is between its ends.
- A random name gains the outcome as its last index, and an expectation is a sum over finitely many outcomes.
- All else, such as a function's value or a quantifier over points, is an unknown. See unknowns.py.

What follows in the core holds on every finite space. With independence and rounds unknown, the step is plain, so it
holds on any space on which its expectations exist. docs/trust.md has the argument.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from regretproof.logic.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Range,
    SortError,
    Term,
    app,
    at,
    conjunction,
    implies,
    is_infinite,
    quantified,
    subterms,
    var,
    within,
)
from regretproof.logic.wide_operators import EXPECTATIONS, ORDERS, SET, VECTOR, WIDE_OPERATORS
from regretproof.prover.kernel.wide.unknowns import unknown

FINITE = app("finite-space")
OUTCOMES = var("%outcomes", integer=True)
CHANCE, GIVEN = "%chance", "%given"  # [w]: of an outcome. [t, w, v]: of v, given the first t rounds of w
_USERS_MAY_WRITE = ("%first", "%last")  # the parser's hidden ends of sets
_BIG = {"sum-over": "sum", "prod-over": "prod", "all": "forall"}
_EXTREMES = {"least": "bigmin", "greatest": "bigmax", "minimiser": "argmin", "maximiser": "argmax"}

Meaning = tuple[bool, bool, int] | Term  # of a name: whether it is a set, whether it is random, its rank. Or a pattern


class LoweringError(Exception):
    """A formula has no counterpart in the core."""


class Lowered(NamedTuple):
    formula: Term
    facts: tuple[Term, ...]  # about the chances that it mentions
    needs: tuple[Term, ...]  # wide formulas, that its expectations exist
    names: Mapping[str, Meaning]

    @property
    def unknowns(self) -> list[Term]:
        return [meaning for meaning in self.names.values() if isinstance(meaning, Term)]


class _Position(NamedTuple):
    """Where in a formula a term stands."""

    ranges: tuple[Range, ...] = ()  # of the core, around it
    written: tuple[Range, ...] = ()  # those of them that the wide formula has, as it has them
    outcome: Term | None = None

    def inside(self, lowered: Range, written: Range | None = None) -> _Position:
        return _Position((*self.ranges, lowered), (*self.written, written) if written else self.written, self.outcome)

    def variable(self) -> Term:
        return var(f"%i{len(self.ranges)}", integer=True)


@lru_cache(maxsize=20_000)
def lowered(formula: Term, finite: bool) -> Lowered:
    """That the formula holds with probability 1. If the space is `finite`, every expectation exists."""
    names = {part.name for part in subterms(formula)}
    if any(name.startswith("%") and name not in _USERS_MAY_WRITE for name in names):
        raise LoweringError("names that begin with % belong to the lowering")
    lowering = _Lowering(finite)
    result = lowering.surely(formula, _Position())
    return Lowered(result, tuple(lowering.facts), () if finite else tuple(lowering.needs), lowering.names)


def check_agreement(parts: Iterable[Lowered]) -> None:
    """In the core a name has one meaning, so it must have had one."""
    meanings: dict[str, Meaning] = {}
    for part in parts:
        for name, meaning in part.names.items():
            _agree(meanings, name, meaning)


def _agree(meanings: dict[str, Meaning], name: str, meaning: Meaning) -> None:
    if meanings.setdefault(name, meaning) != meaning:
        raise LoweringError(f"{name} has two meanings")


def _closed(formula: Term, ranges: Iterable[Range]) -> Term:
    """The formula under those of the ranges on which it depends."""
    for bounds in reversed(list(ranges)):
        if bounds[0].name in formula.free:
            formula = app("forall", *bounds, formula)
    return formula


def _for_all(bounds: Range, body: Term) -> Term:
    if bounds[0].name in body.free:
        return app("forall", *bounds, body)
    return implies(app("<=", *bounds[1:]), body)


class _Lowering:
    def __init__(self, finite: bool) -> None:
        self._finite = finite
        self.facts: dict[Term, None] = {}
        self.needs: dict[Term, None] = {}
        self.names: dict[str, Meaning] = {}

    def surely(self, formula: Term, place: _Position) -> Term:
        """The formula at every outcome. The outcome is quantified as far inside as it can be."""
        if not formula.random:
            return self.term(formula, place)
        if formula.op == "and":
            return conjunction(self.surely(part, place) for part in formula.args)
        if formula.op == "implies" and not formula.args[0].random:
            return implies(self.term(formula.args[0], place), self.surely(formula.args[1], place))
        if formula.op == "forall" and not (formula.first.random or formula.last.random):
            bounds, inside = self._enter(formula.range, place)
            return _for_all(bounds, self.surely(formula.body, inside))
        outcomes, inside = self._outcomes(place)
        body = self.term(formula, inside)
        return app("forall", *outcomes, body) if outcomes[0].name in body.free else body

    def term(self, term: Term, place: _Position) -> Term:
        """A number or a formula, at the place's outcome."""
        if term.op in ("var", "at"):
            return self._named(term, [self.term(index, place) for index in term.args], place)
        if term.op in WIDE_OPERATORS:
            return self._wide(term, place)
        if term.op in BINDERS:
            bounds, inside = self._enter(term.range, place, reads_first=term.op in ("bigmax", "bigmin"))
            body = self.term(term.body, inside)
            return _for_all(bounds, body) if term.op == "forall" and term.wide else app(term.op, *bounds, body)
        match term.op, term.args:
            case "=" | "!=", (a, b) if a.sort is VECTOR:
                same = self._coordinatewise("forall", lambda x, y: app("=", x, y), (a, b), place)
                return same if term.op == "=" else app("not", same)
            case "=" | "!=", (a, b) if a.sort is SET:
                same = conjunction([self._subset(a, b, place), self._subset(b, a, place)])
                return same if term.op == "=" else app("not", same)
            case "^", (base, power) if base.op == "norm" and power.op == "num" and power.value == 2:
                return self._coordinatewise("sum", lambda x: x**2, base.args, place)
            case "and" | "implies", args if term.wide:
                parts = [self.term(arg, place) for arg in args]
                return conjunction(parts) if term.op == "and" else implies(*parts)
        return term.with_args([self.term(arg, place) for arg in term.args])

    def _wide(self, term: Term, place: _Position) -> Term:
        match term.op, term.args:
            case "entry", (vector, index):
                coordinate, position = place.variable(), self.term(index, place)
                entry = self._entry(vector, coordinate, place.inside((coordinate, ONE, ONE)))
                in_range = within(position, ONE, self.term(vector.dimension or ZERO, place))
                is_coordinate = _runs_over(index, vector.dimension or ZERO, place)
                return _either(TRUE if is_coordinate else in_range, entry.replacing(coordinate, position), ZERO)
            case "dot", vectors:
                return self._coordinatewise("sum", Term.__mul__, vectors, place)
            case "norm", vectors:
                return app("sqrt", self._coordinatewise("sum", lambda x: x**2, vectors, place))
            case "norm-1", vectors:
                return self._coordinatewise("sum", lambda x: app("abs", x), vectors, place)
            case "norm-inf", vectors:
                largest = self._coordinatewise("bigmax", lambda x: app("abs", x), vectors, place)
                return _either(app(">=", largest.last, 1), largest, ZERO)
            case "member", (index, whole) if whole.sort is SET:
                return (
                    self._holds(whole, self.term(index, place), place) if index.integer else self._unknown(term, place)
                )
            case "member", (point, region):
                return self._lies_in(point, region, place)
            case "subset", (part, whole):
                return self._subset(part, whole, place)
            case "card", (whole,):
                bounds, inside = self._enter((place.variable(), *span_ends(whole)), place)
                return app("sum", *bounds, _either(self._holds(whole, bounds[0], inside, span_ends(whole)), ONE, ZERO))
            case op, (_, whole, _) if (op in _BIG or op in _EXTREMES) and whole.sort is SET:
                return self._over_a_set(term, place, self.term)
            case "convex_set", (region,) if region.op in ("reals", "space", "simplex", "interval"):
                ends = (ONE, region.dimension) if region.dimension else region.args
                return app("<=", *[self.term(end, place) for end in ends]) if _are_finite(ends) else TRUE
            case "convex_set", (region,) if region.dimension:
                return app("and", app(">=", self.term(region.dimension, place), 1), self._unknown(term, place))
            case "random" | "function", _:
                return TRUE
            case "surely", (formula,):
                if _depends_on_a_random_range(term, place):
                    self.needs[FINITE] = None
                return self.surely(formula, place)
            case "E" | "E-given", (value, *_):
                return self._mean(term, place, lambda inside: self.term(value, inside))
            case "Pr" | "Pr-given", (event, *_):
                return self._mean(term, place, lambda inside: app("if", self.term(event, inside), 1, 0))
            case "Var" | "Var-given", (value, *_):
                mean_square = self._mean(term, place, lambda inside: self.term(value, inside) ** 2)
                return mean_square - self._mean(term, place, lambda inside: self.term(value, inside)) ** 2
            case "exists", (mean,) if mean.op in EXPECTATIONS and (self._finite or not mean.args[0].random):
                return TRUE
            case "finite-space", _ if self._finite:
                return TRUE
            case op, _ if op in (*ORDERS, "growth", "eventually", "infinity"):
                raise LoweringError(f"{term} has no value of its own")
        return self._unknown(term, place)

    # Names

    def _named(self, name: Term, indices: list[Term], place: _Position) -> Term:
        if any(name.name == index.name for index, _, _ in place.ranges):
            if name.op != "var" or name.drawn:
                raise LoweringError(f"{name.name} is bound, and {name} is no variable")
            return name
        _agree(self.names, name.name, (name.op == "set", name.drawn, len(indices)))
        return self._at_the_outcome(name.name, indices, name, name.drawn, place)

    def _unknown(self, term: Term, place: _Position, *coordinate: Term) -> Term:
        name, pattern, integers = unknown(term)
        if any(index.name in pattern.free for index, _, _ in place.ranges):
            raise LoweringError(f"{term} depends on an index in a way that is not an integer")
        _agree(self.names, name, pattern)
        indices = [*[self.term(each, place) for each in integers], *coordinate]
        entry = self._at_the_outcome(name, indices, term, term.random, place)
        return app(">", entry, 0) if term.sort is TRUE.sort else entry

    def _at_the_outcome(self, name: str, indices: list[Term], like: Term, random: bool, place: _Position) -> Term:
        if random:
            if place.outcome is None:
                raise LoweringError(f"{like} is random, where a constant is needed")
            indices = [*indices, place.outcome]
        return at(name, *indices, integer=like.integer) if indices else var(name, like.integer)

    def _enter(self, written: Range, place: _Position, reads_first: bool = False) -> tuple[Range, _Position]:
        """An empty maximum still reads its body at the first index, so an expectation must exist there too."""
        index, first, last = written
        if not (first.integer and last.integer):
            raise LoweringError(f"the ends of {first}..{last} must be integers")
        bounds = index, self.term(first, place), self.term(last, place)
        reached = (index, first, app("max", first, last)) if reads_first else written
        return bounds, place.inside(bounds, None if index.name.startswith("%") else reached)

    # Vectors

    def _coordinatewise(
        self, op: str, combined: Callable[..., Term], vectors: Iterable[Term], place: _Position
    ) -> Term:
        vectors = list(vectors)
        bounds, inside = self._enter((place.variable(), ONE, vectors[0].dimension or ZERO), place)
        return app(op, *bounds, combined(*[self._entry(vector, bounds[0], inside) for vector in vectors]))

    def _entry(self, vector: Term, coordinate: Term, place: _Position) -> Term:
        """The coordinate is a variable of the lowering's own, so no binder of the vector captures it."""

        def part(term: Term, where: _Position) -> Term:
            return self._entry(term, coordinate, where) if term.sort is VECTOR else self.term(term, where)

        match vector.op:
            case "vec":
                return self._named(vector, [*[self.term(each, place) for each in vector.indices], coordinate], place)
            case "origin":
                return ZERO
            case "vector":
                _, inside = self._enter((vector.index, *span_ends(vector.domain)), place)
                return self.term(vector.body, inside).replacing(vector.index, coordinate)
            case "sum":
                bounds, inside = self._enter(vector.range, place)
                return app("sum", *bounds, part(vector.body, inside))
            case "sum-over":
                return self._over_a_set(vector, place, part)
            case "E" | "E-given":
                return self._mean(vector, place, lambda inside: part(vector.args[0], inside))
            case "+" | "-" | "*" | "/" | "neg" | "if":
                return app(vector.op, *[part(arg, place) for arg in vector.args])
        return self._unknown(vector, place, coordinate)

    def _lies_in(self, point: Term, region: Term, place: _Position) -> Term:
        match region.op:
            case "reals":
                return TRUE
            case "space":
                return app(">=", self.term(region.args[0], place), 1)
            case "simplex":
                signs = self._coordinatewise("forall", lambda x: app(">=", x, 0), [point], place)
                total = self._coordinatewise("sum", lambda x: x, [point], place)
                return app("and", app(">=", self.term(region.args[0], place), 1), signs, app("=", total, 1))
            case "interval" | "integers":
                (first, last), x = region.args, self.term(point, place)
                low = TRUE if is_infinite(first) else app("<=", self.term(first, place), x)
                high = TRUE if is_infinite(last) else app("<=", x, self.term(last, place))
                whole = TRUE if region.op == "interval" or x.integer else app("=", app("floor", x), x)
                return conjunction([low, high, whole])
            case "filter":
                try:
                    condition = region.body.replacing(region.index, point)
                except SortError as error:
                    raise LoweringError(str(error)) from None
                return conjunction([self._lies_in(point, region.domain, place), self.term(condition, place)])
        return self._unknown(app("member", point, region), place)

    # Sets

    def _holds(self, whole: Term, index: Term, place: _Position, between: tuple[Term, Term] | None = None) -> Term:
        """That the set holds the index, which is a term of the core. It may be known to lie `between` two ends."""
        if whole.op == "filter":
            _, inside = self._enter((whole.index, *span_ends(whole)), place)
            condition = self.term(whole.body, inside).replacing(whole.index, index)
            return conjunction([self._holds(whole.domain, index, place, between), condition])
        if whole.op == "if":
            condition = self.term(whole.args[0], place)
            then, otherwise = [self._holds(branch, index, place, between) for branch in whole.args[1:]]
            return conjunction([implies(condition, then), implies(app("not", condition), otherwise)])
        ends = span_ends(whole)
        in_range = TRUE if ends == between else within(index, *[self.term(end, place) for end in ends])
        if whole.op == "span":
            return in_range
        entry = self._named(whole, [*[self.term(each, place) for each in whole.indices], index], place)
        return conjunction([in_range, app(">", entry, 0)])

    def _subset(self, part: Term, whole: Term, place: _Position) -> Term:
        bounds, inside = self._enter((place.variable(), *span_ends(part)), place)
        before, after = [self._holds(each, bounds[0], inside, span_ends(part)) for each in (part, whole)]
        return _for_all(bounds, implies(before, after))

    def _over_a_set(self, binder: Term, place: _Position, lower: Callable[[Term, _Position], Term]) -> Term:
        own = place.variable()  # the set may mention a name like the bound one
        bounds, inside = self._enter((own, *span_ends(binder.domain)), place)
        # An extreme reads its first index even if the span is empty.
        member = self._holds(binder.domain, own, inside, None if binder.op in _EXTREMES else span_ends(binder.domain))
        _, inside = self._enter((binder.index, *span_ends(binder.domain)), inside, reads_first=binder.op in _EXTREMES)
        body = lower(binder.body, inside).replacing(binder.index, own)
        if binder.op == "all":
            return _for_all(bounds, implies(member, body))
        if binder.op in _BIG:
            return app(_BIG[binder.op], *bounds, _either(member, body, ONE if binder.op == "prod-over" else ZERO))
        # An index outside the set is given a value that is worse than any inside it.
        upward = binder.op in ("greatest", "maximiser")
        worst = app("bigmin" if upward else "bigmax", *bounds, _either(member, body, ZERO)) + (-1 if upward else 1)
        return app(_EXTREMES[binder.op], *bounds, _either(member, body, worst))

    # Chance

    def _outcomes(self, place: _Position) -> tuple[Range, _Position]:
        outcome = var(f"%w{len(place.ranges)}", integer=True)
        self._note_weights(lambda each: at(CHANCE, each), ">", ())
        bounds = outcome, ONE, OUTCOMES
        return bounds, place.inside(bounds)._replace(outcome=outcome)

    def _note_weights(self, weight: Callable[[Term], Term], sign: str, ranges: Iterable[Range]) -> None:
        outcomes = var("%w", integer=True), ONE, OUTCOMES
        signs = app("forall", *outcomes, app(sign, weight(outcomes[0]), 0))
        total = app("=", app("sum", *outcomes, weight(outcomes[0])), 1)
        self.facts |= dict.fromkeys([app(">=", OUTCOMES, 1), _closed(signs, ranges), _closed(total, ranges)])

    def _mean(self, average: Term, place: _Position, value: Callable[[_Position], Term]) -> Term:
        if not average.args[0].random:
            return value(place)
        if average.op in EXPECTATIONS:
            self._note_need(app("exists", average), place)
        elif _depends_on_a_random_range(average, place):
            self.needs[FINITE] = None
        outcomes, inside = self._outcomes(place)
        if len(average.args) == 1:
            return app("sum", *outcomes, at(CHANCE, outcomes[0]) * value(inside))
        if place.outcome is None:
            raise LoweringError(f"{average} is random, where a constant is needed")
        given = self.term(average.args[1], place), place.outcome
        self._note_weights(lambda each: at(GIVEN, *given, each), ">=", place.ranges)
        return app("sum", *outcomes, at(GIVEN, *given, outcomes[0]) * value(inside))

    def _note_need(self, existence: Term, place: _Position) -> None:
        """Under a range with a random end, there may be infinitely many expectations."""
        if _depends_on_a_random_range(existence, place):
            self.needs[FINITE] = None
        else:
            self.needs[quantified(_constant_ranges(place)[0], existence)] = None


def _constant_ranges(place: _Position) -> tuple[list[Range], set[str]]:
    """The ranges that are the same at every outcome, and the variables of the others."""
    ranges, varying = [], set[str]()
    for index, first, last in place.written:
        if first.random or last.random or not varying.isdisjoint(first.free | last.free):
            varying.add(index.name)
        else:
            ranges.append((index, first, last))
    return ranges, varying


def _depends_on_a_random_range(term: Term, place: _Position) -> bool:
    return not term.free.isdisjoint(_constant_ranges(place)[1])


def _runs_over(index: Term, dimension: Term, place: _Position) -> bool:
    """Whether the index is a variable that is bound to run from 1 to the dimension."""
    rebinding = [bounds for bounds in place.written if bounds[0].name in index.free | dimension.free]
    return rebinding[-1:] == [(index, ONE, dimension)] and index.name not in dimension.free


def span_ends(whole: Term) -> tuple[Term, Term]:
    """Of a span that holds the set."""
    if whole.op == "filter":
        return span_ends(whole.domain)
    if whole.op != "if":
        return whole.args[-2], whole.args[-1]
    (first, last), (other_first, other_last) = map(span_ends, whole.args[1:])
    if (first, last) == (other_first, other_last):
        return first, last
    return app("min", first, other_first), app("max", last, other_last)


def _either(condition: Term, then: Term, otherwise: Term) -> Term:
    return then if condition is TRUE else otherwise if condition is FALSE else app("if", condition, then, otherwise)


def _are_finite(ends: Iterable[Term]) -> bool:
    ends = list(ends)
    return bool(ends) and not any(map(is_infinite, ends))
