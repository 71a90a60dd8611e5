"""Predict the labels of points that a plane through 0 separates."""

import numpy as np

from regretproof.adversaries.classic_campaigns import generic_campaign
from regretproof.adversaries.points import POINTS
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.checks import Array
from regretproof.algorithms.perceptron import Perceptron
from regretproof.games.referee import Transcript
from regretproof.games.vector_games import PerceptronGame
from regretproof.problems import Problem, Reference


def _reference(dimension: int, tie: int, lazy: bool) -> Reference:
    learner = Perceptron(dimension)

    def reference(block: Transcript) -> Array:
        made = []
        for point, label in zip(block.shown[0], block.answers, strict=True):
            made.append(learner.predict(point) or tie)
            if not lazy or made[-1] != label:
                learner.update(point, label)
        return np.array(made, dtype=float)

    return reference


def _references(dimension: int) -> list[Reference]:
    """On the boundary a learner may guess either label, and may then skip the update if it guessed right."""
    return [
        _reference(dimension, tie, lazy) for tie, lazy in ((0, False), (1, False), (-1, False), (1, True), (-1, True))
    ]


_CAMPAIGN = generic_campaign(POINTS, Program(3, (phase("cloud", 12),)), (1, 2, 3, 4, 8, 16, 32), 1000)
PROBLEM = Problem("perceptron", PerceptronGame, Perceptron, POINTS, _CAMPAIGN, _references)
