"""Changes planned tables as little as it can, until they meet the demands that tie them to each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from regretproof.adversaries.general.arena import Arena
from regretproof.adversaries.general.demands import Demand, Limit
from regretproof.adversaries.general.domains import CLEARANCE, Domain
from regretproof.adversaries.strategies import size_ladder
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.rules import UnmetHypothesis
from regretproof.logic.terms import implies, quantified

# From how much of the plan is kept, between 0 and 1, to the tables. There is one share for each round, or one in all.
Retreat = Callable[[Array], Values]

_BISECTIONS = 10
_MOST_PASSES = 32  # of a limit by neighbouring entries, which reaches one entry further in each
_RANDOM_TABLES = 4


class Mender:
    """May change the tables that `levels` names. With `by_round`, each round is mended on its own."""

    def __init__(
        self,
        arena: Arena,
        demands: Sequence[Demand],
        domains: Mapping[str, Domain],
        levels: Mapping[str, Array],
        rng: np.random.Generator,
        by_round: bool = False,
    ) -> None:
        self._arena, self._rules, self._domains, self._levels = arena, arena.rules, domains, levels
        self._rng, self._by_round = rng, by_round
        self._limits = [(demand, limit) for demand in demands if (limit := self._limit(demand))]
        # Setting an entry may take it out of its own domain.
        self._demands = [*demands, *(each for _, limit in self._limits for each in arena.forms[limit.entry.name].met)]
        concerned = [name for name in levels if any(name in demand.names for demand in demands)]
        self._names = sorted(concerned, key=lambda name: (name not in arena.paths, len(domains[name].shape)))

    def _limit(self, demand: Demand) -> Limit | None:
        variables = {bounds[0].name for bounds in demand.ranges}
        limits = [limit for name in reversed([*self._levels]) if (limit := demand.limit_on(name))]
        if not limits and not _compares_entries(demand):  # sorting keeps more of the plan
            limits = [limit for name in self._levels if (limit := demand.limit_within(name))]
        return max(limits, key=lambda limit: variables <= limit.entry.free, default=None)

    def mended(self, values: Values) -> Values:
        """Raises UnmetHypothesis if it finds no way."""
        if not self._demands:
            return values
        values = self._within_limits(values)
        met = self._met(values)
        retreats = self._retreats(lambda: values)
        while not met.all():
            retreat, is_gradual = next(retreats, (None, False))
            if retreat is None:
                unmet = next(each for each in self._demands if not self._truth(each, values).all())
                raise UnmetHypothesis(unmet.hypothesis)
            gained = self._met(self._within_limits(retreat(met.astype(float)))) & ~met
            if gained.any():
                kept, too_much = np.where(gained, 0.0, 1.0), np.ones(len(met))
                for _ in range(_BISECTIONS if is_gradual else 0):
                    middle = (kept + too_much) / 2
                    holds = self._met(self._within_limits(retreat(middle)))
                    kept, too_much = np.where(holds, middle, kept), np.where(holds, too_much, middle)
                values = self._within_limits(retreat(kept))
                met = self._met(values)
        return values

    def _met(self, values: Values) -> Array:
        met = np.ones(values[self._rules.horizon] if self._by_round else 1, dtype=bool)
        for demand in self._demands:
            met &= self._truth(demand, values)
        return met

    def _truth(self, demand: Demand, values: Values) -> Array:
        if not self._by_round:
            return np.reshape(self._rules.evaluate(demand.formula, values) == 1, 1)
        rounds, *others = demand.ranges
        holds = self._rules.evaluate(quantified(others, implies(demand.guard, demand.relation)), values, [rounds]) == 1
        truth = np.ones(values[self._rules.horizon], dtype=bool)
        failing = np.flatnonzero(~holds) + int(self._rules.evaluate(rounds[1], values)) - 1
        truth[failing.clip(0, len(truth) - 1)] = False
        return truth

    def _within_limits(self, values: Values) -> Values:
        for demand, limit in self._limits:
            name = limit.entry.name
            for _ in range(_MOST_PASSES if name in limit.term.free else 1):
                before, values = values[name], values | {name: self._limited(demand, limit, values)}
                if np.array_equal(before, values[name]):
                    break
        return values

    def _limited(self, demand: Demand, limit: Limit, values: Values) -> Array:
        (entry, op, term), evaluate = limit, partial(self._rules.evaluate, values=values, over=demand.ranges)
        table, given = np.array(values[entry.name], dtype=float), self._rules.inputs[entry.name]
        indices = [np.atleast_1d(evaluate(at - first)) for at, (first, _) in zip(entry.args, given.ranges, strict=True)]
        ends = np.atleast_1d(evaluate(term))
        applies = np.atleast_1d(evaluate(demand.guard) == 1) & np.isfinite(ends)
        for index, length in zip(indices, table.shape, strict=True):
            applies &= (index >= 0) & (index < length)
        places, ends = tuple(index[applies].astype(int) for index in indices), ends[applies]
        domain = self._domains[entry.name]
        gap = 0 if "=" in op else 1 if domain.is_discrete else CLEARANCE * min(domain.scale, 1)
        if op == "=":
            table[places] = np.rint(ends) if given.integer else ends
        elif "<" in op:
            np.minimum.at(table, places, np.floor(ends - gap) if given.integer else ends - gap)
        else:
            np.maximum.at(table, places, np.ceil(ends + gap) if given.integer else ends + gap)
        return table

    def _retreats(self, current: Callable[[], Values]) -> Iterator[tuple[Retreat, bool]]:
        """Each with whether it can be taken part of the way."""
        is_whole_game = not self._by_round and any(
            name in self._arena.moves + self._arena.paths for name in self._names
        )
        for name in self._names:
            for table in self._sorted_tables(current()[name]):
                yield partial(_blended, current(), name, table), False
        if is_whole_game:
            for rest in self._rests():
                yield partial(self._stopped, current(), rest), True
        for name in self._names:
            domain = self._domains[name]
            for levels in self._other_levels(name, current()):
                yield partial(_blended, current(), name, domain.at_levels(levels)), not domain.is_discrete
            for planted in self._planted_like(name, current()):  # the centre of a ball, perhaps
                yield (
                    partial(_blended, current(), name, domain.confined(planted + np.zeros(domain.shape))),
                    not domain.is_discrete,
                )

    def _planted_like(self, name: str, values: Values) -> list[Array]:
        """The other tables that are chosen already, and have the shape of its rows."""
        shape = self._domains[name].shape
        row = shape if name in self._arena.tables else shape[1:]
        others = [values[other] for other in self._arena.tables if other != name and other in values]
        return [table for table in others if table.shape == row]

    def _sorted_tables(self, table: Array) -> Iterator[Array]:
        """For inputs that must rise or fall along an index."""
        for axis in range(table.ndim):
            if any(_compares_entries(demand) for demand in self._demands) and (axis or not self._by_round):
                yield np.sort(table, axis)
                yield np.flip(np.sort(table, axis), axis)

    def _rests(self) -> Iterator[Values]:
        """What may be played once a budget is spent. With no table given, the last round is repeated."""
        yield {}
        for level in (-1.0, 0.0, 1.0):
            yield {name: self._domains[name].at_levels(np.array(level)) for name in self._names}

    def _stopped(self, values: Values, rest: Values, kept: Array) -> Values:
        stopped = dict(values)
        for name in self._names:
            count = int(kept[0] * len(values[name]))
            stopped[name] = np.array(values[name])
            stopped[name][count:] = rest[name][count:] if rest else values[name][max(count - 1, 0)]
        return stopped

    def _other_levels(self, name: str, values: Values) -> Iterator[Array]:
        domain = self._domains[name]
        levels, is_per_round = np.broadcast_to(self._levels[name], domain.shape), name not in self._arena.tables
        row = domain.shape[1:] if is_per_round else domain.shape
        if domain.is_discrete and row:  # so many of the highest entries
            ranks = (-levels).argsort(axis=-1, kind="stable").argsort(axis=-1)
            counts = size_ladder(1, row[-1])
            yield from (np.where(ranks < count, 1.0, -1.0) for count in (reversed(counts) if is_per_round else counts))
        for planted in filter(np.any, self._planted_like(name, values)):
            direction = planted / abs(planted).max()
            yield from (direction, -direction, np.sign(direction), -np.sign(direction))
            yield from (np.where(direction != 0, level, levels) for level in (1.0, -1.0))
        yield from (np.array(level) for level in (0.0, -1.0, 1.0))
        yield -levels
        for _ in range(_RANDOM_TABLES):
            yield self._rng.uniform(-1, 1, domain.shape)


def _blended(values: Values, name: str, other: Array, kept: Array) -> Values:
    table = values[name]
    share = kept[np.arange(len(table)).clip(max=len(kept) - 1)].reshape(-1, *[1] * (table.ndim - 1))
    return {**values, name: np.where(share == 1, table, other + share * (table - other))}


def _compares_entries(demand: Demand) -> bool:
    """Whether it relates two entries of one table, as `eta[t+1] <= eta[t]` does."""
    sides = demand.relation.args
    return len(sides) == 2 and sides[0].op == sides[1].op == "at" and sides[0].name == sides[1].name
