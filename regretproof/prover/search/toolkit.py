"""The table of facts, and small consequences of it that the kernel proves when they are first needed."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache

from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.logic.terms import Lambda, Term, app, num
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.kernel.rules import RuleError, Theorem, axiom, deduce, instantiate, rewrite, same

# Each statement, with the facts that it follows from: a name, then the terms for x and y.
_DERIVED: dict[str, tuple[str, ...]] = {
    "product-sign": ("(x >= 0 and y >= 0 implies x*y >= 0) and (x > 0 and y > 0 implies x*y > 0)",),
    "scale": ("x > 0 implies (y >= 0 implies x*y >= 0) and (y > 0 implies x*y > 0) "
              "and (y <= 0 implies x*y <= 0) and (y < 0 implies x*y < 0)",),
    "product-zero": ("y = 0 implies x*y = 0",),
    "exp-scale": ("(y >= 0 implies exp(x)*y >= 0) and (y > 0 implies exp(x)*y > 0)",),
    "product-nonzero": ("x != 0 and y != 0 implies x*y != 0",),
    "square-sign": ("x^2 >= 0 and (x != 0 implies x^2 > 0)",),
    "square-order": ("y >= 0 implies (x^2 <= y^2 implies x <= y) and (x^2 < y^2 implies x < y)",),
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


@cache
def _derived(name: str) -> Theorem:
    text, *reasons = _DERIVED[name]
    premises = []
    for reason in reasons:
        source, *values = reason.split(", ")
        premises.append(fact(source, **dict(zip("xyz", map(parse_term, values), strict=False))))
    theorem = deduce(parse_formula(text), premises, "nonlinear", 20_000) or deduce(
        parse_formula(text), premises, "algebraic"
    )
    if theorem is None:
        raise RuleError(f"cannot derive {name}")
    return theorem


@lru_cache(maxsize=20_000)
def fact(name: str, **values: Term | Lambda | Fraction | int) -> Theorem:
    terms = {key: v if isinstance(v, Term | Lambda) else num(v) for key, v in values.items()}
    return axiom(name, **terms) if name in AXIOMS else instantiate(_derived(name), terms)


def about(binder: Term) -> dict[str, Term | Lambda]:
    """The values that make a fact of the table speak of this sum, product or maximiser."""
    index, first, last, body = binder.args
    return {"f": Lambda((index,), body), "a": first, "b": last}


def hence(goal: Term, *premises: Theorem) -> Theorem:
    """A step that is sure to follow by logic and linear arithmetic."""
    theorem = deduce(goal, premises)
    if theorem is None:
        raise RuleError(f"{goal} does not follow from {list(premises)}")
    return theorem


def right(equation: Theorem) -> Term:
    return equation.claim.args[1]


def then(equation: Theorem, step: Theorem) -> Theorem:
    """From a = b and b = c, conclude a = c."""
    return rewrite(equation, step.claim.args[0], [step])


def flipped(equation: Theorem) -> Theorem:
    return hence(app("=", *reversed(equation.claim.args)), equation)


def replaced(term: Term, equations: Sequence[Theorem]) -> Theorem:
    """That the term equals itself with these equations applied."""
    return rewrite(same(term), term, equations)
