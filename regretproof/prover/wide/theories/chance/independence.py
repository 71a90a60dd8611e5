"""The means of products of independent terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, conjunction, conjuncts, fresh, subterms, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.search.algebra import body_at
from regretproof.prover.wide.clauses import KnownClause, part_of
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import total
from regretproof.prover.wide.theories.chance.clauses import clauses, instance, matches
from regretproof.prover.wide.theories.chance.events import as_all, denial
from regretproof.prover.wide.theories.chance.shadows import has_constant_ends, indicator, product, summands
from regretproof.prover.wide.theories.chance.steps import (
    MEANS_OF_EQUALS,
    ROUTINE,
    Rule,
    constant_facts,
    entailed,
    through_means,
)

_MOST_FACTORS = 5
_T = "for t in m..n"
EXP_OF_A_SUM = Rule(f"exp(sum(a[t] {_T})) = prod(exp(a[t]) {_T})")
_CROSS_TERMS = Rule(f"E(sum(A[t] {_T})*sum(B[t] {_T})) = sum(sum(E(A[s]*B[t]) {_T}) for s in m..n)")
_DIAGONAL = Rule(
    f"sum(sum(c[s, t] {_T}) for s in m..n) = sum(c[t, t] {_T})", [f"(s != t implies c[s, t] = 0) {_T} for s in m..n"]
)


def has_independence(knowledge: Knowledge) -> bool:
    return bool(clauses(knowledge, "independent"))


def stated_cross_terms(knowledge: Knowledge) -> list[KnownClause]:
    """Equations for the mean of a product of two members of a sequence."""
    pairs = [each for each in clauses(knowledge, "=") if len(each.binders) >= 2 and each.body.args[0].op == "E"]
    return [each for each in pairs if each.body.args[0].args[0].op in ("*", "dot")]


def sequence(binder: Term, body: Term | None = None) -> Lambda:
    return Lambda((binder.index,), binder.body if body is None else body)


def _by_the_law(knowledge: Knowledge, name: str, *terms: Term) -> Theorem | None:
    """The law's conclusion, from the first declaration that fits."""
    for clause in clauses(knowledge, "independent"):
        for values in matches(clause, total(each for each in subterms(*terms) if each.drawn and each.op == "at")):
            with suppress(*MISFITS):
                if (declared := instance(knowledge, clause, values)) is None:
                    continue
                rule = law(name, declared.claim, *terms)
                if proofs := _conditions(knowledge, rule, declared):
                    return detach(rule, *proofs)
    return None


def _conditions(knowledge: Knowledge, rule: Theorem, declared: Theorem) -> list[Theorem]:
    """Whether the means exist is asked last, since that may take longest."""
    proofs, indices = [declared], knowledge.only(constant_facts(knowledge))
    parts = [each for each in conjuncts(rule.claim.args[0]) if each is not declared.claim]
    of_existence = [each for each in parts if any(part.op == "exists" for part in subterms(each))]
    for part in sorted(parts, key=of_existence.__contains__):
        proof = knowledge.prove(part, ROUTINE) if part in of_existence else _about_indices(indices, part)
        if proof is None:
            return []
        proofs.append(proof)
    return proofs


def _about_indices(knowledge: Knowledge, formula: Term) -> Theorem | None:
    """At arbitrary indices it is linear arithmetic."""
    if formula.op != "forall":
        return knowledge.core(formula, 2 if any(part.op == "all" for part in subterms(formula)) else 0)
    proof = knowledge.for_each([formula.range], formula.body, _about_indices)
    return proof and knowledge.only([proof]).core(formula, 0)


def product_rule(knowledge: Knowledge, one: Term, other: Term) -> Theorem | None:
    """That E(one*other) exists and is E(one)*E(other)."""
    return _by_the_law(knowledge, "independence", one, other)


def long_product_rule(knowledge: Knowledge, whole: Term) -> Theorem | None:
    """The same for a product over a range, or for the chance that a formula holds throughout one."""
    return _by_the_law(knowledge, "independence over a range", whole)


def equation_in(conclusion: Theorem | None) -> Theorem | None:
    return conclusion and part_of(conclusion, conjuncts(conclusion.claim)[-1])


def splits(factors: Sequence[Term]) -> Iterator[tuple[list[Term], list[Term]]]:
    """Each way to part them in two."""
    for size in range(1, len(factors) // 2 + 1) if len(factors) <= _MOST_FACTORS else ():
        for places in combinations(range(len(factors)), size):
            if 2 * size < len(factors) or 0 in places:
                yield [factors[i] for i in places], [each for i, each in enumerate(factors) if i not in places]


def factorised(knowledge: Knowledge, factors: Sequence[Term]) -> Theorem | None:
    """An equation for the mean of the product, in means of smaller terms."""
    if not (has_independence(knowledge) or stated_cross_terms(knowledge)):
        return None
    mean = app("E", product(factors))
    for one, other in splits(factors):
        if equation := equation_in(product_rule(knowledge, product(one), product(other))):
            return through_means(knowledge, app("=", mean, equation.claim.args[1]), [equation], 0)
    if len(factors) == 1 and factors[0].op == "^" and factors[0].args[1].value == 2:
        factors = [factors[0].args[0]] * 2
    if len(factors) == 2 and all(each.op == "sum" and each.ends == factors[0].ends for each in factors):
        equations = _of_two_sums(knowledge, *factors) if has_constant_ends(factors[0]) else []
    elif all(each.op == "exp" for each in factors):
        equations = _of_an_exponential(knowledge, total(each.args[0] for each in factors))
    elif len(factors) == 1 and factors[0].op == "prod":
        equations = [equation_in(long_product_rule(knowledge, factors[0]))]
    elif len(factors) == 1 and factors[0].op == "if" and factors[0].args[1:] == (ONE, ZERO):
        equations = _of_an_event(knowledge, factors[0].args[0])
    else:
        return None
    if not equations or equations[-1] is None or not all(equations):
        return None
    return through_means(knowledge, app("=", mean, equations[-1].claim.args[1]), equations, 0)


def _of_two_sums(knowledge: Knowledge, one: Term, other: Term) -> list[Theorem | None]:
    s, t = [knowledge.new_variable("t", integer=True) for _ in range(2)]
    a, b, (m, n) = body_at(one, s), body_at(other, t), one.ends

    stated = stated_cross_terms(knowledge)
    sources = [each.alone for each in stated]
    are_orthogonal = any(each.body.args[1] is ZERO for each in stated)
    covariance = app("E", a * b) - (ZERO if are_orthogonal else app("E", a) * app("E", b))

    def uncorrelated(apart: Knowledge) -> Theorem | None:
        if stated:
            return through_means(apart, app("=", covariance, 0), [*sources, *constant_facts(apart)])
        rule = equation_in(product_rule(apart, a, b))
        return rule and through_means(apart, app("=", covariance, 0), [rule], 0)

    ranges = [(s, m, n), (t, m, n)]
    pairs = knowledge.for_each(ranges, covariance, lambda inside, _: inside.assuming(app("!=", s, t), uncorrelated))
    if (diagonal := _DIAGONAL.apply(knowledge, pairs, m=m, n=n, c=Lambda((s, t), covariance))) is None:
        return []
    crossed = _CROSS_TERMS.apply(knowledge, A=sequence(one), B=sequence(other), m=m, n=n)
    means = [each.with_body(app("E", each.body)) for each in (one, other)]
    goal = app("=", app("E", one * other), (ZERO if are_orthogonal else product(means)) + diagonal.claim.args[1])
    return [through_means(knowledge, goal, [diagonal, crossed], 0)]


def as_one_sum(term: Term) -> Term | None:
    """Constant multiples of sums over one constant range, with no other part."""
    parts = summands(term)
    if not parts or not all(len(each.factors) == 1 and each.factors[0].op == "sum" for each in parts):
        return None
    sums = [each.factors[0] for each in parts]
    if len({each.ends for each in sums}) > 1 or not has_constant_ends(sums[0]):
        return None
    index = var(fresh("t", {part.name for part in subterms(term)}), integer=True)
    return app("sum", index, *sums[0].ends, total(each.coefficient * body_at(each.factors[0], index) for each in parts))


def exp_as_a_product(knowledge: Knowledge, whole: Term) -> Theorem | None:
    return EXP_OF_A_SUM.apply(knowledge, a=sequence(whole), m=whole.first, n=whole.last)


def _of_an_exponential(knowledge: Knowledge, exponent: Term) -> list[Theorem | None]:
    if (whole := as_one_sum(exponent)) is None or (same := exp_as_a_product(knowledge, whole)) is None:
        return []
    one, other = same.claim.args
    rule = equation_in(long_product_rule(knowledge, other))
    return [rule and MEANS_OF_EQUALS.apply(knowledge, same, A=one, B=other), rule]


def _of_an_event(knowledge: Knowledge, event: Term) -> list[Theorem | None]:
    """All of several events, or the complement of that."""
    for is_denied, joint in enumerate([as_all(event), as_all(denial(event))]):
        if joint.op == "forall":
            chance, rule = indicator(joint), long_product_rule(knowledge, joint)
        elif joint.op == "and":
            first, *others = joint.args
            pair = indicator(first), indicator(conjunction(others))
            chance, rule = product(pair), equation_in(product_rule(knowledge, *pair))
        else:
            continue
        if rule is None:
            continue
        value = ONE - chance if is_denied else chance
        named = denial(event) if is_denied else event
        same = entailed(knowledge, app("=", indicator(event), value), (named, joint), (joint, named))
        means = MEANS_OF_EQUALS.apply(knowledge, same, A=indicator(event), B=value)
        result = ONE - rule.claim.args[1] if is_denied else rule.claim.args[1]
        return [means and through_means(knowledge, app("=", app("Pr", event), result), [means, rule])]
    return []
