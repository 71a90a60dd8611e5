"""A base for opponents whose every phase is one method, called once a round."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from regretproof.adversaries.programs import Options, Program, Repertoire, for_rounds, phase, with_defaults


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
        self._plan = self._phases(program)

    def _phases(self, program: Program) -> Iterator[tuple[str, dict[str, Any]]]:
        for part in program.phases:
            settings = with_defaults(part.settings, self.moves[part.move].options)
            yield from itertools.repeat((part.move, settings), part.rounds)

    def move(self, *seen: Any) -> Any:
        """Make the next round's move."""
        name, settings = next(self._plan)
        self.round += 1
        return getattr(self, name)(*seen, **settings)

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
