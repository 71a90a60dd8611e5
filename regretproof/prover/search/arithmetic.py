"""Leaves of a proof: gather the facts that bear on a goal, and ask the kernel whether it follows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import takewhile
from typing import TYPE_CHECKING

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, TRUE, Term, app, conjunction, conjuncts, subterms
from regretproof.prover.kernel.rules import Theorem, apply, deduce, on_box
from regretproof.prover.kernel.smt import Method
from regretproof.prover.search import facts
from regretproof.prover.search.algebra import atoms, body_at, factorise, is_algebraic, is_ground, relation, sequences_in
from regretproof.prover.search.memory import Doubt
from regretproof.prover.search.simplify import tidied, tidy
from regretproof.prover.search.toolkit import fact, hence, right
from regretproof.prover.search.universals import choices, indices_in

if TYPE_CHECKING:
    from regretproof.prover.search.context import Context

MAX_FACTS = 70
MAX_DEGREE = 9  # past this, z3 is apt to overrun its limits
MAX_NESTING = 3  # side conditions of side conditions get ever less work
QUICK_EFFORT = 8_000


def side_condition(ctx: Context, formula: Term) -> Theorem | None:
    goal = normal(formula)
    if goal is TRUE:
        return hence(formula)
    # What is true of sizes and indices may come from a range being open, and never needs an instance.
    sizes = goal.op != "forall" and all(atom.integer and atom.op in ("var", "argmax") for atom in atoms(goal))
    home = ctx.home(goal)
    theorem = home.remember(("holds", goal), lambda: _side_condition(home, goal, sizes), None)
    if theorem is None and sizes and home is not ctx:
        theorem = ctx.remember(("holds", goal), lambda: _side_condition(ctx, goal, sizes), None)
    return theorem and (theorem if theorem.claim is formula else hence(formula, theorem))


def _side_condition(ctx: Context, goal: Term, sizes: bool) -> Theorem | None:
    ctx.session.tick()
    if known := next((known for known in ctx.facts + ctx.universals if known.claim is goal), None):
        return known
    if goal.op == "and":
        parts = list(takewhile(bool, map(ctx.holds, goal.args)))
        return hence(goal, *filter(None, parts)) if len(parts) == len(goal.args) else None
    if sizes:
        ranges = [known for atom in atoms(goal) for known in facts.about_atom(ctx, atom)]
        premises = [known for known in ctx.facts if all(atom.integer for atom in atoms(known.claim))]
        if theorem := deduce(goal, premises + ranges):
            return theorem
    if not ctx.allows(goal):
        return None
    if goal.op == "forall":
        each = ctx.for_each(goal.args[1], goal.args[2], lambda inner, index: inner.holds(body_at(goal, index)))
        return each and hence(goal, each)
    if goal.op == "not" and goal.args[0].op == "=" and (sign := ctx.sign(goal.args[0].args[0])):
        return hence(goal, *filter(None, [ctx.holds(relation(goal.args[0].args[0] * sign, strict=True))]))
    if goal.op in (">", ">=") and (theorem := _by_factors(ctx, goal)):
        return theorem
    session = ctx.session
    session.nesting += 1
    try:
        theorem = follows(ctx, goal, rounds=0)
        if theorem is None and session.nesting <= MAX_NESTING:
            simple = tidy(ctx, goal)
            theorem = follows(ctx, right(simple), rounds=2 if session.nesting == 1 else 1)
            if theorem is None and sum(atom.op in ("exp", "log") for atom in atoms(right(simple))) > 1:
                *_, near = gather(ctx, right(simple), rounds=1)
                theorem = deduce(right(simple), near + facts.comparisons(ctx, right(simple), near))
            theorem = theorem or deduce(right(simple), ctx.facts, "linear", QUICK_EFFORT)
            theorem = theorem and hence(goal, theorem, simple)
    finally:
        session.nesting -= 1
    session.tracker.note(Doubt.NONE if theorem else Doubt.CIRCULAR if session.nesting else Doubt.UNPROVED)
    return theorem


def _by_factors(ctx: Context, goal: Term) -> Theorem | None:
    """A high power is multiplied out beyond z3's reach, but its sign is that of its factors, or else of its terms."""
    if _degree(goal) < 5:
        return None
    if theorem := signed_product(ctx, goal, ctx.holds):
        return theorem
    terms = [monomial_term(*item) for item in expand(goal.args[0]).items()]
    signs = conjunction(relation(term, strict=False) for term in terms)
    if len(terms) == 1 or _degree(goal) <= MAX_DEGREE or not ctx.allows(signs):
        return None
    positive = next(filter(None, (ctx.holds(relation(term, strict=True)) for term in terms)), None)
    each = ctx.holds(signs)
    return each and deduce(goal, [each, positive or each])


@lru_cache(maxsize=50_000)
def _degree(claim: Term) -> int:
    sides = [part.args[0] for part in subterms(claim) if part.op in (">=", ">", "=") and is_ground(part)]
    return max((sum(int(k) for a, k in m if a.op != "exp") for side in sides for m in expand(side)), default=0)


def signed_product(ctx: Context, goal: Term, prove: Callable[[Term], Theorem | None]) -> Theorem | None:
    """Prove an inequality from the signs of its factors, if it has more than one."""
    strict = goal.op == ">"
    lead, found = factorise(goal.args[0])
    if len(found) < 2 and all(power == 1 for _, power in found):
        return None
    needs, steps, product = [], [], ONE
    for factor, power in found:
        parts = [factor ** (power - power % 2)] * (power > 1)
        if power > 1:
            steps.append(fact("square-sign", x=factor ** (power // 2)))
            steps += [fact("product-nonzero", x=factor, y=factor**k) for k in range(1, power // 2) if strict]
            needs += [app("!=", factor, 0)] * strict
        if power % 2:
            sign = next((s for s in (1, -1) if ctx.allows(relation(factor * s, strict))), 0)
            lead *= sign
            parts.append(factor * sign)
            needs.append(relation(factor * sign, strict))
        for part in parts:
            steps.append(fact("product-sign", x=product, y=part))
            product *= part
    shown = prove(conjunction(needs)) if lead > 0 else None
    return shown and deduce(goal, [shown, *steps])


def instances(ctx: Context, terms: Sequence[Term], universals: Iterable[Theorem]) -> Iterator[Theorem]:
    """The facts for every index, at the indices that the terms mention."""
    table, names = indices_in(terms), frozenset[str]().union(*[term.free for term in terms])
    for universal in universals if table else ():
        sequences = sequences_in(universal.claim)
        if sequences and ctx.written_out(sequences).isdisjoint(names):
            continue
        origin = ctx.origin(universal)
        simple = origin.remember(("universal", universal), partial(_simple_universal, origin, universal), universal)
        for values in choices(simple.claim, table):
            home = ctx.home(simple.claim, *values)
            nothing: list[Theorem] = []
            yield from home.remember(("instance", simple, values), partial(_instance, home, simple, values), nothing)


def _simple_universal(ctx: Context, universal: Theorem) -> Theorem:
    equivalence = ctx.simplify(universal.claim)
    return hence(right(equivalence), universal, equivalence) if right(equivalence).op == "forall" else universal


def _instance(ctx: Context, universal: Theorem, values: Sequence[Term]) -> list[Theorem]:
    theorem = ctx.instance(universal, values)
    parts = [hence(part, theorem) for part in conjuncts(normal(theorem.claim))] if theorem else []
    simple = [tidied(ctx, part) for part in parts]
    return [hence(part, known) for known in simple for part in conjuncts(known.claim)]


def related(ctx: Context, near: Term) -> list[Theorem]:
    """The facts that share a name with a term, with those for every index taken at its indices."""
    known = [*ctx.facts, *instances(ctx, [near], ctx.universals)]
    return [theorem for theorem in known if not theorem.claim.free.isdisjoint(near.free)]


def gather(ctx: Context, goal: Term, rounds: int) -> Iterator[list[Theorem]]:
    """Ever longer lists of facts: first those about the goal's atoms alone, then those a step further off."""
    chosen: dict[Term, Theorem] = {}
    seen = dict.fromkeys(atoms(goal))
    terms, described, highest = [goal], 0, max(MAX_DEGREE, _degree(goal))
    for distance in range(rounds + 1):
        thorough = ctx.session.nesting <= (1 if distance else MAX_NESTING)
        extra = [
            u
            for atom in facts.with_universals(ctx, terms, seen if thorough else ())
            for u in facts.universals_of(ctx, atom)
        ]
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
            for known in facts.about_atom(ctx, atom) if thorough or atom.op not in ("sum", "prod") else ():
                chosen[known.claim] = known
        described = len(seen)
        chosen.update((known.claim, known) for known in pool if all(atom in seen for atom in atoms(known.claim)))
        yield [
            known
            for claim, known in chosen.items()
            if claim.op != "forall" and claim is not TRUE and _degree(claim) <= highest
        ]


def follows(ctx: Context, goal: Term, rounds: int) -> Theorem | None:
    """A quick try at a normal goal."""
    if goal is TRUE:
        return hence(goal)
    if not goal.free and goal.op in (">", ">=") and (sign := on_box(goal.args[0], {}, 1)):
        return hence(goal, apply(sign))
    tried = -1
    method: Method = "nonlinear" if _degree(goal) <= MAX_DEGREE else "linear"
    for premises in gather(ctx, goal, rounds):
        ctx.session.tick(10)
        if len(premises) > tried and (theorem := deduce(goal, premises, method, QUICK_EFFORT)):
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
        attempts: list[tuple[list[Theorem], Method]] = [
            (richer + facts.products(goal, richer), "linear"),
            (richer, "nonlinear"),
        ]
        if len(unknowns) <= 6 + 2 * effort and (len(unknowns) == 1 or max(map(_degree, claims)) <= 6 + 2 * effort):
            attempts.append((premises if all(is_algebraic(a) for a in unknowns if a.free) else richer, "algebraic"))
        if any(atom.op == "floor" for atom in unknowns) or all(atom.integer for atom in unknowns):
            attempts.append((richer, "integer"))
        if _degree(goal) > 2 * MAX_DEGREE and len(unknowns) > 1:
            del attempts[1:]
        for known, method in attempts:
            ctx.session.tick(30 * effort**2)
            if theorem := deduce(goal, known, method, 2 * QUICK_EFFORT * effort**2):
                return theorem
    return _follows_from_all(ctx, goal, premises)


def _follows_from_all(ctx: Context, goal: Term, near: list[Theorem]) -> Theorem | None:
    """A chain of facts may be of any length, if each link is linear, as it stands or in logarithms."""
    far = [known for known in ctx.facts if known not in near and _degree(known.claim) <= MAX_DEGREE]
    logs = [facts.in_logs(ctx, known) for known in near + far] if far and not ctx.session.shallow else []
    return deduce(goal, [*near, *far, *filter(None, logs)], "linear", 10**5) if far else None
