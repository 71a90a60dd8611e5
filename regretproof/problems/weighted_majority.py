"""Predict bits from advice, when every expert may err."""

import numpy as np

from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.adversaries.recast import BITS
from regretproof.algorithms.checks import Array
from regretproof.algorithms.weighted_majority import WeightedMajority
from regretproof.games.expert_games import MajorityGame
from regretproof.games.referee import Transcript
from regretproof.problems import Problem, Reading

_CLOSE = 1e-4  # rounding, even in float32, turns no vote that leans further


def _readings(n_experts: int, beta: float) -> list[Reading]:
    lecture = WeightedMajority(n_experts, beta)

    def reading(block: Transcript) -> Array:
        leans = []
        for advice, outcome in zip(block.shown[0], block.answers, strict=True):
            leans.append(lecture.lean(advice))
            lecture.update(advice, outcome)
        return np.where(np.abs(leans) < _CLOSE, block.predictions, np.greater(leans, 0))

    return [reading]


PROBLEM = Problem("weighted-majority", MajorityGame, WeightedMajority, BITS, experts_campaign(BITS), _readings)
