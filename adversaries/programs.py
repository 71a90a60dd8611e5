"""Opponents as short programs: a size, a few phases and a seed, which NumPy expands into a long game.

A phase repeats one move for some rounds. Witnesses store programs, so the names of moves and settings must not change.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from regretproof.algorithms.checks import whole
from regretproof.games.referee import Opponent

SettingValue = int | float | str
Options = Mapping[str, Sequence[SettingValue]]  # the values that each setting may take, the simplest first

MAX_ROUNDS = 1_000_000
MAX_CELLS = 50_000_000  # rounds times experts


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

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"phases": [asdict(phase) for phase in self.phases]}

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
    opponent: Callable[[Program], Opponent]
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

    def from_json(self, data: Any) -> Program:
        """Raises ValueError unless `data` is a program of this repertoire."""
        try:
            phases = tuple(
                Phase(item["move"], whole(item["rounds"], "rounds"), _checked(item, self.moves[item["move"]]))
                for item in data["phases"]
            )
            size = whole(data["size"], "size", self.least_size, self.greatest_size + 1)
            program = Program(size, phases, _checked(data, self.options), whole(data["seed"], "seed", 0))
        except KeyError as error:
            raise ValueError(f"the program lacks or misnames {error}") from None
        except (TypeError, AttributeError):
            raise ValueError("the program is not an object with size, phases, settings and seed") from None
        if not 0 < program.rounds <= MAX_ROUNDS or program.rounds * size > MAX_CELLS:
            raise ValueError(f"a program has 1 to {MAX_ROUNDS} rounds, and at most {MAX_CELLS} rounds times experts")
        return program


def _checked(data: Any, options: Options) -> dict[str, SettingValue]:
    for name, value in data["settings"].items():
        if value not in options[name]:
            raise ValueError(f"{name} cannot be {value!r}")
    return {name: options[name][options[name].index(value)] for name, value in data["settings"].items()}


def for_rounds(rounds: int) -> str:
    return "for 1 round" if rounds == 1 else f"for {rounds} rounds"
