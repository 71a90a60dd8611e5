"""Forecasters under the logarithmic and the squared loss, whose curvature keeps the regret small."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, finite, in_unit_interval, one_of, positive, unit_costs, whole
from regretproof.algorithms.hedge import soft_minimum


class BayesMixture:
    """Mixes the experts' forecasts by their likelihoods. `forecasts[j, a]` is the chance that expert j gives outcome a.

    >>> learner, forecasts = BayesMixture(2), [[0.9, 0.1], [0.3, 0.7]]
    >>> learner.update(forecasts, 0)
    >>> learner.predict(forecasts).round(2)
    array([0.75, 0.25])
    """

    def __init__(self, n_experts: int) -> None:
        self.totals = np.zeros(whole(n_experts, "n_experts"))

    def predict(self, forecasts: ArrayLike) -> Array:
        return np.asarray(soft_minimum(self.totals, 1) @ self._checked(forecasts))

    def update(self, forecasts: ArrayLike, outcome: int) -> None:
        table = self._checked(forecasts)
        self.totals -= np.log(table[:, whole(outcome, "outcome", 0, table.shape[1])])

    def _checked(self, forecasts: ArrayLike) -> Array:
        table = finite(forecasts, "forecasts", (len(self.totals), None))
        if not (table > 0).all():
            raise ValueError("every entry of forecasts must be above 0")
        return table


class WeightedAverage:
    """Averages the experts' advice, with weights that fall with their squared errors. All numbers lie in [0, 1].

    >>> learner = WeightedAverage(2)
    >>> learner.update([0, 1], 1)
    >>> round(learner.predict([0, 1]), 2)
    0.62
    """

    def __init__(self, n_experts: int) -> None:
        self.totals = np.zeros(whole(n_experts, "n_experts"))

    def predict(self, advice: ArrayLike) -> float:
        mean = soft_minimum(self.totals, 1 / 2) @ unit_costs(advice, self.totals.shape, "advice")
        return min(1.0, float(mean))  # the weights may add up to a little over 1

    def update(self, advice: ArrayLike, outcome: float) -> None:
        self.totals += (unit_costs(advice, self.totals.shape, "advice") - in_unit_interval(outcome, "outcome")) ** 2


class ExpConcaveAverage:
    """Averages the experts' points, with weights that fall with their losses. For losses f with exp(-eta f) concave.

    >>> learner = ExpConcaveAverage(2, eta=1)
    >>> learner.update([1, 0])  # the loss of each expert's point
    >>> learner.predict([[0, 0], [1, 2]]).round(2)
    array([0.73, 1.46])
    """

    def __init__(self, n_experts: int, eta: float) -> None:
        self.eta, self.totals = positive(eta, "eta"), np.zeros(whole(n_experts, "n_experts"))

    def predict(self, advice: ArrayLike) -> Array:
        return np.asarray(soft_minimum(self.totals, self.eta) @ finite(advice, "advice", (len(self.totals), None)))

    def update(self, losses: ArrayLike) -> None:
        self.totals += finite(losses, "losses", self.totals.shape)


class KrichevskyTrofimov:
    """Gives the chance of a 1 as if half a 1 and half a 0 had been seen before the game.

    >>> learner = KrichevskyTrofimov()
    >>> learner.update(1)
    >>> learner.predict()
    0.75
    """

    def __init__(self) -> None:
        self.ones = self.rounds = 0

    def predict(self) -> float:
        return (self.ones + 0.5) / (self.rounds + 1)

    def update(self, outcome: int) -> None:
        self.ones += one_of(outcome, "outcome", 0, 1)
        self.rounds += 1
