"""Plays a learner against an opponent, by the rules of a theorem.

In each round the opponent shows its first moves, the learner predicts, the opponent answers, the referee makes the
draws, and the learner is told its feedback. The learner sees only what the `attack` line passes to its calls.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from regretproof.algorithms.balls import Ball
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import GameTable, UnknownSizeError, Values
from regretproof.games.legality import IllegalPrediction, Legality, in_shape
from regretproof.games.opponents import Opponent
from regretproof.games.rules import Passed, Rules
from regretproof.games.theorem import EXPECTED
from regretproof.logic.terms import Term, at
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.tables import check_size

_BLOCK_CELLS = 1 << 15  # rounds times the entries of a row, so that a block stays in the cache
_MAX_BLOCK_ROUNDS = 2048


class Player(Protocol):
    """The learner, wherever it runs. It counts a choice from 0."""

    def start(self, *arguments: Any) -> None: ...

    def predict(self, *shown: Any) -> Any: ...

    def update(self, *told: Any) -> None: ...

    def run(
        self, shown: tuple[Array, ...], told: tuple[Array, ...], rounds: int, shape: tuple[int, ...]
    ) -> Iterator[Array]:
        """Play rounds whose moves are settled, given as an array for each argument, and give the predictions in blocks.

        One whose shape is not among the `accepted_shapes` ends the rounds, and comes in a block of its own.
        """

    def finish(self) -> None:
        """Wait for the last update."""


class Block(NamedTuple):
    """Some consecutive rounds, with legal predictions."""

    before: int  # how many rounds came before
    predictions: Array
    columns: Values  # the opponent's moves in them, with the round as the first axis


def play(rules: Rules, player: Player | None, opponent: Opponent, rng: np.random.Generator | None = None) -> Values:
    """The finished game. With no player, the theorem's definitions play."""
    referee = Referee(rules, opponent, rng)
    for _ in referee.blocks(player):
        pass
    return referee.finished()


class Referee:
    """Of one game. If it is `forgetful`, it holds only the last block of rounds, so a long game needs little memory.

    That is for rules whose calls are passed nothing but this round's moves.
    """

    def __init__(
        self, rules: Rules, opponent: Opponent, rng: np.random.Generator | None = None, *, forgetful: bool = False
    ) -> None:
        self._rules, self._opponent, self._rng, self._forgetful = rules, opponent, rng, forgetful
        self.fixed: Values = {**opponent.fixed, rules.horizon: opponent.rounds}
        self.shape = rules.prediction_shape(self.fixed)
        self.judges_legality = True
        self.predicted = 0  # the rounds whose predictions were found legal
        self._legality = Legality.of(rules)
        self._moves = [name for name, each in rules.inputs.items() if each.role in ("shown", "answer")]
        self._tables: Values = {}
        shapes = {name: rules.shape(name, self.fixed)[1:] for name in self._moves if not forgetful}
        for name, shape in (shapes | {rules.prediction: self.shape} | dict.fromkeys(rules.draws, ())).items():
            check_size((0 if forgetful else opponent.rounds, *shape))
            self._tables[name] = np.full((0 if forgetful else opponent.rounds, *shape), np.nan)
        self.evaluation = rules.evaluation(self.fixed | self._tables)
        self._first_index = self.evaluation.tables[rules.prediction].first[0]
        # Otherwise what a call is passed must be worked out from the game so far.
        self._is_plain = not rules.draws and all(each.column in self._moves for each in (*rules.shown, *rules.told))

    @quiet
    def arguments(self) -> list[Any]:
        """Of the learner's constructor."""
        values = [
            self.fixed[name] if (name := _whole_name(each)) in self.fixed else self._known(each, None, 0)
            for each in self._rules.arguments
        ]
        return [_converter(each)(value) for each, value in zip(self._rules.arguments, values, strict=True)]

    def blocks(self, player: Player | None) -> Iterator[Block]:
        """The game a block at a time, so that there is little work in each round."""
        if player:
            player.start(*self.arguments())
        widest = max([*self.shape, *[self.fixed.get(size, 1) for size in self._rules.sizes], 1])
        length = min(max(_BLOCK_CELLS // widest, 1), _MAX_BLOCK_ROUNDS)
        while self.predicted < self._opponent.rounds:
            settled = self._opponent.settled()
            if settled is None:
                count = min(length, self._opponent.rounds - self.predicted)
                settled = yield from self._reacting(player, count)
            if settled is not None:
                yield from self._settled(player, settled)
        if player:
            player.finish()

    def long_blocks(self, player: Player | None) -> Iterator[Block]:
        """For a forgetful referee: short blocks are joined, as scoring one costs as much as dozens of rounds."""
        waiting: list[Block] = []
        try:
            for block in self.blocks(player):
                if waiting and sum(map(_cells, [*waiting, block])) > _BLOCK_CELLS:
                    yield self._joined(waiting)
                    waiting = []
                waiting.append(block)
                if _cells(block) > _BLOCK_CELLS:
                    yield self._joined([waiting.pop()])
        except Exception:
            if waiting:
                yield self._joined(waiting)
            raise
        if waiting:
            yield self._joined(waiting)

    def _joined(self, blocks: list[Block]) -> Block:
        """As the one that the evaluation holds."""
        before, predictions, columns = blocks[0]
        if len(blocks) > 1:
            predictions = np.concatenate([block.predictions for block in blocks])
            columns = {name: np.concatenate([block.columns[name] for block in blocks]) for name in columns}
        self._keep(before, columns | {self._rules.prediction: predictions})
        return Block(before, predictions, columns)

    def so_far(self) -> Values:
        """The game up to the last legal prediction. The horizon is still that of the whole game."""
        integers = [name for name in self._tables if name in self._rules.draws or self._rules.is_integer(name)]
        played = {name: table[: self.predicted] for name, table in self._tables.items()}
        return self.fixed | played | {name: _whole(played[name]) for name in integers}

    def finished(self) -> Values:
        """With the inputs that the opponent chooses in hindsight."""
        values = self.so_far()
        return values | self._opponent.hindsight(values)

    # Rounds

    def _reacting(self, player: Player | None, count: int) -> Generator[Block, None, Values | None]:
        """Rounds in which the opponent sees each prediction, up to the next that are settled. Returns their moves."""
        opponent, settled = self._opponent, None
        predictions: list[Array] = []
        moves: list[Values] = []
        one_round = self._plain_round(player) if player and self._is_plain else self._worked_round(player)
        try:
            for number in range(self.predicted + 1, self.predicted + count + 1):
                if predictions and (settled := opponent.settled()) is not None:
                    break
                one_round(number, opponent.show(), opponent.answer, predictions, moves)
        except Exception:
            if predictions:  # an illegal prediction earlier in the block is the first fault
                self._checked(np.array(predictions), {})
            raise
        columns = {name: np.array([each[name] for each in moves]) for name in self._moves}
        yield self._checked(np.array(predictions), columns)
        return settled

    def _plain_round(self, player: Player) -> Callable[..., None]:
        # Looked up once, since a round may take only a few microseconds.
        rules, shape, predict, update = self._rules, self.shape, player.predict, player.update
        shown, told = ([(each.column, _converter(each)) for each in call] for call in (rules.shown, rules.told))
        is_choice, keeps = rules.predicted.is_choice, self._legality.reads_moves

        def one_round(number: int, seen: Values, answer: Any, predictions: list[Array], moves: list[Values]) -> None:
            if keeps:
                self._write(number, seen)
            prediction = np.array(predict(*[convert(seen[name]) for name, convert in shown]), dtype=float)
            if prediction.shape != shape:
                prediction = in_shape(prediction, shape, number)
            predictions.append(prediction + 1 if is_choice else prediction)
            made = seen | answer(predictions[-1])
            moves.append(made)
            update(*[convert(made[name]) for name, convert in told])

        return one_round

    def _worked_round(self, player: Player | None) -> Callable[..., None]:
        rules = self._rules
        shown, told = ([self._reader(each) for each in call] for call in (rules.shown, rules.told))
        defined = rules.predicted.entry.args

        def one_round(number: int, seen: Values, answer: Any, predictions: list[Array], moves: list[Values]) -> None:
            self._write(number, seen)
            if player:
                prediction = in_shape(
                    np.array(player.predict(*[read(number) for read in shown]), dtype=float), self.shape, number
                )
                prediction = prediction + rules.predicted.is_choice
            elif rules.own_law:
                prediction = np.array(self._drawn(rules.own_law, number), dtype=float)
            else:
                prediction = self._evaluated(at(EXPECTED, *defined), rules.predicted, number, 1)[0]
            predictions.append(prediction)
            self._tables[rules.prediction][number - 1] = prediction
            made = answer(prediction) if answer else {}
            self._write(number, made)
            for name, law in rules.laws.items():
                self._tables[name][number - 1] = self._drawn(law, number)
            moves.append(seen | made)
            if player:
                player.update(*[read(number) for read in told])

        return one_round

    def _settled(self, player: Player | None, columns: Values) -> Iterator[Block]:
        rules, before = self._rules, self.predicted
        count = len(next(iter(columns.values()))) if columns else self._opponent.rounds - before
        if not self._is_plain or not player:
            self._keep(before, columns)
        if player and not rules.waits_for_predictions and not rules.draws:
            passed = {each: self._column(each, columns, count) for each in {*rules.shown, *rules.told}}
            shown, told = (tuple(passed[each] for each in call) for call in (rules.shown, rules.told))
            for predictions in filter(len, player.run(shown, told, count, self.shape)):
                if predictions.shape[1:] != self.shape:
                    predictions = in_shape(predictions[0], self.shape, self.predicted + 1)[None]
                part = slice(self.predicted - before, self.predicted - before + len(predictions))
                predictions = predictions + 1 if rules.predicted.is_choice else predictions
                yield self._checked(predictions, {name: column[part] for name, column in columns.items()})
        elif not player and not rules.draws and not rules.own_law and not rules.rests_on_its_predictions:
            entry = at(EXPECTED, *rules.predicted.entry.args)
            yield self._checked(self._evaluated(entry, rules.predicted, before + 1, count).copy(), columns)
        else:
            one_round, made = self._worked_round(player), list[Array]()
            try:
                for number in range(before + 1, before + count + 1):
                    one_round(number, {}, None, made, [])
            except Exception:
                if made:
                    self._checked(np.array(made), {})
                raise
            yield self._checked(np.array(made), columns)

    @quiet
    def _checked(self, predictions: Array, columns: Values) -> Block:
        before = self.predicted
        self._keep(before, columns | {self._rules.prediction: predictions})
        if self.judges_legality:
            try:
                mended = self._legality.checked(predictions, before, self.evaluation)
            except IllegalPrediction as illegal:
                self.predicted = illegal.round - 1
                raise
            if mended is not predictions:
                predictions = mended
                self._keep(before, {self._rules.prediction: predictions})
        self.predicted += len(predictions)
        return Block(before, predictions, columns)

    def _keep(self, before: int, columns: Values) -> None:
        for name, column in columns.items():
            if self._forgetful:
                first = before + (self._first_index if name == self._rules.prediction else 1)
                self.evaluation.tables[name] = GameTable(column, (first, *[1] * (column.ndim - 1)))
            else:
                self._tables[name][before : before + len(column)] = column
        self.evaluation.advance()

    def _write(self, number: int, moves: Values) -> None:
        for name, move in moves.items():
            self._tables[name][number - 1] = move

    # What the calls are passed

    def _reader(self, passed: Passed) -> Callable[[int], Any]:
        """Gives the value in a round."""
        convert, entry, tables = _converter(passed), passed.entry, self._tables
        if passed.column in tables:
            table = tables[passed.column]
            return lambda number: convert(table[number - 1])
        if self._is_entry_of_a_choice(entry):  # as in z[t, A[t]], which every bandit is told
            table, choices = tables[entry.name], tables[entry.args[1].name]
            return lambda number: convert(table[number - 1, int(choices[number - 1]) - 1])
        return lambda number: convert(self._known(passed, number, 1)[0])

    def _is_entry_of_a_choice(self, entry: Term) -> bool:
        if entry.name not in self._moves or len(entry.args) != 2 or self.evaluation.tables[entry.name].first != (1, 1):
            return False
        own, choice = entry.args
        return own is self._rules.line.round and choice.args == (own,) and choice.name in self._tables

    def _column(self, passed: Passed, columns: Values, count: int) -> Array:
        column = columns[passed.column] if passed.column in columns else self._known(passed, self.predicted + 1, count)
        return np.asarray(column, dtype=np.int64 if passed.integer else float)

    def _known(self, passed: Passed, first: int | None, count: int) -> Array:
        """A learner is not blamed for what it does with a value that is undefined, or has overflowed."""
        values = self._evaluated(passed.entry, passed, first, count)
        if not np.isfinite(values).all():
            place = (
                f" in round {first + int(np.isfinite(values).reshape(count, -1).all(axis=1).argmin())}" if first else ""
            )
            raise UnknownSizeError(f"{passed.written}, which a call is passed, has no value{place}")
        return values

    @quiet
    def _evaluated(self, entry: Term, like: Passed, first: int | None, count: int) -> Array:
        self.evaluation.advance()
        rounds = [] if first is None else [(self._rules.line.round.name, first, first + count - 1)]
        return self.evaluation.on(entry, [*rounds, *self.evaluation.ends(like.ranges)])

    def _drawn(self, law: Passed, number: int) -> int:
        own = self._tables.get(law.column)
        chances = self._evaluated(law.entry, law, number, 1)[0] if own is None else own[number - 1]
        self._rng = self._rng or np.random.default_rng(0)
        totals = np.maximum(chances, 0).cumsum()
        return min(int(totals.searchsorted(self._rng.random() * totals[-1], side="right")), len(totals) - 1) + 1


class Understudy:
    """Makes the given predictions, and then repeats the last. It finishes a game that a learner broke off."""

    def __init__(self, predictions: Array) -> None:
        self._predictions, self._round = predictions, 0

    def start(self, *arguments: Any) -> None:
        pass

    def predict(self, *shown: Any) -> Any:
        self._round += 1
        return self._predictions[min(self._round, len(self._predictions)) - 1]

    def update(self, *told: Any) -> None:
        pass

    def run(
        self, shown: tuple[Array, ...], told: tuple[Array, ...], rounds: int, shape: tuple[int, ...]
    ) -> Iterator[Array]:
        self._round += rounds
        yield self._predictions.take(np.arange(self._round - rounds, self._round), axis=0, mode="clip")

    def finish(self) -> None:
        pass


def _cells(block: Block) -> int:
    return max(each.size for each in (block.predictions, *block.columns.values()))


def _whole_name(passed: Passed) -> str:
    """The name, if the value is all of one."""
    return passed.written.name if not passed.written.indices else ""


def _whole(values: Array) -> Array:
    return values.astype(np.int64) if np.isfinite(values).all() else values


def _converter(passed: Passed) -> Callable[[Any], Any]:
    if passed.is_a_set:
        return lambda radius: Ball(float(radius))
    if passed.ranges:
        kind = np.int64 if passed.integer else float
        return lambda value: np.asarray(value, kind)
    if passed.is_choice:
        return lambda value: int(value) - 1
    return int if passed.integer else float
