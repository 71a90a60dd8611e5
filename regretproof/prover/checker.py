"""Checking a `.proof` file in this process."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Protocol

from regretproof import clock
from regretproof.errors import ContradictionError, InputError
from regretproof.language.plain.prooffile import Facts, Line, ProofFile, Use, closed
from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Counterexample, Verdict
from regretproof.logic.terms import FALSE, TRUE, SortError, Substitution, Term, app, substitute
from regretproof.prover.attempt import CLAIM, STEP, UNMET, Turn
from regretproof.prover.given_point import PointError
from regretproof.prover.kernel.definitions import DefinitionError
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import RuleError, Theorem
from regretproof.prover.kernel.wide.definitions import check_wide_definitions, is_draw
from regretproof.prover.lemmas import is_wide_lemma
from regretproof.prover.proving import StepDriver, StepProver
from regretproof.prover.results import ProofResult, StepResult
from regretproof.prover.scopes import BlockScope
from regretproof.prover.search.driver import ROUNDS, Rounds, account
from regretproof.prover.search.engine.session import OutOfTimeError
from regretproof.prover.search.hints import Hinted
from regretproof.prover.stored.replay import supposed

BRIEFLY = 3  # seconds for a search that is unlikely to succeed, or whose success would change little
PATIENCE = 3  # steps that may stay undecided before the later ones are searched only briefly
# How deep the search goes to show that a definition has a value, before the steps and after them.
_FIRST_ROUNDS, _LAST_ROUNDS = ROUNDS[:2], ROUNDS[:5]
_GLANCE = (Turn(rounds=3, proving=0.3, refuting=0.5, quick=True),)
_RULING_OUT = (Turn(rounds=3, proving=1),)

Progress = Callable[[StepResult | None], None]  # hears of each step, and None as a sign of life
Provers = Callable[[bool], StepProver[Any]]  # for the wide language, or else for the core


@dataclass(frozen=True)
class CheckedFile:
    result: ProofResult
    theorem: Theorem | None = None  # `givens implies claim`


class Lemmas(Protocol):
    """Where a file finds the theorems that its steps use."""

    def file(self, name: str) -> ProofFile: ...

    def checked(self, name: str) -> CheckedFile: ...


def check_file(proof: ProofFile, lemmas: Lemmas, provers: Provers, timeout: float, progress: Progress) -> CheckedFile:
    start, own = clock.now(), dict[str, _Check]()

    def prover(part: ProofFile) -> StepProver[Any]:
        return provers(_is_wide(part, lemmas, proof.lemmas))

    main = _Check(proof, lemmas, own, prover(proof), timeout, progress)
    if refusal := main.refusal():
        return CheckedFile(ProofResult("unknown", message=f"{proof.path}:{refusal[0].number}: {refusal[1]}"))
    for lemma in proof.lemmas:
        progress(None)
        check = _Check(lemma, lemmas, own, prover(lemma), timeout, progress, lemma.id)
        if refusal := check.refusal():
            check.record(refusal[0], Verdict("unknown", None, refusal[1]))
        else:
            check.run()
        own[lemma.id] = check
    main.run()
    return _outcome([*own.values(), main], clock.now() - start)


def _outcome(checks: Sequence[_Check], seconds: float) -> CheckedFile:
    main, steps = checks[-1], tuple(step for check in checks for step in check.results)
    used = tuple(dict.fromkeys(name for step in steps for name in step.outside_lemmas))
    cited = tuple(dict.fromkeys(name for check in checks for name in check.cited))
    result = ProofResult("proved", steps, lemmas=used, cited=cited, seconds=seconds)
    failures = [step for step in steps if step.verdict.status != "proved"]
    if not failures:
        return CheckedFile(replace(result, status="conditional" if cited else "proved"), main.theorem)
    # A false step or lemma does not refute the claim. A definition without a value leaves a theorem undefined,
    # but an erratum must show a fault in the claim itself.
    decisive = ("show",) if main.proof.erratum else ("show", "define")
    fatal = [s.verdict for s in main.failures if s.line.kind in decisive and s.verdict.status != "unknown"]
    first = min(failures, key=lambda step: bool(step.rests_on))
    message = f"{main.proof.path}:{first.line.number}: {first.verdict.status}: {first.verdict.message}"
    status, point = (fatal[0].status, fatal[0].counterexample) if fatal else ("unknown", None)
    instance = fatal[0].instance if fatal else ()
    return CheckedFile(replace(result, status=status, message=message, counterexample=point, instance=instance))


def _verdict_of(found: Counterexample) -> Verdict:
    return Verdict(found.status, found.point, found.explanation, instance=found.instance)


def _is_wide(proof: ProofFile, lemmas: Lemmas, own: Sequence[ProofFile]) -> bool:
    """Whether it, or the statement of a lemma that it uses, goes beyond the core."""
    local = {lemma.id: lemma for lemma in own}
    for hint in (hint for line in proof.lines for hint in line.hints if isinstance(hint, Use)):
        with suppress(InputError):
            if is_wide_lemma((local[hint.theorem] if hint.local else lemmas.file(hint.theorem)).statement):
                return True
    return proof.wide


class _Check:
    """Of the theorem, or of one lemma of its file."""

    def __init__(
        self,
        proof: ProofFile,
        lemmas: Lemmas,
        own: dict[str, _Check],
        prover: StepProver[Any],
        timeout: float,
        progress: Progress,
        lemma: str = "",
    ) -> None:
        self.proof, self.lemmas, self.own, self.lemma = proof, lemmas, own, lemma
        self.prover, self.timeout, self.progress = prover, timeout, progress
        self.root = BlockScope(prover.driver, proof.statement)
        self.scopes: dict[Line | None, BlockScope] = {None: self.root}  # by the innermost supposition
        self.steps: dict[Line, StepResult] = {}
        self.proofs: list[Theorem] = []  # all that is accounted for
        self.firm: list[Theorem] = []  # those of the definitions and the claim
        self.cited = [line.label for line in proof.lines if line.kind == "cite"]
        self.theorem: Theorem | None = None  # `givens implies claim`, once every line is proved

    @property
    def results(self) -> list[StepResult]:
        return [self.steps[line] for line in (*self.proof.point, *self.proof.lines) if line in self.steps]

    @property
    def failures(self) -> list[StepResult]:
        return [step for step in self.results if step.verdict.status != "proved"]

    def refusal(self) -> tuple[Line, str] | None:
        """Why the statement is not worth checking, and the line that is to blame."""
        proof = self.proof
        try:
            check_wide_definitions(proof.statement.definitions)
            if not self.prover.can_be_met(self.root.driver(clock.now() + self.timeout), proof):
                return proof.lines[0], f"{UNMET}; {_how_to_give_a_point(proof)}"
        except DefinitionError as error:
            return next(line for line in proof.lines if line.formula is error.clause), str(error)
        except PointError as error:
            return error.line, str(error)
        except ContradictionError as error:
            return proof.lines[0], str(error)
        except InputError as error:  # an order of growth that has no meaning
            return proof.lines[-1], str(error)
        return None

    def run(self) -> None:
        proof = self.proof
        for line in proof.lines:
            if line.kind in ("assume", "cite", "define") and not _is_a_draw(line):
                self.root.name(line.label, supposed(line.formula))
        for line in proof.lines:
            if line.kind == "define":
                self._definition(line, last_chance=False)
            elif line.kind == "suppose":
                self._open_draws(line)
                self._supposition(line)
            elif line.kind in ("have", "show"):
                self._open_draws(line)
                self._step(line)
        for line in proof.lines:
            if line.kind == "define" and line not in self.steps:
                self._definition(line, last_chance=True)
        if proof.erratum or self.steps[proof.lines[-1]].rests_on:
            self._doubt_the_claim()
        if not self.failures:
            try:
                self.theorem = self.prover.lemma(proof.statement, self.firm)
            except RuleError as error:  # a statement of a kind that the kernel does not take
                self.record(proof.lines[-1], Verdict("unknown", None, str(error)))

    def _open_draws(self, step: Line) -> None:
        """A draw gives its chances only once they are shown to be a distribution, which may take a step or two."""
        for line in self.proof.lines:
            if _is_a_draw(line) and line not in self.steps and line.number < step.number and step.block is None:
                self._definition(line, last_chance=False)

    def _deadline(self, *, brief: bool = False) -> float:
        """After a false step the later ones are likely to fail too, and so they are after several undecided ones."""
        failed = [step.verdict.status for step in self.steps.values() if step.has_failed]
        brief = brief or len(failed) >= PATIENCE or any(status != "unknown" for status in failed)
        return clock.now() + (min(self.timeout, BRIEFLY) if brief else self.timeout)

    def record(self, line: Line, verdict: Verdict, rests_on: tuple[int, ...] = ()) -> None:
        if rests_on:
            verdict = replace(verdict, status="unknown", message=self._resting(line, rests_on), obligations=())
        self.steps[line] = StepResult(line, verdict, rests_on, self.lemma)
        self.progress(self.steps[line])

    def _resting(self, line: Line, numbers: tuple[int, ...]) -> str:
        failures = [step for check in (*self.own.values(), self) for step in check.failures if step.has_failed]
        status = {step.line.number: step.verdict.status for step in failures}
        words = {"refuted": "is false", "undefined": "is undefined"}
        reasons = [f"line {number}, which {words.get(status.get(number, ''), 'is not proved')}" for number in numbers]
        what = "follows" if line.kind in ("have", "show") else "is defined"
        return f"it {what}, but rests on {', and on '.join(reasons)}"

    # Definitions and suppositions, which need only have a value

    def _domain(
        self, scope: BlockScope, formula: Term, rounds: Rounds, *, hope: bool
    ) -> tuple[Verdict, Theorem | Term]:
        """That the formula is defined, or else the condition that was not shown."""
        start, domain = clock.now(), defined(formula)
        for hopeful in (False, True) if hope and scope.granted else (False,):
            driver = scope.driver(self._deadline(brief=bool(scope.granted)), hopeful=hopeful)
            with suppress(OutOfTimeError, TooLargeError):
                found = self.prover.prove_defined(driver, formula, rounds)
                if isinstance(found, Theorem):
                    scripts = account(driver.session, [found], self.proofs).scripts
                    self.proofs.append(found)
                    return Verdict("proved", seconds=clock.now() - start, obligations=scripts), found
                domain = found
            self.progress(None)
        return Verdict("unknown", None, f"could not show that it is defined: {domain}"), domain

    def _definition(self, line: Line, last_chance: bool) -> None:
        """Show that it is well defined. That may take later steps, so a first failure is not final."""
        rounds = _LAST_ROUNDS if last_chance else _FIRST_ROUNDS
        verdict, domain = self._domain(self.root, line.formula, rounds, hope=last_chance)
        rests_on = self.root.rests_on(domain) if isinstance(domain, Theorem) else ()
        if isinstance(domain, Theorem) and not rests_on:
            self.firm.append(domain)
        elif not last_chance:
            return
        else:
            self.progress(None)
            if found := self.prover.without_a_value(self.proof, line.formula, min(self.timeout, BRIEFLY)):
                self.record(line, _verdict_of(found))
                return
        self.record(line, replace(verdict, rules=("definition",)) if isinstance(domain, Theorem) else verdict, rests_on)

    def _supposition(self, line: Line) -> None:
        outer = self.scopes[line.block]
        condition = outer.stated(line)
        if vacuous := self._vacuously(outer, defined(condition)):
            verdict, domain = Verdict("proved"), vacuous
        else:
            verdict, found = self._domain(outer, condition, _LAST_ROUNDS, hope=True)
            domain = found if isinstance(found, Theorem) else outer.grant(defined(condition), (line.number,))
        stays_in_steps = any(each.member or each.written.random for each in (*line.suppositions, line))
        inner = self.scopes[line] = outer if stays_in_steps else outer.supposing(line, domain)
        if verdict.status != "proved" or outer.rests_on(domain):
            has_value = closed(app("or", line.written, app("not", line.written)), line.block)
            if refuted := self._refuted(line.formula if line.fixed else has_value):
                self.record(line, refuted)
            else:
                self.record(line, verdict, outer.rests_on(domain) if verdict.status == "proved" else ())
            return
        scripts = () if inner.absurdity or stays_in_steps else self._rule_out(line, outer, inner)
        verdict = replace(verdict, rules=("supposition",), obligations=verdict.obligations + scripts)
        self.record(line, replace(verdict, message="this case cannot arise" if inner.absurdity else ""))

    def _rule_out(self, line: Line, outer: BlockScope, inner: BlockScope) -> tuple[str, ...]:
        """Where no sample is in the case, try to show that it cannot arise. Gives what the solver was asked."""
        if self.prover.is_seen(inner.driver(self._deadline()), line.written):
            return ()
        self.progress(None)
        driver, denial = outer.driver(self._deadline(brief=True)), app("not", line.written)
        _, proofs = self.prover.settle(driver, denial, _RULING_OUT, Hinted(), self._earlier(driver))
        inner.absurdity = self.prover.vacuously(driver, FALSE, proofs[-1], supposed(line.written)) if proofs else None
        if inner.absurdity is None:
            return ()
        scripts = account(driver.session, [inner.absurdity], self.proofs).scripts
        self.proofs.append(inner.absurdity)
        if not line.round:
            self.proofs += proofs + outer.learn(proofs[-1])
        return scripts

    def _vacuously(self, scope: BlockScope, formula: Term) -> Theorem | None:
        """In a case that cannot arise."""
        if scope.absurdity is None:
            return None
        with suppress(OutOfTimeError):
            return self.prover.vacuously(scope.driver(self._deadline()), formula, scope.absurdity)
        return None

    # Counterexamples

    def _refuted(self, formula: Term) -> Verdict | None:
        self.progress(None)
        prover, seconds = self.prover, min(self.timeout, BRIEFLY)
        found = prover.broken_at_point(self.proof, formula) or prover.refuted(self.proof.statement, formula, seconds)
        return _verdict_of(found) if found else None

    def _doubt_the_claim(self) -> None:
        """A proof of the claim may rest on a line that fails. Where that line does, the claim may fail too."""
        show = self.proof.lines[-1]
        if self.steps[show].verdict.status in ("refuted", "undefined"):
            return
        points = [point for step in self.failures if (point := step.verdict.counterexample) is not None]
        self.progress(None)
        if found := self.prover.refuted_near(self.proof.statement, points, self._deadline(brief=True)):
            self.record(show, _verdict_of(found))

    # Steps

    def _step(self, line: Line) -> None:
        scope = self.scopes[line.block]
        try:
            strategy = self._strategy(line, scope)
        except InputError as error:
            unusable = Verdict("unknown", None, f"{error}{_misspelt_label(self.proof, line)}")
            verdict, proofs = self._refuted(line.formula) or unusable, list[Theorem]()
        else:
            verdict, proofs = self._settle(line, scope, strategy)
        if not proofs:
            self.record(line, verdict)
            if (stated := scope.stated(line)).op != "growth":
                scope.grant(stated, (line.number,), line.label)
                if defined(stated) is not TRUE:
                    scope.grant(defined(stated), (line.number,))
            return
        if line.formula.op != "growth":  # nothing follows from an order of growth
            self.proofs += proofs + scope.learn(proofs[-1], line.label)
        # A step in a block says something only if the block's suppositions are defined.
        doubts = [opening.outer.rests_on(opening.domain) for opening in scope.openings]
        rests_on = tuple(sorted(set(scope.rests_on(*proofs)).union(*doubts)))
        if line.kind == "show" and not rests_on:
            self.firm += proofs
        self.record(line, verdict, rests_on)

    def _settle(self, line: Line, scope: BlockScope, strategy: Hinted) -> tuple[Verdict, list[Theorem]]:
        """The verdict, and if there is a proof, that the step is defined and that it is true."""
        if found := self.prover.broken_at_point(self.proof, line.formula):
            return _verdict_of(found), []
        if proof := self._vacuously(scope, scope.stated(line)):
            scripts = (proof.script,) if proof.script else ()
            return Verdict("proved", rules=("impossible case",), obligations=scripts), [proof]
        if self.proof.point:
            self.progress(None)
        turns = CLAIM if self.proof.erratum else STEP
        verdict, proofs = self._search(line, strategy, turns, self._deadline(), hopeful=bool(scope.granted))
        rests_on = scope.rests_on(*proofs)
        if not scope.granted or (verdict.status != "unknown" and not rests_on):
            return verdict, proofs
        # Anything follows from a false step, and a false fact may mislead the search. So look again without them.
        self.progress(None)
        is_suspect = line.kind == "show" or any(step.verdict.counterexample is not None for step in self.failures)
        alone = replace(strategy, hints=tuple(hint for hint in line.hints if hint not in strategy.granted), granted={})
        second = self._search(line, alone, CLAIM if is_suspect else _GLANCE, self._deadline(brief=True), hopeful=False)
        return (verdict, proofs) if second[0].status == "unknown" else second

    def _search(
        self, line: Line, strategy: Hinted, turns: Sequence[Turn], deadline: float, *, hopeful: bool
    ) -> tuple[Verdict, list[Theorem]]:
        scope = self.scopes[line.block]
        driver = scope.driver(deadline, hopeful=hopeful)
        labels = {label for hint in line.hints if isinstance(hint, Facts) for label in hint.labels}
        with driver.focused_on(scope.named(labels, hopeful=hopeful)) if labels else nullcontext():
            return self.prover.settle(driver, scope.stated(line), turns, strategy, self._earlier(driver))

    def _earlier(self, driver: StepDriver) -> list[Theorem]:
        """The proofs so far that hold where the driver stands."""
        assumed = frozenset(driver.assumed)
        return [proof for proof in self.proofs if proof.hypotheses <= assumed]

    def _strategy(self, line: Line, scope: BlockScope) -> Hinted:
        uses = {hint: self._lemma(hint, line) for hint in line.hints if isinstance(hint, Use)}
        granted = {}
        for hint, (theorem, values) in uses.items():
            if hint.local and (failures := self.own[hint.theorem].failures):
                try:
                    instance = _throughout(scope.stated(line), substitute(theorem.claim, values))
                except SortError:  # it was meant with E[t] for E
                    raise InputError(f"{hint.theorem} is not proved: see line {failures[0].line.number}") from None
                lines = {number for step in failures for number in step.rests_on or (step.line.number,)}
                granted[hint] = scope.grant(instance, tuple(sorted(lines)))
        return Hinted(line.hints, uses, granted)

    def _lemma(self, hint: Use, line: Line) -> tuple[Theorem, Substitution]:
        """A lemma of this file that is not proved is given as a bare hypothesis, of which an instance is granted."""
        if hint.local:
            check = self.own[hint.theorem]
            if check.proof.lines[-1] not in check.steps:
                raise InputError(f"{hint.theorem} was not checked: see line {check.failures[0].line.number}")
            values = self.prover.meanings(hint, check.proof.statement, self.proof, line)
            return check.theorem or check.prover.lemma(check.proof.statement, None), values
        checked, other = self.lemmas.checked(hint.theorem), self.lemmas.file(hint.theorem)
        if checked.theorem is None:
            raise InputError(f"{hint.theorem} is not proved: {checked.result.message}")
        self.cited += checked.result.cited
        return checked.theorem, self.prover.meanings(hint, other.statement, self.proof, line)


def _throughout(step: Term, formula: Term) -> Term:
    """The formula for all the indices and points over which the step runs."""
    if step.op in ("forall", "all"):
        return step.with_body(_throughout(step.body, formula))
    return _throughout(step.args[1], formula) if step.op == "implies" and step.wide else formula


def _is_a_draw(line: Line) -> bool:
    return line.kind == "define" and is_draw(line.formula)


def _misspelt_label(proof: ProofFile, step: Line) -> str:
    """A hint of one word that is no label is read as the name of a theorem."""
    labels = [line.label for line in proof.lines if line.label and line.number < step.number and line.kind != "cite"]
    for hint in step.hints:
        if isinstance(hint, Use) and not hint.values and (close := get_close_matches(hint.theorem, labels, n=1)):
            return f"; did you mean the label {close[0]}?"
    return ""


def _how_to_give_a_point(proof: ProofFile) -> str:
    for keyword, line in proof.swallowed():
        if keyword == "point":
            return f"line {line.number} is part of the note above it, so put it before that note"
    return "give one on a `point` line"
