"""Rewriting toward one form for equal terms, with the help of the signs that the context knows."""

from __future__ import annotations

from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING

from regretproof.logic.normal import Monomial, expand, factor_term, monomial_term, normal, poly_term
from regretproof.logic.terms import BINDERS, FORMULAS, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem, rewrite, same, termwise
from regretproof.prover.search import identities
from regretproof.prover.search.algebra import (
    body_at,
    cofactor,
    common_factor,
    divided,
    exp_part,
    exponent,
    fixes_a_sum,
    is_root,
    is_shifted,
    quotient,
    top_atoms,
)
from regretproof.prover.search.toolkit import about, fact, hence, replaced, right, then

if TYPE_CHECKING:
    from regretproof.prover.search.context import Context


def simplify(ctx: Context, term: Term) -> Theorem:
    """That the term or formula equals its simplest form."""
    start = same(term)
    step = ctx.remember(("simplify", right(start)), lambda: _step(ctx, right(start)), None)
    return then(start, step) if step else start


def _changes(ctx: Context, terms: list[Term] | tuple[Term, ...]) -> list[Theorem]:
    return [step for step in map(ctx.simplify, terms) if right(step) is not step.claim.args[0]]


def _step(ctx: Context, term: Term) -> Theorem | None:
    """For a normal term, a proof that it equals a simpler one, which is then simplified in turn."""
    if term.op in ("num", "true", "false"):
        return None
    ctx.session.tick()
    poly = {} if term.op in FORMULAS else expand(term)
    parts = list(dict.fromkeys(factor_term(a, k) if a.op == "exp" else a for factors in poly for a, k in factors))
    if term.op in FORMULAS or parts == [term]:
        step = _inside(ctx, term) or (None if term.op in FORMULAS else identities.rewritten(ctx, term))
    else:
        steps = _changes(ctx, parts)
        step = replaced(term, steps) if steps else _cancel(ctx, term) or _divide(ctx, term) or _telescope(ctx, term)
    if step is None or normal(right(step)) is term:
        return None
    return then(then(same(term), step), ctx.simplify(right(step)))


def _inside(ctx: Context, term: Term) -> Theorem | None:
    steps = _changes(ctx, term.args[1:3] if term.op in BINDERS else term.args)
    if steps and (term.op not in BINDERS or all(right(step).integer for step in steps)):
        return replaced(term, steps)
    if term.op not in BINDERS:
        return None
    if cut := identities.shortened(ctx, term):
        return cut
    bodies = ctx.for_each(term.args[1], term.args[2], lambda inner, index: inner.simplify(body_at(term, index)))
    if bodies is None or normal(bodies.claim.args[3].args[0]) is bodies.claim.args[3].args[1]:
        return None
    return termwise(term.op, bodies)


def _cancel(ctx: Context, term: Term) -> Theorem | None:
    shape, steps = ZERO, []
    for factors, coefficient in expand(term).items():
        step = _cancellation(ctx, factors)
        if step:
            steps.append(step)
            (part,) = expand(step.claim.args[0])
            shape += monomial_term(divided(factors, part), coefficient) * step.claim.args[0]
        else:
            shape += monomial_term(factors, coefficient)
    return rewrite(same(term), shape, steps) if steps else None


def _divide(ctx: Context, term: Term) -> Theorem | None:
    """Cancel a denominator that is a sum, as in a/(a + b) + b/(a + b)."""
    for atom in top_atoms(term):
        if atom.op == "/" and len(expand(atom.args[1])) > 1:
            whole = quotient(cofactor(term, ((atom, 1),)), atom.args[1])
            rest = normal(term - whole * atom.args[1] * atom)
            if len(expand(rest)) + len(expand(whole)) < len(expand(term)) and (
                unit := ctx.use("inverse", x=atom.args[1])
            ):
                return rewrite(same(term), rest + whole * unit.claim.args[0], [unit])
    return None


def _telescope(ctx: Context, term: Term) -> Theorem | None:
    """Write the sum of f(j+1) by the sum of f(j), if the term has both."""
    for a, b in permutations([atom for atom in top_atoms(term) if atom.op == "sum"][:12], 2):
        if is_shifted(a, b) and (link := ctx.use("sum-telescope", **about(a))):
            return replaced(term, [hence(app("=", b, a + right(link)), link)])
    return None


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
        elif power >= 2 and atom.op == "max" and len(atom.args) == 2 and normal(atom.args[0] + atom.args[1]) is ZERO:
            step = fact("abs-square", x=atom.args[0])
        elif power >= 2 and atom.op != "exp":
            step = identities.interpolated(ctx, atom**2, atom)
        if step:
            return step
    return None


def tidy(ctx: Context, formula: Term) -> Theorem:
    """That the formula is equivalent to its simplest form, without the denominators and factors of known sign."""
    equivalence = ctx.simplify(formula)
    while right(equivalence).op in (">=", ">", "=") and (step := _rescale(ctx, right(equivalence))):
        equivalence = then(then(equivalence, step), ctx.simplify(right(step)))
    return equivalence


def tidied(ctx: Context, theorem: Theorem) -> Theorem:
    """The fact in its tidy form, without the alternatives that the context rules out."""
    if fixes_a_sum(theorem.claim):
        return theorem  # its own equation would erase it, and it still says much about the terms of that sum
    if theorem.claim.op == "or" and not all(option.op == "=" for option in theorem.claim.args):
        denials = {option: ctx.holds(app("not", option)) for option in theorem.claim.args if option.op != "forall"}
        if any(denials.values()):
            left = normal(app("or", *[option for option in theorem.claim.args if not denials.get(option)]))
            theorem = hence(left, theorem, *filter(None, denials.values()))
    equivalence = tidy(ctx, theorem.claim)
    return theorem if right(equivalence) is theorem.claim else hence(right(equivalence), theorem, equivalence)


def _rescale(ctx: Context, formula: Term) -> Theorem | None:
    term = formula.args[0]
    for atom in sorted(top_atoms(term), key=lambda atom: -atom.size):
        if atom.op == "/" and (found := identities.cleared(ctx, term, atom)):
            multiplier, product = found
            if scale := ctx.use("scale", x=multiplier, y=term):
                return hence(app("=", formula, app(formula.op, right(product), 0)), scale, product)
    poly = expand(term)
    for atom, power in common_factor(poly):
        if (len(poly) > 1 or len(next(iter(poly))) > 1) and (sign := 1 if atom.op == "exp" else ctx.sign(atom)):
            unit = Fraction(sign) ** int(power) if sign < 0 else Fraction(1)
            rest = poly_term({divided(factors, ((atom, power),)): c * unit for factors, c in poly.items()})
            if scale := ctx.use("scale", x=factor_term(atom, power) * unit, y=rest):
                return hence(app("=", formula, app(formula.op, rest, 0)), scale)
    return None
