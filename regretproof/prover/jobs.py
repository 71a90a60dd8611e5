"""What the worker process does on request."""

from __future__ import annotations

import gc
import sys
import time
from dataclasses import replace

from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover.attempt import CLAIM, SHALLOW, UNMET, can_be_met, settle
from regretproof.prover.kernel.definitions import check_definitions
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.library import library
from regretproof.prover.results import ProofResult
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.sizing import assessing
from regretproof.prover.sizing.arguments import Argument, Assessment, StepLimit
from regretproof.prover.sizing.gauge import Prover
from regretproof.workers import report

Sources = tuple[tuple[str, str], ...]


def prepare() -> None:
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(100_000, 20, 50)  # the caches hold many small objects, and sweeping them often is slow


def decide(statement: Statement, seconds: float, sources: Sources, shallow: bool, known: tuple[Term, ...]) -> Verdict:
    start, lemmas = time.monotonic(), library(sources)
    lemmas.progress = lambda step: None  # a lemma's check counts toward this claim's time
    check_definitions(statement.definitions)
    driver = Driver(statement, Session(start + seconds, lambda: lemmas.automatic, shallow), known)
    verdict = _decide(driver, known)
    return replace(verdict, seconds=time.monotonic() - start, obligations=())


def _decide(driver: Driver, known: tuple[Term, ...]) -> Verdict:
    statement = driver.statement
    if not len(driver.samples) and not can_be_met(driver):
        return Verdict("unknown", None, UNMET)
    verdict, proofs = settle(driver, statement.claim, SHALLOW if driver.session.shallow else CLAIM)
    if verdict.status != "proved":
        return verdict
    for clause in statement.definitions:
        try:
            domain = driver.prove_defined(clause, ROUNDS)
        except OutOfTimeError:
            domain = clause
        if not isinstance(domain, Theorem):
            return Verdict("unknown", None, f"could not show that a definition has a value: {domain}")
        proofs.append(domain)
    conclude(replace(statement, hypotheses=statement.hypotheses + known), proofs)
    return verdict if can_be_met(driver) else Verdict("unknown", None, UNMET)


def _sizing_prover(seconds: float, sources: Sources) -> Prover:
    deadline, lemmas = time.monotonic() + seconds, library(sources)
    lemmas.progress = lambda step: None

    def arithmetic(statement: Statement) -> bool:
        return Driver(statement, Session(deadline, shallow=True)).prove(statement.claim, ROUNDS[:2]) is not None

    def lemma_instances(statement: Statement) -> list[Term]:
        if not sources:
            return []
        session = Session(deadline, lambda: lemmas.automatic)
        Driver(statement, session).prove(statement.claim, ROUNDS[:3])
        return [instance.claim for instance in session.used]

    return Prover(arithmetic, lemma_instances)


def assess(
    argument: Argument, limit: StepLimit, milestones: tuple[Term, ...], seconds: float, sources: Sources
) -> Assessment:
    return assessing.assess(argument, limit, milestones, _sizing_prover(seconds, sources))


def lines_reach(argument: Argument, seconds: float) -> bool | None:
    return assessing.reaches(argument, _sizing_prover(seconds, ()))


def limit_for(solution: Argument, seconds: float, sources: Sources) -> StepLimit:
    return assessing.limit_for(solution, _sizing_prover(seconds, sources))


def check(proof: ProofFile, seconds: float, sources: Sources, obligations: bool) -> ProofResult:
    lemmas = library(sources)
    lemmas.progress = report
    result = lemmas.check(proof, seconds)
    bare = tuple(replace(step, verdict=replace(step.verdict, obligations=())) for step in result.steps)
    return result if obligations else replace(result, steps=bare)
