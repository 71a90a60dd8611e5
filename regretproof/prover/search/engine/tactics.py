"""Trying moves on a goal, the cheap ones first. Iterative deepening returns to each goal, so its progress is kept."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.terms import FALSE, SortError, Term, app
from regretproof.prover.kernel.calculus import NotSmoothError
from regretproof.prover.kernel.rules import RuleError, Theorem
from regretproof.prover.search.algebra import SIGNS
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.arithmetic import follows, follows_with_effort
from regretproof.prover.search.engine.assumptions import aligned
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, Proposer, prove
from regretproof.prover.search.engine.tidying import tidy
from regretproof.prover.search.limits import LIMITS

# A move that the kernel refuses, or that grows too large, is only a move that failed.
DEAD_ENDS = (TooLargeError, NotSmoothError, RuleError, SortError)


@dataclass(frozen=True)
class Tactic:
    """A function that proposes moves, and when it is worth asking."""

    propose: Proposer
    takes: tuple[str, ...] = SIGNS  # the operators at the top of a goal
    least_budget: int = 1
    shallow: bool = False  # whether it is still plain arithmetic

    def suits(self, goal: Goal, budget: float) -> bool:
        allowed = self.shallow or not goal.ctx.session.shallow
        return allowed and budget >= self.least_budget and goal.formula.op in self.takes


@dataclass
class _GoalState:
    """How far the search for a proof of one tidy goal has come."""

    proof: Theorem | None = None
    open: bool = False  # the search is inside it now
    budget: float = -1  # the most with which it has failed
    effort: int = 0


@dataclass(frozen=True)
class TacticTable:
    """The tactics, in the order in which they are asked. Most take the tidy form, which mixes a goal's two sides."""

    on_tidy_form: Sequence[Tactic]
    before_tidying: Sequence[Tactic] = ()
    after_tidy_form_fails: Sequence[Tactic] = ()

    def prove(self, ctx: Context, formula: Term, budget: float) -> Theorem | None:
        if theorem := _by_moves(Goal(ctx, formula), self.before_tidying, budget):
            return theorem
        ctx = aligned(ctx, normal(formula))
        equivalence = ctx.memo.answer(("tidy", normal(formula)), lambda: tidy(ctx, normal(formula)), None)
        if equivalence and (theorem := self._prove_tidy(ctx, right(equivalence), budget)):
            return hence(formula, theorem, equivalence)
        return _by_moves(Goal(ctx, formula), self.after_tidy_form_fails, budget)

    def _prove_tidy(self, ctx: Context, formula: Term, budget: float) -> Theorem | None:
        if formula.op in ("and", "forall", "true"):
            return prove(ctx, formula, budget)
        state = ctx.keep(("goal", formula), _GoalState)
        has_failed = budget <= state.budget and ctx.session.effort <= state.effort
        if state.proof or state.open or has_failed:
            return state.proof
        state.open = True
        try:
            if formula is FALSE:
                state.proof = _absurd(ctx)
            else:
                goal = Goal(ctx, formula)
                state.proof = _by_arithmetic(goal, state) or _by_moves(goal, self.on_tidy_form, budget)
            state.budget = budget
        finally:
            state.open = False
        return state.proof


def _by_arithmetic(goal: Goal, state: _GoalState) -> Theorem | None:
    effort = goal.ctx.session.effort
    if state.budget < 0 and (theorem := follows(goal.ctx, goal.formula, reach=1)):
        return theorem
    if state.effort < effort:
        if theorem := follows_with_effort(goal.ctx, goal.formula, effort):
            return theorem
        state.effort = effort
    return None


def _by_moves(goal: Goal, tactics: Sequence[Tactic], budget: float) -> Theorem | None:
    # Each tactic's cheap moves run before the next tactic is even asked.
    for dear in (False, True):
        for tactic in tactics:
            if not tactic.suits(goal, budget):
                continue
            for move in _proposed(goal, tactic.propose):
                if move.cost <= budget and (move.cost > 1) == dear and (theorem := _run(move, budget - move.cost)):
                    goal.ctx.session.methods[theorem] = move.name
                    return theorem
    return None


def _proposed(goal: Goal, propose: Proposer) -> list[ProofMove]:
    def ask() -> list[ProofMove]:
        moves: list[ProofMove] = []
        with suppress(*DEAD_ENDS):  # the moves found so far still stand
            moves.extend(propose(goal))
        return moves

    return goal.ctx.keep(("moves", goal.formula, propose), ask)


def _run(move: ProofMove, budget: float) -> Theorem | None:
    try:
        return move.run(budget)
    except DEAD_ENDS:
        return None


def _absurd(ctx: Context) -> Theorem | None:
    """That a case cannot arise: the other facts deny one of the latest."""
    for known in reversed(ctx.facts[-LIMITS.latest_facts :]):
        if denial := follows_with_effort(ctx, normal(app("not", known.claim)), ctx.session.effort):
            return hence(FALSE, known, denial)
    return None
