"""Plays a plan for the referee."""

from __future__ import annotations

from collections import deque

import numpy as np

from regretproof.adversaries.general.hindsight import Hindsight
from regretproof.adversaries.general.moves import REACTING
from regretproof.adversaries.general.planning import PlannedGame
from regretproof.adversaries.general.reactions import Reaction
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.prover.numeric.arrays import quiet

_MOST_SORE = 6
_FRESH_EVERY = 4  # while it insists, one round in so many is new


class GeneralOpponent:
    @quiet
    def __init__(self, plan: PlannedGame) -> None:
        self._plan, self._inputs, self.rounds = plan, plan.arena.rules.inputs, plan.program.rounds
        played = self._typed(plan.values)
        by_role = {
            role: {name: played[name] for name, each in self._inputs.items() if each.role == role}
            for role in ("shown", "answer")
        }
        self._shown, self._answers = by_role["shown"], by_role["answer"]
        self.fixed = {name: value for name, value in played.items() if name not in self._shown | self._answers}
        self._moves = [part.move for part in plan.program.phases for _ in range(part.rounds)]
        self._reaction = Reaction(plan, played) if any(part.move in REACTING for part in plan.program.phases) else None
        reacting = set(REACTING).difference(self._reaction.idle_moves) if self._reaction else set()
        self._reacts = np.array([move in reacting for move in self._moves])
        self._done = 0
        self._source = 0  # the planned round whose moves the present one makes
        self._sore: deque[int] = deque(maxlen=_MOST_SORE)  # planned rounds that hurt the learner

    def _typed(self, values: Values) -> Values:
        """Tables are copied, since a reaction overwrites the planned answer."""
        typed = dict(values)
        for name, value in values.items():
            if self._inputs[name].ranges:
                typed[name] = (
                    np.rint(value).astype(np.int64) if self._inputs[name].integer else np.array(value, dtype=float)
                )
        return typed

    def settled(self) -> Values | None:
        if self._reacts[self._done]:
            return None
        later = np.flatnonzero(self._reacts[self._done :])
        block = slice(self._done, self._done + int(later[0]) if later.size else self.rounds)
        self._done = block.stop
        return {name: table[block] for name, table in (self._shown | self._answers).items()}

    def show(self) -> Values:
        index = self._source = self._done
        if self._moves[index] == "insist" and self._sore and index % _FRESH_EVERY:
            self._sore.rotate()
            self._source = self._sore[0]
            for table in (*self._shown.values(), *self._answers.values()):
                table[index] = table[self._source]
        return {name: table[index] for name, table in self._shown.items()}

    def answer(self, prediction: Array) -> Values:
        index, move = self._done, self._moves[self._done]
        self._done += 1
        if self._reaction and move == "insist":
            if self._source == index and self._reaction.hurts(index, prediction):
                self._sore.append(index)
        elif self._reaction and self._reacts[index] and self._reaction.reverses(move, index, prediction):
            for name, table in self._answers.items():
                table[index] = self._reaction.reversed[name][index]
        return {name: table[index] for name, table in self._answers.items()}

    @quiet
    def hindsight(self, values: Values) -> Values:
        arena = self._plan.arena
        return (
            self._typed(Hindsight(self._plan, self.fixed | values).best())
            if arena.comparators or arena.measures
            else {}
        )
