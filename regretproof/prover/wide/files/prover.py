"""How the steps of a wide file are proved and refuted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from regretproof import clock
from regretproof.language.plain.prooffile import Line, ProofFile, Use
from regretproof.logic.statement import Counterexample, Point, Statement, Subgoal, Verdict
from regretproof.logic.terms import Substitution, Term, app, conjunction, quantifiers, subterms
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.given_instance import broken_at_instance, given_instance, with_constants
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, givens
from regretproof.prover.kernel.wide.definitions import needed_definitions, wide_head
from regretproof.prover.kernel.wide.lemmas import on_every_space
from regretproof.prover.kernel.wide.lowering import FINITE
from regretproof.prover.kernel.wide.rules import conclude_wide, forget_wide, presumptions, wide_givens
from regretproof.prover.lemmas import without_helpers
from regretproof.prover.proving import StepProver, Turns
from regretproof.prover.search.driver import ROUNDS, account
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.search.hints import Hinted
from regretproof.prover.stored.points import PointRows
from regretproof.prover.stored.replay import supposed
from regretproof.prover.wide.deciding import can_be_met, counterexample_to
from regretproof.prover.wide.files.derived import all_of, as_an_implication
from regretproof.prover.wide.files.driver import WideDriver
from regretproof.prover.wide.files.growth import settle_order
from regretproof.prover.wide.files.hints import undecided
from regretproof.prover.wide.files.lemmas import wide_meanings

_GLANCE_SECONDS = 1  # for an instance of a supposition


class WideProver(StepProver[WideDriver]):
    def _driver(self, statement: Statement, outermost: Statement, session: Session) -> WideDriver:
        return WideDriver(statement, outermost, session)

    def _first_key(self, *parts: object) -> str:
        """A lemma of the core in the same file may ask the same thing."""
        return super()._first_key("wide", *parts)

    def settle(
        self, driver: WideDriver, formula: Term, turns: Turns, strategy: Hinted, earlier: Sequence[Theorem]
    ) -> tuple[Verdict, list[Theorem]]:
        """An order of growth is never stored, since the search also checks that its variable can grow."""
        if formula.op == "growth":
            return settle_order(driver, strategy, earlier)
        return super().settle(driver, formula, turns, strategy, earlier)

    def _searched(
        self, driver: WideDriver, formula: Term, turns: Turns, strategy: Hinted, earlier: Sequence[Theorem]
    ) -> tuple[Verdict, list[Theorem]]:
        session, start = driver.session, clock.now()
        deadline, stuck, out_of_time = session.deadline, list[Subgoal](), False
        question = _about(driver.statement, formula)
        for turn in turns:
            session.deadline = clock.now() + turn.proving * (deadline - clock.now()) * 0.9
            try:
                if turn.rounds and (proofs := _proofs(driver, formula, turn.rounds, strategy, stuck)):
                    methods, lemmas, _ = account(session, proofs[-1:], [*earlier, *driver.known])
                    return Verdict("proved", None, "", methods, lemmas, clock.now() - start), proofs
                out_of_time = False
            except GAVE_UP as cause:
                out_of_time = isinstance(cause, OutOfTimeError)
            finally:
                session.deadline = deadline
            seconds = turn.refuting * (deadline - clock.now())
            if seconds > 0 and (found := counterexample_to(question, session, seconds, turn.quick, is_defined=False)):
                verdict = Verdict(found.status, found.point, found.explanation, instance=found.instance)
                return replace(verdict, seconds=clock.now() - start), []
        return replace(undecided(stuck, out_of_time), seconds=clock.now() - start), []

    def _confirmed(self, rows: PointRows, statement: Statement) -> Counterexample | None:
        return None  # an instance is more than its point

    def can_be_met(self, driver: WideDriver, proof: ProofFile) -> bool:
        if given_instance(proof, driver.session.deadline - clock.now()) is not None:
            return True
        statement = without_helpers(with_constants(driver.statement))
        return not (statement.hypotheses or presumptions(statement)) or can_be_met(driver.knowledge, statement)

    def is_seen(self, driver: WideDriver, supposition: Term) -> bool:
        return example(without_helpers(with_constants(driver.statement)), _GLANCE_SECONDS) is not None

    def vacuously(self, driver: WideDriver, formula: Term, *contradicting: Theorem) -> Theorem | None:
        with suppress(*GAVE_UP):
            return driver.knowledge.only(contradicting).core(formula, 0)
        return None

    def broken_at_point(self, proof: ProofFile, formula: Term) -> Counterexample | None:
        if not proof.point or formula.op == "growth":
            return None
        return broken_at_instance(proof, _about(proof.statement, formula))

    def refuted(self, statement: Statement, formula: Term, seconds: float) -> Counterexample | None:
        return None if formula.op == "growth" else refute(_about(statement, formula), seconds)

    def without_a_value(self, proof: ProofFile, clause: Term, seconds: float) -> Counterexample | None:
        """The refuter takes each definition to have a value, so this one is left out.

        A recursion may then read what it would have defined, except at its first index.
        """
        statement, name = proof.statement, wide_head(clause).name
        others = replace(statement, definitions=tuple(each for each in statement.definitions if each is not clause))
        ranges, _ = quantifiers(clause)
        domain = defined(clause)
        if _reads(replace(others, claim=conjunction(statement.hypotheses)), name):
            return None
        if ranges and _reads(replace(others, claim=domain), name):
            index, first, last = ranges[0]
            domain = app("implies", app("<=", first, last), defined(clause.body).replacing(index, first))
        found = refute(_needed(replace(others, claim=domain)), seconds)
        if found is None or found.status == "undefined":
            return found
        return replace(found, status="undefined", explanation=f"{name} has no value: {found.explanation}")

    def refuted_near(self, statement: Statement, points: Sequence[Point], deadline: float) -> Counterexample | None:
        return self.refuted(statement, statement.claim, deadline - clock.now())

    def lemma(self, statement: Statement, proofs: Sequence[Theorem] | None) -> Theorem:
        if proofs and statement.claim.op == "growth":  # no hint may use it, so it stays as the kernel concluded it
            return next(proof for proof in proofs if proof.call[:2] == ("conclude_growth", statement))
        needed = without_helpers(statement)
        # Whether the space may be taken to be finite was decided with the helping definitions in.
        allowed = wide_givens(statement)
        given = [formula for formula in wide_givens(needed) if formula in allowed]
        if proofs is None:
            return supposed(app("implies", all_of(given if needed.wide else givens(needed)), statement.claim))
        helpers = [clause for clause in statement.definitions if clause not in needed.definitions]
        lemma = as_an_implication(given, forget_wide(conclude_wide(statement, proofs), helpers))
        is_about_chance = any(part.drawn for part in subterms(lemma.claim))
        return lemma if is_about_chance or FINITE not in given else on_every_space(lemma)

    def meanings(self, hint: Use, lemma: Statement, proof: ProofFile, line: Line) -> Substitution:
        return wide_meanings(hint, lemma, proof, line)


def _proofs(driver: WideDriver, formula: Term, effort: int, strategy: Hinted, stuck: list[Subgoal]) -> list[Theorem]:
    """That the formula is defined, and that it is true. Or none."""
    domain = driver.prove_defined(formula, ROUNDS[:effort])
    if not isinstance(domain, Theorem):
        stuck.append(Subgoal("defined", "that it is defined", domain))
        return []
    stuck.clear()
    proof = driver.by_hints(formula, effort, strategy, stuck)
    return [domain, proof] if proof else []


def _needed(statement: Statement) -> Statement:
    return replace(statement, definitions=tuple(needed_definitions(statement)))


def _about(statement: Statement, formula: Term) -> Statement:
    """The formula as a claim, wherever all that the statement presumes exists."""
    return _needed(Statement(formula, (*statement.hypotheses, *presumptions(statement)), statement.definitions))


def _reads(statement: Statement, name: str) -> bool:
    """Whether the claim depends on the name, directly or through the definitions."""
    alone = replace(statement, hypotheses=())
    return any(name in formula.free for formula in (statement.claim, *needed_definitions(alone)))
