"""The finite spaces on which a statement is tried, the simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, TRUE, SortError, Term, conjuncts, substitute, subterms
from regretproof.prover.instances.narrowing import Narrowed
from regretproof.prover.instances.spaces.demands import (
    CONDITIONALS,
    STRUCTURE,
    Demands,
    bulk,
    choices_of_sizes,
    demands_of,
    size_names,
)
from regretproof.prover.instances.spaces.designs import Design, built, designs
from regretproof.prover.instances.spaces.folding import constant
from regretproof.prover.instances.spaces.space import FiniteSpace, Layout
from regretproof.prover.instances.spaces.tables import widened
from regretproof.prover.instances.spaces.translation import NotExpressibleError, Translation, mentions_chance
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head

_QUICK_CASES, _ALL_CASES = 7, 48
_QUICK_SIZES, _ALL_SIZES = 6, 14
_COST_OF_AN_OUTCOME = 0.04

Sizes = dict[str, Term]


def narrowed(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    if not any(map(mentions_chance, (statement.claim, *statement.hypotheses, *statement.definitions))):
        yield Narrowed(statement)
    elif statement.claim is not TRUE:
        yield from islice(_distinct_cases(_prepared(statement), quick), _QUICK_CASES if quick else _ALL_CASES)


def _prepared(statement: Statement) -> Statement:
    """A draw is a hypothesis, wherever it is written."""
    draws = [clause for clause in statement.definitions if is_draw(clause)]
    hypotheses = dict.fromkeys(part for each in (*statement.hypotheses, *draws) for part in conjuncts(each))
    return Statement(statement.claim, tuple(hypotheses), tuple(c for c in statement.definitions if c not in draws))


def _distinct_cases(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    seen = set()
    for sizes, space, layout in _choices(statement, quick):
        with suppress(NotExpressibleError, SortError, TooLargeError):
            case = case_on(statement, sizes, space, layout)
            if case and case.statement not in seen:
                seen.add(case.statement)
                yield case


def _choices(statement: Statement, quick: bool) -> Iterator[tuple[Sizes, FiniteSpace, Layout]]:
    is_lively = bool(demands_of(statement.hypotheses).varying)
    if not is_lively:
        yield {}, FiniteSpace(), Layout()
    defined = {wide_head(clause).name for clause in statement.definitions}
    names = [name for name in size_names([*statement.hypotheses, statement.claim]) if name not in defined]
    choices = choices_of_sizes(names, statement.hypotheses)[: _QUICK_SIZES if quick else _ALL_SIZES]
    # Designs are made for a choice of sizes only once all the cheaper ones have been tried.
    waiting: list[tuple[float, Sizes, Design, Demands, int]] = []
    for place, sizes in enumerate(choices):
        with suppress(SortError):
            fixed = _fixed(statement, sizes)
            demands, rounds = demands_of(fixed.hypotheses), _rounds(fixed)
            rounds = sorted({*rounds, *[each for _, each in demands.known if each >= 1]})
            for penalty, design in designs(demands, rounds):
                cost = bulk(sizes) + penalty + _COST_OF_AN_OUTCOME * design.size
                waiting.append((cost, sizes, design, demands, min(rounds, default=1)))
        waiting.sort(key=lambda each: each[0])
        while waiting and (place + 1 == len(choices) or waiting[0][0] <= bulk(choices[place + 1])):
            _, chosen, design, demands, first_round = waiting.pop(0)
            space, layout = built(design, demands, first_round)
            yield chosen, space, _without(defined, layout)
    if is_lively:
        yield {}, FiniteSpace(), Layout()


def _rounds(statement: Statement) -> set[int]:
    """Those that are written as numbers, and the first if any round is spoken of at all."""
    parts = subterms(statement.claim, *statement.hypotheses, *statement.definitions)
    written = [(part.op, constant(part.args[-1])) for part in parts if part.op in (*CONDITIONALS, *STRUCTURE[1:])]
    found = {each for _, each in written if each is not None and each >= 1}
    return found | {1} if written else found


def _without(names: set[str], layout: Layout) -> Layout:
    """A defined name has its own value at each outcome."""
    ties = tuple(tie for tie in layout.ties if tie[0][0] not in names)
    return replace(layout, ties=ties, pins={key: pin for key, pin in layout.pins.items() if key[0] not in names})


def _fixed(statement: Statement, sizes: Sizes) -> Statement:
    put = partial(substitute, values=sizes)
    return Statement(
        put(statement.claim), tuple(map(put, statement.hypotheses)), tuple(map(put, statement.definitions))
    )


def case_on(statement: Statement, sizes: Sizes, space: FiniteSpace, layout: Layout) -> Narrowed | None:
    """The statement on one space, unless there it plainly has no counterexample."""
    fixed, translation = _fixed(statement, sizes), Translation(space, layout)
    if (claim := translation.surely(fixed.claim)) is TRUE:
        return None
    given = [translation.surely(each) for each in (*space.conditions(), *fixed.hypotheses)]
    if FALSE in given:
        return None
    hypotheses = dict.fromkeys(part for each in given for part in conjuncts(each))
    definitions = dict.fromkeys(
        translation.clause_at(clause, outcome) for clause in fixed.definitions for outcome in space.outcomes
    )
    return Narrowed(Statement(claim, tuple(hypotheses), tuple(definitions)), partial(widened, sizes, translation))
