"""Samples of a problem that may be wide, by which the search for a step's proof discards false subgoals.

They are drawn once for a problem, and prove nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Statement
from regretproof.logic.terms import SortError, Term, app, var
from regretproof.prover.instances.narrowing import HIDDEN, OutOfReachError
from regretproof.prover.instances.refuting import likely_cases
from regretproof.prover.numeric.samples import Samples

_MAX_TRIED, _MAX_KEPT = 6, 3  # cases
_ENOUGH = 20  # points of one case
_ANY_CLAIM = app(">", var(f"{HIDDEN}claim"), 0)
_MISFITS = (OutOfReachError, SortError, TooLargeError)


class SampledInstances:
    def __init__(self, problem: Statement) -> None:
        """The claim is there only so that its names get values."""
        is_usable = problem.claim.op not in ("growth", "implies", "all") and not problem.claim.random
        self._problem = problem if is_usable else replace(problem, claim=_ANY_CLAIM)
        self._allowed: dict[Term, bool] = {}

    @cached_property
    def _cases(self) -> list[tuple[Callable[[Term], Term], Samples]]:
        cases = islice(likely_cases(self._problem), _MAX_TRIED)
        drawn = ((case.translated, Samples.draw(case.statement, enough=_ENOUGH, tries=2)) for case in cases)
        return list(islice((each for each in drawn if len(each[1])), _MAX_KEPT))

    def allows(self, formula: Term) -> bool:
        """False only if the formula clearly fails at some instance."""
        if formula not in self._allowed:
            self._allowed[formula] = all(_allows(*case, formula) for case in self._cases)
        return self._allowed[formula]

    def has_seen(self, formula: Term) -> bool:
        """Whether it was found to hold somewhere, as it is not if it has a name of its own or is never defined."""
        return not self.allows(app("not", formula))


def _allows(translated: Callable[[Term], Term], samples: Samples, formula: Term) -> bool:
    with suppress(*_MISFITS):
        return samples.allows(translated(formula))
    return True
