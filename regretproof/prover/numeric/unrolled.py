"""Points proposed by z3 for a formula written out at small sizes. They are candidates, to be confirmed."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from regretproof.logic.statement import Point
from regretproof.logic.terms import ARITHMETIC, BINDERS, Term
from regretproof.prover.numeric.exact import Bound, Exact, Key, NotSureError, UndefinedError, source_of

_MAX_NODES = 20_000
_MAX_POWER = 12  # that is written as a product
_ALGEBRAIC_DIGITS = 30
_EFFORT = 300_000  # in z3's own units, which do not depend on the load of the machine


def _greatest(*args: Any) -> Any:
    return reduce(lambda a, b: z3.If(a >= b, a, b), args)


def _least(*args: Any) -> Any:
    return reduce(lambda a, b: z3.If(a <= b, a, b), args)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **{"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "=": operator.eq, "!=": operator.ne},
    **{"and": z3.And, "or": z3.Or, "not": z3.Not, "implies": z3.Implies, "if": z3.If, "abs": z3.Abs},
    **{"max": _greatest, "bigmax": _greatest, "min": _least, "bigmin": _least, "true": z3.And, "false": z3.Or},
    "in": lambda a, *members: z3.Or([a == member for member in members]),
    "forall": z3.And,
    "sum": lambda *args: sum(args, z3.RealVal(0)),
    "prod": lambda *args: reduce(operator.mul, args, z3.RealVal(1)),
    "floor": lambda a: z3.ToReal(z3.ToInt(a)),
    "ceil": lambda a: -z3.ToReal(z3.ToInt(-a)),
}


class _Unroller:
    def __init__(self, sizes: Point, definitions: Sequence[Term]) -> None:
        self.sizes, self.exact = sizes, Exact(source_of(sizes), definitions, work=_MAX_NODES)
        self.unknowns: dict[Key, Any] = {}
        self.facts: list[Any] = []
        self.nodes = 0

    def write(self, term: Term, bound: Bound) -> Any:
        self.nodes += 1
        if self.nodes > _MAX_NODES:
            raise NotSureError("the formula is too long")
        op, args = term.op, term.args
        if op == "num" or (op == "var" and (term.name in bound or term.name in self.sizes)):
            return z3.RealVal(str(self.exact.value(term, bound)))
        if term.name:
            key = term.name, tuple(self._whole(index, bound) for index in args)
            symbol = z3.ToReal(z3.Int(str(key))) if term.integer else z3.Real(str(key))
            return self.unknowns.setdefault(key, symbol)
        if op in BINDERS:
            parts = [self.write(term.body, inner) for inner in self.exact.instances([term.range], bound)]
        else:
            parts = [self.write(arg, bound) for arg in args]
        if op in _OPERATIONS and (parts or not op.startswith("big")):
            if op == "/":
                self.facts.append(parts[1] != 0)
            return _OPERATIONS[op](*parts)
        if op == "^":
            with suppress(NotSureError):
                if 0 <= (power := self._whole(args[1], bound)) <= _MAX_POWER:
                    return _OPERATIONS["prod"](*[parts[0]] * power)
        # Any other operator is left uninterpreted.
        opaque = z3.Real(f"{op}{[part.get_id() for part in parts]}")
        self.facts += [part == part for part in parts]  # keeps them alive, so that their ids stay theirs
        if op == "sqrt":
            self.facts += [opaque >= 0, opaque * opaque == parts[0]]
        elif op == "exp":
            self.facts.append(opaque > 0)
        return opaque

    def _whole(self, term: Term, bound: Bound) -> int:
        text = str(self.exact.value(term, bound))
        if not text.lstrip("-").isdigit():
            raise NotSureError(f"{term} is no integer")
        return int(text)


def models(formula: Term, definitions: Sequence[Term], sizes: Point, seconds: float) -> Iterator[Point]:
    """At most one point that z3 thinks satisfies the formula, with the given sizes."""
    unroller = _Unroller(sizes, definitions)
    try:
        goals = [unroller.write(part, {}) for part in (formula, *definitions)]
    except (NotSureError, UndefinedError):
        return
    solver = z3.Solver()
    solver.set(rlimit=_EFFORT, timeout=max(1, int(1000 * seconds)))
    solver.add(*goals, *unroller.facts)
    if solver.check() != z3.sat:
        return
    point, model = dict(sizes), solver.model()
    for (name, indices), symbol in unroller.unknowns.items():
        found = model.eval(symbol, model_completion=True)
        found = found.approx(_ALGEBRAIC_DIGITS) if z3.is_algebraic_value(found) else found
        if not z3.is_rational_value(found):
            return
        value = Fraction(found.as_fraction())
        if not indices:
            point[name] = value
        elif isinstance(sequence := point.setdefault(name, {}), dict):
            sequence[indices[0] if len(indices) == 1 else indices] = value
    yield point
