"""A product over a range against a power, an exponential or another product: each is written as one product."""

from __future__ import annotations

from regretproof.logic.terms import Term, app, num
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.routine.letters import atoms_of, spelling
from regretproof.prover.routine.places import StepPlace, sides_of, terms_of
from regretproof.prover.routine.reducing import signed_summands
from regretproof.prover.routine.rewriting import chained, with_values
from regretproof.prover.routine.signs import by_signs
from regretproof.prover.routine.summing import as_one_sum
from regretproof.prover.routine.termwise import compared
from regretproof.prover.routine.views import definitions, from_facts, view
from regretproof.prover.wide.shapes import swapped, total
from regretproof.prover.wide.theories.chance.independence import EXP_OF_A_SUM, sequence
from regretproof.prover.wide.theories.chance.steps import Rule

_T = "for t in m..n"
_POWER_OF_A_SUM = Rule(f"x^sum(a[t] {_T}) = prod(x^a[t] {_T})", ["x > 0"])
_OF_TWO = Rule(f"prod(a[t] {_T})*prod(b[t] {_T}) = prod(a[t]*b[t] {_T})")
_SQUARE = Rule(f"prod(a[t] {_T})^2 = prod(a[t]^2 {_T})")
_CLOSING_EFFORT = 2


def _factors(term: Term) -> list[Term]:
    if term.op == "*":
        return [factor for arg in term.args for factor in _factors(arg)]
    return _factors(term.args[0]) if term.op == "/" else [term]


def _product_in(factor: Term) -> Term | None:
    base = factor.args[0] if factor.op == "^" and factor.args[1] is num(2) else factor
    return base if base.op == "prod" else None


def factor_by_factor(place: StepPlace, goal: Term) -> Theorem | None:
    op, *sides = sides_of(goal)
    whole = next(filter(None, (_product_in(factor) for side in sides for factor in _factors(side))), None)
    if whole is None or goal.op in "<>" or whole.index.name in goal.free:
        return None
    named = [each for each in definitions(place, goal) if each.claim.args[1].op == "sum"]
    values = {each.claim.args[0]: each.claim.args[1] for each in named}
    equations: list[Theorem] = []
    shared = set(_factors(sides[0])) & set(_factors(sides[1]))
    wholes = []
    for side in sides:
        own = [swapped(factor, values) for factor in _factors(side) if factor not in shared]
        found = list(filter(None, (_as_a_product(place, factor, whole) for factor in own)))
        if not found:
            return None
        equations += found
        wholes.append(found[0].claim.args[1])
        for other in (each.claim.args[1] for each in found[1:]):
            if (both := _OF_TWO.apply(place.knowledge.only([]), b=sequence(other), **terms_of(wholes[-1]))) is None:
                return None
            equations.append(both)
            wholes[-1] = both.claim.args[1]
    low, high = wholes
    if spelling(low) is not spelling(high):
        if (fact := compared(place, op, low, high)) is None:
            return None
        equations.append(fact)
    facts = [*equations, *named, *definitions(place, *[atom for atom in atoms_of(goal) if atom.op == "at"])]
    return from_facts(place, goal, facts) or view(place, goal, facts).core(goal, _CLOSING_EFFORT)


def _as_a_product(place: StepPlace, factor: Term, like: Term) -> Theorem | None:
    """`factor = prod(...)` over the range of this product, but for the constant part of an exponent."""
    nothing = place.knowledge.only([])
    if whole := _product_in(factor):
        if whole.ends != like.ends:
            return None
        return with_values(place, whole, []) if whole is factor else _SQUARE.apply(nothing, **terms_of(whole))
    if factor.op not in ("exp", "^") or factor.args[-1].free.isdisjoint(like.last.free):
        return None
    growing = [each for each in signed_summands(factor.args[-1]) if not each.free.isdisjoint(like.last.free)]
    factor = factor.with_args((*factor.args[:-1], total(growing)))
    if (exponent := as_one_sum(place, factor.args[-1], like)) is None:
        return None
    terms = terms_of(exponent.claim.args[1])
    if factor.op == "exp":
        rule = EXP_OF_A_SUM.apply(nothing, **terms)
    else:
        rule = _POWER_OF_A_SUM.apply(nothing, by_signs(place, app(">", factor.args[0], 0)), x=factor.args[0], **terms)
    same = rule and with_values(place, factor, [exponent])
    step = same and rule and nothing.knowing([rule]).core(app("=", *[each.claim.args[1] for each in (same, rule)]), 0)
    return same and step and chained(same, step)
