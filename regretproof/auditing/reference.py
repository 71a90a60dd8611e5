"""The reference algorithm beside a learner, on the moves of a game that the learner has played."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.auditing.subjects import InProcess
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.games.legality import IllegalPrediction
from regretproof.games.opponents import FixedOpponent
from regretproof.games.referee import Block, Referee, play
from regretproof.games.rules import UnmetHypothesis
from regretproof.problems import Problem
from regretproof.sandbox.calls import LearnerFailure

VISIBLE = 1e-3  # a smaller difference, as a share of a prediction's size, may be only the rounding of float32


@dataclass(frozen=True)
class Beside:
    predictions: Array
    parting: int  # the first round in which the learner's differ visibly; 0 if they never do
    game: Values | None  # the reference's own. Without one, it predicts from the learner's past


def beside(problem: Problem, values: Values) -> Beside | None:
    """Of several valid readings of the algorithm, this takes the one that the learner follows the longest."""
    made = values[problem.rules.prediction]
    game = _own_game(problem, values) if len(made) else None
    if game and not problem.has_variants:  # a drift shows only here, since each step of it may be tiny
        return Beside(game[problem.rules.prediction], first_difference(made, game[problem.rules.prediction]), game)
    readings = [Beside(each, first_difference(made, each), None) for each in _readings(problem, values)]
    if not readings:
        return None
    best = max(readings, key=lambda reading: reading.parting or len(made) + 1)
    if game:
        own, compared = game[problem.rules.prediction], best.parting or len(made)
        if not first_difference(own[:compared], best.predictions[:compared]):
            return Beside(own, best.parting, game)
        if not best.parting:  # the reading allows for coins, and so echoes the learner
            return None
    return best


def first_difference(one: Array, other: Array) -> int:
    """A round in which either has overflowed shows nothing."""
    rounds = min(len(one), len(other))
    one, other = (np.reshape(each[:rounds], (rounds, -1)) for each in (one, other))
    with np.errstate(all="ignore"):
        differs = abs(one - other).max(axis=1) > VISIBLE * np.maximum(abs(one), abs(other)).max(axis=1) + 1e-9
    return int(differs.argmax()) + 1 if differs.any() else 0


def _readings(problem: Problem, values: Values) -> list[Array]:
    rules = problem.rules
    made = values[rules.prediction]
    if not len(made):
        return []
    with suppress(InputError, UnmetHypothesis):
        moves = {name: values[name] for name, each in rules.inputs.items() if each.role in ("shown", "answer")}
        if references := problem.references(Referee(rules, FixedOpponent(rules, values)).arguments()):
            return [reference(Block(0, made, moves)) for reference in references]
        if not rules.without_a_reference:
            return [rules.expected(values)]
    return []


def _own_game(problem: Problem, values: Values) -> Values | None:
    """None if chance would decide it, or if the moves are allowed only against the learner's predictions."""
    rules = problem.rules
    if rules.draws or (rules.without_a_reference and not problem.learner):
        return None
    with suppress(InputError, UnmetHypothesis, IllegalPrediction, LearnerFailure):
        game = play(rules, problem.learner and InProcess(problem.learner), FixedOpponent(rules, values))
        return None if problem.checks_moves and rules.unmet(game) else game
    return None
