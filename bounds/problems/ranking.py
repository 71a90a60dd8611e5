"""Predict which of two teams ranks higher, when all results fit one order."""

from adversaries.bit_campaigns import MATCH_CAMPAIGN
from adversaries.matches import MATCHES
from algorithms.mistake_games import RankingGame
from algorithms.ranking import Ranking
from bounds.problems import Problem

PROBLEM = Problem("ranking", RankingGame, Ranking, MATCHES, MATCH_CAMPAIGN)
