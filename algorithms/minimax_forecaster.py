"""Cover's forecaster without the relaxation: over every future, or over one drawn at random."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from regretproof.algorithms.checks import Array, one_of, sign_table, signs

MAX_CELLS = 1 << 25  # futures times experts


class _Forecaster:
    def __init__(self, advice: ArrayLike) -> None:
        self.advice = sign_table(advice).astype(np.int64)
        self.gains, self.round = np.zeros(self.advice.shape[1], dtype=np.int64), 0

    def update(self, outcome: int) -> None:
        self.gains += one_of(outcome, "outcome", -1, 1) * self.remaining_advice()[0]
        self.round += 1

    def remaining_advice(self) -> Array:
        """The advice of this round and the later ones."""
        if self.round == len(self.advice):
            raise ValueError(f"the advice covers only {len(self.advice)} rounds")
        return self.advice[self.round :]

    def predictions_given(self, tails: Array) -> Array:
        """Half of what this round's outcome does to the best final gain, if the experts then gain these tails."""
        ends, now = self.gains + tails, self.remaining_advice()[0]
        return np.asarray(((ends + now).max(axis=-1) - (ends - now).max(axis=-1)) / 2)


class MinimaxForecaster(_Forecaster):
    """Has the same regret on every sequence, `minimax_regret(advice)`. It takes time exponential in the rounds.

    >>> learner = MinimaxForecaster([[1, -1], [1, -1]])
    >>> learner.update(1)
    >>> learner.predict()
    1.0
    """

    def __init__(self, advice: ArrayLike) -> None:
        super().__init__(advice)
        _check_size(self.advice)

    def predict(self) -> float:
        return float(self.predictions_given(_all_tails(self.remaining_advice()[1:])).mean())


class PlayoutForecaster(_Forecaster):
    """Plays -1, 0 or 1 with the mean of `MinimaxForecaster`, from one fresh random future a round.

    >>> learner = PlayoutForecaster([[1, -1], [1, -1]], seed=0)
    >>> learner.update(1)
    >>> learner.predict()  # in the last round there is no future left to draw
    1.0
    """

    def __init__(self, advice: ArrayLike, *, seed: int | None = None) -> None:
        super().__init__(advice)
        self._rng = np.random.default_rng(seed)

    def predict(self) -> float:
        return self.predict_given(np.where(self._rng.random(len(self.remaining_advice()) - 1) < 0.5, 1, -1))

    def predict_given(self, future: Array) -> float:
        """What it predicts when it draws these outcomes for the later rounds."""
        return float(self.predictions_given(future @ self.remaining_advice()[1:]))


def _all_tails(advice: Array) -> Array:
    """What each expert gains over these rounds, with a row for each way that the outcomes can go."""
    _check_size(advice)
    tails = np.zeros((1, advice.shape[1]), dtype=np.int8)
    for row in advice.astype(np.int8):
        tails = np.concatenate([tails + row, tails - row])
    return tails


def minimax_regret(advice: ArrayLike) -> Fraction:
    """The least regret in mistakes that a forecaster who knows this advice can be sure of.

    >>> minimax_regret([[1, -1]] * 3)
    Fraction(3, 4)
    """
    tails = _all_tails(signs(advice, "advice", (None, None)))
    return Fraction(int(tails.max(axis=1).sum()), 2 * len(tails))


def _check_size(advice: Array) -> None:
    if advice.shape[1] * 2 ** len(advice) > MAX_CELLS:
        raise ValueError(f"{len(advice)} rounds have too many futures to list; use PlayoutForecaster or Cover")
