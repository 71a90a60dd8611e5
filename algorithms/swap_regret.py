"""The reduction of Blum and Mansour from swap regret to a copy of Hedge for each action."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded, positive, whole

_LEAST_EXPONENT = -300  # keeps each chance above 0, so that one distribution is stationary


class SwapHedge:
    """Regrets no rule of the kind "play j wherever I played i". Costs lie in [-1, 1].

    >>> learner = SwapHedge(2, eta=1)
    >>> learner.update([1, -1])
    >>> learner.predict().round(2)
    array([0.27, 0.73])
    """

    def __init__(self, n_actions: int, eta: float) -> None:
        self.eta, size = positive(eta, "eta"), whole(n_actions, "n_actions")
        self.totals, self._play = np.zeros((size, size)), np.full(size, 1 / size)  # a row of totals for each copy

    def predict(self) -> Array:
        return self._play.copy()

    def update(self, costs: ArrayLike) -> None:
        self.totals += np.outer(self._play, bounded(costs, "costs", self._play.shape))
        behind = self.totals - self.totals.min(axis=1, keepdims=True)
        weights = np.exp(np.maximum(-self.eta * behind, _LEAST_EXPONENT))
        self._play = _stationary(weights / weights.sum(axis=1, keepdims=True))


def _stationary(chain: Array) -> Array:
    """By the elimination of Grassmann, Taksar and Heyman, which never subtracts. It overwrites the chain."""
    for last in range(len(chain) - 1, 0, -1):
        chain[:last, last] /= chain[last, :last].sum()
        chain[:last, :last] += np.outer(chain[:last, last], chain[last, :last])
    shares = np.ones(len(chain))
    for state in range(1, len(chain)):
        shares[state] = shares[:state] @ chain[:state, state]
        shares[: state + 1] /= shares[: state + 1].sum()
    return shares
