"""Comparing a function with its Taylor sum of any length: the two agree at 0, and the slope of the sum telescopes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ZERO, Lambda, Term, app, ascending, conjunction, substitute, subterms
from regretproof.prover.kernel.calculus import derivative
from regretproof.prover.kernel.rules import Theorem, discharge, increasing, instantiate, slope_condition
from regretproof.prover.search.algebra import body_at, coefficient, exp_parts, is_ground, top_atoms
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.new_facts import with_new_fact
from regretproof.prover.search.support.sums_in_sight import product_of, series_variables
from regretproof.prover.search.support.telescoping import closed_by


def by_its_slope(goal: Goal) -> Iterator[ProofMove]:
    ctx = goal.ctx
    low, high = ascending(goal.formula)
    for x in series_variables(goal.formula):
        is_compared = any(part.op in ("exp", "log") and x.name in part.free for part in subterms(goal.formula))
        if x.op != "var" or x.integer or not is_compared or not ctx.holds(app(">=", x, 0)):
            continue
        y = ctx.session.fresh("x", integer=False)
        inside = ctx.introducing(y, ZERO, x, _between(y, x))
        for part in dict.fromkeys([*exp_parts(high - low), ()]):
            scale = monomial_term(part)
            f = normal(substitute((high - low) / scale, {x.name: y}))
            if inside.allows(app(">=", derivative(f, y), 0)) and ctx.allows(app(">=", f.replacing(y, ZERO), 0)):
                yield ProofMove(1, partial(_prove_from_zero, goal, inside, f, y, x, scale), "derivative")


def by_one_term(goal: Goal) -> Iterator[ProofMove]:
    """Right of 0, exp is at least any one term of its series."""
    ctx, parts = goal.ctx, list(subterms(goal.formula))
    for x, k in [part.args for part in parts if part.op == "^" and app("factorial", part.args[1]) in parts]:
        if (
            k.free
            and k.integer
            and is_ground(x * k)
            and any(part.op in ("exp", "e") for part in parts)
            and ctx.holds(app(">=", x, 0))
        ):
            y, j = ctx.session.fresh("x", integer=False), ctx.session.fresh("j", integer=True)
            series = app("sum", j, 0, k, y**j / app("factorial", j))
            claim = app("<=", body_at(series, k), app("exp", y))
            yield from with_new_fact(
                goal, "derivative", [claim.replacing(y, x)], partial(_prove_term, ctx, series, claim, y, x)
            )


def _prove_term(ctx: Context, series: Term, claim: Term, y: Term, x: Term, budget: float) -> Theorem | None:
    right_of_zero = app(">=", y, 0)
    member = fact("sum-member", **about(series), k=series.last)
    needs = [member.claim.args[0], app("<=", series, app("exp", y))]
    shown = prove_all(ctx.introducing(y, ZERO, None, right_of_zero), claim, needs, budget, member)
    return ctx.detach(instantiate(discharge(right_of_zero, shown), {y.name: x})) if shown else None


def _between(y: Term, x: Term) -> Term:
    return app("and", app("<", 0, y), app("<", y, x))


def _prove_from_zero(
    goal: Goal, inside: Context, f: Term, y: Term, x: Term, scale: Term, budget: float
) -> Theorem | None:
    ctx, budget = goal.ctx, budget + LIMITS.reason_budget
    condition = slope_condition(f, y, ZERO, x, ">=")
    (closed, is_continuous), (_, has_slope) = (implication.args for implication in condition.args)
    slope = normal(derivative(f, y))
    sums = _closed_sums(inside, slope, budget)
    if sums is None:
        return None
    smooth = has_slope.args[:-1] if has_slope.op == "and" else ()
    rises = prove_all(
        inside, has_slope, [*smooth, app(">=", slope - sums.claim.args[0] + right(sums), 0)], budget, sums
    )
    unbroken = prove(ctx.introducing(y, ZERO, x, closed), is_continuous, budget) if rises else None
    if rises is None or unbroken is None:
        return None
    growth = increasing(
        f, y, ZERO, x, ">=", hence(condition, discharge(closed, unbroken), discharge(_between(y, x), rises))
    )
    needs = conjunction([app(">=", x, 0), app(">", scale, 0), app(">=", f.replacing(y, ZERO), 0)])
    return prove_all(ctx, goal.formula, [needs], budget, growth, fact("scale", x=scale, y=f.replacing(y, x)))


def _closed_sums(ctx: Context, slope: Term, budget: float) -> Theorem | None:
    """An equation for the slope's sums together. Their primitive is one of their terms, or they are geometric."""
    sums = top_atoms(slope, "sum")
    if len({total.ends for total in sums}) != 1:
        return None
    inner, j = ctx.open(*sums[0].ends)
    body = normal(sum((coefficient(slope, total) * body_at(total, j) for total in sums), ZERO))
    guesses = [monomial_term(factors, c * sign) for factors, c in expand(body).items() for sign in (1, -1)]
    ratio = product_of([power.args[0] ** coefficient(power.args[1], j) for power in top_atoms(body, "^")])
    for guess in [*guesses, inner.simple(body) / (ratio - 1)]:
        if inner.allows(app("=", body, guess.replacing(j, j + 1) - guess)):
            return closed_by(ctx, app("sum", j, *sums[0].ends, body), Lambda((j,), guess), budget)
    return None
