"""The search: take a formula apart, then try moves on each inequality, the cheap ones first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.terms import FALSE, TRUE, SortError, Term, app, conjunction
from regretproof.prover.kernel.calculus import NotSmoothError
from regretproof.prover.kernel.rules import RuleError, Theorem, apply, discharge, induction, specialise
from regretproof.prover.search import arithmetic, written
from regretproof.prover.search.algebra import body_at, recurrences_in, relation
from regretproof.prover.search.context import Context
from regretproof.prover.search.simplify import tidy
from regretproof.prover.search.toolkit import hence, right

# A move that the kernel refuses, or that grows too large, is only a move that failed.
DEAD_ENDS = (TooLargeError, NotSmoothError, RuleError, SortError)


@dataclass(frozen=True)
class Move:
    """A way to prove a goal. `run` gets what is left of the budget after `cost`, and may be called again with more."""

    cost: float
    run: Callable[[float], Theorem | None]
    name: str = ""


@dataclass
class Goal:
    """A tidy formula, most often `term >= 0` or `term > 0`, and how far the search for its proof has come."""

    ctx: Context
    formula: Term
    proof: Theorem | None = None
    open: bool = False  # the search is inside it now
    budget: float = -1
    effort: int = 0
    moves: dict[Tactic, list[Move]] = field(default_factory=dict)

    @property
    def term(self) -> Term:
        return self.formula.args[0]

    @property
    def strict(self) -> bool:
        return self.formula.op == ">"

    def through(self, cost: float, name: str, parts: list[Term], *known: Theorem) -> Move:
        """The move that proves some formulas, from which and from what is `known` this goal follows."""
        return Move(cost, lambda budget: prove_all(self.ctx, self.formula, parts, budget, *known), name)

    def split(self, cost: float, cases: list[Term], name: str = "cases") -> Move:
        """The move that proves this goal in each case, and that the cases leave nothing out."""
        return self.through(cost, name, [app("or", *cases), *[app("implies", case, self.formula) for case in cases]])


Tactic = Callable[[Goal], Iterator[Move]]


def prove(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    """A theorem whose claim is the formula, found with moves that cost at most `budget` along any branch."""
    session = ctx.session
    theorem = session.proved.get(formula) or _prove(ctx, formula, budget)
    if theorem and theorem.hypotheses <= session.givens:
        session.proved[formula] = theorem
    return theorem


def _prove(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    ctx.session.tick()
    if normal(formula) is TRUE:
        return hence(formula)
    if not ctx.allows(formula):
        return None
    match formula.op, formula.args:
        case "and", parts:
            return prove_all(ctx, formula, list(parts), budget)
        case "forall", (_, first, last, _):
            each = ctx.for_each(first, last, lambda inner, index: prove(inner, body_at(formula, index), budget))
            return hence(formula, each) if each else _along_a_recurrence(ctx, formula, budget)
        case "or", (option, *_) if known := ctx.holds(option):
            return hence(formula, known)
        case "implies", (condition, conclusion):
            if known := ctx.holds(conclusion) or ctx.holds(app("not", condition)):
                return hence(formula, known)
            theorem = prove(ctx.assuming(condition), conclusion, budget)
            return theorem and discharge(condition, theorem)
    if (logs := written.in_logs(ctx, formula)) and (theorem := prove_all(ctx, formula, logs[0], budget, *logs[1])):
        return theorem
    ctx = ctx.aligned(normal(formula))
    simple = ctx.remember(("tidy", normal(formula)), lambda: tidy(ctx, normal(formula)), None)
    theorem = simple and _prove_tidy(ctx, right(simple), budget)
    if theorem and simple:
        return hence(formula, theorem, simple)
    groups = ctx.keep(("groups", formula), lambda: written.groups(ctx, formula)) if budget >= 1 else None
    return prove_all(ctx, formula, groups, budget) if groups else None


def _along_a_recurrence(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    """Prove `P[t] for t in a..b` by induction, if it is about a sequence that a fact takes from round to round."""
    if budget < 1 or formula.args[3].op == "implies":
        return None
    recurring = {name for universal in ctx.universals for name in recurrences_in(universal.claim)}
    recurring |= {equation.left.name for equation in ctx.equations if equation.descent}
    return None if recurring.isdisjoint(formula.free) else _by_induction(ctx, formula, budget - 1)


def _by_induction(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    rule = induction(formula)
    shown = prove(ctx, rule.claim.args[0], budget)
    return shown and apply(rule, shown)


def at_last_index(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    """Prove `P[m] for m in a..b` by induction, and conclude P[b]."""
    each = _by_induction(ctx, formula, budget)
    return each and ctx.detach(specialise(each, formula.args[2]))


def prove_all(ctx: Context, goal: Term, parts: list[Term], budget: float, *known: Theorem) -> Theorem | None:
    """Prove the parts, from which and from what is `known` the goal follows."""
    proofs = []
    if not all(map(ctx.allows, parts)):
        return None
    for part in parts:
        proof = prove(ctx, part, budget)
        if proof is None:
            return None
        proofs.append(proof)
    return hence(goal, *proofs, *known)


def _prove_tidy(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    if formula.op in ("and", "forall", "true"):
        return prove(ctx, formula, budget)
    goal = ctx.keep(("goal", formula), lambda: Goal(ctx, formula))
    if goal.proof or goal.open or (budget <= goal.budget and goal.effort >= ctx.session.effort):
        return goal.proof
    goal.open = True
    try:
        goal.proof = _attempt(goal, budget)
        goal.budget = budget
    finally:
        goal.open = False
    return goal.proof


def _attempt(goal: Goal, budget: float) -> Theorem | None:
    ctx, formula = goal.ctx, goal.formula
    if formula is FALSE:
        return _absurd(ctx)
    if goal.budget < 0 and (theorem := arithmetic.follows(ctx, formula, rounds=1)):
        return theorem
    if goal.effort < ctx.session.effort:
        if theorem := arithmetic.follows_with_effort(ctx, formula, ctx.session.effort):
            return theorem
        goal.effort = ctx.session.effort
    # Each tactic's cheap moves run before the next tactic is even asked.
    for dear in (False, True):
        for least, ops, tactic in ctx.session.tactics:
            if budget >= least and formula.op in ops and not (ctx.session.shallow and least):
                if tactic not in goal.moves:
                    goal.moves[tactic] = _moves(goal, tactic)
                for move in goal.moves[tactic]:
                    if move.cost <= budget and (move.cost > 1) == dear and (theorem := _run(move, budget - move.cost)):
                        ctx.session.methods[theorem] = move.name
                        return theorem
    return None


def _moves(goal: Goal, tactic: Tactic) -> list[Move]:
    moves: list[Move] = []
    with suppress(*DEAD_ENDS):  # the moves found so far still stand
        moves.extend(tactic(goal))
    return moves


def _run(move: Move, budget: float) -> Theorem | None:
    try:
        return move.run(budget)
    except DEAD_ENDS:
        return None


def _absurd(ctx: Context) -> Theorem | None:
    """That a case cannot arise: the other facts deny one of the latest."""
    for known in ctx.facts[::-1][:4]:
        if denial := arithmetic.follows_with_effort(ctx, normal(app("not", known.claim)), ctx.session.effort):
            return hence(FALSE, known, denial)
    return None


def logic(goal: Goal) -> Iterator[Move]:
    """Equations, their denials and alternatives come down to inequalities."""
    formula = goal.formula
    if formula.op == "=":
        yield goal.through(0, "logic", [relation(goal.term * sign, strict=False) for sign in (1, -1)])
    elif formula.op == "not" and formula.args[0].op == "=":
        for sign in (1, -1):
            yield goal.through(0, "logic", [relation(formula.args[0].args[0] * sign, strict=True)])
    elif formula.op == "or":
        yield from (goal.through(0, "logic", [option]) for option in formula.args)
        for option in formula.args:
            others = conjunction(app("not", other) for other in formula.args if other is not option)
            yield goal.through(1, "logic", [app("implies", others, option)])
