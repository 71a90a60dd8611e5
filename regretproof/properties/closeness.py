"""How near a case comes to breaking the inequalities of a claim."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from regretproof.logic.terms import Term, app
from regretproof.properties.findings import Approach
from regretproof.prover.numeric.clauses import GuardedFormula, parts
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.tables import Mask

_TIES_CONSIDERED = 64
_TIES_CHECKED = 2  # of those, in exact arithmetic


def links(claim: Term) -> list[GuardedFormula]:
    return [part for part in parts(claim) if part.formula.op in ("<=", "<", ">=", ">")]


def rank(approach: Approach | None) -> tuple[bool, float, float]:
    """Of two cases that reach the bound, the one with the larger bound says more."""
    return (approach.reached, round(approach.closeness, 12), abs(approach.right)) if approach else (False, -1, 0)


def nearest(
    link: GuardedFormula, batch: RoundedBatch, valid: Mask, exact_at: Callable[[int], Exact | None], story: str = ""
) -> Approach | None:
    """The closest of the valid points. `exact_at` gives a point in exact arithmetic, if a tie there is worth a look.

    In a game, which has a `story`, 0 <= 0 is no achievement.
    """
    scope, present = batch.enter(link.ranges)
    left, right = (batch.value(side, scope) for side in link.formula.args)
    present = present & valid & (batch.value(link.guard, scope) == 1) & np.isfinite(left - right)
    left, right, present = np.broadcast_arrays(left, right, present)
    size = np.maximum(abs(left), abs(right))
    share = np.where(size > 1e-12 if story else size > 0, 1 - abs(left - right) / size, 0 if story else 1)
    share = np.where(present, share.clip(0, 1), -1).ravel()
    if share.max() < 0:
        return None
    best, reached = int(share.argmax()), False
    # The first of every four drawn points has round numbers only, so an exact tie is likeliest there.
    near_ties = np.flatnonzero(share > 1 - 1e-9)[:_TIES_CONSIDERED]
    ties = sorted(near_ties.tolist(), key=lambda place: place % batch.count % 4 > 0)
    for place in ties[:_TIES_CHECKED]:
        if exact := exact_at(place % batch.count):
            bound = {
                index.name: int(np.broadcast_to(batch.value(index, scope), left.shape).flat[place])
                for index, _, _ in link.ranges
            }
            with suppress(NotSureError, UndefinedError):
                if reached := exact.truth(app("=", *link.formula.args), bound):
                    best = place
                    break
    scalars = [
        name for name, table in batch.tables.items() if not table.first and name not in batch.definitions.clauses
    ]
    numbers = {name: float(batch.tables[name].data[best % batch.count]) for name in sorted(scalars)}
    closeness = 1.0 if reached else float(share[best])
    return Approach(link.formula, float(left.flat[best]), float(right.flat[best]), closeness, reached, numbers, story)
