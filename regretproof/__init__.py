"""Prove, attack and grade the bounds of online learning."""

from __future__ import annotations

import importlib
from typing import Any

from regretproof import clashes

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
# The packages that each of these loads, some of them only when it is called. Any other name needs its own alone.
_NEEDS = {
    "prove": ("prover", "bounds"),
    "check": ("prover", "bounds"),
    "audit": tuple(name for name in clashes.PACKAGES if name != "reports"),
    "certify": clashes.PACKAGES,
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    clashes.require(_NEEDS.get(name, _HOMES[name].split(".")[:1]))
    globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
