"""Prove, attack and grade the bounds of online learning.

PYTEST_DONT_REWRITE: this package holds a pytest plugin, and without that word pytest warns if it was imported first.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regretproof.api.grading import grade as grade

# Each name loads on first use, so that a program that wants a learner pays for no solver.
_HOMES = {
    "prove": "regretproof.api.proving",
    "check": "regretproof.api.checking",
    "certify": "regretproof.api.certifying",
    "grade": "regretproof.api.grading",
    "audit": "regretproof.auditing",
    "InputError": "regretproof.errors",
    "ContradictionError": "regretproof.errors",
    "Halving": "regretproof.algorithms.halving",
    "ExponentialWeights": "regretproof.algorithms.exponential_weights",
    "Hedge": "regretproof.algorithms.hedge",
    "Cover": "regretproof.algorithms.cover",
    "Ranking": "regretproof.algorithms.ranking",
    "EfficientRanking": "regretproof.algorithms.efficient_ranking",
    "TunedHedge": "regretproof.algorithms.hedge_variants",
    "PriorHedge": "regretproof.algorithms.hedge_variants",
    "DoublingHedge": "regretproof.algorithms.hedge_variants",
    "AnytimeHedge": "regretproof.algorithms.hedge_variants",
    "RandomisedWeightedMajority": "regretproof.algorithms.hedge_variants",
    "WeightedMajority": "regretproof.algorithms.weighted_majority",
    "MinimaxForecaster": "regretproof.algorithms.minimax_forecaster",
    "PlayoutForecaster": "regretproof.algorithms.minimax_forecaster",
    "FollowTheLeader": "regretproof.algorithms.leaders",
    "PerturbedLeader": "regretproof.algorithms.leaders",
    "RegretMatching": "regretproof.algorithms.regret_matching",
    "Perceptron": "regretproof.algorithms.perceptron",
    "GradientDescent": "regretproof.algorithms.gradient_descent",
    "AdaBoost": "regretproof.algorithms.adaboost",
    "equilibrium": "regretproof.algorithms.zero_sum",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
