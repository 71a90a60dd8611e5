"""Which failing steps are slips, although words near them were not understood or their notation was guessed.

Each has a counterexample that meets all the givens. So only a supposition that we did not read could make it right,
and each ground here shows that the text is under none that matters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, core_of
from regretproof.prover.derivation import evidence
from regretproof.prover.derivation.steps import Chain, JudgedStep, Step

_MAX_APART = 6  # steps, between a slip and the line that shows what was meant
_TRUE_LINES_AFTER = 2
_NO_SPECIAL_CASE = ("sign", "constant", "bracket", "square")  # another index, letter or factor may be one
_MISREADINGS = ("index", "letter")  # repairs that may only undo a wrong guess


class FailingStep(NamedTuple):
    judged: JudgedStep  # as it fails, with its repair
    formula: Term
    has_one_reading: bool
    is_proved: evidence.IsProved  # from the lines before it


class SlipFinder:
    def __init__(
        self,
        problem: Statement,
        chains: Sequence[Chain],
        judged: Mapping[Step, JudgedStep],
        failing: Mapping[Step, FailingStep],
        reaches_the_goal: Callable[[], bool],
    ) -> None:
        """`reaches_the_goal` says whether the proved and the repaired lines do."""
        self._reaches_the_goal = cache(reaches_the_goal)
        self._problem, self._judged, self._failing = problem, judged, failing
        self._chains = {step: chain for chain in chains for step in chain.steps}
        self._steps = sorted(self._chains, key=lambda step: step.order)
        self._borne_out = {guess for step, each in judged.items() if each.status == "proved" for guess in step.guesses}

    def slips(self) -> Iterator[Step]:
        for step, failing in self._failing.items():
            if self._is_a_slip(step, failing):
                yield step
            elif other := self._with_a_mistyped_side(step, failing):
                yield from (step, other)

    def _is_a_slip(self, step: Step, failing: FailingStep) -> bool:
        judged, formula, is_free = failing.judged, failing.formula, self._is_free(step, failing)
        if not step.guesses:
            if judged.repair and evidence.makes_an_identity(judged.repair) and (step.settled_by or is_free):
                return True
            if failing.has_one_reading and self._has_a_wrong_coefficient(step, failing):
                return True
            if failing.has_one_reading and self._is_absurd(step, failing, is_free):
                return True
        if not (step.nearby.set_no_condition and self._is_read_right(step, failing)):
            return False
        if evidence.may_be_one_case(formula, self._problem):
            return False
        if self._is_corrected_later(step, failing) or self._was_written_as_a_bound(step, failing):
            return True
        if not step.nearby.nothing_is_supposed:
            return False
        if judged.repair and evidence.is_only_a_bound(judged.repair) and step.nearby.cite_a_bound:
            return not any(map(self._may_need_a_case, self._chains[step].steps))
        if self._completes_the_proof(step, failing):
            return True
        links = self._chains[step].steps
        is_alone = not step.guesses and not any(self._may_need_a_case(each) for each in links if each is not step)
        return is_alone and evidence.miscopies_the_goal(formula, links[0], self._problem.claim)

    def _may_need_a_case(self, step: Step) -> bool:
        """It fails, and not merely for an `=` where the chain needs only a bound."""
        repair = self._judged[step].doubted_repair
        return self._judged[step].doubted is not None and not (repair and evidence.is_only_a_bound(repair))

    def _is_free(self, step: Step, failing: FailingStep) -> bool:
        """Words seldom tie down a whole sequence, and none of these is known to try."""
        is_general = not evidence.may_be_one_case(failing.formula, self._problem)
        return step.nearby.nothing_is_supposed and is_general and evidence.is_about_many(failing.formula)

    def _has_a_wrong_coefficient(self, step: Step, failing: FailingStep) -> bool:
        """In a calculation that goes on and is otherwise right."""
        repair, links = failing.judged.repair, self._chains[step].steps
        is_calculated = step.nearby.put_it_forward and len(links) > 1 and all(map(self._holds_as_meant, links))
        return is_calculated and repair is not None and evidence.needs_a_term_to_vanish(failing.formula, repair)

    def _completes_the_proof(self, step: Step, failing: FailingStep) -> bool:
        """With its repair the text proves the goal in general, and has no other line that could be for another case."""
        repair, chain = failing.judged.repair, self._chains[step]
        claims = [each for each in self._steps if each.kind == "claim" and not each.is_guess]
        if repair is None or not evidence.is_no_special_case(repair) or not all(map(self._holds_as_meant, claims)):
            return False
        subjects = [core_of(each.formula).args[0] for each in (step, chain.steps[0]) if each.formula]
        others = [each.formula for each in claims if each not in chain.steps and not self._chains[each].announced]
        has_a_sibling = any(each and core_of(each).args[0] in subjects for each in others)
        return not has_a_sibling and (len(chain.steps) > 1 or step.runs_on) and self._reaches_the_goal()

    def _is_absurd(self, step: Step, failing: FailingStep, is_free: bool) -> bool:
        is_clear = step.settled_by == "absurdity"
        if failing.judged.status == "undefined":
            return is_clear and evidence.has_no_value_at_an_end(failing.formula, failing.is_proved)
        is_asserted = is_clear or is_free or (failing.judged.repair is not None and self._is_among_true_lines(step))
        return is_asserted and evidence.never_holds(failing.formula, failing.is_proved)

    def _is_among_true_lines(self, step: Step) -> bool:
        """With no word between them. So it is no wish, and no contradiction at which an argument ends."""
        place = self._steps.index(step)
        before, after = self._steps[:place][-1:], self._steps[place + 1 :][:_TRUE_LINES_AFTER]
        is_unbroken = all(each.runs_on for each in (step, *after)) and step.nearby.are_its_only_doubt
        hold = all(self._judged[each].status == "proved" and not each.assumptions for each in (*before, *after))
        return is_unbroken and hold and bool(before) and len(after) == _TRUE_LINES_AFTER

    def _is_read_right(self, step: Step, failing: FailingStep) -> bool:
        """A guess stands if another step is proved under it, and this one is mended without undoing it."""
        repair = failing.judged.repair
        guesses_stand = step.guesses <= self._borne_out and repair is not None and repair.kind not in _MISREADINGS
        return failing.has_one_reading and failing.judged.status == "refuted" and (guesses_stand or not step.guesses)

    def _holds_as_meant(self, step: Step) -> bool:
        judged = self._judged[step]
        return judged.status == "proved" or bool(judged.repair or judged.doubted_repair)

    def _is_corrected_later(self, step: Step, failing: FailingStep) -> bool:
        """With no word of a new case, the text goes on to a proved line that has what this one lacks."""
        later = self._steps[self._steps.index(step) + 1 :][:_MAX_APART]
        lines = [self._judged[each] for each in takewhile(lambda each: each.runs_on, later)]
        repair = failing.judged.repair
        return repair is not None and any(
            evidence.has_what_was_lost(each.formula, each.verdict.premises, failing.formula, repair)
            for each in lines
            if each.formula and each.status == "proved" and each.step.assumptions == step.assumptions
        )

    def _was_written_as_a_bound(self, step: Step, failing: FailingStep) -> bool:
        """The text has just had the inequality, and no word since can have made it tight."""
        if not (failing.judged.repair and evidence.is_only_a_bound(failing.judged.repair)):
            return False
        place = self._steps.index(step)
        run = list(takewhile(lambda each: each.runs_on, self._steps[place:0:-1]))
        earlier = [self._judged[each] for each in self._steps[place - len(run) : place]]
        bounds = [each.formula for each in earlier if each.formula and each.status == "proved"]
        return any(evidence.trades_its_sides(failing.formula, bound) for bound in bounds)

    @staticmethod
    def _is_a_mistyped_equation(step: Step, failing: FailingStep) -> bool:
        """No one goes by way of a condition from one side of an identity to the other."""
        repair = failing.judged.repair
        is_typed = repair is not None and repair.kind in _NO_SPECIAL_CASE and core_of(repair.formula).op == "="
        return is_typed and step.nearby.put_it_forward

    def _with_a_mistyped_side(self, step: Step, failing: FailingStep) -> Step | None:
        """The next link, if both fail and the chain holds without the side between them."""
        steps = self._chains[step].steps
        after = next(iter(steps[steps.index(step) + 1 :]), None)
        if after is None or (other := self._failing.get(after)) is None:
            return None
        pair = (step, failing), (after, other)
        is_a_detour = all(self._is_a_mistyped_equation(*each) for each in pair)
        if not all((is_a_detour or self._is_free(*each)) and each[1].has_one_reading for each in pair):
            return None
        if not (any(self._is_read_right(*each) for each in pair) and after.guesses | step.guesses <= self._borne_out):
            return None
        return after if evidence.goes_past_a_mistyped_side(failing.formula, other.formula, failing.is_proved) else None
