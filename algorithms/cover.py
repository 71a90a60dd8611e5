"""The forecaster of Cover's problem, from the soft-max relaxation."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, one_of, sign_table, signs
from regretproof.algorithms.hedge import Hedge

_ALMOST_ONE = math.nextafter(1, 0)


def cover_step(n_experts: int, horizon: int) -> float:
    return math.sqrt(2 * math.log(n_experts) / horizon)


class Cover:
    """Predicts the mean of a sign, given in advance n rounds of advice from N experts, all -1 or 1.

    >>> learner = Cover([[1, -1], [1, -1]])
    >>> learner.update(1)
    >>> round(learner.predict(), 2)
    0.6
    """

    def __init__(self, advice: ArrayLike, *, eta: float | None = None) -> None:
        self.advice = sign_table(advice)
        horizon, n_experts = self.advice.shape
        self.eta = cover_step(n_experts, horizon) if eta is None else eta
        self.round = 0
        self._hedge = Hedge(n_experts, horizon, eta=self.eta)

    def predict(self) -> float:
        return float(self._equalise(self._hedge.predict() @ self._next_advice(1)[0]))

    def update(self, outcome: int) -> None:
        self._hedge.totals -= one_of(outcome, "outcome", -1, 1) * self._next_advice(1)[0]
        self.round += 1

    def advance(self, outcomes: ArrayLike) -> Array:
        """The prediction before each of these outcomes, as stepping would give it. The learner moves past them."""
        column = signs(outcomes, "outcomes", (None,))[:, None].astype(float)
        advice = self._next_advice(len(column))
        weights = self._hedge.advance(-column * advice)
        self.round += len(column)
        return self._equalise(np.einsum("tj,tj->t", weights, advice))

    def _next_advice(self, rounds: int) -> Array:
        if self.round + rounds > len(self.advice):
            raise ValueError(f"the advice covers only {len(self.advice)} rounds")
        return self.advice[self.round : self.round + rounds]

    def _equalise(self, mean: Array) -> Array:
        """The lecture's difference of two soft-maxes, in terms of the weighted mean of the advice."""
        if self.eta:
            scaled = np.minimum(np.maximum(mean * math.tanh(self.eta), -_ALMOST_ONE), _ALMOST_ONE)
            mean = np.arctanh(scaled) / self.eta
        prediction: Array = np.minimum(np.maximum(mean, -1.0), 1.0)  # only rounding leaves the range
        return prediction
