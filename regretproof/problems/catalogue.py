"""The package's own problems that have opponents with special knowledge."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from regretproof.adversaries.adapted_opponents import ANYTIME, BITS, OBLIVIOUS, PRIOR, UNIT_BETA, UNIT_ETA
from regretproof.adversaries.bit_campaigns import MATCH_CAMPAIGN, VOTE_CAMPAIGN
from regretproof.adversaries.classic_campaigns import (
    descent_campaign,
    experts_campaign,
    perceptron_campaign,
    playout_campaign,
    tournament_campaign,
)
from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.costs import ADVICE, COVER, HEDGE
from regretproof.adversaries.gradients import GRADIENTS
from regretproof.adversaries.matches import MATCHES
from regretproof.adversaries.points import POINTS
from regretproof.adversaries.tournaments import TOURNAMENTS
from regretproof.adversaries.votes import VOTES
from regretproof.algorithms.cover import Cover, cover_step
from regretproof.algorithms.efficient_ranking import EfficientRanking
from regretproof.algorithms.exponential_weights import ExponentialWeights
from regretproof.algorithms.gradient_descent import GradientDescent
from regretproof.algorithms.halving import Halving
from regretproof.algorithms.hedge import Hedge
from regretproof.algorithms.hedge_variants import (
    AnytimeHedge,
    DoublingHedge,
    PriorHedge,
    RandomisedWeightedMajority,
    TunedHedge,
)
from regretproof.algorithms.leaders import FollowTheLeader, PerturbedLeader
from regretproof.algorithms.minimax_forecaster import MinimaxForecaster, PlayoutForecaster
from regretproof.algorithms.perceptron import Perceptron
from regretproof.algorithms.ranking import Ranking
from regretproof.algorithms.regret_matching import RegretMatching
from regretproof.algorithms.weighted_majority import WeightedMajority
from regretproof.problems import classic_games as games
from regretproof.problems import variants
from regretproof.problems.builtin import BuiltinProblem


def _lecture_step(size: int, rounds: int) -> float:
    return Hedge(size, rounds).eta


def _best_step(size: int, rounds: int) -> float:
    return TunedHedge(size, rounds).eta


_WITHOUT_A_HORIZON = experts_campaign(ANYTIME, max_rounds=5000, goes_on=True)
# Each: the name, our learner and its arguments, the game, the opponents, and how far an audit reaches.
_PROBLEMS = (
    BuiltinProblem(
        "halving", Halving, "N", games.PERFECT_VOTES, VOTES, VOTE_CAMPAIGN,
        theorem="halving-k-perfect", variants=variants.halving,
    ),
    BuiltinProblem(
        "hedge", Hedge, "N, n", games.EXPERTS, HEDGE,
        cost_campaign(HEDGE, _lecture_step, 1024, 20_000, effort=8_000), variants=variants.hedge,
    ),
    BuiltinProblem(
        "exponential-weights", ExponentialWeights, "N, n", games.ADVICE, ADVICE,
        cost_campaign(ADVICE, _lecture_step, 1024, 20_000, effort=8_000), variants=variants.exponential_weights,
    ),
    BuiltinProblem(
        "cover", Cover, "f", games.COVER, COVER,
        replace(cost_campaign(COVER, cover_step, 256, 5000, effort=20_000), scouts=None, comebacks=None),
        variants=variants.cover,
    ),
    BuiltinProblem("ranking", Ranking, "K", games.MATCHES, MATCHES, MATCH_CAMPAIGN),
    BuiltinProblem(
        "hedge-best-step", TunedHedge, "N, n", games.EXPERTS, HEDGE,
        cost_campaign(HEDGE, _best_step, 256, 5000, effort=12_000), variants=partial(variants.hedge, kind=TunedHedge),
    ),
    BuiltinProblem(
        "prior", PriorHedge, "prior, eta", games.PRIOR, PRIOR, experts_campaign(PRIOR),
        aliases={"sum(c[t] for t in 1..n) - L[n, i]": "R", "r[i]": "r"},
        variants=partial(variants.hedge, kind=PriorHedge),
    ),
    BuiltinProblem("doubling", DoublingHedge, "N", games.EXPERTS, ANYTIME, _WITHOUT_A_HORIZON),
    BuiltinProblem("shrinking-step", AnytimeHedge, "N", games.EXPERTS, ANYTIME, _WITHOUT_A_HORIZON),
    BuiltinProblem(
        "regret-matching", RegretMatching, "N", games.EXPERTS, ANYTIME,
        experts_campaign(ANYTIME, max_size=64, goes_on=True), variants=variants.regret_matching,
    ),
    BuiltinProblem(
        "follow-the-leader", FollowTheLeader, "N", games.LEADERS, ANYTIME,
        experts_campaign(ANYTIME), variants=variants.follow_the_leader,
    ),
    BuiltinProblem(
        "randomised-weighted-majority", RandomisedWeightedMajority, "N, beta", games.UNIT_COSTS_WITH_BETA, UNIT_BETA,
        experts_campaign(UNIT_BETA), variants=variants.randomised_weighted_majority,
    ),
    BuiltinProblem(
        "perturbed-leader", PerturbedLeader, "N, eta", games.UNIT_COSTS_WITH_ETA, UNIT_ETA,
        experts_campaign(UNIT_ETA, max_size=64), aliases={"H": "sum(1/k for k in 1..N)"},
    ),
    BuiltinProblem(
        "weighted-majority", WeightedMajority, "N, beta", games.VOTES_WITH_BETA, BITS,
        experts_campaign(BITS), variants=variants.weighted_majority,
    ),
    BuiltinProblem(
        "perceptron", Perceptron, "d", games.POINTS, POINTS, perceptron_campaign(POINTS),
        variants=variants.perceptron,
    ),
    BuiltinProblem(
        "gradient-descent", GradientDescent, "d, n, D, G", games.BALL, GRADIENTS, descent_campaign(GRADIENTS),
    ),
    BuiltinProblem(
        "cover-exact", MinimaxForecaster, "f", games.EXACT_COVER, COVER,
        experts_campaign(COVER, max_size=8, max_rounds=8), aliases={"V[0]": "V"},
    ),
    BuiltinProblem(
        "cover-playout", PlayoutForecaster, "f", games.COVER, OBLIVIOUS,
        playout_campaign(OBLIVIOUS),
        theorem="cover", variants=variants.playout,
    ),
    BuiltinProblem(
        "rank-sample", EfficientRanking, "K", games.MATCHES, TOURNAMENTS,
        tournament_campaign(TOURNAMENTS),
        variants=variants.sampled_ranking, aliases={"E(M[n])": "M"},
    ),
)  # fmt: skip
CATALOGUE = {problem.name: problem for problem in _PROBLEMS}
