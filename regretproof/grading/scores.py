"""From a student's candidates and their outcomes to points."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from regretproof.grading.answer import Answer
from regretproof.grading.answers import Candidates
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.decisionlog import Decision
from regretproof.grading.jobs import Job
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Formula, Learner, Proof, Task
from regretproof.grading.reassignment import Reassignment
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
    outdated: Decision | None = None  # made when the question had other points; scaled, it is the proposal
    own_points: float | None = None  # the grader's, if `points` are the staff's
    grantable: tuple[str, ...] = ()  # the keys of the steps that the staff may call fine
    granted: tuple[str, ...] = ()  # those that they had, when it was judged
    reassignment: Reassignment | None = None
    unread: tuple[str, ...] = ()  # the paths of the files that may hold the answer, and were not read

    def under(self, decision: Decision | None) -> Mark:
        """The mark as the staff decided it."""
        worth = self.question.points
        if decision is None:
            return self
        if decision.out_of == worth or not decision.points:
            return replace(self, points=decision.points, decision=decision, own_points=self.points)
        scaled = round(decision.points / decision.out_of * worth, 4)
        return replace(self, points=scaled, outdated=decision, own_points=self.points)

    @property
    def last_word(self) -> Decision | None:
        """The staff's decision on this work, even if the question has other points now."""
        return self.decision or self.outdated

    @property
    def is_overruled(self) -> bool:
        """Whether the grader's finding is withheld. Unless the staff say otherwise, more points overrule it."""
        if self.decision is None or self.outcome.finding == "correct":
            return False
        if self.decision.shows_finding is not None:
            return not self.decision.shows_finding
        has_more = self.points == self.question.points or self.points > (self.own_points or 0)
        return has_more or not self.outcome.suggests_a_mark  # the staff have read what the grader could not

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


def jobs(
    question: Question, candidates: Candidates, store: Store, trusted: bool, grants: Collection[str] = ()
) -> Iterator[tuple[str, Job]]:
    """`grants` are the keys of the steps that the staff have called fine. The jobs without them must have been run."""
    for answer in to_judge(candidates).values():
        task = question.task
        if grants:
            task = _with_grants(task, store[key(task, answer, trusted)], grants)
        yield key(task, answer, trusted), Job(task, answer, question.time_limit, trusted)


def mark(
    question: Question, candidates: Candidates, store: Store, trusted: bool = False, grants: Collection[str] = ()
) -> Mark:
    """The grader's own mark, once the store holds the outcomes of `jobs`."""
    outcomes, grantable = {}, set[str]()
    for path, answer in to_judge(candidates).items():
        outcomes[path] = first = store[key(question.task, answer, trusted)]
        grantable |= first.grantable
        if (task := _with_grants(question.task, first, grants)) is not question.task:
            outcomes[path] = _after_grants(first, store[key(task, answer, trusted)], grants)
    outcome, paths = settle(question, candidates, outcomes)
    outcome = _named_for(question, outcome)
    work = {path: candidates.answers[path] for path in paths}
    work |= {path: whole for path, whole in candidates.searched.items() if whole.text}
    return Mark(
        question,
        outcome,
        _points(question, outcome),
        work,
        candidates.fingerprint,
        grantable=tuple(sorted(grantable)),
        granted=tuple(sorted(grantable.intersection(grants))),
        reassignment=candidates.reassignment,
        unread=tuple(candidates.unread),
    )


def _with_grants(task: Task, first: Outcome, grants: Collection[str]) -> Task:
    """Only the answer's own steps are named, so that a grant judges no other answer again."""
    granted = tuple(sorted(first.grantable.intersection(grants)))
    return replace(task, granted=granted) if granted and isinstance(task, Proof) else task


def _after_grants(first: Outcome, second: Outcome, grants: Collection[str]) -> Outcome:
    """Anything follows from a false premise, so a person confirms what rests on one."""
    if not second.doubt and any(step.key in grants and (step.counterexample or step.is_false) for step in first.steps):
        return replace(second, doubt="a step that was called fine fails as it was read")
    return second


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


def grade(
    assignment: Assignment,
    student: str,
    ids: tuple[str, ...],
    late: bool,
    marks: list[Mark],
    decided_penalty: Decision | None = None,
) -> Grade:
    points = tuple(mark.points for mark in marks)
    penalty = round(sum(points) * assignment.late_penalty, 4) if late else 0
    if decided_penalty:
        penalty = min(decided_penalty.points, sum(points))
    waiting = tuple(mark.question.id for mark in marks if mark.provisional)
    blank = tuple(mark.question.id for mark in marks if mark.is_blank)
    return Grade(student, ids, late, points, waiting, penalty, blank)
