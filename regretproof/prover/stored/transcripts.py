"""A proof as plain data: a table of terms, and the rule applications in order.

A row refers to others as Python does: 0 is the first, and -1 the one before itself. The latter compress far better.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem

_NEAR = 9  # rows, up to which a reference counts backward
_Node = TypeVar("_Node")


class TermRow(Struct, frozen=True, array_like=True):
    op: str
    args: tuple[int, ...] = ()
    text: str = ""  # a name, or a number such as -3/4
    integer: bool = False  # how the name was declared
    drawn: bool = False  # whether it was declared random


class RuleRow(Struct, frozen=True, array_like=True):
    rule: str  # the name of a function of the kernel
    premises: tuple[int, ...]  # the theorems that are supplied come first, and then those of the earlier rows
    arguments: tuple[Any, ...] = ()


class ProofTranscript(Struct, frozen=True):
    terms: tuple[TermRow, ...]
    rules: tuple[RuleRow, ...]
    results: tuple[int, ...]


def from_the_leaves(
    roots: Iterable[_Node], children: Callable[[_Node], Sequence[_Node]], done: Mapping[_Node, object]
) -> Iterable[_Node]:
    """Each node after its children, without recursion. The caller enters each in `done` before it takes the next."""
    stack = list(roots)[::-1]
    while stack:
        if stack[-1] in done:
            stack.pop()
        elif waiting := [child for child in children(stack[-1]) if child not in done]:
            stack += reversed(waiting)
        else:
            yield stack.pop()


def transcript(results: Sequence[Theorem], supplied: Sequence[Theorem] = ()) -> ProofTranscript:
    """How the results follow from the supplied theorems, whose own proofs are left out."""
    terms: dict[Term, int] = {}

    def written(value: object) -> object:
        match value:
            case Term():
                for term in from_the_leaves([value], lambda term: term.args, terms):
                    terms[term] = len(terms)
                return terms[value]
            case Statement():
                return written((value.claim, value.hypotheses, value.definitions))
            case tuple():
                return tuple(map(written, value))
            case Fraction():
                return str(value)
        return value

    places = {theorem: place for place, theorem in enumerate(supplied)}
    rows: dict[RuleRow, int] = {}
    for theorem in from_the_leaves(results, lambda theorem: theorem.premises, places):
        rule, *arguments = theorem.call
        row = RuleRow(str(rule), tuple(places[p] for p in theorem.premises), tuple(map(written, arguments)))
        places[theorem] = rows.setdefault(row, len(supplied) + len(rows))
    rules = tuple(replace(row, premises=_back(place, row.premises)) for row, place in rows.items())
    return ProofTranscript(tuple(_row(term, terms) for term in terms), rules, tuple(places[t] for t in results))


def _back(here: int, places: Iterable[int]) -> tuple[int, ...]:
    return tuple(place - here if here - place <= _NEAR else place for place in places)


def _row(term: Term, places: Mapping[Term, int]) -> TermRow:
    if term.op == "num":
        return TermRow("num", (), str(term.value))
    args = _back(places[term], [places[arg] for arg in term.args])
    return TermRow(term.op, args, term.name, bool(term.name) and term.integer, term.drawn)
