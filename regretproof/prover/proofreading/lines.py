"""A text as lines, one for each relation sign, and what was found about each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from regretproof.language.latex.roles import LineRole, Standing
from regretproof.logic.statement import Counterexample
from regretproof.logic.terms import Term
from regretproof.prover.repairs.records import Repair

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
    ends: Term | None = None  # for a link, the relation between the start of its chain and its own right side
    is_link: bool = False  # it goes on from the line before
    standing: Standing = "asserted"
    has_worded_grounds: bool = False
    section: int = 0
    # These three count places in the outline.
    cites: tuple[int, ...] = ()  # the lines that it names by a label or a tag
    since: int | None = None  # for a definition or a choice that comes after its use, the first line that may use it
    until: int | None = None  # the first line at which it no longer holds
    is_worded: bool = False  # it is taken from words such as "positive": a premise, and no step
    is_an_introduction: bool = False  # "let X be ...", as `X = X`: what was supposed of the letter is over


class EarlierLine(NamedTuple):
    """An earlier line, as a later one may use it."""

    line: int  # in the text
    formula: Term
    is_definition: bool = False
    is_supposed: bool = False
    is_repaired: bool = False  # the formula is the repair of what was typed


class LineTask(NamedTuple):
    """All that the verdict on a line depends on, so that it can be kept while other lines change."""

    formula: Term
    others: tuple[Term, ...] = ()
    definitions: tuple[Term, ...] = ()  # each holds at every index
    facts: tuple[Term, ...] = ()  # other earlier lines, the likeliest first
    stated: tuple[Term, ...] = ()  # the signs and ranges that the text gives its symbols
    ranges: tuple[Term, ...] = ()  # supposed, for the indices that it singles out
    doubt: str = ""
    is_link: bool = False
    following: Term | None = None  # the next line that claims something
    has_a_range_beside: bool = False  # one that is stated in the same breath, and so is meant for this line
    standing: Standing = "asserted"
    has_worded_grounds: bool = False  # the words before or after it state a fact, which no premise may stand for

    @property
    def premises(self) -> tuple[Term, ...]:
        return *self.definitions, *self.facts, *self.stated


@dataclass(frozen=True)
class LineVerdict:
    status: LineStatus
    formula: Term | None = None  # the reading that was judged
    premises: tuple[Term, ...] = ()  # those that the proof used, of the line or of its repair
    conditions: tuple[Term, ...] = ()  # what it had to suppose
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    message: str = ""
    provisos: tuple[str, ...] = ()  # in words, what else it needs, such as the letters that an order of growth fixes
    instances: tuple[tuple[Term, Term], ...] = ()  # a general premise, and the form in which it was used
    is_pending: bool = False  # more time might decide it
