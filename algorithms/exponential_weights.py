"""Exponential weights for predicting signs from advice, in absolute loss."""

from __future__ import annotations

from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded, numbers, one_of, signs
from regretproof.algorithms.hedge import Hedge


class ExponentialWeights:
    """Weighs advice in [-1, 1] about an outcome of -1 or 1. `eta` replaces the lecture's step.

    >>> learner = ExponentialWeights(2, horizon=100)
    >>> learner.update([1, -1], 1)
    >>> learner.predict([0.5, 0.5]).round(2)
    array([0.53, 0.47])
    """

    def __init__(self, n_experts: int, horizon: int, *, eta: float | None = None) -> None:
        self._hedge = Hedge(n_experts, horizon, eta=eta)
        self._shape = self._hedge.totals.shape
        self.eta = self._hedge.eta

    def predict(self, advice: ArrayLike) -> Array:
        bounded(advice, "advice", self._shape)
        return self._hedge.predict()

    def update(self, advice: ArrayLike, outcome: int) -> None:
        # |y - x| = 1 - y*x, and the 1 that every expert pays changes no weight.
        self._hedge.totals -= one_of(outcome, "outcome", -1, 1) * bounded(advice, "advice", self._shape)

    def advance(self, advice: ArrayLike, outcomes: ArrayLike) -> Array:
        """The distribution before each of these rounds, as stepping would give it. The learner moves past them."""
        table = numbers(advice, "advice", (None, *self._shape))
        return self._hedge.advance(table * -signs(outcomes, "outcomes", (len(table),))[:, None].astype(float))
