"""Taking a wide goal apart, and handing each piece to the theories and the core."""

from __future__ import annotations

from contextlib import suppress

from regretproof.logic.terms import Term, conjuncts, subterms
from regretproof.logic.wide_operators import REGION, WIDE_OPERATORS
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories import THEORIES

_CORE_FIRST = 2  # rounds of the core's search, before the theories try their own methods
_LOWERED_EXACTLY = frozenset(
    ["vec", "origin", "vector", "entry", "dot", "norm", "norm-1", "norm-inf", "space", "simplex"]
    + ["set", "span", "filter", "subset", "card", "sum-over", "prod-over", "E", "Pr", "Var", "surely"]
)


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """A goal that is asked for again while it is being proved fails, so that theories may call on each other."""
    key = ("goal", goal, effort, knowledge.theorems)
    return knowledge.search.remembered(key, lambda: _prove(knowledge, goal, effort))


def _prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if theorem := knowledge.core(goal, 0):
        return theorem
    with suppress(*MISFITS):
        if theorem := _by_its_form(knowledge, goal, effort):
            return theorem
    informed = knowledge
    for theory in THEORIES:
        informed = informed.knowing(theory.facts(informed, goal, effort))
        if goal in informed.formulas:
            break
    if theorem := informed.core(goal, min(effort, _CORE_FIRST)):
        return theorem
    for theory in THEORIES:
        with suppress(*MISFITS):
            if theorem := theory.prove(knowledge, goal, effort):
                return theorem
    return informed.core(goal, effort)


def _by_its_form(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """The core takes apart what it can see, so only a goal with an unknown in it is taken apart here."""
    if goal.op == "and":
        proofs: list[Theorem] = []
        for part in conjuncts(goal):
            if (proof := knowledge.knowing(proofs).prove(part, effort)) is None:
                return None
            proofs.append(proof)
        return knowledge.only(proofs).core(goal, 0)
    if goal.op == "surely":
        proof = knowledge.prove(goal.args[0], effort)
        return knowledge.only([proof]).core(goal, 0) if proof else None
    if goal.op == "all" and goal.domain.sort is REGION:
        return knowledge.at_any_point(goal, lambda there: knowledge.prove(there, effort))
    if goal.op == "implies" and not goal.args[0].random and _has_laws(goal):
        return knowledge.assuming(goal.args[0], lambda inside: inside.prove(goal.args[1], effort))
    if goal.op == "forall" and _has_laws(goal):
        proof = knowledge.for_each([goal.range], goal.body, lambda inside, body: inside.prove(body, effort))
        return knowledge.only([proof]).core(goal, 0) if proof else None
    return None


def _has_laws(formula: Term) -> bool:
    return any(part.op not in _LOWERED_EXACTLY and part.op in WIDE_OPERATORS for part in subterms(formula))
