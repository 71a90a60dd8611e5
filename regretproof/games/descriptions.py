"""A prediction that a theorem only describes: by equations that it meets, or as a minimiser over a region.

A game cannot compute such a prediction, but it can show that a learner's is not one.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.games.core_forms import loosened, power_of_two
from regretproof.games.evaluation import Evaluation, GameTable, UnknownSizeError, Values
from regretproof.games.legality import written
from regretproof.games.reading import read_by
from regretproof.games.rules import Rules
from regretproof.logic.terms import Range, Term, app, fresh, implies, quantified, quantifiers, subterms
from regretproof.logic.wide_operators import REGION
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.numeric.clauses import offset, parts
from regretproof.prover.numeric.tables import ArrayTooLargeError

_ROUNDS = 24  # of each game, that are looked at. A minimiser's objective may sum over all earlier rounds
_LEEWAY = power_of_two(-10), power_of_two(-16)  # relative and absolute. A learner solves an equation by iteration
_RIVAL_AXES, _STEPS = 3, (1, 0.1, 0.01)
_OF_THE_SPREAD, _OF_THE_VALUE = 1e-4, 1e-6  # by which a rival must be better, so that rounding explains nothing


class Miss(NamedTuple):
    round: int
    reason: str


@dataclass(frozen=True)
class _OnOneRound:
    """On the prediction whose first index is `index`, for each value of the range if there is one."""

    said: Term
    over: Range | None
    index: Term

    def values(self, rules: Rules, evaluation: Evaluation, term: Term, rounds: int) -> tuple[Array, Array]:
        """The rounds up to this one that it speaks of, and the term in each."""
        shift = offset(self.index)[1] - offset(rules.line.prediction.args[0])[1]
        if self.over is None:
            return np.array([shift]), evaluation.value(term).reshape(1)
        [(name, first, last)] = evaluation.ends([self.over])
        first, last = max(first, 1 - shift), min(last, rounds - shift)
        return np.arange(first, last + 1) + shift, evaluation.on(term, [(name, first, last)])


@dataclass(frozen=True)
class _DescribingEquation(_OnOneRound):
    formula: Term

    def misses(self, rules: Rules, values: Values, rounds: int) -> Iterator[Miss]:
        evaluation = rules.evaluation(values)
        numbers, truths = self.values(rules, evaluation, self.formula, rounds)
        for round in numbers[(truths == 0) & (numbers <= rounds)][:1].tolist():
            made = written(values[rules.prediction][round - 1])
            yield Miss(round, f"the learner predicts {made}, which breaks {self.said}")


@dataclass(frozen=True)
class _Minimiser(_OnOneRound):
    rival: str  # the name of a table of other points
    objective: Term  # at those
    is_allowed: Term

    def misses(self, rules: Rules, values: Values, rounds: int) -> Iterator[Miss]:
        made = values[rules.prediction][:rounds]
        rivals, found = [made, *_rivals(made)], []
        for rival in rivals:
            evaluation = rules.evaluation(values)
            evaluation.tables[self.rival] = GameTable(rival, evaluation.tables[rules.prediction].first)
            numbers, objective = self.values(rules, evaluation, self.objective, rounds)
            found.append((objective, self.values(rules, evaluation, self.is_allowed, rounds)[1]))
        objectives, allowed = np.array(found).swapaxes(0, 1)
        gains = objectives[0] - objectives
        least = _OF_THE_SPREAD * np.fmax.reduce(abs(gains)) + _OF_THE_VALUE * (abs(objectives[0]) + 1)
        for place, rival in np.argwhere(((gains > least) & (allowed == 1)).T)[:1].tolist():
            round = int(numbers[place])
            own, better = written(made[round - 1]), written(rivals[rival][round - 1])
            yield Miss(round, f"the learner predicts {own}, and {better} does better in {self.said}")


def _rivals(made: Array) -> list[Array]:
    """Points on the way to the learner's other predictions, to the centre, and to the ends of a few axes."""
    rows = made.reshape(len(made), -1)
    axes = np.eye(rows.shape[1])[:_RIVAL_AXES] * max(1, abs(rows).max())
    targets = [np.roll(rows, 1, axis=0), np.roll(rows, -1, axis=0), rows.mean(axis=1, keepdims=True), *axes, *-axes]
    return [(rows + step * (target - rows)).reshape(made.shape) for step, target in itertools.product(_STEPS, targets)]


class Description:
    def __init__(self, rules: Rules, demands: list[_DescribingEquation | _Minimiser]) -> None:
        self._rules, self._demands = rules, demands

    def first_miss(self, values: Values) -> Miss | None:
        """In the first rounds, up to about where our own arithmetic overflows or underflows."""
        rounds = min(len(values[self._rules.prediction]), _ROUNDS)
        while rounds:
            with (
                suppress(FloatingPointError, ArrayTooLargeError, UnknownSizeError),
                np.errstate(all="ignore", over="raise", under="raise"),
            ):
                misses = [miss for each in self._demands for miss in each.misses(self._rules, values, rounds)]
                return min(misses, default=None)
            rounds //= 3
        return None


def description_of(rules: Rules) -> Description | None:
    """None if the theorem says nothing of the prediction that a game can check."""
    try:
        demands: list[_DescribingEquation | _Minimiser] = [*_equations(rules), *_minimisers(rules)]
    except OutOfReachError:
        return None
    return Description(rules, demands) if demands else None


def _split(ranges: list[Range], index: Term) -> tuple[Range | None, list[Range]] | None:
    """The range of the index, if it has one, and the others. None unless it is a number or a shifted variable."""
    name = offset(index)[0]
    own = [each for each in ranges if each[0].name == name]
    return None if name and not own else (next(iter(own), None), [each for each in ranges if each not in own])


def _equations(rules: Rules) -> Iterator[_DescribingEquation]:
    for hypothesis in rules.description:
        for ranges, guard, formula in parts(rules.forms.of(hypothesis)):
            indices = [part.args[0] for part in subterms(formula) if part.name == rules.prediction]
            if formula.op != "=" or not indices or _has_a_decision(rules, [guard, formula]):
                continue
            index = max(indices, key=lambda each: offset(each)[1])
            if split := _split(list(ranges), index):
                whole = quantified(split[1], implies(guard, loosened(formula, *_LEEWAY)))
                yield _DescribingEquation(hypothesis, split[0], index, whole)


def _minimisers(rules: Rules) -> Iterator[_Minimiser]:
    for definition in rules.own_definitions:
        ranges, equation = quantifiers(definition)
        point, extreme = equation.args[:2]
        if extreme.op not in ("minimiser", "maximiser") or extreme.domain.sort is not REGION or not point.indices:
            continue
        rival = Term(point.op, point.args, fresh("rival", read_by(rules.proof.statement.formulas)))
        objective = rules.forms.of(extreme.body.replacing(extreme.index, rival))
        if (split := _split(list(ranges), point.indices[0])) and not _has_a_decision(rules, [objective]):
            signed = objective if extreme.op == "minimiser" else -objective
            is_allowed = rules.forms.of(app("member", rival, extreme.domain))
            yield _Minimiser(extreme, split[0], point.indices[0], rival.name, signed, is_allowed)


def _has_a_decision(rules: Rules, terms: list[Term]) -> bool:
    """Whether rounding could turn a comparison of real numbers in them, which would accuse a right learner."""
    needed = rules.without_averages(rules.needed({name for term in terms for name in term.free}))
    return any(
        part.op in ("argmin", "argmax", "floor", "ceil")
        or (part.op in ("if", "implies") and not all(side.integer for side in part.args[0].args))
        for part in subterms(*terms, *needed)
    )
