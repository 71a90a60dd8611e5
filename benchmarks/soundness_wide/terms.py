"""Random wide terms of each sort. The names of bound variables are also those of free ones, to invite capture."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from random import Random

from regretproof.logic.terms import ONE, Term, app, at, num, var

Scope = tuple[Term, ...]  # the bound variables

N, M, K, T, D = (var(name, integer=True) for name in "nmktd")
X, Y = var("x"), var("y")
INFINITY = app("infinity")
_NUMBERS = [num(Fraction(x)) for x in (0, 1, 2, -1, "1/2", 3)]
_MEANS = ("E", "E", "Var", "E-given", "E-given", "Var-given")


class Maker:
    """`chance` is how often a name is random. With `points`, terms may hold functions and regions."""

    def __init__(self, random: Random, chance: float | None = None, points: bool | None = None) -> None:
        self.random, self.pick = random, random.choice
        self.chance = random.choice([0, 0.3, 0.6]) if chance is None else chance
        self.points = random.random() < 0.4 if points is None else points
        self.size = random.choice([D, D, D, num(2), num(1)])  # of every vector

    def _one_of(self, *options: Callable[[], Term] | bool) -> Term:
        """`flag and maker` offers a maker only if the flag is set."""
        return self.pick([option for option in options if option])()

    def _is_random(self) -> bool:
        return self.random.random() < self.chance

    def _less(self, depth: int) -> int:
        return depth - self.pick([1, 1, 2])

    # Leaves

    def variable(self) -> Term:
        return self.pick([T, T, K, N])

    def point_variable(self, is_vector: bool) -> Term:
        return Term("vec", (self.size,), self.pick("uv")) if is_vector else self.pick([X, Y])

    def index(self, scope: Scope = ()) -> Term:
        """A simple integer, which is seldom random."""
        bound = [each for each in scope if each.integer]
        if self.random.random() < self.chance / 4:
            return var("J", integer=True, drawn=True)
        return self.pick([N, K, T, ONE, ONE, num(2), *bound * 5, *[each - 1 for each in bound]])

    def round(self, scope: Scope = ()) -> Term:
        bound = [each for each in scope if each.integer]
        return self.pick([num(0), ONE, ONE, ONE, num(2), T, T - 1, *bound, *[each - 1 for each in bound]])

    def random_name(self, scope: Scope = ()) -> Term:
        name = self.pick("XYZZW")
        return var(name, drawn=True) if name in "XY" else at(name, self.index(scope), drawn=True)

    def ends(self, scope: Scope = ()) -> tuple[Term, Term]:
        if self.random.random() < 0.03:
            return num(Fraction(1, 3)), self.pick([num(Fraction(2, 3)), X])
        return self.pick([ONE, ONE, ONE, self.index(scope)]), self.pick([N, N, num(2), self.index(scope)])

    # Each sort

    def integer(self, depth: int, scope: Scope = ()) -> Term:
        if depth <= 0:
            return self.index(scope)
        return self._one_of(
            lambda: self.integer(self._less(depth), scope) + self.pick([1, -1]),
            lambda: app("card", self.set(self._less(depth), scope)),
            lambda: app("floor", self.number(self._less(depth), scope)),
            lambda: self.over_a_set(self.pick(["minimiser", "maximiser"]), self.number, depth, scope),
            lambda: at("A", self.index(scope), integer=True, drawn=True) if self.chance else N,
        )

    def number(self, depth: int, scope: Scope = ()) -> Term:
        pick = self.pick
        if depth <= 0:
            if self._is_random():
                return self.random_name(scope)
            bound = [each for each in scope if each.dimension is None]
            return pick([X, Y, var("c"), pick(_NUMBERS), *[at("a", self.index(scope))] * 2, *bound * 2])

        def number() -> Term:
            return self.number(self._less(depth), scope)

        def vector() -> Term:
            return self.vector(self._less(depth), scope)

        return self._one_of(
            lambda: app(pick(["+", "-", "*", "*", "max"]), number(), number()),
            lambda: app(pick(["+", "*", "/"]), number(), number()),
            lambda: pick([number() ** 2, app(pick(["abs", "abs", "neg", "exp", "sqrt", "log"]), number())]),
            lambda: app("if", self.formula(self._less(depth), scope), number(), number()),
            lambda: self.over_a_range(pick(["sum", "sum", "prod", "bigmax", "bigmin"]), self.number, depth, scope),
            lambda: self.over_a_set(pick(["sum-over", "prod-over", "least", "greatest"]), self.number, depth, scope),
            lambda: self.integer(depth, scope),
            lambda: pick([app("dot", vector(), vector()), app("entry", vector(), self.index(scope))]),
            lambda: pick([app(pick(["norm", "norm-1", "norm-inf"]), vector()), app("norm", vector()) ** 2]),
            lambda: at(pick("uv"), self.index(scope)),
            *[bool(self.chance) and (lambda: self.mean(number(), scope))] * 3,
            bool(self.chance) and (lambda: self.chance_of(self.formula(self._less(depth), scope), scope)),
            *[self.points and (lambda: app("call", self.function(scope), pick([number, vector])()))] * 3,
            self.points and (lambda: self.extreme(pick(["least", "greatest", "inf", "sup"]), depth, scope)),
            self.points and (lambda: self.chosen(False, depth, scope)),
        )

    def mean(self, term: Term, scope: Scope = ()) -> Term:
        op = self.pick([op for op in _MEANS if term.dimension is None or op.startswith("E")])
        return app(op, term, self.round(scope)) if op.endswith("given") else app(op, term)

    def chance_of(self, event: Term, scope: Scope = ()) -> Term:
        return self.pick([app("Pr", event), app("Pr-given", event, self.round(scope))])

    def vector(self, depth: int, scope: Scope = ()) -> Term:
        pick, size = self.pick, self.size
        if depth <= 0:
            if self._is_random():
                return pick(
                    [Term("vec", (size,), "U", drawn=True), Term("vec", (self.index(scope), size), "G", drawn=True)]
                )
            bound = [each for each in scope if each.dimension is not None]
            return pick([*[self.point_variable(True)] * 2, Term("vec", (self.index(scope), size), "g"), *bound * 3])

        def vector() -> Term:
            return self.vector(self._less(depth), scope)

        def from_entries() -> Term:
            index = self.variable()
            return app("vector", index, app("span", 1, size), self.number(self._less(depth), (*scope, index)))

        return self._one_of(
            lambda: pick([app(pick("+-"), vector(), vector()), -vector(), vector() + app("origin", size)]),
            lambda: pick([self.number(0, scope) * vector(), app(pick("*/"), vector(), self.number(0, scope))]),
            lambda: app("if", self.formula(self._less(depth), scope), vector(), vector()),
            lambda: self.over_a_range("sum", self.vector, depth, scope),
            lambda: self.over_a_set("sum-over", self.vector, depth, scope),
            from_entries,
            bool(self.chance) and (lambda: self.mean(vector(), scope)),
            *[self.points and (lambda: self.chosen(True, depth, scope))] * 2,
        )

    def point(self, is_vector: bool, depth: int = 0, scope: Scope = ()) -> Term:
        return (self.vector if is_vector else self.number)(depth, scope)

    def chosen(self, is_vector: bool, depth: int, scope: Scope = ()) -> Term:
        point = self.point(is_vector, self._less(depth), scope)
        return self._one_of(
            lambda: app("grad", self.function(scope), point),
            lambda: app("subgrad", self.function(scope), point, self.region(is_vector, 0, scope)),
            lambda: app("proj", self.region(is_vector, 0, scope), point),
            lambda: self.extreme(self.pick(["minimiser", "maximiser"]), depth, scope, is_vector),
        )

    def set(self, depth: int, scope: Scope = ()) -> Term:
        if depth <= 0:
            if self._is_random():
                return Term("set", (ONE, N), "R", drawn=True)
            named = [Term("set", (ONE, N), "S"), Term("set", (self.index(scope), num(0), num(3)), "C")]
            return self.pick([*named, app("span", *self.ends(scope))])
        if self.random.random() < 0.3:
            return app("if", self.formula(0, scope), self.set(depth - 1, scope), self.set(0, scope))
        return self.over_a_set("filter", self.formula, depth, scope)

    def region(self, is_vector: bool, depth: int = 0, scope: Scope = ()) -> Term:
        pick, size = self.pick, self.size
        if depth > 0:
            point = self.point_variable(is_vector)
            return app("filter", point, self.region(is_vector, 0, scope), self.formula(0, (*scope, point)))
        if not is_vector:
            low, high = (
                pick([num(0), num(-1), X, -INFINITY]),
                pick([ONE, num(2), var("c"), self.number(0, scope), INFINITY]),
            )
            return pick([app("reals"), app("interval", low, high), app("interval", low, high)])
        if self.random.random() < self.chance / 3:
            return Term("region", (size,), "Q", drawn=True)
        named = [Term("region", (size,), "K")] * 3 + [Term("region", (self.index(scope), size), "P")]
        return pick([*named, app("space", size), app("simplex", size)])

    def function(self, scope: Scope = ()) -> Term:
        if self.random.random() < self.chance / 3:
            return Term("fn", (), "H", drawn=True)
        return self.pick(
            [Term("fn", (), "f"), Term("fn", (), "f"), Term("fn", (), "h"), Term("fn", (self.index(scope),), "F")]
        )

    def formula_function(self, is_vector: bool, depth: int = 1, scope: Scope = ()) -> Term:
        point = self.point_variable(is_vector)
        return app("lambda", point, self.everywhere(is_vector), self.in_a_point(point, depth, scope))

    def everywhere(self, is_vector: bool) -> Term:
        return app("space", self.size) if is_vector else app("reals")

    def in_a_point(self, point: Term, depth: int, scope: Scope = ()) -> Term:
        """A number that depends on the point, and mostly has extremes that can be found."""
        scope, other = (*scope, point), self.point(point.dimension is not None, 0, scope)
        square = (point - other) ** 2 if point.dimension is None else app("norm", point - other) ** 2
        linear = point * other if point.dimension is None else app("dot", other, point)
        value = app("call", self.function(scope), point)
        return self.pick(
            [value, value, square, linear, value + square, value * self.number(0, scope), self.number(depth, scope)]
        )

    def membership(
        self, is_vector: bool, scope: Scope = (), kinds: tuple[str, ...] = (), function: Term | None = None
    ) -> Term:
        """That a function is of some class on a region."""
        plain = ("convex", "concave", "differentiable")
        op = self.pick(kinds or (*plain, "smooth", "lipschitz", "strongly_convex", "strongly_convex-1"))
        constant = [] if op in plain else [self.pick([var("c"), ONE, num(2), num(4), num(Fraction(1, 2)), num(-1)])]
        return app(op, function or self.function(scope), *constant, self.region(is_vector, 0, scope))

    def object(self, scope: Scope = ()) -> Term:
        """What `known`, `fresh` or `independent` may be said of."""
        index = self.variable()
        return self._one_of(
            *[lambda: self.random_name(scope)] * 4,
            lambda: self.number(1, scope),
            lambda: Term("vec", (self.index(scope), self.size), "G", drawn=True),
            lambda: self.pick([Term("row", (), "Z", drawn=True), Term("row", (self.index(scope),), "G", drawn=True)]),
            lambda: self.pick([Term("set", (ONE, N), "R", drawn=True), Term("fn", (), "H", drawn=True)]),
            lambda: app("family", index, app("span", *self.ends(scope)), at("Z", index, drawn=True)),
        )

    def draw(self, rounds: Term) -> Term:
        name = self.pick("Gg")
        chances = Term("vec", (rounds, self.size), name, drawn=name == "G")
        return app("draw", at("A", rounds, integer=True, drawn=True), chances, rounds)

    def formula(self, depth: int, scope: Scope = ()) -> Term:
        pick = self.pick

        def relation() -> Term:
            return app(pick(["<", "<=", "=", ">=", "!="]), self.number(depth, scope), self.number(depth - 1, scope))

        if depth <= 0:
            return relation()

        def formula() -> Term:
            return self.formula(self._less(depth), scope)

        def two(make: Callable[[int, Scope], Term]) -> list[Term]:
            return [make(self._less(depth), scope) for _ in range(2)]

        is_vector, has_chance = self.random.random() < 0.6, bool(self.chance)
        return self._one_of(
            *[relation] * 3,
            lambda: pick([app(pick(["and", "or", "implies"]), formula(), formula()), app("not", formula())]),
            lambda: self.over_a_range("forall", self.formula, depth, scope),
            lambda: self.over_a_set("all", self.formula, depth, scope),
            lambda: app(pick(["=", "!="]), *two(self.vector)),
            lambda: app(pick(["=", "!=", "subset"]), *two(self.set)),
            lambda: app("member", self.index(scope), self.set(self._less(depth), scope)),
            lambda: app("member", self.point(is_vector, 0, scope), self.region(is_vector, pick([0, 0, 1]), scope)),
            self.points and (lambda: self.over_points("all", self.formula, is_vector, depth, scope)),
            self.points
            and (lambda: pick([self.membership(is_vector, scope), app("convex_set", self.region(is_vector))])),
            self.points and (lambda: app("exists", self.chosen(is_vector, 1, scope))),
            has_chance and (lambda: app("surely", formula())),
            has_chance and (lambda: app("exists", self.mean(self.number(self._less(depth), scope), scope))),
            has_chance and (lambda: app(pick(["known", "fresh"]), self.object(scope), self.round(scope))),
            has_chance
            and (
                lambda: pick([app("independent", self.object(scope), self.object(scope)), self.draw(self.round(scope))])
            ),
        )

    def anything(self) -> Term:
        """A term of any sort, to try where a law expects another."""
        is_vector, depth = self.random.random() < 0.5, self.pick([0, 1])
        return self._one_of(
            *[lambda: self.number(depth), lambda: self.vector(depth), lambda: self.formula(1), lambda: self.set(depth)],
            *[lambda: self.region(is_vector, depth), self.function, self.object, lambda: self.integer(depth)],
            *[lambda: self.membership(is_vector), lambda: self.chosen(is_vector, 1), lambda: INFINITY],
        )

    # Binders

    def over_a_range(self, op: str, body: Callable[[int, Scope], Term], depth: int, scope: Scope = ()) -> Term:
        index = self.variable()
        return app(op, index, *self.ends(scope), body(self._less(depth), (*scope, index)))

    def over_a_set(self, op: str, body: Callable[[int, Scope], Term], depth: int, scope: Scope = ()) -> Term:
        index = self.variable()
        return app(op, index, self.set(self._less(depth), scope), body(self._less(depth), (*scope, index)))

    def over_points(
        self, op: str, body: Callable[[int, Scope], Term], is_vector: bool, depth: int, scope: Scope = ()
    ) -> Term:
        point, region = self.point_variable(is_vector), self.region(is_vector, self.pick([0, 0, 0, 1]), scope)
        return app(op, point, region, body(self._less(depth), (*scope, point)))

    def extreme(self, op: str, depth: int, scope: Scope = (), is_vector: bool | None = None) -> Term:
        is_vector = self.random.random() < 0.6 if is_vector is None else is_vector
        return self.over_points(
            op, lambda less, inner: self.in_a_point(inner[-1], less, scope), is_vector, depth, scope
        )
