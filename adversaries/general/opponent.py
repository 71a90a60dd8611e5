"""Plays a plan for the referee."""

from __future__ import annotations

import numpy as np

from regretproof.adversaries.general.hindsight import Hindsight
from regretproof.adversaries.general.moves import REACTING
from regretproof.adversaries.general.planning import PlannedGame
from regretproof.adversaries.general.reactions import Reaction
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.prover.numeric.arrays import quiet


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
        phases = plan.program.phases
        self._moves = [part.move for part in phases for _ in range(part.rounds)]
        self._reacting = np.flatnonzero(
            np.repeat([part.move in REACTING for part in phases], [part.rounds for part in phases])
        )
        self._reaction = Reaction(plan, played) if self._reacting.size else None
        self._done = 0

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
        if self._moves[self._done] in REACTING:
            return None
        later = self._reacting[self._reacting > self._done]
        block = slice(self._done, int(later[0]) if later.size else self.rounds)
        self._done = block.stop
        return {name: table[block] for name, table in (self._shown | self._answers).items()}

    def show(self) -> Values:
        return {name: table[self._done] for name, table in self._shown.items()}

    def answer(self, prediction: Array) -> Values:
        index, move = self._done, self._moves[self._done]
        self._done += 1
        if self._reaction and move in REACTING and self._reaction.reverses(move, index, prediction):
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
