"""A judged class written out: the feedback, the tables, the overview, and what goes back to the platform."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from regretproof.files import write_text
from regretproof.grading import scores
from regretproof.grading.course import Course, Progress
from regretproof.grading.decisionlog import LATE_PENALTY
from regretproof.grading.decisions import Decisions
from regretproof.grading.gradebooks import Change, changes, grades_table, status_table, table
from regretproof.grading.identity import Revisions
from regretproof.grading.keptmarks import in_brief
from regretproof.grading.platforms import FOLDERS, Download
from regretproof.grading.rulings import Topic
from regretproof.grading.scores import Grade
from regretproof.grading.uploads import Uploads, named
from regretproof.reports.grades import feedback_page
from regretproof.reports.overview import Overview, StudentRow, write_overview

MAX_PAGE_NAME = 60  # letters of a student's name
DIGEST_LETTERS = 8  # that tell two such names apart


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


def publish(
    course: Course,
    decisions: Decisions,
    uploads: Uploads,
    revisions: Revisions,
    *,
    accept_proposals: bool,
    include_provisional: bool,
    progress: Progress,
) -> ClassResult:
    """`decisions` has read its file. Only one student's work is in memory at a time."""
    assignment, download, out = course.assignment, course.download, course.folder
    result = ClassResult(download.platform, len(download.strays))
    pages = page_names([submission.student for submission in download.submissions])
    account, rows = [table([["student", "file", "fate"]])], []
    for done, submission in enumerate(download.submissions, 1):
        student, fates = submission.student, course.marks.fates(submission.student)
        own = [course.marks.whole(student, question) for question in assignment.questions]
        with course.store.transaction():
            course.log.catch_up()  # no proposal is accepted over what a marker has decided meanwhile
            marks = [decisions.apply(submission, mark, accept=accept_proposals) for mark in own]
        grade = scores.grade(assignment, student, submission.ids, submission.late, marks, decisions.penalty(student))
        write_text(out / pages[student], feedback_page(assignment, grade, marks, fates))
        result.grades.append(grade)
        rows.append(StudentRow(grade, [in_brief(mark) for mark in marks]))
        account.append(table([student, path, fate] for path, fate in fates.items()))
        for mark in marks:
            if mark.provisional:
                result.proposals += not mark.is_blank
                result.waiting.setdefault(student, []).append(f"{mark.question.id}, {mark.proposal}: {mark.reason}")
        progress("writing", done, len(download.submissions))
    result.accepted = len(decisions.accepted)
    result.changes = changes(out / "grades.csv", assignment, result.grades)
    write_text(out / "files.csv", "".join(account) + table(["", path, why] for path, why in download.strays))
    write_text(out / "status.csv", status_table(result.grades, pages))
    write_text(out / "grades.csv", grades_table(assignment, result.grades))
    write_overview(out / "overview.html", Overview(assignment, rows), pages, download.strays, result.changes)
    decisions.finish(pages, revisions.students, revisions.questions)
    released = [each for each in result.grades if include_provisional or not each.provisional]
    result.gradebook = uploads.write_gradebook(released, course.store)
    result.feedback_zip = uploads.write_feedback_zip({each.student: pages[each.student] for each in released})
    if (result.gradebook or result.feedback_zip) and not include_provisional:
        result.held_back = list(result.waiting)
    result.warnings = [*_doubts(download, result.grades), *_lapsed(course), *decisions.warnings, *uploads.warnings]
    return result


def _lapsed(course: Course) -> Iterator[str]:
    lapsed = [
        f"{question.id} for {submission.student}"
        for submission in course.download.submissions
        for question in course.assignment.questions
        if course.rulings.on(Topic("reassignment", question.id, submission.student))
        and not course.rulings.reassignment(submission, question.id)
    ]
    if lapsed:
        yield f"other work was handed in, so the lines that you assigned no longer count: {named(lapsed)}"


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


def page_names(students: list[str]) -> dict[str, str]:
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
