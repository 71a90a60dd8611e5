"""The slow jobs of a review, one at a time on a thread of their own: judging answers again, and writing the results."""

from __future__ import annotations

import queue
import threading
import traceback
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from regretproof.api.publishing import ClassResult, publish
from regretproof.errors import InputError
from regretproof.grading.course import STORE, Course, CourseState
from regretproof.grading.decisions import Decisions
from regretproof.grading.identity import Revisions
from regretproof.grading.originals import Originals
from regretproof.grading.runner import local_pool
from regretproof.grading.store import Store
from regretproof.grading.uploads import Uploads
from regretproof.web.desk import AnswerId


@dataclass(frozen=True)
class Publication:
    """The results in the folder, and what had been decided when they were written."""

    result: ClassResult
    includes_provisional: bool
    state: CourseState


class Background:
    def __init__(self, folder: Path, unconfined: bool) -> None:
        self._folder, self._unconfined = folder, unconfined
        self._jobs: queue.Queue[Callable[[Course], None]] = queue.Queue()
        self._asked: CourseState | None = None  # for which answers were last sent to be judged
        self.activity = self.fault = ""
        self.written: Publication | None = None
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs.unfinished_tasks)

    def rejudge(self, cases: Collection[AnswerId], state: CourseState) -> None:
        """At most once for one state of the rulings, so that a job that fails is not tried without end."""
        state = state._replace(decisions=0)
        if cases and state != self._asked:
            self._asked = state
            self._jobs.put(partial(self._rejudge, set(cases)))

    def write_results(self, include_provisional: bool) -> None:
        self.written = None
        self._jobs.put(partial(self._publish, include_provisional))

    def _work(self) -> None:
        with local_pool() as self._pool:  # its workers stay warm from one job to the next
            while True:
                job, self.fault = self._jobs.get(), ""
                try:
                    with closing(Store(self._folder / STORE)) as store:
                        job(Course.reopened(self._folder, store, self._unconfined))
                except InputError as error:
                    self.fault = str(error)
                except Exception as error:
                    traceback.print_exc()
                    self.fault = f"regretproof failed ({type(error).__name__}); the terminal has the details"
                self.activity = ""
                self._jobs.task_done()

    def _progress(self, stage: str, done: int, size: int) -> None:
        self.activity = f"{stage} {done}/{size} students"

    def _rejudge(self, cases: set[AnswerId], course: Course) -> None:
        originals = Originals(course.folder, course.store)
        runs = originals.runs()
        for question in course.assignment.questions:
            submissions = [each for each in course.download.submissions if (each.student, question.id) in cases]
            if submissions:
                course.judge(submissions, [question], self._pool, progress=self._progress)
                with course.store.transaction():
                    for submission in submissions if originals.runs() == runs else ():  # or `grade` has run meanwhile
                        course.keep_marks(submission, [question])

    def _publish(self, include_provisional: bool, course: Course) -> None:
        decisions = Decisions(course)
        decisions.read_file()
        state = course.state()
        roster = Originals(course.folder, course.store).roster(course.assignment)
        uploads = Uploads(course.folder, course.assignment, course.download, roster)
        uploads.read_statuses()
        result = publish(
            course,
            decisions,
            uploads,
            Revisions(),
            accept_proposals=False,
            include_provisional=include_provisional,
            progress=self._progress,
        )
        self.written = Publication(result, include_provisional, state)
