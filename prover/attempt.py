"""Deciding one claim in this process: look for a proof and for a counterexample by turns."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

from prover.errors import ContradictionError
from prover.kernel.rules import Theorem
from prover.numeric.refute import example, refute
from prover.search.context import OutOfTimeError
from prover.search.driver import ROUNDS, Driver, Strategy
from prover.search.goals import prove
from prover.statement import Statement, Verdict
from prover.terms import Term

UNMET = "found no point that meets the hypotheses, so a proof might say nothing"


def remaining(driver: Driver) -> float:
    return max(0.0, driver.session.deadline - time.monotonic())


def can_be_met(driver: Driver) -> bool:
    """Whether a point that meets the hypotheses was found. Raises if there is none."""
    statement = driver.statement
    if not statement.hypotheses or example(statement, min(0.3, remaining(driver))) is not None:
        return True
    try:
        if driver.contradiction():
            listed = "; ".join(map(str, statement.hypotheses))
            raise ContradictionError(f"the hypotheses contradict each other: no point meets all of {listed}")
    except OutOfTimeError:
        return False
    return example(statement, remaining(driver) / 2) is not None


def settle(
    driver: Driver, formula: Term, strategy: Strategy = prove, doubt: bool = True, earlier: Iterable[Theorem] = ()
) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and the proofs that the formula is defined and true. With `doubt`, try first to refute it."""
    statement = Statement(formula, driver.statement.hypotheses, driver.statement.definitions)
    start, earlier = time.monotonic(), list(earlier)
    shallow = driver.session.shallow
    # Each turn is some rounds of proof search, then a search for a counterexample with its share of the time left.
    turns = [((), 0.0)] * doubt + [(ROUNDS[:3], 0.0 if not doubt else None), (ROUNDS[3:4], 0.3), (ROUNDS[4:], 0.9)]
    deadline, domain = driver.session.deadline, None
    for number, (rounds, share) in enumerate([((), 0.0), (ROUNDS[:2], None)] if shallow else turns):
        # The early turns may not use up the time of the late ones.
        driver.session.deadline = (
            deadline if number >= len(turns) - 1 or shallow else time.monotonic() + 0.3 * (deadline - time.monotonic())
        )
        try:
            domain = driver.prove_defined(formula, rounds) if rounds else None
            if isinstance(domain, Theorem) and (proof := driver.prove(formula, rounds, strategy)):
                rules, lemmas, scripts = driver.account([proof], earlier)
                scripts += driver.account([domain], earlier)[2]
                return Verdict("proved", None, "", rules, lemmas, time.monotonic() - start, scripts), [domain, proof]
        except OutOfTimeError:
            pass
        finally:
            driver.session.deadline = deadline
        if share is not None and remaining(driver):
            found = refute(
                statement, min(share * remaining(driver), 5) if share else remaining(driver), quick=not share
            )
            if found:
                return Verdict(found.status, found.point, found.explanation, seconds=time.monotonic() - start), []
    reason = (
        f"could not show that it is defined: {domain}"
        if isinstance(domain, Term)
        else "found neither a proof nor a counterexample"
    )
    return replace(Verdict("unknown", None, reason), seconds=time.monotonic() - start), []
