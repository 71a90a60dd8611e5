"""The Perceptron, and the widest margin that its bound is about."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, finite, one_of, whole


class Perceptron:
    """Predicts the sign of w.x, and adds y x to w unless that was y. On the boundary it says 0, which is a mistake.

    >>> learner = Perceptron(2)
    >>> learner.update([1, 2], -1)
    >>> learner.predict([3, -1])
    -1
    """

    def __init__(self, dimension: int) -> None:
        self.weights = np.zeros(whole(dimension, "dimension"))

    def predict(self, point: ArrayLike) -> int:
        return int(np.sign(self.weights @ finite(point, "point", self.weights.shape)))

    def update(self, point: ArrayLike, label: int) -> None:
        signed = one_of(label, "label", -1, 1) * finite(point, "point", self.weights.shape)
        if self.weights @ signed <= 0:
            self.weights += signed


def widest_direction(points: Array) -> Array:
    """The unit vector whose least product with the points is greatest, or 0 if none makes them all positive.

    It points to the nearest point of their convex hull, which Wolfe's method finds. The corral is its
    active set: the points of which the nearest point so far is a convex combination, with the weights `mix`.
    """
    points = points / (np.abs(points).max() or 1)
    corral, mix = points[:1], np.ones(1)
    for _ in range(100 + 20 * points.shape[1]):
        nearest = mix @ corral
        products = points @ nearest
        if products.min() >= nearest @ nearest - 1e-13:
            break
        corral, mix = np.vstack([corral, points[products.argmin()]]), np.append(mix, 0)
        while (target := _nearest_in_plane(corral)).min() < 0:
            steps = np.where(target < 0, mix / np.maximum(mix - target, 1e-300), np.inf)
            mix = np.delete(mix + steps.min() * (target - mix), steps.argmin())
            corral = np.delete(corral, steps.argmin(), axis=0)
        mix = target
    length = np.linalg.norm(nearest)
    return np.asarray(nearest / length if length > 1e-12 and products.min() > 0 else np.zeros_like(nearest))


def _nearest_in_plane(points: Array) -> Array:
    """The weights, of sum 1 and any sign, that bring the points nearest to 0."""
    rest = np.linalg.lstsq((points[1:] - points[0]).T, -points[0])[0]
    return np.append(1 - rest.sum(), rest)
