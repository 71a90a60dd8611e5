"""Play a distribution over experts, and pay its mean cost."""

from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.costs import HEDGE
from regretproof.algorithms.hedge import Hedge
from regretproof.games.regret_games import HedgeGame
from regretproof.problems import Problem, Reference


def _references(n_experts: int, horizon: int) -> list[Reference]:
    learner = Hedge(n_experts, horizon)
    return [lambda block: learner.advance(block.answers)]


_CAMPAIGN = cost_campaign(HEDGE, lambda size, rounds: Hedge(size, rounds).eta, 1024, 20_000, effort=12_000)
PROBLEM = Problem("hedge", HedgeGame, Hedge, HEDGE, _CAMPAIGN, _references)
