"""Every decision that the staff ever made, and which of them holds for an answer. Nothing here is ever removed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from regretproof.grading import format1
from regretproof.grading.assignment import Assignment
from regretproof.grading.platforms import Submission
from regretproof.grading.rubrics import RubricItem
from regretproof.grading.store import Store
from regretproof.schema.codec import decode, encode

LATE_PENALTY = "late penalty"  # in place of a question, whose id has no space: the points to take off

_COLUMNS = "student, question, answer, points, out_of, comment, action, rubric, start, shows_finding, act"


class DecisionSubject(NamedTuple):
    """What a decision is about."""

    student: str
    question: str
    answer: str  # the fingerprint of the work, or "" for any work


@dataclass(frozen=True)
class Decision:
    subject: DecisionSubject
    points: float
    out_of: float  # what the question was worth at the time
    comment: str = ""
    action: str = "decided"  # or "accepted", of a proposal, or "withdrawn"
    rubric: tuple[RubricItem, ...] = ()  # as the items stood at the time
    start: float | None = None  # the points that they are taken from, if there are any
    shows_finding: bool | None = None  # whether the student is told what the grader found, if the staff have said
    act: int | None = field(default=None, compare=False)  # of which it is part, unless `decisions.toml` told of it
    number: int = field(default=0, compare=False)  # its place in the history
    time: str = field(default="", compare=False)  # in UTC

    @property
    def is_withdrawal(self) -> bool:
        return self.action == "withdrawn"

    def withdrawn(self) -> Decision:
        return Decision(self.subject, 0, 0, self.comment, "withdrawn")


class DecisionLog:
    """Other programs may write too. It knows what was in the store at the last `catch_up`."""

    def __init__(self, assignment: Assignment, store: Store) -> None:
        self._assignment, self._store = assignment, store
        self._histories: defaultdict[tuple[str, str], list[Decision]] = defaultdict(list)  # by student and question
        self.all: list[Decision] = []  # the oldest first
        self.catch_up()

    @property
    def last_number(self) -> int:
        return self.all[-1].number if self.all else 0

    def catch_up(self) -> None:
        statement = f"SELECT {_COLUMNS}, number, time FROM decisions WHERE number > ? ORDER BY number"
        with self._store.explained():
            new = [_decision(row) for row in self._store.run(statement, self.last_number)]
        for decision in new:
            self._histories[decision.subject[:2]].append(decision)
        self.all += new

    def record(self, decision: Decision, act: int | None = None) -> None:
        terms = decision.points, decision.out_of, decision.comment, decision.action
        values = *decision.subject, *terms, encode(decision.rubric), decision.start, decision.shows_finding, act
        self._store.run(f"INSERT INTO decisions ({_COLUMNS}) VALUES ({', '.join('?' * len(values))})", *values)

    def history(self, student: str, question: str) -> list[Decision]:
        """The oldest first."""
        return self._histories.get((student, question), [])

    def said_of(self, subject: DecisionSubject) -> list[Decision]:
        return [each for each in self.history(subject.student, subject.question) if each.subject == subject]

    def last_word(self, subject: DecisionSubject) -> Decision | None:
        return next(reversed(self.said_of(subject)), None)

    def last_words(self) -> Iterator[Decision]:
        """On every subject."""
        for student, question in self._histories:
            yield from self._last_words_on(student, question)

    def _last_words_on(self, student: str, question: str) -> list[Decision]:
        latest = {each.subject: each for each in self.history(student, question)}
        return sorted(latest.values(), key=lambda each: each.number)

    def find(
        self, submission: Submission, question: str, fingerprint: str, listed: Collection[str] = ()
    ) -> list[Decision]:
        """The decisions on this work. The last one counts."""
        standing = [each for each in self._last_words_on(submission.student, question) if not each.is_withdrawal]
        names = self.fingerprints(submission, question, fingerprint, listed) if standing else set()
        return [each for each in standing if each.subject.answer in {*names, ""}]

    def penalty(self, student: str) -> Decision | None:
        decision = self.last_word(DecisionSubject(student, LATE_PENALTY, ""))
        return None if decision is None or decision.is_withdrawal else decision

    def fingerprints(
        self, submission: Submission, question: str, fingerprint: str, listed: Collection[str] = ()
    ) -> set[str]:
        """Every fingerprint of this work. Another release may have cut the answer out of the same files otherwise.

        `listed` are those in `decisions.toml`.
        """
        subject = DecisionSubject(submission.student, question, fingerprint)
        self._note(subject, submission)
        used = {*(each.subject.answer for each in self.history(submission.student, question)), *listed} - {""}
        strange = {answer for answer in used if not self._same_work(subject._replace(answer=answer))}
        if strange and (first := format1.fingerprints(self._assignment, submission.files)[question]) in strange:
            self._note(subject._replace(answer=first), submission)
        return self._same_work(subject)

    def _note(self, subject: DecisionSubject, submission: Submission) -> None:
        """Remember that these files gave this fingerprint."""
        row = *subject, submission.digest
        statement = "SELECT 1 FROM fingerprints WHERE (student, question, fingerprint, submission) = (?, ?, ?, ?)"
        if not self._store.run(statement, *row):  # a reader must not wait for another program's write
            self._store.run("INSERT OR IGNORE INTO fingerprints VALUES (?, ?, ?, ?)", *row)

    def _same_work(self, subject: DecisionSubject) -> set[str]:
        """The fingerprints that were taken from the very same files as this one; none, if it was never noted."""
        rows = self._store.run(
            "SELECT other.fingerprint FROM fingerprints AS own JOIN fingerprints AS other"
            " USING (student, question, submission) WHERE student = ? AND question = ? AND own.fingerprint = ?",
            *subject,
        )
        return {fingerprint for (fingerprint,) in rows}


def _decision(row: Sequence[Any]) -> Decision:
    student, question, answer, points, out_of, comment, action, rubric, start, shows_finding, *place = row
    items = decode(rubric, tuple[RubricItem, ...])
    shown = None if shows_finding is None else bool(shows_finding)
    subject = DecisionSubject(student, question, answer)
    return Decision(subject, points, out_of, comment, action, items, start, shown, *place)
