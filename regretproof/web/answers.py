"""The screen of one answer."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from flask import Blueprint, g, request
from markupsafe import Markup

from regretproof.grading import acts
from regretproof.grading.decisionlog import Decision
from regretproof.grading.outcome import FeedbackStep
from regretproof.grading.scores import Mark
from regretproof.reports.comments import comment
from regretproof.web.actions import applied_items, item_stamp
from regretproof.web.context import AppLinks, page, workplace
from regretproof.web.desk import Desk, StudentAnswer
from regretproof.web.exhibits import Exhibit
from regretproof.web.typesetting import renamed

MAX_EXHIBITS = 40  # unread files that are shown in place
MAX_HISTORY = 30  # decisions that are listed, the latest first
_ID_LETTERS = 8

routes = Blueprint("answers", __name__)


class DoubtfulStep(NamedTuple):
    step: FeedbackStep
    status: str
    answers: int  # that wait on it


class ShownWork(NamedTuple):
    text: Markup
    exhibits: list[Exhibit]
    fates: dict[str, str]
    aliases: dict[str, str]


@routes.get("/answer/<int:number>/<question>")
def show(number: int, question: str) -> str:
    place, work = workplace(), _shown_work(number, question)
    with place.reading() as desk:
        case, queue, queues = place.case(number, question), place.queue(), place.queues
        before, after = queues.beside(case, queue)
        rubric = desk.course.rulings.rubric(question)
        rubric += [item for item in applied_items(case) if item.id not in {each.id for each in rubric}]
        return page(
            "answer.html",
            case=case,
            number=number,
            folder_id=desk.drawn("drafts").hex()[:_ID_LETTERS],
            queue=queue,
            before=before,
            after=after,
            left=len(queues.still_open(queue)),
            following=queues.following(case, queue),
            work=work,
            renamed=partial(renamed, aliases=work.aliases),
            question_panel=place.typesetter.question(question),
            rubric=rubric,
            item_stamp=item_stamp,
            applied={item.id for item in applied_items(case)},
            draft=_comment_so_far(desk, case),
            group=queues.group(case),
            doubts=_doubts(case),
            grants={key: each for key, each in desk.course.rulings.grants(question).items() if key in case.own.granted},
            is_stale=case.id in desk.stale,
            history=[(each, _author(desk, each)) for each in desk.course.log.history(*case.id)[::-1][:MAX_HISTORY]],
        )


@routes.get("/ready/<int:number>/<question>")
def make_ready(number: int, question: str) -> tuple[str, int]:
    """A page asks for this while its own answer is being read, so that the next one shows at once."""
    _shown_work(number, question)
    workplace().typesetter.question(question)
    return "", 204


@routes.get("/comment")
def preview() -> str:
    return comment(request.args.get("text", ""))


def _shown_work(number: int, question: str) -> ShownWork:
    """The slow part of the page, made while the desk is free for others."""
    place = workplace()
    with place.reading() as desk:
        case, links, typesetter, exhibits = (
            place.case(number, question),
            AppLinks(desk),
            place.typesetter,
            place.exhibits,
        )
        fates = desk.course.marks.fates(case.student)

    def load() -> Mark:
        with place.reading():
            return desk.whole(case)

    aliases = links.aliases(list(fates))
    text, unread = typesetter.work((case.revision, links.hides_names), load, aliases)
    shown = [exhibits.exhibit(case.student, path) for path in unread[:MAX_EXHIBITS] if path in fates]
    # A file that heads this question comes first, and one that cannot be shown last.
    shown.sort(key=lambda each: (question not in each.starts, each.kind in ("text", "other")))
    return ShownWork(text, shown, fates, aliases)


def _doubts(case: StudentAnswer) -> list[DoubtfulStep]:
    outcome = case.own.outcome
    steps = {step.key: step for step in reversed(outcome.steps) if outcome.doubts(step)}
    waiting_on = partial(workplace().queues.waiting_on, case.question.id)
    return [
        DoubtfulStep(step, outcome.status_of(step), len(waiting_on(step.key)))
        for step in sorted(steps.values(), key=lambda step: (step.line, step.column))
    ]


def _comment_so_far(desk: Desk, case: StudentAnswer) -> str:
    """A comment outlives the decision that it came with."""
    if decision := case.mark.last_word:
        return decision.comment
    own = [each for each in desk.course.log.history(*case.id) if each.subject.answer == case.own.fingerprint]
    return own[-1].comment if own else desk.decisions.draft_comment(*case.id, case.own.fingerprint)


def _author(desk: Desk, decision: Decision) -> str:
    if decision.act is None:
        return acts.DECISION_FILE
    marker = acts.numbered(desk.store, decision.act).marker
    return (
        "you" if marker == g.marker else marker if marker in (acts.ASSIGNMENT, acts.DECISION_FILE) else "another marker"
    )
