"""Showing that an expectation exists, in a statement where that is not free."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, num, substitute, subterms
from regretproof.logic.wide_operators import EXPECTATIONS, VECTOR
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.existence import has_a_mean, integrand
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.clauses import KnownClause, part_of
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.clauses import at_the_exponent, clauses, instance, matches
from regretproof.prover.wide.theories.chance.independence import (
    as_one_sum,
    exp_as_a_product,
    has_independence,
    long_product_rule,
    product_rule,
    splits,
)
from regretproof.prover.wide.theories.chance.naming import unfolded
from regretproof.prover.wide.theories.chance.shadows import (
    constant_part,
    has_constant_ends,
    product,
    ratio,
    summands,
    tidy,
)
from regretproof.prover.wide.theories.chance.sizes import size_bound
from regretproof.prover.wide.theories.chance.steps import ROUTINE, Rule, pointwise, surely

_T = "for t in m..n"
_SAME_SIZE = Rule("abs(a) <= abs(b)", ["a = b"])
_WITH_A_BOUNDED_FACTOR = Rule("abs(x) <= c*abs(b)", ["abs(a) <= c", "x = a*b"])
_PRODUCT = Rule("abs(x) <= a^2 + b^2", ["x = a*b"])
_SQUARE_OF_A_SUM = Rule(f"abs(sum(a[t] {_T})^2) <= sum(1 {_T})*sum(a[t]^2 {_T})")
_SQUARE_OF_A_MAXIMUM = Rule(f"abs(max(a[t] {_T})^2) <= sum(a[t]^2 {_T})", ["m <= n"])
_EXP_OF_A_MAXIMUM = Rule(f"abs(exp(c*max(a[t] {_T}))) <= sum(exp(c*a[t]) {_T})", ["m <= n"])
_EXP_OF_EITHER = Rule("abs(exp(c*x)) <= exp(c*a) + exp(c*b)", ["x in {a, b}"])
_BELOW_EXP = Rule("abs(a) <= exp(a) + exp(-a)")
_SQUARE_BELOW_EXP = Rule("abs(a^2) <= 2*(exp(a) + exp(-a))")
_MOST_WRITTEN = 4  # means that are tried as bounds on one term


def exists(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """A proof serves wherever its hypotheses are known, so each is kept."""
    if mean.op not in EXPECTATIONS:
        return None
    answers, key = knowledge.search.answers, ("existence", mean)
    assumed = frozenset[Term]().union(*[each.hypotheses for each in knowledge.theorems])
    if (known := answers.get(key)) and known.hypotheses <= assumed:
        return known
    with suppress(*MISFITS):
        if proof := _stated(knowledge, mean) or _from_its_parts(knowledge, mean) or _dominated(knowledge, mean):
            answers[key] = proof
            return proof
    return None


def _written(knowledge: Knowledge, term: Term) -> list[KnownClause]:
    drawn = {part.name for part in subterms(term) if part.drawn}
    found = clauses(knowledge, "exists")
    return [each for each in found if each.body.args[0].op in EXPECTATIONS and not each.body.free.isdisjoint(drawn)]


def _as_a_plain_mean(known: Theorem) -> Theorem:
    mean = known.claim.args[0]
    rule = law("integrable", mean)
    return known if mean.op == "E" else detach(part_of(rule, rule.claim.args[0]), known)


def _instances(knowledge: Knowledge, term: Term) -> Iterator[tuple[Term, KnownClause, dict[str, Term]]]:
    """The written integrands that have entries of the term."""
    for clause in _written(knowledge, term):
        for values in () if clause.points else matches(clause, term):
            with suppress(*MISFITS):
                yield integrand(substitute(clause.body.args[0], values)), clause, values


def _stated(knowledge: Knowledge, mean: Term) -> Theorem | None:
    if mean.op != "E":
        rule = law("integrable", mean)
        return knowledge.using(part_of(rule, rule.claim.args[1]), ROUTINE)
    for written, clause, values in _instances(knowledge, mean):
        if written is mean.args[0] and (known := instance(knowledge, clause, values)):
            return _as_a_plain_mean(known)
    return None


def _from_its_parts(knowledge: Knowledge, mean: Term) -> Theorem | None:
    rule = law("linear growth", mean)
    return None if rule.claim.args[0] is rule.claim.args[1] else knowledge.using(rule, ROUTINE)


def _dominated(knowledge: Knowledge, mean: Term) -> Theorem | None:
    for below, *reasons in _majorants(knowledge, mean.args[0]) if mean.op == "E" else ():
        if below is not None and all(reasons):
            inside, bound = knowledge.knowing(reasons), below.claim.args[1]
            if (known := inside.prove(has_a_mean(bound), ROUTINE)) is None:
                continue
            rule = law("domination", mean, bound)
            wanted = rule.claim.args[0].args[1].args[0]
            if below := below if below.claim is wanted else pointwise(knowledge.only([below]), wanted, 0):
                return detach(rule, known, below)
    return None


def _majorants(knowledge: Knowledge, value: Term) -> Iterator[Sequence[Theorem | None]]:
    """Each is `abs(value) <= bound`, followed by what shows that the bound has a mean, if that is at hand."""
    if value.sort is VECTOR:
        yield [size_bound(knowledge, value)]
        size = app("norm", value)
        yield [pointwise(knowledge, app("<=", size, ONE + size**2))]
        return

    def equal_to(other: Term, *reasons: Theorem | None) -> list[Theorem | None]:
        return [_SAME_SIZE.apply(knowledge.knowing(reasons), a=value, b=other), *reasons]

    for known in _written_multiples(knowledge, value):
        written = known.claim.args[0].args[0]
        scale = app("exp", constant_part(value.args[0] - written.args[0])) if value.op == "exp" else ONE
        yield equal_to(written if scale is ONE else scale * written, known)
    yield [size_bound(knowledge, value)]
    parts = summands(value)
    if len(parts) != 1 or parts[0].coefficient is not ONE or product(parts[0].factors) is not value:
        yield equal_to(total(each.value for each in parts))
    else:
        yield from _of_a_product(knowledge, value, parts[0].factors)
    if (plainer := unfolded(knowledge, value)) is not value:
        yield equal_to(plainer)
    yield from _by_written_means(knowledge, value)


def _written_multiples(knowledge: Knowledge, value: Term) -> Iterator[Theorem]:
    """The same term in other words, or an exponential whose exponent differs by a constant."""
    for written, clause, values in _instances(knowledge, value) if value.op != "exp" else ():
        is_same = written.sort is value.sort and tidy(written - value) is ZERO
        if is_same and (known := instance(knowledge, clause, values)):
            yield _as_a_plain_mean(known)
    for clause in _written(knowledge, value) if value.op == "exp" else ():
        written = integrand(clause.body.args[0])
        if written.op == "exp" and (known := at_the_exponent(knowledge, clause, written.args[0], value.args[0])):
            yield _as_a_plain_mean(known)


def _of_a_product(knowledge: Knowledge, value: Term, factors: Sequence[Term]) -> Iterator[Sequence[Theorem | None]]:
    halves = [(product(one), product(other)) for one, other in splits(factors)]
    for a, b in [*halves, *[pair[::-1] for pair in halves]]:
        if bounded := size_bound(knowledge, a):
            yield [_WITH_A_BOUNDED_FACTOR.apply(knowledge, bounded, x=value, a=a, b=b, c=bounded.claim.args[1])]
    for a, b in halves if has_independence(knowledge) else ():
        if rule := product_rule(knowledge, a, b):
            yield [_SAME_SIZE.apply(knowledge, a=value, b=a * b), part_of(rule, rule.claim.args[0])]
    if all(each.op == "exp" for each in factors):
        yield from _of_an_exponential(knowledge, value, total(each.args[0] for each in factors))
    for a, b in halves:
        yield [_PRODUCT.apply(knowledge, x=value, a=a, b=b)] if value.op != "exp" else [None]
    if value.op == "prod" and (rule := long_product_rule(knowledge, value)):
        yield [_SAME_SIZE.apply(knowledge, a=value, b=value), part_of(rule, rule.claim.args[0])]
    base = value.args[0] if value.op == "^" and value.args[1] is num(2) else value
    if base is not value and base.op in ("sum", "bigmax") and has_constant_ends(base):
        square = _SQUARE_OF_A_SUM if base.op == "sum" else _SQUARE_OF_A_MAXIMUM
        yield [square.apply(knowledge, a=Lambda((base.index,), base.body), m=base.first, n=base.last)]
    elif base.op != "exp" and any(clause.points for clause in _written(knowledge, base)) and base.drawn:
        yield [(_BELOW_EXP if base is value else _SQUARE_BELOW_EXP).apply(knowledge, a=base)]


def _of_an_exponential(knowledge: Knowledge, value: Term, exponent: Term) -> Iterator[Sequence[Theorem | None]]:
    for known in _written_multiples(knowledge, app("exp", exponent)) if value.op != "exp" else ():
        written = known.claim.args[0].args[0]
        yield [_SAME_SIZE.apply(knowledge, a=value, b=app("exp", exponent - written.args[0]) * written), known]
    whole = as_one_sum(exponent) if has_independence(knowledge) else None
    same = whole and exp_as_a_product(knowledge, whole)
    if same and (rule := long_product_rule(knowledge, same.claim.args[1])):
        yield [_SAME_SIZE.apply(knowledge, same, a=value, b=same.claim.args[1]), part_of(rule, rule.claim.args[0])]
    (c, factors), *others = summands(exponent)
    extreme = product(factors)
    if others:
        return
    if extreme.op == "bigmin":
        c, extreme = -c, app("bigmax", *extreme.range, -extreme.body)
    if extreme.op == "bigmax" and has_constant_ends(extreme):
        entries = Lambda((extreme.index,), extreme.body)
        yield [_EXP_OF_A_MAXIMUM.apply(knowledge, a=entries, c=c, m=extreme.first, n=extreme.last)]
    elif extreme.op in ("abs", "max") and len(extreme.args) <= 2:
        a, b = extreme.args if extreme.op == "max" else (extreme.args[0], -extreme.args[0])
        yield [_EXP_OF_EITHER.apply(knowledge, x=extreme, a=a, b=b, c=c)]


def _by_written_means(knowledge: Knowledge, value: Term) -> Iterator[Sequence[Theorem | None]]:
    """A lower moment from a higher one, or a term from one that is known to lie above it."""
    others = {each[0]: each for each in _instances(knowledge, value) if each[0] is not value}
    for written, clause, values in sorted(others.values(), key=lambda each: each[0].size)[:_MOST_WRITTEN]:
        size = app("norm" if written.sort is VECTOR else "abs", written)
        if known := instance(knowledge, clause, values):
            yield [_above(knowledge, value, written, size), _as_a_plain_mean(known)]


def _above(knowledge: Knowledge, value: Term, written: Term, size: Term) -> Theorem | None:
    if written.op == "^" and written.args[1] is num(2) and (scale := ratio(written.args[0], value)):
        shift = constant_part(written.args[0])
        return pointwise(knowledge, app("<=", app("abs", value), (ONE + size + app("abs", shift)) / app("abs", scale)))
    return surely(knowledge, app("<=", app("abs", value), ONE + size), 2)
