"""Writing a sum in another order."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.prover.search.engine.goals import Goal, ProofMove


def regrouped(goal: Goal) -> Iterator[ProofMove]:
    yield from ()
