"""Bounds on the chance of an event: the union bound, and the inequalities of Markov, Chebyshev and Chernoff."""

from __future__ import annotations

from collections.abc import Callable, Collection

from regretproof.logic.terms import INEQUALITIES, ONE, ZERO, Term, app, num, within
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import law, put, suppose, withdraw
from regretproof.prover.search.algebra import body_at
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import swapped, total
from regretproof.prover.wide.theories.chance.estimates import ABOVE, EXACTLY, Estimator, value_in
from regretproof.prover.wide.theories.chance.events import as_all, denial, excess
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.moments import Moments, exponent_in, hoeffding, poisson
from regretproof.prover.wide.theories.chance.ranges import random_index
from regretproof.prover.wide.theories.chance.shadows import (
    constant_part,
    divided,
    free_of,
    has_constant_ends,
    indicator,
    powers_of,
    product,
    random_part,
    sign_of,
    summands,
    tidy,
)
from regretproof.prover.wide.theories.chance.steps import (
    MONOTONE,
    Rule,
    constant_facts,
    entailed,
    facts_about,
    pointwise,
    surely,
    through_means,
)

_NONE_COUNTED = Rule(
    "(sum(a[t] for t in m..n) < 1 implies (a[t] < 1 for t in m..n)) and sum(a[t] for t in m..n) >= 0",
    ["a[t] >= 0 for t in m..n"],
)
_UNION = Rule(
    "E(B) <= sum(p[t] for t in m..n)",
    ["E(A[t]) <= p[t] for t in m..n", "B <= sum(A[t] for t in m..n)"],
    ["E(B) <= E(sum(A[t] for t in m..n))", "E(sum(A[t] for t in m..n)) = sum(E(A[t]) for t in m..n)"],
)
_MARKOV = Rule("Pr(A >= u) <= E(A)/u", ["u > 0", "A >= 0"], ["(1 if A >= u else 0) <= A/u"])
_CHEBYSHEV = Rule(
    "Pr(A - c >= u) <= Var(A)/u^2",
    ["u > 0", "E(A) = c"],
    ["(1 if A - c >= u else 0) <= (A - c)^2/u^2", "Pr(A - c >= u) <= E((A - c)^2)/u^2", "E((A - c)^2) = Var(A)"],
)
_CANTELLI = Rule(
    "Pr(A - c >= u) <= v/(v + u^2)",
    ["u > 0", "E((A - c)^2) <= v", "E(A) = c"],
    [
        "v >= 0",
        "(1 if A - c >= u else 0)*(u^2 + v)^2 <= (u*(A - c) + v)^2",
        "Pr(A - c >= u)*(u^2 + v)^2 <= u^2*E((A - c)^2) + 2*u*v*(E(A) - c) + v^2",
        "Pr(A - c >= u)*(u^2 + v)^2 <= v*(u^2 + v)",
    ],
)
_CHERNOFF = Rule("Pr(A >= 0) <= q", ["E(exp(c*A)) <= q", "c >= 0"], ["(1 if A >= 0 else 0) <= exp(c*A)"])
_BEST_RATE = Rule("P <= exp(L - u^2/(2*v))", ["v > 0", "u >= 0", "u/v >= 0 implies P <= exp(L - u/v*u + (u/v)^2*v/2)"])
_BEST_RATE_FOR_A_MEAN = Rule(
    "x <= sqrt(2*v*L)",
    ["v >= 0", "L >= 0", "r = (x/v if v > 0 else (L + 1)/x)", "r >= 0 implies r*x <= L + r^2*v/2"],
    ["x > 0 and v > 0 implies x^2 <= 2*v*L", "v = 0 implies x <= 0"],
)
ROOT_MEAN_SQUARE = Rule("E(A) <= sqrt(v)", ["E(B) <= v", "A^2 = B"], ["E(A)^2 <= E(A^2)", "E(A^2) = E(B)"])
_JENSEN = Rule(
    "E(A) <= p",
    ["E(exp(A)) <= exp(p)"],
    ["1 + A - p <= exp(A - p)", "1 + E(A) - p <= E(exp(A - p))", "E(exp(A - p)) <= 1"],
)
_SOFT_MAXIMUM = Rule(
    "E(max(A[t] for t in m..n)) <= log(sum(E(exp(c*A[t])) for t in m..n))/c",
    ["c > 0", "m <= n"],
    [
        "exp(c*max(A[t] for t in m..n)) <= sum(exp(c*A[t]) for t in m..n)",
        "E(exp(c*max(A[t] for t in m..n))) <= sum(E(exp(c*A[t])) for t in m..n)",
        "exp(c*E(max(A[t] for t in m..n))) <= E(exp(c*max(A[t] for t in m..n)))",
        "exp(c*E(max(A[t] for t in m..n))) <= sum(E(exp(c*A[t])) for t in m..n)",
    ],
)
_PALEY_ZYGMUND = Rule(
    "Pr(A > u) >= (E(A) - u)^2/v",
    ["0 <= u <= E(A)", "v > 0", "E(A^2) <= v"],
    [
        "2*(E(A) - u)*v*(A - u) <= (E(A) - u)^2*A^2 + v^2*(1 if A > u else 0)",
        "2*(E(A) - u)^2*v <= (E(A) - u)^2*E(A^2) + v^2*Pr(A > u)",
    ],
)
_ABOVE_THE_MEAN = Rule(
    "P <= exp(M*(d - (1 + d)*log(1 + d)))",
    ["d >= 0", "log(1 + d) >= 0 implies P <= exp((exp(log(1 + d)) - 1)*M - log(1 + d)*(1 + d)*M)"],
)
_WITHOUT_THE_LOGARITHM = Rule(
    "P <= exp(-M*d^2/(2 + 2*d/3))",
    ["d >= 0", "M >= 0", "P <= exp(M*(d - (1 + d)*log(1 + d)))"],
    ["d - (1 + d)*log(1 + d) <= -d^2/(2 + 2*d/3)"],
)
_BELOW_THE_MEAN = Rule(
    "P <= exp(-M*d^2/2)",
    ["d >= 0", "M >= 0", "d >= 0 implies P <= exp((exp(-d) - 1)*M + d*(1 - d)*M)"],
    ["exp(-d) <= 1 - d + d^2/2"],
)

Method = Callable[[Knowledge, Term], Theorem | None]  # gives `Pr(event) <= ...`


def _in_order(knowledge: Knowledge, event: Term, other: Term) -> Theorem | None:
    a, b = indicator(event), indicator(other)
    return MONOTONE.apply(knowledge, entailed(knowledge, app("<=", a, b), (event, other)), A=a, B=b)


def included(knowledge: Knowledge, event: Term, larger: Theorem | None) -> Theorem | None:
    """The bound on the chance of another event, which this one implies."""
    if larger is None or larger.claim.args[0].args[0] is event:
        return larger
    order = _in_order(knowledge, event, larger.claim.args[0].args[0])
    return order and through_means(knowledge, app("<=", app("Pr", event), value_in(larger)), [order, larger], 0)


def by_union(knowledge: Knowledge, event: Term, method: Method, splits_sizes: bool) -> Theorem | None:
    """The sum of the method's bounds for the events of which this one is the union."""

    def of_a_part(inside: Knowledge, part: Term) -> Theorem | None:
        return by_union(inside, part, method, splits_sizes)

    none_of = as_all(denial(event))
    if none_of.op == "and" and (splits_sizes or denial(event).op == "and"):
        parts = [denial(each) for each in none_of.args]
        bounds = []
        for part in parts:
            if (bound := of_a_part(knowledge, part)) is None:
                return None
            bounds.append(bound)
        count, whole = total(map(indicator, parts)), total(map(value_in, bounds))
        counted = entailed(knowledge, app("<=", indicator(event), count), (none_of, denial(event)))
        order = MONOTONE.apply(knowledge, counted, A=indicator(event), B=count)
        return order and through_means(knowledge, app("<=", app("Pr", event), whole), [order, *bounds], 0)
    if (cover := _cover(knowledge, event, none_of)) is None:
        return method(knowledge, event)
    if (terms := knowledge.for_each([cover.range], cover.body, of_a_part)) is None:
        return None
    count, p = app("sum", *cover.range, indicator(cover.body)), sequence(terms.claim, terms.claim.body.args[1])
    counted = _counted(knowledge, event, count)
    bound = _UNION.apply(
        knowledge, terms, counted, A=sequence(count), B=indicator(event), p=p, m=count.first, n=count.last
    )
    return bound and through_means(knowledge, app("<=", app("Pr", event), value_in(bound)), [bound], 0)


def _counted(knowledge: Knowledge, event: Term, count: Term) -> Theorem | None:
    """That the event's indicator is at most this sum of indicators."""
    none = _NONE_COUNTED.apply(knowledge, a=sequence(count), m=count.first, n=count.last)
    if none is None:
        return None
    universal, choice = none.claim.args[0].args[1], random_index(knowledge, event)
    at_the_choice = choice and law("instance", universal, choice[0])
    goal = app("implies", universal, denial(event))
    denied = pointwise(knowledge.only([]), goal, 0, _index_by_index) if denial(event).op == "forall" else None
    denied = denied or surely(knowledge.knowing([at_the_choice]), goal)
    return denied and surely(knowledge.only([none, denied]), app("<=", indicator(event), count), 1)


def _index_by_index(knowledge: Knowledge, implication: Term, effort: int) -> Theorem | None:
    """One quantified formula from another over the same range. The core would not look at a quantifier in an `if`."""
    (known, wanted), index = implication.args, knowledge.new_variable("t", integer=True)

    def at_the_index(inside: Knowledge, body: Term) -> Theorem | None:
        return inside.knowing([inside.instance(suppose(known), index)]).core(body, effort)

    proof = knowledge.for_each([(index, *wanted.ends)], body_at(wanted, index), at_the_index)
    return proof and knowledge.only([withdraw(known, proof)]).core(implication, 0)


def _cover(knowledge: Knowledge, event: Term, none_of: Term) -> Term | None:
    """A quantifier over events, one of which happens if this one does."""
    if none_of.op == "forall" and has_constant_ends(none_of):
        return none_of.with_body(denial(none_of.body))
    if (choice := random_index(knowledge, event)) is None:
        return None
    index = knowledge.new_variable("m", integer=True)
    return app("forall", index, *choice[1], swapped(event, {choice[0]: index}))


def _threshold(event: Term) -> tuple[Term, Term] | None:
    """The A and u for which the event is `A >= u`, with a constant factor of A moved across."""
    if event.op not in INEQUALITIES:
        return None
    gap = excess(event)
    parts = [each for each in summands(gap) if each.factors]
    if len(parts) == 1 and sign_of(parts[0].coefficient) > 0:
        return product(parts[0].factors), divided(-constant_part(gap), parts[0].coefficient)
    return (random_part(gap), tidy(-constant_part(gap))) if parts else None


def markov(power: int) -> Method:
    """For the size of the term to this power."""

    def method(knowledge: Knowledge, event: Term) -> Theorem | None:
        if (found := _threshold(event)) is None:
            return None
        value, level = found
        if power % 2 == 0 and value.op == "abs":
            value = value.args[0]
        if power > 1 and pointwise(knowledge, app(">", level, 0)) is None:
            return None
        value, level = (value**power, level**power) if power > 1 else (value, level)
        return included(knowledge, event, _MARKOV.apply(knowledge, A=value, u=level))

    return method


def chebyshev(is_one_sided: bool) -> Method:
    """About the mean. On one side it is Cantelli's inequality, which is Markov's for a shifted square."""

    def method(knowledge: Knowledge, event: Term) -> Theorem | None:
        if event.op == "=":
            event_above = app("<=", *event.args)
            return included(knowledge, event, method(knowledge, event_above))
        if (found := _threshold(event)) is None or found[0].op == "abs":
            return None
        value, level = found
        mean = Estimator(knowledge).bound(app("E", value), EXACTLY)
        centre = value_in(mean) if mean else app("E", value)
        distance, inside = divided(level - centre), knowledge.knowing([mean])
        if is_one_sided:
            square = app("E", (value - centre) ** 2)
            estimate = Estimator(inside).bound(square, ABOVE)
            v = value_in(estimate) if estimate else square
            rule = _CANTELLI.apply(inside.knowing([estimate]), A=value, c=centre, u=distance, v=v)
        else:
            rule = _CHEBYSHEV.apply(inside, A=value, c=centre, u=distance)
        return included(inside, event, rule)

    return method


def paley_zygmund(knowledge: Knowledge, chance: Term) -> Theorem | None:
    """The second moment method, which bounds a chance from below."""
    if (found := _threshold(chance.args[0])) is None:
        return None
    (value, level), square = found, app("E", found[0] ** 2)
    sign = through_means(knowledge, within(level, ZERO, app("E", value)), facts_about(knowledge, chance))
    if (bound := _PALEY_ZYGMUND.apply(knowledge, sign, A=value, u=level, v=square)) is None:
        return None
    order = _in_order(knowledge, bound.claim.args[0].args[0], chance.args[0])
    return order and through_means(knowledge, app(">=", chance, value_in(bound)), [order, bound], 0)


def _with_a_rate(
    knowledge: Knowledge, prove: Callable[[Knowledge, Term], Theorem | None]
) -> tuple[Term, Theorem | None]:
    """A new variable, and `it is not negative implies ...`."""
    rate = knowledge.new_variable("rate", integer=False)
    return rate, knowledge.assuming(app(">=", rate, 0), lambda inside: prove(inside, rate))


def at_a_rate(knowledge: Knowledge, event: Term, gap: Term, rate: Term, bound: Theorem | None) -> Theorem | None:
    """Chernoff's step, from the bound on E(exp(rate*gap))."""
    step = bound and _CHERNOFF.apply(knowledge, bound, A=gap, c=rate, q=value_in(bound))
    return included(knowledge, event, step)


def sub_gaussian(kept: Collection[str]) -> Method:
    def method(knowledge: Knowledge, event: Term) -> Theorem | None:
        if event.op not in INEQUALITIES:
            return None
        values: dict[str, Term] = {"P": app("Pr", event)}

        def at_any_rate(inside: Knowledge, rate: Term) -> Theorem | None:
            moments = Moments(inside, hoeffding, kept, rate)
            bound = moments.bound(rate * excess(event))
            if bound is None or (powers := powers_of(exponent_in(bound), rate)) is None:
                return None
            values.update(L=powers[0], u=tidy(-powers[1]), v=tidy(num(2) * powers[2]))
            exponent = values["L"] - rate * values["u"] + rate**2 * values["v"] / 2
            return at_a_rate(inside, event, excess(event), rate, moments.weakened(bound, exponent))

        rate, general = _with_a_rate(knowledge, at_any_rate)
        if general is None:
            return None
        best = _BEST_RATE.apply(knowledge, put(general, {rate.name: values["u"] / values["v"]}), **values)
        return best and (Moments(knowledge, hoeffding, kept).weakened(best, divided(exponent_in(best))) or best)

    return method


def multiplicative(kept: Collection[str], is_sharp: bool) -> Method:
    """Chernoff's bounds for a sum of terms between 0 and 1, relative to its mean."""

    def method(knowledge: Knowledge, event: Term) -> Theorem | None:
        parts = [each for each in summands(excess(event)) if each.factors] if event.op in INEQUALITIES else []
        if not parts or not (side := sign_of(parts[0].coefficient)):
            return None
        gap = divided(excess(event), num(side) * parts[0].coefficient)
        values: dict[str, Term] = {"P": app("Pr", event)}

        def at_any_rate(inside: Knowledge, rate: Term) -> Theorem | None:
            moments = Moments(inside, poisson, kept)
            if (bound := moments.bound(rate * gap)) is None:
                return None
            growth = app("exp", rate if side > 0 else -rate) - 1
            mean = -free_of(exponent_in(bound), rate)
            d = divided(-constant_part(gap) - num(side) * mean, mean)
            values.update(M=mean, d=d)
            exponent = growth * mean - rate * (ONE + d) * mean if side > 0 else growth * mean + rate * (ONE - d) * mean
            return at_a_rate(inside, event, gap, rate, moments.weakened(bound, exponent))

        rate, general = _with_a_rate(knowledge, at_any_rate)
        if general is None:
            return None
        is_positive = app(">=", values["M"], 0)
        sign = pointwise(knowledge, is_positive) or through_means(knowledge, is_positive, facts_about(knowledge, event))
        chosen = put(general, {rate.name: app("log", ONE + values["d"]) if side > 0 else values["d"]})
        if side < 0:
            return _BELOW_THE_MEAN.apply(knowledge, chosen, sign, **values)
        sharp = _ABOVE_THE_MEAN.apply(knowledge, chosen, **values)
        return sharp if is_sharp else _WITHOUT_THE_LOGARITHM.apply(knowledge, sharp, sign, **values)

    return method


def root_mean_square(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """The mean is at most the root of the mean square, as far as that is known."""
    value = mean.args[0]
    square = app("E", (value.args[0] if value.op == "abs" else value) ** 2)
    if value.op not in ("abs", "norm") or (estimate := Estimator(knowledge).bound(square, ABOVE)) is None:
        return None
    return ROOT_MEAN_SQUARE.apply(knowledge, estimate, A=value, B=square.args[0], v=value_in(estimate))


def mean_at_a_rate(knowledge: Knowledge, mean: Term, rate: Term, kept: Collection[str]) -> Theorem | None:
    """By Jensen's inequality for exp."""
    bound = Moments(knowledge, hoeffding, kept).bound(rate * mean.args[0])
    step = bound and _JENSEN.apply(knowledge, bound, A=rate * mean.args[0], p=exponent_in(bound))
    return step and through_means(knowledge, app("<=", mean, value_in(step) / rate), [step, *constant_facts(knowledge)])


def soft_maximum(knowledge: Knowledge, mean: Term, rate: Term) -> Theorem | None:
    """The same with the moments left as they are."""
    if (extreme := mean.args[0]).op != "bigmax" or not has_constant_ends(extreme):
        return None
    return _SOFT_MAXIMUM.apply(knowledge, A=sequence(extreme), c=rate, m=extreme.first, n=extreme.last)


def mean_at_the_best_rate(knowledge: Knowledge, mean: Term, kept: Collection[str]) -> Theorem | None:
    """For a maximum this is the maximal inequality."""
    value = mean.args[0]
    values: dict[str, Term] = {}

    def at_any_rate(inside: Knowledge, rate: Term) -> Theorem | None:
        bound = Moments(inside, hoeffding, kept, rate).bound(rate * value)
        if bound is None or (powers := powers_of(exponent_in(bound), rate)) is None:
            return None
        values.update(L=powers[0], x=app("E", value) - powers[1], v=tidy(num(2) * powers[2]))
        step = _JENSEN.apply(inside, bound, A=rate * value, p=exponent_in(bound))
        goal = app("<=", rate * values["x"], values["L"] + rate**2 * values["v"] / 2)
        return step and through_means(inside, goal, [step, *constant_facts(inside)])

    rate, general = _with_a_rate(knowledge, at_any_rate)
    if general is None:
        return None
    x, v = values["x"], values["v"]
    best = app("if", app(">", v, 0), x / v, (values["L"] + 1) / x)
    found = _BEST_RATE_FOR_A_MEAN.apply(knowledge, put(general, {rate.name: best}), r=best, **values)
    return found and through_means(knowledge, app("<=", x.args[0], x.args[1] + value_in(found)), [found], 0)
