"""For `--conform`, where the prediction is itself a draw: a likelihood-ratio test that it follows the theorem's law.

If each draw follows that law given the rounds before, the ratio of any other law's likelihood to its own is a
martingale with mean 1. So is the mean of several, and Ville's inequality bounds the chance that it is ever large.
"""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.rules import Passed, Rules
from regretproof.schema.witnesses import Fault

_RISK = 1e-13  # in one game, so that five million games stay under half of one in a million
_POWERS = (0.5, 0.8, 1.25, 2, 8)
_SHARES = (0.01, 0.1, 0.5)


def departure(rules: Rules, law: Passed, values: Values) -> Fault | None:
    """The first round by which the learner's draws are too unlikely under the law."""
    chances = _chances(rules, law, values)
    if chances is None:
        return None
    drawn = values[rules.prediction][: len(chances)].astype(int) - 1
    rounds = np.arange(len(drawn))
    with np.errstate(all="ignore"):
        ratios = [np.log(other[rounds, drawn] / chances[rounds, drawn]) for other in _other_laws(chances)]
        evidence = np.fmax.reduce(np.cumsum(ratios, axis=1)) - math.log(len(ratios))
    too_much = np.flatnonzero(evidence >= -math.log(_RISK))
    if not too_much.size:
        return None
    last = int(too_much[0])
    message = (
        f"by round {last + 1} the learner's draws are too unlikely to come from {law.written}. "
        f"There it draws {drawn[last]}, which has the chance {chances[last, drawn[last]]:.3g}"
    )
    return Fault("differs", message, last + 1, "", int(drawn[last]), chances[last].tolist())


def _chances(rules: Rules, law: Passed, values: Values) -> Array | None:
    """In the first rounds, up to about where our own arithmetic overflows or underflows."""
    rounds = len(values[rules.prediction])
    while rounds:
        evaluation = rules.evaluation(values)
        with suppress(FloatingPointError), np.errstate(over="raise", under="raise", divide="ignore", invalid="ignore"):
            return evaluation.on(law.entry, [(rules.line.round.name, 1, rounds), *evaluation.ends(law.ranges)])
        rounds = rounds * 2 // 3
    return None


def _other_laws(chances: Array) -> list[Array]:
    """Sharper, flatter, mixed with the uniform law, and off by one."""
    powers = [chances**power for power in _POWERS]
    strays = np.full(chances.shape, 1 / chances.shape[1]), np.roll(chances, 1, axis=1), np.roll(chances, -1, axis=1)
    mixtures = [(1 - share) * chances + share * stray for stray in strays for share in _SHARES]
    return [each / each.sum(axis=1, keepdims=True) for each in (*powers, *mixtures)]
