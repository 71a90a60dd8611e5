"""The pages of a graded class: each student's feedback, the staff's review queue and the overview."""

from __future__ import annotations

import itertools
import statistics
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from regretproof.auditing.scoresheet import table_lines
from regretproof.files import write_text
from regretproof.grading.assignment import Assignment
from regretproof.grading.gradebooks import Change
from regretproof.grading.outcome import REVIEW, FeedbackTest
from regretproof.grading.problemfiles import problem_of
from regretproof.grading.questions import Learner, Manual, Proof, Task
from regretproof.grading.scores import Grade, Mark
from regretproof.logic.terms import Term
from regretproof.reports.annotated.results import of_feedback
from regretproof.reports.annotated.view import AnnotatedText, annotated
from regretproof.reports.games import game_charts
from regretproof.reports.page import render, write_page

CASES_PER_PAGE = 100
MAX_FAULTS, MAX_FALSE_STEPS, MAX_STRAYS = 12, 8, 50  # rows of the overview's tables
MAX_READING = 300  # characters of a false step there
MAX_FILES, MAX_CHARACTERS = 6, 20_000  # of one answer on the review page
BANDS = 10  # of the distribution of scores


def describe(mark: Mark) -> str:
    """A mark as plain text, for a terminal or for Gradescope."""
    outcome = mark.outcome
    lines = [f"{outcome.label.capitalize()}. {outcome.message}".strip()]
    if mark.provisional:
        lines.append(f"Not final, {mark.proposal}: {mark.reason}.")
    if outcome.point:
        lines.append("At " + "; ".join(f"{name} = {value}" for name, value in outcome.point.items()))
    if outcome.finding != "correct":
        for step in outcome.steps:
            place = f"line {step.line}: " if step.line else ""
            lines.append(f"{place}{step.status}: {step.reading or step.message}")
        if outcome.game.get("rows"):
            lines += table_lines(outcome.game)
    return for_terminal("\n".join(filter(None, [*lines, outcome.detail, *_test_lines(mark)])))


def _test_lines(mark: Mark) -> Iterator[str]:
    for file in _tested_files(mark):
        yield file.heading
        for test in file.tests:
            purpose = f" ({test.purpose})" if test.purpose and test.failure else ""
            yield f"  {test.name}{purpose}: {test.failure or 'passed'}"
            yield textwrap.indent(test.report, "    ")


class _TestedFile(NamedTuple):
    heading: str
    tests: list[FeedbackTest]


def _tested_files(mark: Mark) -> Iterator[_TestedFile]:
    task, outcome = mark.question.task, mark.outcome
    for place, file in enumerate(task.tests if isinstance(task, Learner) else ()):
        tests, points = [test for test in outcome.tests if test.file == place], mark.question.test_points[place]
        if not file.files:
            yield _TestedFile(f"Hidden tests, which this copy leaves out, are worth {points:g} of the points.", [])
        elif tests:
            name = file.name if file.shown else "Hidden tests"
            passed, earned = sum(not test.failure for test in tests), round(points * outcome.passed(place), 4)
            yield _TestedFile(f"{name}: {passed} of {len(tests)} passed, for {earned:g} of {points:g} points.", tests)


def for_terminal(text: str) -> str:
    """Without escape codes, since the text may quote a student."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def write_feedback(
    path: Path, assignment: Assignment, grade: Grade, marks: Sequence[Mark], fates: Mapping[str, str]
) -> None:
    write_text(path, feedback_page(assignment, grade, marks, fates))


def feedback_page(assignment: Assignment, grade: Grade, marks: Sequence[Mark], fates: Mapping[str, str]) -> str:
    # The template gets the title and the total only: the assignment itself holds the answers.
    values = {"title": assignment.title, "most": assignment.points, "grade": grade, "marks": marks, "fates": fates}
    return render("feedback.html", charts=game_charts, marked_work=_marked_work, tested_files=_tested_files, **values)


def _marked_work(mark: Mark, name: str) -> AnnotatedText | None:
    """A written proof with its steps marked. Of several answers, it cannot be told which the steps belong to."""
    texts = {answer.text for answer in mark.work.values()}
    if not isinstance(mark.question.task, Proof) or len(texts) != 1 or len(text := texts.pop()) > MAX_CHARACTERS:
        return None
    steps = mark.outcome.steps
    return annotated(text, of_feedback(steps), name=name, is_latex=not steps or any(step.column for step in steps))


def _asked(task: Task) -> list[tuple[str, tuple[Term, ...]]]:
    """What the staff must know of a question to decide it. It may hold the answer."""
    if isinstance(task, Manual):
        return []
    if isinstance(task, Learner):
        return [("Guarantee", (problem_of(task).claim,))]
    labels = {"goal": "Goal", "answer": "Answer", "objective": "Bound", "order": "Order wanted"}
    labels |= {"claim": "To refute", "force": "To force"}
    rows = [(label, (term,)) for key, label in labels.items() if (term := getattr(task, key, None)) is not None]
    if growth := getattr(task, "growth", None):
        rows.append(("Up to", (growth,)))
    return [("Given", task.setting.given), *rows] if task.setting.given else [*rows]


def _bands(totals: Sequence[float], most: float) -> list[tuple[float, float, int]]:
    """Equal bands of points, the highest first, and how many students are in each. Full marks are in the first."""
    counts = Counter(min(max(int(round(BANDS * total / most, 9)), 0), BANDS - 1) for total in totals)
    return [(most * band / BANDS, most * (band + 1) / BANDS, counts[band]) for band in reversed(range(BANDS))]


class ReviewPages:
    """Writes each page as it fills, so that a long queue is never in memory."""

    def __init__(self, assignment: Assignment, out: Path) -> None:
        self._title, self._out = assignment.title, out
        self._cases: list[tuple[str, str, Mark]] = []
        self._number = 1

    def add(self, student: str, feedback: str, mark: Mark) -> None:
        if len(self._cases) == CASES_PER_PAGE:
            self._write(following=self._name(self._number + 1))
        self._cases.append((student, feedback, mark))

    def finish(self) -> None:
        self._write(following="")
        stale = (self._out / self._name(number) for number in itertools.count(self._number))
        for path in itertools.takewhile(Path.exists, stale):
            path.unlink()

    @staticmethod
    def _name(number: int) -> str:
        return "review.html" if number == 1 else f"review-{number}.html"

    def _write(self, following: str) -> None:
        values = {"title": self._title, "cases": self._cases, "number": self._number, "following": following}
        limits = {"max_files": MAX_FILES, "max_characters": MAX_CHARACTERS}
        write_page(
            self._out / self._name(self._number),
            "review.html",
            asked=_asked,
            charts=game_charts,
            marked_work=_marked_work,
            tested_files=_tested_files,
            **values,
            **limits,
        )
        self._cases, self._number = [], self._number + 1


class Overview:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._faults: Counter[tuple[str, str]] = Counter()
        self._false_steps: Counter[tuple[str, str]] = Counter()

    def add(self, marks: Sequence[Mark]) -> None:
        for mark in marks:
            finding = mark.outcome.finding
            if mark.points < mark.question.points and finding not in (*REVIEW, "correct"):
                self._faults[mark.question.id, mark.outcome.label] += 1
                if step := next((s for s in mark.outcome.steps if s.status in ("refuted", "undefined")), None):
                    self._false_steps[mark.question.id, step.reading[:MAX_READING]] += 1

    def write(
        self,
        path: Path,
        grades: Sequence[Grade],
        pages: Mapping[str, str],
        strays: Sequence[tuple[str, str]],
        changes: Sequence[Change],
    ) -> None:
        assignment = self._assignment
        totals = [grade.total for grade in grades]
        questions = [
            {
                "question": question,
                "marks": [grade.points[place] for grade in grades if question.id not in grade.blank],
                "full": sum(g.points[place] == question.points and question.id not in g.provisional for g in grades),
                "waiting": sum(question.id in grade.provisional for grade in grades),
            }
            for place, question in enumerate(assignment.questions)
        ]
        write_page(
            path,
            "overview.html",
            title=assignment.title,
            most=assignment.points,
            grades=grades,
            pages=pages,
            strays=strays,
            max_strays=MAX_STRAYS,
            changes=changes,
            questions=questions,
            mean=statistics.fmean(totals),
            median=statistics.median(totals),
            bands=_bands(totals, assignment.points or 1),
            faults=self._faults.most_common(MAX_FAULTS),
            false_steps=self._false_steps.most_common(MAX_FALSE_STEPS),
        )
