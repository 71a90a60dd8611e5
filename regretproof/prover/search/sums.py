"""The move that compares sums term by term."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    atoms,
    body_at,
    divided,
    relation,
    top_atoms,
)
from regretproof.prover.search.bounds import term_by_term
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import Goal, Move, prove
from regretproof.prover.search.toolkit import hence


def _merged(term: Term, sums: list[Term], index: Term) -> tuple[Term, Term, Term]:
    """The term as one sum's body and a rest, and the factor on the first sum. In a product, the first sum opens."""
    body = rest = ZERO
    factor = ONE
    for factors, c in expand(term).items():
        atom = next((atom for atom in sums if atom in dict(factors)), None)
        if atom is None:
            rest += monomial_term(factors, c)
        else:
            outside = monomial_term(divided(factors, ((atom, 1),)), c)
            body += outside * body_at(atom, index)
            factor = outside if atom is sums[0] else factor
    return normal(body), normal(rest), factor


def _bodies(ctx: Context, term: Term, sums: list[Term]) -> Iterator[tuple[int, Term]]:
    _, first, last, _ = sums[0].args
    index = ctx.open(first, last)[1]
    # A rest goes under the sum in equal shares, or in proportion to weights.
    plain = [atom for atom in atoms(term) if atom.op == "sum" and atom.args[1:3] == (first, last)]
    own = [atom for atom in plain if atom.args[3].op == "at" and ctx.holds(app(">", atom, 0))]
    totals = list(dict.fromkeys([*ctx.positive_sums(first, last, term), *own]))[:3]
    shares = [body_at(total, index) / total for total in totals]
    shares += [ONE / (last - first + 1)] if ctx.holds(app("<=", first, last)) else []
    for lead in sums[:3]:
        body, rest, factor = _merged(term, [lead, *sums], index)
        yield 1, body
        yield from ((1, body + rest * share) for share in shares if rest is not ZERO)
        for one, other in permutations(shares, 2):  # these differences add up to zero
            yield 2, body + rest * (one + other) / 2
            yield from ((2, body + rest * share + factor * (one - other)) for share in (one, other))
            yield from ((2, body + rest * one + total * (one - other)) for total in own[:2])


def termwise(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    sums = sorted((atom for atom in top_atoms(goal.term) if atom.op == "sum"), key=lambda atom: -atom.size)
    for first, last in dict.fromkeys(atom.args[1:3] for atom in sums):
        inner, index = ctx.open(first, last)
        options = _bodies(ctx, goal.term, [atom for atom in sums if atom.args[1:3] == (first, last)])
        for body, cost in {normal(body): cost for cost, body in reversed(list(options))}.items():
            total = app("sum", index, first, last, body)
            if inner.allows(relation(body, strict=False)) and ctx.allows(relation(goal.term - total, strict=False)):

                def run(budget: float, total: Term = total) -> Theorem | None:
                    for strict in (False, True)[: 1 + goal.strict]:
                        rest = prove(ctx, relation(goal.term - total, goal.strict and not strict), budget)
                        if rest and (shown := term_by_term(ctx, total, strict, budget)):
                            return hence(goal.formula, rest, shown)
                    return None

                yield Move(cost, run, "termwise")
