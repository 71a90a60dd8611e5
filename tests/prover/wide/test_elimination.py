"""The closed forms of instances/functions, against plain evaluation on a grid of exact numbers."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, count, product

import pytest

from regretproof.logic.terms import ONE, ZERO, Term, app, num, var
from regretproof.prover.instances.building import make, put
from regretproof.prover.instances.functions.elimination import for_all, infimum, minimiser
from regretproof.prover.instances.functions.families import FunctionFamily, value_in
from regretproof.prover.instances.functions.properties import Behaviour, LocalBehaviour
from regretproof.prover.instances.functions.shapes import BoxShape, LineStretch, SimplexShape, SlantedShape
from regretproof.prover.instances.functions.slopes import Graph
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.numeric.exact import Exact, NotSureError

F = Term("fn", (), "f")
NUMBERS = [Fraction(k, 2) for k in (0, 0, 0, 1, -1, 2, 2, -2, 4, -4)]
GRID = [Fraction(k, 4) for k in range(-12, 13)] + [Fraction(k) for k in (-400, -20, 20, 400)]
COARSE = [Fraction(k, 2) for k in range(-3, 4)] + [Fraction(-50), Fraction(50)]
UNIT, WIDE, LINE, NOUGHT = (
    LineStretch(ZERO, ONE),
    LineStretch(num(-1), ONE),
    LineStretch(None, None),
    LineStretch(ZERO, ZERO),
)
SHAPES = {
    "unit": (BoxShape((UNIT,)), 1),
    "wide": (BoxShape((WIDE,)), 1),
    "line": (BoxShape((LINE,)), 1),
    "point": (BoxShape((NOUGHT,)), 1),
    "right": (BoxShape((LineStretch(ZERO, None),)), 1),
    "left": (BoxShape((LineStretch(None, ONE),)), 1),
    "flat": (BoxShape((WIDE, NOUGHT)), 2),
    "box": (BoxShape((UNIT, WIDE)), 2),
    "plane": (BoxShape((LINE, LINE)), 2),
    "slanted": (SlantedShape(WIDE, 2), 2),
    "simplex": (SimplexShape(2), 2),
    "triangle": (SimplexShape(3), 3),
}
EXACT = [each for each in FunctionFamily if each.name not in ("RISING", "FALLING", "GAP")]
DRAWS = [Fraction(1, 5), pytest.param(4, marks=pytest.mark.slow)]  # of each family on each set
_numbers = count()


def new_variable():
    return var(f"v{next(_numbers)}")


@cache
def grid_points(name):
    """All of them, and those in the set."""
    (shape, size), exact = SHAPES[name], Exact(lambda *_: None)
    everywhere = list(product(GRID if size == 1 else COARSE, repeat=size))
    return everywhere, [each for each in everywhere if exact.truth(shape.holds([*map(num, each)]))]


class Drawn:
    """A function of a family, with its parameters drawn, and the points of a grid that lie in a set."""

    def __init__(self, family, name, seed):
        self.rng, self.values = random.Random(f"{family} {name} {seed}"), {}
        self.shape, size = SHAPES[name]
        self.family, self.chart = family, self.shape.chart(new_variable)
        self.exact = Exact(lambda name, _: self.values.setdefault(name, self.rng.choice(NUMBERS)))
        variables = [new_variable() for _ in range(size)]
        self.graph = Graph(value_in(family, F, variables), variables)
        self.everywhere, self.points = grid_points(name)
        self.on_the_set = value_in(family, F, self.chart.point)

    def number(self, term):
        return Fraction(str(self.exact.value(term)))

    def at(self, point):
        return self.number(value_in(self.family, F, [*map(num, point)]))

    def pairs(self):
        pairs = list(combinations(self.points, 2))
        return self.rng.sample(pairs, min(len(pairs), 25))


def cases(draws):
    choices = list(product(EXACT, SHAPES, range(draws.numerator)))
    return (Drawn(*choice) for choice in choices[:: draws.denominator])


def squared(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))


@pytest.mark.parametrize("draws", DRAWS)
def test_an_infimum_is_below_every_value_and_a_minimiser_attains_it(draws):
    checked = 0
    for each in cases(draws):
        try:
            least = infimum(each.on_the_set, each.chart)
            best = minimiser(each.on_the_set, each.chart, [var(f"favourite{k}") for k in range(3)])
        except OutOfReachError:
            continue
        lowest = min(map(each.at, each.points))
        if not each.exact.truth(least.is_finite):
            assert lowest < -10, each.values
            continue
        point = [each.number(entry) for entry in best]
        assert each.exact.truth(each.shape.holds([*map(num, point)]))
        assert each.at(point) == each.number(least.value) <= lowest, (each.family, each.shape, each.values)
        checked += 1
    assert checked > 50 * draws


@pytest.mark.parametrize("draws", DRAWS)
@pytest.mark.parametrize("relation", [">=", ">", "=", "!="])
def test_a_quantifier_that_is_said_to_hold_holds_on_the_grid(relation, draws):
    held = 0
    for each in cases(draws):
        level = each.at(each.points[0]) if relation == "=" else 0
        try:
            said = each.exact.truth(for_all(make(relation, each.on_the_set, level), each.chart))
        except (OutOfReachError, NotSureError):
            continue
        if said:
            assert all(make(relation, each.at(point), level).op == "true" for point in each.points), each.values
            held += 1
    assert held > draws


def test_a_quantifier_sees_a_dip_between_the_points_of_any_grid():
    chart = BoxShape((LINE,)).chart(new_variable)
    dip = (chart.point[0] - Fraction(1, 1000003)) ** 2
    exact = Exact(lambda *_: None)
    assert [exact.truth(for_all(app(op, dip, 0), chart)) for op in (">=", ">", "!=")] == [True, False, False]


@pytest.mark.parametrize("draws", DRAWS)
@pytest.mark.parametrize("word", ["strongly_convex", "strongly_convex-1", "lipschitz", "smooth"])
def test_the_conditions_for_a_property_are_enough(word, draws):
    met = 0
    for each, kind in product(cases(draws), (Behaviour, LocalBehaviour)):
        constant = each.rng.choice([-1, 0, 0, 1] if "convex" in word else [0, 1, 2, 4])
        try:
            if not each.exact.truth(for_all(kind(each.graph, each.chart).has(word, num(constant)), each.chart)):
                continue
        except (OutOfReachError, NotSureError):
            continue
        met += 1
        for a, b in each.pairs():
            if word == "lipschitz":
                assert (each.at(a) - each.at(b)) ** 2 <= constant**2 * squared(a, b), each.values
            elif word == "smooth":
                slopes = [[*map(each.number, each.graph.gradient([*map(num, point)]))] for point in (a, b)]
                assert squared(*slopes) <= constant**2 * squared(a, b), each.values
            else:
                steps = [abs(x - y) for x, y in zip(a, b, strict=True)]
                gap = Fraction(constant, 8) * (sum(steps) ** 2 if word.endswith("1") else squared(a, b))
                middle = [(x + y) / 2 for x, y in zip(a, b, strict=True)]
                assert each.at(middle) <= (each.at(a) + each.at(b)) / 2 - gap, each.values
    assert met > 20 * draws


@pytest.mark.parametrize("draws", DRAWS)
def test_a_subgradient_gives_a_plane_below_the_function_on_the_set(draws):
    checked = 0
    for each in cases(draws):
        try:
            is_convex = for_all(LocalBehaviour(each.graph, each.chart).has("convex", ZERO), each.chart)
        except OutOfReachError:
            continue
        if not each.exact.truth(is_convex):
            continue
        near = [point for point in each.points if max(map(abs, point)) <= 1]
        for point in each.rng.sample(near, min(len(near), 3)):
            entries, favourite = [*map(num, point)], [num(each.rng.choice(NUMBERS)) for _ in point]
            if each.exact.truth(each.graph.has_subgradient(entries, each.shape)):
                slope, height = (
                    [*map(each.number, each.graph.subgradient(entries, each.shape, favourite))],
                    each.at(point),
                )
                for other in each.points:
                    rise = sum(g * (y - x) for g, x, y in zip(slope, point, other, strict=True))
                    assert each.at(other) >= height + rise, (each.family, each.shape, each.values)
                checked += 1
    assert checked > 50 * draws


@pytest.mark.parametrize("name", SHAPES)
def test_a_projection_is_the_nearest_point(name):
    each = Drawn(FunctionFamily.CONSTANT, name, 0)
    for point in each.rng.sample(each.everywhere, 12):
        nearest = [each.number(entry) for entry in each.shape.nearest([*map(num, point)])]
        assert each.exact.truth(each.shape.holds([*map(num, nearest)]))
        assert squared(point, nearest) <= min(squared(point, other) for other in each.points)


def test_the_choice_among_minimisers_does_not_depend_on_how_the_term_is_written():
    y, a = var("y"), var("a")
    chart = BoxShape((WIDE,)).chart(lambda: y)
    for favourite, square in product((-2, -1, 0, Fraction(1, 2), 2), (-1, 0)):
        plain, kinked = a * y**2, a * y**2 + var("nought") * app("abs", y)
        choices = [minimiser(term, chart, [num(favourite)])[0] for term in (plain, kinked)]
        exact = Exact(lambda *_: Fraction(0))
        first, second = [exact.value(put(choice, [a], [num(square)])) for choice in choices]
        assert first == second
