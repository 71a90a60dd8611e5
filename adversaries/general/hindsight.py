"""After the game: the comparators, and the other inputs that no call saw, that bring the claim closest to breaking."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from regretproof.adversaries.general.climbing import best_on_segment, climbed
from regretproof.adversaries.general.domains import Domain
from regretproof.adversaries.general.planning import PlannedGame
from regretproof.adversaries.general.switching import switching_paths
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values

_CLEARANCE = 1e-6  # a comparator may come closer to a strict end than a learner's parameter
_MOST_RIVALS = 8  # of the values of an index, so many are tried
_STEPS = 2
_MOST_CLIMBED = 4  # entries of a comparator. A longer one is only scaled along the likely directions


class Hindsight:
    def __init__(self, plan: PlannedGame, values: Values) -> None:
        self._plan, self._arena, self._rules = plan, plan.arena, plan.arena.rules
        self._values = self._rules.tabulated(values, self._arena.hidden)
        self._sides: dict[str, int] = {}  # for each measure, which of its extremes is the better

    def best(self) -> Values:
        arena = self._arena
        self._values = self._fitted(self._values, arena.measures)
        for name in arena.comparators:
            measures = [other for other in arena.measures if arena.are_coupled(name, other)]
            options = [self._fitted(self._values | {name: value}, measures) for value in self._candidates(name)]
            demands = [each.formula for each in arena.couplings if name in each.names]
            allowed = [each for each in options if all(self._rules.evaluate(formula, each) == 1 for formula in demands)]
            self._values = self._worst([self._values, *allowed])
        return {name: self._values[name] for name in arena.hidden}

    def _excess(self, values: Values) -> float:
        small, large = self._arena.guarantee.final(values)
        return small - large if math.isfinite(small - large) else -math.inf

    def _worst(self, options: list[Values]) -> Values:
        return max(options, key=self._excess) if len(options) > 1 else options[0]

    def _fitted(self, values: Values, measures: Iterable[str]) -> Values:
        """With each number that only measures the game, such as the largest gradient, at its better extreme."""
        for name in measures:
            extremes = self._arena.parameters[name].extremes(values)
            options = [values | {name: value} for value in extremes]
            if options and name not in self._sides:
                self._sides[name] = int(self._excess(options[1]) > self._excess(options[0]))
            values = options[self._sides[name]] if options else values
        return values

    def _candidates(self, name: str) -> Iterable[float | Array]:
        def excess(value: float | Array) -> float:
            return self._excess(self._values | {name: value})

        if name in self._arena.parameters:
            return self._numbers(name, excess)
        planted = self._plan.domains[name]
        domain = Domain(self._rules, self._arena.forms[name], self._values, planted.shape, planted.scale, _CLEARANCE)
        if name in self._arena.paths:
            return self._paths(name, domain)
        start = max(map(domain.at_levels, self._directions(domain.shape, domain.has_corners)), key=excess)
        steps = min(start.size - 1, _STEPS) if start.size <= _MOST_CLIMBED else 0
        return [start if domain.is_discrete else climbed(excess, domain, start, steps)]

    def _numbers(self, name: str, excess: Callable[[float], float]) -> Iterable[float]:
        parameter = self._arena.parameters[name]
        low, high = parameter.extremes(self._values, _CLEARANCE) or [self._values[name]] * 2
        if name in self._arena.indices:
            found: Iterable[float] = self._rivals(low, high)
        elif parameter.is_whole:
            found = [low, high, *parameter.ladder]
        else:
            found = [best_on_segment(excess, low, high)[0]]
        return [value for value in found if parameter.allows(value, self._values)]

    def _rivals(self, low: float, high: float) -> list[int]:
        """The indices that stand out in some table of the game, and then the first places."""
        outstanding = [
            int(low + pick(total)) for total in self._totals((int(high - low) + 1,)) for pick in (np.argmin, np.argmax)
        ]
        first = [self._plan.index_of(place, low, high) for place in range(_MOST_RIVALS)]
        return [*dict.fromkeys([*first[:2], *outstanding, *first])][:_MOST_RIVALS]

    def _totals(self, row: tuple[int, ...]) -> Iterator[Array]:
        """The sum over the rounds of each table with such rows; and of its product with each number of a round."""
        tables = [self._values[name] for name in self._arena.moves]
        for table in tables:
            if table.shape[1:] == row:
                yield table.sum(axis=0)
                yield from (np.tensordot(each, table, 1) for each in tables if row and each.shape == table.shape[:1])

    def _directions(self, row: tuple[int, ...], has_corners: bool) -> list[Array]:
        """Levels of likely comparators: along or against the hero's axis or a total, or the corners nearest those."""
        found = []
        for total in self._totals(row):
            if 0 < abs(total).max() < math.inf:
                direction = total / abs(total).max()
                found += [direction, -direction]
        hero = (self._plan.roles(math.prod(row)).places == 0).reshape(row) * 1.0
        totals, found = found, [*found, hero, -hero]
        if has_corners:
            found = [
                2 * hero - 1,
                1 - 2 * hero,
                *map(np.sign, totals),
                *[np.where(each == each.max(), 1.0, -1.0) for each in totals],
            ]
        return list({(each + 0.0).tobytes(): each for each in found}.values())

    def _paths(self, name: str, domain: Domain) -> Iterator[Array]:
        """Comparators that switch among a few fixed ones."""
        if name in self._arena.indices:
            rivals = self._rivals(float(np.min(domain.low)), float(np.max(domain.high)))
            menu = [np.full(domain.shape, rival) for rival in rivals]
        else:
            directions = self._directions(domain.shape[1:], domain.has_corners)
            menu = [domain.at_levels(levels) for levels in directions[:_MOST_RIVALS]]
        curves = map(partial(self._gains, name), menu)
        budgets = [int(self._values[each]) for each in self._arena.budgets if each not in self._arena.hidden]
        counts = [*budgets, *[budget - 1 for budget in budgets]]  # a budget may count switches or segments
        for path in switching_paths(np.nan_to_num(np.array(list(curves)).T, posinf=0, neginf=0), counts):
            rounds = np.arange(domain.shape[0])
            yield np.array(menu)[path[rounds.clip(max=len(path) - 1)], rounds]

    def _gains(self, name: str, table: Array) -> Array:
        small, large = self._arena.guarantee.curves(self._values | {name: table})
        return np.diff(small - large, prepend=0)
