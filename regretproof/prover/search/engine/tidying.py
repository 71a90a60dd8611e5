"""The tidy form of a formula: simplified, and without the denominators and common factors whose sign is known."""

from __future__ import annotations

from fractions import Fraction

from regretproof.logic.normal import expand, factor_term, monomial_term, normal, poly_term
from regretproof.logic.terms import ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem, rewrite, same
from regretproof.prover.search.algebra import COMPARISONS, common_factor, divided, top_atoms
from regretproof.prover.search.derived_rules import hence, right, then
from regretproof.prover.search.engine.context import Context


def tidy(ctx: Context, formula: Term) -> Theorem:
    """That the formula is equivalent to its tidy form."""
    equivalence = ctx.simplify(formula)
    while right(equivalence).op in COMPARISONS:
        step = _without_denominator(ctx, right(equivalence)) or _without_common_factor(ctx, right(equivalence))
        if step is None:
            break
        equivalence = then(then(equivalence, step), ctx.simplify(right(step)))
    return equivalence


def tidied(ctx: Context, theorem: Theorem) -> Theorem:
    """The fact in its tidy form, without the alternatives that the context rules out."""
    claim = theorem.claim
    if claim.op == "=" and [atom.op for atom in top_atoms(claim.args[0])] == ["sum"]:
        # Its own rewrite rule would erase `sum(p[j] for j in 1..N) = 1`, which still says much about the terms.
        return theorem
    if claim.op == "or" and not all(option.op == "=" for option in claim.args):
        denials = {option: ctx.holds(app("not", option)) for option in claim.args if option.op != "forall"}
        if any(denials.values()):
            left = normal(app("or", *[option for option in claim.args if not denials.get(option)]))
            theorem = hence(left, theorem, *filter(None, denials.values()))
    equivalence = tidy(ctx, theorem.claim)
    return theorem if right(equivalence) is theorem.claim else hence(right(equivalence), theorem, equivalence)


def cleared(ctx: Context, term: Term, inverse: Term) -> tuple[Term, Theorem] | None:
    """A positive multiplier that clears the denominator of `inverse`, and the equation for `multiplier * term`."""
    denominator = inverse.args[1]
    sign, unit = ctx.sign(denominator), ctx.use("inverse", x=denominator)
    if not sign or not unit:
        return None
    highest = max(int(dict(factors).get(inverse, 0)) for factors in expand(term))
    shape = ZERO
    for factors, c in expand(term).items():
        power = int(dict(factors).get(inverse, 0))
        rest = monomial_term(divided(factors, ((inverse, power),)), c * sign**highest)
        shape += rest * unit.claim.args[0] ** power * denominator ** (highest - power)
    multiplier = (denominator * sign) ** highest
    return multiplier, rewrite(same(multiplier * term), shape, [unit])


def _without_denominator(ctx: Context, formula: Term) -> Theorem | None:
    term = formula.args[0]
    for inverse in sorted(top_atoms(term, "/"), key=lambda atom: -atom.size):
        if found := cleared(ctx, term, inverse):
            multiplier, product = found
            if scale := ctx.use("scale", x=multiplier, y=term):
                return hence(app("=", formula, app(formula.op, right(product), 0)), scale, product)
    return None


def _without_common_factor(ctx: Context, formula: Term) -> Theorem | None:
    poly = expand(formula.args[0])
    if [len(factors) for factors in poly] == [1]:  # the sign of a lone atom is the whole question
        return None
    for atom, power in common_factor(poly):
        if sign := 1 if atom.op == "exp" else ctx.sign(atom):
            unit = Fraction(sign) ** int(power) if sign < 0 else Fraction(1)
            rest = poly_term({divided(factors, ((atom, power),)): c * unit for factors, c in poly.items()})
            if scale := ctx.use("scale", x=factor_term(atom, power) * unit, y=rest):
                return hence(app("=", formula, app(formula.op, rest, 0)), scale)
    return None
