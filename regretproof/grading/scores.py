"""From a student's candidates and their outcomes to points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from regretproof.grading.answers import MAX_CANDIDATES, Answer, Candidates
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.decisions import Decision, Decisions
from regretproof.grading.outcome import LABELS, Outcome
from regretproof.grading.questions import Formula
from regretproof.grading.store import Store, key
from regretproof.grading.worker import Job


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
        return self.outcome.needs_review and self.decision is None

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
    for answer in _to_judge(candidates).values():
        yield key(question.task, answer), Job(question.task, answer, question.time_limit, trusted)


def _to_judge(candidates: Candidates) -> dict[str, Answer]:
    answers = {path: answer for path, answer in candidates.answers.items() if answer.text.strip()}
    return answers if len(set(answers.values())) <= MAX_CANDIDATES else {}


def mark(
    question: Question, candidates: Candidates, store: Store, student: str = "", decisions: Decisions | None = None
) -> Mark:
    outcomes = {path: store[key(question.task, answer)] for path, answer in _to_judge(candidates).items()}
    outcome, paths = _settle(question, candidates, outcomes)
    outcome = _named_for(question, outcome)
    decision = decisions.find(student, question.id, candidates.fingerprint) if decisions else None
    points = decision.points if decision else _points(question, outcome)
    work = {path: candidates.answers[path] for path in paths}
    return Mark(question, outcome, points, work, candidates.fingerprint, decision)


def _settle(question: Question, candidates: Candidates, outcomes: dict[str, Outcome]) -> tuple[Outcome, list[str]]:
    """One outcome for all the candidates, and the files that it is about. Doubt goes to review."""
    everything = list(candidates.answers)
    unread = " ".join(f"{path} was not read: {why}." for path, why in candidates.unread.items())
    if not outcomes:
        if any(answer.text.strip() for answer in candidates.answers.values()):
            return Outcome("ambiguous", f"More than {MAX_CANDIDATES} files could be the answer."), everything
        if unread:
            return Outcome("unreadable", unread), everything
        cause = "The answer is empty." if everything else f"No answer was found. It belongs in {question.file}."
        return Outcome("missing", cause), everything

    readable = {path: o for path, o in outcomes.items() if o.finding not in ("unreadable", "missing")}
    right = [path for path, outcome in outcomes.items() if outcome.finding in ("correct", "withheld")]
    # A right proof, program or counterexample under any name is the student's. Formulas could be a spread of guesses.
    speaks_for_itself = candidates.guessed and not isinstance(question.task, Formula)
    if right and (len(right) == len(readable) or speaks_for_itself):
        return outcomes[right[0]], right[:1]
    if candidates.guessed:
        message = f"Nothing is named {question.file}, and no other file was accepted in its place. {unread}"
        return Outcome("unrecognised", message.strip()), everything
    first = next(iter(outcomes))
    if len({(outcome.finding, outcome.milestones) for outcome in outcomes.values()}) > 1:
        each = "; ".join(f"{path}: {LABELS[outcome.finding]}" for path, outcome in outcomes.items())
        return Outcome("ambiguous", f"Several files answer this question ({each})."), everything
    if unread:
        return replace(outcomes[first], finding="ambiguous", message=f"{outcomes[first].message} {unread}"), everything
    return outcomes[first], [first]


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
    share = max(question.credit.get(finding, 0) for finding in (outcome.finding, *outcome.also))
    return round(max(reached, share * question.points), 4)


def grade(assignment: Assignment, student: str, ids: tuple[str, ...], late: bool, marks: list[Mark]) -> Grade:
    points = tuple(mark.points for mark in marks)
    penalty = round(sum(points) * assignment.late_penalty, 4) if late else 0
    return Grade(student, ids, late, points, tuple(mark.question.id for mark in marks if mark.provisional), penalty)
