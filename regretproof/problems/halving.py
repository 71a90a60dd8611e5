"""Predict bits from advice, when some experts are always right."""

from regretproof.adversaries.bit_campaigns import VOTE_CAMPAIGN
from regretproof.adversaries.votes import VOTES
from regretproof.algorithms.halving import Halving
from regretproof.games.mistake_games import HalvingGame
from regretproof.problems import Problem

PROBLEM = Problem("halving-k-perfect", HalvingGame, Halving, VOTES, VOTE_CAMPAIGN)
