"""A sequential test that a mean is above 0, by betting. It assumes only that no score lies under a known floor.

Before each run the bettor stakes a share of its wealth, chosen from earlier scores alone. A score at the floor loses
the stake, and any other pays in proportion. If no run has a mean above 0, given those before it, then the wealth is a
supermartingale that is never negative. By Ville's inequality it ever reaches 1/a with probability at most a, however
long the runs go on and whatever their law is.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from regretproof.algorithms.checks import Array

FALSE_ACCUSATION = 1e-6  # the chance of one, over all the tests of an audit, is below this
_STAKES = np.array([0, *2.0 ** np.arange(-12, -0.5, 0.5), 0.8, 0.9, 0.95])  # none risks all


def risks() -> Iterator[float]:
    """The chance of a false accusation that each test of an audit may take. Any number of them add up to less."""
    return (FALSE_ACCUSATION / (k * (k + 1)) for k in itertools.count(1))


def best_stake(scores: Sequence[float], floor: float) -> tuple[float, float]:
    """The stake that would have done best on these scores (Kelly's), and what it adds to the log wealth in a run."""
    if not len(scores):
        return 0.0, 0.0
    growth = np.log1p(np.outer(_STAKES, _returns(scores, floor))).mean(axis=1)
    return float(_STAKES[growth.argmax()]), float(growth.max())


def _returns(scores: Sequence[float], floor: float) -> Array:
    return np.asarray(np.maximum(np.array(scores) / -floor, -1))


@dataclass
class Bettor:
    """`floor` is negative: minus infinity if none is known. `hints` are earlier scores, which only size stakes."""

    floor: float
    risk: float
    hints: Sequence[float] = ()
    scores: list[float] = field(default_factory=list)
    log_wealth: float = 0.0

    def observe(self, score: float) -> None:
        if not score >= self.floor:
            self.floor, self.log_wealth = -math.inf, -math.inf  # the test's one assumption is false, so it is void
        stake, _ = best_stake([*self.hints, *self.scores], self.floor)
        self.log_wealth += math.log1p(stake * score / -self.floor)
        self.scores.append(score)

    @property
    def is_convinced(self) -> bool:
        return self.log_wealth >= -math.log(self.risk)

    def runs_needed(self) -> float:
        """How many more, if they are like those so far."""
        _, growth = best_stake([*self.hints, *self.scores], self.floor)
        return (-math.log(self.risk) - self.log_wealth) / growth if growth > 0 else math.inf


def standard_error(scores: Sequence[float]) -> float:
    return float(np.std(scores, ddof=1)) / math.sqrt(len(scores)) if len(scores) > 1 else math.inf
