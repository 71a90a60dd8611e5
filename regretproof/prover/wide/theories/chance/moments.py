"""Bounds on E(exp(W)), built up from the parts of W. Each is a theorem `E(exp(W)) <= exp(p)`."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from regretproof.logic.terms import INEQUALITIES, ONE, Term, app, ascending
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.clauses import at_the_exponent, clauses, comparisons
from regretproof.prover.wide.theories.chance.estimates import ABOVE, Estimator, value_in
from regretproof.prover.wide.theories.chance.independence import (
    as_one_sum,
    equation_in,
    has_independence,
    long_product_rule,
    product_rule,
    sequence,
    splits,
)
from regretproof.prover.wide.theories.chance.ranges import extent, stated_extent
from regretproof.prover.wide.theories.chance.shadows import (
    RandomMonomial,
    constant_part,
    divided,
    has_constant_ends,
    powers_of,
    product,
    sign_of,
    summands,
    tidy,
)
from regretproof.prover.wide.theories.chance.steps import THOROUGH, Rule, averages_in, pointwise, through_means

_T = "for t in m..n"
HOEFFDINGS_LEMMA = Rule("E(exp(c*Z)) <= exp(c*E(Z) + c^2*(b - a)^2/8)", ["a <= Z <= b"])
_POISSON = Rule(
    "E(exp(c*Z)) <= exp((exp(c) - 1)*E(Z))",
    ["0 <= Z <= 1"],
    ["exp(c*Z) <= 1 + (exp(c) - 1)*Z", "E(exp(c*Z)) <= 1 + (exp(c) - 1)*E(Z)"],
)
_QUADRATIC = Rule(
    "E(exp(c*Z)) <= exp(c*E(Z) + k*c^2*E(Z^2))",
    ["exp(c*Z) <= 1 + c*Z + k*(c*Z)^2"],
    ["E(exp(c*Z)) <= 1 + c*E(Z) + k*c^2*E(Z^2)"],
)
_BERNSTEIN = Rule("exp(x) <= 1 + x + 1/(2*(1 - b/3))*x^2", ["x <= b", "b < 3"], ["(1 - x/3)*(exp(x) - 1 - x) <= x^2/2"])
_BENNETT = Rule(
    "E(exp(c*Z)) <= exp(c*E(Z) + (exp(c*b) - 1 - c*b)*E(Z^2)/b^2)",
    ["Z <= b", "c >= 0", "b > 0"],
    [
        "b^2*(exp(c*Z) - 1 - c*Z) <= (exp(c*b) - 1 - c*b)*Z^2",
        "E(exp(c*Z)) <= 1 + c*E(Z) + (exp(c*b) - 1 - c*b)*E(Z^2)/b^2",
    ],
)
_UP_TO_ONE = Rule("exp(x) <= 1 + x + (e - 2)*x^2", ["x <= 1"])
_UP_TO_ZERO = Rule("exp(x) <= 1 + x + 1/2*x^2", ["x <= 0"])
_SHIFTED = Rule("E(exp(B)) <= exp(p + k)", ["E(exp(A)) <= exp(p)", "B <= A + k"], ["exp(B) <= exp(k)*exp(A)"])
MEAN_OF_EXP_IS_POSITIVE = Rule("E(exp(A)) > 0")
_WEAKENED = Rule("x <= exp(q)", ["x <= exp(p)", "p <= q"])
_AS_AN_EXPONENTIAL = Rule("E(exp(A)) <= exp(log(b))", ["E(exp(A)) <= b"], ["E(exp(A)) > 0", "b > 0"])
_FROM_THE_LOGARITHM = Rule("E(exp(A)) <= exp(p)", ["log(E(exp(A))) <= p"], ["E(exp(A)) > 0"])
_OF_TWO = Rule(
    "E(exp(A + B)) <= exp(p + q)",
    ["E(exp(A)) <= exp(p)", "E(exp(B)) <= exp(q)", "E(exp(A)*exp(B)) = E(exp(A))*E(exp(B))"],
)
MOMENT_OF_A_SUM = Rule(
    f"E(exp(sum(A[t] {_T}))) <= exp(sum(p[t] {_T}))",
    [f"E(exp(A[t])) <= exp(p[t]) {_T}", f"E(prod(exp(A[t]) {_T})) = prod(E(exp(A[t])) {_T})"],
    [
        f"exp(sum(A[t] {_T})) = prod(exp(A[t]) {_T})",
        f"E(exp(sum(A[t] {_T}))) = E(prod(exp(A[t]) {_T}))",
        f"E(exp(A[t])) > 0 {_T}",
        f"log(E(exp(A[t]))) <= p[t] {_T}",
        f"prod(E(exp(A[t])) {_T}) = exp(sum(log(E(exp(A[t]))) {_T}))",
        f"sum(log(E(exp(A[t]))) {_T}) <= sum(p[t] {_T})",
        f"prod(E(exp(A[t])) {_T}) <= exp(sum(p[t] {_T}))",
    ],
)
_OF_A_MAXIMUM = Rule(
    f"E(exp(c*max(A[t] {_T}))) <= exp(log(n - m + 1) + p)",
    [f"E(exp(c*A[t])) <= exp(p) {_T}", "m <= n"],
    [
        f"exp(c*max(A[t] {_T})) <= sum(exp(c*A[t]) {_T})",
        f"E(exp(c*max(A[t] {_T}))) <= sum(E(exp(c*A[t])) {_T})",
        f"sum(E(exp(c*A[t])) {_T}) <= (n - m + 1)*exp(p)",
    ],
)
_OF_EITHER = Rule(
    "E(exp(c*Z)) <= exp(log(2) + p)",
    ["E(exp(c*A)) <= exp(p)", "E(exp(c*B)) <= exp(p)", "Z in {A, B}"],
    ["exp(c*Z) <= exp(c*A) + exp(c*B)", "E(exp(c*Z)) <= E(exp(c*A)) + E(exp(c*B))"],
)

Leaf = Callable[[Knowledge, Term, Term], Theorem | None]  # bounds the moment of a constant times a random term


def exponent_in(bound: Theorem) -> Term:
    return value_in(bound).args[0]


def hoeffding(knowledge: Knowledge, c: Term, value: Term) -> Theorem | None:
    found = extent(knowledge, value)
    return found and HOEFFDINGS_LEMMA.apply(knowledge, c=c, Z=value, a=found.low, b=found.high)


def poisson(knowledge: Knowledge, c: Term, value: Term) -> Theorem | None:
    found = extent(knowledge, value)
    return _POISSON.apply(knowledge, c=c, Z=value) if found and found.is_positive and found.high is ONE else None


def _quadratic(knowledge: Knowledge, c: Term, value: Term, below: Theorem | None) -> Theorem | None:
    return below and _QUADRATIC.apply(knowledge, below, c=c, Z=value, k=value_in(below).args[1].args[0])


def second_moment(knowledge: Knowledge, c: Term, value: Term) -> Theorem | None:
    below = _UP_TO_ZERO.apply(knowledge, x=c * value) or _UP_TO_ONE.apply(knowledge, x=c * value)
    return _quadratic(knowledge, c, value, below)


def _with_its_end(knowledge: Knowledge, c: Term, value: Term) -> tuple[Term, Term] | None:
    """The term and its bound on the side of c. It is centred, if that is how the bound is stated."""
    side = sign_of(c)
    for centred in (value, value - app("E", value)) if side else ():
        for found, end, _ in comparisons(knowledge, centred):
            if found == side and not averages_in(end):
                return centred, end
    return None


def bernstein(knowledge: Knowledge, c: Term, value: Term) -> Theorem | None:
    if (found := _with_its_end(knowledge, c, value)) is None:
        return None
    # The rate has the variance's name in it, and an equation for that name would lead the core astray.
    signs = knowledge.only(each for each in knowledge.theorems if not each.claim.wide)
    knowledge = knowledge.knowing([pointwise(signs, app("<", c * found[1], 3))])
    return _quadratic(knowledge, c, found[0], _BERNSTEIN.apply(knowledge, x=c * found[0], b=c * found[1]))


def bennett(knowledge: Knowledge, c: Term, value: Term) -> Theorem | None:
    found = _with_its_end(knowledge, c, value)
    return found and _BENNETT.apply(knowledge, c=c, Z=found[0], b=found[1])


@dataclass(frozen=True)
class Moments:
    knowledge: Knowledge
    leaf: Leaf
    kept: Collection[str]  # see Estimator
    rate: Term | None = None  # the variable in which the exponent is a polynomial, if it is still to be chosen

    def bound(self, exponent: Term) -> Theorem | None:
        """With the means in p worked out as far as they are known."""
        if (raw := self.raw_bound(exponent)) is None:
            return None
        estimate = Estimator(self.knowledge, self.kept).bound(exponent_in(raw), ABOVE)
        return self.weakened(raw, value_in(estimate), estimate) if estimate else raw

    def weakened(self, bound: Theorem, exponent: Term, *reasons: Theorem) -> Theorem | None:
        values = {"x": bound.claim.args[0], "p": exponent_in(bound), "q": exponent}
        return bound if exponent is values["p"] else _WEAKENED.apply(self.knowledge, bound, *reasons, **values)

    def raw_bound(self, exponent: Term) -> Theorem | None:
        parts = [each for each in summands(exponent) if each.factors]
        found = (self._stated(exponent) or self._of_parts(parts)) if parts else None
        if found is None:
            return None
        own = found.claim.args[0].args[0].args[0]
        if own is exponent:
            return found
        shift = constant_part(exponent - own)
        return _SHIFTED.apply(self.knowledge, found, A=own, B=exponent, p=exponent_in(found), k=shift)

    def _stated(self, exponent: Term) -> Theorem | None:
        """From a hypothesis, such as that a term is sub-Gaussian."""
        for clause in clauses(self.knowledge, "=", *INEQUALITIES):
            small = clause.body.args[0] if clause.body.op == "=" else ascending(clause.body)[0]
            mean = small.args[0] if small.op == "log" else small
            if mean.op != "E" or mean.args[0].op != "exp":
                continue
            with suppress(*MISFITS):
                if known := at_the_exponent(self.knowledge, clause, mean.args[0].args[0], exponent):
                    return self._as_a_bound(known)
        return None

    def _as_a_bound(self, known: Theorem) -> Theorem | None:
        small, large = known.claim.args if known.claim.op == "=" else ascending(known.claim)
        if small.op == "log":
            return _FROM_THE_LOGARITHM.apply(self.knowledge, known, A=small.args[0].args[0].args[0], p=large)
        if large.op == "exp":
            return through_means(self.knowledge, app("<=", small, large), [known], 0)
        return _AS_AN_EXPONENTIAL.apply(self.knowledge, known, A=small.args[0].args[0], b=large)

    def _of_parts(self, parts: list[RandomMonomial]) -> Theorem | None:
        whole, (c, factors) = total(each.value for each in parts), parts[0]
        unit = product(factors) if len(parts) == 1 else divided(whole, c)
        if stated_extent(self.knowledge, unit):
            return self.leaf(self.knowledge, c, unit)
        if as_sum := as_one_sum(whole):
            return self._of_a_sum(as_sum)
        if unit.op == "bigmin":
            return self._of_a_maximum(-c, app("bigmax", *unit.range, -unit.body))
        if unit.op == "bigmax":
            return self._of_a_maximum(c, unit)
        if unit.op in ("abs", "max") and len(unit.args) <= 2 and (found := self._of_either(c, unit)):
            return found
        for one, other in splits([each.value for each in parts]) if has_independence(self.knowledge) else ():
            a, b = total(one), total(other)
            if rule := equation_in(product_rule(self.knowledge, app("exp", a), app("exp", b))):
                first = self.raw_bound(a)
                if first is None or (second := self.raw_bound(b)) is None:
                    return None
                values = {"p": exponent_in(first), "q": exponent_in(second)}
                return _OF_TWO.apply(self.knowledge, first, second, rule, A=a, B=b, **values)
        return self.leaf(self.knowledge, c, unit)

    def _of_a_sum(self, whole: Term) -> Theorem | None:
        rule = equation_in(long_product_rule(self.knowledge, app("prod", *whole.range, app("exp", whole.body))))
        if rule is None:
            return self._of_a_martingale(whole)
        terms = self.knowledge.for_each([whole.range], whole.body, lambda inside, a: self._in(inside).raw_bound(a))
        if terms is None:
            return None
        p = sequence(terms.claim, terms.claim.body.args[1].args[0])
        return MOMENT_OF_A_SUM.apply(self.knowledge, terms, rule, A=sequence(whole), p=p, m=whole.first, n=whole.last)

    def _of_a_martingale(self, whole: Term) -> Theorem | None:
        """Azuma's bound, which the theory of rounds may prove. A goal that states a bound is left to it."""
        if self.rate is None or not clauses(self.knowledge, "known", "fresh", "draw"):
            return None
        parts = [each for each in summands(whole.body) if each.factors and each.factors[0].op != "E-given"]
        c = parts[0].coefficient if parts else ONE
        units = [divided(value, c) for value in (whole.body, total(each.value for each in parts))]
        if (found := stated_extent(self.knowledge, units[0]) or extent(self.knowledge, units[1])) is None:
            return None
        exponent = whole.with_body(c**2 * (found.high - found.low) ** 2 / 8)
        return self.knowledge.prove(app("<=", app("E", app("exp", whole)), app("exp", exponent)), THOROUGH)

    def _in(self, knowledge: Knowledge) -> Moments:
        return replace(self, knowledge=knowledge)

    def _of_a_maximum(self, c: Term, extreme: Term) -> Theorem | None:
        if not has_constant_ends(extreme):
            return None
        index = self.knowledge.new_variable("j", integer=True)
        body = extreme.body.replacing(extreme.index, index)

        def uniform(inside: Knowledge, _: Term) -> Theorem | None:
            if (found := self._in(inside).bound(c * body)) is None:
                return None
            powers = powers_of(exponent_in(found), self.rate) if self.rate else None
            parts = [(self.rate**k, each) for k, each in enumerate(powers)] if self.rate and powers else []
            largest = [
                unit * (app("bigmax", index, *extreme.ends, each) if index.name in each.free else each)
                for unit, each in parts or [(ONE, tidy(exponent_in(found)))]
            ]
            return self._in(inside).weakened(found, total(largest))

        if (terms := self.knowledge.for_each([(index, *extreme.ends)], body, uniform)) is None:
            return None
        p, (m, n) = terms.claim.body.args[1].args[0], extreme.ends
        return _OF_A_MAXIMUM.apply(self.knowledge, terms, A=sequence(extreme), c=c, p=p, m=m, n=n)

    def _of_either(self, c: Term, extreme: Term) -> Theorem | None:
        a, b = extreme.args if extreme.op == "max" else (extreme.args[0], -extreme.args[0])
        first = self.bound(c * a)
        if first is None or (second := self.bound(c * b)) is None:
            return None
        p = exponent_in(first)
        return _OF_EITHER.apply(self.knowledge, first, self.weakened(second, p), A=a, B=b, Z=extreme, c=c, p=p)
