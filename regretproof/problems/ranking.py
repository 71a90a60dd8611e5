"""Predict which of two teams ranks higher, when all results fit one order."""

from regretproof.adversaries.bit_campaigns import MATCH_CAMPAIGN
from regretproof.adversaries.matches import MATCHES
from regretproof.algorithms.ranking import Ranking
from regretproof.games.mistake_games import RankingGame
from regretproof.problems import Problem

PROBLEM = Problem("ranking", RankingGame, Ranking, MATCHES, MATCH_CAMPAIGN)
