"""Counterexamples and examples. The effort is counted in points, so that the answer is the same on every run."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import FALSE, app, conjunction
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.boundaries import narrowed
from regretproof.prover.numeric.counterexamples import CounterexampleSearch, Found
from regretproof.prover.numeric.sampler import Reach
from regretproof.prover.numeric.tables import ArrayTooLargeError

_MAX_EDGES = 24


@quiet
def refute(statement: Statement, seconds: float, quick: bool = False) -> Counterexample | None:
    """A confirmed point at which the claim is false or undefined; an undefined one if both are found."""
    search = CounterexampleSearch(statement, time.monotonic() + seconds)
    found = _first(search, chain(_quick(search), () if quick else _deep(search)))
    if found is None or found.status == "undefined":
        return found
    moves = chain([search.scatter(Reach(3), 2_000), search.scatter(Reach(3, 4), 2_000)], _edges(search, ties=False))
    return _first(search, ((f for f in move if f.status == "undefined") for move in moves)) or found


@quiet
def example(statement: Statement, seconds: float) -> Point | None:
    """A point that is confirmed to meet the hypotheses: a counterexample to `false`."""
    search = CounterexampleSearch(
        Statement(FALSE, statement.hypotheses, statement.definitions), time.monotonic() + seconds
    )
    moves = [search.scatter(Reach(2), 100), search.scatter(Reach(3), 8_000), search.scatter(Reach(3, 6), 8_000, 20)]
    moves += [search.solve(search.hypothesis, 12), search.probe(Reach(3, 3), 50)]
    found = _first(search, chain(moves, _wide(search)))
    return found.point if found else None


def _first(search: CounterexampleSearch, moves: Iterable[Found]) -> Counterexample | None:
    for move in moves:
        with suppress(ArrayTooLargeError):
            if found := next(move, None):
                return found
        if search.seconds < 0:
            break
    return None


def _quick(search: CounterexampleSearch) -> Iterator[Found]:
    yield search.scatter(Reach(2), 600)
    yield search.scatter(Reach(4), 1_500, 5)
    yield search.scatter(Reach(4, 8), 1_500)
    if search.sizes:
        yield search.scatter(Reach(12), 3_000)
        yield from _long(search, (40, 600), 2_000, 0)


def _deep(search: CounterexampleSearch) -> Iterator[Found]:
    yield from _edges(search, ties=False)
    yield from _edges(search, ties=True)
    yield search.probe(Reach(3), 40)
    if not search.has_sequences:  # one running total serves every length, so this is cheap
        yield from _long(search, (3_000, 20_000, 60_000), 100_000, 0)
    yield from _wide(search)
    for decades in (2, 5, 15, 60, 300):
        yield search.probe(Reach(3, decades), 20 if search.sizes else 120)
    yield search.solve(conjunction([search.hypothesis, app("not", search.statement.claim)]), 6)
    yield from _edges(search, ties=False, generations=30)
    yield from _long(search, (3_000, 20_000, 150_000), 100_000, 0)
    yield from _wide(search)


def _wide(search: CounterexampleSearch) -> Iterator[Found]:
    for size, decades in ((2, 0), (4, 3), (2, 10), (3, 60), (7, 1), (2, 300)):
        yield search.scatter(Reach(size, decades), 6_000, 40)
    if search.sizes:
        yield search.scatter(Reach(16, 2), 20_000, 30)
        yield from _long(search, (12, 40, 150, 600), 40_000, 25)


def _long(search: CounterexampleSearch, lengths: Iterable[int], entries: int, generations: int) -> Iterator[Found]:
    """Let one size at a time grow. A recurrence is followed round by round, so it gets less far."""
    definitions = search.sampler.batch(0, {}).definitions
    looping = any(item.loops for item in search.plan.inputs) or any(map(definitions.cycle, definitions.clauses))
    for length in lengths:
        if length <= entries // (50 if looping else 2) or (length <= 10 * entries and not search.has_sequences):
            steps = min(generations, 600 // length) if looping else generations
            yield from (
                search.scatter(Reach(length, 2, name), entries // (1 + 2 * looping), steps) for name in search.sizes
            )


def _edges(search: CounterexampleSearch, ties: bool, generations: int = 0) -> Iterator[Found]:
    for guide in narrowed(search.statement, ties)[:_MAX_EDGES]:
        narrow = CounterexampleSearch(search.statement, search.deadline, guide)
        yield chain(narrow.scatter(Reach(3, 2), 1_000, generations), narrow.probe(Reach(3), 2))
