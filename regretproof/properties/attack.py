"""The tie between a theorem's names and a game that a real learner plays."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from regretproof.adversaries.programs import Program, Repertoire, phase
from regretproof.games.old_referee import Game, Transcript


class From(NamedTuple):
    """An array whose first index counts from `first` in the theorem."""

    first: int
    values: ArrayLike


@dataclass(frozen=True)
class Attack:
    """What `attack NAME` means. It is the object `ATTACK` of the module attacks/NAME.py."""

    game: type[Game]
    learner: Callable[..., Any]
    opponents: Repertoire
    # Numbers and arrays of a played game, under the theorem's names. Arrays count from 1 in the theorem.
    inputs: Callable[[Transcript], Mapping[str, ArrayLike | From]]
    # What the learner did. Each must agree with the theorem's definition of that name, if it has one.
    outputs: Callable[[Transcript], Mapping[str, ArrayLike | From]]
    # Keyword arguments of the learner, with values to try where the theorem leaves that name as an input.
    # None leaves the choice to the learner, which must then have an attribute of that name.
    parameters: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    # What holds in every game, about a function: its equation, and the hypotheses and definitions that it meets.
    facts: Sequence[str] = ()
    openings: Sequence[Program] = ()  # strong games, smallest first, that are always played
    along: str = "n"  # the size that the openings vary
    max_size: int = 32
    max_rounds: int = 128
    exact_rounds: float = math.inf  # longer games leave near-ties unsettled, where exact values nest too deeply
    cases: int = 200  # games drawn by Hypothesis


def alternate_then_lead(horizons: Sequence[int] = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)) -> list[Program]:
    """The hardest kind of game for two experts: they win in turn, and then one of them wins to the end."""
    leads = [(n, min(n, 2 * round(k * math.sqrt(n)))) for n in horizons for k in (0.5, 1, 1.5)]
    return [
        Program(2, (phase("alternate", n - lead), phase("lead", lead))).stretched(n)  # drops an empty phase
        for n, lead in dict.fromkeys(leads)
    ]
