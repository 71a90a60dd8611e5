"""What the search knows of E, Pr, Var and independence, beyond what the core finds in their lowering."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.terms import INEQUALITIES, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.theories.chance.averaging import by_averaging
from regretproof.prover.wide.theories.chance.concentration import bound_on_chances, bound_on_means, bound_on_moments
from regretproof.prover.wide.theories.chance.estimates import worked_out
from regretproof.prover.wide.theories.chance.existence import exists
from regretproof.prover.wide.theories.chance.independence import MEANS_OF_EQUALS
from regretproof.prover.wide.theories.chance.naming import unfolded
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import AVERAGES, ROUTINE, averages_in, pointwise, through_means


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    if goal.op == "exists":
        return list(filter(None, [exists(knowledge, goal.args[0])]))
    return []


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if knowledge.search.session.shallow or goal.random or not any(each.args[0].random for each in averages_in(goal)):
        return None
    if goal.op == "forall":
        proof = knowledge.for_each([goal.range], goal.body, lambda inside, body: inside.prove(body, effort))
        return proof and through_means(knowledge, goal, [proof], 0)
    if goal.op == "implies":
        return knowledge.assuming(goal.args[0], lambda inside: inside.prove(goal.args[1], effort))
    if goal.op not in (*INEQUALITIES, "=") or goal.args[0].sort is not ZERO.sort:
        return None
    # These methods have efforts of their own, so a later turn would only repeat them.
    answers, key = knowledge.search.answers, ("chance", goal, knowledge.theorems)
    if key not in answers:
        answers[key] = _relation(knowledge, goal) or _with_names_unfolded(knowledge, goal)
    return answers[key]


def _relation(knowledge: Knowledge, goal: Term) -> Theorem | None:
    methods = [worked_out, lambda *place: by_averaging(*place, ROUTINE)]
    if goal.op != "=":
        methods = [bound_on_moments, *methods, bound_on_chances, bound_on_means]
    for method in methods:
        with suppress(*MISFITS):
            if proof := method(knowledge, goal):
                return proof
    return None


def _with_names_unfolded(knowledge: Knowledge, goal: Term) -> Theorem | None:
    if (plainer := unfolded(knowledge, goal)) is goal:
        return None
    facts = [each for each in knowledge.formulas if not each.random and averages_in(each)]
    inside = knowledge.knowing(_equal_averages(knowledge, goal, *facts))
    restated = [pointwise(inside, unfolded(knowledge, each)) for each in facts]
    proof = _relation(knowledge.knowing(restated), plainer)
    return proof and pointwise(inside.knowing([proof]), goal)


def _equal_averages(knowledge: Knowledge, *formulas: Term) -> Iterator[Theorem | None]:
    """That each average is the same with its names unfolded, the innermost first."""
    for average, ranges in reversed(occurrences(*formulas)):
        if average.op in AVERAGES and unfolded(knowledge, average) is not average:
            yield (equation := knowledge.for_each(ranges, average, _equal_average))
            knowledge = knowledge.knowing([equation])


def _equal_average(knowledge: Knowledge, average: Term) -> Theorem | None:
    other = unfolded(knowledge, average)
    a, b = [indicator(each.args[0]) if each.op == "Pr" else each.args[0] for each in (average, other)]
    pairs = [(a, b), (a**2, b**2)] if average.op == "Var" else [(a, b)]
    means = [MEANS_OF_EQUALS.apply(knowledge, A=one, B=two) for one, two in pairs]
    return through_means(knowledge, app("=", average, other), means, 2) if all(means) else None
