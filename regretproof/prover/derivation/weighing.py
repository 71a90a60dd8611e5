"""Which failing steps are slips, although words near them were not understood.

Each has a counterexample that meets all the givens, so it is right only if the text has put it under a condition. It is
a slip if it fails in each case that the text or the problem has, and one of two things shows it to be meant in general:

- the text takes it back, by going on from what it should have been; or
- the argument rests on it, and it also fails in each case that bare words could state.

A word that supposes or withholds vetoes the first in the step's own sentence, and the second wherever it reaches.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from regretproof.language.latex.hedges import Hedges
from regretproof.logic.terms import Term, core_of, subterms
from regretproof.prover.decide import saving_case
from regretproof.prover.derivation import evidence
from regretproof.prover.derivation.ledger import Ledger
from regretproof.prover.derivation.steps import BAD, Chain, JudgedStep, Step
from regretproof.prover.repairs.records import WrittenCases

_MAX_APART = 6  # steps, between a slip and the line that shows what was meant
_MAX_WEIGHED = 6  # steps of one text whose cases are tried
_CASES_SECONDS = 4.0  # for each of them
_MISREADINGS = ("index", "letter")  # repairs that may only undo a wrong guess
_WELL_BORNE_OUT = 2  # steps that are proved under a guess, after which it needs no repair to speak for it
_REACH_OF_A_STRAY_SIGN = 20  # lines, over which a relation sign outside any formula may be a supposition
_RESTS_ON = "it may rest on line {}, if that is a supposition"


class FailingStep(NamedTuple):
    judged: JudgedStep  # as it fails, with its repair
    formula: Term
    other_reading: str  # why it may mean something else, on which the prover did not decide
    is_proved: evidence.IsProved  # from the lines before it


def weighed(
    ledger: Ledger, chains: Sequence[Chain], judged: Mapping[Step, JudgedStep], failing: Mapping[Step, FailingStep]
) -> dict[Step, JudgedStep]:
    """The steps, with the slips called false, and no step called false that may rest on a supposition."""
    open_ones = [
        (step.supposed_from, step)
        for step, each in judged.items()
        if each.status != "proved" and step.supposed_from is not None and not _is_about_own_letters(step, ledger)
    ]
    judged = dict(judged)
    for step, each in judged.items():
        if others := [other for start, other in open_ones if start <= step.order and other is not step]:
            judged[step] = each.in_doubt(_RESTS_ON.format(others[0].line))
    failing = {step: each for step, each in failing.items() if judged[step].doubted}
    return judged | _SlipFinder(ledger, chains, judged, failing).verdicts()


def _is_about_own_letters(step: Step, ledger: Ledger) -> bool:
    formula = step.formula
    return bool(formula and formula.free and {part.name for part in ledger.letters(formula)} == formula.free)


class _SlipFinder:
    def __init__(
        self,
        ledger: Ledger,
        chains: Sequence[Chain],
        judged: Mapping[Step, JudgedStep],
        failing: Mapping[Step, FailingStep],
    ) -> None:
        self._ledger, self._judged, self._failing = ledger, judged, failing
        self._chains = {step: chain for chain in chains for step in chain.steps}
        self._steps = sorted(self._chains, key=lambda step: step.order)
        proved = [step for step, each in judged.items() if each.status == "proved"]
        self._borne_out = Counter(guess for step in proved for guess in step.guesses)
        formulas = [*ledger.problem.formulas, *[step.formula for step in self._steps if step.formula]]
        self._has_events = any(part.op == "Pr" for part in subterms(*formulas))
        self._tries_left = _MAX_WEIGHED

    def verdicts(self) -> dict[Step, JudgedStep]:
        """Each is false, or says what keeps it from being called so."""
        found: dict[Step, JudgedStep] = {}
        for step in self._steps:
            if step in self._failing and step not in found and step.kind == "claim" and step.hedges is not None:
                other = self._with_a_mistyped_side(step)
                doubt = self._veto(step) or (self._saving_case(step) if other else self._doubt(step))
                for each in (step, other) if other else (step,):
                    found[each] = self._failing[each].judged.in_doubt(doubt)
        return found

    def _veto(self, step: Step) -> str:
        if step.hedges is None or step.hedges.near:
            return step.hedges.near if step.hedges else step.doubt
        if guesses := step.guesses - self._borne_out.keys():
            return min(guesses)
        lines = (other.line for other in self._unsettled() if _may_govern(other, step))
        return next(map(_RESTS_ON.format, lines), "")

    def _unsettled(self) -> Iterator[Step]:
        return (step for step in self._steps if self._judged[step].status != "proved")

    def _doubt(self, step: Step) -> str:
        failing = self._failing[step]
        if failing.judged.status == "undefined":
            has_none = evidence.has_no_value_at_an_end(failing.formula, failing.is_proved)
            return "" if has_none else "words that were not understood may leave such values out"
        if doubt := self._misreading(step):
            return doubt
        if self._is_corrected_later(step) and not self._other_reading(step):
            return self._saving_case(step)
        _, condition, supposition = step.hedges or Hedges()
        condition = condition or self._other_reading(step)
        if supposition or (condition and not self._needs_no_condition(step)):
            return supposition or condition
        repair, goal = failing.judged.repair, self._ledger.problem.claim
        if not self._chains[step].mixed and evidence.may_be_a_denial(failing.formula, repair, goal):
            return "it may be supposed for the sake of a contradiction"
        if repair and evidence.loosens_an_equation(failing.formula, repair) and not self._is_led_up_to_plainly(step):
            return "the words before it are not understood, and may say that the bound is attained"
        if not self._bears_weight(step):
            return "the argument does not rest on it, and it may be an aside"
        return self._saving_case(step, in_words=True)

    def _other_reading(self, step: Step) -> str:
        """One that is undecided. A narrower range is none, since that is among the cases or the repair covers it."""
        failing = self._failing[step]
        are_narrower = all(core_of(each) is core_of(failing.formula) for each in step.fallbacks)
        return "" if are_narrower and not step.outside else failing.other_reading

    def _misreading(self, step: Step) -> str:
        """Where it may be misread or no claim, only a repair that leaves each guess alone shows what was meant."""
        failing = self._failing[step]
        repair = failing.judged.repair
        unsure = [each for each in step.guesses if self._borne_out[each] < _WELL_BORNE_OUT]
        if unsure and (repair is None or repair.kind in _MISREADINGS):
            return min(unsure)
        if failing.formula.random and self._has_events and not repair:
            return "it may be meant on an event, and no small change mends it"
        return "it may be a condition, and no small change mends it" if step.needs_a_repair and not repair else ""

    # The text takes it back

    def _with_a_mistyped_side(self, step: Step) -> Step | None:
        """The next link, if both fail and the chain holds without the side between them."""
        links = self._chains[step].steps
        after = next(iter(links[links.index(step) + 1 :]), None)
        if after is None or after not in self._failing or self._veto(step) or self._veto(after):
            return None
        one, other = self._failing[step], self._failing[after]
        if (one.other_reading or other.other_reading) and not (one.judged.repair or other.judged.repair):
            return None
        if all(map(self._misreading, (step, after))) and step.guesses | after.guesses:
            return None
        return after if evidence.goes_past_a_mistyped_side(one.formula, other.formula, one.is_proved) else None

    def _is_corrected_later(self, step: Step) -> bool:
        """In plain words alone, the text goes on to a proved line that has what this one lacks."""
        failing, later = self._failing[step], self._steps[self._steps.index(step) + 1 :][:_MAX_APART]
        lines = [self._judged[each] for each in takewhile(lambda each: each.runs_on, later)]
        repair = failing.judged.repair
        return repair is not None and any(
            evidence.has_what_was_lost(each.formula, each.verdict.premises, failing.formula, repair)
            for each in lines
            if each.formula and each.status == "proved" and each.step.assumptions == step.assumptions
        )

    # The argument rests on it

    def _is_led_up_to_plainly(self, step: Step) -> bool:
        """The words before its chain are plain, and so are those before the other formulas of that line."""
        first = self._chains[step].steps[0]
        return all(each.runs_on for each in self._steps if each.line == first.line and each.order <= first.order)

    def _needs_no_condition(self, step: Step) -> bool:
        """One small change makes it an identity, or the link that its chain needs. Or no condition would help."""
        failing, links = self._failing[step], [each.formula for each in self._chains[step].steps if each.formula]
        if failing.judged.repair and evidence.needs_no_condition(failing.judged.repair, links):
            return True
        return not failing.other_reading and evidence.never_holds(failing.formula, failing.is_proved)

    def _bears_weight(self, step: Step) -> bool:
        """It comes before the goal is reached, and its chain has a term in common with the rest of the argument."""
        goal, chain = self._ledger.problem.claim, self._chains[step]
        earlier = [self._chains[each] for each in self._steps if each.order < chain.steps[0].order]
        if any(evidence.states(each, goal) and not each.announced for each in earlier if self._holds(each)):
            return False
        others = [each.formula for each in self._steps if each.formula and each not in chain.steps]
        own = [each.formula for each in chain.steps if each.formula]
        return _is_about_own_letters(step, self._ledger) or evidence.share_a_term(own, [*others, goal])

    def _holds(self, chain: Chain) -> bool:
        return all(self._judged[step].status == "proved" for step in chain.steps)

    # No case saves it

    def _saving_case(self, step: Step, in_words: bool = False) -> str:
        if not self._tries_left:
            return "too many steps fail for the cases of each to be tried"
        self._tries_left -= 1
        claim = self._failing[step].formula
        case = saving_case(self._ledger.problem, claim, self._written_cases(step, claim), in_words, _CASES_SECONDS)
        return f"it may be meant for the case {case}" if case else ""

    def _written_cases(self, step: Step, claim: Term) -> WrittenCases:
        """Each formula that does not always hold may be the case that the step is in, or else the other case."""
        in_force, rivals, letters = [], [], self._ledger.letters
        links = self._chains[step].steps
        ahead = {core_of(each.formula) for each in links[links.index(step) :] if each.formula}
        for other in self._unsettled():
            judged, formula = self._judged[other], other.formula
            is_only_read_so = other.is_guess or (other.worded and other.supposed_from is None)
            if formula is None or is_only_read_so or not letters(formula) <= letters(claim):
                continue
            if core_of(formula) in ahead:  # the step itself, or a later link, perhaps as a lemma that is read again
                continue
            can_fail = judged.status in BAD or judged.doubted is not None
            start = other.order if other.supposed_from is None else other.supposed_from
            if other.kind == "assumption" or (can_fail and start <= step.order):
                in_force.append(formula)
            if can_fail and other not in links:
                rivals.append(formula)
        lines = [each.conclusion for each in self._chains.values() if each.conclusion and self._holds(each)]
        problem = self._ledger.problem
        rivals += evidence.where_they_suffice([*problem.hypotheses, *lines], problem.claim)
        return WrittenCases(tuple(in_force), tuple(dict.fromkeys(rivals)))


def _may_govern(other: Step, step: Step) -> bool:
    """Whether a line that is no case that we can try may put the step under a condition."""
    if other is step or other.supposed_from is None or other.supposed_from > step.order:
        return False
    is_in_reach = bool(other.source) or step.line - other.line <= _REACH_OF_A_STRAY_SIGN
    return (other.is_supposed and is_in_reach) or other.supposed_from == 0
