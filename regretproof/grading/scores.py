"""From a student's candidates and their outcomes to points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from regretproof.grading.answer import Answer
from regretproof.grading.answers import Candidates
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.jobs import Job
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Formula, Learner
from regretproof.grading.settling import settle, to_judge
from regretproof.grading.store import Decision, Store, key


@dataclass(frozen=True)
class Mark:
    question: Question
    outcome: Outcome
    points: float
    work: Mapping[str, Answer]  # what the outcome is about, by file
    fingerprint: str
    decision: Decision | None = None
    outdated: Decision | None = None  # made when the question had other points; scaled, it is the proposal

    @property
    def provisional(self) -> bool:
        """Whether it waits for a person. Its points are then a proposal, unless it is blank."""
        has_argument = self.question.staff_mark_argument and self.outcome.finding != "missing"
        return (self.outcome.needs_review or has_argument or self.outdated is not None) and self.decision is None

    @property
    def is_blank(self) -> bool:
        """Whether it waits with no proposal. It then counts 0 in a total."""
        has_proposal = self.outcome.suggests_a_mark and self.outcome.finding != "withheld"
        return self.provisional and not has_proposal and self.outdated is None

    @property
    def withheld(self) -> float:
        """The points that depend on answers or tests which the students' copy leaves out."""
        task = self.question.task
        if isinstance(task, Learner):
            files = zip(task.tests, self.question.test_points, strict=True)
            return sum(points for tests, points in files if not tests.files)
        return self.question.points if self.outcome.finding == "withheld" else 0

    @property
    def label(self) -> str:
        if self.decision is None:
            return self.outcome.label
        return f"{'confirmed' if self.decision.action == 'accepted' else 'decided'} by the teaching staff"

    @property
    def reason(self) -> str:
        """Why it waits for a person."""
        if self.outdated:
            return (
                f"it was given {self.outdated.points:g} of {self.outdated.out_of:g} points, "
                f"and the question is now worth {self.question.points:g}"
            )
        reasons = [self.label, self.outcome.doubt.rstrip(".")]
        if self.question.staff_mark_argument:
            if self.outcome.finding == "correct":
                reasons[0] = "the answer is correct"
            reasons.append("the teaching staff mark the argument")
        return "; ".join(filter(None, reasons))

    @property
    def proposal(self) -> str:
        """What is proposed, in words."""
        return "no mark proposed" if self.is_blank else f"proposed {self.points:g} of {self.question.points:g}"


@dataclass(frozen=True)
class Grade:
    """One student's row. It is all that is kept in memory for the whole class."""

    student: str
    ids: tuple[str, ...]
    late: bool
    points: tuple[float, ...]  # for each question, in the assignment's order
    provisional: tuple[str, ...]  # the questions that wait for review
    penalty: float
    blank: tuple[str, ...] = ()  # those of them that have no proposal, and count 0

    @property
    def total(self) -> float:
        return round(float(sum(self.points) - self.penalty), 4)


def jobs(question: Question, candidates: Candidates, trusted: bool) -> Iterator[tuple[str, Job]]:
    for answer in to_judge(candidates).values():
        yield key(question.task, answer, trusted), Job(question.task, answer, question.time_limit, trusted)


def mark(question: Question, candidates: Candidates, store: Store, trusted: bool = False) -> Mark:
    """The grader's own mark, once the store holds the outcomes of `jobs`."""
    outcomes = {path: store[key(question.task, answer, trusted)] for path, answer in to_judge(candidates).items()}
    outcome, paths = settle(question, candidates, outcomes)
    outcome = _named_for(question, outcome)
    work = {path: candidates.answers[path] for path in paths}
    work |= {path: whole for path, whole in candidates.searched.items() if whole.text}
    return Mark(question, outcome, _points(question, outcome), work, candidates.fingerprint)


def _named_for(question: Question, outcome: Outcome) -> Outcome:
    """A step size that is too large is no looser bound. Only `accept` or `credit` tells that a bound was asked for."""
    task = question.task
    if outcome.unsettled in question.credit and not outcome.doubt:
        return replace(outcome, doubt=f"It is still open whether the credit for `{outcome.unsettled}` applies.")
    wants_equal = isinstance(task, Formula) and task.accept == "equal" and task.bounds is None
    if outcome.finding == "looser" and wants_equal and "looser" not in question.credit:
        return replace(outcome, finding=(*outcome.also, "wrong-formula")[0])
    return outcome


def _points(question: Question, outcome: Outcome) -> float:
    if not outcome.suggests_a_mark:
        return 0
    tested = sum(points * outcome.passed(place) for place, points in enumerate(question.test_points))
    rest = question.points - sum(question.test_points)
    if outcome.finding in ("correct", "failed-tests"):
        return round(rest + tested, 4) if question.test_points else question.points
    reached = sum(question.milestone_points[place] for place in outcome.milestones)
    credits = [question.credit[finding] for finding in (outcome.finding, *outcome.also) if finding in question.credit]
    share = question.credit.get(outcome.narrower, max(credits, default=outcome.share or 0))
    return round(max(reached, share * rest) + tested, 4)


def grade(assignment: Assignment, student: str, ids: tuple[str, ...], late: bool, marks: list[Mark]) -> Grade:
    points = tuple(mark.points for mark in marks)
    penalty = round(sum(points) * assignment.late_penalty, 4) if late else 0
    waiting = tuple(mark.question.id for mark in marks if mark.provisional)
    blank = tuple(mark.question.id for mark in marks if mark.is_blank)
    return Grade(student, ids, late, points, waiting, penalty, blank)
