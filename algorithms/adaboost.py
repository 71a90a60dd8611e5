"""AdaBoost, as a learner that weighs examples against a weak learner."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, signs, whole


class AdaBoost:
    """`predict` gives the weights on which to train the next weak rule, and `votes` the weight of each rule so far.

    >>> learner = AdaBoost(3)
    >>> learner.update([1, 1, -1])
    >>> learner.predict().round(2)
    array([0.25, 0.25, 0.5 ])
    """

    def __init__(self, n_examples: int) -> None:
        self.margins = np.zeros(whole(n_examples, "n_examples"))
        self.votes: list[float] = []

    def predict(self) -> Array:
        weights = np.exp(self.margins.min() - self.margins)
        return np.asarray(weights / weights.sum())

    def update(self, right: ArrayLike) -> None:
        """`right` is 1 for each example that the new rule gets right, and -1 for the others."""
        marks = signs(right, "right", self.margins.shape)
        if marks.min() == marks.max():
            raise ValueError("a rule that is always right, or always wrong, needs no boosting: its vote is infinite")
        log_right, log_wrong = (np.logaddexp.reduce(-self.margins[marks == mark]) for mark in (1, -1))
        self.votes.append(float(log_right - log_wrong) / 2)
        self.margins += self.votes[-1] * marks
