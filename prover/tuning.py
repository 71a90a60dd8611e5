"""SymPy proposes the value that minimises a bound. It proves nothing: a later step must show that it is the best."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from prover.errors import InputError
from prover.terms import ONE, Term, app, num

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "sqrt": sympy.sqrt,
    "exp": sympy.exp,
    "log": sympy.log,
}


def minimiser(objective: Term, unknown: Term) -> Term:
    """The one positive point at which the objective is level, taking each part without the unknown as positive."""
    symbols: dict[Term, Any] = {unknown: sympy.Symbol("x", positive=True)}

    def there(term: Term) -> Any:
        if term.op == "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        if term.op in _OPERATIONS and (unknown.name in term.free or term.op in ("*", "/", "^", "neg")):
            return _OPERATIONS[term.op](*map(there, term.args))
        if term is not unknown and unknown.name in term.free:
            raise InputError(f"cannot minimise through {term}")
        return symbols.setdefault(term, sympy.Symbol(f"c{len(symbols)}", positive=True))

    def back(value: Any) -> Term:
        if value.is_Rational:
            return num(Fraction(int(value.p), int(value.q)))
        if value.is_Symbol:
            return next(term for term, symbol in symbols.items() if symbol == value)
        top, foot = sympy.fraction(value)
        if foot != 1:
            return back(top) / back(foot)
        args = [back(arg) for arg in value.args]
        if value.is_Add or value.is_Mul:
            return reduce(operator.add if value.is_Add else operator.mul, args)
        if value.is_Pow:
            return app("sqrt", args[0]) if value.exp == sympy.S.Half else args[0] ** args[1]
        if value.func in (sympy.exp, sympy.log) or value == sympy.E:
            return app("log" if value.func == sympy.log else "exp", *(args or [ONE]))
        raise InputError(f"the minimiser of {objective} has no form in this language")

    try:
        points = sympy.solve(sympy.diff(there(objective), symbols[unknown]), symbols[unknown])
    except NotImplementedError:
        points = []
    if len(points) != 1:
        raise InputError(f"found no single positive {unknown} at which {objective} is level")
    squared = sympy.simplify(points[0] ** 2)
    rooted = any(power.exp.q == 2 for power in points[0].atoms(sympy.Pow) if power.exp.is_Rational)
    return app("sqrt", back(squared)) if rooted else back(points[0])
