"""The cases under which a false claim may have been written, and whether it fails in each of them too.

Some are written in the text, some are the branches of its own terms, and some are so simple that words state them with
no formula. A claim that fails in all of these is not saved by the case that a reader missed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, permutations

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    ONE,
    TRUE,
    ZERO,
    Range,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    quantified,
    substitute,
    subterms,
)
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.repairs.budget import ProofBudget
from regretproof.prover.repairs.opening import OpenedClaim, opened
from regretproof.prover.repairs.records import WrittenCases
from regretproof.prover.repairs.screening import is_faithful, lowering_of, screen_of
from regretproof.prover.wide.deciding import counterexample_to
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.places import bearing_on, symbols_in

_REFUTING_SECONDS = 0.6  # for one case
_ORDINARY_SIZE = 3  # a claim that fails only below it may be meant for the rest
_LARGE_SIZE = 100  # the same, on the way to an order of growth


def saving_case(problem: Statement, claim: Term, written: WrittenCases, in_words: bool, seconds: float) -> Term | None:
    """The first case in which the claim was not seen to fail, or None if it fails in all.

    With `in_words`, the cases that need no formula are tried too.
    """
    own, budget = opened(replace(problem, claim=claim)), ProofBudget(seconds)
    statement = own.statement
    for case in dict.fromkeys(_at_its_indices(each, own) for each in written.in_force):
        if not _fails_in(case, statement, budget):
            return case
    for rival in dict.fromkeys(_at_its_indices(each, own) for each in written.rivals):
        case = app("not", rival)
        if not _may_arise(case, statement) or _fails_in(case, statement, budget):
            continue
        if _is_sampled(case, statement) or _is_refuted(replace(statement, claim=rival), budget) or not budget.left:
            return case
    pairs = combinations(_real_letters(statement.claim), 2)
    twins = [app("=", *pair) for pair in pairs if _treats_alike(problem, *pair)]
    unwritten = [*_branches(statement, problem.claim, own), *twins]
    if in_words:
        unwritten += [_positive_values(statement, own), *_special_values(statement, problem)]
    for case in dict.fromkeys(unwritten):
        if _may_arise(case, statement) and not _fails_in(case, statement, budget):
            return case
    # The search for a wide instance keeps to the least sizes, so here samples must do.
    sizes = _ordinary_sizes(statement, problem.claim, own) if in_words else TRUE
    is_seen = sizes is TRUE or screen_of(_within(sizes, statement)).holds(statement.claim) is False
    return None if is_seen or _fails_in(sizes, statement, budget) else sizes


def _within(case: Term, statement: Statement) -> Statement:
    return replace(statement, hypotheses=(*statement.hypotheses, *conjuncts(case)))


def _may_arise(case: Term, statement: Statement) -> bool:
    screen = screen_of(statement)
    is_met = not len(screen) or screen.holds(app("not", case)) is False
    return is_met or bool(len(screen_of(_within(case, statement))))


def _is_sampled(case: Term, statement: Statement) -> bool:
    """Whether a sample is as good as an instance."""
    return screen_of(statement).is_faithful and is_faithful(lowering_of(case)) and not case.random


def _fails_in(case: Term, statement: Statement, budget: ProofBudget) -> bool:
    is_seen = _is_sampled(case, statement) and screen_of(statement).holds(implies(case, statement.claim)) is False
    return is_seen or _is_refuted(_within(case, statement), budget)


def _is_refuted(statement: Statement, budget: ProofBudget) -> bool:
    seconds = min(_REFUTING_SECONDS, budget.left)
    with suppress(*GAVE_UP, *MISFITS):
        return bool(seconds and counterexample_to(statement, budget.session(1), seconds, True, True))
    return False


def _at_its_indices(case: Term, own: OpenedClaim) -> Term:
    """A case about every round is taken for the claim's round."""
    indices = {layer.index.name: index for layer, index in own.layers if index}
    while case.op == "forall" and case.index.name in indices:
        case = case.body.replacing(case.index, indices[case.index.name])
    return case


def _branches(statement: Statement, goal: Term, own: OpenedClaim) -> Iterator[Term]:
    """Of each test, absolute value, extreme and list of values that the claim or the goal has, or the givens test."""
    claim, known = statement.claim, statement.claim.free.union(*[each.free for each in statement.formulas])
    indices = [index for index, _, _ in own.ranges] or [
        index for part in subterms(claim) if part.name for index in part.indices if index.free <= claim.free
    ]
    indices = [index for index in dict.fromkeys(indices) if index.free]
    tests = [part for part in subterms(*statement.formulas[1:]) if part.op in ("if", "in", "implies")]
    for part in [*subterms(claim, goal), *tests]:
        for branch in _branches_of(part, claim):
            loose = sorted(branch.free - known | branch.free & own.renamed.keys() - claim.free)
            for values in permutations(indices, len(loose)):
                with suppress(*MISFITS):
                    yield substitute(branch, dict(zip(loose, values, strict=True)))


def _branches_of(term: Term, claim: Term) -> list[Term]:
    if term.op in ("if", "implies"):
        return [term.args[0], app("not", term.args[0])]
    if term.op == "in":
        return [app("=", term.args[0], value) for value in term.args[1:]]
    if term.op == "abs":
        return [app(">=", *term.args, ZERO), app("<", *term.args, ZERO)]
    if term.op in ("max", "min"):
        return [app("=", term, arg) for arg in term.args]
    if term.op in ("bigmax", "bigmin", "argmax", "argmin"):  # an entry that the claim names may be the best
        extreme = Term(term.op.replace("arg", "big"), term.args)
        picked = [part.indices[-1] for part in subterms(claim) if part.op == "at" and part.name in term.body.free]
        return [app("=", extreme, term.body.replacing(term.index, each)) for each in picked if each.free <= claim.free]
    return []


def _symbols(statement: Statement, own: OpenedClaim) -> Iterator[tuple[Term, tuple[Range, ...]]]:
    """The claim's numbers, but for those that are random, take listed values or only count something off."""
    taken = {part.args[0].name for part in subterms(*statement.hypotheses) if part.op == "in"}
    taken |= {part.dimension.name for part in subterms(statement.claim) if part.dimension}
    taken |= {index.name for index, _, _ in own.ranges}
    for symbol, ranges in symbols_in(statement.claim):
        if not (symbol.name in taken or symbol.random or symbol.dimension):
            yield symbol, bearing_on(symbol.free, ranges)


def _those_met(wishes: Iterable[Term], statement: Statement) -> Term:
    screen = screen_of(statement)
    return conjunction(each for each in dict.fromkeys(wishes) if screen.holds(app("not", each)) is False)


def _positive_values(statement: Statement, own: OpenedClaim) -> Term:
    """With no tie between the sides of a strict bound."""
    claim = statement.claim
    wishes = [quantified(ranges, app(">", symbol, ZERO)) for symbol, ranges in _symbols(statement, own)]
    if claim.op in ("<", ">") and not claim.random:
        wishes.append(app("!=", *claim.args))
    return _those_met(wishes, statement)


def _ordinary_sizes(statement: Statement, goal: Term, own: OpenedClaim) -> Term:
    """Sizes that are not the least, and indices away from the ends of their ranges."""
    sizes = [symbol for symbol, _ in _symbols(statement, own) if symbol.integer and not symbol.args]
    wishes = [app(">=", size, _ORDINARY_SIZE) for size in sizes]
    wishes += [app("and", app("<", first, index), app("<", index, last)) for index, first, last in own.ranges]
    large = [app(">=", size, _LARGE_SIZE) for size in sizes if goal.op == "growth" and size.name in _growing(goal)]
    return conjunction([_those_met(wishes, statement), *large])


def _growing(goal: Term) -> frozenset[str]:
    """The letter that the goal lets grow, if it names one. Otherwise its constant holds from the start."""
    return goal.args[0].args[1].free if goal.args[0].op == "eventually" else frozenset()


def _real_letters(claim: Term) -> list[Term]:
    letters = [part for part in subterms(claim) if part.op == "var" and part.name in claim.free]
    return [each for each in letters if not (each.random or each.integer)]


def _special_values(statement: Statement, problem: Statement) -> Iterator[Term]:
    """A lost letter is 0 or 1, all letters are bits, or two that the problem treats alike are in order."""
    claim, letters = statement.claim, _real_letters(statement.claim)
    for letter in letters:
        if claim.op == "=" and letter.name not in claim.args[1].free and letter is not claim.args[0]:
            yield from (app("=", letter, value) for value in (ZERO, ONE))
    if claim.op == "=" and letters:
        yield conjunction(app("in", letter, ZERO, ONE) for letter in letters)
    for one, other in combinations(letters, 2):
        if _treats_alike(problem, one, other):
            yield from (app("<=", one, other), app(">=", one, other))


def _treats_alike(problem: Statement, one: Term, other: Term) -> bool:
    """The goal has both, and each given about one is given of the other."""
    givens = {part for each in problem.hypotheses for part in conjuncts(each) if part.free & {one.name, other.name}}
    is_even = all({one.name, other.name} <= each.free for each in givens - _exchanged(givens, one, other))
    return is_even and {one.name, other.name} <= problem.claim.free


def _exchanged(formulas: set[Term], one: Term, other: Term) -> set[Term]:
    return {substitute(each, {one.name: other, other.name: one}) for each in formulas}
