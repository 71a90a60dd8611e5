"""Deciding one claim in this process: look for a proof and for a counterexample by turns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from regretproof import clock
from regretproof.errors import ContradictionError
from regretproof.logic.explanations import explained, why_unknown
from regretproof.logic.statement import Diagnosis, Point, Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover.diagnosis import DIAGNOSIS_SECONDS, diagnose, diagnose_failure
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.numeric.refute import example, refute
from regretproof.prover.search.driver import ROUNDS, Driver, Strategy, account
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import OutOfTimeError
from regretproof.prover.search.limits import LIMITS

UNMET = "found no point that meets the hypotheses, so a proof might say nothing"


def _seconds_left(driver: Driver, reserve: float = 0) -> float:
    return max(0.0, driver.session.deadline - reserve - clock.now())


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
    except GAVE_UP:
        return None
    return example(statement, _seconds_left(driver) / 2)


@dataclass(frozen=True, kw_only=True)
class Turn:
    """Some rounds of proof search, then a search for a counterexample. Each has a share of the time left."""

    rounds: int = 0
    proving: float = 0
    refuting: float = 0
    quick: bool = False  # the search for a counterexample
    mending: bool = False  # whether a counterexample is followed by a search for a forgotten hypothesis
    diagnosing: float = 0  # the share of the whole time that the last turn leaves for saying why it failed


_QUICK_REFUTATION = Turn(refuting=1, quick=True)
_LATER = (
    Turn(rounds=4, proving=0.3, refuting=0.35),
    Turn(rounds=len(ROUNDS), proving=1, refuting=0.9, diagnosing=0.08),
)
CLAIM = (_QUICK_REFUTATION, Turn(rounds=3, proving=0.25), *_LATER)
# A step of a file is most likely true, and if it is not, its author will want to mend it.
STEP = tuple(replace(turn, mending=True) for turn in (Turn(rounds=3, proving=0.3), _QUICK_REFUTATION, *_LATER))
SHALLOW = (_QUICK_REFUTATION, Turn(rounds=2, proving=1))


def settle(
    driver: Driver, formula: Term, turns: Sequence[Turn], strategy: Strategy = prove, earlier: Sequence[Theorem] = ()
) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and if it is `proved`, the proofs that the formula is defined and that it is true."""
    statement = replace(driver.statement, claim=formula)
    start, deadline = clock.now(), driver.session.deadline
    is_defined = out_of_time = False
    for turn in turns:
        reserve = min(turn.diagnosing * (deadline - start), DIAGNOSIS_SECONDS) if turn.diagnosing else 0
        driver.session.deadline = clock.now() + turn.proving * _seconds_left(driver, reserve)
        rounds, out_of_time = ROUNDS[: turn.rounds], False
        try:
            if rounds and isinstance(domain := driver.prove_defined(formula, rounds), Theorem):
                is_defined = True
                if proof := driver.prove(formula, rounds, strategy):
                    conclude(Statement(formula, driver.assumed), [domain, proof])
                    methods, lemmas, scripts = account(driver.session, [proof], earlier)
                    scripts += account(driver.session, [domain], earlier).scripts
                    verdict = Verdict("proved", None, "", methods, lemmas, clock.now() - start, scripts)
                    return verdict, [domain, proof]
        except GAVE_UP as cause:
            out_of_time = isinstance(cause, OutOfTimeError)
        finally:
            driver.session.deadline = deadline
        seconds = min(turn.refuting * _seconds_left(driver, reserve), LIMITS.refuting_seconds)
        if seconds and (found := refute(statement, seconds, quick=turn.quick)):
            diagnosis = diagnose_failure(driver, formula, found.point, strategy) if turn.mending else None
            message = explained(found.explanation, diagnosis)
            return Verdict(found.status, found.point, message, seconds=clock.now() - start, diagnosis=diagnosis), []
    diagnosis = diagnose(driver, formula, strategy, is_defined) if turns[-1].diagnosing else Diagnosis()
    diagnosis = replace(diagnosis, out_of_time=out_of_time)
    return Verdict("unknown", None, why_unknown(diagnosis), seconds=clock.now() - start, diagnosis=diagnosis), []
