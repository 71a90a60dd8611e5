"""Predict signs, knowing all the advice in advance."""

import numpy as np

from regretproof.adversaries.cost_campaign import cost_campaign
from regretproof.adversaries.costs import COVER
from regretproof.algorithms.checks import Array
from regretproof.algorithms.cover import Cover, cover_step
from regretproof.games.regret_games import CoverGame
from regretproof.problems import Problem, Reading


def _reading(lecture: Cover) -> Reading:
    return lambda block: lecture.advance(block.answers)


def _readings(advice: Array) -> list[Reading]:
    """The lecture sums over a *set* of experts, so equal columns may count once, in the step too or not."""
    lecture = Cover(advice)
    columns = {bits.tobytes(): j for j, bits in enumerate(np.packbits(lecture.advice.T > 0, axis=1))}
    if len(columns) == advice.shape[1]:
        return [_reading(lecture)]
    distinct = advice[:, list(columns.values())]
    return [_reading(lecture), _reading(Cover(distinct, eta=lecture.eta)), _reading(Cover(distinct))]


PROBLEM = Problem("cover", CoverGame, Cover, COVER, cost_campaign(COVER, cover_step, 256, 5000, 20_000), _readings)
