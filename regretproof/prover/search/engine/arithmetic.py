"""The leaves of a proof: gather the facts that bear on a goal, and ask the kernel whether it follows.

The kernel abstracts each atom to an unknown, so what it decides is polynomial arithmetic.
"""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import expand
from regretproof.logic.terms import TRUE, Term
from regretproof.prover.kernel.rules import Theorem, apply, deduce, on_box
from regretproof.prover.kernel.smt import Method
from regretproof.prover.search.algebra import SIGNS, TOTALS, atoms, degree, is_algebraic
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.atom_facts import about_atom, member_bounds
from regretproof.prover.search.engine.comparisons import comparisons, in_logs, products
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.instances import instances
from regretproof.prover.search.limits import LIMITS

# The units of work that a call of the solver counts for.
_QUICK_CALL, _LONG_CALL = 10, 30
_LONG_GOAL = 40  # monomials


def gather(ctx: Context, goal: Term, reach: int) -> Iterator[list[Theorem]]:
    """Relevance filtering: the facts about the goal's atoms alone, then those one shared atom further off each time."""
    chosen: dict[Term, Theorem] = {}
    seen = dict.fromkeys(atoms(goal))
    terms = [goal]
    described = 0
    highest = max(LIMITS.solver_degree, degree(goal))
    for distance in range(reach + 1):
        thorough = ctx.session.nesting <= (1 if distance else LIMITS.side_condition_nesting)
        members = member_bounds(ctx, terms, seen if thorough else ())
        pool = [*ctx.facts, *instances(ctx, terms, ctx.universals + members)]
        if distance:
            subjects = {atom for atom in seen if atom.free}
            near = [known for known in pool if not subjects.isdisjoint(atoms(known.claim))]
            for known in sorted(near, key=lambda known: known.claim.size):
                if known.claim not in chosen and len(chosen) < LIMITS.gathered_facts:
                    chosen[known.claim] = known
                    terms.append(known.claim)
                    seen.update(dict.fromkeys(atoms(known.claim)))
        for atom in list(seen)[described:]:
            if thorough or atom.op not in TOTALS:
                chosen.update((known.claim, known) for known in about_atom(ctx, atom))
        described = len(seen)
        chosen.update((known.claim, known) for known in pool if all(atom in seen for atom in atoms(known.claim)))
        yield [
            known
            for claim, known in chosen.items()
            if claim.op != "forall" and claim is not TRUE and degree(claim) <= highest
        ]


def nearby(ctx: Context, goal: Term) -> list[Theorem]:
    """The facts that share an atom with the goal, and those about their atoms."""
    *_, facts = gather(ctx, goal, reach=1)
    return facts


def follows(ctx: Context, goal: Term, reach: int) -> Theorem | None:
    """A quick try at a normal goal."""
    if goal is TRUE:
        return hence(goal)
    if not goal.free and goal.op in SIGNS and (sign := on_box(goal.args[0], {}, 1)):
        return hence(goal, apply(sign))
    tried = -1
    method: Method = "nonlinear" if degree(goal) <= LIMITS.solver_degree else "linear"
    for premises in gather(ctx, goal, reach):
        ctx.session.tick(_QUICK_CALL)
        if len(premises) > tried and (theorem := deduce(goal, premises, method, LIMITS.quick_effort)):
            return theorem
        tried = len(premises)
    return None


def follows_with_effort(ctx: Context, goal: Term, effort: int) -> Theorem | None:
    """A longer try, with the order of exponentials and logarithms, and with a complete procedure where it is small."""
    tried = -1
    for premises in gather(ctx, goal, LIMITS.fact_distance):
        if len(premises) == tried:
            continue
        tried = len(premises)
        for known, method in _solver_calls(ctx, goal, premises, effort):
            ctx.session.tick(_LONG_CALL * effort**2)
            if theorem := deduce(goal, known, method, 2 * LIMITS.quick_effort * effort**2):
                return theorem
    return _follows_from_all(ctx, goal, premises)


def _solver_calls(
    ctx: Context, goal: Term, premises: list[Theorem], effort: int
) -> Iterator[tuple[list[Theorem], Method]]:
    """The facts to give the solver and the method to ask for, the cheapest first."""
    claims = [goal, *[premise.claim for premise in premises]]
    unknowns = {atom for claim in claims for atom in atoms(claim)}
    richer = premises if ctx.session.shallow else premises + comparisons(ctx, goal, premises)
    yield richer + products(goal, richer), "linear"
    if degree(goal) > LIMITS.hopeless_degree and len(unknowns) > 1:
        return
    is_long = goal.op in SIGNS and degree(goal) > LIMITS.solver_degree and len(expand(goal.args[0])) > _LONG_GOAL
    if is_long and effort == 1 and len(unknowns) > 1:  # z3 would run to its time limit, and hold up the moves
        return
    yield richer, "nonlinear"
    size = LIMITS.complete_size + LIMITS.complete_size_per_effort * effort
    if len(unknowns) == 1 or max(len(unknowns), *map(degree, claims)) <= size:
        yield premises if all(is_algebraic(atom) for atom in unknowns if atom.free) else richer, "algebraic"
    if any(atom.op == "floor" for atom in unknowns) or all(atom.integer for atom in unknowns):
        yield richer, "integer"


def _follows_from_all(ctx: Context, goal: Term, near: list[Theorem]) -> Theorem | None:
    """A chain of facts may be of any length, if each link is linear, as it stands or in logarithms."""
    far = [known for known in ctx.facts if known not in near and degree(known.claim) <= LIMITS.solver_degree]
    if not far:
        return None
    logs = [] if ctx.session.shallow else [in_logs(ctx, known) for known in near + far]
    return deduce(goal, [*near, *far, *filter(None, logs)], "linear", LIMITS.chain_effort)
