"""The identities that the simplifier tries on an atom whose arguments are simple already."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from regretproof.logic.normal import Poly, expand, monomial_term, normal, poly_term
from regretproof.logic.terms import ONE, ZERO, Term, app, num, var, within
from regretproof.prover.kernel.rules import (
    Theorem,
    instantiate,
)
from regretproof.prover.search.algebra import (
    CHOICES,
    TOTALS,
    atoms,
    body_at,
    branches,
    common_factor,
    divided,
    exp_part,
    exponent,
    is_root,
    linear_in,
    literal,
    offset,
    replace,
    top_atoms,
)
from regretproof.prover.search.derived_rules import along_the_range, flipped, hence, replaced, right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.discrete import interpolated
from regretproof.prover.search.engine.tidying import cleared
from regretproof.prover.search.factoring import factorise
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact


def by_identity(ctx: Context, atom: Term) -> Theorem | None:
    """An equation between the atom and something simpler."""
    if ctx.session.shallow and atom.op not in (*CHOICES, "/"):
        return None
    match atom.op, atom.args:
        case "exp", (x,):
            return _exp(ctx, x)
        case "log", (x,):
            return _log(ctx, x)
        case "^", (x, y):
            return _root(ctx, x, y) if is_root(atom) else _power(ctx, x, y)
        case "/", (_, x) if is_root(x):
            return _rationalised(ctx, x)
        case "max" | "if", _:
            return _resolved(ctx, atom)
        case "factorial", (x,) if x.integer:
            return ctx.use("factorial", k=x)
        case "argmax", _ if atom.first is atom.last:
            only = ctx.use("argmax-range", **about(atom))
            return hence(app("=", atom, atom.first), only) if only else None
        case "sum", _ if atom.body is ONE:
            return ctx.use("sum-count", a=atom.first, b=atom.last)
        case "sum", _:
            return _without_exception(ctx, atom)
    return None


def shortened(ctx: Context, binder: Term) -> Theorem | None:
    """A sum or product without its last term, if it is short or runs past the others in sight."""
    if binder.op not in TOTALS:
        return None
    spare = literal(binder.last - binder.first + 1)
    if spare is None:
        if ctx.allows(app("<", binder.last, binder.first)) and (
            empty := ctx.use(f"{binder.op}-empty", **about(binder))
        ):
            return empty
        base, shift = offset(binder.last)
        spare = shift - ctx.shortest.get(base, 0) if base.free else Fraction(0)
    elif spare <= 0:
        return ctx.use(f"{binder.op}-empty", **about(binder))
    if 0 < spare <= LIMITS.unrolled_terms:
        return ctx.use(f"{binder.op}-step", **about(binder))
    return None


def around(total: Term, place: Term) -> list[Theorem]:
    """The facts that part a sum into the terms before a place in its range, the term there, and those after."""
    up_to = about(total) | {"b": place}
    return [
        fact("sum-split", **about(total), k=place),
        fact("sum-step", **up_to),
        fact("sum-empty", **up_to | {"b": place - 1}),
    ]


def _without_exception(ctx: Context, total: Term) -> Theorem | None:
    """A sum with `X if j = k else Y` in its terms is the sum with Y throughout, corrected at k."""
    for choice in atoms(total.body):
        if choice.op != "if":
            continue
        condition, usual = choice.args[0], choice.args[2]
        if condition.op == "not":
            condition, usual = condition.args[0], choice.args[1]
        line = linear_in(condition.args[0], total.index) if condition.op == "=" else None
        place = normal(-line[1] / line[0]) if line else None
        if place is None or not place.integer or not (inside := ctx.holds(within(place, *total.ends))):
            continue
        regular = total.with_body(replace(total.body, choice, usual))
        excess = total.with_body(total.body - regular.body)
        others = [
            app("sum", total.index, *ends, excess.body) for ends in ((total.first, place - 1), (place + 1, total.last))
        ]
        nothing = [ctx.simplify(other) for other in others]
        if all(right(step) is ZERO for step in nothing):
            return hence(app("=", total, regular + body_at(excess, place)), inside, *nothing, *around(excess, place))
    return None


def _exp(ctx: Context, x: Term) -> Theorem | None:
    """exp(k*log(u)) = u^k, for a small number k."""
    ((factors, power),) = expand(x).items()
    if [(atom.op, k) for atom, k in factors] != [("log", 1)]:
        return None
    ((logarithm, _),) = factors
    base = logarithm.args[0]
    if power.denominator > LIMITS.root_degree or abs(power.numerator) > LIMITS.exp_log_power:
        return None
    if abs(power) > LIMITS.exp_log_power_of_sum and len(expand(base)) > 1:
        return None
    step = ctx.use("power-exp", x=base, y=power)
    return flipped(step) if step else None


def _splits(ctx: Context, x: Term, strict: bool) -> Iterator[tuple[Term, Term]]:
    """Ways to write x as a product of two parts, the first of them not negative."""
    poly = expand(x)
    common = common_factor(poly)
    if len(poly) == 1 and common:
        (size,) = map(abs, poly.values())
        if size != 1:
            yield num(size), normal(x / size)
    for atom, power in common:
        part = ((atom, power if atom.op == "exp" or not strict else 1),)
        sign = 1 if atom.op == "exp" else ctx.sign(monomial_term(part), strict)
        rest = poly_term({divided(factors, part): c * sign for factors, c in poly.items()})
        if sign and rest is not ONE:
            yield normal(monomial_term(part) * sign), rest
    if not common and _may_factor(poly):
        yield from _factored_splits(ctx, x, strict)


def _may_factor(poly: Poly) -> bool:
    """A sum of two first powers does not."""
    if len(poly) != 2:
        return len(poly) > 2
    return any(len(factors) > 1 or factors[0][1] > 1 for factors in poly if factors)


def _factored_splits(ctx: Context, x: Term, strict: bool) -> Iterator[tuple[Term, Term]]:
    lead, found = factorise(x)
    if [power for _, power in found] == [1]:
        return
    for factor, power in found:
        others = math.prod((other**k for other, k in found if other is not factor), start=num(lead))
        taken = power if len(found) > 1 else 1
        if sign := ctx.sign(factor, strict):
            yield normal((factor * sign) ** taken), normal(others * factor ** (power - taken) * sign**taken)


def _log(ctx: Context, x: Term) -> Theorem | None:
    poly = expand(x)
    if len(poly) == 1 and (factors := next(iter(poly))):
        if x is monomial_term(exp_part(factors)):
            return fact("log-exp", x=exponent(factors))
        atom, _ = factors[0]
        if atom.op == "/" and x in (atom, normal(-atom)):
            return ctx.use("log-inverse", x=atom.args[1] * poly[factors])
        if x is atom and atom.op == "^":
            return ctx.use("log-power", x=atom.args[0], y=atom.args[1])
        if x is atom and atom.op == "prod":
            step = ctx.use("prod-exp", **about(atom))
            return replaced(app("log", step.claim.args[0]), [step]) if step else None
    if len(poly) > 2:
        size, ((factor, power), *others) = factorise(x)
        if power > 1 and not others and size > 0 and (sign := ctx.sign(factor)) and sign**power > 0:
            return _log_of_expanded_power(ctx, x, size, factor, sign, power)
    for a, b in _splits(ctx, x, strict=True):
        if split := ctx.use("log-product", x=a, y=b):
            return split
    lead = _leading_coefficient(poly)
    if lead != 1 and x.free and not top_atoms(x, "/"):
        return ctx.use("log-product", x=lead, y=normal(x / lead))
    return _log_of_quotient(ctx, x)


def _leading_coefficient(poly: Poly) -> Fraction:
    """The size of one coefficient, chosen alike for every multiple of the polynomial."""
    if not poly:
        return Fraction(1)
    return abs(poly[max(poly, key=lambda factors: (bool(factors), monomial_term(factors).key))])


def _log_of_expanded_power(
    ctx: Context, x: Term, size: Fraction, factor: Term, sign: int, power: int
) -> Theorem | None:
    """The logarithm of x, which is `size * factor^power` multiplied out."""
    whole = ctx.use("log-power", x=factor * sign, y=power)
    scaled = ctx.use("log-product", x=size, y=factor**power)
    if not whole or not scaled:
        return None
    return hence(app("=", app("log", x), right(whole) + app("log", size)), whole, scaled)


def _log_of_quotient(ctx: Context, x: Term) -> Theorem | None:
    """log(1 + 1/n) = log(n + 1) - log(n)."""
    if len(expand(x)) <= 1:
        return None
    for inverse in top_atoms(x, "/"):
        if found := cleared(ctx, x, inverse):
            multiplier, product = found
            split = ctx.use("log-product", x=multiplier, y=x)
            if split is None:
                return None
            logs = replaced(app("log", multiplier * x), [product])
            return hence(app("=", app("log", x), right(logs) - app("log", multiplier)), split, logs)
    return None


def _root(ctx: Context, x: Term, y: Term) -> Theorem | None:
    compound = len(expand(x)) == 1 or top_atoms(x, "/")
    if compound and ctx.holds(app(">", x, 0)) and ctx.simple(app("log", x)).op != "log":
        return ctx.use("power-exp", x=x, y=y)
    for a, b in _splits(ctx, x, strict=False):
        if step := ctx.use("power-product", x=a, z=b, y=y):
            return step
    if x.op == "^" and x.args[1].integer and x.args[1].op == "num":
        base, power = x.args
        if y.value == Fraction(1, 2) and power.value % 2 == 0:
            return fact("root-of-square", x=base ** (power.value / 2))
        step = ctx.use("power-power", x=base, y=power, z=y)
        return step if y.value * power.value >= 1 else None
    return None


def _power(ctx: Context, x: Term, y: Term) -> Theorem | None:
    if x is ZERO:
        return ctx.use("power-zero", y=y)
    if step := ctx.use("power-exp", x=x, y=y):
        return step
    if vanishes := ctx.holds(app("=", x, 0)):
        return replaced(x**y, [vanishes])
    if y.integer and y.free and 0 < offset(y)[1] <= LIMITS.unrolled_terms:
        return ctx.use("power-step", x=x, k=y)
    if (half := normal(y / 2)).integer and half.free and not ctx.holds(app(">=", x, 0)):
        return ctx.detach(instantiate(_even_power(), {"x": x, "k": half}))
    return None


@cache
def _even_power() -> Theorem:
    """For k >= 0, x^(2k) = abs(x)^(2k)."""
    x, k, m = var("x"), var("k", integer=True), var("m", integer=True)
    size = app("abs", x)
    claim = app("forall", m, 0, k, app("=", x ** (m * 2), size ** (m * 2)))
    known = [fact("abs-square", x=x)]
    for u in (x, size):
        known += [fact("power-step", x=u, k=m * 2 + more) for more in (1, 2)]
        known.append(fact("product-zero", x=u, y=u ** (m * 2 + 1) - u * u ** (m * 2)))
    known.append(fact("product-zero", x=x**2, y=x ** (m * 2) - size ** (m * 2)))
    known.append(fact("product-zero", x=size ** (m * 2), y=size**2 - x**2))
    return hence(app("implies", app(">=", k, 0), body_at(claim, k)), along_the_range(claim, [], known))


def _rationalised(ctx: Context, root: Term) -> Theorem | None:
    """1/sqrt(x) = sqrt(x)/x, so that x/sqrt(x) and sqrt(x) have one form."""
    x, y = root.args
    degree = y.value.denominator
    whole, inverse = ctx.use("power-power", x=x, y=y, z=degree), ctx.use("inverse", x=x)
    if not whole or not inverse:
        return None
    unique = fact("inverse-unique", x=root, y=root ** (degree - 1) / x)
    return hence(right(unique), unique, replaced(whole.claim.args[0] * (ONE / x), [whole]), inverse)


def _resolved(ctx: Context, atom: Term) -> Theorem | None:
    """The value of a `max` or an `if`, if the context settles it or it depends on a name with two values."""
    for condition, value in branches(atom):
        if known := ctx.holds(condition):
            return hence(app("=", atom, value), known)
    if atom.op != "max":
        return None
    for inner in atoms(atom):
        if step := interpolated(ctx, atom, inner):
            simple = ctx.simple(right(step))
            if simple.size <= LIMITS.interpolation_growth * atom.size and not top_atoms(simple, "max"):
                return step
    return None
