"""Hedge's game from a given prior, with a bound for each expert."""

from adversaries.classic_campaigns import experts_campaign
from adversaries.recast import PRIOR
from algorithms.expert_games import PriorGame
from algorithms.hedge_variants import PriorHedge
from bounds.problems import Problem

PROBLEM = Problem(
    "prior",
    PriorGame,
    PriorHedge,
    PRIOR,
    experts_campaign(PRIOR),
    aliases={"sum(c[t] for t in 1..n) - L[n, i]": "R", "r[i]": "r"},
)
