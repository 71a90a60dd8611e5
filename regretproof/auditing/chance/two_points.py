"""The law of a random input, and how terms read it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Evaluation, GameTable, Values
from regretproof.games.rules import Rules


class TwoPoints(NamedTuple):
    """The law of one input. `chance` is that of heads, and has an entry for each coin."""

    mean: Array
    tails: Array
    heads: Array
    chance: Array

    @property
    def least(self) -> Array:
        return np.minimum(self.tails, self.heads)

    @property
    def greatest(self) -> Array:
        return np.maximum(self.tails, self.heads)


Laws = Mapping[str, TwoPoints]


def table_of(name: str, part: str) -> str:
    """The name under which terms read one of the tables of an input's law."""
    return f"{name}%{part}"


def evaluation_with(rules: Rules, values: Values, laws: Laws) -> Evaluation:
    evaluation = rules.evaluation(values)
    for name, law in laws.items():
        origin = rules.origin(name, values) if law.mean.ndim else ()
        for part in (*TwoPoints._fields, "least", "greatest"):
            table = np.broadcast_to(getattr(law, part), law.mean.shape)
            evaluation.tables[table_of(name, part)] = GameTable(table, origin)
    return evaluation
