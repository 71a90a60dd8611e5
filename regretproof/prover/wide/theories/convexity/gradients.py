"""The laws of gradients, of Lipschitz functions and of projections, at the points in sight."""

from __future__ import annotations

from itertools import combinations, permutations

from regretproof.logic.terms import ONE, ZERO, Term, app, conjuncts, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import CURVED, STRONG, everywhere, inner, square
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting, clauses_of
from regretproof.prover.wide.theories.convexity.shapes import SLOPES, key

_MOST_SLOPES = 4  # of one function


def spelt_out(setting: ProofSetting, membership: Term, *points: Term, part: int = 0) -> Theorem | None:
    """What a function's class says at these points. That of a smooth function has two parts."""
    both_ways = setting.by_law("meaning of a class", membership)
    universal = both_ways and setting.granted(part_of(both_ways, conjuncts(both_ways.claim)[0]))
    if universal is None:
        return None
    clause = clauses_of(universal)[part]
    return setting.instance(clause, dict(zip(clause.variables, points, strict=True)))


def _slopes(scene: Scene, function: Term) -> list[Term]:
    return [slope for slope in scene.terms(*SLOPES) if key(slope.args[0]) is key(function)][:_MOST_SLOPES]


def _tangent(scene: Scene, membership: Term, slope: Term, y: Term, quietly: bool = False) -> None:
    if key(y) is key(slope.args[1]) or not scene.is_new("tangent", membership, slope, key(y)):
        return
    region = membership.args[-1]
    if slope.op == "subgrad" and region is everywhere(y):
        region = slope.args[2]
    stated = membership.with_args((slope.args[0], *membership.args[1:-1], region))
    scene.add(scene.setting.by_law("tangent", stated, slope, y), quietly)


def tangents(scene: Scene) -> None:
    for function in scene.terms("fn"):
        for known in scene.setting.classes(function, *CURVED, "smooth") if _slopes(scene, function) else ():
            for slope in _slopes(scene, function):
                for y in scene.arguments(function):
                    _tangent(scene, known.claim, slope, y)


def rates_of_change(scene: Scene) -> None:
    """What a Lipschitz constant says of two values or of a gradient, and a smoothness constant of two gradients."""
    setting = scene.setting
    for function in scene.terms("fn"):
        for known in setting.classes(function, "lipschitz", "smooth"):
            slopes = _slopes(scene, function)
            if is_smooth := known.claim.op == "smooth":
                points = [slope.args[1] for slope in slopes]
            else:
                points = scene.arguments(function)
                for slope in slopes:
                    if scene.is_new("slope bound", known.claim, slope):
                        stated = known.claim.with_args((slope.args[0], *known.claim.args[1:]))
                        scene.add(setting.by_law("slope bound", stated, slope))
            for x, y in combinations(points, 2):
                if scene.is_new("rate", known.claim, key(x), key(y)):
                    scene.add(spelt_out(setting, known.claim, x, y, part=is_smooth), quietly=True)


def projections(scene: Scene) -> None:
    for nearest in scene.terms("proj"):
        for y in scene.points(nearest.args[0]):
            if key(scene.value(y)) is not key(nearest) and scene.is_new("obtuse", nearest, key(y)):
                both = scene.setting.by_law("projection", nearest, y)
                scene.add(both and scene.setting.granted(part_of(both, both.claim.args[1])))


def unwritten_gradients(scene: Scene) -> None:
    """Bring into sight the gradients of a function that has them, where only its values are written."""
    for clause in scene.setting.stating("smooth", "lipschitz") if not scene.terms("call", *SLOPES) else ():
        function, constant, region = clause.body.args
        if not clause.variables and region is everywhere(region) and any(map(scene.mentions, constant.free)):
            entry = var("i", integer=True)
            for level in (ZERO, ONE):  # to compare the constants of its classes, any two points will do
                point = app("vector", entry, app("span", 1, *region.args), level) if region.args else level
                scene.notice(app("call", function, point))
    for function in [each for each in scene.terms("fn") if not _slopes(scene, each)]:
        points = scene.arguments(function)
        points = [x for x in points if not x.random] or points
        is_smooth = scene.setting.classes(function, "smooth", "differentiable")
        regions = [known.claim.args[-1] for known in scene.setting.classes(function, *STRONG)]
        for x in points[:_MOST_SLOPES]:
            if is_smooth:
                scene.notice(app("grad", function, x))
            elif everywhere(x) in regions:
                scene.notice(app("subgrad", function, x, everywhere(x)))


def gradient_steps(scene: Scene) -> None:
    """The points that lectures construct: one step downhill, and the step by which co-coercivity is shown."""
    setting = scene.setting
    for function in scene.terms("fn"):
        slopes = [slope for slope in _slopes(scene, function) if scene.is_new("step", slope)]
        curved = [known.claim for known in setting.classes(function, "convex", *STRONG)]
        for smooth in [known.claim for known in setting.classes(function, "smooth")]:
            for slope in slopes:
                _tangent(scene, smooth, slope, slope.args[1] - slope / smooth.args[1])
            for one, other in permutations(slopes, 2) if curved else ():
                scene.add(_interpolation(setting, smooth, one, other), quietly=True)


def _interpolation(setting: ProofSetting, smooth: Term, one: Term, other: Term) -> Theorem | None:
    """A convex smooth function lies above its tangent by a multiple of the squared change of its gradient."""
    (function, x), y, constant = other.args[:2], one.args[1], smooth.args[1]
    point, space = y - (one - other) / constant, everywhere(x)
    above = setting.by_law("tangent", smooth, one, point)
    below = above and setting.by_law("tangent", app("convex", function, space), other, point)
    line = app("call", function, x) + inner(other, y - x) + square(one - other) / (constant * 2)
    goal = app("<=", line, app("call", function, y))
    return above and below and setting.combined(goal, [above, below, *setting.plain])


def steps_along_vectors(scene: Scene) -> None:
    """What holds at every point of space is also taken at 0 and at the negatives, as in `dot(a, y) <= 0`."""
    for clause in scene.over_points:
        region = clause.over_points[0].domain
        if len(clause.over_points) == 1 and region.op == "space" and scene.is_new("steps", clause):
            factors = [arg for term in scene.terms("dot", "norm", *SLOPES) for arg in term.args if arg.dimension]
            vectors = [each for each in (*scene.terms("vec", *SLOPES), *factors) if each.dimension is region.dimension]
            for vector in list(dict.fromkeys(vectors))[:_MOST_SLOPES]:
                scene.take_at(clause, vector)
                scene.take_at(clause, -vector)
            scene.take_at(clause, app("origin", region.args[0]))
