"""Learners that weigh the gradients against a strongly convex regulariser, on any convex set."""

from __future__ import annotations

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, finite, positive, whole
from regretproof.algorithms.projected_descent import ProjectableSet


class Regulariser(Protocol):
    """A strongly convex function psi."""

    def gradient(self, point: Array) -> ArrayLike: ...

    def minimiser(self, slope: Array, region: ProjectableSet) -> ArrayLike:
        """The point y of the region at which dot(slope, y) + psi(y) is least."""


class _HalfSquaredLength:
    def gradient(self, point: Array) -> Array:
        return point

    def minimiser(self, slope: Array, region: ProjectableSet) -> ArrayLike:
        return region.project(-slope)


class RegularisedLeader:
    """Plays the best point for the gradients so far plus the regulariser, by default half the squared length.

    >>> from regretproof import Ball
    >>> learner = RegularisedLeader(Ball(1), dimension=1, eta=1)
    >>> learner.update([-3])
    >>> learner.update([1])  # gradient descent would now be back at 0
    >>> learner.predict()
    array([1.])
    """

    def __init__(
        self, region: ProjectableSet, dimension: int, eta: float, regulariser: Regulariser | None = None
    ) -> None:
        self.region, self.eta, self.total = region, positive(eta, "eta"), np.zeros(whole(dimension, "dimension"))
        self.regulariser = regulariser or _HalfSquaredLength()

    def predict(self) -> Array:
        leader = self.regulariser.minimiser(self.eta * self.total, self.region)
        return finite(leader, "the minimiser", self.total.shape)

    def update(self, gradient: ArrayLike) -> None:
        self.total += finite(gradient, "gradient", self.total.shape)


class MirrorDescent:
    """Weighs each gradient against the divergence from the last point, by default half the squared distance.

    >>> from regretproof import Ball
    >>> learner = MirrorDescent(Ball(1), start=[0], eta=1)
    >>> learner.update([-3])
    >>> learner.update([0.5])
    >>> learner.predict()
    array([0.5])
    """

    def __init__(
        self, region: ProjectableSet, start: ArrayLike, eta: float, regulariser: Regulariser | None = None
    ) -> None:
        self.region, self.eta, self.point = region, positive(eta, "eta"), finite(start, "start", (None,)).copy()
        self.regulariser = regulariser or _HalfSquaredLength()

    def predict(self) -> Array:
        return self.point.copy()

    def update(self, gradient: ArrayLike) -> None:
        shape = self.point.shape
        mirrored = finite(self.regulariser.gradient(self.point), "the regulariser's gradient", shape)
        slope = self.eta * finite(gradient, "gradient", shape) - mirrored
        self.point = finite(self.regulariser.minimiser(slope, self.region), "the minimiser", shape)
