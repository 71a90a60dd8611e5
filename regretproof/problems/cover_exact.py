"""Cover's problem in short games, held to the minimax regret of the advice."""

from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.adversaries.costs import COVER
from regretproof.algorithms.minimax_forecaster import MinimaxForecaster
from regretproof.games.expert_games import ExactCoverGame
from regretproof.problems import Problem

_CAMPAIGN = experts_campaign(COVER, max_size=8, max_rounds=8)
PROBLEM = Problem("cover-exact", ExactCoverGame, MinimaxForecaster, COVER, _CAMPAIGN, aliases={"V[0]": "V"})
