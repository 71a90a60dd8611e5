"""The named inequalities about sums."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.prover.search.engine.goals import Goal, ProofMove


def by_name(goal: Goal) -> Iterator[ProofMove]:
    yield from ()
