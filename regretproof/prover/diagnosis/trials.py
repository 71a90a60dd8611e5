"""Short searches that a diagnosis makes. They reuse the session, so what it has settled already costs nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

from regretproof import clock
from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.numeric.idle import sufficient_part
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.driver import ROUNDS, Driver, Strategy
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import OutOfTimeError

GAVE_UP = (OutOfTimeError, TooLargeError, RecursionError)
_USED_SHARE = 0.8  # of the time left, since a call of the solver may overrun
_TRIAL_SHARE = 1 / 3  # of the time, for any one search
_ROUNDS = 5


@dataclass(frozen=True)
class Trials:
    driver: Driver
    statement: Statement  # the formula that is being diagnosed, without the givens that have no bearing on it
    samples: Samples  # of that statement
    deadline: float
    seconds_each: float

    @staticmethod
    def within(driver: Driver, formula: Term, most: float) -> Trials:
        now, draw = clock.now(), cache(Samples.draw)
        seconds = min(most, _USED_SHARE * (driver.session.deadline - now))
        part = sufficient_part(replace(driver.statement, claim=formula), formula.free, draw)
        return Trials(driver, part, draw(part), now + seconds, _TRIAL_SHARE * seconds)

    @property
    def formula(self) -> Term:
        return self.statement.claim

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - clock.now())

    def shortened(self, share: float) -> Trials:
        deadline = clock.now() + share * self.seconds_left
        return replace(self, deadline=deadline, seconds_each=share * self.seconds_each)

    def proof(self, formula: Term, strategy: Strategy = prove, rounds: int = _ROUNDS) -> Theorem | None:
        session = self.driver.session
        own, session.deadline = session.deadline, min(self.deadline, clock.now() + self.seconds_each)
        try:
            return self.driver.prove(formula, ROUNDS[:rounds], strategy)
        except GAVE_UP:
            return None
        finally:
            session.deadline = own
