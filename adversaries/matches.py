"""Opponents for the ranking game. They hold every order that fits the results, as the bits of one integer."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from regretproof.adversaries.programs import Options, Program, Repertoire, filled, phase, span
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
def orders_with(n_teams: int) -> dict[tuple[int, int], int]:
    """For each i < j, the set of orders that rank i above j."""
    ranks = np.array(list(itertools.permutations(range(n_teams))))
    return {
        (i, j): int.from_bytes(np.packbits(ranks[:, i] < ranks[:, j], bitorder="little").tobytes(), "little")
        for i, j in itertools.combinations(range(n_teams), 2)
    }


class MatchOpponent:
    """It never sets a team against itself."""

    def __init__(self, program: Program) -> None:
        self.arguments: tuple[Any, ...] = (program.size,)
        self.rounds = program.rounds
        self._ayes = orders_with(program.size)
        self.orders = (1 << math.factorial(program.size)) - 1
        self.blunders = 0  # how often the learner has sided with a strict minority of the orders
        self._pair = (0, 1)
        self._rounds = self._plan(program)
        self._count()

    def _plan(self, program: Program) -> Iterator[tuple[dict[str, Any], random.Random]]:
        for index, part in enumerate(program.phases):
            settings = filled(part.settings, _MOVES[part.move])
            rng = random.Random(hash((program.seed, index, settings.get("variation", 0))))
            yield from itertools.repeat((settings, rng), part.rounds)

    def _count(self) -> None:
        total = self.orders.bit_count()
        self._lean = {pair: 2 * (ayes & self.orders).bit_count() - total for pair, ayes in self._ayes.items()}
        self.open = [pair for pair, lean in self._lean.items() if abs(lean) < total]

    def _candidates(self, kind: str) -> list[tuple[int, int]]:
        if kind == "repeated":
            return [self._pair]
        if kind == "decided":
            return [pair for pair in self._ayes if pair not in self.open]
        if kind == "any" or not self.open:
            return []
        if kind in ("even", "lopsided"):
            best = (min if kind == "even" else max)(abs(self._lean[pair]) for pair in self.open)
            return [pair for pair in self.open if abs(self._lean[pair]) == best]
        if kind == "neighbours":
            return [min(self.open, key=lambda pair: pair[1] - pair[0])]
        return self.open if kind == "open" else [self.open[0 if kind == "first" else -1]]

    def show(self) -> tuple[Any, ...]:
        self._settings, rng = next(self._rounds)
        if "i" in self._settings:
            i, j = _named(self._settings, self.arguments[0])
            self._pair, self._swapped = (min(i, j), max(i, j)), j < i
            return i, j
        self._pair = rng.choice(self._candidates(self._settings["pair"]) or list(self._ayes))
        first, lean = self._settings["first"], self._lean[self._pair]
        if first in ("favourite", "outsider") and lean:
            self._swapped = (lean < 0) == (first == "favourite")
        else:
            self._swapped = first == "higher number" or (first != "lower number" and rng.random() < 0.5)
        return self._pair[::-1] if self._swapped else self._pair

    def answer(self, prediction: Array) -> int:
        lean, backs_lower = self._lean[self._pair], bool(prediction == 1) != self._swapped
        self.blunders += lean < 0 if backs_lower else lean > 0
        lower_wins = lean >= 0
        if self._pair in self.open:
            if self._settings["outcome"] == "contradict":
                lower_wins = not backs_lower
            elif self._settings["outcome"] == "minority":
                lower_wins = not lower_wins
            self.orders &= self._ayes[self._pair] if lower_wins else ~self._ayes[self._pair]
            self._count()
        return int(lower_wins != self._swapped)


def _named(settings: dict[str, Any], n_teams: int) -> tuple[int, int]:
    """Two different teams, whatever the number of teams has been changed to."""
    i, j = settings["i"] % n_teams, settings["j"] % n_teams
    return i, (j + (i == j)) % n_teams


def _describe(program: Program) -> str:
    parts = []
    filled_in = [(filled(part.settings, _MOVES[part.move]), part.rounds) for part in program.phases]
    for (pair, outcome), group in itertools.groupby(filled_in, lambda item: (item[0].get("pair"), item[0]["outcome"])):
        run = list(group)
        if pair:
            who = f"{span(sum(rounds for _, rounds in run))} {_PAIRS[pair]} meets"
        else:
            pairs = (
                f"{_named(settings, program.size)}" + f" {span(rounds)}" * (rounds > 1) for settings, rounds in run
            )
            who = f"the teams {', '.join(pairs)} meet"
        parts.append(f"{who} and {_OUTCOMES[outcome]}")
    return "; then ".join(parts)


MATCHES = Repertoire(_MOVES, {}, MatchOpponent, _describe, phase("ask", 1, pair="repeated"), 2, MAX_TEAMS)
