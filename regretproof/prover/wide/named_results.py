"""Which lines are one use of a named inequality of the library, such as Hoeffding's.

A writer applies it to a mean, to either tail or to both, so a line is seldom an instance as it is written. It counts if
that inequality's own method gives it. This only measures a step: the line has its proof from elsewhere.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from regretproof.logic.statement import Statement
from regretproof.logic.terms import INEQUALITIES, Term, app, ascending, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import suppose
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.chance import tails
from regretproof.prover.wide.theories.chance.concentration import at_a_guess, from_bounds
from regretproof.prover.wide.theories.chance.estimates import implied_ranges
from regretproof.prover.wide.theories.chance.moments import bernstein
from regretproof.prover.wide.theories.chance.naming import unfolded
from regretproof.prover.wide.theories.chance.steps import averages_in

_EXTREMES = ("bigmax", "bigmin", "max", "min")  # in an event, these call for the union bound as well


class _NamedResult(NamedTuple):
    """Its methods are made from the names in the bound, and the bound's exponent."""

    methods: Callable[[frozenset[str], Term], list[tails.Method]]
    declarations: tuple[str, ...] = ("independent",)


_TAILS = {
    "hoeffding-tail": _NamedResult(lambda kept, exponent: [tails.sub_gaussian(kept)]),
    "azuma": _NamedResult(lambda kept, exponent: [tails.sub_gaussian(kept)], ("known", "fresh", "draw")),
    "bernstein": _NamedResult(lambda kept, exponent: [at_a_guess(bernstein, kept, exponent)]),
    "chernoff": _NamedResult(lambda kept, exponent: [tails.multiplicative(kept, sharp) for sharp in (False, True)]),
}
_DECLARATIONS = {word for result in _TAILS.values() for word in result.declarations}
NAMED_RESULTS = (*_TAILS, "massart")
BASIC_RESULTS = ("markov", "chebyshev")  # whose instances are found from the means alone: see `NamedLaws`


def needs_a_named_result(problem: Statement, claim: Term, earlier: Sequence[Term]) -> bool:
    """Whether it bounds a tail or a mean maximum of independent terms outright, with no such bound known yet."""
    relation = quantifiers(claim)[1]
    if relation.op not in INEQUALITIES or not any(part.op in _DECLARATIONS for part in subterms(*problem.hypotheses)):
        return False
    average, bound = ascending(relation)
    known, signs = averages_in(*problem.hypotheses, *earlier), {part.op for part in subterms(bound)}
    if bound.wide or any(each.op == "Pr" or each is average or _bounds_a_moment(each) for each in known):
        return False
    return (average.op == "Pr" and "exp" in signs) or (_is_maximal(average) and "log" in signs)


def results_in_sight(problem: Statement, lines: Sequence[Term]) -> list[str]:
    """Those of which a line has the shape."""
    averages = averages_in(problem.claim, *lines)
    chances = [each for each in averages if each.op == "Pr"]
    found = ["markov"] if chances else []
    if any(part.op == "abs" for part in subterms(*chances)):
        found.insert(0, "chebyshev")  # the narrower of the two
    if any(needs_a_named_result(problem, line, ()) for line in lines if line is not problem.claim):
        found += NAMED_RESULTS
    return found


def _is_maximal(average: Term) -> bool:
    return average.op == "E" and any(part.op == "bigmax" for part in subterms(average))


def is_one_use(names: Collection[str], knowledge: Knowledge, line: Term) -> bool:
    """Whether one of these results gives the line, under its ranges."""
    with suppress(*MISFITS):
        facts = [unfolded(knowledge, fact) for fact in knowledge.formulas if not _bounds_a_moment(fact)]
        plain = knowledge.only([]).knowing(map(suppose, facts))
        return any(_by_name(name, plain, unfolded(knowledge, line)) for name in names)
    return False


def is_plugged_in(use: Term) -> bool:
    """Whether it bounds a tail by what the exponential comes to, and does not write that."""
    average, bound = ascending(quantifiers(use)[1])
    return average.op == "Pr" and all(part.op != "exp" for part in subterms(bound))


def _bounds_a_moment(fact: Term) -> bool:
    """From such a given the methods would take Chernoff's step, which none of these results stands for."""
    return fact.op != "exists" and any(part.op == "exp" for part in subterms(*averages_in(fact)))


def _by_name(name: str, knowledge: Knowledge, line: Term) -> Theorem | None:
    if line.op == "forall":
        return knowledge.for_each([line.range], line.body, partial(_by_name, name))
    if line.op not in INEQUALITIES:
        return None
    average, bound = ascending(line)
    if name in _TAILS:
        return _by_a_tail(_TAILS[name], knowledge, line) if average.op == "Pr" else None
    if not _is_maximal(average):
        return None
    bounding = partial(tails.mean_at_the_best_rate, kept=bound.free)
    return from_bounds(knowledge.knowing(implied_ranges(knowledge)), line, [average], bounding)


def _by_a_tail(result: _NamedResult, knowledge: Knowledge, line: Term) -> Theorem | None:
    chance, bound = ascending(line)
    event, exponents = chance.args[0], [part.args[0] for part in subterms(bound) if part.op == "exp"]
    if event.op not in INEQUALITIES or len(exponents) > 1 or any(part.op in _EXTREMES for part in subterms(event)):
        return None
    foreign = _DECLARATIONS.difference(result.declarations)
    own = [each for each in knowledge.theorems if not any(part.op in foreign for part in subterms(each.claim))]
    knowledge = knowledge.only(own)
    knowledge = knowledge.knowing(implied_ranges(knowledge))
    for method in result.methods(bound.free, exponents[0] if exponents else app("log", bound)):
        if proof := from_bounds(knowledge, line, [chance], partial(_either_tail, method)):
            return proof
    return None


def _either_tail(method: tails.Method, knowledge: Knowledge, chance: Term) -> Theorem | None:
    return tails.by_union(knowledge, chance.args[0], method, splits_sizes=True)
