"""Inequalities that bound an atom of a term: facts, tangents, monotone functions, sums taken term by term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, permutations

from regretproof.logic.normal import Monomial, expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem, apply
from regretproof.prover.search import algebra, arithmetic, facts, recurrences
from regretproof.prover.search.algebra import body_at, cofactor, exp_parts, exponent, relation, top_atoms
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import prove, prove_all
from regretproof.prover.search.toolkit import about, fact, hence, right
from regretproof.prover.search.universals import choices, indices_in

MAX_NEIGHBOURS = 8

_ORDER = {"exp": "exp-order", "log": "log-order", "sqrt": "root-order", "floor": "floor-order"}


@dataclass(frozen=True)
class Bound:
    """A normal term that is likely to be at least zero, and the way to prove it."""

    term: Term
    prove: Callable[[bool, float], Theorem | None]  # given whether it must be strict, and a budget
    name: str
    pivots: tuple[Monomial, ...]  # what it can remove from a goal
    vanishes: Theorem | None = None  # that the term is 0, so that a multiple of either sign may be taken


def _known(theorem: Theorem, strict: bool, _budget: float) -> Theorem | None:
    return None if strict and theorem.claim.op != ">" else theorem


def _pivots(term: Term) -> tuple[Monomial, ...]:
    single = [(factor,) for factors in expand(term) for factor in factors if factor[0].op != "exp"]
    return tuple(pivot for pivot in dict.fromkeys([*single, *exp_parts(term)]) if any(atom.free for atom, _ in pivot))


def _stated(known: Theorem, name: str) -> Iterator[Bound]:
    if known.claim.op in (">=", ">", "="):
        side = known.claim.args[0]
        yield Bound(side, partial(_known, known), name, _pivots(side), known if known.claim.op == "=" else None)


def from_facts(ctx: Context, term: Term, plain: bool) -> Iterator[Bound]:
    """The facts about the term's atoms. Unless `plain`, without those that z3 can use as well as we can."""
    *_, near = arithmetic.gather(ctx, relation(term, strict=False), rounds=1)
    for known in [*near, *filter(None, [facts.in_logs(ctx, known) for known in near])]:
        if known.claim.op not in (">=", ">", "="):
            continue
        side = known.claim.args[0]
        sign_only = len(expand(side)) == 1 and top_atoms(side)[0].op != "sum"
        if plain or not (sign_only or all(atom.op in algebra.PLAIN for atom in algebra.atoms(side))):
            yield from _stated(known, "fact")


def _exp_tangent(ctx: Context, u: Term, v: Term, strict: bool, budget: float) -> Theorem | None:
    gap = app("exp", u - v) - 1 - (u - v)
    known = fact("exp-tangent", x=u - v), fact("exp-scale", x=v, y=gap)
    return prove_all(ctx, relation(app("exp", v) * gap, strict), [app("!=", u, v)] * strict, budget, *known)


def _exp_above_tangent(ctx: Context, u: Term, v: Term, pivots: tuple[Monomial, ...]) -> Bound:
    gap = app("exp", u) - app("exp", v) * (ONE + u - v)
    return Bound(normal(gap), partial(_exp_tangent, ctx, u, v), "tangent", pivots)


def _log_tangent(ctx: Context, x: Term, y: Term, strict: bool, budget: float) -> Theorem | None:
    known = ctx.use("log-secant", x=x, y=y)
    goal = relation(x / y - 1 - app("log", x) + app("log", y), strict)
    return known and prove_all(ctx, goal, [app("!=", x, y)] * strict, budget, known)


def tangents(ctx: Context, term: Term) -> Iterator[Bound]:
    """Tangents to exp and log, at the points that the term itself suggests."""
    for top, foot in permutations(list(dict.fromkeys([*exp_parts(term), ()]))[:5], 2):
        u, v = exponent(top), exponent(foot)
        if normal(u - v).free:
            yield _exp_above_tangent(ctx, u, v, tuple(filter(None, (top, foot))))
    for top in [
        part for part in exp_parts(term) if any(atom.op == "log" and atom.free for atom in top_atoms(exponent(part)))
    ]:
        # A power such as a^p, against a product of the bases in sight.
        bases = {atom.args[0] for atom in algebra.atoms(term) if atom.op == "log"}
        products = [
            tuple(f for f in factors if f[0] in bases) for factors in expand(term) if not algebra.exp_part(factors)
        ]
        for v in [app("log", monomial_term(factors)) for factors in dict.fromkeys(products) if factors][:2]:
            yield _exp_above_tangent(ctx, exponent(top), v, (top,))
    logs = [atom for atom in top_atoms(term) if atom.op == "log"]
    for atom in [atom for atom in logs if atom.free]:
        (u,), pivot = atom.args, ((atom, 1),)
        points = [ONE, *[other.args[0] for other in logs], *[monomial_term(*item) for item in expand(u).items()][:3]]
        slope = cofactor(term, next(iter(expand(u)))) if len(expand(u)) == 1 else ZERO
        level = normal(-cofactor(term, pivot) / slope)  # where the term would be least, if that were all of it
        if slope is not ZERO and u.free.isdisjoint(level.free):
            points += [level, normal(level * 2)]
        for v in dict.fromkeys(points):
            for x, y in ((u, v), (v, u)) if v is not u and ctx.allows(app(">", v, 0)) else ():
                gap = x / y - 1 - app("log", x) + app("log", y)
                yield Bound(normal(gap), partial(_log_tangent, ctx, x, y), "tangent", (pivot,))


def means(ctx: Context, term: Term) -> Iterator[Bound]:
    """Two logarithms of equal weight are at most twice the logarithm of the mean."""
    logs = [atom for atom in top_atoms(term) if atom.op == "log" and atom.free][:5]
    for a, b in combinations(logs, 2):
        if cofactor(term, ((a, 1),)) is cofactor(term, ((b, 1),)) and (
            known := ctx.use("log-mean", x=a.args[0], y=b.args[0])
        ):
            yield Bound(normal(right(known) - a - b), partial(_known, known), "concavity", (((a, 1),),))


def _domain(kind: str, x: Term) -> list[Term]:
    return [relation(x, strict=kind == "log")] * (kind in ("log", "sqrt"))


def _increases(ctx: Context, kind: str, low: Term, high: Term, strict: bool, budget: float) -> Theorem | None:
    if strict and kind == "floor":
        return None
    goal, needs = (
        relation(app(kind, high) - app(kind, low), strict),
        [relation(high - low, strict), *_domain(kind, low)],
    )
    return prove_all(ctx, goal, needs, budget, fact(_ORDER[kind], x=low, y=high))


def monotone(ctx: Context, term: Term) -> Iterator[Bound]:
    """Compare each increasing function's argument with the others in the term, and with what bounds it."""
    uses = [("exp", exponent(part), part) for part in exp_parts(term) if part]
    for atom in top_atoms(term):
        if atom.op in ("log", "floor") or (algebra.is_root(atom) and atom.args[1].value.denominator == 2):
            uses.append(("sqrt" if atom.op == "^" else atom.op, atom.args[0], ((atom, 1),)))
    for kind, u, pivot in [use for use in uses if use[1].free][:6]:
        others = [v for other, v, _ in uses if other == kind] + {"exp": [ZERO], "log": [ONE]}.get(kind, [])
        for v in dict.fromkeys(others + neighbours(ctx, u)):
            for low, high in ((u, v), (v, u)) if u is not v else ():
                if all(map(ctx.allows, [app("<=", low, high), *_domain(kind, low)])):
                    gap = normal(app(kind, high) - app(kind, low))
                    yield Bound(gap, partial(_increases, ctx, kind, low, high), "monotonicity", (pivot,))


def term_by_term(ctx: Context, total: Term, strict: bool, budget: float) -> Theorem | None:
    """Prove that a sum is at least zero, or more. Its index must be the one that `ctx.open` gives."""
    _, first, last, body = total.args
    each = ctx.for_each(first, last, lambda inner, _: prove(inner, relation(body, strict=False), budget))
    if each is None or not strict:
        return each and apply(fact("sum-sign", **about(total)), each)
    for there, place in facts.likely_positive(ctx, total):
        if term := prove(there, relation(body_at(total, place), strict=True), budget):
            return facts.sum_positive(there, total, each, place, term)
    return None


def _simplified(ctx: Context, total: Term, simple: Theorem, strict: bool, budget: float) -> Theorem | None:
    shown = term_by_term(ctx, total, strict, budget)
    return shown and hence(relation(right(simple), strict), shown, simple)


def lifted(ctx: Context, term: Term) -> Iterator[Bound]:
    """Bound a sum by bounding its terms, or turn a double sum round."""
    for best in [atom for atom in algebra.atoms(term) if atom.op == "argmax"][:2]:  # a maximum is at least the mean
        index = ctx.open(*best.args[1:3])[1]
        total = app("sum", index, *best.args[1:3], body_at(best, best) - body_at(best, index))
        simple = ctx.simplify(total)
        if not any(atom.op == "sum" for atom in top_atoms(right(simple))):
            yield Bound(right(simple), partial(_simplified, ctx, total, simple), "termwise", _pivots(right(simple)))
    sums = [atom for atom in top_atoms(term) if atom.op == "sum"]
    for atom in sums[:4]:
        _, first, last, _ = atom.args
        inner, index = ctx.open(first, last)
        body, pivots = normal(body_at(atom, index)), (((atom, 1),),)
        peers = [normal(body_at(peer, index)) for peer in sums if peer is not atom and peer.args[1:3] == (first, last)]
        for other in dict.fromkeys(peers + neighbours(inner, body)):
            for gap in (body - other, other - body):
                if inner.allows(relation(gap, strict=False)):
                    total = app("sum", index, first, last, gap)
                    yield Bound(normal(total), partial(term_by_term, ctx, total), "termwise", pivots)
        if swap := facts.swapped(atom):
            for gap in (atom - right(swap), right(swap) - atom):
                yield Bound(normal(gap), partial(_known, swap), "swap", pivots)


def potentials(ctx: Context, term: Term) -> Iterator[Bound]:
    """A total weight that the rounds of a sum carry along ends at least as high as one expert's own weight."""
    indices = indices_in([term])
    for rounds in [atom for atom in top_atoms(term) if atom.op == "sum" and algebra.carries_a_total(atom)]:
        final = normal(body_at(rounds, rounds.args[2] + 1))
        for total in [atom.args[-1] for atom in top_atoms(final) if atom.op in ("/", "log")]:
            if total.op != "sum":
                continue
            for (expert,) in choices(app("forall", *total.range, relation(total.body, strict=False)), indices):
                member = ctx.use("sum-member", **about(total), k=expert)
                if known := member and facts.in_logs(ctx, hence(normal(member.claim), member), always=True):
                    yield from _stated(known, "potential")


def telescoped(ctx: Context, term: Term) -> Iterator[Bound]:
    for closed in recurrences.closed_forms(ctx, term):
        for known in filter(None, [closed, facts.in_logs(ctx, closed)]):
            yield from _stated(known, "telescoping")


def near(ctx: Context, term: Term, plain: bool) -> Iterator[Bound]:
    """The bounds that need no look inside an atom."""
    yield from from_facts(ctx, term, plain)
    yield from tangents(ctx, term)
    yield from means(ctx, term)
    yield from telescoped(ctx, term)
    for lemma in ctx.session.lemmas():
        yield from lemma.bounds(ctx, term)


def neighbours(ctx: Context, term: Term, by_tangents: bool = True) -> list[Term]:
    """The term with one of its atoms replaced by a bound on it."""

    def find() -> list[Term]:
        found = []
        for bound in near(ctx, term, plain=True):
            for pivot in bound.pivots if by_tangents or bound.name != "tangent" else ():
                mine, its = cofactor(term, pivot), cofactor(bound.term, pivot)
                other = term - mine / its * bound.term
                if (
                    mine is not ZERO
                    and len(expand(its)) == 1
                    and any(ctx.allows(app(op, term, other)) for op in ("<=", ">="))
                ):
                    found.append((bound.name != "lemma", bound.name == "tangent", ctx.simple(other)))
        ranked = sorted(dict.fromkeys(found), key=lambda item: (item[0], item[1], algebra.weight(item[2])))
        return [other for *_, other in ranked if other is not term][:MAX_NEIGHBOURS]

    return ctx.keep(("neighbours", term, by_tangents), find)
