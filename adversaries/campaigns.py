"""The games that an audit always tries, chosen to reach the corners that random drawing rarely does."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from regretproof.adversaries.programs import Phase, Program, Repertoire, SettingValue, phase
from regretproof.adversaries.strategies import size_ladder
from regretproof.algorithms.checks import Array

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_SEEDS = 1000

# Each `yield` of a program gives back its opponent as the game left it, or None if the game was not played.
AdaptiveGames = Generator[Program, Any, None]


@dataclass(frozen=True)
class Lead:
    """A game that the learner got through."""

    program: Program
    share: float  # of the bound
    left: Array  # the sides of the guarantee after each round
    right: Array


# Each `yield` of a program gives back how it went, or None if it was not judged.
Pursuit = Generator[Program, Lead | None, None]


@dataclass(frozen=True)
class Campaign:
    """How far an audit of one problem reaches, and the games that it plays before any are drawn at random."""

    max_size: int
    max_rounds: int
    probe: Program  # short, and enough to show in what precision a learner works
    openings: Callable[[Campaign, random.Random], Iterable[Program]]  # for every learner, the cheap ones first
    follow_ups: Callable[[Campaign, random.Random], AdaptiveGames]  # once it strays from the lecture's learner
    effort: int = 20_000  # rounds for the local search around the most dangerous games
    mean_effort: int | None = None  # for a search on the mean, if not in proportion to the longest game
    telling: Sequence[Program] = ()  # that search always plays these, since one run of each says much of a mean
    # If given, this goes on from the games so far, in the place of the follow-ups and the local search.
    pursuit: Callable[[Sequence[Lead], random.Random], Pursuit] | None = None
    drawn: SearchStrategy[Program] | None = None  # what Hypothesis draws, if not any short program of the repertoire
    draws: int = 50
    # These take the place of the openings for as long as a learner matches ours. They need only show a difference,
    # and not turn it into a broken bound, so they are fewer and shorter.
    scouts: Callable[[Campaign, random.Random], Iterable[Program]] | None = None
    # Further scouts for a learner whose smallest weights cannot be compared with ours: in these, they grow back.
    comebacks: Callable[[Campaign, random.Random], Iterable[Program]] | None = None


def no_follow_ups(campaign: Campaign, rng: random.Random) -> AdaptiveGames:
    yield from ()


def is_allowed(program: Program, repertoire: Repertoire) -> bool:
    """Whether the repertoire allows every setting of every phase."""
    return all(
        part.move in repertoire.moves
        and all(value in repertoire.moves[part.move].get(name, ()) for name, value in part.settings.items())
        for part in program.phases
    )


def random_program(
    repertoire: Repertoire, rng: random.Random, size: int, *phases: Phase, **settings: SettingValue
) -> Program:
    """A program of these phases. Its seed, and each setting that is not given, are drawn at random."""
    chosen = {name: settings.get(name, rng.choice(values)) for name, values in repertoire.options.items()}
    return Program(size, tuple(part for part in phases if part.rounds > 0), chosen, rng.randrange(_SEEDS))


def awkward_sizes(most: int) -> Iterator[int]:
    """Every small size, and those at which types, blocks and thresholds tend to change."""
    round_numbers = (size + step for size in (20, 50, 100, 200, 500, 1000) for step in (0, 1))
    yield from sorted(size for size in {*size_ladder(1, most), *range(1, 21), *round_numbers} if size <= most)


def _best_lead_length(size: int, eta: float) -> int:
    """About how long one expert must win before more is gained by alternating, against weights with this step."""
    return math.ceil((math.log(size) + math.log(1 + 4 / eta)) / (2 * eta))


def worst_known_phases(size: int, rounds: int, eta: float, opening: str = "alternate") -> tuple[Phase, Phase]:
    """The worst game known for weights with this step: two halves win in turn, then one expert alone."""
    lead = min(rounds, _best_lead_length(size, eta))
    lead += (rounds - lead) % 2
    return phase(opening, rounds - lead), phase("lead", lead)
