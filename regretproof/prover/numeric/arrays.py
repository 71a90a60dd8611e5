"""Terms evaluated in floating point at a batch of points at once.

The last axis of every array runs over the points, and each enclosing binder adds one axis in front.
A formula has the value 1 or 0. Whatever is undefined or unknown is NaN.
Callers silence NumPy's warnings with `quiet`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from typing import Any, ParamSpec, TypeVar

import numpy as np

from regretproof.logic.terms import Range, Term, domain_of, subterms, unfolded
from regretproof.prover.numeric.clauses import Clause, definitions_of, offset, operands
from regretproof.prover.numeric.tables import Array, Mask, ValueTable, check_size

TIE = 1e-13  # numbers this close, relative to their size, count as equal in a condition
UNKNOWN = np.full(1, np.nan)

_P = ParamSpec("_P")
_T = TypeVar("_T")
_OVERFLOWING_FACTORIAL = 171
_FACTORIALS = np.array([*(float(math.factorial(k)) for k in range(_OVERFLOWING_FACTORIAL)), np.inf])
_SURELY_SMALL = 1e6  # entries: below this bound on a result's size, its true size is not worked out
_MAX_LOOKED_UP = 1024  # values of a variable that are tried, where an index depends on it through a sequence


def quiet(function: Callable[_P, _T]) -> Callable[_P, _T]:
    return np.errstate(all="ignore")(function)


def to_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _only(defined: Any, values: Any) -> Array:
    """The values, with NaN where `defined` is false. `a == a` is the quickest test that `a` is not NaN."""
    return np.asarray(values, dtype=float) if defined.all() else np.where(defined, values, np.nan)


def _power(a: Array, b: Array) -> Array:
    return _only((a == a) & (b == b) & ((a != 0) | (b >= 0)), a**b)


def _factorial(a: Array) -> Array:
    natural = (a >= 0) & (a == np.floor(a))
    return _only(natural, _FACTORIALS[np.where(natural, np.minimum(a, _OVERFLOWING_FACTORIAL), 0).astype(np.intp)])


def _snapped(a: Array) -> Array:
    """An integer in place of a number that is one but for rounding."""
    return np.where(abs(a - np.rint(a)) <= TIE * abs(a), np.rint(a), a)


def _compare(op: str, a: Array, b: Array) -> Array:
    gap = a - b
    return _only(gap == gap, COMPARISONS[op](np.where(abs(gap) < TIE * abs(a), 0, gap), 0))


def _choose(condition: Array, then: Any, otherwise: Any) -> Array:
    return _only(condition == condition, np.where(condition == 1, then, otherwise))


COMPARISONS = {
    "<=": np.less_equal,
    "<": np.less,
    ">=": np.greater_equal,
    ">": np.greater,
    "=": np.equal,
    "!=": np.not_equal,
}
OPERATIONS: dict[str, Callable[..., Array]] = {
    **{op: partial(_compare, op) for op in COMPARISONS},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": lambda a, b: a / _only(b != 0, b),
    "^": _power,
    "neg": np.negative,
    "exp": np.exp,
    "log": lambda a: np.log(_only(a > 0, a)),
    "log2": lambda a: np.log2(_only(a > 0, a)),
    "sqrt": np.sqrt,
    "cosh": np.cosh,
    "sinh": np.sinh,
    "tanh": np.tanh,
    "abs": np.abs,
    "floor": lambda a: np.floor(_snapped(a)),
    "ceil": lambda a: np.ceil(_snapped(a)),
    "factorial": _factorial,
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "e": lambda: np.full(1, math.e),
    "pi": lambda: np.full(1, math.pi),
    "true": lambda: np.ones(1),
    "false": lambda: np.zeros(1),
    "if": _choose,
    "not": lambda a: 1 - a,
    "and": lambda *args: reduce(lambda a, b: _choose(a, b, 0), args),
    "or": lambda *args: reduce(lambda a, b: _choose(a, 1, b), args),
    "implies": lambda a, b: _choose(a, b, 1),
    "in": lambda a, *members: reduce(np.maximum, [_compare("=", a, b) for b in members]),
}
# How a binder combines its terms, and its value on an empty range.
FOLDS: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0),
    "prod": (np.multiply, 1),
    "bigmax": (np.maximum, np.nan),
    "bigmin": (np.minimum, np.nan),
    "forall": (np.minimum, 1),
}


@dataclass(eq=False)
class IndexScope:
    """The bound variables in force. A term is worked out once, in the outermost scope that can see its names."""

    parent: IndexScope | None = None
    names: frozenset[str] = frozenset()
    variable: str = ""
    index: Array = field(default_factory=UNKNOWN.copy)
    count: Array = field(default_factory=UNKNOWN.copy)  # how many places along the first axis are in the range
    axes: int = 1
    cache: dict[Any, Any] = field(default_factory=dict)

    def home(self, term: Term) -> IndexScope:
        """The outermost scope in which the term has the same value."""
        scope = self
        while scope.parent is not None and scope.names.isdisjoint(term.free):
            scope = scope.parent
        return scope

    @property
    def steps(self) -> Array:
        return np.arange(len(self.index), dtype=float).reshape(-1, *[1] * (self.axes - 1))

    def spread(self, body: Array) -> Array:
        """`body` with the axis of this scope's variable written out."""
        if body.ndim == self.axes and len(body) == len(self.index):
            return body
        check_size(np.broadcast_shapes(body.shape, self.steps.shape))
        return body + np.zeros_like(self.steps)

    def fold(self, combine: np.ufunc, body: Array, empty: float) -> Array:
        """Combine `body` over the range. Running totals serve all lengths at once, so prefix sums are linear."""
        body, count = self.spread(body), self.count
        if count.size == 1 and count.item() == len(body):
            return np.asarray(combine.reduce(body, axis=0))
        check_size(np.broadcast_shapes(count.shape, body.shape[1:]))
        totals = combine.accumulate(body, axis=0)
        last = np.fmax(count - 1, 0).astype(np.intp)
        width = totals[0].size
        found = totals.take(last * width + np.arange(width).reshape(totals.shape[1:]))
        return np.where(count > 0, found, np.where(count == 0, empty, np.nan))


class Batch:
    """Points, given as a table for each input name. Definitions are tabulated when they are first needed."""

    def __init__(self, count: int, tables: Mapping[str, ValueTable], definitions: tuple[Term, ...] = ()) -> None:
        self.count = count
        self.tables = dict(tables)
        self.definitions = definitions_of(definitions)
        self.root = IndexScope()

    def values(self, term: Term) -> Array:
        """One value for each point."""
        return self.each(self.value(term, self.root))

    def each(self, values: Array) -> Array:
        """A value that is the same at all points is repeated for each."""
        return values if len(values) == self.count else np.full(self.count, values[0])

    def value(self, term: Term, scope: IndexScope) -> Array:
        scope = scope.home(term)
        found: Array | None = scope.cache.get(term)
        if found is None:
            found = scope.cache[term] = self._compute(term, scope)
        return found

    def _compute(self, term: Term, scope: IndexScope) -> Array:
        op = term.op
        if op == "num":
            return np.array([to_float(term.value)])
        if op == "var" and term.name == scope.variable:
            return scope.index
        if op in FOLDS or op in ("argmax", "argmin"):
            return self._big(term, scope)
        if not term.name and op not in OPERATIONS:
            return self._by_definition(term, scope)
        args = [self.value(a, scope) for a in term.args]
        if math.prod([a.size for a in args]) * self.count > _SURELY_SMALL:
            check_size(np.broadcast_shapes(*[a.shape for a in args], (self.count if term.name else 1,)))
        if term.name:
            table = self.table(term.name)
            return UNKNOWN if table is None else table.read(args)
        return OPERATIONS[op](*args)

    def _by_definition(self, term: Term, scope: IndexScope) -> Array:
        values, defined = self.value(unfolded(term), scope), self.value(domain_of(term), scope) == 1
        for operand in operands(term):
            defined = defined & ~np.isnan(self.value(operand, scope))
        return np.where(defined, values, np.nan)

    def inside(self, bounds: Range, scope: IndexScope) -> IndexScope:
        """The scope under a binder. Its index starts from the end that varies less, so that terms are shared."""
        variable, first, last = bounds
        if bounds not in scope.cache:
            low, high = self.value(first, scope), self.value(last, scope)
            count = np.maximum(high - low + 1, 0)
            longest = np.fmax.reduce(count, axis=None, initial=1)
            check_size([longest, min(low.size, high.size)])
            steps = np.arange(longest).reshape(-1, *[1] * scope.axes)
            index = low + steps if low.size <= high.size else high - steps
            names = frozenset([variable.name])
            scope.cache[bounds] = IndexScope(scope, names, variable.name, index, count, scope.axes + 1)
        inner: IndexScope = scope.cache[bounds]
        return inner

    def _big(self, term: Term, scope: IndexScope) -> Array:
        inner = self.inside(term.range, scope)
        body = self.value(term.body, inner)
        if term.op in FOLDS:
            combine, empty = FOLDS[term.op]
            return inner.fold(combine, body, empty)
        body = body if term.op == "argmax" else -body
        best = inner.fold(np.maximum, body, np.nan)
        check_size(np.broadcast_shapes(body.shape, best.shape, inner.index.shape))
        lowest = inner.fold(np.minimum, np.where(body >= best - TIE * abs(best), inner.index, np.inf), np.nan)
        return _only(best == best, lowest)

    def enter(self, ranges: Iterable[Range], outer: IndexScope | None = None) -> tuple[IndexScope, Mask]:
        """The scope under all the ranges, and which places lie in them. A variable that `outer` binds is kept."""
        scope, present = outer or self.root, np.ones(1, dtype=bool)
        for variable, first, last in ranges:
            if outer and variable.name == outer.variable:
                present = present & (self.value(first, scope) <= outer.index) & (outer.index <= self.value(last, scope))
            else:
                scope = self.inside((variable, first, last), scope)
                check_size(np.broadcast_shapes(present.shape, scope.steps.shape, scope.count.shape))
                present = present & (scope.steps < scope.count)
        return scope, present

    def indices(self, entry: Term, scope: IndexScope) -> list[Array]:
        return [self.value(index, scope) for index in entry.args]

    def extent(self, entries: Iterable[tuple[Sequence[Range], Term]]) -> list[tuple[int, int]]:
        """The least and the greatest value of each index, over entries of one sequence under their ranges."""
        seen = []
        for ranges, entry in entries:
            scope, present = self.root, np.ones(1, dtype=bool)
            for place, (variable, *ends) in enumerate(ranges):
                zero = np.zeros([1] * scope.axes)
                low, high, _ = np.broadcast_arrays(*[self.value(end, scope) for end in ends], zero)
                present = present & (low <= high)
                values = np.array([low, high])  # an index is extreme at the ends of its ranges,
                later = subterms(*[end for bounds in ranges[place + 1 :] for end in bounds], *entry.args)
                if any(part.op == "at" and variable.name in part.free for part in later):  # unless it is looked up
                    longest = np.nan_to_num(high - low).max(initial=0)
                    values = np.array(
                        [np.minimum(low + step, high) for step in range(int(min(longest, _MAX_LOOKED_UP)) + 1)] + [high]
                    )
                scope = IndexScope(scope, frozenset([variable.name]), variable.name, values, axes=scope.axes + 1)
            used = [np.where(present, index, np.nan) for index in self.indices(entry, scope)]
            seen.append([(np.fmin.reduce(u, axis=None), np.fmax.reduce(u, axis=None)) for u in used])
        table: Array = np.array(seen).reshape(len(seen), -1, 2)
        pairs = zip(np.fmin.reduce(table[..., 0]), np.fmax.reduce(table[..., 1]), strict=True)
        return [(int(low), int(high)) if np.isfinite(high - low) else (1, 1) for low, high in pairs]

    def table(self, name: str) -> ValueTable | None:
        if name not in self.tables and name in self.definitions.clauses:
            self._tabulate(name)
        return self.tables.get(name)

    def _tabulate(self, name: str) -> None:
        clauses, cycle = self.definitions.clauses, self.definitions.cycle(name)
        for member in cycle or [name]:
            self.tables[member] = ValueTable(UNKNOWN)  # so that a range which depends on its own definition ends
            self.tables[member] = ValueTable.filled(
                self.extent((c.ranges, c.target) for c in clauses[member]), self.count
            )
        if not cycle:
            for clause in clauses[name]:
                self._store(clause, None)
            return
        # A recurrence is filled in one value of its first index at a time.
        spans = [self.tables[member].extent[0] for member in cycle if self.tables[member].first] or [(1, 0)]
        for step in range(min(first for first, _ in spans), max(last for _, last in spans) + 1):
            for clause in (clause for member in cycle for clause in clauses[member] if clause.target.args):
                variable, shift = offset(clause.target.args[0])
                if not variable and shift != step:
                    continue
                if all(variable != bounds[0].name for bounds in clause.ranges):
                    variable = ""
                # The tables of the cycle are still changing, so what reads them is kept to this step.
                names = frozenset([variable, *cycle])
                self._store(clause, IndexScope(self.root, names, variable, np.array([float(step - shift)])))

    def _store(self, clause: Clause, outer: IndexScope | None) -> None:
        scope, present = self.enter(clause.ranges, outer)
        table = self.tables[clause.target.name]
        table.write(self.indices(clause.target, scope), self.value(clause.body, scope), present)
