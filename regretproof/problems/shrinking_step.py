"""Hedge's game with no horizon, by a step that shrinks."""

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.hedge_variants import AnytimeHedge
from regretproof.games.expert_games import AnytimeGame
from regretproof.problems import Problem

PROBLEM = Problem("shrinking-step", AnytimeGame, AnytimeHedge, ANYTIME, experts_campaign(ANYTIME, max_rounds=5000))
