"""Taking an inequality apart as it was written, before its two sides are multiplied out and mixed."""

from __future__ import annotations

from itertools import combinations

from regretproof.logic.terms import INEQUALITIES, ZERO, Term, app, ascending, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import relation
from regretproof.prover.search.context import Context
from regretproof.prover.search.toolkit import right

MAX_TERMS = 8


def in_logs(ctx: Context, formula: Term) -> tuple[list[Term], list[Theorem]] | None:
    """Between high powers of sums: the inequality of the logarithms, and the facts by which that is enough."""
    if formula.op not in INEQUALITIES or any(side.op in ("num", "+", "-") for side in formula.args):
        return None
    if not any(t.op == "^" and t.args[0].args and t.args[1].value > 4 for t in subterms(formula)):
        return None
    a, b = formula.args
    order = ctx.use("log-compare", x=a, y=b)
    simple = order and ctx.simplify(app(formula.op, app("log", a), app("log", b)))
    return ([right(simple)], [order, simple]) if order and simple else None


def _terms(side: Term, sign: int) -> list[Term]:
    if side.op in ("+", "-"):
        return _terms(side.args[0], sign) + _terms(side.args[1], sign if side.op == "+" else -sign)
    return [side * sign]


def groups(ctx: Context, formula: Term) -> list[Term]:
    """A step often bounds several terms at once. These are its separate inequalities, if the samples bear them out."""
    if formula.op not in ("<=", ">=") or formula.args[1] is ZERO:
        return []
    low, high = ascending(formula)
    terms, found = _terms(high, 1) + _terms(low, -1), []

    def at_least_zero(some: list[Term]) -> Term:
        return relation(sum(some, ZERO), strict=False)

    for size in (2, 1) if len(terms) <= MAX_TERMS else ():
        left = set(range(len(terms)))
        for chosen in combinations(range(len(terms)), size):
            parts = [at_least_zero([terms[k] for k in places]) for places in (chosen, sorted(left.difference(chosen)))]
            if left > set(chosen) and all(map(ctx.allows, parts)):
                found.append(parts[0])
                left.difference_update(chosen)
        terms = [terms[k] for k in sorted(left)]
    return [*found, at_least_zero(terms)] if found else []
