"""What the standard facts say about one atom. The solver sees an atom as a bare unknown, and knows only this."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import TRUE, Term, app, subterms, within
from regretproof.prover.kernel.rules import Theorem, apply, instantiate, on_box
from regretproof.prover.search.algebra import (
    CHOICES,
    COMPARISONS,
    PLAIN,
    atoms,
    body_at,
    is_ground,
    is_root,
    no_term_is_negative,
    relation,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, normal_parts, right
from regretproof.prover.search.engine.assumptions import knowing
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.instances import related
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact, power_size


def about_atom(ctx: Context, atom: Term) -> list[Theorem]:
    """The sign of the atom, and what defines it."""
    if atom.op in PLAIN or atom.op in CHOICES:
        return []
    home = ctx.home(atom)

    def find() -> list[Theorem]:
        return [part for known in _about_atom(home, atom) if known for part in normal_parts(known)]

    return home.memo.answer(("about", atom), find, [])


def _about_atom(ctx: Context, atom: Term) -> Iterator[Theorem | None]:
    if not atom.free:
        yield from _enclosure(ctx, atom)
    match atom.op, atom.args:
        case "/", (_, x):
            yield _detached_if_possible(ctx, fact("inverse", x=x))
            yield fact("inverse-sign", x=x)
        case "^", (x, y):
            yield _detached_if_possible(ctx, fact("power-sign", x=x, y=y))
            if is_root(atom):
                yield _detached_if_possible(ctx, fact("power-power", x=x, y=y, z=y.value.denominator))
            elif y.integer and y.free and not ctx.holds(app(">=", x, 0)):
                yield from _size_of_power(ctx, x, y)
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


def _detached_if_possible(ctx: Context, implication: Theorem) -> Theorem:
    return ctx.detach(implication) or implication


def _size_of_power(ctx: Context, x: Term, k: Term) -> Iterator[Theorem]:
    if either := ctx.detach(instantiate(power_size(), {"x": x, "k": k})):
        simple = ctx.simplify(app("abs", x) ** k)
        options = [app("=", x**k, right(simple) * sign) for sign in (1, -1)]
        yield hence(app("or", *options), either, simple)
        yield _detached_if_possible(ctx, fact("power-sign", x=app("abs", x), y=k))


def _enclosure(ctx: Context, constant: Term) -> Iterator[Theorem]:
    """A fraction just below the constant and one just above, by ball arithmetic."""
    values = ctx.samples.values(constant)
    if len(values) and math.isfinite(values[0]) and values[0]:
        unit = Fraction(10) ** (math.floor(math.log10(abs(values[0]))) - LIMITS.enclosure_digits)
        middle = round(Fraction(values[0]) / unit)
        for gap in (constant - (middle - 1) * unit, -constant + (middle + 1) * unit):
            if sign := on_box(gap, {}, 1):
                yield apply(sign)


def _sum_sign(ctx: Context, atom: Term, sign: int) -> Theorem | None:
    signed = atom.with_body(atom.body * sign)
    each = ctx.holds(no_term_is_negative(signed))
    if each is None:
        return None
    if ctx.allows(relation(signed, strict=True)):
        for inner, place in likely_positive(ctx, signed):
            if term := inner.holds(relation(body_at(signed, place), strict=True)):
                return sum_positive(inner, signed, each, place, term)
    return apply(fact("sum-sign", **about(signed)), each)


def positive_sums(ctx: Context, ends: tuple[Term, Term], near: Term) -> list[Term]:
    """Sums over the range that are known to be positive, such as the total of a distribution."""
    terms = [known.claim.args[0] for known in related(ctx, near) if known.claim.op in COMPARISONS]
    sums = dict.fromkeys(atom for term in terms for atom in top_atoms(term, "sum"))
    return [atom for atom in sums if atom.ends == ends and ctx.holds(app(">", atom, 0))]


def likely_positive(ctx: Context, total: Term) -> Iterator[tuple[Context, Term]]:
    """Indices at which a term of the sum may be positive: the first, or where a positive weight is largest."""
    if ctx.holds(app("<=", *total.ends)):
        yield ctx, total.first
    if ctx.session.nesting > 1:
        return
    for weights in positive_sums(ctx, total.ends, total):
        if weights is not normal(total) and (witness := ctx.use("sum-witness", **about(weights))):
            there = ctx.keep(("witness", weights), partial(knowing, ctx, [witness]))
            yield there, normal(app("argmax", *weights.args))


def sum_positive(ctx: Context, total: Term, each: Theorem, place: Term, term: Theorem) -> Theorem | None:
    """A sum is positive if `each` term is at least zero, and the `term` at one place is more."""
    inside = ctx.holds(within(place, *total.ends))
    if inside is None:
        return None
    member = apply(fact("sum-member", **about(total), k=place), each, inside)
    return hence(relation(total, strict=True), member, term)


def member_bounds(ctx: Context, terms: Sequence[Term], seen: Collection[Term]) -> list[Theorem]:
    """That a maximum is at least each entry, and a sum of terms of one sign at least each term."""
    return [known for atom in _with_members_in_sight(ctx, terms, seen) if (known := _member_bound(ctx, atom))]


def _with_members_in_sight(ctx: Context, terms: Sequence[Term], seen: Collection[Term]) -> list[Term]:
    """The maximisers in the terms, and the sums that have one of their terms among the atoms seen."""
    sequences = {atom.name for atom in seen if atom.op == "at"}
    claims = [known.claim for known in ctx.facts if not sequences.isdisjoint(known.claim.free)]
    maximisers = [part for part in subterms(*terms) if part.op == "argmax" and is_ground(part)]
    maximisers += [atom for claim in claims for atom in atoms(claim) if atom.op == "argmax" and sequences & atom.free]
    for part in subterms(*seen):
        if part.op == "at" and any(index.op == "argmax" for index in part.args):
            sequences.add(part.name)
    fixed = [rule.left for rule in ctx.rewrite_rules if rule.theorem.claim.op == "="]
    sums = [
        atom
        for atom in dict.fromkeys([*seen, *fixed])
        if atom.op == "sum" and (sequences & atom.free or (atom in seen and _is_conditional(atom)))
    ]
    return [*dict.fromkeys(maximisers), *sums]


def _is_conditional(total: Term) -> bool:
    return any(atom.op == "if" for atom in atoms(total.body))


def _member_bound(ctx: Context, atom: Term) -> Theorem | None:
    home = ctx.home(atom)

    def find() -> Theorem | None:
        if atom.op == "sum" and not home.holds(no_term_is_negative(atom)):
            return None
        name = "sum-member" if atom.op == "sum" else "argmax-bound"
        found = home.for_each(*atom.ends, lambda inner, k: inner.use(name, **about(atom), k=k))
        return found if found and not home.session.shallow and normal(found.claim) is not TRUE else None

    return home.memo.answer(("member", atom), find, None)
