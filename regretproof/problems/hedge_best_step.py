"""Hedge's game, held to the bound of the best step."""

from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.costs import HEDGE
from regretproof.algorithms.hedge_variants import TunedHedge
from regretproof.games.regret_games import HedgeGame
from regretproof.problems import Problem

_CAMPAIGN = cost_campaign(HEDGE, lambda size, rounds: TunedHedge(size, rounds).eta, 256, 5000, effort=12_000)
PROBLEM = Problem("hedge-best-step", HedgeGame, TunedHedge, HEDGE, _CAMPAIGN)
