"""From a student's candidates and their outcomes to points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from regretproof.grading.answer import Answer
from regretproof.grading.answers import Candidates
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.decisions import Decision, Decisions
from regretproof.grading.jobs import Job
from regretproof.grading.outcome import LABELS, Outcome
from regretproof.grading.questions import Formula
from regretproof.grading.settling import settle, to_judge
from regretproof.grading.store import Store, key


@dataclass(frozen=True)
class Mark:
    question: Question
    outcome: Outcome
    points: float
    work: Mapping[str, Answer]  # what the outcome is about, by file
    fingerprint: str
    decision: Decision | None = None

    @property
    def provisional(self) -> bool:
        """Whether it waits for a person. Its points are then a proposal, unless it is blank."""
        has_argument = self.question.staff_mark_argument and self.outcome.finding != "missing"
        return (self.outcome.needs_review or has_argument) and self.decision is None

    @property
    def is_blank(self) -> bool:
        """Whether it waits with no proposal. It then counts 0 in a total."""
        return self.provisional and not self.outcome.suggests_a_mark

    @property
    def label(self) -> str:
        return "decided by the teaching staff" if self.decision else LABELS[self.outcome.finding]


@dataclass(frozen=True)
class Grade:
    """One student's row. It is all that is kept in memory for the whole class."""

    student: str
    ids: tuple[str, ...]
    late: bool
    points: tuple[float, ...]
    provisional: tuple[str, ...]  # the questions that wait for review
    penalty: float

    @property
    def total(self) -> float:
        return round(sum(self.points) - self.penalty, 4)


def jobs(question: Question, candidates: Candidates, trusted: bool) -> Iterator[tuple[str, Job]]:
    for answer in to_judge(candidates).values():
        yield key(question.task, answer), Job(question.task, answer, question.time_limit, trusted)


def mark(
    question: Question, candidates: Candidates, store: Store, student: str = "", decisions: Decisions | None = None
) -> Mark:
    outcomes = {path: store[key(question.task, answer)] for path, answer in to_judge(candidates).items()}
    outcome, paths = settle(question, candidates, outcomes)
    outcome = _named_for(question, outcome)
    decision = decisions.find(student, question.id, candidates.fingerprint) if decisions else None
    points = decision.points if decision else _points(question, outcome)
    work = {path: candidates.answers[path] for path in paths}
    return Mark(question, outcome, points, work, candidates.fingerprint, decision)


def _named_for(question: Question, outcome: Outcome) -> Outcome:
    """A step size that is too large is no looser bound. Only `accept` or `credit` tells that a bound was asked for."""
    task = question.task
    wants_equal = isinstance(task, Formula) and task.accept == "equal" and task.bounds is None
    if outcome.finding == "looser" and wants_equal and "looser" not in question.credit:
        return replace(outcome, finding=(*outcome.also, "wrong-formula")[0])
    return outcome


def _points(question: Question, outcome: Outcome) -> float:
    if outcome.finding == "correct":
        return question.points
    reached = sum(question.milestone_points[place] for place in outcome.milestones)
    credits = [question.credit[finding] for finding in (outcome.finding, *outcome.also) if finding in question.credit]
    share = max(credits, default=outcome.share or 0)
    return round(max(reached, share * question.points), 4)


def grade(assignment: Assignment, student: str, ids: tuple[str, ...], late: bool, marks: list[Mark]) -> Grade:
    points = tuple(mark.points for mark in marks)
    penalty = round(sum(points) * assignment.late_penalty, 4) if late else 0
    return Grade(student, ids, late, points, tuple(mark.question.id for mark in marks if mark.provisional), penalty)
