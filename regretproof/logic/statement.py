"""What is to be decided, and the evidence that comes back."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from regretproof.logic.terms import FORMULAS, Term

Status = Literal["proved", "refuted", "undefined", "unknown"]
# A sequence maps an index, or a tuple of two or more, to a value.
Point = dict[str, Fraction | dict[int | tuple[int, ...], Fraction]]


@dataclass(frozen=True)
class Statement:
    """Wherever the hypotheses hold, the claim is defined and true.

    A definition is an equation, perhaps under `forall`, with the defined name alone on the left:
    `c = ...`, `W[1] = ...` or `W[t+1, j] = ...`. A sequence may have several such clauses.
    """

    claim: Term
    hypotheses: tuple[Term, ...] = ()
    definitions: tuple[Term, ...] = ()

    @property
    def formulas(self) -> tuple[Term, ...]:
        return self.claim, *self.hypotheses, *self.definitions

    @property
    def wide(self) -> bool:
        """Whether it goes beyond the core, with a vector, a set, a function, chance, calculus or growth."""
        return any(formula.wide for formula in self.formulas)


@dataclass(frozen=True)
class Counterexample:
    """A point, confirmed in exact or ball arithmetic to meet the hypotheses and to break the claim."""

    status: Literal["refuted", "undefined"]
    point: Point
    explanation: str  # the value of each side, or the term that is undefined
    instance: tuple[str, ...] = ()  # in words, the functions, sets and outcomes that go with the point


SubgoalKind = Literal[
    "defined", "lemma hypothesis", "lemma conclusion", "part", "direction", "case", "base", "step", "summands", "inside"
]


@dataclass(frozen=True)
class Subgoal:
    """A piece of a claim that was not proved, in the claim's own letters."""

    kind: SubgoalKind
    place: str  # in words, such as "the step of the induction on t, in part 2 of 3"
    formula: Term
    fails_at_a_sample: bool = False  # then that way to a proof is closed, though the claim may be true
    proved: tuple[str, ...] = ()  # in words, the pieces beside it that are proved


@dataclass(frozen=True)
class MissingHypothesis:
    """With it the kernel proves the claim, and a point was confirmed to meet it together with the givens."""

    formula: Term  # or a letter alone, which is to be declared an integer
    holds_at_samples: bool = False  # so it may follow from the givens, and want only a step of its own

    @property
    def is_declaration(self) -> bool:
        return self.formula.op not in FORMULAS


@dataclass(frozen=True)
class SampleCounts:
    """How a claim fared in floating point at points that meet the hypotheses. This proves nothing."""

    tried: int
    held: int
    tight: int  # those at which an inequality held with its two sides equal
    tight_at: Point | None = None  # the simplest of those, if the claim has no sequence


@dataclass(frozen=True)
class Diagnosis:
    """What more is known about a claim that was not proved."""

    stuck_at: Subgoal | None = None
    missing: MissingHypothesis | None = None
    samples: SampleCounts | None = None
    out_of_time: bool = False


@dataclass(frozen=True)
class Verdict:
    status: Status
    counterexample: Point | None = None
    message: str = ""  # the counterexample's explanation, or why nothing was decided
    rules: tuple[str, ...] = ()  # the methods that the proof used
    lemmas: tuple[str, ...] = ()  # the theorems that the proof used
    seconds: float = 0.0
    obligations: tuple[str, ...] = field(default=(), repr=False)  # SMT-LIB scripts that z3 found unsatisfiable
    diagnosis: Diagnosis | None = None
    instance: tuple[str, ...] = ()  # the counterexample's
    premises: tuple[Term, ...] = field(default=(), repr=False)  # the earlier lines that a routine step's proof used
