"""Regret matching, which needs neither a step size nor a horizon."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded, whole


class RegretMatching:
    """Plays each expert in proportion to its positive regret, or evenly while there is none.

    >>> learner = RegretMatching(3)
    >>> learner.update([-1, -1, 1])
    >>> learner.predict()
    array([0.5, 0.5, 0. ])
    """

    def __init__(self, n_experts: int) -> None:
        self.regrets = np.zeros(whole(n_experts, "n_experts"))

    def predict(self) -> Array:
        positive = np.maximum(self.regrets, 0)
        total = positive.sum()
        return positive / total if total else np.full(len(positive), 1 / len(positive))

    def update(self, costs: ArrayLike) -> None:
        row = bounded(costs, "costs", self.regrets.shape)
        excess = row - row[0]  # so that equal costs leave no regret, even of rounding
        self.regrets += self.predict() @ excess - excess
