"""Hedge's game from a given prior, with a bound for each expert."""

from regretproof.adversaries.adapted_opponents import PRIOR
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.hedge_variants import PriorHedge
from regretproof.games.expert_games import PriorGame
from regretproof.problems import Problem

PROBLEM = Problem(
    "prior",
    PriorGame,
    PriorHedge,
    PRIOR,
    experts_campaign(PRIOR),
    aliases={"sum(c[t] for t in 1..n) - L[n, i]": "R", "r[i]": "r"},
)
