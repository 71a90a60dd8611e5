"""A base for opponents whose every phase is one method, called once a round."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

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


class ScriptedMove(NamedTuple):
    words: str  # a template, filled with the settings
    options: Options


class ScriptedOpponent:
    """Each key of `moves` names a method, which takes that move's settings."""

    moves: ClassVar[Mapping[str, ScriptedMove]]
    options: ClassVar[Options] = {}
    arguments: tuple[Any, ...]

    def __init__(self, program: Program) -> None:
        self.size, self.rounds, self.round = program.size, program.rounds, -1
        self.rng = np.random.default_rng(program.seed)
        self.settings = with_defaults(program.settings, self.options)
        self._phases, self._left = iter(program.phases), 0

    def _rounds_left(self) -> int:
        """Of the present phase, which this moves on if it is over."""
        while not self._left:
            part = next(self._phases)
            self._move, self._left = part.move, part.rounds
            self._move_settings = with_defaults(part.settings, self.moves[part.move].options)
        return self._left

    def move(self, *seen: Any) -> Any:
        """Make the next round's move."""
        self._left = self._rounds_left() - 1
        self.round += 1
        return getattr(self, self._move)(*seen, **self._move_settings)

    def reacts(self, move: str) -> bool:
        """Whether a prediction can change this move, in any round from now on."""
        return True

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        count = min(self._rounds_left(), max(BLOCK_CELLS // self.size, FEW_ROUNDS))
        if count < FEW_ROUNDS or self.reacts(self._move):
            return None
        *shown, answers = map(np.array, zip(*[(*self.show(), self.answer(None)) for _ in range(count)], strict=True))
        return tuple(shown), answers

    def show(self) -> tuple[Any, ...]:
        return ()

    def answer(self, prediction: Any) -> Any:
        return self.move(prediction)

    @classmethod
    def describe(cls, program: Program) -> str:
        parts = []
        for part in program.phases:
            words, options = cls.moves[part.move]
            parts.append(f"{for_rounds(part.rounds)} {words.format(**with_defaults(part.settings, options))}")
        settings = ", ".join(
            f"{name} is {value}" for name, value in with_defaults(program.settings, cls.options).items()
        )
        story = "; then ".join(parts)
        return f"{story} [{settings}]" if settings else story

    @classmethod
    def repertoire(cls, least_size: int = 1, greatest_size: int = 1024) -> Repertoire:
        """The last of the moves must be one that gives up nothing that the opponent has gained."""
        moves = {name: move.options for name, move in cls.moves.items()}
        *_, resting_move = moves
        return Repertoire(moves, cls.options, cls, cls.describe, phase(resting_move, 1), least_size, greatest_size)
