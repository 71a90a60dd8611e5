"""Hedge's game with no horizon, by playing in proportion to positive regret."""

import numpy as np

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.checks import Array
from regretproof.algorithms.regret_matching import RegretMatching
from regretproof.games.expert_games import AnytimeGame
from regretproof.games.referee import Transcript
from regretproof.problems import Problem, Reference

_FAINT = 1 / 16  # with less positive regret than this, rounding weighs too much in the play


def _references(n_experts: int) -> list[Reference]:
    """Rounding can grow from round to round, so each play is compared with the regrets of the learner's own past."""
    so_far = np.zeros(n_experts)

    def reference(block: Transcript) -> Array:
        plays = block.predictions / block.predictions.sum(axis=1, keepdims=True)
        regrets = np.cumsum([so_far, *((plays * block.answers).sum(axis=1, keepdims=True) - block.answers)], axis=0)
        so_far[:] = regrets[-1]
        positive = regrets[:-1].clip(0)
        total = positive.sum(axis=1, keepdims=True)
        return np.where(total < _FAINT, block.predictions, positive / total.clip(_FAINT))

    return [reference]


PROBLEM = Problem(
    "regret-matching", AnytimeGame, RegretMatching, ANYTIME, experts_campaign(ANYTIME, max_size=64), _references
)
