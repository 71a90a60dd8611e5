"""The tidy form of a formula: simplified, and without the denominators and common factors whose sign is known."""

from __future__ import annotations

from fractions import Fraction

from regretproof.logic.normal import expand, factor_term, monomial_term, normal, poly_term
from regretproof.logic.terms import FALSE, TRUE, ZERO, Term, app, conjunction
from regretproof.prover.kernel.rules import Theorem, deduce, rewrite, same
from regretproof.prover.search.algebra import COMPARISONS, common_factor, divided, replace, top_atoms
from regretproof.prover.search.derived_rules import hence, right, then
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.standard_facts import fact


def tidy(ctx: Context, formula: Term) -> Theorem:
    """That the formula is equivalent to its tidy form."""
    equivalence = ctx.simplify(formula)
    while right(equivalence).op in COMPARISONS:
        now = right(equivalence)
        step = _as_its_condition(now) or _without_denominator(ctx, now)
        step = step or _without_common_factor(ctx, now) or _with_lower_power(now)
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
    if right(equivalence) is theorem.claim:
        return theorem
    signs = _signs_divided_by(ctx, theorem.claim)
    return hence(conjunction([right(equivalence), *[sign.claim for sign in signs]]), theorem, equivalence, *signs)


def _signs_divided_by(ctx: Context, claim: Term) -> list[Theorem]:
    """The signs of a fact's factors and denominators may follow from that very fact, and must not go with it."""
    simple = ctx.simple(claim)
    if simple.op not in COMPARISONS:
        return []
    divisors = [atom for atom, _ in common_factor(expand(simple.args[0])) if atom.op not in ("exp", "/")]
    divisors += [inverse.args[1] for inverse in top_atoms(simple.args[0], "/")]
    signs = [ctx.holds(normal(app(">", u * sign, 0))) for u in divisors if u.free and (sign := ctx.sign(u))]
    return [sign for sign in signs if sign and not any(sign.claim is known.claim is not claim for known in ctx.facts)]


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


def _as_its_condition(formula: Term) -> Theorem | None:
    """`(1 if c else 0) = 1` says c, and `(1 if c else 0) < 1` denies it."""
    unknowns = top_atoms(formula.args[0])
    if len(unknowns) != 1 or unknowns[0].op != "if":
        return None
    condition, *values = unknowns[0].args
    if_so, if_not = (normal(replace(formula, unknowns[0], value)) for value in values)
    if {if_so, if_not} != {TRUE, FALSE}:
        return None
    return deduce(app("=", formula, normal(condition if if_so is TRUE else app("not", condition))), [])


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


def _with_lower_power(formula: Term) -> Theorem | None:
    """Whatever the sign of x, a factor x^7 counts as x, and x^8 as x^2."""
    poly = expand(formula.args[0])
    for atom, power in common_factor(poly):
        if power > 2 and atom.op != "exp":
            spare = range(2, int(power), 2)
            rests = [poly_term({divided(factors, ((atom, k + 1),)): c for factors, c in poly.items()}) for k in spare]
            steps = [fact("cube-sign", x=atom, y=rest) for rest in rests]
            return hence(app("=", formula, app(formula.op, atom * rests[-1], 0)), *steps)
    return None
