"""What the search knows of E, Pr, Var and independence, beyond what the core finds in their lowering."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.terms import INEQUALITIES, ZERO, Term, app, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.theories.chance.averaging import by_averaging, norm_of_a_mean
from regretproof.prover.wide.theories.chance.clauses import clauses
from regretproof.prover.wide.theories.chance.concentration import (
    at_the_written_rate,
    bound_on_chances,
    bound_on_means,
    bound_on_moments,
    by_the_union_bound,
    has_stated_moments,
    logarithm_of_a_product,
)
from regretproof.prover.wide.theories.chance.estimates import worked_out
from regretproof.prover.wide.theories.chance.existence import exists
from regretproof.prover.wide.theories.chance.independence import has_independence, stated_cross_terms
from regretproof.prover.wide.theories.chance.moments import MEAN_OF_EXP_IS_POSITIVE
from regretproof.prover.wide.theories.chance.naming import unfolded
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import (
    AVERAGES,
    MEANS_OF_EQUALS,
    averages_in,
    pointwise,
    through_means,
)
from regretproof.prover.wide.theories.chance.tails import mean_at_the_best_rate


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    """The core may search long where a named inequality is called for, so those go first."""
    if goal.op == "exists":
        return list(filter(None, [exists(knowledge, goal.args[0])]))
    found: list[Theorem | None] = []
    with suppress(*MISFITS):
        if positive := _is_positive(knowledge, goal):
            return [positive]
        if _is_about_means(knowledge, goal) and _calls_for_a_law(knowledge, goal):
            found.append(_in_parts(knowledge, goal))
        if _is_about_means(knowledge, goal) and not any(found):
            norms = [each for each in occurrences(goal) if each.term.op == "norm" and not each.term.random]
            found += [knowledge.for_each(ranges, norm, norm_of_a_mean) for norm, ranges in norms if averages_in(norm)]
    return list(filter(None, found))


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if not _is_about_means(knowledge, goal) or _calls_for_a_law(knowledge, goal):
        return None
    return _in_parts(knowledge, goal)


def _is_positive(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """The mean of an exponential, which is asked wherever its logarithm is written."""
    if goal.op != ">" or goal.args[1] is not ZERO or goal.args[0].op != "E" or goal.args[0].args[0].op != "exp":
        return None
    return MEAN_OF_EXP_IS_POSITIVE.apply(knowledge, A=goal.args[0].args[0].args[0])


def _is_about_means(knowledge: Knowledge, goal: Term) -> bool:
    has_means = any(each.args[0].random for each in averages_in(goal))
    return has_means and not (goal.random or knowledge.search.session.shallow)


def _calls_for_a_law(knowledge: Knowledge, goal: Term) -> bool:
    means = [each.args[0] for each in averages_in(goal) if each.op == "E"]
    is_a_tail = any(each.op == "Pr" for each in averages_in(goal))
    has_one_moment = [each.op for each in means].count("exp") == 1
    is_maximal = any(each.op == "bigmax" for each in means) and any(part.op == "log" for part in subterms(goal))
    has_products = has_independence(knowledge) or bool(stated_cross_terms(knowledge))
    return is_a_tail or has_one_moment or is_maximal or has_products or has_stated_moments(knowledge)


def _in_parts(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """The methods have efforts of their own, so a later turn would only repeat them."""
    key = ("chance", goal, knowledge.theorems)
    return knowledge.search.remembered(key, lambda: _taken_apart(knowledge, goal))


def _taken_apart(knowledge: Knowledge, goal: Term) -> Theorem | None:
    if goal.op == "forall":
        proof = knowledge.for_each([goal.range], goal.body, _taken_apart)
        return proof and through_means(knowledge, goal, [proof], 0)
    if goal.op == "implies":
        return knowledge.assuming(goal.args[0], lambda inside: _taken_apart(inside, goal.args[1]))
    if goal.op not in (*INEQUALITIES, "=") or goal.args[0].sort is not ZERO.sort:
        return None
    if _follows_earlier_facts(knowledge, goal) and (proof := pointwise(knowledge, goal)):
        return proof
    plainer = unfolded(knowledge, goal)
    if plainer is not goal and (proof := _with_names_unfolded(knowledge, goal, plainer)):
        return proof
    return _by_any_method(knowledge, goal)


def _follows_earlier_facts(knowledge: Knowledge, goal: Term) -> bool:
    """Whether something is known of each of its averages, as it is in a chain of steps."""
    known = averages_in(*[clause.body for clause in clauses(knowledge, "=", *INEQUALITIES)])
    return set(known).issuperset(averages_in(goal))


def _by_any_method(knowledge: Knowledge, goal: Term) -> Theorem | None:
    for method in _FOR_EQUATIONS if goal.op == "=" else _FOR_BOUNDS:
        with suppress(*MISFITS):
            if proof := method(knowledge, goal):
                return proof
    return None


def _from_both_sides(knowledge: Knowledge, equation: Term) -> Theorem | None:
    """That a sub-Gaussian term has mean 0."""
    means = [each.args[0] for each in averages_in(equation)]
    if len(means) != 1 or means[0].sort is not ZERO.sort or not has_stated_moments(knowledge):
        return None
    bounds = [mean_at_the_best_rate(knowledge, app("E", value), ()) for value in (means[0], -means[0])]
    return through_means(knowledge, equation, bounds) if all(bounds) else None


def _with_names_unfolded(knowledge: Knowledge, goal: Term, plainer: Term) -> Theorem | None:
    relations = [clause.alone.claim for clause in clauses(knowledge, "=", *INEQUALITIES) if not clause.points]
    facts = [
        each for each in dict.fromkeys(relations) if _is_about_moments(each) and unfolded(knowledge, each) is not each
    ]
    inside = knowledge.knowing(_equal_averages(knowledge, goal, *facts))
    restated = [pointwise(inside, unfolded(knowledge, each)) for each in facts]
    proof = _by_any_method(knowledge.knowing(restated), plainer)
    return proof and pointwise(inside.knowing([proof]), goal)


def _is_about_moments(formula: Term) -> bool:
    """Means and variances go into the named inequalities. Chances and exponentials come out of them."""
    averages = averages_in(formula)
    is_a_result = any(part.op in ("Pr", "exp") for part in subterms(*averages))
    return bool(averages) and not (formula.random or is_a_result)


def _equal_averages(knowledge: Knowledge, *formulas: Term) -> Iterator[Theorem | None]:
    """That each average is the same with its names unfolded, the innermost first."""
    for average, ranges in reversed(occurrences(*formulas)):
        if average.op in AVERAGES and unfolded(knowledge, average) is not average:
            yield (equation := knowledge.for_each(ranges, average, _equal_average))
            knowledge = knowledge.knowing([equation])


def _equal_average(knowledge: Knowledge, average: Term) -> Theorem | None:
    other = unfolded(knowledge, average)
    a, b = [indicator(each.args[0]) if each.op == "Pr" else each.args[0] for each in (average, other)]
    pairs = [(a, b), (a**2, b**2)] if average.op == "Var" else [(a, b)]
    means = [MEANS_OF_EQUALS.apply(knowledge, A=one, B=two) for one, two in pairs]
    return through_means(knowledge, app("=", average, other), means, 2) if all(means) else None


_FOR_EQUATIONS = (by_averaging, logarithm_of_a_product, worked_out, _from_both_sides)
_FOR_BOUNDS = (
    by_the_union_bound,
    by_averaging,
    bound_on_moments,
    at_the_written_rate,
    bound_on_chances,
    worked_out,
    bound_on_means,
)
