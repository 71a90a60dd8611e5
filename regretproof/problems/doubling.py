"""Hedge's game with no horizon, by starting afresh on blocks of doubling length."""

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.hedge_variants import DoublingHedge
from regretproof.games.expert_games import AnytimeGame
from regretproof.problems import Problem

PROBLEM = Problem("doubling", AnytimeGame, DoublingHedge, ANYTIME, experts_campaign(ANYTIME, max_rounds=5000))
