"""The search for a wide theorem: points are drawn on concrete spaces, functions and sets that meet its hypotheses."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile

from hypothesis import strategies as st
from msgspec import UNSET

from regretproof.adversaries.steering import steer, steerable_choice
from regretproof.adversaries.strategies import seeded_bytes
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.ranges import substantial
from regretproof.logic.statement import Counterexample, Statement
from regretproof.logic.terms import INEQUALITIES
from regretproof.properties.closeness import closeness_key, inequalities, nearest
from regretproof.properties.findings import Approach, SearchResult, Violation, broken, witness_of
from regretproof.properties.input_search import POINTS, RECIPES
from regretproof.prover.instances.refuting import Inquiry, answer, questions
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError, Mask
from regretproof.prover.wide.written_out import written_out
from regretproof.schema.parts import point_record
from regretproof.schema.witnesses import InstanceRecipe, TheoremWitness

_CLAIM_CASES, _STEP_CASES = 24, 8  # spaces, functions and sets, the simplest of which are always tried
_OPENINGS = 6
_STEP_RECIPES = 64  # for all the steps together
_SHRINKS = 12
_SECONDS = 10  # for the proof that an instance meets a hypothesis about all points
_WRITING_OUT_SECONDS = 3  # for the constant of an order of growth, or the closed form of an integral
_SIZES = (2, 1, 3, 4, 6)
_DECADES = (0, 0, 1, 2)


class InstanceSearch:
    def __init__(self, proof: ProofFile, lines: list[Line] | None = None) -> None:
        """It tests the claim and every step, or else these `lines`."""
        self.proof = proof
        tested = [line for line in proof.lines if line.kind in ("have", "show")] if lines is None else lines
        self.lines = sorted(tested, key=lambda line: line.kind != "show")
        self.cases = 0
        self.best: Approach | None = None
        self._questions: dict[Line, list[Inquiry]] = {}
        self._closeness = 0.0  # in the latest attempt

    def run(self, seed: int, cases: int | None) -> SearchResult:
        recipes = RECIPES if cases is None else math.ceil(cases / POINTS)
        share = min(recipes, _STEP_RECIPES // len(self.lines)) if self.lines else 0
        results = (self._search(line, seed, recipes if line.kind == "show" else share) for line in self.lines)
        found = next(filter(None, results), None)
        return SearchResult(self.cases, (found,) if found else (), seed, approaches=(self.best,) if self.best else ())

    def replay(self, witness: TheoremWitness) -> Violation | None:
        if witness.recipe is UNSET:
            raise InputError("the witness lacks `recipe`, which a theorem in the wide language needs")
        outcomes = (self._attempt(line, witness.recipe) for line in self.lines if self._questions_about(line))
        return next((outcome for outcome in outcomes if isinstance(outcome, Violation)), None)

    def _questions_about(self, line: Line) -> list[Inquiry]:
        if line not in self._questions:
            is_claim, statement = line.kind == "show", written_out(self._statement_of(line), _WRITING_OUT_SECONDS)
            asked = questions(statement, quick=not is_claim) if statement else iter(())
            self._questions[line] = list(islice(asked, _CLAIM_CASES if is_claim else _STEP_CASES))
        return self._questions[line]

    def _statement_of(self, line: Line) -> Statement:
        statement = replace(self.proof.statement, claim=line.formula)
        if line.formula.op != "growth":
            return statement
        # The constant is found from the steps before. Where one of those fails, the fault is that step's.
        earlier = takewhile(lambda other: other is not line, self.proof.lines)
        steps = [step.formula for step in earlier if step.kind == "have" and step.formula.op != "growth"]
        return replace(statement, hypotheses=(*statement.hypotheses, *steps))

    def _search(self, line: Line, seed: int, recipes: int) -> Violation | None:
        count, attempt = len(self._questions_about(line)), partial(self._attempt, line)
        openings = (attempt(InstanceRecipe(case, _SIZES[0], 0, seed)) for case in range(min(count, _OPENINGS)))
        if found := next((outcome for outcome in openings if isinstance(outcome, Violation)), None):
            return found
        if not (count and recipes):
            return None
        choices = map(steerable_choice, (range(count), _SIZES, _DECADES))
        drawn = st.builds(InstanceRecipe, *choices, seeded_bytes(4).map(int.from_bytes))
        return steer(drawn, attempt, seed, recipes, shrinks=_SHRINKS)

    def _attempt(self, line: Line, recipe: InstanceRecipe) -> Violation | float:
        asked, self._closeness = self._questions_about(line), 0.0
        question = asked[recipe.case % len(asked)]
        found = answer(question, partial(self._drawn, line, question, recipe), _SECONDS)
        if found is None:
            return self._closeness
        violation = broken(self.proof, line, found.explanation, found.point)
        witness = witness_of(self.proof, point=point_record(found.point), recipe=recipe)
        return replace(violation, witness=witness, instance=found.instance)

    def _drawn(
        self, line: Line, question: Inquiry, recipe: InstanceRecipe, statement: Statement, seconds: float
    ) -> Counterexample | None:
        """The effort is counted in points, and not in `seconds`."""
        search = CounterexampleSearch(statement, math.inf)
        search.sampler = Sampler(search.plan, recipe.seed)
        try:
            batch = search.sampler.draw(POINTS, SamplingReach(recipe.size, recipe.decades))
            # Where a hypothesis about all points was only sampled, a point may be no instance.
            if line.kind == "show" and question.status == "refuted" and not question.case.pending:
                self._count(line, statement, batch, search.met(batch))
            return next((found for found in search.judge(batch) if found.status == "refuted"), None)
        except ArrayTooLargeError:
            return None

    def _count(self, line: Line, case: Statement, batch: RoundedBatch, valid: Mask) -> None:
        valid = valid & batch.meets(substantial(case.hypotheses, [case.claim]))
        self.cases += int(valid.sum())
        if line.formula.op not in INEQUALITIES or line.formula.random or case.claim.op != line.formula.op:
            return
        if approach := nearest(inequalities(case.claim)[0], batch, valid, lambda _: None):
            self._closeness = approach.closeness
            # The numbers alone would not say on which space, or for which function, the sides are so near.
            self.best = max(self.best, replace(approach, relation=line.formula, numbers={}), key=closeness_key)
