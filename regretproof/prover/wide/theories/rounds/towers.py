"""The tower, put in where it helps: each part of a mean is conditioned on the round before its last news."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, substitute, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import Rule, pointwise
from regretproof.prover.wide.theories.rounds.clauses import (
    aligned,
    bound_names,
    clauses,
    equations,
    recursions,
)
from regretproof.prover.wide.theories.rounds.freezing import frozen_proof, is_same_round
from regretproof.prover.wide.theories.rounds.means import (
    Spreading,
    as_expectations,
    as_given,
    definition,
    existence_in,
    is_described,
    spread,
    summands,
    worked_out,
)
from regretproof.prover.wide.theories.rounds.settling import condition, is_settled, ranges_of
from regretproof.prover.wide.theories.rounds.steps import (
    ROUTINE,
    applied,
    by_arithmetic,
    by_logic,
    chained,
    exactly,
    remembered,
    replaced,
    rewritten,
)

_MAX_TOWERS = 4  # one inside another
_MAX_UNFOLDINGS = 3
_STOPPED_SUM = {
    first: Rule(
        f"sum(a[t] for t in {first}..m) = sum((1 if t <= m else 0)*a[t] for t in {first}..n)",
        [f"{first} - 1 <= m", "m <= n"],
        [
            f"sum(a[t] for t in {first}..m) = sum((1 if t <= m else 0)*a[t] for t in {first}..m)",
            "sum((1 if t <= m else 0)*a[t] for t in m+1..n) = 0",
        ],
    )
    for first in (ZERO, ONE)
}


def _descriptions(knowledge: Knowledge) -> Iterator[tuple[Term, Term, frozenset[str]]]:
    """Terms of whose law something is known given a round, with that round and the variables of both."""
    for clause in clauses(knowledge):
        body = clause.body
        if body.op in ("draw", "fresh"):
            yield body.args[0], body.args[-1] - 1, clause.names
        elif body.op != "exists":
            yield from (
                (part.args[0], part.args[1], clause.names) for part in subterms(body) if part.op in CONDITIONALS
            )


def _open_names(term: Term) -> Iterator[Term]:
    """Its random names, outside any mean."""
    if term.drawn:
        yield term
    if term.random and term.op not in CONDITIONALS:
        for arg in term.args:
            yield from _open_names(arg)


def news(knowledge: Knowledge, term: Term, depth: int = _MAX_UNFOLDINGS) -> list[Term]:
    """The rounds given which something is known of a name in the term."""
    bound = bound_names(term) - term.free
    found = [normal(part.args[1]) for part in subterms(term) if part.op in CONDITIONALS and not part.args[1].wide]
    for name in dict.fromkeys(_open_names(term)):
        for described, rounds, variables in _descriptions(knowledge):
            for own in (part for part in _open_names(described) if part.name == name.name):
                values = aligned(own, name, variables)
                if not rounds.wide and values.keys() >= variables & rounds.free:
                    found.append(normal(substitute(rounds, values)))
        for clause in equations(knowledge, name.name) if depth and not is_described(knowledge, name.name) else ():
            values = aligned(clause.body.args[0], name, clause.names)
            if values.keys() >= clause.names and not recursions(knowledge, name.name):
                found += news(knowledge, substitute(clause.body.args[1], values), depth - 1)
    return [
        each for each in dict.fromkeys(found) if each.free.isdisjoint(bound) and not is_settled(knowledge, term, each)
    ]


def latest(knowledge: Knowledge, rounds: list[Term]) -> Term | None:
    return next((one for one in rounds if all(by_arithmetic(knowledge, app(">=", one, each)) for each in rounds)), None)


def tower(knowledge: Knowledge, mean: Term, rounds: Term) -> Theorem | None:
    return applied(knowledge, law("tower", mean, rounds), "=", condition)


def _one_tower(knowledge: Knowledge, mean: Term, depth: int) -> Theorem | None:
    """A mean whose term cannot be taken apart, as the mean of what is known of it one round before its last news."""
    term, *given = mean.args
    rounds = latest(knowledge, news(knowledge, term))
    if (
        rounds is None
        or (given and is_same_round(given[0], rounds))
        or (nested := tower(knowledge, mean, rounds)) is None
    ):
        return None
    inner = nested.claim.args[1].args[0]
    if (value := replaced(knowledge, nested.claim.args[1], worked_out(knowledge, inner))) is None:
        return None
    theorem, result = chained(knowledge, nested, value), value.claim.args[1]
    if not result.args[0].random:
        return chained(knowledge, theorem, by_logic(knowledge, app("=", result, result.args[0])))
    return chained(knowledge, theorem, compensated(knowledge, result, depth - 1) if depth else None)


def _to_a_constant_end(knowledge: Knowledge, total: Term) -> Theorem | None:
    """A sum up to a bounded random time, as one over all the rounds."""
    index, first, time, body = total.args
    rule = _STOPPED_SUM.get(first)
    for _, last in ranges_of(knowledge, time) if rule else ():
        if rule and (theorem := rule.apply(knowledge, a=Lambda((index,), body), m=time, n=last)):
            return exactly(knowledge, app("=", total, theorem.claim.args[1]), theorem)
    return None


def _by_its_increments(knowledge: Knowledge, name: Term) -> Theorem | None:
    """An entry at a random time, as the entry at 0 and the steps since."""
    time, *others = name.args
    index = knowledge.new_variable("t", integer=True)
    start, before, after = [name.with_args((each, *others)) for each in (ZERO, index - 1, index)]
    return by_logic(
        knowledge,
        app("=", name, start + app("sum", index, 1, time, after - before)),
        pointwise(knowledge, app(">=", time, 0)),
        effort=ROUTINE,
    )


def prepared(knowledge: Knowledge, mean: Term, depth: int = _MAX_UNFOLDINGS) -> Theorem | None:
    """With names that stand for sums over rounds unfolded, and with constant ends."""

    def wanted(part: Term) -> bool:
        if part.drawn and part.args and part.args[0].drawn:
            return part.op == "at" and is_described(knowledge, part.name)
        if part.drawn:
            values = [clause.body.args[1] for clause in equations(knowledge, part.name)]
            is_plain = len(values) == 1 and not recursions(knowledge, part.name)
            return (
                is_plain
                and not is_described(knowledge, part.name)
                and any(each.op == "sum" and each.random for each in summands(values[0]))
            )
        return part.op == "sum" and part.last.drawn and not part.first.random

    def step(inside: Knowledge, part: Term) -> Theorem | None:
        if not part.drawn:
            return _to_a_constant_end(inside, part)
        return _by_its_increments(inside, part) if part.args and part.args[0].drawn else definition(inside, part)

    theorem = rewritten(knowledge, mean, wanted, step)
    return (
        chained(knowledge, theorem, prepared(knowledge, theorem.claim.args[1], depth - 1))
        if theorem and depth
        else theorem
    )


def compensated(knowledge: Knowledge, mean: Term, depth: int = _MAX_TOWERS) -> Theorem | None:
    """That a mean equals a term in which something more is worked out."""

    def find() -> Theorem | None:
        if mean.op not in ("E", "E-given"):
            means = as_expectations(knowledge, mean)
            values = means and rewritten(knowledge, means.claim.args[1], is_average, partial(compensated, depth=depth))
            return chained(knowledge, means, values) if values else None
        if (
            mean.op == "E-given"
            and by_arithmetic(knowledge, app("<=", mean.args[1], 0))
            and not as_given(knowledge, mean)
        ):
            plain = applied(knowledge, law("at-the-start", mean), "=", condition)
            return chained(knowledge, plain, plain and compensated(knowledge, plain.claim.args[1], depth))
        ready = prepared(knowledge, mean)
        current = ready.claim.args[1] if ready else mean
        if mean.op == "E-given" and (whole := worked_out(knowledge, current)):
            later = rewritten(knowledge, whole.claim.args[1], partial(_is_like, mean), partial(_one_tower, depth=depth))
            # Freezing takes settled factors out too, and leaves the term in the shape that the user gave it.
            if not later and whole.claim.args[1] is Spreading(current).of(knowledge, current.args[0]):
                return None
            return chained(knowledge, chained(knowledge, ready, whole), later)
        guess = Spreading(current).of(knowledge, current.args[0])
        if not any(news(knowledge, part.args[0]) for part in subterms(guess) if _is_like(mean, part)):
            return None
        if (parts := spread(knowledge, current)) is None:
            whole = _one_tower(knowledge, current, depth)
            return chained(knowledge, ready, whole) if whole else None
        values = rewritten(knowledge, parts.claim.args[1], partial(_is_like, mean), partial(_one_tower, depth=depth))
        return chained(knowledge, chained(knowledge, ready, parts), values) if values else None

    with suppress(*MISFITS):
        return remembered(knowledge, ("compensated", mean, depth), find) if mean.args[0].random else None
    return None


def is_average(term: Term) -> bool:
    return term.op in ("E", "Pr", "Var", *CONDITIONALS)


def _collapsed_product(knowledge: Knowledge, mean: Term) -> Theorem | None:
    for inner, ranges in occurrences(mean.args[0]):
        if inner.op not in ("E-given", "Pr-given") or ranges:
            continue
        value = indicator(inner.args[0]) if inner.op == "Pr-given" else inner.args[0]
        plain = mean.with_args((swapped(mean.args[0], {inner: value}), *mean.args[1:]))
        if nested := tower(knowledge, plain, inner.args[1]):
            pulled = app("=", nested.claim.args[1].args[0], mean.args[0])
            facts = existence_in(knowledge, pulled)
            same = frozen_proof(knowledge, pulled, inner.args[1], facts, lambda inside, goal: inside.core(goal, 1))
            if outer := replaced(knowledge, nested.claim.args[1], same):
                return by_logic(knowledge, app("=", mean, plain), chained(knowledge, nested, outer))
    return None


def collapsed(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """A mean of later conditional means, as the mean of their terms. Settled factors go inside first."""
    term = mean.args[0]
    if mean.op not in ("E", "E-given") or not any(part.op in CONDITIONALS for part in subterms(term)):
        return None
    if theorem := _collapsed_product(knowledge, mean):
        return theorem
    parts = spread(knowledge, mean)
    values = parts and rewritten(knowledge, parts.claim.args[1], partial(_is_like, mean), _collapsed_product)
    return chained(knowledge, parts, values) if values else None


def _is_like(mean: Term, other: Term) -> bool:
    return other.op == mean.op and other.args[1:] == mean.args[1:]
