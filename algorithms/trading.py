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


class MarketMaker:
    """Prices shares that each pay 1 on their outcome, by the logarithmic scoring rule. It loses at most b log N.

    >>> maker = MarketMaker(2, liquidity=10)
    >>> round(maker.predict([5, 0]), 2)  # the charge for five shares of the first outcome
    2.81
    >>> maker.update([5, 0])
    >>> maker.prices().round(2)
    array([0.62, 0.38])
    """

    def __init__(self, n_outcomes: int, liquidity: float) -> None:
        self.liquidity, self.shares = positive(liquidity, "liquidity"), np.zeros(whole(n_outcomes, "n_outcomes"))

    def predict(self, trade: ArrayLike) -> float:
        """The charge for this trade. A negative number of shares is sold."""
        return self._cost(self.shares + finite(trade, "trade", self.shares.shape)) - self._cost(self.shares)

    def update(self, trade: ArrayLike) -> None:
        self.shares += finite(trade, "trade", self.shares.shape)

    def prices(self) -> Array:
        """Of a share of each outcome, in a very small trade."""
        return soft_minimum(self.shares, -1 / self.liquidity)

    def _cost(self, shares: Array) -> float:
        return self.liquidity * float(np.logaddexp.reduce(shares / self.liquidity))
