"""What is left of the hypotheses once the rounds have been worked out of a goal."""

from __future__ import annotations

from contextlib import suppress

from regretproof.logic.terms import Term, app, at, conjunction, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.chance.steps import THOROUGH
from regretproof.prover.wide.theories.rounds.clauses import clauses, equations, stated, throughout
from regretproof.prover.wide.theories.rounds.settling import after_the_draw
from regretproof.prover.wide.theories.rounds.steps import by_logic, has_rounds


def about_draws(knowledge: Knowledge, goal: Term) -> list[Theorem]:
    """That each arm which is drawn is in range, and has a positive chance."""
    found = []
    for clause in clauses(knowledge, "draw"):
        if clause.body.args[0].name in goal.free:
            with suppress(*MISFITS):
                found.append(throughout(knowledge, clause, {}, _possible_arms))
    return [each for each in found if each]


def _possible_arms(knowledge: Knowledge, draw: Theorem) -> Theorem | None:
    if (theorem := after_the_draw(knowledge, draw)) is None:
        return None
    action, chances, _ = draw.claim.args
    parts = theorem.claim.args[1:]
    if chances.op == "vec":
        parts += (app(">", at(chances.name, *chances.indices, action, drawn=chances.drawn), 0),)
    return by_logic(knowledge, conjunction(parts), theorem, effort=2)


def positive_chances(knowledge: Knowledge, goal: Term) -> list[Theorem | None]:
    """That chances which have an equation are all positive, if the goal divides by them."""
    divisors = frozenset[str]().union(*[part.args[1].free for part in subterms(goal) if part.op == "/"])

    def positive(inside: Knowledge, equation: Theorem) -> Theorem | None:
        chance, value = equation.claim.args
        sign = inside.only(each for each in inside.theorems if not each.claim.wide).core(app(">", value, 0), THOROUGH)
        return by_logic(inside, app(">", chance, 0), sign, equation)

    names = {clause.body.args[1].name for clause in clauses(knowledge, "draw")} & divisors
    found = [each for name in sorted(names) for each in equations(knowledge, name) if each.body.args[0].op == "at"]
    return [throughout(knowledge, clause, {}, positive) for clause in found]


def without_rounds(knowledge: Knowledge, goal: Term) -> Knowledge:
    """Conditional means stay only if the goal has one."""
    kept: list[Theorem | None] = [each for each in knowledge.theorems if not has_rounds(each.claim)]
    for clause in clauses(knowledge):
        if has_rounds(clause.theorem.claim) and clause.body.op not in ("known", "fresh", "draw"):
            is_needed = knowledge.finite is None if clause.body.op == "exists" else has_rounds(goal)
            if is_needed or not has_rounds(clause.body):
                kept.append(stated(knowledge, clause))
    return knowledge.only([*kept, *about_draws(knowledge, goal)])


def narrowed(knowledge: Knowledge, goal: Term) -> Knowledge:
    """Without what speaks of random names that the goal does not have. The core would unfold them all."""
    return knowledge.only(
        each
        for each in knowledge.theorems
        if all(part.name in goal.free for part in subterms(each.claim) if part.drawn)
    )
