"""Boosting and the solving of a zero-sum game, each as a game that the referee can score."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.expert_games import AnytimeGame
from regretproof.games.old_referee import OldFixedOpponent, Transcript
from regretproof.games.regret_games import HedgeGame


class BoostingGame(AnytimeGame):
    """The learner weighs examples, and a weak rule is right (1) or wrong (-1) on each. d is its weighted error."""

    scored = ("d",)

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        return {"d": self.mean(predictions, (1 - answers) / 2)}


class MatrixGame(HedgeGame):
    """The learner plays both sides, rows first. `gap` is between the best replies to its two average strategies."""

    scored = ("gap",)

    def __init__(self, payments: Array, horizon: int) -> None:
        super().__init__(sum(payments.shape), horizon)
        self._sides = HedgeGame(len(payments), horizon), HedgeGame(payments.shape[1], horizon)
        self._rounds = 0

    def _split(self, both: Array) -> list[Array]:
        return np.split(both, [self._sides[0].size], axis=-1)

    def legal(self, predictions: Array) -> Array:
        rows, columns = (side.legal(part) for side, part in zip(self._sides, self._split(predictions), strict=True))
        return np.asarray(rows & columns)

    def objection(self, prediction: Array) -> str:
        return "predict must return a distribution over the rows and then one over the columns"

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        parts = zip(self._sides, self._split(predictions), self._split(answers), strict=True)
        rows, columns = (side.score((), plays, costs)["L"] for side, plays, costs in parts)
        rounds = self._rounds + np.arange(1, len(answers) + 1)
        self._rounds += len(answers)
        return {"gap": -(rows + columns) / rounds}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        raise ValueError("the costs of a zero-sum game follow from the play, so they cannot be fixed in advance")

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return {"payments": transcript.arguments[0].tolist()}
