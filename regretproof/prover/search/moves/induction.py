"""Induction on a length in the goal."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import normal
from regretproof.logic.terms import ZERO, Term, subterms
from regretproof.prover.search.algebra import body_at, coefficient, literal, relation, top_atoms
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.support.lengths import by_induction, lengths


def on_a_length(goal: Goal) -> Iterator[ProofMove]:
    for n in lengths(goal):
        # In a sum like (d[t] - d[t+1])/h[t], the step needs the part of the last term that looks ahead.
        ahead = [total for total in top_atoms(goal.term, "sum") if total.last is n and _looks_ahead(total)]
        if ahead and goal.formula.op != "=":
            spare = sum((coefficient(goal.term, total) * body_at(total, n) for total in ahead), ZERO)
            yield from by_induction(goal, relation(normal(goal.term - spare), strict=False), n, cost=1)
        yield from by_induction(goal, goal.formula, n, cost=1)


def _looks_ahead(total: Term) -> bool:
    return any(part.op == "at" and literal(part.args[0] - total.index) == 1 for part in subterms(total))
