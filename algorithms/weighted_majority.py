"""Weighted Majority: Halving for a pool in which every expert may err."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, one_of, positive, two_valued, whole

_CLOSE_VOTE = 1e-9


class WeightedMajority:
    """Follows the vote in which an expert with m errors has the weight beta^m. A tie predicts 1.

    >>> learner = WeightedMajority(2)
    >>> learner.update([1, 0], 0)
    >>> learner.predict([1, 0])
    0
    """

    def __init__(self, n_experts: int, beta: float = 0.5) -> None:
        self.errors = np.zeros(whole(n_experts, "n_experts"), dtype=np.int64)
        self.beta = positive(beta, "beta", below=1)

    def weighted_vote(self, advice: ArrayLike) -> float:
        """The weighted vote, from -1 if all say 0 to 1 if all say 1."""
        weights = self.beta ** (self.errors - self.errors.min())
        return float(weights @ self._votes(advice) / weights.sum())

    def predict(self, advice: ArrayLike) -> int:
        vote = self.weighted_vote(advice)
        if abs(vote) > _CLOSE_VOTE:
            return int(vote > 0)
        # Rounding must not decide a close vote, in which the lightest expert can matter.
        net = np.bincount(self.errors - self.errors.min(), self._votes(advice))
        return int(sum(int(net[k]) * Fraction(self.beta) ** k for k in np.flatnonzero(net).tolist()) >= 0)

    def update(self, advice: ArrayLike, outcome: int) -> None:
        votes = self._votes(advice)
        right_vote = 1 if one_of(outcome, "outcome", 0, 1) else -1
        self.errors += votes != right_vote

    def _votes(self, advice: ArrayLike) -> Array:
        return np.where(two_valued(advice, "advice", self.errors.shape, 0, 1), 1.0, -1.0)
