"""One set of sample points for a statement, at which any number of claims are tried. This proves nothing."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import numpy as np

from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, RELATIONS, TRUE, Term, app, conjuncts
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.wide.lowering import GIVEN, Lowered, check_agreement, lowered
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.numeric.tables import Array
from regretproof.prover.wide.knowledge import MISFITS

_FEW_POINTS, _ENOUGH_POINTS = 8, 24
_WORTH_A_RETRY = 2  # points of the first draw. The second is five times as large
_TRIES = 2  # a third would draw ranges of one term, at which too much holds
_KEPT_SCREENS = 32
_TIE = 1e-9  # relative to the sides
_FITS = 1e-7
_MAX_DENOMINATOR, _MAX_FITTED = 64, 1000


def lowering_of(formula: Term) -> Lowered | None:
    with suppress(*MISFITS):
        return lowered(formula, True)
    return None


def is_faithful(part: Lowered | None) -> bool:
    """Whether lowering kept all of its meaning. An integral, say, becomes a free number."""
    return part is not None and not part.unknowns and all(GIVEN not in fact.free for fact in part.facts)


class SampleScreen:
    def __init__(self, statement: Statement) -> None:
        parts = [lowering_of(each) for each in statement.formulas]
        self.is_faithful = all(map(is_faithful, parts))  # if not, a true claim may fail here
        self._samples: Samples | None = None
        claim, *given = parts
        is_core = not any(each.wide for each in statement.definitions)
        given = given[: len(statement.hypotheses)] if is_core else given
        facts = [fact for part in parts if part for fact in part.facts]
        facts += [fact for part in given if part for fact in conjuncts(part.formula)]
        definitions = statement.definitions if is_core else ()
        if claim and FALSE not in facts:
            with suppress(*GAVE_UP, *MISFITS):
                check_agreement(filter(None, parts))
                core = Statement(claim.formula, tuple(dict.fromkeys(facts)), definitions)
                self._samples = Samples.draw(core, tries=1)
                if _WORTH_A_RETRY <= len(self._samples) < _ENOUGH_POINTS:
                    self._samples = Samples.draw(core, enough=_ENOUGH_POINTS, tries=_TRIES)

    def __len__(self) -> int:
        return len(self._samples) if self._samples else 0

    def _values(self, term: Term) -> Array:
        """NaN where there is none. A random term has none."""
        part = None if term.random or term.dimension else lowering_of(term)
        return self._samples.values(part.formula) if self._samples and part else np.full(len(self), np.nan)

    def _truths(self, formula: Term) -> Array:
        return self._values(app("surely", formula) if formula.random else formula)

    def holds(self, formula: Term) -> bool | None:
        """None if too few points give it a value."""
        if not self._samples or (part := lowering_of(formula)) is None:
            return None
        if not self._samples.allows(part.formula):
            return False
        return True if part.formula is TRUE or np.isfinite(self._truths(formula)).sum() >= _FEW_POINTS else None

    def share_failing(self, formula: Term) -> float:
        return float((self._truths(formula) == 0).sum()) / max(len(self), 1)

    def is_defined(self, formula: Term, like: Term) -> bool:
        """At about all the points at which the other is."""
        return bool(np.isfinite(self._truths(formula)).sum() >= 0.9 * np.isfinite(self._truths(like)).sum())

    @quiet
    def gaps(self, relation: Term) -> Array:
        """How far apart the two sides are, from 0 to 1, at each point where they are not both 0."""
        if relation.op not in RELATIONS:
            return np.zeros(0)
        left, right = (self._values(app("E", side) if side.random else side) for side in relation.args)
        gaps = abs(left - right) / (abs(left) + abs(right))
        return np.asarray(np.where(gaps < _TIE, 0, gaps)[np.isfinite(gaps)])

    @quiet
    def fitted(self, at_zero: Term, at_one: Term) -> list[Fraction]:
        """Simple values for a constant that make a relation just hold, given its forms with 0 and with 1 there."""
        if at_zero.op not in RELATIONS:
            return []
        start, end = (self._values(each.args[0] - each.args[1]) for each in (at_zero, at_one))
        roots = (start / (start - end))[abs(start - end) > _TIE * (abs(start) + abs(end))]
        if len(roots) < _FEW_POINTS:
            return []
        chosen = [np.median(roots)] if at_zero.op == "=" else [roots.max(), roots.min()]
        near = {Fraction(root).limit_denominator(_MAX_DENOMINATOR): root for root in chosen if abs(root) < _MAX_FITTED}
        return [value for value, root in near.items() if value and abs(value - root) < _FITS]


screen_of = lru_cache(maxsize=_KEPT_SCREENS)(SampleScreen)
