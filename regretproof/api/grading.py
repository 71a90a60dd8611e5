"""`grade`: a whole class, from the download to the output folder."""

from __future__ import annotations

import os
from contextlib import closing
from functools import partial
from pathlib import Path

from regretproof.api.publishing import ClassResult, publish
from regretproof.errors import InputError
from regretproof.grading.answers import find_answers
from regretproof.grading.archives import Entry
from regretproof.grading.assignment import Assignment, read_assignment
from regretproof.grading.course import STORE, Course, Progress
from regretproof.grading.decisions import Decisions
from regretproof.grading.identity import claim_folder
from regretproof.grading.marking import solutions_of, with_solutions
from regretproof.grading.originals import Originals
from regretproof.grading.platforms import open_download
from regretproof.grading.repricing import follow_assignment
from regretproof.grading.rosters import read_roster
from regretproof.grading.runner import cluster_pool, local_pool
from regretproof.grading.store import Store
from regretproof.grading.uploads import Uploads
from regretproof.sandbox.session import can_confine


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
    homework = read_assignment(Path(assignment))
    solutions = solutions_of(homework)
    homework = with_solutions(homework, solutions)
    if homework.student_copy:
        raise homework.table.error("student_copy", "this copy has no answers; grade with the original")
    sheet = read_roster(Path(roster), homework, column) if roster else None
    # Code is confined wherever it can be. What a cluster's machines can do is not known here.
    unconfined = trusted and (bool(cluster) or not can_confine())
    with (
        open_download(source, homework.due, partial(_answered, homework)) as download,
        closing(Store(folder / STORE)) as store,
        claim_folder(folder, store, homework, download.submissions) as revisions,
    ):
        uploads = Uploads(folder, homework, download, sheet)
        uploads.read_statuses()
        course = Course(folder, store, homework, solutions, download, unconfined)
        decisions = Decisions(course)
        decisions.follow_renamings({each.student for each in download.submissions})
        decisions.read_file()  # now, so that a slip in it costs no waiting
        with cluster_pool(cluster) if cluster else local_pool(jobs) as pool:
            judged = course.judge(download.submissions, homework.questions, pool, retry=retry, progress=progress)
        _keep(course, Path(roster) if roster else None, column)
        decisions.read_file()  # the staff may have saved it meanwhile
        follow_assignment(homework, store, course.log, course.rulings)
        result = publish(
            course,
            decisions,
            uploads,
            revisions,
            accept_proposals=accept_proposals,
            include_provisional=include_provisional,
            progress=progress,
        )
    result.judged = judged
    return result


def _keep(course: Course, roster: Path | None, column: str | None) -> None:
    """The marks and what they are about change together, so a review never sees half of a run."""
    originals = Originals(course.folder, course.store)
    inventory = originals.copy(course.assignment, course.solutions, course.download)
    with course.store.transaction():
        course.number_students()
        course.marks.clear()
        for submission in course.download.submissions:
            course.keep_marks(submission, course.assignment.questions)
        originals.commit(inventory)
        originals.keep_roster(roster.name if roster else "", roster.read_bytes() if roster else None, column)
    originals.remove_unused(inventory)


def _answered(assignment: Assignment, files: list[Entry]) -> list[str]:
    found, _ = find_answers(assignment, files)
    return [question for question, each in found.items() if not each.guessed and (each.answers or each.unread)]
