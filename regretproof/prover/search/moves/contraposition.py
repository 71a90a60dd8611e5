"""Where a fact is harder than the goal, prove the contrapositive: `x*exp(x) <= e` gives `x <= 1`.

The moves work on goals, so this lets them work on the fact.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import Term, app, conjunction
from regretproof.prover.kernel.rules import Theorem, discharge, instantiate
from regretproof.prover.search.algebra import COMPARISONS, atoms, compared_terms, is_algebraic, sequences_in
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove
from regretproof.prover.search.engine.session import is_fresh
from regretproof.prover.search.limits import LIMITS


def against_a_fact(goal: Goal) -> Iterator[ProofMove]:
    names = [atom for atom in atoms(goal.formula) if atom.op == "var"]
    if sequences_in(goal.formula) or any(map(is_fresh, names)):
        return
    easy = [x for x in names if not _is_hard_in(goal.formula, x)]
    pairs = {
        known: x
        for known in goal.ctx.facts
        for x in easy
        if known.claim.op in COMPARISONS and x.name in known.claim.free and _is_hard_in(known.claim, x)
    }
    for known, x in islice(pairs.items(), LIMITS.denied_facts):
        yield ProofMove(1, partial(_prove_contrapositive, goal, known, x), "contraposition")


def _is_hard_in(formula: Term, x: Term) -> bool:
    if any(
        x.name in atom.free and atom.op in ("exp", "log", "^") and not is_algebraic(atom) for atom in atoms(formula)
    ):
        return True
    factors = (factor for term in compared_terms(formula) for monomial in expand(term) for factor in monomial)
    return any(x.name in atom.free and power > LIMITS.solver_degree for atom, power in factors)


def _prove_contrapositive(goal: Goal, denied: Theorem, x: Term, budget: float) -> Theorem | None:
    """Speak of a new variable in place of x. Unlike x, it has samples at which the goal fails."""
    ctx = goal.ctx
    others = [known for known in ctx.facts if known is not denied and x.name in known.claim.free]

    def build() -> tuple[Context, Term, Term]:
        y = ctx.session.fresh("y", x.integer)
        supposed = conjunction([normal(app("not", goal.formula)), *[known.claim for known in others]]).replacing(x, y)
        return ctx.introducing(y, None, None, supposed), y, supposed

    inner, y, supposed = ctx.keep(("contrapositive", goal.formula, denied), build)
    denial = prove(inner, normal(app("not", denied.claim.replacing(x, y))), budget)
    if denial is None:
        return None
    return hence(goal.formula, instantiate(discharge(supposed, denial), {y.name: x}), denied, *others)
