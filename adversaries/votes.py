"""Opponents for the halving game. They split the vote of the survivors, and always spare one of them.

The survivors are the experts that have never erred, and the fallen are the others.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from regretproof.adversaries.programs import (
    BLOCK_CELLS,
    FEW_ROUNDS,
    Options,
    Program,
    Repertoire,
    for_rounds,
    phase,
    with_defaults,
)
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
        self._phases = iter(program.phases)
        self._done = self._length = 0  # rounds of the present phase

    def _rounds_left(self) -> int:
        """Of the present phase, which this moves on if it is over."""
        while self._done == self._length:
            part = next(self._phases)
            self._settings, self._done, self._length = with_defaults(part.settings, _MOVES[part.move]), 0, part.rounds
        return self._length - self._done

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        """While the survivors agree, no prediction matters. It makes the same draws as `show` would."""
        size = self.arguments[0]
        count = min(self._rounds_left(), max(BLOCK_CELLS // size, FEW_ROUNDS))
        if count < FEW_ROUNDS or "minority" in self._settings:
            return None
        bit, fallen = self._settings["bit"], self._settings["fallen"]
        coins = self._rng.random((count, (bit == "random") + (size if fallen == "vote at random" else 0))) < 0.5
        if bit == "alternating":
            bit = (self._done + np.arange(count)) % 2
        bits = np.broadcast_to(coins[:, 0] if isinstance(bit, str) else bit, count).astype(np.int64)[:, None]
        advice = np.empty((count, size), dtype=np.int64)
        advice[:] = coins[:, -size:] if fallen == "vote at random" else bits if fallen == "follow" else 1 - bits
        advice[:, self._survivors] = bits
        self._done += count
        return (advice,), bits[:, 0]

    def show(self) -> tuple[Any, ...]:
        self._rounds_left()
        settings, bit = self._settings, self._settings["bit"]
        if bit == "alternating":
            bit = self._done % 2
        elif bit == "random":
            bit = int(self._rng.random() < 0.5)
        self._bit: int = bit
        self._done += 1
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
