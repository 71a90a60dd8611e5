"""Terms in a point, taken apart: the gradient of an explicit one, and what holds where one is least."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from regretproof.logic.terms import INEQUALITIES, ONE, ZERO, Term, app, ascending, fresh, num, substitute
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import (
    STRONG,
    everywhere,
    point_named,
    square,
)
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.clauses import KnownClause
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.convexity.gradients import tangents
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import SLOPES, key, linear_parts, matched, origin, times


class _SplitObjective(NamedTuple):
    """A term in y, as a differentiable part and a part that should be convex."""

    y: Term
    smooth: list[tuple[Term, Term]]
    rest: list[tuple[Term, Term]]

    def function(self, parts: list[tuple[Term, Term]]) -> Term:
        return app("lambda", self.y, everywhere(self.y), total([times(*part) for part in parts]))


def _classes_in(setting: ProofSetting, part: Term, y: Term, *operators: str) -> list[Term]:
    """What is stated of f, for `f(y)` or a sum of `f[t](y)`. Under the sum it may still mention t."""
    if part.op == "call" and part.args[1:] == (y,):
        return [known.claim for known in setting.classes(part.args[0], *operators)]
    if part.op != "sum" or part.body.op != "call" or part.first.random or part.last.random:
        return []
    inside, index = setting.at_any_index(*part.ends)
    found = _classes_in(inside, part.body.replacing(part.index, index), y, *operators)
    return [substitute(claim, {index.name: part.index}) for claim in found]


def _objective(setting: ProofSetting, y: Term, body: Term) -> _SplitObjective:
    objective = _SplitObjective(y, [], [])
    for weight, part in linear_parts(setting.unfolded(body), lambda term: y.name in term.free):
        is_smooth = _classes_in(setting, part, y, "smooth", "differentiable")
        (objective.smooth if is_smooth else objective.rest).append((weight, part))
    return objective


def _convexity(setting: ProofSetting, objective: _SplitObjective, region: Term) -> Term:
    """The class that the second part should have, with the moduli of its terms added up."""
    moduli: dict[str, list[Term]] = {op: [] for op in STRONG}
    for weight, part in objective.rest:
        for claim in _classes_in(setting, part, objective.y, *STRONG)[:1]:
            if len(objective.rest) == 1 and weight is ONE and part.op == "call":
                return claim.with_args((*claim.args[:-1], region))
            moduli[claim.op].append(weight * (part.with_body(claim.args[1]) if part.op == "sum" else claim.args[1]))
        if _centred(part, objective.y) is not None:
            moduli["strongly_convex"].append(weight * 2)
        if part.op == "sum" and _centred(part.body, objective.y) is not None:
            moduli["strongly_convex"].append(weight * part.with_body(num(2)))
    function = objective.function(objective.rest)
    strong = [app(op, function, total(parts), region) for op, parts in moduli.items() if parts]
    return strong[-1] if strong else app("convex", function, region)


def _centred(part: Term, y: Term) -> Term | None:
    """The `y - a` of `norm(y - a)^2` or `norm(a - y)^2`."""
    if part.op != "^" or part.args[1].value != 2 or (part.args[0].op == "norm") != bool(y.dimension):
        return None
    inside = part.args[0].args[0] if y.dimension else part.args[0]
    return next((each for each in (inside, -inside) if key(each - each.replacing(y, y * 0)) is key(y)), None)


class Expansion(NamedTuple):
    """A guess at a term's gradient at a point, and at the smoothness constant."""

    slope: Term
    curvature: Term


def expansion(setting: ProofSetting, y: Term, body: Term, x: Term) -> Expansion | None:
    """Of a combination of linear terms, their squares and differentiable functions."""
    slopes, curvatures = [origin(y)], []
    for weight, part in linear_parts(setting.unfolded(body), lambda term: y.name in term.free):
        if y.name not in part.free:
            continue
        if (own := _expansion_of_a_part(setting, y, part, x)) is None:
            return None
        slopes.append(times(weight, own.slope))
        curvatures.append(times(weight, own.curvature))
    return Expansion(total(slopes[1:] or slopes), total(curvatures))


def _expansion_of_a_part(setting: ProofSetting, y: Term, part: Term, x: Term) -> Expansion | None:
    if part is y:
        return Expansion(ONE, ZERO)
    if (offset := _centred(part, y)) is not None:
        return Expansion(offset.replacing(y, x) * 2, num(2))
    if part.op == "call" and (classes := _classes_in(setting, part, y, "smooth", "differentiable")):
        return Expansion(app("grad", part.args[0], x), classes[0].args[1] if classes[0].op == "smooth" else ZERO)
    if part.op == "dot" and sum(y.name in arg.free for arg in part.args) == 1:
        moving, fixed = sorted(part.args, key=lambda arg: y.name not in arg.free)
        scales = [weight for weight, each in linear_parts(moving, lambda term: bool(term.dimension)) if each is y]
        return Expansion(times(total(scales), fixed), ZERO)
    if part.op == "sum" and part.index.name not in x.free and (each := expansion(setting, y, part.body, x)):
        return Expansion(part.with_body(each.slope), part.with_body(each.curvature))
    if part.op == "^" and part.args[1].value == 2:
        line = expansion(setting, y, part.args[0], x)
        if line and key(line.curvature) is ZERO:
            return Expansion(part.args[0].replacing(y, x) * 2 * line.slope, square(line.slope) * 2)
    return None


def _definition(setting: ProofSetting, slope: Term) -> tuple[Term, Term] | None:
    """A variable, and the value there of the function whose gradient this is, if an equation gives it."""
    y = point_named(fresh("z'", slope.free), slope)
    body = setting.definition(app("call", slope.args[0], y))
    return (y, body) if body is not None else None


def explicit_gradient(setting: ProofSetting, slope: Term) -> Theorem | None:
    """That it exists and what it is, for a defined function that stays within a parabola of its tangent."""
    defined = _definition(setting, slope)
    if not (tangent := defined and expansion(setting, *defined, slope.args[1])):
        return None
    rule = law("gradient by squeezing", slope, tangent.slope, tangent.curvature / 2)
    squeezed = setting.taking_apart(rule.claim.args[0].args[-1], _by_tangents)
    return squeezed and setting.granted(rule, squeezed)


def _by_tangents(setting: ProofSetting, goal: Term) -> Theorem | None:
    scene = Scene(setting, [goal])
    scene.grow([tangents], 2)
    return setting.combined(goal, scene.theorems())


def explicit_gradients(scene: Scene) -> None:
    """Where the definition does not give the gradient outright, the laws pin it down at a point one step away."""
    setting = scene.setting
    for slope in scene.terms(*SLOPES):
        defined = _definition(setting, slope) if scene.is_new("explicit", slope) else None
        if not (tangent := defined and expansion(setting, *defined, slope.args[1])):
            continue
        (y, body), (function, x, *_) = defined, slope.args
        if slope.op == "subgrad":
            scene.notice(app("call", function, x + (slope - tangent.slope) / _step_divisor(tangent)))
        elif found := explicit_gradient(setting, slope):
            scene.add(found)
        else:
            objective = _objective(setting, y, body - app("call", function, y))
            membership = _convexity(setting, objective, everywhere(y))
            v = x + (slope - tangent.slope)
            scene.add(setting.by_law("optimality", membership, objective.function(objective.smooth), x, v))


def _step_divisor(tangent: Expansion) -> Term:
    return ONE if key(tangent.curvature) is ZERO else tangent.curvature


def _minimisers(scene: Scene, clause: KnownClause) -> Iterator[tuple[Term, Term]]:
    """If the clause says that a term in its variable is least at some point: that term, and the point."""
    y, (low, high) = clause.over_points[0].index, ascending(clause.body)
    if (y.name in low.free) == (y.name in high.free):
        return
    level, body = (low, high) if y.name in high.free else (high, low)
    objective = body if body is high else -body
    if (values := matched(body, level, clause.variables)) and y.name in values:
        yield objective, values[y.name]
        return
    for x in scene.points(clause.over_points[0].domain):
        if key(scene.value(body.replacing(y, x))) is key(scene.value(level)):
            yield objective, x


def optimality(scene: Scene) -> None:
    setting = scene.setting
    for clause in list(scene.over_points):
        if len(clause.variables) != 1 or clause.body.op not in INEQUALITIES or clause.body.random:
            continue
        y, region = clause.over_points[0].index, clause.over_points[0].domain
        for body, x in _minimisers(scene, clause) if not y.integer else ():
            free_y = point_named(fresh("z'", body.free | x.free), y)
            objective = _objective(setting, free_y, body.replacing(y, free_y))
            membership = _convexity(setting, objective, region)
            if not objective.smooth and membership.op not in STRONG:
                continue
            points = scene.points(region)
            tangent = expansion(setting, free_y, body.replacing(y, free_y), x) if region is everywhere(region) else None
            if tangent and scene.is_new("downhill", clause):
                points.append(x - tangent.slope / (membership.args[1] if membership.op in STRONG else ONE))
            for v in points:
                if key(scene.value(v)) is not key(scene.value(x)) and scene.is_new(
                    "optimality", clause, key(x), key(v)
                ):
                    rule = law("optimality", membership, objective.function(objective.smooth), x, v)
                    scene.add(scene.with_clause(clause).granted(rule))
