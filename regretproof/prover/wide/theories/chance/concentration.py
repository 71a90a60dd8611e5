"""Goals that bound a chance, an exponential moment or the mean of a maximum: which bounds to try, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from regretproof.logic.normal import expand, normal
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    app,
    ascending,
    num,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance import tails
from regretproof.prover.wide.theories.chance.clauses import clauses, instance, matches
from regretproof.prover.wide.theories.chance.estimates import (
    ABOVE,
    EXACTLY,
    Estimator,
    implied_ranges,
    value_in,
    worked_out,
)
from regretproof.prover.wide.theories.chance.events import denial, excess
from regretproof.prover.wide.theories.chance.independence import has_independence, sequence
from regretproof.prover.wide.theories.chance.moments import (
    MEAN_OF_EXP_IS_POSITIVE,
    Leaf,
    Moments,
    bennett,
    bernstein,
    exponent_in,
    hoeffding,
    poisson,
    second_moment,
)
from regretproof.prover.wide.theories.chance.shadows import (
    constant_part,
    divided,
    for_reading,
    indicator,
    random_part,
    ratio,
    tidy,
)
from regretproof.prover.wide.theories.chance.steps import (
    AVERAGES,
    MEANS_OF_EQUALS,
    ROUTINE,
    THOROUGH,
    Rule,
    averages_in,
    constant_facts,
    pointwise,
    through_means,
)

_Bounding = Callable[[Knowledge, Term], Theorem | None]  # gives an upper bound on an average
_LOGARITHMS = Rule("log(x) = sum(log(a[t]) for t in m..n)", ["x = prod(a[t] for t in m..n)", "a[t] > 0 for t in m..n"])
_CHERNOFF_AT_A_LEVEL = Rule(
    "Pr(A + k >= 0) <= exp(c*k)*E(exp(c*A))", ["c >= 0"], ["(1 if A + k >= 0 else 0) <= exp(c*k)*exp(c*A)"]
)
_DIVIDED = Rule("P <= q", ["P <= exp(c*k)*x", "x <= exp(-c*k)*q"])


def _outermost(term: Term, side: int) -> Iterator[tuple[Term, int]]:
    """The averages in no other, each with whether the term seems to rise or to fall with it."""
    if term.op in AVERAGES:
        yield term, side
    elif term.wide:
        for place, arg in enumerate(term.args):
            is_reversed = term.op == "neg" or (term.op in "-/" and place == 1)
            yield from _outermost(arg, -side if is_reversed else side)


def _names_outside(goal: Term, averages: list[Term]) -> frozenset[str]:
    return swapped(goal, dict.fromkeys(averages, ZERO)).free


def from_bounds(knowledge: Knowledge, goal: Term, averages: list[Term], bounding: _Bounding) -> Theorem | None:
    """The goal, from a bound on each of these averages."""
    bounds, values = [], {}
    for average, ranges in dict.fromkeys(each for each in occurrences(goal) if each.term in averages):
        if (bound := knowledge.for_each(ranges, average, bounding)) is None:
            return None
        own, body = quantifiers(bound.claim)
        bounds.append(bound)
        renaming = {new[0].name: old[0] for new, old in zip(own, ranges, strict=True)}
        values[average] = substitute(body.args[1], renaming)
    # With the bounds in place of the averages, samples show at once if they are too weak.
    if (stronger := worked_out(knowledge, swapped(goal, values), must_change=False)) is None:
        return None
    return pointwise(knowledge.only([*constant_facts(knowledge), *bounds, stronger]), goal, THOROUGH)


def _mentions(goal: Term, *ops: str) -> bool:
    return any(part.op in ops for part in subterms(goal))


def _moments_known(knowledge: Knowledge, goal: Term) -> list[Term]:
    """The integrands of the means in the goal and in the relations that are known, about the same random names."""
    drawn = {part.name for part in subterms(goal) if part.drawn}
    relations = [clause.body for clause in clauses(knowledge, "=", *INEQUALITIES)]
    return _integrands([each for each in averages_in(goal, *relations) if not each.free.isdisjoint(drawn)])


def has_stated_moments(knowledge: Knowledge) -> bool:
    """Whether a mean is bounded at every rate, as that of a sub-Gaussian term is."""
    return any(clause.points and averages_in(clause.body) for clause in clauses(knowledge, "=", *INEQUALITIES))


def _integrands(averages: list[Term]) -> list[Term]:
    return [each.args[0] ** 2 if each.op == "Var" else each.args[0] for each in averages if each.op != "Pr"]


def _letters(term: Term) -> set[str]:
    return {part.name for part in subterms(term) if part.name and not part.integer}


def _powers_in(integrands: list[Term]) -> list[int]:
    powers = [each.args[1] for each in integrands if each.op == "^"]
    return sorted({int(power.value) for power in powers if power.op == "num" and power.integer and power.value > 1})


def _leaves(knowledge: Knowledge, goal: Term) -> list[Leaf]:
    if _rests_on_variances(knowledge, goal):
        return [second_moment, bernstein, bennett, hoeffding]
    return [hoeffding, poisson, second_moment]


def _rests_on_variances(knowledge: Knowledge, goal: Term) -> bool:
    """Whether the goal has a second moment, or a name that stands for a bound on one."""
    names = _names_outside(goal, averages_in(goal))
    relations = [clause.body for clause in clauses(knowledge, "=", *INEQUALITIES)]
    bounds = [each for each in relations if any(not side.wide and _letters(side) & names for side in each.args)]
    return 2 in _powers_in(_integrands(averages_in(goal, *bounds)))


def bound_on_moments(knowledge: Knowledge, goal: Term) -> Theorem | None:
    small, large = ascending(goal)
    means = [each for each, side in _outermost(small - large, 1) if side > 0 and each.op == "E"]
    moments = [each for each in means if each.args[0].op == "exp"]
    kept = _names_outside(goal, means)
    if not moments or (averages_in(large) and not _mentions(large, "exp") and not _mentions(small, "log")):
        return None  # a polynomial in the moments is sharper than any of these bounds
    for leaf in _leaves(knowledge, goal):
        is_exponential, is_logarithmic = small in moments and large.op == "exp", small.op == "log"
        if is_exponential or (is_logarithmic and small.args[0] in moments):
            bound = Moments(knowledge, leaf, kept).raw_bound(moments[0].args[0].args[0])
            limit = large.args[0] if is_exponential else large
            order = bound and worked_out(knowledge, app("<=", exponent_in(bound), limit), must_change=False)
            sign = order and MEAN_OF_EXP_IS_POSITIVE.apply(knowledge, A=moments[0].args[0].args[0])
            proof = sign and pointwise(knowledge.only([bound, order, sign]), goal)
        else:
            proof = from_bounds(knowledge, goal, moments, partial(_of_a_moment, leaf=leaf, kept=kept))
        if proof:
            return proof
    return None


def _of_a_moment(knowledge: Knowledge, mean: Term, leaf: Leaf, kept: frozenset[str]) -> Theorem | None:
    return Moments(knowledge, leaf, kept).bound(mean.args[0].args[0])


def bound_on_means(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """The maximal inequality, and the mean size of a sum."""
    small, large = ascending(goal)
    sides = {each: side for each, side in _outermost(small - large, 1) if each.op == "E"}
    means = [each for each, side in sides.items() if side > 0] or list(sides)
    has_extremes = all(_mentions(each, "bigmax", "bigmin", "abs", "max", "norm", "norm-inf") for each in means)
    if not means or not (has_extremes or has_stated_moments(knowledge)):
        return None
    kept, knowledge = _names_outside(goal, means), knowledge.knowing(implied_ranges(knowledge))
    ways: list[_Bounding] = [partial(tails.mean_at_the_best_rate, kept=kept), tails.root_mean_square]
    if not _mentions(goal, "log", "bigmax"):
        ways.reverse()
    divisors = [part.args[1] for part in subterms(large) if part.op == "/" and part.args[1].op == "var"]
    rates = [each for each in dict.fromkeys(divisors) if not each.integer]
    at_rates: list[_Bounding] = [
        partial(way, rate=rate)
        for rate in rates
        for way in (partial(tails.mean_at_a_rate, kept=kept), tails.soft_maximum)
    ]
    for way in [*at_rates, *ways]:
        if proof := from_bounds(knowledge, goal, means, way if sides[means[0]] > 0 else partial(_from_below, way=way)):
            return proof
    return None


def _from_below(knowledge: Knowledge, mean: Term, way: _Bounding) -> Theorem | None:
    bound = way(knowledge, app("E", -mean.args[0]))
    return bound and through_means(knowledge, app(">=", mean, -value_in(bound)), [bound], 0)


def logarithm_of_a_product(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """The logarithm of a moment as a sum of logarithms, if the moment is the product."""
    whole, parts = sorted(goal.args, key=lambda side: side.op != "log")
    if whole.op != "log" or parts.op != "sum" or parts.body.op != "log":
        return None
    factors = app("prod", *parts.range, parts.body.args[0])
    same = knowledge.prove(app("=", whole.args[0], factors), ROUTINE)
    signs = same and knowledge.for_each(
        [parts.range], app(">", factors.body, 0), partial(Knowledge.prove, effort=ROUTINE)
    )
    rule = _LOGARITHMS.apply(knowledge, same, signs, x=whole.args[0], a=sequence(factors), m=parts.first, n=parts.last)
    return rule and through_means(knowledge, goal, [rule], 0)


def at_the_written_rate(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """A bound with the factor exp(-rate*level) comes from Chernoff's step, and the rest of it bounds the moment."""
    chance, bound = ascending(goal)
    if chance.op != "Pr" or (event := chance.args[0]).op not in INEQUALITIES:
        return None
    gap = excess(event)
    level, exponents = constant_part(gap), [part.args[0] for part in subterms(bound) if part.op == "exp"]
    names = [part for part in subterms(*exponents) if part.op == "var" and not (part.integer or part.random)]
    for rate in (each for each in names if each.name in bound.free - event.free):
        if any(_has_the_part(exponent, rate * level) for exponent in exponents):
            found = tails.included(knowledge, event, _at_the_rate(knowledge, random_part(gap), level, rate, bound))
            return found and through_means(knowledge, goal, [found], 0)
    return None


def _at_the_rate(knowledge: Knowledge, value: Term, level: Term, rate: Term, bound: Term) -> Theorem | None:
    """`Pr(value + level >= 0) <= bound`."""
    if (step := _CHERNOFF_AT_A_LEVEL.apply(knowledge, A=value, c=rate, k=level)) is None:
        return None
    moment, sign = app("E", app("exp", rate * value)), MEAN_OF_EXP_IS_POSITIVE.apply(knowledge, A=rate * value)
    wanted = app("<=", moment, tidy(app("exp", -rate * level) * bound))
    rest = pointwise(knowledge.knowing([sign]), wanted) or knowledge.prove(wanted, ROUTINE)
    return _DIVIDED.apply(knowledge, step, rest, P=step.claim.args[0], x=moment, c=rate, k=level, q=bound)


def _has_the_part(term: Term, part: Term) -> bool:
    shadows = for_reading()
    whole, monomials = [expand(normal(shadows.of(each))) for each in (term, part)]
    return bool(monomials) and all(whole.get(monomial) == weight for monomial, weight in monomials.items())


def by_the_union_bound(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """Where the goal writes the chances of the parts itself. The core sees no quantifier inside an event."""
    small, large = ascending(goal)
    sides = {each: side for each, side in _outermost(small - large, 1) if each.op == "Pr"}
    events = {each: each.args[0] if side > 0 else denial(each.args[0]) for each, side in sides.items()}
    unions = [each for each, event in events.items() if denial(event).op == "forall"]
    if not unions or len(unions) == len(sides):
        return None

    def left_as_it_is(inside: Knowledge, event: Term) -> Theorem | None:
        return through_means(inside, app("<=", app("Pr", event), app("Pr", event)), [], 0)

    def bounding(inside: Knowledge, chance: Term) -> Theorem | None:
        bound = tails.by_union(inside, events[chance], left_as_it_is, splits_sizes=False)
        return bound if bound is None or sides[chance] > 0 else _of_the_complement(inside, chance, bound)

    return from_bounds(knowledge, goal, unions, bounding)


def bound_on_chances(knowledge: Knowledge, goal: Term) -> Theorem | None:
    small, large = ascending(goal)
    sides = {each: side for each, side in _outermost(small - large, 1) if each.op == "Pr"}
    # With chances on both sides, those on the larger one are what the others are to be compared with.
    chances = [each for each, side in sides.items() if side > 0] or list(sides)
    if not chances:
        return None
    knowledge = knowledge.knowing(implied_ranges(knowledge))
    for method, splits_sizes in _methods(knowledge, goal, chances):

        def bounding(inside: Knowledge, chance: Term) -> Theorem | None:
            event = chance.args[0] if sides.get(chance, sides[chances[0]]) > 0 else denial(chance.args[0])
            bound = tails.by_union(inside, event, method, splits_sizes)  # noqa: B023
            return bound if bound is None or event is chance.args[0] else _of_the_complement(inside, chance, bound)

        with suppress(*MISFITS):
            if proof := from_bounds(knowledge, goal, chances, bounding):
                return proof
    return from_bounds(knowledge, goal, chances, tails.paley_zygmund) if sides[chances[0]] < 0 else None


def _of_the_complement(knowledge: Knowledge, chance: Term, bound: Theorem) -> Theorem | None:
    """Lower bounds on the chance."""
    other = indicator(bound.claim.args[0].args[0])
    means = MEANS_OF_EQUALS.apply(knowledge, A=indicator(chance.args[0]), B=ONE - other)
    return means and through_means(knowledge, app(">=", chance, ONE - value_in(bound)), [means, bound], 1)


def _methods(knowledge: Knowledge, goal: Term, chances: list[Term]) -> Iterator[tuple[tails.Method, bool]]:
    """Each with whether it takes the two sides of `abs` apart."""
    kept, known = _names_outside(goal, chances), _moments_known(knowledge, goal)
    equations = [clause.body for clause in clauses(knowledge, "=", *INEQUALITIES) if not clause.body.random]
    near = [each for each in equations if not each.free.isdisjoint(goal.free) and not averages_in(each)]
    if any(_mentions(each, "exp", "log") for each in [goal, *near]) or any(each.op == "exp" for each in known):
        exponentials = [
            part.args[0] for part in subterms(swapped(goal, dict.fromkeys(chances, ZERO))) if part.op == "exp"
        ]
        if _rests_on_variances(knowledge, goal):
            yield from [(at_a_guess(bernstein, kept, each), True) for each in exponentials[:1]]
        yield tails.sub_gaussian(kept), True
        yield from [(tails.multiplicative(kept, is_sharp), True) for is_sharp in (False, True)]
        yield from [(at_a_guess(hoeffding, kept, each), True) for each in exponentials[:1]]
        yield from [(_by_a_known_moment(each), True) for each in known if each.op == "exp"]
    if any(each.op == "Pr" for each in averages_in(*equations)):
        yield from [(_as_it_stands, False), (_as_it_stands, True)]
    powers = _powers_in(known) or [2] * has_independence(knowledge)
    for power in reversed(powers):
        yield tails.markov(power), False
    if 2 in powers:
        yield tails.chebyshev(is_one_sided=False), False
        yield tails.chebyshev(is_one_sided=True), False
    yield tails.markov(1), False


def _as_it_stands(knowledge: Knowledge, event: Term) -> Theorem | None:
    """From a known bound on the chance of the event, or of one that it implies."""
    for clause in clauses(knowledge, "<=", "<", ">=", "="):
        small, large = clause.body.args if clause.body.op == "=" else ascending(clause.body)
        if small.op != "Pr" or clause.points:
            continue
        for values in matches(clause, event):
            if known := instance(knowledge, clause, values):
                bound = through_means(knowledge, substitute(app("<=", small, large), values), [known], 0)
                if found := tails.included(knowledge, event, bound):
                    return found
    estimate = Estimator(knowledge).bound(app("Pr", event), ABOVE) if event.op in (*INEQUALITIES, "=") else None
    return estimate if estimate and not averages_in(value_in(estimate)) else None


def at_a_guess(leaf: Leaf, kept: frozenset[str], exponent: Term) -> tails.Method:
    """A bound exp(-R) on a deviation u most often comes from the rate 2R/u. Other theories may know the moment."""

    def method(knowledge: Knowledge, event: Term) -> Theorem | None:
        if event.op not in INEQUALITIES:
            return None
        gap, moments = excess(event), Moments(knowledge, leaf, kept)
        mean = Estimator(knowledge).bound(app("E", gap), EXACTLY)
        deviation = -(value_in(mean) if mean and not averages_in(value_in(mean)) else constant_part(gap))
        rate = divided(num(-2) * exponent, deviation)
        if raw := moments.raw_bound(rate * gap):
            order = worked_out(knowledge, app("<=", exponent_in(raw), exponent), must_change=False)
            bound = order and moments.weakened(raw, exponent, order)
        elif leaf is hoeffding and clauses(knowledge, "known", "fresh", "draw"):
            wanted = app("<=", app("E", app("exp", rate * random_part(gap))), app("exp", tidy(-exponent)))
            known = knowledge.prove(wanted, THOROUGH)
            raw = known and Moments(knowledge.knowing([known]), leaf, kept).raw_bound(rate * gap)
            bound = raw and moments.weakened(raw, exponent)
        else:
            return None
        return tails.at_a_rate(knowledge, event, gap, rate, bound)

    return method


def _by_a_known_moment(moment: Term) -> tails.Method:
    """Chernoff's step at the rate that is written."""

    def method(knowledge: Knowledge, event: Term) -> Theorem | None:
        if event.op not in INEQUALITIES or (rate := ratio(moment.args[0], excess(event))) is None:
            return None
        mean = app("E", app("exp", rate * excess(event)))
        return tails.at_a_rate(knowledge, event, excess(event), rate, pointwise(knowledge, app("<=", mean, mean), 0))

    return method
