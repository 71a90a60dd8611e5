"""What a reader takes from wide givens without a word, and which lowering would hide from the measuring of steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ZERO,
    Range,
    Term,
    app,
    fresh,
    is_infinite,
    quantified,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.logic.wide_operators import REGION, VECTOR
from regretproof.prover.kernel.domain import defined
from regretproof.prover.sizing.calculations import is_calculation
from regretproof.prover.sizing.forms import free_subterms
from regretproof.prover.sizing.scope import samples_of
from regretproof.prover.wide.knowledge import MISFITS

_LIMITS = ("integral", "series")


def at_the_points(givens: Sequence[Term]) -> Iterator[Term]:
    """Each given about all the points of a set, at each point that is given to lie in it."""
    stated = [quantifiers(formula) for formula in givens]
    for ranges, universal in (each for each in stated if each[1].op == "all" and each[1].domain.sort is REGION):
        for own, membership in stated:
            if membership.op == "member" and membership.args[1] is universal.domain:
                letters = {index.name: var(f"{index.name} of the point", integer=True) for index, _, _ in own}
                apart = [(letters[i.name], substitute(a, letters), substitute(b, letters)) for i, a, b in own]
                with suppress(*MISFITS):
                    point = substitute(membership.args[0], letters)
                    yield quantified([*ranges, *apart], universal.body.replacing(universal.index, point))


def in_products(givens: Sequence[Term]) -> Iterator[Term]:
    """Each update of a sequence of vectors, as one of its squared norms and of its products with the fixed vectors."""
    bound = {part.index for part in subterms(*givens) if part.op == "all"}
    fixed = [part for part in subterms(*givens) if part.op == "vec" and not part.indices and part not in bound]
    for ranges, equation in map(quantifiers, givens):
        if equation.op == "=" and equation.args[0].sort is VECTOR and equation.args[0].op == "vec":
            new, value = equation.args
            if any(index.op != "var" for index in new.indices):
                yield quantified(ranges, app("=", app("norm", new) ** 2, app("norm", value) ** 2))
                for other in (each for each in fixed if each.dimension is new.dimension):
                    yield quantified(ranges, app("=", app("dot", other, new), app("dot", other, value)))


def by_calculus(problem: Statement, lines: Sequence[Term]) -> Iterator[Term]:
    """The lines that only evaluate an integral or a series, and how each that is written compares with a sum."""
    givens = tuple(given for given in problem.hypotheses if not given.wide)
    for line in dict.fromkeys([problem.claim, *lines]):
        relation = quantifiers(line)[1]
        operators = {part.op for part in subterms(relation)}
        if not operators.isdisjoint(_LIMITS) and "sum" not in operators and is_calculation(line, problem):
            yield line
        for around, limit in _limits(line, ()):
            with suppress(*MISFITS):
                for condition, law in _comparisons(limit, relation):
                    claim = quantified(around, condition)
                    if 0 < len(samples := samples_of(Statement(claim, givens))) == len(samples.where(claim)):
                        yield quantified(around, law)


def _limits(term: Term, ranges: tuple[Range, ...]) -> Iterator[tuple[tuple[Range, ...], Term]]:
    if term.op in _LIMITS:
        if not term.body.wide and term.domain.op in ("interval", "integers") and not term.domain.args[0].wide:
            yield ranges, term
    elif term.wide:
        for arg in term.args:
            yield from _limits(arg, (*ranges, term.range) if term.op in BINDERS else ranges)


def _comparisons(limit: Term, relation: Term) -> Iterator[tuple[Term, Term]]:
    """What the samples must allow, and the law that then holds."""
    first, last = limit.domain.args
    index = var(fresh("t", relation.free | limit.free), integer=True)

    def value(place: Term) -> Term:
        return limit.body.replacing(limit.index, place)

    if limit.op == "series" or is_infinite(last):
        for total in (part for part in free_subterms(relation) if part.op == "sum" and first.integer):
            start, probe = (first, ZERO) if limit.op == "series" else (first + 1, value(index + 1))
            falls = app("forall", index, start, total.last, app(">=", value(index), probe))
            yield falls, app("<=", app("sum", index, start, total.last, value(index)), limit)
        return
    middle = value((first + last) / 2)
    for low, high in ((last, first), (first, last)):
        is_monotone = app(
            "and", app("<=", value(low), middle), app("<=", middle, value(first / 4 + last / 4 + high / 2))
        )
        if first.integer and last.integer:
            sums = {first: (first, last - 1), last: (first + 1, last)}
            under, over = (app("sum", index, *sums[end], value(index)) for end in (low, high))
        else:
            under, over = ((last - first) * value(end) for end in (low, high))
        yield is_monotone, app("<=", under, limit)
        yield app("and", is_monotone, defined(value(high))), app("<=", limit, over)
