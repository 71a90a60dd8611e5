"""Grades as CSV: our own tables, and the instructor's Canvas or Moodle export with the grades filled in."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.grading.assignment import Assignment
from regretproof.grading.scores import Grade

MAX_BYTES = 50_000_000
_CANVAS_IDENTITY = ("student", "id", "sis user id", "sis login id", "integration id", "root account", "section")


def figure(points: float) -> str:
    return f"{points:.4f}".rstrip("0").rstrip(".")


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.,]*", text) else text
    )


def table(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([inert(cell.replace("\r", "\n")) for cell in row] for row in rows)
    return text.getvalue()


def grades_table(assignment: Assignment, grades: Sequence[Grade]) -> str:
    header = ["student", *(question.id for question in assignment.questions), "total"]
    return table([header, *([grade.student, *map(figure, (*grade.points, grade.total))] for grade in grades)])


def status_table(grades: Sequence[Grade], pages: dict[str, str]) -> str:
    rows = [["student", "total", "status", "under review", "late", "late penalty", "feedback"]]
    for grade in grades:
        status = "provisional" if grade.provisional else "final"
        lateness = ["yes" if grade.late else "no", figure(grade.penalty)]
        rows.append(
            [grade.student, figure(grade.total), status, " ".join(grade.provisional), *lateness, pages[grade.student]]
        )
    return table(rows)


@dataclass(frozen=True)
class Roster:
    path: Path
    platform: str
    header: list[str]
    rows: list[list[str]]
    delimiter: str
    column: int | None  # where the grade goes; None makes a new Canvas assignment

    def find(self, name: str) -> int | None:
        return _find(self.header, name)

    def late(self) -> set[str] | None:
        """The participants whose status in an English Moodle worksheet is late, or None if this roster cannot tell."""
        status = self.find("Status")
        if self.platform != "moodle" or status is None or self.find("Identifier") is None:
            return None
        return {_participant(row[0]) for row in self.rows if re.search(r"\blate\b", row[status], re.IGNORECASE)}


def _find(header: list[str], name: str) -> int | None:
    return next((place for place, cell in enumerate(header) if cell.strip().casefold() == name.casefold()), None)


def read_roster(path: Path, assignment: Assignment, column: str | None = None) -> Roster:
    text = read_text(path, MAX_BYTES)
    for delimiter in ",;\t":
        try:
            rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if any(map(str.strip, row))]
        except csv.Error as error:
            raise InputError(f"{path}: {error}") from None
        if not rows or len(rows[0]) < 3:
            continue
        header, rows = rows[0], [row + [""] * (len(rows[0]) - len(row)) for row in rows[1:]]
        if _find(header, "Student") == 0 and _find(header, "ID") == 1 and _find(header, "Section") is not None:
            return Roster(path, "canvas", header, rows, delimiter, _canvas_column(path, header, column, assignment))
        if _find(header, "Identifier") == 0 or (column and rows and all(_participant(row[0]) for row in rows)):
            place = _find(header, column or "Grade")
            if place is None:
                raise InputError(f"{path}:1: there is no column {column or 'Grade'!r}; name it with --column")
            return Roster(path, "moodle", header, rows, delimiter, place)
    raise InputError(
        f"{path}:1: expected the header of a Canvas gradebook (Student, ID, ..., Section) or of a Moodle grading "
        "worksheet (Identifier, ..., Grade). For Moodle in another language, name the grade's column with --column"
    )


def _canvas_column(path: Path, header: list[str], column: str | None, assignment: Assignment) -> int | None:
    titles = [re.sub(r" \(\d+\)\s*$", "", cell) for cell in header]
    wanted = (column or assignment.title).casefold()
    places = [p for p, cell in enumerate(header) if wanted in (cell.strip().casefold(), titles[p].strip().casefold())]
    if len(places) > 1 or (column and not places):
        raise InputError(
            f"{path}:1: {len(places)} columns are called {column or assignment.title!r}; name one with --column"
        )
    return places[0] if places else None


def _participant(identifier: str) -> str:
    match = re.fullmatch(r"\D+?(\d+)\s*", identifier)
    return match[1] if match else ""


def fill_roster(roster: Roster, assignment: Assignment, grades: Sequence[Grade]) -> tuple[str, list[str]]:
    """The file to import, and warnings. A student who sent nothing keeps the grade that the platform has."""
    canvas = roster.platform == "canvas"
    names = ("ID", "SIS User ID", "SIS Login ID") if canvas else ("ID number", "Email address", "Full name")
    columns = [place for name in names if (place := roster.find(name)) is not None]
    # The platform's own id comes first, since it may equal somebody else's number in another column.
    lookups = [[row[place].strip() for row in roster.rows] for place in columns]
    if not canvas:
        lookups.insert(0, [_participant(row[0]) for row in roster.rows])
    indexes: list[dict[str, list[int]]] = [{} for _ in lookups]
    for index, cells in zip(indexes, lookups, strict=True):
        for place, cell in enumerate(cells):
            index.setdefault(cell.casefold(), []).append(place)
    matched: dict[int, Grade] = {}
    warnings = []
    for grade in grades:
        places = next((index[id.casefold()] for index in indexes for id in grade.ids if id.casefold() in index), [])
        if len(places) == 1 and places[0] not in matched:
            matched[places[0]] = grade
        else:
            warnings.append(f"{roster.path}: no single row is for {grade.student}, whose grade is left out")
    if canvas and roster.column is None:
        warnings.append(
            f"{roster.path}: Canvas will create the assignment {assignment.title!r}; or name one with --column"
        )
    if unread := {cell for cell in (_maximum(roster, assignment, row) for row in matched) if not _number(cell)}:
        warnings.append(
            f"{roster.path}: the maximum grade {min(unread)!r} is no positive number, so totals are left out of "
            f"{figure(assignment.points)}"
        )
    rows = (_canvas_rows if canvas else _moodle_rows)(roster, assignment, matched)
    return table(rows, ";" if canvas and roster.delimiter == ";" else ","), warnings


def _maximum(roster: Roster, assignment: Assignment, number: int) -> str:
    """The platform's maximum for one row, as it is written."""
    if roster.column is None:
        return figure(assignment.points)
    if roster.platform == "canvas":
        possible = (row for row in roster.rows if row[0].casefold().split() == ["points", "possible"])
        return next((row[roster.column] for row in possible), figure(assignment.points))
    place = roster.find("Maximum Grade") or roster.column + 1  # in every language it follows the grade
    return "".join(roster.rows[number][place : place + 1])


def _number(cell: str) -> float:
    """0 if it is none."""
    is_number = re.fullmatch(r"\s*\d{1,9}([.,]\d+)?([eE]\+?\d\d?)?\s*", cell)
    return float(cell.replace(",", ".")) if is_number else 0


def _scaled(grade: Grade, assignment: Assignment, maximum: str) -> str:
    """The total, out of the platform's maximum and with its decimal sign."""
    most = _number(maximum)
    points = figure(round(grade.total * most / assignment.points, 2) if most and assignment.points else grade.total)
    return points.replace(".", ",") if "," in maximum else points


def _canvas_rows(roster: Roster, assignment: Assignment, matched: dict[int, Grade]) -> list[list[str]]:
    """Only this assignment's column is written, so that an old export cannot overwrite newer grades elsewhere."""
    identity = [place for place, cell in enumerate(roster.header) if cell.strip().casefold() in _CANVAS_IDENTITY]
    title = assignment.title if roster.column is None else roster.header[roster.column].strip()
    maximum = _maximum(roster, assignment, 0)
    rows = [[*(roster.header[place].strip() for place in identity), title]]
    rows.append(["Points Possible", *[""] * (len(identity) - 1), maximum])
    for number, row in enumerate(roster.rows):
        old = "" if roster.column is None else row[roster.column]
        if row[1].strip():
            kept = number not in matched or old.strip().upper() == "EX"
            rows.append(
                [*(row[place] for place in identity), old if kept else _scaled(matched[number], assignment, maximum)]
            )
    return rows


def _moodle_rows(roster: Roster, assignment: Assignment, matched: dict[int, Grade]) -> list[list[str]]:
    column, comments = roster.column or 0, roster.find("Feedback comments")
    rows = [list(row) for row in roster.rows]
    for number, grade in matched.items():
        row = rows[number]
        row[column] = _scaled(grade, assignment, _maximum(roster, assignment, number))
        if comments is not None and (not row[comments].strip() or row[comments].startswith("Marks: ")):
            parts = (
                f"{q.id} {figure(p)}/{figure(q.points)}"
                for q, p in zip(assignment.questions, grade.points, strict=True)
            )
            pending = f" Provisional: {', '.join(grade.provisional)} under review." if grade.provisional else ""
            penalty = f" Late: {figure(grade.penalty)} points off." if grade.penalty else ""
            row[comments] = f"Marks: {', '.join(parts)}.{penalty}{pending}"
    return [roster.header, *rows]
