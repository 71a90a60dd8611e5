"""Which expectations exist. E(A) and E[t](A) exist if A is integrable, and Var(A) and Var[t](A) if A^2 is."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import TRUE, Term, app, conjunction
from regretproof.logic.wide_operators import EXPECTATIONS, NUMBER
from regretproof.prover.kernel.rules import require

_AT_MOST_LINEAR = ("+", "-", "neg", "abs", "max", "min", "norm", "norm-1")


def has_a_mean(term: Term) -> Term:
    return app("exists", app("E", term))


def integrand(mean: Term) -> Term:
    require(mean.op in EXPECTATIONS, "only an expectation or a variance has an integrand")
    return mean.args[0] ** 2 if mean.op.startswith("Var") else mean.args[0]


def _parts_have_means(term: Term) -> Term:
    """Enough for the term to be integrable: its size is at most a linear combination of the sizes of these parts."""
    if not term.random or term.op == "Pr-given":
        return TRUE
    match term.op, term.args:
        case op, parts if op in _AT_MOST_LINEAR:
            return conjunction(map(_parts_have_means, parts))
        case "if", (_, *branches):
            return conjunction(map(_parts_have_means, branches))
        case "*" | "/" | "dot", (part, factor) if not factor.random:
            return _parts_have_means(part)
        case "*" | "dot", (factor, part) if not factor.random:
            return _parts_have_means(part)
        case "sum" | "bigmax" | "bigmin", (index, first, last, body) if not (first.random or last.random):
            is_occupied = TRUE if term.op == "sum" else app("<=", first, last)
            return conjunction([is_occupied, app("forall", index, first, last, _parts_have_means(body))])
        case "sum-over", (index, domain, body) if not domain.random:
            return app("all", index, domain, _parts_have_means(body))
        case "E-given" | "Var-given", _:
            return _parts_have_means(integrand(term))
    return has_a_mean(term)


def linear(mean: Term) -> Term:
    """Integrable terms are closed under sums, constant multiples, extremes, cases and conditioning."""
    return app("implies", _parts_have_means(integrand(mean)), app("exists", mean))


def dominated(mean: Term, bound: Term) -> Term:
    """What is no larger in size than an integrable term is integrable."""
    value = integrand(mean)
    below = app("<=", app("abs" if value.sort is NUMBER else "norm", value), bound)
    return app("implies", app("and", has_a_mean(bound), app("surely", below)), app("exists", mean))


def integrable(mean: Term) -> Term:
    """Each kind of expectation exists just where the plain mean of its integrand does."""
    one, other = app("exists", mean), has_a_mean(integrand(mean))
    return app("and", app("implies", one, other), app("implies", other, one))


LAWS: dict[str, Callable[..., Term]] = {"linear growth": linear, "domination": dominated, "integrable": integrable}
