"""Prove, attack and grade the bounds of online learning.

PYTEST_DONT_REWRITE: this package holds a pytest plugin, and without that word pytest warns if it was imported first.
"""

import importlib
from typing import TYPE_CHECKING

# Type checkers read the imports. At run time each name loads on first use (PEP 562), so that a program that wants a
# learner pays for no solver. They must not see `__getattr__`, or a misspelt name would pass. A test keeps the two
# lists equal.
if TYPE_CHECKING:
    from regretproof.algorithms.adaboost import AdaBoost as AdaBoost
    from regretproof.algorithms.adaptive_hedge import AdaHedge as AdaHedge
    from regretproof.algorithms.adaptive_hedge import EntropicDescent as EntropicDescent
    from regretproof.algorithms.adaptive_hedge import OptimisticHedge as OptimisticHedge
    from regretproof.algorithms.adaptive_hedge import SecondOrderHedge as SecondOrderHedge
    from regretproof.algorithms.adaptive_hedge import SmallLossHedge as SmallLossHedge
    from regretproof.algorithms.balls import Ball as Ball
    from regretproof.algorithms.bandits import UCB as UCB
    from regretproof.algorithms.bandits import Exp3 as Exp3
    from regretproof.algorithms.bandits import ExploreThenCommit as ExploreThenCommit
    from regretproof.algorithms.cover import Cover as Cover
    from regretproof.algorithms.efficient_ranking import EfficientRanking as EfficientRanking
    from regretproof.algorithms.exponential_weights import ExponentialWeights as ExponentialWeights
    from regretproof.algorithms.forecasters import BayesMixture as BayesMixture
    from regretproof.algorithms.forecasters import ExpConcaveAverage as ExpConcaveAverage
    from regretproof.algorithms.forecasters import KrichevskyTrofimov as KrichevskyTrofimov
    from regretproof.algorithms.forecasters import WeightedAverage as WeightedAverage
    from regretproof.algorithms.gradient_descent import GradientDescent as GradientDescent
    from regretproof.algorithms.halving import Halving as Halving
    from regretproof.algorithms.hedge import Hedge as Hedge
    from regretproof.algorithms.hedge_variants import AnytimeHedge as AnytimeHedge
    from regretproof.algorithms.hedge_variants import DoublingHedge as DoublingHedge
    from regretproof.algorithms.hedge_variants import PriorHedge as PriorHedge
    from regretproof.algorithms.hedge_variants import RandomisedWeightedMajority as RandomisedWeightedMajority
    from regretproof.algorithms.hedge_variants import TunedHedge as TunedHedge
    from regretproof.algorithms.leaders import FollowTheLeader as FollowTheLeader
    from regretproof.algorithms.leaders import PerturbedLeader as PerturbedLeader
    from regretproof.algorithms.minimax_forecaster import MinimaxForecaster as MinimaxForecaster
    from regretproof.algorithms.minimax_forecaster import PlayoutForecaster as PlayoutForecaster
    from regretproof.algorithms.multiplicative import FixedShare as FixedShare
    from regretproof.algorithms.multiplicative import Prod as Prod
    from regretproof.algorithms.multiplicative import Winnow as Winnow
    from regretproof.algorithms.perceptron import Perceptron as Perceptron
    from regretproof.algorithms.projected_descent import AdaGradNorm as AdaGradNorm
    from regretproof.algorithms.projected_descent import OnlineGradientDescent as OnlineGradientDescent
    from regretproof.algorithms.projected_descent import StochasticGradientDescent as StochasticGradientDescent
    from regretproof.algorithms.projected_descent import StronglyConvexDescent as StronglyConvexDescent
    from regretproof.algorithms.ranking import Ranking as Ranking
    from regretproof.algorithms.regret_matching import RegretMatching as RegretMatching
    from regretproof.algorithms.regularised import MirrorDescent as MirrorDescent
    from regretproof.algorithms.regularised import RegularisedLeader as RegularisedLeader
    from regretproof.algorithms.swap_regret import SwapHedge as SwapHedge
    from regretproof.algorithms.swap_regret import SwapPlayer as SwapPlayer
    from regretproof.algorithms.trading import ExponentiatedGradient as ExponentiatedGradient
    from regretproof.algorithms.trading import MarketMaker as MarketMaker
    from regretproof.algorithms.trading import OptionHedger as OptionHedger
    from regretproof.algorithms.weighted_majority import WeightedMajority as WeightedMajority
    from regretproof.algorithms.zero_sum import equilibrium as equilibrium
    from regretproof.api.certifying import certify as certify
    from regretproof.api.checking import check as check
    from regretproof.api.grading import grade as grade
    from regretproof.api.proofreading import proofread as proofread
    from regretproof.api.proving import prove as prove
    from regretproof.auditing import audit as audit
    from regretproof.errors import ContradictionError as ContradictionError
    from regretproof.errors import InputError as InputError
    from regretproof.problems import Problem as Problem
else:
    _MODULE_OF = {
        "AdaBoost": "regretproof.algorithms.adaboost",
        "Cover": "regretproof.algorithms.cover",
        "EfficientRanking": "regretproof.algorithms.efficient_ranking",
        "ExponentialWeights": "regretproof.algorithms.exponential_weights",
        "GradientDescent": "regretproof.algorithms.gradient_descent",
        "Halving": "regretproof.algorithms.halving",
        "Hedge": "regretproof.algorithms.hedge",
        "AnytimeHedge": "regretproof.algorithms.hedge_variants",
        "DoublingHedge": "regretproof.algorithms.hedge_variants",
        "PriorHedge": "regretproof.algorithms.hedge_variants",
        "RandomisedWeightedMajority": "regretproof.algorithms.hedge_variants",
        "TunedHedge": "regretproof.algorithms.hedge_variants",
        "FollowTheLeader": "regretproof.algorithms.leaders",
        "PerturbedLeader": "regretproof.algorithms.leaders",
        "MinimaxForecaster": "regretproof.algorithms.minimax_forecaster",
        "PlayoutForecaster": "regretproof.algorithms.minimax_forecaster",
        "Perceptron": "regretproof.algorithms.perceptron",
        "Ranking": "regretproof.algorithms.ranking",
        "RegretMatching": "regretproof.algorithms.regret_matching",
        "WeightedMajority": "regretproof.algorithms.weighted_majority",
        "AdaHedge": "regretproof.algorithms.adaptive_hedge",
        "OptimisticHedge": "regretproof.algorithms.adaptive_hedge",
        "SecondOrderHedge": "regretproof.algorithms.adaptive_hedge",
        "SmallLossHedge": "regretproof.algorithms.adaptive_hedge",
        "UCB": "regretproof.algorithms.bandits",
        "Exp3": "regretproof.algorithms.bandits",
        "ExploreThenCommit": "regretproof.algorithms.bandits",
        "BayesMixture": "regretproof.algorithms.forecasters",
        "KrichevskyTrofimov": "regretproof.algorithms.forecasters",
        "FixedShare": "regretproof.algorithms.multiplicative",
        "Prod": "regretproof.algorithms.multiplicative",
        "Winnow": "regretproof.algorithms.multiplicative",
        "AdaGradNorm": "regretproof.algorithms.projected_descent",
        "OnlineGradientDescent": "regretproof.algorithms.projected_descent",
        "StochasticGradientDescent": "regretproof.algorithms.projected_descent",
        "StronglyConvexDescent": "regretproof.algorithms.projected_descent",
        "SwapHedge": "regretproof.algorithms.swap_regret",
        "ExponentiatedGradient": "regretproof.algorithms.trading",
        "OptionHedger": "regretproof.algorithms.trading",
        "Ball": "regretproof.algorithms.balls",
        "EntropicDescent": "regretproof.algorithms.adaptive_hedge",
        "WeightedAverage": "regretproof.algorithms.forecasters",
        "RegularisedLeader": "regretproof.algorithms.regularised",
        "MirrorDescent": "regretproof.algorithms.regularised",
        "ExpConcaveAverage": "regretproof.algorithms.forecasters",
        "SwapPlayer": "regretproof.algorithms.swap_regret",
        "MarketMaker": "regretproof.algorithms.trading",
        "equilibrium": "regretproof.algorithms.zero_sum",
        "certify": "regretproof.api.certifying",
        "check": "regretproof.api.checking",
        "grade": "regretproof.api.grading",
        "proofread": "regretproof.api.proofreading",
        "prove": "regretproof.api.proving",
        "audit": "regretproof.auditing",
        "ContradictionError": "regretproof.errors",
        "InputError": "regretproof.errors",
        "Problem": "regretproof.problems",
    }
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(_MODULE_OF[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
