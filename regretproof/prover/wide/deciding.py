"""Deciding one wide claim: look for a proof and for an instance that refutes it, by turns."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regretproof import clock
from regretproof.errors import ContradictionError
from regretproof.logic.statement import Counterexample, Statement, Verdict
from regretproof.logic.terms import FALSE, RELATIONS, TRUE, Term, app, conjunction, conjuncts
from regretproof.prover.attempt import CLAIM, SHALLOW, UNMET, Turn
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, require
from regretproof.prover.kernel.wide.definitions import check_wide_definitions
from regretproof.prover.kernel.wide.growth import GrowthConstants, explicit
from regretproof.prover.kernel.wide.rules import conclude_wide, suppose, wide_givens
from regretproof.prover.search.driver import account
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.evaluating import in_closed_form, refute_with_limits
from regretproof.prover.wide.goals import prove
from regretproof.prover.wide.growth.deciding import settle_growth
from regretproof.prover.wide.knowledge import Knowledge, WideSearch
from regretproof.prover.wide.theories.calculus.values import takes_a_limit

NOT_FOUND = "found neither a proof nor a counterexample"
# A glance at instances has no natural end as one at points has. A theory's method that is cut short starts afresh.
_TURNS = (Turn(refuting=0.3, quick=True), Turn(rounds=3, proving=0.45), *CLAIM[2:])


def knowledge_of(statement: Statement, session: Session, earlier: Sequence[Term] = ()) -> Knowledge:
    """`earlier` are formulas that were proved elsewhere from the same givens."""
    search = WideSearch(session, prove, frozenset(statement.definitions))
    formulas = [*wide_givens(statement), *earlier, *map(defined, earlier)]
    return Knowledge(search, ()).knowing(map(suppose, formulas))


def decide_wide(
    statement: Statement, session: Session, earlier: Sequence[Term] = (), goal: Term | None = None
) -> Verdict:
    """If the claim is a step toward a `goal`, then that settles what is plain, and what is presumed to exist."""
    start = clock.now()
    check_wide_definitions(statement.definitions)
    problem = replace(statement, claim=goal or statement.claim)
    knowledge = knowledge_of(problem, session, earlier)
    if statement.claim.op == "growth":
        verdict, _ = settle_growth(knowledge, statement, earlier)
    else:
        verdict, proofs = settle_wide(knowledge, statement, SHALLOW if session.shallow else _TURNS)
        if verdict.status == "proved":
            theorem = conclude_wide(replace(statement, hypotheses=knowledge.formulas), proofs)
            require(theorem.hypotheses <= set(knowledge.formulas), "the step presumes more than its goal does")
    if verdict.status == "proved" and not can_be_met(knowledge, problem):
        verdict = Verdict("unknown", None, UNMET)
    return replace(verdict, seconds=clock.now() - start, obligations=())


def can_be_met(knowledge: Knowledge, statement: Statement) -> bool:
    """Whether an instance that meets the hypotheses was found. Raises if there is shown to be none."""
    session, givens = knowledge.search.session, replace(statement, claim=TRUE)
    if statement.claim.op == "growth":
        statement = explicit(statement, GrowthConstants())
    with suppress(*GAVE_UP):
        closed = in_closed_form(givens, partial(knowledge_of, session=session)) if _takes_limits(givens) else None
        statement = replace(closed[0], claim=statement.claim) if closed else statement
    if example(statement, _seconds_left(session) * 0.3):
        return True
    with suppress(*GAVE_UP):
        if _contradict_each_other(statement.hypotheses, Session(clock.now() + _seconds_left(session) * 0.3)):
            listed = "; ".join(map(str, statement.hypotheses))
            raise ContradictionError(f"the hypotheses contradict each other: no point meets all of {listed}")
    return example(statement, _seconds_left(session) * 0.8) is not None


def _contradict_each_other(hypotheses: Sequence[Term], session: Session) -> bool:
    """Whether the others deny one of them at almost every outcome."""
    nothing, parts = Knowledge(WideSearch(session, prove), ()), conjuncts(conjunction(hypotheses))
    if nothing.knowing(map(suppose, parts)).core(FALSE, 2):
        return True
    for suspect in (part for part in parts if part.op in RELATIONS):
        others = [*[part for part in parts if part is not suspect], *map(defined, hypotheses)]
        if nothing.knowing(map(suppose, others)).prove(app("not", suspect), 2):
            return True
    return False


def _takes_limits(statement: Statement) -> bool:
    return any(map(takes_a_limit, [statement.claim, *statement.hypotheses, *statement.definitions]))


def counterexample_to(
    statement: Statement, session: Session, seconds: float, quick: bool, is_defined: bool
) -> Counterexample | None:
    if not _takes_limits(statement):
        return refute(statement, seconds, quick, is_defined=is_defined)
    own = Session(clock.now() + seconds, session.lemmas)
    with suppress(*GAVE_UP):
        return refute_with_limits(statement, partial(knowledge_of, session=own), seconds, quick)
    return None


def _seconds_left(session: Session) -> float:
    return max(0.0, session.deadline - clock.now())


def settle_wide(knowledge: Knowledge, statement: Statement, turns: Sequence[Turn]) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and if it is `proved`, the proofs that all is defined and that the claim is true."""
    session = knowledge.search.session
    goals = [*map(defined, statement.definitions), defined(statement.claim), statement.claim]
    deadline, proofs = session.deadline, list[Theorem]()
    for turn in turns:
        session.deadline = clock.now() + turn.proving * _seconds_left(session) * 0.9
        with suppress(*GAVE_UP):
            while turn.rounds and len(proofs) < len(goals):
                if (proof := knowledge.knowing(proofs).prove(goals[len(proofs)], turn.rounds)) is None:
                    break
                proofs.append(proof)
        session.deadline = deadline
        if len(proofs) == len(goals):
            methods, lemmas, scripts = account(session, proofs[-1:], knowledge.theorems)
            return Verdict("proved", None, "", methods, lemmas, obligations=scripts), proofs
        seconds = turn.refuting * _seconds_left(session)
        is_defined = len(proofs) >= len(goals) - 1
        if seconds and (found := counterexample_to(statement, session, seconds, turn.quick, is_defined)):
            return Verdict(found.status, found.point, found.explanation, instance=found.instance), []
    return Verdict("unknown", None, NOT_FOUND), []
