"""Checks on the parameters and inputs of the classic learners."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from algorithms.checks import Array, bounded, numbers, two_valued


def positive(value: Any, name: str, below: float = math.inf) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < below:
        limit = "finite" if below == math.inf else f"below {below}"
        raise ValueError(f"{name} must be a number above 0 and {limit}, not {value!r}")
    return float(value)


def finite(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    array = numbers(values, name, shape).astype(float, copy=False)
    if not np.isfinite(array).all():
        raise ValueError(f"every entry of {name} must be finite")
    return array


def unit_costs(values: ArrayLike, shape: tuple[int | None, ...]) -> Array:
    costs = numbers(values, "costs", shape).astype(float, copy=False)
    if costs.size and not (costs.min() >= 0 and costs.max() <= 1):
        raise ValueError(f"every entry of costs must lie in [0, 1], but they run from {costs.min()} to {costs.max()}")
    return costs


def signs(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    return np.where(two_valued(values, name, shape, -1, 1), 1, -1)


def distribution(values: ArrayLike, name: str) -> Array:
    weights = bounded(values, name, (None,))
    if not (weights > 0).all() or abs(weights.sum() - 1) > 1e-6:
        raise ValueError(f"{name} must have positive entries that sum to 1")
    return np.asarray(weights / weights.sum())


def within(values: ArrayLike, name: str, shape: tuple[int | None, ...], length: float) -> Array:
    """Vectors along the last axis that are no longer than this, up to rounding."""
    vectors = finite(values, name, shape)
    longest = math.sqrt((vectors * vectors).sum(axis=-1).max(initial=0))
    if longest > length * (1 + 1e-9):
        raise ValueError(f"{name} must have length at most {length}, not {longest:.12g}")
    return vectors
