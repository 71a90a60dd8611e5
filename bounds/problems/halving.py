"""Predict bits from advice, when some experts are always right."""

from adversaries.bit_campaigns import VOTE_CAMPAIGN
from adversaries.votes import VOTES
from algorithms.halving import Halving
from algorithms.mistake_games import HalvingGame
from bounds.problems import Problem

PROBLEM = Problem("halving-k-perfect", HalvingGame, Halving, VOTES, VOTE_CAMPAIGN)
