"""Deciding one claim in this process: look for a proof and for a counterexample by turns."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from regretproof.errors import ContradictionError
from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Point, Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.numeric.refute import example, refute
from regretproof.prover.search.driver import ROUNDS, Driver, Strategy
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import OutOfTimeError
from regretproof.prover.search.limits import LIMITS

UNMET = "found no point that meets the hypotheses, so a proof might say nothing"
_GAVE_UP = (OutOfTimeError, TooLargeError, RecursionError)


def _seconds_left(driver: Driver) -> float:
    return max(0.0, driver.session.deadline - time.monotonic())


def can_be_met(driver: Driver) -> bool:
    """Whether a point that meets the hypotheses was found. Raises if there is none."""
    return meeting_point(driver) is not None


def meeting_point(driver: Driver) -> Point | None:
    """A point that is confirmed to meet the hypotheses, if one was found. Raises if there is none."""
    statement = driver.statement
    if not statement.hypotheses:
        return {}
    seconds = LIMITS.example_seconds
    if len(driver.samples):  # a point is then far likelier than a contradiction, however slow it is to confirm
        seconds = max(seconds, _seconds_left(driver) / 2)
    if (point := example(statement, min(seconds, _seconds_left(driver)))) is not None:
        return point
    try:
        if driver.contradiction():
            listed = "; ".join(map(str, statement.hypotheses))
            raise ContradictionError(f"the hypotheses contradict each other: no point meets all of {listed}")
    except _GAVE_UP:
        return None
    return example(statement, _seconds_left(driver) / 2)


@dataclass(frozen=True, kw_only=True)
class Turn:
    """Some rounds of proof search, then a search for a counterexample. Each has a share of the time left."""

    rounds: int = 0
    proving: float = 0
    refuting: float = 0
    quick: bool = False  # the search for a counterexample


_QUICK_REFUTATION = Turn(refuting=1, quick=True)
_LATER = (Turn(rounds=4, proving=0.3, refuting=0.35), Turn(rounds=len(ROUNDS), proving=1, refuting=0.9))
CLAIM = (_QUICK_REFUTATION, Turn(rounds=3, proving=0.25), *_LATER)
STEP = (Turn(rounds=3, proving=0.3), _QUICK_REFUTATION, *_LATER)  # a step of a file is most likely true
SHALLOW = (_QUICK_REFUTATION, Turn(rounds=2, proving=1))


def settle(
    driver: Driver, formula: Term, turns: Sequence[Turn], strategy: Strategy = prove, earlier: Sequence[Theorem] = ()
) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and if it is `proved`, the proofs that the formula is defined and that it is true."""
    statement = replace(driver.statement, claim=formula)
    start, deadline = time.monotonic(), driver.session.deadline
    reason = "found neither a proof nor a counterexample"
    for turn in turns:
        is_last = turn is turns[-1]
        driver.session.deadline = time.monotonic() + turn.proving * _seconds_left(driver)
        rounds = ROUNDS[: turn.rounds]
        try:
            domain = driver.prove_defined(formula, rounds) if rounds else None
            if isinstance(domain, Theorem) and (proof := driver.prove(formula, rounds, strategy)):
                conclude(Statement(formula, driver.assumed), [domain, proof])
                methods, lemmas, scripts = driver.account([proof], earlier)
                scripts += driver.account([domain], earlier).scripts
                return Verdict("proved", None, "", methods, lemmas, time.monotonic() - start, scripts), [domain, proof]
            if isinstance(domain, Term) and is_last:
                reason = f"could not show that it is defined: {domain}"
        except _GAVE_UP as cause:
            if is_last and isinstance(cause, OutOfTimeError):
                reason += " before the time ran out"
        finally:
            driver.session.deadline = deadline
        seconds = min(turn.refuting * _seconds_left(driver), LIMITS.refuting_seconds)
        if seconds and (found := refute(statement, seconds, quick=turn.quick)):
            return Verdict(found.status, found.point, found.explanation, seconds=time.monotonic() - start), []
    return Verdict("unknown", None, reason, seconds=time.monotonic() - start), []
