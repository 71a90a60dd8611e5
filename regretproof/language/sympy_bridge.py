"""Terms as SymPy expressions and back. No text is parsed, and whatever SymPy answers is only a proposal."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from regretproof.logic.terms import ARITHMETIC, Term, app, num

_FUNCTIONS = {
    **{"exp": sympy.exp, "log": sympy.log, "cosh": sympy.cosh, "sinh": sympy.sinh, "tanh": sympy.tanh},
    **{"factorial": sympy.factorial, "binom": sympy.binomial},
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **_FUNCTIONS,
    **{"^": operator.pow, "sqrt": sympy.sqrt, "log2": lambda x: sympy.log(x, 2)},
}
_WORDS = {function: word for word, function in _FUNCTIONS.items()}


class NoTermError(ValueError):
    """A term in the variable has no counterpart on the other side."""


class SympyBridge:
    """For functions of one variable. Each part without it becomes a symbol, which SymPy takes to be positive."""

    def __init__(self, variable: Term, **assumptions: bool) -> None:
        self._variable, self.symbol = variable, sympy.Symbol("x", **assumptions)
        self._symbols: dict[Term, Any] = {variable: self.symbol}

    def expression(self, term: Term) -> Any:
        if term.op == "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        varies = self._variable.name in term.free
        if term.op in _OPERATIONS and (varies or term.op in ("*", "/", "neg") or not term.free):
            return _OPERATIONS[term.op](*map(self.expression, term.args))
        if varies and term is not self._variable:
            raise NoTermError(f"SymPy is not given {term}")
        return self._symbols.setdefault(term, sympy.Symbol(f"c{len(self._symbols)}", positive=True))

    def term(self, value: Any) -> Term:
        if value.is_Rational:
            return num(Fraction(int(value.p), int(value.q)))
        if value in (sympy.E, sympy.pi):
            return app("e" if value is sympy.E else "pi")
        if known := next((term for term, symbol in self._symbols.items() if symbol == value), None):
            return known
        numerator, denominator = sympy.fraction(value, exact=True)
        if denominator != 1 and not value.has(sympy.exp):
            return self.term(numerator) / self.term(denominator)
        if not (value.is_Add or value.is_Mul or value.is_Pow or value.func in _WORDS):
            raise NoTermError("it has no form in this language")
        args = [self.term(arg) for arg in value.args]
        if value.is_Pow:
            return app("sqrt", args[0]) if value.exp == sympy.S.Half else args[0] ** args[1]
        if value.func in _WORDS:
            return app(_WORDS[value.func], *args)
        return reduce(operator.add if value.is_Add else operator.mul, args)
