"""The standing games of the classic problems."""

from __future__ import annotations

import itertools
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from regretproof.adversaries.campaigns import AdaptiveGames, Campaign, random_program
from regretproof.adversaries.cost_campaign import cost_campaign, reversal
from regretproof.adversaries.programs import Phase, Program, Repertoire, phase
from regretproof.algorithms.hedge_variants import TunedHedge

_STANDING_ROUNDS = 1000  # of the longest of Hedge's standing games, before they are cut or stretched
_LONG_OPENING, _LONGEST = 6000, 20_000  # rounds, with two experts


def experts_campaign(
    repertoire: Repertoire, max_size: int = 128, max_rounds: int = _STANDING_ROUNDS, *, goes_on: bool = False
) -> Campaign:
    """Hedge's standing games, cut down to this reach.

    If it `goes_on`, some games last much longer. That tests a bound that grows as sqrt(n). Under a fixed step,
    where the bound is linear, it would only make a textbook learner's weights underflow.
    """
    uncut = cost_campaign(
        repertoire, lambda size, n: TunedHedge(size, n).eta, max(max_size, 64), _STANDING_ROUNDS, effort=8000
    )

    def fitted(games: Iterator[Program]) -> AdaptiveGames:
        for program in games:
            rounds = max_rounds if program.rounds == uncut.max_rounds else min(program.rounds, max_rounds)
            yield replace(program.stretched(rounds), size=min(program.size, max_size))

    def openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        yield from fitted(iter(uncut.openings(uncut, rng)))
        if goes_on:
            yield random_program(repertoire, rng, 2, *reversal(_LONG_OPENING))

    def scouts(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        assert uncut.scouts is not None
        *short, lead, level = fitted(iter(uncut.scouts(uncut, rng)))
        yield from {repr((game.size, game.phases)): game for game in short}.values()  # some were cut down to the same
        yield replace(level, size=max_size)
        if not goes_on:
            yield lead
        # Not every learner here predicts its weights, so a long lead must also be lost again.
        yield random_program(repertoire, rng, lead.size, *reversal(_LONG_OPENING if goes_on else max_rounds))

    def follow_ups(campaign: Campaign, rng: random.Random) -> AdaptiveGames:
        yield from fitted(uncut.follow_ups(uncut, rng))
        if goes_on:  # a small steady loss shows here, and the search plays on to where it outgrows the bound
            yield random_program(repertoire, rng, 2, phase("lead", _STANDING_ROUNDS))

    probe = uncut.probe.stretched(min(uncut.probe.rounds, max_rounds))
    longest = _LONGEST if goes_on else max_rounds
    return Campaign(max_size, longest, probe, openings, follow_ups, min(uncut.effort, 100 * max_rounds), scouts=scouts)


def playout_campaign(repertoire: Repertoire) -> Campaign:
    """In its telling games, a learner that misjudges the future or the past is far over its bound in most runs."""
    longest, signs = 400, {"outcomes": "random"}
    telling = [
        *[Program(2, (phase("lead", 60),), {"outcomes": outcomes}) for outcomes in ("all 1", "all -1")],
        *[Program(2, (phase("cycle", 100, usual=1, usual_own=1, usual_others=1, shift=at),), signs) for at in (0, -1)],
        Program(2, (phase("alternate", 60),), signs),
        Program(2, reversal(longest), signs),
        Program(16, (phase("lead", 60),), {"hero": "last", **signs}),
        Program(16, (phase("noise", longest, edge=0.4),), signs),
    ]
    return replace(experts_campaign(repertoire, 16, longest), mean_effort=14_000, telling=telling)


def tournament_campaign(repertoire: Repertoire) -> Campaign:
    """A draw costs a learner far more than a round does, so the search on the mean is short."""
    telling = [Program(20, (phase(move, 190),)) for move in ("apart", "insert")]
    campaign = generic_campaign(repertoire, Program(3, (phase("close", 3),)), (2, 5, 12, 20), 300)
    return replace(campaign, mean_effort=9000, telling=telling)


def perceptron_campaign(repertoire: Repertoire) -> Campaign:
    wedges = [Program(2, (phase("wedge", rounds, reach=reach),)) for rounds, reach in ((30, 1), (100, 2), (1000, 10))]
    probe = Program(3, (phase("cloud", 12),))
    return generic_campaign(repertoire, probe, (1, 2, 3, 4, 8, 16, 32), 1000, wedges, apart=("wedge",))


def descent_campaign(repertoire: Repertoire) -> Campaign:
    hardest = [
        *[Program(2, (phase("zigzag", rounds),)) for rounds in (2, 400)],
        Program(1, (phase("steady", 1, share=0.25), phase("steady", 1, share=-1))),
        Program(1, (phase("zigzag", 380, lean=0), phase("steady", 20))),
    ]
    probe = Program(3, (phase("noise", 24),))
    return generic_campaign(repertoire, probe, (1, 2, 3, 4, 8, 32), 1000, hardest, apart=("zigzag",))


def generic_campaign(
    repertoire: Repertoire,
    probe: Program,
    sizes: tuple[int, ...],
    max_rounds: int,
    hardest: Sequence[Program] = (),
    apart: Collection[str] = (),
) -> Campaign:
    """Every move by itself at each size, the longest games, and then every move after every other.

    The follow-ups begin with the `hardest` games known. Moves that are `apart` serve only those.
    """

    def varied(rng: random.Random, move: str, rounds: int) -> Phase:
        return phase(move, rounds, **{name: rng.choice(values) for name, values in repertoire.moves[move].items()})

    moves = [move for move in repertoire.moves if move not in apart]
    *gaining_moves, _resting_move = moves

    def short_games(rng: random.Random) -> Iterator[Program]:
        game = partial(random_program, repertoire, rng)
        for size, move in itertools.product(sizes, moves):
            yield game(size, phase(move, size))
            yield game(size, varied(rng, move, min(max_rounds, 10 * size + 30)))

    def openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        yield from short_games(rng)
        for move in gaining_moves:
            yield random_program(repertoire, rng, sizes[2], varied(rng, move, max_rounds))

    def scouts(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        yield from short_games(rng)
        phases = [varied(rng, move, max_rounds) for move in gaining_moves]
        yield random_program(repertoire, rng, sizes[2], *phases).stretched(max_rounds)

    def follow_ups(campaign: Campaign, rng: random.Random) -> AdaptiveGames:
        yield from (program for program in hardest)  # a list could not be sent each outcome
        for first, second in itertools.product(moves, repeat=2):
            for size in (sizes[1], rng.choice(sizes)):
                halves = varied(rng, first, max_rounds // 5), varied(rng, second, max_rounds // 5)
                yield random_program(repertoire, rng, size, *halves)

    return Campaign(sizes[-1], max_rounds, probe, openings, follow_ups, effort=4000, scouts=scouts)
