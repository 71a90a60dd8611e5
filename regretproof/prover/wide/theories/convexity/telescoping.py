"""Bounds on a sum over rounds, from a bound on each round by the fall of a potential."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, ascending, conjuncts, subterms, within
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import length, square
from regretproof.prover.kernel.wide.rules import put, suppose
from regretproof.prover.search.algebra import body_at, coefficient, top_atoms
from regretproof.prover.wide.shapes import changed, total
from regretproof.prover.wide.theories.convexity.comparisons import (
    BY_KNOWN_FACTS,
    BY_WRITTEN_POINTS,
    compare,
    show,
)
from regretproof.prover.wide.theories.convexity.extremes import place_of
from regretproof.prover.wide.theories.convexity.recurrences import PointRecurrence, recurrences
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import (
    NAMES,
    SLOPES,
    closed_parts,
    is_extreme,
    key,
    linear_parts,
    times,
)
from regretproof.prover.wide.theories.convexity.sum_lemmas import ROUND, by_parts, slow_sum, telescope

_SCALAR_EFFORT = 4
_MOST_COMPARATORS = 2


@dataclass(frozen=True)
class _SumOfRounds:
    """A goal as `sum(excess for index in first..last) <= rest`."""

    index: Term
    first: Term
    last: Term
    excess: Term
    rest: list[tuple[Term, Term]]


def _has_a_sum(term: Term) -> bool:
    return (term.op == "sum" and term.wide and not term.dimension) or (
        term.op in ("+", "-", "*", "/", "neg") and any(map(_has_a_sum, term.args))
    )


def _as_a_sum(scene: Scene, goal: Term) -> _SumOfRounds | None:
    low, high = ascending(goal)
    parts = list(linear_parts(low - high, _has_a_sum))
    if not any(_has_a_sum(part) for _, part in parts):
        parts = list(linear_parts(scene.value(low - high), _has_a_sum))
    sums = [(weight, part) for weight, part in parts if part.op == "sum" and not (part.first.wide or part.last.wide)]
    if not (leading := [each for each in sums if each[1].wide]):
        return None
    scale, lead = leading[0]
    scale = -scale if scene.setting.holds(app("<", scale, 0)) else scale
    index = scene.setting.knowledge.new_variable("t", integer=True)
    alike = [(weight, part) for weight, part in sums if list(map(key, part.ends)) == list(map(key, lead.ends))]
    excess = total([times(_ratio(weight, scale), part.body.replacing(part.index, index)) for weight, part in alike])
    rest = [(-_ratio(weight, scale), part) for weight, part in parts if (weight, part) not in alike]
    return _SumOfRounds(index, *lead.ends, excess, rest)


def _ratio(weight: Term, scale: Term) -> Term:
    return weight if scale is ONE else ONE if weight is scale else weight / scale


def _summed(setting: ProofSetting, bound: _SumOfRounds, allowance: Term, potential: Term) -> Theorem | None:
    excess, index = bound.excess - allowance, (bound.index,)
    rule = put(
        telescope(), {"e": Lambda(index, excess), "P": Lambda(index, potential), "a": bound.first, "b": bound.last}
    )
    return _with_rounds_shown(setting, rule)


def _with_rounds_shown(setting: ProofSetting, rule: Theorem) -> Theorem | None:
    """The last condition is the one about a round."""
    *others, rounds = conjuncts(rule.claim.args[0])
    proofs = [show(setting, rounds, BY_WRITTEN_POINTS)]
    for part in others:
        if proofs[-1] is None:
            return None
        proof = setting.holds(part) or show(setting, part, BY_WRITTEN_POINTS)
        if proof is None and not part.wide and part.op == "forall":
            proof = setting.knowledge.only(each for each in setting.knowledge.theorems if not each.claim.wide).core(
                part, _SCALAR_EFFORT
            )
        proofs.append(proof)
    return setting.granted(rule, *filter(None, proofs)) if all(proofs) else None


def _share_of_a_round(bound: _SumOfRounds) -> Term:
    """Of the terms of the bound that are multiples of the number of rounds."""
    plain = total([times(*part) for part in bound.rest if not times(*part).wide])
    return coefficient(normal(plain), bound.last) if bound.last.op == "var" else ZERO


def _written_potential(bound: _SumOfRounds, recurrence: PointRecurrence) -> Term | None:
    """What the bound says of the first point, said of any."""
    start, current = key(recurrence.at(bound.first)), recurrence.at(bound.index)

    def moved(part: Term) -> Term | None:
        return current if part.op == current.op and key(part) is start else None

    parts = [(weight, changed(part, moved)) for weight, part in bound.rest]
    return total(kept) if (kept := [times(*part) for part in parts if bound.index.name in part[1].free]) else None


def _proximity(scene: Scene, goal: Term, bound: _SumOfRounds, recurrence: PointRecurrence) -> Term | None:
    """For mirror descent: the divergence of the comparator from the current point, over the step."""
    update, current = recurrence.update.replacing(recurrence.index, bound.index), recurrence.at(bound.index)
    if update.op != "minimiser" or not is_extreme(update):
        return None
    parts = list(linear_parts(update.body, lambda term: update.index.name in term.free))
    near = [(weight, part) for weight, part in parts if part.op != "dot" and current.name in part.free]
    steps = [weight for weight, part in parts if (weight, part) not in near]
    comparators = comparators_of(scene, goal, current)
    if not (near and len(steps) == 1 and comparators):
        return None
    return total([times(*part) for part in near]).replacing(update.index, comparators[0]) / steps[0]


class _GradientStep(NamedTuple):
    """`x[t+1]` is `x[t] - step*slope`, perhaps projected."""

    point: Term
    step: Term
    slope: Term
    limits: list[Term]  # on the square of the slope's norm


def _descent(setting: ProofSetting, recurrence: PointRecurrence, index: Term) -> _GradientStep | None:
    inside = setting.knowing(suppose(within(index, recurrence.first, recurrence.last)))
    point, update = recurrence.at(index), recurrence.update.replacing(recurrence.index, index)
    scene = Scene(inside, [update])
    scene.grow((), 2)
    moved = update.args[1] if update.op == "proj" else update
    moved = moved if moved.op not in NAMES else scene.value(moved, 1)

    def is_a_direction(term: Term) -> bool:
        return bool(term.dimension) if point.dimension else any(p.op in SLOPES for p in subterms(scene.value(term)))

    parts = [(weight, part) for weight, part in linear_parts(moved, is_a_direction) if key(part) is not key(point)]
    if len(parts) == 1 and parts[0][1].op == "sum" and update.op != "proj":  # the steps so far, added up
        scale, steps = parts[0]
        point = update.replacing(index, index - 1)
        parts = [(scale * weight, part) for weight, part in linear_parts(body_at(steps, steps.last), is_a_direction)]
        scene = Scene(setting.knowing(suppose(within(index, recurrence.first + 1, recurrence.last))), [parts[0][1]])
        scene.grow((), 1)
    if len(parts) != 1 or (step := scene.value(-parts[0][0])).wide:
        return None
    slope, limits = parts[0][1], []
    sizes = {key(scene.value(size)): power for size, power in [(length(slope), 2), (square(slope), 1)]}
    for claim in scene.facts:
        if claim.op in ("<=", ">=") and (power := sizes.get(key(scene.value(ascending(claim)[0])))):
            limits.append(ascending(claim)[1] ** power)
    if (gradient := scene.value(slope)).op in SLOPES:
        limits += [known.claim.args[1] ** 2 for known in inside.classes(gradient.args[0], "lipschitz")]
    return _GradientStep(point, step, slope, limits)


def comparators_of(scene: Scene, goal: Term, like: Term) -> list[Term]:
    """The points that stay put while the sequence moves."""
    parts = closed_parts(scene.value(ascending(goal)[0] - ascending(goal)[1]))
    found = [arg for part in parts if part.op == "call" for arg in part.args[1:]]
    found += [part for part in (*closed_parts(goal), *parts) if part.op in ("vec", "minimiser")]
    found += [
        part
        for total in parts
        if total.op == "sum"
        for call in subterms(total)
        if call.op == "call"
        for part in call.args[1:]
        if part in parts
    ]
    found += [place_of(part) for part in parts if part.op == "least" and is_extreme(part)]
    alike = [each for each in found if each.dimension is like.dimension and like.name not in each.free]
    return list(dict.fromkeys(alike))[:_MOST_COMPARATORS]


def _diameters(setting: ProofSetting, distance: Term, bound: _SumOfRounds) -> list[Term]:
    """Known bounds on the square of a distance, throughout the rounds."""
    inside = setting.knowing(suppose(within(bound.index, bound.first, bound.last)))
    scene = Scene(inside, [distance])
    scene.grow((), 1)
    found = []
    for claim in scene.facts:
        if claim.op in ("<=", ">=") and bound.index.name not in (sides := ascending(claim))[1].free:
            found += [sides[1]] if key(sides[0]) is key(distance) else []
            found += [sides[1] ** 2] if key(sides[0] ** 2) is key(distance) else []
    return list(dict.fromkeys(found))[:1]


def _by_descent(
    scene: Scene, goal: Term, bound: _SumOfRounds | None, recurrence: PointRecurrence
) -> Iterator[Theorem | None]:
    setting = scene.setting
    index = bound.index if bound else setting.knowledge.new_variable("t", integer=True)
    if (descent := _descent(setting, recurrence, index)) is None:
        return
    weight = normal(ONE / (descent.step * 2))
    for u in comparators_of(scene, goal, recurrence.current):
        distance = square(descent.point - u)
        allowances = [descent.step / 2 * limit for limit in descent.limits[:1]]
        tries = [(bound, each) for each in dict.fromkeys([*allowances, _share_of_a_round(bound)])] if bound else []
        slope = descent.slope
        if slope.op in SLOPES:
            regret = app("call", slope.args[0], descent.point) - app("call", slope.args[0], u)
            standard = _SumOfRounds(index, recurrence.first, recurrence.last, regret, [])
            if bound is None or key(bound.excess) is not key(regret):
                tries += [(standard, each) for each in allowances or [descent.step / 2 * square(slope)]]
        if slope.op in SLOPES and bound is None and index.name not in slope.args[0].free | weight.free:
            # The last point of a descent that never rises is the best, so it stands for all of them.
            idle = _SumOfRounds(index, recurrence.first, recurrence.last, ZERO, [])
            if key(app("call", slope.args[0], recurrence.at(recurrence.last + 1))) in map(key, closed_parts(goal)):
                yield _summed(setting, idle, ZERO, (index - recurrence.first) * regret + weight * distance)
        for each, allowance in tries:
            yield _summed(setting, each, allowance, weight.replacing(index, index - 1) * distance)
            for diameter in _diameters(setting, distance, each) if index.name in weight.free else ():
                sequences = {"e": each.excess - allowance, "w": weight, "P": distance}
                values = {name: Lambda((index,), term) for name, term in sequences.items()}
                rule = put(by_parts(), {**values, "B": diameter, "a": each.first, "b": each.last})
                yield _with_rounds_shown(setting, rule)


def _sums_of_rounds(scene: Scene, goal: Term) -> Iterator[Theorem | None]:
    setting, bound = scene.setting, _as_a_sum(scene, goal)
    moving = [each for each in recurrences(setting) if scene.mentions(each.current.name)]
    for recurrence in moving:
        if bound and (potential := _written_potential(bound, recurrence)):
            yield _summed(setting, bound, _share_of_a_round(bound), potential)
        if bound and (potential := _proximity(scene, goal, bound, recurrence)):
            yield _summed(setting, bound, _share_of_a_round(bound), potential)
        yield from _by_descent(scene, goal, bound, recurrence)
    if bound:
        rest = total([times(*part) for part in bound.rest])
        for allowance in dict.fromkeys([_share_of_a_round(bound), rest / (bound.last - bound.first + 1)]):
            yield _summed(setting, bound, allowance, ZERO)


def _closed_bounds(setting: ProofSetting, formula: Term) -> Iterator[Theorem]:
    """On the sums of `1/t` and `1/sqrt(t)` that the formula may hide."""
    for part in [each for each in closed_parts(formula) if each.op == "sum" and each.first is ONE]:
        plain = [each for each in subterms(body_at(part, ROUND)) if not each.wide and each.op == "/"]
        inverses = dict.fromkeys(atom for each in plain for atom in top_atoms(normal(each), "/"))
        for lemma in filter(None, map(slow_sum, inverses)):
            yield from filter(None, [setting.granted(put(lemma, {"b": part.last}))])


def by_rounds(setting: ProofSetting, goal: Term) -> Theorem | None:
    scene = Scene(setting, [goal])
    scene.grow((), 2)
    for summed in filter(None, _sums_of_rounds(scene, goal)):
        if proof := compare(setting, goal, BY_WRITTEN_POINTS, [summed, *_closed_bounds(setting, summed.claim)]):
            return proof
    return None


def _drifts(setting: ProofSetting, goal: Term) -> list[Theorem]:
    """For a vector that moves by bounded steps: how far it can get, and how far it must along a fixed vector."""
    found, index = list[Theorem | None](), setting.knowledge.new_variable("t", integer=True)
    for recurrence in recurrences(setting):
        point = recurrence.at(index)
        if not point.dimension or recurrence.update.op not in ("+", "-") or goal.free.isdisjoint(recurrence.last.free):
            continue
        scene = Scene(setting.knowing(suppose(within(index, recurrence.first, recurrence.last))), [point])
        scene.grow((), 3)
        rounds = _SumOfRounds(index, recurrence.first, recurrence.last, ZERO, [])
        for low, high in [ascending(claim) for claim in scene.facts if claim.op in ("<=", ">=") and claim.wide]:
            if (
                index.name not in high.free
                and any(part.op == "norm" for part in subterms(low))
                and index.name in low.free
            ):
                found.append(_summed(setting, rounds, high**2 if low.op == "norm" else high, square(point)))
            fixed = [part for part in subterms(high) if part.op == "vec" and index.name not in part.free]
            if index.name not in low.free and index.name in high.free and fixed:
                found.append(_summed(setting, rounds, -low, -app("dot", fixed[0], point)))
    return list(filter(None, found))


def by_drifting(setting: ProofSetting, goal: Term) -> Theorem | None:
    """The Perceptron's argument: Cauchy-Schwarz joins the two drifts."""
    bounds = _drifts(setting, goal)
    for low, high in [ascending(each.claim) for each in bounds]:
        if high.args[1].op == "neg":
            fixed, last = high.args[1].args[0].args
            reach = app("<=", (low.last - low.first + 1) * low.body, length(fixed) * length(last))
            bounds += filter(None, [compare(setting, reach, BY_KNOWN_FACTS, bounds)])
    return compare(setting, goal, BY_KNOWN_FACTS, bounds) if bounds else None
