"""Adding up the steps T(j+1) - T(j) of a primitive T, to close a sum or to bound it."""

from __future__ import annotations

from regretproof.logic.terms import Lambda, Term, app, substitute
from regretproof.prover.kernel.rules import Theorem, generalise
from regretproof.prover.search.algebra import body_at
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import prove, prove_all
from regretproof.prover.search.standard_facts import about, fact


def steps_past(total: Term, primitive: Lambda, first: Term, sign: int) -> tuple[Term, list[Theorem]]:
    """By how much a step of the primitive is past a term, and the facts that add that up from `first` on."""
    j = total.index
    here, following = value_at(primitive, j), value_at(primitive, j + 1)
    excess = app("sum", j, first, total.last, (following - here - total.body) * sign)
    return excess, [fact("sum-telescope", f=primitive, a=first, b=total.last), fact("sum-sign", **about(excess))]


def value_at(primitive: Lambda, place: Term) -> Term:
    return substitute(primitive.body, {primitive.indices[0].name: place})


def closed_by(ctx: Context, total: Term, primitive: Lambda, budget: float) -> Theorem | None:
    """That the sum is the whole rise of the primitive, if each term is a step of it."""
    (excess, facts), (shortfall, opposite) = (steps_past(total, primitive, total.first, sign) for sign in (1, -1))
    inner, j = ctx.open(*total.ends)
    exact = prove(inner, app("=", body_at(excess, j), 0), budget)
    if exact is None:
        return None
    signs = [generalise(j, *total.ends, hence(app(">=", body_at(gap, j), 0), exact)) for gap in (excess, shortfall)]
    claim = app("=", total, value_at(primitive, total.last + 1) - value_at(primitive, total.first))
    return prove_all(ctx, claim, [app("<=", total.first, total.last + 1)], budget, *signs, *facts, *opposite)
