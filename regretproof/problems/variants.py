"""What a learner is compared with in the package's own problems, where playing ours round by round would not do.

That is slow, and some algorithms have more than one valid reading. Each function takes the constructor's arguments, and
gives a reference for each reading, ours first.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.algorithms.cover import Cover
from regretproof.algorithms.exponential_weights import ExponentialWeights
from regretproof.algorithms.hedge import Hedge, running_totals
from regretproof.algorithms.orders import PartialOrder
from regretproof.algorithms.perceptron import Perceptron
from regretproof.games.referee import Block
from regretproof.problems.problem import OtherRule, Reference

_CLOSE_VOTE = 1e-4  # rounding, even in float32, turns no vote that is further from a tie
_FAINT_REGRET = 1 / 16  # with less positive regret than this, rounding weighs too much in the play


def hedge(*arguments: Any, kind: Callable[..., Hedge] = Hedge) -> list[Reference]:
    learner = kind(*arguments)
    return [lambda block: learner.advance(block.columns["z"])]


def randomised_weighted_majority(n_experts: int, beta: float) -> list[Reference]:
    return hedge(n_experts, 1, kind=partial(Hedge, eta=-math.log(beta)))


def exponential_weights(n_experts: int, horizon: int) -> list[Reference]:
    learner = ExponentialWeights(n_experts, horizon)
    return [lambda block: learner.advance(block.columns["x"], block.columns["y"])]


def cover(advice: Array) -> list[Reference]:
    """The lecture sums over a *set* of experts, so equal columns may count once, in the step too or not."""

    def reference(learner: Cover) -> Reference:
        return lambda block: learner.advance(block.columns["y"])

    learner = Cover(advice)
    columns = {bits.tobytes(): j for j, bits in enumerate(np.packbits(learner.advice.T > 0, axis=1))}
    if len(columns) == advice.shape[1]:
        return [reference(learner)]
    distinct = advice[:, list(columns.values())]
    return [reference(learner), reference(Cover(distinct, eta=learner.eta)), reference(Cover(distinct))]


def halving(n_experts: int) -> list[Reference]:
    survivors = np.ones(n_experts, dtype=bool)

    def reference(block: Block) -> Array:
        says_one = block.columns["f"] == 1
        pools = np.logical_and.accumulate(np.vstack([survivors, says_one == (block.columns["y"][:, None] == 1)]))
        survivors[:] = pools[-1]
        return np.asarray(2 * (pools[:-1] & says_one).sum(axis=1) >= pools[:-1].sum(axis=1), dtype=float)

    return [reference]


def follow_the_leader(n_experts: int) -> list[Reference]:
    totals = _totals_before(n_experts)
    return [lambda block: 1.0 * (np.arange(n_experts) == totals(block.columns["z"]).argmin(axis=1, keepdims=True))]


def _totals_before(n_experts: int) -> Callable[[Array], Array]:
    """It takes the rows of each block in turn, and gives for each the sum of all earlier rows."""
    so_far = np.zeros(n_experts)

    def totals(rows: Array) -> Array:
        running = running_totals(np.vstack([so_far, rows]))
        so_far[:] = running[-1]
        return running[:-1]

    return totals


def playout(advice: Array) -> list[Reference]:
    """Whatever future it drew, it plays -1, 0 or 1."""
    return [lambda block: block.predictions.round()]


def perceptron(dimension: int) -> list[Reference]:
    """On the boundary a learner may guess either label, and may then skip the update if it guessed right."""

    def reading(tie: int, lazy: bool) -> Reference:
        learner = Perceptron(dimension)

        def reference(block: Block) -> Array:
            made = []
            for point, label in zip(block.columns["x"], block.columns["y"], strict=True):
                made.append(learner.predict(point) or tie)
                if not lazy or made[-1] != label:
                    learner.update(point, label)
            return np.array(made, dtype=float)

        return reference

    skips = "it makes no update on the boundary when its guess there was right"
    return [*[reading(tie, False) for tie in (0, 1, -1)], *[OtherRule(reading(tie, True), skips) for tie in (1, -1)]]


def sampled_ranking(n_teams: int) -> list[Reference]:
    """Whatever order it drew, it is right on every pair that the results decide."""
    order = PartialOrder.empty(n_teams)

    def reference(block: Block) -> Array:
        nonlocal order
        expected = np.array(block.predictions)
        for t, (i, j, won) in enumerate(np.column_stack([block.columns[name] for name in "aby"]).tolist()):
            if order.ranks_above(i, j) or order.ranks_above(j, i):
                expected[t] = won
            order = order.with_result(i, j) if won else order.with_result(j, i)
        return expected

    return [reference]


def regret_matching(n_experts: int) -> list[Reference]:
    """Rounding can grow from round to round, so each play is compared with the regrets of the learner's own past."""
    regrets = _totals_before(n_experts)

    def reference(block: Block) -> Array:
        plays, costs = block.predictions, block.columns["z"]
        positive = regrets((plays * costs).sum(axis=1, keepdims=True) - costs).clip(0)
        total = positive.sum(axis=1, keepdims=True)
        return np.where(total < _FAINT_REGRET, plays, positive / total.clip(_FAINT_REGRET))

    return [reference]


def weighted_majority(n_experts: int, beta: float) -> list[Reference]:
    weigher = Hedge(n_experts, 1, eta=-math.log(beta))

    def reference(block: Block) -> Array:
        advice = block.columns["f"]
        weights = weigher.advance(1.0 * (advice != block.columns["y"][:, None]))
        votes = (weights * (2 * advice - 1)).sum(axis=1)
        return np.where(np.abs(votes) < _CLOSE_VOTE, block.predictions, np.greater(votes, 0))

    return [reference]
