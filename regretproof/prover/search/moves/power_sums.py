"""A power of a written-out sum against the powers of its parts: a^r + b^r <= (a + b)^r if r >= 1, and >= if r <= 1."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    TOTALS,
    as_exponential,
    atoms,
    coefficient,
    exp_parts,
    exponent,
    relation,
    top_atoms,
)
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.standard_facts import fact


def part_by_part(goal: Goal) -> Iterator[ProofMove]:
    ctx = goal.ctx
    raised = [log.args[0] for part in exp_parts(goal.term) for log in top_atoms(exponent(part), "log")]
    wholes = [whole for whole in dict.fromkeys(raised) if len(expand(whole)) > 1 and min(expand(whole).values()) > 0]
    if not wholes or any(atom.op in TOTALS for atom in atoms(goal.term)):
        return
    in_sight = [monomial_term(factors) for term in [goal.term, *wholes] for factors in expand(term)]
    for whole in wholes:
        parts = [monomial_term(*item) for item in expand(whole).items()]
        for r in _exponents(ctx, parts, in_sight):
            for sign in [sign for sign in (1, -1) if ctx.allows(app(">=", (r - 1) * sign, 0))][:1]:
                yield ProofMove(1, partial(_prove_from_parts, goal, whole, parts, r, sign), "monotonicity")


def _exponents(ctx: Context, parts: list[Term], in_sight: list[Term]) -> Iterator[Term]:
    """Each r, but for 1, such that the r-th power of every part is in sight."""
    if not all(ctx.holds(app(">", part, 0)) for part in parts):
        return
    size = ctx.simple(app("log", max(parts, key=lambda part: len(part.free))))
    for log in top_atoms(size, "log")[:1]:
        others = [ctx.simple(app("log", other)) for other in in_sight if other.free >= log.free]
        for r in dict.fromkeys(ctx.simple(coefficient(other, log) / coefficient(size, log)) for other in others):
            if r not in (ZERO, ONE) and all(ctx.simple(as_exponential(part, r)) in in_sight for part in parts):
                yield r


def _prove_from_parts(goal: Goal, whole: Term, parts: list[Term], r: Term, sign: int, budget: float) -> Theorem | None:
    """Each part^r is part * part^(r-1), and the second factor is compared with whole^(r-1)."""
    ctx, total = goal.ctx, sum((as_exponential(part, r) for part in parts), ZERO)
    claim = relation((as_exponential(whole, r) - total) * sign, strict=False)
    in_logs = relation((r * app("log", whole) - app("log", total)) * sign, strict=False)
    enough = prove(ctx, app("implies", app("and", claim, in_logs), goal.formula), budget)
    if enough is None:
        return None
    known = [enough, fact("log-compare", x=as_exponential(whole, r), y=total), fact("log-exp", x=r * app("log", whole))]
    for base in [whole, *parts]:
        excess = app("exp", app("log", base)) - base
        known += [fact("exp-log", x=base), fact("product-zero", x=as_exponential(base, r - 1), y=excess)]
    for part in parts:
        low, high = ((r - 1) * app("log", base) for base in (part, whole))
        known += [
            fact("log-order", x=part, y=whole),
            fact("product-sign", x=(r - 1) * sign, y=app("log", whole) - app("log", part)),
            fact("exp-compare", x=low, y=high),
            fact("product-sign", x=part, y=normal(app("exp", high) - app("exp", low)) * sign),
        ]
    needs = [app(">=", (r - 1) * sign, 0), *[app(">", part, 0) for part in parts]]
    return prove_all(ctx, goal.formula, needs, budget, *known)
