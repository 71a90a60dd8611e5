"""Derivatives, integrals and series. An integral or a series exists if it converges absolutely.

Each law holds outcome by outcome. None moves an expectation or a second limit across the first.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    app,
    conjunction,
    fresh,
    implies,
    is_infinite,
    num,
    substitute,
    var,
)
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import require
from regretproof.prover.kernel.wide.decay import falls_faster
from regretproof.prover.kernel.wide.slopes import continuous, slope

# Classical values: the names that each takes, its condition, and its equation.
_VALUES = {
    "basel": ("", "1 > 0", "sum(1/k^2 for k in 1..inf) = pi^2/6"),
    "exponential-series": ("c", "1 > 0", "sum(c^k/factorial(k) for k in 0..inf) = exp(c)"),
    "gauss": ("c m", "c > 0", "integral(exp(-c*(x - m)^2) for x in -inf..inf) = sqrt(pi/c)"),
    "half-gauss": ("c m", "c > 0", "integral(exp(-c*(x - m)^2) for x in m..inf) = sqrt(pi/c)/2"),
    "gamma": ("c a", "c > 0 and a >= 0", "integral(x^a*exp(-c*x) for x in 0..inf) = factorial(a)/c^(a + 1)"),
    "beta": (
        "a b",
        "a >= 0 and b >= 0",
        "integral(x^a*(1 - x)^b for x in 0..1) = factorial(a)*factorial(b)/factorial(a + b + 1)",
    ),
}
_INTEGERS = ("a", "b")


def _exists(term: Term) -> Term:
    return app("exists", term)


def _has_value(term: Term, value: Term) -> Term:
    return app("and", _exists(term), app("=", term, value))


def _law(conditions: list[Term], conclusion: Term) -> Term:
    return app("implies", conjunction(conditions), conclusion)


def _variable(*terms: Term, integer: bool = False) -> Term:
    return var(fresh("x", frozenset[str]().union(*[term.free for term in terms])), integer)


# Derivatives


def derivative(diff: Term) -> Term:
    require(diff.op == "diff" and not diff.index.integer, "it is no derivative")
    value, smooth = (each.replacing(diff.index, diff.domain) for each in slope(diff.body, diff.index))
    return _law([smooth], _has_value(diff, value))


def _crosses_zero(diff: Term, border: Term) -> list[Term]:
    """That `border`, a term in the derivative's variable, changes its sign at the point."""
    require(diff.op == "diff" and not diff.index.integer, "it is no derivative")
    rate, smooth = slope(border, diff.index)
    return [each.replacing(diff.index, diff.domain) for each in (smooth, app("=", border, 0), app("!=", rate, 0))]


def corner(diff: Term, border: Term, below: Term, above: Term) -> Term:
    """There is no derivative where two smooth pieces meet at an angle."""
    crossing, x = _crosses_zero(diff, border), diff.index
    pieces = [
        implies(app(sign, border, 0), app("=", diff.body, piece)) for sign, piece in (("<=", below), (">=", above))
    ]
    left, right = slope(below, x), slope(above, x)
    angle = conjunction([left.smooth, right.smooth, app("!=", left.value, right.value)]).replacing(x, diff.domain)
    return _law([*crossing, angle, app("all", x, app("reals"), conjunction(pieces))], app("not", _exists(diff)))


def edge(diff: Term, border: Term) -> Term:
    """Nor is there one at the edge of the term's domain."""
    crossing = _crosses_zero(diff, border)
    outside = app("implies", app("<", border, 0), app("not", defined(diff.body)))
    return _law([*crossing, app("all", diff.index, app("reals"), outside)], app("not", _exists(diff)))


# Integrals and series. A *total* is either.


def _ends(total: Term) -> tuple[Term, ...]:
    is_integral = total.op == "integral" and total.domain.op == "interval" and not total.index.integer
    is_series = total.op == "series" and total.domain.op == "integers" and total.index.integer
    require(is_integral or is_series, "it is no integral and no series")
    first, last = total.domain.args
    require(is_integral or (first.integer and is_infinite(last)), "a series must run from an integer to infinity")
    require(total.index.name not in total.domain.free, "an end has the name of the variable")
    return first, last


def _in_order(total: Term) -> Term:
    return TRUE if any(map(is_infinite, _ends(total))) else app("<=", *_ends(total))


def _inside(total: Term, x: Term) -> Term:
    """The ends of an integral do not count."""
    ends = _ends(total) if total.op == "integral" else ()
    return conjunction(app(sign, x, end) for sign, end in zip("><", ends, strict=False) if not is_infinite(end))


def _throughout(total: Term, x: Term, formula: Term) -> Term:
    return app("all", x, total.domain, implies(_inside(total, x), formula))


def _at_infinite_ends(total: Term, term: Term, power: int) -> list[Term]:
    x = total.index
    forms = zip(_ends(total), (term.replacing(x, -x), term), strict=True)
    return [falls_faster(form, x, power) for end, form in forms if is_infinite(end)]


def convergence(total: Term) -> Term:
    """A continuous term may be integrated, and any term added up, if it falls faster than 1/x."""
    x, conditions = total.index, [_in_order(total), *_at_infinite_ends(total, total.body, -1)]
    if total.op == "integral":
        conditions.append(app("all", x, total.domain, continuous(total.body, x)))
    return _law(conditions, _exists(total))


def antiderivative(integral: Term, primitive: Term) -> Term:
    """The fundamental theorem, for a primitive in the same variable that tends to 0 at each infinite end."""
    ends, x, body = _ends(integral), integral.index, integral.body
    require(integral.op == "integral", "it is no integral")
    rate, smooth = slope(primitive, x)
    one_sign = [_throughout(integral, x, app(sign, body, 0)) for sign in (">=", "<=")]
    conditions = [
        *(_in_order(integral), *_at_infinite_ends(integral, primitive, 0)),
        app("all", x, integral.domain, continuous(primitive, x)),
        _throughout(integral, x, conjunction([smooth, app("=", rate, body)])),
        app("or", _exists(integral), *one_sign),
    ]
    low, high = [ZERO if is_infinite(end) else primitive.replacing(x, end) for end in ends]
    return _law(conditions, _has_value(integral, high - low))


def telescope(series: Term, tail: Term) -> Term:
    """A series of the steps down of a term that tends to 0."""
    (first, _), k = _ends(series), series.index
    require(series.op == "series", "it is no series")
    steps = _throughout(series, k, app("=", series.body, tail - tail.replacing(k, k + 1)))
    return _law([_exists(series), falls_faster(tail, k, 0), steps], _has_value(series, tail.replacing(k, first)))


def partial_sums(series: Term, bound: Term) -> Term:
    (first, _), n = _ends(series), _variable(series, bound, series.body, integer=True)
    require(series.op == "series", "it is no series")
    below = app("<=", app("sum", series.index, first, n, series.body), bound)
    return _law([_exists(series), _throughout(series, n, below)], app("<=", series, bound))


def _combined(pairs: tuple[Term, ...]) -> tuple[Term, Term, Term]:
    """A variable, and the combination of the totals' bodies at it, and of the totals."""
    weights, totals = pairs[::2], pairs[1::2]
    require(totals and all(_ends(each) and each.domain is totals[0].domain for each in totals), "the ranges differ")
    x = _variable(*pairs, integer=totals[0].index.integer)
    bodies = [c * total.body.replacing(total.index, x) for c, total in zip(weights, totals, strict=True)]
    return x, reduce(Term.__add__, bodies), reduce(Term.__add__, map(Term.__mul__, weights, totals))


def order(*pairs: Term) -> Term:
    """Linearity and monotonicity at once, for weights and totals by turns."""
    x, bodies, totals = _combined(pairs)
    conditions = [_in_order(pairs[1]), *map(_exists, pairs[1::2]), _throughout(pairs[1], x, app(">=", bodies, 0))]
    return _law(conditions, app(">=", totals, 0))


def multiple(total: Term, weight: Term, other: Term) -> Term:
    x, difference, _ = _combined((ONE, total, -weight, other))
    same = _throughout(total, x, app("=", difference, 0))
    return _law([_in_order(total), _exists(other), same], _has_value(total, weight * other))


def split(total: Term, middle: Term) -> Term:
    """The first part of a series, up to `middle`, is a finite sum."""
    (first, last), x = _ends(total), total.index
    require(not is_infinite(middle) and (total.op == "integral" or middle.integer), "it cannot be cut there")
    if total.op == "integral":
        parts = [app("integral", x, app("interval", *ends), total.body) for ends in ((first, middle), (middle, last))]
        fits, pieces_exist = app("member", middle, total.domain), conjunction(map(_exists, parts))
    else:
        start = num(middle.value + 1) if middle.op == "num" else middle + 1
        parts = [
            app("sum", x, first, middle, total.body),
            app("series", x, app("integers", start, last), total.body),
        ]
        fits, pieces_exist = app(">=", middle + 1, first), _exists(parts[1])
    either = app("or", _exists(total), pieces_exist)
    return _law([fits, either], conjunction([pieces_exist, _has_value(total, parts[0] + parts[1])]))


def rectangles(sign: str, integral: Term, heights: Term) -> Term:
    """An integral from a to b against `sum(height for t in a..b-1)`, where each height bounds it from t to t + 1."""
    (first, last), x = _ends(integral), integral.index
    require(integral.op == "integral" and first.integer and last.integer, "it is no integral between integers")
    require(heights.op == "sum" and heights.ends == (first, last - 1), "the sum has other ends")
    t = heights.index
    require(t.integer and t.name not in {x.name, *integral.free} and x.name not in heights.free, "two names clash")
    under = app("implies", app("and", app("<", t, x), app("<", x, t + 1)), app(sign, integral.body, heights.body))
    each = app("forall", *heights.range, app("all", x, app("reals"), under))
    return _law([_in_order(integral), _exists(integral), each], app(sign, integral, heights))


def divergence(total: Term, size: Term, start: Term) -> Term:
    """A term that stays above size/x has no total up to infinity."""
    (_, last), x = _ends(total), _variable(total, size, start, integer=total.index.integer)
    require(is_infinite(last), "it has a last point")
    large = app("implies", app(">", x, start), app(">=", app("abs", total.body.replacing(total.index, x)) * x, size))
    return _law([app(">", size, 0), _throughout(total, x, large)], app("not", _exists(total)))


def pole(integral: Term, size: Term, place: Term, beside: Term) -> Term:
    """Nor has one that stays above size/|x - place| between the place and another point of the interval."""
    require(_ends(integral) and integral.op == "integral", "it is no integral")
    x = _variable(integral, size, place, beside)
    height = app("abs", integral.body.replacing(integral.index, x))
    large = app("implies", app("<", (x - place) * (x - beside), 0), app(">=", height * app("abs", x - place), size))
    within = [app("member", point, integral.domain) for point in (place, beside)]
    conditions = [app(">", size, 0), app("!=", place, beside), *within, app("all", x, app("reals"), large)]
    return _law(conditions, app("not", _exists(integral)))


def classical(name: str, *terms: Term) -> Term:
    names, *texts = _VALUES[name]
    condition, equation = [parse_formula(text, _INTEGERS) for text in texts]
    return substitute(_law([condition], _has_value(*equation.args)), dict(zip(names.split(), terms, strict=True)))


LAWS: dict[str, Callable[..., Term]] = {
    **{
        law.__name__: law for law in (derivative, corner, edge, convergence, antiderivative, multiple, divergence, pole)
    },
    "order-of-totals": order,
    "split-total": split,
    "telescope": telescope,
    "partial-sums": partial_sums,
    "rectangles-above": partial(rectangles, "<="),
    "rectangles-below": partial(rectangles, ">="),
    **{name: partial(classical, name) for name in _VALUES},
}
