"""Concrete convex sets: boxes, slanted segments and simplices."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from regretproof.logic.terms import ONE, TRUE, ZERO, Term
from regretproof.prover.instances.building import clamped, inner, make, total
from regretproof.prover.instances.narrowing import OutOfReachError

_MAX_PROJECTED = 6  # entries of a point that is projected on a simplex

Entries = Sequence[Term]  # of a point. A number has one


class LineStretch(NamedTuple):
    """It is closed, and an end that is None is infinite."""

    low: Term | None
    high: Term | None

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low is self.high

    @property
    def ends(self) -> list[Term]:
        """The finite ones."""
        return [end for end in self if end is not None]

    @property
    def is_bounded(self) -> bool:
        return len(self.ends) == 2

    def holds(self, value: Term) -> Term:
        if self.is_point:
            return make("=", value, self.ends[0])
        above = TRUE if self.low is None else make("<=", self.low, value)
        return make("and", above, TRUE if self.high is None else make("<=", value, self.high))


class Chart(NamedTuple):
    """A set as the affine image of variables. The interval of each may depend on those before it, and is not empty."""

    variables: tuple[Term, ...]
    intervals: tuple[LineStretch, ...]
    point: Entries

    def holds(self) -> Term:
        """That each variable lies in its interval."""
        return make("and", *map(LineStretch.holds, self.intervals, self.variables))


class ConvexShape(ABC):
    @abstractmethod
    def chart(self, new_variable: Callable[[], Term]) -> Chart: ...

    @abstractmethod
    def holds(self, point: Entries) -> Term: ...

    @abstractmethod
    def nearest(self, point: Entries) -> Entries: ...


@dataclass(frozen=True)
class BoxShape(ConvexShape):
    sides: tuple[LineStretch, ...]

    def chart(self, new_variable: Callable[[], Term]) -> Chart:
        point = [side.ends[0] if side.is_point else new_variable() for side in self.sides]
        varying = [(entry, side) for entry, side in zip(point, self.sides, strict=True) if not side.is_point]
        return Chart(tuple(entry for entry, _ in varying), tuple(side for _, side in varying), point)

    def holds(self, point: Entries) -> Term:
        return make("and", *[side.holds(entry) for entry, side in zip(point, self.sides, strict=True)])

    def nearest(self, point: Entries) -> Entries:
        return [clamped(entry, *side) for entry, side in zip(point, self.sides, strict=True)]


@dataclass(frozen=True)
class SlantedShape(ConvexShape):
    """The multiples of (1, 2, ..., size) by the numbers of an interval."""

    side: LineStretch
    size: int

    def at(self, multiple: Term) -> Entries:
        return [make("*", place + 1, multiple) for place in range(self.size)]

    def chart(self, new_variable: Callable[[], Term]) -> Chart:
        variable = new_variable()
        return Chart((variable,), (self.side,), self.at(variable))

    def holds(self, point: Entries) -> Term:
        on_the_line = [make("=", a, b) for a, b in zip(point, self.at(point[0]), strict=True)]
        return make("and", self.side.holds(point[0]), *on_the_line)

    def nearest(self, point: Entries) -> Entries:
        direction = self.at(ONE)
        return self.at(clamped(make("/", inner(point, direction), inner(direction, direction)), *self.side))


@dataclass(frozen=True)
class SimplexShape(ConvexShape):
    size: int

    def chart(self, new_variable: Callable[[], Term]) -> Chart:
        variables = tuple(new_variable() for _ in range(self.size - 1))
        left = [make("-", ONE, total(variables[:count])) for count in range(self.size)]
        return Chart(variables, tuple(LineStretch(ZERO, each) for each in left[:-1]), [*variables, left[-1]])

    def holds(self, point: Entries) -> Term:
        last = make("=", point[-1], make("-", ONE, total(point[:-1])))
        room = [make("<=", entry, make("-", ONE, total(point[:place]))) for place, entry in enumerate(point[:-1])]
        return make("and", *[make(">=", entry, 0) for entry in point[:-1]], *room, last)

    def nearest(self, point: Entries) -> Entries:
        """Lower every entry by the least amount at which the positive parts add up to at most 1."""
        if self.size > _MAX_PROJECTED:
            raise OutOfReachError("the simplex has too many faces")
        subsets = [each for count in range(1, self.size + 1) for each in combinations(point, count)]
        shift = make("max", *[make("/", make("-", total(each), 1), len(each)) for each in subsets])
        return [make("max", 0, make("-", entry, shift)) for entry in point]
