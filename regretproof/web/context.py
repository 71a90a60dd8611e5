"""What every route works with: the class, who is marking, and the pages' addresses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import quote

from flask import abort, current_app, g, redirect, request, url_for
from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from werkzeug.wrappers import Response

from regretproof.grading import acts
from regretproof.grading.course import Course
from regretproof.reports.comments import comment
from regretproof.reports.overview import Tally
from regretproof.reports.page import environment
from regretproof.web.actions import Reviewer
from regretproof.web.background import Background
from regretproof.web.desk import AnswerId, Desk, StudentAnswer
from regretproof.web.exhibits import Exhibits
from regretproof.web.queues import WAITING, Queue, Queues
from regretproof.web.typesetting import Typesetter

HIDDEN_NAMES = "regretproof-hidden-names"  # a cookie


@dataclass
class Workplace:
    """All that outlasts a request."""

    desk: Desk
    queues: Queues
    background: Background
    notices: dict[str, str] = field(default_factory=dict)  # for each marker's next page
    _course: Course | None = None

    @contextmanager
    def reading(self) -> Iterator[Desk]:
        desk = self.desk
        with desk.reading():
            if self._course is not desk.course:
                self._course = course = desk.course
                self.exhibits = Exhibits(course.assignment, course.download.submissions)
                self.typesetter = Typesetter(templates(), course)
            self.background.rejudge(desk.stale, desk.course.state())
            yield desk

    @contextmanager
    def writing(self) -> Iterator[Reviewer]:
        with self.reading() as desk, desk.writing():
            yield Reviewer(desk, g.marker)

    def tell(self, notice: str) -> None:
        self.notices[g.marker] = notice

    def case(self, number: int, question: str) -> StudentAnswer:
        submission = self.desk.submissions.get(number) or abort(404)
        return self.desk.cases.get((submission.student, question)) or abort(404)

    def queue(self) -> Queue:
        return self.queues.named(request.values.get("of", WAITING))


def workplace() -> Workplace:
    found: Workplace = current_app.extensions["regretproof"]
    return found


class AppLinks:
    """Addresses and names. An address has a student's number, so it gives no name away."""

    def __init__(self, desk: Desk) -> None:
        self._numbers, self._root = desk.numbers, request.script_root
        self.hides_names = HIDDEN_NAMES in request.cookies

    def name(self, student: str) -> str:
        return f"Student {self._numbers[student]}" if self.hides_names else student

    def number(self, student: str) -> int:
        return self._numbers[student]

    def student(self, student: str) -> str:
        return url_for("summaries.first", of=f"student:{self._numbers[student]}")

    def answer(self, student: str, question: str) -> str:
        """In the queue of the student's other answers. An overview has thousands, and `url_for` is slow."""
        number = self._numbers[student]
        return f"{self._root}/answer/{number}/{quote(question)}?of=student:{number}"

    def in_queue(self, answer: AnswerId, queue: Queue, route: str = "answers.show") -> str:
        student, question = answer
        return url_for(route, number=self._numbers[student], question=question, of=queue.key)

    def tally(self, tally: Tally) -> str:
        return url_for("summaries.first", of=tally.key)

    def aliases(self, paths: list[str]) -> dict[str, str]:
        """What each of a student's files is called. Its own name often holds the student's."""
        if not self.hides_names:
            return {path: path for path in paths}
        return {path: f"file-{place}{_suffix(path)}" for place, path in enumerate(paths, 1)}


def _suffix(path: str) -> str:
    found = re.search(r"\.\w{1,8}$", path)
    return found[0] if found else ""


@cache
def templates() -> Environment:
    """Those of the reports, and the app's own."""
    shared = environment()
    loaders = [FileSystemLoader(Path(__file__).with_name("templates")), *filter(None, [shared.loader])]
    return shared.overlay(loader=ChoiceLoader(loaders), auto_reload=False)


def page(template: str, /, **values: object) -> str:
    """Call this while the desk is being read."""
    place = workplace()
    desk = place.desk
    frame = {
        "title": desk.course.assignment.title,
        "links": AppLinks(desk),
        "waiting": len(desk.waiting),
        "notice": place.notices.pop(g.marker, ""),
        "faults": [fault for fault in (desk.file_fault, place.background.fault) if fault],
        "to_undo": acts.last_to_undo(desk.store, g.marker),
    }
    return templates().get_template(template).render(frame | values, url_for=url_for, comment=comment)


def see(address: str) -> Response:
    return redirect(address, 303)
