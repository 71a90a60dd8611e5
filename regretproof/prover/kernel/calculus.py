"""Derivatives, and signs on a box by ball arithmetic. Both take terms in normal form."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce

from flint import arb, ctx, fmpq

from regretproof.logic.terms import ONE, ZERO, Term, app, conjunction, subterms

Box = Mapping[Term, tuple[Fraction, Fraction]]

_PRECISION = 200  # bits
_MAX_MULTIPLIED = 1000  # a whole power below this is worked out as a product


class NotSmoothError(ArithmeticError):
    """The term has no derivative that the kernel knows of."""


@lru_cache(maxsize=20_000)
def derivative(term: Term, x: Term) -> Term:
    """The derivative, wherever `regular(term, x, smooth=True)` holds."""
    if x.name not in term.free or term is x:
        return ONE if term is x else ZERO
    match term.op, term.args:
        case "+", (a, b):
            return derivative(a, x) + derivative(b, x)
        case "*", (a, b):
            return derivative(a, x) * b + a * derivative(b, x)
        case "/", (a, b) if a is ONE:
            return -derivative(b, x) * term * term
        case "exp", (a,):
            return derivative(a, x) * term
        case "log", (a,):
            return derivative(a, x) / a
        case "^", (a, b) if b.op == "num":
            return derivative(a, x) * b * a ** (b.value - 1)
    raise NotSmoothError(f"{term} has no known derivative in {x}")


def regular(term: Term, x: Term, smooth: bool) -> Term:
    """A condition under which a term that has a `derivative` is continuous in `x`, or differentiable."""
    conditions = []
    for part in subterms(term):
        if x.name not in part.free:
            continue
        if part.op == "/":
            conditions.append(app("!=", part.args[1], 0))
        elif part.op == "log" or (part.op == "^" and part.args[1].value < 0):
            conditions.append(app(">", part.args[0], 0))
        elif part.op == "^" and not part.args[1].integer:
            conditions.append(app(">" if smooth else ">=", part.args[0], 0))
    return conjunction(conditions)


def _exact(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _ball(term: Term, values: dict[Term, arb]) -> arb:
    """A ball that holds every value of the term, or nan."""
    if term not in values:
        args = [_ball(a, values) for a in term.args]
        values[term] = _operate(term, args) if all(a.is_finite() for a in args) else arb.nan()
    return values[term]


def _operate(term: Term, args: list[arb]) -> arb:
    match term.op, args:
        case "num", _:
            return _exact(term.value)
        case "pi", _:
            return arb.pi()
        case "+", (a, b):
            return a + b
        case "neg", (a,):
            return -a
        case "*", (a, b):
            return a * b
        case "/", (a, b):
            return a / b
        case "exp", (a,):
            return a.exp()
        case "log", (a,):
            return a.log()
        case "floor", (a,):
            return a.floor()
        case "max", _:
            return reduce(arb.max, args)
        case "^", (a, b):
            return _power(a, b, term.args[1])
    return arb.nan()  # which says nothing, and so shows no sign


def _power(a: arb, b: arb, exponent: Term) -> arb:
    if exponent.op == "num" and exponent.integer and 0 <= exponent.value < _MAX_MULTIPLIED:
        return reduce(arb.__mul__, [a] * int(exponent.value), arb(1))  # Arb's power fails near zero
    if a > 0:
        return a**b
    if b > 0 and exponent.op == "num" and not exponent.integer:
        return arb(0).union(a.abs_upper() ** b)  # a root of a negative number counts as 0
    return arb.nan()


def positive_on(term: Term, box: Box, pieces: int) -> bool:
    """Whether balls show that the term is positive on the whole box, bisected into at most `pieces` parts."""
    try:
        slopes = {x: derivative(term, x) for x in box}
    except NotSmoothError:
        slopes = {}
    pending = [dict(box)]
    with ctx.workprec(_PRECISION):
        for _ in range(pieces):
            part = pending.pop()
            if not _positive_at_once(term, slopes, part):
                if not part:
                    return False
                x = max(part, key=lambda x: (part[x][1] - part[x][0]) / (box[x][1] - box[x][0] or 1))
                low, high = part[x]
                pending += [part | {x: (low, (low + high) / 2)}, part | {x: ((low + high) / 2, high)}]
            if not pending:
                return True
    return False


def _positive_at_once(term: Term, slopes: Mapping[Term, Term], box: Box) -> bool:
    balls = {x: _exact(low).union(_exact(high)) for x, (low, high) in box.items()}
    values = dict(balls)
    rough = _ball(term, values)
    if rough > 0 or not slopes or not rough.is_finite():
        return bool(rough > 0)
    # The mean value theorem. A slope is nan unless the term is smooth on the whole box.
    centre = {x: _exact((low + high) / 2) for x, (low, high) in box.items()}
    spread = sum(_ball(slope, values) * (balls[x] - centre[x]) for x, slope in slopes.items())
    return bool(_ball(term, dict(centre)) + spread > 0)
