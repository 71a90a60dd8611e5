"""Where the check of a file gets its proofs: from the store if the kernel accepts them, and else from the search."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Protocol

from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Use
from regretproof.logic.statement import Point, Statement, Verdict
from regretproof.logic.terms import FALSE, TRUE, Term
from regretproof.prover import attempt
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import RuleError, Theorem, assume, conclude
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.driver import ROUNDS, Driver, Rounds, Strategy, account
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.hints import Hinted
from regretproof.prover.stored.points import confirmed, point_rows
from regretproof.prover.stored.replay import ReplayError, applied, replay
from regretproof.prover.stored.store import Postponed, Shelf, StoredPoint, StoredProof
from regretproof.prover.stored.transcripts import from_the_leaves, transcript
from regretproof.prover.stored.trimming import Trimmer, covering

REPLAY_SECONDS = 30  # of processor time for one step, which a busy machine does not use up
# A stored proof may need a step or hypothesis that has since been changed. So many are proved again, briefly.
MAX_RESTORED = 3
RESTORING_SECONDS = 2
_RESTORING_ROUNDS = ROUNDS[:2]
_SIGNAL_SECONDS = 0.5  # between signs of life
_METHODS = re.compile(r"([\w '-]{1,40},){0,40}")  # the names of moves are shown as stored, so they must be mere names


class AutomaticLemmas(Protocol):
    """The lemmas that a proof may use although no step names them."""

    def unasked(self) -> Iterable[Lemma]: ...

    def unasked_theorem(self, name: str) -> Theorem | None: ...


class StepProver:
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

    def driver(self, statement: Statement, deadline: float) -> Driver:
        self._outermost.setdefault((statement.claim, statement.definitions), statement)
        return Driver(statement, Session(deadline, self._lemmas.unasked))

    def can_be_met(self, driver: Driver, given: Point | None = None) -> bool:
        """Whether a point meets the hypotheses. `given` is one that the caller has confirmed."""
        if given is not None or not driver.statement.hypotheses:
            return True
        key, absurd = self._key("point"), replace(driver.statement, claim=FALSE)
        if self._stored_point(driver, key, absurd):
            return True
        point = attempt.meeting_point(driver)
        if point is not None and self._shelf.keeps:
            self._shelf.keep(key, StoredPoint(point_rows(point)))
        return point is not None

    def prove_defined(self, driver: Driver, formula: Term, rounds: Rounds) -> Theorem | Term:
        question = ("defined", formula, self._suppositions(driver))
        # Only a definition is sure to be asked about again.
        may_wait = formula in driver.statement.definitions and not self._asked[self._shelf.key(*question)]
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
        driver: Driver,
        formula: Term,
        turns: Sequence[attempt.Turn],
        strategy: Strategy,
        earlier: Sequence[Theorem],
    ) -> tuple[Verdict, list[Theorem]]:
        start, statement = time.monotonic(), replace(driver.statement, claim=formula)
        hints = strategy.hints if isinstance(strategy, Hinted) else ()
        if isinstance(strategy, Hinted):
            self._named |= {hint.theorem: strategy.lemma(hint)[0] for hint in hints if isinstance(hint, Use)}
        key = self._key("step", formula, hints, self._suppositions(driver))
        old = {*driver.known, *earlier}
        if replayed := self._stored_proof(driver, key, formula, earlier):
            methods, proofs = replayed
        else:
            refutation = self._shelf.key("counterexample", statement, turns)
            if verdict := self._stored_point(driver, refutation, statement):
                return replace(verdict, seconds=time.monotonic() - start), []
            verdict, proofs = attempt.settle(driver, formula, turns, strategy, earlier)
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
        return Verdict("proved", None, "", methods, lemmas, time.monotonic() - start, scripts), proofs

    def _key(self, *parts: object) -> str:
        """A file may ask the same thing twice, and each time has an entry of its own."""
        key = self._shelf.key(*parts)
        self._asked[key] += 1
        return key if self._asked[key] == 1 else self._shelf.key(key, self._asked[key])

    def _suppositions(self, driver: Driver) -> tuple[Term, ...]:
        """A key leaves out the theorem's own hypotheses, so that a change to one costs only the steps that used it."""
        statement = driver.statement
        return statement.hypotheses[len(self._outermost[statement.claim, statement.definitions].hypotheses) :]

    # Replaying

    def _stored_point(self, driver: Driver, key: str, statement: Statement) -> Verdict | None:
        for entry in self._shelf.entries(key):
            if isinstance(entry, StoredPoint):
                with self._off_the_clock(driver):
                    found = confirmed(entry.rows, statement)
                if found:
                    self._shelf.served(key, entry)
                    return Verdict(found.status, found.point, found.explanation)
        return None

    def _stored_proof(
        self,
        driver: Driver,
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

    def _restored(self, driver: Driver, entry: StoredProof, facts: Mapping[int, Theorem]) -> Mapping[int, Theorem]:
        """The entry's facts that the file no longer states, where they plainly follow from what it now does."""
        restored: dict[int, Theorem] = {}
        if not self._shelf.keeps or not 0 < len(set(entry.facts) - facts.keys()) <= MAX_RESTORED:
            return restored
        # A made-up claim can fail anywhere in the search, and in any way.
        with self._off_the_clock(driver), suppress(Exception):
            driver.session.deadline = time.monotonic() + RESTORING_SECONDS
            for claim in [stated.claim for stated in replay(entry.claims) if stated.claim.key not in facts]:
                restating = covering(claim, list(facts.values()))
                theorem = driver.prove(claim, _RESTORING_ROUNDS) if restating is None else hence(claim, *restating)
                if theorem is None:
                    break
                restored[claim.key] = theorem
        return restored

    def _replayed(
        self, driver: Driver, entry: StoredProof, formula: Term, facts: Mapping[int, Theorem], only_defined: bool
    ) -> list[Theorem] | None:
        if not facts.keys() >= set(entry.facts):
            return None
        lemmas = {theorem: name for name in entry.lemmas if (theorem := self._lemma(name))}
        if len(lemmas) < len(entry.lemmas):
            return None
        with self._off_the_clock(driver), suppress(ReplayError, RuleError):
            proofs = replay(entry.transcript, [*lemmas, *[facts[fact] for fact in entry.facts]], self._tick)
            wanted = [defined(formula)] if only_defined else [defined(formula), formula]
            if [proof.claim for proof in proofs] == wanted:
                # Here too the kernel has the last word, on the hypotheses above all.
                claim, trivial = (TRUE, [hence(TRUE)]) if only_defined else (formula, [])
                conclude(Statement(claim, driver.assumed), [*proofs, *trivial])
                driver.session.used.update(lemmas)
                return proofs
        return None

    def _facts(self, driver: Driver, earlier: Sequence[Theorem] = ()) -> Mapping[int, Theorem]:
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

    def _learn(self, driver: Driver, domain: Theorem) -> None:
        """The search keeps each condition that it shows, and a later step may need it as much after a replay."""
        count = len(driver.known)
        driver.learn_domain(domain)
        self._incidental.update(driver.known[count:])

    # Keeping

    def _keep(
        self,
        driver: Driver,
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
                claims = transcript([assume(fact.claim) for fact in needed])
                entry = StoredProof(names, keys, claims, methods, transcript(proofs, [*used, *needed]))
        except (ArithmeticError, RecursionError, RuleError, TimeoutError, ValueError):
            return None  # the proof stands, though it could not be stored
        replayed = self._replayed(driver, entry, formula, facts, only_defined=len(proofs) == 1)
        if replayed:
            self._shelf.keep(key, entry)
        return replayed

    def _keep_counterexample(self, key: str, statement: Statement, verdict: Verdict) -> None:
        """Only if the point alone gives the whole verdict again."""
        if self._shelf.keeps and verdict.counterexample is not None:
            rows = point_rows(verdict.counterexample)
            found = confirmed(rows, statement)
            if found and Verdict(found.status, found.point, found.explanation) == replace(verdict, seconds=0):
                self._shelf.keep(key, StoredPoint(rows))

    # The clock

    @contextmanager
    def _off_the_clock(self, driver: Driver) -> Iterator[None]:
        """Work on a stored proof has a limit of its own, and leaves the search all its time."""
        self._signalled = time.monotonic()
        seconds_left = driver.session.deadline - self._signalled
        self._stop_at = time.thread_time() + REPLAY_SECONDS
        self._replaying(True)
        try:
            yield
        finally:
            self._replaying(False)
            driver.session.deadline = time.monotonic() + seconds_left

    def _tick(self) -> None:
        if time.monotonic() > self._signalled + _SIGNAL_SECONDS:
            if time.thread_time() > self._stop_at:
                raise TimeoutError("it takes too long")
            self._signalled = time.monotonic()
            self._replaying(True)
