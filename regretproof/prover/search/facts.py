"""What the table of facts says about the atoms of a goal."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from typing import TYPE_CHECKING

from regretproof.logic.normal import expand, monomial_term, normal, poly_term
from regretproof.logic.terms import FORMULAS, ONE, TRUE, ZERO, Lambda, Term, app, conjuncts, subterms
from regretproof.prover.kernel.rules import Theorem, apply, assume, discharge, on_box
from regretproof.prover.search.algebra import (
    atoms,
    body_at,
    common_factor,
    divided,
    divides,
    exp_part,
    exp_parts,
    exponent,
    is_ground,
    is_root,
    is_shifted,
    literal,
    relation,
    top_atoms,
)
from regretproof.prover.search.toolkit import about, fact, hence, replaced, right

if TYPE_CHECKING:
    from regretproof.prover.search.context import Context

MAX_COMPARED = 7
MAX_PRODUCTS = 40


def about_atom(ctx: Context, atom: Term) -> list[Theorem]:
    """The sign of the atom, and what defines it."""
    if atom.op in ("var", "at", "max", "if"):
        return []
    home = ctx.home(atom)

    def find() -> list[Theorem]:
        found = [known for known in _about_atom(home, atom) if known]
        return [hence(part, known) for known in found for part in conjuncts(normal(known.claim))]

    return home.remember(("about", atom), find, [])


def _about_atom(ctx: Context, atom: Term) -> Iterator[Theorem | None]:
    if not atom.free:
        yield from _enclosure(ctx, atom)
    match atom.op, atom.args:
        case "/", (_, x):
            yield ctx.use("inverse", x=x) or fact("inverse", x=x)
            yield fact("inverse-sign", x=x)
        case "^", (x, y):
            yield ctx.use("power-sign", x=x, y=y) or fact("power-sign", x=x, y=y)
            if is_root(atom):
                whole = fact("power-power", x=x, y=y, z=y.value.denominator)
                yield ctx.detach(whole) or whole
        case "log", (x,) if x.free:
            yield ctx.use("log-compare", x=x, y=1)
        case "exp", (x,) if x.free:
            yield fact("exp-compare", x=x, y=0)
        case "floor", (x,):
            yield fact("floor", x=x)
        case "argmax", _:
            yield ctx.use("argmax-range", **about(atom))
        case "prod", _:
            yield ctx.use("prod-exp", **about(atom)) or ctx.use("prod-sign", **about(atom))
        case "sum", _:
            yield _sum_sign(ctx, atom, 1) or _sum_sign(ctx, atom, -1)


def _enclosure(ctx: Context, constant: Term) -> Iterator[Theorem]:
    values = ctx.samples.values(constant)
    if len(values) and math.isfinite(values[0]) and values[0]:
        unit = Fraction(10) ** (math.floor(math.log10(abs(values[0]))) - 6)
        middle = round(Fraction(values[0]) / unit)
        for gap in (constant - (middle - 1) * unit, -constant + (middle + 1) * unit):
            if sign := on_box(gap, {}, 1):
                yield apply(sign)


def _sum_sign(ctx: Context, atom: Term, sign: int) -> Theorem | None:
    index, first, last, body = atom.args
    signed = app("sum", index, first, last, body * sign)
    each = ctx.holds(app("forall", index, first, last, relation(body * sign, strict=False)))
    if each is None:
        return None
    if ctx.allows(relation(signed, strict=True)):
        for inner, place in likely_positive(ctx, signed):
            if term := inner.holds(relation(body_at(signed, place), strict=True)):
                return sum_positive(inner, signed, each, place, term)
    return apply(fact("sum-sign", **about(signed)), each)


def likely_positive(ctx: Context, total: Term) -> Iterator[tuple[Context, Term]]:
    """Indices at which a term of the sum may be positive: the first, or where a positive weight is largest."""
    _, first, last, _ = total.args
    if ctx.holds(app("<=", first, last)):
        yield ctx, first
    for weights in ctx.positive_sums(first, last, total) if ctx.session.nesting <= 1 else ():
        if weights is not normal(total) and (witness := ctx.use("sum-witness", **about(weights))):
            yield ctx.keep(("witness", weights), partial(ctx.knowing, [witness])), normal(app("argmax", *weights.args))


def sum_positive(ctx: Context, total: Term, each: Theorem, place: Term, term: Theorem) -> Theorem | None:
    """A sum is positive if `each` term is at least zero, and the `term` at one place is more."""
    member = fact("sum-member", **about(total), k=place)
    inside = ctx.holds(app("and", app("<=", total.args[1], place), app("<=", place, total.args[2])))
    return inside and hence(relation(total, strict=True), apply(member, each, inside), term)


def with_universals(ctx: Context, terms: Sequence[Term], seen: Collection[Term]) -> list[Term]:
    """The maximisers in the terms, and the sums that have one of their terms in sight."""
    entries = {atom.name for atom in seen if atom.op == "at"}
    claims = [known.claim for known in ctx.facts if not entries.isdisjoint(known.claim.free)]
    maximisers = [part for part in subterms(*terms) if part.op == "argmax" and is_ground(part)]
    maximisers += [atom for claim in claims for atom in atoms(claim) if atom.op == "argmax" and entries & atom.free]
    entries |= {p.name for p in subterms(*seen) if p.op == "at" and any(a.op == "argmax" for a in p.args)}
    totals = [
        equation.left for equation in ctx.equations if equation.left.op == "sum" and equation.theorem.claim.op == "="
    ]
    sums = [atom for atom in dict.fromkeys([*seen, *totals]) if atom.op == "sum"]
    return list(dict.fromkeys(maximisers)) + [
        atom
        for atom in sums
        if entries & atom.free or (atom in seen and any(a.op == "if" for a in atoms(atom.args[3])))
    ]


def universals_of(ctx: Context, atom: Term) -> list[Theorem]:
    """That a maximum is at least each entry, and a sum of terms of one sign at least each term."""
    home = ctx.home(atom)
    index, first, last, body = atom.args

    def find() -> list[Theorem]:
        if atom.op == "argmax":
            found = home.for_each(first, last, lambda inner, k: inner.use("argmax-bound", **about(atom), k=k))
        elif home.holds(app("forall", index, first, last, relation(body, strict=False))):
            found = home.for_each(first, last, lambda inner, k: inner.use("sum-member", **about(atom), k=k))
        else:
            found = None
        return [found] if found and not home.session.shallow and normal(found.claim) is not TRUE else []

    return home.remember(("universals", atom), find, [])


def exponents(claims: Sequence[Term]) -> list[Term]:
    """Each u for which exp(u) is a factor of a term of the claims."""
    found = [part.args[0] for part in subterms(*claims) if part.op in (">=", ">", "=") and is_ground(part)]
    found += [
        arg for claim in claims for atom in atoms(claim) if atom.op in ("log", "/", "^", "max") for arg in atom.args
    ]
    return list(
        dict.fromkeys(exponent(part) for side in found if side.op not in FORMULAS for part in exp_parts(side) if part)
    )


def sides(term: Term) -> tuple[Term, Term]:
    """The A and B in `term = A - B`: a monomial and a product if there are such, else by the signs of the terms."""
    poly = expand(term)
    for factors, c in poly.items():
        others = {other: d for other, d in poly.items() if other != factors}
        if len(others) > 1 and common_factor(others):
            return (
                (monomial_term(factors, c), normal(-poly_term(others)))
                if c > 0
                else (poly_term(others), monomial_term(factors, -c))
            )
    left = poly_term({factors: c for factors, c in poly.items() if c > 0})
    return left, normal(left - term)


def in_logs(ctx: Context, known: Theorem, always: bool = False) -> Theorem | None:
    """A fact about exponentials, or `always` any fact, with the logarithm of each side taken."""

    ctx = ctx.home(known.claim)

    def find() -> Theorem | None:
        a, b = sides(known.claim.args[0])
        order = ctx.use("log-compare", x=a, y=b)
        simple = ctx.simplify(app(known.claim.op, app("log", a), app("log", b))) if order else None
        return order and simple and hence(right(simple), known, order, simple)

    if known.claim.op not in (">=", ">", "=") or not (always or any(exp_parts(known.claim.args[0]))):
        return None
    return ctx.remember(("in logs", known.claim), find, None)


def comparisons(ctx: Context, goal: Term, premises: Sequence[Theorem]) -> list[Theorem]:
    """The order among the exponentials, among the logarithms and among the sums of a goal and its premises."""
    claims = [goal, *[premise.claim for premise in premises]]
    unknowns = list(dict.fromkeys(atom for claim in claims for atom in atoms(claim)))
    powers = [u for u in exponents(claims) if u.free][:MAX_COMPARED]
    logs = [atom.args[0] for atom in unknowns if atom.op == "log"][:MAX_COMPARED]
    found: list[Theorem | None] = [fact("exp-compare", x=u, y=v) for u, v in combinations([*powers, ZERO], 2)]
    found += [ctx.use("log-compare", x=u, y=v) for u, v in combinations(logs, 2) if u.free or v.free]
    entries = [atom for atom in unknowns if atom.op == "at"][: 3 * MAX_COMPARED]
    found += [_same_entry(a, b) for a, b in combinations(entries, 2) if a.name == b.name and _may_meet(a, b)]
    found += [in_logs(ctx, known) for known in premises] if logs else []
    for a, b in combinations([atom for atom in unknowns if atom.op == "sum"][: 2 * MAX_COMPARED], 2):
        found += [*linked_sums(ctx, a, b), *linked_sums(ctx, b, a)]
    return [known for known in found if known]


def products(goal: Term, premises: Sequence[Theorem]) -> list[Theorem]:
    """Products of a fact with a simple bound, where they give a term of the goal that no fact has."""
    known = [premise.claim for premise in premises if premise.claim.op in (">=", ">", "=")]
    if goal.op not in (">=", ">", "="):
        return []
    missing = set(expand(goal.args[0])).difference(*[expand(claim.args[0]) for claim in known], [()])
    scales = [claim.args[0] for claim in known if claim.op != "=" and len(top_atoms(claim.args[0])) == 1]
    found = []
    for claim in known:
        side = claim.args[0]
        ratios = dict.fromkeys(
            divided(m, f) for m in expand(goal.args[0]) if m in missing for f in expand(side) if f and divides(f, m)
        )
        for ratio in ratios:
            if claim.op == "=":
                found.append(fact("product-zero", x=monomial_term(ratio), y=side))
            elif ratio == exp_part(ratio):
                found.append(fact("exp-scale", x=exponent(ratio), y=side))
            else:
                found += [fact("product-sign", x=scale, y=side) for scale in scales if ratio in expand(scale)]
    return found[:MAX_PRODUCTS]


def _may_meet(a: Term, b: Term) -> bool:
    return all(not literal(i - k) for i, k in zip(a.args, b.args, strict=True))


def _same_entry(a: Term, b: Term) -> Theorem:
    """Equal indices give equal entries."""
    indices = [app("=", i, k) for i, k in zip(a.args, b.args, strict=True) if i is not k]
    return reduce(lambda theorem, equal: discharge(equal, theorem), indices, replaced(a, list(map(assume, indices))))


def linked_sums(ctx: Context, a: Term, b: Term) -> Iterator[Theorem]:
    """Equations between sums that differ by a shift of the index, by their ranges or by the order of summing."""
    index, first, last, body = a.args
    link = None
    if is_shifted(a, b):
        link = ctx.use("sum-telescope", **about(a))
    elif normal(body_at(b, index)) is body and (first is b.args[1] or last is b.args[2]):
        link = ctx.use("sum-split", **about(a), k=b.args[2] if first is b.args[1] else b.args[1] - 1)
    elif (swap := swapped(a)) and normal(right(swap)) is b:
        link = swap
    if link:
        simple = ctx.simplify(link.claim)
        yield hence(right(simple), link, simple)


def swapped(atom: Term) -> Theorem | None:
    """The double sum in the other order."""
    index, first, last, body = atom.args
    for inner in top_atoms(body):
        if inner.op == "sum" and index.name not in inner.args[1].free | inner.args[2].free:
            (factors,) = expand(body)
            if dict(factors)[inner] == 1 and literal(body) is None:
                rest = [factor if factor[0] is not inner else (ONE, 1) for factor in factors]
                entry = Lambda((index, inner.args[0]), monomial_term(tuple(rest)) * inner.args[3])
                return fact("sum-swap", f=entry, a=first, b=last, c=inner.args[1], d=inner.args[2])
    return None
