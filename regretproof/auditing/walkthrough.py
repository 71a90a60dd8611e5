"""A witness's game told round by round: what the learner predicted and lost, beside the reference."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.auditing.reference import VISIBLE, Beside, beside
from regretproof.auditing.roundloss import round_loss
from regretproof.auditing.scoresheet import GameColumn, Scoresheet, number
from regretproof.auditing.scoring import without_underflow
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.logic.terms import ONE, Term, num
from regretproof.problems import Problem
from regretproof.schema.witnesses import Fault

LEARNER, REFERENCE = "learner", "reference"

_ROLES = ("fixed", "shown", "answer", "hindsight")  # in the order in which they are chosen
_LISTED_ENTRIES = 4  # of a row that a sentence quotes
_UNDERFLOW = 1e-37  # a smaller number is near the end of float32
_SHORT_LABEL = 8  # characters of a side of the guarantee that can head its column
_EVENTS = {
    "guarantee": "the bound is broken",
    "illegal": "an illegal prediction",
    "error": "the code raises",
    "hang": "a call hangs",
    "crash": "the process ends",
    "exhausted": "no room is left",
}


@dataclass(frozen=True)
class Walkthrough:
    """It holds no `values` of a very large game. The work is done when the scoresheet is first asked for."""

    problem: Problem
    values: Values | None
    left: Array  # the sides of the guarantee after each round
    right: Array
    fault: Fault | None
    is_one_run: bool = False  # of many, whose mean was judged

    @cached_property
    def reference(self) -> Beside | None:
        with np.errstate(all="ignore"):
            return beside(self.problem, self.values) if self.values else None

    @cached_property
    def refutes_the_bound(self) -> bool:
        """Whether the reference breaks it too, on the same moves."""
        game = self.reference.game if self.reference else None
        is_about_it = self.fault is not None and self.fault.kind == "guarantee" and not self.is_one_run
        if game is None or not is_about_it:
            return False
        return all(map(self.problem.guarantee.is_broken, (game, without_underflow(self.problem.rules, game))))

    @cached_property
    def scoresheet(self) -> Scoresheet:
        with np.errstate(all="ignore"):
            return _Telling(self).scoresheet()


class _Telling:
    def __init__(self, game: Walkthrough) -> None:
        self._game, self._problem, self._rules = game, game.problem, game.problem.rules
        self._sides = game.problem.guarantee.sides
        self._values = game.values or {}
        self._made = self._values.get(self._rules.prediction, np.zeros(0))
        fault = game.fault
        self._last = max(len(self._made), len(game.left))
        if fault and fault.kind != "differs" and not game.is_one_run:
            self._last = fault.round
            self._made = self._made[: self._last]
        self._loss = round_loss(self._rules, self._sides) if game.values else None
        self._other = game.reference
        self._parting = self._other.parting if self._other and self._other.parting <= self._last else 0
        if fault and fault.kind == "differs":  # which may be too small to see
            self._parting = fault.round

    def scoresheet(self) -> Scoresheet:
        game, (score, bound) = self._game, self._labels()
        own = self._side(LEARNER, self._values, game.left) if self._values else [GameColumn(score, game.left, LEARNER)]
        columns = [*self._moves(), *own, GameColumn(bound, game.right, LEARNER)]
        curves = {f"the learner's {score}": game.left}
        bounds = {f"the bound, {self._sides[1]}": game.right}
        if self._other and self._other.game:
            left, right = (each[: self._last] for each in self._scores(self._other.game))
            columns += self._side(REFERENCE, self._other.game, left)
            curves[f"the reference's {score}"] = left
            shared = min(len(right), len(game.right))
            if not np.allclose(right[:shared], game.right[:shared], equal_nan=True):
                columns.append(GameColumn(bound, right, REFERENCE))
                bounds["the reference's bound"] = right
        elif self._other:
            columns.append(
                GameColumn(str(self._rules.line.prediction), self._as_code(self._other.predictions), REFERENCE)
            )
        columns = [
            GameColumn(each.label, each.values[: self._last], each.group) for each in columns if len(each.values)
        ]
        curves = {
            label: each[: self._last] for label, each in (curves | bounds).items() if len(each) and len(game.left)
        }
        return Scoresheet(
            columns, curves, self._tracks(), self._marks(), self._lead(), list(self._remarks()), self._focus
        )

    # Columns

    def _labels(self) -> tuple[str, str]:
        small = str(self._sides[0])
        return small if len(small) <= _SHORT_LABEL else "score", "bound"

    def _moves(self) -> Iterator[GameColumn]:
        """What the opponent chose, and what was worked out from that alone."""
        rules, round = self._rules, self._rules.line.round
        for name in sorted(rules.inputs, key=lambda name: _ROLES.index(rules.inputs[name].role)):
            if rules.inputs[name].per_round and name in self._values:
                values = np.asarray(self._values[name])
                values = values.astype(np.int64) if rules.inputs[name].integer else values
                yield GameColumn(f"{name}[{round}]", values, self._problem.word_for(name))
        yield from (GameColumn(*each) for each in self._computed(self._values, is_own=False))

    def _computed(self, values: Values, *, is_own: bool) -> Iterator[tuple[str, Array]]:
        """What the calls are passed, beyond plain moves and the loss: that which depends on the player, or the rest."""
        rules = self._rules
        own = {rules.prediction, *rules.draws}
        for passed in dict.fromkeys((*rules.shown, *rules.told) if values else ()):
            is_listed = passed.column in (*rules.inputs, *own) or str(passed.written) == str(self._loss)
            if not is_listed and own.isdisjoint(rules.lags([passed.entry])) != is_own:
                yield str(passed.written), self._each_round(passed.written, values) - passed.is_choice

    def _side(self, group: str, values: Values, scores: Array) -> list[GameColumn]:
        rules = self._rules
        columns = [(str(rules.line.prediction), self._as_code(values[rules.prediction]))]
        columns += [(f"{name}[{rules.line.round}]", values[name] - 1) for name in rules.draws]
        columns += self._computed(values, is_own=True)
        if self._loss is not None:
            columns.append(("loss", self._each_round(self._loss, values)))
        return [GameColumn(label, column, group) for label, column in (*columns, (self._labels()[0], scores))]

    def _as_code(self, predictions: Array) -> Array:
        return predictions - self._rules.predicted.is_choice

    def _each_round(self, term: Term, values: Values) -> Array:
        rounds = len(values[self._rules.prediction])
        with suppress(InputError):
            if rounds:
                return self._rules.evaluate(term, values, [(self._rules.line.round, ONE, num(rounds))])
        return np.zeros(0)

    def _scores(self, values: Values) -> tuple[Array, Array]:
        with suppress(InputError):
            return self._problem.guarantee.curves(values)
        return np.zeros(0), np.zeros(0)

    # What to look at

    @cached_property
    def _focus(self) -> list[int]:
        """Where the two differ most as they part, and then the largest entries of each in the last round."""
        if self._made.ndim < 2 or not len(self._made):
            return []
        rows = [self._made[-1]]
        if self._other:
            rows.append(self._other.predictions[len(self._made) - 1])
            if self._parting:
                rows.insert(0, self._made[self._parting - 1] - self._other.predictions[self._parting - 1])
        return list(dict.fromkeys(int(np.nan_to_num(abs(row)).argmax()) for row in rows))

    def _tracks(self) -> dict[str, Array]:
        if not self._other:
            return {}
        where = f"{self._rules.line.prediction}{f' at {self._focus[0]}' if self._focus else ''}"
        tracks = {f"the learner's {where}": self._made, f"the reference's {where}": self._other.predictions}
        return {
            label: self._as_code(values[: self._last, self._focus[0]] if self._focus else values[: self._last])
            for label, values in tracks.items()
        }

    def _marks(self) -> dict[int, str]:
        fault, marks = self._game.fault, {self._parting: "they part"} if self._parting else {}
        if (
            fault
            and fault.round
            and fault.kind in _EVENTS
            and not (self._game.is_one_run and fault.kind == "guarantee")
        ):
            marks[fault.round] = "; ".join(filter(None, [marks.get(fault.round), _EVENTS[fault.kind]]))
        if self._other and self._made.ndim == 2:
            other = abs(self._other.predictions[: self._parting])
            for t, entry in np.argwhere((self._made[: self._parting] == 0) & (other > 0) & (other < _UNDERFLOW))[:1]:
                marks.setdefault(int(t) + 1, f"entry {entry} underflows to 0")
        return marks

    def _lead(self) -> str:
        blame = "The reference breaks the bound here too, so the bound itself is false."
        return f"{self._comparison()} {blame}" if self._game.refutes_the_bound else self._comparison()

    def _comparison(self) -> str:
        fault = self._game.fault
        if not self._other or (fault and fault.kind == "differs"):  # its message has said it
            return ""
        if not self._parting:
            return f"The learner predicts as the reference does, within {VISIBLE:.1%}, up to round {len(self._made)}."
        mine, other = (self._as_code(each[self._parting - 1]) for each in (self._made, self._other.predictions))
        where = ""
        if mine.size > _LISTED_ENTRIES:
            mine, other, where = mine[self._focus[0]], other[self._focus[0]], f"at entry {self._focus[0]} "
        return (
            f"The learner first parts from the reference in round {self._parting}: "
            f"{where}it predicts {_quoted(mine)}, and the reference {_quoted(other)}."
        )

    def _remarks(self) -> Iterator[str]:
        rules, (score, _) = self._rules, self._labels()
        fixed = [name for name, each in rules.inputs.items() if not each.per_round and name in self._values]
        if others := [name for name in fixed if name not in self._problem.sizes(self._values)]:
            yield f"Here {', '.join(f'{name} = {self._input(name)}' for name in others)}."
        if self._loss is not None and len(self._made):
            yield f"The loss is {self._loss}."
        if score != str(self._sides[0]) and len(self._game.left):
            yield f"The score is {self._sides[0]}, up to that round."
        if self._game.is_one_run:
            yield "This is one run. The verdict rests on the mean of many."
        if self._other and not self._other.game:
            yield "The reference predicts from the learner's own past."
        if rules.draws or rules.predicted.is_choice:
            yield "Choices count from 0, as in the code."
        if not self._values:
            yield "The game is too large to list its moves."

    def _input(self, name: str) -> str:
        value = np.asarray(self._values[name])
        if self._rules.inputs[name].kind != "set":
            return _quoted(value)
        members = np.flatnonzero(value) + self._rules.origin(name, self._values)[0]
        return f"{{{_entries(members)}}} (as the theorem counts)"


def _quoted(value: Array) -> str:
    return f"({_entries(value.ravel())})" if value.ndim else number(value)


def _entries(values: Array) -> str:
    listed = ", ".join(map(number, values[:_LISTED_ENTRIES]))
    return f"{listed}, ... {len(values)} in all" if len(values) > _LISTED_ENTRIES else listed
