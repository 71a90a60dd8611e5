"""The grader's own marks as the last run left them, so that a class can be reviewed and published without judging."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from regretproof.grading.answer import Answer
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.outcome import Outcome
from regretproof.grading.reassignment import Reassignment
from regretproof.grading.scores import Mark
from regretproof.grading.store import Store
from regretproof.schema.codec import decode, encode


@dataclass(frozen=True)
class _StoredBrief:
    outcome: Outcome
    points: float
    fingerprint: str
    grantable: tuple[str, ...]
    granted: tuple[str, ...]
    reassignment: Reassignment | None


@dataclass(frozen=True)
class _StoredEvidence:
    outcome: Outcome
    work: dict[str, Answer]
    unread: tuple[str, ...]


class KeptMark(NamedTuple):
    revision: int  # grows with each mark that is kept
    student: str
    mark: Mark  # in brief


def in_brief(mark: Mark) -> Mark:
    """Without the work and most of the evidence, so that a whole class fits in memory."""
    outcome = mark.outcome
    telling = [each for each in outcome.steps if outcome.doubts(each) or each.is_false or each.status == "read"]
    steps = tuple(replace(each, mathml="") for each in telling)
    return replace(mark, outcome=replace(outcome, steps=steps, game={}, detail="", tests=()), work={}, unread=())


class KeptMarks:
    def __init__(self, assignment: Assignment, store: Store) -> None:
        self._questions, self._store = {question.id: question for question in assignment.questions}, store

    def clear(self) -> None:
        self._store.run("DELETE FROM marks")
        self._store.run("DELETE FROM fates")

    def keep(self, student: str, marks: Sequence[Mark], fates: Mapping[str, str]) -> None:
        for mark in marks:
            summary = mark.points, mark.fingerprint, mark.grantable, mark.granted, mark.reassignment
            brief = _StoredBrief(in_brief(mark).outcome, *summary)
            work = {path: Answer(answer.text, answer.helpers) for path, answer in mark.work.items()}
            row = student, mark.question.id, encode(brief), encode(_StoredEvidence(mark.outcome, work, mark.unread))
            self._store.run("REPLACE INTO marks (student, question, brief, evidence) VALUES (?, ?, ?, ?)", *row)
        self._store.run("REPLACE INTO fates VALUES (?, ?)", student, encode(fates))

    def since(self, revision: int) -> Iterator[KeptMark]:
        statement = "SELECT revision, student, question, brief FROM marks WHERE revision > ? ORDER BY revision"
        with self._store.explained():
            for number, student, question, brief in self._store.run(statement, revision):
                yield KeptMark(number, student, _mark(self._questions[question], brief))

    def whole(self, student: str, question: Question) -> Mark:
        statement = "SELECT brief, evidence FROM marks WHERE student = ? AND question = ?"
        with self._store.explained():
            [(brief, text)] = self._store.run(statement, student, question.id)
            evidence = decode(text, _StoredEvidence)
            return replace(_mark(question, brief), outcome=evidence.outcome, work=evidence.work, unread=evidence.unread)

    def fates(self, student: str) -> dict[str, str]:
        """What became of each of the student's files."""
        with self._store.explained():
            [(text,)] = self._store.run("SELECT fates FROM fates WHERE student = ?", student)
            return decode(text, dict[str, str])


def _mark(question: Question, text: str) -> Mark:
    brief = decode(text, _StoredBrief)
    mark = Mark(question, brief.outcome, brief.points, {}, brief.fingerprint)
    return replace(mark, grantable=brief.grantable, granted=brief.granted, reassignment=brief.reassignment)
