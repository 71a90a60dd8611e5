"""A point as a reader sees it, with runs of entries side by side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from regretproof.logic.printer import number
from regretproof.logic.statement import Point

MAX_SHOWN = 48  # entries of one sequence in a counterexample


def beside(point: Point | None, instance: Sequence[str]) -> Point:
    """The point without the vectors and sets to which the instance gives lines of their own."""
    starts = [re.match(r"([\w']+)(?:\[.*?\])? = ", line) for line in instance]
    names = {start[1] for start in starts if start}
    return {name: value for name, value in (point or {}).items() if name not in names}


def shown(point: Point | None) -> dict[str, str]:
    """Each number, and each run of entries in a row of a sequence, as in {"z[1, 1..2]": "1/2, 0"}."""
    point = point or {}
    values = {name: number(value) for name, value in sorted(point.items()) if not isinstance(value, dict)}
    for name, entries in sorted(point.items()):
        if not isinstance(entries, dict):
            continue
        cells = sorted((index if isinstance(index, tuple) else (index,), value) for index, value in entries.items())
        # Along a run the last index and the place in the list grow together.
        runs = groupby(enumerate(cells[:MAX_SHOWN]), lambda cell: (cell[1][0][:-1], cell[1][0][-1] - cell[0]))
        for _, run in runs:
            indices, numbers = zip(*(cell for _, cell in run), strict=True)
            span = f"..{indices[-1][-1]}" if len(indices) > 1 else ""
            values[f"{name}[{', '.join(map(str, indices[0]))}{span}]"] = ", ".join(map(number, numbers))
        if len(cells) > MAX_SHOWN:
            values[f"{name}[...]"] = f"{len(cells) - MAX_SHOWN} more"
    return values
