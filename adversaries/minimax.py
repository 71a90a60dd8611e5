"""Small games solved exactly: what the best learner can be sure of against the best opponent."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from regretproof.adversaries.matches import orders_by_pair
from regretproof.algorithms.minimax_forecaster import minimax_regret


def game_value(payments: Sequence[Sequence[Fraction | int]]) -> Fraction:
    """What the row player pays in a matrix game, by the simplex method in rationals."""
    shift, rows, columns = 1 - Fraction(min(map(min, payments))), len(payments), len(payments[0])
    # Maximise the sum of x >= 0, with no column's payment above 1. That sum is 1 over the shifted value.
    table = [
        [*(row[j] + shift for row in payments), *(Fraction(j == k) for k in range(columns)), Fraction(1)]
        for j in range(columns)
    ]
    table.append([Fraction(-1)] * rows + [Fraction(0)] * (columns + 1))
    basis = list(range(rows, rows + columns))
    # Bland's rule, of taking the lowest index, cannot cycle.
    while (enters := next((k for k, gain in enumerate(table[-1]) if gain < 0), None)) is not None:
        *_, leaves = min((row[-1] / row[enters], basis[k], k) for k, row in enumerate(table[:-1]) if row[enters] > 0)
        pivot = [entry / table[leaves][enters] for entry in table[leaves]]
        table = [[a - row[enters] * b for a, b in zip(row, pivot, strict=True)] for row in table]
        table[leaves], basis[leaves] = pivot, enters
    return 1 / table[-1][-1] - shift


def hedge_value(n_experts: int, rounds: int) -> Fraction:
    """The total regret, for costs in [-1, 1].

    >>> hedge_value(2, 3)
    Fraction(3, 2)
    """
    return _hedge_to_go((0,) * n_experts, rounds)


@cache
def _hedge_to_go(behind: tuple[int, ...], rounds: int) -> Fraction:
    """The regret still to come, with the experts this far behind the leader. It is convex, so costs are -1 or 1."""
    if not rounds:
        return Fraction(0)
    columns = []
    for costs in itertools.product((-1, 1), repeat=len(behind)):
        totals = sorted(map(sum, zip(behind, costs, strict=True)))
        rest = _hedge_to_go(tuple(total - totals[0] for total in totals), rounds - 1) - totals[0]
        columns.append([cost + rest for cost in costs])
    return game_value(list(zip(*columns, strict=True)))


def cover_value(rounds: int) -> Fraction:
    """The total regret in mistakes, for two experts that always disagree, which is the worst advice of two.

    >>> cover_value(3)
    Fraction(3, 4)
    """
    return minimax_regret([[1, -1]] * rounds)


@cache
def halving_value(n_experts: int) -> int:
    """The mistakes of the best deterministic learner. The opponent splits the pool, and the learner picks a side.

    >>> halving_value(7), halving_value(8)
    (2, 3)
    """
    splits = ((halving_value(few), halving_value(n_experts - few)) for few in range(1, n_experts // 2 + 1))
    return max((min(max(a + 1, b), max(a, b + 1)) for a, b in splits), default=0)


@cache
def ranking_value(n_teams: int) -> int:
    """The mistakes of the best deterministic learner.

    >>> ranking_value(4)
    4
    """
    questions = list(orders_by_pair(n_teams).values())

    @cache
    def forces(orders: int, mistakes: int) -> bool:
        """Whether some pair leaves, after either result, orders from which one mistake fewer can be forced."""
        if not mistakes:
            return True
        sides = (sorted((orders & agreeing, orders & ~agreeing), key=int.bit_count) for agreeing in questions)
        # Halving makes at most log2 of the orders in mistakes, so a smaller side cannot force enough.
        fair = [(few, many) for few, many in sides if few.bit_count() >= 2 ** (mistakes - 1)]
        fair.sort(key=lambda split: -split[0].bit_count())  # the most even first
        return any(forces(few, mistakes - 1) and forces(many, mistakes - 1) for few, many in fair)

    everything = (1 << math.factorial(n_teams)) - 1
    return next(mistakes for mistakes in itertools.count() if not forces(everything, mistakes + 1))


class SolvedGame(NamedTuple):
    """The minimax value of a game's first score, along one of its sizes."""

    name: str
    along: str  # the size that varies
    sizes: Sequence[int]
    value: Callable[[int], Fraction | int]
    held: Mapping[str, int] = {}  # the sizes that do not

    def first_values(self, count: int) -> list[Fraction | int]:
        return [self.value(size) for size in self.sizes[:count]]


_TWO_EXPERTS = SolvedGame("hedge", "n", range(1, 17), lambda n: hedge_value(2, n), {"N": 2})
SOLVED: Mapping[str, Sequence[SolvedGame]] = {  # by the problem whose rules they have
    "hedge": (
        _TWO_EXPERTS,
        SolvedGame("hedge", "n", range(1, 6), lambda n: hedge_value(3, n), {"N": 3}),
        SolvedGame("hedge", "n", range(1, 4), lambda n: hedge_value(4, n), {"N": 4}),
    ),
    # Hedge can play it, and two opposite experts with fair outcomes force the same regret.
    "exponential-weights": (_TWO_EXPERTS._replace(name="exponential-weights"),),
    "cover": (SolvedGame("cover", "n", range(1, 17), cover_value, {"N": 2}),),
    "halving": (SolvedGame("halving", "N", (1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 64, 128), halving_value),),
    "ranking": (SolvedGame("ranking", "K", range(2, 8), ranking_value),),
}
