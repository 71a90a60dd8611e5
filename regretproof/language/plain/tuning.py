"""SymPy proposes the value that minimises a bound. It proves nothing: a later step must show that it is the best."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from regretproof.errors import InputError
from regretproof.logic.terms import ARITHMETIC, Term, app, num, subterms

MAX_SIZE = 40
_EXPONENTS = (2, 3, 4)

_OPERATIONS: dict[str, Callable[..., Any]] = {**ARITHMETIC, "^": operator.pow, "sqrt": sympy.sqrt}


def _check_shape(objective: Term, unknown: Term) -> None:
    """SymPy has no time limit, so it is given only what it solves at once: two terms, each a power of the unknown."""
    if objective.size > MAX_SIZE or _count_powers(objective, unknown) != 2:
        raise InputError(f"can minimise only two short terms that are powers of {unknown}, like a/x + b*x^2")


def _count_powers(term: Term, unknown: Term) -> float:
    """How many multiples of a power of the unknown the term adds up. Infinite if it has any other form."""
    if unknown.name not in term.free:
        return 0
    if term is unknown:
        return 1
    inside = sum(_count_powers(arg, unknown) for arg in term.args)
    if term.op in ("+", "-", "neg"):
        return inside
    is_low_power = term.op == "^" and term.args[1].op == "num" and term.args[1].value in _EXPONENTS
    has_sum = any(part.op in ("+", "-") and unknown.name in part.free for part in subterms(term))
    return 1 if (is_low_power or term.op in ("*", "/", "sqrt")) and inside == 1 and not has_sum else math.inf


def minimiser(objective: Term, unknown: Term) -> Term:
    """The one positive point at which the objective is level, taking each part without the unknown as positive."""
    _check_shape(objective, unknown)
    symbols: dict[Term, Any] = {unknown: sympy.Symbol("x", positive=True)}

    def to_sympy(term: Term) -> Any:
        if term.op == "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        if term.op in _OPERATIONS and (unknown.name in term.free or term.op in ("*", "/", "neg")):
            return _OPERATIONS[term.op](*map(to_sympy, term.args))
        return symbols.setdefault(term, sympy.Symbol(f"c{len(symbols)}", positive=True))

    def from_sympy(value: Any) -> Term:
        if value.is_Rational:
            return num(Fraction(int(value.p), int(value.q)))
        if value.is_Symbol:
            return next(term for term, symbol in symbols.items() if symbol == value)
        numerator, denominator = sympy.fraction(value)
        if denominator != 1:
            return from_sympy(numerator) / from_sympy(denominator)
        args = [from_sympy(arg) for arg in value.args]
        if value.is_Add or value.is_Mul:
            return reduce(operator.add if value.is_Add else operator.mul, args)
        if value.is_Pow:
            return app("sqrt", args[0]) if value.exp == sympy.S.Half else args[0] ** args[1]
        raise InputError(f"the minimiser of {objective} has no form in this language")

    try:
        points = sympy.solve(sympy.diff(to_sympy(objective), symbols[unknown]), symbols[unknown])
    except NotImplementedError:
        points = []
    if len(points) != 1:
        raise InputError(f"found no single positive {unknown} at which {objective} is level")
    squared = sympy.simplify(points[0] ** 2)
    rooted = any(power.exp.q == 2 for power in points[0].atoms(sympy.Pow) if power.exp.is_Rational)
    return app("sqrt", from_sympy(squared)) if rooted else from_sympy(points[0])
