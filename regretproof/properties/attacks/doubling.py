"""Hedge with the doubling trick. The theorem lays the rounds out in blocks, which count from 0."""

import numpy as np
from numpy.typing import ArrayLike

from regretproof.adversaries.adapted_opponents import ANYTIME
from regretproof.adversaries.campaigns import worst_known_phases
from regretproof.adversaries.programs import Program
from regretproof.algorithms.checks import Array
from regretproof.algorithms.hedge_variants import DoublingHedge, TunedHedge
from regretproof.games.expert_games import AnytimeGame
from regretproof.games.old_referee import Transcript
from regretproof.properties.attack import Attack, From


def _blocks(rows: Array) -> Array:
    """Block k in row k, filled up with zeros."""
    count = len(rows).bit_length()
    blocks = np.zeros((count, 2 ** (count - 1), *rows.shape[1:]))
    for k in range(count):
        block = rows[2**k - 1 : 2 ** (k + 1) - 1]
        blocks[k, : len(block)] = block
    return blocks


def _inputs(game: Transcript) -> dict[str, ArrayLike | From]:
    rounds = _blocks(np.ones(len(game.answers))).sum(axis=1)
    return {
        "N": game.arguments[0],
        "m": len(rounds) - 1,
        "rounds": From(0, rounds),
        "z": From(0, _blocks(game.answers)),
    }


def _worst_in_every_block(last: int) -> Program:
    """The worst game for Hedge in every block, always with the same winner."""
    parts = [part for k in range(last + 1) for part in worst_known_phases(2, 2**k, TunedHedge(2, 2**k).eta)]
    return Program(2, tuple(part for part in parts if part.rounds))


ATTACK = Attack(
    AnytimeGame,
    DoublingHedge,
    ANYTIME,
    inputs=_inputs,
    outputs=lambda game: {
        "paid": From(0, _blocks(game.predictions * game.answers).sum(axis=(1, 2))),
        "R": game.scores["R"][-1],
    },
    openings=[_worst_in_every_block(last) for last in range(9)],
    along="m",
    max_size=12,
    max_rounds=64,
    cases=200,
)
