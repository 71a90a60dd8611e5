"""What `--conform` accepts for the package's own problems, where that is more than our learner's every prediction.

Each function takes the constructor's arguments, and gives one reference for each valid reading, ours first.
"""

from __future__ import annotations

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.algorithms.cover import Cover
from regretproof.algorithms.hedge import Hedge
from regretproof.algorithms.orders import PartialOrder
from regretproof.algorithms.perceptron import Perceptron
from regretproof.algorithms.weighted_majority import WeightedMajority
from regretproof.games.referee import Block
from regretproof.problems.problem import Reference

_CLOSE_VOTE = 1e-4  # rounding, even in float32, turns no vote that is further from a tie
_FAINT_REGRET = 1 / 16  # with less positive regret than this, rounding weighs too much in the play


def hedge(n_experts: int, horizon: int) -> list[Reference]:
    """The one reading, a block at a time, which is quicker."""
    learner = Hedge(n_experts, horizon)
    return [lambda block: learner.advance(block.columns["z"])]


def exponential_weights(n_experts: int, horizon: int) -> list[Reference]:
    learner = Hedge(n_experts, horizon)
    return [lambda block: learner.advance(block.columns["x"] * -block.columns["y"][:, None].astype(float))]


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

    return [reading(tie, lazy) for tie, lazy in ((0, False), (1, False), (-1, False), (1, True), (-1, True))]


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
    so_far = np.zeros(n_experts)

    def reference(block: Block) -> Array:
        plays, costs = block.predictions, block.columns["z"]
        regrets = np.cumsum([so_far, *((plays * costs).sum(axis=1, keepdims=True) - costs)], axis=0)
        so_far[:] = regrets[-1]
        positive = regrets[:-1].clip(0)
        total = positive.sum(axis=1, keepdims=True)
        return np.where(total < _FAINT_REGRET, plays, positive / total.clip(_FAINT_REGRET))

    return [reference]


def weighted_majority(n_experts: int, beta: float) -> list[Reference]:
    learner = WeightedMajority(n_experts, beta)

    def reference(block: Block) -> Array:
        votes = []
        for advice, outcome in zip(block.columns["f"], block.columns["y"], strict=True):
            votes.append(learner.weighted_vote(advice))
            learner.update(advice, outcome)
        return np.where(np.abs(votes) < _CLOSE_VOTE, block.predictions, np.greater(votes, 0))

    return [reference]
