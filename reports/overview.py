"""A class at a glance. Each figure keeps the answers that it counts, so that a page can open them.

An answer that waits is in no mean and no band, whatever is proposed for it.
"""

from __future__ import annotations

import hashlib
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.gradebooks import Change
from regretproof.grading.outcome import REVIEW
from regretproof.grading.scores import Grade, Mark
from regretproof.reports.comments import comment
from regretproof.reports.page import write_page

MAX_FAULTS, MAX_STEPS, MAX_STRAYS = 16, 10, 50  # rows of a table
MAX_READING = 300  # characters of a step
BANDS = 10  # of the distribution of totals
_KEY_LENGTH = 12


class StudentRow(NamedTuple):
    grade: Grade
    marks: Sequence[Mark]  # as decided, in the assignment's order

    @property
    def decided_points(self) -> float:
        return sum(mark.points for mark in self.marks if not mark.provisional)


@dataclass
class Tally:
    """Some answers, under one label."""

    label: str
    question: Question | None = None
    detail: str = ""  # what was found in a step
    answers: list[tuple[str, str]] = field(default_factory=list)  # student and question

    @property
    def key(self) -> str:
        """The same for as long as the label is."""
        named = self.question.id if self.question else "", self.label, self.detail
        return hashlib.sha256(repr(named).encode()).hexdigest()[:_KEY_LENGTH]

    @property
    def title(self) -> str:
        return f"{self.question.id}: {self.label}" if self.question else self.label

    @property
    def typeset(self) -> Markup:
        """The label may be that of a rubric item."""
        return comment(self.label)

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(student for student, _ in self.answers))


class QuestionRow(NamedTuple):
    question: Question
    mean: float | None  # of the marks that are final
    everyone: Tally
    full: Tally
    less: Tally
    waiting: Tally


class Overview:
    def __init__(self, assignment: Assignment, rows: Sequence[StudentRow]) -> None:
        self.title, self.most, self.rows = assignment.title, assignment.points, rows
        totals = [row.grade.total for row in rows if not row.grade.provisional]
        self.mean = statistics.fmean(totals) if totals else None
        self.median = statistics.median(totals) if totals else None
        self.questions = [self._question(place, question) for place, question in enumerate(assignment.questions)]
        self.bands, self.unfinished = self._bands()
        faults: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        steps: defaultdict[tuple[int, str], list[tuple[str, str, str]]] = defaultdict(list)
        for grade, marks in rows:
            for place, mark in enumerate(marks):
                for label in _faults(mark):
                    faults[place, label].append(grade.student)
                for key, (reading, status) in _steps(mark).items():
                    steps[place, key].append((grade.student, reading, status))
        self.faults, self.steps = list[Tally](), list[Tally]()
        for (place, label), students in faults.items():
            question = assignment.questions[place]
            self.faults.append(Tally(label, question, answers=[(student, question.id) for student in students]))
        for (place, _), found in steps.items():
            question, (_, reading, status) = assignment.questions[place], found[0]
            self.steps.append(Tally(reading, question, status, [(student, question.id) for student, _, _ in found]))
        for tallies in (self.faults, self.steps):
            tallies.sort(key=lambda tally: -len(tally.answers))
        self.commonest_faults, self.commonest_steps = self.faults[:MAX_FAULTS], self.steps[:MAX_STEPS]

    def tally(self, key: str) -> Tally | None:
        of_questions = [tally for row in self.questions for tally in (row.everyone, row.full, row.less, row.waiting)]
        tallies = [*of_questions, *self.bands, self.unfinished, *self.faults, *self.steps]
        return next((tally for tally in tallies if tally.key == key), None)

    def _question(self, place: int, question: Question) -> QuestionRow:
        everyone, full, less, waiting = (
            Tally(label, question) for label in ("every answer", "full marks", "less than full marks", "waiting")
        )
        points = []
        for grade, marks in self.rows:
            mark = marks[place]
            for tally in (everyone, waiting if mark.provisional else full if mark.points == question.points else less):
                tally.answers.append((grade.student, question.id))
            if not mark.provisional:
                points.append(mark.points)
        return QuestionRow(question, statistics.fmean(points) if points else None, everyone, full, less, waiting)

    def _bands(self) -> tuple[list[Tally], Tally]:
        """Equal bands of points, the highest first and with full marks in it; and the students who wait."""
        most = self.most or 1
        edges = [f"{most * band / BANDS:g}" for band in range(BANDS + 1)]
        bands = [Tally(f"{low} to under {high}") for low, high in zip(edges, edges[1:-1], strict=False)]
        bands.append(Tally(f"{edges[-2]} to {edges[-1]}"))
        unfinished = Tally("not yet known")
        for grade, marks in self.rows:
            band = min(max(int(round(BANDS * grade.total / most, 9)), 0), BANDS - 1)
            tally = unfinished if grade.provisional else bands[band]
            tally.answers += [(grade.student, mark.question.id) for mark in marks]
        return bands[::-1], unfinished


def _faults(mark: Mark) -> Iterator[str]:
    is_a_fault = mark.outcome.finding not in (*REVIEW, "correct") and not mark.is_overruled
    if is_a_fault and mark.points < mark.question.points:
        yield mark.outcome.label
    if mark.decision:
        yield from (item.comment for item in mark.decision.rubric)


def _steps(mark: Mark) -> dict[str, tuple[str, str]]:
    """The reading and the status of those that cost points or are in doubt, by their keys."""
    if mark.is_overruled or mark.outcome.finding == "correct":
        return {}
    steps = [step for step in mark.outcome.steps if step.reading and (step.is_false or mark.outcome.doubts(step))]
    return {step.key or step.reading: (step.reading[:MAX_READING], mark.outcome.status_of(step)) for step in steps}


class FeedbackLinks:
    """Where the overview of an output folder leads. The web app has links of its own."""

    def __init__(self, pages: Mapping[str, str]) -> None:
        self._pages = pages

    def name(self, student: str) -> str:
        return student

    def student(self, student: str) -> str:
        return quote(self._pages[student])

    def answer(self, student: str, question: str) -> str:
        return f"{self.student(student)}#{quote(question)}"

    def tally(self, tally: Tally) -> str:
        """A file has no page for it, so the overview lists its students."""
        return ""


def write_overview(
    path: Path,
    overview: Overview,
    pages: Mapping[str, str],
    strays: Sequence[tuple[str, str]],
    changes: Sequence[Change],
) -> None:
    values = {"overview": overview, "links": FeedbackLinks(pages), "strays": strays, "changes": changes}
    write_page(path, "overview.html", max_strays=MAX_STRAYS, **values)
