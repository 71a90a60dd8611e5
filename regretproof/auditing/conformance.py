"""Compares a learner's predictions with the lecture's, up to rounding."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.referee import Transcript
from regretproof.games.regret_games import FLOAT32_ROUNDING
from regretproof.problems import Problem
from regretproof.schema.witnesses import Fault

DOUBLE_PRECISION = 1e-10  # a learner this close in a short game does not work in float32


class Comparison:
    """Follows one game. A learner conforms as long as one reading of the lecture has matched every round."""

    def __init__(self, problem: Problem, arguments: tuple[Any, ...], rounds: int, single: bool) -> None:
        self._readings = list(problem.references(arguments))
        self._rounds, self._single = rounds, single
        self.distance = 0.0  # the greatest so far, to the nearest reading
        self.fault: Fault | None = None

    def follow(self, block: Transcript) -> None:
        if self.fault:
            return
        tolerance = self._tolerance(block.first + 1 + np.arange(len(block.predictions)))
        matches, distances, faults = [], [], []
        for reading in self._readings:
            expected = reading(block)
            gaps = expected - block.predictions
            np.abs(gaps, out=gaps)
            gaps = gaps @ np.full(gaps.shape[1], 0.5) if gaps.ndim == 2 else gaps
            distances.append(gaps.max())
            if (gaps > tolerance).any():
                index = int((gaps > tolerance).argmax())
                faults.append(_difference(block.first + index + 1, block.predictions[index], expected[index]))
            else:
                matches.append(reading)
        self._readings, self.distance = matches, max(self.distance, min(distances))
        if not matches:
            self.fault = max(faults, key=lambda fault: fault.round)

    def _tolerance(self, t: Array) -> Array | float:
        if not self._single:
            return 1e-6
        # Each of t additions rounds a total of size t, and the step, near 1/sqrt(n), scales the error.
        return np.minimum(5e-5 + FLOAT32_ROUNDING * t * (2 + t / math.sqrt(self._rounds)), 0.05)


def _difference(round: int, predicted: Array, expected: Array) -> Fault:
    if predicted.size > 6:
        j = int(np.abs(predicted - expected).argmax())
        both = f"gives expert {j} the weight {predicted[j]:.7g} where the lecture's algorithm gives {expected[j]:.7g}"
    else:
        both = f"predicts {_shown(predicted)} where the lecture's algorithm predicts {_shown(expected)}"
    return Fault("differs", f"in round {round} the learner {both}", round, "", predicted.tolist(), expected.tolist())


def _shown(prediction: Array) -> str:
    text = ", ".join(f"{number:.7g}" for number in prediction.flat)
    return f"({text})" if prediction.ndim else text
