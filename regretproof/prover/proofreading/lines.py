"""A text as lines, one for each relation sign, and what was found about each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from regretproof.logic.statement import Counterexample
from regretproof.logic.terms import Term

# A result is stated before its proof. A definition or a supposition claims nothing.
LineRole = Literal["claim", "result", "definition", "supposition"]
LineStatus = Literal["follows", "suspect", "assumed", "unknown", "unread"]


class TextPlace(NamedTuple):
    line: int  # of the relation sign
    column: int
    first_line: int  # where the left side starts
    end_line: int  # where the right side ends
    file: str = ""  # one that the text includes. Empty for the text itself


@dataclass(frozen=True, eq=False)
class WrittenLine:
    place: TextPlace
    source: str  # the LaTeX, after macros
    formula: Term | None  # None if it is unread
    role: LineRole = "claim"
    fault: str = ""  # why it is unread
    doubt: str = ""  # why a counterexample would not show it wrong
    others: tuple[Term, ...] = ()  # what else it may mean
    ends: Term | None = None  # for the last link of a chain, the relation between the chain's two ends
    is_link: bool = False  # it goes on from the line before
    section: int = 0
    # These three count places in the outline.
    cites: tuple[int, ...] = ()  # the lines that it names by a label or a tag
    since: int | None = None  # for a definition or a choice that comes after its use, the first line that may use it
    until: int | None = None  # the first line at which it no longer holds
    is_worded: bool = False  # it is taken from words such as "positive": a premise, and no step


class Premise(NamedTuple):
    """An earlier line, as a later one may use it."""

    line: int  # in the text
    formula: Term
    is_definition: bool = False
    is_supposed: bool = False


class LineTask(NamedTuple):
    """All that the verdict on a line depends on, so that it can be kept while other lines change."""

    formula: Term
    others: tuple[Term, ...]
    premises: tuple[Term, ...]  # the nearest first
    definitions: int  # how many of those come first as definitions
    ranges: tuple[Term, ...]  # of the indices that it fixes
    doubt: str


class Repair(NamedTuple):
    change: str  # in words, such as "`=` should be `<=`"
    formula: Term


@dataclass(frozen=True)
class LineVerdict:
    status: LineStatus
    formula: Term | None = None  # the reading that was judged
    premises: tuple[Term, ...] = ()  # those that the proof used
    conditions: tuple[Term, ...] = ()  # what it had to suppose
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    message: str = ""
