"""Counterexamples and examples. The effort is counted in points, so that the answer is the same on every run."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import FALSE, app, conjunction
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.edges import narrowed
from regretproof.prover.numeric.hunt import Found, Hunt
from regretproof.prover.numeric.sampler import Reach
from regretproof.prover.numeric.tables import TooLargeError

_MAX_EDGES = 24


@quiet
def refute(statement: Statement, seconds: float, quick: bool = False) -> Counterexample | None:
    """A confirmed point at which the claim is false or undefined; an undefined one if both are found."""
    hunt = Hunt(statement, time.monotonic() + seconds)
    found = _first(hunt, chain(_quick(hunt), () if quick else _deep(hunt)))
    if found is None or found.status == "undefined":
        return found
    moves = chain([hunt.scatter(Reach(3), 2_000), hunt.scatter(Reach(3, 4), 2_000)], _edges(hunt, ties=False))
    return _first(hunt, ((f for f in move if f.status == "undefined") for move in moves)) or found


@quiet
def example(statement: Statement, seconds: float) -> Point | None:
    """A point that is confirmed to meet the hypotheses: a counterexample to `false`."""
    hunt = Hunt(Statement(FALSE, statement.hypotheses, statement.definitions), time.monotonic() + seconds)
    moves = [hunt.scatter(Reach(2), 100), hunt.scatter(Reach(3), 8_000), hunt.scatter(Reach(3, 6), 8_000, 20)]
    moves += [hunt.solve(hunt.hypothesis, 12), hunt.probe(Reach(3, 3), 50)]
    found = _first(hunt, chain(moves, _wide(hunt)))
    return found.point if found else None


def _first(hunt: Hunt, moves: Iterable[Found]) -> Counterexample | None:
    for move in moves:
        with suppress(TooLargeError):
            if found := next(move, None):
                return found
        if hunt.seconds < 0:
            break
    return None


def _quick(hunt: Hunt) -> Iterator[Found]:
    yield hunt.scatter(Reach(2), 600)
    yield hunt.scatter(Reach(4), 1_500, 5)
    yield hunt.scatter(Reach(4, 8), 1_500)
    if hunt.sizes:
        yield hunt.scatter(Reach(12), 3_000)
        yield from _long(hunt, (40, 600), 2_000, 0)


def _deep(hunt: Hunt) -> Iterator[Found]:
    yield from _edges(hunt, ties=False)
    yield from _edges(hunt, ties=True)
    yield hunt.probe(Reach(3), 40)
    if not hunt.has_sequences:  # one running total serves every length, so this is cheap
        yield from _long(hunt, (3_000, 20_000, 60_000), 100_000, 0)
    yield from _wide(hunt)
    for decades in (2, 5, 15, 60, 300):
        yield hunt.probe(Reach(3, decades), 20 if hunt.sizes else 120)
    yield hunt.solve(conjunction([hunt.hypothesis, app("not", hunt.statement.claim)]), 6)
    yield from _edges(hunt, ties=False, generations=30)
    yield from _long(hunt, (3_000, 20_000, 150_000), 100_000, 0)
    yield from _wide(hunt)


def _wide(hunt: Hunt) -> Iterator[Found]:
    for size, decades in ((2, 0), (4, 3), (2, 10), (3, 60), (7, 1), (2, 300)):
        yield hunt.scatter(Reach(size, decades), 6_000, 40)
    if hunt.sizes:
        yield hunt.scatter(Reach(16, 2), 20_000, 30)
        yield from _long(hunt, (12, 40, 150, 600), 40_000, 25)


def _long(hunt: Hunt, lengths: Iterable[int], entries: int, generations: int) -> Iterator[Found]:
    """Let one size at a time grow. A recurrence is followed round by round, so it gets less far."""
    definitions = hunt.sampler.batch(0, {}).definitions
    looping = any(item.loops for item in hunt.plan.inputs) or any(map(definitions.cycle, definitions.clauses))
    for length in lengths:
        if length <= entries // (50 if looping else 2) or (length <= 10 * entries and not hunt.has_sequences):
            steps = min(generations, 600 // length) if looping else generations
            yield from (
                hunt.scatter(Reach(length, 2, name), entries // (1 + 2 * looping), steps) for name in hunt.sizes
            )


def _edges(hunt: Hunt, ties: bool, generations: int = 0) -> Iterator[Found]:
    for guide in narrowed(hunt.statement, ties)[:_MAX_EDGES]:
        narrow = Hunt(hunt.statement, hunt.deadline, guide)
        yield chain(narrow.scatter(Reach(3, 2), 1_000, generations), narrow.probe(Reach(3), 2))
