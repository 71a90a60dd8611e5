"""Building and changing wide terms, with no care for scope. What comes out is a guess that is still to be proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from regretproof.logic.terms import BINDERS, WIDE_BINDERS, ZERO, Term, subterms
from regretproof.logic.wide_operators import ORDERS


def binds(term: Term) -> bool:
    return term.op in BINDERS or term.op in WIDE_BINDERS


def has_order(formula: Term | None) -> bool:
    return formula is not None and formula.wide and any(part.op in ORDERS for part in subterms(formula))


def total(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    return reduce(Term.__add__, terms) if terms else ZERO


def changed(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """With the outermost parts replaced for which `change` has an answer."""
    if (new := change(term)) is not None:
        return new
    return term.with_args([changed(arg, change) for arg in term.args]) if term.args else term


def swapped(term: Term, values: Mapping[Term, Term]) -> Term:
    return changed(term, values.get)
