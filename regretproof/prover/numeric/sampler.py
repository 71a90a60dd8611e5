"""Batches of floating-point points, built by a plan to meet the hypotheses.

The randomness is drawn first, as a pick from a fixed pool for each entry. A pick becomes a number only once the entry's
interval is known, so a recurrence can be redrawn pass by pass with the same picks.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from regretproof.logic.terms import TRUE
from regretproof.prover.numeric.plan import DrawnInput, Plan
from regretproof.prover.numeric.points import COMMON_DENOMINATOR
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.tables import Array, Columns, Mask, ValueTable, check_size

POOL = 4096
ROUND_EVERY = 4  # one point in so many has round numbers only
INTEGER_SLACK = 1e-9  # an end this near to an integer is taken to be that integer
_GOLDEN_RATIO = 0.6180339887  # its multiples are spread evenly modulo 1
_SMALL_REACH = 8
_LENGTH_DECADES = 2.5  # how far a real number may stray if a length depends on it
_TWIN_CHANCE = 0.1
_MAX_DRAWN = 1_000_000  # entries of one name in a batch
_MAX_REDRAWN = 10_000_000  # and over all the passes of a recurrence


class SamplingReach(NamedTuple):
    """How widely points are spread. A size is an integer that sets the length of a range."""

    size: int = 4  # how far a size may go above its least value
    decades: float = 0  # how many powers of ten a number may stray from 1; 0 keeps it moderate
    only: str = ""  # if given, the one size that goes so far
    margin: int = 0  # spare entries at each end of a sequence


class Interval(NamedTuple):
    """low <= x <= high and open_low < x < open_high, for each entry."""

    low: Array | float = -np.inf
    high: Array | float = np.inf
    open_low: Array | float = -np.inf
    open_high: Array | float = np.inf


@cache
def _pool(decades: float) -> Array:
    """Rows of raw material: a free number, a step from an end, a share of an interval, and whether to try the first.

    The first quarter holds only round numbers, where ties and zeros are.
    """
    rng, quarter = np.random.default_rng(0), POOL // ROUND_EVERY
    steps = np.exp(rng.uniform(np.log(0.04), np.log(6), POOL))
    shares = rng.uniform(0, 1, POOL)
    if decades:
        far = 10 ** (decades * rng.uniform(-1, 1, POOL) * rng.uniform(0, 1, POOL))
        steps = np.where(rng.random(POOL) < 0.75, far, steps)
        near = np.minimum(far, 1 / far)
        shares = np.choose(rng.integers(0, 4, POOL), [shares, shares, near, 1 - near])
    round_ones = (np.arange(POOL) < quarter) | (rng.random(POOL) < 0.12)
    steps = np.where(round_ones, rng.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 0.5, 0.5, 3, 4, 0.25], POOL), steps)
    shares = np.where(round_ones, rng.choice([0, 0, 0, 1, 1, 1, 0.5, 0.5, 0.25, 0.75], POOL), shares)
    return np.array([steps * rng.choice([-1, 1], POOL) + 0.0, steps, shares, rng.random(POOL) < 0.3])


def draw_picks(rng: np.random.Generator, shape: tuple[int, ...]) -> Columns:
    """Places in the pool. Some points get round numbers only, and some get sequences with a pattern."""
    count = shape[-1]
    drawn = rng.integers(0, POOL, shape)
    if len(shape) > 1:
        pattern, flat = rng.integers(0, 10, count), drawn.reshape(-1, count)
        one, other = flat[0], flat[-1]
        few = rng.random(shape) < rng.random(count) ** 2
        drawn = np.where(pattern == 0, one, np.where(pattern == 1, np.where(few, other, one), drawn))
        if len(shape) > 2:
            drawn = np.where(pattern == 2, drawn[:1], np.where(pattern == 3, drawn[:, :1], drawn))
    return np.where(np.arange(count) % ROUND_EVERY == 0, drawn // ROUND_EVERY, drawn)


def values_within(
    picks: Columns, limits: Interval, integer: bool, decades: float = 0, wanted: Array | None = None
) -> Array:
    """Numbers within the limits: those `wanted`, as nearly as may be, and drawn ones where that is NaN."""
    free, step, share, prefer = _pool(decades).take(picks, axis=1)
    low, high = np.maximum(limits.low, limits.open_low), np.minimum(limits.high, limits.open_high)
    if integer:
        low = np.maximum(np.ceil(limits.low - INTEGER_SLACK), np.floor(limits.open_low + INTEGER_SLACK) + 1)
        high = np.minimum(np.floor(limits.high + INTEGER_SLACK), np.ceil(limits.open_high - INTEGER_SLACK) - 1)
        free, step = (np.where(v == np.rint(v), v, np.rint(2 * v)) for v in (free, step))

    def between(step: Array, share: Array) -> Array:
        inner = np.floor(low + share * (high - low + 1)) if integer else low * (1 - share) + high * share
        return np.where(low > -np.inf, np.where(high < np.inf, inner, low + step), high - step)

    usable = ((prefer > 0) | ((low == -np.inf) & (high == np.inf))) & (low <= free) & (free <= high)
    values = np.where(usable, free, between(step, share))
    if wanted is not None:
        values = np.where(wanted == wanted, np.rint(wanted) if integer else wanted, values)
    values = np.maximum(np.minimum(values, high), low)
    touching = (values <= limits.open_low) | (values >= limits.open_high)
    if touching.any():
        values = np.where(touching, between(np.where(step > 0, step, 1), 0.125 + 0.75 * share), values)
    return values


def _share(picks: Columns) -> Array:
    """Evenly spread over [0, 1), whichever part of the pool the picks are from."""
    return np.asarray(picks * _GOLDEN_RATIO % 1, dtype=float)


def _sizes_within(picks: Columns, limits: Interval, reach: int, wanted: Array | None = None) -> Array:
    """Integers near the least value allowed. Past a small reach they spread over the upper scales."""
    share = _share(picks)
    start = np.full(picks.shape, 1.0 if np.all(limits.low == -np.inf) else 0.0)
    least = values_within(picks, limits, integer=True, wanted=start)
    steps = np.floor(share * (reach + 1)) if reach <= _SMALL_REACH else np.rint(reach * 4.0**-share)
    # With no lower limit, a size starts at 0 and now and then at -1, where ranges are empty.
    unbounded = (limits.low == -np.inf) & (limits.open_low == -np.inf)
    drawn = least + steps - np.where(unbounded, np.where(picks % 8 == 0, 2, 1), 0)
    if wanted is not None:
        drawn = np.where(wanted == wanted, wanted, drawn)
    values = values_within(picks, limits, integer=True, wanted=drawn)
    # One huge size, such as 2^k, would set the length of every array in the batch.
    usual = np.fmax.reduce(abs(wanted), initial=reach) if wanted is not None else reach
    return np.where(abs(values) <= 2 * np.fmin.reduce(abs(values)) + 4 * usual, values, np.nan)


class Sampler:
    def __init__(self, plan: Plan, seed: int = 0, *, inset: bool = False) -> None:
        """With `inset`, points keep just clear of each limit that rounding might put them past."""
        self.plan, self.inset = plan, inset
        self.rng = np.random.default_rng(seed)

    def batch(self, count: int, tables: Mapping[str, ValueTable]) -> RoundedBatch:
        return RoundedBatch(count, tables, self.plan.statement.definitions)

    def select(self, batch: RoundedBatch, chosen: Columns) -> RoundedBatch:
        return self.batch(len(chosen), {i.name: batch.tables[i.name].columns(chosen) for i in self.plan.inputs})

    def draw(
        self,
        count: int,
        reach: SamplingReach,
        wanted: Mapping[str, ValueTable] | None = None,
        given: Mapping[str, ValueTable] | None = None,
    ) -> RoundedBatch:
        """Points that mostly meet the hypotheses, and keep to the `wanted` values where those are given and fit."""
        tables: dict[str, ValueTable] = {}
        drawn: dict[str, Columns] = {}
        wishes: dict[str, Array | None] = {}
        inputs = self.plan.inputs
        for done in itertools.count():  # a recurrence settles one more round with each pass
            before = dict(tables)
            for item in inputs:
                batch = self.batch(count, {**(given or {}), **tables})
                check_size([done, tables[item.name].data.size if done else 0], _MAX_REDRAWN)
                if item.name not in tables:
                    tables[item.name] = batch.tables[item.name] = self._blank(item, batch, reach)
                    drawn[item.name] = self._picks(tables[item.name].data.shape, drawn)
                    wishes[item.name] = _fitted((wanted or {}).get(item.name), tables[item.name])
                tables[item.name] = self._fill(item, batch, drawn[item.name], wishes[item.name], reach)
            inputs = inputs[next((k for k, item in enumerate(inputs) if item.loops), len(inputs)) :]
            longest = max([len(tables[item.name].data) for item in inputs if item.arity], default=0)
            if done >= 2 * longest or (before and all(_same(before[i.name], tables[i.name]) for i in inputs)):
                break
        return self.batch(count, {**(given or {}), **{name: replace(t, wraps=True) for name, t in tables.items()}})

    def _picks(self, shape: tuple[int, ...], earlier: Mapping[str, Columns]) -> Columns:
        """Now and then a name repeats the draw of an earlier one, since inequalities are often tight at a = b."""
        drawn = draw_picks(self.rng, shape)
        if alike := [other for other in earlier.values() if other.shape == shape]:
            twin = alike[self.rng.integers(len(alike))]
            return np.where(self.rng.random(shape[-1]) < _TWIN_CHANCE, twin, drawn)
        return drawn

    @staticmethod
    def _blank(item: DrawnInput, batch: RoundedBatch, reach: SamplingReach) -> ValueTable:
        extent = batch.extent(dict.fromkeys(item.entries)) if item.arity else []
        check_size([batch.count, *[last - first + 1 for first, last in extent]], _MAX_DRAWN)
        return ValueTable.filled([(first - reach.margin, last + reach.margin) for first, last in extent], batch.count)

    def _fill(
        self, item: DrawnInput, batch: RoundedBatch, picks: Columns, wanted: Array | None, reach: SamplingReach
    ) -> ValueTable:
        table = batch.tables[item.name]
        limits, wanted = _intervals(item, batch, picks, wanted)
        if item.size:
            return ValueTable(_sizes_within(picks, limits, reach.size if reach.only in ("", item.name) else 2, wanted))
        if self.inset and not item.integer:
            limits = _inset(limits)
        decades = 0 if item.integer and item.arity else reach.decades  # its entries may be indices
        if item.scales:
            decades = min(decades, _LENGTH_DECADES)
            wanted = None if wanted is None else np.clip(wanted, -(10**_LENGTH_DECADES), 10**_LENGTH_DECADES)
        table = ValueTable(values_within(picks, limits, item.integer, decades, wanted), table.first)
        for ranges, target, body in item.adjustments:
            known = {name: old for name, old in batch.tables.items() if name not in batch.definitions.clauses}
            batch = self.batch(batch.count, known | {item.name: table})
            scope, present = batch.enter(ranges)
            table.write(batch.indices(target, scope), batch.value(body, scope), present)
        return table

    def complete(self, batch: RoundedBatch) -> Mask:
        """The points at which every input without indices has a value."""
        scalars = [batch.tables[item.name].data for item in self.plan.inputs if not item.arity]
        return np.asarray(np.isfinite([np.zeros(batch.count), *scalars]).all(axis=0))


def _intervals(
    item: DrawnInput, batch: RoundedBatch, picks: Columns, wanted: Array | None
) -> tuple[Interval, Array | None]:
    """What the constraints leave open for each entry, and the wishes once members of sets have been picked."""
    blank = batch.tables[item.name]
    ends: dict[str, ValueTable] = {}
    for constraint in item.constraints:
        scope, present = batch.enter(constraint.ranges)
        if constraint.guard is not TRUE:
            present = present & (batch.value(constraint.guard, scope) == 1)
        indices = batch.indices(constraint.target, scope)
        bounds = [batch.value(bound, scope) for bound in constraint.bounds]
        if constraint.relation == "in":
            wishes = ValueTable(blank.data * np.nan if wanted is None else wanted.copy(), blank.first)
            old, shares = wishes.read(indices), ValueTable(_share(picks), blank.first).read(indices)
            member = sum((np.floor(shares * len(bounds)) == k) * bound for k, bound in enumerate(bounds))
            wishes.write(indices, np.where(sum(old == bound for bound in bounds), old, member), present)
            wanted = wishes.data
            continue
        slope = batch.value(constraint.slope, scope)
        prefix = "open_" if constraint.relation == "<" else ""
        for side, sign, combine in (("low", -1, np.fmax), ("high", 1, np.fmin)):
            applies = slope != 0 if constraint.relation == "=" else slope * sign > 0
            if applies.any():
                end = ends.setdefault(prefix + side, ValueTable.filled(blank.extent, batch.count, sign * np.inf))
                end.write(indices, bounds[0], present & applies, combine)
    return Interval(**{side: table.data for side, table in ends.items()}), wanted


def _inset(limits: Interval) -> Interval:
    """A short fraction can be met exactly, and so can an equation. Other limits move inward by a hair."""

    def hair(end: Array | float) -> Array:
        scaled = np.multiply(end, COMMON_DENOMINATOR)
        return np.where((abs(scaled - np.rint(scaled)) > 1e-6) & roomy, 1e-12 * np.abs(end), 0)

    roomy = np.subtract(limits.high, limits.low) > 1e-11 * np.fmin(np.abs(limits.low), np.abs(limits.high))
    return limits._replace(low=limits.low + hair(limits.low), high=limits.high - hair(limits.high))


def _fitted(wish: ValueTable | None, blank: ValueTable) -> Array | None:
    """The wanted values in the shape of the table that is to be filled."""
    if wish is None or len(wish.first) != len(blank.first):
        return None
    return wish.read(blank.grid()) + np.zeros_like(blank.data)


def _same(a: ValueTable, b: ValueTable) -> bool:
    return np.array_equal(a.data, b.data, equal_nan=True)
