"""Deciding one claim in this process: look for a proof and for a counterexample by turns."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from regretproof.errors import ContradictionError
from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.numeric.refute import example, refute
from regretproof.prover.search.context import OutOfTimeError
from regretproof.prover.search.driver import ROUNDS, Driver, Strategy
from regretproof.prover.search.goals import prove

MAX_REFUTING = 8  # seconds at a time
UNMET = "found no point that meets the hypotheses, so a proof might say nothing"


def remaining(driver: Driver) -> float:
    return max(0.0, driver.session.deadline - time.monotonic())


def can_be_met(driver: Driver) -> bool:
    """Whether a point that meets the hypotheses was found. Raises if there is none."""
    statement = driver.statement
    if not statement.hypotheses:
        return True
    # Where samples meet the hypotheses, a point is far likelier than a contradiction, however slow it is to confirm.
    seconds = max(0.3, remaining(driver) / 2) if len(driver.samples) else 0.3
    if example(statement, min(seconds, remaining(driver))) is not None:
        return True
    try:
        if driver.contradiction():
            listed = "; ".join(map(str, statement.hypotheses))
            raise ContradictionError(f"the hypotheses contradict each other: no point meets all of {listed}")
    except (OutOfTimeError, TooLargeError, RecursionError):
        return False
    return example(statement, remaining(driver) / 2) is not None


@dataclass(frozen=True)
class _Turn:
    """Some rounds of proof search, then a search for a counterexample."""

    rounds: int
    proving: float  # the share of the time left that each may take
    refuting: float = 0
    quick: bool = False


_DOUBT = _Turn(0, 0, 1, quick=True)
_LATER = (_Turn(4, 0.3, 0.35), _Turn(len(ROUNDS), 1, 0.9))
CLAIM = (_DOUBT, _Turn(3, 0.25), *_LATER)
STEP = (_Turn(3, 0.3, 1, quick=True), *_LATER)  # a step of a file is most likely true
SHALLOW = (_DOUBT, _Turn(2, 1))


def settle(
    driver: Driver, formula: Term, turns: Sequence[_Turn], strategy: Strategy = prove, earlier: Sequence[Theorem] = ()
) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and if it is `proved`, the proofs that the formula is defined and that it is true."""
    statement = replace(driver.statement, claim=formula)
    start, deadline = time.monotonic(), driver.session.deadline
    reason = "found neither a proof nor a counterexample"
    for turn in turns:
        driver.session.deadline = time.monotonic() + turn.proving * remaining(driver)
        try:
            domain = driver.prove_defined(formula, ROUNDS[: turn.rounds]) if turn.rounds else None
            if isinstance(domain, Theorem) and (proof := driver.prove(formula, ROUNDS[: turn.rounds], strategy)):
                conclude(Statement(formula, driver.assumed), [domain, proof])
                methods, lemmas, scripts = driver.account([proof], earlier)
                scripts += driver.account([domain], earlier)[2]
                return Verdict("proved", None, "", methods, lemmas, time.monotonic() - start, scripts), [domain, proof]
            if isinstance(domain, Term) and turn is turns[-1]:
                reason = f"could not show that it is defined: {domain}"
        except (OutOfTimeError, TooLargeError, RecursionError):
            pass
        finally:
            driver.session.deadline = deadline
        seconds = min(turn.refuting * remaining(driver), MAX_REFUTING)
        if seconds and (found := refute(statement, seconds, quick=turn.quick)):
            return Verdict(found.status, found.point, found.explanation, seconds=time.monotonic() - start), []
    return Verdict("unknown", None, reason, seconds=time.monotonic() - start), []
