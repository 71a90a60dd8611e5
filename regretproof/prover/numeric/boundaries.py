"""Extra hypotheses that steer a search to thin sets: where a term is undefined, or a strict relation is a tie."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    Term,
    app,
    conjuncts,
    domain_of,
    fresh,
    substitute,
    subterms,
    var,
    within,
)
from regretproof.prover.numeric.rounding import negation

Boundary = tuple[Term, ...]  # the hypotheses that put a point on it


def _boundaries(term: Term, ranges: Boundary, taken: frozenset[str], ties: bool) -> Iterator[Boundary]:
    conditions = _tied(term) if ties else _undefined(term)
    if term.op in BINDERS:
        yield from ((*ranges, condition) for condition in conditions)
        index = var(fresh(term.index.name + "'", taken), integer=True)
        body = substitute(term.body, {term.index.name: index})
        yield from _boundaries(body, (*ranges, within(index, *term.ends)), taken | {index.name}, ties)
        return
    for arg in term.args:
        yield from _boundaries(arg, ranges, taken, ties)
    yield from ((*ranges, c) for c in conditions if c.free and c.args[0].op != "exp")


def _tied(term: Term) -> list[Term]:
    return [app("=", *term.args)] if term.op in ("<", ">", "!=") else []


def _undefined(term: Term) -> list[Term]:
    """Ways to leave the domain of the outermost operator. A factor is easier to set to zero than a product is."""
    match term.op, term.args:
        case "/", (_, divisor):
            return [app("=", factor, 0) for factor in _factors(divisor)]
        case "log" | "log2", (x,):
            return [app("<", x, 0), *(app("=", factor, 0) for factor in _factors(x))]
        case "^", (base, exponent):
            return [] if exponent.op == "num" and exponent.integer else [app("<", base, 0), app("=", base, 0)]
    return [negation(condition) for condition in conjuncts(domain_of(term))]


def _factors(term: Term) -> list[Term]:
    if term.op == "*":
        return [factor for arg in term.args for factor in _factors(arg)]
    return _factors(term.args[0]) if term.op in ("/", "^", "neg", "abs", "sqrt") else [term]


def narrowed(statement: Statement, ties: bool) -> list[Statement]:
    """The statement once for each boundary, with hypotheses added that put a point on it."""
    taken = statement.claim.free.union(*[f.free for f in statement.hypotheses + statement.definitions])
    found = dict.fromkeys(_boundaries(statement.claim, (), taken, ties))
    if ties and found:  # as log(x) < x/e fails at e alone
        parts = list(subterms(statement.claim))
        constants = [part for part in parts if not part.free and part.op in ("e", "pi", "sqrt", "log")]
        reals = [part for part in parts if part.op == "var" and not part.integer]
        found |= dict.fromkeys((app("=", x, value),) for c in constants for value in (c, ONE / c) for x in reals)
    return [replace(statement, hypotheses=statement.hypotheses + boundary) for boundary in found]
