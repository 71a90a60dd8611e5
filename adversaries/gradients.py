"""Opponents of gradient descent: a new linear cost each round, or one convex function throughout."""

from __future__ import annotations

import math

import numpy as np

from regretproof.adversaries.programs import Options, Program
from regretproof.adversaries.scripted import ScriptedMove, ScriptedOpponent
from regretproof.algorithms.checks import Array

_SCALES: Options = {"D": (1, 0.5, 3), "G": (1, 4, 0.25)}
_NEGLIGIBLE = 1e-8  # a squared length below which a vector's direction is mostly rounding


def with_length(vector: Array, length: float) -> Array:
    """In the same direction, and cut to 40 bits so that even in exact arithmetic it is no longer than asked."""
    norm = math.sqrt(vector @ vector)
    return np.trunc(vector * (length / norm * 2.0**40)) / 2.0**40 if 0 < norm < math.inf else np.zeros(len(vector))


class _DescentOpponent(ScriptedOpponent):
    options = _SCALES

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.arguments = (program.size, program.rounds, float(self.settings["D"]), float(self.settings["G"]))
        self.total = np.zeros(self.size)

    def answer(self, prediction: Array) -> Array:
        gradient: Array = self.move(prediction) * self.settings["G"]
        self.total = self.total + gradient
        return gradient

    def axis(self, index: int) -> Array:
        axis = np.zeros(self.size)
        axis[index] = 1
        return axis


class GradientOpponent(_DescentOpponent):
    moves = {
        "sideways": ScriptedMove(
            "the gradient is at right angles to the point and to the sum so far", {"sign": (1, -1)}
        ),
        "steady": ScriptedMove(
            "the gradient is {share} G along {way}",
            {"way": ("the first axis", "the last axis", "the diagonal"), "share": (1, -1, 0.25, -0.25)},
        ),
        "outward": ScriptedMove("the gradient is {share} G along the learner's point", {"share": (1, 0.25)}),
        "noise": ScriptedMove("the gradient is random, with a drift of {drift}", {"drift": (0, 0.1, 0.5)}),
        "zigzag": ScriptedMove(
            "the gradient swings along the first axis, and leans by {lean} / sqrt(n) along the last", {"lean": (1, 0)}
        ),
        "rest": ScriptedMove("the gradient is {share}", {"share": (0,)}),
    }

    def reacts(self, move: str) -> bool:
        return move in ("sideways", "outward")

    def sideways(self, point: Array, sign: int) -> Array:
        """The learner pays nothing, while the best point gains G D sqrt(n)."""
        free = self.rng.standard_normal(self.size)
        ahead = with_length(self.total, 1)
        aside = point - (point @ ahead) * ahead
        for taken in (ahead, with_length(aside, 1) if aside @ aside > _NEGLIGIBLE else np.zeros(self.size)):
            free -= (free @ taken) * taken
        return with_length(sign * free, 1) if free @ free > 1e-12 else self.outward(point, 1)

    def steady(self, point: Array, way: str, share: float) -> Array:
        if way == "the diagonal":
            return with_length(np.ones(self.size), share)
        return with_length(self.axis(-1 if way == "the last axis" else 0), share)

    def outward(self, point: Array, share: float) -> Array:
        return with_length(point if point @ point > _NEGLIGIBLE else self.axis(0), share)

    def noise(self, point: Array, drift: float) -> Array:
        return with_length(with_length(self.rng.standard_normal(self.size), 1) + drift * self.axis(0), 1)

    def zigzag(self, point: Array, lean: float) -> Array:
        """A step that is too long pays in every swing, while the best point gains G D sqrt(n) from the lean."""
        along = lean / math.sqrt(self.rounds)
        return with_length((-1) ** self.round * math.sqrt(1 - along**2) * self.axis(0) + along * self.axis(-1), 1)

    def rest(self, point: Array, share: float) -> Array:
        return np.full(self.size, float(share))


class FunctionOpponent(_DescentOpponent):
    """Gives a subgradient of the greatest of some linear functions. On the axes, no method does better than descent."""

    moves = {"slope": ScriptedMove("the learner is given a subgradient of the greatest of the linear functions", {})}
    options = {**_SCALES, "linear": ("the axes", "both ways of the axes", "one", "random", "random and positive")}

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        axes, kind = np.eye(self.size), self.settings["linear"]
        drawn = self.rng.standard_normal((1 if kind == "one" else 2 * self.size, self.size))
        drawn = np.array([with_length(abs(row) if kind == "random and positive" else row, 1) for row in drawn])
        self._pieces = {"the axes": axes, "both ways of the axes": np.vstack([axes, -axes])}.get(kind, drawn)

    def slope(self, point: Array) -> Array:
        return np.asarray(self._pieces[(self._pieces @ point).argmax()])


GRADIENTS = GradientOpponent.repertoire()
FUNCTIONS = FunctionOpponent.repertoire()
