"""A proof once its steps are checked, whichever language it was written in."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from regretproof.grading.outcome import FeedbackStep, Outcome
from regretproof.language.latex.typeset import mathml
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term
from regretproof.prover.repairs.records import Repair
from regretproof.prover.sizing.arguments import Argument, Assertion

HOLDING = ("proved", "defined", "granted")


class PlacedAssertion(NamedTuple):
    line: int
    assertion: Assertion
    key: str = ""  # of its step


@dataclass
class Work:
    problem: Statement  # with the student's choices and definitions
    chosen: tuple[str, ...] = ()
    steps: list[FeedbackStep] = field(default_factory=list)
    claims: list[Term | None] = field(default_factory=list)  # all that it asserts; None for what was not read
    orders: list[list[PlacedAssertion]] = field(default_factory=list)  # the true lines, in each order that they may go
    written: list[PlacedAssertion] = field(default_factory=list)  # every line that was read, true or not
    false: list[PlacedAssertion] = field(default_factory=list)  # those that fail as they were read
    repairs: dict[PlacedAssertion, Repair | None] = field(default_factory=dict)  # of those for which one was sought
    failure: Outcome | None = None  # about the first step that is not proved
    concludes: bool = False  # every step is proved, they lead to the goal, and the kernel has concluded it
    ends_in_words: bool = False
    has_words: bool = False  # prose, hints or suppositions, so its formulas alone may not tell the whole argument
    gives_up: str = ""  # the words in which it says that it is not finished
    mentions_base_case: bool = False
    needs_induction: bool = False  # its steps were checked with the givens of the next size too
    doubt: str = ""  # why a person must confirm any deduction
    mentions_derivative: bool = False
    bounds: Term | None = None  # if the goal is an order of growth, the explicit bounds that stand for it

    @property
    def is_measurable(self) -> bool:
        return self.problem.claim.op != "growth" or self.bounds is not None

    @property
    def measured(self) -> Statement:
        return replace(self.problem, claim=self.bounds or self.problem.claim)

    @property
    def surely_false(self) -> list[PlacedAssertion]:
        """The others may have been misread."""
        keys = {step.key for step in self.steps if step.is_false}
        return [line for line in self.false if line.key in keys]

    @property
    def granted(self) -> Collection[str]:
        return {step.key for step in self.steps if step.status == "granted"}

    def argument(self, lines: Sequence[PlacedAssertion]) -> Argument:
        asserted, keys = tuple(line.assertion for line in lines), self.granted
        granted = tuple(place for place, line in enumerate(lines) if line.key in keys)
        return Argument(
            self.measured, asserted, self.ends_in_words, bool(self.chosen), self.mentions_derivative, granted=granted
        )


def step_fault(line: int, status: str, message: str, point: dict[str, str], read: bool = True) -> Outcome:
    finding, words = {
        "refuted": ("false-step", "is false"),
        "undefined": ("undefined-step", "is not always defined"),
    }.get(status, ("undecided", "could not be decided") if read else ("unreadable", "could not be read"))
    return Outcome(finding, f"The step on line {line} {words}: {message.rstrip('.')}.", point=point)


def displayed(line: int, status: str, formula: Term | None, message: str, key: str = "") -> FeedbackStep:
    message = "" if status in HOLDING else message
    if formula is None:
        return FeedbackStep(line, status, "", "", message, key=key)
    return FeedbackStep(line, status, repr(formula), mathml(formula), message, key=key)
