"""Restating an inequality: take logarithms, exponentiate, square, factor."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from regretproof.logic.normal import Monomial, expand, normal, poly_term
from regretproof.logic.terms import ZERO, Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import (
    coefficient,
    exp_part,
    exp_parts,
    is_opaque_power,
    is_root,
    linear_in,
    literal,
    relation,
    sides,
    top_atoms,
)
from regretproof.prover.search.derived_rules import right
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.engine.side_conditions import signed_product
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact


def _isolating(term: Term, group: Term) -> list[tuple[Term, Term]]:
    """The two ways to write the term as A - B with a group of its monomials alone on one side."""
    return [(group, normal(group - term)), (normal(term - group), normal(-group))]


def logarithms(goal: Goal) -> Iterator[ProofMove]:
    """A >= B becomes log(A) >= log(B)."""
    ctx = goal.ctx
    # In reverse, so that sides which come up twice keep their first cost.
    for (a, b), cost in {pair: cost for cost, pair in reversed(list(_sides_for_logarithms(goal.term)))}.items():
        if ZERO in (a, b) or not ctx.allows(app(">=", a, 0)):
            continue
        if ctx.allows(app(">", b, 0)):
            parts = [app(">", a, 0), app(">", b, 0), relation(app("log", a) - app("log", b), goal.strict)]
            yield goal.through(cost, "logarithms", parts, fact("log-compare", x=a, y=b))
        elif ctx.allows(app(">=", b, 0)):
            yield goal.split(cost, [app("<=", b, 0), app(">", b, 0)])


def _sides_for_logarithms(term: Term) -> Iterator[tuple[int, tuple[Term, Term]]]:
    """Ways to write the term as A - B with a product of exponentials or of powers on one side, and their costs."""
    parts = [part for part in exp_parts(term) if any(atom.free for atom, _ in part)]
    parts.sort(key=_exponent_degree, reverse=True)  # a logarithm does most for the exponent of highest degree
    for rank, part in enumerate(parts[: LIMITS.logarithm_groups]):
        group = poly_term({factors: c for factors, c in expand(term).items() if exp_part(factors) == part})
        for pair in _isolating(term, group):
            yield 1 if rank == 0 else 3, pair
    has_high_power = any(power > LIMITS.multiplied_power for factors in expand(term) for _, power in factors)
    if has_high_power or any(map(is_opaque_power, top_atoms(term))):
        yield 1, sides(term)


def _exponent_degree(exponentials: Monomial) -> Fraction | int:
    monomials = [factors for atom, _ in exponentials for factors in expand(atom.args[0])]
    return max(sum(power for _, power in factors) for factors in monomials)


def logarithms_of_high_powers(goal: Goal) -> Iterator[ProofMove]:
    """Between products with a high power of a sum in them, take logarithms before that power is multiplied out."""
    ctx, formula = goal.ctx, goal.formula
    if any(side.op in ("num", "+", "-") for side in formula.args):
        return
    powers = [part.args for part in subterms(formula) if part.op == "^"]
    if not any(base.args and power.value > LIMITS.written_power for base, power in powers):
        return
    a, b = formula.args
    if order := ctx.use("log-compare", x=a, y=b):
        simple = ctx.simplify(app(formula.op, app("log", a), app("log", b)))
        yield goal.through(0, "logarithms", [right(simple)], order, simple)


def exponentials(goal: Goal) -> Iterator[ProofMove]:
    """g*log(u) + rest >= 0 becomes u * exp(rest/g) >= 1."""
    ctx, term = goal.ctx, goal.term
    logs = [atom for atom in top_atoms(term, "log") if atom.free]
    scales = [coefficient(term, log) for log in logs]
    # The ratio of two sums is a weighted mean, which the lemmas and the termwise move can bound.
    cost = 0 if [log.args[0].op for log in logs] == ["sum", "sum"] else 1
    for unit in dict.fromkeys(normal(scale * ctx.sign(scale)) for scale in scales if len(expand(scale)) == 1):
        ratios = [literal(ctx.simple(scale / unit)) for scale in scales]
        numbers = [ratio for ratio in ratios if ratio is not None]
        if unit is not ZERO and all(k.denominator == 1 and abs(k) <= LIMITS.exponentiated_ratio for k in numbers):
            power = term / unit
            parts = [relation(app("exp", power) - 1, goal.strict), app(">", unit, 0)]
            known = fact("exp-compare", x=power, y=0), fact("scale", x=unit, y=power), ctx.simplify(power * unit)
            yield goal.through(2 if None in ratios else cost, "exponentials", parts, *known)


def squares(goal: Goal) -> Iterator[ProofMove]:
    """A >= B follows from A >= 0 and A^2 >= B^2, which may be free of a root. So with cubes, and so on."""
    roots = [atom for atom in top_atoms(goal.term) if is_root(atom) and atom.free]
    for root in roots[: LIMITS.squared_roots]:
        k = root.args[1].value.denominator
        for a, b in _isolating(goal.term, normal(coefficient(goal.term, root) * root)):
            parts = [app(">=", a, 0), relation(a**k - b**k, goal.strict)]
            if all(map(goal.ctx.allows, parts)):
                yield goal.through(1, "squares", parts, fact(f"power-{k}-order", x=b, y=a))


def without_floor(goal: Goal) -> Iterator[ProofMove]:
    """For an integer k, floor(u) >= k says that u >= k, and floor(u) <= k says that u < k + 1."""
    for floor in top_atoms(goal.term, "floor"):
        line = linear_in(goal.term, floor)
        if line and (slope := literal(line[0])) and (k := normal(-line[1] / slope)).integer:
            (u,) = floor.args
            part = app(">=", u, k + int(goal.strict)) if slope > 0 else app("<", u, k + int(not goal.strict))
            yield goal.through(1, "floor", [part], fact("floor", x=u))


def factors(goal: Goal) -> Iterator[ProofMove]:
    """A product has the sign that its factors give it."""

    def run(budget: float) -> Theorem | None:
        return signed_product(goal.ctx, goal.formula, lambda need: prove(goal.ctx, need, budget))

    yield ProofMove(0, run, "factors")
