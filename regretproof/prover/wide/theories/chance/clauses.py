"""Finding the known facts that speak of a term, and what they say of its value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from regretproof.logic.normal import expand, monomial_order, normal
from regretproof.logic.terms import INEQUALITIES, ONE, ZERO, Term, app, ascending, num, substitute, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach
from regretproof.prover.search.algebra import cofactor
from regretproof.prover.wide.clauses import KnownClause, Values, simple_clauses
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.chance.shadows import divided, entry, for_reading, ratio, sign_of, spread
from regretproof.prover.wide.theories.chance.steps import ROUTINE, pointwise

_MOST_MATCHES = 9  # of one fact with one term


def matches(clause: KnownClause, term: Term) -> Iterator[Values]:
    """Values for the integer variables, at which the body has entries of the term."""
    choices = {each.name: list[Term]() for each in clause.variables.values() if each.integer}
    entries = [part for part in subterms(term) if part.name and part.args]
    for pattern in subterms(clause.body) if choices else ():
        for read in entries:
            pairs = zip(pattern.indices, read.indices, strict=False) if read.name == pattern.name else ()
            for index, value in pairs:
                if index.op == "var" and index.name in choices and value.integer and value.free <= term.free:
                    choices[index.name].append(value)
    for found in choices.values():  # one that is no index, as the k of Pr(Z = k) is
        found += [] if found else [part for part in subterms(term) if _is_a_free_integer(part, term)]
    for values in islice(product(*map(dict.fromkeys, choices.values())), _MOST_MATCHES):
        yield dict(zip(choices, values, strict=True))


def instance(knowledge: Knowledge, clause: KnownClause, values: Mapping[str, Term]) -> Theorem | None:
    """The body at these values, if they can be shown to meet its ranges and conditions."""

    def granted(rule: Theorem) -> Theorem | None:
        condition = side_condition(knowledge, rule.claim.args[0])
        return condition and detach(rule, condition)

    return clause.at(knowledge, values, granted)


def _is_a_free_integer(part: Term, term: Term) -> bool:
    return part.op == "var" and part.integer and not part.random and part.name in term.free


def side_condition(knowledge: Knowledge, formula: Term) -> Theorem | None:
    """One about indices and signs."""
    if any(part.op in ("member", "all") for part in subterms(formula)):
        return knowledge.core(formula, ROUTINE)
    return pointwise(knowledge, formula)


def clauses(knowledge: Knowledge, *ops: str) -> list[KnownClause]:
    return [clause for theorem in knowledge.theorems for clause in simple_clauses(theorem) if clause.body.op in ops]


def statements_on(knowledge: Knowledge, term: Term) -> dict[Term, Theorem]:
    """Relations that may hold of parts of the term, with their sources. Their conditions have not been looked at."""
    found: dict[Term, Theorem] = {}
    for clause in clauses(knowledge, "=", "in", "member", *INEQUALITIES):
        if not clause.points and not clause.body.free.isdisjoint(term.free):
            for values in matches(clause, term):
                with suppress(*MISFITS):
                    found |= dict.fromkeys(_at_coordinates(substitute(clause.body, values), term), clause.alone)
    return found


def _at_coordinates(statement: Term, term: Term) -> list[Term]:
    """With what an equation between vectors, or a bound on a norm, says of the coordinates that the term reads."""
    left, right = statement.args[0], statement.args[-1]
    last = [part.args[-1] for part in subterms(term) if part.op == "at" and part.name in left.free | right.free]
    if statement.op == "=" and left.dimension is not None:
        return [app("=", entry(left, index), entry(right, index)) for index in last]
    if statement.op == "<=" and left.op == "norm-inf":
        return [app("<=", app("abs", entry(left.args[0], index)), right) for index in last]
    return [statement]


class StatedBound(NamedTuple):
    side: int  # 1 if the value is above the term, -1 if it is below, and 0 if they are equal
    value: Term
    source: Theorem


def comparisons(knowledge: Knowledge, term: Term) -> Iterator[StatedBound]:
    """What the known relations give when they are solved for the term. Equations come first."""
    statements = statements_on(knowledge, term)
    relations = [(*each, source) for statement, source in statements.items() for each in _relations(statement)]
    for gap, is_equation, source in sorted(relations, key=lambda each: not each[1]):
        if solution := _solved(gap, term):
            slope, value = solution
            if is_equation or sign_of(slope):
                yield StatedBound(0 if is_equation else -sign_of(slope), value, source)


def _relations(statement: Term) -> Iterator[tuple[Term, bool]]:
    """Terms that are not negative, each with whether it is 0."""
    if statement.op == "in":
        subject, *members = statement.args
        if len(members) > 1:
            yield subject - app("min", *members), False
            yield app("max", *members) - subject, False
    elif statement.op == "member":
        if statement.args[1].op in ("span", "interval"):
            yield statement.args[0] - statement.args[1].args[0], False
            yield statement.args[1].args[1] - statement.args[0], False
    elif statement.args[0].sort is ZERO.sort:
        small, large = statement.args if statement.op == "=" else ascending(statement)
        yield large - small, statement.op == "="
        if small.op == "abs":
            yield from [(large - small.args[0], False), (large + small.args[0], False)]
        elif small.op in ("norm", "sqrt"):
            yield large**2 - (small**2 if small.op == "norm" else small.args[0]), statement.op == "="


def _solved(gap: Term, term: Term) -> tuple[Term, Term] | None:
    """The constants k and v for which the gap is k*(term - v)."""
    shadows = for_reading()
    whole, unknown = [normal(shadows.of(spread(each))) for each in (gap, term)]
    if not any(poly := expand(unknown)):
        return None
    lead = max(poly, key=monomial_order)
    slope = normal(cofactor(whole, lead) / num(poly[lead]))
    rest = normal(whole - slope * unknown)
    if slope is ZERO or shadows.is_random(slope + rest) or {atom for atom, _ in lead} & {*subterms(slope, rest)}:
        return None
    return shadows.restored(slope), divided(shadows.restored(-rest), shadows.restored(slope))


def at_the_exponent(knowledge: Knowledge, clause: KnownClause, pattern: Term, exponent: Term) -> Theorem | None:
    """The instance of the clause in which the pattern differs from the exponent by a constant."""
    for values in matches(clause, exponent) if len(clause.points) <= 1 else ():
        at_one = substitute(pattern, values | {point.name: ONE for point in clause.points})
        scale = ratio(exponent, at_one)
        fits = scale is not None and (clause.points or scale is ONE)
        if fits and (
            known := instance(knowledge, clause, values | {point.name: scale or ONE for point in clause.points})
        ):
            return known
    return None
