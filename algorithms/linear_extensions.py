"""Exactly uniform linear extensions of a partial order, by Huber's coupling from the past.

A chain swaps neighbours that the partial order does not compare, each pair on the toss of a coin. A bounding chain
starts with blanks and holds, for each team that has entered it, the last place that the team can have in any chain.
Once no blank is left, all chains have met. The expected work is O(K^3 log K), whatever the partial order.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.algorithms.orders import PartialOrder, members

_BLANK = 0
_TOSSES = 1 << 15  # made at a time


def uniform_extensions(order: PartialOrder, count: int, rng: np.random.Generator, sweeps: int | None = None) -> Array:
    """`count` independent orders, each a row of teams from the top down. `sweeps` changes the time, never the law."""
    size = len(order.above)
    teams = np.argsort([above.bit_count() for above in order.above], kind="stable")  # itself an extension
    related = np.zeros((size, size), dtype=bool)
    for team, (above, below) in enumerate(zip(order.above, order.below, strict=True)):
        related[team, list(members(above | below))] = True
    sampler = _CouplingFromThePast(related[np.ix_(teams, teams)], count)
    usual_sweeps = math.ceil(size**2 * (math.log(size) + 3) / 2)
    orders: Array = teams[sampler.sample(rng, sweeps or usual_sweeps) - 1]
    return orders


class _PackedChains:
    """Many chains end to end, with walls between. Even places are scaled, so that a sum of neighbours names both."""

    def __init__(self, chains: Array, scale: int) -> None:
        count, self._size = chains.shape
        self._scale, self._width = scale, self._size + 2 - self._size % 2
        cells = np.full((count, self._width), scale - 1)
        cells[:, : self._size] = chains
        self._even, self._odd = cells.ravel()[::2] * scale, cells.ravel()[1::2].copy()
        self.halves = (self._even, self._odd), (self._even[1:], self._odd[:-1])
        last_half, self.last_scale = (self._even, scale) if self._size % 2 else (self._odd, 1)
        self.last = last_half[(self._size - 1) // 2 :: self._width // 2]

    def chains(self) -> Array:
        return np.column_stack([self._even // self._scale, self._odd]).reshape(-1, self._width)[:, : self._size]


class _CouplingFromThePast:
    """Teams are numbered from 1 along an extension. 0 is a blank, and the number after the last team is a wall."""

    def __init__(self, related: Array, count: int) -> None:
        self._size, self._count, self._scale = len(related), count, len(related) + 2
        stuck = np.pad(np.pad(related, (1, 0)), (0, 1), constant_values=True)
        even, odd = np.indices(stuck.shape)
        # What each of two neighbours becomes: on tails in the first half of the table, and on heads in the second.
        self._new_even = np.concatenate([even, np.where(stuck, even, odd)]).ravel() * self._scale
        self._new_odd = np.concatenate([odd, np.where(stuck, odd, even)]).ravel()

    def sample(self, rng: np.random.Generator, sweeps: int) -> Array:
        # The block has a fixed length. Stopping when the blanks vanish would favour some orders.
        seed = int(rng.integers(1 << 63))
        bound = self._run(seed, sweeps, None)
        if (bound != _BLANK).all():
            return bound
        earlier = _PackedChains(self.sample(rng, 2 * sweeps), self._scale)
        self._run(seed, sweeps, earlier)
        return earlier.chains()

    def _run(self, seed: int, sweeps: int, follower: _PackedChains | None) -> Array:
        """The bounding chains after the block that `seed` stands for. `follower` moves through the same block."""
        start = np.full((self._count, self._size), _BLANK)
        start[:, -1] = 1
        scale = self._scale
        bound = _PackedChains(start, scale)
        entered = [1] * self._count  # how many teams each bounding chain holds
        last, new_even, new_odd = bound.last, self._new_even.take, self._new_odd.take
        heads = scale**2  # where the second half of the tables starts
        for tosses in _tosses(seed, sweeps, len(bound.halves[0][0]), heads):
            for half, coins in enumerate((tosses[0], tosses[1, 1:])):
                even, odd = bound.halves[half]
                if follower:
                    # The opposite coin keeps a team from passing its bound, when that is one place to its right.
                    its_even, its_odd = follower.halves[half]
                    crossing = its_odd * scale == even if half else its_even == odd * scale
                    pairs = its_even + its_odd + np.where(crossing, heads - coins, coins)
                    its_even[:], its_odd[:] = new_even(pairs), new_odd(pairs)
                coins += even
                coins += odd
                new_even(coins, None, even, "clip")  # every index is in range, and this mode needs no buffer
                new_odd(coins, None, odd, "clip")
                if _BLANK in last.tolist():
                    for chain in np.flatnonzero(last == _BLANK):
                        entered[chain] += 1
                        last[chain] = entered[chain] * bound.last_scale
        return bound.chains()


def _tosses(seed: int, sweeps: int, pairs: int, heads: int) -> Iterator[Array]:
    """For each sweep, 0 or `heads` for every pair in its two halves."""
    rng, length = np.random.default_rng(seed), max(1, _TOSSES // (2 * pairs))
    for first in range(0, sweeps, length):
        count = min(length, sweeps - first) * 2 * pairs
        bits = np.unpackbits(np.frombuffer(rng.bytes(math.ceil(count / 8)), dtype=np.uint8), count=count)
        yield from np.multiply(bits, heads, dtype=np.intp).reshape(-1, 2, pairs)
