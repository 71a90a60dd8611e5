"""What is to be decided, and the evidence that comes back."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from regretproof.logic.terms import Term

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


@dataclass(frozen=True)
class Counterexample:
    """A point, confirmed in exact or ball arithmetic to meet the hypotheses and to break the claim."""

    status: Literal["refuted", "undefined"]
    point: Point
    explanation: str  # the value of each side, or the term that is undefined


@dataclass(frozen=True)
class Verdict:
    status: Status
    counterexample: Point | None = None
    message: str = ""  # the counterexample's explanation, or why nothing was decided
    rules: tuple[str, ...] = ()  # the methods that the proof used
    lemmas: tuple[str, ...] = ()  # the theorems that the proof used
    seconds: float = 0.0
    obligations: tuple[str, ...] = field(default=(), repr=False)  # SMT-LIB scripts that z3 found unsatisfiable
