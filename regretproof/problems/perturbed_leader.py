"""Give the law of the perturbed leader, for costs in [0, 1] and a given eta."""

from regretproof.adversaries.adapted_opponents import UNIT_ETA
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.leaders import PerturbedLeader
from regretproof.games.expert_games import PerturbedGame
from regretproof.problems import Problem

PROBLEM = Problem(
    "perturbed-leader",
    PerturbedGame,
    PerturbedLeader,
    UNIT_ETA,
    experts_campaign(UNIT_ETA, max_size=64),
    aliases={"H": "sum(1/k for k in 1..N)"},
)
