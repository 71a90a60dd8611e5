"""The best ways to switch among a few fixed comparators, by dynamic programming."""

from __future__ import annotations

import numpy as np

from regretproof.algorithms.checks import Array

_MOST_BLOCKS = 64  # switches are made only between blocks of rounds
_PRICES = np.array([2, 0.3, 0.1, 0.03, 0.01, 0.001])  # of a switch, as shares of all that switching can gain


def switching_paths(gains: Array) -> list[Array]:
    """From each round's gain with each comparator, the best one for each round, at several prices of a switch."""
    changes = np.flatnonzero(np.diff(gains.round(9).argmax(axis=1), prepend=-1))
    starts = changes[:: -(-len(changes) // _MOST_BLOCKS)]
    blocks = np.add.reduceat(gains, starts)
    prices = _PRICES[:, None] * (blocks.max(axis=1).sum() - blocks.sum(axis=0).max())
    totals, own = np.zeros((len(prices), gains.shape[1])), np.arange(gains.shape[1])
    origins = []
    for block in blocks:
        switched = totals.max(axis=1, keepdims=True) - prices
        origins.append(np.where(switched > totals, totals.argmax(axis=1)[:, None], own))
        totals = np.maximum(totals, switched) + block
    choices = [totals.argmax(axis=1)]
    for origin in origins[:0:-1]:
        choices.append(origin[np.arange(len(prices)), choices[-1]])
    lengths = np.diff(starts, append=len(gains))
    return [np.repeat(path, lengths) for path in np.unique(np.array(choices[::-1]).T, axis=0)]
