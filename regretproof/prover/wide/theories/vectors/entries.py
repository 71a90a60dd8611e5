"""A known Euclidean norm bounds each entry. The core sees it only as the root of a sum, and does not look inside."""

from __future__ import annotations

from regretproof.logic.terms import Term, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.theories.vectors.lemmas import lemma


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    read = {(part.name, len(part.args)) for part in subterms(goal) if part.op == "at"}
    if not read or goal.op == "exists":
        return []
    norms = [each for each in occurrences(*knowledge.formulas) if each.term.op == "norm"]
    found = [
        knowledge.for_each(ranges, norm.args[0], _bounded_by_the_norm)
        for norm, ranges in norms
        if norm.args[0].op == "vec" and (norm.args[0].name, len(norm.args[0].args)) in read
    ]
    return list(filter(None, found))


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    return None


def _bounded_by_the_norm(knowledge: Knowledge, vector: Term) -> Theorem | None:
    rule = lemma(knowledge, "entries", a=vector, d=vector.args[-1])
    return rule and knowledge.using(rule, 0)
