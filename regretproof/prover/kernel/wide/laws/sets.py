"""Finite sets. The lowering gives their meaning, and these two laws spare the core a clumsy part of it."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import ONE, ZERO, Term, app, fresh, var
from regretproof.logic.wide_operators import NUMBER, SET
from regretproof.prover.kernel.rules import require

# The value and the place of each extreme, and how it compares with the others.
_EXTREMES = {"<=": ("least", "minimiser"), ">=": ("greatest", "maximiser")}


def confined(total: Term, span: Term) -> Term:
    """A sum over a set, or its size, may be taken over any span that holds the set."""
    is_sum = total.op == "sum-over" and total.sort is NUMBER
    require((is_sum or total.op == "card") and span.op == "span", "it needs a sum over a set, and a span")
    index = var(fresh("i", total.free | span.free), integer=True)
    whole, body = (total.domain, total.body.replacing(total.index, index)) if is_sum else (total.args[0], ONE)
    counted = app("sum", index, *span.args, app("if", app("member", index, whole), body, ZERO))
    return app("implies", app("subset", whole, span), app("=", total, counted))


def extreme(term: Term) -> Term:
    """Over a set that is not empty, an extreme is attained at a member and bounds all members."""
    relation = next((sign for sign, ops in _EXTREMES.items() if term.op in ops), "")
    require(relation and term.domain.sort is SET and term.index.name not in term.free, "it is no extreme over a set")
    value, place = [app(op, *term.args) for op in _EXTREMES[relation]]
    attained = app("member", place, term.domain), app("=", value, term.body.replacing(term.index, place))
    bounds = app("all", term.index, term.domain, app(relation, value, term.body))
    return app("implies", app(">=", app("card", term.domain), 1), app("and", *attained, bounds))


LAWS: dict[str, Callable[..., Term]] = {"confined": confined, "extreme over a set": extreme}
