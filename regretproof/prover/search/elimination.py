"""The main move: take a multiple of a bound from the goal, so that one of its atoms goes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from regretproof.logic.normal import content, expand, monomial_term, normal
from regretproof.logic.terms import ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search import bounds
from regretproof.prover.search.algebra import cofactor, relation, weight
from regretproof.prover.search.bounds import Bound
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import Goal, Move, prove_all
from regretproof.prover.search.toolkit import fact, hence

MAX_MOVES = 10
# A move is cheap if it lightens the goal by more than this. Someone stated a fact or a lemma for a reason.
_WORTHWHILE = {"fact": -1.5, "lemma": -np.inf, "telescoping": -np.inf}


def by_potentials(goal: Goal) -> Iterator[Move]:
    """These are free, since few goals have one and it is then the way."""
    return (replace(move, cost=0) for move in _moves(goal, bounds.potentials(goal.ctx, goal.term)))


def by_near_bounds(goal: Goal) -> Iterator[Move]:
    return _moves(goal, bounds.near(goal.ctx, goal.term, plain=False))


def by_inner_bounds(goal: Goal) -> Iterator[Move]:
    return _moves(goal, chain(bounds.monotone(goal.ctx, goal.term), bounds.lifted(goal.ctx, goal.term)))


def _multipliers(ctx: Context, mine: Term, its: Term, signed: bool) -> tuple[Term, Term] | None:
    """A positive a and a b, as simple as may be, with `a * mine = b * its`. Unless `signed`, b is not negative."""
    if ZERO in (mine, its):
        return None
    (c, m, p), (d, n, q) = content(expand(mine)), content(expand(its))
    if p == q:
        mine, its = monomial_term(m, c), monomial_term(n, d)
    sign = -1 if np.nansum(np.sign(ctx.samples.values(its))) < 0 else 1
    a, b = normal(its * sign), normal(mine * sign)
    return (a, b) if ctx.allows(app(">", a, 0)) and (signed or ctx.allows(app(">=", b, 0))) else None


def _moves(goal: Goal, candidates: Iterable[Bound]) -> Iterator[Move]:
    ctx, term = goal.ctx, goal.term
    found: dict[Term, Move] = {}
    for bound in candidates:
        ctx.session.tick()
        for pivot in bound.pivots:
            scales = _multipliers(ctx, cofactor(term, pivot), cofactor(bound.term, pivot), bool(bound.vanishes))
            if scales and ctx.allows(relation(rest := normal(scales[0] * term - scales[1] * bound.term), strict=False)):
                simple = ctx.simple(rest)
                cost = 1 if weight(term) - weight(simple) > _WORTHWHILE.get(bound.name, 0) else 2
                found.setdefault(simple, Move(cost, partial(_subtract, goal, bound, *scales, rest), bound.name))
    found.pop(term, None)
    yield from (found[rest] for rest in sorted(found, key=lambda rest: (found[rest].cost, weight(rest)))[:MAX_MOVES])


def _subtract(goal: Goal, bound: Bound, a: Term, b: Term, rest: Term, budget: float) -> Theorem | None:
    """Prove the goal from `a * goal = rest + b * bound`."""
    ctx, scaled = goal.ctx, fact("scale", x=a, y=goal.term)
    if bound.vanishes:
        parts = [relation(rest, goal.strict), relation(a, strict=True)]
        nothing = fact("product-zero", x=b, y=bound.term)
        return prove_all(ctx, goal.formula, parts, budget, bound.vanishes, nothing, scaled)
    for strict_bound in (False, True)[: 1 + goal.strict]:
        parts = [relation(rest, goal.strict and not strict_bound), relation(a, strict=True), relation(b, strict_bound)]
        shown = (
            prove_all(ctx, app("and", *parts), parts, budget)
            if ctx.allows(relation(bound.term, strict_bound))
            else None
        )
        if shown and (known := bound.prove(strict_bound, budget)):
            return hence(goal.formula, shown, known, fact("product-sign", x=b, y=bound.term), scaled)
    return None
