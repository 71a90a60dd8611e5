"""A class in its output folder: its answers judged, and the grader's marks kept."""

from __future__ import annotations

import random
import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.grading import scores
from regretproof.grading.answers import Candidates, find_answers
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.decisionlog import DecisionLog
from regretproof.grading.jobs import Job
from regretproof.grading.keptmarks import KeptMarks
from regretproof.grading.marking import Solutions
from regretproof.grading.originals import Originals
from regretproof.grading.platforms import Download, Submission
from regretproof.grading.rulings import Rulings
from regretproof.grading.runner import Pool, run_jobs
from regretproof.grading.store import Store

STORE = "outcomes.sqlite"

Progress = Callable[[str, int, int], None]  # the stage, how many students are done, and how many there are


class CourseState(NamedTuple):
    """How many of each there have been. While none grows, no mark changes."""

    decisions: int
    rulings: int
    runs: int


@dataclass
class Course:
    folder: Path
    store: Store
    assignment: Assignment
    solutions: Solutions
    download: Download
    unconfined: bool = False  # students' code runs outside the sandbox
    log: DecisionLog = field(init=False)
    rulings: Rulings = field(init=False)
    marks: KeptMarks = field(init=False)

    def __post_init__(self) -> None:
        self.log, self.rulings = DecisionLog(self.assignment, self.store), Rulings(self.store)
        self.marks = KeptMarks(self.assignment, self.store)

    @classmethod
    def reopened(cls, folder: Path, store: Store, unconfined: bool = False) -> Course:
        """As the last run of `grade` left it."""
        originals = Originals(folder, store)
        if not originals.runs():
            raise InputError(
                f"{folder} has no marks to review yet. Run `regretproof grade` with `--out {folder}` to its end; "
                "the decisions in the folder are kept"
            )
        return cls(folder, store, *originals.reopen(), unconfined)

    def state(self) -> CourseState:
        return CourseState(len(self.log.all), len(self.rulings.all), Originals(self.folder, self.store).runs())

    def answers(self, submission: Submission) -> tuple[dict[str, Candidates], dict[str, str]]:
        """The candidates for each question, and the fate of each file."""
        ruled = {each.id: self.rulings.reassignment(submission, each.id) for each in self.assignment.questions}
        return find_answers(self.assignment, submission.files, {name: each for name, each in ruled.items() if each})

    def judge(
        self,
        submissions: Sequence[Submission],
        questions: Sequence[Question],
        pool: Pool,
        *,
        retry: bool = False,
        progress: Progress = lambda stage, done, size: None,
    ) -> int:
        """Judge the answers that the store has not seen, and count them.

        Each student's files are read again for each pass, so only one student's work is in memory.
        """
        tried: set[str] = set()

        def jobs(stage: str, questions: Sequence[Question], with_grants: bool) -> Iterator[tuple[str, Job]]:
            for done, submission in enumerate(submissions):
                progress(stage, done, len(submissions))
                found, _ = self.answers(submission)
                for question in questions:
                    grants = self.rulings.grants(question.id) if with_grants else ()
                    yield from self._jobs(submission, question, found[question.id], grants, retry, tried)
            progress(stage, len(submissions), len(submissions))

        judged = run_jobs(jobs("grading", questions, with_grants=False), pool, self.store)
        if granted := [each for each in questions if self.rulings.grants(each.id)]:
            judged += run_jobs(jobs("granting steps", granted, with_grants=True), pool, self.store)
        return judged

    def _jobs(
        self,
        submission: Submission,
        question: Question,
        candidates: Candidates,
        grants: Collection[str],
        retry: bool,
        tried: set[str],
    ) -> Iterator[tuple[str, Job]]:
        """An undecided answer loses an outcome that may have been the machine's fault, once in a run."""
        store = self.store
        is_decided = bool(self.log.find(submission, question.id, candidates.fingerprint))
        for key, job in scores.jobs(question, candidates, store, self.unconfined, grants):
            if key in store and key not in tried and not is_decided:
                outcome = store[key]
                if outcome.finding == "interrupted" or (retry and outcome.needs_review):
                    del store[key]
            if key not in store:
                tried.add(key)
            yield key, job

    def number_students(self) -> None:
        """A number stands for a student in the browser. It is drawn at random, and never changes."""
        numbered = self.store.fact("numbered") or []
        new = list({each.student for each in self.download.submissions}.difference(numbered))
        self.store.set_fact("numbered", numbered + random.sample(new, len(new)))
        self.store.set_fact("salt", self.store.fact("salt") or secrets.token_hex())  # for the spot check

    def keep_marks(self, submission: Submission, questions: Sequence[Question]) -> None:
        """Once these answers are judged."""
        found, fates = self.answers(submission)
        marks = [
            scores.mark(each, found[each.id], self.store, self.unconfined, self.rulings.grants(each.id))
            for each in questions
        ]
        self.marks.keep(submission.student, marks, fates)
