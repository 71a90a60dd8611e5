"""Hedge's game, held to the bound of the best step."""

from adversaries.cost_campaign import cost_campaign
from adversaries.costs import HEDGE
from algorithms.hedge_variants import TunedHedge
from algorithms.regret_games import HedgeGame
from bounds.problems import Problem

_CAMPAIGN = cost_campaign(HEDGE, lambda size, rounds: TunedHedge(size, rounds).eta, 256, 5000, effort=12_000)
PROBLEM = Problem("hedge-best-step", HedgeGame, TunedHedge, HEDGE, _CAMPAIGN)
