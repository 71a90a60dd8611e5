"""Folding, the reverse of unfolding: where a fact spells out a definition, the name is put in its place."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    BINDERS,
    Term,
    app,
    fresh,
    quantified,
    quantifiers,
    substitute,
    subterms,
    transform,
    var,
)
from regretproof.prover.numeric.isolate import isolated
from regretproof.prover.search.algebra import replace


@lru_cache(maxsize=4096)
def folded(formula: Term, clause: Term) -> Term | None:
    """The formula with the clause's name for each copy of its right side, if it has one. This proves nothing."""
    ranges, equation = quantifiers(clause)
    left, right = equation.args
    variables = {index.name for index, _, _ in ranges}
    if not any(part.args and not part.name for part in subterms(right)) or not right.free - variables <= formula.free:
        return None

    def named(part: Term) -> Term:
        if part.op != right.op:
            return part
        values = dict(_index_values(right, part, variables))
        is_copy = left.free & variables <= values.keys() and normal(substitute(right, values)) is normal(part)
        return substitute(left, values) if is_copy else part

    result = transform(formula, named)
    return None if result is formula else result


def without_root(clause: Term) -> Term | None:
    """`eta = log(1 + sqrt(u))` as `u = (exp(eta) - 1)^2`. Unfolded, a root inside a sum spreads through every term."""
    ranges, equation = quantifiers(clause)
    sums = [part for part in subterms(equation) if part.op in ("+", "-")]
    for root in [term for part in sums for term in part.args if term.op == "sqrt" and term.free]:
        unknown = var(fresh("u", clause.free))
        if solved := isolated(replace(equation, root, unknown), unknown):
            return quantified(ranges, app("=", solved[0] ** 2, root.args[0]))
    return None


def _index_values(pattern: Term, term: Term, variables: set[str]) -> Iterator[tuple[str, Term]]:
    """What the variables must be for the two to agree, as far as their shapes do."""
    own = pattern.free & variables
    if len(own) == 1 and pattern.integer and term.integer and pattern.op not in (*BINDERS, "at", "if"):
        variable = next(part for part in subterms(pattern) if part.name in own)
        yield variable.name, normal(term - pattern + variable)
    elif own and (pattern.op, pattern.name, len(pattern.args)) == (term.op, term.name, len(term.args)):
        for a, b in zip(pattern.args, term.args, strict=True):
            yield from _index_values(a, b, variables)
