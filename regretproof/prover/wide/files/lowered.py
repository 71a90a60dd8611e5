"""The core's own search for a step of a wide file, on the lowerings of the givens and of the steps so far.

It tells givens from results, keeps its samples from step to step and follows hints by the core's methods. So a step
that needs no law is no harder for standing in a wide file.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from regretproof.language.plain.prooffile import Cases
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Lambda, Term, conjuncts
from regretproof.prover.kernel.definitions import DefinitionError, check_definitions
from regretproof.prover.kernel.rules import Theorem, assume
from regretproof.prover.kernel.wide.lowering import FINITE, lowered
from regretproof.prover.kernel.wide.rules import lift
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.hints import Hinted
from regretproof.prover.wide.knowledge import MISFITS, Knowledge


class LoweredSearch:
    def __init__(self, statement: Statement, givens: Sequence[Theorem], session: Session) -> None:
        self._finite = [given for given in givens if given.claim is FINITE]
        self._sources: dict[Term, Theorem] = {}  # for each formula of the core, the theorem that it was lowered from
        self._parts: dict[Theorem, list[Theorem]] = {}
        known = list(dict.fromkeys(part.claim for given in givens for part in self._lowered(given)))
        clauses = [given for given in givens if given.claim in statement.definitions]
        definitions = well_formed([part.claim for clause in clauses for part in self._lowered(clause)])
        hypotheses = tuple(formula for formula in known if formula not in definitions)
        claim = TRUE
        with suppress(*MISFITS):
            claim = lowered(statement.claim, bool(self._finite)).formula
        own = Session(session.deadline, session.lemmas, used=session.used, methods=session.methods)
        self._driver = Driver(Statement(claim, hypotheses, definitions), own, given=known)

    def _lowered(self, theorem: Theorem) -> list[Theorem]:
        if theorem not in self._parts:
            formulas: list[Term] = []
            with suppress(*MISFITS):
                part = lowered(theorem.claim, bool(self._finite))
                formulas = [*part.facts, *(conjuncts(part.formula) if theorem.claim.wide else [part.formula])]
            self._parts[theorem] = [assume(formula) for formula in formulas]
            self._sources = dict.fromkeys(formulas, theorem) | self._sources
        return self._parts[theorem]

    def prove(
        self, knowledge: Knowledge, goal: Term, effort: int, strategy: Hinted, focus: Sequence[Theorem] | None = None
    ) -> Theorem | None:
        if not _is_core(strategy):
            return None
        driver = self._driver
        stated = {fact.claim: fact for fact in driver.known}
        for part in (part for theorem in knowledge.theorems for part in self._lowered(theorem)):
            if stated.setdefault(part.claim, part) is part and part not in driver.known:
                driver.known.append(part)
        driver.session.deadline = knowledge.search.session.deadline
        named = [
            stated[part.claim] for theorem in focus or () for part in self._lowered(theorem) if part.claim in stated
        ]
        with suppress(*MISFITS), driver.focused_on(named) if named else nullcontext():
            wanted = lowered(goal, bool(self._finite))
            proof = driver.prove(wanted.formula, ROUNDS[:effort], strategy)
            if proof is None:
                return None
            used = dict.fromkeys(source for formula, source in self._sources.items() if formula in proof.hypotheses)
            lifted = lift(goal, proof, *self._finite, *used)
            return lifted if lifted.claim is goal else knowledge.using(lifted, effort)
        return None


def well_formed(clauses: Sequence[Term]) -> tuple[Term, ...]:
    """As many as the core can take for definitions. A set's lowering is no equation, and stays a hypothesis."""
    kept: list[Term] = []
    for clause in clauses:
        with suppress(DefinitionError):
            check_definitions([*kept, clause])
            kept.append(clause)
    return tuple(kept)


def _is_core(strategy: Hinted) -> bool:
    terms = [condition for hint in strategy.hints if isinstance(hint, Cases) for condition in hint.conditions]
    for lemma, values in strategy.lemmas.values():
        terms += [lemma.claim, *[value.body if isinstance(value, Lambda) else value for value in values.values()]]
    return not strategy.granted and not any(term.wide for term in terms)
