"""Points that are weighted means of others: Jensen's inequality there, and that a convex set holds them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, permutations

from regretproof.logic.terms import ONE, Term, app, conjuncts, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import CURVED, STRONG
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.shapes import binds, total
from regretproof.prover.wide.theories.convexity.gradients import spelt_out
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import NAMES, closed_parts, key, linear_parts, origin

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


def _by_search(setting: ProofSetting, formula: Term, *known: Theorem) -> Theorem | None:
    """A condition on weights, for which the core may search among the facts about numbers."""
    if proof := setting.holds(formula):
        return proof
    if not any(part.op in ("sum", "sum-over", "card", "if") for part in subterms(formula)):
        return None
    near = [each for each in setting.knowledge.theorems if not each.claim.free.isdisjoint(formula.free)]
    numerical = [each for each in near if not any(part.op in ("fn", "region") for part in subterms(each.claim))]
    return setting.knowledge.only([*numerical, *known]).core(formula, _WEIGHTS_EFFORT)


def by_mixing(setting: ProofSetting, name: str, *terms: Term) -> Theorem | None:
    """A law about a mixture. Its points are checked before its weights, which cost more."""
    rule = law(name, *terms)
    conditions = conjuncts(rule.claim.args[0])
    placing = [part.with_body(conjuncts(part.body)[-1]) if binds(part) else part for part in conditions]
    proofs: list[Theorem] = []
    for part in [each for each in placing if each.op not in ("=", ">=")]:
        if (proof := setting.holds(part)) is None:
            return None
        proofs.append(proof)
    for part in conditions:
        if (proof := _by_search(setting, part, *proofs)) is None:
            return None
        proofs.append(proof)
    return setting.granted(rule, *proofs)


def _jensen(scene: Scene, membership: Term, mixture: Term) -> None:
    if not scene.is_new("Jensen", membership, mixture):
        return
    function, region = membership.args[0], membership.args[-1]
    if membership.op in STRONG:
        if mixture.op == "+" and all(part.op == "*" for part in mixture.args):
            (weight, x), (rest, y) = [part.args for part in mixture.args]
            scene.add(spelt_out(scene.setting, membership, x, y, weight) if key(weight + rest) is ONE else None)
            return
        membership = app("convex", function, region)
    scene.add(by_mixing(scene.setting, "convex Jensen", membership, mixture))


def jensen(scene: Scene) -> None:
    for function in scene.terms("fn"):
        for known in scene.setting.classes(function, *CURVED):
            for mixture in [*_written_mixtures(scene, function), *_means_of_arguments(scene, function)]:
                _jensen(scene, known.claim, mixture)
                if mixture.op == "sum-over" or (mixture.op in _MEANS and mixture.args[0].op not in NAMES):
                    _as_a_written_point(scene, function, mixture)


def _written_mixtures(scene: Scene, function: Term) -> Iterator[Term]:
    points = scene.arguments(function)
    for x in points:
        is_point = among(_other_points(scene, function, x))
        yield from mixtures_for(scene.value(x, 1) if x.op in NAMES else x, is_point)
        yield from _through_an_affine_map(x, points)


def _means_of_arguments(scene: Scene, function: Term) -> Iterator[Term]:
    """`E(X)`, where `f(X)` stands under an expectation."""
    values = [term for term in scene.terms("call") if term.random and key(term.args[0]) is key(function)]
    for mean in scene.terms(*_MEANS) if not function.random else ():
        yield from (mean.with_args((value.args[1], *mean.args[1:])) for value in values if value in subterms(mean))


def _as_a_written_point(scene: Scene, function: Term, centre: Term) -> None:
    """A mean such as `E(x + Z)` may equal a point in sight, for a reason that only the core's search finds."""
    setting, means = scene.setting, [each for each in scene.equations() if each.claim.args[0].op in _MEANS]
    others = [x for x in scene.arguments(function) if x.random == centre.random and key(x) is not key(centre)]
    for x in [each for each in others if each.free <= centre.free and scene.is_new(each, centre)]:
        if equal := setting.knowledge.only([*means, *setting.plain]).core(app("=", centre, x), _WEIGHTS_EFFORT):
            rule = law("congruence", app("call", function, centre), app("call", function, x))
            scene.add(setting.granted(rule, equal))


def _through_an_affine_map(x: Term, points: list[Term]) -> Iterator[Term]:
    """A mixture of two other points may be hidden, as in `dot(s*v + (1 - s)*w, a) + b`."""
    weights = [part.args[1] for part in closed_parts(x) if part.op == "-" and part.args[0] is ONE]
    for weight in weights[:1]:
        for a, b in permutations([each for each in points if each is not x], 2):
            if key(mixture := weight * a + (ONE - weight) * b) is key(x):
                yield mixture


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
                    order = app("<=", low, x), app("<=", x, high)
                    if all(map(scene.setting.holds, order)):
                        _chord(scene, known.claim, low, x, high)


def _chord(scene: Scene, membership: Term, low: Term, x: Term, high: Term) -> None:
    if not scene.is_new("chord", membership, low, x, high):
        return
    setting, weight = scene.setting, (high - x) / (high - low)
    if not setting.holds(app("<", low, high)):
        weight = app("if", app("<", low, high), weight, 1)
    mixture, function = weight * low + (ONE - weight) * high, membership.args[0]
    needs = app("member", weight, app("interval", 0, 1)), app("=", mixture, x)
    order = [setting.holds(app("<=", *pair)) for pair in ((low, x), (x, high))]
    for need in needs:
        if (
            proof := setting.holds(need) or setting.knowledge.only([*order, *setting.plain]).core(need, _WEIGHTS_EFFORT)
        ) is None:
            return
        setting = setting.knowing(proof)
    values = [app("call", function, point) for point in (mixture, x)]
    scene.add(setting.holds(needs[0]), quietly=True)
    scene.add(spelt_out(setting, membership, low, high, weight), quietly=True)
    scene.add(setting.by_law("congruence", *values), quietly=True)
