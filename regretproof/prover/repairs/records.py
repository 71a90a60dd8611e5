"""A repair, for those who show one and need no prover."""

from __future__ import annotations

from typing import Literal, NamedTuple

from regretproof.logic.terms import Term

SlipKind = Literal["relation", "index", "sign", "square", "bracket", "function", "constant", "factor", "letter"]


class Repair(NamedTuple):
    change: str  # in words, such as "`=` should be `<=`"
    formula: Term  # the claim as it was meant
    kind: SlipKind = "relation"
    uses: frozenset[Term] = frozenset()  # the givens that its proof used
    is_tight: bool = False  # its sides are equal at some samples, so it is no mere weakening
    parts: tuple[Term, ...] = ()  # the part that was changed, and what it became


class WrittenCases(NamedTuple):
    """The formulas of a text that do not always hold, as they bear on one of its steps."""

    in_force: tuple[Term, ...] = ()  # the step may be meant under any of these
    rivals: tuple[Term, ...] = ()  # or for the values at which one of these fails
