"""exp lies above its tangents and log below them. The points of contact are those that a term itself suggests."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from regretproof.logic.normal import Monomial, expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    alone,
    atoms,
    coefficient,
    cofactor,
    exp_part,
    exp_parts,
    exponent,
    relation,
    top_atoms,
)
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.bounds import Bound


def tangents(ctx: Context, term: Term) -> Iterator[Bound]:
    yield from _between_exponentials(ctx, term)
    yield from _to_powers(ctx, term)
    yield from _to_logarithms(ctx, term)


def _between_exponentials(ctx: Context, term: Term) -> Iterator[Bound]:
    parts = list(dict.fromkeys([*exp_parts(term), ()]))
    for above, contact in permutations(parts[: LIMITS.tangent_exponentials], 2):
        u, v = exponent(above), exponent(contact)
        if normal(u - v).free:
            yield _exp_tangent(ctx, u, v, tuple(part for part in (above, contact) if part))


def _to_powers(ctx: Context, term: Term) -> Iterator[Bound]:
    """A power such as a^p, which is exp(p*log(a)), touches its tangent at a product of the bases in sight."""
    powers = [part for part in exp_parts(term) if any(log.free for log in top_atoms(exponent(part), "log"))]
    if not powers:
        return
    logged = [atom.args[0] for atom in atoms(term) if atom.op == "log"]
    bases = {normal(-u): u for u in logged} | {u: u for u in logged}  # x stands for the base -x too
    algebraic = [factors for factors in expand(term) if not exp_part(factors)]
    products = dict.fromkeys(tuple((atom, k) for atom, k in factors if atom in bases) for factors in algebraic)
    contacts = [
        app("log", monomial_term(tuple((bases[atom], k) for atom, k in factors))) for factors in products if factors
    ]
    for power in powers:
        for v in contacts[: LIMITS.tangent_products]:
            yield _exp_tangent(ctx, exponent(power), v, (power,))


def _to_logarithms(ctx: Context, term: Term) -> Iterator[Bound]:
    for log in top_atoms(term, "log"):
        if not log.free:
            continue
        (u,) = log.args
        for v in _contacts_of_log(term, log):
            if v is u or not ctx.allows(app(">", v, 0)):
                continue
            for x, y in ((u, v), (v, u)):
                gap = x / y - 1 - app("log", x) + app("log", y)
                yield Bound(normal(gap), partial(_prove_log_tangent, ctx, x, y, gap), "tangent", (alone(log),))


def _contacts_of_log(term: Term, log: Term) -> list[Term]:
    (u,) = log.args
    summands = [monomial_term(*item) for item in expand(u).items()]
    points = [ONE, *[other.args[0] for other in top_atoms(term, "log")], *summands[: LIMITS.tangent_monomials]]
    slope = cofactor(term, next(iter(expand(u)))) if len(summands) == 1 else ZERO
    if slope is not ZERO:
        level = normal(-coefficient(term, log) / slope)  # where the term would be least, if that were all of it
        if u.free.isdisjoint(level.free):
            points += [level, normal(level * 2)]
    return list(dict.fromkeys(points))


def _exp_tangent(ctx: Context, u: Term, v: Term, pivots: tuple[Monomial, ...]) -> Bound:
    """That exp(u) is above the tangent at v."""

    def prove(strict: bool, budget: float) -> Theorem | None:
        gap = app("exp", u - v) - 1 - (u - v)
        known = fact("exp-tangent", x=u - v), fact("exp-scale", x=v, y=gap)
        apart = [app("!=", u, v)] if strict else []
        return prove_all(ctx, relation(app("exp", v) * gap, strict), apart, budget, *known)

    return Bound(normal(app("exp", u) - app("exp", v) * (ONE + u - v)), prove, "tangent", pivots)


def _prove_log_tangent(ctx: Context, x: Term, y: Term, gap: Term, strict: bool, budget: float) -> Theorem | None:
    known = ctx.use("log-secant", x=x, y=y)
    apart = [app("!=", x, y)] if strict else []
    return prove_all(ctx, relation(gap, strict), apart, budget, known) if known else None
