"""Counterexamples and examples. The effort is counted in points, so that the answer is the same on every run."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from regretproof import clock
from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import FALSE, app, conjunction
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.boundaries import narrowed
from regretproof.prover.numeric.counterexamples import CounterexampleSearch, Found
from regretproof.prover.numeric.idle import part_by_part
from regretproof.prover.numeric.sampler import SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError

_MAX_BOUNDARIES = 24
_ROUND_COST = 50  # one round of a recurrence costs as much as this many entries of an array
_MAX_ROUNDS = 600  # of a recurrence, over all the generations of one descent
_SCALAR_GAIN = 10  # how much longer a range may be where no sequence has to be drawn
_TRIALS = ((SamplingReach(1), 500), (SamplingReach(4, 2), 150))  # for a guess: the spread of the points, and how many
_DESCENTS = ((SamplingReach(3, 2), 256, 6),)  # for a thorough one; and how many generations go downhill from them

_examples: dict[Statement, Counterexample] = {}  # the latest, since each step of a derivation asks for the same one


@quiet
def refute(statement: Statement, seconds: float, quick: bool = False) -> Counterexample | None:
    """A confirmed point at which the claim is false or undefined; an undefined one if both are found."""
    deadline = clock.now() + seconds
    find = partial(_counterexample, deadline=deadline, quick=quick)
    return part_by_part(statement, statement.claim.free, find, deadline, thorough=not quick)


@quiet
def example(statement: Statement, seconds: float) -> Point | None:
    """A point that is confirmed to meet the hypotheses: a counterexample to `false`."""
    deadline, absurd = clock.now() + seconds, replace(statement, claim=FALSE)
    found = _examples.get(absurd) or part_by_part(absurd, (), partial(_example, deadline=deadline), deadline)
    if found is None:
        return None
    _examples.clear()
    _examples[absurd] = found
    return found.point


@quiet
def seems_to_follow(statement: Statement, thorough: bool = False) -> bool | None:
    """A guess, to guide a search for proofs. None if the hypotheses could not be sampled."""
    search, guess = CounterexampleSearch(statement, math.inf), None
    for trial in _DESCENTS if thorough else _TRIALS:
        with suppress(ArrayTooLargeError):
            if is_false := search.looks_false(*trial):
                return False
            guess = guess if is_false is None else True
    return guess


def _counterexample(statement: Statement, deadline: float, quick: bool) -> Counterexample | None:
    search = CounterexampleSearch(statement, deadline)
    found = _first(search, chain(_quick_schedule(search), () if quick else _deep_schedule(search)))
    if found is None or found.status == "undefined":
        return found
    sampled = [search.sample(SamplingReach(3), 2_000), search.sample(SamplingReach(3, 4), 2_000)]
    moves = chain(sampled, _on_boundaries(search, ties=False))
    return _first(search, ((f for f in move if f.status == "undefined") for move in moves)) or found


def _example(absurd: Statement, deadline: float) -> Counterexample | None:
    search = CounterexampleSearch(absurd, deadline)
    moves = [
        search.sample(SamplingReach(2), 100),
        search.sample(SamplingReach(3), 8_000),
        search.sample(SamplingReach(3, 6), 8_000, 20),
    ]
    moves += [search.solve(search.hypothesis, 12), search.settle_doubtful(SamplingReach(3, 3), 50)]
    return _first(search, chain(moves, _across_scales(search)))


def _first(search: CounterexampleSearch, moves: Iterable[Found]) -> Counterexample | None:
    """The first counterexample of the first move that has one. A move does its work only when it is asked."""
    for move in moves:
        with suppress(ArrayTooLargeError):
            if found := next(move, None):
                return found
        if search.seconds < 0:
            break
    return None


# In the schedules, `sample` takes the spread of the points, the entries of an array, and the generations of descent.


def _quick_schedule(search: CounterexampleSearch) -> Iterator[Found]:
    yield search.sample(SamplingReach(2), 600)
    yield search.sample(SamplingReach(4), 1_500, 5)
    yield search.sample(SamplingReach(4, 8), 1_500)
    if search.sizes:
        yield search.sample(SamplingReach(12), 3_000)
        yield from _at_large_sizes(search, (40, 600), 2_000, 0)


def _deep_schedule(search: CounterexampleSearch) -> Iterator[Found]:
    yield from _on_boundaries(search, ties=False)
    yield from _on_boundaries(search, ties=True)
    yield search.settle_doubtful(SamplingReach(3), 40)
    if not search.has_sequences:  # one running total serves every length, so this is cheap
        yield from _at_large_sizes(search, (3_000, 20_000, 60_000), 100_000, 0)
    yield from _across_scales(search)
    for decades in (2, 5, 15, 60, 300):
        yield search.settle_doubtful(SamplingReach(3, decades), 20 if search.sizes else 120)
    yield search.solve(conjunction([search.hypothesis, app("not", search.statement.claim)]), 6)
    yield from _on_boundaries(search, ties=False, generations=30)
    yield from _at_large_sizes(search, (3_000, 20_000, 150_000), 100_000, 0)
    yield from _across_scales(search)


def _across_scales(search: CounterexampleSearch) -> Iterator[Found]:
    for size, decades in ((2, 0), (4, 3), (2, 10), (3, 60), (7, 1), (2, 300)):
        yield search.sample(SamplingReach(size, decades), 6_000, 40)
    if search.sizes:
        yield search.sample(SamplingReach(16, 2), 20_000, 30)
        yield from _at_large_sizes(search, (12, 40, 150, 600), 40_000, 25)


def _at_large_sizes(
    search: CounterexampleSearch, lengths: Iterable[int], entries: int, generations: int
) -> Iterator[Found]:
    """Let one size at a time grow. A recurrence is followed round by round, so it gets less far."""
    definitions = search.sampler.batch(0, {}).definitions
    looping = any(item.loops for item in search.plan.inputs) or any(map(definitions.cycle, definitions.clauses))
    longest = entries // (_ROUND_COST if looping else 2) if search.has_sequences else _SCALAR_GAIN * entries
    for length in lengths:
        if length > longest:
            continue
        steps = min(generations, _MAX_ROUNDS // length) if looping else generations
        for name in search.sizes:
            yield search.sample(SamplingReach(length, 2, name), entries // 3 if looping else entries, steps)


def _on_boundaries(search: CounterexampleSearch, ties: bool, generations: int = 0) -> Iterator[Found]:
    for guide in narrowed(search.statement, ties)[:_MAX_BOUNDARIES]:
        narrow = CounterexampleSearch(search.statement, search.deadline, guide)
        yield chain(narrow.sample(SamplingReach(3, 2), 1_000, generations), narrow.settle_doubtful(SamplingReach(3), 2))
