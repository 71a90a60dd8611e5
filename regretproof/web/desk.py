"""A graded class as the markers see it now. Other programs may write to its folder, so each request catches up."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.grading import scores
from regretproof.grading.assignment import Question
from regretproof.grading.course import STORE, Course
from regretproof.grading.decisions import Decisions
from regretproof.grading.keptmarks import KeptMark
from regretproof.grading.originals import Originals
from regretproof.grading.platforms import Submission
from regretproof.grading.scores import Grade, Mark
from regretproof.grading.store import Store

AnswerId = tuple[str, str]  # student and question


@dataclass(frozen=True)
class StudentAnswer:
    """One student's answer to one question. Both marks are in brief."""

    submission: Submission
    own: Mark  # the grader's
    mark: Mark  # as the staff decided it
    revision: int  # of the grader's mark
    last_decision: int  # its number in the history, or 0

    @property
    def student(self) -> str:
        return self.submission.student

    @property
    def question(self) -> Question:
        return self.own.question

    @property
    def id(self) -> AnswerId:
        return self.student, self.question.id

    @property
    def stamp(self) -> str:
        """Changes with anything that a marker should see before deciding."""
        own = self.own
        return f"{self.last_decision}-{own.fingerprint}-{own.outcome.finding}-{own.points:g}-{self.question.points:g}"


class Desk:
    def __init__(self, folder: Path, unconfined: bool) -> None:
        if not (folder / STORE).is_file():
            raise InputError(f"{folder} has no {STORE}; give the folder that `regretproof grade --out` wrote")
        self.folder, self.unconfined, self.store = folder, unconfined, Store(folder / STORE)
        self._lock = threading.RLock()
        self._runs, self._revision, self._file_state = -1, 0, (0, -1)
        self._decisions_seen = 0
        self.version = 0  # grows with every change
        self.layout = 0  # grows whenever the grader's own marks change
        self.cases: dict[AnswerId, StudentAnswer] = {}
        self.file_fault = ""  # why decisions.toml cannot be read at present
        try:
            self._catch_up()
            self._read_file()
            if self.file_fault:
                raise InputError(self.file_fault)
        except InputError:
            self.store.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._lock:
            self._catch_up()
            self._read_file()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All is saved or nothing, and nobody else writes between what is checked and what is saved."""
        with self.reading():
            with self.store.transaction():
                self._catch_up()
                yield
            self._catch_up()

    def close(self) -> None:
        """Bring decisions.toml up to date. After a kill, the next run does."""
        with self.reading():
            if not self.file_fault:
                self.decisions.write()
            self.store.close()

    def whole(self, case: StudentAnswer) -> Mark:
        """The grader's mark with the work and the evidence."""
        return self.course.marks.whole(case.student, case.question)

    def grade(self, submission: Submission) -> tuple[Grade, list[Mark]]:
        course, student = self.course, submission.student
        marks = [self.cases[student, question.id].mark for question in course.assignment.questions]
        penalty = course.log.penalty(student)
        return scores.grade(course.assignment, student, submission.ids, submission.late, marks, penalty), marks

    def is_stale(self, case: StudentAnswer) -> bool:
        """Whether it was judged before a step of it was called fine, or before it was reassigned."""
        rulings, own = self.course.rulings, case.own
        granted = rulings.grants(case.question.id).keys() & own.grantable if own.grantable else set()
        reassignment = rulings.reassignment(case.submission, case.question.id)
        return granted != set(own.granted) or reassignment != own.reassignment

    def _catch_up(self) -> None:
        if (runs := Originals(self.folder, self.store).runs()) != self._runs:
            self._reopen()
            self._runs = runs
        course, rulings = self.course, len(self.course.rulings.all)
        course.log.catch_up()
        course.rulings.catch_up()
        marks = list(course.marks.since(self._revision))
        decided = {each.subject[:2] for each in course.log.all[self._decisions_seen :]}
        for kept in marks:
            self._place(kept)
        for name in decided & self.cases.keys():
            self._place(KeptMark(self.cases[name].revision, name[0], self.cases[name].own))
        self._revision = marks[-1].revision if marks else self._revision
        self._decisions_seen = len(course.log.all)
        self.layout += bool(marks)
        if marks or len(course.rulings.all) > rulings:
            self.stale = {name for name, case in self.cases.items() if self.is_stale(case)}
        self.version += bool(marks or decided or len(course.rulings.all) > rulings)

    def _reopen(self) -> None:
        self.course = Course.reopened(self.folder, self.store, self.unconfined)
        self.decisions, self._file_state = Decisions(self.course), (0, -1)
        self.cases, self.stale, self._revision = {}, set[AnswerId](), 0
        self.waiting, self.for_review = set[AnswerId](), set[AnswerId]()  # the second keeps those that are decided
        self._decisions_seen = len(self.course.log.all)
        self._salt: str = self.store.fact("salt")
        numbers = {student: number for number, student in enumerate(self.store.fact("numbered"), 1)}
        by_number = sorted(self.course.download.submissions, key=lambda each: numbers[each.student])
        self.submissions = {numbers[each.student]: each for each in by_number}
        self.numbers = {each.student: numbers[each.student] for each in by_number}

    def drawn(self, *names: str) -> bytes:
        """A random key to sort by, which is the same for as long as the folder lasts."""
        return hashlib.sha256(repr((self._salt, names)).encode()).digest()

    def _place(self, kept: KeptMark) -> None:
        submission, question, log = self.submissions[self.numbers[kept.student]], kept.mark.question.id, self.course.log
        decisions, history = log.find(submission, question, kept.mark.fingerprint), log.history(kept.student, question)
        mark = kept.mark.under(decisions[-1] if decisions else None)
        last = history[-1].number if history else 0
        name = kept.student, question
        self.cases[name] = StudentAnswer(submission, kept.mark, mark, kept.revision, last)
        self.waiting.discard(name)
        if mark.provisional:
            self.waiting.add(name)
        if kept.mark.provisional or mark.outdated:
            self.for_review.add(name)
        elif not decisions:
            self.for_review.discard(name)

    def _read_file(self) -> None:
        path = self.decisions.path
        state = (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else (0, 0)
        if state != self._file_state:
            self._file_state, self.file_fault = state, ""
            try:
                self.decisions.read_file()
            except InputError as error:
                self.file_fault = str(error)
            self._catch_up()
