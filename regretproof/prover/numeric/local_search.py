"""Local search over batches of points: towards a lower score, or towards simpler numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from regretproof.prover.numeric.points import UNROUND, complexity, roundings
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.tables import Array, Columns, Mask

Score = Callable[[RoundedBatch], Array]
CHILDREN = 16  # of each point in a descent. The first is the point itself, so a line never gets worse
PARENTS = 6  # the simplest points, which each round of shrinking starts from
_SIZE_WEIGHT, _IRRATIONAL_WEIGHT = 100, 150


def descend(
    sampler: Sampler, batch: RoundedBatch, start: Columns, reach: SamplingReach, score: Score
) -> Iterator[RoundedBatch]:
    """An endless evolution strategy. Each start heads its own line, so that one valley cannot draw them all."""
    rng, count = sampler.rng, len(start) * CHILDREN
    earlier = None
    while True:
        parents = sampler.select(batch, np.repeat(start, CHILDREN)).tables
        stays = np.arange(count) % CHILDREN == 0
        step = 10 ** rng.uniform(-3.5, 0.7, count) * np.where(rng.random(count) < 0.1, 1e-3, 1)
        step = np.where(rng.random(count) < 0.5, np.sqrt(step), step)
        # Momentum: some children go further along the line's last move.
        onward = np.where(rng.random(count) < 0.25, 4 ** rng.uniform(-0.5, 1.5, count), 0)
        share = rng.choice([0.15, 0.5, 1], count)
        wanted = {}
        for item in sampler.plan.inputs:
            old = parents[item.name].data
            if item.size:
                moved = np.clip(old + rng.choice([-2, -1, 0, 0, 0, 0, 1, 2], count), None, np.maximum(old, reach.size))
            else:
                moved = _moved(rng, old, step, share, item.integer)
                if earlier and earlier[item.name].data.shape == old.shape:
                    trend = old - earlier[item.name].data
                    moved = np.where((onward > 0) & (trend != 0), old + onward * trend, moved)
            wanted[item.name] = replace(parents[item.name], data=np.where(stays, old, moved))
        earlier = parents if earlier is None or rng.random() < 0.5 else earlier
        batch = sampler.draw(count, reach, wanted)
        yield batch
        scores = np.nan_to_num(score(batch), nan=np.inf).reshape(-1, CHILDREN)
        start = scores.argmin(axis=1) + np.arange(0, count, CHILDREN)


def _moved(rng: np.random.Generator, old: Array, step: Array, share: Array, integer: bool) -> Array:
    """A `share` of the entries scaled or shifted by about `step`; a few are negated, or left NaN to be drawn anew."""
    count = old.shape[-1]
    noise = rng.standard_normal(old.shape)
    chosen = rng.random(old.shape) < share
    if old.ndim > 1:  # sometimes a whole sequence moves as one, or is tilted along its first index
        pattern, common = rng.integers(0, 6, count), rng.standard_normal(count)
        tilt = np.linspace(-1, 1, len(old)).reshape(-1, *[1] * (old.ndim - 1))
        noise = np.where(pattern == 0, common, np.where(pattern == 1, common * tilt, noise))
        chosen |= pattern < 2
    kind = rng.random(count)
    moved = np.where(kind < 0.55, old * np.exp(step * noise), old + (step + 1 if integer else step) * noise)
    moved = np.where(kind < 0.05, -old, np.where(kind > 0.93, np.nan, moved))
    return np.where(chosen, moved, old)


def difficulty(sampler: Sampler, batch: RoundedBatch) -> Array:
    """How hard each point is to read. Rational values from equations matter most, and then small sizes."""
    total = np.zeros(batch.count)
    for item in sampler.plan.inputs:
        data = batch.tables[item.name].data
        if item.size:
            total += _SIZE_WEIGHT * np.log1p(abs(data))
        else:
            complexities = complexity(data).reshape(-1, batch.count)
            fixed = bool(item.adjustments) or any(each.relation == "=" for each in item.constraints)
            penalty = _IRRATIONAL_WEIGHT if fixed else 0
            total += complexities.mean(axis=0) + np.where(complexities.max(axis=0) >= UNROUND, penalty, 0)
    return total


def shrink(
    sampler: Sampler, batch: RoundedBatch, keeps: Callable[[RoundedBatch], Mask], count: int, rounds: int
) -> RoundedBatch:
    """The simplest points found that `keeps` accepts, simplest first. It must accept one of the batch."""
    rng = sampler.rng

    def best(batch: RoundedBatch) -> RoundedBatch:
        kept = sampler.select(batch, np.flatnonzero(keeps(batch))[:count])
        return sampler.select(kept, np.unique(difficulty(sampler, kept), return_index=True)[1])

    batch = best(batch)
    for _ in range(rounds):
        parents = sampler.select(batch, np.resize(np.arange(min(batch.count, PARENTS)), count)).tables
        share = np.where(np.arange(count) < PARENTS, 0, rng.choice([0.25, 0.5, 1], count))
        wanted = {}
        for item in sampler.plan.inputs:
            old = parents[item.name].data
            if item.size:
                new = np.minimum(np.floor(old * rng.random(count) ** rng.choice([0.05, 1], count)), old - 1)
                new = np.where(rng.random(count) < 0.15, old + rng.integers(1, 4, count), new)
            else:
                ladder = roundings(old * rng.choice([1, 1, 1, 1, 0.5, 2, 0.9, 1.1, 0.1, 4], count))
                rung = (rng.random(count) ** 1.5 * len(ladder)).astype(np.intp)
                new = np.take_along_axis(ladder, np.broadcast_to(rung, (1, *old.shape)), axis=0)[0]
            changed = rng.random(old.shape) < (share / 2 if item.size else share)
            wanted[item.name] = replace(parents[item.name], data=np.where(changed, new, old))
        trial = sampler.draw(count, SamplingReach(), wanted)
        if keeps(trial).any():
            batch = best(trial)
    return batch
