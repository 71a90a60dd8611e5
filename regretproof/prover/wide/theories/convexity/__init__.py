"""What the search knows of functions, gradients, convex sets and extremes over points."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from regretproof.logic.normal import TooLargeError
from regretproof.logic.terms import INEQUALITIES, Term, quantifiers, subterms
from regretproof.logic.wide_operators import EXPECTATIONS, SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import CLASSES
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.convexity.comparisons import (
    BY_ALL_LAWS,
    BY_WRITTEN_POINTS,
    FOR_THE_CORE,
    by_tightness,
    from_the_scene,
    show,
)
from regretproof.prover.wide.theories.convexity.conditions import by_its_meaning, derive
from regretproof.prover.wide.theories.convexity.inductions import by_contraction, by_their_number
from regretproof.prover.wide.theories.convexity.recurrences import by_induction, recurrences
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import NORMS, is_extreme
from regretproof.prover.wide.theories.convexity.telescoping import by_drifting, by_rounds

_MOST_FACTS = 24  # that are handed on to the core and the other theories
_DEAD_ENDS = (*MISFITS, TooLargeError)


@lru_cache(maxsize=20_000)
def _needs_laws(formula: Term) -> bool:
    """Whether lowering it loses something that this theory knows."""
    parts = list(subterms(formula)) if formula.wide else []
    over_points = any(
        part.op == "all" and part.domain.sort is not SET and part.domain.op != "integers" for part in parts
    )
    return over_points or any(part.op in ("fn", "region", "proj") or is_extreme(part) for part in parts)


@lru_cache(maxsize=20_000)
def _is_geometric(formula: Term) -> bool:
    return formula.wide and (_needs_laws(formula) or any(part.op in (*NORMS, "dot") for part in subterms(formula)))


def _is_ours(knowledge: Knowledge, goal: Term, effort: int) -> bool:
    if goal.op == "exists" and not (goal.args[0].op in ("grad", "subgrad") or is_extreme(goal.args[0])):
        return False
    if _is_geometric(goal):
        return True
    if goal.op not in (*INEQUALITIES, "=", "member") or not effort:
        return False
    return any(_is_geometric(each) for each in knowledge.formulas if not each.free.isdisjoint(goal.free))


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    """The goal itself if it is a combination of such instances, which is quicker to find than the core's failure."""
    if goal.op == "exists" and goal.args[0].op in EXPECTATIONS:  # perhaps at a point where a statement has them all
        with suppress(*_DEAD_ENDS):
            return list(filter(None, [ProofSetting(knowledge, derive).stated(goal)] if _needs_laws(goal) else []))
    if not _is_ours(knowledge, goal, effort):
        return []
    answers, mark = knowledge.search.answers, ("convexity", goal, knowledge.theorems)
    setting = ProofSetting(knowledge, derive)
    with suppress(*_DEAD_ENDS):
        if goal.op not in (*INEQUALITIES, "="):
            if mark not in answers:
                answers[mark] = _formula(setting, goal)
            return [proof] if (proof := answers[mark]) else []
        if mark not in answers:
            answers[mark] = _comparison(setting, goal)
        if proof := answers[mark]:
            return [proof]
        if effort and any(map(_needs_laws, knowledge.formulas)):
            scene = Scene(setting, [goal])
            scene.grow(FOR_THE_CORE, 3)
            return [each for claim, each in scene.facts.items() if claim.wide][:_MOST_FACTS]
    return []


def _formula(setting: ProofSetting, goal: Term) -> Theorem | None:
    """The wide search has already taken apart a formula that needs laws, and has failed on a part."""
    is_compound = goal.op in ("and", "all", "forall", "implies", "surely")
    if not (is_compound and _needs_laws(goal)) and (proof := show(setting, goal)):
        return proof
    moving = [each.current.name for each in recurrences(setting)]
    if goal.op != "forall" or goal.free.isdisjoint(moving) or setting.knowledge.search.session.shallow:
        return None
    return by_induction(setting, goal, show) if quantifiers(goal)[1].op != "exists" else None


def _comparison(setting: ProofSetting, goal: Term) -> Theorem | None:
    scene = Scene(setting, [goal])
    proof = from_the_scene(scene, goal, BY_WRITTEN_POINTS)
    if proof is None and goal.op in ("<=", ">=") and not setting.knowledge.search.session.shallow:
        methods = by_contraction, by_rounds, by_their_number, by_drifting
        proof = next(filter(None, (method(setting, goal) for method in methods)), None)
    return proof or from_the_scene(scene, goal, BY_ALL_LAWS[-1:]) or by_tightness(setting, goal, BY_ALL_LAWS)


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """That an explicit function is of a class: its definition is left to the core's search."""
    rule = by_its_meaning(ProofSetting(knowledge, derive), goal) if effort and goal.op in CLASSES else None
    return rule and knowledge.using(rule, effort)
