"""What an audit found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from regretproof.algorithms.checks import Array
from regretproof.logic.terms import Term
from regretproof.sandbox.setbacks import Setback
from regretproof.schema.parts import VERSION, SourceSpan
from regretproof.schema.results import AuditRecord, AuditVerdict
from regretproof.schema.witnesses import AuditWitness

if TYPE_CHECKING:
    from regretproof.auditing.walkthrough import Walkthrough

_NEARLY_ALL = 0.99  # of the bound. A greater share is given in more digits, so that it does not read as a tie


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
    witness: AuditWitness | None
    conform: bool = False
    seed: int = 0
    games: int = 0
    rounds: int = 0
    reach: Mapping[str, int] = field(default_factory=dict)  # the greatest sizes played
    closest: float = 0  # the greatest share of the bound that a game used
    notes: tuple[str, ...] = ()  # what could not be judged, and why
    complete: bool = True  # false if a game was left unjudged or a mean in doubt; then the first note says which
    confinement: str = "none"
    curve: Curve | None = field(default=None, repr=False)  # of the witness, or else of the closest game
    setbacks: tuple[Setback, ...] = ()  # errors that sandboxed code met, the first of each kind, in order
    libraries: tuple[str, ...] = ()  # that it imported, outside the standard library
    walkthrough: Walkthrough | None = field(default=None, repr=False)  # of the witness's game, or of a replayed one
    is_on_the_mean: bool = False  # `games` counts runs, and `closest` is a mean of some
    other_rule: str = ""  # how a learner differs that conforms only as a variant with another rule of update

    @property
    def verdict(self) -> AuditVerdict:
        if self.witness:
            return "fail"
        return "pass" if self.complete else "inconclusive"

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    @property
    def summary(self) -> str:
        """The finding, in a sentence."""
        if self.witness:
            return self.witness.fault.message
        if not self.complete:
            return self.notes[0]
        reach = ", ".join(f"{name} up to {size}" for name, size in self.reach.items())
        found = "broke the guarantee or differed from the algorithm" if self.conform else "broke the guarantee"
        if self.is_on_the_mean:
            return f"no game {found} on the mean: {self.games:,} runs, with {self.rounds:,} rounds in all ({reach})"
        return f"no game {found}: {self.games:,} tried, with {self.rounds:,} rounds in all ({reach})"

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.summary}", f"guarantee: {self.guarantee}"]
        if self.witness is None and self.games:
            share = f"{self.closest:.2%}" if _NEARLY_ALL < self.closest < 1 else f"{self.closest:.0%}"
            mean = ", on the mean of its runs" if self.is_on_the_mean else ""
            lines.append(f"the closest game used {share} of the bound{mean}; a search is not a proof")
            if self.curve and not any(self.curve.description in note for note in self.notes):
                lines.append(f"that game: {self.curve.description}")
        elif self.witness and self.witness.description:
            lines.append(f"game: {self.witness.description}")
        if self.witness and self.walkthrough:
            from regretproof.auditing.scoresheet import TERMINAL, table_lines

            lines += table_lines(self.walkthrough.scoresheet.abridged(*TERMINAL))
        if self.witness and self.witness.fault.traceback:
            lines.append(self.witness.fault.traceback.rstrip())
        return "\n".join([*lines, *(f"note: {note.rstrip()}" for note in self.notes if note != self.summary)])

    __repr__ = __str__  # so that a failed `assert audit(...)` shows the finding

    def record(self) -> AuditRecord:
        """What `audit --json` prints."""
        return AuditRecord(
            version=VERSION,
            verdict=self.verdict,
            summary=self.summary,
            span=SourceSpan(self.witness.file) if self.witness else None,
            guarantee=str(self.guarantee),
            problem=self.problem,
            conform=self.conform,
            seed=self.seed,
            games=self.games,
            rounds=self.rounds,
            reach=dict(self.reach),
            closest=self.closest,
            complete=self.complete,
            confinement=self.confinement,
            notes=self.notes,
            witness=self.witness,
        )


@dataclass(frozen=True)
class GameScore:
    """How a learner fared in one given game."""

    values: Mapping[str, float]  # the sizes and the final scores, such as N, n and R
    left: float  # the two sides of the guarantee at the end
    right: float
    broken: bool
