"""Sequences of points that are given round by round, and induction along them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.search.algebra import offset
from regretproof.prover.wide.theories.convexity.setting import ProofSetting
from regretproof.prover.wide.theories.convexity.shapes import closed_parts

_LOOKING_BACK = ("proj", "minimiser", "maximiser", "sum")  # they mark a round that goes on from those before it


@dataclass(frozen=True)
class PointRecurrence:
    """`x[t+1] = update for t in first..last`, with `x[t]` as `current`."""

    index: Term
    first: Term
    last: Term
    current: Term
    update: Term

    def at(self, index: Term) -> Term:
        return self.current.replacing(self.index, index)


def recurrences(setting: ProofSetting) -> list[PointRecurrence]:
    found = []
    for clause in setting.stating("="):
        name, update = clause.body.args
        if len(clause.binders) != 1 or clause.binders[0].op != "forall" or name.op not in ("vec", "at"):
            continue
        index, first, last = clause.binders[0].range
        if len(name.indices) != 1 or name.indices[0].wide or first.wide or last.wide:
            continue
        base, shift = offset(name.indices[0])
        moves_on = (
            shift == 1 or name.name in update.free or any(part.op in _LOOKING_BACK for part in closed_parts(update))
        )
        if base is index and (name.dimension or update.wide) and index.name in update.free and moves_on:
            current = name.with_args((index, *name.args[1:]))
            update = update if shift == 1 else update.replacing(index, normal(index + 1 - shift))
            found.append(PointRecurrence(index, normal(first + shift - 1), normal(last + shift - 1), current, update))
    return found


def by_induction(
    setting: ProofSetting, universal: Term, prove: Callable[[ProofSetting, Term], Theorem | None]
) -> Theorem | None:
    rule = law("induction", universal)
    cases = (
        setting.taking_apart(rule.claim.args[0], prove) if not universal.random else _at_random(setting, rule, prove)
    )
    return cases and setting.granted(rule, cases)


def _at_random(
    setting: ProofSetting, rule: Theorem, prove: Callable[[ProofSetting, Term], Theorem | None]
) -> Theorem | None:
    """A random formula cannot be supposed inside the step, so the step must not need it."""
    base, step = rule.claim.args[0].args
    first = setting.taking_apart(base, prove)
    later = first and setting.taking_apart(step.with_body(step.body.args[1]), prove)
    return first and later and setting.knowledge.only([first, later]).core(rule.claim.args[0], 2)


def throughout(
    setting: ProofSetting,
    recurrence: PointRecurrence,
    claim: Term,
    prove: Callable[[ProofSetting, Term], Theorem | None],
) -> Theorem | None:
    """The claim about round t, from the first round to the one after the last. It fails inside its own proof."""
    universal = app("forall", recurrence.index, recurrence.first, recurrence.last + 1, claim)
    answers, known = setting.knowledge.search.answers, setting.knowledge.theorems
    latest, here, under_way = ("throughout", universal), ("throughout", universal, known), ("under way", universal)
    assumed = {hypothesis for each in known for hypothesis in each.hypotheses}
    if (proof := answers.get(latest)) and proof.hypotheses <= assumed:
        return proof
    if here not in answers and under_way not in answers:
        answers[under_way] = None
        try:
            answers[latest] = answers[here] = by_induction(setting, universal, prove)
        finally:
            del answers[under_way]
    return answers.get(here)
