"""Induction on the number of rounds: be-the-leader, contraction, and bounds that simply grow with each round."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.terms import ONE, ZERO, Term, app, ascending, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.shapes import changed
from regretproof.prover.wide.theories.convexity.comparisons import (
    BY_KNOWN_FACTS,
    BY_WRITTEN_POINTS,
    Stages,
    compare,
    show,
)
from regretproof.prover.wide.theories.convexity.extremes import place_of
from regretproof.prover.wide.theories.convexity.recurrences import by_induction, recurrences
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import closed_parts, is_extreme, matched
from regretproof.prover.wide.theories.convexity.telescoping import comparators_of


def _newest_points(setting: ProofSetting, goal: Term) -> Iterator[tuple[Term, Term | None]]:
    """The end of a range along which a sequence of the goal's is given, and its last point if that is a leader."""
    for recurrence in recurrences(setting):
        if recurrence.current.name in goal.free:
            is_leader = recurrence.update.op in ("minimiser", "maximiser")
            yield recurrence.last, recurrence.at(recurrence.last + 1) if is_leader else None
            entries = [part for part in closed_parts(goal) if part.name == recurrence.current.name and part.indices]
            yield from ((entry.indices[0], None) for entry in entries[:1] if recurrence.last.free.isdisjoint(goal.free))
    for clause in setting.stating("<=", ">="):
        if [binder.op for binder in clause.binders] == ["forall", "all"] and clause.over_points:
            rounds, y = clause.binders[0], clause.over_points[0].index
            sides = sorted(clause.body.args, key=lambda side: y.name not in side.free)
            leader = (matched(sides[0], sides[1], {y.name: y}) or {}).get(y.name)
            if leader is not None and leader.name in goal.free:
                yield rounds.last, leader.replacing(rounds.index, rounds.last)
    parts = closed_parts(goal)
    for last in [part.last for part in parts if part.op == "sum" and part.wide]:
        if any(part.op == "vec" and any(last.free & each.free for each in part.indices) for part in parts):
            yield last, None


def by_their_number(setting: ProofSetting, goal: Term) -> Theorem | None:
    """Induction, with the newest leader in place of the comparator: that is how be-the-leader goes."""
    claims: list[tuple[Term, Term]] = []
    for last, leader in _newest_points(setting, goal):
        names = [part for part in subterms(last) if part.op == "var"]
        if len(names) == 1 and names[0].name in goal.free:
            others = comparators_of(Scene(setting, [goal]), goal, leader)[:1] if leader else []
            claims += [(names[0], changed(goal, partial(_swap, u, leader))) for u in others if leader]
            claims.append((names[0], goal))
    proofs = (_by_induction_on(setting, n, claim, goal, BY_WRITTEN_POINTS) for n, claim in dict.fromkeys(claims))
    return next(filter(None, proofs), None)


def _by_induction_on(setting: ProofSetting, n: Term, claim: Term, goal: Term, stages: Stages) -> Theorem | None:
    """The claim with each number up to n in place of n, and the goal from the last case."""
    if (start := next((low for low in (ONE, ZERO) if setting.holds(app(">=", n, low))), None)) is None:
        return None
    m = setting.knowledge.new_variable("m", integer=True)
    proof = by_induction(setting, app("forall", m, start, n, claim.replacing(n, m)), partial(show, stages=stages))
    last_case = proof and setting.granted(setting.knowledge.instance(proof, n))
    return last_case and compare(setting, goal, stages, [last_case])


def by_contraction(setting: ProofSetting, goal: Term) -> Theorem | None:
    """For a bound with a factor `q^n`, show that each round multiplies by at most q."""
    low, high = ascending(goal)
    for ratio, n in [part.args for part in closed_parts(high) if part.op == "^" and part.args[1].op == "var"][:1]:
        if n.integer and n.name in low.free - ratio.free and recurrences(setting):
            m = setting.knowledge.new_variable("m", integer=True)
            step = app("<=", low.replacing(n, m), ratio * low.replacing(n, m - 1))
            if each := show(setting, app("forall", m, 1, n, step)):
                return _by_induction_on(setting.knowing(each), n, goal, goal, BY_KNOWN_FACTS)
    return None


def _swap(old: Term, new: Term, part: Term) -> Term | None:
    if part.op in ("least", "greatest") and is_extreme(part) and place_of(part) is old:
        return part.body.replacing(part.index, new)
    return new if part is old else None
