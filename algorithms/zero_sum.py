"""A near-equilibrium of a zero-sum game, from two copies of Hedge."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, bounded
from regretproof.algorithms.hedge import Hedge


class SelfPlay:
    """Both players of a game. Predictions and costs hold the row player's entries and then the column player's."""

    def __init__(self, payments: ArrayLike, horizon: int) -> None:
        rows, columns = bounded(payments, "payments", (None, None)).shape
        self.row, self.column = Hedge(rows, horizon), Hedge(columns, horizon)

    def predict(self) -> Array:
        return np.concatenate([self.row.predict(), self.column.predict()])

    def update(self, costs: ArrayLike) -> None:
        rows = len(self.row.totals)
        both = bounded(costs, "costs", (rows + len(self.column.totals),))
        self.row.totals += both[:rows]
        self.column.totals += both[rows:]


def costs_of(payments: Array, plays: Array) -> Array:
    """What each row, and then each column, would cost its player against the other's mixed strategy."""
    rows = len(payments)
    costs = np.concatenate([plays[..., rows:] @ payments.T, -plays[..., :rows] @ payments], axis=-1)
    return np.asarray(costs.clip(-1, 1))  # only rounding leaves the range


def equilibrium(payments: ArrayLike, rounds: int) -> tuple[Array, Array]:
    """The average strategies, when the row player pays `payments[i, j]` in [-1, 1].

    The best replies to them differ by at most sqrt(8 log N / n) + sqrt(8 log K / n), for N rows and K columns.

    >>> row, column = equilibrium([[1, -0.5], [-0.5, 0]], rounds=2000)  # tends to (1/4, 3/4) for both
    >>> row.round(2), column.round(2)
    (array([0.23, 0.77]), array([0.31, 0.69]))
    """
    players, matrix = SelfPlay(payments, rounds), np.asarray(payments, dtype=float)
    mean = np.zeros(sum(matrix.shape))
    for _ in range(rounds):
        plays = players.predict()
        players.update(costs_of(matrix, plays))
        mean += plays / rounds
    return mean[: len(matrix)], mean[len(matrix) :]
