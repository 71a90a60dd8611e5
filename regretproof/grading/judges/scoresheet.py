"""A game cut down to what a feedback page shows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array

MAX_ROUNDS = 12
MAX_ENTRIES = 16
MAX_POINTS = 200


def scoresheet(columns: Mapping[str, Array | list[Any]], curves: Mapping[str, Array]) -> dict[str, Any]:
    """The first and last rounds of each column as a table, and each curve thinned for a plot."""
    rounds = min(map(len, columns.values()), default=0)
    listed = sorted({*range(min(rounds, MAX_ROUNDS - 2)), *range(max(rounds - 2, 0), rounds)})
    length = min(map(len, curves.values()), default=0)
    at = np.unique(np.linspace(0, length - 1, min(length, MAX_POINTS)).astype(int))
    return {
        "rounds": rounds,
        "columns": ["round", *columns],
        "rows": [[str(t + 1), *(_cell(column[t]) for column in columns.values())] for t in listed],
        "at": (at + 1).tolist(),
        "curves": {label: values[at].tolist() for label, values in curves.items()},
        "witness": "",
    }


def _cell(value: Any) -> str:
    entries = np.atleast_1d(value)
    return " ".join(f"{entry + 0:.4g}" for entry in entries[:MAX_ENTRIES].tolist()) + " ..." * (
        len(entries) > MAX_ENTRIES
    )
