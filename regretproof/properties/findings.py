"""What the search for violations of one theorem found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from regretproof.commandline import command_line
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.statement import Point
from regretproof.logic.terms import Term
from regretproof.schema.codec import encode
from regretproof.schema.parts import VERSION, SourceSpan
from regretproof.schema.witnesses import AuditWitness, TheoremWitness, kept_in

# claim, step: the `show`, or a `have` or a lemma, is false or undefined
# agreement:   the learner did not do what the definitions say
# learner:     it raised, or made an illegal prediction such as NaN
# untested:    no game met the hypotheses, so nothing was checked
ViolationKind = Literal["claim", "step", "agreement", "learner", "untested"]


@dataclass(frozen=True)
class Violation:
    kind: ViolationKind
    message: str  # starts with the file and line, and gives the value of each side
    line: int = 0  # of the `.proof` file; 0 if no one line is at fault
    point: Point = field(default_factory=dict)  # the shrunk inputs, under the theorem's names
    story: str = ""  # for a game: what the opponent did, in words
    witness: AuditWitness | TheoremWitness | None = None  # for `searching.replay`
    instance: tuple[str, ...] = ()  # in lines of text, the functions, sets and outcomes that go with the point

    def span(self, file: str) -> SourceSpan:
        return SourceSpan(file, self.line or None)


def located(proof: ProofFile, kind: ViolationKind, line: int, reason: str, point: Point) -> Violation:
    place = f"{proof.path}:{line}" if line else proof.path
    return Violation(kind, f"{place}: {reason}", line, point)


def broken(proof: ProofFile, line: Line, reason: str, point: Point) -> Violation:
    return located(proof, "claim" if line.kind == "show" else "step", line.number, reason, point)


def witness_of(proof: ProofFile, **case: Any) -> TheoremWitness:
    """`case` is the `point` or the `recipe` that broke the theorem."""
    return TheoremWitness(VERSION, proof.id, str(Path(proof.path).absolute()), **case)


def save_witness(witness: AuditWitness | TheoremWitness, folder: Path) -> str:
    """Write the witness into `folder`, and return the one command that replays it."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{witness.certified if isinstance(witness, AuditWitness) else witness.theorem}.witness.json"
    path.write_text(encode(kept_in(folder, witness), indent=1) + "\n", encoding="utf-8")
    return command_line(["regretproof", "replay", str(path)])


@dataclass(frozen=True)
class Approach:
    """The case that came nearest to breaking one inequality of the claim."""

    relation: Term
    left: float
    right: float
    closeness: float  # from 0 to 1: the smaller side as a share of the larger, when both are positive
    reached: bool  # the sides are equal, in exact arithmetic
    numbers: Mapping[str, float]  # the inputs that have no index, such as N, n and eta
    story: str = ""  # for a game: what the opponent did, in words


@dataclass(frozen=True)
class BoundCurve:
    """A quantity of the claim, beside its bound."""

    x_name: str  # "round", or the name of a size
    x: tuple[int, ...]
    value_term: Term  # what `values` are values of
    values: tuple[float, ...]
    bound_term: Term
    bounds: tuple[float, ...]
    held: Mapping[str, float] = field(default_factory=dict)  # the sizes that stay fixed along the curve
    numbers: tuple[Mapping[str, float], ...] = ()  # along a size: the inputs of the game at each x, such as its eta

    def points(self) -> list[dict[str, float]]:
        return [
            {**self.held, self.x_name: x, **(self.numbers[k] if self.numbers else {})} for k, x in enumerate(self.x)
        ]


@dataclass(frozen=True)
class SearchResult:
    cases: int  # how many games or inputs met the hypotheses and were checked
    violations: tuple[Violation, ...] = ()
    seed: int = 0
    attack: str = ""  # the game that was played, or "" if inputs were drawn
    rounds: int = 0  # in all the games together
    approaches: tuple[Approach, ...] = ()  # one for each inequality in the claim
    worst_game: BoundCurve | None = None  # the closest game, round by round
    by_size: BoundCurve | None = None  # the worst value found at each size
    settled: int = 0  # near-ties that exact arithmetic decided
    unsettled: int = 0  # near-ties and overflows that it was too costly to decide
    seconds: float = 0.0
    learner: str = ""  # the class that played the games, or "" if the theorem's definitions did

    @property
    def closest(self) -> Approach | None:
        return max(self.approaches, key=lambda approach: (approach.reached, approach.closeness), default=None)
