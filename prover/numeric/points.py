"""From a point in floating point to a simple exact one."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

from prover.numeric.exact import Source
from prover.numeric.plan import DRAFT
from prover.numeric.tables import Table


@lru_cache(maxsize=4096)
def simplest(value: float, tolerance: float = 1e-14) -> Fraction:
    """A short fraction or decimal within a relative `tolerance` of `value`."""
    exact = Fraction(value)
    if abs(value) < 1000 and value == int(value):
        return exact
    room = abs(value) * tolerance
    decimal = next((text for d in range(17) if abs(float(text := f"{value:.{d}e}") - value) <= room), repr(value))
    for limit in (1, 2, 4, 12, 100, 1000):
        near = exact.limit_denominator(limit)
        if abs(near - exact) <= room:
            return min(near, Fraction(decimal), key=lambda q: (q.denominator, len(str(q).rstrip("0"))))
    return Fraction(decimal)


def column_source(tables: Mapping[str, Table], column: int, convert: Callable[[float], Fraction] = simplest) -> Source:
    """The inputs of one point of a batch."""

    def look_up(name: str, indices: tuple[int, ...]) -> Fraction | None:
        table = tables.get(name.removesuffix(DRAFT))
        if table is None or len(indices) != len(table.first):
            return None
        sizes = table.data.shape
        places = [index - first for index, first in zip(indices, table.first, strict=True)]
        wrapped = [place % size for place, size in zip(places, sizes, strict=False)]
        value = float(table.data[(*wrapped, column)])
        return convert(value) if math.isfinite(value) and (table.wraps or wrapped == places) else None

    return look_up
