"""The halving algorithm: follow the majority of the experts that have never erred."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, one_of, two_valued, whole


class Halving:
    """Predicts bits from the advice of experts, at least one of which is always right. A tie predicts 1.

    >>> learner = Halving(3)
    >>> learner.update([1, 1, 0], 0)
    >>> learner.predict([1, 1, 0])
    0
    """

    def __init__(self, n_experts: int) -> None:
        self.survivors = np.ones(whole(n_experts, "n_experts"), dtype=bool)

    def predict(self, advice: ArrayLike) -> int:
        ones = np.count_nonzero(self._says_one(advice) & self.survivors)
        return int(2 * ones >= np.count_nonzero(self.survivors))

    def update(self, advice: ArrayLike, outcome: int) -> None:
        survivors = self.survivors & (self._says_one(advice) == bool(one_of(outcome, "outcome", 0, 1)))
        if not np.count_nonzero(survivors):
            raise ValueError("this outcome leaves no expert that was always right, and Halving needs one")
        self.survivors = survivors

    def _says_one(self, advice: ArrayLike) -> Array:
        return two_valued(advice, "advice", self.survivors.shape, 0, 1)
