"""The values of the names in one model. Each is drawn when it is first read, and may be set."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any

from soundness_oracle import REALS, Unsure, Value

from regretproof.logic.terms import Term
from soundness_wide.chance import HEAVY, Space
from soundness_wide.geometry import SMALL, Bowl, Region, random_bowl, random_region

Indices = tuple[int, ...]

INTEGERS = [-1, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3]
DIMENSIONS = [0, 1, 1, 1, 2, 2, 2, 2, 2, 3]  # of the name d
ROW_INDICES = range(4)
# Which dice an entry with first index t depends on.
_HABITS: list[Callable[[tuple[int, ...], int], tuple[int, ...]]] = [
    lambda throw, t: throw,
    lambda throw, t: throw,
    lambda throw, t: throw[:1],
    lambda throw, t: throw[1:2],
    lambda throw, t: throw[max(t - 1, 0) : max(t, 0)],
    lambda throw, t: throw[: max(t, 0)],
    lambda throw, t: throw[: max(t - 1, 0)],
]


@dataclass(frozen=True)
class Function:
    """A bowl in each dimension. The entries of several arguments make one point."""

    seed: int

    def bowl(self, size: int) -> Bowl:
        if (self.seed, size) not in _BOWLS:
            _BOWLS[self.seed, size] = random_bowl(Random(self.seed), size)
        return _BOWLS[self.seed, size]

    def __call__(self, *points: Any) -> Value:
        entries = [x for point in points for x in getattr(point, "entries", [point])]
        if not all(isinstance(x, Fraction) for x in entries):
            raise Unsure
        return self.bowl(len(entries))(tuple(entries))


_BOWLS: dict[tuple[int, int], Bowl] = {}
FUNCTIONS = 2_000


class Inputs:
    """A random name and a constant of the same spelling are two names."""

    def __init__(self, random: Random | None, space: Space) -> None:
        self.random, self.space = random, space
        self.values: dict[tuple[str, str, Indices, int | None], Any] = {}
        self.prefers_first = random is None or random.random() < 0.5  # among the points at which an extreme is met
        self._positive = random is not None and random.random() < 0.3
        self._drawn: dict[Hashable, Any] = {}
        self.ranks: dict[str, int] = {}

    def __str__(self) -> str:
        shown = [
            f"{name}{list(indices) or ''}{'' if outcome is None else f'@{outcome}'} = {value}"
            for (_, name, indices, outcome), value in self.values.items()
        ]
        chances = [f"{throw}: {chance}" for throw, chance in zip(self.space.throws, self.space.chances, strict=True)]
        return f"{'; '.join(chances)}; {', '.join(shown)}"

    def slot(self, name: Term, indices: Indices, outcome: int) -> tuple[str, str, Indices, int | None]:
        kind = name.op if name.op in ("fn", "region", "set") else "number"
        return kind, name.name, indices, outcome if name.drawn else None

    def set(self, name: Term, indices: Indices, outcome: int, value: object) -> None:
        self.values[self.slot(name, indices, outcome)] = value

    def _get(self, name: Term, indices: Indices, outcome: int, draw: Callable[[Random], Any]) -> Any:
        slot = self.slot(name, indices, outcome)
        if slot not in self.values:
            habit = self._once(("habit", name.name), lambda random: random.choice(_HABITS))
            seen = habit(self.space.throws[outcome], indices[0] if indices else 1) if name.drawn else None
            self.values[slot] = self._once((*slot[:3], seen), draw)
            if name.drawn and outcome in self.space.rare and slot[0] == "number" and not name.integer:
                self.values[slot] *= self._once(("weight", name.name), lambda random: random.choice([1, *HEAVY]))
        return self.values[slot]

    def _once(self, key: Hashable, draw: Callable[[Random], Any]) -> Any:
        if key not in self._drawn:
            if self.random is None:
                raise Unsure
            self._drawn[key] = draw(self.random)
        return self._drawn[key]

    def number(self, name: Term, indices: Indices, outcome: int) -> Value:
        def draw(random: Random) -> Fraction:
            if name.op == "set":
                return Fraction(random.random() < 0.6)
            if name.integer:
                return Fraction(random.choice(DIMENSIONS if name.name == "d" else INTEGERS))
            value = random.choice(REALS if random.random() < 0.3 else SMALL)
            return abs(value) if self._positive else value

        return self._get(name, indices, outcome, draw)

    def function(self, name: Term, indices: Indices, outcome: int) -> Any:
        return self._get(name, indices, outcome, lambda random: Function(random.randrange(FUNCTIONS)))

    def region(self, name: Term, indices: Indices, outcome: int, size: int) -> Region:
        return self._get(name, (*indices, size), outcome, lambda random: random_region(random, size))

    def row_keys(self, name: Term, indices: Indices) -> list[Indices]:
        """A row is judged by a few entries, and by all of its entries that have been read or set so far."""
        read = {
            key for _, other, key, _ in self.values if other == name.name and key and key[: len(indices)] == indices
        }
        missing = max(self.ranks.get(name.name, 0) - len(indices), 1)
        return sorted(read | {(*indices, *rest) for rest in product(ROW_INDICES, repeat=missing)})

    def note_ranks(self, names: list[Term]) -> None:
        """A row does not say how many indices are left off."""
        for name in names:
            if name.op in ("at", "vec", "row"):
                self.ranks[name.name] = max(len(name.indices) + (name.op != "at"), self.ranks.get(name.name, 0))

    def row(self, name: Term, indices: Indices, outcome: int) -> Hashable:
        entries = tuple(self.number(name, key, outcome) for key in self.row_keys(name, indices))
        if not all(isinstance(entry, Fraction) for entry in entries):
            raise Unsure
        return entries
