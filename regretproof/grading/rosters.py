"""The instructor's Canvas gradebook export or Moodle grading worksheet, and which of its rows a submission is for."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.grading.assignment import Assignment
from regretproof.grading.platforms import FOLDERS, Download, Submission

MAX_BYTES = 50_000_000
MAX_TITLE_ROWS = 10  # above the header

_WORKBOOKS = ("PK\x03\x04", "\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .numbers files start, and .xls
# The columns that hold the ids which a school gives, and which Gradescope knows.
_SCHOOL_IDS = ("SIS User ID", "SIS Login ID", "Integration ID", "ID number", "Email address", "Username")


@dataclass(frozen=True)
class Roster:
    path: Path
    platform: str  # "Canvas" or "Moodle"
    header: list[str]
    rows: list[list[str]]  # one for each student
    delimiter: str
    column: int | None  # where the grade goes; None makes a new Canvas assignment
    maximum: str  # of the platform's grade, as it is written

    @property
    def is_english(self) -> bool:
        """Moodle names its columns in the site's language."""
        return self.find("Identifier") is not None

    def find(self, name: str) -> int | None:
        return _find(self.header, name)

    def cell(self, row: int, name: str) -> str:
        """What a row holds in the column of this name, or nothing if there is no such column."""
        place = self.find(name)
        return "" if place is None else self.rows[row][place].strip()


def _find(header: list[str], name: str) -> int | None:
    return next((place for place, cell in enumerate(header) if _spaced(cell) == _spaced(name)), None)


def _spaced(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def number(cell: str) -> float | None:
    """As Canvas reads it: the last point or comma is the decimal sign."""
    match = re.fullmatch(r"\s*([\d., \xa0\u202f]*?\d)(?:[.,](\d+))?([eE]\+?\d\d?)?\s*", cell)
    return float(re.sub(r"\D", "", match[1]) + f".{match[2] or 0}{match[3] or ''}") if match else None


def read_roster(path: Path, assignment: Assignment, column: str | None = None) -> Roster:
    text = read_text(path, MAX_BYTES)
    if text.startswith(_WORKBOOKS):
        raise InputError(
            f"{path}: this is a workbook or an archive, and a roster is a CSV file. "
            "Give the file as the platform exported it, or save it as CSV"
        )
    for delimiter in ",;\t|":
        try:
            table = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if any(map(str.strip, row))]
        except csv.Error as error:
            raise InputError(f"{path}: {error}") from None
        for start, header in enumerate(table[:MAX_TITLE_ROWS]):
            rest = table[start:]
            gradebook = _in_front(("Student", "ID"), rest) or _in_front(("LastName", "FirstName", "ID"), rest)
            if gradebook and _find(header, "Section") is not None:
                return _canvas(path, gradebook, delimiter, column, assignment)
            is_translated = column and _find(header, column) and any(_participant(row[0]) for row in rest[1:2])
            if worksheet := _in_front(() if is_translated else ("Identifier",), rest):
                return _moodle(path, worksheet, delimiter, column or "Grade")
    raise InputError(
        f"{path}:1: expected the header of a Canvas gradebook (Student, ID, ..., Section) or of a Moodle grading "
        "worksheet (Identifier, ..., Grade). For Moodle in another language, name the grade's column with --column"
    )


def _in_front(names: tuple[str, ...], table: list[list[str]]) -> list[list[str]] | None:
    """The table with these columns first, as the platform writes them, or None if its first row lacks one."""
    first = [place for name in names if (place := _find(table[0], name)) is not None]
    if len(first) < len(names):
        return None
    order = [*first, *(place for place in range(len(table[0])) if place not in first)]
    return [[row[place] if place < len(row) else "" for place in order] for row in table]


def _canvas(path: Path, table: list[list[str]], delimiter: str, name: str | None, assignment: Assignment) -> Roster:
    header, *rows = table
    wanted = _spaced(name or assignment.title)
    places = [p for p, cell in enumerate(header) if wanted in (_spaced(cell), re.sub(r" \(\d+\)$", "", _spaced(cell)))]
    if len(places) > 1 or (name and not places):
        raise InputError(
            f"{path}:1: {len(places)} columns are called {name or assignment.title!r}; name one with --column"
        )
    identity = _find(header, "ID") or 0
    # A student in two sections may have two rows.
    students = list({_id(row[identity]): row for row in rows if row[identity].strip() and row != header}.values())
    if not places:
        return Roster(path, "Canvas", header, students, delimiter, None, f"{assignment.points:g}")
    maximum = next((row[places[0]].strip() for row in rows if "points possible" in map(_spaced, row[:identity])), "")
    if number(maximum) is None or re.fullmatch(r"[1-9][.,]\d00", maximum):  # 1,000 may be one or a thousand
        found = f"gives {maximum!r}" if maximum else "gives nothing"
        raise InputError(
            f"{path}: the row Points Possible {found} for {header[places[0]].strip()!r}, so the grades cannot be "
            "scaled. Export the gradebook from Canvas again, and keep that row"
        )
    return Roster(path, "Canvas", header, students, delimiter, places[0], maximum)


def _moodle(path: Path, table: list[list[str]], delimiter: str, name: str) -> Roster:
    header, *rows = table
    column = _find(header, name)
    if column is None:
        raise InputError(f"{path}:1: there is no column {name!r}; name the grade's column with --column")
    rows = [row for row in rows if _participant(row[0])]
    place = _find(header, "Maximum Grade") or column + 1  # in every language it follows the grade
    maxima = {number(cell): cell.strip() for row in rows for cell in row[place : place + 1] if cell.strip()}
    if len(maxima) != 1 or None in maxima:
        found = " and ".join(map(repr, maxima.values())) or "nothing"
        raise InputError(
            f"{path}: the maximum grade must be one number, and the worksheet gives {found}, so the grades cannot be "
            "scaled. The Moodle assignment must be graded by points, not by a scale"
        )
    return Roster(path, "Moodle", header, rows, delimiter, column, *maxima.values())


def _participant(identifier: str) -> str:
    match = re.fullmatch(r"\D+?(\d+)\s*", identifier)
    return match[1] if match else ""


def match_rows(roster: Roster, download: Download) -> dict[str, list[int]]:
    """The rows of each submission: one, or one for each member of a team. In any doubt, none."""
    matcher = _Matcher(roster)
    ways: dict[tuple[str, str], Callable[[Submission], list[int]]] = {
        ("Canvas", "Canvas"): matcher.by_canvas_id,
        ("Canvas quiz", "Canvas"): matcher.by_joined_name_and_id,
        ("Moodle", "Moodle"): matcher.by_team_or_participant,
        ("Gradescope", roster.platform): matcher.by_school_id,
        (FOLDERS, roster.platform): matcher.by_any_id,
    }
    if (download.platform, roster.platform) not in ways:
        raise InputError(
            f"{roster.path} is from {roster.platform}, and the submissions are from {download.platform}, "
            "whose ids mean nothing there"
        )
    found = {each.student: ways[download.platform, roster.platform](each) for each in download.submissions}
    claims = Counter(row for rows in found.values() for row in rows)
    return {student: [row for row in rows if claims[row] == 1] for student, rows in found.items()}


class _Matcher:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._rows = range(len(roster.rows))
        own = (
            roster.cell(row, "ID") if roster.platform == "Canvas" else _participant(roster.rows[row][0])
            for row in self._rows
        )
        self._own_ids = _index(enumerate(own), _id)
        self._school_ids = _index(((row, roster.cell(row, name)) for row in self._rows for name in _SCHOOL_IDS), _id)
        self._names = _index(((row, self._name(row)) for row in self._rows), _letters)
        joined = ((row, self._name(row) + roster.cell(row, "ID")) for row in self._rows)
        self._quiz_names = _index(joined, _ascii_letters)
        # Moodle's own language names the team's column. Students type into none of those before the grade's.
        group = roster.find("Group")
        places = [group] if group else [] if roster.is_english else range(2, roster.column or 0)
        self._teams = _index(((row, roster.rows[row][place]) for row in self._rows for place in places), _folder_name)

    def _name(self, row: int) -> str:
        roster = self._roster
        if roster.platform == "Canvas":
            return " ".join(roster.rows[row][: roster.find("ID")])
        return roster.cell(row, "Full name") if roster.is_english else roster.rows[row][1]

    def by_canvas_id(self, submission: Submission) -> list[int]:
        return _only(self._own_ids[_id(submission.ids[0])])

    def by_joined_name_and_id(self, submission: Submission) -> list[int]:
        return _only(self._quiz_names[_ascii_letters(submission.name)]) or self.by_canvas_id(submission)

    def by_school_id(self, submission: Submission) -> list[int]:
        return _only({row for each in submission.ids for row in self._school_ids[_id(each)]})

    def by_any_id(self, submission: Submission) -> list[int]:
        name = submission.student
        return _only(self._own_ids[_id(name)] | self._school_ids[_id(name)] | self._names[_letters(name)])

    def by_team_or_participant(self, submission: Submission) -> list[int]:
        """A team's number may be anybody's, so a participant's counts only if the name agrees too."""
        if members := self._teams[_folder_name(submission.name)]:
            return sorted(members)
        rows = _only({row for each in submission.ids for row in self._own_ids[_id(each)]})
        return [row for row in rows if self._may_be_called(row, submission.name)]

    def _may_be_called(self, row: int, name: str) -> bool:
        own = self._name(row)
        hidden = self._roster.rows[row][0].rstrip().rstrip("0123456789")  # "Participant", under blind marking
        if _letters(name).endswith(_letters(hidden)) or (not own and self._roster.find("Group") is None):
            return True
        # Before version 4.1 a team's folder had the name and the number of each member, after the team's name.
        return bool(_letters(own)) and (_letters(own) == _letters(name) or _words(own) <= _words(name))


def _index(cells: Iterable[tuple[int, str]], key: Callable[[str], str]) -> defaultdict[str, set[int]]:
    rows = defaultdict(set)
    for row, cell in cells:
        if key(cell):
            rows[key(cell)].add(row)
    return rows


def _only(rows: set[int]) -> list[int]:
    return list(rows) if len(rows) == 1 else []


def _id(cell: str) -> str:
    """A spreadsheet drops the zeros in front of a number, and may add some behind it."""
    match = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", cell.strip())
    return match[1] if match else _spaced(cell)


def _words(name: str) -> set[str]:
    """Without accents, which some programs drop as they unpack."""
    plain = (
        letter for letter in unicodedata.normalize("NFKD", _folder_name(name)) if not unicodedata.combining(letter)
    )
    return set(re.findall(r"\w+", "".join(plain)))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, _spaced(name)))


def _ascii_letters(name: str) -> str:
    return "".join(filter(str.isascii, _letters(name)))


def _folder_name(name: str) -> str:
    """Without the characters that Moodle leaves out of a file's name."""
    return _spaced(re.sub(r"""[&<>"`|':\\/*?]""", "", name.replace("_", " ")))
