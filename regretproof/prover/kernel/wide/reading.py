"""Which parts a term's value depends on. The laws of rounds ask something of each part, wherever it is read."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import (
    BINDERS,
    ONE,
    TRUE,
    WIDE_BINDERS,
    Term,
    app,
    conjunction,
    conjuncts,
    fresh,
    implies,
    within,
)
from regretproof.logic.wide_operators import SET
from regretproof.prover.kernel.rules import require
from regretproof.prover.kernel.wide.lowering import span_ends

# Any other binder is taken to read its body even if its range is empty, as a maximum does.
_IGNORE_AN_EMPTY_RANGE = ("sum", "prod", "forall", "sum-over", "prod-over", "all", "filter", "family", "vector")

Demand = Callable[[Term], Term | None]  # what is asked of a part, or None to look inside it


def wherever_read(term: Term, demand: Demand, outside: frozenset[str]) -> Term:
    """A constant formula: each part meets the demand at every index at which the term reads it.

    `outside` holds the names that the demand brings in, which no binder may capture.
    """
    if (asked := demand(term)) is not None:
        return asked
    if term.op == "if" and not term.args[0].random:
        test, then, otherwise = [wherever_read(arg, demand, outside) for arg in term.args]
        return conjunction([test, implies(term.args[0], then), implies(app("not", term.args[0]), otherwise)])
    if term.op not in BINDERS and term.op not in WIDE_BINDERS:
        return conjunction(wherever_read(arg, demand, outside) for arg in term.args)
    index, *domain, body = term.args
    if index.name in outside:
        renamed = Term(index.op, index.args, fresh(index.name, outside | body.free), integer=index.integer)
        index, body = renamed, body.replacing(index, renamed)
    around = conjunction(wherever_read(each, demand, outside) for each in domain)
    inner = wherever_read(body, demand, outside)
    if term.op in WIDE_BINDERS and term.domain.sort is not SET:
        require(index.name not in inner.free, "a random part depends on a variable that runs over points")
        return conjunction([around, inner])
    first, last = domain if term.op in BINDERS else span_ends(term.domain)
    if first.random or last.random:
        require(index.name not in inner.free, "a random part depends on an index whose range is random")
    else:
        inner = conjunction(app("forall", index, first, last, part) for part in conjuncts(inner))
    if term.op in _IGNORE_AN_EMPTY_RANGE or around is inner is TRUE:
        return conjunction([around, inner])
    return conjunction([around, inner, almost_surely(app("<=", first, last))])


def almost_surely(formula: Term) -> Term:
    return app("surely", formula) if formula.random else formula


def is_part(part: Term, whole: Term) -> Term:
    """The condition for an entry, a vector or a row of a random name to lie in another."""
    require(part.drawn and whole.drawn and part.name == whole.name, "they are not of one random name")
    require(not any(index.wide for index in (*part.args, *whole.args)), "an index is not of the core")
    if whole.op == "row":
        require(len(part.indices) >= len(whole.args), "the part has too few indices")
        pairs, bounds = zip(part.indices, whole.args, strict=False), TRUE
    elif (part.op, whole.op) == ("at", "vec"):
        require(len(part.args) == len(whole.args), "the entry has the wrong number of indices")
        pairs, bounds = zip(part.args, whole.indices, strict=False), within(part.args[-1], ONE, whole.args[-1])
    else:
        require(part.op == whole.op and len(part.args) == len(whole.args), "they differ in kind")
        pairs, bounds = zip(part.args, whole.args, strict=True), TRUE
    return conjunction([*[app("=", one, other) for one, other in pairs if one is not other], bounds])
