"""Stirling's formula up to a constant factor, derived in the kernel when it is first needed."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, var
from regretproof.prover.kernel.rules import RuleError, Theorem, instantiate
from regretproof.prover.search.derived_rules import along_the_range, hence
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.standard_facts import fact

_N, _J = var("n", integer=True), var("j", integer=True)
_SLOPE = "log(j + 1) - log(j)"
_STEPS = (
    "j >= 1 implies log(factorial(j + 1)) = log(factorial(j)) + log(j + 1)",
    f"j >= 1 implies (j + 1/2) * ({_SLOPE}) >= 1",
    f"j >= 1 implies (j + 1/2) * ({_SLOPE}) <= 1 + 1/(2*j) - 1/(2*(j + 1))",
)


def stirling_exponent(n: Term) -> Term:
    return (n + Fraction(1, 2)) * app("log", n) - n


def _searched(text: str) -> Theorem:
    claim = parse_formula(text, ["j", "n"])
    theorem = Driver(Statement(claim), Session(math.inf)).prove(claim, ROUNDS)
    if theorem is None:
        raise RuleError(f"cannot derive {claim}")
    return theorem


def _error(n: Term) -> Term:
    return app("log", app("factorial", n)) - stirling_exponent(n)


@cache
def _general() -> Theorem:
    # The error falls from 1, and by less in all than 1/2.
    invariant = app("and", app("<=", (_J * 2) ** -1 + Fraction(1, 2), _error(_J)), app("<=", _error(_J), 1))
    claim = app("forall", _J, 1, _N, invariant)
    at_the_end = along_the_range(claim, [_searched("log(factorial(1)) = 0")], [*map(_searched, _STEPS)])
    bounds = app(
        "implies", app(">=", _N, 1), app("and", app("<=", Fraction(1, 2), _error(_N)), app("<=", _error(_N), 1))
    )
    others = [_searched(f"n {text}") for text in (">= 0 implies factorial(n) >= 1", "= 0 implies factorial(n) = 1")]
    whole = app("and", bounds, *[theorem.claim for theorem in others])
    return hence(whole, at_the_end, fact("inverse-sign", x=_N), *others)


def stirling(n: Term) -> Theorem:
    """For an integer n >= 1, log(n!) exceeds `stirling_exponent(n)` by between 1/2 and 1."""
    return instantiate(_general(), {_N.name: n})
