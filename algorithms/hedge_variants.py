"""Exponential weights with another step, another start or no horizon."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, distribution, positive, unit_costs, whole
from regretproof.algorithms.hedge import Hedge


class TunedHedge(Hedge):
    """Hedge at twice the lecture's step, which halves the bound.

    >>> learner = TunedHedge(2, horizon=100)
    >>> learner.update([1, -1])
    >>> learner.predict().round(2)
    array([0.44, 0.56])
    """

    def __init__(self, n_experts: int, horizon: int) -> None:
        super().__init__(n_experts, horizon)
        self.eta *= 2


class PriorHedge(Hedge):
    """Hedge from a prior: the regret to expert i is at most log(1/prior[i]) / eta + n eta / 2.

    >>> PriorHedge([0.75, 0.25], eta=0.1).predict().round(2)
    array([0.75, 0.25])
    """

    def __init__(self, prior: ArrayLike, eta: float) -> None:
        weights = distribution(prior, "prior")
        super().__init__(len(weights), 1, eta=positive(eta, "eta"))
        self.totals = -np.log(weights) / self.eta  # a small prior is a cost paid before the game


class RandomisedWeightedMajority:
    """Follows an expert with probability in proportion to beta to the power of its total cost. Costs lie in [0, 1].

    >>> learner = RandomisedWeightedMajority(2, beta=0.25)
    >>> learner.update([1, 0])
    >>> learner.predict().round(2)
    array([0.2, 0.8])
    """

    def __init__(self, n_experts: int, beta: float = 0.5) -> None:
        self._hedge = Hedge(n_experts, 1, eta=-math.log(positive(beta, "beta", below=1)))

    def predict(self) -> Array:
        return self._hedge.predict()

    def update(self, costs: ArrayLike) -> None:
        self._hedge.totals += unit_costs(costs, self._hedge.totals.shape)


class DoublingHedge:
    """Starts a `TunedHedge` afresh on blocks of 1, 2, 4, ... rounds.

    >>> learner = DoublingHedge(2)
    >>> learner.update([1, -1])  # the first block ends, and is forgotten
    >>> learner.predict()
    array([0.5, 0.5])
    >>> learner.update([1, -1])
    >>> learner.predict().round(2)
    array([0.16, 0.84])
    """

    def __init__(self, n_experts: int) -> None:
        self._hedge, self._round = TunedHedge(n_experts, 1), 1

    def predict(self) -> Array:
        return self._hedge.predict()

    def update(self, costs: ArrayLike) -> None:
        self._hedge.update(costs)
        self._round += 1
        if self._round.bit_count() == 1:  # the block that starts in round 2^k has 2^k rounds
            self._hedge = TunedHedge(len(self._hedge.totals), self._round)


class AnytimeHedge:
    """Weighs all the costs so far with the step sqrt(log N / t) in round t.

    >>> learner = AnytimeHedge(2)
    >>> learner.update([1, -1])
    >>> learner.predict().round(2)
    array([0.24, 0.76])
    """

    def __init__(self, n_experts: int) -> None:
        self._first_step, self._round = math.sqrt(math.log(whole(n_experts, "n_experts"))), 1
        self._hedge = Hedge(n_experts, 1, eta=self._first_step)

    def predict(self) -> Array:
        return self._hedge.predict()

    def update(self, costs: ArrayLike) -> None:
        self._hedge.update(costs)
        self._round += 1
        self._hedge.eta = self._first_step / math.sqrt(self._round)
