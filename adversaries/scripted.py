"""A base for opponents whose every phase is one method, called once a round."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from regretproof.adversaries.programs import Options, Program, Repertoire, filled, phase, span


class Move(NamedTuple):
    words: str  # a template, filled with the settings
    options: Options


class Scripted:
    """Each key of `moves` names a method, which takes that move's settings."""

    moves: ClassVar[Mapping[str, Move]]
    options: ClassVar[Options] = {}
    arguments: tuple[Any, ...]

    def __init__(self, program: Program) -> None:
        self.size, self.rounds, self.round = program.size, program.rounds, -1
        self.rng = np.random.default_rng(program.seed)
        self.settings = filled(program.settings, self.options)
        self._plan = self._phases(program)

    def _phases(self, program: Program) -> Iterator[tuple[str, dict[str, Any]]]:
        for part in program.phases:
            yield from [(part.move, filled(part.settings, self.moves[part.move].options))] * part.rounds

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
            parts.append(f"{span(part.rounds)} {words.format(**filled(part.settings, options))}")
        settings = ", ".join(f"{name} is {value}" for name, value in filled(program.settings, cls.options).items())
        return "; then ".join(parts) + f" [{settings}]" * bool(settings)

    @classmethod
    def repertoire(cls, least_size: int = 1, greatest_size: int = 1024) -> Repertoire:
        """The last of the moves must be one that takes back nothing."""
        moves = {name: move.options for name, move in cls.moves.items()}
        return Repertoire(moves, cls.options, cls, cls.describe, phase([*moves][-1], 1), least_size, greatest_size)
