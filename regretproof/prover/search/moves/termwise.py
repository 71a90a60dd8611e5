"""Bringing the goal under one sum, and proving it term by term."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, permutations

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app, ascending, quantifiers
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    alone,
    atoms,
    body_at,
    divided,
    divides,
    is_ground,
    no_term_is_negative,
    relation,
    sequences_in,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.atom_facts import positive_sums
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.engine.instances import indices_in, matching_indices
from regretproof.prover.search.engine.session import is_fresh
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.bounds import Bound, already_proved
from regretproof.prover.search.support.elimination import eliminations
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
    for move in eliminations(goal, chain(_facts_added_up(ctx, sums), _named_members(ctx, sums))):
        yield replace(move, cost=1)


def _facts_added_up(ctx: Context, sums: list[Term]) -> Iterator[Bound]:
    """A fact that bounds the very term of a sum was stated to be added up, even if that makes the goal longer."""
    for atom in sums[: LIMITS.bounded_sums]:
        inner, index = ctx.open(*atom.ends)
        body = normal(body_at(atom, index))
        if body.op == "at" or len(expand(body)) != 1:
            continue
        for gap in _stated_gaps(inner, body):
            (wanted,) = expand(body)
            scales = [monomial_term(divided(factors, wanted)) for factors in expand(gap) if divides(wanted, factors)]
            if len(expand(gap)) > 2 and any(index.name not in scale.free for scale in scales):
                total = app("sum", index, *atom.ends, gap)
                yield Bound(normal(total), partial(term_by_term, ctx, total), "termwise", (alone(atom),))


def _stated_gaps(ctx: Context, body: Term) -> Iterator[Term]:
    """What the facts say is at least zero at the term's indices. Denominators stay, since other facts may have them."""
    table = indices_in([body])
    for universal in ctx.universals:
        if sequences_in(universal.claim).isdisjoint(body.free) or quantifiers(universal.claim)[1].op != ">=":
            continue
        for values in matching_indices(universal.claim, table):
            if (known := ctx.instance(universal, values)) and (claim := normal(known.claim)).op == ">=":
                yield ctx.simple(claim.args[0])


def _named_members(ctx: Context, sums: list[Term]) -> Iterator[Bound]:
    """A sum of terms of one sign is at least its term at an index that a fact singles out."""
    table = indices_in(known.claim for known in [*ctx.facts, *ctx.universals, *[r.theorem for r in ctx.rewrite_rules]])
    for atom in sums[: LIMITS.bounded_sums]:
        for (k,) in matching_indices(no_term_is_negative(atom), table):
            is_named = k.op == "var" and not is_fresh(k) and k.name not in atom.free
            if is_named and (member := ctx.use("sum-member", **about(atom), k=k)):
                yield Bound(normal(atom - body_at(atom, k)), already_proved(member), "termwise", (alone(atom),))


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
