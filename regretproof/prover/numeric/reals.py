"""Exact real numbers: rationals, and expressions that carry a ball around their value. This file is trusted.

A comparison is settled by the balls if they are apart, and otherwise symbolically. Failing both, it raises.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import arb, ctx, fmpq, fmpz

from regretproof.logic.terms import ARITHMETIC
from regretproof.prover.numeric import symbolic
from regretproof.prover.numeric.errors import NotSureError
from regretproof.prover.numeric.symbolic import MAX_BITS, Form

PRECISION = 400  # bits; callers hold `flint.ctx.workprec(PRECISION)`
_MAX_FACTORIAL = 5_000  # a larger one is kept as a ball
_MAX_ROOT = 64  # the highest root of a rational that is tried for being rational


class UndefinedError(ArithmeticError):
    """An operation was applied outside its domain."""


class Real:
    """The result of `op` on `args`, where it is known to be defined."""

    __slots__ = ("_form", "args", "ball", "op")

    def __init__(self, op: str, *args: Number) -> None:
        self.op, self.args = op, args
        self.ball: arb = _BALLS[op](*map(ball, args))
        self._form: Form | None = None

    @property
    def form(self) -> Form:
        if self._form is None:
            self._form = symbolic.OPERATIONS[self.op](*map(_form, self.args))
        return self._form


Number = fmpq | Real

_BALLS: dict[str, Callable[..., arb]] = {
    **ARITHMETIC,
    "exp": arb.exp,
    "log": arb.log,
    "pi": arb.pi,
    "factorial": lambda n: (n + 1).gamma(),
}


def ball(x: Number) -> arb:
    return x.ball if isinstance(x, Real) else arb(x)


def _form(x: Number) -> Form:
    return x.form if isinstance(x, Real) else symbolic.constant(x)


def rational(x: Number) -> fmpq | None:
    """The value, if it can be shown to be rational."""
    if not isinstance(x, Real):
        return x
    with ctx.workprec(PRECISION), suppress(NotSureError, RecursionError):
        return symbolic.rational(x.form)
    return None


def compare(a: Number, b: Number) -> int:
    """The sign of a - b."""
    if a is b:
        return 0
    if not isinstance(a, Real) and not isinstance(b, Real):
        return (a > b) - (a < b)
    gap = ball(a) - ball(b)
    if gap > 0 or gap < 0:  # for balls, each is true only if it is certain
        return 1 if gap > 0 else -1
    return symbolic.sign(symbolic.subtract(_form(a), _form(b)))


def sign(x: Number) -> int:
    return compare(x, fmpq(0))


def arithmetic(op: str, a: Number, b: Number) -> Number:
    if op == "/" and sign(b) == 0:
        raise UndefinedError("its divisor is 0")
    if isinstance(a, Real) or isinstance(b, Real) or a.height_bits() + b.height_bits() > MAX_BITS:
        return Real(op, a, b)
    exact: fmpq = ARITHMETIC[op](a, b)
    return exact


def floor(x: Number) -> fmpq:
    if not isinstance(x, Real):
        return fmpq(x.floor())
    if not (x.ball.rad() < 0.25 and abs(x.ball) < fmpz(2) ** PRECISION):
        raise NotSureError("the number is too large to round")
    mantissa, exponent = (x.ball.mid() + 0.5).mid().floor().mid().man_exp()
    nearest = fmpq(mantissa * 2**exponent)
    if not abs(x.ball - arb(nearest)) < 1:
        raise NotSureError("the number is too large to round")
    return nearest if compare(x, nearest) >= 0 else nearest - 1


def integer(x: Number) -> int | None:
    """The value if it is an integer, and None if it is not."""
    whole = floor(x)
    return int(whole.p) if compare(x, whole) == 0 else None


def exp(x: Number) -> Number:
    return fmpq(1) if not isinstance(x, Real) and x == 0 else Real("exp", x)


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise UndefinedError("its argument is not positive")
    return fmpq(0) if not isinstance(x, Real) and x == 1 else Real("log", x)


def power(a: Number, b: Number) -> Number:
    if not isinstance(a, Real) and not isinstance(b, Real) and a > 0 and abs(b.p) * a.height_bits() <= MAX_BITS:
        root = fmpq(a.p.root(int(b.q)), a.q.root(int(b.q))) if b.q <= _MAX_ROOT else None
        if root is not None and root ** int(b.q) == a:
            return root ** int(b.p)
    side = sign(a)
    if side == 0:
        if sign(b) < 0:
            raise UndefinedError("it is a negative power of 0")
        return fmpq(1 if sign(b) == 0 else 0)
    if side > 0:
        return exp(arithmetic("*", b, log(a)))
    whole = integer(b)
    if whole is None:
        raise UndefinedError("its base is negative and its exponent is no integer")
    return arithmetic("*", fmpq(-1 if whole % 2 else 1), power(negative(a), fmpq(whole)))


def negative(x: Number) -> Number:
    return arithmetic("-", fmpq(0), x)


def sqrt(x: Number) -> Number:
    if sign(x) < 0:
        raise UndefinedError("its argument is negative")
    return power(x, fmpq(1, 2))


def factorial(x: Number) -> Number:
    whole = integer(x)
    if whole is None or whole < 0:
        raise UndefinedError("its argument is no natural number")
    return fmpq(math.factorial(whole)) if whole <= _MAX_FACTORIAL else Real("factorial", fmpq(whole))


def _hyperbolic(op: str, x: Number) -> Number:
    return arithmetic("/", arithmetic(op, exp(x), exp(negative(x))), fmpq(2))


def _extreme(direction: int, best: Number, *others: Number) -> Number:
    for value in others:
        if compare(value, best) == direction:
            best = value
    return best


# Each checks its own domain, so that a counterexample does not rest on the table that the kernel reads.
OPERATIONS: dict[str, Callable[..., Number]] = {
    **{op: partial(arithmetic, op) for op in ("+", "-", "*", "/")},
    "max": partial(_extreme, 1),
    "min": partial(_extreme, -1),
    "e": lambda: exp(fmpq(1)),
    "pi": lambda: Real("pi"),
    "^": power,
    "neg": negative,
    "exp": exp,
    "log": log,
    "log2": lambda x: arithmetic("/", log(x), log(fmpq(2))),
    "sqrt": sqrt,
    "cosh": lambda x: _hyperbolic("+", x),
    "sinh": lambda x: _hyperbolic("-", x),
    "tanh": lambda x: arithmetic("/", _hyperbolic("-", x), _hyperbolic("+", x)),
    "abs": lambda x: x if sign(x) >= 0 else negative(x),
    "floor": floor,
    "ceil": lambda x: -floor(negative(x)),
    "factorial": factorial,
}
