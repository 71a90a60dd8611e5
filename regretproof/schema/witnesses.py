"""The stored form of a failure, which `regretproof replay` reads back.

No key of a game has a default: a damaged witness must not be replayed as some other game, and pass.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from regretproof.adversaries.programs import Phase, Program, Repertoire, SettingValue
from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.schema.codec import to_plain
from regretproof.schema.moving import Move
from regretproof.schema.parts import VERSION, PointRecord, Record, Version

MAX_BYTES = 20_000_000

Moves = Mapping[str, Any]  # an opponent's every move, as `Game.read` takes them
PathText = Annotated[str, Meta(pattern=r"^[^\x00]*$")]  # no system allows NUL in a path


class PhaseRecord(Record, frozen=True):
    """One move, repeated for some rounds."""

    move: str
    rounds: int
    settings: dict[str, SettingValue]


class ProgramRecord(Record, frozen=True):
    """An opponent as a short program, which is expanded into a game on replay."""

    size: int
    phases: tuple[PhaseRecord, ...]
    settings: dict[str, SettingValue]
    seed: int

    @staticmethod
    def of(program: Program) -> ProgramRecord:
        return msgspec.convert(to_plain(program), ProgramRecord)

    def program(self, repertoire: Repertoire, field: str = "program") -> Program:
        """Raises InputError, naming the witness's `field`, unless the repertoire allows it."""
        phases = tuple(Phase(phase.move, phase.rounds, phase.settings) for phase in self.phases)
        try:
            return repertoire.checked(Program(self.size, phases, self.settings, self.seed))
        except ValueError as error:
            raise InputError(f"the witness cannot be played: {error} - at `$.{field}`") from None


class Fault(Record, frozen=True):
    """What a learner did wrong."""

    kind: str  # guarantee, differs, illegal, error, hang, crash, exhausted or load
    message: str
    round: int = 0  # counted from 1; 0 is before the first
    traceback: str = ""
    predicted: Any = None  # for `differs`: the learner's prediction
    expected: Any = None  # and the lecture's


Seed = Annotated[int, Meta(ge=0)]


class SeedsRecord(Record, frozen=True):
    """Where chance had a part in a failure."""

    learner: Seed  # of its process
    referee: Annotated[tuple[Seed, ...], Meta(min_length=1)]  # of the draws and the random inputs, in each run


class MeanRecord(Record, frozen=True):
    """A guarantee that is broken on the mean of many runs of one game."""

    runs: int
    mean: float  # of the side that should be the smaller
    bound: float
    standard_error: float  # of their difference
    risk: float  # the test's chance of convicting a learner that keeps the bound
    case: Annotated[int, Meta(ge=0)]  # which inequality of the claim, at which value of its indices
    comparators: Moves  # the inputs that no call is shown, as they were fixed before the runs


class AuditWitness(Record, frozen=True, tag_field="format", tag="regretproof-audit-witness"):
    """A game that a learner fails."""

    version: Version
    problem: str
    fault: Fault
    description: str  # the game, in a sentence
    sizes: dict[str, int]
    program: ProgramRecord | None
    moves: Moves | None  # of a small game, or of one that has no program
    earlier: tuple[ProgramRecord, ...]  # games that the same process must play first
    conform: bool
    bound: str | None  # the user's own
    file: PathText | None
    helpers: tuple[PathText, ...]  # further files that it needs
    theorem: str | None = None  # the text of the `.proof` file, if the problem is one
    folder: PathText | None = None  # where it was saved, so that its files are found after a move
    seeds: SeedsRecord | None = None
    mean: MeanRecord | None = None
    certified: str | None = None  # the theorem's id, if `certify` found the game: a replay then judges all its lines

    @property
    def path(self) -> str:
        return self.problem

    def game(self) -> ProgramRecord:
        if self.program is None:
            raise InputError("the witness lacks `program`, which a theorem with an `attack` line needs")
        return self.program


class InstanceRecipe(Record, frozen=True):
    """Which of a wide theorem's concrete cases to take, and how to draw points on it."""

    case: Annotated[int, Meta(ge=0)]
    size: Annotated[int, Meta(ge=1, le=20)]
    decades: Annotated[int, Meta(ge=0, le=20)]
    seed: Annotated[int, Meta(ge=0)]


class TheoremWitness(Record, frozen=True, tag_field="format", tag="regretproof-theorem-witness"):
    """What breaks a theorem: a point or an instance. A game is an `AuditWitness`, whoever found it."""

    version: Version
    theorem: str
    path: PathText
    point: PointRecord | UnsetType = UNSET
    program: ProgramRecord | UnsetType = UNSET
    parameters: dict[str, int | float] | UnsetType = UNSET
    recipe: InstanceRecipe | UnsetType = UNSET
    folder: PathText | None = None  # where it was saved, so that its files are found after a move

    def game(self) -> ProgramRecord:
        """Release 0.1 stored a game here, with the learner's parameters beside the program."""
        if self.program is UNSET or self.parameters is UNSET:
            missing = "program" if self.program is UNSET else "parameters"
            raise InputError(f"the witness lacks `{missing}`, which a theorem with an `attack` line needs")
        return replace(self.program, settings={**self.program.settings, **self.parameters})


AnyWitness = TypeVar("AnyWitness", bound=AuditWitness | TheoremWitness)


def kept_in(folder: Path, witness: AnyWitness) -> AnyWitness:
    """The witness as it is saved in that folder."""
    if isinstance(witness, AuditWitness) and witness.theorem and os.path.isfile(witness.problem):
        witness = replace(witness, problem=os.path.abspath(witness.problem))
    return replace(witness, folder=os.path.abspath(folder))


class _WitnessHeading(Record, frozen=True):
    format: str
    version: int


def read_witness(path: Path) -> AuditWitness | TheoremWitness:
    """The witness in a file, with the places where its files now are. The output of `audit --json` serves too."""
    text = read_text(path, MAX_BYTES)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not a witness, which is JSON: {error}") from None
    if isinstance(data, dict) and "witness" in data:
        data = data["witness"]
        if data is None:
            raise InputError(f"{path}: `witness` is null, as it is after an audit that passed")
    try:
        # The version is read first, since the other keys of a later one may differ.
        version = msgspec.convert(data, _WitnessHeading).version
        if version == VERSION:
            witness: AuditWitness | TheoremWitness = msgspec.convert(data, AuditWitness | TheoremWitness)
            return _moved(witness, Move(witness.folder, path.parent))
    except ValueError as error:
        raise InputError(f"{path}: this is not a witness, or it is damaged: {error}") from None
    raise InputError(f"{path}: the witness has version {version}, and only {VERSION} can be read")


def _moved(witness: AuditWitness | TheoremWitness, move: Move) -> AuditWitness | TheoremWitness:
    if isinstance(witness, TheoremWitness):
        return replace(witness, path=move.of(witness.path))
    problem = move.of(witness.problem)
    if os.path.isabs(problem) and os.path.isfile(problem):  # as it is now, since the theorem may be what was mended
        witness = replace(witness, problem=problem, theorem=None)
    return replace(witness, file=witness.file and move.of(witness.file), helpers=tuple(map(move.of, witness.helpers)))
