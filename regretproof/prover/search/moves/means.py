"""Jensen's inequality for a few terms that are written out: take each one's tangent at their weighted mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

from regretproof.logic.normal import Monomial, expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app, var
from regretproof.prover.kernel.rules import Theorem, assume, discharge, instantiate
from regretproof.prover.search.algebra import (
    TOTALS,
    as_exponential,
    atoms,
    coefficient,
    cofactor,
    divided,
    exp_part,
    exp_parts,
    exponent,
    is_opaque_power,
    relation,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, replaced
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.sums_in_sight import product_of

Weights = dict[Term, Term]  # each argument of a function, with what multiplies that value of it


def at_the_mean(goal: Goal) -> Iterator[ProofMove]:
    if any(atom.op in TOTALS for atom in atoms(goal.term)):
        return
    logs = {log.args[0]: coefficient(goal.term, log) for log in top_atoms(goal.term, "log") if log.free}
    yield from _by_tangents(goal, logs, -1, lambda t: app("log", t) - t + 1, lambda _: ONE)
    for part in exp_parts(goal.term):
        yield from _by_arithmetic_mean(goal, part)
    for p, weights in _powers(goal.term).items():
        for sign in (1, -1):
            yield from _by_tangents(goal, weights, sign, partial(_bernoulli, p), partial(as_exponential, power=p))


def _by_arithmetic_mean(goal: Goal, part: Monomial) -> Iterator[ProofMove]:
    """A weighted geometric mean is at most the arithmetic mean. In logarithms that is Jensen's inequality."""
    ctx, power = goal.ctx, exponent(part)
    weights = {log.args[0]: coefficient(power, log) for log in top_atoms(power, "log") if log.free}
    if len(weights) <= 1 or not ctx.allows(app("=", sum(weights.values(), ZERO), 1)):
        return
    mean, scale = sum((w * u for u, w in weights.items()), ZERO), -cofactor(goal.term, part)
    gap = mean - app("exp", power)
    parts = [app(">", mean, 0), app(">=", scale, 0), relation(goal.term - scale * gap, goal.strict)]
    known = fact("exp-order", x=power, y=app("log", mean)), fact("exp-log", x=mean)
    in_logs = app("<=", power, app("log", mean))
    yield goal.through(0, "Jensen", [*parts, in_logs], *known, fact("product-sign", x=scale, y=gap))


def with_bases_that_may_vanish(goal: Goal) -> Iterator[ProofMove]:
    """A geometric mean whose powers have no logarithm yet. Splitting on each base would take 3^k cases."""
    for factors, c in expand(goal.term).items():
        powers = [atom for atom, k in factors if k == 1 and is_opaque_power(atom)]
        if c < 0 and 1 < len(powers) == len(factors):
            mean = sum((power.args[0] * power.args[1] for power in powers), ZERO)
            needs = [app("=", sum((power.args[1] for power in powers), ZERO), 1)]
            needs += [app(">=", arg, 0) for power in powers for arg in power.args]
            needs.append(relation(goal.term + (mean - monomial_term(factors)) * c, goal.strict))
            if all(map(goal.ctx.allows, needs)):
                yield ProofMove(1, partial(_prove_below_mean, goal, powers, mean, needs), "Jensen")


def _prove_below_mean(goal: Goal, powers: list[Term], mean: Term, needs: list[Term], budget: float) -> Theorem | None:
    """At a positive mean each power is below its tangent in logarithms. At the mean 0, one of the powers is 0."""
    known, low, rise, weight = list[Theorem](), ONE, ZERO, ZERO
    for power in powers:
        x, w = power.args
        step = w * (app("log", mean) + x / mean - 1)
        known += [instantiate(_below_tangent(), {"x": x, "w": w, "m": mean}), fact("power-sign", x=x, y=w)]
        known += [fact("product-sign", x=power, y=other) for other in (low, app("exp", rise) - low)]
        known += [fact("exp-scale", x=rise, y=app("exp", step) - power), fact("product-sign", x=x, y=w)]
        known.append(fact("product-zero", x=product_of([other for other in powers if other is not power]), y=power))
        low, rise, weight = low * power, rise + step, weight + w
    known += [fact("product-zero", x=app("log", mean), y=weight - 1), fact("inverse", x=mean)]
    known += [fact("exp-order", x=rise, y=app("log", mean)), fact("exp-log", x=mean)]
    return prove_all(goal.ctx, goal.formula, needs, budget, *known)


@cache
def _below_tangent() -> Theorem:
    """For x and w of 0 or more, x^w is at most its tangent in logarithms at m > 0. And it is 0 at x = 0, if w > 0."""
    x, w, m = var("x"), var("w"), var("m")
    tangent = app("log", m) + x / m - 1
    bound = app("exp", w * tangent)
    known = [fact("power-exp", x=x, y=w), fact("log-secant", x=x, y=m), fact("power-zero", y=w)]
    known += [fact("product-sign", x=w, y=tangent - app("log", x)), fact("exp-scale", x=w * tangent, y=1)]
    known.append(fact("exp-order", x=w * app("log", x), y=w * tangent))
    for term, name in ((x**w, x), (x**w - bound, w)):
        known.append(discharge(app("=", name, 0), replaced(term, [assume(app("=", name, 0))])))
    below = app("implies", app("and", app(">=", x, 0), app(">=", w, 0), app(">", m, 0)), app("<=", x**w, bound))
    vanishes = app("implies", app("and", app("=", x, 0), app(">", w, 0)), app("=", x**w, 0))
    return hence(app("and", below, vanishes), *known)


def _bernoulli(p: Term, t: Term) -> Term:
    return as_exponential(t, p) - 1 - p * (t - 1)


def _powers(term: Term) -> dict[Term, Weights]:
    """For each exponent p, the bases u of which the term has u^p, which is written exp(p*log(u))."""
    found: dict[Term, Weights] = {}
    for factors, c in expand(term).items():
        by_base: dict[Term, Monomial] = {}
        for factor in exp_part(factors):
            if len(logs := [log for log in top_atoms(factor[0].args[0], "log") if log.free]) == 1:
                by_base[logs[0]] = (*by_base.get(logs[0], ()), factor)
        if len(by_base) == 1:
            ((log, power),) = by_base.items()
            weights = found.setdefault(normal(sum((coefficient(e.args[0], log) * k for e, k in power), ZERO)), {})
            weights[log.args[0]] = normal(weights.get(log.args[0], ZERO) + monomial_term(divided(factors, power), c))
    return found


def _by_tangents(
    goal: Goal, weights: Weights, sign: int, gap: Callable[[Term], Term], scale: Callable[[Term], Term]
) -> Iterator[ProofMove]:
    """The function at u, less its tangent at m, is `scale(m) * gap(u/m)`. The sign is 1 if it is to be convex."""
    ctx = goal.ctx
    weights = {u: w * sign for u, w in weights.items() if ctx.allows(app(">=", w * sign, 0))}
    if len(weights) <= 1:
        return
    total = sum(weights.values(), ZERO)
    mean = sum((w * u for u, w in weights.items()), ZERO) / (ONE if ctx.allows(app("=", total, 1)) else total)
    gaps = {u / mean: (w * scale(mean), gap(u / mean) * sign) for u, w in weights.items()}
    rest = relation(goal.term - sum((w * g for w, g in gaps.values()), ZERO), goal.strict)
    if not all(map(ctx.allows, [rest, *[app(">=", g, 0) for _, g in gaps.values()]])):
        return

    def run(budget: float) -> Theorem | None:
        t = ctx.keep(("ratio",), partial(ctx.session.fresh, "x", False))
        tangent = _for_positive(ctx, t, app(">=", gap(t) * sign, 0))
        positive = prove(ctx, app(">", mean, 0), budget) if tangent else None
        if tangent is None or positive is None:
            return None
        known = [instantiate(tangent, {t.name: ratio}) for ratio in gaps]
        known += [fact("product-sign", x=w, y=g) for w, g in gaps.values()]
        needs = [*[app(">", ratio, 0) for ratio in gaps], *[app(">=", w, 0) for w, _ in gaps.values()], rest]
        return prove_all(ctx, goal.formula, needs, budget, *known)

    yield ProofMove(1, run, "Jensen")


def _for_positive(ctx: Context, t: Term, formula: Term) -> Theorem | None:
    positive = app(">", t, 0)
    inner = ctx.keep(("positive", t), partial(ctx.introducing, t, ZERO, None, positive))
    shown = prove(inner, formula, LIMITS.tangent_budget)
    return discharge(positive, shown) if shown else None
