"""Turning bounds into moves: take a multiple of a bound from the goal, so that one of its atoms goes.

This is one step of Fourier-Motzkin elimination, with multipliers that may be polynomials of known sign.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from regretproof.logic.normal import content, expand, monomial_term, normal
from regretproof.logic.terms import ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import cofactor, hardness, relation
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.bounds import Bound

# A move is cheap if it leaves the goal easier. Someone stated a fact or a lemma for a reason, so these may leave it
# harder by so much.
_LEEWAY = {"fact": 1.5, "lemma": math.inf, "telescoping": math.inf}


def eliminations(goal: Goal, bounds: Iterable[Bound]) -> Iterator[ProofMove]:
    """The moves whose remainder the samples allow, those with the easiest remainder first."""
    ctx, term = goal.ctx, goal.term
    found: dict[Term, ProofMove] = {}
    for bound in bounds:
        ctx.session.tick()
        for pivot in bound.pivots:
            scales = _multipliers(ctx, cofactor(term, pivot), cofactor(bound.term, pivot), bool(bound.vanishes))
            if scales is None:
                continue
            a, b = scales
            rest = normal(a * term - b * bound.term)
            if ctx.allows(relation(rest, strict=False)):
                simple = ctx.simple(rest)
                cost = 1 if hardness(simple) - hardness(term) < _LEEWAY.get(bound.name, 0) else 2
                found.setdefault(simple, ProofMove(cost, partial(_subtract, goal, bound, a, b, rest), bound.name))
    found.pop(term, None)
    ranked = sorted(found, key=lambda rest: (found[rest].cost, hardness(rest)))
    yield from (found[rest] for rest in ranked[: LIMITS.eliminations])


def _multipliers(ctx: Context, in_goal: Term, in_bound: Term, any_sign: bool) -> tuple[Term, Term] | None:
    """A positive a and a b, as simple as may be, with `a * in_goal = b * in_bound`. Unless `any_sign`, b >= 0."""
    if ZERO in (in_goal, in_bound):
        return None
    goal_number, goal_factors, goal_rest = content(expand(in_goal))
    bound_number, bound_factors, bound_rest = content(expand(in_bound))
    if goal_rest == bound_rest:
        in_goal, in_bound = monomial_term(goal_factors, goal_number), monomial_term(bound_factors, bound_number)
    lean = np.nansum(np.sign(ctx.samples.values(in_bound))) if len(ctx.samples) else ctx.sign(in_bound)
    sign = -1 if lean < 0 else 1
    a, b = normal(in_bound * sign), normal(in_goal * sign)
    return (a, b) if ctx.allows(app(">", a, 0)) and (any_sign or ctx.allows(app(">=", b, 0))) else None


def _subtract(goal: Goal, bound: Bound, a: Term, b: Term, rest: Term, budget: float) -> Theorem | None:
    """Prove the goal from `a * goal = rest + b * bound`."""
    ctx, scaled = goal.ctx, fact("scale", x=a, y=goal.term)
    if bound.vanishes:
        parts = [relation(rest, goal.strict), relation(a, strict=True)]
        nothing = fact("product-zero", x=b, y=bound.term)
        return prove_all(ctx, goal.formula, parts, budget, bound.vanishes, nothing, scaled)
    for strict_bound in goal.strictness:
        if not ctx.allows(relation(bound.term, strict_bound)):
            continue
        parts = [relation(rest, goal.strict and not strict_bound), relation(a, strict=True), relation(b, strict_bound)]
        shown = prove_all(ctx, app("and", *parts), parts, budget)
        if shown and (known := bound.prove(strict_bound, budget)):
            return hence(goal.formula, shown, known, fact("product-sign", x=b, y=bound.term), scaled)
    return None
