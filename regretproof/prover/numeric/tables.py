"""The values of one name at a batch of points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Columns = NDArray[np.intp]

MAX_ENTRIES = 20_000_000


class ArrayTooLargeError(ArithmeticError):
    """An array would not fit the limit on memory."""


def check_size(shape: Sequence[float], limit: int = MAX_ENTRIES) -> None:
    if prod(shape) > limit:
        raise ArrayTooLargeError(f"an array may have at most {limit} entries")


@dataclass(frozen=True)
class ValueTable:
    """A number or a sequence, at every point of a batch."""

    data: Array  # one axis for each index, then one for the points
    first: tuple[int, ...] = ()  # the lowest value of each index
    wraps: bool = False  # outside its extent it repeats itself, instead of being unknown
    error: Array | None = None  # a bound on the rounding in `data`, where that is more than one rounding

    @staticmethod
    def filled(extent: Sequence[tuple[int, int]], count: int, value: float = np.nan) -> ValueTable:
        shape = [*(max(last - first + 1, 1) for first, last in extent), count]
        check_size(shape)
        return ValueTable(np.full(shape, value), tuple(first for first, _ in extent))

    @property
    def extent(self) -> list[tuple[int, int]]:
        return [(first, first + size - 1) for first, size in zip(self.first, self.data.shape, strict=False)]

    def grid(self) -> list[Array]:
        """Indices that read every entry, in the shape of `data`."""
        return [axis[..., None] for axis in np.ix_(*[np.arange(first, last + 1.0) for first, last in self.extent])]

    def columns(self, chosen: Columns) -> ValueTable:
        error = None if self.error is None else self.error.take(chosen, axis=-1)
        return replace(self, data=self.data.take(chosen, axis=-1), error=error)

    def _rows(self, indices: Sequence[Array]) -> tuple[Columns, Any]:
        """Where the entries lie once the index axes are flattened, and which of them exist."""
        rows: Any = np.zeros(1)
        inside: Any = True
        for index, first, size in zip(indices, self.first, self.data.shape, strict=False):
            place = (index - first) % size if self.wraps else index - first
            if not (place.min() >= 0 and place.max() < size):
                known = (place >= 0) & (place < size)
                place, inside = np.where(known, place, 0), inside & known
            rows = rows * size + place
        return rows.astype(np.intp), inside

    def read(self, indices: Sequence[Array]) -> Array:
        if len(indices) != len(self.first):
            return np.full(1, np.nan)
        if not indices:
            return self.data
        rows, inside = self._rows(indices)
        count = self.data.shape[-1]
        if rows.shape[-1] == 1:
            check_size([rows.size, count])
            found = self.data.reshape(-1, count).take(rows[..., 0], axis=0)
        else:
            found = self.data.take(rows * count + np.arange(count))
        return found if inside is True else np.where(inside, found, np.nan)

    def write(self, indices: Sequence[Array], values: Array, where: Mask, combine: np.ufunc | None = None) -> None:
        """Store `values` in place; with `combine`, merge them into what is there."""
        rows, inside = self._rows(indices)
        count = self.data.shape[-1]
        places, values, where = np.broadcast_arrays(rows * count + np.arange(count), values, where & inside)
        if combine is None:
            self.data.put(places[where], values[where])
        else:
            combine.at(self.data.reshape(-1), places[where], values[where])
