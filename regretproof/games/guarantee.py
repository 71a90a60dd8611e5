"""The claim that a learner is held to, measured on a game: its theorem's `show` line, or a statement of the user's."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import MAX_CELLS, Evaluation, Values
from regretproof.games.reading import box_around
from regretproof.games.rules import Rules
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    TRUE,
    ZERO,
    Range,
    Term,
    app,
    ascending,
    conjunction,
    substitute,
    var,
    within,
)
from regretproof.prover.numeric.arrays import TIE, quiet
from regretproof.prover.numeric.clauses import Clause, offset, parts
from regretproof.prover.numeric.tables import ArrayTooLargeError, check_size

ALLOWANCE = 2.0**-20  # for a learner's rounding, as a share of the size of all that the two sides add up
_LEAST_ALLOWANCE = 2.0**-40
_NOW = var("%now", integer=True)  # the round after which the claim is measured
_MAX_UNFOLDING = 6  # definitions, one inside the other, that are opened to find the size of their terms


class Measure(NamedTuple):
    """The claim after each of some rounds, at the index where it is nearest to failing."""

    left: Array  # the side that should be the smaller
    right: Array
    broken: Array  # whether it is false by more than the allowance


class _ClaimPart(NamedTuple):
    """One part of a claim, in the core. It is claimed at each index of the ranges at which the guard holds."""

    ranges: tuple[Range, ...]
    guard: Term
    small: Term
    large: Term
    size: Term
    is_strict: bool
    stays_broken: bool = False  # it is claimed of every round so far

    def changed(self, change: Callable[[Term], Term]) -> _ClaimPart:
        guard, small, large, size = map(change, (self.guard, self.small, self.large, self.size))
        return _ClaimPart(self.ranges, guard, small, large, size, self.is_strict)


class Guarantee:
    """A claim about a mean is measured on what the mean is taken of, and no one game breaks it.

    For a referee that is `forgetful`, the size of a score is taken to grow by at most 1 in a round.
    """

    def __init__(self, rules: Rules, claim: Term | None = None, *, forgetful: bool = False) -> None:
        self.rules, self.claim = rules, claim or rules.claim
        self._forgetful = forgetful
        self._definitions = rules.defined([rules.prediction])
        self._size = cache(self._size_of)
        [core] = rules.without_averages([self.claim])
        self._parts = list(self._inequalities(core))
        written = next(parts(self.claim)).formula
        self.sides = ascending(written) if written.op in INEQUALITIES else written.args[:2]  # the smaller one first
        self.ever_defined = False

    def _inequalities(self, claim: Term) -> Iterator[_ClaimPart]:
        for ranges, guard, formula in parts(claim):
            box = box_around(ranges)
            inside = [within(*bounds) for bounds, wider in zip(ranges, box, strict=True) if bounds != wider]
            if formula.op in INEQUALITIES:
                pairs = [ascending(formula)]
            else:
                pairs = [formula.args, formula.args[::-1]] if formula.op == "=" else [(app("if", formula, 0, 1), ZERO)]
            for small, large in pairs:
                size = self._size(small, 0) + self._size(large, 0)
                yield _ClaimPart(box, conjunction([*inside, guard]), small, large, size, formula.op in ("<", ">"))

    def _size_of(self, term: Term, depth: int) -> Term:
        """The term with every summand taken as positive. Rounding is in proportion to this."""
        op, horizon = term.op, self.rules.line.horizon
        if op in ("log", "log2"):  # near 1 its value is small, and its rounding is not
            return app("abs", term) + self._size(term.args[0], depth) / app("abs", term.args[0])
        if op == "exp":
            return term * (self._size(term.args[0], depth) + 1)
        if op == "sqrt" or (op == "^" and term.args[1].op == "num" and term.args[1].value > 0):
            return term.with_args((self._size(term.args[0], depth), *term.args[1:]))
        if op in ("+", "-", "*", "neg", "abs", "max", "min"):
            sizes = [self._size(arg, depth) for arg in term.args]
            return sizes[0] if len(sizes) == 1 else app({"-": "+", "min": "max"}.get(op, op), *sizes)
        if op == "/":
            return self._size(term.args[0], depth) / app("abs", term.args[1])
        if op == "if":
            return app("if", term.args[0], *[self._size(arg, depth) for arg in term.args[1:]])
        if op in ("sum", "bigmax", "bigmin") and not self._forgetful:
            return app("sum" if op == "sum" else "bigmax", *term.range, self._size(term.body, depth))
        if term.name in self._definitions.clauses and self.rules.prediction in self._definitions.uses[term.name]:
            opened = None if self._forgetful or depth >= _MAX_UNFOLDING else self._opened(term)
            return self._size(opened, depth + 1) if opened else app("abs", term) + horizon
        return app("abs", term)

    def _opened(self, entry: Term) -> Term | None:
        """The body of an entry's definition, if it has just one and is no recurrence."""
        clauses = self._definitions.clauses[entry.name]
        if len(clauses) > 1 or self._definitions.cycle(entry.name):
            return None
        places = [(*offset(own), index) for own, index in zip(clauses[0].target.args, entry.args, strict=True)]
        return substitute(clauses[0].body, {name: index - by if by else index for name, by, index in places if name})

    def so_far(self, term: Term) -> Term:
        """A term of the core, as if the game had ended after the round `_NOW`.

        A learner that is told the horizon still has all of it to go, so there only the sums end early.
        """
        horizon, rules = self.rules.line.horizon, self.rules
        if term.name in self._definitions.clauses and self._ends_with_the_game(term.name):
            opened = self._opened(term)
            term = self.so_far(opened) if opened else term
        elif term.op == "at":
            return term.with_args(self.so_far(index).replacing(horizon, _NOW) for index in term.args)
        elif term.op in BINDERS:
            ends = [self.so_far(end).replacing(horizon, _NOW) for end in term.ends]
            return term.with_args((term.index, *ends, self.so_far(term.body)))
        elif term.args:
            return term.with_args(map(self.so_far, term.args))
        return _NOW if term is horizon and not rules.knows_horizon else term

    def _ends_with_the_game(self, name: str) -> bool:
        """Whether a defined name is a total over the whole game, or the like, and not a value for each round."""
        horizon = self.rules.horizon

        def is_per_round(clause: Clause) -> bool:
            return any(horizon in last.free for _, _, last in clause.ranges)

        return horizon in self._definitions.uses[name] and not any(map(is_per_round, self._definitions.clauses[name]))

    @cached_property
    def _running_parts(self) -> list[_ClaimPart]:
        return [self._running(part) for part in self._parts]

    def _running(self, part: _ClaimPart) -> _ClaimPart:
        over_rounds = [bounds for bounds in part.ranges if any(self.rules.horizon in end.free for end in bounds)]
        if not over_rounds:
            return part.changed(self.so_far)
        (index, first, last), *others = over_rounds
        if others or first is not ONE or last is not self.rules.line.horizon:
            return part  # each round shows the end
        rest = tuple(bounds for bounds in part.ranges if bounds not in over_rounds)
        return part.changed(lambda term: term.replacing(index, _NOW))._replace(ranges=rest, stays_broken=True)

    @quiet
    def after(self, evaluation: Evaluation, first: int, last: int) -> Measure:
        """After each of these rounds."""
        return self._measured(self._running_parts, evaluation, first, last)

    @quiet
    def value_after(self, term: Term, evaluation: Evaluation, first: int, last: int) -> Array:
        """Of a number of the core, after each of these rounds."""
        return evaluation.on(self.so_far(term), [(_NOW.name, first, last)])

    @quiet
    def at_the_end(self, values: Values) -> Measure:
        return self._measured(self._parts, self.rules.evaluation(values), 1, 1)

    def throughout(self, values: Values, *, as_computed: bool = False) -> Measure:
        """After each round of a finished game. Where that is too much work, each round shows the end.

        `as_computed` decides each condition as a learner's own code does, for which 0.1 + 0.2 exceeds 0.3.
        """
        evaluation = self.rules.evaluation(values)
        evaluation.allows_for_rounding = not as_computed
        rounds = values[self.rules.horizon]
        with suppress(ArrayTooLargeError):
            return self.after(evaluation, 1, rounds)
        return Measure(*[np.repeat(column, rounds) for column in self.at_the_end(values)])

    def final(self, values: Values) -> tuple[float, float]:
        left, right, _ = self.at_the_end(values)
        return left.item(), right.item()

    def curves(self, values: Values) -> tuple[Array, Array]:
        return self.throughout(values)[:2]

    @quiet
    def allowance(self, values: Values) -> float:
        """For a learner's rounding in this game, at the index where it is greatest."""
        evaluation = self.rules.evaluation(values)
        sizes = [np.fmax.reduce(evaluation.value(part.size, part.ranges), axis=None, initial=0) for part in self._parts]
        return ALLOWANCE * float(max(sizes))

    def is_broken(self, values: Values) -> bool:
        return bool(self.at_the_end(values).broken.item())

    def is_undefined(self, values: Values) -> bool:
        """Whether a side has no value, and no overflow or underflow in our own arithmetic can be the cause."""
        with suppress(FloatingPointError), np.errstate(all="ignore", over="raise", under="raise"):
            left, right, _ = self._measured(self._parts, self.rules.evaluation(values), 1, 1)
            return bool(np.isnan(left + right).item())
        return False

    def _measured(self, inequalities: Sequence[_ClaimPart], evaluation: Evaluation, first: int, last: int) -> Measure:
        found = [self._in_each_round(part, evaluation, first, last) for part in inequalities]
        margins, left, right, broken = found[0]
        for more in found[1:]:
            is_worse = ~(more[0] <= margins) & (margins == margins)
            margins, left, right = (
                np.where(is_worse, *pair) for pair in zip(more, (margins, left, right), strict=False)
            )
            broken = broken | more[3]
        self.ever_defined |= bool(np.isfinite(left[-1] - right[-1]))
        return Measure(left, right, broken)

    def _in_each_round(self, part: _ClaimPart, evaluation: Evaluation, first: int, last: int) -> tuple[Array, ...]:
        if first < last and not any(_NOW.name in term.free for term in (part.guard, part.small, part.large)):
            return tuple(np.repeat(column, last - first + 1) for column in self._part(part, evaluation, last, last))
        *sides, broken = self._part(part, evaluation, first, last)
        return *sides, np.logical_or.accumulate(broken) if part.stays_broken else broken

    def _part(self, part: _ClaimPart, evaluation: Evaluation, first: int, last: int) -> tuple[Array, ...]:
        ends = [(_NOW.name, first, last), *evaluation.ends(part.ranges)]
        check_size([max(last - first + 1, 0) for _, first, last in ends], MAX_CELLS)
        left, right = evaluation.on(part.small, ends), evaluation.on(part.large, ends)
        margins = left - right
        if part.guard is not TRUE:
            margins = np.where(evaluation.on(part.guard, ends) == 1, margins, -np.inf)
        broken = margins >= -TIE * abs(right) if part.is_strict else margins > 0
        if self.rules.in_expectation:
            broken = np.zeros_like(broken)
        elif broken.any() and not (part.is_strict and self.rules.predicted.integer):
            broken = margins > ALLOWANCE * evaluation.on(part.size, ends) + _LEAST_ALLOWANCE
        if not part.ranges:
            return margins, left, right, broken
        if not margins.size:
            return np.full(len(left), -np.inf), *np.zeros((2, len(left))), np.zeros(len(left), dtype=bool)
        rounds, margins = np.arange(len(left)), margins.reshape(len(left), -1)
        worst = np.where(broken.reshape(margins.shape), np.inf, margins).argmax(axis=1)
        place = rounds, *np.unravel_index(worst, left.shape[1:])
        return margins[rounds, worst], left[place], right[place], broken[place]
