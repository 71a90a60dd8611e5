"""Hedge's game with no horizon, by a step that shrinks."""

from adversaries.classic_campaigns import experts_campaign
from adversaries.recast import ANYTIME
from algorithms.expert_games import AnytimeGame
from algorithms.hedge_variants import AnytimeHedge
from bounds.problems import Problem

PROBLEM = Problem("shrinking-step", AnytimeGame, AnytimeHedge, ANYTIME, experts_campaign(ANYTIME, max_rounds=5000))
