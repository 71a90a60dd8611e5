"""Derivatives, integrals and series: a closed form where there is one, and otherwise a comparison."""

from __future__ import annotations

from functools import partial

from regretproof.logic.terms import INEQUALITIES, Term, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.places import Occurrence, occurrences
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.calculus.comparing import comparisons
from regretproof.prover.wide.theories.calculus.values import LIMITS_TAKEN, existence, takes_a_limit, value, worth_of


def limits_in(*formulas: Term) -> list[Occurrence]:
    return [each for each in occurrences(*filter(takes_a_limit, formulas)) if each.term.op in LIMITS_TAKEN]


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    if goal.op in INEQUALITIES and {"series", "sum"} <= {part.op for part in subterms(goal)}:
        return []  # the sum is likely a part of the series, and a closed form would hide that
    is_existence = goal.op == "exists" and goal.args[0].op in LIMITS_TAKEN
    find = partial(existence if is_existence else value, effort=effort)
    given = [each.claim for each in knowledge.theorems if each.rule == "hypothesis" and goal.op != "exists"]
    found = [knowledge.for_each(each.ranges, each.term, find) for each in limits_in(goal, *given)]
    return list(filter(None, found))


def _with_values_put_in(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """A name for a value that cancels to 0 holds only rounding errors at the samples, which then seem to deny it."""
    limits = [each.term for each in limits_in(goal) if not each.ranges] if goal.op == "=" else []
    if not (values := {term: found for term in limits if (found := value(knowledge, term, effort))}):
        return None
    plain = knowledge.only(each for each in knowledge.theorems if not takes_a_limit(each.claim))
    proof = plain.core(swapped(goal, {term: worth_of(found) for term, found in values.items()}), effort)
    return proof and knowledge.only([proof, *values.values()]).core(goal, 0)


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if theorem := _with_values_put_in(knowledge, goal, effort):
        return theorem
    totals = [each.term for each in limits_in(goal) if each.term.op != "diff" and not each.ranges]
    if not totals:
        return None
    informed = knowledge
    for fact in filter(None, comparisons(knowledge, goal, totals, effort)):
        informed = informed.knowing([fact])
        if theorem := informed.core(goal, 1):
            return theorem
    if informed is knowledge:
        return None
    return informed.knowing(value(knowledge, total, effort) for total in totals).core(goal, effort)
