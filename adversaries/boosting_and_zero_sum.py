"""Weak learners for AdaBoost, and zero-sum games for two copies of Hedge."""

from __future__ import annotations

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.adversaries.scripted import ScriptedMove, ScriptedOpponent
from regretproof.algorithms.checks import Array
from regretproof.algorithms.zero_sum import costs_of


class WeakLearner(ScriptedOpponent):
    """Each rule is right on some example and wrong on another."""

    moves = {
        "barely": ScriptedMove(
            "the rule errs on all it can with an edge of {edge}, taking examples in {order} order",
            {"edge": (0.1, 0, 0.02, 0.25), "order": ("fixed", "random", "rising")},
        ),
        "guess": ScriptedMove("the rule errs at random, with probability {rate}", {"rate": (0.5, 0.2, 0.8)}),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.arguments = (program.size,)

    def answer(self, prediction: Array) -> Array:
        wrong = self.move(prediction)
        if wrong.all() or not wrong.any():
            wrong = np.arange(self.size) == self.round % self.size
        return np.where(wrong, -1, 1)

    def barely(self, weights: Array, edge: float, order: str) -> Array:
        if order == "random":
            keys = self.rng.random(self.size)
        elif order == "rising":
            keys = weights.round(9)  # so that rounding breaks no tie
        else:
            keys = np.zeros(self.size)
        wrong, room = np.zeros(self.size, dtype=bool), 0.5 - edge + 1e-9
        for example in np.argsort(keys, kind="stable").tolist():
            if weights[example] <= room:
                wrong[example], room = True, room - weights[example]
        return wrong

    def guess(self, weights: Array, rate: float) -> Array:
        return self.rng.random(self.size) < rate


class MatrixOpponent(ScriptedOpponent):
    moves = {"pay": ScriptedMove("each player pays against the other's mixed strategy", {})}
    options = {
        "matrix": ("one best row and column", "uneven pennies", "random signs", "random", "a ladder"),
        "columns": ("as many as rows", 1, 2, 5),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        columns = self.settings["columns"]
        i, j = np.indices((self.size, columns if isinstance(columns, int) else self.size))
        noise = self.rng.uniform(-1, 1, i.shape)
        self._payments = {
            "one best row and column": np.sign(i) - np.sign(j),
            "uneven pennies": np.where(i == j, 1 / (1 + i), -1),
            "random signs": np.sign(noise),
            "random": noise,
            "a ladder": np.sign(i - j),
        }[self.settings["matrix"]].astype(float)
        self.arguments = (self._payments, program.rounds)

    def pay(self, plays: Array) -> Array:
        return costs_of(self._payments, plays)


WEAK_RULES = WeakLearner.repertoire(least_size=2)
MATRICES = MatrixOpponent.repertoire()
