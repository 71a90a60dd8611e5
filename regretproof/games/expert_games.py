"""Variants of the games with experts. A score that never changes, such as beta, is there for the bound to use."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array, bits, bounded, distribution, positive, unit_costs, whole
from regretproof.algorithms.hedge import running_totals
from regretproof.algorithms.minimax_forecaster import minimax_regret
from regretproof.games.mistake_games import MistakeGame
from regretproof.games.old_referee import OldFixedOpponent, Transcript
from regretproof.games.regret_games import CoverGame, HedgeGame


class AnytimeGame(HedgeGame):
    """Hedge's game with no horizon, so the bound must hold after every round."""

    fixed_horizon = False

    def __init__(self, n_experts: int) -> None:
        super().__init__(n_experts, 1)
        del self.constants["n"]

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        costs = bounded(moves["costs"], "costs", (None, None))
        return OldFixedOpponent((costs.shape[1],), (), costs)


class LeaderGame(AnytimeGame):
    """Also counts how often the leader changes. Of experts that tie, the first leads."""

    scored = ("R", "L", "changes")
    _changes = 0

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        leaders = running_totals(np.vstack([self._totals, answers])).argmin(axis=1)
        changes = self._changes + np.cumsum(np.diff(leaders) != 0)
        self._changes = changes[-1]
        return super().score(shown, predictions, answers) | {"changes": changes}


class PriorGame(AnytimeGame):
    """R is the regret to the expert for which the bound is tightest, and r is that expert's prior."""

    scored = ("R", "r", "eta")

    def __init__(self, prior: Array, eta: float) -> None:
        self._prior, self._eta = distribution(prior, "prior"), positive(eta, "eta")
        super().__init__(len(self._prior))

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        totals = running_totals(np.vstack([self._totals, answers]))[1:]
        rival = (totals - np.log(self._prior) / self._eta).argmin(axis=1)
        scores = super().score(shown, predictions, answers)
        regret = scores["R"] + scores["L"] - totals[np.arange(len(totals)), rival]
        return {"R": regret, "r": self._prior[rival], "eta": np.full(len(totals), self._eta)}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        prior = distribution(moves["prior"], "prior")
        return OldFixedOpponent(
            (prior, positive(moves["eta"], "eta")), (), bounded(moves["costs"], "costs", (None, len(prior)))
        )

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        # A tuple, because a list stands for one entry a round.
        return super().write(transcript) | {"prior": tuple(transcript.arguments[0]), "eta": transcript.arguments[1]}


class _UnitCostGame(AnytimeGame):
    """Costs lie in [0, 1], and the learner is given one parameter, which is the last of the scores."""

    _parameter_limit = np.inf

    def __init__(self, n_experts: int, parameter: float) -> None:
        super().__init__(n_experts)
        self._parameter = positive(parameter, self.scored[-1], self._parameter_limit)

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        return super().score(shown, predictions, answers) | {self.scored[-1]: np.full(len(answers), self._parameter)}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        costs, name = unit_costs(moves["costs"], (None, None)), cls.scored[-1]
        return OldFixedOpponent((costs.shape[1], positive(moves[name], name, cls._parameter_limit)), (), costs)

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return super().write(transcript) | {cls.scored[-1]: transcript.arguments[1]}


class PerturbedGame(_UnitCostGame):
    scored = ("R", "L", "eta")


class RandomisedMajorityGame(_UnitCostGame):
    """The learner has paid `paid`, and the best expert m."""

    scored = ("paid", "m", "beta")
    _parameter_limit = 1

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        scores = super().score(shown, predictions, answers)
        return {"paid": scores["R"] + scores["L"], "m": scores["L"], "beta": scores["beta"]}


class MajorityGame(MistakeGame):
    """Experts advise bits, and the best of them has erred m times."""

    scored = ("M", "m", "beta")

    def __init__(self, n_experts: int, beta: float) -> None:
        self.size, self._beta = whole(n_experts, "the number of experts"), positive(beta, "beta", below=1)
        self.constants = {"N": self.size}
        self._errors = np.zeros(n_experts, dtype=np.int64)

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        errors = self._errors + np.cumsum(shown[0] != answers[:, None], axis=0)
        self._errors = errors[-1]
        beta = np.full(len(answers), self._beta)
        return {"M": self.mistakes(predictions, answers), "m": errors.min(axis=1), "beta": beta}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        advice = bits(moves["advice"], "advice", (None, None))
        outcomes = bits(moves["outcomes"], "outcomes", (len(advice),))
        return OldFixedOpponent(
            (advice.shape[1], positive(moves.get("beta", 0.5), "beta", below=1)), (advice,), outcomes
        )

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        advice, outcomes = transcript.shown[0].tolist(), transcript.answers.tolist()
        return {"beta": transcript.arguments[1], "advice": advice, "outcomes": outcomes}


class ExactCoverGame(CoverGame):
    """V is the minimax regret for the advice."""

    scored = ("R", "L", "V")

    def __init__(self, advice: Array) -> None:
        super().__init__(advice)
        self._value = float(minimax_regret(advice))

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        return super().score(shown, predictions, answers) | {"V": np.full(len(answers), self._value)}
