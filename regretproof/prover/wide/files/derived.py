"""Small steps of logic, made from the kernel's wide rules."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.terms import TRUE, Term, app, conjunction, within
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import (
    as_a_whole,
    detach,
    draw_if_lawful,
    for_every,
    law,
    suppose,
    withdraw,
)
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.knowledge import Knowledge

_REARRANGING = 2  # rounds of the core's search, to move a condition past a quantifier


def joined(knowledge: Knowledge, whole: Term, parts: Sequence[Theorem]) -> Theorem | None:
    if whole is TRUE:
        return hence(TRUE)
    if len(parts) == 1 and parts[0].claim is whole:
        return parts[0]
    if whole.random:
        return rearranged(knowledge, whole, *parts)
    return detach(withdraw(whole, suppose(whole)), *parts)


def rearranged(knowledge: Knowledge, goal: Term, *theorems: Theorem) -> Theorem | None:
    """A goal that follows from the theorems by logic. That its expectations exist may take more of the knowledge."""
    few = knowledge.only(theorems)
    return few.core(goal, 0) or few.core(goal, _REARRANGING) or knowledge.knowing(theorems).core(goal, _REARRANGING)


def drawn(clause: Term, domain: Theorem) -> Theorem:
    """A definition `A[t] ~ p[t]`, from the proof that it is defined."""
    guarded = suppose(draw_if_lawful(clause))
    if clause.op != "forall":
        return detach(guarded, domain)
    index, first, last, draw = clause.args
    inside = suppose(within(index, first, last))

    def here(universal: Theorem) -> Theorem:
        return detach(detach(law("instance", universal.claim, index), universal), inside)

    lawful = part_of(domain, app("forall", index, first, last, defined(draw)))
    return for_every(index, first, last, withdraw(inside.claim, detach(here(guarded), here(lawful))))


def as_an_implication(givens: Sequence[Term], theorem: Theorem) -> Theorem:
    """`givens implies claim`. A random given must hold as a whole."""
    together = suppose(all_of(givens))
    for given in givens:
        theorem = detach(withdraw(given, theorem), together)
    return withdraw(together.claim, theorem)


def all_of(givens: Sequence[Term]) -> Term:
    return conjunction(map(as_a_whole, givens))
