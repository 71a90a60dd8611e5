"""The conditions that laws ask for: that a point lies in a region, a function is of a class, or something exists."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from regretproof.logic.terms import ONE, ZERO, Term, app, conjuncts, subterms
from regretproof.logic.wide_operators import EXPECTATIONS, SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import CLASSES, HIGHEST, LOWEST, STRONG, everywhere
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.theories.convexity.comparisons import BY_CHORDS, BY_KNOWN_FACTS, BY_RATES, compare, show
from regretproof.prover.wide.theories.convexity.extremes import likely_places
from regretproof.prover.wide.theories.convexity.gradients import spelt_out
from regretproof.prover.wide.theories.convexity.mixtures import among, by_mixing, mixtures_for
from regretproof.prover.wide.theories.convexity.objectives import explicit_gradient
from regretproof.prover.wide.theories.convexity.recurrences import recurrences, throughout
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ARITHMETICAL, ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import NAMES, is_extreme, key, matched, origin

_EXISTENCE_EFFORT = 2
_SEARCH_EFFORT = 3
_MOST_CANDIDATES = 4  # for the place of an extreme


def derive(setting: ProofSetting, formula: Term) -> Theorem | None:
    match formula.op, formula.args:
        case "all" | "forall" | "implies" | "and" | "surely", _:
            return setting.taking_apart(formula, lambda inside, part: None if part is formula else inside.holds(part))
        case "member", (point, region) if region.sort is not SET:
            return _membership(setting, point, region)
        case "exists", (value,):
            return _existence(setting, value)
        case "convex_set", (region,) if region.op in ("reals", "space", "simplex", "interval"):
            return _by_dimension(setting, formula, region) or _arithmetic(setting, formula)
        case op, _ if op in CLASSES:
            return _class(setting, formula)
        case op, _ if op in ARITHMETICAL:
            return _arithmetic(setting, formula)
    return None


def _arithmetic(setting: ProofSetting, formula: Term) -> Theorem | None:
    near = [each for each in setting.plain if not each.claim.free.isdisjoint(formula.free)]
    if proof := setting.restated(formula, *near):
        return proof
    if not all(part.integer for part in subterms(formula) if part.name) or any(p.op == "/" for p in subterms(formula)):
        return compare(setting, formula, BY_KNOWN_FACTS)
    sizes = [clause.body.args[1] for clause in setting.stating("member") if clause.body.args[1].dimension]
    return setting.restated(formula, *setting.plain) or next(
        (_by_dimension(setting, formula, each) for each in sizes if each.dimension is formula.args[0]), None
    )


def _by_dimension(setting: ProofSetting, formula: Term, region: Term) -> Theorem | None:
    """What needs only that the dimension is at least 1, which any point of a region shows."""
    if proof := setting.restated(formula, *[each for each in setting.plain if each.claim.free & region.free]):
        return proof
    for clause in setting.stating("member") if region.dimension else ():
        if clause.body.args[1].dimension is region.dimension and not clause.over_points:
            indices = [
                name for each in setting.plain for name in subterms(each.claim) if name.op == "var" and name.integer
            ]
            for value in [*[binder.first for binder in clause.binders[:1] if binder.op == "forall"], *indices, ONE]:
                known = setting.instance(clause, dict.fromkeys(clause.variables, value))
                if known and (proof := setting.restated(formula, known)):
                    return proof
    return None


# Membership


def _membership(setting: ProofSetting, point: Term, region: Term) -> Theorem | None:
    goal = app("member", point, region)
    if region is everywhere(region):
        return _by_dimension(setting, goal, region)
    if region.op == "filter":
        parts = [setting.holds(app("member", point, region.domain))]
        parts += [parts[0] and setting.holds(region.body.replacing(region.index, point))]
        if all(parts):
            return setting.restated(goal, *filter(None, parts))
    if region.op in ("interval", "integers") and (proof := _arithmetic(setting, goal)):
        return proof
    if region.op == "simplex" and point.op == "vector":
        return setting.knowledge.only(setting.plain).core(goal, _SEARCH_EFFORT)
    if point.op == "proj" and (both := setting.by_law("projection", point, point)):
        return setting.restated(goal, part_of(both, both.claim.args[0]))
    if is_extreme(point) and point.op in ("minimiser", "maximiser"):
        attained = setting.by_law("extreme attained", point)
        return attained and setting.restated(goal, part_of(attained, app("member", point, point.domain)))
    if point.op == "if":
        branches = [setting.holds(app("member", each, region)) for each in point.args[1:]]
        rules = [law("congruence", app("member", each, region), goal) for each in point.args[1:]]
        known = setting.knowledge.only([*branches, *rules, *setting.plain])
        return known.core(goal, _EXISTENCE_EFFORT) if all(branches) else None
    return next(filter(None, _memberships(setting, point, region)), None)


def _memberships(setting: ProofSetting, point: Term, region: Term) -> Iterator[Theorem | None]:
    goal = app("member", point, region)
    members = [each.body.args[0] for each in setting.stating("member") if each.body.args[1].op == region.op]
    others = [each for each in members if each is not point and key(each) is key(point)]
    if point.op in NAMES:
        for clause in setting.stating("="):
            values = matched(clause.body.args[0], point, clause.variables) if not clause.over_points else None
            if values is not None and (equation := setting.instance(clause, values)) and equation.claim.op == "=":
                yield _as_its_equal(setting, goal, equation.claim.args[1], equation)
        for recurrence in recurrences(setting):
            if recurrence.current.name == point.name and point.indices and not point.indices[0].wide:
                claim = app("member", recurrence.current, region)
                universal = throughout(setting, recurrence, claim, ProofSetting.holds)
                yield universal and setting.knowing(universal).stated(goal)
    for other in others:
        yield _as_its_equal(setting, goal, other)
    for mixture in mixtures_for(point, among(members)) if point.op not in NAMES else ():
        if inside := by_mixing(setting, "mixture", mixture, region):
            yield _as_its_equal(setting.knowing(inside), goal, mixture)


def _as_its_equal(setting: ProofSetting, goal: Term, other: Term, *equations: Theorem) -> Theorem | None:
    if (known := setting.holds(app("member", other, goal.args[1]))) is None or known.claim is goal:
        return known
    equal = setting.combined(app("=", other, goal.args[0]), [*equations, *setting.plain])
    rule = equal and setting.granted(law("congruence", known.claim, goal), equal)
    return rule and setting.granted(rule, known)


# Classes of functions


def by_its_meaning(setting: ProofSetting, membership: Term) -> Theorem | None:
    """That the definition of the class implies it."""
    both_ways = setting.by_law("meaning of a class", membership)
    return both_ways and part_of(both_ways, conjuncts(both_ways.claim)[1])


def _class(setting: ProofSetting, goal: Term) -> Theorem | None:
    function, region = goal.args[0], goal.args[-1]
    stated = [each.claim for each in setting.classes(function)] if function.op == "fn" else []
    for known in stated:
        on_the_region, proof = known.with_args((*known.args[:-1], region)), None
        if on_the_region is goal and known is not goal:
            proof = setting.by_law("restriction", known, region)
        elif known.op in STRONG and goal.op == "convex":
            proof = setting.by_law("strong is convex", on_the_region)
        if proof:
            return proof
    if (rule := by_its_meaning(setting, goal)) is None:
        return None
    stages = BY_CHORDS if goal.op not in ("lipschitz", "smooth") else BY_RATES
    spelt = show(setting, rule.claim.args[0], stages)
    return spelt and setting.granted(rule, spelt)


# Existence


def _existence(setting: ProofSetting, value: Term) -> Theorem | None:
    if value.op == "grad":
        classes = setting.classes(value.args[0], "smooth", "differentiable") if value.args[0].op == "fn" else []
        if proof := next(filter(None, (spelt_out(setting, known.claim, value.args[1]) for known in classes)), None):
            return proof
        found = explicit_gradient(setting, value)
        return found and part_of(found, app("exists", value))
    if value.op == "subgrad":
        return setting.by_law("subgradient exists", value)
    if is_extreme(value):
        return next(filter(None, _extreme_exists(setting, value)), None)
    return setting.knowledge.prove(app("exists", value), _EXISTENCE_EFFORT) if value.op in EXPECTATIONS else None


def _extreme_exists(setting: ProofSetting, extreme: Term) -> Iterator[Theorem | None]:
    goal, kinds = app("exists", extreme), LOWEST if extreme.op in LOWEST else HIGHEST
    for sibling in [app(op, *extreme.args) for op in kinds[:2]]:
        if sibling is not extreme and (known := setting.stated(app("exists", sibling))):
            attained = setting.granted(law("extreme attained", sibling), known)
            yield attained and part_of(attained, goal)
    region = extreme.domain
    likely = likely_places(setting, extreme)
    guesses = [*likely, origin(region)]
    if region.op == "interval":
        guesses += [end for end in region.args if not any(part.op == "infinity" for part in subterms(end))]
    scene = Scene(setting, [extreme, *setting.knowledge.formulas])
    points = [each for each in [*guesses, *scene.points(region), ONE] if each.dimension is region.dimension]
    for v in islice((each for each in dict.fromkeys(points) if scene.lies_in(each, region)), _MOST_CANDIDATES):
        levels = [extreme.body.replacing(extreme.index, v), *([ZERO] if extreme.op == kinds[2] else [])]
        for level in levels:
            yield setting.by_law("extreme exists", extreme, v, level)
    for v in likely:
        rule = law("extreme exists", extreme, v, extreme.body.replacing(extreme.index, v))
        yield setting.knowledge.using(rule, _SEARCH_EFFORT)
