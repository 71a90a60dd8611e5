"""Games that a user supplies from Python, in the place of the general opponent, for rules that a file cannot state."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from regretproof.adversaries.campaigns import Campaign, Pursuit, no_follow_ups
from regretproof.adversaries.programs import Program, Repertoire, for_rounds, phase
from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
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

OpponentMaker = Callable[[int, int, np.random.Generator], Any]  # from a size, a number of rounds and its coins


class _UsersOpponent:
    """A user's object, which needs only `fixed` and the methods that its game has moves for."""

    def __init__(self, rules: Rules, own: Any, rounds: int) -> None:
        self._rules, self._own, self.rounds = rules, own, rounds
        self.fixed = self._checked({**getattr(own, "fixed", {}), rules.horizon: rounds}, "fixed", "its `fixed`")

    def _checked(self, moves: Any, role: str, source: str) -> Values:
        wanted = [name for name, each in self._rules.inputs.items() if each.role == role]
        if missing := [name for name in wanted if not isinstance(moves, Mapping) or name not in moves]:
            raise InputError(f"the opponent must give {', '.join(missing)} in {source}, as a dict")
        return {name: np.array(moves[name]) if np.ndim(moves[name]) else moves[name] for name in wanted}

    def _asked(self, method: str, role: str, *arguments: Any) -> Values:
        moves = getattr(self._own, method)(*arguments) if hasattr(self._own, method) else None
        return self._checked(moves, role, f"the result of `{method}`")

    def settled(self) -> None:
        return None

    def show(self) -> Values:
        return self._asked("show", "shown")

    def answer(self, prediction: Array) -> Values:
        return self._asked("answer", "answer", prediction.copy() if prediction.ndim else prediction.item())

    def hindsight(self, values: Values) -> Values:
        return self._asked("hindsight", "hindsight", values)


def _no_pursuit(leads: object, rng: random.Random) -> Pursuit:
    yield from ()


def _repertoire(opponent: Callable[[Program], Opponent], source: str, greatest_size: int) -> Repertoire:
    def describe(program: Program) -> str:
        return f"{source}, {for_rounds(program.rounds)}"

    return Repertoire({_MOVE: {}}, {}, opponent, describe, phase(_MOVE, 1), 1, greatest_size)


def from_an_opponent(make: OpponentMaker, rules: Rules) -> tuple[Repertoire, Campaign]:
    """The search picks its size, its length and its seed, and shrinks the first two."""

    def openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        shapes = [
            *((size, rounds) for rounds in _LENGTHS for size in _SIZES),
            *((size, MAX_ROUNDS) for size in _SIZES[1::2]),
        ]
        return (Program(size, (phase(_MOVE, rounds),), seed=rng.randrange(_SEEDS)) for size, rounds in shapes)

    def opponent(program: Program) -> Opponent:
        own = make(program.size, program.rounds, np.random.default_rng(program.seed))
        return _UsersOpponent(rules, own, program.rounds)

    repertoire = _repertoire(opponent, "your opponent", MAX_SIZE)
    return repertoire, Campaign(
        MAX_SIZE,
        MAX_ROUNDS,
        Program(3, (phase(_MOVE, 24),)),
        openings,
        no_follow_ups,
        pursuit=_no_pursuit,
        draws=_DRAWS,
    )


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
    campaign = Campaign(
        1, MAX_ROUNDS, probe, lambda campaign, rng: (), no_follow_ups, pursuit=_no_pursuit, drawn=strategy, draws=_DRAWS
    )
    return _repertoire(opponent, "a game that your strategy drew", 1), campaign
