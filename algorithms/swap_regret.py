"""The reduction of Blum and Mansour from swap regret to a copy of Hedge for each action."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded, distribution, positive, whole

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


class SwapPlayer:
    """One player of a game, who pays `payments[i, b]` in [-1, 1] for action i against the others' joint action b.

    If every player is one of these, their mean play comes near a correlated equilibrium.

    >>> player = SwapPlayer([[1, -1], [-1, 1]], eta=1)
    >>> player.update([1, 0])  # the others' mixed play
    >>> player.predict().round(2)
    array([0.27, 0.73])
    """

    def __init__(self, payments: ArrayLike, eta: float) -> None:
        self.payments = bounded(payments, "payments", (None, None)).copy()
        self._learner = SwapHedge(len(self.payments), eta)

    def predict(self) -> Array:
        return self._learner.predict()

    def update(self, others: ArrayLike) -> None:
        mixed = distribution(others, "others", self.payments.shape[1], allow_zeros=True)
        self._learner.update((self.payments @ mixed).clip(-1, 1))  # rounding may take a mean past its ends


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
