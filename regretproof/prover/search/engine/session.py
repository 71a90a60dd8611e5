"""What all the contexts of one search share: its clock, its lemmas and the record of what it used."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from regretproof import clock
from regretproof.logic.terms import Term, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.memo import MemoStack


class OutOfTimeError(Exception):
    """The session's deadline has passed."""


class PauseError(Exception):
    """One line of search has had its turn."""


@dataclass
class Session:
    deadline: float
    lemmas: Callable[[], Iterable[Lemma]] = tuple
    shallow: bool = False  # plain arithmetic alone
    givens: frozenset[Term] = frozenset()
    proved: dict[Term, Theorem] = field(default_factory=dict)  # from the givens alone, so good in any context
    memo_stack: MemoStack = field(default_factory=MemoStack)
    work: int = 0  # counted, not timed, so that the order of the search is the same on any machine
    pause_at: float = math.inf
    nesting: int = 0  # of side conditions
    instantiating: set[Theorem] = field(default_factory=set)  # the facts about running totals that are being tidied
    variables: int = 0
    budget: float = 0  # of the round that the search is in
    effort: int = 1  # grows as the search goes deeper
    used: dict[Theorem, str] = field(default_factory=dict)  # the lemmas that were applied, by name
    methods: dict[Theorem, str] = field(default_factory=dict)  # the moves that closed a goal
    last_deadline: float = field(init=False)  # of the whole search, while `deadline` is that of one part

    def __post_init__(self) -> None:
        self.last_deadline = self.deadline

    def tick(self, work: int = 1) -> None:
        self.work += work
        if self.work > self.pause_at:
            raise PauseError
        if clock.now() > self.deadline:
            raise OutOfTimeError

    def fresh(self, stem: str, integer: bool) -> Term:
        """A new variable. No user can write its name."""
        self.variables += 1
        return var(f"{stem}'{self.variables}", integer)


def is_fresh(variable: Term) -> bool:
    """Whether the search itself brought the variable in."""
    return "'" in variable.name
