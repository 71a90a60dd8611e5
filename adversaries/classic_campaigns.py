"""The standing games of the classic problems."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from regretproof.adversaries.campaigns import Campaign, Pursuit, dressed
from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.programs import Phase, Program, Repertoire, phase
from regretproof.algorithms.hedge_variants import TunedHedge


def experts_campaign(repertoire: Repertoire, max_size: int = 128, max_rounds: int = 1000) -> Campaign:
    """Hedge's standing games, cut down to this reach."""
    whole = cost_campaign(repertoire, lambda size, n: TunedHedge(size, n).eta, max(max_size, 64), 1000, effort=8000)

    def fitted(games: Iterator[Program]) -> Pursuit:
        for program in games:
            rounds = max_rounds if program.rounds == whole.max_rounds else min(program.rounds, max_rounds)
            yield replace(program.stretched(rounds), size=min(program.size, max_size))

    return Campaign(
        max_size,
        max_rounds,
        whole.probe.stretched(min(whole.probe.rounds, max_rounds)),
        lambda reach, rng: fitted(iter(whole.openings(whole, rng))),
        lambda reach, rng: fitted(whole.follow_ups(whole, rng)),
        min(whole.effort, 100 * max_rounds),
    )


def plain_campaign(repertoire: Repertoire, probe: Program, sizes: tuple[int, ...], max_rounds: int) -> Campaign:
    """Every move by itself at each size, the longest games, and then every move after every other."""

    def varied(rng: random.Random, move: str, rounds: int) -> Phase:
        return phase(move, rounds, **{name: rng.choice(values) for name, values in repertoire.moves[move].items()})

    def openings(reach: Campaign, rng: random.Random) -> Iterator[Program]:
        game = partial(dressed, repertoire, rng)
        for size, move in itertools.product(sizes, repertoire.moves):
            yield game(size, phase(move, size))
            yield game(size, varied(rng, move, min(max_rounds, 10 * size + 30)))
        for move in list(repertoire.moves)[:-1]:
            yield game(sizes[2], varied(rng, move, max_rounds))

    def follow_ups(reach: Campaign, rng: random.Random) -> Pursuit:
        for first, second in itertools.product(repertoire.moves, repeat=2):
            for size in (sizes[1], rng.choice(sizes)):
                halves = varied(rng, first, max_rounds // 5), varied(rng, second, max_rounds // 5)
                yield dressed(repertoire, rng, size, *halves)

    return Campaign(sizes[-1], max_rounds, probe, openings, follow_ups, effort=4000)
