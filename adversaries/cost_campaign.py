"""The standing games against learners that are scored by regret."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from regretproof.adversaries.campaigns import (
    AdaptiveGames,
    Campaign,
    awkward_sizes,
    is_allowed,
    random_program,
    worst_known_phases,
)
from regretproof.adversaries.patterns import PACKS
from regretproof.adversaries.programs import Phase, Program, Repertoire, SettingValue, phase

StepSize = Callable[[int, int], float]  # the lecture's step on costs in [-1, 1], from N and n

_SCOUTED_ROUNDS = 64  # of any but the longest and the widest games
_FIELD_PER_PACK = 16  # experts in all, for each one of a leading pack
_COMEBACK_SIZE = 48
_GLIMPSE = 8  # rounds, which are enough to show how a learner treats some costs

# The hero is best on average, but not to a learner that bends, clips, rounds or thresholds its costs.
# Each row: how many usual rounds, the hero's and the others' costs in them, and the same in the odd round.
DECEPTIONS = (
    (2, 0.1, 0, -1, 1),
    (3, 0.1, -0.1, -1, 1),
    (2, -0.1, 0.1, 0.1, 0.5),
    (2, -1, 0, 1, 0),
    (3, -1, -0.1, 1, -0.1),
    (2, 0, 1, 0, -1),
    (1, -0.45, 1, -0.45, -1),
    (2, -0.45, 0.45, 0.55, 0.45),
    (1, -0.9, 0.9, 1, 0.99),
    (1, 0.1, 1, 0.1, -0.5),
    (2, -1, 1, 1, -1),
    (2, 1, 1, -1, 1),
    (1, -1, -1, -1, 1),
)
# The same by a narrow margin, with a steady cost against a wild one. These show only in long games.
_NARROW_DECEPTIONS = (
    (4, 0.5, 1, 0.5, -1),
    (4, -1, -0.5, 1, -0.5),
    (2, 1, 0.45, -1, 0.45),
    (2, -0.45, -1, -0.45, 1),
    (1, 1, 0.1, -1, 0.1),
    (1, -0.1, 1, -0.1, -1),
    (1, 1, 0.55, 0, 0.55),
    (1, 0.45, 1, 0.45, 0),
    (1, -1, -0.45, 0, -0.45),
    (1, -0.55, -1, -0.55, 0),
)
GAPS = ((-1, 0), (0, 1), (-1, -0.1), (0.1, 1), (-0.45, 0.45), (0.55, 1), (-1, -0.55), (-0.9, 0.9), (-0.04, 0.04))


def cost_campaign(repertoire: Repertoire, step: StepSize, max_size: int, max_rounds: int, effort: int) -> Campaign:
    """Its scouts are for a learner that predicts its weights."""
    probe = Program(3, (phase("noise", 24, kind=repertoire.moves["noise"]["kind"][-1]),))
    kinds = (_openings, partial(_follow_ups, repertoire.moves["lead"]["others"]), _scouts, _comebacks)
    openings, follow_ups, scouts, comebacks = (partial(_allowed, games, repertoire, step) for games in kinds)
    return Campaign(max_size, max_rounds, probe, openings, follow_ups, effort, scouts=scouts, comebacks=comebacks)


def _allowed(
    games: Callable[..., Iterator[Program]],
    repertoire: Repertoire,
    step: StepSize,
    campaign: Campaign,
    rng: random.Random,
) -> AdaptiveGames:
    for program in games(partial(random_program, repertoire, rng), step, campaign.max_size, campaign.max_rounds):
        if is_allowed(program, repertoire):
            yield program


def cycle_phase(rounds: int, usual: int, usual_own: float, usual_others: float, own: float, others: float) -> Phase:
    return phase("cycle", rounds, usual=usual, usual_own=usual_own, usual_others=usual_others, own=own, others=others)


def _short_games(game: Callable[..., Program], step: StepSize, most: int, is_scouting: bool) -> Iterator[Program]:
    for size in (1, 2, 3):
        for rounds in (1, 2, 3, 4, 7, 12):
            yield game(size, phase("lead", rounds))
            yield game(size, phase("contradict", rounds))
            yield game(size, phase("noise", rounds, kind="fractions"))
    for hero in ("first", "last"):
        for outcomes in ("all 1", "all -1"):
            yield game(2, phase("lead", 60), hero=hero, outcomes=outcomes)
    for index, size in enumerate(awkward_sizes(most)):
        lead = phase("lead", _GLIMPSE if is_scouting else 38)
        yield game(size, phase("noise", 2), lead, hero=("last", "last", "first", "random")[index % 4])
    for cost in (0, 1, -1):
        yield game(3, phase("level", 5, cost=cost), phase("lead", 40), phase("level", 5, cost=cost))
    for size, rounds in ((most, 1), (most, 2), (most - 1, 3), (16, 16), (64, 64)):
        yield game(size, phase("lead", rounds))
    for size, rounds in ((2, 30), (2, 201), (5, 100), (32, 150)):
        yield game(size, *worst_known_phases(size, rounds, step(size, rounds), "contradict"))
    for own, others in GAPS:
        yield game(2, phase("lead", _GLIMPSE if is_scouting else 100, own=own, others=others))
    for deception in DECEPTIONS:
        yield game(2, cycle_phase(_GLIMPSE if is_scouting else 120, *deception))
    yield game(1, phase("noise", 300))
    yield game(4, phase("noise", 300, kind="fractions", edge=0.2))
    yield game(5, phase("rotate", 200, period=8))
    yield game(4, phase("punish", 100))
    yield game(most // 4, phase("knockout", 200, period=8))
    yield game(most, phase("lead", 100), phase("lead", 200, who=1), hero="last")


def reversal(rounds: int) -> tuple[Phase, Phase]:
    """One expert builds a long lead, and loses it to a rival."""
    return phase("lead", rounds * 9 // 20), phase("lead", rounds * 11 // 20, who=1)


def _pack_then_lead(most: int, rounds: int, ending: int) -> tuple[Phase, Phase]:
    """A few weights rise as far as any can, and the rest fall as far. Under a cap, the few then stay level."""
    count = min(most // _FIELD_PER_PACK, PACKS[-1])
    return phase("pack", rounds - ending, count=count), phase("lead", ending, others=0)


def _scouts(game: Callable[..., Program], step: StepSize, most: int, longest: int) -> Iterator[Program]:
    for program in _short_games(game, step, most, is_scouting=True):
        yield program if program.size == most else program.stretched(min(program.rounds, _SCOUTED_ROUNDS))
    yield game(2, phase("noise", longest // 9, kind="fractions"))  # the longest games have only steady costs
    # Exponents grow only with the root of log N, so far fewer experts take them nearly as far: for Hedge, past 1e100.
    ending = longest // 100
    yield game(most // 4, *_pack_then_lead(most, longest, ending), outcomes="random")
    yield game(most, phase("level", longest - ending, cost=1), phase("lead", ending), outcomes="random")


def _comebacks(game: Callable[..., Program], step: StepSize, most: int, longest: int) -> Iterator[Program]:
    yield game(min(most, _COMEBACK_SIZE), *reversal(longest), outcomes="random")


def _openings(game: Callable[..., Program], step: StepSize, most: int, longest: int) -> Iterator[Program]:
    yield from _short_games(game, step, most, is_scouting=False)
    # The longest games take the weights furthest from 1 and from each other.
    yield from _comebacks(game, step, most, longest)
    ending = longest // 30  # just long enough to expose a learner that can no longer learn
    yield game(most, phase("level", longest - ending, cost=1), phase("lead", ending), outcomes="random")
    yield game(most, *_pack_then_lead(most, longest, longest * 3 // 40), hero="last", outcomes="random")


def _follow_ups(
    costs: Sequence[SettingValue], game: Callable[..., Program], step: StepSize, most: int, longest: int
) -> Iterator[Program]:
    for period in (2, 4, 8, 16, 50, 100):
        yield game(2, phase("alternate", 400, period=period))
    for usual, shift in itertools.product((2, 3, 4, 7, 9, 15, 19, 31), (0, -1)):
        # A slow drift, carried by the rounds that a learner with a counter is likeliest to treat differently.
        yield game(2, phase("cycle", (usual + 1) * max(14, 120 // (usual + 1)), usual=usual, shift=shift))
    for deception in _NARROW_DECEPTIONS:
        yield game(2, cycle_phase(120, *deception))
    for size in (2, 8):
        yield game(size, phase("push", 300))
        yield game(size, phase("punish", 200, whom="favoured"))
        for factor in (0.5, 1.5, 8):
            yield game(size, *worst_known_phases(size, 400, factor * step(size, 400)))
    # Two fixed halves are only two experts, whatever N is. Some steps fail only when many experts differ.
    yield game(8, phase("contradict", 300, groups="one"))
    yield game(min(most, 128), phase("contradict", 300, groups="random"))
    for cost in (1, -1):
        yield game(2, phase("level", 400, cost=cost), phase("lead", 200))
    yield game(2, phase("lead", 200), phase("lead", 400, who=1))
    yield game(4, phase("lead", 600))
    yield game(most, phase("lead", 600), hero="last")
    yield game(most, *worst_known_phases(most, 600, step(most, 600)))
    yield game(2, phase("alternate", 600, start="gently"))
    yield game(2, phase("alternate", math.isqrt(longest) * 20))
    yield game(2, phase("cycle", longest, usual=19))
    if 0 not in costs:  # or else the openings' pack has shown what a steady lead would
        yield game(most, phase("lead", longest), hero="last")
