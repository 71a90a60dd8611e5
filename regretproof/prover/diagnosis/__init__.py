"""Why a claim was not proved: where the search stuck, what hypothesis would do, and how it fares at samples.

This runs after the search, on the claim as it was written. It never changes a verdict.
"""

from __future__ import annotations

from contextlib import suppress

from regretproof.logic.statement import Diagnosis, Point
from regretproof.logic.terms import Term
from regretproof.prover.diagnosis.evidence import sample_counts
from regretproof.prover.diagnosis.hypotheses import missing_hypothesis
from regretproof.prover.diagnosis.subgoals import stuck_subgoal
from regretproof.prover.diagnosis.trials import GAVE_UP, Trials
from regretproof.prover.search.driver import Driver, Strategy
from regretproof.prover.search.engine.goals import prove

DIAGNOSIS_SECONDS = 2.0  # at most
_SUBGOAL_SHARE = 0.5  # of that time


def diagnose(driver: Driver, formula: Term, strategy: Strategy, is_defined: bool) -> Diagnosis:
    """For a formula that the driver has just failed to decide. It ends before the session's deadline."""
    trials = Trials.within(driver, formula, DIAGNOSIS_SECONDS)
    stuck = missing = counts = None
    with suppress(*GAVE_UP):
        counts = sample_counts(trials.samples, formula) if formula.free else None
    with suppress(*GAVE_UP):
        stuck = stuck_subgoal(trials.shortened(_SUBGOAL_SHARE), strategy, is_defined)
    with suppress(*GAVE_UP):
        missing = missing_hypothesis(trials, strategy, stuck=stuck)
    return Diagnosis(stuck, missing, counts)


def diagnose_failure(driver: Driver, formula: Term, point: Point, strategy: Strategy = prove) -> Diagnosis | None:
    """For a formula that is false or undefined at the point. None unless a hypothesis mends it."""
    with suppress(*GAVE_UP):
        trials = Trials.within(driver, formula, DIAGNOSIS_SECONDS)
        if missing := missing_hypothesis(trials, strategy, fails_at=point):
            return Diagnosis(missing=missing)
    return None
