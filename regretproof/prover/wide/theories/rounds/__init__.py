"""What the search knows of rounds. It brings a goal to one without them, which the theory of chance then has."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.terms import Term, conjunction, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.theories.rounds.clauses import clauses, throughout
from regretproof.prover.wide.theories.rounds.freezing import facts_about, frozen_proof
from regretproof.prover.wide.theories.rounds.means import existence_in
from regretproof.prover.wide.theories.rounds.settling import after_the_draw, settle
from regretproof.prover.wide.theories.rounds.steps import Rewriting, by_logic, has_rounds, remembered
from regretproof.prover.wide.theories.rounds.towers import averaged_hypotheses, collapsed, compensated, is_average


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    """That each arm which is drawn is in range, and has a positive chance."""
    found = []
    for clause in clauses(knowledge, "draw"):
        if clause.body.args[0].name in goal.free and goal.op != "member":
            with suppress(*MISFITS):
                found.append(throughout(knowledge, clause, {}, _possible_arms))
    return [each for each in found if each]


def _possible_arms(knowledge: Knowledge, draw: Theorem) -> Theorem | None:
    theorem = after_the_draw(knowledge, draw)
    return by_logic(knowledge, conjunction(theorem.claim.args[1:]), theorem) if theorem else None


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if goal.op == "known":
        return settle(knowledge, *goal.args)
    if goal.op in ("exists", "and", "forall", "surely") or not any(map(is_average, subterms(goal))):
        return None
    if not has_rounds(goal) and not any(map(has_rounds, knowledge.formulas)):
        return None
    if ("worked out", goal) in knowledge.search.answers:
        return _by_freezing(knowledge, goal, effort)
    for method in (_by_collapsing, _by_working_out, _by_freezing, _by_averaging):
        with suppress(*MISFITS):
            if theorem := method(knowledge, goal, effort):
                return theorem
    return None


def _without_rounds(knowledge: Knowledge, goal: Term, effort: int) -> Knowledge:
    """Conditional means stay only if the goal has one."""
    kept = [each for each in knowledge.theorems if not has_rounds(each.claim)]
    for clause in clauses(knowledge):
        if has_rounds(clause.theorem.claim) and clause.body.op not in ("known", "fresh", "draw"):
            is_needed = knowledge.finite is None if clause.body.op == "exists" else has_rounds(goal)
            if is_needed or not has_rounds(clause.body):
                kept.append(throughout(knowledge, clause, {}, lambda _, theorem: theorem))
    return knowledge.only([*kept, *facts(knowledge, goal, effort)])


def _by_collapsing(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    rewriting = Rewriting(knowledge, goal, is_average, collapsed)
    return rewriting.undone(knowledge.prove(rewriting.new, effort)) if rewriting.changed else None


def _by_working_out(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    rewriting = Rewriting(knowledge, goal, is_average, compensated)
    if not rewriting.changed:
        return None
    knowledge.search.answers["worked out", rewriting.new] = None
    return rewriting.undone(_without_rounds(knowledge, rewriting.new, effort).prove(rewriting.new, effort))


def _by_freezing(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    given = [
        term.args[1] for term, ranges in occurrences(goal) if term.op in CONDITIONALS and term.args[1].free <= goal.free
    ]
    for rounds in dict.fromkeys(given):
        known = [*facts_about(knowledge, goal), *existence_in(knowledge, goal)]
        if theorem := frozen_proof(knowledge, goal, rounds, known, lambda inside, frozen: inside.prove(frozen, effort)):
            return theorem
    return None


def _by_averaging(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if has_rounds(goal) or not (averaged := averaged_hypotheses(knowledge)):
        return None
    return _without_rounds(knowledge, goal, effort).knowing(averaged).prove(goal, effort)
