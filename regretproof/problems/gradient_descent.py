"""Play points of a ball, and pay their products with gradients."""

from regretproof.adversaries.classic_campaigns import generic_campaign
from regretproof.adversaries.gradients import GRADIENTS
from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.gradient_descent import GradientDescent
from regretproof.games.vector_games import DescentGame
from regretproof.problems import Problem

_CAMPAIGN = generic_campaign(GRADIENTS, Program(3, (phase("noise", 24),)), (1, 2, 3, 4, 8, 32), 1000)
PROBLEM = Problem("gradient-descent", DescentGame, GradientDescent, GRADIENTS, _CAMPAIGN)
