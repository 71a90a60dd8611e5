"""The identities that the simplifier tries on an atom whose arguments are simple already."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from regretproof.logic.normal import expand, monomial_term, normal, poly_term
from regretproof.logic.terms import ONE, ZERO, Term, app, num
from regretproof.prover.kernel.rules import Theorem, assume, deduce, discharge, rewrite, same
from regretproof.prover.search.algebra import (
    PLAIN,
    atoms,
    common_factor,
    divided,
    exp_part,
    exponent,
    factorise,
    is_root,
    linear_in,
    literal,
    offset,
    replace,
    top_atoms,
)
from regretproof.prover.search.toolkit import about, fact, flipped, hence, replaced, right

if TYPE_CHECKING:
    from regretproof.prover.search.context import Context

MAX_WRITTEN_OUT = 12


def rewritten(ctx: Context, atom: Term) -> Theorem | None:
    for equation in ctx.equations:
        if step := equation.applied(ctx, atom):
            return step
    if ctx.session.shallow and atom.op not in ("max", "if", "/"):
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
        case "argmax", (_, first, last, _) if first is last:
            only = ctx.use("argmax-range", **about(atom))
            return only and hence(app("=", atom, first), only)
        case "sum", (_, first, last, body) if body is ONE:
            return ctx.use("sum-count", a=first, b=last)
    return None


def shortened(ctx: Context, binder: Term) -> Theorem | None:
    """A sum or product without its last term, if it is short or runs past the others in sight."""
    if binder.op not in ("sum", "prod"):
        return None
    _, first, last, _ = binder.args
    length, (base, shift) = literal(last - first + 1), offset(last)
    if length is not None and length <= 0:
        return ctx.use(f"{binder.op}-empty", **about(binder))
    overhang = shift - ctx.shortest.get(base, 0) if base.free else 0
    if 0 < (overhang if length is None else length) <= MAX_WRITTEN_OUT:
        return ctx.use(f"{binder.op}-step", **about(binder))
    return None


def _exp(ctx: Context, x: Term) -> Theorem | None:
    ((factors, power),) = expand(x).items()
    if len(factors) != 1 or factors[0][0].op != "log" or factors[0][1] != 1:
        return None
    base = factors[0][0].args[0]
    if power.denominator > 6 or abs(power.numerator) > 24 or (abs(power) > 4 and len(expand(base)) > 1):
        return None
    step = ctx.use("power-exp", x=base, y=power)
    return step and flipped(step)


def _splits(ctx: Context, x: Term, strict: bool) -> Iterator[tuple[Term, Term]]:
    """Ways to write x as a product of two parts, the first of them not negative."""
    poly = expand(x)
    common = common_factor(poly)
    if len(poly) == 1 and abs(size := next(iter(poly.values()))) != 1 and common:
        yield num(abs(size)), normal(x / abs(size))
    for atom, power in common:
        part = ((atom, power if atom.op == "exp" or not strict else 1),)
        sign = 1 if atom.op == "exp" else ctx.sign(monomial_term(part), strict)
        rest = poly_term({divided(factors, part): c * sign for factors, c in poly.items()})
        if sign and rest is not ONE:
            yield normal(monomial_term(part) * sign), rest
    if not common and len(poly) > 1 and (len(poly) > 2 or any(len(m) > 1 or m[0][1] > 1 for m in poly if m)):
        lead, found = factorise(x)
        for place, (factor, power) in enumerate(found if len(found) > 1 or found[0][1] > 1 else ()):
            others = math.prod((f**k for f, k in found[:place] + found[place + 1 :]), start=num(lead))
            taken = power if len(found) > 1 else 1
            if sign := ctx.sign(factor, strict):
                yield normal((factor * sign) ** taken), normal(others * factor ** (power - taken) * sign**taken)


def _log(ctx: Context, x: Term) -> Theorem | None:
    poly = expand(x)
    if len(poly) == 1 and (factors := next(iter(poly))):
        if x is monomial_term(exp_part(factors)):
            return fact("log-exp", x=exponent(factors))
        atom = factors[0][0]
        if atom.op == "/" and x in (atom, normal(-atom)):
            return ctx.use("log-inverse", x=atom.args[1] * poly[factors])
        if x is atom and atom.op == "^":
            return ctx.use("log-power", x=atom.args[0], y=atom.args[1])
        if x is atom and atom.op == "prod":
            step = ctx.use("prod-exp", **about(atom))
            return step and replaced(app("log", step.claim.args[0]), [step])
    if len(poly) > 2:
        size, ((factor, power), *others) = factorise(x)
        if power > 1 and not others and size > 0 and (sign := ctx.sign(factor)) and sign**power > 0:
            whole = ctx.use("log-power", x=factor * sign, y=power)
            scaled = ctx.use("log-product", x=size, y=factor**power)
            return whole and scaled and hence(app("=", app("log", x), right(whole) + app("log", size)), whole, scaled)
    split = next(filter(None, (ctx.use("log-product", x=a, y=b) for a, b in _splits(ctx, x, strict=True))), None)
    lead = abs(poly[max(poly, key=lambda factors: (len(factors) > 0, monomial_term(factors).key))]) if poly else 1
    if not split and lead != 1 and x.free and all(atom.op != "/" for atom in top_atoms(x)):
        return ctx.use("log-product", x=lead, y=normal(x / lead))
    return split or _log_of_quotient(ctx, x)


def _log_of_quotient(ctx: Context, x: Term) -> Theorem | None:
    """log(1 + 1/n) = log(n + 1) - log(n)."""
    for atom in top_atoms(x) if len(expand(x)) > 1 else ():
        if atom.op == "/" and (found := cleared(ctx, x, atom)):
            multiplier, product = found
            split = ctx.use("log-product", x=multiplier, y=x)
            logs = replaced(app("log", multiplier * x), [product])
            return split and hence(app("=", app("log", x), right(logs) - app("log", multiplier)), split, logs)
    return None


def cleared(ctx: Context, term: Term, inverse: Term) -> tuple[Term, Theorem] | None:
    """A positive multiplier that clears the denominator of `inverse`, and the equation for `multiplier * term`."""
    q = inverse.args[1]
    sign, unit = ctx.sign(q), ctx.use("inverse", x=q)
    if not sign or not unit:
        return None
    degree, shape = max(int(dict(factors).get(inverse, 0)) for factors in expand(term)), ZERO
    for factors, c in expand(term).items():
        power = int(dict(factors).get(inverse, 0))
        rest = monomial_term(divided(factors, ((inverse, power),)), c * sign**degree)
        shape += rest * unit.claim.args[0] ** power * q ** (degree - power)
    multiplier = (q * sign) ** degree
    return multiplier, rewrite(same(multiplier * term), shape, [unit])


def _root(ctx: Context, x: Term, y: Term) -> Theorem | None:
    compound = len(expand(x)) == 1 or any(atom.op == "/" for atom in top_atoms(x))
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
        return step if step and y.value * power.value >= 1 else None
    return None


def _power(ctx: Context, x: Term, y: Term) -> Theorem | None:
    if x is ZERO:
        return ctx.use("power-zero", y=y)
    step = ctx.use("power-exp", x=x, y=y)
    if not step and (vanishes := ctx.holds(app("=", x, 0))):
        return replaced(x**y, [vanishes])
    if not step and y.integer and y.free and 0 < offset(y)[1] <= MAX_WRITTEN_OUT:
        return ctx.use("power-step", x=x, k=y)
    return step


def _rationalised(ctx: Context, root: Term) -> Theorem | None:
    """1/sqrt(x) = sqrt(x)/x, so that x/sqrt(x) and sqrt(x) have one form."""
    x, y = root.args
    degree = y.value.denominator
    whole, inverse = ctx.use("power-power", x=x, y=y, z=degree), ctx.use("inverse", x=x)
    if not whole or not inverse:
        return None
    unique = fact("inverse-unique", x=root, y=root ** (degree - 1) / x)
    return hence(unique.claim.args[1], unique, replaced(whole.claim.args[0] * (ONE / x), [whole]), inverse)


def _resolved(ctx: Context, atom: Term) -> Theorem | None:
    for condition, value in branches(atom):
        if known := ctx.holds(condition):
            return hence(app("=", atom, value), known)
    for inner in atoms(atom) if atom.op == "max" else ():
        step = interpolated(ctx, atom, inner)
        simple = ctx.simple(right(step)) if step else atom
        if simple.size <= 4 * atom.size and all(a.op != "max" for a in top_atoms(simple)):
            return step
    return None


def branches(atom: Term) -> list[tuple[Term, Term]]:
    """The conditions under which a `max` or an `if` takes each of its values."""
    if atom.op == "if":
        return [(atom.args[0], atom.args[1]), (app("not", atom.args[0]), atom.args[2])]
    return [(app("and", *[app(">=", a, b) for b in atom.args if b is not a]), a) for a in atom.args]


def values_of(ctx: Context, atom: Term) -> tuple[Theorem, list[Term]] | None:
    """The fact that the atom is one of a few numbers, and those numbers."""

    def find() -> tuple[Theorem, list[Term]] | None:
        choosing = [u for u in ctx.universals if atom.name in u.claim.free and _has_choice(u.claim)]
        for known in [*ctx.facts, *ctx.instances(atom, choosing)]:
            options = known.claim.args if known.claim.op == "or" else ()
            lines = [linear_in(option.args[0], atom) if option.op == "=" else None for option in options]
            values = [normal(-line[1] / line[0]) for line in lines if line]
            if options and len(values) == len(options) and all(value.op == "num" for value in values):
                return known, values
        return None

    ctx = ctx.home(atom)
    return ctx.remember(("values", atom), find, None) if atom.op in PLAIN else None


def _has_choice(formula: Term) -> bool:
    return formula.op == "or" or (formula.op in ("forall", "and") and any(map(_has_choice, formula.args)))


def interpolated(ctx: Context, term: Term, atom: Term) -> Theorem | None:
    """A function of an atom with just two values is linear in that atom."""
    found = values_of(ctx, atom)
    if not found or len(found[1]) != 2:
        return None
    choice, (a, b) = found
    line = (replace(term, atom, a) * (b - atom) + replace(term, atom, b) * (atom - a)) / (b - a)
    goal = app("=", term, line)
    cases = [discharge(app("=", atom, v), replaced(term - line, [assume(app("=", atom, v))])) for v in (a, b)]
    return deduce(goal, [choice, *cases])
