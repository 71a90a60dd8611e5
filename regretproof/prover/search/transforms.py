"""Moves that restate an inequality: take logarithms, exponentiate, square, factor."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import expand, normal, poly_term
from regretproof.logic.terms import ZERO, Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import cofactor, exp_part, exp_parts, is_root, literal, relation, top_atoms
from regretproof.prover.search.arithmetic import signed_product
from regretproof.prover.search.facts import sides
from regretproof.prover.search.goals import Goal, Move, prove
from regretproof.prover.search.toolkit import fact


def _balances(term: Term) -> Iterator[tuple[int, Term, Term]]:
    """Ways to write the term as A - B with a product of exponentials or of powers on one side, and their cost."""
    parts = [part for part in exp_parts(term) if any(atom.free for atom, _ in part)]
    parts.sort(
        key=lambda part: -max(sum(k for _, k in next(iter(expand(atom.args[0])))) for atom, _ in part)
    )  # a logarithm does most for the exponent of highest degree
    for place, part in enumerate(parts[:4]):
        group = poly_term({factors: c for factors, c in expand(term).items() if exp_part(factors) == part})
        cost = 1 if place == 0 else 3
        yield from ((cost, group, normal(group - term)), (cost, normal(term - group), normal(-group)))
    powers = any(atom.op == "^" and not is_root(atom) for atom in top_atoms(term))
    if powers or any(power > 8 for factors in expand(term) for _, power in factors):
        yield 1, *sides(term)


def logarithms(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    for (a, b), cost in {(a, b): cost for cost, a, b in reversed(list(_balances(goal.term)))}.items():
        if ZERO in (a, b) or not ctx.allows(app(">=", a, 0)):
            continue
        if ctx.allows(app(">", b, 0)):
            parts = [app(">", a, 0), app(">", b, 0), relation(app("log", a) - app("log", b), goal.strict)]
            yield goal.through(cost, "logarithms", parts, fact("log-compare", x=a, y=b))
        elif ctx.allows(app(">=", b, 0)):
            yield goal.split(cost, [app("<=", b, 0), app(">", b, 0)])


def exponentials(goal: Goal) -> Iterator[Move]:
    """g*log(u) + rest >= 0 becomes u * exp(rest/g) >= 1."""
    ctx, term = goal.ctx, goal.term
    logs = [atom for atom in top_atoms(term) if atom.op == "log" and atom.free]
    scales = [cofactor(term, ((atom, 1),)) for atom in logs]
    cost = int([atom.args[0].op for atom in logs] != ["sum", "sum"])  # the lemmas bound a ratio of two total weights
    for unit in dict.fromkeys(normal(g * ctx.sign(g)) for g in scales if len(expand(g)) == 1):
        ratios = [literal(ctx.simple(g / unit)) for g in scales]
        if unit is not ZERO and all(r is None or (r.denominator == 1 and abs(r) <= 4) for r in ratios):
            power = term / unit
            parts = [relation(app("exp", power) - 1, goal.strict), app(">", unit, 0)]
            known = fact("exp-compare", x=power, y=0), fact("scale", x=unit, y=power), ctx.simplify(power * unit)
            yield goal.through(2 if None in ratios else cost, "exponentials", parts, *known)


def squares(goal: Goal) -> Iterator[Move]:
    """A >= B follows from A >= 0 and A^2 >= B^2, which may be free of a root."""
    for atom in [atom for atom in top_atoms(goal.term) if is_root(atom) and atom.free][:3]:
        group = normal(cofactor(goal.term, ((atom, 1),)) * atom)
        for a, b in ((group, normal(group - goal.term)), (normal(goal.term - group), normal(-group))):
            parts = [app(">=", a, 0), relation(a * a - b * b, goal.strict)]
            if atom.args[1].value.denominator == 2 and all(map(goal.ctx.allows, parts)):
                yield goal.through(1, "squares", parts, fact("square-order", x=b, y=a))


def factors(goal: Goal) -> Iterator[Move]:
    """A product has the sign that its factors give it."""

    def run(budget: float) -> Theorem | None:
        return signed_product(goal.ctx, goal.formula, lambda need: prove(goal.ctx, need, budget))

    yield Move(0, run, "factors")
