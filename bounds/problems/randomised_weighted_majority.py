"""Play a distribution over experts whose costs lie in [0, 1], with a given beta."""

from adversaries.classic_campaigns import experts_campaign
from adversaries.recast import UNIT_BETA
from algorithms.expert_games import RandomisedMajorityGame
from algorithms.hedge_variants import RandomisedWeightedMajority
from bounds.problems import Problem

PROBLEM = Problem(
    "randomised-weighted-majority",
    RandomisedMajorityGame,
    RandomisedWeightedMajority,
    UNIT_BETA,
    experts_campaign(UNIT_BETA),
)
