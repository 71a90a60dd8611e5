"""Where a term is defined, read from the term as it was written."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from regretproof.logic.terms import BINDERS, TRUE, WIDE_BINDERS, Term, app, conjunction, domain_of, implies, is_infinite
from regretproof.logic.wide_operators import EXPECTATIONS, SET, WIDE_OPERATORS

_EXTREMES = ("least", "greatest", "minimiser", "maximiser", "inf", "sup")


@lru_cache(maxsize=20_000)
def defined(term: Term) -> Term:
    """A formula that holds exactly where `term` is defined."""
    own = conjunction(_wide_domain(term)) if term.op in WIDE_OPERATORS else domain_of(term)
    return conjunction([*_of_arguments(term, defined), own])


@lru_cache(maxsize=20_000)
def presumed(term: Term) -> Term:
    """What is taken to exist because a statement writes it: expectations, subgradients and extremes over points."""
    if not term.wide:
        return TRUE
    is_free = term.op in (*EXPECTATIONS, "subgrad") or (term.op in _EXTREMES and _may_be_presumed(term))
    own = app("exists", term) if is_free else TRUE
    if term.op == "subgrad":  # elsewhere it is undefined, and the statement is to be told so
        own = implies(conjunction(_wide_domain(term)[:-1]), own)
    return conjunction([*_of_arguments(term, presumed), own])


def _may_be_presumed(extreme: Term) -> bool:
    """Over all of space, or a part that the statement spells out, an explicit term may plainly have no extreme."""
    domain = extreme.domain
    while domain.op == "filter":
        domain = domain.domain
    if domain.sort is SET:
        return False
    return domain.op in ("region", "simplex") or _applies_a_function(extreme.body, extreme.index.name)


def _applies_a_function(term: Term, point: str) -> bool:
    return point in term.free and (term.op == "call" or any(_applies_a_function(arg, point) for arg in term.args))


def _of_arguments(term: Term, needs: Callable[[Term], Term]) -> list[Term]:
    """What every argument needs, except one that `if`, `and`, `or` or `implies` short-circuits."""
    if term.op in BINDERS:
        body = needs(term.body)
        return [needs(term.first), needs(term.last), TRUE if body is TRUE else app("forall", *term.range, body)]
    if term.op in WIDE_BINDERS:
        return [needs(term.domain), _throughout(term, needs(term.body))]
    parts = [needs(arg) for arg in term.args]
    if term.op == "if":
        condition = term.args[0]
        return [parts[0], implies(condition, parts[1]), implies(app("not", condition), parts[2])]
    if term.op in ("and", "or", "implies"):
        goes_on = [app("not", arg) if term.op == "or" else arg for arg in term.args]
        return [implies(conjunction(goes_on[:place]), part) for place, part in enumerate(parts)]
    if term.op in WIDE_OPERATORS and WIDE_OPERATORS[term.op].averages:
        return [app("surely", part) if part.random else part for part in parts]
    return parts


def _throughout(binder: Term, formula: Term) -> Term:
    """The formula at each value of the variable at which a wide binder reads its body."""
    index, domain = binder.index, binder.domain
    if formula is TRUE:
        return TRUE
    if binder.op == "diff":  # and nearby too, which is part of what it means for the derivative to exist
        return formula.replacing(index, domain)
    if binder.op == "integral":  # it may be improper at an end
        inside = [app("!=", index, end) for end in domain.args if not is_infinite(end)]
        formula = implies(conjunction(inside), formula)
    return app("forall", index, *domain.args, formula) if domain.op == "span" else app("all", index, domain, formula)


def _wide_domain(term: Term) -> list[Term]:
    """The conditions for a wide operator to have a value, given that its arguments have one."""
    exists = [app("exists", term)] if term.op in (*EXPECTATIONS, *_EXTREMES, "grad", "subgrad", "diff") else []
    match term.op, term.args:
        case "entry", (vector, index):
            return [app("<=", 1, index), app("<=", index, vector.dimension or 0)]
        case "norm-inf", (vector,):
            return [app(">=", vector.dimension or 0, 1)]
        case op, (_, domain, _) if op in _EXTREMES and domain.sort is SET:
            return [app(">=", app("card", domain), 1)]
        case "proj", (region, _):
            return [app("convex_set", region)]
        case "subgrad", (function, point, region):
            return [app("convex", function, region), app("member", point, region), *exists]
        case "E-given" | "Pr-given" | "Var-given" | "known", (_, rounds):
            return [app(">=", rounds, 0), *exists]
        case "fresh", (_, rounds):
            return [app(">=", rounds, 1)]
        case "draw", (_, chances, rounds):
            return [app(">=", rounds, 1), *lawful(chances, rounds)]
        case "integral", (_, interval, _):
            in_order = [] if any(map(is_infinite, interval.args)) else [app("<=", *interval.args)]
            return [*in_order, app("exists", term)]
        case "series", _:
            return [app("exists", term)]
    return exists


def lawful(chances: Term, rounds: Term) -> list[Term]:
    """That an action can be drawn from these chances in this round."""
    return [app("member", chances, app("simplex", chances.dimension or 0)), app("known", chances, rounds - 1)]
