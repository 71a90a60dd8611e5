"""Halving over all orders of the teams, by counting the orders instead of listing them."""

from __future__ import annotations

from abc import ABC, abstractmethod

from regretproof.algorithms.checks import one_of, whole
from regretproof.algorithms.orders import PartialOrder

MAX_TEAMS = 500  # counting recurses once for each team


class Ranker(ABC):
    """Keeps the results as a partial order, and answers from it wherever they decide the pair."""

    def __init__(self, n_teams: int, max_teams: int) -> None:
        self.n_teams = whole(n_teams, "n_teams", 1, max_teams + 1)
        self.order = PartialOrder.empty(self.n_teams)

    def predict(self, i: int, j: int) -> int:
        i, j = self._teams(i, j)
        if i == j or self.order.ranks_above(j, i):
            return 0
        return int(self.order.ranks_above(i, j) or self._guess(i, j))

    def update(self, i: int, j: int, outcome: int) -> None:
        i, j = self._teams(i, j)
        if one_of(outcome, "outcome", 0, 1):
            self._learn(i, j)
        elif i != j:
            self._learn(j, i)

    @abstractmethod
    def _guess(self, i: int, j: int) -> bool:
        """Whether i ranks above j, for an undecided pair."""

    @abstractmethod
    def _learn(self, upper: int, lower: int) -> None: ...

    def _teams(self, i: int, j: int) -> tuple[int, int]:
        return whole(i, "team i", 0, self.n_teams), whole(j, "team j", 0, self.n_teams)


class Ranking(Ranker):
    """Predicts whether team i ranks above team j as most surviving orders do. A tie predicts 1.

    Counting takes time exponential in the width of the order so far, which is practical up to about 25 teams.

    >>> learner = Ranking(3)
    >>> learner.update(0, 1, 1)
    >>> learner.predict(1, 2)
    0
    """

    def __init__(self, n_teams: int) -> None:
        super().__init__(n_teams, MAX_TEAMS)
        self._foreseen: dict[tuple[int, int], PartialOrder] = {}  # after each result of the last question, counted

    def _guess(self, i: int, j: int) -> bool:
        i_above, j_above = self.order.split(i, j)
        self._foreseen = {(i, j): i_above, (j, i): j_above}
        return i_above.extensions() >= j_above.extensions()

    def _learn(self, upper: int, lower: int) -> None:
        self.order = self._foreseen.get((upper, lower)) or self.order.with_result(upper, lower)
        self._foreseen = {}
