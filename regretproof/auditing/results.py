"""What an audit found, and the stored form of its witness."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from regretproof.adversaries.programs import Program
from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.logic.terms import Term
from regretproof.problems import find
from regretproof.sandbox.setbacks import Setback

FORMAT, VERSION = "regretproof-audit-witness", 1
Moves = Mapping[str, Any]  # an opponent's every move, as `Game.read` takes them
Recipe = Program | Moves


@dataclass(frozen=True)
class Fault:
    kind: str  # guarantee, differs, illegal, error, hang, crash, exhausted or load
    message: str
    round: int = 0  # counted from 1; 0 is before the first
    traceback: str = ""
    predicted: Any = None  # for `differs`: the learner's prediction
    expected: Any = None  # and the lecture's


@dataclass(frozen=True)
class Witness:
    problem: str
    fault: Fault
    description: str  # the game, in a sentence
    sizes: Mapping[str, int] = field(default_factory=dict)
    program: Program | None = None
    moves: Moves | None = None  # of a small game, or of one that has no program
    earlier: tuple[Program, ...] = ()  # games that the same process must play first
    conform: bool = False
    bound: str | None = None  # the user's own
    file: str | None = None
    helpers: tuple[str, ...] = ()  # further files that it needs

    def to_json(self) -> dict[str, Any]:
        programs = {"program": self.program and self.program.to_json(), "earlier": [p.to_json() for p in self.earlier]}
        return {"format": FORMAT, "version": VERSION, **asdict(self), **programs}

    @classmethod
    def from_json(cls, data: Any) -> Witness:
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError("this is not the witness of an audit")
        if data.get("version") != VERSION:
            raise InputError(f"the witness has version {data.get('version')!r}, and only {VERSION} can be read")
        try:
            read = find(data["problem"]).repertoire.from_json
            if not all(isinstance(data[name], str | None) for name in ("bound", "file")):
                raise ValueError("bound and file must be text")
            return cls(
                data["problem"],
                Fault(**data["fault"]),
                str(data["description"]),
                dict(data["sizes"]),
                None if data["program"] is None else read(data["program"]),
                data["moves"],
                tuple(read(program) for program in data["earlier"]),
                bool(data["conform"]),
                data["bound"],
                data["file"],
                tuple(map(str, data["helpers"])),
            )
        except KeyError as error:
            raise InputError(f"the witness lacks {error}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"the witness cannot be read: {error}") from None


@dataclass(frozen=True)
class Curve:
    """Both sides of the guarantee after each round of one game."""

    description: str
    sides: tuple[Term, ...]
    left: Array
    right: Array


@dataclass(frozen=True)
class AuditResult:
    problem: str
    guarantee: Term
    witness: Witness | None
    conform: bool = False
    seed: int = 0
    games: int = 0
    rounds: int = 0
    reach: Mapping[str, int] = field(default_factory=dict)  # the greatest sizes played
    closest: float = 0  # the greatest share of the bound that a game used
    notes: tuple[str, ...] = ()  # what could not be judged, and why
    complete: bool = True  # false if slowness or chance kept some game from being judged
    confinement: str = "none"
    curve: Curve | None = field(default=None, repr=False)  # of the witness, or else of the closest game
    setbacks: tuple[Setback, ...] = ()  # errors that sandboxed code met, the first of each kind, in order
    libraries: tuple[str, ...] = ()  # that it imported, outside the standard library

    @property
    def verdict(self) -> Literal["pass", "fail"]:
        return "fail" if self.witness else "pass"

    def __bool__(self) -> bool:
        return self.witness is None

    @property
    def summary(self) -> str:
        """The finding, in a sentence."""
        if self.witness:
            return self.witness.fault.message
        reach = ", ".join(f"{name} up to {size}" for name, size in self.reach.items())
        found = "broke the guarantee or differed from the lecture" if self.conform else "broke the guarantee"
        return f"no game {found}: {self.games:,} tried, with {self.rounds:,} rounds in all ({reach})"

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.summary}", f"guarantee: {self.guarantee}"]
        if self.witness is None:
            lines.append(f"the closest game used {self.closest:.0%} of the bound; a search is not a proof")
        elif self.witness.description:
            lines.append(f"game: {self.witness.description}")
        if self.witness and self.witness.fault.traceback:
            lines.append(self.witness.fault.traceback.rstrip())
        return "\n".join([*lines, *(f"note: {note.rstrip()}" for note in self.notes)])

    __repr__ = __str__  # so that a failed `assert audit(...)` shows the finding

    def to_json(self) -> dict[str, Any]:
        plain = ("problem", "conform", "seed", "games", "rounds", "reach", "closest", "complete", "confinement")
        return {
            "version": VERSION,
            "verdict": self.verdict,
            "summary": self.summary,
            "guarantee": str(self.guarantee),
            **{name: getattr(self, name) for name in plain},
            "notes": list(self.notes),
            "witness": self.witness and self.witness.to_json(),
        }


@dataclass(frozen=True)
class GameScore:
    """How a learner fared in one given game."""

    values: Mapping[str, float]  # the sizes and the final scores, such as N, n and R
    left: float  # the two sides of the guarantee at the end
    right: float
    broken: bool
