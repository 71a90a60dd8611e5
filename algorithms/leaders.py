"""Follow the leader, plain and perturbed."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded, positive, unit_costs, whole


class FollowTheLeader:
    """Puts all its weight on the expert with the least total cost, and on the first of them in a tie.

    >>> learner = FollowTheLeader(3)
    >>> learner.update([1, 0, 0])
    >>> learner.predict()
    array([0., 1., 0.])
    """

    def __init__(self, n_experts: int) -> None:
        self.totals = np.zeros(whole(n_experts, "n_experts"))

    def predict(self) -> Array:
        play = np.zeros(len(self.totals))
        play[self.totals.argmin()] = 1
        return play

    def update(self, costs: ArrayLike) -> None:
        self.totals += bounded(costs, "costs", self.totals.shape)


class PerturbedLeader:
    """Follows the leader after a standard exponential over eta is taken off each total. Costs lie in [0, 1].

    `choose` makes that choice in time linear in the experts, and `predict` gives its law in quadratic time.

    >>> learner = PerturbedLeader(2, eta=1)
    >>> learner.update([1, 0])
    >>> learner.predict().round(2)  # the first expert is chosen with probability 1 / (2e)
    array([0.18, 0.82])
    """

    def __init__(self, n_experts: int, eta: float) -> None:
        self.totals = np.zeros(whole(n_experts, "n_experts"))
        self.eta = positive(eta, "eta")

    def choose(self, rng: np.random.Generator) -> int:
        return int((self.totals - rng.standard_exponential(len(self.totals)) / self.eta).argmin())

    def predict(self) -> Array:
        # A score that the leader beats with probability u, expert i beats with probability a[i] u. So j's law is
        # the integral of a[j] prod(1 - a[i] u for i != j) over [0, 1], a polynomial on which Gauss quadrature is exact.
        a = np.exp(-self.eta * (self.totals - self.totals.min()))
        nodes, weights = _gauss_rule(len(a) // 2 + 1)
        beaten = 1 - nodes[:, None] * a
        law = a * ((weights * beaten.prod(axis=1)) @ (1 / beaten))
        return np.asarray(law / law.sum())

    def update(self, costs: ArrayLike) -> None:
        self.totals += unit_costs(costs, self.totals.shape)


@lru_cache(maxsize=64)
def _gauss_rule(count: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2
