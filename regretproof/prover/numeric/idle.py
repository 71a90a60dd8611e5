"""Setting idle hypotheses aside: points are sought for the part of a statement that its claim needs, then completed.

Names alone cannot tell that `x <= y` and `y <= z` bear on `x <= z`. So the part starts small, and takes in a group of
the other hypotheses when that group cannot be met at a point that was found.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from regretproof import clock
from regretproof.logic.statement import Counterexample, Statement
from regretproof.logic.terms import FALSE, Term, conjunction
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.clauses import DRAFT
from regretproof.prover.numeric.counterexamples import confirmed
from regretproof.prover.numeric.exact import Source, source_of
from regretproof.prover.numeric.plan import Plan, plan_for
from regretproof.prover.numeric.points import column_source, tables_of
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.numeric.tables import ArrayTooLargeError, Mask, ValueTable
from regretproof.prover.relevance import LEAST_IDLE, glossary_of, names_in

_COPIES = 32  # of a point, each with its own draw of the other names
_POINTS = 8  # that are completed at once
_MOST_ROUNDS = 600  # of an idle recurrence, which takes one pass of the sampler for each
_WIDENINGS = 6  # after so many, the whole statement is taken


class _Group(NamedTuple):
    """Hypotheses that share no name with the rest, but for names of the part."""

    names: frozenset[str]
    hypotheses: tuple[Term, ...]


class _LeftOut:
    """The hypotheses that a part leaves out. Once the part's names have values, each group can be met by itself."""

    def __init__(self, whole: Statement, part: Statement) -> None:
        self.whole, self.part = whole, part
        glossary = glossary_of(whole)
        given = names_in([part.claim, *part.hypotheses, *part.definitions]) - glossary.declared
        left_out = tuple(hypothesis for hypothesis in whole.hypotheses if hypothesis not in part.hypotheses)
        self.plan = plan_for(Statement(FALSE, left_out, whole.definitions), given)
        self.groups: list[_Group] = []
        for hypothesis in left_out:
            own = _Group(glossary.hypothesis_inputs[hypothesis] - given, (hypothesis,))
            linked = [group for group in self.groups if not group.names.isdisjoint(own.names)]
            names = own.names.union(*[group.names for group in linked])
            hypotheses = tuple(each for group in (*linked, own) for each in group.hypotheses)
            self.groups = [*[group for group in self.groups if group not in linked], _Group(names, hypotheses)]

    def draw(self, tables: Mapping[str, ValueTable], count: int) -> tuple[RoundedBatch, Mask]:
        """Copies of each point with the other names drawn, and where each group is met: by group, point and copy."""
        copies = np.repeat(np.arange(count), _COPIES)
        given = {name: table.columns(copies) for name, table in tables.items()}
        batch = Sampler(self.plan, inset=True).draw(len(copies), SamplingReach(2), given=given)
        met = [batch.meets(conjunction(group.hypotheses)) for group in self.groups]
        return batch, np.array(met, dtype=bool).reshape(len(self.groups), count, _COPIES)

    def excluding(self, met: Mask) -> frozenset[str]:
        """The names of a few groups that between them rule out every point, or none if some point meets them all."""
        unmet: Mask = np.asarray(~met.any(axis=2))
        if not unmet.any(axis=0).all():
            return frozenset()
        chosen: list[Term] = []
        while unmet.any():
            best = int(unmet.sum(axis=1).argmax())
            chosen += self.groups[best].hypotheses
            unmet = unmet & ~unmet[best]
        return names_in(chosen)

    def completed(self, found: Counterexample, deadline: float) -> Counterexample | frozenset[str]:
        """The point with values for the other names, confirmed on the whole statement; or else the names in its way."""
        ranges = [bounds for item in self.plan.inputs if item.loops for each, _ in item.entries for bounds in each]
        for name in names_in(last for _, _, last in ranges):
            if isinstance(length := found.point.get(name), Fraction) and length > _MOST_ROUNDS:
                raise ArrayTooLargeError(f"a recurrence among the hypotheses may have at most {_MOST_ROUNDS} rounds")
        batch, met = self.draw(tables_of(found.point), 1)
        if in_the_way := self.excluding(met):
            return in_the_way
        sources: dict[str, Source] = dict.fromkeys(found.point, source_of(found.point))
        for group, copies in zip(self.groups, met[:, 0], strict=True):
            sources |= dict.fromkeys(group.names, column_source(batch.tables, int(copies.argmax())))
        unconstrained = column_source(batch.tables, 0)

        def source(name: str, indices: tuple[int, ...]) -> Fraction | None:
            return sources.get(name.rstrip(DRAFT), unconstrained)(name.rstrip(DRAFT), indices)

        own, other = plan_for(self.part), self.plan
        for adjustments in (other.adjustments, own.adjustments + other.adjustments):
            plan = Plan(self.whole, own.inputs + other.inputs, own.equations + other.equations, adjustments)
            if whole := next(confirmed(self.whole, plan, source, deadline - clock.now()), None):
                return whole
        return frozenset()


def is_whole(part: Statement, whole: Statement) -> bool:
    return (part.hypotheses, part.definitions) == (whole.hypotheses, whole.definitions)


def _common_names(statement: Statement) -> set[str]:
    """Names such as n, which so many hypotheses share that they would join them all in one group."""
    counts = Counter(name for inputs in glossary_of(statement).hypothesis_inputs.values() for name in inputs)
    return {name for name, count in counts.items() if count > LEAST_IDLE // 2}


def part_by_part(
    statement: Statement,
    names: Iterable[str],
    find: Callable[[Statement], Counterexample | None],
    deadline: float,
    thorough: bool = True,
) -> Counterexample | None:
    """A counterexample to the whole statement, from what `find` gives for the part that speaks of these names.

    A part without one leaves the whole without one. Yet other hypotheses may steer a search, so `thorough` tries them.
    """
    names = {*names, *_common_names(statement)}
    for _ in range(_WIDENINGS):
        part = glossary_of(statement).part(statement.claim, names)
        if is_whole(part, statement):
            break
        found = find(part)
        if found is None:
            return find(statement) if thorough and clock.now() < deadline else None
        try:
            outcome = _LeftOut(statement, part).completed(found, deadline)
        except ArrayTooLargeError:
            break
        if isinstance(outcome, Counterexample):
            return outcome
        if outcome <= names:
            break
        names |= outcome
    return find(statement)


@quiet
def sufficient_part(statement: Statement, names: Iterable[str], draw: Callable[[Statement], Samples]) -> Statement:
    """A part that speaks of these names, at whose samples the claim holds unless it fails under the whole too."""
    names = set(names)
    for _ in range(_WIDENINGS):
        part = glossary_of(statement).part(statement.claim, names)
        if is_whole(part, statement):
            return part
        if not len(draw(part)):  # then names are all that there is to go by
            return glossary_of(statement).part(statement.claim, glossary_of(statement).linked(names))
        if draw(part).allows(statement.claim):
            return part
        with suppress(ArrayTooLargeError):
            count, tables = draw(part).failing(statement.claim)
            remainder = _LeftOut(statement, part)
            needed = remainder.excluding(remainder.draw(tables, min(count, _POINTS))[1])
            if not needed:
                return part
            names |= needed
    return statement
