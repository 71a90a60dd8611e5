"""Closed forms: a recurrence added up or multiplied out over its range, and a geometric sum."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import ZERO, Term, app, conjuncts, substitute
from regretproof.prover.kernel.rules import Theorem, apply, generalise
from regretproof.prover.search import facts
from regretproof.prover.search.algebra import (
    body_at,
    cofactor,
    linear_in,
    literal,
    recurrences_in,
    relation,
    sequences_in,
    top_atoms,
)
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import at_last_index
from regretproof.prover.search.simplify import tidied
from regretproof.prover.search.toolkit import about, fact, hence


def closed_forms(ctx: Context, term: Term) -> Iterator[Theorem]:
    """Tidy facts that may bear on the term."""
    for universal in ctx.universals:
        if recurrences_in(universal.claim) and not sequences_in(universal.claim).isdisjoint(term.free):
            home = ctx.home(universal.claim)
            yield from home.keep(("unrolled", universal), partial(_unrolled, home, universal))
    for atom in top_atoms(term):
        if atom.op == "sum" and not sequences_in(atom):
            home = ctx.home(atom)
            yield from home.keep(("geometric", atom), partial(_geometric, home, atom))


def _by_induction(ctx: Context, first: Term, last: Term, claim: Callable[[Term], Term]) -> list[Theorem]:
    """The claim at `last`, if an easy induction from the empty range shows it."""
    m = ctx.session.fresh("m", integer=True)
    theorem = at_last_index(ctx, app("forall", m, normal(first - 1), last, claim(m)), budget=1)
    return [tidied(ctx, theorem)] if theorem else []


def _unrolled(ctx: Context, universal: Theorem) -> list[Theorem]:
    _, first, last, _ = universal.claim.args
    inner, index = ctx.open(first, last)
    instance = inner.instance(universal, [index])
    if instance is None:
        return []
    found: list[Theorem] = []
    for step in [tidied(inner, hence(part, instance)) for part in conjuncts(normal(instance.claim))]:
        if step.claim.op not in (">=", ">", "="):
            continue
        in_logs = facts.in_logs(inner, step, always=True)
        steps = filter(None, [step, in_logs, _squared(step, index)])
        found += [_added_up(ctx, known, index, first, last) for known in steps if known.claim.op in (">=", ">", "=")]
        if in_logs is None:
            found += _multiplied(ctx, step.claim.args[0], index, first, last)
    return found


def _added_up(ctx: Context, known: Theorem, index: Term, first: Term, last: Term) -> Theorem:
    exact, gap = known.claim.op == "=", known.claim.args[0]
    signs = []
    for body in (gap, -gap)[: 1 + exact]:
        each = generalise(index, first, last, hence(relation(body, strict=False), known))
        signs.append(apply(fact("sum-sign", **about(app("sum", index, first, last, body))), each))
    return tidied(ctx, hence(app("=" if exact else ">=", app("sum", index, first, last, gap), 0), *signs))


def _squared(step: Theorem, index: Term) -> Theorem | None:
    """From x[t+1] = x[t] + d[t], the same of the squares, as in the analysis of gradient descent."""
    gap = step.claim.args[0]
    for later in top_atoms(gap) if step.claim.op == "=" else ():
        earlier = normal(substitute(later, {index.name: index - 1}))
        slope = literal(cofactor(gap, ((later, 1),)))
        if later.op == "at" and slope and literal(cofactor(gap, ((earlier, 1),))) == -slope:
            product = apply(fact("product-zero", x=later * 2 - gap / slope, y=gap), step)
            return hence(normal(product.claim), product)
    return None


def _multiplied(ctx: Context, gap: Term, index: Term, first: Term, last: Term) -> list[Theorem]:
    """From W[t+1] <= r[t] * W[t], that the last W is at most the first times the product of the r."""
    for later in top_atoms(gap):
        earlier = normal(substitute(later, {index.name: index - 1}))
        line = linear_in(gap, later) if later.op == "at" and earlier is not later else None
        rest = linear_in(line[1], earlier) if line else None
        if line and rest and rest[1] is ZERO:
            ratio, start = -rest[0] / line[0], substitute(earlier, {index.name: first})

            def claim(m: Term, later: Term = later, ratio: Term = ratio, start: Term = start) -> Term:
                return app("<=", substitute(later, {index.name: m}), start * app("prod", index, first, m, ratio))

            return _by_induction(ctx, first, last, claim)
    return []


def _geometric(ctx: Context, total: Term) -> list[Theorem]:
    index, first, last, body = total.args
    inner, k = ctx.open(first, last)
    ratio = inner.simple(body_at(total, k + 1) / body_at(total, k))
    if k.name in ratio.free:
        return []

    def claim(m: Term) -> Term:
        return app("=", app("sum", index, first, m, body) * (ratio - 1), body_at(total, m + 1) - body_at(total, first))

    return _by_induction(ctx, first, last, claim)
