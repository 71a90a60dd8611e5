"""Hypotheses cut into single relations, and the two forms of relation that can be met in one step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from regretproof.games.rules import Rules
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    TRUE,
    ZERO,
    Lambda,
    Range,
    SortError,
    Term,
    app,
    ascending,
    at,
    conjunction,
    fresh,
    implies,
    is_infinite,
    quantified,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.logic.wide_operators import NUMBER, SET
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.numeric.clauses import offset

_MOST_UNFOLDINGS = 3
_TURNED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "="}
_KEEP_DEGREE = ("neg", "abs", "norm", "norm-1", "norm-inf")
_FOLDS = ("sum", "bigmax", "bigmin", "sum-over", "greatest", "least")


class Limit(NamedTuple):
    """A relation solved for one entry of an input: `entry op term`."""

    entry: Term
    op: str
    term: Term


class Scaling(NamedTuple):
    """`size <= 1` or `size = 1`, where doubling the input doubles `size`. So the input can be scaled to meet it."""

    ranges: tuple[Range, ...]
    size: Term
    is_exact: bool
    is_strict: bool
    most: Term  # the bound as it was written
    is_round: bool  # it is a ball of that radius about the origin, whose size needs no evaluation of terms


@dataclass(frozen=True)
class Demand:
    """`relation` must hold for every index in `ranges` at which `guard` does."""

    hypothesis: Term  # of which it is a part
    ranges: tuple[Range, ...]
    guard: Term
    relation: Term
    names: frozenset[str]  # the inputs and the predictions on which it rests, through any definitions
    direct: frozenset[str]  # those that it reads only where it writes them, and through no definition

    @cached_property
    def formula(self) -> Term:
        return quantified(self.ranges, implies(self.guard, self.relation))

    @cached_property
    def links_rounds(self) -> bool:
        """Whether it reads a table at a neighbour of its first index, or sums up to that index."""
        variable = self.ranges[0][0]
        parts = list(subterms(self.guard, self.relation))
        shifted = [index for part in parts if part.name for index in part.indices[:1] if index is not variable]
        ends = [end for part in parts if part.op in BINDERS for end in part.ends]
        return any(variable.name in place.free for place in (*shifted, *ends))

    @cached_property
    def _limits(self) -> list[Limit]:
        """The relation solved for each entry that it writes once."""
        if self.relation.op not in _TURNED or self.relation.args[0].sort is not NUMBER:
            return []
        (left, right), op = self.relation.args, self.relation.op
        names = self.direct - self.guard.free
        entries = [part for part in subterms(self.relation) if part.op in ("var", "at") and part.name in names]
        return [
            limit
            for entry in entries
            for sides in ((left, op, right), (right, _TURNED[op], left))
            if (limit := _solved(*sides, entry)) and entry not in subterms(limit.term)
        ]

    def limit_on(self, name: str) -> Limit | None:
        """By a term in other names."""
        return next((each for each in self._limits if each.entry.name == name and name not in each.term.free), None)

    def limit_within(self, name: str) -> Limit | None:
        """By other entries of the same table. It is the one that runs over most indices, or comes later."""
        limits = [each for each in self._limits if each.entry.name == name and name in each.term.free]
        variables = {bounds[0].name for bounds in self.ranges}

        def rank(limit: Limit) -> tuple[int, list[int]]:
            return len(variables & limit.entry.free), [offset(index)[1] for index in limit.entry.args]

        return max(limits, key=rank, default=None)

    def scaling_of(self, name: str) -> Scaling | None:
        op = self.relation.op
        if (
            name not in self.direct
            or op not in _TURNED
            or self.guard is not TRUE
            or self.relation.args[0].sort is not NUMBER
        ):
            return None
        size, most = ascending(self.relation) if op != "=" else self.relation.args
        if op == "=" and name in most.free:
            size, most = most, size
        degree = degree_in(size, name)
        if degree is None or degree is ZERO or name in most.free or most is ZERO:
            return None
        share = size / most if degree is ONE else app("max", size / most, 0) ** (ONE / degree)
        is_round = size.op == "norm" and size.args[0].name == name and most.free <= self.formula.free
        return Scaling(self.ranges, share, op == "=", op in ("<", ">"), most, is_round)


def demands_of(rules: Rules, hypothesis: Term) -> list[Demand]:
    """What it says about laws is left out, since a table of moves cannot meet or break that."""
    demands = []
    for ranges, guard, relation in _relations(written_out(hypothesis, rules.definitions), (), TRUE):
        formula = quantified(ranges, implies(guard, relation))
        if rules.is_judged(formula):
            names = frozenset(rules.depends(formula))
            defined = [each for each in rules.definitions if wide_head(each).name in formula.free]
            indirect = set().union(*[rules.depends(each) for each in defined])
            direct = names.intersection(formula.free) - indirect
            demands.append(Demand(hypothesis, ranges, guard, relation, names, direct))
    return demands


def written_out(formula: Term, definitions: Sequence[Term]) -> Term:
    """With each name that is defined in one clause, and not by recursion, replaced by its definition."""
    clauses = Counter(wide_head(each).name for each in definitions)
    meanings: dict[str, Term | Lambda] = {}
    for definition in definitions:
        ranges, equation = quantifiers(definition)
        head = wide_head(definition)
        is_plain = equation.op == "=" and head.op in ("var", "at", "vec") and clauses[head.name] == 1
        if (
            is_plain
            and set(head.indices) == {bounds[0] for bounds in ranges}
            and head.name not in equation.args[1].free
        ):
            meanings[head.name] = Lambda(head.indices, equation.args[1]) if head.indices else equation.args[1]
    for _ in range(_MOST_UNFOLDINGS):
        with suppress(SortError):
            formula = substitute(formula, meanings)
    return formula


def _relations(formula: Term, ranges: tuple[Range, ...], guard: Term) -> Iterator[tuple[tuple[Range, ...], Term, Term]]:
    args = formula.args
    if formula.op == "and":
        for part in args:
            yield from _relations(part, ranges, guard)
    elif formula.op == "forall":
        yield from _relations(formula.body, (*ranges, formula.range), guard)
    elif formula.op == "implies":
        yield from _relations(args[1], ranges, conjunction([guard, args[0]]))
    elif (plainer := _plainer(formula, {bounds[0].name for bounds in ranges})) is not None:
        yield from _relations(plainer, ranges, guard)
    elif formula is not TRUE:
        yield ranges, guard, formula


def _plainer(formula: Term, taken: set[str]) -> Term | None:
    """The same formula in bounds on single entries, if it has that form."""
    args, index = formula.args, var(fresh("i", taken | formula.free), integer=True)
    if formula.op == "all" and formula.domain.sort is SET:
        whole = formula.domain
        if whole.op == "filter":
            condition = whole.body.replacing(whole.index, formula.index)
            return app("all", formula.index, whole.domain, app("implies", condition, formula.body))
        inside = TRUE if whole.op == "span" else app("member", formula.index, whole)
        return app("forall", formula.index, *whole.args[-2:], implies(inside, formula.body))
    if formula.op == "member":
        return _membership(args[0], args[1], index)
    if formula.op == "subset" and args[0].op == "set" and args[1].op == "span" and args[0].args[-2:] == args[1].args:
        return TRUE
    if formula.op == "=" and args[0].dimension is not None and "vec" in (args[0].op, args[1].op):
        return app("forall", index, 1, args[0].dimension, app("=", *[_entry(side, index) for side in args]))
    if formula.op in INEQUALITIES:
        (small, large), op = ascending(formula), "<=" if "=" in formula.op else "<"
        if small.op == "abs":
            return app("and", app(op, -large, small.args[0]), app(op, small.args[0], large))
        if small.op == "norm-inf" and (vector := small.args[0]).dimension is not None:
            return app("forall", index, 1, vector.dimension, app(op, app("abs", _entry(vector, index)), large))
    return None


def _membership(point: Term, region: Term, index: Term) -> Term | None:
    if region.op in ("space", "reals"):
        return TRUE
    if region.op in ("span", "interval", "integers"):
        first, last = region.args
        return conjunction(
            app("<=", *pair) for pair in ((first, point), (point, last)) if not any(map(is_infinite, pair))
        )
    if region.op == "simplex":
        entries = (index, ONE, region.args[0])
        total = quantified([entries], _entry(point, index), "sum")
        return app("and", quantified([entries], app(">=", _entry(point, index), 0)), app("=", total, 1))
    return None


def _entry(vector: Term, index: Term) -> Term:
    if vector.op == "vec":
        return at(vector.name, *vector.indices, index, integer=vector.integer, drawn=vector.drawn)
    if vector.op in ("+", "-"):
        return app(vector.op, *[_entry(side, index) for side in vector.args])
    return app("entry", vector, index)


def _solved(own: Term, op: str, other: Term, entry: Term) -> Limit | None:
    if own is entry:
        return Limit(own, op, other)
    if own.op == "neg":
        return _solved(own.args[0], _TURNED[op], -other, entry)
    if own.op not in ("+", "-", "*", "/"):
        return None
    first, second = own.args
    inside, rest = (first, second) if entry in subterms(first) else (second, first)
    if own.op == "+":
        return _solved(inside, op, other - rest, entry)
    if own.op == "-":
        return (
            _solved(first, op, other + rest, entry)
            if inside is first
            else _solved(second, _TURNED[op], rest - other, entry)
        )
    if rest.op != "num" or rest.value <= 0 or (own.op == "/" and inside is second):
        return None
    return _solved(inside, op, other / rest if own.op == "*" else other * rest, entry)


def degree_in(term: Term, name: str) -> Term | None:
    """The power of c by which the term grows when the input is multiplied by c > 0, if there is one."""
    if name not in term.free:
        return ZERO
    if term.name:
        return ONE if term.name == name and all(name not in index.free for index in term.args) else None
    if term.op in _KEEP_DEGREE or term.op in _FOLDS:
        return degree_in(term.args[-1], name)
    degrees = [degree for part in term.args if (degree := degree_in(part, name)) is not None]
    if len(degrees) < len(term.args):
        return None
    if term.op in ("+", "-", "max", "min"):
        return degrees[0] if len(set(degrees)) == 1 else None
    if term.op == "sqrt":
        return degrees[0] * Fraction(1, 2)
    if term.op == "^" and degrees[1] is ZERO:
        return degrees[0] * term.args[1]
    if term.op in ("*", "dot", "/") and degrees[1] is ZERO:
        return degrees[0]
    if term.op in ("*", "dot"):
        return degrees[1] if degrees[0] is ZERO else degrees[0] + degrees[1]
    return None
