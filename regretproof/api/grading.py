"""`grade`: a whole class, from the download to the output folder."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import write_text
from regretproof.grading import scores
from regretproof.grading.answers import find_answers
from regretproof.grading.archives import Entry
from regretproof.grading.assignment import Assignment, read_assignment
from regretproof.grading.decisions import LATE_PENALTY, Decisions
from regretproof.grading.gradebooks import Change, changes, grades_table, status_table, table
from regretproof.grading.identity import claim_folder
from regretproof.grading.jobs import Job
from regretproof.grading.marking import with_solutions
from regretproof.grading.platforms import FOLDERS, Download, open_download
from regretproof.grading.rosters import read_roster
from regretproof.grading.runner import cluster_pool, local_pool, run_jobs
from regretproof.grading.scores import Grade
from regretproof.grading.store import Store
from regretproof.grading.uploads import Uploads, named
from regretproof.reports.grades import Overview, ReviewPages, write_feedback
from regretproof.sandbox.session import can_confine

MAX_PAGE_NAME = 60  # letters of a student's name
DIGEST_LETTERS = 8  # that tell two such names apart

Progress = Callable[[str, int, int], None]  # the stage, how many students are done, and how many there are


@dataclass
class ClassResult:
    """What a run of `grade` found and wrote."""

    platform: str  # that the submissions came from, or "folders"
    strays: int  # files that belong to no submission
    grades: list[Grade] = field(default_factory=list)
    judged: int = 0  # answers that no earlier run had judged
    accepted: int = 0  # proposals that this run made into decisions
    waiting: dict[str, list[str]] = field(default_factory=dict)  # by student: each waiting answer, and why it waits
    proposals: int = 0  # how many of the waiting answers have a proposed mark
    held_back: list[str] = field(default_factory=list)  # the students left out of the gradebook and the feedback zip
    changes: list[Change] = field(default_factory=list)  # since the last run into this folder
    gradebook: Path | None = None
    feedback_zip: Path | None = None
    warnings: list[str] = field(default_factory=list)


def grade(
    assignment: str | os.PathLike[str],
    submissions: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    roster: str | os.PathLike[str] | None = None,
    column: str | None = None,
    accept_proposals: bool = False,
    include_provisional: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    retry: bool = False,
    trusted: bool = False,
    progress: Progress = lambda stage, done, size: None,
) -> ClassResult:
    r"""Grade a class into the folder `out`, as `regretproof grade` does. The keywords are that command's options.

    `assignment` is the path of an `assignment.toml`. `submissions` is a platform's download, or a folder with a folder
    for each student. Input that cannot be used raises `InputError`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as name:
    ...     course = pathlib.Path(name)
    ...     _ = (course / "assignment.toml").write_text(
    ...         'title = "Sheet 1"\n[[question]]\nid = "q1"\nkind = "counterexample"\npoints = 2\nclaim = "x^2 >= x"'
    ...     )
    ...     for student, answer in [("student-01", "x = 1/2"), ("student-02", "x = 3")]:
    ...         (course / "class" / student).mkdir(parents=True)
    ...         _ = (course / "class" / student / "q1.txt").write_text(answer)
    ...     result = grade(course / "assignment.toml", course / "class", out=course / "graded", jobs=1)
    >>> [(each.student, each.total) for each in result.grades]
    [('student-01', 2.0), ('student-02', 0.0)]
    """
    source, folder = Path(submissions), Path(out)
    if column and not roster:
        raise InputError("--column names a column of the --roster")
    if jobs is not None and cluster:
        raise InputError("--jobs is for this machine; a cluster uses all the threads of its workers")
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be 1 or more")
    if folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{folder}: the output folder must lie outside the submissions")
    homework = with_solutions(read_assignment(Path(assignment)))
    if homework.student_copy:
        raise homework.table.error("student_copy", "this copy has no answers; grade with the original")
    sheet = read_roster(Path(roster), homework, column) if roster else None
    # Code is confined wherever it can be. What a cluster's machines can do is not known here.
    unconfined = trusted and (bool(cluster) or not can_confine())
    with (
        open_download(source, homework.due, partial(_answered, homework)) as download,
        closing(Store(folder / "outcomes.sqlite")) as store,
        claim_folder(folder, store, homework, download.submissions) as revisions,
    ):
        uploads = Uploads(folder, homework, download, sheet)
        uploads.read_statuses()
        run = _Run(homework, download, store, folder, unconfined, progress)
        result = run.result
        run.decisions.follow_renamings({each.student for each in download.submissions})
        run.decisions.read_file()  # now, so that a slip in it costs no waiting
        with cluster_pool(cluster) if cluster else local_pool(jobs) as pool:
            result.judged = run_jobs(run.jobs(retry), pool, store)
        run.decisions.read_file()  # the staff may have saved it meanwhile
        pages = run.publish(accept_proposals)
        run.decisions.finish(pages, revisions.students, revisions.questions)
        released = [each for each in result.grades if include_provisional or not each.provisional]
        result.gradebook = uploads.write_gradebook(released, store)
        result.feedback_zip = uploads.write_feedback_zip({each.student: pages[each.student] for each in released})
    if (result.gradebook or result.feedback_zip) and not include_provisional:
        result.held_back = list(result.waiting)
    result.warnings = [*_doubts(download, result.grades), *run.decisions.warnings, *uploads.warnings]
    return result


def _answered(assignment: Assignment, files: list[Entry]) -> list[str]:
    found, _ = find_answers(assignment, files)
    return [question for question, each in found.items() if not each.guessed and (each.answers or each.unread)]


def _doubts(download: Download, grades: list[Grade]) -> Iterator[str]:
    """What the download leaves open."""
    pairs = zip(download.submissions, grades, strict=True)
    if late := [each.student for each, result in pairs if each.may_have_extension and result.penalty]:
        yield (
            f"late by `due`, and the export does not tell of extensions: {named(late)}. To waive a penalty, add an "
            f'entry to decisions.toml with question = "{LATE_PENALTY}" and points = 0'
        )
    [first, *others] = download.submissions
    folders = {file.name.partition("/")[0] for file in first.files}
    if download.platform == FOLDERS and not others and len(folders) > 1 and all("/" in f.name for f in first.files):
        yield f"{first.student} was graded as one student; if its folders are the students, give its path instead"


class _Run:
    """Each student's files are read once to judge and once to publish, so only one student's work is in memory."""

    def __init__(
        self, assignment: Assignment, download: Download, store: Store, out: Path, unconfined: bool, progress: Progress
    ) -> None:
        self._assignment, self._download, self._store, self._out = assignment, download, store, out
        self._unconfined, self._progress = unconfined, progress
        self.decisions = Decisions(out / "decisions.toml", assignment, store)
        self.result = ClassResult(download.platform, len(download.strays))

    def jobs(self, retry: bool) -> Iterator[tuple[str, Job]]:
        """Every job. An undecided answer loses an outcome that may have been the machine's fault."""
        submissions, store = self._download.submissions, self._store
        fresh: set[str] = set()
        for done, submission in enumerate(submissions):
            self._progress("grading", done, len(submissions))
            found, _ = find_answers(self._assignment, submission.files)
            for question in self._assignment.questions:
                is_decided = bool(self.decisions.find(submission, question.id, found[question.id].fingerprint))
                for key, job in scores.jobs(question, found[question.id], self._unconfined):
                    if key in store and key not in fresh and not is_decided:
                        outcome = store[key]
                        if outcome.finding == "interrupted" or (retry and outcome.needs_review):
                            del store[key]
                    if key not in store:
                        fresh.add(key)
                    yield key, job
        self._progress("grading", len(submissions), len(submissions))

    def publish(self, accept: bool) -> dict[str, str]:
        """Write the pages and our own tables, and return the path of each student's page."""
        assignment, submissions, out, result = self._assignment, self._download.submissions, self._out, self.result
        pages = _page_names([submission.student for submission in submissions])
        account = [table([["student", "file", "fate"]])]
        overview, review = Overview(assignment), ReviewPages(assignment, out)
        for done, submission in enumerate(submissions, 1):
            student = submission.student
            found, fates = find_answers(assignment, submission.files)
            own = [scores.mark(each, found[each.id], self._store, self._unconfined) for each in assignment.questions]
            marks = [self.decisions.apply(submission, mark, accept=accept) for mark in own]
            row = self.decisions.apply_to_penalty(
                scores.grade(assignment, student, submission.ids, submission.late, marks)
            )
            result.grades.append(row)
            write_feedback(out / pages[student], assignment, row, marks, fates)
            account.append(table([student, path, fate] for path, fate in fates.items()))
            overview.add(marks)
            for mark in marks:
                if mark.provisional:
                    review.add(student, pages[student], mark)
                    result.proposals += not mark.is_blank
                    result.waiting.setdefault(student, []).append(f"{mark.question.id}, {mark.proposal}: {mark.reason}")
            self._progress("writing", done, len(submissions))
        review.finish()
        result.accepted = len(self.decisions.accepted)
        result.changes = changes(out / "grades.csv", assignment, result.grades)
        strays = self._download.strays
        write_text(out / "files.csv", "".join(account) + table(["", path, why] for path, why in strays))
        write_text(out / "status.csv", status_table(result.grades, pages))
        write_text(out / "grades.csv", grades_table(assignment, result.grades))
        overview.write(out / "overview.html", result.grades, pages, strays, result.changes)
        return pages


def _page_names(students: list[str]) -> dict[str, str]:
    """A file for each student that any file system takes, even one that ignores case."""
    names: dict[str, str] = {}
    taken = set()
    for student in students:
        name = re.sub(r"[^\w-]", "_", student)[:MAX_PAGE_NAME]
        if name.casefold() in taken:
            name += "-" + hashlib.sha256(student.encode()).hexdigest()[:DIGEST_LETTERS]
        taken.add(name.casefold())
        names[student] = f"feedback/{name}.html"
    return names
