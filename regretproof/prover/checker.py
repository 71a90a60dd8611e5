"""Checking a `.proof` file in this process."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from regretproof.errors import ContradictionError, InputError
from regretproof.language.plain.prooffile import Line, ProofFile, Use
from regretproof.logic.statement import Verdict
from regretproof.logic.terms import (
    Substitution,
    Term,
    app,
    quantified,
    quantifiers,
)
from regretproof.prover.attempt import CLAIM, STEP, UNMET
from regretproof.prover.kernel.definitions import DefinitionError, check_definitions
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.lemmas import as_lemma, meanings
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.refute import refute
from regretproof.prover.numeric.tables import ArrayTooLargeError
from regretproof.prover.proving import StepProver
from regretproof.prover.results import ProofResult, StepResult
from regretproof.prover.search.driver import ROUNDS
from regretproof.prover.search.engine.session import OutOfTimeError
from regretproof.prover.search.hints import Hinted

AFTER_A_FAILURE = 3  # seconds for each later step, which may well have needed the failed one
# How deep the search goes to show that a definition has a value, before the steps and after them.
_FIRST_ROUNDS, _LAST_ROUNDS = ROUNDS[:2], ROUNDS[:5]

Progress = Callable[[StepResult | None], None]  # hears of each step, and None as a sign of life


@dataclass(frozen=True)
class CheckedFile:
    result: ProofResult
    theorem: Theorem | None = None  # `givens implies claim`


class Lemmas(Protocol):
    """Where a file finds the theorems that its steps use."""

    def file(self, name: str) -> ProofFile: ...

    def checked(self, name: str) -> CheckedFile: ...


def check_file(proof: ProofFile, lemmas: Lemmas, prover: StepProver, timeout: float, progress: Progress) -> CheckedFile:
    return _Check(proof, lemmas, prover, timeout, progress).run()


class _Check:
    def __init__(
        self, proof: ProofFile, lemmas: Lemmas, prover: StepProver, timeout: float, progress: Progress
    ) -> None:
        self.proof, self.lemmas, self.timeout, self.progress = proof, lemmas, timeout, progress
        self.prover = prover
        self.driver = prover.driver(proof.statement, time.monotonic() + timeout)
        self.steps: dict[Line, Verdict] = {}
        self.proofs: list[Theorem] = []
        self.cited = [line.label for line in proof.lines if line.kind == "cite"]

    def run(self) -> CheckedFile:
        start, proof = time.monotonic(), self.proof
        try:
            check_definitions(proof.statement.definitions)
            if not self.prover.can_be_met(self.driver):
                return self._refused(proof.lines[0], UNMET)
        except DefinitionError as error:
            return self._refused(next(line for line in proof.lines if line.formula is error.clause), str(error))
        except ContradictionError as error:
            return self._refused(proof.lines[0], str(error))
        for line in proof.lines:
            if line.kind == "define":
                self._definition(line, last_chance=False)
            elif line.kind in ("have", "show"):
                self._step(line)
        for line in proof.lines:
            if line.kind == "define" and line not in self.steps:
                self._definition(line, last_chance=True)
        if proof.erratum:
            self._doubt_the_claim()
        return self._outcome(time.monotonic() - start)

    def _refused(self, line: Line, reason: str) -> CheckedFile:
        return CheckedFile(ProofResult("unknown", message=f"{self.proof.path}:{line.number}: {reason}"))

    def _start_clock(self) -> None:
        failed = any(verdict.status != "proved" for verdict in self.steps.values())
        self.driver.session.deadline = time.monotonic() + (
            min(self.timeout, AFTER_A_FAILURE) if failed else self.timeout
        )

    def _record(self, line: Line, verdict: Verdict) -> None:
        self.steps[line] = verdict
        self.progress(StepResult(line, verdict))

    def _definition(self, line: Line, last_chance: bool) -> None:
        """Show that it is well defined. That may take later steps, so a first failure is not final."""
        self._start_clock()
        start = time.monotonic()
        try:
            domain = self.prover.prove_defined(
                self.driver, line.formula, _LAST_ROUNDS if last_chance else _FIRST_ROUNDS
            )
        except OutOfTimeError:
            domain = defined(line.formula)
        if isinstance(domain, Theorem):
            scripts = self.driver.account([domain], self.proofs).scripts
            self.proofs.append(domain)
            self._record(
                line, Verdict("proved", rules=("definition",), seconds=time.monotonic() - start, obligations=scripts)
            )
            return
        self.progress(None)
        if last_chance:
            self._record(line, self._why_undefined(line, domain))

    def _why_undefined(self, line: Line, condition: Term) -> Verdict:
        ranges, equation = quantifiers(line.formula)
        has_value = quantified(ranges, app("=", equation.args[1], equation.args[1]))
        found = refute(replace(self.proof.statement, claim=has_value), min(self.timeout, AFTER_A_FAILURE))
        if found:
            return Verdict(found.status, found.point, found.explanation)
        return Verdict("unknown", None, f"could not show that it is defined: {condition}")

    @quiet
    def _doubt_the_claim(self) -> None:
        """A proof of the claim takes the definitions to have values. Where one has none, the claim may read it."""
        show = self.proof.lines[-1]
        if self.steps[show].status in ("refuted", "undefined"):
            return
        search = CounterexampleSearch(self.proof.statement, time.monotonic() + min(self.timeout, AFTER_A_FAILURE))
        hints = [verdict.counterexample for line, verdict in self.steps.items() if line.kind == "define"]
        with suppress(ArrayTooLargeError):
            if found := next((found for hint in hints if hint is not None for found in search.follow(hint)), None):
                self._record(show, Verdict(found.status, found.point, found.explanation))

    def _step(self, line: Line) -> None:
        try:
            uses = {hint: self._lemma(hint, line) for hint in line.hints if isinstance(hint, Use)}
        except InputError as error:
            self._record(line, Verdict("unknown", None, str(error)))
            return
        self._start_clock()
        strategy = Hinted(line.hints, uses.__getitem__)
        doubt = self.proof.erratum or any(verdict.status != "proved" for verdict in self.steps.values())
        verdict, proofs = self.prover.settle(self.driver, line.formula, CLAIM if doubt else STEP, strategy, self.proofs)
        if verdict.status == "unknown" and strategy.unmet:
            name, hypothesis = next(iter(strategy.unmet.items()))
            verdict = replace(verdict, message=f"could not show what {name} needs: {hypothesis}")
        self.proofs += proofs
        self.driver.known += proofs[1:]
        self._record(line, verdict)

    def _lemma(self, hint: Use, line: Line) -> tuple[Theorem, Substitution]:
        checked, other = self.lemmas.checked(hint.theorem), self.lemmas.file(hint.theorem)
        if checked.theorem is None:
            raise InputError(f"{hint.theorem} is not proved: {checked.result.message}")
        self.cited += checked.result.cited
        return checked.theorem, meanings(hint, other.statement, self.proof, line)

    def _outcome(self, seconds: float) -> CheckedFile:
        proof = self.proof
        steps = tuple(StepResult(line, self.steps[line]) for line in proof.lines if line in self.steps)
        used = tuple(dict.fromkeys(name for step in steps for name in step.verdict.lemmas))
        result = ProofResult("proved", steps, lemmas=used, cited=tuple(dict.fromkeys(self.cited)), seconds=seconds)
        failures = [step for step in steps if step.verdict.status != "proved"]
        if not failures:
            theorem = as_lemma(proof.statement, conclude(proof.statement, self.proofs))
            return CheckedFile(replace(result, status="conditional" if result.cited else "proved"), theorem)
        # A false step does not refute the claim. A definition without a value leaves a theorem undefined,
        # but an erratum must show a fault in the claim itself.
        decisive = ("show",) if proof.erratum else ("show", "define")
        fatal = [s.verdict for s in failures if s.line.kind in decisive and s.verdict.status != "unknown"]
        first = failures[0]
        message = f"{proof.path}:{first.line.number}: {first.verdict.status}: {first.verdict.message}"
        status, point = (fatal[0].status, fatal[0].counterexample) if fatal else ("unknown", None)
        return CheckedFile(replace(result, status=status, message=message, counterexample=point))
