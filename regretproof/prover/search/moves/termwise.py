"""Bringing the goal under one sum, and proving it term by term."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app, ascending
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import alone, atoms, body_at, divided, is_ground, relation, top_atoms
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.atom_facts import positive_sums
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.sum_signs import term_by_term
from regretproof.prover.search.support.sums_in_sight import totals_in


def under_one_sum(goal: Goal) -> Iterator[ProofMove]:
    ctx = goal.ctx
    sums = sorted(top_atoms(goal.term, "sum"), key=lambda atom: -atom.size)
    for ends in dict.fromkeys(atom.ends for atom in sums):
        inner, index = ctx.open(*ends)
        options = list(_bodies(ctx, goal.term, [atom for atom in sums if atom.ends == ends], index))
        # In reverse, so that a body which comes up twice keeps its first cost.
        for body, cost in {normal(body): cost for cost, body in reversed(options)}.items():
            total = app("sum", index, *ends, body)
            if inner.allows(relation(body, strict=False)) and ctx.allows(relation(goal.term - total, strict=False)):
                yield ProofMove(cost, partial(_prove_from_sum, goal, total), "termwise")


def as_written(goal: Goal) -> Iterator[ProofMove]:
    """Compare sums of sums by their terms as written. The normal form may hide their signs."""
    sides = ascending(goal.formula)
    sums = [side for side in sides if side.op == "sum" and is_ground(side.index)]
    if not any(totals_in(total.body) for total in sums) or sums[0].ends != sums[-1].ends:
        return
    if any(totals_in(side) for side in sides if side not in sums):
        return
    first, last = normal(sums[0].first), normal(sums[0].last)
    _, index = goal.ctx.open(first, last)
    smaller, larger = (body_at(side, index) if side in sums else _share(side, first, last) for side in sides)
    total = app("sum", index, first, last, larger - smaller)
    parts = [app("forall", *total.range, app("<=", smaller, larger)), app(">=", sides[1] - sides[0], total)]
    yield goal.through(1, "termwise", parts, fact("sum-sign", **about(total)))


def _share(side: Term, first: Term, last: Term) -> Term:
    return side if side is ZERO else side / (last - first + 1)


def _prove_from_sum(goal: Goal, total: Term, budget: float) -> Theorem | None:
    for strict_sum in goal.strictness:
        rest = prove(goal.ctx, relation(goal.term - total, goal.strict and not strict_sum), budget)
        if rest and (shown := term_by_term(goal.ctx, total, strict_sum, budget)):
            return hence(goal.formula, rest, shown)
    return None


def _bodies(ctx: Context, term: Term, sums: list[Term], index: Term) -> Iterator[tuple[int, Term]]:
    """Bodies for the one sum, with their costs. What is outside the sums goes in by equal shares, or by weights."""
    first, last = ends = sums[0].ends
    plain = [atom for atom in atoms(term) if atom.op == "sum" and atom.ends == ends and atom.body.op == "at"]
    own_weights = [atom for atom in plain if ctx.holds(app(">", atom, 0))]
    weights = list(dict.fromkeys([*positive_sums(ctx, ends, term), *own_weights]))
    shares = [body_at(total, index) / total for total in weights[: LIMITS.weights]]  # each adds up to 1
    if ctx.holds(app("<=", first, last)):
        shares.append(ONE / (last - first + 1))
    for lead in sums[: LIMITS.leading_sums]:
        body, rest, factor = _merged(term, [lead, *sums], index)
        yield 1, body
        if rest is not ZERO:
            yield from ((1, body + rest * share) for share in shares)
        for one, other in permutations(shares, 2):  # their difference adds up to 0, so any multiple may go in
            yield 2, body + rest * (one + other) / 2
            yield from ((2, body + rest * share + factor * (one - other)) for share in (one, other))
            yield from ((2, body + rest * one + total * (one - other)) for total in own_weights[: LIMITS.own_weights])


def _merged(term: Term, sums: list[Term], index: Term) -> tuple[Term, Term, Term]:
    """The term as one sum's body and a rest, and the factor on the first sum. In a product, the first sum opens."""
    body = rest = ZERO
    factor = ONE
    for factors, c in expand(term).items():
        atom = next((atom for atom in sums if atom in dict(factors)), None)
        if atom is None:
            rest += monomial_term(factors, c)
            continue
        outside = monomial_term(divided(factors, alone(atom)), c)
        body += outside * body_at(atom, index)
        if atom is sums[0]:
            factor = outside
    return normal(body), normal(rest), factor
