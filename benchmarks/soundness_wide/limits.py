"""Derivatives, integrals and series by numerical methods. Each is a ball, or None if it clearly does not exist.

The radii are estimates, and generous ones. A case that is not clear either way is `Unsure`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from flint import arb
from soundness_oracle import Unsure, Value, ball

Curve = Callable[[Fraction], Value]

_STEPS = (Fraction(1, 2**50), Fraction(1, 2**115))  # of a derivative, and of one inside it
_SLACK = 2**20
_NODES, _SPACING = 26, 1 / 7  # on each side of the middle of an integral
_HEAD, _DOUBLINGS = 32, (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)  # of a series


def _size(value: arb) -> float:
    size = float(abs(value).upper())
    if math.isnan(size):
        raise Unsure
    return size


def derivative(curve: Curve, x: Fraction, depth: int) -> arb | None:
    if depth >= len(_STEPS):
        raise Unsure
    step = _STEPS[depth]
    before, here, after = (ball(curve(x + side * step)) for side in (-1, 0, 1))
    left, right = (here - before) / ball(step), (after - here) / ball(step)
    gap, scale = abs(left - right), 1 + _size(here)
    if gap > scale / 100 and _size(right) < 1e4:
        return None
    if _size(gap) > 1e-9 or _size(right) > 1e6:
        raise Unsure
    return (left + right) / 2 + arb(0, 100 * _size(gap) + float(step) * _SLACK * (1 + _size(right)))


def _node(low: Fraction | None, high: Fraction | None, t: float) -> tuple[Fraction, float]:
    """The double exponential substitution: the point for t, and how fast it moves."""
    u, speed = math.pi / 2 * math.sinh(t), math.pi / 2 * math.cosh(t)
    if low is None and high is None:
        return Fraction(math.sinh(u)), speed * math.cosh(u)
    if low is None or high is None:
        distance = Fraction(math.exp(u))
        return high - distance if low is None else low + distance, speed * math.exp(u)
    distance = (high - low) * Fraction(1 / (1 + math.exp(2 * abs(u))))
    return low + distance if t < 0 else high - distance, float(high - low) * speed / (2 * math.cosh(u) ** 2)


def integral(curve: Curve, low: Fraction | None, high: Fraction | None) -> Value | None:
    if low is not None and low == high:
        return Fraction(0)
    nodes = [_node(low, high, (k + 0.37) * _SPACING) for k in range(-_NODES, _NODES)]
    parts = [ball(curve(x)) * weight * _SPACING for x, weight in nodes]
    for last, earlier in ((parts[0], parts[3]), (parts[-1], parts[-4])):
        if abs(last) > 1e-2 and abs(last) >= abs(earlier):
            return None
    total, scale = sum(parts, arb(0)), sum(map(_size, parts))
    coarser = [count * sum(parts[start::count], arb(0)) for count in (2, 3) for start in range(2)]
    error = 4 * max(_size(total - each) for each in coarser) + 100 * (_size(parts[0]) + _size(parts[-1]))
    if (
        any(not part.is_zero() for part in parts) and not 8 * error + 1e-6 < scale
    ):  # if all is tiny, the nodes may have missed a peak
        raise Unsure
    return total + arb(0, error + 1e-9 * (1 + scale))


def series(curve: Curve, start: int, direction: int) -> arb | None:
    """From `start` on. The tail is judged by Cauchy's condensation, at an even and an odd index."""
    head = sum((ball(curve(Fraction(start + direction * k))) for k in range(_HEAD)), arb(0))
    places = [_HEAD * 2 ** (doubling - 1) for doubling in _DOUBLINGS]
    blocks = [sum(_size(ball(curve(Fraction(start + direction * (k + odd))))) for odd in (0, 1)) * k for k in places]
    if min(blocks[-3:]) > 1e-3 and blocks[-1] >= 0.99 * blocks[-2]:
        return None
    if not blocks[-1] < 1e-4 or max(blocks) > blocks[0]:
        raise Unsure
    return head + arb(0, 4 * sum(blocks) + 1e-30)
