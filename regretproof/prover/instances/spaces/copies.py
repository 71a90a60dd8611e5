"""A random name as constants, one for each cell of outcomes on which it is tied. This file is trusted."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from regretproof.logic.operators import NUMBER
from regretproof.logic.terms import SortError, Term, app, conjunction, fresh, num, var
from regretproof.prover.instances.spaces.space import FiniteSpace, Key, Layout, Partition, merged

MARK = "%"  # between a name and the number of its copy. No user's name has it


class Copy(NamedTuple):
    """The entries under a key, but for those under a longer one, at some outcomes."""

    key: Key
    outcomes: tuple[int, ...]


def is_within(key: Key, outer: Key) -> bool:
    return key[0] == outer[0] and key[1][: len(outer[1])] == outer[1]


class Copies:
    """Each entry belongs to the longest key that holds it, and obeys the ties of all that do."""

    def __init__(self, space: FiniteSpace, layout: Layout) -> None:
        self._ties, self.pins, self._finest = layout.ties, layout.pins, tuple(space.outcomes)
        self._keys: dict[str, list[tuple[int, ...]]] = {}
        for name, indices in dict.fromkeys([*[key for key, _ in layout.ties], *layout.pins]):
            self._keys.setdefault(name, []).append(indices)
        self._partitions: dict[Key, Partition] = {}
        self._names: dict[tuple[Key, int], str] = {}
        self.meanings: dict[str, Copy] = {}

    def keys(self, name: str) -> list[tuple[int, ...]]:
        """The indices of the name's keys, shortest first."""
        return sorted({(), *self._keys.get(name, [])}, key=lambda indices: (len(indices), indices))

    def at(self, named: Term, outcome: int) -> Term:
        """A random name, whose indices are constants already, at one outcome."""
        indices, keys = named.indices, self.keys(named.name)
        if named.op == "vec" and len(keys[-1]) > len(indices):
            coordinate = var(fresh("i", named.free), integer=True)
            entry = self.at(Term("at", (*indices, coordinate), named.name, drawn=True), outcome)
            return app("vector", coordinate, app("span", 1, named.args[-1]), entry)
        if len(keys[-1]) > len(indices):
            raise SortError(f"{named} has too few indices")
        result = self._copy(named, (), outcome)
        for key in keys[1:]:
            pairs = list(zip(indices, map(num, key), strict=False))
            if all(index is wanted or index.op != "num" for index, wanted in pairs):
                condition = [app("=", index, wanted) for index, wanted in pairs if index is not wanted]
                copy = self._copy(named, key, outcome)
                result = app("if", conjunction(condition), copy, result) if condition else copy
        return result

    def row_at(self, row: Term, outcome: int) -> tuple[object, ...]:
        """A label that two outcomes share only if all the row's entries agree at them."""
        if any(index.op != "num" for index in row.indices):
            own: Key = row.name, ()
        else:
            own = row.name, tuple(int(index.value) for index in row.indices)
        keys = [(row.name, indices) for indices in self.keys(row.name)]
        holder = [key for key in keys if is_within(own, key)][-1]
        inside = [holder, *[key for key in keys if is_within(key, own)]]
        pins = self.pins
        return row, *[pins[key][outcome] if key in pins else self._partition(key)[outcome] for key in inside]

    def _partition(self, key: Key) -> Partition:
        if key not in self._partitions:
            ties = [parts for outer, parts in self._ties if is_within(key, outer)]
            self._partitions[key] = reduce(merged, ties, self._finest)
        return self._partitions[key]

    def _copy(self, named: Term, indices: tuple[int, ...], outcome: int) -> Term:
        key = named.name, indices
        if key in self.pins:
            value = self.pins[key][outcome]
            if named.sort is not NUMBER or (named.integer and not value.integer):
                raise SortError(f"{named} cannot be {value}")
            return value
        parts = self._partition(key)
        if (key, parts[outcome]) not in self._names:
            name = self._names[key, parts[outcome]] = f"{named.name}{MARK}{len(self._names) + 1}"
            self.meanings[name] = Copy(key, tuple(each for each in self._finest if parts[each] == parts[outcome]))
        rest = named.args[len(indices) :]
        op = "var" if named.op == "at" and not rest else named.op
        return Term(op, rest, self._names[key, parts[outcome]], integer=named.integer)
