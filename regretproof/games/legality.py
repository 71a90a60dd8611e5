"""Which predictions are legal, allowing for a learner's rounding, and what to say of one that is not."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.core_forms import loosened, power_of_two
from regretproof.games.evaluation import Evaluation
from regretproof.games.rules import Rules
from regretproof.logic.terms import INEQUALITIES, TRUE, Term, conjuncts
from regretproof.prover.numeric.clauses import offset

FLOAT32_ROUNDING = 2.0**-24  # a learner may work in float32
_LEEWAY = power_of_two(-13), power_of_two(-22)  # by which a weak inequality may miss: relative, and absolute
_SUMS_TO_ONE = 1e-12  # a distribution that is this near is not worth dividing by its sum
_SHOWN_ENTRIES = 6


class IllegalPrediction(ValueError):
    def __init__(self, round: int, reason: str) -> None:
        super().__init__(f"round {round}: {reason}")
        self.round, self.reason = round, reason


def accepted_shapes(shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    """The shapes that pass for this one. A number may come in a sequence."""
    return [shape] if shape else [(), (1,)]


def in_shape(prediction: Array, shape: tuple[int, ...], round: int) -> Array:
    if prediction.shape in accepted_shapes(shape):
        return prediction.reshape(shape)
    wanted = f"a sequence of {shape[0]} numbers" if shape else "one number"
    given = f"an array of shape {prediction.shape}" if prediction.shape else f"the single number {prediction}"
    raise IllegalPrediction(round, f"predict must return {wanted}, not {given}")


def written(prediction: Array) -> str:
    text = ", ".join(f"{number:.7g}" for number in prediction.flat[:_SHOWN_ENTRIES])
    more = ", ..." if prediction.size > _SHOWN_ENTRIES else ""
    return f"({text}{more})" if prediction.ndim else text


def _listed_choices(legal: Term, prediction: Term) -> set[float] | None:
    """The integers, if all that the formula says is `guess[t] in {0, 1}` or the like."""
    if legal.op != "in" or legal.args[0] is not prediction:
        return None
    values = [each.args[0] if each.op == "neg" else each for each in legal.args[1:]]
    if not all(each.op == "num" and each.integer for each in values):
        return None
    return {float(-each.args[0].value if each.op == "neg" else each.value) for each in legal.args[1:]}


class Legality:
    @staticmethod
    @lru_cache(maxsize=64)
    def of(rules: Rules) -> Legality:
        return Legality(rules)

    def __init__(self, rules: Rules) -> None:
        self._rules, self._round = rules, rules.line.round.name
        conditions = conjuncts(rules.line.legal)
        self.is_distribution = any(map(self._says_distribution, conditions))
        forms = {each: rules.forms.of(each) for each in conditions if not self._says_distribution(each)}
        self._conditions = {each: form for each, form in forms.items() if rules.prediction in rules.lags([form])}
        self.reads_moves = any(
            rules.inputs[name].per_round for name in rules.depends(rules.line.legal) if name in rules.inputs
        )
        self._choices = _listed_choices(rules.line.legal, rules.line.prediction)

    def _says_distribution(self, condition: Term) -> bool:
        if condition.op != "member" or condition.args[1].op != "simplex":
            return False
        point = condition.args[0]
        return point.name == self._rules.prediction and list(map(offset, point.indices)) == [
            offset(self._rules.line.prediction.args[0])
        ]

    def checked(self, predictions: Array, before: int, evaluation: Evaluation) -> Array:
        """Raises IllegalPrediction for the first that is not legal. Distributions come back summing to 1.

        These are the rounds after `before`, which the evaluation must hold.
        """
        if self._choices is not None and self._choices.issuperset(predictions.tolist()):
            return predictions
        rounds = [(self._round, before + 1, before + len(predictions))]
        faults: list[tuple[int, str]] = []
        mended = self._distributions(predictions, faults) if self.is_distribution else predictions
        for condition, form in self._conditions.items():
            if form is not TRUE and not (evaluation.on(form, rounds) == 1).all():
                fits = evaluation.on(loosened(form, *_LEEWAY), rounds) == 1
                for index in np.flatnonzero(~fits)[:1].tolist():
                    faults.append(
                        (index, self._objection(condition, predictions[index], before + index + 1, evaluation))
                    )
        if not self.is_distribution:
            is_whole = self._rules.predicted.integer
            fits = predictions % 1 == 0 if is_whole else np.isfinite(predictions)
            for index in np.flatnonzero(~fits.reshape(len(fits), -1).all(axis=1))[:1].tolist():
                kind = "whole" if is_whole else "finite"
                wanted = f"{kind} numbers" if predictions.ndim > 1 else f"a {kind} number"
                faults.append((index, f"predict must return {wanted}, not {self._as_given(predictions[index])}"))
        if faults:
            index, reason = min(faults, key=lambda fault: fault[0])
            raise IllegalPrediction(before + index + 1, reason)
        return mended

    def _distributions(self, predictions: Array, faults: list[tuple[int, str]]) -> Array:
        size = predictions.shape[1]
        sums, least = predictions @ np.ones(size), predictions.min()
        misses = np.abs(sums - 1)
        if least >= 0 and misses.max() <= _SUMS_TO_ONE:
            return predictions
        fits = misses <= (32 + size) * FLOAT32_ROUNDING
        if not least >= 0:
            fits &= predictions.min(axis=1) >= -4 * FLOAT32_ROUNDING
        for index in np.flatnonzero(~fits)[:1].tolist():
            entries = f"its entries sum to {sums[index]:.8g} and the least is {predictions[index].min():.8g}"
            faults.append((index, f"predict must return a distribution, but {entries}"))
        # This leaves nothing to gain from the allowance for rounding.
        if least >= 0:
            return np.asarray(predictions / sums[:, None])
        kept = predictions.clip(0)
        return np.asarray(kept / kept.sum(axis=1, keepdims=True))

    def _as_given(self, prediction: Array) -> str:
        return written(prediction - self._rules.predicted.is_choice)

    def _objection(self, condition: Term, prediction: Array, round: int, evaluation: Evaluation) -> str:
        rules, given, rounds = self._rules, self._as_given(prediction), [(self._round, round, round)]
        if rules.predicted.is_choice:
            return f"predict returned {given}, which breaks {condition}: the theorem counts from 1, and Python from 0"
        if condition.op == "in" and condition.args[0].name == rules.prediction:
            *others, last = map(str, condition.args[1:])
            return f"predict must return {', '.join(others)}{' or ' if others else ''}{last}, not {given}"
        sides = []
        if condition.op in INEQUALITIES:
            named = [side for side in condition.args if side.free and side.name != rules.prediction]
            sides = [f"{side} = {evaluation.on(rules.forms.of(side), rounds).item():.7g}" for side in named]
        return f"predict returned {given}, which breaks {condition}" + (f": {', '.join(sides)}" if sides else "")
