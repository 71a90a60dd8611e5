"""The forms of an answer's screen. Each says what the marker saw, and is refused if that has changed since."""

from __future__ import annotations

from flask import Blueprint, abort, g, request, url_for
from werkzeug.wrappers import Response

from regretproof.errors import InputError
from regretproof.grading.acts import ClashError
from regretproof.grading.rosters import number as read_number
from regretproof.grading.rubrics import RubricItem
from regretproof.grading.scores import Mark
from regretproof.reports.page import count
from regretproof.web.actions import Marking, Reviewer, applied_items
from regretproof.web.context import AppLinks, see, workplace
from regretproof.web.desk import StudentAnswer
from regretproof.web.queues import SPOT_CHECK, Queue

MAX_COMMENT = 5_000  # characters

routes = Blueprint("marking", __name__)


@routes.post("/answer/<int:number>/<question>")
def act(number: int, question: str) -> Response:
    place = workplace()
    with place.writing() as marker:
        case, queue = place.case(number, question), place.queue()
        _check_seen(case, request.form.get("seen", ""))
        moves_on = _carry_out(marker, case, queue)
    with place.reading() as desk:
        queue, links = place.queue(), AppLinks(desk)
        if not moves_on:
            return see(links.in_queue(case.id, queue))
        if _gives_no_reason(desk.cases.get(case.id, case).mark) and g.marker not in place.notices:
            place.tell("Saved. You overruled the finding, so that student is given no reason. ← goes back to add one.")
        if following := place.queues.following(case, queue):
            return see(links.in_queue(following, queue))
        return see(url_for("finishing.show" if queue.is_work else "summaries.overview"))


@routes.post("/undo")
def undo() -> Response:
    place = workplace()
    with place.writing() as marker:
        done, (restored, changed_since) = marker.undo()
    if changed_since and not restored:
        place.tell(f"Not undone: {done.summary}. Somebody else has changed it since.")
    else:
        stay = f" What somebody else has changed since stays: {count(changed_since, 'mark')}."
        place.tell(f"Undone: {done.summary}.{stay if changed_since else ''}")
    with place.reading() as desk:
        case = desk.cases.get((done.student, done.question))
        return see(AppLinks(desk).in_queue(case.id, place.queue()) if case else url_for("summaries.overview"))


def _carry_out(marker: Reviewer, case: StudentAnswer, queue: Queue) -> bool:
    """Whether the marker is then done with this answer."""
    verb, _, name = request.form.get("do", "").partition(":")
    confirms = queue.key == SPOT_CHECK and case.mark.decision is None
    match verb:
        case "accept" | "group" if _is_passing_by(case):
            workplace().tell("That answer is being judged again. It will come back if it still waits.")
        case "accept":
            marker.decide(case, _marking(case), confirms=confirms)
        case "full":
            marker.decide(case, Marking(case.question.points, _comment("comment"), None, ()), confirms=confirms)
        case "group":
            others = _group(case)
            marker.decide(case, _marking(case), others)
            workplace().tell(f"The same mark went to {count(len(others), 'other answer')}.")
        case "toggle":
            marker.toggle(case, _marking(case), name)
        case "add-item":
            item = _item(case, "new")
            marker.add_item(case, _marking(case), item.deduct, item.comment)
        case "change-item":
            marker.change_item(case, _item(case, name), request.form.get(f"seen:{name}", ""))
        case "remove-item":
            marker.remove_item(case, name)
        case "take-back":
            marker.take_back(case)
        case "grant":
            marker.grant(case, name)
        case "revoke":
            marker.revoke(case, name)
        case _:
            abort(400)
    return verb in ("accept", "full", "group")


def _is_passing_by(case: StudentAnswer) -> bool:
    """A proposal that is about to be replaced must not become a decision."""
    is_as_shown = _marking(case).points in (None, case.mark.points)
    return case.id in workplace().desk.stale and case.mark.decision is None and is_as_shown


def _gives_no_reason(mark: Mark) -> bool:
    is_explained = mark.decision is None or mark.decision.comment or mark.decision.rubric
    return (
        mark.is_overruled and mark.outcome.suggests_a_mark and mark.points < mark.question.points and not is_explained
    )


def _check_seen(case: StudentAnswer, stamp: str) -> None:
    if stamp == case.stamp:
        return
    if stamp.partition("-")[0] == str(case.last_decision):
        raise ClashError("Not saved: this answer has been judged again since you opened it. Look at it once more.")
    now = f"it now has {case.mark.points:g} points" if case.mark.decision else "it waits again"
    raise ClashError(f"Not saved: somebody else has marked this answer since you opened it, and {now}.")


def _group(case: StudentAnswer) -> list[StudentAnswer]:
    """Those of the group that the marker was shown, and that nobody has touched since."""
    place, shown = workplace(), set(request.form.getlist("alike"))
    return [each for each in place.queues.group(case) if f"{place.desk.numbers[each.student]}-{each.stamp}" in shown]


def _marking(case: StudentAnswer) -> Marking:
    typed, shows = request.form.get("points", "").strip(), request.form.get("finding", "")
    points = _points(typed, case, "The points") if typed else None
    return Marking(points, _comment("comment"), {"shown": True, "withheld": False}.get(shows), applied_items(case))


def _item(case: StudentAnswer, name: str) -> RubricItem:
    typed, text = request.form.get(f"deduct:{name}", "").strip().lstrip("-−"), _comment(f"text:{name}")
    if not text:
        raise InputError("A rubric item needs a comment, which tells the student what was wrong.")
    return RubricItem(name, _points(typed, case, "The points off"), text)


def _points(typed: str, case: StudentAnswer, what: str) -> float:
    points = read_number(f"0{typed}" if typed.startswith((".", ",")) else typed)
    if points is None or points > case.question.points:
        raise InputError(f"{what} must be a number from 0 to {case.question.points:g}, not “{typed}”.")
    return round(points, 4)


def _comment(field: str) -> str:
    text = "\n".join(request.form.get(field, "").splitlines()).strip()
    if len(text) > MAX_COMMENT:
        raise InputError(f"A comment may have at most {MAX_COMMENT:,} characters.")
    return text
