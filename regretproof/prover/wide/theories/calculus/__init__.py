"""Derivatives, integrals and series: a closed form where there is one, and otherwise a comparison."""

from __future__ import annotations

from functools import partial

from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.places import Occurrence, occurrences
from regretproof.prover.wide.theories.calculus.comparing import comparisons
from regretproof.prover.wide.theories.calculus.values import LIMITS_TAKEN, existence, takes_a_limit, value


def limits_in(*formulas: Term) -> list[Occurrence]:
    return [each for each in occurrences(*filter(takes_a_limit, formulas)) if each.term.op in LIMITS_TAKEN]


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    is_existence = goal.op == "exists" and goal.args[0].op in LIMITS_TAKEN
    find = partial(existence if is_existence else value, effort=effort)
    known = [] if goal.op == "exists" else [each for each in knowledge.formulas if each.op != "exists"]
    found = [knowledge.for_each(each.ranges, each.term, find) for each in limits_in(goal, *known)]
    return list(filter(None, found))


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    totals = [each.term for each in limits_in(goal) if each.term.op != "diff" and not each.ranges]
    if not totals:
        return None
    informed = knowledge.knowing(value(knowledge, total, effort) for total in totals)
    for fact in filter(None, comparisons(knowledge, goal, totals, effort)):
        informed = informed.knowing([fact])
        if theorem := informed.core(goal, min(effort, 3)):
            return theorem
    return None
