"""Cover's problem, for a learner that draws a future at random.

Its mean regret keeps the bound of `cover`. A round costs from 0 to 1, so by Azuma's inequality one game passes that
mean by 4 sqrt(n) with probability below e^-32.
"""

from regretproof.adversaries.adapted_opponents import OBLIVIOUS
from regretproof.adversaries.classic_campaigns import experts_campaign
from regretproof.algorithms.checks import Array
from regretproof.algorithms.minimax_forecaster import PlayoutForecaster
from regretproof.games.regret_games import CoverGame
from regretproof.problems import Problem, Reference


def _references(advice: Array) -> list[Reference]:
    """Whatever future it drew, it plays -1, 0 or 1."""
    return [lambda block: block.predictions.round()]


_CAMPAIGN = experts_campaign(OBLIVIOUS, max_size=16, max_rounds=400)
PROBLEM = Problem(
    "cover", CoverGame, PlayoutForecaster, OBLIVIOUS, _CAMPAIGN, _references, aliases={"R": "R - 4*sqrt(n)"}
)
