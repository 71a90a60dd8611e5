"""Ranking more teams than can be counted, for a learner that may draw at random.

The mean of 2^M is at most K!, so one game passes log2(K!) by 30 with probability below 2^-30.
"""

import numpy as np

from regretproof.adversaries.classic_campaigns import generic_campaign
from regretproof.adversaries.programs import Program, phase
from regretproof.adversaries.tournaments import TOURNAMENTS
from regretproof.algorithms.checks import Array
from regretproof.algorithms.efficient_ranking import EfficientRanking
from regretproof.algorithms.orders import PartialOrder
from regretproof.games.mistake_games import RankingGame
from regretproof.games.referee import Transcript
from regretproof.problems import Problem, Reference


def _references(n_teams: int) -> list[Reference]:
    """Whatever order it drew, it is right on every pair that the results decide."""
    order = PartialOrder.empty(n_teams)

    def reference(block: Transcript) -> Array:
        nonlocal order
        expected = np.array(block.predictions)
        for t, (i, j, won) in enumerate(np.column_stack([*block.shown, block.answers]).tolist()):
            if order.ranks_above(i, j) or order.ranks_above(j, i):
                expected[t] = won
            order = order.with_result(i, j) if won else order.with_result(j, i)
        return expected

    return [reference]


_CAMPAIGN = generic_campaign(TOURNAMENTS, Program(3, (phase("close", 3),)), (2, 5, 12, 20), 300)
PROBLEM = Problem(
    "rank-sample", RankingGame, EfficientRanking, TOURNAMENTS, _CAMPAIGN, _references, aliases={"E(M[n])": "M - 30"}
)
