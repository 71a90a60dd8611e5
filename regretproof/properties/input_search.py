"""The search for a theorem that is about no game: inputs are drawn to meet its hypotheses."""

from __future__ import annotations

import math
from dataclasses import replace

from hypothesis import strategies as st
from msgspec import UNSET

from regretproof.adversaries.steering import steer, steerable_choice
from regretproof.adversaries.strategies import seeded_bytes
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.terms import conjunction
from regretproof.properties.findings import SearchResult, Violation
from regretproof.properties.trial import Trial
from regretproof.prover.given_point import broken_at_point, holds_at_point
from regretproof.prover.numeric.clauses import DRAFT
from regretproof.prover.numeric.confirm import admits
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.exact import WORK, Exact, Source, source_of
from regretproof.prover.numeric.plan import plan_for
from regretproof.prover.numeric.points import column_source
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError, check_size
from regretproof.schema.parts import exact_point, point_record
from regretproof.schema.witnesses import TheoremWitness

RECIPES = 32
POINTS = 32  # from each recipe
_MAX_ENTRIES = 20_000  # of one sequence in a batch; a range such as 1..2^n soon passes it
_TIE_WORK = 5_000  # exact operations, to see whether a case reaches the bound
_WORK_PER_SIZE = 20  # about what exact arithmetic takes on a point, for each unit of its size
_SHRINKS = 20  # few, since the numbers are shrunk afterwards
_SIZES = (1, 2, 3, 4, 6, 10, 20)
_DECADES = (0, 0, 1, 2)


class InputSearch:
    def __init__(self, proof: ProofFile) -> None:
        self.trial = Trial(proof, step_work=8_000, claim_work=12_000)
        self.plan = plan_for(self.trial.statement)

    def run(self, seed: int, cases: int | None) -> SearchResult:
        recipes = st.tuples(steerable_choice(_SIZES), steerable_choice(_DECADES), seeded_bytes(4))
        found = steer(
            recipes, self._attempt, seed, RECIPES if cases is None else math.ceil(cases / POINTS), shrinks=_SHRINKS
        )
        found = found or self._at_given_point()
        return SearchResult(violations=(self._shrunk(found),) if found else (), seed=seed, **self.trial.tally)

    def _at_given_point(self) -> Violation | None:
        """The file's own point may be the only one that is found."""
        trial = self.trial
        for line in trial.lines:
            if broken := broken_at_point(trial.proof, line.formula):
                return trial.broken(line, broken.explanation, broken.point)
        trial.cases += holds_at_point(trial.proof, conjunction([trial.substantial, trial.statement.claim]))
        return None

    def _exact(self, source: Source, work: int = WORK) -> Exact:
        return Exact(source, self.plan.statement.definitions, self.plan.equations + self.plan.adjustments, work)

    def _attempt(self, recipe: tuple[int, int, bytes]) -> Violation | float:
        size, decades, seed = recipe
        sampler, trial = Sampler(self.plan, int.from_bytes(seed)), self.trial

        def exact_at(column: int, work: int) -> Exact:
            return self._exact(column_source(batch.tables, column), work)

        def admitted(column: int) -> Exact | None:
            if all(best and best.reached for best in trial.best):
                return None  # each inequality is already known to be tight
            exact = exact_at(column, _TIE_WORK)
            return exact if admits(exact, trial.statement.hypotheses) else None

        try:
            batch = sampler.draw(POINTS, SamplingReach(size, decades))
            extents = [
                batch.extent((clause.ranges, clause.target) for clause in clauses)
                for clauses in batch.definitions.clauses.values()
            ]
            for extent in extents + [table.extent for table in batch.tables.values()]:
                check_size([POINTS, *[last - first + 1 for first, last in extent]], _MAX_ENTRIES)
            valid = batch.meets(self.plan.hypothesis) & sampler.complete(batch)
            found = trial.judge(batch, valid, exact_at, _WORK_PER_SIZE * size)
            trial.count(batch, valid)
            if found:
                return found
            approaches = trial.approach(batch, valid, admitted)
        except ArrayTooLargeError:
            return 0.0
        return float(sum(approach.closeness for approach in approaches if approach))

    def _counterexamples(self, line: Line) -> CounterexampleSearch:
        return CounterexampleSearch(replace(self.trial.statement, claim=line.formula), math.inf, self.trial.statement)

    def _shrunk(self, found: Violation) -> Violation:
        """Hypothesis shrinks the recipe; this shrinks the numbers."""
        line = next(line for line in self.trial.lines if line.number == found.line)
        if simple := next(self._counterexamples(line).follow(found.point), None):
            found = self.trial.broken(line, simple.explanation, simple.point)
        return replace(found, witness=self.trial.witness(point=point_record(found.point)))

    def replay(self, witness: TheoremWitness) -> Violation | None:
        if witness.point is UNSET:
            raise InputError("the witness lacks `point`, which a theorem with no `attack` line needs")
        given = source_of(exact_point(witness.point))
        for line in self.trial.lines:
            for found in self._counterexamples(line).confirm(lambda name, indices: given(name.rstrip(DRAFT), indices)):
                return replace(self.trial.broken(line, found.explanation, found.point), witness=witness)
        return None
