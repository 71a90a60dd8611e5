"""Games in which the learner predicts a bit: M is the number of its mistakes so far."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array, bits, numbers, whole
from regretproof.algorithms.ranking import MAX_TEAMS, Ranking
from regretproof.games.old_referee import Game, OldFixedOpponent, Transcript


class MistakeGame(Game):
    fixed_horizon = False
    _mistakes = 0

    def legal(self, predictions: Array) -> Array:
        legal: Array = (predictions == 0) | (predictions == 1)
        return legal

    def objection(self, prediction: Array) -> str:
        return f"predict must return 0 or 1, not {prediction:.8g}"

    def mistakes(self, predictions: Array, outcomes: Array) -> Array:
        counts: Array = self._mistakes + np.cumsum(predictions != outcomes)
        self._mistakes = counts[-1]
        return counts


class HalvingGame(MistakeGame):
    """Experts advise bits. K of them have never erred, and the opponent must keep K at 1 or more."""

    scored = ("M", "K")

    def __init__(self, n_experts: int) -> None:
        self.size = whole(n_experts, "the number of experts")
        self.constants = {"N": self.size}
        self._perfect = np.ones(n_experts, dtype=bool)

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        perfect = np.logical_and.accumulate(shown[0] == answers[:, None]) & self._perfect
        self._perfect = perfect[-1]
        return {"M": self.mistakes(predictions, answers), "K": perfect.sum(axis=1)}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        advice = bits(moves["advice"], "advice", (None, None))
        outcomes = bits(moves["outcomes"], "outcomes", (len(advice),))
        if not (advice == outcomes[:, None]).all(axis=0).any():
            raise ValueError("at least one expert must be right in every round")
        return OldFixedOpponent((advice.shape[1],), (advice,), outcomes)

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        return {"advice": transcript.shown[0].tolist(), "outcomes": transcript.answers.tolist()}


class RankingGame(MistakeGame):
    """Each round asks whether one of K teams ranks above another. All outcomes must fit one order."""

    scored = ("M",)

    def __init__(self, n_teams: int) -> None:
        self.size = whole(n_teams, "the number of teams")
        self.constants = {"K": self.size}

    def score(self, shown: tuple[Array, ...], predictions: Array, answers: Array) -> dict[str, Array]:
        return {"M": self.mistakes(predictions, answers)}

    @classmethod
    def read(cls, moves: Mapping[str, Any]) -> OldFixedOpponent:
        # Our own learner refuses a result that fits no order.
        learner = Ranking(whole(moves["teams"], "teams", 1, MAX_TEAMS + 1))
        pairs = numbers(moves["pairs"], "pairs", (None, 2))
        outcomes = bits(moves["outcomes"], "outcomes", (len(pairs),))
        for number, ((i, j), outcome) in enumerate(zip(pairs.tolist(), outcomes.tolist(), strict=True), 1):
            try:
                learner.update(i, j, outcome)
            except ValueError as error:
                raise ValueError(f"round {number}: {error}") from None
        return OldFixedOpponent((learner.n_teams,), pairs.T, outcomes)

    @classmethod
    def write(cls, transcript: Transcript) -> dict[str, Any]:
        pairs = np.column_stack(transcript.shown).tolist()
        return {"teams": transcript.arguments[0], "pairs": pairs, "outcomes": transcript.answers.tolist()}
