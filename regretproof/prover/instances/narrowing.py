"""One step from a statement toward its concrete instances."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from regretproof.logic.statement import Point, Statement


@dataclass(frozen=True)
class Instance:
    point: Point
    lines: tuple[str, ...] = ()  # in words, what the point does not hold: functions, sets and outcomes


@dataclass(frozen=True)
class Narrowed:
    """A special case of a statement, read as the kernel reads it: every operator is total.

    Each point that meets its hypotheses stands for a real instance that meets the wider statement's. There, if its
    claim is false, so is the wider one's.
    """

    statement: Statement
    widened: Callable[[Instance], Instance] = lambda instance: instance  # in the wider statement's own names


# A stage gives the simplest cases first, and the statement itself if it has nothing to narrow. Its flag is `quick`.
NarrowingStage = Callable[[Statement, bool], Iterator[Narrowed]]
