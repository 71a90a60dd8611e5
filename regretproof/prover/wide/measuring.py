"""A wide argument in the core, where the size of its steps is measured.

Lowering forgets what convexity or independence means, which can only make a step look larger. So the instances of laws
that the search would start from are offered too, each at the cost of a lemma. The goal is measured with the same ones.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Term, conjunction, conjuncts, implies
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.search.engine.session import Session
from regretproof.prover.sizing.arguments import Argument, Assertion
from regretproof.prover.wide.deciding import knowledge_of
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.theories import THEORIES

_EFFORT = 2  # for the side conditions of a law
_MAX_LAWS = 24  # that are offered for one step


@dataclass(frozen=True)
class LoweredArgument:
    argument: Argument
    milestones: tuple[Term, ...]
    laws: tuple[Term, ...] = ()

    def laws_for(self, step: Statement) -> list[Term]:
        def foreign(law: Term) -> int:
            return len(law.free - step.claim.free)

        return sorted((law for law in self.laws if law.free & step.claim.free), key=foreign)[:_MAX_LAWS]


def in_the_core(argument: Argument, milestones: Sequence[Term], session: Session) -> LoweredArgument | None:
    """None if the goal or a line has no counterpart there. Each line keeps its place."""
    problem = argument.problem
    said = [implies(conjunction(line.assumptions), line.formula) for line in argument.lines]
    if not problem.wide and not any(formula.wide for formula in (*said, *milestones)):
        return LoweredArgument(argument, tuple(milestones))
    facts: dict[Term, None] = {}

    def lower(formula: Term) -> Term:
        result = lowered(formula, True)
        facts.update(dict.fromkeys(result.facts))
        return result.formula

    def lower_if_possible(formulas: Sequence[Term]) -> tuple[Term, ...]:
        found: list[Term] = []
        for formula in formulas:
            with suppress(*MISFITS):
                found += conjuncts(lower(formula))
        return tuple(dict.fromkeys(found))

    try:
        goal, marks = lower(problem.claim), tuple(map(lower, milestones))
        lines = [Assertion(lower(line.formula), tuple(map(lower, line.assumptions))) for line in argument.lines]
    except MISFITS:
        return None
    if TRUE in (goal, *[line.formula for line in lines]):
        return None
    givens = lower_if_possible([*problem.hypotheses, *problem.definitions])
    core = replace(argument, problem=Statement(goal, (*givens, *facts)), lines=tuple(lines))
    return LoweredArgument(core, marks, lower_if_possible(_laws(problem, said, session)))


def _laws(problem: Statement, lines: Sequence[Term], session: Session) -> list[Term]:
    knowledge, found = knowledge_of(problem, session), list[Term]()
    with suppress(*GAVE_UP):
        for formula in [problem.claim, *lines]:
            for theory in THEORIES:
                with suppress(*MISFITS):
                    found += [fact.claim for fact in theory.facts(knowledge, formula, _EFFORT)]
    return found
