"""Quick proofs, with no moves, of the conditions that identities and standard facts ask for."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, TRUE, Term, app, conjunction
from regretproof.prover.kernel.rules import Theorem, deduce
from regretproof.prover.search.algebra import SIGNS, atoms, body_at, degree, relation
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.arithmetic import follows, nearby
from regretproof.prover.search.engine.atom_facts import about_atom
from regretproof.prover.search.engine.comparisons import comparisons
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.memo import SIDE_CONDITION, Doubt
from regretproof.prover.search.engine.tidying import tidy
from regretproof.prover.search.factoring import factorise
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact


def side_condition(ctx: Context, formula: Term) -> Theorem | None:
    goal = normal(formula)
    if goal is TRUE:
        return hence(formula)
    # What is true of sizes and indices may come from a range being open, and never needs an instance.
    sizes = goal.op != "forall" and all(atom.integer and atom.op in ("var", "argmax") for atom in atoms(goal))
    home = ctx.home(goal)
    theorem = home.memo.answer((SIDE_CONDITION, goal), lambda: _prove(home, goal, sizes), None)
    if theorem is None and sizes and home is not ctx:
        theorem = ctx.memo.answer((SIDE_CONDITION, goal), lambda: _prove(ctx, goal, sizes), None)
    if theorem is None or theorem.claim is formula:
        return theorem
    return hence(formula, theorem)


def _prove(ctx: Context, goal: Term, sizes: bool) -> Theorem | None:
    ctx.session.tick()
    for known in ctx.facts + ctx.universals:
        if known.claim is goal:
            return known
    if goal.op == "and":
        return _each_conjunct(ctx, goal)
    if sizes and (theorem := _from_sizes(ctx, goal)):
        return theorem
    if not ctx.allows(goal):
        return None
    if goal.op == "forall":
        each = ctx.for_each(*goal.ends, lambda inner, index: inner.holds(body_at(goal, index)))
        return hence(goal, each) if each else None
    if goal.op == "not" and goal.args[0].op == "=":
        term = goal.args[0].args[0]
        if sign := ctx.sign(term):
            signed = ctx.holds(relation(term * sign, strict=True))
            return hence(goal, signed) if signed else None
    # A high power is multiplied out beyond the solver's reach, but its sign is that of its factors.
    is_high = goal.op in SIGNS and degree(goal) >= LIMITS.factoring_degree
    if is_high and (theorem := signed_product(ctx, goal, ctx.holds)):
        return theorem
    session = ctx.session
    session.nesting += 1
    try:
        theorem = _by_arithmetic(ctx, goal)
    finally:
        session.nesting -= 1
    if theorem is None:
        session.memo_stack.note(Doubt.CIRCULAR if session.nesting else Doubt.UNPROVED)
    return theorem


def _each_conjunct(ctx: Context, goal: Term) -> Theorem | None:
    proofs = []
    for part in goal.args:
        proof = ctx.holds(part)
        if proof is None:
            return None
        proofs.append(proof)
    return hence(goal, *proofs)


def _from_sizes(ctx: Context, goal: Term) -> Theorem | None:
    ranges = [known for atom in atoms(goal) for known in about_atom(ctx, atom)]
    premises = [known for known in ctx.facts if all(atom.integer for atom in atoms(known.claim))]
    return deduce(goal, premises + ranges)


def _by_arithmetic(ctx: Context, goal: Term) -> Theorem | None:
    """Side conditions of side conditions get ever less work."""
    theorem = follows(ctx, goal, reach=0)
    if theorem or ctx.session.nesting > LIMITS.side_condition_nesting:
        return theorem
    equivalence = tidy(ctx, goal)
    simple = right(equivalence)
    theorem = follows(ctx, simple, LIMITS.fact_distance if ctx.session.nesting == 1 else 1)
    if theorem is None and sum(atom.op in ("exp", "log") for atom in atoms(simple)) > 1:
        near = nearby(ctx, simple)
        theorem = deduce(simple, near + comparisons(ctx, simple, near))
    theorem = theorem or deduce(simple, ctx.facts, "linear", LIMITS.quick_effort)
    return hence(goal, theorem, equivalence) if theorem else None


def signed_product(ctx: Context, goal: Term, prove: Callable[[Term], Theorem | None]) -> Theorem | None:
    """Prove an inequality from the signs of its factors, if it has more than one."""
    strict = goal.op == ">"
    lead, found = factorise(goal.args[0])
    if sum(power for _, power in found) <= 1:
        return None
    needs, steps, product = [], [], ONE
    for factor, power in found:
        parts = []
        if half := power // 2:
            parts.append(factor ** (2 * half))
            steps.append(fact("square-sign", x=factor**half))
            if strict:
                steps += [fact("product-nonzero", x=factor, y=factor**k) for k in range(1, half)]
                needs.append(app("!=", factor, 0))
        if power % 2:
            sign = next((s for s in (1, -1) if ctx.allows(relation(factor * s, strict))), 0)
            lead *= sign
            parts.append(factor * sign)
            needs.append(relation(factor * sign, strict))
        for part in parts:
            steps.append(fact("product-sign", x=product, y=part))
            product *= part
    shown = prove(conjunction(needs)) if lead > 0 else None
    return deduce(goal, [shown, *steps]) if shown else None
