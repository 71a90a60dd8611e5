"""Finite probability spaces with rounds. Independence is decided by its definition."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import product
from random import Random

RARE = Fraction(1, 2**120)
# At a rare outcome a heavy name is so many times larger. With the first it has a mean, but no variance.
HEAVY = (2**90, 2**180)
# A mean of sizes below the first is finite, and one above the second is as good as infinite.
TAME, ENDLESS = 2**20, 2**40

Column = Sequence[Hashable]  # a value for each outcome


class Space:
    """An outcome is a throw of each die, and round t shows the dice up to the t-th. They need not be independent.

    A space with a rare face stands in for an infinite one, on which a term may have no expectation.
    """

    def __init__(
        self, throws: Sequence[tuple[int, ...]], chances: Sequence[Fraction], rare: Sequence[int] = ()
    ) -> None:
        self.throws, self.chances, self.rare = list(throws), list(chances), rare
        self.outcomes, self.dice = range(len(self.throws)), len(self.throws[0])

    def history(self, rounds: int) -> list[tuple[int, ...]]:
        return [throw[: max(rounds, 0)] for throw in self.throws]

    def given(self, rounds: int, outcome: int) -> dict[int, Fraction]:
        """The chance of each outcome that the first rounds leave possible."""
        history = self.history(rounds)
        cell = [other for other in self.outcomes if history[other] == history[outcome]]
        total = sum(self.chances[other] for other in cell)
        return {other: self.chances[other] / total for other in cell}

    def settles(self, column: Column, rounds: int) -> bool:
        history = self.history(rounds)
        return len(set(zip(history, column, strict=True))) == len(set(history))

    def are_independent(self, columns: Sequence[Column]) -> bool:
        """The joint law is the product of the others. It is enough to compare them where the first is positive."""
        laws, joint = [self._law(column) for column in columns], self._law(list(zip(*columns, strict=True)))
        return not columns or all(
            chance == math.prod(law[value] for law, value in zip(laws, values, strict=True))
            for values, chance in joint.items()
        )

    def _law(self, column: Column) -> dict[Hashable, Fraction]:
        law: dict[Hashable, Fraction] = defaultdict(Fraction)
        for value, chance in zip(column, self.chances, strict=False):
            law[value] += chance
        return law


CERTAIN = Space([()], [Fraction(1)])


def random_space(random: Random, endless: bool = False) -> Space:
    faces = random.choice([(2,), (3,), (2, 2), (2, 2), (2, 2), (2, 2), (2, 3), (2, 2, 2)])
    throws, is_fair = list(product(*map(range, faces))), random.random() < 0.5
    dice = [[Fraction(1 if is_fair else random.randint(1, 3)) for _ in range(count)] for count in faces]
    odd = random.randrange(len(dice))
    if endless:
        dice[odd][-1] = RARE
    weights = [math.prod(die[face] for die, face in zip(dice, throw, strict=True)) for throw in throws]
    if random.random() < 0.25:
        weights = [weight * random.randint(1, 3) for weight in weights]
    rare = [place for place, throw in enumerate(throws) if endless and throw[odd] == faces[odd] - 1]
    total = sum(weights)
    return Space(throws, [weight / total for weight in weights], rare)
