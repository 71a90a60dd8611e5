"""Points that are weighted means of others: Jensen's inequality there, and that a convex set holds them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations

from regretproof.logic.terms import ONE, Term, app, conjuncts, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import CURVED, STRONG
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.theories.convexity.gradients import spelt_out
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import Setting
from regretproof.prover.wide.theories.convexity.shapes import key, linear_parts, origin, times, total

_MEANS = ("E", "E-given")
_WEIGHTS_EFFORT = 3


def _is_vector(term: Term) -> bool:
    return term.dimension is not None


def among(points: list[Term]) -> Callable[[Term], bool]:
    """Of a product of numbers, the factor that names one of the points is the point, and the other is its weight."""
    names = {part.name for point in points for part in subterms(point) if part.name and not part.integer}
    return lambda term: not names.isdisjoint(term.free)


def mixtures_for(point: Term, is_point: Callable[[Term], bool]) -> Iterator[Term]:
    """Ways to write the point as the laws want a mixture. The weights may yet fail to add up to 1."""
    if point.op in _MEANS:
        yield point
        return
    is_point = _is_vector if point.dimension else is_point
    weights: dict[Term, list[Term]] = {}
    for weight, part in linear_parts(point, is_point):
        weights.setdefault(part, []).append(weight)
    (first, scale), *others = [(part, total(each)) for part, each in weights.items()]
    if first.op in ("sum", "sum-over") and not others and first.index.name not in scale.free:
        inside = list(linear_parts(first.body, is_point, scale))
        yield first.with_body(inside[0][0] * inside[0][1] if len(inside) == 1 else scale * first.body)
    elif others:
        yield total([weight * part for part, weight in [(first, scale), *others]])
    elif scale is not ONE:
        yield scale * first + (ONE - scale) * origin(point)


def by_mixing(setting: Setting, name: str, *terms: Term) -> Theorem | None:
    """A law about a mixture. Once all else holds, the core may search for why the weights add up to 1."""
    rule = law(name, *terms)
    conditions = conjuncts(rule.claim.args[0])
    if not all(setting.holds(part) for part in conditions if part.op != "="):
        return None
    proofs = []
    for part in conditions:
        proof = setting.holds(part)
        if proof is None and any(each.op in ("sum", "sum-over") for each in subterms(part)):
            near = [each for each in setting.knowledge.theorems if not each.claim.free.isdisjoint(part.free)]
            numerical = [each for each in near if not any(p.op in ("fn", "region") for p in subterms(each.claim))]
            proof = setting.knowledge.only(numerical).core(part, _WEIGHTS_EFFORT)
        if proof is None:
            return None
        proofs.append(proof)
    return setting.granted(rule, *proofs)


def _jensen(scene: Scene, membership: Term, mixture: Term) -> None:
    if not scene.is_new("Jensen", membership, mixture):
        return
    function, region = membership.args[0], membership.args[-1]
    if membership.op in STRONG:
        if mixture.op == "+" and all(part.op == "*" for part in mixture.args):
            (weight, x), (_, y) = [part.args for part in mixture.args]
            scene.add(spelt_out(scene.setting, membership, x, y, weight))
            return
        membership = app("convex", function, region)
    scene.add(by_mixing(scene.setting, "convex Jensen", membership, mixture))


def jensen(scene: Scene) -> None:
    for function in scene.terms("fn"):
        for known in scene.setting.classes(function, *CURVED):
            values = [term for term in scene.terms("call") if key(term.args[0]) is key(function)]
            for x in scene.arguments(function):
                for mixture in mixtures_for(scene.value(x), among(_other_points(scene, function, x))):
                    _jensen(scene, known.claim, mixture)
            for mean in scene.terms(*_MEANS):
                for value in values:
                    if value.random and not function.random and value in subterms(mean):
                        _jensen(scene, known.claim, mean.with_args((value.args[1], *mean.args[1:])))


def _other_points(scene: Scene, function: Term, x: Term) -> list[Term]:
    """Those at which the function is taken, under a sum too. Failing that, any function."""
    calls = [part for term in scene.terms("call", "sum", "sum-over") for part in subterms(term) if part.op == "call"]
    points = [call.args[1] for call in calls if call.args[0].name == function.name and key(call.args[1]) is not key(x)]
    simple = [point for point in points if point.op in ("var", "at")]
    return simple or points or [part for part in subterms(x) if part.op == "at"][-1:]


def chords(scene: Scene) -> None:
    """A point in sight may lie between two others, though it is not written as their mixture."""
    for function in scene.terms("fn"):
        for known in scene.setting.classes(function, *CURVED):
            points = scene.arguments(function)
            for x, (a, b) in [(x, ends) for x in points for ends in combinations(points, 2) if x not in ends]:
                if key(a / 2 + b / 2) is key(x):
                    _jensen(scene, known.claim, ONE / 2 * a + ONE / 2 * b)
                for low, high in ((a, b), (b, a)) if not x.dimension else ():
                    order = app("<", low, high), app("<=", low, x), app("<=", x, high)
                    if all(map(scene.setting.holds, order)):
                        _chord(scene, known.claim, low, x, high)


def _chord(scene: Scene, membership: Term, low: Term, x: Term, high: Term) -> None:
    weight = (high - x) / (high - low)
    mixture, function = times(weight, low) + (ONE - weight) * high, membership.args[0]
    scene.add(spelt_out(scene.setting, membership, low, high, weight), quietly=True)
    scene.add(
        scene.setting.by_law("congruence", app("call", function, mixture), app("call", function, x)), quietly=True
    )
