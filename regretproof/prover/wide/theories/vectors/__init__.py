"""What the search knows of vectors."""

from __future__ import annotations

from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    return []


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    return None
