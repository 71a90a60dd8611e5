"""Where the check of a file gets its proofs: from the store if the kernel accepts them, and else from the search.

`StepProver` is the same for every file. Its subclasses say how to search and to refute: `CoreProver` here, and for the
wide language `WideProver`.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Generic, Protocol, TypeVar

from regretproof import clock
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Line, ProofFile, Use
from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Counterexample, Point, Statement, Verdict
from regretproof.logic.terms import FALSE, TRUE, Substitution, Term, app, quantified, quantifiers
from regretproof.prover import attempt
from regretproof.prover.given_point import broken_at_point, confirmed_point
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import RuleError, Theorem, conclude, deduce
from regretproof.prover.kernel.wide.lowering import LoweringError
from regretproof.prover.lemmas import as_lemma, lemma_formula, meanings
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.refute import refute
from regretproof.prover.numeric.tables import ArrayTooLargeError
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.driver import ROUNDS, Driver, Rounds, account
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.hints import Hinted
from regretproof.prover.stored.points import PointRows, confirmed, point_rows
from regretproof.prover.stored.replay import ReplayError, applied, replay, supposed
from regretproof.prover.stored.store import Postponed, Shelf, StoredPoint, StoredProof
from regretproof.prover.stored.transcripts import from_the_leaves, transcript
from regretproof.prover.stored.trimming import Trimmer, covering

REPLAY_SECONDS = 30  # of processor time for one step, which a busy machine does not use up
# A stored proof may need a step or hypothesis that has since been changed. So many are proved again, briefly.
MAX_RESTORED = 3
RESTORING_SECONDS = 2
_RESTORING_ROUNDS = ROUNDS[:2]
_SIGNAL_SECONDS = 0.5  # between signs of life
Turns = Sequence[attempt.Turn]
_METHODS = re.compile(r"([\w '-]{1,40},){0,40}")  # the names of moves are shown as stored, so they must be mere names


class AutomaticLemmas(Protocol):
    """The lemmas that a proof may use although no step names them."""

    def unasked(self) -> Iterable[Lemma]: ...

    def unasked_theorem(self, name: str) -> Theorem | None: ...


class StepDriver(Protocol):
    """A search from the givens of one statement and the results so far."""

    statement: Statement
    session: Session
    known: list[Theorem]
    assumed: tuple[Term, ...]

    def focused_on(self, theorems: Iterable[Theorem]) -> AbstractContextManager[None]: ...

    def prove(self, formula: Term, rounds: Rounds) -> Theorem | None: ...

    def prove_defined(self, formula: Term, rounds: Rounds) -> Theorem | Term: ...

    def learn_domain(self, domain: Theorem) -> None: ...


_Driver = TypeVar("_Driver", bound=StepDriver)


class StepProver(ABC, Generic[_Driver]):
    def __init__(self, lemmas: AutomaticLemmas, shelf: Shelf, replaying: Callable[[bool], None]) -> None:
        """`replaying` hears True now and then during work on a stored proof, and False at its end."""
        self._lemmas, self._shelf, self._replaying = lemmas, shelf, replaying
        self._asked: Counter[str] = Counter()
        self._trimmer = Trimmer(self._tick)
        # What was proved on the way to a step. A later step stores its own copy, and so outlives a change to that one.
        self._incidental: set[Theorem] = set()
        self._named: dict[str, Theorem] = {}  # the lemmas that the steps so far have named
        self._outermost: dict[tuple[Term, tuple[Term, ...]], Statement] = {}  # of the theorem, and of each lemma
        self._signalled = self._stop_at = 0.0

    def driver(self, statement: Statement, deadline: float) -> _Driver:
        """The statement is that of the theorem or a lemma, with the suppositions in force among its hypotheses."""
        outermost = self._outermost.setdefault((statement.claim, statement.definitions), statement)
        return self._driver(statement, outermost, Session(deadline, self._lemmas.unasked))

    @abstractmethod
    def _driver(self, statement: Statement, outermost: Statement, session: Session) -> _Driver: ...

    @abstractmethod
    def _searched(
        self, driver: _Driver, formula: Term, turns: Turns, strategy: Hinted, earlier: Sequence[Theorem]
    ) -> tuple[Verdict, list[Theorem]]:
        """The verdict, and if it is `proved`, the proofs that the formula is defined and that it is true."""

    @abstractmethod
    def _confirmed(self, rows: PointRows, statement: Statement) -> Counterexample | None:
        """A stored point, if it is by itself a counterexample."""

    @abstractmethod
    def can_be_met(self, driver: _Driver, proof: ProofFile) -> bool:
        """Whether a point meets the hypotheses. Raises if there is none, or if the file's own point does not."""

    @abstractmethod
    def is_seen(self, driver: _Driver, supposition: Term) -> bool:
        """Whether a quick look shows a point in the driver's case, which the supposition opened."""

    @abstractmethod
    def vacuously(self, driver: _Driver, formula: Term, *contradicting: Theorem) -> Theorem | None:
        """Any formula, from theorems that contradict each other."""

    @abstractmethod
    def broken_at_point(self, proof: ProofFile, formula: Term) -> Counterexample | None: ...

    @abstractmethod
    def refuted(self, statement: Statement, formula: Term, seconds: float) -> Counterexample | None:
        """A counterexample to the formula, under the statement's givens."""

    @abstractmethod
    def without_a_value(self, proof: ProofFile, clause: Term, seconds: float) -> Counterexample | None:
        """A point at which a definition has no value."""

    @abstractmethod
    def refuted_near(self, statement: Statement, points: Sequence[Point], deadline: float) -> Counterexample | None:
        """A counterexample to the claim. The points are those at which its steps fail."""

    @abstractmethod
    def lemma(self, statement: Statement, proofs: Sequence[Theorem] | None) -> Theorem:
        """`givens implies claim`, once the kernel has had the last word. With no proofs, as a bare hypothesis."""

    @abstractmethod
    def meanings(self, hint: Use, lemma: Statement, proof: ProofFile, line: Line) -> Substitution:
        """What the lemma's names stand for in the step. Raises if it does not fit."""

    def prove_defined(self, driver: _Driver, formula: Term, rounds: Rounds) -> Theorem | Term:
        question = ("defined", formula, self._suppositions(driver))
        # Only a definition is sure to be asked about again.
        may_wait = formula in driver.statement.definitions and not self._asked[self._first_key(*question)]
        key = self._key(*question)
        if replayed := self._stored_proof(driver, key, formula, only_defined=True):
            return replayed[1][0]
        before = list(driver.known)
        failure = self._shelf.key("postponed", formula, list(self._facts(driver)))
        if may_wait and Postponed() in self._shelf.entries(failure):
            self._shelf.served(failure, Postponed())
            return defined(formula)
        try:
            domain = driver.prove_defined(formula, rounds)
        finally:
            self._incidental.update(set(driver.known).difference(before))
        if isinstance(domain, Theorem):
            kept = self._keep(driver, key, formula, [domain])
            return kept[0] if kept else domain
        if may_wait and self._shelf.keeps:
            self._shelf.keep(failure, Postponed())
        return domain

    def settle(
        self,
        driver: _Driver,
        formula: Term,
        turns: Turns,
        strategy: Hinted,
        earlier: Sequence[Theorem],
    ) -> tuple[Verdict, list[Theorem]]:
        start, statement = clock.now(), replace(driver.statement, claim=formula)
        hints = strategy.hints
        self._named |= {hint.theorem: strategy.lemmas[hint][0] for hint in hints if isinstance(hint, Use)}
        key = self._key("step", formula, hints, self._suppositions(driver))
        old = {*driver.known, *earlier}
        if replayed := self._stored_proof(driver, key, formula, earlier):
            methods, proofs = replayed
        else:
            refutation = self._shelf.key("counterexample", statement, turns)
            if verdict := self._stored_point(driver, refutation, statement):
                return replace(verdict, seconds=clock.now() - start), []
            verdict, proofs = self._searched(driver, formula, turns, strategy, earlier)
            self._incidental.update(set(driver.known) - old)
            if verdict.status != "proved":
                self._keep_counterexample(refutation, statement, verdict)
                return verdict, proofs
            methods = verdict.rules
            # The kept proof is the one to report, so that this run and a later one say the same.
            proofs = self._keep(driver, key, formula, proofs, methods, earlier) or proofs
        domain, proof = proofs
        self._incidental.update({domain} - old)
        self._incidental.discard(proof)
        _, lemmas, scripts = account(driver.session, [proof], earlier)
        scripts += account(driver.session, [domain], earlier).scripts
        return Verdict("proved", None, "", methods, lemmas, clock.now() - start, scripts), proofs

    def _first_key(self, *parts: object) -> str:
        return self._shelf.key(*parts)

    def _key(self, *parts: object) -> str:
        """A file may ask the same thing twice, and each time has an entry of its own."""
        key = self._first_key(*parts)
        self._asked[key] += 1
        return key if self._asked[key] == 1 else self._shelf.key(key, self._asked[key])

    def _suppositions(self, driver: _Driver) -> tuple[Term, ...]:
        """A key leaves out the theorem's own hypotheses, so that a change to one costs only the steps that used it."""
        statement = driver.statement
        return statement.hypotheses[len(self._outermost[statement.claim, statement.definitions].hypotheses) :]

    # Replaying

    def _stored_point(self, driver: _Driver, key: str, statement: Statement) -> Verdict | None:
        for entry in self._shelf.entries(key):
            if isinstance(entry, StoredPoint):
                with self._off_the_clock(driver):
                    found = self._confirmed(entry.rows, statement)
                if found:
                    self._shelf.served(key, entry)
                    return Verdict(found.status, found.point, found.explanation)
        return None

    def _stored_proof(
        self,
        driver: _Driver,
        key: str,
        formula: Term,
        earlier: Sequence[Theorem] = (),
        only_defined: bool = False,
    ) -> tuple[tuple[str, ...], list[Theorem]] | None:
        """The moves and the theorems of the first entry that the kernel accepts."""
        for entry in self._shelf.entries(key):
            if not isinstance(entry, StoredProof) or not _METHODS.fullmatch("".join(f"{m}," for m in entry.methods)):
                continue
            facts = self._facts(driver, earlier)
            restored = self._restored(driver, entry, facts)
            if proofs := self._replayed(driver, entry, formula, {**facts, **restored}, only_defined):
                if restored:
                    proofs = self._keep(driver, key, formula, proofs, entry.methods, earlier) or proofs
                else:
                    self._shelf.served(key, entry)
                self._learn(driver, proofs[0])
                return entry.methods, proofs
        return None

    def _restored(self, driver: _Driver, entry: StoredProof, facts: Mapping[int, Theorem]) -> Mapping[int, Theorem]:
        """The entry's facts that the file no longer states, where they plainly follow from what it now does."""
        restored: dict[int, Theorem] = {}
        if not self._shelf.keeps or not 0 < len(set(entry.facts) - facts.keys()) <= MAX_RESTORED:
            return restored
        # A made-up claim can fail anywhere in the search, and in any way.
        with self._off_the_clock(driver), suppress(Exception):
            driver.session.deadline = clock.now() + RESTORING_SECONDS
            for claim in [stated.claim for stated in replay(entry.claims) if stated.claim.key not in facts]:
                restating = None if claim.wide else covering(claim, [fact for fact in facts.values() if not fact.wide])
                theorem = driver.prove(claim, _RESTORING_ROUNDS) if restating is None else hence(claim, *restating)
                if theorem is None:
                    break
                restored[claim.key] = theorem
        return restored

    def _replayed(
        self, driver: _Driver, entry: StoredProof, formula: Term, facts: Mapping[int, Theorem], only_defined: bool
    ) -> list[Theorem] | None:
        if not facts.keys() >= set(entry.facts):
            return None
        lemmas = {theorem: name for name in entry.lemmas if (theorem := self._lemma(name))}
        if len(lemmas) < len(entry.lemmas):
            return None
        with self._off_the_clock(driver), suppress(ReplayError, RuleError):
            proofs = replay(entry.transcript, [*lemmas, *[facts[fact] for fact in entry.facts]], self._tick)
            wanted = [defined(formula)] if only_defined else [defined(formula), formula]
            assumed = frozenset(driver.assumed)
            if [proof.claim for proof in proofs] == wanted and all(proof.hypotheses <= assumed for proof in proofs):
                driver.session.used.update(lemmas)
                return proofs
        return None

    def _facts(self, driver: _Driver, earlier: Sequence[Theorem] = ()) -> Mapping[int, Theorem]:
        """The givens and the results that a stored proof may refer to, by the keys of their claims."""
        facts: dict[int, Theorem] = {}
        for theorem in (*driver.known, *earlier):
            if theorem.rule == "hypothesis":
                facts.setdefault(theorem.claim.key, applied(theorem.call, ()))
            elif theorem not in self._incidental and theorem.claim is not TRUE:
                facts.setdefault(theorem.claim.key, theorem)
        return facts

    def _lemma(self, name: str) -> Theorem | None:
        """A stored proof gets no lemma that the search would be refused."""
        with suppress(InputError):
            return self._named.get(name) or self._lemmas.unasked_theorem(name)
        return None

    def _learn(self, driver: _Driver, domain: Theorem) -> None:
        """The search keeps each condition that it shows, and a later step may need it as much after a replay."""
        count = len(driver.known)
        driver.learn_domain(domain)
        self._incidental.update(driver.known[count:])

    # Keeping

    def _keep(
        self,
        driver: _Driver,
        key: str,
        formula: Term,
        proofs: Sequence[Theorem],
        methods: tuple[str, ...] = (),
        earlier: Sequence[Theorem] = (),
    ) -> list[Theorem] | None:
        """Store the proofs if they replay, and return what they replay as."""
        if not self._shelf.keeps:
            return None
        lemmas = {theorem: name for theorem, name in driver.session.used.items() if self._lemma(name) is theorem}
        facts = self._facts(driver, earlier)
        supplied = {*lemmas, *facts.values()}
        try:
            with self._off_the_clock(driver):
                proofs = self._trimmer.trimmed(proofs, supplied)
                reached: dict[Theorem, None] = {}
                for theorem in from_the_leaves(proofs, lambda t: () if t in supplied else t.premises, reached):
                    reached[theorem] = None
                used = [theorem for theorem in reached if theorem in lemmas]
                needed = [theorem for theorem in reached if theorem in supplied and theorem not in lemmas]
                names, keys = tuple(lemmas[lemma] for lemma in used), tuple(fact.claim.key for fact in needed)
                claims = transcript([supposed(fact.claim) for fact in needed])
                entry = StoredProof(names, keys, claims, methods, transcript(proofs, [*used, *needed]))
        except (ArithmeticError, LoweringError, RecursionError, RuleError, TimeoutError, ValueError):
            return None  # the proof stands, though it could not be stored
        replayed = self._replayed(driver, entry, formula, facts, only_defined=len(proofs) == 1)
        if replayed:
            self._shelf.keep(key, entry)
        return replayed

    def _keep_counterexample(self, key: str, statement: Statement, verdict: Verdict) -> None:
        """Only if the point alone gives the whole verdict again."""
        if self._shelf.keeps and verdict.counterexample is not None:
            rows = point_rows(verdict.counterexample)
            found = self._confirmed(rows, statement)
            if found and Verdict(found.status, found.point, found.explanation) == replace(verdict, seconds=0):
                self._shelf.keep(key, StoredPoint(rows))

    # The clock

    @contextmanager
    def _off_the_clock(self, driver: _Driver) -> Iterator[None]:
        """Work on a stored proof has a limit of its own, and leaves the search all its time."""
        self._signalled = clock.now()
        seconds_left = driver.session.deadline - self._signalled
        self._stop_at = clock.now() + REPLAY_SECONDS
        self._replaying(True)
        try:
            yield
        finally:
            self._replaying(False)
            driver.session.deadline = clock.now() + seconds_left

    def _tick(self) -> None:
        if clock.now() > self._signalled + _SIGNAL_SECONDS:
            if clock.now() > self._stop_at:
                raise TimeoutError("it takes too long")
            self._signalled = clock.now()
            self._replaying(True)


class CoreProver(StepProver[Driver]):
    def _driver(self, statement: Statement, outermost: Statement, session: Session) -> Driver:
        return Driver(statement, session)

    def _searched(
        self, driver: Driver, formula: Term, turns: Turns, strategy: Hinted, earlier: Sequence[Theorem]
    ) -> tuple[Verdict, list[Theorem]]:
        return attempt.settle(driver, formula, turns, strategy, earlier)

    def _confirmed(self, rows: PointRows, statement: Statement) -> Counterexample | None:
        return confirmed(rows, statement)

    def can_be_met(self, driver: Driver, proof: ProofFile) -> bool:
        if confirmed_point(proof) is not None or not driver.statement.hypotheses:
            return True
        key, absurd = self._key("point"), replace(driver.statement, claim=FALSE)
        if self._stored_point(driver, key, absurd):
            return True
        point = attempt.meeting_point(driver)
        if point is not None and self._shelf.keeps:
            self._shelf.keep(key, StoredPoint(point_rows(point)))
        return point is not None

    def is_seen(self, driver: Driver, supposition: Term) -> bool:
        return len(driver.samples_for(supposition)) > 0

    def vacuously(self, driver: Driver, formula: Term, *contradicting: Theorem) -> Theorem | None:
        with suppress(TooLargeError):
            return deduce(formula, contradicting)
        return None

    def broken_at_point(self, proof: ProofFile, formula: Term) -> Counterexample | None:
        return broken_at_point(proof, formula)

    def refuted(self, statement: Statement, formula: Term, seconds: float) -> Counterexample | None:
        return refute(replace(statement, claim=formula), seconds)

    def without_a_value(self, proof: ProofFile, clause: Term, seconds: float) -> Counterexample | None:
        ranges, equation = quantifiers(clause)
        has_value = quantified(ranges, app("=", equation.args[1], equation.args[1]))
        return broken_at_point(proof, has_value) or self.refuted(proof.statement, has_value, seconds)

    @quiet
    def refuted_near(self, statement: Statement, points: Sequence[Point], deadline: float) -> Counterexample | None:
        search = CounterexampleSearch(statement, deadline)
        with suppress(ArrayTooLargeError):
            return next((found for point in points for found in search.follow(point)), None)
        return None

    def lemma(self, statement: Statement, proofs: Sequence[Theorem] | None) -> Theorem:
        if proofs is None:
            return supposed(lemma_formula(statement))
        return as_lemma(statement, conclude(statement, proofs))

    def meanings(self, hint: Use, lemma: Statement, proof: ProofFile, line: Line) -> Substitution:
        return meanings(hint, lemma, proof, line)
