"""The routes put together, with what they all share: headers, errors, and the style and font of the pages."""

from __future__ import annotations

import secrets
from functools import cache

from flask import Flask, g, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from regretproof.errors import InputError
from regretproof.grading.acts import ClashError
from regretproof.grading.rosters import MAX_BYTES
from regretproof.reports.mathfont import whole_font
from regretproof.web import answers, finishing, handed_in, marking, reassigning, summaries
from regretproof.web.background import Background
from regretproof.web.context import Workplace, templates
from regretproof.web.desk import Desk
from regretproof.web.guard import HEADERS
from regretproof.web.queues import Queues

MAX_REQUEST_BYTES = 2 * MAX_BYTES  # room for a roster
MAX_FORM_FIELDS = 20_000  # a group has one for each of its answers
_MARKER = "regretproof-marker"  # a cookie, which tells whose acts to undo. It opens nothing
_MARKER_SECONDS = 365 * 24 * 3600
_ASSET_SECONDS = 24 * 3600  # their addresses change with the key


def create_app(desk: Desk) -> Flask:
    app = Flask(__name__)
    app.config.update(SEND_FILE_MAX_AGE_DEFAULT=_ASSET_SECONDS, MAX_FORM_PARTS=MAX_FORM_FIELDS)
    app.extensions["regretproof"] = Workplace(desk, Queues(desk), Background(desk.folder, desk.unconfined))
    for module in (summaries, answers, marking, reassigning, handed_in, finishing):
        app.register_blueprint(module.routes)
    app.add_url_rule("/style.css", "style", lambda: Response(_style(), mimetype="text/css"))
    app.add_url_rule("/math.woff", "font", lambda: Response(whole_font(), mimetype="font/woff"))
    app.before_request(_know_the_marker)
    app.after_request(_with_headers)
    app.register_error_handler(InputError, _refused)
    app.register_error_handler(HTTPException, _failed)
    return app


@cache
def _style() -> str:
    return templates().get_template("review.css").render()


def _know_the_marker() -> None:
    g.marker = request.cookies.get(_MARKER) or secrets.token_hex(8)


def _with_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if request.endpoint in ("static", "style", "font"):
        response.headers["Cache-Control"] = f"private, max-age={_ASSET_SECONDS}"
        return response
    response.headers["Cache-Control"] = "no-store"
    if _MARKER not in request.cookies and "marker" in g:
        response.set_cookie(_MARKER, g.marker, max_age=_MARKER_SECONDS, httponly=True, samesite="Lax")
    return response


def _refused(error: InputError) -> Response:
    return Response(str(error), 409 if isinstance(error, ClashError) else 422, mimetype="text/plain")


def _failed(error: HTTPException) -> Response:
    return Response(f"{error.name}. {error.description}", error.code, mimetype="text/plain")
