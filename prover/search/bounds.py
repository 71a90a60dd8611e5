"""The main move: take a multiple of a known inequality from the goal, so that one of its atoms goes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from prover.kernel.normal import Monomial, content, expand, monomial_term, normal
from prover.kernel.rules import Theorem, apply
from prover.search import arithmetic, facts
from prover.search.algebra import (
    PLAIN,
    atoms,
    body_at,
    cofactor,
    exp_parts,
    exponent,
    is_root,
    relation,
    top_atoms,
    weight,
)
from prover.search.context import Context
from prover.search.goals import Goal, Move, prove, prove_all
from prover.search.toolkit import about, fact, hence, right
from prover.terms import ONE, ZERO, Term, app

MAX_MOVES = 10
MAX_NEIGHBOURS = 8

Prover = Callable[[bool, float], Theorem | None]  # given whether it must be strict, and a budget


@dataclass(frozen=True)
class Bound:
    """A normal term that is likely to be at least zero, and the way to prove it."""

    term: Term
    prove: Prover
    name: str
    pivots: tuple[Monomial, ...] = ()  # what it is meant to remove; by default any of its atoms


def from_fact(
    ctx: Context,
    term: Term,
    name: str,
    reason: Callable[[], list[Theorem | None]],
    *needs: Term,
    pivots: tuple[Monomial, ...] = (),
) -> Bound:
    """A bound that follows from a fact, once each term that it `needs` is shown to be at least zero."""

    def run(strict: bool, budget: float) -> Theorem | None:
        known = reason()
        parts = [relation(need, strict) if need.op != "!=" else need for need in needs if strict or need.op != "!="]
        return prove_all(ctx, relation(term, strict), parts, budget, *filter(None, known)) if all(known) else None

    return Bound(normal(term), run, name, pivots)


def _pivots(term: Term) -> list[Monomial]:
    factors = [(factor,) for monomial in expand(term) for factor in monomial if factor[0].op != "exp"]
    return [pivot for pivot in dict.fromkeys([*factors, *exp_parts(term)]) if any(atom.free for atom, _ in pivot)]


def known_bounds(ctx: Context, term: Term, plain: bool) -> Iterator[Bound]:
    """The facts about the term's atoms. Unless `plain`, without those that z3 can use as well as we can."""
    *_, near = arithmetic.gather(ctx, relation(term, strict=False), rounds=1)
    for known in [*near, *filter(None, [facts.in_logs(ctx, known) for known in near])]:
        if known.claim.op in (">=", ">", "=") and (plain or any(a.op not in PLAIN for a in atoms(known.claim))):
            side = known.claim.args[0]
            if len(expand(side)) == 1 and not plain and top_atoms(side)[0].op != "sum":
                continue
            for signed in (side, normal(-side))[: 1 + (known.claim.op == "=")]:
                weak = known.claim.op != ">"

                def run(strict: bool, _: float, known: Theorem = known, weak: bool = weak) -> Theorem | None:
                    return None if strict and weak else known

                yield Bound(signed, run, "fact")


def _tangents(ctx: Context, term: Term) -> Iterator[Bound]:
    """Tangents to exp and log, at the points that the term itself suggests."""
    parts = list(dict.fromkeys([*exp_parts(term), ()]))[:5]
    for top, foot in permutations(parts, 2):
        u, v = exponent(top), exponent(foot)
        if normal(u - v).free:
            gap, scale = app("exp", u - v) - 1 - (u - v), app("exp", v)

            def reason(u: Term = u, v: Term = v, gap: Term = gap, scale: Term = scale) -> list[Theorem | None]:
                return [fact("exp-tangent", x=u - v), ctx.use("scale", x=scale, y=gap)]

            yield from_fact(
                ctx, scale * gap, "tangent", reason, app("!=", u, v), pivots=tuple(filter(None, (top, foot)))
            )
    logs = [atom for atom in top_atoms(term) if atom.op == "log"]
    for atom in logs:
        if not atom.free:
            continue
        (u,), pivot = atom.args, ((atom, 1),)
        points = [ONE, *[other.args[0] for other in logs], *[monomial_term(*item) for item in expand(u).items()][:3]]
        if (
            len(expand(u)) == 1
            and (slope := cofactor(term, next(iter(expand(u))))) is not ZERO
            and u.free.isdisjoint(slope.free)
        ):
            level = normal(-cofactor(term, pivot) / slope)  # where the term is least, if that were all of it
            points += [level, normal(level * 2)] if u.free.isdisjoint(level.free) else []
        for v in dict.fromkeys(points):
            if v is not u and ctx.allows(app(">", v, 0)):
                for x, y in ((u, v), (v, u)):
                    gap = x / y - 1 - app("log", x) + app("log", y)
                    yield from_fact(
                        ctx,
                        gap,
                        "tangent",
                        lambda x=x, y=y: [ctx.use("log-secant", x=x, y=y)],
                        app("!=", x, y),
                        pivots=(pivot,),
                    )  # type: ignore[misc]


def _ordered(ctx: Context, kind: str, u: Term, v: Term, pivot: Monomial) -> Iterator[Bound]:
    """f(u) against f(v), for an increasing f, in whichever order the samples allow."""
    rule = {"exp": "exp-order", "log": "log-order", "sqrt": "root-order", "floor": "floor-order"}[kind]
    for low, high in ((u, v), (v, u)):
        inside = {"log": [app(">", low, 0)], "sqrt": [app(">=", low, 0)]}.get(kind, [])
        if u is not v and all(map(ctx.allows, [app("<=", low, high), *inside])):

            def run(
                strict: bool, budget: float, low: Term = low, high: Term = high, inside: list[Term] = inside
            ) -> Theorem | None:
                goal, parts = (
                    relation(app(kind, high) - app(kind, low), strict),
                    [relation(high - low, strict), *inside],
                )
                return (
                    None
                    if strict and kind == "floor"
                    else prove_all(ctx, goal, parts, budget, fact(rule, x=low, y=high))
                )

            yield Bound(normal(app(kind, high) - app(kind, low)), run, "monotonicity", (pivot,))


def _monotone(ctx: Context, term: Term, depth: int) -> Iterator[Bound]:
    """Compare each function's argument with the others in the term, and with what bounds it."""
    uses = [("exp", exponent(part), part) for part in exp_parts(term) if part]
    for atom in top_atoms(term):
        if atom.op in ("log", "floor") or (is_root(atom) and atom.args[1].value.denominator == 2):
            uses.append(("sqrt" if atom.op == "^" else atom.op, atom.args[0], ((atom, 1),)))
    for kind, u, pivot in uses[:6]:
        if u.free:
            others = [v for other, v, _ in uses if other == kind] + {"exp": [ZERO], "log": [ONE]}.get(kind, [])
            for v in dict.fromkeys(others + neighbours(ctx, u, depth - 1)):
                yield from _ordered(ctx, kind, u, v, pivot)


def summed(ctx: Context, first: Term, last: Term, body: Term) -> Prover:
    """Prove that a sum is at least zero term by term. The body is in the index that `ctx.open` gives."""
    inner, index = ctx.open(first, last)
    total = app("sum", index, first, last, body)

    def run(strict: bool, budget: float) -> Theorem | None:
        each = ctx.for_each(first, last, lambda *_: prove(inner, relation(body, strict=False), budget))
        if each is None or not strict:
            return each and apply(fact("sum-sign", **about(total)), each)
        for there, place in facts.likely_positive(ctx, total):
            if term := prove(there, relation(body_at(total, place), strict=True), budget):
                return facts.sum_positive(there, total, each, place, term)
        return None

    return run


def _lifted(ctx: Context, term: Term, depth: int) -> Iterator[Bound]:
    """Bound a sum by bounding its terms, or turn a double sum round."""
    sums = [atom for atom in top_atoms(term) if atom.op == "sum"]
    for atom in sums[:4]:
        _, first, last, _ = atom.args
        inner, index = ctx.open(first, last)
        body, pivots = normal(body_at(atom, index)), (((atom, 1),),)
        peers = [
            normal(body_at(other, index)) for other in sums if other is not atom and other.args[1:3] == (first, last)
        ]
        for other in dict.fromkeys(peers + neighbours(inner, body, depth - 1)):
            for gap in (body - other, other - body):
                if inner.allows(relation(gap, strict=False)):
                    yield Bound(
                        normal(app("sum", index, first, last, gap)), summed(ctx, first, last, gap), "termwise", pivots
                    )
        if swap := facts.swapped(atom):
            for gap in (atom - right(swap), right(swap) - atom):
                yield Bound(normal(gap), lambda strict, _, swap=swap: None if strict else swap, "swap", pivots)  # type: ignore[misc]


def bounds_on(ctx: Context, term: Term, depth: int, plain: bool = False) -> Iterator[Bound]:
    from prover.search.lemmas import lemma_bounds

    yield from known_bounds(ctx, term, plain)
    yield from _tangents(ctx, term)
    if depth > 0:
        yield from _monotone(ctx, term, depth)
        yield from _lifted(ctx, term, depth)
    yield from lemma_bounds(ctx, term)


def neighbours(ctx: Context, term: Term, depth: int) -> list[Term]:
    """The term with one of its atoms replaced by a bound on it."""

    def find() -> list[Term]:
        found = []
        for bound in bounds_on(ctx, term, depth, plain=True):
            for pivot in bound.pivots or _pivots(bound.term):
                mine, its = cofactor(term, pivot), cofactor(bound.term, pivot)
                if mine is not ZERO and len(expand(its)) == 1 and (bound.name != "tangent" or depth >= 0):
                    other = term - mine / its * bound.term
                    if ctx.allows(app("<=", term, other)) or ctx.allows(app(">=", term, other)):
                        found.append((bound.name != "lemma", bound.name == "tangent", ctx.simple(other)))
        ranked = sorted(dict.fromkeys(found), key=lambda item: (item[0], item[1], weight(item[2])))
        return [other for *_, other in ranked if other is not term][:MAX_NEIGHBOURS]

    return ctx.keep(("neighbours", term, depth), find)


def _multipliers(ctx: Context, mine: Term, its: Term) -> tuple[Term, Term] | None:
    """Positive a and non-negative b, as simple as may be, with `a * mine = b * its`."""
    (c, m, p), (d, n, q) = content(expand(mine)), content(expand(its))
    if p == q:
        mine, its = monomial_term(m, c), monomial_term(n, d)
    signs = np.sign(ctx.samples.values(its))
    sign = -1 if np.nansum(signs) < 0 else 1
    a, b = normal(its * sign), normal(mine * sign)
    return (a, b) if ctx.allows(app(">", a, 0)) and ctx.allows(app(">=", b, 0)) else None


def eliminations(goal: Goal, bounds: Iterator[Bound]) -> Iterator[Move]:
    ctx, term = goal.ctx, goal.term
    found: dict[Term, tuple[float, Move]] = {}
    for bound in bounds:
        ctx.session.tick()
        for pivot in bound.pivots or _pivots(bound.term):
            mine, its = cofactor(term, pivot), cofactor(bound.term, pivot)
            scales = _multipliers(ctx, mine, its) if mine is not ZERO and its is not ZERO else None
            rest = normal(scales[0] * term - scales[1] * bound.term) if scales else ZERO
            if scales and ctx.allows(relation(rest, strict=False)):
                simple = ctx.simple(rest)
                gain = weight(term) - weight(simple)
                cost = 1 if gain > (-1.5 if bound.name == "fact" else 0) or bound.name == "lemma" else 2
                if simple is not term:
                    found.setdefault(simple, (gain, Move(cost, _subtraction(goal, bound, *scales, rest), bound.name)))
    yield from (move for _, move in sorted(found.values(), key=lambda item: (item[1].cost, -item[0]))[:MAX_MOVES])


def _subtraction(goal: Goal, bound: Bound, a: Term, b: Term, rest: Term) -> Callable[[float], Theorem | None]:
    """Prove the goal from `a * goal = rest + b * bound`."""
    ctx = goal.ctx

    def run(budget: float) -> Theorem | None:
        for strict_bound in (False, True)[: 1 + goal.strict]:
            parts = [relation(rest, goal.strict and not strict_bound), relation(a, True), relation(b, strict_bound)]
            if not all(map(ctx.allows, [*parts, relation(bound.term, strict_bound)])):
                continue
            shown = prove_all(ctx, app("and", *parts), parts, budget)
            if shown and (known := bound.prove(strict_bound, budget)):
                product, scale = fact("product-sign", x=b, y=bound.term), fact("scale", x=a, y=goal.term)
                return hence(goal.formula, shown, known, product, scale)
        return None

    return run


def near_bounds(goal: Goal) -> Iterator[Move]:
    return eliminations(goal, bounds_on(goal.ctx, goal.term, depth=0))


def far_bounds(goal: Goal) -> Iterator[Move]:
    ctx, term = goal.ctx, goal.term
    return eliminations(goal, (bound for source in (_monotone, _lifted) for bound in source(ctx, term, 1)))
