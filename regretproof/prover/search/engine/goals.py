"""Proving a formula: take its logic apart, and hand what is left to the moves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from regretproof.logic.normal import normal
from regretproof.logic.terms import TRUE, Term, app
from regretproof.prover.kernel.rules import Theorem, apply, discharge, induction, specialise
from regretproof.prover.search.algebra import body_at, recurrences_in
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.assumptions import assuming
from regretproof.prover.search.engine.context import Context


@dataclass(frozen=True)
class ProofMove:
    """A way to prove a goal. `run` gets what is left of the budget after `cost`, and may be called again with more."""

    cost: float
    run: Callable[[float], Theorem | None]
    name: str  # as a verdict lists it


@dataclass(frozen=True)
class Goal:
    """A formula to prove in a context. Once tidy, it is most often `term >= 0` or `term > 0`."""

    ctx: Context
    formula: Term

    @property
    def term(self) -> Term:
        return self.formula.args[0]

    @property
    def strict(self) -> bool:
        return self.formula.op == ">"

    @property
    def strictness(self) -> tuple[bool, ...]:
        """Whether one of two parts that add up to the goal may be the strict one: not at first, and then if need be."""
        return (False, True) if self.strict else (False,)

    def through(self, cost: float, name: str, parts: list[Term], *known: Theorem) -> ProofMove:
        """The move that proves some formulas, from which and from what is `known` this goal follows."""
        return ProofMove(cost, lambda budget: prove_all(self.ctx, self.formula, parts, budget, *known), name)

    def split(self, cost: float, cases: list[Term], name: str = "cases") -> ProofMove:
        """The move that proves this goal in each case, and that the cases leave nothing out."""
        return self.through(cost, name, [app("or", *cases), *[app("implies", case, self.formula) for case in cases]])


Proposer = Callable[[Goal], Iterator[ProofMove]]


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
        case "forall", _:
            each = ctx.for_each(*formula.ends, lambda inner, index: prove(inner, body_at(formula, index), budget))
            return hence(formula, each) if each else _along_a_recurrence(ctx, formula, budget)
        case "or", (option, *_) if known := ctx.holds(option):
            return hence(formula, known)
        case "implies", (condition, conclusion):
            if known := ctx.holds(conclusion) or ctx.holds(app("not", condition)):
                return hence(formula, known)
            theorem = prove(assuming(ctx, condition), conclusion, budget)
            return discharge(condition, theorem) if theorem else None
    return ctx.procedures.by_moves(ctx, formula, budget)


def prove_all(ctx: Context, goal: Term, parts: list[Term], budget: float, *known: Theorem) -> Theorem | None:
    """Prove the parts, from which and from what is `known` the goal follows by linear arithmetic."""
    if not all(map(ctx.allows, parts)):
        return None
    proofs = []
    for part in parts:
        proof = prove(ctx, part, budget)
        if proof is None:
            return None
        proofs.append(proof)
    return hence(goal, *proofs, *known)


def _along_a_recurrence(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    """Prove `P[t] for t in a..b` by induction, if it is about a sequence that a fact takes from round to round."""
    if budget < 1 or formula.body.op == "implies":
        return None
    recurring = {name for universal in ctx.universals for name in recurrences_in(universal.claim)}
    recurring |= {rule.left.name for rule in ctx.rewrite_rules if rule.descent}
    return None if recurring.isdisjoint(formula.free) else _by_induction(ctx, formula, budget - 1)


def _by_induction(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    rule = induction(formula)
    shown = prove(ctx, rule.claim.args[0], budget)
    return apply(rule, shown) if shown else None


def at_last_index(ctx: Context, formula: Term, budget: float) -> Theorem | None:
    """Prove `P[m] for m in a..b` by induction, and conclude P[b]."""
    each = _by_induction(ctx, formula, budget)
    return ctx.detach(specialise(each, formula.last)) if each else None
