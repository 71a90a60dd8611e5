"""Opponents for ranking many teams. They keep only the partial order, and contradict the learner where they can."""

from __future__ import annotations

from typing import Any

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.adversaries.scripted import ScriptedMove, ScriptedOpponent
from regretproof.algorithms.checks import Array
from regretproof.algorithms.orders import PartialOrder, members

_FIRST = {"first": ("either", "the lower number", "the higher number")}


class TournamentOpponent(ScriptedOpponent):
    moves = {
        "close": ScriptedMove("the undecided pair that looks most even meets, with {first} first", _FIRST),
        "insert": ScriptedMove(
            "each team in turn meets those before it, from {end} on", {"end": ("the first", "the last")}
        ),
        "apart": ScriptedMove("in an order fixed in advance, the undecided pair that is furthest apart meets", {}),
        "anyone": ScriptedMove("a random pair meets, with {first} first", _FIRST),
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.arguments = (program.size,)
        self.order = PartialOrder.empty(self.size)
        self._undecided = np.tri(self.size, k=-1, dtype=bool)
        self._places = np.random.default_rng([program.seed, 1]).permutation(self.size)
        self._keeps_to_places = False

    def show(self) -> tuple[Any, ...]:
        self._keeps_to_places = False
        i, j = self._pair = self.move()
        return i, j

    def answer(self, prediction: Array) -> int:
        i, j = self._pair
        if self._undecided[max(i, j), min(i, j)]:
            is_below = self._places[i] > self._places[j] if self._keeps_to_places else prediction == 1
            upper, lower = (j, i) if is_below else (i, j)
            self.order = self.order.with_result(upper, lower)
            tops = [upper, *members(self.order.above[upper])]
            bottoms = [lower, *members(self.order.below[lower])]
            self._undecided[np.ix_(tops, bottoms)] = self._undecided[np.ix_(bottoms, tops)] = False
        return int(self.order.ranks_above(i, j))

    def reacts(self, move: str) -> bool:
        return move != "apart" and not self.finished()

    def finished(self) -> bool:
        return not self._undecided.any()

    def close(self, first: str) -> tuple[int, int]:
        above, below = (
            np.array([1 + teams.bit_count() for teams in side]) for side in (self.order.above, self.order.below)
        )
        heights = above / (above + below)
        # Of equally close pairs, the one whose result implies the fewest others.
        return self._pair_with_least(abs(heights[:, None] - heights) + 1e-6 * np.outer(above, below), first)

    def insert(self, end: str) -> tuple[int, int]:
        later, earlier = np.indices(self._undecided.shape)
        return self._pair_with_least(
            later * 2 * self.size + (earlier if end == "the first" else -earlier), "the higher number"
        )

    def apart(self) -> tuple[int, int]:
        """No such result decides another pair, so a learner that only guesses errs on half of all the pairs."""
        self._keeps_to_places = True
        return self._pair_with_least(-abs(self._places[:, None] - self._places), "either")

    def anyone(self, first: str) -> tuple[int, int]:
        low, high = sorted(self.rng.choice(self.size, 2, replace=False).tolist())
        return self._ordered(low, high, first)

    def _pair_with_least(self, keys: Array, first: str) -> tuple[int, int]:
        if self.finished():
            return self.anyone(first)
        high, low = divmod(int(np.where(self._undecided, keys, np.inf).argmin()), self.size)
        return self._ordered(low, high, first)

    def _ordered(self, low: int, high: int, first: str) -> tuple[int, int]:
        swapped = self.rng.random() < 0.5 if first == "either" else first == "the higher number"
        return (high, low) if swapped else (low, high)


TOURNAMENTS = TournamentOpponent.repertoire(least_size=2, greatest_size=1000)
