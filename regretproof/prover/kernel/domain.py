"""Where a term is defined, read from the term as it was written."""

from __future__ import annotations

from functools import lru_cache

from regretproof.logic.terms import BINDERS, TRUE, Term, app, conjunction, implies


def _whole(term: Term) -> Term:
    return TRUE if term.integer else app("=", app("floor", term), term)


def _own_condition(term: Term) -> Term:
    match term.op, term.args:
        case "log" | "log2", (x,):
            return app(">", x, 0)
        case "sqrt", (x,):
            return app(">=", x, 0)
        case "/", (_, x):
            return app("!=", x, 0)
        case "factorial", (x,):
            return conjunction([app(">=", x, 0), _whole(x)])
        case "^", (base, power):
            integral = conjunction([_whole(power), app("or", app(">=", power, 0), app("!=", base, 0))])
            return app("or", app(">", base, 0), app("and", app(">=", base, 0), app(">", power, 0)), integral)
        case "bigmax" | "bigmin" | "argmax" | "argmin", (_, first, last, _):
            return app("<=", first, last)
    return TRUE


@lru_cache(maxsize=20_000)
def defined(term: Term) -> Term:
    """A formula that holds exactly where `term` is defined. A part that a condition passes over need not be."""
    parts = [defined(a) for a in term.args]
    if term.op in BINDERS:
        parts[3] = TRUE if parts[3] is TRUE else app("forall", *term.args[:3], parts[3])
    elif term.op == "if":
        parts[1:] = implies(term.args[0], parts[1]), implies(app("not", term.args[0]), parts[2])
    elif term.op in ("and", "or", "implies"):
        passed = [app("not", a) if term.op == "or" else a for a in term.args]
        parts = [implies(conjunction(passed[:place]), part) for place, part in enumerate(parts)]
    return conjunction([*parts, _own_condition(term)])
