"""Predict signs, knowing all the advice in advance."""

import numpy as np

from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.costs import COVER
from regretproof.algorithms.checks import Array
from regretproof.algorithms.cover import Cover, cover_step
from regretproof.games.regret_games import CoverGame
from regretproof.problems import Problem, Reference


def _reference(learner: Cover) -> Reference:
    return lambda block: learner.advance(block.answers)


def _references(advice: Array) -> list[Reference]:
    """The lecture sums over a *set* of experts, so equal columns may count once, in the step too or not."""
    learner = Cover(advice)
    columns = {bits.tobytes(): j for j, bits in enumerate(np.packbits(learner.advice.T > 0, axis=1))}
    if len(columns) == advice.shape[1]:
        return [_reference(learner)]
    distinct = advice[:, list(columns.values())]
    return [_reference(learner), _reference(Cover(distinct, eta=learner.eta)), _reference(Cover(distinct))]


PROBLEM = Problem(
    "cover", CoverGame, Cover, COVER, cost_campaign(COVER, cover_step, 256, 5000, effort=20_000), _references
)
