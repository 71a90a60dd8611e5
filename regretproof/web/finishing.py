"""The end of a review: what still waits, and the files for the platform."""

from __future__ import annotations

import io
import zipfile
from pathlib import PurePath

from flask import Blueprint, abort, request, send_file, url_for
from werkzeug.wrappers import Response

from regretproof.api.publishing import page_names
from regretproof.errors import InputError
from regretproof.grading.originals import Originals, roster_from
from regretproof.grading.rosters import match_rows
from regretproof.reports.grades import feedback_page
from regretproof.web.background import Publication
from regretproof.web.context import page, see, workplace
from regretproof.web.desk import Desk
from regretproof.web.queues import SPOT_CHECK

ARCHIVE = "feedback.zip"

routes = Blueprint("finishing", __name__)


@routes.get("/finish")
def show() -> str:
    place = workplace()
    with place.reading() as desk:
        sample, background = place.queues.named(SPOT_CHECK), place.background
        is_busy = background.is_busy  # first, since the job may end while the page is made
        return page(
            "finish.html",
            overview=place.queues.overview(),
            sampled=len(sample.answers),
            unchecked=len(place.queues.still_open(sample)),
            stale=len(desk.stale),
            is_busy=is_busy,
            activity=background.activity,
            written=_up_to_date(desk),
            is_outdated=background.written is not None and _up_to_date(desk) is None,
            roster=Originals(desk.folder, desk.store).kept_roster(),
            folder=desk.folder,
        )


@routes.post("/finish")
def write() -> Response:
    place = workplace()
    with place.reading() as desk:
        if desk.file_fault:
            raise InputError(f"Mend this first: {desk.file_fault}")
        if (upload := request.files.get("roster")) and upload.filename:
            name, data, column = PurePath(upload.filename).name, upload.read(), request.form.get("column") or None
            match_rows(roster_from(name, data, desk.course.assignment, column), desk.course.download)
            Originals(desk.folder, desk.store).keep_roster(name, data, column)
        place.background.write_results(include_provisional="provisional" in request.form)
    return see(url_for(".show"))


@routes.get("/results/<name>")
def download(name: str) -> Response:
    """Only while they agree with the decisions."""
    with workplace().reading() as desk:
        if (written := _up_to_date(desk)) is None:
            raise InputError("Marks have changed since the files were written. Write them again.")
        result = written.result
        if name == ARCHIVE and not result.feedback_zip:
            return send_file(_pages_zipped(desk, written), as_attachment=True, download_name=name)
        paths = [desk.folder / "grades.csv", desk.folder / "status.csv", result.gradebook, result.feedback_zip]
        path = next((path for path in paths if path and path.name == name), None) or abort(404)
        return send_file(path.resolve(), as_attachment=True)


@routes.get("/feedback/<int:number>")
def feedback(number: int) -> str:
    """The page that the student would get now."""
    with workplace().reading() as desk:
        submission = desk.submissions.get(number) or abort(404)
        grade, brief = desk.grade(submission)
        course, student = desk.course, submission.student
        marks = [course.marks.whole(student, each.question).under(each.last_word) for each in brief]
        fates = course.marks.fates(student)
    return feedback_page(course.assignment, grade, marks, fates)


def _up_to_date(desk: Desk) -> Publication | None:
    written = workplace().background.written
    return written if written and written.state == desk.course.state() else None


def _pages_zipped(desk: Desk, written: Publication) -> io.BytesIO:
    """Where no platform says how to name them."""
    grades, buffer = written.result.grades, io.BytesIO()
    pages = page_names([grade.student for grade in grades])
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            if written.includes_provisional or not grade.provisional:
                archive.write(desk.folder / pages[grade.student], PurePath(pages[grade.student]).name)
    buffer.seek(0)
    return buffer
