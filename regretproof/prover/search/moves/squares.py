"""Sums of squares."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.prover.search.engine.goals import Goal, ProofMove


def sum_of_squares(goal: Goal) -> Iterator[ProofMove]:
    yield from ()
