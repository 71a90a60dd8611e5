"""Online gradient descent on a ball, and its average as a minimiser of one convex function."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, positive, whole, within


class GradientDescent:
    """Plays points within `radius` of 0, against convex costs whose gradients are no longer than `lipschitz`.

    >>> learner = GradientDescent(2, horizon=4)
    >>> learner.update([-1, 0])
    >>> learner.predict()
    array([0.5, 0. ])
    """

    def __init__(self, dimension: int, horizon: int, radius: float = 1, lipschitz: float = 1) -> None:
        self.radius, self.lipschitz = positive(radius, "radius"), positive(lipschitz, "lipschitz")
        self.eta = self.radius / (self.lipschitz * math.sqrt(whole(horizon, "horizon")))
        self.point = np.zeros(whole(dimension, "dimension"))
        self._sum, self._rounds = np.zeros(dimension), 0

    def predict(self) -> Array:
        return self.point.copy()

    def update(self, gradient: ArrayLike) -> None:
        moved = self.point - self.eta * within(gradient, "gradient", self.point.shape, self.lipschitz)
        self._sum, self._rounds = self._sum + self.point, self._rounds + 1
        self.point = moved * (self.radius / max(self.radius, math.sqrt(moved @ moved)))

    def average(self) -> Array:
        """The mean of the points played. If every round had one cost function, this nearly minimises it."""
        return self._sum / max(self._rounds, 1)
