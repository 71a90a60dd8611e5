"""Which statements are plain. A plain statement holds on every probability space if it holds on the finite ones."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, WIDE_BINDERS, Term, subterms, var
from regretproof.logic.wide_operators import SET, WIDE_OPERATORS

CONDITIONALS = ("E-given", "Pr-given", "Var-given")
ROUND_OPERATORS = (*CONDITIONALS, "known", "fresh", "draw")

_Binders = tuple[Term, ...]


def is_plain(statement: Statement) -> bool:
    formulas = [statement.claim, *statement.hypotheses, *statement.definitions]
    averages = [each for formula in formulas for each in _averages(formula, ())]
    if any(_has_endlessly_many_values(*each) for each in averages):
        return False
    independent, fresh = ([each for each in averages if each[0].op == op] for op in ("independent", "fresh"))
    if independent:
        has_rounds = any(average.op in ROUND_OPERATORS for average, _ in averages)
        return len(independent) == 1 and not independent[0][1] and not has_rounds
    # Two terms that are fresh in one round need not be so together, and then no one law can be put in place of theirs.
    return len(fresh) <= 1 and all(is_one_a_round(*each) for each in fresh)


def _averages(term: Term, binders: _Binders) -> Iterator[tuple[Term, _Binders]]:
    """Each term that reads all outcomes, with the binders around it."""
    if not term.wide:
        return
    if term.op in WIDE_OPERATORS and WIDE_OPERATORS[term.op].averages and term.op != "random":
        yield term, binders
    binds = term.op in BINDERS or term.op in WIDE_BINDERS
    for place, arg in enumerate(term.args, 1):
        yield from _averages(arg, (*binders, term) if binds and place == len(term.args) else binders)


def _has_endlessly_many_values(average: Term, binders: _Binders) -> bool:
    """Whether it depends on a variable that runs over points, to infinity or to a random end, or is differentiated."""
    names = set(average.free)
    for binder in reversed(binders):
        index, *domain, _ = binder.args
        if index.name in names:
            if any(each.random for each in domain) or (binder.op in WIDE_BINDERS and binder.domain.sort is not SET):
                return True
            names = (names - {index.name}).union(*[each.free for each in domain])
    return any(part.op == "family" and part.domain.random for part in subterms(average))


def is_one_a_round(fresh: Term, binders: _Binders) -> bool:
    """Whether no two of the terms that it declares can share a round: the round is their index, plus a constant."""
    value, rounds = fresh.args
    bound = [binder.index.name for binder in binders]
    varying = value.free.intersection(bound)
    if not varying:
        return True
    if rounds.wide or len(varying) > 1 or len(set(bound)) < len(bound):
        return False
    return normal(rounds - var(min(varying), integer=True)).free.isdisjoint(bound)
