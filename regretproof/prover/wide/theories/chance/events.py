"""The shapes of events: their complements, and the unions and intersections that they are."""

from __future__ import annotations

from regretproof.logic.terms import INEQUALITIES, Term, app, ascending, conjunction, fresh, subterms, var
from regretproof.prover.search.algebra import body_at
from regretproof.prover.wide.theories.chance.shadows import constant_part, has_constant_ends, sign_of, summands

_OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "=", "and": "or", "or": "and"}


def denial(event: Term) -> Term:
    if event.op in ("and", "or"):
        return app(_OPPOSITE[event.op], *map(denial, event.args))
    if event.op in _OPPOSITE:
        return app(_OPPOSITE[event.op], *event.args)
    return event.args[0] if event.op == "not" else app("not", event)


def excess(inequality: Term) -> Term:
    """What the inequality says is not negative."""
    small, large = ascending(inequality)
    return large - small


def as_all(event: Term) -> Term:
    """With a bound above a size or a maximum written as a conjunction or a quantifier. So too below a minimum."""
    if event.op == "not" and event.args[0].op != "forall":
        event = denial(event.args[0])
    if event.op not in INEQUALITIES:
        return event
    random = [each for each in summands(excess(event)) if each.factors]
    if len(random) != 1 or len(random[0].factors) != 1:
        return event
    (coefficient, (extreme,)), rest = random[0], constant_part(excess(event))

    def at(value: Term) -> Term:
        return app(">=" if "=" in event.op else ">", coefficient * value + rest, 0)

    if sign_of(coefficient) != (1 if extreme.op == "bigmin" else -1):
        return event
    if extreme.op in ("abs", "max"):
        return conjunction(map(at, extreme.args if extreme.op == "max" else (extreme.args[0], -extreme.args[0])))
    if extreme.op in ("bigmax", "bigmin") and has_constant_ends(extreme):
        index = var(fresh("j", {part.name for part in subterms(event)}), integer=True)
        return app("forall", index, *extreme.ends, at(body_at(extreme, index)))
    return event
