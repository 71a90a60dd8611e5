"""Halving over all orders of the teams, by counting the orders instead of listing them."""

from __future__ import annotations

from algorithms.checks import one_of, whole
from algorithms.orders import PartialOrder

MAX_TEAMS = 500  # counting recurses once for each team


class Ranking:
    """Predicts whether team i ranks above team j as most surviving orders do. A tie predicts 1.

    Counting takes time exponential in the width of the order so far, which is practical up to about 25 teams.

    >>> learner = Ranking(3)
    >>> learner.update(0, 1, 1)
    >>> learner.predict(1, 2)
    0
    """

    def __init__(self, n_teams: int) -> None:
        self.n_teams = whole(n_teams, "n_teams", 1, MAX_TEAMS + 1)
        self.order = PartialOrder.empty(self.n_teams)
        self._foreseen: dict[tuple[int, int], PartialOrder] = {}  # after each result of the last question, counted

    def predict(self, i: int, j: int) -> int:
        i, j = self._teams(i, j)
        if i == j or self.order.ranks_above(j, i):
            return 0
        if self.order.ranks_above(i, j):
            return 1
        ayes, noes = self.order.split(i, j)
        self._foreseen = {(i, j): ayes, (j, i): noes}
        return int(ayes.extensions() >= noes.extensions())

    def update(self, i: int, j: int, outcome: int) -> None:
        i, j = self._teams(i, j)
        won = one_of(outcome, "outcome", 0, 1)
        if won or i != j:
            result = (i, j) if won else (j, i)
            self.order, self._foreseen = self._foreseen.get(result) or self.order.with_result(*result), {}

    def _teams(self, i: int, j: int) -> tuple[int, int]:
        return whole(i, "team i", 0, self.n_teams), whole(j, "team j", 0, self.n_teams)
