"""For each law of the kernel, random terms of the shape that it asks for, or nearly so."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from regretproof.language.plain.parser import parse_term
from regretproof.logic.terms import ONE, ZERO, Term, app, at, num, substitute, subterms, var
from soundness_wide.terms import INFINITY, K, Maker, N, T, X, Y

Shape = Callable[[Maker], Sequence[Term]]

SHAPES: dict[str, Shape] = {}
HALF = num(Fraction(1, 2))


def shape_of(*laws: str, chance: Sequence[float] = (0, 0, 0.3), points: bool = False) -> Callable[[Shape], Shape]:
    def register(shape: Shape) -> Shape:
        def arguments(make: Maker) -> Sequence[Term]:
            make.chance, make.points = make.pick(chance), points and make.random.random() < 0.5
            return shape(make)

        SHAPES.update(dict.fromkeys(laws, arguments))
        return shape

    return register


def _coin(make: Maker, chance: float = 0.5) -> bool:
    return make.random.random() < chance


def _depth(make: Maker) -> int:
    return make.pick([0, 0, 1, 1, 2])


# Logic


@shape_of("instance", chance=(0, 0.4), points=True)
def _instance(make: Maker) -> Sequence[Term]:
    is_vector, value = _coin(make), make.pick([make.integer(_depth(make)), make.index(), make.number(0)])
    return make.pick(
        [
            (make.over_a_range("forall", make.formula, 2), value),
            (make.over_a_set("all", make.formula, 2), value),
            (make.over_points("all", make.formula, is_vector, 2), make.point(is_vector, _depth(make))),
        ]
    )


@shape_of("witness", chance=(0, 0.4), points=True)
def _witness(make: Maker) -> Sequence[Term]:
    return [make.over_points("all", make.formula, _coin(make), 2)]


@shape_of("induction", chance=(0, 0.4))
def _induction(make: Maker) -> Sequence[Term]:
    return [make.over_a_range("forall", make.formula, 2)]


@shape_of("congruence", points=True)
def _congruence(make: Maker) -> Sequence[Term]:
    is_vector, op = _coin(make), make.pick(["call", "call", "grad", "subgrad", "proj", "member", "E", "entry"])

    def parts() -> list[Term]:
        function = make.formula_function(is_vector) if _coin(make, 0.2) else make.function()
        point, region = make.point(is_vector, make.pick([0, 0, 1])), make.region(is_vector, make.pick([0, 0, 1]))
        special = {"proj": [region, point], "member": [point, region], "subgrad": [function, point, region]}
        return {**special, "E": [point], "entry": [point, make.index()]}.get(op, [function, point])

    is_vector |= op == "entry"
    one, other = parts(), parts()
    return app(op, *one), app(op, *[make.pick(pair) for pair in zip(one, other, strict=True)])


@shape_of("equals for equals", chance=(0, 0.4), points=True)
def _equals(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make)
    point = make.point_variable(is_vector)
    formula = make.formula(make.pick([1, 1, 2]), (point, point))
    return point, formula, make.point(is_vector), make.point(is_vector, _depth(make))


# Sets


@shape_of("confined", chance=(0, 0.4))
def _confined(make: Maker) -> Sequence[Term]:
    total = make.pick([make.over_a_set("sum-over", make.number, 2), app("card", make.set(1))])
    return total, app("span", *make.ends())


@shape_of("extreme over a set", chance=(0, 0.4))
def _extreme_over_a_set(make: Maker) -> Sequence[Term]:
    return [make.over_a_set(make.pick(["least", "greatest", "minimiser", "maximiser"]), make.number, 2)]


# Independence and existence


def _declaration(make: Maker) -> Term:
    def family(body: Term) -> Term:
        return app("family", T, app("span", 1, make.pick([N, num(2), num(2)])), body)

    rows, entries = Term("vec", (T, make.size), "G", drawn=True), at("Z", T, drawn=True)
    x, y = var("X", drawn=True), var("Y", drawn=True)
    usual = [[x, y], [family(entries)], [family(entries)], [x, Term("row", (), "Z", drawn=True)], [family(rows), x]]
    return app("independent", *make.pick([*usual, [make.object(), make.object()]]))


def _factor(make: Maker, declaration: Term, scope: tuple[Term, ...] = ()) -> Term:
    """A term whose random names are mostly the declaration's."""
    declared = {part.name for part in subterms(declaration) if part.drawn}
    for _ in range(8):
        term = make.number(_depth(make), scope)
        if term.random and declared >= {part.name for part in subterms(term) if part.drawn}:
            break
    return term


@shape_of("independence", chance=(0.6,))
def _independence(make: Maker) -> Sequence[Term]:
    declaration = _declaration(make)
    return declaration, _factor(make, declaration), _factor(make, declaration)


@shape_of("independence over a range", chance=(0.6,))
def _long_independence(make: Maker) -> Sequence[Term]:
    declaration, index = _declaration(make), make.variable()
    factor = _factor(make, declaration, (index,))
    op, body = make.pick([("prod", factor), ("forall", app(">", factor, 0))])
    return declaration, app(op, index, *make.ends(), body)


def _mean(make: Maker) -> Term:
    return make.mean(make.point(_coin(make, 0.2), make.pick([0, 1, 1, 2])))


@shape_of("linear growth", "integrable", chance=(0.6,))
def _one_mean(make: Maker) -> Sequence[Term]:
    return [_mean(make)]


@shape_of("domination", chance=(0.6,))
def _domination(make: Maker) -> Sequence[Term]:
    return _mean(make), make.pick([make.number(0), make.number(1), app("abs", make.random_name())])


# Rounds


@shape_of("settled", chance=(0.6,), points=True)
def _settled(make: Maker) -> Sequence[Term]:
    term = make.pick([make.number, make.number, make.vector, make.set])(make.pick([1, 1, 2]))
    parts = [part for part in subterms(term) if part.sort.name == "NUMBER" and _coin(make, 0.1)]
    return term, make.round(), *parts


@shape_of("settled-later", chance=(0.6,))
def _later(make: Maker) -> Sequence[Term]:
    return make.object(), make.round(), make.round()


@shape_of("settled-equal", chance=(0.6,))
def _equal(make: Maker) -> Sequence[Term]:
    sort = make.pick([make.number, make.number, make.vector, make.set])
    return sort(0), sort(_depth(make)), make.round()


@shape_of("settled-part", chance=(0.6,))
def _part(make: Maker) -> Sequence[Term]:
    def piece(name: str) -> Term:
        indices = (make.index(), make.index())
        pieces = [Term("row", indices[: make.pick([0, 1])], name), Term("vec", (indices[0], make.size), name)]
        chosen = make.pick([*pieces, at(name, *indices)])
        return Term(chosen.op, chosen.args, name, drawn=True)

    return piece(make.pick("GGGGV")), piece("G"), make.round()


@shape_of("settled-members", chance=(0.6,))
def _members(make: Maker) -> Sequence[Term]:
    index = make.variable()
    return app("family", index, app("span", *make.ends()), make.object((index,))), make.round()


@shape_of("settled-choice", chance=(0.6,))
def _choice(make: Maker) -> Sequence[Term]:
    index = make.variable()
    known = app("known", make.number(_depth(make), (index,)), make.round((index,)))
    return app("forall", index, *make.ends(), known), make.pick([var("J", True, drawn=True), make.integer(1)])


@shape_of("settled-mean", "at-the-start", chance=(0.6,))
def _conditional(make: Maker) -> Sequence[Term]:
    return [make.pick([_mean(make), _mean(make), make.chance_of(make.formula(0))])]


@shape_of("settled-fresh", chance=(0.6,))
def _fresh(make: Maker) -> Sequence[Term]:
    return [app("fresh", make.object(), make.round())]


@shape_of("tower", chance=(0.6,))
def _tower(make: Maker) -> Sequence[Term]:
    return _mean(make), make.round()


@shape_of("settled-factor", chance=(0.6,))
def _settled_factor(make: Maker) -> Sequence[Term]:
    term = make.pick([make.random_name(), make.random_name(), make.number(1)])
    return make.random_name(), app("E-given", term, make.round())


@shape_of("draw-settles", chance=(0.6,))
def _draw(make: Maker) -> Sequence[Term]:
    return [make.draw(make.round())]


@shape_of("draw-mean", chance=(0.3, 0.6))
def _draw_mean(make: Maker) -> Sequence[Term]:
    arm = make.variable()
    return make.draw(make.round()), arm, make.point(_coin(make, 0.2), _depth(make), (arm,))


# Convexity

_STRONG = ("strongly_convex", "strongly_convex-1")


def _membership(make: Maker, is_vector: bool, kinds: tuple[str, ...] = ()) -> Term:
    function = make.formula_function(is_vector) if _coin(make, 0.1) else None
    return make.membership(is_vector, (), kinds if _coin(make, 0.8) else (), function)


def _slope(make: Maker, membership: Term) -> Term:
    is_vector = membership.args[-1].dimension is not None
    function, point = membership.args[0] if _coin(make, 0.9) else make.function(), make.point(is_vector)
    region = make.pick([membership.args[-1], membership.args[-1], make.everywhere(is_vector), make.region(is_vector)])
    return make.pick([app("grad", function, point), app("subgrad", function, point, region)])


@shape_of("meaning of a class")
def _meaning(make: Maker) -> Sequence[Term]:
    make.size = make.pick([ONE, ONE, make.size])  # three quantifiers over a plane are slow
    return [make.membership(_coin(make))]


@shape_of("strong is convex")
def _strong(make: Maker) -> Sequence[Term]:
    return [_membership(make, _coin(make), _STRONG)]


@shape_of("restriction")
def _restriction(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make)
    return _membership(make, is_vector), make.region(is_vector)


@shape_of("tangent")
def _tangent(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make, 0.7)
    membership = _membership(make, is_vector, ("convex", "concave", "smooth", *_STRONG))
    return membership, _slope(make, membership), make.point(is_vector)


@shape_of("slope bound")
def _slope_bound(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make, 0.7)
    membership = _membership(make, is_vector, ("lipschitz",))
    if _coin(make, 0.6):
        membership = membership.with_args((*membership.args[:-1], make.everywhere(is_vector)))
    return membership, _slope(make, membership)


@shape_of("subgradient exists")
def _subgradient(make: Maker) -> Sequence[Term]:
    return [_slope(make, make.membership(_coin(make)))]


@shape_of("gradient by squeezing")
def _squeezing(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make)
    slope = app("grad", make.function(), make.point(is_vector))
    return slope, make.pick([slope, make.point(is_vector)]), make.pick([num(3), make.number(0)])


@shape_of("optimality")
def _optimality(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make, 0.7)
    membership, y, index = _membership(make, is_vector, ("convex", *_STRONG)), make.point_variable(is_vector), K
    value, member = app("call", Term("fn", (), "h"), y), app("call", Term("fn", (index,), "F"), y)
    total = app("sum", index, *make.ends(), make.number(0, (index,)) * member)
    body = make.pick([ZERO, value, make.number(0) * value, total, total - value, make.in_a_point(y, 1)])
    whole = app("call", membership.args[0], y) + body
    lowest = app("minimiser", y, membership.args[-1], whole)
    point = make.pick([lowest, lowest, make.point(is_vector)])
    return membership, app("lambda", y, make.everywhere(is_vector), body), point, make.point(is_vector)


@shape_of("projection")
def _projection(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make, 0.7)
    return app("proj", make.region(is_vector), make.point(is_vector, _depth(make))), make.point(is_vector)


def _mixture(make: Maker, is_vector: bool) -> Term:
    index, weight = make.variable(), make.pick([var("c"), HALF, make.number(0)])
    share = make.pick([ONE / N, ONE / N, at("a", index), HALF])
    each = share * make.point(is_vector, 0, (index, index))
    pair = weight * make.point(is_vector) + make.pick([ONE - weight, HALF]) * make.point(is_vector)
    drawn = Term("vec", (make.size,), "U", drawn=True) if is_vector else make.random_name()
    means = [app("E", drawn), app("E-given", drawn, make.round())]
    return make.pick([pair, app("sum", index, *make.ends(), each), app("sum-over", index, make.set(0), each), *means])


@shape_of("mixture")
def _inside(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make, 0.7)
    return _mixture(make, is_vector), make.region(is_vector)


@shape_of("convex Jensen")
def _jensen(make: Maker) -> Sequence[Term]:
    is_vector = _coin(make)
    return _membership(make, is_vector, ("convex", "concave")), _mixture(make, is_vector)


def _extreme(make: Maker) -> tuple[Term, Term, Term]:
    """With a point, and a level."""
    is_vector = _coin(make, 0.7)
    extreme = make.extreme(make.pick(["least", "greatest", "minimiser", "maximiser", "inf", "sup"]), 1, (), is_vector)
    point = make.point(is_vector)
    return extreme, point, make.pick([make.number(0), app("least", *extreme.args), app("greatest", *extreme.args)])


SHAPES |= {
    "extreme bounds": lambda make: _extreme(make)[:2],
    "extreme attained": lambda make: _extreme(make)[:1],
    "extreme is tight": lambda make: _extreme(make)[::2],
    "extreme exists": _extreme,
}

# Calculus. In these texts x is the variable, k is that of a series, and c, y and n are anything.

_CURVES = """x; c*x; x^2; x^n; x^3 - y*x; 1/x; 1/(x - c); 1/x^2; x^(-2); sqrt(x); x^c; c^x; x*c^x; x^x; exp(c*x);
exp(-x^2); log(x); log(1 + x^2); abs(x); abs(x - c); x*abs(x); max(x, c); min(x^2, 1); sqrt(x)^2; x/x; tanh(x);
floor(x); (x if x > c else 0); prod(x + a[t] for t in 1..n); sum(a[t]*x^t for t in 1..n); diff(x^3, x);
sum(abs(x - t) for t in 1..n); sum(x for t in 1..floor(x)); diff(x*abs(x), x); diff(x^3, x)*diff(y*x, y);
1/(1 + x^2); x*exp(-c*x); log(x)/x^2; 1/sqrt(x); c^(-x); (x - x)^c; 0; 1/(c*x^2 + x + 3); exp(c*x^2 + x);
1/(1/exp(x) + 1/x); 1/log(x + 2); (1/exp(x))^(-1); 1/max(x^3, x^2 + 1)"""
_PRIMITIVES = """x: x^2/2; 1/x: log(x); 1/x^2: -1/x; exp(c*x): exp(c*x)/c; 1/sqrt(x): 2*sqrt(x); c^x: c^x/log(c);
x*exp(-x^2): -exp(-x^2)/2; log(x): x*log(x) - x; x^c: x^(c + 1)/(c + 1); abs(x): x*abs(x)/2; 1/x: log(abs(x));
exp(-x): y - exp(-x); 0: x/abs(x)"""
_SUMMANDS = """c^k; (1/2)^k; 1/k^2; 1/k; 1/(k*(k + 1)); k*c^k; exp(-c*k); (-1)^k/k; k^c; 1/(k^2 + y); c^(-k); 0;
1/(c*k^2 + k); 1/c^k; (1/2)^(c*k); 1/(k^2 + (k - k^2)); 1/(k^2*c^k); 1/(sqrt(k^4) - sqrt(k^4) + 1)"""
_TAILS = "1/(k*(k + 1)): 1/k; c^k: c^k/(1 - c); (1/2)^k: 2*(1/2)^k; 1/(k*(k + 1)): 1/k + y; 0: y"


def _read(texts: str) -> list[list[Term]]:
    return [[parse_term(text, ["k", "n"]) for text in each.split(":")] for each in texts.replace("\n", " ").split(";")]


CURVES, PRIMITIVES, SUMMANDS, TAILS = map(_read, (_CURVES, _PRIMITIVES, _SUMMANDS, _TAILS))


def _level(make: Maker) -> Term:
    return make.pick([ZERO, ZERO, ONE, ONE, num(2), num(-1), HALF, var("c"), Y, make.number(0)])


def _filled(make: Maker, terms: Sequence[Term]) -> list[Term]:
    values = {"c": make.pick([var("c"), _level(make)])}
    return [substitute(term, values) for term in terms]


def _curve(make: Maker) -> Term:
    one, other = (_filled(make, make.pick(CURVES))[0] for _ in range(2))
    return make.pick([one, one, one, one + other, one * other, one / other, one.replacing(X, other)])


def _integral(make: Maker, body: Term | None = None, interval: Term | None = None) -> Term:
    ends = make.pick([_level(make), _level(make), -INFINITY]), make.pick([_level(make), num(3), INFINITY])
    return app("integral", X, interval or app("interval", *ends), body or _curve(make))


def _series(make: Maker, body: Term | None = None, integers: Term | None = None) -> Term:
    integers = integers or app("integers", make.pick([ZERO, ONE, ONE, N]), INFINITY)
    return app("series", K, integers, body or _filled(make, make.pick(SUMMANDS))[0])


def _total(make: Maker, like: Term | None = None) -> Term:
    kind = _integral if (like.op == "integral" if like else _coin(make)) else _series
    return kind(make, None, like.domain if like and _coin(make, 0.9) else None)


@shape_of("derivative")
def _derivative(make: Maker) -> Sequence[Term]:
    return [app("diff", X, make.pick([X, X, _level(make)]), _curve(make))]


@shape_of("corner")
def _corner(make: Maker) -> Sequence[Term]:
    place, (below, above) = _level(make), (make.pick([X, -X, X * X, X + X, ZERO]) for _ in range(2))
    border, below, above = (each.replacing(X, X - place) for each in (make.pick([X, X, X, X * X]), below, above))
    body = make.pick([app("if", app("<=", border, 0), below, above), app("max", below, above), below])
    return app("diff", X, make.pick([place, place, X]), body), border, below, above


@shape_of("edge")
def _edge(make: Maker) -> Sequence[Term]:
    border = make.pick([X, X, X - _level(make), X * X, -X])
    body = make.pick([app("sqrt", border) ** 4, app("sqrt", border) ** 2, border**2, _curve(make)])
    return app("diff", X, make.pick([ZERO, X]), body), border


@shape_of("antiderivative")
def _antiderivative(make: Maker) -> Sequence[Term]:
    body, primitive = _filled(make, make.pick(PRIMITIVES))
    return _integral(make, body), primitive if _coin(make, 0.9) else _curve(make)


@shape_of("telescope")
def _telescope(make: Maker) -> Sequence[Term]:
    body, tail = _filled(make, make.pick(TAILS))
    return _series(make, body), tail


@shape_of("order-of-totals")
def _order(make: Maker) -> Sequence[Term]:
    total = _total(make)
    return (_level(make), total, _level(make), _total(make, total))[: make.pick([2, 4])]


@shape_of("multiple")
def _multiple(make: Maker) -> Sequence[Term]:
    other, weight = _total(make), _level(make)
    return make.pick([other.with_body(weight * other.body)] * 3 + [_total(make, other)]), weight, other


@shape_of("rectangles-above", "rectangles-below")
def _rectangles(make: Maker) -> Sequence[Term]:
    first, last = make.pick([ONE, ZERO, K]), make.pick([N, num(3)])
    body = make.pick([X, -X, ONE / X, X * X, _curve(make)])
    heights = app("sum", T, first, make.pick([last - 1] * 5 + [last]), body.replacing(X, make.pick([T, T + 1])))
    return _integral(make, body, app("interval", first, last)), heights


@shape_of("pole")
def _pole(make: Maker) -> Sequence[Term]:
    body = make.pick([ONE / X, ONE / X**2, ONE / app("sqrt", X), _curve(make)])
    return _integral(make, body), make.pick([ONE, HALF, ZERO]), make.pick([ZERO, _level(make)]), _level(make)


SHAPES |= {
    "convergence": lambda make: [_total(make)],
    "partial-sums": lambda make: [_series(make), make.pick([num(2), num(3), _level(make)])],
    "split-total": lambda make: [_total(make), make.pick([N, _level(make)])],
    "divergence": lambda make: [_total(make), make.pick([ONE, HALF, ZERO]), _level(make)],
    "basel": lambda make: [],
    "exponential-series": lambda make: [_level(make)],
    "gauss": lambda make: [_level(make), make.pick([X, _level(make)])],
    "half-gauss": lambda make: [_level(make), _level(make)],
    "gamma": lambda make: [_level(make), make.index()],
    "beta": lambda make: [make.index(), make.index()],
}
