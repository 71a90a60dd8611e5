"""Proving a comparison from a scene, to which the dearer and less likely facts are added only after a failure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from regretproof.logic.terms import INEQUALITIES, Term, app, ascending
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.convexity import extremes, gradients, mixtures, norms, objectives, summing
from regretproof.prover.wide.theories.convexity.congruences import congruences
from regretproof.prover.wide.theories.convexity.scene import Law, Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import linear_parts, times

_LAYERS = 4

Stages = Sequence[Sequence[Law]]

_PLAIN: Sequence[Law] = (congruences, norms.distinct_vectors, extremes.places_in_intervals, summing.last_terms)
_CHORDS = (*_PLAIN, mixtures.jensen)
_GRADIENTS = (gradients.projections, gradients.tangents, gradients.rates_of_change)
_WRITTEN = (*_CHORDS, extremes.extremes, *_GRADIENTS, norms.dual_norms)
_TERMWISE = partial(
    summing.at_each_term, laws=(congruences, mixtures.jensen, extremes.extreme_values, *_GRADIENTS, norms.dual_norms)
)
_OPTIMAL: Sequence[Law] = (
    *_WRITTEN,
    objectives.optimality,
    objectives.explicit_gradients,
    norms.sums_of_vectors,
    norms.triangles,
    _TERMWISE,
)
_CONSTRUCTED = (
    *(gradients.unwritten_gradients, gradients.gradient_steps, gradients.steps_along_vectors),
    *(mixtures.chords, extremes.corners, norms.comparisons_of_norms),
)

BY_KNOWN_FACTS: Stages = (_PLAIN,)
BY_CHORDS: Stages = (_CHORDS, (*_CHORDS, partial(summing.at_each_term, laws=_CHORDS)))
BY_RATES: Stages = ((*_PLAIN, objectives.explicit_gradients, gradients.rates_of_change, gradients.tangents),)
BY_WRITTEN_POINTS: Stages = (_WRITTEN, _OPTIMAL)
BY_ALL_LAWS: Stages = (*BY_WRITTEN_POINTS, (*_CONSTRUCTED, *_OPTIMAL))
FOR_THE_CORE = (*_OPTIMAL, extremes.corners, mixtures.chords, gradients.unwritten_gradients)


def compare(setting: ProofSetting, goal: Term, stages: Stages, known: Sequence[Theorem] = ()) -> Theorem | None:
    return from_the_scene(Scene(setting, [goal], known), goal, stages) or by_tightness(setting, goal, stages)


def from_the_scene(scene: Scene, goal: Term, stages: Stages) -> Theorem | None:
    for laws in stages:
        scene.grow(laws, _LAYERS)
        if scene.is_new("combination", len(scene.facts)) and (proof := scene.setting.combined(goal, scene.theorems())):
            return proof
    return None


def _has_a_bound(term: Term) -> bool:
    return term.op in ("inf", "sup") or any(map(_has_a_bound, term.args))


def by_tightness(setting: ProofSetting, goal: Term, stages: Stages) -> Theorem | None:
    """To bound an infimum from below, bound its body at every point."""
    if goal.op not in ("<=", ">=", "=") or not _has_a_bound(goal):
        return None
    if goal.op == "=":
        first = compare(setting, app("<=", *goal.args), stages)
        second = first and compare(setting, app(">=", *goal.args), stages)
        return first and second and setting.restated(goal, first, second)
    low, high = ascending(goal)
    parts = list(linear_parts(high - low, _has_a_bound))
    for place, (weight, bound) in enumerate(parts):
        if bound.op in ("inf", "sup") and setting.holds(app(">" if bound.op == "inf" else "<", weight, 0)):
            rest = total([times(*part) for part in parts[:place] + parts[place + 1 :]])
            rule = law("extreme is tight", bound, -rest / weight)
            below = setting.taking_apart(rule.claim.args[0].args[-1], partial(_compare_or_hold, stages=stages))
            if tight := below and setting.granted(rule, below):
                return setting.combined(goal, [tight, *setting.plain])
    return None


def _compare_or_hold(setting: ProofSetting, goal: Term, stages: Stages) -> Theorem | None:
    return compare(setting, goal, stages) if goal.op in (*INEQUALITIES, "=", "!=") else setting.holds(goal)


def show(setting: ProofSetting, goal: Term, stages: Stages = BY_ALL_LAWS) -> Theorem | None:
    """A formula of any shape."""
    return setting.taking_apart(goal, partial(_compare_or_hold, stages=stages))
