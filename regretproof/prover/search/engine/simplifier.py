"""Conditional rewriting, from the leaves up, toward one form for equal terms."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import permutations

from regretproof.logic.normal import Monomial, expand, factor_term, monomial_term, normal
from regretproof.logic.terms import BINDERS, FORMULAS, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem, rewrite, same, termwise
from regretproof.prover.search.algebra import (
    body_at,
    coefficient,
    divided,
    exp_part,
    exponent,
    is_absolute_value,
    is_root,
    is_shifted,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, replaced, right, then
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.discrete import interpolated
from regretproof.prover.search.engine.identities import by_identity, shortened
from regretproof.prover.search.engine.rewrite_rules import by_rewrite_rule
from regretproof.prover.search.factoring import quotient
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact


def simplify(ctx: Context, term: Term) -> Theorem:
    """That the term or formula equals its simplest form."""
    start = same(term)
    step = ctx.memo.answer(("simplify", right(start)), lambda: _simplify(ctx, right(start)), None)
    return then(start, step) if step else start


def _simplify(ctx: Context, term: Term) -> Theorem | None:
    """For a normal term, a proof that it equals a simpler one, which is then simplified in turn."""
    if term.op in ("num", "true", "false"):
        return None
    ctx.session.tick()
    if term.op in FORMULAS:
        step = _inside(ctx, term)
    elif (parts := _parts(term)) == [term]:
        step = _inside(ctx, term) or by_rewrite_rule(ctx, term) or by_identity(ctx, term)
    elif steps := _changes(ctx, parts):
        step = replaced(term, steps)
    else:
        step = _cancel(ctx, term) or _divide(ctx, term) or _telescope(ctx, term)
    if step is None or normal(right(step)) is term:
        return None
    return then(then(same(term), step), ctx.simplify(right(step)))


def _parts(term: Term) -> list[Term]:
    """The atoms of a polynomial. An exponential keeps its power, which is part of its argument."""
    factors = [factor for monomial in expand(term) for factor in monomial]
    return list(dict.fromkeys(factor_term(atom, power) if atom.op == "exp" else atom for atom, power in factors))


def _changes(ctx: Context, terms: Iterable[Term]) -> list[Theorem]:
    return [step for step in map(ctx.simplify, terms) if right(step) is not step.claim.args[0]]


def _inside(ctx: Context, term: Term) -> Theorem | None:
    if term.op not in BINDERS:
        steps = _changes(ctx, term.args)
        return replaced(term, steps) if steps else None
    steps = _changes(ctx, term.ends)
    if steps and all(right(step).integer for step in steps):
        return replaced(term, steps)
    if cut := shortened(ctx, term):
        return cut
    bodies = ctx.for_each(*term.ends, lambda inner, index: inner.simplify(body_at(term, index)))
    if bodies is None:
        return None
    before, after = bodies.claim.body.args
    return None if normal(before) is after else termwise(term.op, bodies)


def _cancel(ctx: Context, term: Term) -> Theorem | None:
    shape, steps = ZERO, []
    for factors, c in expand(term).items():
        if step := _cancellation(ctx, factors):
            steps.append(step)
            (part,) = expand(step.claim.args[0])
            shape += monomial_term(divided(factors, part), c) * step.claim.args[0]
        else:
            shape += monomial_term(factors, c)
    return rewrite(same(term), shape, steps) if steps else None


def _cancellation(ctx: Context, factors: Monomial) -> Theorem | None:
    """An equation for a part of the monomial: x/x, the square of a root, the square of a sign."""
    powers = dict(factors)
    if len(part := exp_part(factors)) > 1 and (step := _divide(ctx, exponent(part))):
        return replaced(app("exp", exponent(part)), [step])
    for atom, power in factors:
        step = None
        if atom.op == "/" and atom.args[1] in powers:
            step = ctx.use("inverse", x=atom.args[1])
        elif is_root(atom) and power >= atom.args[1].value.denominator:
            step = ctx.use("power-power", x=atom.args[0], y=atom.args[1], z=atom.args[1].value.denominator)
        elif power >= 2 and is_absolute_value(atom):
            step = fact("abs-square", x=atom.args[0])
        elif power >= 2 and atom.op != "exp":
            step = interpolated(ctx, atom**2, atom)
        if step:
            return step
    return None


def _divide(ctx: Context, term: Term) -> Theorem | None:
    """Cancel a denominator that is a sum, as in a/(a + b) + b/(a + b)."""
    for inverse in top_atoms(term, "/"):
        denominator = inverse.args[1]
        if len(expand(denominator)) <= 1:
            continue
        whole = quotient(coefficient(term, inverse), denominator)
        rest = normal(term - whole * denominator * inverse)
        is_shorter = len(expand(rest)) + len(expand(whole)) < len(expand(term))
        if is_shorter and (unit := ctx.use("inverse", x=denominator)):
            return rewrite(same(term), rest + whole * unit.claim.args[0], [unit])
    return None


def _telescope(ctx: Context, term: Term) -> Theorem | None:
    """Write the sum of f(j+1) by the sum of f(j), if the term has both."""
    for a, b in permutations(top_atoms(term, "sum")[: LIMITS.telescoped_sums], 2):
        if is_shifted(a, b) and (link := ctx.use("sum-telescope", **about(a))):
            return replaced(term, [hence(app("=", b, a + right(link)), link)])
    return None
