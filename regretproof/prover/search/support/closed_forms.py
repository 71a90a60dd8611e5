"""Closed forms: a recurrence added up or multiplied out over its range, and a geometric sum."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import ZERO, Term, app, substitute
from regretproof.prover.kernel.rules import Theorem, apply, generalise
from regretproof.prover.search.algebra import (
    COMPARISONS,
    body_at,
    coefficient,
    linear_in,
    literal,
    recurrences_in,
    relation,
    sequences_in,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, normal_parts
from regretproof.prover.search.engine.comparisons import in_logs
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import at_last_index
from regretproof.prover.search.engine.tidying import tidied
from regretproof.prover.search.standard_facts import about, fact


def closed_forms(ctx: Context, term: Term) -> Iterator[Theorem]:
    """Tidy facts that may bear on the term."""
    for universal in ctx.universals:
        if recurrences_in(universal.claim) and not sequences_in(universal.claim).isdisjoint(term.free):
            home = ctx.home(universal.claim)
            yield from home.keep(("unrolled", universal), partial(_unrolled, home, universal))
    for atom in top_atoms(term, "sum"):
        if not sequences_in(atom):
            home = ctx.home(atom)
            yield from home.keep(("geometric", atom), partial(_geometric, home, atom))


def _by_induction(ctx: Context, first: Term, last: Term, claim: Callable[[Term], Term]) -> list[Theorem]:
    """The claim at `last`, if an easy induction from the empty range shows it."""
    m = ctx.session.fresh("m", integer=True)
    theorem = at_last_index(ctx, app("forall", m, normal(first - 1), last, claim(m)), budget=1)
    return [tidied(ctx, theorem)] if theorem else []


def _unrolled(ctx: Context, universal: Theorem) -> list[Theorem]:
    first, last = universal.claim.ends
    inner, index = ctx.open(first, last)
    instance = inner.instance(universal, [index])
    if instance is None:
        return []
    found: list[Theorem] = []
    for step in [tidied(inner, part) for part in normal_parts(instance)]:
        if step.claim.op not in COMPARISONS:
            continue
        logs = in_logs(inner, step, always=True)
        for known in (step, logs, _squared(step, index)):
            if known and known.claim.op in COMPARISONS:
                found.append(_added_up(ctx, known, index, first, last))
        if logs is None:
            found += _multiplied(ctx, step.claim.args[0], index, first, last)
    return found


def _added_up(ctx: Context, known: Theorem, index: Term, first: Term, last: Term) -> Theorem:
    exact, gap = known.claim.op == "=", known.claim.args[0]
    total = app("sum", index, first, last, gap)
    signs = []
    for body in [gap, -gap] if exact else [gap]:
        each = generalise(index, first, last, hence(relation(body, strict=False), known))
        signs.append(apply(fact("sum-sign", **about(total.with_body(body))), each))
    return tidied(ctx, hence(app("=" if exact else ">=", total, 0), *signs))


def _consecutive_entries(gap: Term, index: Term) -> Iterator[tuple[Term, Term]]:
    """Each entry in the term, after the one a round earlier."""
    for later in top_atoms(gap, "at"):
        earlier = normal(substitute(later, {index.name: index - 1}))
        if earlier is not later:
            yield earlier, later


def _squared(step: Theorem, index: Term) -> Theorem | None:
    """From x[t+1] = x[t] + d[t], the same of the squares, as in the analysis of gradient descent."""
    if step.claim.op != "=":
        return None
    gap = step.claim.args[0]
    for earlier, later in _consecutive_entries(gap, index):
        slope = literal(coefficient(gap, later))
        if slope and literal(coefficient(gap, earlier)) == -slope:
            product = apply(fact("product-zero", x=later * 2 - gap / slope, y=gap), step)
            return hence(normal(product.claim), product)
    return None


def _multiplied(ctx: Context, gap: Term, index: Term, first: Term, last: Term) -> list[Theorem]:
    """From W[t+1] <= r[t] * W[t], that the last W is at most the first times the product of the r."""
    for earlier, later in _consecutive_entries(gap, index):
        line = linear_in(gap, later)
        rest = linear_in(line[1], earlier) if line else None
        if line and rest and rest[1] is ZERO:
            ratio, start = -rest[0] / line[0], substitute(earlier, {index.name: first})
            break
    else:
        return []

    def claim(m: Term) -> Term:
        return app("<=", substitute(later, {index.name: m}), start * app("prod", index, first, m, ratio))

    return _by_induction(ctx, first, last, claim)


def _geometric(ctx: Context, total: Term) -> list[Theorem]:
    inner, k = ctx.open(*total.ends)
    ratio = inner.simple(body_at(total, k + 1) / body_at(total, k))
    if k.name in ratio.free:
        return []

    def claim(m: Term) -> Term:
        partial_sum = app("sum", total.index, total.first, m, total.body)
        return app("=", partial_sum * (ratio - 1), body_at(total, m + 1) - body_at(total, total.first))

    return _by_induction(ctx, *total.ends, claim)
