"""Opponents for the ranking game. They hold every order that fits the results, as the bits of one integer."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from adversaries.programs import Options, Program, Repertoire, filled, phase, span
from algorithms.checks import Array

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
    }
}


@cache
def _orders_with(n_teams: int) -> dict[tuple[int, int], int]:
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
        self._ayes = _orders_with(program.size)
        self._orders = (1 << math.factorial(program.size)) - 1
        self._pair = (0, 1)
        self._rounds = self._plan(program)
        self._count()

    def _plan(self, program: Program) -> Iterator[tuple[dict[str, Any], random.Random]]:
        for index, part in enumerate(program.phases):
            settings = filled(part.settings, _MOVES["ask"])
            rng = random.Random(hash((program.seed, index, settings["variation"])))
            yield from itertools.repeat((settings, rng), part.rounds)

    def _count(self) -> None:
        total = self._orders.bit_count()
        self._lean = {pair: 2 * (ayes & self._orders).bit_count() - total for pair, ayes in self._ayes.items()}
        self._open = [pair for pair, lean in self._lean.items() if abs(lean) < total]

    def _candidates(self, kind: str) -> list[tuple[int, int]]:
        if kind == "repeated":
            return [self._pair]
        if kind == "decided":
            return [pair for pair in self._ayes if pair not in self._open]
        if kind == "any" or not self._open:
            return []
        if kind in ("even", "lopsided"):
            best = (min if kind == "even" else max)(abs(self._lean[pair]) for pair in self._open)
            return [pair for pair in self._open if abs(self._lean[pair]) == best]
        if kind == "neighbours":
            return [min(self._open, key=lambda pair: pair[1] - pair[0])]
        return self._open if kind == "open" else [self._open[0 if kind == "first" else -1]]

    def show(self) -> tuple[Any, ...]:
        self._settings, rng = next(self._rounds)
        self._pair = rng.choice(self._candidates(self._settings["pair"]) or list(self._ayes))
        first, lean = self._settings["first"], self._lean[self._pair]
        if first in ("favourite", "outsider") and lean:
            self._swapped = (lean < 0) == (first == "favourite")
        else:
            self._swapped = first == "higher number" or (first != "lower number" and rng.random() < 0.5)
        return self._pair[::-1] if self._swapped else self._pair

    def answer(self, prediction: Array) -> int:
        lower_wins = self._lean[self._pair] >= 0
        if self._pair in self._open:
            if self._settings["outcome"] == "contradict":
                lower_wins = bool(prediction == 1) == self._swapped
            elif self._settings["outcome"] == "minority":
                lower_wins = not lower_wins
            self._orders &= self._ayes[self._pair] if lower_wins else ~self._ayes[self._pair]
            self._count()
        return int(lower_wins != self._swapped)


def _describe(program: Program) -> str:
    parts = []
    settings = [(filled(part.settings, _MOVES["ask"]), part.rounds) for part in program.phases]
    for (pair, outcome), run in itertools.groupby(settings, lambda item: (item[0]["pair"], item[0]["outcome"])):
        parts.append(f"{span(sum(rounds for _, rounds in run))} {_PAIRS[pair]} meets and {_OUTCOMES[outcome]}")
    return "; then ".join(parts)


MATCHES = Repertoire(_MOVES, {}, MatchOpponent, _describe, phase("ask", 1, pair="repeated"), 2, MAX_TEAMS)
