"""Where a term is defined, read from the term as it was written."""

from __future__ import annotations

from functools import lru_cache

from regretproof.logic.terms import BINDERS, TRUE, Term, app, conjunction, domain_of, implies


@lru_cache(maxsize=20_000)
def defined(term: Term) -> Term:
    """A formula that holds exactly where `term` is defined."""
    return conjunction([*_arguments_defined(term), domain_of(term)])


def _arguments_defined(term: Term) -> list[Term]:
    """Every argument must have a value, except one that `if`, `and`, `or` or `implies` short-circuits."""
    if term.op in BINDERS:
        body = defined(term.body)
        return [defined(term.first), defined(term.last), TRUE if body is TRUE else app("forall", *term.range, body)]
    parts = [defined(arg) for arg in term.args]
    if term.op == "if":
        condition = term.args[0]
        return [parts[0], implies(condition, parts[1]), implies(app("not", condition), parts[2])]
    if term.op in ("and", "or", "implies"):
        goes_on = [app("not", arg) if term.op == "or" else arg for arg in term.args]
        return [implies(conjunction(goes_on[:place]), part) for place, part in enumerate(parts)]
    return parts
