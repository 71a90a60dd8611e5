"""Short searches that a diagnosis makes. They reuse the session, so what it has settled already costs nothing."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from regretproof.logic.normal import TooLargeError
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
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
    formula: Term  # that is being diagnosed
    samples: Samples  # with a value for each of its letters
    deadline: float
    seconds_each: float

    @staticmethod
    def within(driver: Driver, formula: Term, most: float) -> Trials:
        now, statement = time.monotonic(), driver.statement
        seconds = min(most, _USED_SHARE * (driver.session.deadline - now))
        samples = driver.samples if formula is statement.claim else Samples.draw(replace(statement, claim=formula))
        return Trials(driver, formula, samples, now + seconds, _TRIAL_SHARE * seconds)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def seconds_for_one(self) -> float:
        return min(self.seconds_each, self.seconds_left)

    def shortened(self, share: float) -> Trials:
        deadline = time.monotonic() + share * self.seconds_left
        return replace(self, deadline=deadline, seconds_each=share * self.seconds_each)

    def proof(self, formula: Term, strategy: Strategy = prove, rounds: int = _ROUNDS) -> Theorem | None:
        session = self.driver.session
        own, session.deadline = session.deadline, time.monotonic() + self.seconds_for_one
        try:
            return self.driver.prove(formula, ROUNDS[:rounds], strategy)
        except GAVE_UP:
            return None
        finally:
            session.deadline = own
