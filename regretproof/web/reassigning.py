"""The screen on which a marker says which lines of a student's files answer which question."""

from __future__ import annotations

import hashlib
from functools import partial
from typing import NamedTuple

from flask import Blueprint, request
from werkzeug.wrappers import Response

from regretproof.errors import InputError
from regretproof.grading.acts import ClashError
from regretproof.grading.answers import Candidates, read_files
from regretproof.grading.assignment import Question
from regretproof.grading.questions import Learner
from regretproof.grading.reassignment import (
    LineRanges,
    Reassignment,
    as_ranges,
    line_numbers,
    read_ranges,
    written_ranges,
)
from regretproof.grading.sheets.splitting import own_lines
from regretproof.grading.submitted import SubmittedFile
from regretproof.web.context import AppLinks, page, see, workplace
from regretproof.web.desk import Desk, StudentAnswer

AS_FOUND, NO_ANSWER = "as-found", "no-answer"

routes = Blueprint("reassigning", __name__)


class AnswerPlace(NamedTuple):
    """Where a question's answer stands at present."""

    question: Question
    path: str
    lines: LineRanges
    is_reassigned: bool

    @property
    def has_lines(self) -> bool:
        return not isinstance(self.question.task, Learner)

    @property
    def written(self) -> str:
        return written_ranges(self.lines)


@routes.get("/reassign/<int:number>/<question>")
def show(number: int, question: str) -> str:
    place = workplace()
    with place.reading() as desk:
        case = place.case(number, question)
        files = _files(desk, case)
        places = _places(desk, case, files)
        owners: dict[tuple[str, int], list[str]] = {}
        for each in places:
            for line in line_numbers(each.lines):
                owners.setdefault((each.path, line), []).append(each.question.id)
        aliases = AppLinks(desk).aliases(list(desk.course.marks.fates(case.student)))
        values = {"places": places, "files": files, "owners": owners, "aliases": aliases, "seen": _stamp(desk, case)}
        return page("reassign.html", case=case, queue=place.queue(), as_found=AS_FOUND, no_answer=NO_ANSWER, **values)


@routes.post("/reassign/<int:number>/<question>")
def save(number: int, question: str) -> Response:
    place = workplace()
    with place.writing() as marker:
        desk, case = place.desk, place.case(number, question)
        if request.form.get("seen") != _stamp(desk, case):
            raise ClashError("Not saved: this student's marks have changed since you opened this page.")
        files, changes = _files(desk, case), dict[str, Reassignment | None]()
        for now in _places(desk, case, files):
            choice = request.form.get(f"file:{now.question.id}", AS_FOUND)
            if choice == AS_FOUND:
                changes |= {now.question.id: None} if now.is_reassigned else {}
            elif (chosen := _chosen(now, choice, files)) != (now.path, now.lines) or not (
                now.path or now.is_reassigned
            ):
                changes[now.question.id] = Reassignment(case.submission.digest, *chosen)
        if changes:
            marker.reassign(case, changes)
        place.tell(f"Judging again: {', '.join(changes)}." if changes else "Nothing was changed.")
        return see(AppLinks(desk).in_queue(case.id, place.queue()))


def _chosen(now: AnswerPlace, choice: str, files: list[SubmittedFile]) -> tuple[str, LineRanges]:
    if choice == NO_ANSWER:
        return "", ()
    if not choice.isdecimal() or int(choice) >= len(files):
        raise InputError(f"Question {now.question.id}: choose a file from the list.")
    file = files[int(choice)]
    typed = request.form.get(f"lines:{now.question.id}", "") if now.has_lines and not file.error else ""
    try:
        return file.entry.path, read_ranges(typed, file.text.count("\n") + 1)
    except InputError as error:
        raise InputError(f"Question {now.question.id}: {error}.") from None


def _files(desk: Desk, case: StudentAnswer) -> list[SubmittedFile]:
    return read_files(case.submission.files, desk.course.assignment.handed_out)[0]


def _siblings(desk: Desk, case: StudentAnswer) -> list[StudentAnswer]:
    return [desk.cases[case.student, question.id] for question in desk.course.assignment.questions]


def _stamp(desk: Desk, case: StudentAnswer) -> str:
    ruled = partial(desk.course.rulings.reassignment, case.submission)
    seen = [(each.stamp, ruled(each.question.id)) for each in _siblings(desk, case)]
    return hashlib.sha256(repr(seen).encode()).hexdigest()


def _places(desk: Desk, case: StudentAnswer, files: list[SubmittedFile]) -> list[AnswerPlace]:
    found, _ = desk.course.answers(case.submission)
    return [_place(each, found[each.question.id], files) for each in _siblings(desk, case)]


def _place(case: StudentAnswer, found: Candidates, files: list[SubmittedFile]) -> AnswerPlace:
    if ruled := found.reassignment:
        return AnswerPlace(case.question, ruled.path, ruled.lines, is_reassigned=True)
    if found.guessed or len(found.answers) != 1:
        return AnswerPlace(case.question, "", (), is_reassigned=False)
    [(path, answer)] = found.answers.items()
    file = next(each for each in files if each.entry.path == path)
    own = [] if isinstance(case.question.task, Learner) or file.error else own_lines(answer.text)
    typed = file.text.split("\n")
    blank = [number for number, line in enumerate(typed, 1) if own and own[0] < number < own[-1] and not line.strip()]
    return AnswerPlace(case.question, path, as_ranges({*own, *blank}), is_reassigned=False)
