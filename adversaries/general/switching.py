"""The best ways to switch among a few fixed comparators, by dynamic programming."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from regretproof.algorithms.checks import Array

_MOST_BLOCKS = 64  # switches are made only between blocks of rounds
_USUAL_COUNTS = (0, 1, 2, 4, 12, _MOST_BLOCKS)


def switching_paths(gains: Array, counts: Iterable[int] = ()) -> list[Array]:
    """From each round's gain with each comparator, the best one for each round.

    There is a path for each of these limits on the number of switches, and for a few more.
    """
    changes = np.flatnonzero(np.diff(gains.round(9).argmax(axis=1), prepend=-1))
    starts = changes[:: -(-len(changes) // _MOST_BLOCKS)]
    # By the most switches that may be made, and by the comparator of the last block.
    totals, history = np.zeros((len(starts), gains.shape[1])), []
    for block in np.add.reduceat(gains, starts):
        totals = totals.copy()
        totals[1:] = np.maximum(totals[1:], totals[:-1].max(axis=1, keepdims=True))
        totals += block
        history.append(totals)
    left = np.unique(np.clip([*_USUAL_COUNTS, *counts], 0, len(starts) - 1))
    choices = [totals[left].argmax(axis=1)]
    for earlier in history[-2::-1]:
        switches = (left > 0) & (earlier[left - 1].max(axis=1) > earlier[left, choices[-1]])
        choices.append(np.where(switches, earlier[left - 1].argmax(axis=1), choices[-1]))
        left = left - switches
    lengths = np.diff(starts, append=len(gains))
    return [np.repeat(path, lengths) for path in np.unique(np.array(choices[::-1]).T, axis=0)]
