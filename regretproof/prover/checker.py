"""Checking a `.proof` file in this process, and the lemmas that it uses."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from regretproof.errors import ContradictionError, InputError
from regretproof.language.plain.prooffile import HIDDEN, Line, ProofFile, Use, parse_proof
from regretproof.logic.statement import Verdict
from regretproof.logic.terms import (
    Substitution,
    Term,
    app,
    quantified,
    quantifiers,
)
from regretproof.prover.attempt import CLAIM, STEP, UNMET, can_be_met, settle
from regretproof.prover.kernel.definitions import DefinitionError, check_definitions
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.lemmas import as_lemma, meanings, needed_definitions
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.refute import refute
from regretproof.prover.numeric.tables import ArrayTooLargeError
from regretproof.prover.results import ProofResult, StepResult
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.search.hints import Hinted

# Such a file is not worth parsing to find out that the search cannot use it.
_NOT_AUTOMATIC = re.compile(r"^\s*(attack|cite|erratum|define\s+\S+\s+minimising)\b", re.M)
LEMMA_SECONDS = 60
AFTER_A_FAILURE = 3  # seconds for each later step, which may well have needed the failed one
# How deep the search goes to show that a definition has a value, before the steps and after them.
_FIRST_ROUNDS, _LAST_ROUNDS = ROUNDS[:2], ROUNDS[:5]

_Progress = Callable[[StepResult | None], None]  # hears of each step, and None as a sign of life


@dataclass(frozen=True)
class CheckedFile:
    result: ProofResult
    theorem: Theorem | None = None  # `givens implies claim`


class Library:
    """The lemmas on offer, each checked the first time that it is used."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self.sources = sources
        self.progress: _Progress = lambda step: None
        self._files: dict[str, ProofFile] = {}
        self._checked: dict[str, CheckedFile] = {}
        self._open: list[str] = []  # the keys of the lemmas being checked, outermost first

    def _key(self, name: str) -> str:
        """The source that a name means in the proof being checked. A user's lemma goes before the library's."""
        shipped, user = HIDDEN + name, self._open[-1] if self._open else None
        if shipped in self.sources:
            if self.sources.get(name) == self.sources[shipped]:
                return shipped
            # The library's proofs never mean a user's lemma, and no proof means itself.
            if user is not None and (user.startswith(HIDDEN) or user == name or name not in self.sources):
                return shipped
        if name not in self.sources:
            raise InputError(
                f"{name} may not be used here" if shipped in self.sources else f"there is no theorem {name}"
            )
        return name

    def file(self, name: str) -> ProofFile:
        key = self._key(name)
        if key not in self._files:
            self._files[key] = parse_proof(self.sources[key], f"{name}.proof")
        return self._files[key]

    def checked(self, name: str) -> CheckedFile:
        key = self._key(name)
        if key in self._open:
            chain = " and ".join(user.removeprefix(HIDDEN) for user in self._open)
            raise InputError(f"{name} is used in its own proof, through {chain}")
        if key not in self._checked:
            self._checked[key] = self._check_lemma(key, self.file(name), LEMMA_SECONDS, lambda _: self.progress(None))
        return self._checked[key]

    def check(self, proof: ProofFile, timeout: float) -> ProofResult:
        """Check a file. If it is one of the lemmas, that serves for both."""
        if proof.id not in self.sources or self.file(proof.id).lines != proof.lines:
            return _Check(proof, self, timeout, self.progress).run().result
        key = self._key(proof.id)
        known = self._checked.get(key)
        if known is None or known.theorem is None:
            known = self._check_lemma(key, proof, timeout, self.progress)
        if known.theorem:
            self._checked[key] = known
        return known.result

    def _check_lemma(self, key: str, proof: ProofFile, timeout: float, progress: _Progress) -> CheckedFile:
        self._open.append(key)
        try:
            return _Check(proof, self, timeout, progress).run()
        finally:
            self._open.pop()

    @cached_property
    def automatic(self) -> list[Lemma]:
        """The lemmas that the search may apply unasked: those with a trigger, and no definition or outside fact."""
        offered = [name for name in self.sources if not name.startswith(HIDDEN)]
        lemmas = [
            Lemma(name, self.file(name).statement, partial(self._proved, name))
            for name in offered
            if not _NOT_AUTOMATIC.search(self.sources[name])
        ]
        return [lemma for lemma in lemmas if lemma.trigger and not needed_definitions(lemma.statement)]

    def _proved(self, name: str) -> Theorem | None:
        checked = self.checked(name)
        return checked.theorem if checked.result.status == "proved" else None


@lru_cache(maxsize=8)
def library(sources: tuple[tuple[str, str], ...]) -> Library:
    return Library(dict(sources))


class _Check:
    def __init__(self, proof: ProofFile, lemmas: Library, timeout: float, progress: _Progress) -> None:
        self.proof, self.lemmas, self.timeout, self.progress = proof, lemmas, timeout, progress
        self.driver = Driver(proof.statement, Session(time.monotonic() + timeout))
        self.steps: dict[Line, Verdict] = {}
        self.proofs: list[Theorem] = []
        self.cited = [line.label for line in proof.lines if line.kind == "cite"]

    def run(self) -> CheckedFile:
        start, proof = time.monotonic(), self.proof
        try:
            check_definitions(proof.statement.definitions)
            if not can_be_met(self.driver):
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
            domain = self.driver.prove_defined(line.formula, _LAST_ROUNDS if last_chance else _FIRST_ROUNDS)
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
        verdict, proofs = settle(self.driver, line.formula, CLAIM if doubt else STEP, strategy, self.proofs)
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
