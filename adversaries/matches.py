"""Opponents for the ranking game. They hold every order that fits the results, as the bits of one integer."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from regretproof.adversaries.programs import Options, Program, Repertoire, for_rounds, phase, with_defaults
from regretproof.algorithms.checks import Array

MAX_TEAMS = 8
_PAIRS = {
    "even": "the most evenly split pair",
    "open": "a random undecided pair",
    "lopsided": "the most lopsided undecided pair",
    "first": "the first undecided pair",
    "last": "the last undecided pair",
    "neighbours": "the undecided pair with the closest numbers",
    "decided": "a pair that the results already decide",
    "repeated": "the last pair again",
    "any": "a random pair",
}
_OUTCOMES = {
    "contradict": "the outcome contradicts the learner where it can",
    "majority": "the outcome follows most orders",
    "minority": "the outcome follows the fewest orders",
}
_MOVES: dict[str, Options] = {
    "ask": {
        "pair": tuple(_PAIRS),
        "first": ("either", "lower number", "higher number", "favourite", "outsider"),
        "outcome": tuple(_OUTCOMES),
        "variation": range(256),  # reseeds this phase alone, so that a search can keep the rounds before it
    },
    "meet": {"i": range(MAX_TEAMS), "j": range(MAX_TEAMS), "outcome": tuple(_OUTCOMES)},
}


@cache
def orders_by_pair(n_teams: int) -> dict[tuple[int, int], int]:
    """For each i < j, the set of orders that rank i above j."""
    ranks = np.array(list(itertools.permutations(range(n_teams))))
    return {
        (i, j): int.from_bytes(np.packbits(ranks[:, i] < ranks[:, j], bitorder="little").tobytes(), "little")
        for i, j in itertools.combinations(range(n_teams), 2)
    }


class MatchOpponent:
    """Picks the pair and the outcome of each round. It never sets a team against itself."""

    def __init__(self, program: Program) -> None:
        self.arguments: tuple[Any, ...] = (program.size,)
        self.rounds = program.rounds
        self._orders_by_pair = orders_by_pair(program.size)
        self.orders = (1 << math.factorial(program.size)) - 1
        self.minority_votes = 0  # how often the learner has sided with a strict minority of the orders
        self._pair = (0, 1)
        self._rounds = self._plan(program)
        self._count()

    def _plan(self, program: Program) -> Iterator[tuple[dict[str, Any], random.Random]]:
        for index, part in enumerate(program.phases):
            settings = with_defaults(part.settings, _MOVES[part.move])
            rng = random.Random(hash((program.seed, index, settings.get("variation", 0))))
            yield from itertools.repeat((settings, rng), part.rounds)

    def _count(self) -> None:
        """A pair's margin is how many more of the surviving orders have its lower number above than below."""
        total = self.orders.bit_count()
        self._margins = {
            pair: 2 * (agreeing & self.orders).bit_count() - total for pair, agreeing in self._orders_by_pair.items()
        }
        self.undecided = [pair for pair, margin in self._margins.items() if abs(margin) < total]

    def _candidates(self, kind: str) -> list[tuple[int, int]]:
        if kind == "repeated":
            return [self._pair]
        if kind == "decided":
            return [pair for pair in self._orders_by_pair if pair not in self.undecided]
        if kind == "any" or not self.undecided:
            return []
        if kind in ("even", "lopsided"):
            extreme = min if kind == "even" else max
            best = extreme(abs(self._margins[pair]) for pair in self.undecided)
            return [pair for pair in self.undecided if abs(self._margins[pair]) == best]
        if kind == "neighbours":
            return [min(self.undecided, key=lambda pair: pair[1] - pair[0])]
        if kind == "open":
            return self.undecided
        return [self.undecided[0 if kind == "first" else -1]]

    def show(self) -> tuple[Any, ...]:
        self._settings, rng = next(self._rounds)
        if "i" in self._settings:
            i, j = _named_teams(self._settings, self.arguments[0])
            self._pair, self._swapped = (min(i, j), max(i, j)), j < i
            return i, j
        self._pair = rng.choice(self._candidates(self._settings["pair"]) or list(self._orders_by_pair))
        first, margin = self._settings["first"], self._margins[self._pair]
        if first in ("favourite", "outsider") and margin:
            self._swapped = (margin < 0) == (first == "favourite")
        else:
            self._swapped = first == "higher number" or (first != "lower number" and rng.random() < 0.5)
        return self._pair[::-1] if self._swapped else self._pair

    def answer(self, prediction: Array) -> int:
        margin, backs_lower = self._margins[self._pair], bool(prediction == 1) != self._swapped
        if (backs_lower and margin < 0) or (not backs_lower and margin > 0):
            self.minority_votes += 1
        lower_wins = margin >= 0
        if self._pair in self.undecided:
            if self._settings["outcome"] == "contradict":
                lower_wins = not backs_lower
            elif self._settings["outcome"] == "minority":
                lower_wins = not lower_wins
            self.orders &= self._orders_by_pair[self._pair] if lower_wins else ~self._orders_by_pair[self._pair]
            self._count()
        return int(lower_wins != self._swapped)


def _named_teams(settings: dict[str, Any], n_teams: int) -> tuple[int, int]:
    """Two different teams, whatever the number of teams has been changed to."""
    i, j = settings["i"] % n_teams, settings["j"] % n_teams
    if i == j:
        j = (j + 1) % n_teams
    return i, j


def _describe(program: Program) -> str:
    parts = []
    filled_in = [(with_defaults(part.settings, _MOVES[part.move]), part.rounds) for part in program.phases]
    for (pair, outcome), group in itertools.groupby(filled_in, lambda item: (item[0].get("pair"), item[0]["outcome"])):
        run = list(group)
        if pair:
            who = f"{for_rounds(sum(rounds for _, rounds in run))} {_PAIRS[pair]} meets"
        else:
            pairs = []
            for settings, rounds in run:
                teams = _named_teams(settings, program.size)
                pairs.append(f"{teams} {for_rounds(rounds)}" if rounds > 1 else str(teams))
            who = f"the teams {', '.join(pairs)} meet"
        parts.append(f"{who} and {_OUTCOMES[outcome]}")
    return "; then ".join(parts)


MATCHES = Repertoire(
    _MOVES, {}, MatchOpponent, _describe, phase("ask", 1, pair="repeated"), least_size=2, greatest_size=MAX_TEAMS
)
