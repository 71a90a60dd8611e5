"""Derivatives, and signs on a box by ball arithmetic. Both take terms in normal form."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce

from flint import arb, arb_series, ctx, fmpq

from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, conjunction

Box = Mapping[Term, tuple[Fraction, Fraction]]

_PRECISION = 200  # bits
_MAX_MULTIPLIED = 1000  # a whole power below this is worked out as a product
_COEFFICIENTS = 10  # of a Taylor model. The last one bounds the remainder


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
        case "^", (a, b) if b.integer and x.name not in b.free:
            return derivative(a, x) * b * a ** (b - 1)
        case "sum", (_, first, last, body) if x.name not in first.free | last.free:
            return term.with_body(derivative(body, x))
    raise NotSmoothError(f"{term} has no known derivative in {x}")


@lru_cache(maxsize=20_000)
def regular(term: Term, x: Term, smooth: bool) -> Term:
    """A condition under which a term that has a `derivative` is continuous in `x`, or differentiable."""
    if x.name not in term.free:
        return TRUE
    own = TRUE
    match term.op, term.args:
        case "sum", _:
            each = regular(term.body, x, smooth)
            return TRUE if each is TRUE else app("forall", *term.range, each)
        case "/", (_, b):
            own = app("!=", b, 0)
        case "log", (a,):
            own = app(">", a, 0)
        case "^", (a, b) if b.op != "num":
            own = app(">=", b, 0)  # so the power is a product
        case "^", (a, b) if b.value < 0 or not b.integer:
            own = app(">" if smooth or b.value < 0 else ">=", a, 0)
    return conjunction([own, *[regular(a, x, smooth) for a in term.args]])


def _exact(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _ball(term: Term, values: dict[Term, arb]) -> arb:
    """A ball that holds every value of the term, or nan."""
    if term not in values:
        args = [_ball(a, values) for a in term.args]
        values[term] = _operate(term, args) if all(map(arb.is_finite, args)) else arb.nan()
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


def _is_multiplied(exponent: Term) -> bool:
    return exponent.op == "num" and exponent.integer and 0 <= exponent.value < _MAX_MULTIPLIED


def _power(a: arb, b: arb, exponent: Term) -> arb:
    if _is_multiplied(exponent):
        return reduce(arb.__mul__, [a] * int(exponent.value), arb(1))  # Arb's power fails near zero
    if a > 0:
        return a**b
    if b > 0 and exponent.op == "num" and not exponent.integer:
        return arb(0).union(a.abs_upper() ** b)  # a root of a negative number counts as 0
    return arb.nan()


def _series(term: Term, known: dict[Term, arb_series], x: Term, values: dict[Term, arb]) -> arb_series:
    """Balls that hold the term's Taylor coefficients in x, about each point of the ball at which `known[x]` starts."""
    if term in known:
        return known[term]
    if x.name not in term.free:
        return arb_series([_ball(term, values)], prec=_COEFFICIENTS)
    match term.op, [_series(a, known, x, values) for a in term.args]:
        case "+", (a, b):
            series = a + b
        case "*", (a, b):
            series = a * b
        case "exp", (a,):
            series = a.exp()
        case "/", (a, b) if b[0] > 0 or b[0] < 0:
            series = a * b.inv()
        case "log", (a,) if a[0] > 0:
            series = a.log()
        case "^", (a, b) if _is_multiplied(term.args[1]):
            series = reduce(arb_series.__mul__, [a] * int(term.args[1].value), arb_series([1], prec=_COEFFICIENTS))
        case "^", (a, b) if a[0] > 0:
            series = (b * a.log()).exp()
        case _:
            raise NotSmoothError(f"{term} may have no Taylor series in {x}")
    known[term] = series
    return series


def _taylor_model(term: Term, x: Term, centre: Mapping[Term, arb], balls: Mapping[Term, arb]) -> arb:
    """A ball that holds the term's values as x ranges over its ball, by Taylor's theorem with Lagrange's remainder."""
    try:
        middle, anywhere = (
            _series(term, {x: arb_series([start, 1], prec=_COEFFICIENTS)}, x, dict(balls))
            for start in (centre[x], balls[x])
        )
    except NotSmoothError:
        return arb.nan()
    if min(middle.prec, anywhere.prec) < _COEFFICIENTS:  # python-flint's `ctx.cap` was lowered
        return arb.nan()
    total = anywhere[_COEFFICIENTS - 1]
    for degree in reversed(range(_COEFFICIENTS - 1)):
        total = middle[degree] + (balls[x] - centre[x]) * total
    return total


def positive_on(term: Term, box: Box, pieces: int) -> bool:
    """Whether balls show that the term is positive on the whole box, bisected into at most `pieces` parts.

    A maximum is positive wherever one of its arguments is.
    """
    options = term.args if term.op == "max" else (term,)
    pending = [dict(box)]
    with ctx.workprec(_PRECISION):
        for _ in range(pieces):
            part = pending.pop()
            if (doubt := _in_doubt(options[0], part)) is not None and all(
                _in_doubt(option, part) is not None for option in options[1:]
            ):
                part = dict(doubt) if len(options) == 1 else part
                if not part or not _ball(term, _centre(part)) > 0:
                    return False
                x = max(part, key=lambda x: (part[x][1] - part[x][0]) / (box[x][1] - box[x][0] or 1))
                low, high = part[x]
                pending += [part | {x: (low, (low + high) / 2)}, part | {x: ((low + high) / 2, high)}]
            if not pending:
                return True
    return False


def _centre(box: Box) -> dict[Term, arb]:
    return {x: _exact((low + high) / 2) for x, (low, high) in box.items()}


def _in_doubt(term: Term, box: Box) -> Box | None:
    """None if the term is positive on the box. Otherwise the box, or a face of it on which the term is least."""
    balls = {x: _exact(low).union(_exact(high)) for x, (low, high) in box.items()}
    values, centre = dict(balls), _centre(box)
    rough = _ball(term, values)
    if rough > 0 or not rough.is_finite():
        return None if rough > 0 else box
    middle = _ball(term, dict(centre))
    if not middle > 0:
        return box
    try:  # A slope is nan unless the term is smooth on the whole box.
        slopes = {x: _ball(derivative(term, x), values) for x, (low, high) in box.items() if low != high}
    except NotSmoothError:
        return box
    if middle + sum(slope * (balls[x] - centre[x]) for x, slope in slopes.items()) > 0:  # the mean value theorem
        return None
    # Where the term rises in x it is least at the low end, and where it falls, at the high end.
    face = {x: (box[x][0], box[x][0]) for x, slope in slopes.items() if slope > 0}
    face |= {x: (box[x][1], box[x][1]) for x, slope in slopes.items() if slope < 0}
    if face:
        return _in_doubt(term, {**box, **face})
    return None if len(slopes) == 1 and _taylor_model(term, next(iter(slopes)), centre, balls) > 0 else box
