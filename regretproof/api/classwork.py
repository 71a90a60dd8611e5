"""Grading a whole class, from the download to the output folder."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import write_text
from regretproof.grading.answers import find_answers
from regretproof.grading.assignment import Assignment
from regretproof.grading.decisions import Decisions
from regretproof.grading.gradebooks import Roster, fill_roster, grades_table, status_table, table
from regretproof.grading.jobs import Job
from regretproof.grading.platforms import Download, open_download
from regretproof.grading.runner import Pool, run_jobs
from regretproof.grading.scores import Grade, grade, jobs, mark
from regretproof.grading.store import Store
from regretproof.reports.grades import Overview, ReviewPages, write_feedback

Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and its size


@dataclass(frozen=True)
class ClassResult:
    platform: str
    grades: list[Grade]
    judged: int  # the answers that no earlier run had judged
    strays: int
    warnings: list[str]


def grade_class(
    assignment: Assignment,
    submissions: Path,
    out: Path,
    pool: Pool,
    *,
    roster: Roster | None = None,
    retry: bool = False,
    trusted: bool = False,
    progress: Progress = lambda stage, done, size: None,
) -> ClassResult:
    if assignment.student_copy:
        raise assignment.table.error("student_copy", "this copy has no answers; grade with the original")
    if out.resolve().is_relative_to(submissions.resolve()):
        raise InputError(f"{out}: the output folder must lie outside the submissions")
    decisions = Decisions(out / "decisions.toml", assignment)  # read now, so that a slip in it costs no waiting
    with open_download(submissions, assignment.due) as download, closing(Store(out / "outcomes.sqlite")) as store:
        store.forget(undecided=retry)
        warnings = _mark_late(assignment, download, roster)

        def all_jobs() -> Iterator[tuple[str, Job]]:
            for done, submission in enumerate(download.submissions):
                progress("grading", done, len(download.submissions))
                found, _ = find_answers(assignment, submission.files)
                for question in assignment.questions:
                    yield from jobs(question, found[question.id], trusted)

        judged = run_jobs(all_jobs(), pool, store)
        progress("grading", len(download.submissions), len(download.submissions))
        decisions = Decisions(decisions.path, assignment)
        grades = _publish(assignment, download, store, decisions, out, progress)
    warnings += decisions.unused({grade.student for grade in grades})
    if roster:
        text, unmatched = fill_roster(roster, assignment, grades)
        write_text(out / f"{roster.platform}.csv", text)
        warnings += unmatched
    elif stale := [path for name in ("canvas.csv", "moodle.csv") if (path := out / name).exists()]:
        warnings.append(f"{stale[0]} is from an earlier run; give --roster again before you import it")
    return ClassResult(download.platform, grades, judged, len(download.strays), warnings)


def _mark_late(assignment: Assignment, download: Download, roster: Roster | None) -> list[str]:
    """Moodle tells who was late in its worksheet, and not in its download. Returns any warning."""
    late = roster.late() if roster and download.platform == "Moodle" else None
    if late is not None:
        for submission in download.submissions:
            submission.late = not late.isdisjoint(submission.ids)
    elif assignment.late_penalty and not download.tells_lateness:
        remedy = {"Moodle": "give its English grading worksheet as --roster", "Gradescope": "set `due`"}
        advice = remedy.get(download.platform, "folders do not tell who was late")
        return [f"`late_penalty` was applied to nobody: {advice}"]
    return []


def _publish(
    assignment: Assignment, download: Download, store: Store, decisions: Decisions, out: Path, progress: Progress
) -> list[Grade]:
    """Each student's files are read a second time, so that only one student's work is in memory at once."""
    grades, pending = [], []
    pages = _page_names([submission.student for submission in download.submissions])
    account = [table([["student", "file", "fate"]])]
    overview, review = Overview(assignment), ReviewPages(assignment, out)
    for done, submission in enumerate(download.submissions, 1):
        student = submission.student
        found, fates = find_answers(assignment, submission.files)
        marks = [mark(question, found[question.id], store, student, decisions) for question in assignment.questions]
        grades.append(grade(assignment, student, submission.ids, submission.late, marks))
        write_feedback(out / pages[student], assignment, grades[-1], marks, fates)
        account.append(table([student, path, fate] for path, fate in fates.items()))
        overview.add(marks)
        for waiting in (each for each in marks if each.provisional):
            review.add(student, pages[student], waiting)
            pending.append(((student, waiting.question.id, waiting.fingerprint), waiting.label))
        progress("writing", done, len(download.submissions))
    review.finish()
    # Read once more, since the staff may have saved the file while the pages were written.
    if extended := Decisions(decisions.path, assignment).extended(pending):
        write_text(decisions.path, extended)
    write_text(out / "files.csv", "".join(account) + table(["", path, why] for path, why in download.strays))
    write_text(out / "status.csv", status_table(grades, pages))
    write_text(out / "grades.csv", grades_table(assignment, grades))
    overview.write(out / "overview.html", grades, pages, download.strays)
    return grades


def _page_names(students: list[str]) -> dict[str, str]:
    """A file for each student that any file system takes, even one that ignores case."""
    names: dict[str, str] = {}
    taken = set()
    for student in students:
        name = re.sub(r"[^\w-]", "_", student)[:60]
        if name.casefold() in taken:
            name += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
        taken.add(name.casefold())
        names[student] = f"feedback/{name}.html"
    return names
