"""The standing games against learners that are scored by their mistakes."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from functools import partial
from typing import Any

from regretproof.adversaries.campaigns import AdaptiveGames, Campaign, awkward_sizes, random_program
from regretproof.adversaries.matches import MATCHES, MatchOpponent
from regretproof.adversaries.programs import Phase, Program, Repertoire, phase
from regretproof.adversaries.votes import VOTES

_RANDOM_HALVING_GAMES = 300
_REVIEW_ROUNDS = 30  # of random pairs, at the end of a long game of ranking


def _random_phase(
    repertoire: Repertoire, rng: random.Random, move: str, rounds: int, /, **settings: str | int
) -> Phase:
    chosen = {name: settings.get(name, rng.choice(values)) for name, values in repertoire.moves[move].items()}
    return Phase(move, rounds, chosen)


def _halve_then_test(rng: random.Random, pool: int, halvings: int, minority: str, **settings: str | int) -> Program:
    """Exact halvings use up all the slack of the bound, so that one wrong vote of the pool that is left breaks it."""
    part = partial(_random_phase, VOTES, rng, **settings)
    return random_program(
        VOTES,
        rng,
        pool << halvings,
        part("split", halvings, minority="even", outcome="contradict"),
        part("split", 1, minority=minority, outcome="contradict"),
        part("split", min(3, pool.bit_length()), minority="even", outcome="contradict"),
        part("agree", 1),
    )


def _vote_openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
    game, most = partial(random_program, VOTES, rng), campaign.max_size
    for size, bit in itertools.product(awkward_sizes(most), (0, 1)):
        yield game(size, phase("agree", 1, bit=bit), phase("split", size.bit_length() + 1, bit=bit))
        for minority in ("narrow", "one", "third"):
            yield _halve_then_test(rng, size, 0, minority, bit=bit)
    for halvings, bit in itertools.product(range(1, most.bit_length()), (0, 1)):
        for pool in {1, 3, 5, (most >> halvings) - 1}:
            if 0 < pool << halvings <= most:
                yield _halve_then_test(rng, pool, halvings, "narrow", bit=bit, fallen="dissent")
    for size, fallen in itertools.product((2, 4, 64), ("dissent", "follow")):
        # A learner may forget which experts have erred, or let its weights decay, in a long quiet stretch.
        splits = size.bit_length() - 1
        quiet = campaign.max_rounds - 2 * splits - 2
        ending = phase("agree", 2, bit="alternating")
        yield game(size, phase("split", splits), phase("agree", quiet, bit="random", fallen=fallen), ending)
    for size, said in zip((3, 3, most - 1), VOTES.moves["agree"]["bit"], strict=False):
        narrow = phase("split", 4, minority="narrow", bit=said)
        yield game(size, phase("agree", campaign.max_rounds - 4, bit=said), narrow)
    yield game(most, phase("split", most, minority="one", bit="random"))


def _vote_follow_ups(campaign: Campaign, rng: random.Random) -> AdaptiveGames:
    for _ in range(_RANDOM_HALVING_GAMES):
        halvings = rng.randrange(campaign.max_size.bit_length() - 1)
        pool = rng.randint(1, campaign.max_size >> halvings)
        yield _halve_then_test(
            rng, pool, halvings, rng.choice(("narrow", "narrow", "one", "third", "most of half", "random"))
        )
    for quiet, size, fallen in itertools.product((1, 3, 10, 100, 300, 1000), (2, 6, 1022), ("dissent", "follow")):
        wait = phase("agree", quiet, bit="random", fallen=fallen)
        test = phase("split", 3, minority="narrow", bit="random")
        yield random_program(
            VOTES, rng, size, phase("split", 1, bit="random"), wait, test, phase("agree", 2, bit="alternating")
        )


def _tournament(rng: random.Random, teams: int, *pairs: str, outcome: str = "contradict") -> Program:
    """One phase a round, so that a search can change the end of the game and keep its start."""
    rounds = math.factorial(teams).bit_length() + 1
    ask = partial(_random_phase, MATCHES, rng, "ask", 1, outcome=outcome)
    return random_program(MATCHES, rng, teams, *[ask(pair=rng.choice(pairs)) for _ in range(rounds)])


def _match_openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
    for teams in range(2, campaign.max_size + 1):
        game, pairs = partial(random_program, MATCHES, rng, teams), math.comb(teams, 2)
        for pair, first in itertools.product(
            ("even", "first", "last", "neighbours"), ("lower number", "higher number")
        ):
            yield game(phase("ask", pairs, pair=pair, first=first), phase("ask", pairs, pair="any"))
        for _ in range(3 * teams):
            yield _tournament(rng, teams, "even", "even", "open")
        for outcome in ("majority", "minority"):
            yield _tournament(rng, teams, "open", "lopsided", "repeated", "decided", outcome=outcome)
    for teams, pair in ((4, "repeated"), (campaign.max_size, "any")):
        # Old results must outlast a long stretch that brings no news.
        rounds = campaign.max_rounds // (1 if teams < 5 else 4)
        opening = phase("ask", math.factorial(teams).bit_length())
        quiet = phase("ask", rounds - _REVIEW_ROUNDS - opening.rounds, pair=pair)
        yield random_program(MATCHES, rng, teams, opening, quiet, phase("ask", _REVIEW_ROUNDS, pair="any"))


def _beam_search(teams: int, width: int) -> AdaptiveGames:
    """Try every open pair after each of the best starts, and keep the mistakes that leave the most orders alive.

    All the starts have made the same number of mistakes, so these have the highest potential, 2^M times the orders.
    """
    starts = [((), list(itertools.combinations(range(teams), 2)))]
    while starts:
        reached: dict[int, tuple[Any, list[tuple[int, int]]]] = {}
        for phases, pairs in starts:
            for i, j in itertools.chain.from_iterable(map(itertools.permutations, pairs)):
                longer = (*phases, phase("meet", 1, i=i, j=j))
                opponent: MatchOpponent | None = yield Program(teams, longer)
                if opponent:
                    reached.setdefault(opponent.orders, (longer, opponent.undecided))
        starts = [reached[orders] for orders in sorted(reached, key=int.bit_count, reverse=True)[:width]]


def _match_follow_ups(campaign: Campaign, rng: random.Random) -> AdaptiveGames:
    for teams in range(3, campaign.max_size + 1):
        minority_votes = 0
        for pairs in (("even", "open"), ("even", "even", "even", "open"), ("open",)) * 20:
            opponent: MatchOpponent | None = yield _tournament(rng, teams, *pairs)
            if opponent:
                minority_votes += opponent.minority_votes
        if minority_votes:  # a learner that always sides with most orders halves them with every mistake
            yield from _beam_search(teams, 12 if teams < 6 else 5)
        for _ in range(8):
            ask = partial(_random_phase, MATCHES, rng, "ask", outcome="contradict")
            echo = ask(rng.choice((1, 3, 10, 40)), pair=rng.choice(("repeated", "decided")))
            yield random_program(
                MATCHES, rng, teams, *[part for _ in range(2 * teams) for part in (ask(1, pair="even"), echo)]
            )


VOTE_CAMPAIGN = Campaign(1024, 2000, Program(4, (phase("split", 3),)), _vote_openings, _vote_follow_ups, effort=4_000)
MATCH_CAMPAIGN = Campaign(7, 2000, Program(3, (phase("ask", 3),)), _match_openings, _match_follow_ups, effort=2_000)
