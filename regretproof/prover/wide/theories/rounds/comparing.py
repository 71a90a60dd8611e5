"""Comparisons that are proved given some rounds, and then averaged."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import normal
from regretproof.logic.terms import INEQUALITIES, ZERO, Lambda, Range, Term, app, ascending, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.theories.chance.steps import Rule, averages_in, pointwise
from regretproof.prover.wide.theories.rounds.averaging import at_mean_points, by_linearity, mean_of_each_side
from regretproof.prover.wide.theories.rounds.clauses import clauses
from regretproof.prover.wide.theories.rounds.freezing import about_the_fresh, facts_about, frozen_proof
from regretproof.prover.wide.theories.rounds.means import existence_in, inside_a_sum
from regretproof.prover.wide.theories.rounds.settling import condition, is_settled
from regretproof.prover.wide.theories.rounds.steps import (
    Rewriting,
    applied,
    by_arithmetic,
    by_logic,
    exactly,
    has_rounds,
)
from regretproof.prover.wide.theories.rounds.towers import latest, news, tower
from regretproof.prover.wide.theories.rounds.views import without_rounds

_T = "for t in m..n"
_JENSEN_FOR_EXTREMES = {
    "bigmax": Rule(
        f"max(a[t] {_T}) <= E(max(A[t] {_T}))",
        ["m <= n", f"a[t] <= E(A[t]) {_T}"],
        [f"E(A[t]) <= E(max(A[s] for s in m..n)) {_T}"],
    ),
    "bigmin": Rule(
        f"min(a[t] {_T}) >= E(min(A[t] {_T}))",
        ["m <= n", f"a[t] >= E(A[t]) {_T}"],
        [f"E(A[t]) >= E(min(A[s] for s in m..n)) {_T}"],
    ),
}


_SIZE_BY_THE_SQUARE = Rule("E(abs(A)) <= sqrt(v)", ["E(A^2) <= v"], ["E(abs(A))^2 <= E(A^2)"])


def by_freezing(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    def prove(inside: Knowledge, frozen: Term) -> Theorem | None:
        return _entry_by_entry(inside, frozen, effort) or inside.prove(frozen, effort)

    given = [
        term.args[1] for term, _ in occurrences(goal) if term.op in CONDITIONALS and term.args[1].free <= goal.free
    ]
    for rounds in dict.fromkeys(given):
        known = [*facts_about(knowledge, goal), *existence_in(knowledge, goal)]
        freshness, kept = about_the_fresh(knowledge, goal, rounds, known)
        rest = [each for each in known if each not in kept]
        if theorem := frozen_proof(knowledge, goal, rounds, rest, prove, freshness, kept):
            return theorem
    return None


def _entry_by_entry(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """A constant extreme against the mean of a random one, as with a ghost sample."""
    for fixed, mean in (goal.args, goal.args[::-1]) if goal.op in ("<=", ">=") else ():
        varied = mean.args[0] if mean.op == "E" else mean
        if fixed.op not in _JENSEN_FOR_EXTREMES or fixed.random or varied.op != fixed.op or varied.ends != fixed.ends:
            continue
        entries = fixed.body, app("E", varied.body.replacing(varied.index, fixed.index))
        each = knowledge.prove(
            app("forall", *fixed.range, app("<=" if fixed.op == "bigmax" else ">=", *entries)), effort
        )
        values = {"a": Lambda((fixed.index,), fixed.body), "A": Lambda((varied.index,), varied.body)}
        theorem = _JENSEN_FOR_EXTREMES[fixed.op].apply(knowledge, each, **values, m=fixed.first, n=fixed.last)
        return exactly(knowledge, goal, theorem)
    return None


def _without_a_common_term(goal: Term) -> Term:
    """Two variances are compared so, once their means are seen to agree."""
    if goal.op in ("=", *INEQUALITIES) and all(side.op == "-" for side in goal.args):
        (left, one), (right, other) = (side.args for side in goal.args)
        return goal.with_args((left, right)) if one is other else goal
    return goal


def by_conditioning(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """A comparison of two means, from that of the means given the round before their last news."""
    if (bare := _without_a_common_term(goal)) is not goal:
        return by_logic(knowledge, goal, by_conditioning(knowledge, bare, effort))
    if goal.op not in ("=", *INEQUALITIES) or any(
        side.op != "E" and (side.random or averages_in(side)) for side in goal.args
    ):
        return None
    means = [side for side in goal.args if side.op == "E" and side.sort is ZERO.sort]
    if (
        not means
        or (rounds := latest(knowledge, news(knowledge, app("max", ZERO, *[mean.args[0] for mean in means])))) is None
    ):
        return None
    unsettled = [mean for mean in means if not is_settled(knowledge, mean.args[0], rounds)]
    sides = {mean: app("E-given", mean.args[0], rounds) if mean in unsettled else mean.args[0] for mean in means}
    if (theorem := by_freezing(knowledge, goal.with_args(sides.get(side, side) for side in goal.args), effort)) is None:
        return None
    return by_logic(
        knowledge, goal, mean_of_each_side(knowledge, theorem), *[tower(knowledge, mean, rounds) for mean in unsettled]
    )


def _share(side: Term, bounds: Range) -> Term | None:
    """What one round contributes to a side."""
    found = inside_a_sum(side.args[0] if side.op == "E" else side, bounds[0])
    if found and found[0] == bounds:
        return app("E", found[1]) if side.op == "E" else found[1]
    return None if side.wide else normal(side / (bounds[2] - bounds[1] + 1))


def termwise(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """A comparison of totals, from that of each round's shares."""
    if goal.op not in ("=", "<=", ">=") or has_rounds(goal):
        return None
    index = knowledge.new_variable("t", integer=True)
    found = next(filter(None, [inside_a_sum(side.args[0], index) for side in goal.args if side.op == "E"]), None)
    shares = [_share(side, found[0]) for side in goal.args] if found else []
    if found is None or not all(shares):
        return None
    share = goal.with_args(filter(None, shares))
    each = knowledge.for_each([found[0]], share, lambda inside, claim: by_conditioning(inside, claim, effort))
    return each and by_linearity(without_rounds(knowledge, goal).knowing([each]), goal, effort)


def _regrets_of_a_round(knowledge: Knowledge, goal: Term) -> Iterator[Term]:
    """For a bound on a regret that is added up over the rounds, that each round's is no less than the excess loss."""
    index = knowledge.new_variable("t", integer=True)
    for jensen in at_mean_points(knowledge, goal):
        losses = inside_a_sum(next(part for part in jensen.args[1].args if part.op == "sum"), index)
        rivals = [part for part in subterms(goal) if part.op == "call" and not part.random and part.free <= goal.free]
        for clause in clauses(knowledge, "<=", ">=") if losses and rivals else ():
            regret = (
                inside_a_sum(ascending(clause.body)[0], index) if clause.body.random and not clause.ranges else None
            )
            if losses and regret and regret[0] == losses[0]:
                excess = app("E", losses[1]) - rivals[0]
                yield app(
                    "forall", *losses[0], app("<=", excess if jensen.op == "<=" else -excess, app("E", regret[1]))
                )


def online_to_batch(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """The loss at the mean of the points, from a bound on the regret that holds at every outcome."""
    for claim in _regrets_of_a_round(knowledge, goal):
        if each := knowledge.prove(claim, effort):
            return by_linearity(without_rounds(knowledge, goal).knowing([each]), goal, effort)
    return None


def from_the_start(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """What is settled by round 0 is a constant, even under E."""
    if not any(part.drawn and part.free <= goal.free and is_settled(knowledge, part, ZERO) for part in subterms(goal)):
        return None

    def given_nothing(inside: Knowledge, mean: Term) -> Theorem | None:
        given = app("E-given", mean.args[0], ZERO)
        return by_logic(inside, app("=", mean, given), applied(inside, law("at-the-start", given), "=", condition))

    rewriting = Rewriting(knowledge, goal, lambda part: part.op == "E", given_nothing)
    return rewriting.undone(by_freezing(knowledge, rewriting.new, effort)) if rewriting.changed else None


def by_order(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """By cases on which of two rounds comes first."""
    for mean in (part for part in subterms(goal) if part.op == "E" and part.free <= goal.free):
        rounds = news(knowledge, mean.args[0])
        if len(rounds) != 2 or latest(knowledge, rounds):
            continue
        cases = []
        for order in (app(op, *rounds) for op in ("<", ">", "=")):
            denial = by_arithmetic(knowledge, app("not", order))
            if (case := denial or knowledge.assuming(order, lambda inside: inside.prove(goal, effort))) is None:
                return None
            cases.append(case)
        return by_logic(knowledge, goal, *cases)
    return None


def by_the_square(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """The mean size of a sum over rounds, from its mean square, in which the cross terms vanish."""
    mean, bound = ascending(goal) if goal.op in ("<=", ">=") else (goal, goal)
    if (
        mean.op != "E"
        or mean.args[0].op != "abs"
        or bound.random
        or not any(part.op == "sum" for part in subterms(mean))
    ):
        return None
    term = mean.args[0].args[0]
    square = bound.args[0] if bound.op == "sqrt" else bound**2
    if (second := knowledge.prove(app("<=", app("E", term**2), square), effort)) is None:
        return None
    return pointwise(knowledge.knowing([_SIZE_BY_THE_SQUARE.apply(knowledge, second, A=term, v=square)]), goal)
