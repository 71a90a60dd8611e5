"""A game as a table with a row for each round: whole, or cut down to what a person can read."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array

TERMINAL, PAGE = (12, 3), (20, 4)  # how many rounds are listed there, and how many entries of a row of fractions
MAX_POINTS = 200  # of a curve that is stored for a plot

_OPENING, _SPREAD = 4, 3  # of the listed rounds, at most one in so many opens the game, or is evenly spread
_AROUND_A_MARK = (0, -1, 1)
_INTEGERS_PER_FRACTION = 3  # so many take the same room


@dataclass(frozen=True)
class GameColumn:
    label: str
    values: Array  # a round's number or row; the last rounds may be missing, if the game broke off
    group: str = ""  # whose it is, as a heading above the label


@dataclass(frozen=True)
class Scoresheet:
    columns: Sequence[GameColumn]
    curves: Mapping[str, Array] = field(default_factory=dict)  # scores after each round, by their labels
    tracks: Mapping[str, Array] = field(default_factory=dict)  # one entry of each side's prediction, likewise
    marks: Mapping[int, str] = field(default_factory=dict)  # what happens in a round, counted from 1
    lead: str = ""  # the one thing to see, in a sentence
    remarks: Sequence[str] = ()  # that explain the columns
    focus: Sequence[int] = ()  # the positions in a row that matter most, first the one that matters most

    @property
    def rounds(self) -> int:
        return max([*(len(column.values) for column in self.columns), *self.marks], default=0)

    def abridged(self, most_rounds: int, most_entries: int) -> dict[str, Any]:
        """As plain JSON, which an outcome stores and `table_lines` and the pages show."""
        listed = self._listed(most_rounds)
        kept = [self._kept(column, most_entries) for column in self.columns]
        cut = {
            (_width(each), places): None
            for each, places in zip(self.columns, kept, strict=True)
            if len(places) < _width(each)
        }
        remarks = [
            f"Of a row's {width} entries, those at {_and(places)} are shown, counted from 0." for width, places in cut
        ]
        cells = [_cells(column.values, listed, places) for column, places in zip(self.columns, kept, strict=True)]
        length = max(map(len, (*self.curves.values(), *self.tracks.values())), default=0)
        spread = np.linspace(0, length - 1, min(length, MAX_POINTS)).astype(int)
        at = np.union1d(spread, [t - 1 for t in self.marks if t <= length]).astype(int)
        return {
            "rounds": self.rounds,
            "columns": ["round", *(column.label for column in self.columns)],
            "groups": ["", *(column.group for column in self.columns)],
            "rows": [[str(t), *row] for t, *row in zip(listed, *cells, strict=True)],
            "marks": {str(t): what for t, what in self.marks.items()},
            "lead": self.lead,
            "remarks": [*self.remarks, *remarks],
            "at": (at + 1).tolist(),
            "curves": {label: values[at[at < len(values)]].tolist() for label, values in self.curves.items()},
            "tracks": {label: values[at[at < len(values)]].tolist() for label, values in self.tracks.items()},
        }

    def csv(self) -> str:
        """Every round and every entry, with all its digits."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        headings = ["round"]
        for column in self.columns:
            name = f"{column.group} {column.label}".strip()
            headings += [f"{name} at {place}" for place in range(_width(column))] if column.values.ndim > 1 else [name]
        writer.writerow([*headings, "remark"])
        for t in range(self.rounds):
            rows = (
                np.ravel(each.values[t]).tolist() if t < len(each.values) else [""] * _width(each)
                for each in self.columns
            )
            writer.writerow([t + 1, *(entry for row in rows for entry in row), self.marks.get(t + 1, "")])
        return text.getvalue()

    def _listed(self, most: int) -> list[int]:
        """The marked rounds with their neighbours, the first few and the last; then some that are evenly spread."""
        if self.rounds <= most:
            return list(range(1, self.rounds + 1))
        wanted = [t + step for step in _AROUND_A_MARK for t in self.marks] + [
            self.rounds,
            *range(1, most // _OPENING + 1),
        ]
        listed = [t for t in dict.fromkeys(wanted) if 1 <= t <= self.rounds][:most]
        others = np.setdiff1d(np.arange(1, self.rounds + 1), listed)
        room = min(most - len(listed), most // _SPREAD)
        return sorted([*listed, *(int(part[len(part) // 2]) for part in np.array_split(others, room or 1)[:room])])

    def _kept(self, column: GameColumn, most: int) -> tuple[int, ...]:
        """Rows of one length keep the same positions, so that they can be compared."""
        width = _width(column)
        if all(_is_whole(each.values) for each in self.columns if _width(each) == width):
            most *= _INTEGERS_PER_FRACTION
        places = dict.fromkeys([*(place for place in self.focus if place < width), *range(min(width, most))])
        return tuple(sorted(list(places)[:most]))


def _width(column: GameColumn) -> int:
    return int(np.prod(column.values.shape[1:]))


def _is_whole(values: Array) -> bool:
    return values.dtype.kind in "iub"


def _and(places: Sequence[int]) -> str:
    if places[-1] - places[0] == len(places) - 1:
        return f"{places[0]} to {places[-1]}"
    return f"{', '.join(map(str, places[:-1]))} and {places[-1]}"


def _cells(values: Array, listed: Sequence[int], places: Sequence[int]) -> list[str]:
    """Entries are padded to one width, so that they line up in a fixed-width font."""
    rows = [
        [number(each) for each in np.ravel(values[t - 1])[list(places)]] if t <= len(values) else [] for t in listed
    ]
    widths = [max(map(len, entries)) for entries in zip(*filter(None, rows), strict=True)]
    return [" ".join(map(str.rjust, row, widths)) for row in rows]


def number(value: Any, digits: int = 4) -> str:
    is_exact = abs(value) < 10**9 and value == int(value)
    return str(int(value)) if is_exact else f"{value:.{digits}g}"


def table_lines(sheet: Mapping[str, Any]) -> Iterator[str]:
    """An abridged scoresheet as text."""
    groups = [
        group if group != before else "" for before, group in zip(["", *sheet["groups"]], sheet["groups"], strict=False)
    ]
    headings = [groups, sheet["columns"]] if any(groups) else [sheet["columns"]]
    widths = [max(map(len, cells)) for cells in zip(*headings, *sheet["rows"], strict=True)]
    gaps = [
        " | " if before != group else "  " for before, group in zip(sheet["groups"], sheet["groups"][1:], strict=False)
    ]

    def line(cells: Sequence[str], align: Any = str.rjust, mark: str = "") -> str:
        padded = map(align, cells, widths)
        text = "".join(gap + cell for gap, cell in zip(["", *gaps], padded, strict=True))
        return f"{text}  <- {mark}" if mark else text.rstrip()

    if sheet["lead"]:
        yield sheet["lead"]
    if any(groups):
        yield line(groups, str.ljust)
    yield line(sheet["columns"])
    previous = 0
    for row in sheet["rows"]:
        if int(row[0]) > previous + 1:
            yield "...".rjust(widths[0])
        previous = int(row[0])
        yield line(row, mark=sheet["marks"].get(row[0], ""))
    yield from sheet["remarks"]
