"""Where the entries of one table may lie: a box or a few values, perhaps cut down to a ball or a simplex.

Moves are planned as *levels*, numbers in [-1, 1] that a domain turns into entries.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regretproof.adversaries.general.demands import Demand, Limit, Scaling
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.rules import Rules
from regretproof.logic.terms import TRUE, ZERO, Term, subterms

CLEARANCE = 1e-3  # from a strict end, as a share of the range


@dataclass
class Form:
    """The demands on a table that hold alike for all its entries or rows, and rest only on names chosen earlier."""

    name: str
    axes: tuple[tuple[Term, Term], ...]
    is_whole: bool
    is_set: bool = False
    limits: list[tuple[Demand, Limit]] = field(default_factory=list)
    choices: tuple[Term, ...] = ()
    scalings: list[Scaling] = field(default_factory=list)
    met: list[Demand] = field(default_factory=list)  # by every table of the domain

    @property
    def is_bounded(self) -> bool:
        sides = {side for _, limit in self.limits for side in ("<>" if limit.op == "=" else limit.op[0])}
        return bool(self.is_set or self.choices or self.scalings) or len(sides) == 2

    def take(self, demands: Iterable[Demand], earlier: Collection[str], per_round: bool) -> Form:
        for demand in sorted(demands, key=lambda demand: demand.relation.op != "in"):  # choices cannot be scaled
            is_own = demand.names.difference(earlier) == {self.name} and self._reads_by_position(demand)
            if is_own and demand.guard is TRUE and self._take(demand, per_round):
                self.met.append(demand)
        if self.scalings:  # which can take an entry past any end but 0
            unsafe = [demand for demand, limit in self.limits if limit.term is not ZERO and self._may_cross(limit)]
            self.met = [demand for demand in self.met if demand not in unsafe]
        return self

    def scaled_by(self, demand: Demand) -> Scaling | None:
        scaling = demand.scaling_of(self.name)
        return scaling if scaling in self.scalings else None

    def _may_cross(self, limit: Limit) -> bool:
        is_around_zero = limit.op[0] == "<" or limit.term.op == "neg" or limit.term.value < 0
        return not is_around_zero or any(scaling.is_exact for scaling in self.scalings)

    def _take(self, demand: Demand, per_round: bool) -> bool:
        relation, is_for_each = demand.relation, len(demand.ranges) == len(self.axes)
        if is_for_each and (limit := demand.limit_on(self.name)):
            self.limits.append((demand, limit))
        elif is_for_each and relation.op == "in" and relation.args[0].name == self.name and not self.choices:
            if not all(each.free <= demand.formula.free for each in relation.args[1:]):
                return False
            self.choices = relation.args[1:]
        elif (
            (demand.ranges or not per_round)
            and not (self.is_whole or self.choices)
            and (scaling := demand.scaling_of(self.name))
        ):
            self.scalings.append(scaling)
        else:
            return False
        return True

    def _reads_by_position(self, demand: Demand) -> bool:
        """Whether its ranges are the first axes of the table, in order."""
        variables = tuple(bounds[0] for bounds in demand.ranges)
        uses = [part for part in subterms(demand.relation) if part.name == self.name]
        return (
            tuple(bounds[1:] for bounds in demand.ranges) == self.axes[: len(variables)]
            and bool(uses)
            and all(use.indices[: len(variables)] == variables for use in uses)
        )


class Domain:
    """A form at the sizes and parameters of one game. `scale` is the size of entries that nothing bounds."""

    def __init__(
        self,
        rules: Rules,
        form: Form,
        values: Values,
        shape: tuple[int, ...],
        scale: float,
        clearance: float = CLEARANCE,
    ) -> None:
        self.shape, self.scale = shape, scale
        self._rules, self._form, self._values, self._clearance = rules, form, values, clearance
        self._choices = np.sort([float(rules.evaluate(each, values)) for each in form.choices])
        self.is_discrete = form.is_whole or bool(form.choices)
        self.low, self.high = self._box()
        self.is_bounded = form.is_bounded
        self.has_corners = form.is_bounded and bool(form.limits or form.choices or form.is_set)
        self._radii = {each: float(rules.evaluate(each.most, values)) for each in form.scalings if each.is_round}
        has_low, has_high, reach = np.isfinite(self.low), np.isfinite(self.high), 1.0 if form.scalings else scale
        self._is_open = not (has_low.all() and has_high.all())
        low = np.where(has_low, self.low, np.minimum(self.high, 0) - reach)
        high = np.where(has_high, self.high, np.maximum(self.low, 0) + reach)
        self._middle, self._half_width = (low + high) / 2, (high - low) / 2

    def _box(self) -> tuple[Array, Array]:
        if self._choices.size:
            return self._choices[0], self._choices[-1]
        weak: list[Any] = [0, 1] if self._form.is_set else [-np.inf, np.inf]
        strict: list[Any] = [-np.inf, np.inf]
        for demand, limit in self._form.limits:
            is_constant = limit.term.free <= demand.formula.free
            end = self._rules.evaluate(limit.term, self._values, () if is_constant else demand.ranges)
            ends = strict if limit.op in ("<", ">") else weak
            if "<" not in limit.op:
                ends[0] = np.maximum(ends[0], end)
            if ">" not in limit.op:
                ends[1] = np.minimum(ends[1], end)
        if self._form.is_whole:
            low, high = np.ceil(weak[0]), np.floor(weak[1])
            return np.maximum(low, np.floor(strict[0]) + 1), np.minimum(high, np.ceil(strict[1]) - 1)
        width = np.minimum(weak[1], strict[1]) - np.maximum(weak[0], strict[0])
        gap = self._clearance * np.where(np.isfinite(width), width, min(self.scale, 1))
        return np.maximum(weak[0], strict[0] + gap), np.minimum(weak[1], strict[1] - gap)

    def at_levels(self, levels: Array) -> Array:
        """The table with entries at these levels. A level of -1 or 1 reaches the boundary."""
        levels = np.broadcast_to(levels, self.shape)
        if self._choices.size:
            return np.asarray(self._choices[np.rint((levels + 1) / 2 * (self._choices.size - 1)).astype(int)])
        table = self._middle + levels * self._half_width
        for scaling in self._form.scalings[:1] if self._is_open else ():
            size = self._size(scaling, table)
            largest = abs(table).max(axis=tuple(range(len(scaling.ranges), table.ndim)), keepdims=True, initial=0)
            table = table * np.divide(largest, size, out=np.ones_like(size), where=size > 0)
        return self.confined(table)

    def confined(self, table: Array) -> Array:
        """The table clipped to the box, and scaled into the ball or onto the simplex."""
        table = np.minimum(np.maximum(np.rint(table) if self._form.is_whole else table, self.low), self.high)
        for scaling in self._form.scalings:
            size = self._size(scaling, table)
            if scaling.is_exact and not (size > 0).all():
                table = np.where(size > 0, table, 1.0)
                size = self._size(scaling, table)
            if scaling.is_strict:
                size = size / (1 - self._clearance)
            table = table / np.where(size > (0 if scaling.is_exact else 1), size, 1)
        return np.asarray(table, dtype=float)

    def _size(self, scaling: Scaling, table: Array) -> Array:
        if scaling in self._radii and table.ndim == len(scaling.ranges) + 1:
            return np.asarray(np.sqrt(np.einsum("...i,...i", table, table))[..., None] / self._radii[scaling])
        size = self._rules.evaluate(scaling.size, {**self._values, self._form.name: table}, scaling.ranges)
        return np.reshape(size, np.shape(size) + (1,) * (table.ndim - len(scaling.ranges)))
