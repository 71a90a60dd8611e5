"""Sizes and parameters: the values that a program may ask for, and the nearest that the hypotheses allow."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from regretproof.adversaries.general.demands import Demand
from regretproof.adversaries.general.domains import CLEARANCE
from regretproof.adversaries.strategies import size_ladder
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.rules import Rules, UnmetHypothesis
from regretproof.logic.terms import TRUE, Term

MAX_SIZE, MAX_ROUNDS = 64, 5000
SCALES = (1, 0.5, 2, 0.25, 4, 0.1, 10, 0.03, 30, 0.01, 100, 0.001, 1000)
_COUNTS = (1, 2, 3, 4, 0, 6, 8, 12, 16, 32, 64, 128, 256, 1024)
_SHARES = (0.5, 0.25, 0.75, 0.9)  # of a range with two ends
_MAX_TRIES = 200  # values tried for all the parameters of one game
_BISECTIONS = 24


def last_true(holds: Callable[[float], bool], true: float, false: float, is_whole: bool = False) -> float:
    """Bisects between a value that meets a condition and one that does not."""
    for _ in range(_BISECTIONS):
        middle = (true + false) // 2 if is_whole else (true + false) / 2
        if middle in (true, false):
            break
        true, false = (middle, false) if holds(middle) else (true, middle)
    return true


class Parameter:
    """An input that is one number."""

    def __init__(self, rules: Rules, name: str, demands: Sequence[Demand]) -> None:
        self.name, self.is_whole, self._rules = name, rules.inputs[name].integer, rules
        self._demands = [demand for demand in demands if name in demand.names]
        self._allowed_alone: set[float] = set()  # by the demands that mention no other name
        self.ladder = self._ladder()
        self._allowed_alone = {value for value in self.ladder if self.allows(value, {})}

    def _ladder(self) -> tuple[float, ...]:
        """The values that a program may ask for, the simplest first."""
        low, high = self.ends({})
        usual: Sequence[float] = _COUNTS if self.is_whole else (*SCALES, 0)
        if self.name == self._rules.horizon or self.name in self._rules.sizes:
            most = MAX_ROUNDS if self.name == self._rules.horizon else MAX_SIZE
            usual, high = size_ladder(1, most), min(high, max(most, low))
            low = max(low, 1)
        values = [*usual, *[-value for value in usual], high, low]
        if math.isfinite(high - low) and not self.is_whole:
            values += [float(f"{low + share * (high - low):.2g}") for share in _SHARES]
        values += [member for demand in self._demands for member in self._members(demand)]
        allowed = [value for value in dict.fromkeys(values) if math.isfinite(value) and low <= value <= high]
        return tuple(self._typed(value) for value in allowed if self.allows(value, {})) or (1,)

    def _members(self, demand: Demand) -> list[float]:
        if demand.relation.op != "in" or demand.names != {self.name}:
            return []
        return [float(self._rules.evaluate(each, {})) for each in demand.relation.args[1:] if not each.free]

    def _typed(self, value: float) -> float:
        return round(value) if self.is_whole else float(value) + 0.0

    def _decided_by(self, values: Values) -> list[Demand]:
        return [demand for demand in self._demands if demand.names - {self.name} <= values.keys()]

    def unmet(self, value: float, values: Values) -> Demand | None:
        return next((each for each in self._decided_by(values) if not self._meets(each, value, values)), None)

    def _meets(self, demand: Demand, value: float, values: Values) -> bool:
        if len(demand.names) == 1 and value in self._allowed_alone:
            return True
        return bool(self._rules.evaluate(demand.formula, {**values, self.name: self._typed(value)}) == 1)

    def bears_on(self, refusal: Demand, parameters: Collection[str]) -> bool:
        """Whether some demand on the parameters alone mentions it together with a name of this one."""
        return any(each.names <= {*parameters} and each.names & refusal.names for each in self._demands)

    def allows(self, value: float, values: Values) -> bool:
        return self.unmet(value, values) is None

    def ends(self, values: Values, clearance: float = CLEARANCE) -> tuple[float, float]:
        """By the demands in which it stands alone on one side, and whose other names have values."""
        low, high, strict = -math.inf, math.inf, set()
        for demand in self._decided_by(values):
            limit = demand.limit_on(self.name)
            if limit is None:
                continue
            ends = self._limits(demand, limit.term, values)
            if not ends.size:
                continue
            if "<" not in limit.op and ends.max() >= low:
                low = float(ends.max())
                strict |= {low} if limit.op == ">" else set()
            if ">" not in limit.op and ends.min() <= high:
                high = float(ends.min())
                strict |= {high} if limit.op == "<" else set()
        gap = 0.5 if self.is_whole else clearance * min(high - low, 1)
        low, high = low + gap if low in strict else low, high - gap if high in strict else high
        if self.is_whole:
            return math.ceil(low) if math.isfinite(low) else low, math.floor(high) if math.isfinite(high) else high
        return low, high

    def _limits(self, demand: Demand, term: Term, values: Values) -> Array:
        if term.op == "num" and not demand.ranges and demand.guard is TRUE:
            return np.array(float(term.value))
        found = self._rules.evaluate(term, values, demand.ranges)
        return found if demand.guard is TRUE else found[self._rules.evaluate(demand.guard, values, demand.ranges) == 1]

    def nearest(self, wish: float, values: Values) -> Iterator[float]:
        """Values to try in turn: the wish or the end nearest to it, and then ever further ones."""
        low, high = self.ends(values)
        first = min(max(wish, low), high)
        yield self._typed(first)
        others = [value for value in self.ladder if low <= value <= high and value != first]
        if self.is_whole:
            others += [value for step in range(1, 9) for value in (first - step, first + step) if low <= value <= high]
        is_refused = not self.allows(first, values)
        for value in sorted(set(others), key=lambda value: (abs(value - first) / (abs(value) + abs(first)), value)):
            if is_refused and not self.is_whole and self.allows(value, values):
                is_refused = False
                yield last_true(lambda value: self.allows(value, values), value, first)
            yield self._typed(value)

    def extremes(self, values: Values, clearance: float = CLEARANCE) -> list[float]:
        """The least and the greatest value that a finished game allows, or none."""
        low, high = self.ends(values, clearance)
        ends = [
            low if math.isfinite(low) else min(*self.ladder, high),
            high if math.isfinite(high) else max(*self.ladder, low),
        ]
        is_settled = low <= high and all(demand.limit_on(self.name) for demand in self._decided_by(values))
        allowed = [is_settled or self.allows(end, values) for end in ends]
        if not all(allowed):
            known = [end for end, is_allowed in zip(ends, allowed, strict=True) if is_allowed]
            inside = next((v for v in (values[self.name], *known, *self.ladder) if self.allows(v, values)), None)
            if inside is None:
                return []
            ends = [
                end if is_allowed else last_true(lambda v: self.allows(v, values), inside, end, self.is_whole)
                for end, is_allowed in zip(ends, allowed, strict=True)
            ]
        return [self._typed(end) for end in ends]

    def tightest(self, values: Values) -> float | None:
        """The extreme that the moves set, and not the other parameters: the least budget, or the widest margin."""
        extremes = self.extremes(values)
        if not extremes:
            return None
        numbers = {name: value for name, value in values.items() if isinstance(value, int | float)}
        return extremes[1] if extremes[1] < self.extremes(numbers)[1] else extremes[0]


def chosen(parameters: Sequence[Parameter], wishes: Mapping[str, float | Callable[[Values], float]]) -> Values:
    """Depth-first search, from the wishes outward, for values that meet the demands on the parameters alone."""
    refusals: list[Demand] = []

    def extended(values: Values) -> Values | None:
        if len(values) == len(parameters):
            return values
        parameter = parameters[len(values)]
        wish = wishes[parameter.name]
        for value in parameter.nearest(wish(values) if callable(wish) else wish, values):
            before = len(refusals)
            if demand := parameter.unmet(value, values):
                refusals.append(demand)
            elif found := extended({**values, parameter.name: value}):
                return found
            is_to_blame = any(parameter.bears_on(refusal, wishes) for refusal in refusals[before:])
            if not is_to_blame or len(refusals) > _MAX_TRIES:
                break
        return None

    found = extended({})
    if found is None:
        raise UnmetHypothesis(refusals[0].hypothesis)
    return found
