"""Grades as CSV: our own tables, and the instructor's roster with the grades filled in."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from regretproof.files import read_text
from regretproof.grading.assignment import Assignment
from regretproof.grading.rosters import MAX_BYTES, Roster, number
from regretproof.grading.scores import Grade

_CANVAS_NAMES = ("Student", "LastName", "FirstName")
_CANVAS_IDENTITY = (*_CANVAS_NAMES, "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")
# Our own sentences in a Moodle comment, from an earlier import.
_MARKS = re.compile(
    r"Marks: (?:[\w-]+ [\d.?]+/[\d.]+, )*[\w-]+ [\d.?]+/\d+(?:\.\d+)?\."
    r"(?: Late: [\d.]+ points off\.)?(?: Provisional: [\w, -]+ under review\.)?"
)


@dataclass(frozen=True)
class Change:
    """A cell of `grades.csv` that differs from the run before. A blank is an answer with no mark yet."""

    student: str
    column: str
    before: str
    after: str


def figure(points: float) -> str:
    return f"{points:.4f}".rstrip("0").rstrip(".")


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.,]*", text)
    return f"'{text}" if is_formula else text


def table(rows: Iterable[Iterable[str]]) -> str:
    return _written(map(inert, row) for row in rows)


def _written(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([cell.replace("\r", "\n") for cell in row] for row in rows)
    return text.getvalue()


def _cells(assignment: Assignment, grade: Grade) -> dict[str, str]:
    pairs = zip(assignment.questions, grade.points, strict=True)
    return {question.id: "" if question.id in grade.blank else figure(points) for question, points in pairs}


def grades_table(assignment: Assignment, grades: Sequence[Grade]) -> str:
    header = ["student", *(question.id for question in assignment.questions), "total"]
    rows = ([grade.student, *_cells(assignment, grade).values(), figure(grade.total)] for grade in grades)
    return table([header, *rows])


def changes(earlier: Path, assignment: Assignment, grades: Sequence[Grade]) -> list[Change]:
    """The marks that differ from those in an earlier `grades.csv`, and the totals that differ for another cause."""
    try:
        rows = csv.DictReader(io.StringIO(read_text(earlier, MAX_BYTES) if earlier.is_file() else ""), restval="")
        before = {row.get("student"): row for row in rows}
    except csv.Error:  # it is about to be replaced
        return []
    found = []
    for grade in grades:
        row = before.get(inert(grade.student), {})
        cells = _cells(assignment, grade) | {"total": figure(grade.total)}
        differing = [name for name, cell in cells.items() if name in row and number(row[name]) != number(cell)]
        shown = [name for name in differing if name != "total"] or differing
        found += [Change(grade.student, name, row[name], cells[name]) for name in shown]
    return found


def status_table(grades: Sequence[Grade], pages: Mapping[str, str]) -> str:
    rows = [["student", "total", "status", "under review", "late", "late penalty", "feedback"]]
    for grade in grades:
        status = "provisional" if grade.provisional else "final"
        lateness = ["yes" if grade.late else "no", figure(grade.penalty)]
        rows.append(
            [grade.student, figure(grade.total), status, " ".join(grade.provisional), *lateness, pages[grade.student]]
        )
    return table(rows)


def fill_roster(roster: Roster, assignment: Assignment, grades: Mapping[int, Grade]) -> str:
    """The file to import, given the grade for some of the roster's rows. The others keep what the platform has."""
    if roster.platform == "Canvas":
        return _written(_canvas_rows(roster, assignment, grades), ";" if roster.delimiter == ";" else ",")
    return _written(_moodle_rows(roster, assignment, grades))


def _scaled(grade: Grade, assignment: Assignment, maximum: str) -> str:
    """The total, out of the platform's maximum and with its decimal sign. A maximum of 0 is extra credit."""
    most = number(maximum)
    points = figure(round(grade.total * most / assignment.points, 2) if most and assignment.points else grade.total)
    return points.replace(".", ",") if re.search(r",\d+$", maximum) else points


def _canvas_rows(roster: Roster, assignment: Assignment, grades: Mapping[int, Grade]) -> list[list[str]]:
    """Canvas takes every cell for a change, even a blank, so only this assignment's new grades are written."""
    identity = {name: place for name in _CANVAS_IDENTITY if (place := roster.find(name)) is not None}
    title = assignment.title if roster.column is None else roster.header[roster.column].strip()
    rows = [[*identity, title], ["Points Possible", *[""] * (len(identity) - 1), roster.maximum]]
    for row, grade in sorted(grades.items()):
        cells = roster.rows[row]
        is_excused = roster.column is not None and cells[roster.column].strip().upper() == "EX"
        if not is_excused:
            rows.append([*(cells[place] for place in identity.values()), _scaled(grade, assignment, roster.maximum)])
    return [[inert(cell) for cell in row] for row in rows]


def _moodle_rows(roster: Roster, assignment: Assignment, grades: Mapping[int, Grade]) -> list[list[str]]:
    comments = roster.find("Feedback comments")
    # Moodle imports the staff's comment as it stands. In another language it is the last column.
    as_written = comments if roster.is_english else len(roster.header) - 1
    rows = [[cell if place == as_written else inert(cell) for place, cell in enumerate(row)] for row in roster.rows]
    for row, grade in grades.items():
        rows[row][roster.column or 0] = _scaled(grade, assignment, roster.maximum)
        if comments is not None:
            comment, marks = rows[row][comments], _marks(assignment, grade)
            rows[row][comments] = _MARKS.sub(marks, comment, count=1) if comment.strip() else marks
    return [roster.header, *rows]


def _marks(assignment: Assignment, grade: Grade) -> str:
    cells = _cells(assignment, grade)
    marks = ", ".join(f"{each.id} {cells[each.id] or '?'}/{figure(each.points)}" for each in assignment.questions)
    penalty = f" Late: {figure(grade.penalty)} points off." if grade.penalty else ""
    pending = f" Provisional: {', '.join(grade.provisional)} under review." if grade.provisional else ""
    return f"Marks: {marks}.{penalty}{pending}"
