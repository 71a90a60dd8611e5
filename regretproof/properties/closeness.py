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
_NEAR_TIE = 1e-9
_NEGLIGIBLE = 1e-12  # in a game, sides smaller than this are 0 but for rounding
_COMPARED_DIGITS = 12


def inequalities(claim: Term) -> list[GuardedFormula]:
    return [part for part in parts(claim) if part.formula.op in ("<=", "<", ">=", ">")]


def closeness_key(approach: Approach | None) -> tuple[bool, float, float]:
    """Sorts the closest case last. Of two cases that reach the bound, the one with the larger bound says more."""
    if approach is None:
        return False, -1, 0
    return approach.reached, round(approach.closeness, _COMPARED_DIGITS), abs(approach.right)


def nearest(
    inequality: GuardedFormula,
    batch: RoundedBatch,
    valid: Mask,
    exact_at: Callable[[int], Exact | None],
    story: str = "",
) -> Approach | None:
    """The closest of the valid points. `exact_at` gives a point in exact arithmetic, if a tie there is worth a look.

    In a game, which has a `story`, 0 <= 0 is no achievement.
    """
    scope, present = batch.enter(inequality.ranges)
    left, right = (batch.value(side, scope) for side in inequality.formula.args)
    present = present & valid & (batch.value(inequality.guard, scope) == 1) & np.isfinite(left - right)
    left, right, present = np.broadcast_arrays(left, right, present)
    size = np.maximum(abs(left), abs(right))
    share = 1 - abs(left - right) / size
    share = np.where(size > _NEGLIGIBLE, share, 0) if story else np.where(size > 0, share, 1)
    share = np.where(present, share.clip(0, 1), -1).ravel()
    if share.max() < 0:
        return None
    best, reached = int(share.argmax()), False
    # The first of every four drawn points has round numbers only, so an exact tie is likeliest there.
    near_ties = np.flatnonzero(share > 1 - _NEAR_TIE)[:_TIES_CONSIDERED]
    ties = sorted(near_ties.tolist(), key=lambda place: place % batch.count % 4 > 0)
    for place in ties[:_TIES_CHECKED]:
        if exact := exact_at(place % batch.count):
            bound = {
                index.name: int(np.broadcast_to(batch.value(index, scope), left.shape).flat[place])
                for index, _, _ in inequality.ranges
            }
            with suppress(NotSureError, UndefinedError):
                if reached := exact.truth(app("=", *inequality.formula.args), bound):
                    best = place
                    break
    scalars = [
        name for name, table in batch.tables.items() if not table.first and name not in batch.definitions.clauses
    ]
    numbers = {name: float(batch.tables[name].data[best % batch.count]) for name in sorted(scalars)}
    closeness = 1.0 if reached else float(share[best])
    return Approach(
        inequality.formula, float(left.flat[best]), float(right.flat[best]), closeness, reached, numbers, story
    )
