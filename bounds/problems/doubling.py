"""Hedge's game with no horizon, by starting afresh on blocks of doubling length."""

from adversaries.classic_campaigns import experts_campaign
from adversaries.recast import ANYTIME
from algorithms.expert_games import AnytimeGame
from algorithms.hedge_variants import DoublingHedge
from bounds.problems import Problem

PROBLEM = Problem("doubling", AnytimeGame, DoublingHedge, ANYTIME, experts_campaign(ANYTIME, max_rounds=5000))
