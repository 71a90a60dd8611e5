"""Whether hypotheses can be met only by leaving a range empty, as `1 <= z[t] <= -1 for t in 1..n` is at n = 0."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from regretproof.errors import ContradictionError
from regretproof.logic.ranges import occupancies
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, Term, app, conjunction, conjuncts, substitute
from regretproof.prover.decide import decide

_SECONDS = 10  # at most, for one range


@dataclass(frozen=True)
class Vacuity:
    source: Term  # the hypothesis, definition or claim that has the range
    message: str
    certain: bool  # it was proved that a hypothesis never applies, or that the claim is about empty ranges alone


def empty_range(statement: Statement, timeout: float, is_met: Callable[[Term], bool] | None = None) -> Vacuity | None:
    """A range of the statement that no point was found to fill. The hypotheses themselves must be satisfiable.

    `is_met` says whether a formula holds at some point that is known to meet the hypotheses.
    """

    def can_hold(condition: Term, *consequences: Term) -> Literal["yes", "no", "unknown"]:
        if is_met and is_met(condition):
            return "yes"
        hypotheses = tuple(dict.fromkeys([*statement.hypotheses, condition, *consequences]))
        try:
            question = Statement(FALSE, hypotheses, statement.definitions)
            return "yes" if decide(question, min(timeout, _SECONDS)).status == "refuted" else "unknown"
        except ContradictionError:
            return "no"

    claimed = (statement.claim, *statement.definitions)
    everything = occupancies([*statement.hypotheses, *claimed])
    if not everything or can_hold(conjunction(each.condition for each in everything)) == "yes":
        return None
    answers = {
        each.condition: can_hold(each.condition, *[_first_instance(h, each.condition) for h in statement.hypotheses])
        for each in everything
    }
    claim_is_empty = all(answers[each.condition] == "no" for each in occupancies(claimed))
    found = []
    for source in (*statement.hypotheses, *claimed):
        for each in occupancies([source]):
            answer = answers[each.condition]
            if answer == "no":
                message = f"wherever the hypotheses hold, the range `{each.ranges}` is empty"
                found.append(Vacuity(source, message, source in statement.hypotheses or claim_is_empty))
            elif answer == "unknown":
                message = f"found no point that meets the hypotheses and has the range `{each.ranges}` not empty"
                found.append(Vacuity(source, message, certain=False))
    # One cause empties many ranges, so the gravest is enough.
    return max(found, key=lambda vacuity: vacuity.certain, default=None)


def _first_instance(hypothesis: Term, condition: Term) -> Term:
    """The hypothesis at the first index of each range that the condition fills. It shows a contradiction plainly."""
    while hypothesis.op == "forall" and app("<=", *hypothesis.ends) in conjuncts(condition):
        hypothesis = substitute(hypothesis.body, {hypothesis.index.name: hypothesis.first})
    return hypothesis
