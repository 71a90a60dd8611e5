"""A proof once its steps are checked, whichever language it was written in."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from regretproof.grading.judges.leaps import Exercise
from regretproof.grading.outcome import Outcome, Step
from regretproof.grading.questions import Proof
from regretproof.language.latex.typeset import mathml
from regretproof.logic.terms import Term


class Fact(NamedTuple):
    line: int
    formula: Term


@dataclass
class Work:
    given: list[Term]  # with the student's choices
    definitions: list[Term] = field(default_factory=list)
    chose: bool = False
    steps: list[Step] = field(default_factory=list)
    claims: list[Term | None] = field(default_factory=list)  # all that it asserts; None for what was not read
    facts: list[Fact] = field(default_factory=list)  # proved before the first failure, each after those it may use
    failure: Outcome | None = None
    reaches: bool = False
    argues: bool = False  # it has hints or suppositions, so its formulas alone do not tell the whole argument
    words: int = 0  # of prose

    def exercise(self, task: Proof) -> Exercise:
        return Exercise(task.setting, task.goal, self.given, self.definitions)

    @staticmethod
    def fault(line: int, status: str, message: str, point: dict[str, str], read: bool = True) -> Outcome:
        finding, words = {
            "refuted": ("false-step", "is false"),
            "undefined": ("undefined-step", "is not always defined"),
        }.get(status, ("undecided", "could not be decided") if read else ("unreadable", "could not be read"))
        return Outcome(finding, f"The step on line {line} {words}: {message.rstrip('.')}.", point=point)


def displayed(line: int, status: str, formula: Term | None, message: str) -> Step:
    if formula is None:
        return Step(line, status, "", "", message)
    return Step(line, status, repr(formula), mathml(formula), "" if status in ("proved", "defined") else message)
