"""The value of a term and the truth of a formula at one point, with no rounding. This file is trusted.

Each question has a certain answer, or raises `UndefinedError` (certain too) or `NotSureError`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TypeVar

from flint import ctx, fmpq

from regretproof.logic.statement import Point
from regretproof.logic.terms import FORMULAS, Range, Term, domain_of, unfolded
from regretproof.prover.numeric import reals
from regretproof.prover.numeric.clauses import DRAFT, Clause, clauses_of, operands
from regretproof.prover.numeric.errors import NotSureError
from regretproof.prover.numeric.reals import Number, UndefinedError

__all__ = ["Bound", "Exact", "Key", "NoValueError", "NotSureError", "Source", "UndefinedError", "source_of"]

Key = tuple[str, tuple[int, ...]]  # a name and its indices
Source = Callable[[str, tuple[int, ...]], Fraction | None]
Bound = dict[str, int]  # the values of the bound variables

_T = TypeVar("_T")

WORK = 2_000_000  # operations
_BIG_OPERATORS = ("sum", "prod", "bigmax", "bigmin", "argmax", "argmin")  # those with a rule here
# For each relation, the signs of left - right at which it holds.
_SIGNS = {"<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,), "=": (0,), "!=": (-1, 1)}


class NoValueError(NotSureError):
    """An entry was asked for that neither the point nor the definitions settle."""


def _named(name: str, indices: tuple[int, ...]) -> str:
    return f"{name}{list(indices)}" if indices else name


def source_of(point: Point) -> Source:
    def look_up(name: str, indices: tuple[int, ...]) -> Fraction | None:
        value = point.get(name)
        if isinstance(value, dict):
            return value.get(indices[0] if len(indices) == 1 else indices)
        return None if indices else value

    return look_up


class Exact:
    """One point. An input takes its value from a clause in `fixed` if one covers it, and otherwise from `source`.

    `fixed` is no more than a way to name irrational inputs: the hypotheses are still checked on the values it gives.
    """

    def __init__(
        self, source: Source, definitions: Iterable[Term] = (), fixed: Iterable[Clause] = (), work: int = WORK
    ) -> None:
        self.inputs: dict[Key, Number] = {}  # those that were read
        self.culprit: tuple[Term, Bound] | None = None  # the last term found undefined
        self.work = work  # what is left
        self._source = source
        self._clauses: dict[str, list[Clause]] = {}
        for clause in (clause for equation in definitions for clause in clauses_of(equation)):
            self._clauses.setdefault(clause.target.name, []).append(clause)
        self._defined = set(self._clauses)
        for clause in fixed:
            if clause.target.name not in self._defined:
                self._clauses.setdefault(clause.target.name, []).append(clause)
        self._bodies: dict[str, dict[tuple[int, ...], list[tuple[Term, Bound]]]] = {}
        self._entries: dict[Key, Number | None] = {}  # None while it is being worked out
        self._memo: dict[object, Number] = {}
        self._running: dict[object, list[tuple[Number, int]]] = {}

    def value(self, term: Term, bound: Bound | None = None) -> Number:
        return self._guarded(self._value, term, bound)

    def truth(self, formula: Term, bound: Bound | None = None) -> bool:
        return self._guarded(self._truth, formula, bound)

    def instances(self, ranges: Sequence[Range], bound: Bound) -> Iterator[Bound]:
        """Each choice of the ranges' variables, added to `bound`."""
        if not ranges:
            yield bound
            return
        index, first, last = ranges[0]
        for k in range(self._integer(first, bound), self._integer(last, bound) + 1):
            self._spend()
            yield from self.instances(ranges[1:], {**bound, index.name: k})

    def _guarded(self, evaluate: Callable[[Term, Bound], _T], term: Term, bound: Bound | None) -> _T:
        with ctx.workprec(reals.PRECISION), suppress(RecursionError):
            with suppress(RecursionError):
                return evaluate(term, bound or {})
            # A long recursion is shallow once its entries have been worked out in order.
            entries = [(c[0].target, indices) for name, c in self._clauses.items() for indices in self._covering(name)]
            for target, indices in sorted(entries, key=lambda entry: entry[1][:1]):
                with suppress(UndefinedError, NotSureError):
                    self._entry(target, indices)
            return evaluate(term, bound or {})
        raise NotSureError("the expression is too deep")

    def _spend(self) -> None:
        self.work -= 1
        if self.work < 0:
            raise NotSureError("the point is too large")

    def _integer(self, term: Term, bound: Bound) -> int:
        if term.op == "var" and term.name in bound:
            return bound[term.name]
        value = self._value(term, bound)
        whole = int(value.p) if isinstance(value, fmpq) and value.q == 1 else reals.integer(value)
        if whole is None:
            raise NotSureError(f"{term} is no integer")
        return whole

    def _truth(self, formula: Term, bound: Bound) -> bool:
        op, args = formula.op, formula.args
        if op in _SIGNS:
            return reals.compare(self._shared(args[0], bound), self._shared(args[1], bound)) in _SIGNS[op]
        if op == "in":
            value, *members = (self._value(a, bound) for a in args)
            return any(reals.compare(value, member) == 0 for member in members)
        if op == "forall":
            return self._always(formula, bound)
        if op == "implies":
            return not self._truth(args[0], bound) or self._truth(args[1], bound)
        if op == "not":
            return not self._truth(args[0], bound)
        if op in ("and", "true"):
            return all(self._truth(a, bound) for a in args)
        if op in ("or", "false"):
            return any(self._truth(a, bound) for a in args)
        return self._truth(self._definition(formula, bound), bound)

    def _definition(self, term: Term, bound: Bound) -> Term:
        """For an operator with no rule here: its definition, once the term is known to have a value."""
        definition, domain = unfolded(term), domain_of(term)
        for operand in operands(term):
            evaluate = self._truth if operand.op in FORMULAS else self._value
            evaluate(operand, bound)
        if not self._truth(domain, bound):
            self.culprit = term, bound
            raise UndefinedError(f"it needs {domain}")
        return definition

    def _always(self, formula: Term, bound: Bound) -> bool:
        """Every instance is looked at, since one that is undefined leaves the whole undefined."""
        truths = [self._truth(formula.body, inner) for inner in self.instances([formula.range], bound)]
        return all(truths)

    def _shared(self, term: Term, bound: Bound) -> Number:
        """The same object each time, so that a name equals the term that fixed it, however long that is."""
        if not term.args or term.name:
            return self._value(term, bound)
        key = (term, *[item for item in sorted(bound.items()) if item[0] in term.free])
        if key not in self._memo:
            self._memo[key] = self._value(term, bound)
        return self._memo[key]

    def _value(self, term: Term, bound: Bound) -> Number:
        self._spend()
        op, args = term.op, term.args
        if op == "num":
            return fmpq(term.value.numerator, term.value.denominator)
        if op == "var" and term.name in bound:
            return fmpq(bound[term.name])
        if term.name:
            return self._entry(term, tuple([self._integer(index, bound) for index in args]))
        if op == "if":
            condition, then, otherwise = args
            return self._value(then if self._truth(condition, bound) else otherwise, bound)
        if op in _BIG_OPERATORS:
            return self._big(term, bound)
        if op not in reals.OPERATIONS:
            return self._value(self._definition(term, bound), bound)
        values = [self._value(a, bound) for a in args]
        try:
            return reals.OPERATIONS[op](*values)
        except UndefinedError:
            self.culprit = term, bound
            raise

    def _big(self, term: Term, bound: Bound) -> Number:
        op, index, body = term.op, term.index, term.body
        first, last = self._integer(term.first, bound), self._integer(term.last, bound)
        if last < first:
            if op in ("sum", "prod"):
                return fmpq(1 if op == "prod" else 0)
            self.culprit = term, bound
            raise UndefinedError("its range is empty")
        if last - first > self.work:
            raise NotSureError("the range is too long")
        # Running results are kept, so that all the prefix sums of a sequence cost no more than the longest.
        others = [item for item in sorted(bound.items()) if item[0] in body.free and item[0] != index.name]
        running = self._running.setdefault((op, index, body, first, *others), [])
        while (k := first + len(running)) <= last:
            step = self._value(body, {**bound, index.name: k}), k
            if running and op in ("sum", "prod"):
                step = reals.arithmetic("+" if op == "sum" else "*", running[-1][0], step[0]), k
            elif running and reals.compare(step[0], running[-1][0]) != (1 if op.endswith("max") else -1):
                step = running[-1]
            if k == first + len(running):
                running.append(step)
        value, place = running[last - first]
        return fmpq(place) if op.startswith("arg") else value

    def _entry(self, term: Term, indices: tuple[int, ...]) -> Number:
        key = term.name, indices
        if key not in self._entries:
            self._entries[key] = None
            try:
                self._entries[key] = self._work_out(term, indices)
            finally:
                if self._entries[key] is None:
                    del self._entries[key]
        value = self._entries[key]
        if value is None:
            raise NotSureError(f"{term.name} depends on itself")
        return value

    def _work_out(self, term: Term, indices: tuple[int, ...]) -> Number:
        name = term.name
        try:
            values = [self._shared(body, bound) for body, bound in self._covering(name).get(indices, [])]
        except UndefinedError:
            if name in self._defined:
                raise
            raise NotSureError(f"the term that fixes {name} is undefined") from None
        if name in self._defined:
            if not values:
                raise NoValueError(f"the definitions give {_named(name, indices)} no value")
            if any(reals.compare(values[0], other) != 0 for other in values[1:]):
                raise NoValueError(f"the definitions give {_named(name, indices)} two values")
        elif not values:
            given = self._source(name, indices)
            if given is None:
                raise NoValueError(f"the point gives {_named(name, indices)} no value")
            values = [fmpq(given.numerator, given.denominator)]
        if term.integer and not (isinstance(values[0], fmpq) and values[0].q == 1):
            whole = reals.integer(values[0])
            if whole is None:
                raise NotSureError(f"{name} is no integer")
            values[0] = fmpq(whole)
        if name not in self._defined and DRAFT not in name:
            self.inputs[name, indices] = values[0]
        return values[0]

    def _covering(self, name: str) -> dict[tuple[int, ...], list[tuple[Term, Bound]]]:
        """For each entry of the name, the right sides of the clauses that set it."""
        if name not in self._bodies:
            bodies: dict[tuple[int, ...], list[tuple[Term, Bound]]] = {}
            for ranges, target, body in self._clauses.get(name, []):
                for bound in self.instances(ranges, {}):
                    bodies.setdefault(tuple([self._integer(i, bound) for i in target.args]), []).append((body, bound))
            self._bodies[name] = bodies
        return self._bodies[name]
