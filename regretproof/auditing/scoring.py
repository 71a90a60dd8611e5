"""Measures the guarantee on one game, and says whether and where the learner broke it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Evaluation, Values
from regretproof.games.guarantee import ALLOWANCE, Guarantee, Measure
from regretproof.games.legality import FLOAT32_ROUNDING, Legality
from regretproof.games.referee import Block
from regretproof.games.rules import Rules
from regretproof.logic.terms import Term, var
from regretproof.prover.numeric.arrays import quiet
from regretproof.schema.witnesses import Fault

_MOST_DIGITS = 17
_WIDE_GAME = 256  # entries of a prediction
_BEYOND_ROUNDING = 1e-6


class Scorer:
    """Where the learner is told the horizon, only the last round counts. Otherwise every round does."""

    def __init__(self, guarantee: Guarantee, scores: tuple[str, ...], rounds: int) -> None:
        self._guarantee, self._rules, self._rounds = guarantee, guarantee.rules, rounds
        self._named = [name for name in scores[1:] if name in guarantee.claim.free]  # a message gives their values
        self._measures: list[Measure] = []
        self.fault: Fault | None = None
        self.overshoot = 0  # the first round in which the bound was passed, whether or not that counts

    @property
    def sides(self) -> tuple[Array, Array]:
        """After each round."""
        left, right = (np.concatenate([each[side] for each in self._measures] or [np.zeros(0)]) for side in (0, 1))
        return left, right

    def follow(self, block: Block, evaluation: Evaluation, *, roughly: bool = False) -> None:
        """Take the next rounds of a game whose moves are known to meet the hypotheses.

        Where only the last round counts, a wide game may be measured `roughly`: each round shows the end of its block.
        """
        count, last = len(block.predictions), block.before + len(block.predictions)
        is_rough = roughly and self._rules.knows_horizon and block.predictions[0].size >= _WIDE_GAME
        first = last if is_rough else block.before + 1
        measure = self._guarantee.after(evaluation, first, last)
        self._measures.append(Measure(*[np.repeat(column, count) for column in measure]) if is_rough else measure)
        if self.fault or not measure.broken.any():
            return
        self.overshoot = self.overshoot or first + int(measure.broken.argmax())
        round = self._rounds if self._rules.knows_horizon else self.overshoot
        if round <= last and measure.broken[round - first]:
            after = self._guarantee.value_after
            values = [after(self._name(name), evaluation, first, last)[round - first] for name in self._named]
            self._break(round, measure.left[round - first], measure.right[round - first], values)

    def take_whole(self, values: Values) -> None:
        """Take a finished game that meets the hypotheses. A shorter one counts only if it meets them too."""
        guarantee, rules = self._guarantee, self._rules
        measure = guarantee.throughout(values)
        for other in self._other_readings(values, measure) if measure.broken.any() else ():
            measure = Measure(*[np.where(other.broken, *pair) for pair in zip(measure, other, strict=True)])
        self._measures = [measure]
        suspects = np.flatnonzero(measure.broken) + 1
        self.overshoot = int(suspects[0]) if len(suspects) else 0
        earlier = [] if rules.knows_horizon else [*suspects[:1].tolist(), *suspects[-1:].tolist()]
        for round in dict.fromkeys([*earlier, *([self._rounds] if measure.broken[-1] else [])]):
            game = rules.first_rounds(values, round)
            left, right, broken = guarantee.at_the_end(game)
            if broken.item() and (round == self._rounds or rules.unmet(game) is None):
                self._break(round, left.item(), right.item(), [rules.evaluate(var(x), game) for x in self._named])
                return
        round = int(np.isnan(measure.left).argmax()) + 1
        if np.isnan(measure.left[-1]) and not np.isnan(measure.right[-1]) and self._is_to_blame(values, round):
            reason = "on these predictions, though it has one on those of the theorem's algorithm"
            self.fault = Fault("guarantee", f"after round {round}, {guarantee.sides[0]} has no value {reason}", round)

    def _other_readings(self, values: Values, measure: Measure) -> Iterator[Measure]:
        """A fault must not depend on how a near-tie in a condition is read, nor on a chance too small for a double."""
        yield self._guarantee.throughout(values, as_computed=True)
        if (raised := without_underflow(self._rules, values)) is not values:
            yield self._guarantee.throughout(raised)
        if self._has_only_drifted(values, measure):
            yield self._guarantee.throughout({name: x for name, x in values.items() if name != self._rules.prediction})

    @quiet
    def _has_only_drifted(self, values: Values, measure: Measure) -> bool:
        """Whether it is the theorem's algorithm with totals in float32, whose rounding adds up over the rounds."""
        rules, drift = self._rules, self._rounds * FLOAT32_ROUNDING
        if rules.without_a_reference or rules.predicted.integer:
            return False
        if (measure.left - measure.right)[measure.broken].max() > drift * self._guarantee.allowance(values) / ALLOWANCE:
            return False
        expected = rules.expected(values)
        return bool((abs(expected - values[rules.prediction]) <= drift * abs(expected).max()).all())

    def _is_to_blame(self, values: Values, round: int) -> bool:
        """As for a logarithmic loss, when the learner gave the outcome no chance."""
        if self._rules.in_expectation or self._rules.without_a_reference or not self._guarantee.is_undefined(values):
            return False
        inputs = {name: value for name, value in values.items() if name != self._rules.prediction}
        # A chance of 1 - 1e-17 is 1 to the learner and perhaps not to us, so rounding must not explain the difference.
        gaps = abs(self._rules.expected(values) - values[self._rules.prediction])[round - 1]
        return bool(gaps.max() > _BEYOND_ROUNDING and np.isfinite(self._guarantee.final(inputs)).all())

    def _name(self, name: str) -> Term:
        return var(name, self._rules.is_integer(name))

    def _break(self, round: int, left: float, right: float, values: list[Array]) -> None:
        small, large = self._guarantee.sides
        score, bound = told_apart(left, right)
        where = "".join(f", with {name} = {value:.6g}" for name, value in zip(self._named, values, strict=True))
        message = f"after round {round}, {small} = {score} against the bound {large} = {bound}"
        self.fault = Fault("guarantee", message + where, round)


def without_underflow(rules: Rules, values: Values) -> Values:
    """With each chance that may have underflowed raised to the greatest that it can have been."""
    predictions, least = values[rules.prediction], np.finfo(float).smallest_normal
    if not Legality.of(rules).is_distribution or not (predictions < least).any():
        return values
    return values | {rules.prediction: np.maximum(predictions, least)}


def told_apart(left: float, right: float) -> tuple[str, str]:
    """With as many digits as it takes to see that they differ."""
    digits = next((k for k in range(4, _MOST_DIGITS) if f"{left:.{k}g}" != f"{right:.{k}g}"), 4)
    return f"{left:.{digits}g}", f"{right:.{digits}g}"
