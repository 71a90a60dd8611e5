"""Maximises a function from few of its values. It is exact for most linear and quadratic ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from regretproof.adversaries.general.domains import Domain
from regretproof.algorithms.checks import Array

_GOLDEN = (math.sqrt(5) - 1) / 2
_SECTIONS = 16
_SKEW = 8
_FAR = 1000  # times its scale, to which an unbounded comparator is stretched
_NUDGE = 1e-6  # of a difference quotient, relative to the domain's size
_NEGLIGIBLE = 1e-6  # relative to the values
_SMALL_STEP = 1e-4  # relative to the domain's size


def best_on_segment(
    value_at: Callable[[Any], float], start: Any, end: Any, sections: int = _SECTIONS, skew: int = 1
) -> tuple[Any, float]:
    """The best point found between these two, and its value. The greater `skew`, the finer it looks near the start."""
    tried: dict[float, float] = {}

    def at(share: float) -> float:
        if share not in tried:
            tried[share] = value_at(start + share * (end - start))
        return tried[share]

    first, middle, last = at(0), at(0.5), at(1)
    bend, slope = 2 * (first + last) - 4 * middle, 4 * middle - 3 * first - last
    top = -slope / (2 * bend) if bend < 0 else 0.25
    probe = top if 0 < top < 1 else 0.25
    if not abs(at(probe) - (first + slope * probe + bend * probe**2)) <= _NEGLIGIBLE * max(map(abs, tried.values())):
        low, high, inner = 0.0, 1.0, _GOLDEN  # it is no parabola
        for _ in range(sections):
            left, right = sorted((inner, low + high - inner))
            low, high, inner = (left, high, right) if at(left**skew) < at(right**skew) else (low, right, left)
    best = max(tried, key=tried.__getitem__)
    return start + best * (end - start), tried[best]


def climbed(value_at: Callable[[Array], float], domain: Domain, start: Array, steps: int) -> Array:
    """First along the ray from the centre. Each further step goes up the slope, or toward a corner."""
    centre = domain.at_levels(np.array(0.0))
    if domain.is_bounded:
        point, value = best_on_segment(value_at, centre, start, _SECTIONS // 4)
    else:
        point, value = best_on_segment(
            value_at, centre, domain.confined(centre + _FAR * (start - centre)), skew=_SKEW, sections=_SECTIONS * 3 // 4
        )
    reach = max(float(abs(domain.at_levels(np.array(1.0))).max()), float(abs(point).max()))
    for _ in range(steps):
        slope = _slope(value_at, point, value, _NUDGE * reach)
        if not 0 < abs(slope).max() < math.inf:
            break
        direction = slope / abs(slope).max()
        corners = [np.where(slope == slope.max(), 1.0, -1.0), np.where(abs(direction) == 1, direction, 0), direction]
        ends = [domain.at_levels(each) for each in (*corners, np.sign(direction))] if domain.is_bounded else []
        ends = [max(ends, key=lambda end: float(np.vdot(slope, end)))] if ends else []
        ends.append(domain.confined(point + 2 * reach * direction))
        rising = [end for end in ends if np.vdot(slope, end - point) > _SMALL_STEP * abs(slope).max() * reach]
        reached = [best_on_segment(value_at, point, end, _SECTIONS // 4) for end in rising]
        better, gained = max(reached, key=lambda pair: pair[1], default=(point, value))
        if not gained > value + _NEGLIGIBLE * abs(value):
            break
        point, value = better, gained
    return np.asarray(point)


def _slope(value_at: Callable[[Array], float], point: Array, value: float, nudge: float) -> Array:
    nudges = nudge * np.eye(point.size).reshape(-1, *point.shape)
    return np.reshape([(value_at(point + each) - value) / nudge for each in nudges], point.shape)
