"""Opponents for the regret games. One program of costs serves all three, as cost = -outcome * advice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from regretproof.adversaries.patterns import PATTERNS, Cast, Pattern
from regretproof.adversaries.programs import Options, Program, Repertoire, filled, phase, span
from regretproof.algorithms.checks import Array
from regretproof.algorithms.cover import Cover
from regretproof.algorithms.hedge import Hedge

_BLOCK_CELLS = 1 << 16
_FEW_ROUNDS = 8  # fewer are not worth a block of their own
_OPTIONS: Options = {"hero": ("first", "last", "random")}
_SIGNED: Options = {**_OPTIONS, "outcomes": ("all 1", "all -1", "alternating", "random")}

# Only in Hedge can every cost be chosen after the prediction.
_PUNISH = {
    "heaviest": "the heaviest expert",
    "heavy": "every expert with more than its share",
    "favoured": "every expert with more weight than the proof's potential gives it",
}
_REVERSING = ("contradict", "push")
_REACTING = (*_REVERSING, *_PUNISH)
_HEDGE_PATTERNS = PATTERNS | {
    "punish": Pattern(
        {"whom": tuple(_PUNISH)},
        lambda cast, t, whom: PATTERNS["contradict"].rows(cast, t, "halves"),
        lambda cast, whom: f"{_PUNISH[whom]} loses",
    )
}


def _cast(program: Program) -> Cast:
    rng, places = np.random.default_rng(program.seed), np.arange(program.size)
    hero = filled(program.settings, _OPTIONS)["hero"]
    return Cast(places if hero == "first" else places[::-1] if hero == "last" else rng.permutation(places), rng)


def _plan(program: Program) -> Iterator[tuple[Array, Array, str]]:
    """Blocks of rounds: the costs, the outcomes that bring them about, and how the opponent may react."""
    cast, outcomes, done = _cast(program), filled(program.settings, _SIGNED)["outcomes"], 0
    coins, length = np.random.default_rng(program.seed + 1), max(1, _BLOCK_CELLS // program.size)
    for part in program.phases:
        pattern = _HEDGE_PATTERNS[part.move]
        settings = filled(part.settings, pattern.options)
        for first in range(0, part.rounds, length):
            t = np.arange(first, min(first + length, part.rounds))
            if outcomes == "random":
                negative = coins.random(len(t)) < 0.5
            else:
                negative = (done + t) % 2 == 1 if outcomes == "alternating" else np.full(len(t), outcomes == "all -1")
            yield pattern.rows(cast, t, **settings), np.where(negative, -1, 1), settings.get("whom", part.move)
        done += part.rounds


def _consults_the_lecture(program: Program) -> bool:
    return any(part.move == "push" or part.settings.get("whom") == "favoured" for part in program.phases)


def _reverses(move: str, cost: float, lecture_cost: float) -> bool:
    """Whether the opposite of the planned round is worse for a learner that would pay `cost` in it.

    The lecture's learner holds the proof's potential level to first order, so whatever a learner pays beyond it
    raises the potential. Near ties keep to the plan, so that rounding does not steer the game.
    """
    if move == "push" and abs(cost - lecture_cost) > 1e-6:
        return cost < lecture_cost
    return cost < -1e-6


class _Planned:
    """Works through blocks of planned rounds. Each is its move, the shown values and the answers."""

    def __init__(self, program: Program, blocks: Iterator[tuple[str, tuple[Array, ...], Array]]) -> None:
        self.rounds, self._blocks = program.rounds, blocks
        self._is_followed = _consults_the_lecture(program)  # by the lecture's learner, which needs every round
        self._used = self._length = 0

    def settled(self) -> tuple[tuple[Array, ...], Array] | None:
        self._refill()
        if self._used or self._length < _FEW_ROUNDS or self._is_followed or self._move in _REACTING:
            return None
        self._used = self._length
        return self._shown, self._answers

    def show(self) -> tuple[Any, ...]:
        self._refill()
        self._used += 1
        return tuple([column[self._used - 1] for column in self._shown])

    def _refill(self) -> None:
        if self._used == self._length:
            self._move, self._shown, self._answers = next(self._blocks)
            self._used, self._length = 0, len(self._answers)


class CostOpponent(_Planned):
    """For Hedge."""

    def __init__(self, program: Program) -> None:
        super().__init__(program, ((move, (), np.ascontiguousarray(rows)) for rows, _, move in _plan(program)))
        self.arguments: tuple[Any, ...] = (program.size, program.rounds)
        self._lecture = Hedge(*self.arguments) if self._is_followed else None

    def answer(self, prediction: Array) -> Array:
        costs: Array = self._answers[self._used - 1]
        move = self._move
        if move in _PUNISH:
            if move == "heaviest":
                loses = np.arange(len(costs)) == (prediction >= prediction.max() - 1e-9).argmax()
            else:
                share = self._lecture.predict() if self._lecture and move == "favoured" else 1 / len(costs)
                loses = prediction > share * (1 + 1e-6)
            if loses.any():
                costs = np.where(loses, 1.0, -1.0)
        elif move in _REVERSING:
            lecture_cost = self._lecture.predict() @ costs if self._lecture else 0
            if _reverses(move, float(prediction @ costs), float(lecture_cost)):
                costs = -costs
        if self._lecture:
            self._lecture.totals += costs
        return costs


class AdviceOpponent(_Planned):
    """For exponential weights. The advice of a round is fixed before the prediction, and the outcome after it."""

    def __init__(self, program: Program) -> None:
        blocks = (
            (move, (np.multiply(rows, -outcomes[:, None].astype(float), order="C"),), outcomes)
            for rows, outcomes, move in _plan(program)
        )
        super().__init__(program, blocks)
        self.arguments: tuple[Any, ...] = (program.size, program.rounds)
        self._lecture = Hedge(*self.arguments) if self._is_followed else None

    def answer(self, prediction: Array) -> int:
        advice, outcome = self._shown[0][self._used - 1], int(self._answers[self._used - 1])
        if self._move in _REVERSING:
            lecture_mean = self._lecture.predict() @ advice if self._lecture else 0
            if _reverses(self._move, -outcome * (prediction @ advice), -outcome * lecture_mean):
                outcome = -outcome
        if self._lecture:
            self._lecture.totals -= outcome * advice
        return outcome


class CoverOpponent(_Planned):
    """For Cover's problem. All the advice is fixed before the game, and only the outcomes can react."""

    def __init__(self, program: Program) -> None:
        plan = list(_plan(program))
        super().__init__(program, ((move, (), outcomes) for _, outcomes, move in plan))
        advice = np.concatenate([np.where(rows < 0, 1, -1) * outcomes[:, None] for rows, outcomes, _ in plan])
        self.arguments: tuple[Any, ...] = (advice,)
        self._lecture = Cover(advice) if self._is_followed else None

    def answer(self, prediction: Array) -> int:
        outcome = int(self._answers[self._used - 1])
        if self._move in _REVERSING:
            lecture_mean = self._lecture.predict() if self._lecture and self._move == "push" else 0
            if _reverses(self._move, -outcome * float(prediction), -outcome * lecture_mean):
                outcome = -outcome
        if self._lecture:
            self._lecture.update(outcome)
        return outcome


def _describe(program: Program, signed: bool) -> str:
    cast, parts = _cast(program), []
    for part in program.phases:
        pattern = _HEDGE_PATTERNS[part.move]
        parts.append(f"{pattern.words(cast, **filled(part.settings, pattern.options))} {span(part.rounds)}")
    sentence = ", then ".join(parts)
    if not signed:
        return sentence
    outcomes = filled(program.settings, _SIGNED)["outcomes"]
    return f"{sentence} (a cost is -outcome * advice; the planned outcomes are {outcomes})"


def _moves(patterns: Mapping[str, Pattern]) -> dict[str, Options]:
    return {name: pattern.options for name, pattern in patterns.items()}


def _whole_signs(options: Options) -> Options:
    """Only the settings that keep every cost at -1 or 1."""
    levels = ("own", "others", "usual_own", "usual_others", "cost", "size")
    return {
        name: [
            value
            for value in values
            if (value in (-1, 1) if name in levels else value not in ("pair", "gently", "fractions"))
        ]
        for name, values in options.items()
    }


_REST = phase("level", 1, cost=-1)
HEDGE = Repertoire(_moves(_HEDGE_PATTERNS), _OPTIONS, CostOpponent, partial(_describe, signed=False), _REST)
ADVICE = Repertoire(_moves(PATTERNS), _SIGNED, AdviceOpponent, partial(_describe, signed=True), _REST)
COVER = Repertoire(
    {name: _whole_signs(options) for name, options in ADVICE.moves.items()},
    _SIGNED,
    CoverOpponent,
    ADVICE.describe,
    _REST,
)
