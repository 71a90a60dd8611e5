"""What every learner asks of its inputs, checked before it changes any state."""

from __future__ import annotations

import math
import operator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_SUM_TOLERANCE = 1e-6  # of a distribution, which may have been worked out in float32
_LENGTH_TOLERANCE = 1e-9


def whole(value: Any, name: str, least: int = 1, below: int | None = None) -> int:
    """An integer in this range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be an integer, not {value!r}") from None
    if number < least or (below is not None and number >= below):
        limits = f"at least {least}" if below is None else f"from {least} to {below - 1}"
        raise ValueError(f"{name} must be {limits}, not {number}")
    return number


def one_of(value: Any, name: str, low: int, high: int) -> int:
    if (type(value) is int or np.ndim(value) == 0) and value in (low, high):
        return int(value)
    raise ValueError(f"{name} must be {low} or {high}, not {value!r}")


def numbers(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    """An array of real numbers with this shape, in which None stands for any length."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"the rows of {name} must all have one length") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype.name}")
    if array.shape != shape and (
        array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        raise ValueError(f"{name} must have shape {str(shape).replace('None', 'any')}, not {array.shape}")
    return array


def bounded(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    """Floats in [-1, 1]."""
    array = numbers(values, name, shape).astype(float, copy=False)
    sizes = np.abs(array)
    # argmax stops at a NaN, and on a short row it is several times quicker than max.
    if sizes.size and not sizes.item(sizes.argmax()) <= 1:
        raise ValueError(_first_bad_entry(array, ~(sizes <= 1), name, "lie in [-1, 1]"))
    return array


def two_valued(values: ArrayLike, name: str, shape: tuple[int | None, ...], low: int, high: int) -> Array:
    """Which entries are `high`, all the others being `low`."""
    array = numbers(values, name, shape)
    is_high: Array = array == high
    if np.count_nonzero(is_high) + np.count_nonzero(array == low) != array.size:
        raise ValueError(_first_bad_entry(array, ~is_high & (array != low), name, f"be {low} or {high}"))
    return is_high


def positive(value: Any, name: str, below: float = math.inf) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < below:
        limit = "finite" if below == math.inf else f"below {below}"
        raise ValueError(f"{name} must be a number above 0 and {limit}, not {value!r}")
    return float(value)


def in_unit_interval(value: Any, name: str) -> float:
    if not (type(value) is float or isinstance(value, Real)) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number in [0, 1], not {value!r}")
    return float(value)


def finite(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    array = numbers(values, name, shape).astype(float, copy=False)
    if not np.isfinite(array).all():
        raise ValueError(f"every entry of {name} must be finite")
    return array


def unit_costs(values: ArrayLike, shape: tuple[int | None, ...], name: str = "costs") -> Array:
    costs = numbers(values, name, shape).astype(float, copy=False)
    if costs.size and not (costs.min() >= 0 and costs.max() <= 1):
        raise ValueError(f"every entry of {name} must lie in [0, 1], but they run from {costs.min()} to {costs.max()}")
    return costs


def signs(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    return np.where(two_valued(values, name, shape, -1, 1), 1, -1)


def bits(values: ArrayLike, name: str, shape: tuple[int | None, ...]) -> Array:
    return two_valued(values, name, shape, 0, 1).astype(np.int64)


def sign_table(advice: ArrayLike) -> Array:
    """Advice that is known in advance: a row of -1 and 1 for each round."""
    table = np.where(two_valued(advice, "advice", (None, None), -1, 1), np.int8(1), np.int8(-1))
    if not table.size:
        raise ValueError(f"advice needs at least one round and one expert, but has shape {table.shape}")
    return table


def distribution(values: ArrayLike, name: str, size: int | None = None, *, allow_zeros: bool = False) -> Array:
    weights = finite(values, name, (size,))
    if not (weights >= 0 if allow_zeros else weights > 0).all() or abs(weights.sum() - 1) > _SUM_TOLERANCE:
        raise ValueError(f"{name} must have {'non-negative' if allow_zeros else 'positive'} entries that sum to 1")
    return np.asarray(weights / weights.sum())


def within(values: ArrayLike, name: str, shape: tuple[int | None, ...], length: float) -> Array:
    """Vectors along the last axis that are no longer than this, up to rounding."""
    vectors = finite(values, name, shape)
    longest = math.sqrt((vectors * vectors).sum(axis=-1).max(initial=0))
    if longest > length * (1 + _LENGTH_TOLERANCE):
        raise ValueError(f"{name} must have length at most {length}, not {longest:.12g}")
    return vectors


def _first_bad_entry(array: Array, wrong: Array, name: str, rule: str) -> str:
    place = np.argwhere(wrong)[0].tolist()
    return f"every entry of {name} must {rule}, but entry {place} is {array[tuple(place)]}"
