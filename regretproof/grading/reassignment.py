"""Where the staff say that an answer stands, if it was not found there."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from regretproof.errors import InputError

LineRanges = tuple[tuple[int, int], ...]  # from 1, with both ends

_RANGE = re.compile(r"(\d{1,7})(?:(?:-|–|\.\.|to)(\d{1,7}))?")


@dataclass(frozen=True)
class Reassignment:
    submission: str  # the digest of all the files. It lapses if other work is handed in
    path: str  # empty if no file answers the question
    lines: LineRanges = ()  # none for the whole file


def read_ranges(text: str, line_count: int) -> LineRanges:
    """Such as `13-24, 30`."""
    numbers = set[int]()
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*(-|–|\.\.|to)\s*", r"\1", text))):
        if not (found := _RANGE.fullmatch(part)):
            raise InputError(f"{part!r} is no range of lines; write them as 13-24, 30")
        first, last = int(found[1]), int(found[2] or found[1])
        if not 1 <= first <= last <= line_count:
            raise InputError(f"{part} is not within the file, whose lines are 1-{line_count}")
        numbers.update(range(first, last + 1))
    return as_ranges(numbers)


def as_ranges(numbers: Iterable[int]) -> LineRanges:
    runs = [list(run) for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])]
    return tuple((run[0][1], run[-1][1]) for run in runs)


def written_ranges(ranges: LineRanges) -> str:
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)


def line_numbers(ranges: LineRanges) -> set[int]:
    return {number for first, last in ranges for number in range(first, last + 1)}
