"""Classes of functions, gradients, convex sets and extremes over points. Each law holds outcome by outcome.

A function has a value at every point, so `grad` is the gradient in the whole space, even at the edge of a region.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, conjunction, fresh, var
from regretproof.logic.wide_operators import REGION
from regretproof.prover.kernel.rules import require

STRONG = ("strongly_convex", "strongly_convex-1")
CURVED = ("convex", "concave", *STRONG)
CLASSES = (*CURVED, "lipschitz", "differentiable", "smooth")
LOWEST, HIGHEST = ("least", "minimiser", "inf"), ("greatest", "maximiser", "sup")  # the value, a place, the bound

Mean = Callable[[Callable[[Term], Term]], Term]  # from a term in a point, its weighted mean over some points


# A point is a number or a vector.


def inner(a: Term, b: Term) -> Term:
    return app("dot", a, b) if a.dimension else a * b


def length(a: Term) -> Term:
    return app("norm" if a.dimension else "abs", a)


def square(a: Term) -> Term:
    return length(a) ** 2 if a.dimension else a**2


def everywhere(like: Term) -> Term:
    """All points of the dimension of this point or region."""
    return app("space", like.dimension) if like.dimension else app("reals")


def point_named(name: str, like: Term) -> Term:
    return Term("vec", (like.dimension,), name) if like.dimension else var(name)


def _new_point(region: Term, *beside: Term) -> Term:
    return point_named(fresh("y", region.free.union(*[term.free for term in beside])), region)


def value_at(function: Term, point: Term) -> Term:
    if function.op == "lambda":
        return function.body.replacing(function.index, point)
    return app("call", function, point)


def _given(conditions: list[Term], conclusion: Term) -> Term:
    return app("implies", conjunction(conditions), conclusion)


def _within(membership: Term, *points: Term) -> list[Term]:
    """That a function is of its class on a convex region which holds the points."""
    region = membership.args[-1]
    return [membership, app("convex_set", region), *[app("member", point, region) for point in points]]


# Classes of functions


def _curved(membership: Term, low: Term, high: Term, step: Term, weight: Term | None = None) -> Term:
    """`low <= high` for a convex function, with a gap that grows with the step for a strongly convex one."""
    require(membership.op in CURVED, "the function must be convex, strongly convex or concave")
    if membership.op in STRONG:
        size = app("norm-1", step) ** 2 if membership.op.endswith("-1") and step.dimension else square(step)
        low += membership.args[1] / 2 * (size if weight is None else weight * size)
    return app(">=" if membership.op == "concave" else "<=", low, high)


def meaning(membership: Term) -> Term:
    """The definition of each class, as two implications."""
    require(membership.op in CLASSES, "this is no class of functions")
    f, constant, region = membership.args[0], membership.args[1], membership.args[-1]
    x = _new_point(region, membership)
    y = _new_point(region, membership, x)
    if membership.op in CURVED:
        s = var(fresh("s", membership.free))
        rest = ONE - s
        mean = s * value_at(f, x) + rest * value_at(f, y)
        chord = _curved(membership, value_at(f, s * x + rest * y), mean, x - y, s * rest)
        body = app("all", y, region, app("all", s, app("interval", 0, 1), chord))
    elif membership.op == "lipschitz":
        body = app("all", y, region, app("<=", length(value_at(f, x) - value_at(f, y)), constant * length(x - y)))
    else:
        body = app("exists", app("grad", f, x))
        if membership.op == "smooth":
            change = length(app("grad", f, x) - app("grad", f, y))
            body = app("and", body, app("all", y, region, app("<=", change, constant * length(x - y))))
    spelt_out = app("all", x, region, body)
    both_ways = app("and", app("implies", membership, spelt_out), app("implies", spelt_out, membership))
    return app("implies", TRUE if region is everywhere(region) else app("convex_set", region), both_ways)


def restriction(membership: Term, smaller: Term) -> Term:
    """A class is kept on a smaller convex region."""
    require(membership.op in CLASSES, "this is no class of functions")
    y = _new_point(smaller, membership)
    inside = app("all", y, smaller, app("member", y, membership.args[-1]))
    conditions = [*_within(membership), app("convex_set", smaller), inside]
    return _given(conditions, membership.with_args((*membership.args[:-1], smaller)))


def strong_is_convex(membership: Term) -> Term:
    require(membership.op in STRONG, "the function must be strongly convex")
    f, modulus, region = membership.args
    return _given([membership, app(">=", modulus, 0)], app("convex", f, region))


# Gradients


def tangent(membership: Term, slope: Term, y: Term) -> Term:
    """The function at y against its tangent. A subgradient says nothing outside its region, and nothing from above."""
    require(membership.op in CLASSES and slope.op in ("grad", "subgrad"), "a tangent needs a class and a gradient")
    (f, x, *_), region = slope.args, membership.args[-1]
    require(f is membership.args[0], "the gradient is that of another function")
    if slope.op == "subgrad":
        require(membership.op in ("convex", *STRONG), "a subgradient bounds a convex function from below")
        require(slope.args[2] in (region, everywhere(x)), "the subgradient is relative to another region")
    line, value = value_at(f, x) + inner(slope, y - x), value_at(f, y)
    if membership.op == "smooth":
        conclusion = app("<=", app("abs", value - line), membership.args[1] / 2 * square(y - x))
    else:
        conclusion = _curved(membership, line, value, y - x)
    return _given([*_within(membership, x, y), app("exists", slope)], conclusion)


def slope_bound(membership: Term, slope: Term) -> Term:
    """Only a function that is Lipschitz everywhere has its gradients bounded, and not those relative to a region."""
    require(membership.op == "lipschitz" and slope.op in ("grad", "subgrad"), "this needs a Lipschitz function")
    (f, x, *relative_to), (bounded, constant, region) = slope.args, membership.args
    require(f is bounded and {region, *relative_to} == {everywhere(x)}, "both must be about the whole space")
    return _given([*_within(membership), app("exists", slope)], app("<=", length(slope), constant))


def subgradient_exists(slope: Term) -> Term:
    """A function that is convex everywhere has a subgradient everywhere. On a region it may have none at the edge."""
    require(slope.op == "subgrad", "this is no subgradient")
    f, x, region = slope.args
    return _given([app("convex", f, everywhere(x)), app("member", x, region)], app("exists", slope))


def squeezed_gradient(slope: Term, guess: Term, constant: Term) -> Term:
    """A function that stays within a parabola of a line through its value has that line for its tangent."""
    require(slope.op == "grad", "this is no gradient")
    (f, x), space = slope.args, everywhere(slope)
    y = _new_point(space, slope, guess, constant)
    error = app("abs", value_at(f, y) - value_at(f, x) - inner(guess, y - x))
    squeezed = app("all", y, space, app("<=", error, constant * square(y - x)))
    return _given([app("convex_set", space), squeezed], app("and", app("exists", slope), app("=", slope, guess)))


def _linearised(term: Term, y: Term, x: Term, step: Term) -> tuple[Term, Term]:
    """Of a linear combination of values f(y): its derivative at x along the step, and that each gradient exists."""
    if y.name not in term.free:
        return ZERO, TRUE
    match term.op, term.args:
        case "call", (f, point) if point is y and y.name not in f.free:
            return inner(app("grad", f, x), step), app("exists", app("grad", f, x))
        case "+" | "-" | "neg", args:
            slopes, needs = zip(*[_linearised(arg, y, x, step) for arg in args], strict=True)
            return term.with_args(slopes), conjunction(needs)
        case "*", (factor, rest) if y.name not in factor.free:
            slope, need = _linearised(rest, y, x, step)
            return factor * slope, need
    is_sum = term.op == "sum" and y.name not in term.first.free | term.last.free
    require(is_sum and term.index.name not in x.free | step.free, "this is no linear combination of values")
    slope, need = _linearised(term.body, y, x, step)
    return term.with_body(slope), app("forall", *term.range, need)


def optimality(membership: Term, smooth_part: Term, x: Term, v: Term) -> Term:
    """If x minimises a convex function plus a differentiable one, it still does with the second one linearised."""
    require(membership.op in ("convex", *STRONG) and smooth_part.op == "lambda", "this needs the two parts")
    f, region = membership.args[0], membership.args[-1]
    y = _new_point(region, membership, smooth_part, x)
    lowest = app("all", y, region, app("<=", *[value_at(f, at) + value_at(smooth_part, at) for at in (x, y)]))
    slope, has_gradients = _linearised(value_at(smooth_part, y), y, x, v - x)
    conclusion = _curved(membership, value_at(f, x), value_at(f, v) + slope, v - x)
    return _given([*_within(membership, x, v), has_gradients, lowest], conclusion)


# Convex sets


def projection(nearest: Term, y: Term) -> Term:
    """The projection lies in the set, and makes an obtuse angle with each point of it."""
    require(nearest.op == "proj", "this is no projection")
    region, v = nearest.args
    obtuse = app("implies", app("member", y, region), app("<=", inner(v - nearest, y - nearest), 0))
    return app("implies", app("convex_set", region), app("and", app("member", nearest, region), obtuse))


def _mixed(mixture: Term, region: Term, about: Term) -> tuple[list[Term], Mean]:
    """That a term is a mean of points of the region, and how to take that mean. `about` will be put under it."""
    if mixture.op in ("E", "E-given"):
        point, *rounds = mixture.args
        require(not (about.random or region.random), "under an expectation, the function and the set are constant")
        require(all(each.integer for each in rounds), "a round is an integer")
        conditions = [app("surely", app("member", point, region)), *[app(">=", each, 0) for each in rounds]]
        return [*conditions, app("exists", mixture)], lambda of: app(mixture.op, of(point), *rounds)
    is_big = mixture.op in ("sum", "sum-over")
    parts = [mixture.body] if is_big else _summands(mixture)
    require(all(part.op == "*" and not part.args[0].dimension for part in parts), "each term is a weight times a point")
    pairs = [part.args for part in parts]
    each = conjunction(app("and", app(">=", weight, 0), app("member", point, region)) for weight, point in pairs)
    if is_big:
        require(mixture.index.name not in about.free | region.free, "the index would be captured")
        each = app("forall" if mixture.op == "sum" else "all", *mixture.args[:-1], each)

    def mean(of: Callable[[Term], Term]) -> Term:
        total = reduce(Term.__add__, [weight * of(point) for weight, point in pairs])
        return mixture.with_body(total) if is_big else total

    return [each, app("=", mean(lambda _: ONE), 1)], mean


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if term.op == "+" else [term]


def mixture_inside(mixture: Term, region: Term) -> Term:
    """A closed convex set holds `a*x + b*y + ...`, `sum(w[t]*x[t] for ...)`, `E(X)` and `E[t](X)`."""
    conditions, _ = _mixed(mixture, region, region)
    return _given([app("convex_set", region), *conditions], app("member", mixture, region))


def jensen(membership: Term, mixture: Term) -> Term:
    require(membership.op in ("convex", "concave"), "the function must be convex or concave")
    f, region = membership.args
    conditions, mean = _mixed(mixture, region, f)
    mean_value = mean(lambda point: value_at(f, point))
    has_a_mean = [app("exists", mean_value)] if mixture.op in ("E", "E-given") else []
    conclusion = _curved(membership, value_at(f, mixture), mean_value, mixture)
    return _given([*_within(membership), *conditions, *has_a_mean], conclusion)


# Extremes over points


def _kinds(extreme: Term) -> tuple[str, list[Term]]:
    """How it compares with the body, and the value, a place and the bound that go with it."""
    require(extreme.op in (*LOWEST, *HIGHEST) and extreme.domain.sort is REGION, "this is no extreme over points")
    is_low = extreme.op in LOWEST
    return "<=" if is_low else ">=", [app(op, *extreme.args) for op in (LOWEST if is_low else HIGHEST)]


def _body_at(extreme: Term, point: Term) -> Term:
    return extreme.body.replacing(extreme.index, point)


def extreme_bounds(extreme: Term, v: Term) -> Term:
    """A minimum, an infimum or the value at a minimiser is at most the value at any point."""
    relation, (_, place, _) = _kinds(extreme)
    value = _body_at(extreme, place) if extreme is place else extreme
    conditions = [app("exists", extreme), app("member", v, extreme.domain)]
    return _given(conditions, app(relation, value, _body_at(extreme, v)))


def extreme_attained(extreme: Term) -> Term:
    """If there is a minimum or a minimiser then there is each, and the infimum is that minimum."""
    _, (value, place, bound) = _kinds(extreme)
    require(extreme is not bound, "an infimum need not be attained")
    exist = [app("exists", each) for each in (value, place, bound)]
    agree = [app("=", value, _body_at(extreme, place)), app("=", bound, value)]
    return app("implies", app("exists", extreme), conjunction([*exist, app("member", place, extreme.domain), *agree]))


def _bounded_by(extreme: Term, relation: str, level: Term) -> Term:
    y = _new_point(extreme.domain, extreme, level)
    return app("all", y, extreme.domain, app(relation, level, _body_at(extreme, y)))


def extreme_is_tight(extreme: Term, level: Term) -> Term:
    """An infimum is the greatest lower bound."""
    relation, (_, _, bound) = _kinds(extreme)
    require(extreme is bound, "this is no infimum or supremum")
    return _given([app("exists", bound), _bounded_by(extreme, relation, level)], app(relation, level, bound))


def extreme_exists(extreme: Term, v: Term, level: Term) -> Term:
    """With a point and a lower bound there is an infimum. If the point meets the bound, there is a minimum."""
    relation, (_, _, bound) = _kinds(extreme)
    meets = TRUE if extreme is bound else app("=", _body_at(extreme, v), level)
    conditions = [app("member", v, extreme.domain), _bounded_by(extreme, relation, level), meets]
    return _given(conditions, app("exists", extreme))


LAWS: dict[str, Callable[..., Term]] = {
    "meaning of a class": meaning,
    "restriction": restriction,
    "strong is convex": strong_is_convex,
    "tangent": tangent,
    "slope bound": slope_bound,
    "subgradient exists": subgradient_exists,
    "gradient by squeezing": squeezed_gradient,
    "optimality": optimality,
    "projection": projection,
    "mixture": mixture_inside,
    "convex Jensen": jensen,
    "extreme bounds": extreme_bounds,
    "extreme attained": extreme_attained,
    "extreme is tight": extreme_is_tight,
    "extreme exists": extreme_exists,
}
