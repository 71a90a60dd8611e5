"""Weak learners for AdaBoost, and zero-sum games for two copies of Hedge."""

from __future__ import annotations

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.adversaries.scripted import Move, Scripted
from regretproof.algorithms.checks import Array
from regretproof.algorithms.zero_sum import costs_of


class WeakLearner(Scripted):
    """Each rule is right on some example and wrong on another."""

    moves = {
        "barely": Move(
            "the rule errs on all it can with an edge of {edge}, taking examples in {order} order",
            {"edge": (0.1, 0, 0.02, 0.25), "order": ("fixed", "random", "rising")},
        ),
        "guess": Move("the rule errs at random, with probability {rate}", {"rate": (0.5, 0.2, 0.8)}),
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
        keys = self.rng.random(self.size) if order == "random" else weights.round(9) * (order == "rising")
        wrong, room = np.zeros(self.size, dtype=bool), 0.5 - edge + 1e-9
        for example in np.argsort(keys, kind="stable").tolist():
            if weights[example] <= room:
                wrong[example], room = True, room - weights[example]
        return wrong

    def guess(self, weights: Array, rate: float) -> Array:
        return self.rng.random(self.size) < rate


class MatrixOpponent(Scripted):
    moves = {"pay": Move("each player pays against the other's mixed strategy", {})}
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
