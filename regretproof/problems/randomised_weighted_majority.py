"""Play a distribution over experts whose costs lie in [0, 1], with a given beta."""

from regretproof.adversaries.adapted_opponents import UNIT_BETA
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.hedge_variants import RandomisedWeightedMajority
from regretproof.games.expert_games import RandomisedMajorityGame
from regretproof.problems import Problem

PROBLEM = Problem(
    "randomised-weighted-majority",
    RandomisedMajorityGame,
    RandomisedWeightedMajority,
    UNIT_BETA,
    experts_campaign(UNIT_BETA),
)
