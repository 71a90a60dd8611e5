"""Opponents as short programs: a size, a few phases and a seed, which NumPy expands into a long game.

A phase repeats one move for some rounds. Witnesses store programs, so the names of moves and settings must not change.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from regretproof.algorithms.checks import whole

SettingValue = int | float | str
Options = Mapping[str, Sequence[SettingValue]]  # the values that each setting may take, the simplest first

MAX_ROUNDS = 1_000_000
MAX_CELLS = 50_000_000  # rounds times experts
BLOCK_CELLS = 120_000  # of a block of rounds that no prediction can change, which a learner plays in one go
FEW_ROUNDS = 3  # fewer are not worth a block of their own

# A setting that says which entries of a random row get noise, by their means. With all of it on the best entry, one
# unlucky draw hides that entry from a greedy learner for good, since no other ever looks worse than it is.
NOISE_ON, NOISY_ENTRIES = "noise on", ("all", "the greatest", "the least")


@dataclass(frozen=True)
class Phase:
    move: str
    rounds: int
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # one left out takes its simplest value


@dataclass(frozen=True)
class Program:
    size: int  # how many experts or teams
    phases: tuple[Phase, ...]
    settings: Mapping[str, SettingValue] = field(default_factory=dict)
    seed: int = 0

    @property
    def rounds(self) -> int:
        return sum(phase.rounds for phase in self.phases)

    def cut(self, rounds: int) -> Program:
        """Its first rounds."""
        phases = []
        for phase in self.phases:
            if rounds > 0:
                phases.append(replace(phase, rounds=min(phase.rounds, rounds)))
            rounds -= phase.rounds
        return replace(self, phases=tuple(phases))

    def stretched(self, rounds: int) -> Program:
        """Its phases in the same proportions, over this many rounds."""
        phases, before, placed = [], 0, 0
        for phase in self.phases:
            before += phase.rounds
            end = (before * rounds + self.rounds // 2) // self.rounds
            if end > placed:
                phases.append(replace(phase, rounds=end - placed))
            placed = end
        return replace(self, phases=tuple(phases))

    def with_phases(self, index: int, *phases: Phase) -> Program:
        """With these in the place of one of its phases."""
        return replace(self, phases=(*self.phases[:index], *phases, *self.phases[index + 1 :]))


def phase(move: str, rounds: int, **settings: SettingValue) -> Phase:
    return Phase(move, rounds, settings)


def with_defaults(settings: Mapping[str, SettingValue], options: Options) -> dict[str, Any]:
    return {name: settings.get(name, values[0]) for name, values in options.items()}


@dataclass(frozen=True)
class Repertoire:
    """The programs of one kind of game: what they may say, and how they become opponents and sentences."""

    moves: Mapping[str, Options]
    options: Options  # settings of a whole program
    opponent: Callable[[Program], Any]  # either kind in games/opponents.py
    describe: Callable[[Program], str]
    rest: Phase  # a move that takes back nothing the opponent has gained
    least_size: int = 1
    greatest_size: int = 1 << 16

    def only(self, move: str, reshaped: Callable[[Program], Program]) -> Repertoire:
        """With one move and no settings. Each program is reshaped before it is played or described."""
        return replace(
            self,
            moves={move: {}},
            options={},
            opponent=lambda program: self.opponent(reshaped(program)),
            describe=lambda program: self.describe(reshaped(program)),
        )

    def with_even_noise(self) -> Repertoire:
        """For proposing games. Noise is moved only in one that has already shown a disaster."""
        return replace(self, options={name: values for name, values in self.options.items() if name != NOISE_ON})

    def checked(self, program: Program) -> Program:
        """Raises ValueError unless it is a program of this repertoire."""
        whole(program.size, "size", self.least_size, self.greatest_size + 1)
        whole(program.seed, "seed", 0)
        phases = []
        for phase in program.phases:
            if phase.move not in self.moves:
                raise ValueError(f"there is no move {phase.move!r}")
            settings = _checked(phase.settings, self.moves[phase.move])
            phases.append(Phase(phase.move, whole(phase.rounds, "rounds"), settings))
        if not 0 < program.rounds <= MAX_ROUNDS or program.rounds * program.size > MAX_CELLS:
            raise ValueError(f"a program has 1 to {MAX_ROUNDS} rounds, and at most {MAX_CELLS} rounds times experts")
        return replace(program, phases=tuple(phases), settings=_checked(program.settings, self.options))


def _checked(settings: Mapping[str, SettingValue], options: Options) -> dict[str, SettingValue]:
    """Each value as its option spells it, since other programs' JSON may turn 1.0 into 1, or 1 into 1.0."""
    for name, value in settings.items():
        if name not in options:
            raise ValueError(f"there is no setting {name!r}")
        if value not in options[name]:
            raise ValueError(f"{name} cannot be {value!r}")
    return {name: options[name][options[name].index(value)] for name, value in settings.items()}


def for_rounds(rounds: int) -> str:
    return "for 1 round" if rounds == 1 else f"for {rounds} rounds"
