"""Concrete sets of points and concrete functions, in fractions. A number is a point with one entry."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from random import Random

from soundness_oracle import Unsure

Point = tuple[Fraction, ...]

FAR = Fraction(10**9)  # stands for an infinite end where only a corner is needed
SMALL = [Fraction(x) for x in (0, 0, 1, 1, -1, 2, -2, "1/2", "-1/2")]
_COARSE = [Fraction(x) for x in (0, 1, -1, "1/2", 3, -40)]
_FINE = [*_COARSE, *[Fraction(k, 12) for k in range(-48, 49)], *map(Fraction, (7, -7, 40, 10**4, -(10**4), "1/999"))]
_MAX_GRID = 700


def dot(a: Point, b: Point) -> Fraction:
    return sum((x * y for x, y in zip(a, b, strict=True)), Fraction(0))


def moved(start: Point, step: Fraction | int, direction: Point) -> Point:
    return tuple(x + step * v for x, v in zip(start, direction, strict=True))


def between(a: Point, b: Point, share: Fraction) -> Point:
    return moved(a, share, moved(b, -1, a))


def _axis(size: int, place: int) -> Point:
    return tuple(Fraction(k == place) for k in range(size))


def _shares(fine: bool) -> list[Fraction]:
    parts = 60 if fine else 4
    return [Fraction(k, parts) for k in range(parts + 1)]


class Region:
    finite = False  # then `points` lists all of it

    def holds(self, point: Point) -> bool:
        raise NotImplementedError

    def points(self, fine: bool) -> list[Point]:
        raise NotImplementedError


class Convex(Region):
    """Closed, convex and not empty. It is the hull of its `corners`, and its orthogonal `directions` span it."""

    corners: Sequence[Point]
    directions: Sequence[Point]

    def nearest(self, point: Point) -> Point:
        raise NotImplementedError

    def holds(self, point: Point) -> bool:
        return self.nearest(point) == point

    @property
    def finite(self) -> bool:
        return not self.directions

    def along(self, vector: Point) -> Point:
        """The part of the vector that is parallel to the set."""
        part = (Fraction(0),) * len(vector)
        for direction in self.directions:
            part = moved(part, dot(vector, direction) / dot(direction, direction), direction)
        return part


@dataclass(frozen=True)
class Box(Convex):
    sides: tuple[tuple[Fraction | None, Fraction | None], ...]  # None is an infinite end

    @property
    def corners(self) -> list[Point]:
        return list(product(*[(-FAR if a is None else a, FAR if b is None else b) for a, b in self.sides]))

    @property
    def directions(self) -> list[Point]:
        return [_axis(len(self.sides), k) for k, (a, b) in enumerate(self.sides) if a is None or a != b]

    def nearest(self, point: Point) -> Point:
        raised = [x if a is None else max(a, x) for x, (a, _) in zip(point, self.sides, strict=True)]
        return tuple(x if b is None else min(b, x) for x, (_, b) in zip(raised, self.sides, strict=True))

    def points(self, fine: bool) -> list[Point]:
        lines = []
        for a, b in self.sides:
            if a is not None and b is not None:
                line = [a + share * (b - a) for share in _shares(fine)]
            else:
                steps = _FINE if fine else _COARSE
                line = [a + abs(x) if a is not None else b - abs(x) if b is not None else x for x in steps]
            lines.append(list(dict.fromkeys(line)))
        if len(lines) == 1:
            return [(x,) for x in lines[0]]
        random, corners = Random(0), [corner for corner in self.corners if FAR not in map(abs, corner)]
        drawn = [tuple(map(random.choice, lines)) for _ in range(_MAX_GRID if fine else 5)]
        near = list(product(*[line[:6] for line in lines])) if fine else []
        return list(dict.fromkeys([tuple(line[0] for line in lines), *corners, *near, *drawn]))


@dataclass(frozen=True)
class Segment(Convex):
    corners: tuple[Point, Point]

    @property
    def directions(self) -> list[Point]:
        a, b = self.corners
        return [] if a == b else [moved(b, -1, a)]

    def nearest(self, point: Point) -> Point:
        start = self.corners[0]
        for direction in self.directions:
            share = dot(moved(point, -1, start), direction) / dot(direction, direction)
            return moved(start, min(max(share, Fraction(0)), Fraction(1)), direction)
        return start

    def points(self, fine: bool) -> list[Point]:
        return list(dict.fromkeys(between(*self.corners, share) for share in _shares(fine)))


@dataclass(frozen=True)
class Simplex(Convex):
    size: int

    @property
    def corners(self) -> list[Point]:
        return [_axis(self.size, k) for k in range(self.size)]

    @property
    def directions(self) -> list[Point]:
        return [tuple(map(Fraction, [1] * k + [-k] + [0] * (self.size - k - 1))) for k in range(1, self.size)]

    def nearest(self, point: Point) -> Point:
        falling = sorted(point, reverse=True)
        level = max((sum(falling[:count]) - 1) / count for count in range(1, self.size + 1))
        return tuple(max(x - level, Fraction(0)) for x in point)

    def points(self, fine: bool) -> list[Point]:
        centre = (Fraction(1, self.size),) * self.size
        chords = combinations([*self.corners, centre], 2)
        return list(
            dict.fromkeys(between(a, b, share) for a, b in chords for share in _shares(fine)[:: 1 + 1 * (not fine)])
        )


@dataclass(frozen=True)
class Scatter(Region):
    """No points, or two or more. So it is no closed convex set that is not empty."""

    members: tuple[Point, ...]
    finite = True

    def holds(self, point: Point) -> bool:
        return point in self.members

    def points(self, fine: bool) -> list[Point]:
        return list(self.members)


@dataclass(frozen=True)
class Part(Region):
    """The points of a region that pass a test."""

    whole: Region
    passes: Callable[[Point], bool]

    @property
    def finite(self) -> bool:
        return self.whole.finite

    def holds(self, point: Point) -> bool:
        return self.whole.holds(point) and self.passes(point)

    def points(self, fine: bool) -> list[Point]:
        return [point for point in self.whole.points(fine) if self.passes(point)]


def random_point(random: Random, size: int) -> Point:
    return tuple(random.choice(SMALL) for _ in range(size))


def random_region(random: Random, size: int) -> Region:
    a, b = random_point(random, size), random_point(random, size)
    if size < 1:
        return Scatter(())
    box = Box(tuple((min(x, y), max(x, y)) for x, y in zip(a, b, strict=True)))
    scatter = Scatter((a, moved(a, 1, _axis(size, 0)), b))
    kinds = [Segment((a, b)), Segment((a, b)), Segment((a, a)), box, box, Simplex(size), Box(((None, None),) * size)]
    return random.choice([*kinds, scatter, scatter, Scatter(())])


def _determinant(rows: Sequence[Sequence[Fraction]]) -> Fraction:
    if not rows:
        return Fraction(1)
    minors = ([[*row[:k], *row[k + 1 :]] for row in rows[1:]] for k in range(len(rows)))
    return sum(((-1) ** k * rows[0][k] * _determinant(minor) for k, minor in enumerate(minors)), Fraction(0))


def _never_negative(form: Callable[[Point, Point], Fraction], directions: Sequence[Point]) -> bool:
    """Sylvester's criterion for a symmetric form, on the span of the directions."""
    table = [[form(a, b) for b in directions] for a in directions]
    subsets = (each for count in range(len(table)) for each in combinations(range(len(table)), count + 1))
    return all(_determinant([[table[i][j] for j in subset] for i in subset]) >= 0 for subset in subsets)


@dataclass(frozen=True)
class Bowl:
    """`(round * |y|^2 + ridge * dot(axis, y)^2) / 2 + dot(slope, y) + height + kink * |dot(normal, y) - offset|`.

    Whether it is convex, smooth or Lipschitz on a convex set is decided exactly.
    """

    round: Fraction
    ridge: Fraction
    axis: Point
    slope: Point
    height: Fraction
    kink: Fraction
    normal: Point
    offset: Fraction

    def __call__(self, y: Point) -> Fraction:
        return dot(y, self._bent(y)) / 2 + dot(self.slope, y) + self.height + self.kink * abs(self._side(y))

    def __neg__(self) -> Bowl:
        slope = tuple(-x for x in self.slope)
        return Bowl(-self.round, -self.ridge, self.axis, slope, -self.height, -self.kink, self.normal, self.offset)

    def _bent(self, v: Point) -> Point:
        return moved(tuple(self.round * x for x in v), self.ridge * dot(self.axis, v), self.axis)

    def _side(self, y: Point) -> Fraction:
        return dot(self.normal, y) - self.offset

    def kinks(self) -> list[Point]:
        """The point of the kink that is nearest to 0, which a grid would miss."""
        if not (self.kink and any(self.normal)):
            return []
        return [tuple(x * self.offset / dot(self.normal, self.normal) for x in self.normal)]

    def _signs(self, points: Iterable[Point]) -> set[int]:
        """The sides of the kink on which the points lie. 0 is the kink itself."""
        return {(side > 0) - (side < 0) for side in map(self._side, points)} if self.kink and any(self.normal) else {1}

    def _slope_at(self, y: Point, sign: Fraction | int) -> Point:
        return moved(moved(self.slope, 1, self._bent(y)), sign * self.kink, self.normal)

    def gradient(self, y: Point) -> Point | None:
        (sign,) = self._signs([y])
        return self._slope_at(y, sign) if sign else None

    def subgradient(self, y: Point, region: Convex, random: Random) -> Point:
        """One of them, for a function that is convex on the region. It may lean out of the region."""
        (sign,), sides = self._signs([y]), self._signs(region.corners) - {0}
        if not sign:
            sign = random.choice([-1, 1, 1, 0, Fraction(1, 2)]) if self.kink > 0 or not sides else min(sides)
        outside = moved(y, 3, random_point(random, len(y)))
        push = moved(outside, -1, y)
        lean = push if region.nearest(outside) == y else moved(push, -1, region.along(push))
        return moved(self._slope_at(y, sign), 1, lean)

    def is_convex(self, region: Convex, strength: Fraction = Fraction(0), in_1_norm: bool = False) -> bool:
        if self.kink < 0 and self._signs(region.corners) >= {-1, 1}:
            return False
        if not in_1_norm:
            return _never_negative(lambda a, b: dot(a, self._bent(b)) - strength * dot(a, b), region.directions)
        if strength < 0 and not self.is_convex(region):
            raise Unsure
        return strength < 0 or all(
            _never_negative(
                lambda a, b, s=s: dot(a, self._bent(b)) - strength * dot(s, a) * dot(s, b), region.directions
            )
            for s in product([Fraction(1), Fraction(-1)], repeat=len(self.slope))
        )

    def is_differentiable(self, region: Convex) -> bool:
        return self._signs(region.corners) in ({1}, {-1})

    def is_smooth(self, region: Convex, limit: Fraction) -> bool:
        def room(a: Point, b: Point) -> Fraction:
            return limit * abs(limit) * dot(a, b) - dot(self._bent(a), self._bent(b))

        return self.is_differentiable(region) and _never_negative(room, region.directions)

    def is_lipschitz(self, region: Convex, limit: Fraction) -> bool:
        sides = self._signs(region.corners) - {0} or {0}
        slopes = [region.along(self._slope_at(corner, sign)) for corner in region.corners for sign in sides]
        if region.finite or all(dot(slope, slope) <= limit * abs(limit) for slope in slopes):
            return True
        if len(sides) > 1 and (self.round or self.ridge):  # a corner was given the slope of the other side too
            raise Unsure
        return False


def random_bowl(random: Random, size: int) -> Bowl:
    def some(*values: Fraction | int) -> Fraction:
        return Fraction(random.choice(values))

    axis, slope, normal = (random_point(random, size) for _ in range(3))
    bends = (some(0, 1, 1, 2, Fraction(1, 2), -1), some(0, 0, 1, -1)) if random.random() < 0.7 else (some(0), some(0))
    return Bowl(*bends, axis, slope, some(0, 0, 1, -2), some(0, 0, 0, 1, 1, -1), normal, some(0, 0, 1))
