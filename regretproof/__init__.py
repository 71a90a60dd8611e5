"""Prove, attack and grade the bounds of online learning."""

from __future__ import annotations

import importlib
from typing import Any

# Each name loads on first use, so that a program that wants a learner pays for no solver.
_HOMES = {
    "prove": "regretproof.proving",
    "check": "regretproof.checking",
    "certify": "regretproof.certifying",
    "audit": "regretproof.auditing",
    "InputError": "prover.errors",
    "ContradictionError": "prover.errors",
    "Halving": "algorithms.halving",
    "ExponentialWeights": "algorithms.exponential_weights",
    "Hedge": "algorithms.hedge",
    "Cover": "algorithms.cover",
    "Ranking": "algorithms.ranking",
    "EfficientRanking": "algorithms.efficient_ranking",
    "TunedHedge": "algorithms.hedge_variants",
    "PriorHedge": "algorithms.hedge_variants",
    "DoublingHedge": "algorithms.hedge_variants",
    "AnytimeHedge": "algorithms.hedge_variants",
    "RandomisedWeightedMajority": "algorithms.hedge_variants",
    "WeightedMajority": "algorithms.weighted_majority",
    "MinimaxForecaster": "algorithms.minimax_forecaster",
    "PlayoutForecaster": "algorithms.minimax_forecaster",
    "FollowTheLeader": "algorithms.leaders",
    "PerturbedLeader": "algorithms.leaders",
    "RegretMatching": "algorithms.regret_matching",
    "Perceptron": "algorithms.perceptron",
    "GradientDescent": "algorithms.gradient_descent",
    "AdaBoost": "algorithms.adaboost",
    "equilibrium": "algorithms.zero_sum",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
