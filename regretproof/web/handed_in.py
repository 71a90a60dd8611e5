"""A student's files. Their own bytes leave only as a download, or as an SVG picture that can run nothing."""

from __future__ import annotations

import io
from pathlib import PurePosixPath

from flask import Blueprint, abort, send_file
from werkzeug.wrappers import Response

from regretproof.errors import InputError
from regretproof.grading.documents import read_document
from regretproof.reports.grades import MAX_CHARACTERS
from regretproof.web.context import AppLinks, page, workplace
from regretproof.web.exhibits import Exhibit, kind_of
from regretproof.web.guard import INERT_POLICY
from regretproof.web.typesetting import text_view

routes = Blueprint("handed_in", __name__)


def _file(number: int, place: int) -> tuple[str, str, str]:
    """The student, the file's path, and what the page calls it. Files count from 1."""
    with workplace().reading() as desk:
        student = (desk.submissions.get(number) or abort(404)).student
        aliases = list(AppLinks(desk).aliases(list(desk.course.marks.fates(student))).items())
    return (student, *aliases[place - 1]) if 1 <= place <= len(aliases) else abort(404)


@routes.get("/file/<int:number>/<int:place>")
def show(number: int, place: int) -> str:
    student, path, alias = _file(number, place)
    exhibits, views, is_cut = workplace().exhibits, [], False
    exhibit = exhibits.exhibit(student, path)
    if exhibit.kind == "text":
        try:
            document = read_document(PurePosixPath(path).suffix.lower(), exhibits.data(student, path))
        except InputError as error:
            exhibit = Exhibit(path, str(error))
        else:
            texts = (document.prose, False), (document.code, True)
            views = [text_view(path, text, is_code=is_code) for text, is_code in texts if text.strip()]
            is_cut = max(len(document.prose), len(document.code)) > MAX_CHARACTERS
    with workplace().reading():
        file = {"student": student, "number": number, "place": place, "alias": alias}
        return page("file.html", exhibit=exhibit, views=views, is_cut=is_cut, **file)


@routes.get("/file/<int:number>/<int:place>/image/<int:leaf>")
def image(number: int, place: int, leaf: int) -> Response:
    student, path, _ = _file(number, place)
    exhibits = workplace().exhibits
    if kind_of(path) == "svg":
        return _inert(Response(exhibits.data(student, path), mimetype="image/svg+xml"))
    if kind_of(path) != "picture" and not 1 <= leaf <= len(exhibits.exhibit(student, path).shapes):
        abort(404)
    return Response(exhibits.image(student, path, leaf), mimetype="image/jpeg")


@routes.get("/file/<int:number>/<int:place>/download")
def download(number: int, place: int) -> Response:
    student, path, alias = _file(number, place)
    name = "".join(letter for letter in PurePosixPath(alias).name if letter.isprintable()) or "file"
    data = io.BytesIO(workplace().exhibits.data(student, path))
    return _inert(send_file(data, "application/octet-stream", as_attachment=True, download_name=name))


def _inert(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = INERT_POLICY
    return response
