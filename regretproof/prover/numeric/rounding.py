"""Running error analysis: how far a float may be from the true value, and so whether a formula clearly holds.

These are estimates for a search. What is reported as a fact is settled in `exact`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from regretproof.logic.terms import BINDERS, Term, app, subterms, unfolded
from regretproof.prover.numeric.arrays import UNKNOWN, Batch, IndexScope
from regretproof.prover.numeric.clauses import Clause
from regretproof.prover.numeric.tables import Array, Mask, ValueTable

EPSILON = 2.0**-48  # sixteen roundings
TINY = 1e-290

_EXACT = np.zeros(1)  # only whole numbers are ever free of error
_WHOLE = 2.0**52  # integers below this are exact
_ROUNDABLE = 2.0**46  # an integer below this has an error of EPSILON times its size that is below a half
_MAX_EXCUSED = 1e-9  # the most relative error that lets a point meet a hypothesis
_RELATIONS = ("<=", "<", ">=", ">", "=", "!=")
_OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "=", "true": "false", "false": "true"}


class Tolerance(NamedTuple):
    """Whether rounding counts for a relation (1) or against it (-1), and how its gap is scaled."""

    weak: int  # for <=, >= and =
    strict: int  # for <, > and !=
    by_terms: bool = False  # by the size of the terms that make up the sides, not by the sides themselves


POSSIBLY = Tolerance(1, 1)
PLAINLY = Tolerance(1, -1)  # sides that are equal up to rounding are taken to be equal
SURELY = Tolerance(-1, -1)


def negation(formula: Term) -> Term:
    """`not formula`, with the `not` pushed inward as far as it goes."""
    op, args = formula.op, formula.args
    if op in _OPPOSITE:
        return app(_OPPOSITE[op], *args)
    if op in ("and", "or"):
        return app("or" if op == "and" else "and", *map(negation, args))
    if op == "implies":
        return app("and", args[0], negation(args[1]))
    return args[0] if op == "not" else app("not", formula)


def can_fail_at_a_tie(formula: Term) -> bool:
    return any(part.op in ("<", ">", "!=", "not") for part in subterms(formula))


class RoundedBatch(Batch):
    """A batch that can also bound the rounding error of each value."""

    def meets(self, formula: Term) -> Mask:
        return self.slacks(formula, PLAINLY) >= 0

    def slacks(self, formula: Term, tolerance: Tolerance) -> Array:
        """For each point, the relative room by which the formula holds. Negative if it fails, NaN if undefined."""
        return self.each(self.slack(formula, self.root, tolerance))

    def slack(self, formula: Term, scope: IndexScope, tolerance: Tolerance) -> Array:
        op, args, scope = formula.op, formula.args, scope.home(formula)
        if op in _RELATIONS:
            return self._gap(formula, scope, tolerance)
        if op == "forall":
            inner = self.inside(formula.range, scope)
            return inner.fold(np.minimum, self.slack(formula.body, inner, tolerance), np.inf)
        if op == "and":
            parts = [self.slack(a, scope, tolerance) for a in args]
            return reduce(lambda a, b: np.where(a < 0, np.fmin(a, b), np.minimum(a, b)), parts)
        if op in ("or", "in"):
            cases = args if op == "or" else [app("=", args[0], member) for member in args[1:]]
            parts = [self.slack(a, scope, tolerance) for a in cases]
            return reduce(lambda a, b: np.where(a >= 0, np.fmax(a, b), np.maximum(a, b)), parts)
        if op == "implies":
            condition, then = self.value(args[0], scope), self.slack(args[1], scope, tolerance)
            doubt = self.error(args[0], scope) > 0
            waived = np.where(doubt, tolerance.strict > 0, condition == 0)
            return np.where(condition == condition, np.where(waived, np.inf, then), np.nan)
        if op == "not" and negation(args[0]) is not formula:
            return self.slack(negation(args[0]), scope, tolerance)
        return np.where(self.error(formula, scope) > 0, tolerance.strict, 2 * self.value(formula, scope) - 1)

    def _gap(self, relation: Term, scope: IndexScope, tolerance: Tolerance) -> Array:
        op = relation.op
        left, right = (self.value(side, scope) for side in relation.args)
        error = self.error(relation.args[0], scope) + self.error(relation.args[1], scope)
        gap = right - left if op[0] == "<" else left - right
        if op in ("=", "!="):
            gap = -abs(gap) if op == "=" else abs(gap)
        sides = abs(left) + abs(right)
        scale = sides + error / EPSILON + TINY if tolerance.by_terms else sides + error + TINY
        if op in ("<", ">", "!="):
            return np.asarray((gap + tolerance.strict * error) / scale - TINY)
        if tolerance == PLAINLY:  # a value that is mostly noise meets nothing
            error = np.minimum(error, _MAX_EXCUSED * (1 + sides))
        return np.asarray((gap + tolerance.weak * error) / scale)

    def error(self, term: Term, scope: IndexScope) -> Array:
        """For a formula: positive where rounding may have turned its truth."""
        scope, key = scope.home(term), (term, "error")
        found: Array | None = scope.cache.get(key)
        if found is None:
            found = scope.cache[key] = self._error(term, scope)
        return found

    def _error(self, term: Term, scope: IndexScope) -> Array:
        op, size = term.op, abs(self.value(term, scope))
        if op == "var" and term.name == scope.variable:
            return _EXACT
        if term.name in self.definitions.clauses:
            table = self.with_error(term.name)
            return ValueTable(UNKNOWN if table.error is None else table.error, table.first).read(
                self.indices(term, scope)
            )
        if term.name and (given := self.tables.get(term.name)) and given.error is not None:
            return ValueTable(given.error, given.first).read(self.indices(term, scope))
        if term.name or not term.args:
            return np.where((size < _WHOLE) & (size == np.floor(size)), 0, EPSILON * size)
        if op in BINDERS:
            error = self._big_error(term, scope, size)
        else:
            values = [self.value(a, scope) for a in term.args]
            error = _propagate(op, size, values, [self.error(a, scope) for a in term.args])
        if error is None:
            error = self.error(unfolded(term), scope)
        return np.where((size < _ROUNDABLE) & (error < 0.5), 0, error) if term.integer else error

    def _big_error(self, term: Term, scope: IndexScope, size: Array) -> Array | None:
        inner = self.inside(term.range, scope)
        body, error = abs(self.value(term.body, inner)), self.error(term.body, inner)
        if term.op == "sum":
            if not error.any() and body.sum() < _WHOLE:
                return _EXACT
            return inner.fold(np.add, error + EPSILON * body, 0) * (1 + np.sqrt(inner.count) / 16)
        if term.op == "prod":
            return np.asarray(
                abs(inner.fold(np.multiply, body + error, 1) - size) + EPSILON * inner.count * size + TINY
            )
        if term.op in ("bigmax", "bigmin", "argmax", "argmin", "forall"):
            return inner.fold(np.maximum, error, 0)
        return None

    def with_error(self, name: str) -> ValueTable:
        """The table of a defined name, with a bound on its rounding."""
        table = self.table(name) or ValueTable(UNKNOWN)
        if table.error is None:
            if cycle := self.definitions.cycle(name):
                # Bounds carried through a recursion grow far faster than the errors do. So they are carried through
                # one round alone, which shows any cancellation, from entries that are taken to be nearly right.
                rough = {each: replace(self.tables[each], error=_rough_error(self.tables[each])) for each in cycle}
                outside = self.definitions.uses[name].intersection(self.definitions.clauses).difference(cycle)
                tables = {other: self.with_error(other) for other in outside}
                one_round = RoundedBatch(self.count, self.tables | tables | rough)
                error = np.fmax(_rough_error(table), one_round._carried(self.definitions.clauses[name], table))
            else:
                error = self._carried(self.definitions.clauses[name], table)
            table = self.tables[name] = replace(table, error=error)
        return table

    def _carried(self, clauses: Iterable[Clause], table: ValueTable) -> Array:
        """For each entry of the table, the error of the right side that sets it."""
        errors = ValueTable.filled(table.extent, self.count)
        for ranges, target, body in clauses:
            scope, present = self.enter(ranges)
            errors.write(self.indices(target, scope), self.error(body, scope), present)
        return errors.data


def _rough_error(table: ValueTable) -> Array:
    error = EPSILON * np.fmax.accumulate(abs(table.data), axis=0) * len(table.data)
    is_rounded = (table.data % 1 > 0).any() or (abs(table.data) >= _WHOLE).any()
    return np.asarray(error if is_rounded else 0 * error)  # an entry without a value stays NaN


def _propagate(op: str, size: Array, values: list[Array], errors: list[Array]) -> Array | None:
    """The error of one operation whose result has the magnitude `size`, or None if there is no rule for it."""
    a, b, da, db = values[0], values[-1], errors[0], errors[-1]
    match op:
        case "+" | "-" | "*" | "^" if (
            not (da.any() or db.any()) and size.max() < _WHOLE and (op != "^" or b.min() >= 0)
        ):
            return _EXACT
        case "+" | "-":
            carried = da + db
        case "*":
            carried = (abs(a) + da) * db + abs(b) * da + TINY * ((a != 0) & (b != 0))
        case "/":
            carried = (da + size * db) / np.maximum(abs(b) - db, 0)
        case "^":
            growth = abs(b) * np.log1p(da / abs(a)) + abs(np.log(abs(a))) * db
            carried = np.where(a == 0, da**b * (b > 0), size * np.expm1(growth) + TINY)
        case "exp":
            carried = size * np.expm1(da) + TINY
        case "log" | "log2":
            carried = 1.5 * da / np.maximum(a - da, 0)
        case "sqrt":
            carried = np.fmin(np.sqrt(da), da / size)
        case "cosh" | "sinh":
            carried = (size + 1) * np.expm1(da)
        case "tanh" | "factorial":
            carried = da
        case "floor" | "ceil":
            return np.where((np.floor(a - da) != np.floor(a + da)) & (a != np.rint(a)), 1 + da, EPSILON * size)
        case "if":
            return np.where(da > 0, np.inf, np.where(a == 1, errors[1], db))
        case "implies":
            return np.where(a == 1, da + db, da)
        case _ if op in _RELATIONS or op == "in":
            pairs = zip(values[1:], errors[1:], strict=True)
            return np.asarray(sum((a != c) & (abs(a - c) <= da + dc) for c, dc in pairs), dtype=float)
        case "neg" | "abs" | "min" | "max" | "not" | "and" | "or":
            return reduce(np.fmax, errors)
        case _:
            return None
    return np.asarray(carried + EPSILON * size)
