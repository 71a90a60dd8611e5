"""Games in d dimensions: separating points, and minimising convex costs on a ball."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array, finite, positive, signs, whole, within
from regretproof.algorithms.perceptron import widest_direction
from regretproof.games.mistake_games import MistakeGame
from regretproof.games.old_referee import Game, OldFixedOpponent, Transcript
from regretproof.games.regret_games import FLOAT32_ROUNDING

_SLACK = 1e-12  # relative, so that rounding never takes a bound below a score that attains it
_RADIUS_TOLERANCE = 1e-5  # relative


class PerceptronGame(MistakeGame):
    """The points so far have length at most D, and a unit vector separates them with the margin gamma."""

    scored = ("M", "gamma", "D")

    def __init__(self, dimension: int) -> None:
        self.size = whole(dimension, "the dimension")
        self.constants = {"d": self.size}
        self._signed = np.zeros((0, dimension))

    def legal(self, predictions: Array) -> Array:
        return np.isin(predictions, (-1, 0, 1))

    def objection(self, prediction: Array) -> str:
        return f"predict must return -1 or 1, or 0 on the boundary, not {prediction:.8g}"

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        self._signed = signed = np.vstack([self._signed, shown[0] * answers[:, None]])
        longest = np.maximum.accumulate(np.linalg.norm(signed, axis=1))[-len(answers) :]
        margins = np.minimum.accumulate(signed @ widest_direction(signed))[-len(answers) :] - _SLACK * longest
        return {"M": self.mistakes(predictions, answers), "gamma": margins.clip(0), "D": longest * (1 + _SLACK)}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        points = finite(moves["points"], "points", (None, None))
        labels = signs(moves["labels"], "labels", (len(points),))
        if not points.size or not widest_direction(points * labels[:, None]).any():
            raise ValueError("a plane through 0 must separate the points")
        return OldFixedOpponent((points.shape[1],), (points,), labels)

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return {"points": transcript.shown[0].tolist(), "labels": transcript.answers.tolist()}


class DescentGame(Game):
    """The learner plays a point within D of 0, and pays its product with a gradient no longer than G."""

    fixed_horizon = True
    scored = ("R", "D", "G")
    allowance = 64 * FLOAT32_ROUNDING

    def __init__(self, dimension: int, horizon: int, radius: float, lipschitz: float) -> None:
        self.size, self.shape = whole(dimension, "the dimension"), (dimension,)
        self.constants = {"d": self.size, "n": whole(horizon, "the number of rounds")}
        self._radius, self._lipschitz = positive(radius, "D"), positive(lipschitz, "G")
        self._paid, self._total = 0.0, np.zeros(dimension)

    def legal(self, predictions: Array) -> Array:
        legal: Array = np.linalg.norm(predictions, axis=1) <= self._radius * (1 + _RADIUS_TOLERANCE)
        return legal

    def objection(self, prediction: Array) -> str:
        return f"predict must return a point within {self._radius:g} of 0, not {np.linalg.norm(prediction):.8g} away"

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        paid = self._paid + np.cumsum(np.einsum("ti,ti->t", predictions, answers))
        totals = self._total + np.cumsum(answers, axis=0)
        self._paid, self._total = paid[-1], totals[-1]
        regret = paid + self._radius * np.linalg.norm(totals, axis=1)  # the best point is opposite the total
        return {"R": regret, "D": np.full(len(paid), self._radius), "G": np.full(len(paid), self._lipschitz)}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        radius, lipschitz = positive(moves.get("D", 1), "D"), positive(moves.get("G", 1), "G")
        gradients = within(moves["gradients"], "gradients", (None, None), lipschitz)
        horizon, dimension = gradients.shape
        return OldFixedOpponent((dimension, horizon, radius, lipschitz), (), gradients)

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        _dimension, _horizon, radius, lipschitz = transcript.arguments
        return {"D": radius, "G": lipschitz, "gradients": transcript.answers.tolist()}
