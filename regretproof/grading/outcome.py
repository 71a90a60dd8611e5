"""What judging one answer found. It holds no points, and nothing that a student may not see."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

# Faults that were shown, by the kind of question whose `credit` may give them part of the points.
FAULTS = {
    "proof": {
        "false-step": "a step is false",
        "undefined-step": "a step is undefined",
        "incomplete": "the steps stop short of the goal",
        "added-hypothesis": "assumes more than is given",
        "bad-choice": "a parameter is badly chosen",
        "slip": "right but for a small slip",
    },
    "formula": {
        "looser": "valid, but looser",
        "constant": "right up to a constant",
        "wrong-formula": "the formula is wrong",
        "bad-choice": "a parameter is badly chosen",
    },
    "learner": {
        "nonconforming": "meets the guarantee, but is another algorithm",
        "violation": "breaks the guarantee",
        "broken-code": "raises, hangs or predicts illegally",
        "near-miss": "a near miss",
        "never-updates": "breaks the guarantee, and never updates",
    },
    "counterexample": {
        "inadmissible": "does not meet the hypotheses",
        "falls-short": "does not show what was asked",
    },
    "manual": {},
}
# Nothing was shown against the student, so the teaching staff decide.
REVIEW = {
    "unreadable": "could not be read",
    "undecided": "could not be decided",
    "leap": "a step is too large to accept unseen",
    "absent": "no answer was found in the work",
    "unrecognised": "no file was recognised as the answer",
    "ambiguous": "several answers disagree",
    "interrupted": "the grader was stopped",
    "manual": "for the teaching staff to mark",
}
# Nothing was read, so no mark is proposed unless the judge gives a share.
UNREAD = ("unreadable", "unrecognised", "ambiguous", "interrupted", "manual")
LABELS = {
    "correct": "correct",
    "missing": "no answer",
    "failed-tests": "passes the audit, but not every test",
    "restated": "only restates the goal",
    "withheld": "well formed; this copy cannot tell if it is right",
    **{finding: label for faults in FAULTS.values() for finding, label in faults.items()},
    **REVIEW,
}


@dataclass(frozen=True)
class FeedbackStep:
    """A step of an answer, as the feedback shows it."""

    line: int
    status: str
    reading: str  # in the plain syntax; empty if the step could not be read
    mathml: str = ""
    message: str = ""
    column: int = 0  # of its relation sign, in LaTeX or Markdown
    counterexample: str = ""
    repair: str = ""
    key: str = ""  # the same for the same claim in any answer to the question, however it is spelt

    @property
    def is_false(self) -> bool:
        return self.status in ("refuted", "undefined")


@dataclass(frozen=True)
class FeedbackTest:
    """One of the instructor's test functions, as the feedback shows it."""

    file: int  # the place of its file among the question's `tests`
    name: str
    purpose: str = ""
    failure: str = ""  # empty if it passed
    report: str = ""  # pytest's own; none of a hidden test


@dataclass(frozen=True)
class Outcome:
    """What judging one answer found. outcomes.sqlite stores these fields as JSON, so a new one needs a default."""

    finding: str  # a key of LABELS
    message: str = ""
    steps: tuple[FeedbackStep, ...] = ()
    point: dict[str, str] = field(default_factory=dict)  # a counterexample
    milestones: tuple[int, ...] = ()  # the places of those that were reached
    also: tuple[str, ...] = ()  # other faults that describe the answer as well; the best credit counts
    detail: str = ""  # text to show as it is, such as the student's traceback
    game: dict[str, Any] = field(default_factory=dict)  # see `Scoresheet.abridged`
    doubt: str = ""  # why a person must confirm the finding, which is then only a proposal
    share: float | None = None  # of the points, that a fair marker would give where the question's `credit` is silent
    tests: tuple[FeedbackTest, ...] = ()
    narrower: str = ""  # a fault that says more than the finding. If `credit` names it, that share counts
    unsettled: str = ""  # such a fault that was neither shown nor ruled out. If `credit` names it, a person decides
    waits_on: tuple[str, ...] = ()  # the keys of the steps that are false, undecided, unread or too large

    @property
    def label(self) -> str:
        return LABELS[self.narrower or self.finding]

    def passed(self, file: int) -> float:
        """The share of that file's tests that passed."""
        own = [not test.failure for test in self.tests if test.file == file]
        return sum(own) / len(own) if own else 0

    def doubts(self, step: FeedbackStep) -> bool:
        return step.key in self.waits_on

    def status_of(self, step: FeedbackStep) -> str:
        """As a reader is told it."""
        if not step.reading and step.status != "granted":
            return "unread"
        return "large" if step.status == "proved" and self.doubts(step) else step.status

    @property
    def grantable(self) -> set[str]:
        """The keys of the steps that the staff may call fine. One may come into doubt only once another is granted."""
        return {step.key for step in self.steps if step.key} if self.waits_on else set()

    @property
    def needs_review(self) -> bool:
        return self.finding in REVIEW or bool(self.doubt)

    @property
    def suggests_a_mark(self) -> bool:
        return self.finding not in UNREAD or self.share is not None
