"""Leaves of a proof: gather the facts that bear on a goal, and ask the kernel whether it follows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from prover.kernel.normal import normal
from prover.kernel.rules import Theorem, apply, deduce, on_box
from prover.kernel.smt import Method
from prover.search import facts
from prover.search.algebra import atoms, body_at, is_algebraic
from prover.search.simplify import tidied, tidy
from prover.search.toolkit import hence, right
from prover.search.universals import choices, indices_in
from prover.terms import TRUE, Term, conjuncts

if TYPE_CHECKING:
    from prover.search.context import Context

MAX_FACTS = 70
QUICK_EFFORT = 8_000


def side_condition(ctx: Context, formula: Term) -> Theorem | None:
    goal = normal(formula)
    if goal is TRUE:
        return hence(formula)
    home = ctx.home(goal)
    theorem = home.remember(("holds", goal), lambda: _side_condition(home, goal), None)
    if theorem is None and home is not ctx and all(atom.integer for atom in atoms(goal)) and goal.op != "forall":
        theorem = ctx.remember(("holds", goal), lambda: _side_condition(ctx, goal), None)  # a range is not empty
    return theorem and (theorem if theorem.claim is formula else hence(formula, theorem))


def _side_condition(ctx: Context, goal: Term) -> Theorem | None:
    ctx.session.tick()
    if known := next((known for known in ctx.facts + ctx.universals if known.claim is goal), None):
        return known
    if not ctx.allows(goal):
        return None
    if goal.op == "and":
        parts = []
        for part in goal.args:
            parts.append(ctx.holds(part))
            if parts[-1] is None:
                return None
        return hence(goal, *filter(None, parts))
    if goal.op == "forall":
        each = ctx.for_each(goal.args[1], goal.args[2], lambda inner, index: inner.holds(body_at(goal, index)))
        return each and hence(goal, each)
    if theorem := follows(ctx, goal, rounds=0):
        return theorem
    simple = tidy(ctx, goal)
    theorem = follows(ctx, right(simple), rounds=2)
    return theorem and hence(goal, theorem, simple)


def instances(ctx: Context, terms: Sequence[Term], universals: Iterable[Theorem]) -> Iterator[Theorem]:
    """The facts for every index, at the indices that the terms mention."""
    table = indices_in(terms)
    for universal in universals:
        home = ctx.home(universal.claim)
        simple = home.remember(("universal", universal), lambda u=universal, h=home: _simple_universal(h, u), universal)  # type: ignore[misc]
        for values in choices(simple.claim, table):
            yield from ctx.remember(("instance", simple, values), lambda u=simple, v=values: _instance(ctx, u, v), [])  # type: ignore[misc]


def _simple_universal(ctx: Context, universal: Theorem) -> Theorem:
    equivalence = ctx.simplify(universal.claim)
    return hence(right(equivalence), universal, equivalence) if right(equivalence).op == "forall" else universal


def _instance(ctx: Context, universal: Theorem, values: Sequence[Term]) -> list[Theorem]:
    theorem = ctx.instance(universal, values)
    parts = [hence(part, theorem) for part in conjuncts(normal(theorem.claim))] if theorem else []
    simple = [part if facts.fixes_a_sum(part.claim) else tidied(ctx, part) for part in parts]
    return [hence(part, known) for known in simple for part in conjuncts(known.claim)]


def related(ctx: Context, near: Term) -> list[Theorem]:
    """The facts that share a name with a term, with those for every index taken at its indices."""
    known = [*ctx.facts, *instances(ctx, [near], ctx.universals)]
    return [theorem for theorem in known if not theorem.claim.free.isdisjoint(near.free)]


def gather(ctx: Context, goal: Term, rounds: int) -> Iterator[list[Theorem]]:
    """Ever longer lists of facts: first those about the goal's atoms alone, then those a step further off."""
    chosen: dict[Term, Theorem] = {}
    seen = dict.fromkeys(atoms(goal))
    terms, described = [goal], 0
    for distance in range(rounds + 1):
        extra = [u for atom in facts.with_universals(terms) for u in facts.universals_of(ctx, atom)]
        pool = [*ctx.facts, *instances(ctx, terms, ctx.universals + extra)]
        subjects = {atom for atom in seen if atom.free}
        if distance:
            near = [known for known in pool if not subjects.isdisjoint(atoms(known.claim))]
            for known in sorted(near, key=lambda known: known.claim.size):
                if known.claim not in chosen and len(chosen) < MAX_FACTS:
                    chosen[known.claim] = known
                    terms.append(known.claim)
                    seen.update(dict.fromkeys(atoms(known.claim)))
        for atom in list(seen)[described:]:
            for known in facts.about_atom(ctx, atom):
                chosen[known.claim] = known
        described = len(seen)
        chosen.update((known.claim, known) for known in pool if all(atom in seen for atom in atoms(known.claim)))
        yield [known for claim, known in chosen.items() if claim.op != "forall" and claim is not TRUE]


def follows(ctx: Context, goal: Term, rounds: int) -> Theorem | None:
    """A quick try at a normal goal."""
    if goal is TRUE:
        return hence(goal)
    if not goal.free and goal.op in (">", ">=") and (sign := on_box(goal.args[0], {}, 1)):
        return hence(goal, apply(sign))
    tried = -1
    for premises in gather(ctx, goal, rounds):
        if len(premises) > tried and (theorem := deduce(goal, premises, "nonlinear", QUICK_EFFORT)):
            return theorem
        tried = len(premises)
    return None


def follows_with_effort(ctx: Context, goal: Term, effort: int) -> Theorem | None:
    """A longer try, with the order of exponentials and logarithms, and with a complete procedure where it is small."""
    tried = -1
    for premises in gather(ctx, goal, rounds=2):
        if len(premises) == tried:
            continue
        tried = len(premises)
        claims = [goal, *[premise.claim for premise in premises]]
        unknowns = list(dict.fromkeys(atom for claim in claims for atom in atoms(claim)))
        richer = premises + ([] if ctx.session.shallow else facts.comparisons(ctx, goal, premises))
        attempts: list[tuple[list[Theorem], Method]] = [(richer, "linear"), (richer, "nonlinear")]
        if len(unknowns) <= 6 + 2 * effort:
            attempts.append((premises if all(is_algebraic(a) for a in unknowns if a.free) else richer, "algebraic"))
        if any(atom.op == "floor" for atom in unknowns) or all(atom.integer for atom in unknowns):
            attempts.append((richer, "integer"))
        for known, method in attempts:
            ctx.session.tick()
            if theorem := deduce(goal, known, method, 2 * QUICK_EFFORT * effort**2):
                return theorem
    return None
