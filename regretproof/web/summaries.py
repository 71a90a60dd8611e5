"""The class at a glance, and the lists that its figures open."""

from __future__ import annotations

from flask import Blueprint, request, url_for
from werkzeug.wrappers import Response

from regretproof.web.context import HIDDEN_NAMES, AppLinks, page, see, workplace
from regretproof.web.queues import SPOT_CHECK

routes = Blueprint("summaries", __name__)


@routes.get("/")
def overview() -> str:
    place = workplace()
    with place.reading() as desk:
        figures, sample = place.queues.overview(), place.queues.named(SPOT_CHECK)
        # The order of the names would tell them.
        hidden = AppLinks(desk).hides_names
        rows = sorted(figures.rows, key=lambda row: desk.numbers[row.grade.student]) if hidden else figures.rows
        unchecked = len(place.queues.still_open(sample))
        return page("class.html", overview=figures, rows=rows, unchecked=unchecked)


@routes.get("/first")
def first() -> Response:
    """Of a queue: the first answer that needs a look, or else the very first."""
    place = workplace()
    with place.reading() as desk:
        queue = place.queue()
        still_open = place.queues.still_open(queue)
        if answer := next((each for each in queue.answers if each in still_open or not queue.is_work), None):
            return see(AppLinks(desk).in_queue(answer, queue))
        return see(url_for(".listing", of=queue.key))


@routes.get("/answers")
def listing() -> str:
    place = workplace()
    with place.reading() as desk:
        queue = place.queue()
        return page("listing.html", queue=queue, cases=[desk.cases[each] for each in queue.answers])


@routes.post("/names")
def switch_names() -> Response:
    back = request.referrer or ""
    response = see(back if back.startswith(request.url_root) else url_for(".overview"))
    if HIDDEN_NAMES in request.cookies:
        response.delete_cookie(HIDDEN_NAMES)
    else:
        response.set_cookie(HIDDEN_NAMES, "yes", httponly=True, samesite="Lax")
    return response
