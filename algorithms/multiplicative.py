"""Weights that are multiplied by something other than an exponential of the cost, or are shared out afterwards."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bits, bounded, one_of, positive, unit_costs, whole
from regretproof.algorithms.hedge import soft_minimum

_GREATEST_PROD_STEP = 0.5


class Prod:
    """Multiplies each weight by 1 - eta * cost. Costs lie in [-1, 1], and `eta` is at most 1/2.

    >>> learner = Prod(2, eta=0.5)
    >>> learner.update([1, -1])
    >>> learner.predict()
    array([0.25, 0.75])
    """

    def __init__(self, n_experts: int, eta: float) -> None:
        self.eta = positive(eta, "eta")
        if self.eta > _GREATEST_PROD_STEP:
            raise ValueError(f"eta must be at most {_GREATEST_PROD_STEP}, not {eta!r}")
        self._log_weights = np.zeros(whole(n_experts, "n_experts"))

    def predict(self) -> Array:
        return soft_minimum(self._log_weights, -1)

    def update(self, costs: ArrayLike) -> None:
        self._log_weights += np.log1p(-self.eta * bounded(costs, "costs", self._log_weights.shape))


class FixedShare:
    """Exponential weights that spread the share `alpha` evenly after each round. Costs lie in [0, 1].

    >>> learner = FixedShare(2, eta=100, alpha=0.1)
    >>> learner.update([1, 0])
    >>> learner.predict()
    array([0.05, 0.95])
    """

    def __init__(self, n_experts: int, eta: float, alpha: float) -> None:
        self.eta, self.alpha = positive(eta, "eta"), positive(alpha, "alpha", below=1)
        self.weights = np.full(whole(n_experts, "n_experts"), 1 / n_experts)

    def predict(self) -> Array:
        return self.weights.copy()

    def update(self, costs: ArrayLike) -> None:
        moved = self.weights * soft_minimum(unit_costs(costs, self.weights.shape), self.eta)
        self.weights = self.alpha / len(moved) + moved * ((1 - self.alpha) / moved.sum())


class Winnow:
    """Learns a disjunction of a few among many features, each 0 or 1.

    >>> learner = Winnow(4)
    >>> learner.predict([1, 1, 0, 0])
    0
    >>> learner.update([1, 1, 0, 0], 1)
    >>> learner.predict([1, 1, 0, 0])
    1
    """

    def __init__(self, n_features: int) -> None:
        self.weights = np.ones(whole(n_features, "n_features"))

    def predict(self, features: ArrayLike) -> int:
        return int(self.weights @ bits(features, "features", self.weights.shape) >= len(self.weights))

    def update(self, features: ArrayLike, label: int) -> None:
        miss = one_of(label, "label", 0, 1) - self.predict(features)
        self.weights[np.asarray(features) == 1] *= math.ldexp(1, miss)
