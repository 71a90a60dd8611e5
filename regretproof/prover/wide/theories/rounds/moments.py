"""The mean of the exponential of a sum over rounds, from a bound for each round: the heart of Azuma's inequality."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    ZERO,
    Lambda,
    Range,
    Term,
    app,
    ascending,
    at,
    conjuncts,
    substitute,
    subterms,
    transform,
    var,
)
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import law, put
from regretproof.prover.wide import shapes
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.theories.chance import shadows
from regretproof.prover.wide.theories.chance.clauses import comparisons
from regretproof.prover.wide.theories.chance.steps import THOROUGH, Rule, pointwise
from regretproof.prover.wide.theories.rounds.clauses import clauses, matched
from regretproof.prover.wide.theories.rounds.freezing import inside_of
from regretproof.prover.wide.theories.rounds.means import inside_a_sum, spread, summands
from regretproof.prover.wide.theories.rounds.settling import condition, is_settled
from regretproof.prover.wide.theories.rounds.steps import (
    ROUTINE,
    applied,
    by_arithmetic_on,
    by_induction,
    by_logic,
    chained,
    cut,
    exactly,
    has_rounds,
    in_general,
    replaced,
    supposed,
)
from regretproof.prover.wide.theories.rounds.towers import latest, news, prepared, tower

_ONE_MORE_FACTOR = Rule(
    "E(exp(A)*B) <= exp(a + b)", ["B <= exp(b)", "E(exp(A)) <= exp(a)"], ["E(exp(A)*B) <= exp(b)*E(exp(A))"]
)
_BOUNDED_FACTOR = Rule("abs(exp(x)*y) <= exp(b)*exp(x)", ["0 <= y", "y <= exp(b)"])


def _increments(exponent: Term, index: Term) -> tuple[Range, Term] | None:
    """The rounds over which a random exponent is added up, and what each adds."""
    parts = [part for part in summands(exponent) if part.random]
    sums = [found for part in parts if (found := inside_a_sum(part, index))]
    if sums:
        return (sums[0][0], shapes.total(body for _, body in sums)) if len(sums) == len(parts) else None
    end = next((part.args[0] for part in subterms(exponent) if part.drawn and part.args and part.args[0].free), None)

    def at_round(now: Term) -> Term:
        def moved(part: Term) -> Term:
            return part.with_args((now, *part.args[1:])) if part.drawn and part.args[:1] == (end,) else part

        return transform(exponent, moved)

    return None if end is None else ((index, ONE, end), shadows.tidy(at_round(index) - at_round(index - 1)))


def _stated_bounds(knowledge: Knowledge, step: Term) -> Iterator[Term]:
    for clause in clauses(knowledge, "all", *INEQUALITIES):
        body = clause.body.body if clause.body.op == "all" else clause.body
        small, large = ascending(body) if body.op in INEQUALITIES else (body, body)
        if small.op != "E-given" or small.args[0].op != "exp" or large.random:
            continue
        if (values := matched(small.args[0], step, clause.names)) is None:
            continue
        if clause.body.op == "all":
            unit = substitute(small.args[0].args[0], values | {clause.body.index.name: ONE})
            values[clause.body.index.name] = shadows.ratio(step, unit) or ONE
        yield substitute(large.args[0] if large.op == "exp" else app("log", large), values)


def _bounds_from_a_range(knowledge: Knowledge, step: Term, rounds: Term) -> Iterator[Term]:
    """Hoeffding's, for a step of mean 0. What is settled moves its range, and leaves it as wide."""
    news_alone = shapes.total(part for part in summands(step) if not is_settled(knowledge, part, rounds))
    for part in dict.fromkeys([step, news_alone]):
        yield from _from_the_width(knowledge, part)


def _from_the_width(knowledge: Knowledge, step: Term) -> Iterator[Term]:
    for rate in [each.coefficient for each in shadows.summands(step) if each.factors][:1]:
        found = list(comparisons(knowledge, shadows.divided(shadows.random_part(step), rate)))
        for low, high in product(found, repeat=2):
            if low.side < 0 < high.side:
                yield rate**2 * (high.value - low.value) ** 2 / 8


def _share_of(goal: Term, bounds: Range) -> Term:
    """What the goal's own bound allows each round."""
    small, large = ascending(goal)
    if large.wide or not (large.op == "exp" or small.op == "log"):
        return ZERO
    total = large.args[0] if large.op == "exp" else large
    found = inside_a_sum(total, bounds[0])
    return found[1] if found and found[0] == bounds else total / normal(bounds[2] - bounds[1] + 1)


def moment_bound(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    mean = next((part for part in subterms(goal) if part.op == "E" and part.args[0].op == "exp"), None)
    if mean is None or goal.op not in INEQUALITIES or not mean.free <= goal.free:
        return None
    ready = prepared(knowledge, mean)
    exponent = (ready.claim.args[1] if ready else mean).args[0].args[0]
    if (found := _increments(exponent, knowledge.new_variable("t", integer=True))) is None:
        return None
    bounds, step = found
    inside, _ = inside_of(knowledge, app("sum", *bounds, step))
    if (rounds := latest(inside, news(inside, step))) is None:
        return None
    if (settled := condition(knowledge, app("forall", *bounds, app("known", step, rounds + 1)))) is None:
        return None
    for guess in dict.fromkeys(
        [*_stated_bounds(inside, step), *_bounds_from_a_range(inside, step, rounds), _share_of(goal, bounds)]
    ):
        each = app("forall", *bounds, app("<=", app("E-given", app("exp", step), rounds), app("exp", guess)))
        total = app("<=", app("E", app("exp", app("sum", *bounds, step))), app("exp", app("sum", *bounds, guess)))
        rest = _from_the_total(knowledge, goal, mean, ready, total)
        proof = rest and knowledge.prove(each, effort)
        if rest and proof and (whole := exactly(knowledge, total, _multiplied(knowledge, settled, proof))):
            return cut(rest, whole)
    return None


def _from_the_total(knowledge: Knowledge, goal: Term, mean: Term, ready: Theorem | None, total: Term) -> Theorem | None:
    """The goal, on the hypothesis `total`. The exponent may have a constant besides its sum."""
    plain = [each for each in knowledge.theorems if not has_rounds(each.claim)]
    current = ready.claim.args[1] if ready else mean
    exponent, added = current.args[0].args[0], total.args[0].args[0].args[0]
    constant = shapes.total(part for part in summands(exponent) if not part.random)
    if (split := knowledge.only(plain).core(app("=", exponent, constant + added), ROUTINE)) is None:
        return None
    x, y, c, b = var("x'", drawn=True), var("y'", drawn=True), var("c'"), var("b'")
    values = {"x'": exponent, "y'": added, "c'": constant, "b'": total.args[1].args[0]}
    premises = [
        (app("=", x, c + y), split),
        (app("<=", app("E", app("exp", y)), app("exp", b)), supposed(knowledge, total)),
    ]
    general = app("<=", app("E", app("exp", x)), app("exp", c + b))
    bound = in_general(
        knowledge, general, premises, {name: Lambda((), each) for name, each in values.items()}, THOROUGH
    )
    has_log = any(part.op == "log" for part in subterms(goal))
    sign = by_logic(knowledge, app(">", mean, 0), effort=THOROUGH) if has_log else None
    constants = [each for each in plain if not each.claim.wide]
    return bound and pointwise(knowledge.only([*constants, ready, bound, sign]), goal)


def _multiplied(knowledge: Knowledge, settled: Theorem, bounded: Theorem) -> Theorem | None:
    """From `E[t-1](exp(X[t])) <= exp(b[t])` with X[t] settled by round t, that `E(exp(sum(X))) <= exp(sum(b))`."""
    (index, first, last), (mean, limit) = bounded.claim.range, bounded.claim.body.args
    x, b, rounds = at("step'", index, drawn=True), at("bound'", index), mean.args[1]
    values = {x.name: Lambda((index,), mean.args[0].args[0]), b.name: Lambda((index,), limit.args[0])}
    formulas = [app("known", x, rounds + 1), app("<=", app("E-given", app("exp", x), rounds), app("exp", b))]
    level = knowledge.new_variable("m", integer=True)
    so_far, allowed = [app("sum", index, first, level, each) for each in (x, b)]
    claim = app("<=", app("E", app("exp", so_far)), app("exp", allowed))
    proofs: list[Theorem | None] = [settled, bounded]
    if knowledge.finite is None:
        formulas.append(app("exists", app("E", app("exp", x))))
        proofs.append(condition(knowledge, app("forall", index, first, last, substitute(formulas[-1], values))))
        claim = app("and", app("exists", claim.args[0]), claim)
    given = [supposed(knowledge, app("forall", index, first, last, formula)) for formula in formulas]

    def step(inside: Knowledge, goal: Term) -> Theorem | None:
        now = [by_arithmetic_on(inside, inside.instance(each, level + 1)) for each in given[1:]]
        return _one_more_round(inside.knowing(now), goal, so_far, allowed, now[0]) if now[0] else None

    ranges = [each for each in knowledge.theorems if not each.claim.wide and each.claim.op != "forall"]
    general = knowledge.only([*given, *ranges])
    theorem = by_induction(general, (level, first - 1, last), claim, _before_any_round, step)
    if theorem is None:
        return None
    theorem = put(part_of(theorem, conjuncts(theorem.claim)[-1]), values)
    for premise, proof in zip(given, proofs, strict=True):
        if (wanted := exactly(knowledge, put(premise, values).claim, proof)) is None:
            return None
        theorem = cut(theorem, wanted)
    return theorem


def _one_more_round(knowledge: Knowledge, goal: Term, so_far: Term, allowed: Term, bounded: Theorem) -> Theorem | None:
    mean, limit = bounded.claim.args
    before, whole = app("exp", so_far), app("E", app("exp", so_far) * mean.args[0])
    if knowledge.finite is None:
        knowledge = _with_the_product_integrable(knowledge, before, bounded)
        knowledge = knowledge.knowing([_integrable(knowledge, goal.args[0].args[0], whole.args[0])])
    nested = tower(knowledge, whole, mean.args[1])
    pulled = nested and replaced(knowledge, nested.claim.args[1], spread(knowledge, nested.claim.args[1].args[0]))
    bound = _ONE_MORE_FACTOR.apply(knowledge, bounded, A=so_far, B=mean, a=allowed, b=limit.args[0])
    ranges = [each for each in knowledge.theorems if not each.claim.wide]
    sides = zip(conjuncts(goal)[-1].args, (whole, app("exp", allowed + limit.args[0])), strict=True)
    same = [by_logic(knowledge, app("=", one, other), *ranges, effort=ROUTINE) for one, other in sides]
    theorem = by_logic(knowledge, conjuncts(goal)[-1], *same, pulled and chained(knowledge, nested, pulled), bound)
    return theorem and knowledge.knowing([theorem]).prove(goal, ROUTINE)


def _with_the_product_integrable(knowledge: Knowledge, before: Term, bounded: Theorem) -> Knowledge:
    mean, limit = bounded.claim.args
    sign = by_logic(knowledge, app("<=", 0, mean), effort=THOROUGH)
    size = _BOUNDED_FACTOR.apply(knowledge, sign, bounded, x=before.args[0], y=mean, b=limit.args[0])
    for rule in (law("domination", app("E", before * mean), limit * before), law("settled-factor", before, mean)):
        knowledge = knowledge.knowing([applied(knowledge.knowing([size]), rule, "exists", condition)])
    return knowledge


def _before_any_round(knowledge: Knowledge, goal: Term) -> Theorem | None:
    if goal.op == "and":
        knowledge = knowledge.knowing([_integrable(knowledge, goal.args[0].args[0], ONE)])
    return knowledge.prove(goal, ROUTINE)


def _integrable(knowledge: Knowledge, mean: Term, equal: Term) -> Theorem | None:
    """That the mean of a positive term exists, since that of an equal term does."""
    ranges = [each for each in knowledge.theorems if not each.claim.wide]
    size = by_logic(knowledge, app("<=", app("abs", mean.args[0]), equal), *ranges, effort=THOROUGH)
    return applied(knowledge.knowing([size]), law("domination", mean, equal), "exists", condition)
