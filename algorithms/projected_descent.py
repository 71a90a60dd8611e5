"""Gradient descent on any convex set, which is given by its projection."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Protocol

from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, finite, positive, whole


class ProjectableSet(Protocol):
    def project(self, point: Array) -> ArrayLike:
        """The nearest point of the set."""


class _ProjectedDescent(ABC):
    def __init__(self, region: ProjectableSet, start: ArrayLike) -> None:
        self.region, self.point, self.rounds = region, finite(start, "start", (None,)).copy(), 0
        self._squares = 0.0  # of the gradients so far

    def predict(self) -> Array:
        return self.point.copy()

    def update(self, gradient: ArrayLike) -> None:
        slope = finite(gradient, "gradient", self.point.shape)
        rounds, squares = self.rounds + 1, self._squares + float(slope @ slope)
        moved = self.region.project(self.point - self._step(rounds, squares) * slope)
        self.point, self.rounds, self._squares = finite(moved, "the projection", self.point.shape), rounds, squares

    @abstractmethod
    def _step(self, rounds: int, squares: float) -> float: ...


class OnlineGradientDescent(_ProjectedDescent):
    """Takes the step diameter / (lipschitz sqrt(t)) in round t, and so needs no horizon.

    >>> from regretproof import Ball
    >>> learner = OnlineGradientDescent(Ball(1), start=[0, 0], diameter=2, lipschitz=4)
    >>> learner.update([-1, 0])
    >>> learner.predict()
    array([0.5, 0. ])
    """

    def __init__(self, region: ProjectableSet, start: ArrayLike, diameter: float, lipschitz: float) -> None:
        super().__init__(region, start)
        self._first_step = positive(diameter, "diameter") / positive(lipschitz, "lipschitz")

    def _step(self, rounds: int, squares: float) -> float:
        return self._first_step / math.sqrt(rounds)


class StronglyConvexDescent(_ProjectedDescent):
    """Takes the step 1 / (mu t) in round t, against losses that are mu-strongly convex.

    >>> from regretproof import Ball
    >>> learner = StronglyConvexDescent(Ball(10), start=[0], mu=2)
    >>> learner.update([-6])  # the slope of (x - 3)^2
    >>> learner.predict()
    array([3.])
    """

    def __init__(self, region: ProjectableSet, start: ArrayLike, mu: float) -> None:
        super().__init__(region, start)
        self.mu = positive(mu, "mu")

    def _step(self, rounds: int, squares: float) -> float:
        return 1 / (self.mu * rounds)


class AdaGradNorm(_ProjectedDescent):
    """Sets its step from the gradients so far, and so needs no horizon and no bound on them.

    >>> from regretproof import Ball
    >>> learner = AdaGradNorm(Ball(1), start=[0], diameter=1)
    >>> learner.update([-100])
    >>> learner.predict().round(2)
    array([0.71])
    """

    def __init__(self, region: ProjectableSet, start: ArrayLike, diameter: float) -> None:
        super().__init__(region, start)
        self.diameter = positive(diameter, "diameter")

    def _step(self, rounds: int, squares: float) -> float:
        return self.diameter / math.sqrt(2 * squares) if squares else 0


class StochasticGradientDescent(_ProjectedDescent):
    """Minimises one function from noisy gradients, whose mean square is at most `lipschitz` squared.

    >>> from regretproof import Ball
    >>> learner = StochasticGradientDescent(Ball(10), start=[0], horizon=4, distance=1, lipschitz=1)
    >>> learner.update([-1])
    >>> learner.update([-1])
    >>> learner.predict(), learner.average()
    (array([1.]), array([0.25]))
    """

    def __init__(
        self, region: ProjectableSet, start: ArrayLike, horizon: int, distance: float, lipschitz: float
    ) -> None:
        super().__init__(region, start)
        scale = positive(distance, "distance") / positive(lipschitz, "lipschitz")
        self.eta, self._sum = scale / math.sqrt(whole(horizon, "horizon")), 0 * self.point

    def update(self, gradient: ArrayLike) -> None:
        played = self.point
        super().update(gradient)
        self._sum += played

    def average(self) -> Array:
        """The mean of the points played, which is the answer."""
        return self._sum / self.rounds if self.rounds else self.predict()

    def _step(self, rounds: int, squares: float) -> float:
        return self.eta
