"""Hedge: weigh each expert by the exponential of minus its total cost."""

from __future__ import annotations

import copy
import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded, numbers, whole

_BLOCK_CELLS = 1 << 15  # a block of rounds stays in the processor's cache
_BLOCK_EXPONENT = 200  # and moves no exponent further than this, so one shift serves all its rounds
_FEW_EXPERTS = 8  # up to here, a block is quicker with its columns contiguous
_WIDE_ROW = 256  # from here, adding row to row is quicker than cumsum


class Hedge:
    """Plays a distribution over experts whose costs lie in [-1, 1]. `eta` replaces the lecture's step.

    >>> learner = Hedge(2, horizon=100)
    >>> learner.update([1, -1])
    >>> learner.predict().round(2)
    array([0.47, 0.53])
    """

    def __init__(self, n_experts: int, horizon: int, *, eta: float | None = None) -> None:
        n_experts, horizon = whole(n_experts, "n_experts"), whole(horizon, "horizon")
        if eta is not None and not 0 <= eta < math.inf:
            raise ValueError(f"eta must be finite and not negative, not {eta!r}")
        self.eta = math.sqrt(math.log(n_experts) / (2 * horizon)) if eta is None else float(eta)
        self.totals = np.zeros(n_experts)
        self._ones = np.ones(n_experts)

    def predict(self) -> Array:
        # The leader gets weight 1, so the sum can neither overflow nor vanish.
        return self._weigh(self.totals - self.totals[self.totals.argmin()])  # quicker than min on a short row

    def update(self, costs: ArrayLike) -> None:
        self.totals += bounded(costs, "costs", self.totals.shape)

    def replay(self, costs: ArrayLike) -> Array:
        """The distribution before each row of `costs`, as stepping would give it. The learner does not move."""
        return copy.copy(self).advance(costs)

    def advance(self, costs: ArrayLike) -> Array:
        """Like `replay`, but the learner moves on past these rounds."""
        table = numbers(costs, "costs", (None, len(self.totals)))
        plays, totals = np.empty(table.shape), self.totals
        rows = max(1, int(min(_BLOCK_CELLS / len(totals), _BLOCK_EXPONENT / (self.eta or 1e-9))))
        # NumPy is quick along the axis that is contiguous in memory, so make that the long one.
        scratch = np.empty((min(rows, len(table)) + 1, len(totals)), order="F" if len(totals) <= _FEW_EXPERTS else "C")
        for first in range(0, len(table), rows):
            block = table[first : first + rows]
            if not (block.min() >= -1 and block.max() <= 1):
                bounded(table, "costs", table.shape)  # raises, and names the entry
            least = totals.min()
            behind = scratch[: len(block) + 1]  # each total less `least`, before each round and after the last
            behind[0], behind[1:] = totals - least, block
            running_totals(behind)
            totals = behind[-1] + least
            _store(self._weigh(behind[:-1]), plays[first : first + rows])
        self.totals = totals
        return plays

    def _weigh(self, behind: Array) -> Array:
        """Turn total costs into distributions along the last axis, in place."""
        behind *= -self.eta
        np.exp(behind, behind)
        mass = behind @ self._ones
        behind *= 1 / (mass if behind.ndim == 1 else mass[:, None])
        return behind


def soft_minimum(totals: Array, eta: float) -> Array:
    """The distribution in proportion to exp(-eta * totals). The leader gets weight 1, so nothing overflows."""
    exponents = -eta * totals
    weights: Array = np.exp(exponents - exponents[exponents.argmax()])
    weights /= weights.sum()
    return weights


def running_totals(rows: Array) -> Array:
    """Add to each row all those before it, in place."""
    if rows.shape[1] < _WIDE_ROW:
        return np.cumsum(rows, axis=0, out=rows)
    for before, row in itertools.pairwise(rows):  # cumsum would walk down one column at a time
        row += before
    return rows


def _store(block: Array, target: Array) -> None:
    if block.shape[1] > _FEW_EXPERTS:
        target[...] = block
    else:
        for column in range(block.shape[1]):
            target[:, column] = block[:, column]
