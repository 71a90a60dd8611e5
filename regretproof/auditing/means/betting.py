"""A sequential test that a mean is above 0, by betting. It assumes only that no score lies under a known floor.

A wealth of 1 is split evenly among some accounts, each of which stakes a fixed share of itself on every run. A score at
the floor loses the stake, and any other pays in proportion. If no run has a mean above 0, given those before it, then
the wealth is a supermartingale that is never negative. By Ville's inequality it ever reaches 1/a with probability at
most a, however long the runs go on and whatever their law is.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from regretproof.algorithms.checks import Array

FALSE_ACCUSATION = 1e-6  # the chance of one, over all the tests of an audit, is below this
_STAKES = np.array([*2.0 ** np.arange(-7, 0), 0.7, 0.85, 0.95, 0.99])


def risks() -> Iterator[float]:
    """The chance of a false accusation that each test of an audit may take.

    They add up to less than half of the whole. The other half is for the test that draws follow their law.
    """
    return (FALSE_ACCUSATION / (2 * k * (k + 1)) for k in itertools.count(1))


def _log_gains(scores: Sequence[float] | Array, floor: float) -> Array:
    """With a row for each score and a column for each account."""
    return np.asarray(np.log1p(np.outer(np.maximum(np.array(scores) / -floor, -1), _STAKES)))


def runs_needed(scores: Sequence[float] | Array, floor: float, risk: float = FALSE_ACCUSATION) -> float:
    """About how many runs like these would convince a bettor."""
    growth = _log_gains(scores, floor).mean(axis=0).max()
    return -math.log(risk / len(_STAKES)) / growth if growth > 0 else math.inf


def surprise(scores: Sequence[float] | Array, floor: float) -> float:
    """How many standard errors of a normal law would be as much evidence as the best account found in these scores."""
    return math.sqrt(2 * max(_log_gains(scores, floor).sum(axis=0).max(), 0))


def standard_error(scores: Sequence[float] | Array) -> float:
    return float(np.std(scores, ddof=1)) / math.sqrt(len(scores)) if len(scores) > 1 else math.inf


class Bettor:
    """`floor` is negative: minus infinity if none is known, and then nothing convinces it."""

    def __init__(self, floor: float, risk: float) -> None:
        self._floor, self._risk = floor, risk
        self._log_accounts = np.full(len(_STAKES), -math.log(len(_STAKES)))

    def observe(self, score: float) -> None:
        if score >= self._floor:
            self._log_accounts += _log_gains([score], self._floor)[0]
        else:
            self._log_accounts[:] = -math.inf  # the test's one assumption is false, so it is void

    @property
    def is_convinced(self) -> bool:
        return bool(np.logaddexp.reduce(self._log_accounts) >= -math.log(self._risk))
