"""Where to draw what uses what: a layered (Sugiyama) layout, with each lemma to the left of its users.

Theorems that no chain of uses joins are drawn apart. A line that skips a column has a lane of its own there, which
all the lines from one lemma share, so none runs behind a name.
"""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

# In pixels, for 12-pixel monospaced text.
_LETTER_WIDTH, _LINE_HEIGHT = 7.3, 13
_SIDE_PADDING, _END_PADDING = 26, 7  # both sides together. The left one holds the sign of the status
_COLUMN_GAP, _ROW_GAP, _LANE_HEIGHT, _MARGIN = 30, 6, 1, 3
_LINE_LETTERS = 11  # a longer id is broken at its hyphens, or a long chain of lemmas would be wider than the page
_SWEEPS = 12

Uses = Mapping[str, Sequence[str]]  # for each theorem, its lemmas


class GraphBox(NamedTuple):
    key: str
    x: int
    y: int  # of its middle
    width: int
    height: int
    lines: tuple[str, ...]


class GraphArrow(NamedTuple):
    lemma: str
    user: str
    path: str  # in SVG's syntax


@dataclass(frozen=True)
class UseGraph:
    boxes: tuple[GraphBox, ...]
    arrows: tuple[GraphArrow, ...]
    width: int
    height: int


class _Slot(NamedTuple):
    """A theorem's box, or the lane of its lines in a later column."""

    key: str
    column: int


def use_graphs(uses: Uses, labels: Mapping[str, str]) -> list[UseGraph]:
    """One for each connected group, the largest first. A theorem with no lemma and no user is in none."""
    groups = sorted(_groups(uses), key=len, reverse=True)
    return [_GraphLayout({key: uses[key] for key in group}, labels).graph() for group in groups if len(group) > 1]


def _groups(uses: Uses) -> Iterator[list[str]]:
    neighbours = {key: list(lemmas) for key, lemmas in uses.items()}
    for user, lemmas in uses.items():
        for lemma in lemmas:
            neighbours[lemma].append(user)
    seen: set[str] = set()
    for start in uses:
        if start not in seen:
            group = [start]
            for key in group:
                group += [other for other in dict.fromkeys(neighbours[key]) if other not in group]
            seen.update(group)
            yield group


def _columns(uses: Uses) -> dict[str, int]:
    """Each right of its lemmas, and then moved up to its users if that shortens more lines than it stretches."""
    order, column = list(TopologicalSorter(uses).static_order()), dict[str, int]()
    for key in order:
        column[key] = max((column[lemma] + 1 for lemma in uses[key]), default=0)
    for key in reversed(order):
        users = [user for user in uses if key in uses[user]]
        if len(users) > len(uses[key]):
            column[key] = min(column[user] for user in users) - 1
    return column


class _GraphLayout:
    def __init__(self, uses: Uses, labels: Mapping[str, str]) -> None:
        self._column = column = _columns(uses)
        self._lines = {key: tuple(textwrap.wrap(labels[key], _LINE_LETTERS, break_long_words=False)) for key in uses}
        self._width = {key: round(max(map(len, self._lines[key])) * _LETTER_WIDTH + _SIDE_PADDING) for key in uses}
        self._routes = [
            [*[_Slot(lemma, place) for place in range(column[lemma], column[user])], _Slot(user, column[user])]
            for user in uses
            for lemma in uses[user]
        ]
        self._neighbours: defaultdict[_Slot, list[_Slot]] = defaultdict(list)
        self._links = list(dict.fromkeys(link for route in self._routes for link in pairwise(route)))
        for left, right in self._links:
            self._neighbours[left].append(right)
            self._neighbours[right].append(left)
        places = range(max(column.values()) + 1)
        self._stacks = [[slot for slot in self._neighbours if slot.column == place] for place in places]

    def _is_box(self, slot: _Slot) -> bool:
        return self._column[slot.key] == slot.column

    def _height(self, slot: _Slot) -> int:
        return len(self._lines[slot.key]) * _LINE_HEIGHT + _END_PADDING if self._is_box(slot) else _LANE_HEIGHT

    def _stacked(self, wanted: Mapping[_Slot, float]) -> dict[_Slot, float]:
        """The heights nearest to the wanted ones, in least squares, at which no two slots overlap."""
        stack = sorted(wanted, key=wanted.__getitem__)
        pitches = np.array([self._height(slot) + _ROW_GAP for slot in stack])
        packed = pitches.cumsum() - pitches / 2
        slack = _nearest_rising([wanted[slot] for slot in stack] - packed)
        return dict(zip(stack, packed + slack, strict=True))

    def _crossings(self, y: Mapping[_Slot, float]) -> int:
        column, left, right = np.array([(a.column, y[a], y[b]) for a, b in self._links]).T
        return int(((column[:, None] == column) & (left[:, None] < left) & (right[:, None] > right)).sum())

    def _levels(self) -> dict[_Slot, float]:
        """The barycentre method: sweep to and fro, moving each slot to the mean of its neighbours. Keep the best."""
        y, tries = dict[_Slot, float](), []
        for stack in self._stacks:
            y |= self._stacked(dict.fromkeys(stack, 0))
        for sweep in range(_SWEEPS):
            direction = -1 if sweep % 2 else 1
            for stack in self._stacks[::direction]:
                wanted = {}
                for slot in stack:
                    behind = [other for other in self._neighbours[slot] if other.column == slot.column - direction]
                    wanted[slot] = fmean(y[other] for other in behind or self._neighbours[slot])
                y |= self._stacked(wanted)
            tries.append(dict(y))
        best = min(tries, key=self._crossings)
        top = min(best[slot] - self._height(slot) / 2 for slot in best) - _MARGIN
        return {slot: height - top for slot, height in best.items()}

    def graph(self) -> UseGraph:
        y = {slot: round(height) for slot, height in self._levels().items()}
        widths = [max((self._width[s.key] for s in stack if self._is_box(s)), default=0) for stack in self._stacks]
        starts = list(accumulate((width + _COLUMN_GAP for width in widths), initial=_MARGIN))

        def arrow(route: list[_Slot]) -> GraphArrow:
            first = route[0]
            path = f"M{starts[first.column] + self._width[first.key]} {y[first]}"
            for left, right in pairwise(route):
                end = starts[right.column]
                middle = end - _COLUMN_GAP // 2
                path += f"H{end - _COLUMN_GAP}C{middle} {y[left]} {middle} {y[right]} {end - _MARGIN} {y[right]}"
            return GraphArrow(first.key, route[-1].key, f"{path}h{_MARGIN}")

        boxes = [
            GraphBox(
                slot.key, starts[slot.column], y[slot], self._width[slot.key], self._height(slot), self._lines[slot.key]
            )
            for slot in filter(self._is_box, y)
        ]
        size = starts[-1] - _COLUMN_GAP + _MARGIN, max(y[slot] + self._height(slot) // 2 for slot in y) + _MARGIN
        return UseGraph(tuple(boxes), tuple(map(arrow, self._routes)), *size)


def _nearest_rising(values: Iterable[float]) -> list[float]:
    """Isotonic regression, by pooling adjacent violators. SciPy's takes longer to import than the page to lay out."""
    pools: list[tuple[float, int]] = []  # the mean and the size of each
    for value in values:
        mean, size = value, 1
        while pools and pools[-1][0] > mean:
            other, count = pools.pop()
            mean, size = (mean * size + other * count) / (size + count), size + count
        pools.append((mean, size))
    return [mean for mean, size in pools for _ in range(size)]
