"""Points in their several forms: floating, exact, written out, and rounded to be simple."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from regretproof.logic.printer import number
from regretproof.logic.statement import Point
from regretproof.prover.numeric.arrays import to_float
from regretproof.prover.numeric.clauses import DRAFT
from regretproof.prover.numeric.tables import Array, ValueTable

if TYPE_CHECKING:
    from regretproof.prover.numeric.exact import Source

ROUNDING = 1e-14  # the relative error that a float is taken to have
MAX_DESCRIBED = 24  # entries of one sequence
UNROUND = 30  # the least complexity of a number that is no short fraction or decimal
COMMON_DENOMINATOR = 55440  # of the short fractions


@lru_cache(maxsize=4096)
def simplest(value: float, tolerance: float = ROUNDING) -> Fraction:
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


def column_source(
    tables: Mapping[str, ValueTable], column: int, convert: Callable[[float], Fraction] = simplest
) -> Source:
    """The inputs of one point of a batch."""

    def look_up(name: str, indices: tuple[int, ...]) -> Fraction | None:
        table = tables.get(name.rstrip(DRAFT))
        if table is None or len(indices) != len(table.first):
            return None
        sizes = table.data.shape
        places = [index - first for index, first in zip(indices, table.first, strict=True)]
        wrapped = [place % size for place, size in zip(places, sizes, strict=False)]
        value = float(table.data[(*wrapped, column)])
        return convert(value) if math.isfinite(value) and (table.wraps or wrapped == places) else None

    return look_up


def tables_of(point: Point, count: int = 1) -> dict[str, ValueTable]:
    """`count` copies of a point, in floating point."""
    tables = {}
    for name, value in point.items():
        given = value if isinstance(value, dict) else {(): value}
        if given:
            places = np.array([np.atleast_1d(key) for key in given], dtype=int).reshape(len(given), -1)
            table = ValueTable.filled(
                list(zip(places.min(axis=0).tolist(), places.max(axis=0).tolist(), strict=True)), count
            )
            for where, entry in zip(places - table.first, given.values(), strict=True):
                table.data[tuple(where.astype(int))] = to_float(entry)
            tables[name] = table
    return tables


def index_text(key: int | tuple[int, ...]) -> str:
    """As "2" or "2,1"."""
    return ",".join(map(str, key)) if isinstance(key, tuple) else str(key)


def describe(point: Point, most: int = MAX_DESCRIBED) -> str:
    """As `N = 2, A[1] = 1/2, A[2] = 0`, with at most so many entries of each sequence."""
    parts = []
    for name, value in point.items():
        if isinstance(value, dict):
            parts += [f"{name}[{index_text(key)}] = {number(entry)}" for key, entry in list(value.items())[:most]]
            if len(value) > most:
                parts.append(f"and {len(value) - most} more entries of {name}")
        else:
            parts.append(f"{name} = {number(value)}")
    return ", ".join(parts)


def roundings(values: Array) -> Array:
    """Ever finer roundings of each number, along a new first axis: 0, a sign, an integer, a half and so on."""
    unit = 10 ** np.floor(np.log10(np.where(values == 0, 1, abs(values))))
    small = np.where(abs(values) < 1e4, values, np.nan)
    digits = [np.rint(values / unit * 10**k) / 10**k * unit for k in (0, 1, 2, 3, 5, 8)]
    coarse = np.where(unit < 1, np.rint(values), digits[0])
    fractions = [np.rint(small * q) / q for q in (1, 2, 4, 3)]
    return np.array(
        [
            0 * values,
            np.sign(values),
            coarse,
            *fractions,
            *digits,
            np.rint(small * COMMON_DENOMINATOR) / COMMON_DENOMINATOR,
        ]
    )


def complexity(values: Array) -> Array:
    """How hard each number is to read."""
    ladder = roundings(values)
    rung = np.where(
        abs(ladder - values) <= 1e-13 * abs(values), np.arange(len(ladder)).reshape(-1, *[1] * values.ndim), UNROUND
    )
    return np.asarray(rung.min(axis=0) + (values < 0) / 4 + np.nan_to_num(abs(np.log10(abs(values))), posinf=0))
