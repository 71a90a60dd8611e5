"""Standard facts by name: the kernel's axioms, and consequences that it proves when they are first needed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache

from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.terms import Lambda, Term, app, num, var
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.kernel.rules import (
    RuleError,
    Theorem,
    axiom,
    deduce,
    instantiate,
)
from regretproof.prover.search.algebra import body_at
from regretproof.prover.search.derived_rules import along_the_range, hence
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.triggers import TriggerMatch, matches

# Each statement, with the facts that it follows from: a name, then the terms for x and y.
_DERIVED: dict[str, tuple[str, ...]] = {
    "product-sign": ("(x >= 0 and y >= 0 implies x*y >= 0) and (x > 0 and y > 0 implies x*y > 0)",),
    "scale": ("x > 0 implies (y >= 0 implies x*y >= 0) and (y > 0 implies x*y > 0) "
              "and (y <= 0 implies x*y <= 0) and (y < 0 implies x*y < 0)",),
    "cube-sign": ("(x^3*y > 0 implies x*y > 0) and (x*y > 0 implies x^3*y > 0) "
                  "and (x^3*y < 0 implies x*y < 0) and (x*y < 0 implies x^3*y < 0)",),
    "product-zero": ("y = 0 implies x*y = 0",),
    "exp-scale": ("(y >= 0 implies exp(x)*y >= 0) and (y > 0 implies exp(x)*y > 0)",),
    "product-nonzero": ("x != 0 and y != 0 implies x*y != 0",),
    "square-sign": ("x^2 >= 0 and (x != 0 implies x^2 > 0)",),
    **{f"power-{k}-order": (f"y >= 0 implies (x^{k} <= y^{k} implies x <= y) and (x^{k} < y^{k} implies x < y)",)
       for k in range(2, LIMITS.root_degree + 1)},
    "inverse-sign": ("(x > 0 implies 1/x > 0) and (x < 0 implies 1/x < 0)", "inverse, x"),
    "inverse-unique": ("x * y = 1 implies 1/x = y", "inverse, x"),
    "log-inverse": ("x > 0 implies log(1/x) = -log(x)", "inverse, x", "log-product, x, 1/x", "log-order, x*(1/x), 1",
                    "log-order, 1, x*(1/x)"),
    "log-power": ("x > 0 implies log(x^y) = y * log(x)", "power-exp, x, y", "log-exp, y*log(x)",
                  "log-order, x^y, exp(y*log(x))", "log-order, exp(y*log(x)), x^y"),
    "log-compare": ("x > 0 and y > 0 implies (x <= y implies log(x) <= log(y)) and (x < y implies log(x) < log(y)) "
                    "and (y <= x implies log(y) <= log(x)) and (y < x implies log(y) < log(x))",
                    "log-order, x, y", "log-order, y, x"),
    "log-secant": ("x > 0 and y > 0 implies log(x) - log(y) <= x/y - 1 and (x != y implies log(x) - log(y) < x/y - 1)",
                   "inverse, y", "log-inverse, y", "log-product, x, 1/y", "log-tangent, x/y"),
    "log-mean": ("x > 0 and y > 0 implies log(x) + log(y) <= 2 * log((x + y)/2)", "log-product, x, y",
                 "log-product, (x + y)/2, (x + y)/2", "log-order, x*y, ((x + y)/2)^2"),
    "exp-compare": ("(x <= y implies exp(x) <= exp(y)) and (x < y implies exp(x) < exp(y)) "
                    "and (y <= x implies exp(y) <= exp(x)) and (y < x implies exp(y) < exp(x))",
                    "exp-order, x, y", "exp-order, y, x"),
    "floor-order": ("x <= y implies floor(x) <= floor(y)", "floor, x", "floor, y"),
    "abs-square": ("abs(x)^2 = x^2",),
    "root-of-square": ("sqrt(x^2) = abs(x)", "power-sign, x^2, 1/2", "square, x^2"),
    "square": ("x >= 0 implies sqrt(x)^2 = x", "power-power, x, 1/2, 2"),
    "root-order": ("(0 <= x <= y implies sqrt(x) <= sqrt(y)) and (0 <= x < y implies sqrt(x) < sqrt(y))",
                   "square, x", "square, y", "power-sign, x, 1/2", "power-sign, y, 1/2"),
}  # fmt: skip


@dataclass(frozen=True)
class BuiltInLemma:
    """A standard fact that applies itself wherever its trigger matches. Unlike a library's, it is always at hand."""

    name: str
    trigger: str  # in the fact's own letters
    method: str = ""  # as a verdict lists it

    @cached_property
    def _pattern(self) -> Term:
        return parse_term(self.trigger)

    def matches(self, term: Term) -> Iterator[TriggerMatch]:
        return matches(self._pattern, term)


# Inequalities that bound what their trigger matches.
BOUNDING_LEMMAS = (BuiltInLemma("log-mean", "log(x) + log(y)", "concavity"),)
# That what the trigger matches is an integer. The simplifier writes 2^(k-1) as 2^k / 2, so that needs a trigger too.
INTEGRALITY_LEMMAS = (BuiltInLemma("power-integer", "a^k"), BuiltInLemma("power-integer", "a^(k + 1)"))


@cache
def _derived(name: str) -> Theorem:
    text, *reasons = _DERIVED[name]
    premises = []
    for reason in reasons:
        source, *values = reason.split(", ")
        premises.append(fact(source, **dict(zip("xyz", map(parse_term, values), strict=False))))
    claim = parse_formula(text)
    theorem = deduce(claim, premises, "nonlinear", LIMITS.derived_fact_effort) or deduce(claim, premises, "algebraic")
    if theorem is None:
        raise RuleError(f"cannot derive {name}")
    return theorem


@lru_cache(maxsize=20_000)
def fact(name: str, **values: Term | Lambda | Fraction | int) -> Theorem:
    """The standard fact, with these values for its letters."""
    terms = {key: v if isinstance(v, Term | Lambda) else num(v) for key, v in values.items()}
    return axiom(name, **terms) if name in AXIOMS else instantiate(_derived(name), terms)


@cache
def power_size() -> Theorem:
    """For an integer k >= 0, x^k is abs(x)^k or its negative. The axioms say little else of a negative base."""
    x, k, m = var("x"), var("k", integer=True), var("m", integer=True)
    size = app("abs", x)
    claim = app("forall", m, 0, k, app("or", *[app("=", x**m, size**m * sign) for sign in (1, -1)]))
    known = [fact("power-step", x=u, k=m + 1) for u in (x, size)]
    for sign in (1, -1):
        known += [
            fact("product-zero", x=x, y=x**m - size**m * sign),
            fact("product-zero", x=size**m, y=size - x * sign),
        ]
    return hence(app("implies", app(">=", k, 0), body_at(claim, k)), along_the_range(claim, [], known))


def about(binder: Term) -> dict[str, Term | Lambda]:
    """The values that make a standard fact speak of this sum, product or maximiser."""
    return {"f": Lambda((binder.index,), binder.body), "a": binder.first, "b": binder.last}
