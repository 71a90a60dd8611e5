"""Opponents of the Perceptron. Points are whole numbers times a power of 2, so that no sign depends on rounding."""

from __future__ import annotations

from typing import Any

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.adversaries.scripted import ScriptedMove, ScriptedOpponent
from regretproof.algorithms.checks import Array

_CANDIDATES = 16
_REACH = {"reach": (1, 2, 4, 10)}


class PointOpponent(ScriptedOpponent):
    """A hidden vector of signs separates the points. Each of its signs is chosen only when a label needs it."""

    moves = {
        "axes": ScriptedMove("the points are the axes in turn, on the {side} side", {"side": ("positive", "negative")}),
        "cloud": ScriptedMove("the points are random, with entries up to {reach}", _REACH),
        "edge": ScriptedMove("the points have entries up to {reach}, and are picked to fool the Perceptron", _REACH),
        "wedge": ScriptedMove("two nearly opposite points with one label come in turn, with entries {reach}", _REACH),
        "repeat": ScriptedMove("the last point comes again, {sign} times itself", {"sign": (1, -1)}),
    }
    options = {"scale": (1, 1 / 64, 16)}

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.arguments = (program.size,)
        self._separator = np.zeros(self.size)
        self._point = np.where(np.arange(self.size) == 0, 1.0, 0.0)
        self._has_open_signs = True
        self._weights = np.zeros(self.size)  # the Perceptron's own

    def reacts(self, move: str) -> bool:
        return self._has_open_signs

    def show(self) -> tuple[Any, ...]:
        self._point = self.move()
        return (self._point * self.settings["scale"],)

    def answer(self, prediction: Array) -> int:
        if not (side := float(self._separator @ self._point)):  # a new axis, on which the learner can be contradicted
            side = -1 if prediction > 0 else 1
            self._separator += self._point * side
            self._has_open_signs = not self._separator.all()
        label = 1 if side > 0 else -1
        if label * (self._weights @ self._point) <= 0:
            self._weights += label * self._point
        return label

    def axes(self, side: str) -> Array:
        return np.where(np.arange(self.size) == self.round % self.size, 1.0 if side == "positive" else -1.0, 0)

    def cloud(self, reach: int) -> Array:
        return np.asarray(self._random_points(1, reach)[0])

    def edge(self, reach: int) -> Array:
        points = self._random_points(_CANDIDATES, reach)
        margins = points @ self._separator
        scores = np.sign(margins) * (points @ self._weights)
        # A mistake by a hair, near the boundary, teaches least.
        return np.asarray(points[np.lexsort((abs(scores), abs(margins), scores > 0))[0]])

    def wedge(self, reach: int) -> Array:
        self._close_signs()
        point = np.zeros(self.size)
        point[(self.round + 1) % 2 % self.size] = -reach
        point[self.round % 2 % self.size] = reach + 1
        return np.asarray(point * self._separator)

    def repeat(self, sign: int) -> Array:
        return np.asarray(sign * self._point)

    def _close_signs(self) -> None:
        if self._has_open_signs:
            self._has_open_signs = False
            self._separator = np.where(self._separator, self._separator, self.rng.choice((-1.0, 1.0), self.size))

    def _random_points(self, count: int, reach: int) -> Array:
        self._close_signs()
        points = self.rng.integers(-reach, reach + 1, (count, self.size)).astype(float)
        points[points @ self._separator == 0, 0] += 1  # off the boundary
        return points


POINTS = PointOpponent.repertoire()
