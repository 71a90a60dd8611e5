"""Opponents of the Perceptron. Points are whole numbers times a power of 2, so that no sign depends on rounding."""

from __future__ import annotations

from typing import Any

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.adversaries.scripted import Move, Scripted
from regretproof.algorithms.checks import Array
from regretproof.algorithms.perceptron import Perceptron

_CANDIDATES = 16
_REACH = {"reach": (1, 2, 4, 10)}


class PointOpponent(Scripted):
    """A hidden vector of signs separates the points. Each of its signs is chosen only when a label needs it."""

    moves = {
        "axes": Move("the points are the axes in turn, on the {side} side", {"side": ("positive", "negative")}),
        "cloud": Move("the points are random, with entries up to {reach}", _REACH),
        "edge": Move("the points have entries up to {reach}, and are picked to fool the Perceptron", _REACH),
        "repeat": Move("the last point comes again, {sign} times itself", {"sign": (1, -1)}),
    }
    options = {"scale": (1, 1 / 64, 16)}

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.arguments = (program.size,)
        self._hidden, self._point = np.zeros(self.size), np.ones(self.size) * (np.arange(self.size) == 0)
        self._lecture = Perceptron(self.size)

    def show(self) -> tuple[Any, ...]:
        self._point = self.move()
        return (self._point * self.settings["scale"],)

    def answer(self, prediction: Array) -> int:
        if not self._hidden @ self._point:  # a new axis, on which the learner can be contradicted
            self._hidden += self._point * (-1 if prediction > 0 else 1)
        label = int(np.sign(self._hidden @ self._point))
        self._lecture.update(self._point, label)
        return label

    def axes(self, side: str) -> Array:
        return np.where(np.arange(self.size) == self.round % self.size, 1.0 if side == "positive" else -1.0, 0)

    def cloud(self, reach: int) -> Array:
        return np.asarray(self._drawn(1, reach)[0])

    def edge(self, reach: int) -> Array:
        points = self._drawn(_CANDIDATES, reach)
        margins = points @ self._hidden
        scores = np.sign(margins) * (points @ self._lecture.weights)
        # A mistake by a hair, near the boundary, teaches least.
        return np.asarray(points[np.lexsort((abs(scores), abs(margins), scores > 0))[0]])

    def repeat(self, sign: int) -> Array:
        return np.asarray(sign * self._point)

    def _drawn(self, count: int, reach: int) -> Array:
        if not self._hidden.all():
            self._hidden = np.where(self._hidden, self._hidden, self.rng.choice((-1.0, 1.0), self.size))
        points = self.rng.integers(-reach, reach + 1, (count, self.size)).astype(float)
        points[:, 0] += points @ self._hidden == 0
        return points


POINTS = PointOpponent.repertoire()
