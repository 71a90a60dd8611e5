"""What hypotheses about laws demand of the means of random inputs, and so of the other inputs."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.adversaries.general.demands import Demand, Limit, degree_in, demands_of
from regretproof.errors import InputError
from regretproof.games.core_forms import is_about_laws
from regretproof.games.rules import Rules
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    TRUE,
    Term,
    app,
    ascending,
    conjunction,
    num,
    quantified,
    substitute,
    subterms,
    transform,
)
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.numeric.clauses import parts

_MEANS = ("E", "E-given")
_CHANCES = ("Pr", "Pr-given")
_MOMENTS = (*_MEANS, *_CHANCES, "Var", "Var-given")


def moment_hypotheses(rules: Rules) -> list[Term]:
    """Those with an expectation, a chance or a variance. A sub-Gaussian tail gives way to bounds that imply it."""
    return [
        _playable(rules, hypothesis)
        for hypothesis in rules.hypotheses
        if any(part.op in _MOMENTS for part in subterms(hypothesis, *rules.needed(hypothesis.free)))
    ]


def _playable(rules: Rules, hypothesis: Term) -> Term:
    try:
        rules.depends(formula := _without_tails(hypothesis))
    except OutOfReachError:
        raise unplayable_law(rules, hypothesis) from None
    return formula


def unplayable_law(rules: Rules, hypothesis: Term) -> InputError:
    line = next((each for each in rules.proof.lines if hypothesis in subterms(each.formula)), None)
    return InputError(
        f"{rules.proof.path}:{line.number if line else rules.proof.attack_number}: the opponent cannot choose a law "
        f"that meets {hypothesis}. Its laws have two values, so bound the input and its moments instead. "
        "Noise that is the learner's own must be passed to no call"
    )


def _without_tails(formula: Term) -> Term:
    """By Hoeffding's lemma, E(exp(s*Y)) <= exp(c*s^2) for all s if Y has mean 0 and lies within sqrt(2*c) of it."""
    if formula.op == "and":
        return conjunction(map(_without_tails, formula.args))
    if formula.op == "forall":
        return formula.with_body(_without_tails(formula.body))
    if formula.op != "all":
        return formula
    found = []
    for ranges, guard, relation in parts(formula.body):
        if relation.op not in ("<=", ">=") or guard is not TRUE:
            return formula
        small, large = ascending(relation)
        if small.op not in _MEANS or (small.args[0].op, large.op) != ("exp", "exp"):
            return formula
        exponents = small.args[0].args[0], large.args[0]
        if [_degree_as_number(each, formula.index.name) for each in exponents] != [1, 2]:
            return formula
        noise, spread = (_at_one(each, formula.index) for each in exponents)
        centred = app("=", small.with_args((noise, *small.args[1:])), 0)
        found.append(quantified(ranges, app("and", centred, app("<=", app("abs", noise), app("sqrt", spread * 2)))))
    return conjunction(found)


def _degree_as_number(term: Term, name: str) -> int | None:
    """For a product of powers of this name and of terms without it."""
    if name not in term.free or term.name == name:
        return int(term.name == name)
    first, *others = [_degree_as_number(arg, name) for arg in term.args]
    if first is None or None in others:
        return None
    if term.op == "^" and term.args[1] is num(2):
        return 2 * first
    return first + sum(filter(None, others)) if term.op == "*" or (term.op == "/" and others == [0]) else None


def _at_one(term: Term, variable: Term) -> Term:
    if term.op == "*" and variable in term.args:
        return term.args[term.args[0] is variable].replacing(variable, ONE)
    return term.replacing(variable, ONE)


def sure_demands(rules: Rules) -> list[Demand]:
    """What must hold at every outcome."""
    hypotheses = dict.fromkeys([*rules.hypotheses, *moment_hypotheses(rules)])
    return [demand for hypothesis in hypotheses for demand in demands_of(rules, hypothesis)]


def mean_demands(rules: Rules) -> list[Demand]:
    """What the hypotheses about moments would say if each random input were always at its mean."""
    bits = {
        demand.relation.args[0].name
        for demand in sure_demands(rules)
        if demand.relation.op == "in" and set(demand.relation.args[1:]) == {num(0), num(1)}
    }

    def at_the_mean(term: Term) -> Term:
        if term.op in _CHANCES and term.args[0].op == "=" and term.args[0].args[0].name in bits:
            bit, value = term.args[0].args
            return bit if value is ONE else ONE - bit if value is num(0) else term
        return term.args[0] if term.op in _MEANS else term

    formulas = [each for hypothesis in moment_hypotheses(rules) for each in _relations_with_moments(hypothesis)]
    return [demand for formula in formulas for demand in demands_of(rules, transform(formula, at_the_mean))]


def _relations_with_moments(hypothesis: Term) -> Iterator[Term]:
    for ranges, guard, relation in parts(hypothesis):
        if guard is TRUE and is_about_laws(relation):
            yield quantified(ranges, relation)


def names_in_laws(rules: Rules) -> set[str]:
    """The inputs that a law must fit, such as its mean. They cannot be chosen after the game."""
    return {name for hypothesis in moment_hypotheses(rules) for name in rules.depends(hypothesis)} & rules.inputs.keys()


def implied_by_laws(rules: Rules) -> list[Demand]:
    """A mean lies in any box or ball that holds its input. This only guides the opponent."""
    implied, of_means = [], mean_demands(rules)
    limits = [demand.limit_on(name) for demand in of_means for name in demand.names if _is_random(rules, name)]
    for mean in [limit for limit in limits if limit and limit.op == "=" and not limit.term.random and limit.term.free]:
        for demand in (*sure_demands(rules), *of_means):
            bounds = _bounds(demand.relation, mean) if demand.guard is TRUE else TRUE
            if bounds is not TRUE and not bounds.random:
                ranges = [each for each in demand.ranges if each[0].name in bounds.free]
                implied += demands_of(rules, quantified(ranges, bounds))
    return implied


def _is_random(rules: Rules, name: str) -> bool:
    return name in rules.inputs and rules.inputs[name].random


def _bounds(relation: Term, mean: Limit) -> Term:
    """The relation for the mean, if it bounds an entry or a norm of the input."""
    name, places = mean.entry.name, [index.name for index in mean.entry.args]

    def replaced(term: Term) -> Term:
        if term.name != name:
            return term
        value = substitute(mean.term, dict(zip(places, term.indices, strict=False)))
        if term.op != "vec":
            return value
        is_a_row = value.op == "at" and value.args[-1] is mean.entry.args[-1]
        return Term("vec", (*value.args[:-1], term.args[-1]), value.name) if is_a_row else term

    if relation.op == "in" and relation.args[0].name == name and len(relation.args) > 2:
        value, *members = replaced(relation.args[0]), *relation.args[1:]
        return app("and", app("<=", app("min", *members), value), app("<=", value, app("max", *members)))
    if relation.op not in INEQUALITIES:
        return TRUE
    small, large = ascending(relation)
    is_convex = large.name == name or small.name == name or degree_in(small, name) not in (None, num(0))
    return transform(relation, replaced) if is_convex else TRUE
