"""A step of a written proof, tried by the cheapest means first: its proof, its counterexample and its repair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regretproof import clock
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term, conjunction, conjuncts, implies, subterms
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric.refute import refute
from regretproof.prover.relevance import names_in
from regretproof.prover.repairs.budget import FULL_EFFORT, ProofBudget
from regretproof.prover.repairs.finding import repairs
from regretproof.prover.repairs.records import Repair
from regretproof.prover.routine.places import Lemmas, SortedGivens
from regretproof.prover.routine.proving import RoutineDepth, may_be_routine, proved_as_routine
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.deciding import counterexample_to
from regretproof.prover.wide.theories.calculus.values import takes_a_limit

# Shares of the time that is left.
_LETTERS_SHARE = 0.4
_REFUTING_SHARE = 0.3
_GLANCE_SECONDS = 0.5


def stands_alone(problem: Statement, claim: Term) -> bool:
    """It is about chance, shares no name with the problem, and itself supposes each mean that it writes to exist."""
    if not (claim.wide and claim.op == "implies") or not claim.free.isdisjoint(names_in(problem.formulas)):
        return False
    needs = {part for part in subterms(defined(claim.args[1])) if part.op == "exists"}
    return needs.issubset(conjuncts(claim.args[0])) and all(part.op != "exists" for part in subterms(*_others(claim)))


def _others(claim: Term) -> list[Term]:
    """What its other conditions need."""
    return [defined(part) for part in conjuncts(claim.args[0]) if part.op != "exists"]


def routine_verdict(
    givens: SortedGivens, claim: Term, known: Sequence[Term], unproved: Sequence[Term], seconds: float
) -> Verdict | None:
    """A counterexample needs the givens alone, whatever lines a proof may use."""
    if not may_be_routine(givens.problem, claim):
        return None
    deadline, lines = clock.now() + seconds, (*known, *unproved)

    def share(part: float) -> float:
        return part * max(0.0, deadline - clock.now())

    def proved(earlier: Sequence[Term], part: float, depth: RoutineDepth) -> Verdict | None:
        return proved_as_routine(givens, claim, earlier, share(part), depth)

    def refuted(seconds: float) -> Verdict | None:
        return _refuted(replace(givens.problem, claim=claim), seconds, givens.knowledge.search.session.lemmas)

    if not all(map(givens.samples.allows, [*conjuncts(defined(claim)), claim])):
        return (proved(lines, _LETTERS_SHARE, RoutineDepth.SHAPE) if unproved else None) or refuted(share(1))
    is_seen = takes_a_limit(claim) or givens.samples.has_seen(claim)  # a glance at limits is slow
    return (
        (proved(known, _LETTERS_SHARE, RoutineDepth.LETTERS) if unproved else None)
        or (None if is_seen else proved(lines, _LETTERS_SHARE, RoutineDepth.LETTERS))
        or (None if is_seen else refuted(min(share(_REFUTING_SHARE), _GLANCE_SECONDS)))
        or proved(lines, 1, RoutineDepth.SEARCH)
    )


def cited_verdict(givens: SortedGivens, claim: Term, seconds: float) -> Verdict | None:
    """For a bound that only a named inequality can give. A search would leave its theory too little time."""
    return proved_as_routine(givens, claim, (), seconds, RoutineDepth.SHAPE)


def _refuted(statement: Statement, seconds: float, lemmas: Lemmas) -> Verdict | None:
    if statement.wide:
        found = counterexample_to(statement, Session(0, lemmas), seconds, quick=True, is_defined=False)
    else:
        found = refute(statement, seconds, quick=True)
    return Verdict(found.status, found.point, found.explanation, instance=found.instance) if found else None


class _StepBudget(ProofBudget):
    """Its proofs may use the earlier lines. The samples need not meet those, since the givens imply them."""

    def __init__(self, givens: SortedGivens, known: Sequence[Term], seconds: float) -> None:
        super().__init__(seconds, givens.knowledge.search.session.lemmas)
        self._givens, self._known = givens, known

    def proof(self, statement: Statement, share: float, effort: int = FULL_EFFORT) -> frozenset[Term] | None:
        own = conjunction(each for each in statement.hypotheses if each not in self._givens.problem.hypotheses)
        claim, seconds = implies(own, statement.claim), min(share * self.seconds, self.left)
        if found := proved_as_routine(self._givens, claim, self._known, seconds):
            return frozenset(found.premises)
        return super().proof(replace(statement, hypotheses=(*statement.hypotheses, *self._known)), share, effort)


def repair_of_a_step(givens: SortedGivens, claim: Term, known: Sequence[Term], seconds: float) -> Repair | None:
    return next(repairs(replace(givens.problem, claim=claim), _StepBudget(givens, known, seconds)), None)
