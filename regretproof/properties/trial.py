"""What the two searches share: judging a theorem's lines on cases, and keeping the tally."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.ranges import substantial
from regretproof.logic.statement import Point, Statement
from regretproof.logic.terms import TRUE, conjunction
from regretproof.properties.closeness import closeness_key, inequalities, nearest
from regretproof.properties.findings import Approach, Violation, broken, located, witness_of
from regretproof.prover.kernel.wide.definitions import needed_definitions
from regretproof.prover.numeric.clauses import definitions_of
from regretproof.prover.numeric.confirm import admits, failure, reported
from regretproof.prover.numeric.exact import WORK, Exact, NotSureError, NoValueError
from regretproof.prover.numeric.rounding import POSSIBLY, SURELY, RoundedBatch
from regretproof.prover.numeric.tables import Mask

ExactAt = Callable[[int, int], Exact]  # a point of a batch, and the work allowed on it

CONFIRMATION_WORK = 10 * WORK  # for a case that clearly fails in floating point
_OVERFLOW_RATIONS = 20  # the work for all cases that are NaN, as a multiple of the claim's
_SETUP_WORK = 40  # charged for each case, however little it computes


class Trial:
    """The work of exact arithmetic is rationed, in operations, so that a search costs the same on every machine."""

    def __init__(self, proof: ProofFile, step_work: int, claim_work: int) -> None:
        self.proof = proof
        self.violation, self.broken = partial(located, proof), partial(broken, proof)
        self.witness = partial(witness_of, proof)
        self.lines = [line for line in proof.lines if line.kind == "show"]
        self.lines += [line for line in proof.lines if line.kind == "have"]
        everything = conjunction(line.formula for line in self.lines)
        self.statement = Statement(everything, proof.statement.hypotheses, proof.statement.definitions)
        claimed = [proof.statement.claim, *needed_definitions(proof.statement)]
        self.substantial = substantial(proof.statement.hypotheses, claimed)
        self.inequalities = inequalities(proof.statement.claim)
        self.best: list[Approach | None] = [None] * len(self.inequalities)
        self.cases = self.settled = self.unsettled = 0
        steps = len(self.lines) - 1
        self._work = {line: claim_work if line.kind == "show" else step_work // steps for line in self.lines}
        self._work_on_overflow = self._ration_for_overflow = _OVERFLOW_RATIONS * claim_work

    def count(self, batch: RoundedBatch, valid: Mask) -> None:
        """A case with empty ranges is judged like any other, but passing it is no evidence."""
        if self.substantial is not TRUE:
            valid = valid & batch.meets(self.substantial)
        self.cases += int(valid.sum())

    def judge(self, batch: RoundedBatch, valid: Mask, exact_at: ExactAt, cost: int) -> Violation | None:
        """Check the claim and every step. `cost` is about what one point takes in exact arithmetic."""
        for line in self.lines:
            doubtful = valid & ~(batch.slacks(line.formula, SURELY) >= 0)
            if not doubtful.any():
                continue
            slack = batch.slacks(line.formula, POSSIBLY)
            # Clear failures come first, then NaN, then near-ties.
            order = np.argsort(np.nan_to_num(slack[doubtful], nan=-1e-300))
            for column in np.flatnonzero(doubtful)[order].tolist():
                if found := self._settle(line, float(slack[column]), partial(exact_at, column), cost):
                    return found
        return None

    def _settle(self, line: Line, slack: float, exact_for: Callable[[int], Exact], cost: int) -> Violation | None:
        # A clear failure is always looked into. NaN may be mere overflow, and has a large ration of its own.
        if slack < 0:
            work = CONFIRMATION_WORK
        elif math.isnan(slack):
            work = self._work_on_overflow
        else:
            work = self._work[line]
        if not slack < 0 and work < 2 * cost:
            self.unsettled += 1
            return None
        exact = exact_for(work)
        outcome: tuple[bool, str] | None = None
        try:
            outcome = failure(exact, line.formula)
            if slack >= 0:
                self.settled += 1
        except NoValueError as error:
            outcome = True, str(error)
        except NotSureError:
            self.unsettled += 1
            if exact.work < 0 and work == self._ration_for_overflow:
                outcome = True, f"{line.formula} is NaN in floating point, and too large for exact arithmetic"
        spent = work - exact.work + _SETUP_WORK
        if slack >= 0:
            self._work[line] -= spent
        elif math.isnan(slack):
            self._work_on_overflow -= spent
        exact.work = CONFIRMATION_WORK
        if outcome is None or not admits(exact, self.statement.hypotheses):
            return None
        return self.broken(line, outcome[1], self.point(exact))

    def point(self, exact: Exact) -> Point:
        defined = definitions_of(self.statement.definitions).clauses
        return {name: value for name, value in reported(exact)[0].items() if name not in defined}

    def approach(
        self, batch: RoundedBatch, valid: Mask, exact_at: Callable[[int], Exact | None], story: str = ""
    ) -> list[Approach | None]:
        """How near these cases come, inequality by inequality. The best so far are kept."""
        found = [nearest(inequality, batch, valid, exact_at, story) for inequality in self.inequalities]
        self.best = [max(old, new, key=closeness_key) for old, new in zip(self.best, found, strict=True)]
        return found

    @property
    def tally(self) -> Mapping[str, Any]:
        approaches = tuple(approach for approach in self.best if approach)
        return {"cases": self.cases, "settled": self.settled, "unsettled": self.unsettled, "approaches": approaches}
