"""What an explanation may still use, and how alternatives and sequences of moves share that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto

from regretproof.prover.sizing.record import Record, cost, solves


class ExhaustedError(Exception):
    """The search has done all the work that it may."""


class Effort:
    """Counted in terms compared and not in seconds, so that a busy machine changes no mark."""

    def __init__(self, work: int) -> None:
        self._left = work

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise ExhaustedError

    @contextmanager
    def at_most(self, work: int) -> Iterator[None]:
        """For an errand, which is dropped if it takes more, so that it cannot use up the search that sent it."""
        kept = max(self._left - work, 0)
        self._left -= kept
        try:
            yield
        except ExhaustedError:
            if not kept:
                raise
        finally:
            self._left += kept


class Strategy(Enum):
    EVERY_MOVE = auto()
    GREEDY = auto()  # only the most promising bound is taken away, and no idea is tried
    IDEAS_FIRST = auto()  # each idea, and then that bound


@dataclass(frozen=True)
class Budget:
    spent: Record
    limit: int  # on the cost
    kinds: frozenset[str]  # of the moves that may be made
    depth: int  # how many more may be made in a row
    strategy: Strategy = Strategy.EVERY_MOVE
    made: frozenset[object] = frozenset()  # the ideas on the way here, none of which is had twice
    only_equations: bool = False

    def allows(self, record: Record) -> bool:
        if not all(use.kind in self.kinds for use in record) or cost(self.spent | record) > self.limit:
            return False
        return "reusing" in self.kinds or not solves(self.spent | record)

    def after(self, record: Record) -> Budget:
        return replace(self, spent=self.spent | record)


Attempt = Callable[[Budget], Record | None]  # all that has been spent once it succeeds
Way = tuple[Record, Sequence[Attempt]]  # what a move costs, and what is then left to explain


def first_of(ways: Iterable[Way], budget: Budget) -> Record | None:
    """The first way that is allowed and whose attempts all succeed."""
    for record, attempts in ways:
        if budget.allows(record) and (found := _all_of(attempts, budget.after(record))) is not None:
            return found
    return None


def _all_of(attempts: Sequence[Attempt], budget: Budget) -> Record | None:
    """Each but the last as cheaply as it can be done, to leave the most for the others."""
    for place, attempt in enumerate(attempts, 1):
        least = budget.limit if place == len(attempts) else cost(budget.spent)
        records = (attempt(replace(budget, limit=limit)) for limit in range(least, budget.limit + 1))
        record = next((record for record in records if record is not None), None)
        if record is None:
            return None
        budget = budget.after(record)
    return budget.spent
