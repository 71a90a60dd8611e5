"""Ranking in polynomial time: predict by one uniform surviving order, and take another after a mistake."""

from __future__ import annotations

import numpy as np

from regretproof.algorithms.linear_extensions import uniform_extensions
from regretproof.algorithms.ranking import Ranker

MAX_TEAMS = 1000  # a draw takes about K^3 log K steps
_BATCH_CELLS = 512  # orders times teams, drawn at a time
_LEAST_BATCH = 8


class EfficientRanking(Ranker):
    """Makes at most log2(K!) mistakes on average, and k more than that with probability at most 2^-k.

    A prediction with no update gives away something of the held order, so that order is then dropped.

    >>> learner = EfficientRanking(3)
    >>> learner.update(0, 1, 1)
    >>> learner.update(1, 2, 1)
    >>> learner.predict(2, 0)
    0
    """

    def __init__(self, n_teams: int, *, seed: int | None = None) -> None:
        super().__init__(n_teams, MAX_TEAMS)
        self._rng = np.random.default_rng(seed)
        # Each team's place in some independent uniform orders, of which the first is held. Orders cost less in a
        # batch, and the spare ones that fit a new result are still uniform, since nothing of them was shown.
        self._places = np.zeros((0, self.n_teams), dtype=int)
        self._shown: set[int] = set()  # the pair on which the held order has spoken, until its result comes

    def _guess(self, i: int, j: int) -> bool:
        if self._shown:
            self._places = self._places[1:]
        if not len(self._places):
            count = max(_LEAST_BATCH, _BATCH_CELLS // self.n_teams)
            self._places = uniform_extensions(self.order, count, self._rng).argsort(axis=1)
        self._shown = {i, j}
        return bool(self._places[0, i] < self._places[0, j])

    def _learn(self, upper: int, lower: int) -> None:
        self.order = self.order.with_result(upper, lower)
        if self._shown and self._shown != {upper, lower}:
            self._places = self._places[1:]
        self._places = self._places[self._places[:, upper] < self._places[:, lower]]
        self._shown = set()
