"""Games scored by regret: R is the total regret so far, and L the total loss of the best expert."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from regretproof.algorithms.checks import Array, bounded, signs, whole
from regretproof.algorithms.hedge import running_totals
from regretproof.games.old_referee import Game, OldFixedOpponent, Transcript

FLOAT32_ROUNDING = 2.0**-24  # a learner may work in float32
_COVER_TOLERANCE = 1e-4  # the lecture's formula divides a rounded difference by a small step, which magnifies it


class RegretGame(Game):
    fixed_horizon = True
    scored: ClassVar[tuple[str, ...]] = ("R", "L")
    allowance = 16 * FLOAT32_ROUNDING

    def __init__(self, n_experts: int, horizon: int) -> None:
        self.size = whole(n_experts, "the number of experts")
        self.constants = {"N": self.size, "n": whole(horizon, "the number of rounds")}
        self._paid, self._totals = 0.0, np.zeros(n_experts)

    def tally(self, paid: Array, losses: Array) -> dict[str, Array]:
        """Add what the learner paid in each round, and what each expert lost. `losses` is overwritten."""
        losses[0] += self._totals
        totals, spent = running_totals(losses), self._paid + np.cumsum(paid)
        self._paid, self._totals = spent[-1], totals[-1]
        best = totals[np.arange(len(totals)), totals.argmin(axis=1)]
        return {"R": spent - best, "L": best}


class HedgeGame(RegretGame):
    """The learner plays a distribution, and pays the mean of the costs."""

    def __init__(self, n_experts: int, horizon: int) -> None:
        super().__init__(n_experts, horizon)
        self.shape, self._ones = (n_experts,), np.ones(n_experts)

    def legal(self, predictions: Array) -> Array:
        legal: Array = np.abs(predictions @ self._ones - 1) <= (32 + self.size) * FLOAT32_ROUNDING
        if not predictions.min() >= 0:
            legal &= predictions.min(axis=1) >= -4 * FLOAT32_ROUNDING
        return legal

    def objection(self, prediction: Array) -> str:
        return (
            "predict must return a distribution, but its entries "
            f"sum to {prediction.sum():.8g} and the least is {prediction.min():.8g}"
        )

    def mean(self, predictions: Array, losses: Array) -> Array:
        # Dividing by the sum leaves nothing to gain from the allowance for rounding.
        mean: Array = np.einsum("tj,tj->t", predictions, losses) / (predictions @ self._ones)
        return mean

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        return self.tally(self.mean(predictions, answers), answers.astype(float))

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        costs = bounded(moves["costs"], "costs", (None, None))
        horizon, n_experts = costs.shape
        return OldFixedOpponent((n_experts, horizon), (), costs)

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return {"costs": transcript.answers.tolist()}


class AdviceGame(HedgeGame):
    """The learner weighs advice in [-1, 1], and pays the distance from the weighted mean to the outcome."""

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        losses = shown[0] * -answers[:, None].astype(float)
        losses += 1  # |y - x| = 1 - y*x, which is linear in x
        return self.tally(self.mean(predictions, losses), losses)

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        advice = bounded(moves["advice"], "advice", (None, None))
        horizon, n_experts = advice.shape
        return OldFixedOpponent((n_experts, horizon), (advice,), signs(moves["outcomes"], "outcomes", (len(advice),)))

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return {"advice": transcript.shown[0].tolist(), "outcomes": transcript.answers.tolist()}


class CoverGame(RegretGame):
    """The learner knows all the advice, plays the mean q of a sign, and pays its chance of a mistake."""

    def __init__(self, advice: Array) -> None:
        super().__init__(advice.shape[1], len(advice))
        self._remaining_advice = advice

    def legal(self, predictions: Array) -> Array:
        legal: Array = np.abs(predictions) <= 1 + _COVER_TOLERANCE
        return legal

    def objection(self, prediction: Array) -> str:
        return f"predict must return a number in [-1, 1], not {prediction:.8g}"

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        advice = self._remaining_advice[: len(answers)]
        self._remaining_advice = self._remaining_advice[len(answers) :]
        chance_of_mistake = (1 - predictions.clip(-1, 1) * answers) / 2
        return self.tally(chance_of_mistake, (advice != answers[:, None]).astype(float))

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        advice = signs(moves["advice"], "advice", (None, None))
        return OldFixedOpponent((advice,), (), signs(moves["outcomes"], "outcomes", (len(advice),)))

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return {"advice": transcript.arguments[0].tolist(), "outcomes": transcript.answers.tolist()}
