"""The main move: replace an atom of the goal by a bound on it."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations

from regretproof.logic.normal import Monomial, expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    PLAIN,
    alone,
    atoms,
    body_at,
    degree,
    exp_parts,
    exponent,
    is_square_root,
    relation,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.comparisons import swapped
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.bounds import Bound, all_pivots, already_proved
from regretproof.prover.search.support.elimination import eliminations
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint
from regretproof.prover.search.support.neighbours import direct_bounds, neighbours
from regretproof.prover.search.support.sum_signs import term_by_term

# The increasing functions, with the standard fact that says so; and an argument that is always worth comparing with.
_ORDER = {"exp": "exp-order", "log": "log-order", "sqrt": "root-order", "floor": "floor-order"}
_LANDMARKS = {"exp": [ZERO], "log": [ONE]}


def by_direct_bounds(goal: Goal) -> Iterator[ProofMove]:
    """By a fact, a tangent, a closed form or a lemma."""
    return eliminations(goal, direct_bounds(goal.ctx, goal.term, every_fact=False))


def by_inner_bounds(goal: Goal) -> Iterator[ProofMove]:
    """By a bound on what is inside the atom: the argument of an increasing function, or the terms of a sum."""
    ctx, term = goal.ctx, goal.term
    kinds = (_by_monotonicity, _maxima_above_means, _in_sums, _long_products, _between_high_powers)
    return eliminations(goal, (bound for kind in kinds for bound in kind(ctx, term)))


def _increasing_parts(term: Term) -> Iterator[tuple[str, Term, Monomial]]:
    """Each increasing function in the term: its name, its argument, and the part of the term that it is."""
    for part in exp_parts(term):
        if part:
            yield "exp", exponent(part), part
    for atom in top_atoms(term):
        if atom.op in ("log", "floor"):
            yield atom.op, atom.args[0], alone(atom)
        elif is_square_root(atom):
            yield "sqrt", atom.args[0], alone(atom)


def _by_monotonicity(ctx: Context, term: Term) -> Iterator[Bound]:
    """Compare each increasing function's argument with the others in the term, and with what bounds it."""
    parts = list(_increasing_parts(term))
    varying = [(function, u, pivot) for function, u, pivot in parts if u.free]
    for function, u, pivot in varying[: LIMITS.monotone_arguments]:
        others = [v for other, v, _ in parts if other == function]
        if top_atoms(u, "/"):  # x*y/(x + y) is below x
            others += [name for name in top_atoms(u) if name.op == "var" and not name.integer]
        for v in dict.fromkeys([*others, *_LANDMARKS.get(function, []), *neighbours(ctx, u)]):
            if v is u:
                continue
            for low, high in ((u, v), (v, u)):
                if all(map(ctx.allows, [app("<=", low, high), *_domain(function, low)])):
                    gap = normal(app(function, high) - app(function, low))
                    yield Bound(gap, partial(_prove_increase, ctx, function, low, high), "monotonicity", (pivot,))


def _domain(function: str, x: Term) -> list[Term]:
    return [relation(x, strict=function == "log")] if function in ("log", "sqrt") else []


def _prove_increase(ctx: Context, function: str, low: Term, high: Term, strict: bool, budget: float) -> Theorem | None:
    if strict and function == "floor":
        return None
    goal = relation(app(function, high) - app(function, low), strict)
    needs = [relation(high - low, strict), *_domain(function, low)]
    return prove_all(ctx, goal, needs, budget, fact(_ORDER[function], x=low, y=high))


def _between_high_powers(ctx: Context, term: Term) -> Iterator[Bound]:
    """The solver fails on high degrees, but the sign of one monomial and the order of two are easy."""
    monomials = [monomial_term(factors) for factors in expand(term)]
    high = [m for m in monomials if degree(relation(m, strict=False)) > LIMITS.solver_degree]
    if not high or len(monomials) > LIMITS.compared_monomials or not all(atom.op in PLAIN for atom in atoms(term)):
        return
    for a, b in combinations([*monomials, ZERO], 2):
        for gap in (normal(a - b), normal(b - a)) if a in high or b in high else ():
            if len(expand(gap)) < len(monomials) and ctx.allows(relation(gap, strict=False)):
                pivots = tuple(next(iter(expand(m))) for m in (a, b) if m in high)
                yield Bound(gap, partial(_prove_sign, ctx, gap), "monotonicity", pivots)


def _long_products(ctx: Context, term: Term) -> Iterator[Bound]:
    """A product of more names than the solver can take is no larger than the product of their greatest sizes."""
    for factors, c in expand(term).items():
        names = [atom for atom, power in factors if atom.op in PLAIN for _ in range(int(power))]
        if len(factors) <= LIMITS.solver_degree or any(atom.op not in PLAIN for atom, _ in factors):
            continue
        needs, known, so_far, most = [], [], ONE, Fraction(1)
        for x in names:
            low, high = numeric_endpoint(ctx, x, LOWER), numeric_endpoint(ctx, x, UPPER)
            if low is None or high is None:
                return
            size = max(-low, high)
            needs += [app("<=", x * sign, size) for sign in (1, -1)]
            known += [fact("product-sign", x=so_far * a + most, y=x * b + size) for a in (1, -1) for b in (1, -1)]
            so_far, most = normal(so_far * x), most * size
        gap = normal(so_far * (1 if c > 0 else -1) + most)
        yield Bound(gap, partial(_prove_from_sizes, ctx, gap, needs, known), "monotonicity", (factors,))


def _prove_from_sizes(
    ctx: Context, gap: Term, needs: list[Term], known: list[Theorem], strict: bool, budget: float
) -> Theorem | None:
    return None if strict else prove_all(ctx, relation(gap, strict=False), needs, budget, *known)


def _prove_sign(ctx: Context, term: Term, strict: bool, budget: float) -> Theorem | None:
    return prove(ctx, relation(term, strict), budget)


def _maxima_above_means(ctx: Context, term: Term) -> Iterator[Bound]:
    """A maximum is at least the mean. That is of use where the sum has a closed form."""
    maximisers = [atom for atom in atoms(term) if atom.op == "argmax"]
    for best in maximisers[: LIMITS.bounded_maxima]:
        _, index = ctx.open(*best.ends)
        total = app("sum", index, *best.ends, body_at(best, best) - body_at(best, index))
        simple = ctx.simplify(total)
        if not top_atoms(right(simple), "sum"):
            prove = partial(_prove_simplified_sum, ctx, total, simple)
            yield Bound(right(simple), prove, "termwise", all_pivots(right(simple)))


def _prove_simplified_sum(ctx: Context, total: Term, simple: Theorem, strict: bool, budget: float) -> Theorem | None:
    shown = term_by_term(ctx, total, strict, budget)
    return hence(relation(right(simple), strict), shown, simple) if shown else None


def _in_sums(ctx: Context, term: Term) -> Iterator[Bound]:
    """Bound a sum by bounding its terms, or turn a double sum round."""
    sums = top_atoms(term, "sum")
    for atom in sums[: LIMITS.bounded_sums]:
        inner, index = ctx.open(*atom.ends)
        body, pivots = normal(body_at(atom, index)), (alone(atom),)
        peers = [normal(body_at(peer, index)) for peer in sums if peer is not atom and peer.ends == atom.ends]
        for other in dict.fromkeys(peers + neighbours(inner, body)):
            for gap in (body - other, other - body):
                if inner.allows(relation(gap, strict=False)):
                    total = app("sum", index, *atom.ends, gap)
                    yield Bound(normal(total), partial(term_by_term, ctx, total), "termwise", pivots)
        if swap := swapped(atom):
            for gap in (atom - right(swap), right(swap) - atom):
                yield Bound(normal(gap), already_proved(swap), "swap", pivots)
