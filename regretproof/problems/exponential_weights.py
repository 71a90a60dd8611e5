"""Weigh advice about a sign, and pay the absolute loss of the weighted mean."""

from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.costs import ADVICE
from regretproof.algorithms.exponential_weights import ExponentialWeights
from regretproof.algorithms.hedge import Hedge
from regretproof.games.regret_games import AdviceGame
from regretproof.problems import Problem, Reference


def _references(n_experts: int, horizon: int) -> list[Reference]:
    learner = Hedge(n_experts, horizon)
    return [lambda block: learner.advance(block.shown[0] * -block.answers[:, None].astype(float))]


_CAMPAIGN = cost_campaign(ADVICE, lambda size, rounds: Hedge(size, rounds).eta, 1024, 20_000, effort=12_000)
PROBLEM = Problem("exponential-weights", AdviceGame, ExponentialWeights, ADVICE, _CAMPAIGN, _references)
