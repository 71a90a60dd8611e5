"""Exponential weights whose regret follows the costs that occur, and not the horizon."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, finite, positive, unit_costs, whole
from regretproof.algorithms.hedge import Hedge, soft_minimum


class SecondOrderHedge(Hedge):
    """Hedge on costs that are not negative, however large.

    >>> learner = SecondOrderHedge(2, eta=0.1)
    >>> learner.update([10, 0])
    >>> learner.predict().round(2)
    array([0.27, 0.73])
    """

    def __init__(self, n_experts: int, eta: float) -> None:
        super().__init__(n_experts, 1, eta=positive(eta, "eta"))

    def update(self, costs: ArrayLike) -> None:
        row = finite(costs, "costs", self.totals.shape)
        if row.min() < 0:
            raise ValueError(f"no entry of costs may be negative, but one is {row.min()}")
        self.totals += row


class EntropicDescent(Hedge):
    """Mirror descent on the simplex, with the entropy. That is Hedge on gradients of any size and sign.

    >>> learner = EntropicDescent(2, eta=0.1)
    >>> learner.update([5, -5])
    >>> learner.predict().round(2)
    array([0.27, 0.73])
    """

    def __init__(self, dimension: int, eta: float) -> None:
        super().__init__(whole(dimension, "dimension"), 1, eta=positive(eta, "eta"))

    def update(self, costs: ArrayLike) -> None:
        self.totals += finite(costs, "the gradient", self.totals.shape)


class SmallLossHedge(Hedge):
    """Hedge tuned to a `budget` that the best expert's total cost does not pass. Costs lie in [0, 1].

    >>> learner = SmallLossHedge(2, budget=5)
    >>> learner.update([1, 0])
    >>> learner.predict().round(2)
    array([0.4, 0.6])
    """

    def __init__(self, n_experts: int, budget: float) -> None:
        spread = 2 * math.log(whole(n_experts, "n_experts")) / positive(budget, "budget")
        super().__init__(n_experts, 1, eta=math.log1p(math.sqrt(spread)))

    def update(self, costs: ArrayLike) -> None:
        self.totals += unit_costs(costs, self.totals.shape)


class OptimisticHedge:
    """Plays as Hedge would after a round whose costs were the `guess`.

    >>> OptimisticHedge(2, eta=0.5).predict([1, -1]).round(2)
    array([0.27, 0.73])
    """

    def __init__(self, n_experts: int, eta: float) -> None:
        self.eta, self.totals = positive(eta, "eta"), np.zeros(whole(n_experts, "n_experts"))

    def predict(self, guess: ArrayLike) -> Array:
        return soft_minimum(self.totals + finite(guess, "guess", self.totals.shape), self.eta)

    def update(self, costs: ArrayLike) -> None:
        self.totals += finite(costs, "costs", self.totals.shape)


class AdaHedge:
    """Lowers its step as it pays more than the mix loss, so easy games keep a large one. Costs lie in [0, 1].

    >>> learner = AdaHedge(2)
    >>> learner.update([1, 0])
    >>> learner.predict().round(2)
    array([0.3, 0.7])
    """

    def __init__(self, n_experts: int) -> None:
        self.totals = np.zeros(whole(n_experts, "n_experts", least=2))
        self.gaps = math.log(n_experts)

    @property
    def eta(self) -> float:
        return math.log(len(self.totals)) / self.gaps

    def predict(self) -> Array:
        return soft_minimum(self.totals, self.eta)

    def update(self, costs: ArrayLike) -> None:
        row, weights = unit_costs(costs, self.totals.shape), self.predict()
        mix_loss = -math.log(weights @ np.exp(-self.eta * row)) / self.eta
        self.gaps += max(0.0, float(weights @ row) - mix_loss)
        self.totals += row
