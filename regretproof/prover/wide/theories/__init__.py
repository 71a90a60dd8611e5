"""The theories, in the order in which they are asked. Each returns at once if a goal is not of its kind."""

from __future__ import annotations

from typing import Protocol

from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.theories import calculus, chance, convexity, rounds, sets
from regretproof.prover.wide.theories.vectors import entries


class Theory(Protocol):
    def facts(self, knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
        """The instances of its laws that may help with the goal."""

    def prove(self, knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
        """By a method of its own."""


THEORIES: tuple[Theory, ...] = (rounds, sets, convexity, entries, calculus, chance)
