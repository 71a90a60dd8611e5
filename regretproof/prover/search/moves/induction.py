"""Induction on a length in the goal."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import ZERO, Term, conjuncts, subterms
from regretproof.prover.search.algebra import (
    SIGNS,
    body_at,
    coefficient,
    cofactor,
    literal,
    relation,
    replace,
    top_atoms,
)
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.support.lengths import by_induction, lengths


def on_a_length(goal: Goal) -> Iterator[ProofMove]:
    for n in lengths(goal):
        # In a sum like (d[t] - d[t+1])/h[t], the step needs the part of the last term that looks ahead.
        ahead = [total for total in top_atoms(goal.term, "sum") if total.last is n and _looks_ahead(total)]
        if ahead and goal.formula.op != "=":
            spare = sum((coefficient(goal.term, total) * body_at(total, n) for total in ahead), ZERO)
            yield from by_induction(goal, relation(normal(goal.term - spare), strict=False), n, cost=1)
        if goal.formula.op != "=":
            for spare in _abel_terms(goal, n):
                yield from by_induction(goal, relation(normal(goal.term - spare), strict=False), n, cost=1)
        yield from by_induction(goal, goal.formula, n, cost=1)


def _abel_terms(goal: Goal, n: Term) -> Iterator[Term]:
    """Abel summation. If facts bound the partial sums of a, then sum(a*b) leaves b[n] times the last bound's slack."""
    ctx = goal.ctx
    running = [ctx.instance(known, [n]) for known in ctx.universals if _has_a_running_sum(known.claim)]
    bounds = [part.args[0] for known in running if known for part in conjuncts(normal(known.claim)) if part.op in SIGNS]
    for slack in [slack for gap in bounds for slack in _slacks(gap)]:
        last_terms = [coefficient(goal.term, total) * body_at(total, n) for total in top_atoms(goal.term, "sum")]
        for so_far in top_atoms(slack, "sum")[:1]:
            for factors in expand(body_at(so_far, n)):
                weight = normal(cofactor(sum(last_terms, ZERO), factors) / coefficient(slack, so_far))
                if n.name in weight.free:
                    yield weight * slack


def _has_a_running_sum(universal: Term) -> bool:
    return any(part.op == "sum" and part.last is universal.index for part in subterms(universal.body))


def _slacks(gap: Term) -> list[Term]:
    """A bound on an absolute value is two bounds."""
    sizes = top_atoms(gap, "max")
    return [normal(replace(gap, sizes[0], side)) for side in sizes[0].args] if sizes else [gap]


def _looks_ahead(total: Term) -> bool:
    return any(part.op == "at" and literal(part.args[0] - total.index) == 1 for part in subterms(total))
