"""Traders that compete with the best fixed way of holding their wealth."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, finite, positive, whole
from regretproof.algorithms.hedge import soft_minimum


class ExponentiatedGradient:
    """Shares its wealth among assets. A unit put in one is worth from `least` to 1 after the round.

    >>> learner = ExponentiatedGradient(2, horizon=10, least=0.5)
    >>> learner.update([0.5, 1])
    >>> learner.predict().round(2)
    array([0.44, 0.56])
    """

    def __init__(self, n_assets: int, horizon: int, least: float) -> None:
        self._gains = np.zeros(whole(n_assets, "n_assets"))
        self.eta = positive(least, "least") * math.sqrt(8 * math.log(n_assets) / whole(horizon, "horizon"))

    def predict(self) -> Array:
        return soft_minimum(self._gains, -self.eta)

    def update(self, returns: ArrayLike) -> None:
        row = finite(returns, "returns", self._gains.shape)
        if row.min() <= 0:
            raise ValueError(f"every entry of returns must be above 0, but one is {row.min()}")
        self._gains += row / (self.predict() @ row)


class OptionHedger:
    """Gives the share of wealth to keep in a stock that starts at 1, so as to pay for a call with this strike.

    >>> learner = OptionHedger(eta=2, strike=1)
    >>> learner.update(0.25)  # the stock gains a quarter
    >>> round(learner.predict(), 2)
    0.6
    """

    def __init__(self, eta: float, strike: float) -> None:
        self.eta = positive(eta, "eta")
        self._log_odds = -self.eta * math.log(positive(strike, "strike"))  # of the stock against cash

    def predict(self) -> float:
        return math.exp(-np.logaddexp(0, -self._log_odds))

    def update(self, gain: float) -> None:
        if not -1 < self.eta * gain < math.inf:
            raise ValueError(f"gain must be finite and above -1/eta, not {gain!r}")
        self._log_odds += math.log1p(self.eta * gain)
