"""Showing that a term is bounded. The bounds are crude, since they only show that a mean exists."""

from __future__ import annotations

from contextlib import suppress

from regretproof.logic.terms import ONE, Lambda, Term, app, num
from regretproof.logic.wide_operators import VECTOR
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.chance.clauses import comparisons, statements_on
from regretproof.prover.wide.theories.chance.naming import unfolded
from regretproof.prover.wide.theories.chance.ranges import extent, stated_extent
from regretproof.prover.wide.theories.chance.shadows import entry, has_constant_ends, product, spread
from regretproof.prover.wide.theories.chance.steps import Rule, constant_facts, pointwise, surely, through_means

_T = "for t in m..n"
_A, _B, _EACH = "abs(a) <= p", "abs(b) <= q", f"abs(a[t]) <= p[t] {_T}"
_OF_ITS_ARGUMENTS = {
    **{op: Rule(f"abs(a {op} b) <= p + q", [_A, _B]) for op in "+-"},
    **{op: Rule(f"abs({op}(a, b)) <= p + q", [_A, _B]) for op in ("max", "min")},
    "*": Rule("abs(a*b) <= p*q", [_A, _B]),
    "neg": Rule("abs(-a) <= p", [_A]),
    "abs": Rule("abs(abs(a)) <= p", [_A]),
    "exp": Rule("abs(exp(a)) <= exp(p)", [_A]),
}
_OF_ITS_TERMS = {
    "sum": Rule(f"abs(sum(a[t] {_T})) <= sum(p[t] {_T})", [_EACH]),
    "bigmax": Rule(f"abs(max(a[t] {_T})) <= sum(p[t] {_T})", [_EACH, "m <= n"], [f"p[t] >= 0 {_T}"]),
    "bigmin": Rule(f"abs(min(a[t] {_T})) <= sum(p[t] {_T})", [_EACH, "m <= n"], [f"p[t] >= 0 {_T}"]),
}
_EITHER = Rule("abs(x) <= p + q", [_A, _B, "x in {a, b}"])
_EQUAL = Rule("abs(x) <= p", [_A, "x = a"])
_AN_ENTRY = Rule(
    "abs(a[m]) <= sqrt(sum(a[t]^2 for t in 1..n))", ["1 <= m <= n"], ["a[m]^2 <= sum(a[t]^2 for t in 1..n)"]
)
_HIGHEST_POWER = 8


def size_bound(knowledge: Knowledge, term: Term) -> Theorem | None:
    """`abs(term) <= a constant`, with the norm for a vector."""
    with suppress(*MISFITS):
        return knowledge.search.remembered(("size", term, knowledge.theorems), lambda: _size_bound(knowledge, term))
    return None


def _size_bound(knowledge: Knowledge, term: Term) -> Theorem | None:
    if term.sort is VECTOR:
        above = (each.value for each in comparisons(knowledge, app("norm", term)) if each.side >= 0)
        return surely(knowledge, app("<=", app("norm", term), next(above, ONE)))
    size = app("abs", term)
    if not term.random:
        return pointwise(knowledge.only([]), app("<=", size, size), 0)
    if found := extent(knowledge, term) if term.op == "at" else stated_extent(knowledge, term):
        return surely(knowledge, app("<=", size, app("abs", found.low) + app("abs", found.high)))
    if term.op == "at" and (by_a_norm := _from_a_norm(knowledge, term)):
        return by_a_norm
    if term.op in _OF_ITS_TERMS and has_constant_ends(term):
        if (terms := knowledge.for_each([term.range], term.body, size_bound)) is None:
            return None
        a, p = Lambda((term.index,), term.body), Lambda((terms.claim.index,), terms.claim.body.args[1])
        return _OF_ITS_TERMS[term.op].apply(knowledge, terms, a=a, p=p, m=term.first, n=term.last)
    if term.op in _OF_ITS_ARGUMENTS and len(term.args) <= 2:
        return _from_bounds(knowledge, _OF_ITS_ARGUMENTS[term.op], term.args)
    if term.op == "if":
        return _from_bounds(knowledge, _EITHER, term.args[1:], x=term)
    other = _in_other_words(knowledge, term)
    return None if other is term else _from_bounds(knowledge, _EQUAL, (other,), x=term)


def _from_a_norm(knowledge: Knowledge, term: Term) -> Theorem | None:
    """From a bound on the norm of the vector that has this entry."""
    for statement, source in statements_on(knowledge, term).items():
        norm, bound = statement.args[0], statement.args[-1]
        if statement.op == "<=" and norm.op == "norm" and norm.args[0].name == term.name and not bound.random:
            index, length = knowledge.new_variable("k", integer=True), norm.args[0].args[-1]
            entries = Lambda((index,), entry(norm.args[0], index))
            rule = _AN_ENTRY.apply(knowledge, a=entries, m=term.args[-1], n=length)
            facts = [rule, source, *constant_facts(knowledge)]
            return rule and through_means(knowledge, app("<=", app("abs", term), bound), facts)
    return None


def _from_bounds(knowledge: Knowledge, rule: Rule, parts: tuple[Term, ...], **values: Term) -> Theorem | None:
    bounds = []
    for part, letter, limit in zip(parts, "ab", "pq", strict=False):
        if (bound := size_bound(knowledge, part)) is None:
            return None
        bounds.append(bound)
        values |= {letter: part, limit: bound.claim.args[1]}
    return rule.apply(knowledge, *bounds, **values)


def _in_other_words(knowledge: Knowledge, term: Term) -> Term:
    match term.op, term.args:
        case "/", (top, bottom) if not bottom.random:
            return top * (ONE / bottom)
        case "^", (base, power) if power in map(num, range(1, _HIGHEST_POWER + 1)):
            return product([base] * int(power.value))
        case "dot", _:
            return spread(term)
    return unfolded(knowledge, term) if term.drawn else term
