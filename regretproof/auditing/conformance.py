"""Compares a learner's predictions with those of the theorem's algorithm, up to rounding."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.legality import FLOAT32_ROUNDING, Legality, written
from regretproof.games.referee import Block
from regretproof.games.rules import Rules
from regretproof.problems.problem import OtherRule, Reference
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.tables import ArrayTooLargeError
from regretproof.schema.witnesses import Fault

DOUBLE_PRECISION = 1e-10  # a learner this close in a short game does not work in float32
_ROUNDS_LOOKED_INTO = 3  # of those in which a definition differs, to find one that rounding cannot explain
_FAINT_SHARE, _UNDERFLOW = 1e-3, 1e-300  # by which the smallest weights may differ: relative, and absolute
_LISTED_ENTRIES = 6  # of a longer prediction, a message gives the one entry that differs most


class Comparison:
    """Follows one game. A learner conforms as long as one reading of the algorithm has matched every round."""

    def __init__(self, rules: Rules, readings: Sequence[Reference], rounds: int, single: bool) -> None:
        self._rules, self._readings, self._rounds, self._single = rules, list(readings), rounds, single
        self._has_readings = bool(readings)
        self.distance = 0.0  # the greatest so far, to the nearest reading
        self.fault: Fault | None = None
        self.differs_faintly = False  # in a weight that is too small to count now, but could grow back

    @property
    def other_rule(self) -> str:
        """How the learner differs, if only readings with another rule of update have matched."""
        others = [each.difference for each in self._readings if isinstance(each, OtherRule)]
        return others[0] if others and len(others) == len(self._readings) else ""

    def follow(self, block: Block) -> None:
        if self.fault or not self._has_readings:
            return
        tolerance = self._tolerance(block.before, len(block.predictions))
        matches, distances, faults = [], [], []
        for reading in self._readings:
            expected = reading(block)
            gaps = _gaps(expected, block.predictions)
            distances.append(gaps.max())
            if (gaps > tolerance).any():
                index = int((gaps > tolerance).argmax())
                faults.append(self._difference(block.before + index + 1, block.predictions[index], expected[index]))
            else:
                matches.append(reading)
                if Legality.of(self._rules).is_distribution and not self.differs_faintly:
                    gaps = abs(block.predictions[-1] - expected[-1])
                    self.differs_faintly = bool((gaps > _FAINT_SHARE * expected[-1] + _UNDERFLOW).any())
        self._readings, self.distance = matches, max(self.distance, min(distances))
        if not matches:
            self.fault = max(faults, key=lambda fault: fault.round)

    @quiet
    def conclude(self, values: Values) -> None:
        """With no readings to follow, compare each prediction with its definition on the learner's earlier ones."""
        predictions = values[self._rules.prediction]
        if self._has_readings or not len(predictions):
            return
        try:
            expected = self._rules.expected(values)
        except ArrayTooLargeError:  # smaller games are compared, and this one is still judged by the guarantee
            return
        scales = np.fmax(abs(expected).reshape(len(expected), -1).max(axis=1), 1)
        gaps = _gaps(expected, predictions) / scales
        self.distance = float(np.fmax.reduce(gaps, initial=0))
        for index in np.flatnonzero(gaps > self._tolerance(0, len(gaps)))[:_ROUNDS_LOOKED_INTO].tolist():
            if self._is_sure(self._rules.first_predictions(values, index + 1)):
                self.fault = self._difference(index + 1, predictions[index], expected[index])
                return

    def _is_sure(self, values: Values) -> bool:
        """Whether the definition's value in the last round rests on no overflow, underflow or near-tie."""
        evaluation = self._rules.evaluation(values)
        evaluation.watches_ties = True
        try:
            with np.errstate(over="raise", under="raise"):
                self._rules.expected_by(evaluation, values, len(values[self._rules.prediction]))
        except FloatingPointError:
            return False
        return not evaluation.met_a_tie

    def _tolerance(self, before: int, count: int) -> Array | float:
        if not self._single:
            return 1e-6
        # Each of t additions rounds a total of size t, and the step, near 1/sqrt(n), scales the error.
        t = before + 1 + np.arange(count)
        return np.minimum(5e-5 + FLOAT32_ROUNDING * t * (2 + t / math.sqrt(self._rounds)), 0.05)

    def _difference(self, round: int, predicted: Array, expected: Array) -> Fault:
        source = "the lecture's algorithm" if self._has_readings else "the theorem's algorithm"
        predicted, expected = (each - self._rules.predicted.is_choice for each in (predicted, expected))
        if predicted.size > _LISTED_ENTRIES:
            j = int(np.nanargmax(np.abs(predicted - expected)))
            both = f"gives entry {j} the value {predicted[j]:.7g} where {source} gives {expected[j]:.7g}"
        else:
            both = f"predicts {written(predicted)} where {source} predicts {written(expected)}"
        return Fault(
            "differs", f"in round {round} the learner {both}", round, "", predicted.tolist(), expected.tolist()
        )


def _gaps(expected: Array, predictions: Array) -> Array:
    """In each round. For rows it is half the sum over the entries: for distributions, their total variation."""
    gaps = expected - predictions
    np.abs(gaps, out=gaps)
    return np.asarray(gaps @ np.full(gaps.shape[1], 0.5) if gaps.ndim == 2 else gaps)
