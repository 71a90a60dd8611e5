"""Extremes over points, and what more holds at a minimiser: the optimality condition and quadratic growth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from regretproof.logic.terms import INEQUALITIES, ONE, Term, app, ascending, fresh, substitute, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import HIGHEST, LOWEST, STRONG, everywhere, length, point_named
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import Clause, Setting
from regretproof.prover.wide.theories.convexity.shapes import (
    is_extreme,
    key,
    linear_parts,
    matched,
    origin,
    times,
    total,
)

_MOST_VERTICES = 2


def place_of(extreme: Term) -> Term:
    return app((LOWEST if extreme.op in LOWEST else HIGHEST)[1], *extreme.args)


def _variable(extreme: Term, stem: str, *beside: Term) -> Term:
    taken = extreme.free.union(extreme.body.free, *[term.free for term in beside])
    return Term(extreme.index.op, extreme.index.args, fresh(stem, taken), integer=extreme.index.integer)


def _bounds_everywhere(setting: Setting, extreme: Term, name: Theorem | None) -> Theorem | None:
    """For a minimiser, `f(it) <= f(y) for y in K`, under its name if it has one."""
    if (exists := setting.holds(app("exists", extreme))) is None:
        return None
    y = _variable(extreme, "y'", *([name.claim] if name else []))
    universal = app("all", y, extreme.domain, law("extreme bounds", extreme, y).claim.args[1])
    rule = law("witness", universal)
    there = setting.restated(
        rule.claim.args[0], exists, law("extreme bounds", extreme, app("witness", *universal.args))
    )
    if there is None or name is None:
        return there and detach(rule, there)
    x, (named, _) = _variable(extreme, "x'", y), name.claim.args
    shape = universal.with_body(universal.body.with_args([extreme.body.replacing(extreme.index, at) for at in (x, y)]))
    equal = setting.restated(app("=", extreme, named), name)
    renaming = equal and setting.knowing(equal).by_law("equals for equals", x, shape, extreme, named)
    return (renaming and setting.granted(renaming, detach(rule, there))) or detach(rule, there)


def extremes(scene: Scene) -> None:
    for extreme in filter(is_extreme, scene.terms(*LOWEST, *HIGHEST)):
        if not scene.is_new("extreme", extreme):
            continue
        if extreme.op in ("least", "greatest"):
            scene.add(scene.setting.by_law("extreme attained", extreme), quietly=True)
            scene.notice(extreme.body.replacing(extreme.index, place_of(extreme)))
            scene.notice(place_of(extreme))
            extreme = place_of(extreme)
            if not scene.is_new("extreme", extreme):
                continue
        names = scene.names_of(extreme) if extreme is place_of(extreme) else []
        scene.add(_bounds_everywhere(scene.setting, extreme, names[0] if names else None))


class _Objective(NamedTuple):
    """A term in y, as a differentiable part and a part that should be convex."""

    y: Term
    smooth: list[tuple[Term, Term]]
    rest: list[tuple[Term, Term]]

    def function(self, parts: list[tuple[Term, Term]]) -> Term:
        return app("lambda", self.y, everywhere(self.y), total([times(*part) for part in parts]))


def _classes_in(setting: Setting, part: Term, y: Term, *operators: str) -> list[Term]:
    """What is stated of f, for `f(y)` or a sum of `f[t](y)`. Under the sum it may still mention t."""
    if part.op == "call" and part.args[1:] == (y,):
        return [known.claim for known in setting.classes(part.args[0], *operators)]
    if part.op != "sum" or part.body.op != "call" or part.first.random or part.last.random:
        return []
    inside, index = setting.at_any_index(*part.ends)
    found = _classes_in(inside, part.body.replacing(part.index, index), y, *operators)
    return [substitute(claim, {index.name: part.index}) for claim in found]


def _objective(setting: Setting, y: Term, body: Term) -> _Objective:
    objective = _Objective(y, [], [])
    for weight, part in linear_parts(setting.unfolded(body), lambda term: y.name in term.free):
        is_smooth = _classes_in(setting, part, y, "smooth", "differentiable")
        (objective.smooth if is_smooth else objective.rest).append((weight, part))
    return objective


def _convexity(setting: Setting, objective: _Objective, region: Term) -> Term:
    """The class that the second part should have, with the moduli of its terms added up."""
    moduli: dict[str, list[Term]] = {op: [] for op in STRONG}
    for weight, part in objective.rest:
        for claim in _classes_in(setting, part, objective.y, *STRONG)[:1]:
            if len(objective.rest) == 1 and weight is ONE and part.op == "call":
                return claim.with_args((*claim.args[:-1], region))
            moduli[claim.op].append(weight * (part.with_body(claim.args[1]) if part.op == "sum" else claim.args[1]))
        if _centred(part, objective.y) is not None:
            moduli["strongly_convex"].append(weight * 2)
    function = objective.function(objective.rest)
    strong = [app(op, function, total(parts), region) for op, parts in moduli.items() if parts]
    return strong[-1] if strong else app("convex", function, region)


def _centred(part: Term, y: Term) -> Term | None:
    """The `y - a` of `norm(y - a)^2` or `norm(a - y)^2`."""
    if part.op != "^" or part.args[1].value != 2 or (part.args[0].op == "norm") != bool(y.dimension):
        return None
    inside = part.args[0].args[0] if y.dimension else part.args[0]
    return next((each for each in (inside, -inside) if key(each - each.replacing(y, y * 0)) is key(y)), None)


def _gradient(objective: _Objective, x: Term) -> Term | None:
    """Where it can be written down. It only suggests a point at which to compare."""
    y, slopes = objective.y, []
    for weight, part in [*objective.smooth, *objective.rest]:
        if (weight, part) in objective.smooth and part.op == "call":
            slopes.append(weight * app("grad", part.args[0], x))
        elif (offset := _centred(part, y)) is not None:
            slopes.append(weight * 2 * offset.replacing(y, x))
        elif part.op == "dot" and sum(y.name in arg.free for arg in part.args) == 1:
            slopes.append(weight * next(arg for arg in part.args if y.name not in arg.free))
        elif part is y:
            slopes.append(weight)
        elif y.name in part.free:
            return None
    return total(slopes) if slopes else None


def likely_places(setting: Setting, extreme: Term) -> list[Term]:
    """For an explicit term: where a quadratic is flat, and where a linear term is extreme in a ball."""
    y, domain = extreme.index, extreme.domain
    objective = _objective(setting, y, extreme.body)
    curvature = [weight * 2 for weight, part in objective.rest if _centred(part, y) is not None]
    slope = _gradient(objective, origin(y))
    if slope is None or objective.smooth:
        return []
    if curvature:
        return [-slope / total(curvature)]
    if domain.op != "filter" or domain.body.op != "<=" or domain.body.args[0] is not length(domain.index):
        return []
    radius = domain.body.args[1]
    return [(-radius if extreme.op in LOWEST else radius) / length(slope) * slope]


def corners(scene: Scene) -> None:
    """Compare an extreme with the value at a likely place, and what holds on the simplex with that at a vertex."""
    for extreme in filter(is_extreme, scene.terms(*LOWEST, *HIGHEST)):
        for place in likely_places(scene.setting, extreme) if scene.is_new("likely", extreme) else ():
            for clause in scene.over_points:
                if [binder.domain for binder in clause.over_points] == [extreme.domain]:
                    scene.take_at(clause, place)
    indices = [app("arg" + each.op[3:], *each.args) for each in scene.terms("bigmin", "bigmax")]
    indices += [entry.args[-1] for entry in scene.terms("at") if entry.args[-1].op == "var"]
    for clause in scene.over_points:
        region = clause.over_points[0].domain
        for index in indices[:_MOST_VERTICES] if len(clause.over_points) == 1 and region.op == "simplex" else ():
            entry = var(fresh("i", index.free), integer=True)
            scene.take_at(
                clause, app("vector", entry, app("span", 1, *region.args), app("if", app("=", entry, index), 1, 0))
            )


def _minimisers(scene: Scene, clause: Clause) -> Iterator[tuple[Term, Term]]:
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
            if region is everywhere(region) and scene.is_new("downhill", clause) and (slope := _gradient(objective, x)):
                points.append(
                    x - slope if objective.smooth and membership.op not in STRONG else x - slope / membership.args[1]
                )
            for v in points:
                if key(scene.value(v)) is not key(scene.value(x)) and scene.is_new(
                    "optimality", clause, key(x), key(v)
                ):
                    rule = law("optimality", membership, objective.function(objective.smooth), x, v)
                    scene.add(scene.with_clause(clause).granted(rule))
