"""A student's marks, as a page of feedback and as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from regretproof.auditing.scoresheet import table_lines
from regretproof.grading.assignment import Assignment
from regretproof.grading.outcome import FeedbackTest
from regretproof.grading.questions import Learner, Proof
from regretproof.grading.scores import Grade, Mark
from regretproof.reports.annotated.results import of_feedback
from regretproof.reports.annotated.view import AnnotatedText, annotated
from regretproof.reports.comments import comment
from regretproof.reports.games import game_charts
from regretproof.reports.page import render

MAX_CHARACTERS = 20_000  # of an answer that is typeset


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
    for file in tested_files(mark):
        yield file.heading
        for test in file.tests:
            purpose = f" ({test.purpose})" if test.purpose and test.failure else ""
            yield f"  {test.name}{purpose}: {test.failure or 'passed'}"
            yield textwrap.indent(test.report, "    ")


class TestedFile(NamedTuple):
    heading: str
    tests: list[FeedbackTest]


def tested_files(mark: Mark) -> Iterator[TestedFile]:
    task, outcome = mark.question.task, mark.outcome
    for place, file in enumerate(task.tests if isinstance(task, Learner) else ()):
        tests, points = [test for test in outcome.tests if test.file == place], mark.question.test_points[place]
        if not file.files:
            yield TestedFile(f"Hidden tests, which this copy leaves out, are worth {points:g} of the points.", [])
        elif tests:
            name = file.name if file.shown else "Hidden tests"
            passed, earned = sum(not test.failure for test in tests), round(points * outcome.passed(place), 4)
            yield TestedFile(f"{name}: {passed} of {len(tests)} passed, for {earned:g} of {points:g} points.", tests)


def for_terminal(text: str) -> str:
    """Without escape codes, since the text may quote a student."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def feedback_page(assignment: Assignment, grade: Grade, marks: Sequence[Mark], fates: Mapping[str, str]) -> str:
    # The template gets the title and the total only: the assignment itself holds the answers.
    values = {"title": assignment.title, "most": assignment.points, "grade": grade, "marks": marks, "fates": fates}
    helpers = {"charts": game_charts, "marked_work": marked_work, "tested_files": tested_files, "comment": comment}
    return render("feedback.html", **values, **helpers)


def marked_work(mark: Mark, name: str) -> AnnotatedText | None:
    """A written proof with its steps marked. Of several answers, it cannot be told which the steps belong to."""
    texts = {answer.text for answer in mark.work.values()}
    if not isinstance(mark.question.task, Proof) or len(texts) != 1 or len(text := texts.pop()) > MAX_CHARACTERS:
        return None
    steps = mark.outcome.steps
    marked = [] if mark.is_overruled else of_feedback(mark.outcome)
    return annotated(text, marked, name=name, is_latex=not steps or any(step.column for step in steps))
