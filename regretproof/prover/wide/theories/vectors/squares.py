"""Sums of squares in the core, which is what norms become, and the inequality of Cauchy and Schwarz."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.normal import expand, monomial, monomial_term
from regretproof.logic.terms import BINDERS, Lambda, Term, app, at, var
from regretproof.prover.kernel.rules import RuleError, Theorem, apply, deduce, generalise, instantiate
from regretproof.prover.search.algebra import body_at
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.standard_facts import about, fact

INDEX = var("%coordinate", integer=True)  # a vector of the core is a term in this


@lru_cache(maxsize=4096)
def sum_of_squares(total: Term) -> Theorem:
    """That `sum(u^2 for ...) >= 0`."""
    each = hence(app(">=", total.body, 0), fact("square-sign", x=total.body.args[0]))
    return apply(fact("sum-sign", **about(total)), generalise(*total.range, each))


def square_root_of(term: Term) -> Term | None:
    """Of a monomial whose powers are all even."""
    match list(expand(term).items()):
        case [(factors, 1)] if factors and all(power % 2 == 0 for _, power in factors):
            return monomial_term(monomial((atom, power // 2) for atom, power in factors))
    return None


@lru_cache(maxsize=4096)
def written_squares(term: Term) -> tuple[Term, ...]:
    """Each `sum(u^2 for ...)` that stands under no binder, with `INDEX` for its variable."""

    def found() -> Iterator[Term]:
        if term.op not in BINDERS:
            yield from (each for arg in term.args for each in written_squares(arg))
        elif term.op == "sum" and term.body.op == "^" and term.body.args[1].value == 2:
            yield app("sum", INDEX, *term.ends, body_at(term, INDEX))

    return tuple(dict.fromkeys(found()))


@cache
def _cauchy_schwarz() -> Theorem:
    """One square gives it where neither norm is 0, and two more where one is."""
    ends, f, g = (var("a", integer=True), var("b", integer=True)), at("f", INDEX), at("g", INDEX)
    ff, gg, fg = [app("sum", INDEX, *ends, body) for body in (f**2, g**2, f * g)]
    values = {"A": ff, "B": gg, "c": fg, "r": app("sqrt", ff), "s": app("sqrt", gg)}
    scalars = parse_formula(
        "r >= 0 and s >= 0 and r^2 = A and s^2 = B and s^2*A - 2*r*s*c + r^2*B >= 0 and "
        "(B + 1)^2*A >= c^2*(B + 2) and (A + 1)^2*B >= c^2*(A + 2) implies c <= r*s"
    )
    if (arithmetic := deduce(scalars, [], "algebraic")) is None:
        raise RuleError("cannot derive the inequality of Cauchy and Schwarz")
    roots = [f, g, values["s"] * f - values["r"] * g, (gg + 1) * f - fg * g, (ff + 1) * g - fg * f]
    known = [sum_of_squares(app("sum", INDEX, *ends, root**2)) for root in roots]
    for total in (ff, gg):
        known += [fact("square", x=total), fact("power-sign", x=total, y=parse_term("1/2"))]
    return hence(app("<=", fg, values["r"] * values["s"]), instantiate(arithmetic, values), *known)


def cauchy_schwarz(u: Term, v: Term, first: Term, last: Term) -> Theorem:
    return instantiate(_cauchy_schwarz(), {"f": Lambda((INDEX,), u), "g": Lambda((INDEX,), v), "a": first, "b": last})
