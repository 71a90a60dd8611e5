"""A hundred or so points that meet the hypotheses, by which a proof search discards false subgoals."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.plan import Plan, plan_for
from regretproof.prover.numeric.points import column_source
from regretproof.prover.numeric.rounding import PLAINLY, POSSIBLY, RoundedBatch, can_fail_at_a_tie
from regretproof.prover.numeric.sampler import (
    INTEGER_SLACK,
    ROUND_EVERY,
    Interval,
    Sampler,
    SamplingReach,
    draw_picks,
    values_within,
)
from regretproof.prover.numeric.tables import Array, ArrayTooLargeError, Columns, ValueTable

COUNT = 160
_TIES_CHECKED = 3
_TIE_WORK = 3_000  # operations for each
_CLEAR_FAILURE = -1e-12  # relative slack


class Samples:
    def __init__(self, plan: Plan, count: int, tables: Mapping[str, ValueTable], seed: int) -> None:
        self._plan, self._count, self._seed = plan, count, seed
        self._batch = RoundedBatch(count, tables)
        self._allowed: dict[Term, bool] = {}

    @staticmethod
    @quiet
    def draw(statement: Statement, seed: int = 0, enough: int = COUNT // 2, tries: int = 3) -> Samples:
        plan = plan_for(statement)
        sampler, best = Sampler(plan, seed), Samples(plan, 0, {}, seed)
        # Hypotheses that are left to chance need more tries, and are met more often at small sizes.
        for count, size in ((COUNT + COUNT // 4, 3), (6 * COUNT, 3), (20 * COUNT, 1))[:tries]:
            with suppress(ArrayTooLargeError):
                batch = sampler.draw(count, SamplingReach(size, margin=1))
                chosen = np.flatnonzero(batch.meets(plan.hypothesis) & sampler.complete(batch))[:COUNT]
                if len(chosen) > len(best):
                    batch = sampler.select(batch, chosen)
                    defined = {name: batch.with_error(name) for name in batch.definitions.clauses}
                    best = Samples(plan, len(chosen), batch.tables | defined, seed)
            if len(best) >= enough:
                break
        return best

    def __len__(self) -> int:
        return self._count

    def _select(self, chosen: Columns, **added: ValueTable) -> Samples:
        tables = {name: table.columns(chosen) for name, table in self._batch.tables.items()}
        return Samples(self._plan, len(chosen), tables | added, self._seed + 1)

    @quiet
    def where(self, formula: Term) -> Samples:
        """The points at which the formula is defined and holds."""
        met = np.zeros(self._count, dtype=bool)
        if self._count:
            with suppress(ArrayTooLargeError):
                met = self._batch.meets(formula)
        return self if met.all() else self._select(np.flatnonzero(met))

    @quiet
    def extend(self, variable: Term, low: Term | None, high: Term | None) -> Samples:
        """Give a variable new values between the ends. The defined names keep the values that they had."""
        lows = np.full(self._count, -np.inf) if low is None else self.values(low)
        highs = np.full(self._count, np.inf) if high is None else self.values(high)
        if variable.integer:
            lows, highs = np.ceil(lows - INTEGER_SLACK), np.floor(highs + INTEGER_SLACK)
        usable = np.flatnonzero((lows <= highs) & (lows < np.inf) & (highs > -np.inf))
        chosen = np.resize(usable, COUNT if len(usable) else 0)
        picks = draw_picks(np.random.default_rng(self._seed + 1), chosen.shape)
        values = values_within(picks, Interval(lows[chosen], highs[chosen]), variable.integer)
        return self._select(chosen, **{variable.name: ValueTable(values)})

    @quiet
    def values(self, term: Term) -> Array:
        """One value for each point, NaN where it is undefined or unknown. The array is shared: do not change it."""
        if self._count:
            with suppress(ArrayTooLargeError):
                return self._batch.values(term)
        return np.full(self._count, np.nan)

    @quiet
    def failing(self, formula: Term) -> tuple[int, Mapping[str, ValueTable]]:
        """How many points the formula fails at, if only by a tie, and the values there."""
        chosen = self._select(np.flatnonzero(self._batch.slacks(formula, PLAINLY) < 0))
        return len(chosen), chosen._batch.tables

    def allows(self, formula: Term) -> bool:
        """False only if the formula clearly fails at some point."""
        if formula not in self._allowed:
            try:
                self._allowed[formula] = not self._count or not self._fails(formula)
            except ArrayTooLargeError:
                self._allowed[formula] = True
        return self._allowed[formula]

    @quiet
    def _fails(self, formula: Term) -> bool:
        if (self._batch.slacks(formula, POSSIBLY) < _CLEAR_FAILURE).any():
            return True
        if not can_fail_at_a_tie(formula):
            return False
        ties = np.flatnonzero(self._batch.slacks(formula, PLAINLY) < 0)
        plan = self._plan  # exact ties are likeliest at the points with round numbers, so those go first
        for column in sorted(ties.tolist(), key=lambda column: column % ROUND_EVERY > 0)[:_TIES_CHECKED]:
            source = column_source(self._batch.tables, column)
            exact = Exact(source, plan.statement.definitions, plan.equations + plan.adjustments, work=_TIE_WORK)
            with suppress(NotSureError, UndefinedError):
                if not exact.truth(formula):
                    return True
        return False
