"""Learners that see only what their own arm paid. A round recomputes that arm alone."""

from __future__ import annotations

import math

import numpy as np

from regretproof.algorithms.checks import Array, in_unit_interval, whole
from regretproof.algorithms.hedge import soft_minimum

_LEAST_MASS = 0.01  # below it the weights are worked out afresh, before subtraction has cost the total many digits


class Exp3:
    """Gives a distribution over the arms. The caller draws an arm, or has `draw` do it, and reports its cost in [0, 1].

    >>> learner = Exp3(2, horizon=100)
    >>> learner.update(0, 1.0)
    >>> learner.predict().round(2)
    array([0.46, 0.54])
    """

    def __init__(self, n_arms: int, horizon: int) -> None:
        self.n_arms = whole(n_arms, "n_arms")
        self.eta = math.sqrt(2 * math.log(self.n_arms) / (whole(horizon, "horizon") * self.n_arms))
        self.estimates = [0.0] * self.n_arms  # of each arm's total cost
        self._reweigh()

    def predict(self) -> Array:
        return np.divide(self._weights, self._mass)

    def draw(self, rng: np.random.Generator) -> int:
        """An arm, with the chances of `predict`."""
        left = rng.random() * self._mass
        for arm, weight in enumerate(self._weights):
            left -= weight
            if left < 0:
                return arm
        return self._weights.index(max(self._weights))  # rounding left the total a little short

    def update(self, arm: int, cost: float) -> None:
        arm, cost = whole(arm, "arm", 0, self.n_arms), in_unit_interval(cost, "cost")
        weight = self._weights[arm]
        if not weight:
            raise ValueError(f"arm {arm} had no chance of being drawn")
        estimate = cost * self._mass / weight
        self.estimates[arm] += estimate
        self._weights[arm] = lowered = weight * math.exp(-self.eta * estimate)
        self._mass += lowered - weight
        if self._mass < _LEAST_MASS:
            self._reweigh()

    def _reweigh(self) -> None:
        self._weights: list[float] = soft_minimum(np.array(self.estimates), self.eta).tolist()
        self._mass = 1.0


class UCB:
    """Pulls the arm whose mean reward so far, plus a bonus, is highest. Rewards lie in [0, 1].

    >>> learner = UCB(2, horizon=100)
    >>> learner.update(learner.predict(), 0.0)
    >>> learner.update(learner.predict(), 1.0)
    >>> learner.predict()
    1
    """

    def __init__(self, n_arms: int, horizon: int) -> None:
        self.n_arms, self._width = whole(n_arms, "n_arms"), 2 * math.log(whole(horizon, "horizon"))
        self.pulls, self.rewards = [0] * self.n_arms, [0.0] * self.n_arms
        self._indices = np.full(self.n_arms, math.inf)

    def predict(self) -> int:
        return int(self._indices.argmax())

    def update(self, arm: int, reward: float) -> None:
        arm, reward = whole(arm, "arm", 0, self.n_arms), in_unit_interval(reward, "reward")
        self.pulls[arm] = pulls = self.pulls[arm] + 1
        self.rewards[arm] += reward
        self._indices[arm] = self.rewards[arm] / pulls + math.sqrt(self._width / pulls)


class ExploreThenCommit:
    """Pulls each arm `trials` times in turn, and from then on the one that paid most. Rewards lie in [0, 1].

    >>> learner = ExploreThenCommit(2, trials=1)
    >>> learner.update(learner.predict(), 1.0)
    >>> learner.update(learner.predict(), 0.0)
    >>> learner.predict()
    0
    """

    def __init__(self, n_arms: int, trials: int) -> None:
        self.n_arms, self.trials = whole(n_arms, "n_arms"), whole(trials, "trials")
        self.rewards, self.rounds, self._arm = np.zeros(self.n_arms), 0, 0

    def predict(self) -> int:
        return self._arm

    def update(self, arm: int, reward: float) -> None:
        arm, reward = whole(arm, "arm", 0, self.n_arms), in_unit_interval(reward, "reward")
        self.rounds += 1
        if self.rounds <= self.trials * self.n_arms:
            self.rewards[arm] += reward
            turn = self.rounds // self.trials
            self._arm = turn if turn < self.n_arms else int(self.rewards.argmax())
