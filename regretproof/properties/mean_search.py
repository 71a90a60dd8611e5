"""A claim in expectation, tested on the mean of games that the theorem's own algorithm plays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from regretproof.auditing.bench import Bench
from regretproof.auditing.means import evidence
from regretproof.auditing.means.search import MeanSearch
from regretproof.auditing.means.trials import BrokenRun, MeanTest
from regretproof.auditing.subjects import InProcess
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import ProofFile
from regretproof.problems import Problem
from regretproof.properties.findings import Violation, located
from regretproof.schema.parts import VERSION
from regretproof.schema.witnesses import AuditWitness, Fault, ProgramRecord

_EFFORT = 8000  # far less than an audit's, since a library has many theorems


class ClaimOnTheMean:
    """Faults of other kinds are left to the search that judges single games."""

    def __init__(self, proof: ProofFile, problem: Problem, learner: Callable[..., Any] | None) -> None:
        self._proof, self._problem, self._learner = proof, problem, learner or problem.learner

    def _bench(self) -> Bench:
        bench = Bench(self._problem, InProcess(self._learner) if self._learner else None)
        bench.strays = True  # there is no other learner to compare it with
        return bench

    def run(self, seed: int) -> tuple[Violation, ...]:
        try:
            bench = self._bench()
            search = MeanSearch(bench, seed, effort=_EFFORT)
        except InputError:  # the claim is no mean of single runs, and is tried on instances alone
            return ()
        tests = (each for each in search.failures() if isinstance(each, MeanTest))
        test = next(tests, None)
        return (self._violation(bench, test),) if test else ()

    def replay(self, witness: AuditWitness) -> Violation | None:
        bench = self._bench()
        try:
            test = evidence.retried(bench, witness, witness.mean) if witness.mean else None
        except BrokenRun as broken:
            fault = broken.outcome.fault
            return located(self._proof, "learner", 0, f"the learner failed: {fault.message}", {}) if fault else None
        return self._violation(bench, test) if test and test.finding == "confirmed" else None

    def _violation(self, bench: Bench, test: MeanTest) -> Violation:
        program, message = test.runs.game.program, evidence.finding(bench, test)
        assert program is not None  # against a claim in expectation, no opponent reacts
        story = evidence.story(bench, program)
        seeds, mean = evidence.records(bench, test)
        witness = AuditWitness(
            version=VERSION,
            problem=str(Path(self._proof.path).absolute()),
            fault=Fault("guarantee", message),
            description=story,
            sizes=test.example.sizes,
            program=ProgramRecord.of(program),
            moves=None,
            earlier=(),
            conform=False,
            bound=None,
            file=None,
            helpers=(),
            certified=self._proof.id,
            seeds=seeds,
            mean=mean,
        )
        found = located(self._proof, "claim", self._proof.lines[-1].number, message, {})
        return replace(found, story=story, witness=witness)
