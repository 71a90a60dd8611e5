"""Games that a user supplies from Python, for rules that a `.proof` file cannot state. They replace the general opponent."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from regretproof.adversaries.campaigns import Campaign
from regretproof.adversaries.programs import Program, Repertoire, for_rounds, phase
from regretproof.errors import InputError
from regretproof.games.opponents import Opponent
from regretproof.games.rules import Rules, UnmetHypothesis
from regretproof.logic.terms import app
from regretproof.schema.witnesses import Moves

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

MAX_SIZE, MAX_ROUNDS = 64, 3000  # a witness of such a game lists every move, so that it replays without the user's code
_SIZES = (1, 2, 3, 5, 8, 16, MAX_SIZE)
_LENGTHS = (1, 2, 3, 10, 30, 100, 400)
_DRAWS = 300
_SEEDS = 1000
_MOVE = "supplied"

OpponentMaker = Callable[[int, int, np.random.Generator], Opponent]  # from a size, a number of rounds and its coins


def _repertoire(opponent: Callable[[Program], Opponent], source: str, greatest_size: int) -> Repertoire:
    def describe(program: Program) -> str:
        return f"{source}, {for_rounds(program.rounds)}"

    return Repertoire({_MOVE: {}}, {}, opponent, describe, phase(_MOVE, 1), 1, greatest_size)


def from_an_opponent(make: OpponentMaker) -> tuple[Repertoire, Campaign]:
    """The search picks its size, its length and its seed, and shrinks the first two."""

    def openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        shapes = [*((size, rounds) for rounds in _LENGTHS for size in _SIZES), *((size, MAX_ROUNDS) for size in _SIZES[1::2])]
        return (Program(size, (phase(_MOVE, rounds),), seed=rng.randrange(_SEEDS)) for size, rounds in shapes)

    repertoire = _repertoire(
        lambda program: make(program.size, program.rounds, np.random.default_rng(program.seed)), "your opponent", MAX_SIZE
    )
    return repertoire, Campaign(MAX_SIZE, MAX_ROUNDS, Program(3, (phase(_MOVE, 24),)), openings, None, draws=_DRAWS)


def from_a_strategy(
    games: SearchStrategy[Moves], rules: Rules, opponent_of: Callable[[Moves], Opponent]
) -> tuple[Repertoire, Campaign]:
    """Hypothesis draws, steers and shrinks the moves. A program only says which of the games drawn so far is meant."""
    from regretproof.adversaries.steering import steer

    drawn: list[Moves] = []
    programs: dict[str, Program] = {}

    def program_for(moves: Moves) -> Program:
        if not hasattr(moves, "keys"):
            raise InputError(f"`games` must draw a dict from the theorem's inputs to their values, not {moves!r}")
        key = repr({name: np.asarray(value).tolist() for name, value in moves.items()})
        if key not in programs:
            programs[key] = Program(1, (phase(_MOVE, opponent_of(moves).rounds),), seed=len(drawn))
            drawn.append(moves)
        return programs[key]

    def opponent(program: Program) -> Opponent:
        found = opponent_of(drawn[program.seed])
        if found.rounds != program.rounds:  # a part of a drawn game may be one that the strategy never draws
            raise UnmetHypothesis(app("=", rules.line.horizon, found.rounds))
        return found

    strategy = games.map(program_for)
    steer(strategy, lambda program: 0.0, seed=0, cases=1)
    if not programs:
        raise InputError("`games` drew no game")
    probe = next(iter(programs.values()))
    campaign = Campaign(1, MAX_ROUNDS, probe, lambda campaign, rng: (), None, drawn=strategy, draws=_DRAWS)
    return _repertoire(opponent, "a game that your strategy drew", 1), campaign
