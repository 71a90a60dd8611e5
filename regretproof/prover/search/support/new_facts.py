"""Going on with a new fact about sums. It is proved only once the goal has turned out to follow from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from regretproof.logic.normal import normal
from regretproof.logic.terms import ZERO, Term, app, subterms
from regretproof.prover.kernel.rules import Theorem, assume, deduce, discharge
from regretproof.prover.search.algebra import TOTALS, is_ground
from regretproof.prover.search.derived_rules import hence, replaced, right
from regretproof.prover.search.engine.assumptions import assuming
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, Proposer, prove, prove_all
from regretproof.prover.search.limits import LIMITS

Reason = Callable[[float], Theorem | None]  # given a budget
_HAS_A_NEW_FACT = ("new fact",)


def _has_a_new_fact(ctx: Context | None) -> bool:
    return ctx is not None and (ctx.keep(_HAS_A_NEW_FACT, bool) or _has_a_new_fact(ctx.parent))


def _at_once(ctx: Context, formula: Term) -> Theorem | None:
    """By arithmetic, or by arithmetic on the logarithms of two products of powers."""
    is_a_product = all(side.op not in ("+", "-") and side is not ZERO for side in formula.args)
    if is_a_product and any(part.op == "^" and part.args[1].free for part in subterms(formula)):
        a, b = formula.args
        order = ctx.use("log-compare", x=a, y=b)
        if order and (shown := prove_all(ctx, formula, [app(formula.op, app("log", a), app("log", b))], 0, order)):
            return shown
    return prove(ctx, formula, 0)


def _with_zero(goal: Goal, case: Term) -> Theorem | None:
    """If the case is that a sum is 0, put that in at once. It may be absurd, and the simplifier would then stray."""
    if case.op != "=" or case.args[1] is not ZERO or (total := normal(case.args[0])).op != "sum":
        return None
    without = replaced(normal(goal.formula), [hence(app("=", total, 0), assume(case))])
    shown = prove(goal.ctx, right(without), 0) if right(without) is not normal(goal.formula) else None
    return hence(goal.formula, shown, without) if shown else None


def on_written_goals_first(goal: Goal, propose: Proposer) -> Iterator[ProofMove]:
    """What is left of a goal after other moves is seldom a named inequality, and there is much of it. So it waits."""
    if all(is_ground(part.index) for part in subterms(goal.formula) if part.op in TOTALS):  # none is in normal form
        yield from propose(goal)
        return

    def run(budget: float) -> Theorem | None:
        moves = goal.ctx.keep(("late moves", goal.formula, propose), lambda: list(propose(goal)))
        for move in moves:
            if move.cost <= budget + 1 and (theorem := move.run(budget + 1 - move.cost)):
                goal.ctx.session.methods[theorem] = move.name
                return hence(goal.formula, theorem)
        return None

    yield ProofMove(LIMITS.late_cost, run, "logic")


def with_new_fact(goal: Goal, name: str, cases: Sequence[Term], reason: Reason) -> Iterator[ProofMove]:
    """The move that proves the goal in each case, and by `reason` that one of the cases holds.

    Putting the fact to use may take a move of its own, so it always leaves the budget for one.
    """
    ctx = goal.ctx
    is_first = not _has_a_new_fact(ctx)

    def run(budget: float) -> Theorem | None:
        proofs = []
        for case in cases:
            proof = deduce(goal.formula, [assume(case)], "linear", LIMITS.quick_effort) or _with_zero(goal, case)
            if proof is None:
                inner = assuming(ctx, case)
                inner.keep(_HAS_A_NEW_FACT, lambda: True)
                proof = _at_once(inner, goal.formula) or prove(inner, goal.formula, max(budget, 1))
            if proof is None:
                return None
            proofs.append(discharge(case, proof))
        known = reason(budget + LIMITS.reason_budget)
        return hence(goal.formula, known, *proofs) if known else None

    if all(case not in ctx.statement.hypotheses for case in cases):
        yield ProofMove(1 if is_first else 2, run, name)
