"""Extremes over points, and the places at which to compare them."""

from __future__ import annotations

from regretproof.logic.terms import ONE, ZERO, Term, app, fresh, subterms, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import HIGHEST, LOWEST, length
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.convexity.objectives import expansion
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import is_extreme, key, linear_parts, origin

_MOST_VERTICES = 2


def place_of(extreme: Term) -> Term:
    return app((LOWEST if extreme.op in LOWEST else HIGHEST)[1], *extreme.args)


def _variable(extreme: Term, stem: str, *beside: Term) -> Term:
    taken = extreme.free.union(extreme.body.free, *[term.free for term in beside])
    return Term(extreme.index.op, extreme.index.args, fresh(stem, taken), integer=extreme.index.integer)


def _bounds_everywhere(setting: ProofSetting, extreme: Term, name: Theorem | None) -> Theorem | None:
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


def places_in_intervals(scene: Scene) -> None:
    for place in filter(is_extreme, scene.terms("minimiser", "maximiser")):
        if place.domain.op in ("interval", "filter"):
            scene.add(scene.setting.by_law("extreme attained", place), quietly=True)


def extreme_values(scene: Scene) -> None:
    extremes(scene, ("least", "greatest", "inf", "sup"))


def extremes(scene: Scene, kinds: tuple[str, ...] = (*LOWEST, *HIGHEST)) -> None:
    for extreme in filter(is_extreme, scene.terms(*kinds)):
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


def _is_inverse(part: Term, y: Term) -> bool:
    if part.op != "/" or y.name in part.args[0].free or y.dimension:
        return False
    return key(part.args[1]) is key(part.args[1].replacing(y, ONE) * y)


def likely_places(setting: ProofSetting, extreme: Term) -> list[Term]:
    """For an explicit term: where a quadratic or `a/y + b*y` is flat, and where a linear term is extreme in a ball."""
    y, domain = extreme.index, extreme.domain
    parts = list(linear_parts(extreme.body, lambda term: y.name in term.free))
    rising = [weight for weight, part in parts if part is y]
    falling = [weight * part.args[0] / part.args[1].replacing(y, ONE) for weight, part in parts if _is_inverse(part, y)]
    if rising and falling:
        return [app("sqrt", total(falling) / total(rising))]
    tangent = expansion(setting, y, extreme.body, origin(y))
    if tangent is None or any(part.op == "grad" for part in subterms(tangent.slope)):
        return []
    if key(tangent.curvature) is not ZERO:
        return [-tangent.slope / tangent.curvature]
    slope = tangent.slope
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
