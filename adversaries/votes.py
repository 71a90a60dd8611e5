"""Opponents for the halving game. They split the vote of the survivors, and always spare one of them.

The survivors are the experts that have never erred, and the fallen are the others.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from regretproof.adversaries.programs import Options, Program, Repertoire, for_rounds, phase, with_defaults
from regretproof.algorithms.checks import Array

_MINORITIES = {
    "even": "split evenly",
    "narrow": "split as evenly as they can without a tie",
    "one": "split one against the rest",
    "third": "split one to two",
    "most of half": "split 45 to 55",
    "random": "split at random",
}
_OUTCOMES = {
    "contradict": "the outcome contradicts the learner",
    "majority": "the larger side is right",
    "minority": "the smaller side is right",
}
_BITS = (1, 0, "alternating", "random")
_MOVES: dict[str, Options] = {
    "split": {
        "minority": tuple(_MINORITIES),
        "bit": _BITS,  # what the majority says
        "fallen": ("dissent", "follow", "vote at random"),
        "outcome": tuple(_OUTCOMES),
    },
    "agree": {"bit": _BITS, "fallen": ("dissent", "follow", "vote at random")},
}
_OPTIONS: Options = {"dissenters": ("first", "last", "random")}


class VoteOpponent:
    def __init__(self, program: Program) -> None:
        self.arguments: tuple[Any, ...] = (program.size,)
        self.rounds = program.rounds
        self._rng = np.random.default_rng(program.seed)
        order, experts = with_defaults(program.settings, _OPTIONS)["dissenters"], np.arange(program.size)
        if order == "random":
            experts = self._rng.permutation(experts)
        self._survivors = experts[::-1] if order == "last" else experts
        self._rounds = self._plan(program)

    def _plan(self, program: Program) -> Iterator[tuple[dict[str, Any], int]]:
        for part in program.phases:
            settings = with_defaults(part.settings, _MOVES[part.move])
            for t in range(part.rounds):
                bit = settings["bit"]
                if bit == "alternating":
                    bit = t % 2
                elif bit == "random":
                    bit = int(self._rng.random() < 0.5)
                yield settings, bit

    def show(self) -> tuple[Any, ...]:
        settings, bit = next(self._rounds)
        self._settings, self._bit = settings, bit
        self._n_dissenters = self._minority(settings.get("minority"), len(self._survivors))
        if settings["fallen"] == "vote at random":
            advice = (self._rng.random(self.arguments[0]) < 0.5).astype(np.int64)
        else:
            advice = np.full(self.arguments[0], bit if settings["fallen"] == "follow" else 1 - bit)
        advice[self._survivors] = bit
        if self._n_dissenters:
            advice[self._survivors[: self._n_dissenters]] = 1 - bit
        return (advice,)

    def _minority(self, kind: str | None, pool: int) -> int:
        if kind is None:
            return 0
        if kind == "random":
            return int(self._rng.integers(pool // 2 + 1))
        sizes = {"even": pool // 2, "narrow": (pool - 1) // 2, "third": pool // 3, "most of half": pool * 9 // 20}
        return sizes.get(kind, min(1, pool - 1))

    def answer(self, prediction: Array) -> int:
        if not self._n_dissenters:
            return self._bit
        outcome = self._settings["outcome"]
        if outcome == "minority" or (outcome == "contradict" and prediction == self._bit):
            self._survivors = self._survivors[: self._n_dissenters]
            return 1 - self._bit
        self._survivors = self._survivors[self._n_dissenters :]
        return self._bit


def _describe(program: Program) -> str:
    parts = []
    for index, part in enumerate(program.phases):
        settings = with_defaults(part.settings, _MOVES[part.move])
        words = f"the survivors {_MINORITIES[settings['minority']] if part.move == 'split' else 'agree'}"
        if index or (part.move == "split" and part.rounds > 1):
            words += f", the fallen {settings['fallen']}"
        if part.move == "split":
            words += f" and {_OUTCOMES[settings['outcome']]}"
        parts.append(f"{for_rounds(part.rounds)} {words}")
    return "; then ".join(parts)


VOTES = Repertoire(_MOVES, _OPTIONS, VoteOpponent, _describe, phase("agree", 1))
