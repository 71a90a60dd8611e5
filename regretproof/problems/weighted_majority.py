"""Predict bits from advice, when every expert may err."""

import numpy as np

from regretproof.adversaries.adapted_opponents import BITS
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.checks import Array
from regretproof.algorithms.weighted_majority import WeightedMajority
from regretproof.games.expert_games import MajorityGame
from regretproof.games.referee import Transcript
from regretproof.problems import Problem, Reference

_CLOSE = 1e-4  # rounding, even in float32, turns no vote that is further from a tie


def _references(n_experts: int, beta: float) -> list[Reference]:
    learner = WeightedMajority(n_experts, beta)

    def reference(block: Transcript) -> Array:
        votes = []
        for advice, outcome in zip(block.shown[0], block.answers, strict=True):
            votes.append(learner.weighted_vote(advice))
            learner.update(advice, outcome)
        return np.where(np.abs(votes) < _CLOSE, block.predictions, np.greater(votes, 0))

    return [reference]


PROBLEM = Problem("weighted-majority", MajorityGame, WeightedMajority, BITS, experts_campaign(BITS), _references)
