"""Each step judged under the givens and the steps proved before it, and then the whole."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from regretproof import clock
from regretproof.errors import ContradictionError
from regretproof.logic.printer import is_chain
from regretproof.logic.statement import Verdict
from regretproof.logic.terms import Term, conjunction, conjuncts, core_of, implies
from regretproof.prover.covering import covering
from regretproof.prover.derivation import evidence
from regretproof.prover.derivation.ambiguities import takes_an_average
from regretproof.prover.derivation.choices import judge_choices
from regretproof.prover.derivation.ledger import Ledger
from regretproof.prover.derivation.orders import (
    decide_order,
    explicit_part,
    runs_to_the_goal,
    with_constant_one,
)
from regretproof.prover.derivation.reaching import closes, reaches
from regretproof.prover.derivation.steps import BAD, Chain, Derivation, DerivationResult, JudgedStep, Step, composed
from regretproof.prover.derivation.weighing import FailingStep, weighed
from regretproof.prover.kernel.domain import defined
from regretproof.prover.relevance import MAX_NEAR, nearest
from regretproof.prover.repairs.records import Repair
from regretproof.prover.wide.shapes import has_order

STEPS_IN_ALL = 20  # a whole derivation may take as long as this many undecided steps
LEAST_SECONDS = 60
FIRST_TRY = 2.0  # seconds for each step, before any gets its whole time
_LATER_PASSES = 2  # a line may rest on one after it that needed its whole time
_MAX_UNDECIDED = 2  # steps, after which the whole is unlikely to be proved
_OPENING = 2  # chains
_HURRIED = 0.25  # a search that took this share of its first try may have been cut short
_RECENT_LINKS = 3  # of its own chain, that a step may use
_MAX_COVERED = 40  # lines back
_GRANTED = Verdict("proved", rules=("granted",))
_WORDS = {"refuted": "false", "undefined": "undefined", "unknown": "not decided"}


class _Care(NamedTuple):
    patience: int  # steps that may use up their whole time in vain, before the others are left at their first try
    repairs: int  # false steps for which one is sought
    repair_seconds: float
    least_seconds: float  # for a step, once the whole is unlikely to be proved


_THOROUGH, _THRIFTY = _Care(2, 6, 4.0, math.inf), _Care(1, 2, 1.0, 0.7)


class _LastTry(NamedTuple):
    limit: float  # up to which more time would be of no use
    results: int  # that were known then
    gains: int


def check_derivation(
    derivation: Derivation,
    timeout: float = 10,
    lemmas: Mapping[str, str] | None = None,
    granted: Collection[Step] = (),
    thrifty: bool = False,
) -> DerivationResult:
    """`timeout` is for each step. `lemmas` are the theorems that steps may use, as `decide` takes them.

    A `granted` step is taken to hold on a person's word, as a given is. Its verdict has the rule `granted`.
    If `thrifty`, a step gets its whole time only while the whole derivation may still be proved, and else very little.
    """
    derivation = replace(derivation, chains=tuple(map(explicit_part, derivation.chains)))
    judge = _Judge(derivation, timeout, lemmas or {}, granted, _THRIFTY if thrifty else _THOROUGH)
    first = [chain for chain in derivation.chains if not _is_proved_below(chain, derivation.problem.claim)]
    again = [chain for chain in reversed(derivation.chains) if chain.announced or chain.backward]
    for chain in [*first, *again]:
        judge.chain(chain)
    if not thrifty or judge.may_all_hold():
        judge.take_full_time()
    # A lone statement at the start may be what the text is going to show, in words that we did not know for that.
    opening = [chain for chain in derivation.chains[:_OPENING] if len(chain.steps) == 1 and not chain.announced]
    for _ in range(_LATER_PASSES):
        for chain in [*[chain for chain in first if not chain.announced and chain not in opening], *opening, *again]:
            judge.chain(chain)
        if not judge.may_all_hold():
            break
    judge.remarks(derivation.remarks)
    judge.weigh_failures(derivation)
    return _whole(derivation, judge)


def _is_proved_below(chain: Chain, goal: Term) -> bool:
    return chain.announced and (chain.conclusion is goal or chain.steps[0].induction is not None)


class _Judge:
    def __init__(
        self, derivation: Derivation, timeout: float, lemmas: Mapping[str, str], granted: Collection[Step], care: _Care
    ) -> None:
        self.timeout, self.lemmas = FIRST_TRY if timeout >= 2 * FIRST_TRY else timeout, lemmas
        self._first_try, self._full_time, self._patience = self.timeout, timeout, care.patience
        self._least_time = min(care.least_seconds, self._first_try)
        self._has_unread_steps = any(_is_claimed(step) and step.formula is None for step in derivation.steps)
        self._tried: dict[Step, _LastTry] = {}
        self._gains = 0  # steps that were proved only at a second try, so that others may now follow
        self._repairs_left, self._repair_seconds = care.repairs, min(timeout, care.repair_seconds)
        self._repairs: dict[Step, Repair | None] = {}
        self._failing_steps: dict[Step, FailingStep] = {}  # in doubt, which evidence may yet outweigh
        self._unproved: dict[Term, Step] = {}  # lines that later ones may follow from, each with its undecided step
        self._needed: set[Term] = set()  # those of them without which a later line was not proved
        self._granted = granted
        self.judged, problem = judge_choices(derivation, timeout, lemmas)
        self.ledger = Ledger(problem, lemmas, clock.now() + max(STEPS_IN_ALL * timeout, LEAST_SECONDS))
        self.ends: dict[Chain, Term] = {}  # the proved relation between the two ends of a chain
        self.order_bounds: list[Term] = []  # the plain bounds that were proved for the sake of an order of growth
        self._earlier: list[Term] = []  # what the chains judged so far have proved
        self._is_unsettled = any(choice.status != "proved" for choice in self.judged.values())

    def may_all_hold(self) -> bool:
        """No claim is false or unread, and each that fails as read has a narrower reading."""
        claims = [each for step, each in self.judged.items() if _is_claimed(step)]
        return not self._has_unread_steps and all(
            each.status == "proved"
            or (each.status == "unknown" and each.formula and (not each.doubted or each.step.narrowings))
            for each in claims
        )

    def take_full_time(self) -> None:
        self.timeout = self._full_time

    def chain(self, chain: Chain) -> None:
        """Judge the steps that are not yet decided."""
        links: list[Term] = []
        for step in chain.steps:
            if self._is_worth_a_try(step, chain.announced or chain.backward):
                self._try(step, links[-_RECENT_LINKS:])
            each = self.judged[step]
            repair = each.repair or each.doubted_repair
            meant = repair.formula if repair else each.formula
            if meant and step.kind != "choice" and meant in self.ledger:
                links.append(meant)
            elif meant and _is_undecided(each) and not chain.announced:
                self._unproved.setdefault(meant, step)
        self._earlier += [link for link in links if link not in self._earlier]
        if chain in self.ends or chain.announced:
            return
        if ends := self._ends(chain):
            self.ends[chain] = ends
            self._earlier.append(ends)
        gaps = [step for step in chain.steps if self.judged[step].status != "proved"]
        if chain.conclusion and gaps and all(_is_undecided(self.judged[step]) for step in gaps):
            self._unproved.setdefault(chain.conclusion, gaps[0])

    def _try(self, step: Step, links: list[Term]) -> None:
        if self.timeout == self._first_try and self._is_hopeless():
            self.timeout = self._least_time
        start, is_retried = clock.now(), step in self._tried
        self.judged[step] = each = self._step(step, links)
        if is_retried and each.status == "proved":
            self._gains += 1
            self._needed.clear()
        was_hurried = clock.now() - start > _HURRIED * self.timeout
        self._tried[step] = _LastTry(self.timeout if was_hurried else self._full_time, len(self._earlier), self._gains)
        if was_hurried and self.timeout > self._first_try and each.status == "unknown" and not each.doubted:
            self._patience -= 1
            self.timeout = self.timeout if self._patience else self._least_time

    def _is_hopeless(self) -> bool:
        undecided = sum(_is_undecided(each) and not each.verdict.premises for each in self.judged.values())
        return undecided >= _MAX_UNDECIDED or not self.may_all_hold()

    def _is_worth_a_try(self, step: Step, rests_on_later_steps: bool) -> bool:
        if step not in self.judged:
            return True
        judged = self.judged[step]
        if judged.status != "unknown" or step.kind in ("choice", "assumption") or _is_only_words(step):
            return False
        limit, results, gains = self._tried[step]
        if premises := judged.verdict.premises:  # it waits for them, unless they were proved in another form
            return gains < self._gains or all(map(self._is_settled, premises))
        if judged.doubted:  # only its other readings can still be decided. What has failed is not searched again
            return limit < self.timeout and bool(step.narrowings or (step.fallbacks and step.hedges))
        return limit < self.timeout or gains < self._gains or (rests_on_later_steps and results < len(self._earlier))

    def _is_settled(self, line: Term) -> bool:
        return line in self.ledger or not _is_undecided(self.judged[self._unproved[line]])

    def remarks(self, chains: Iterable[Chain]) -> None:
        """A side remark may use all the steps, and no step may use it."""
        for chain in chains:
            self.judged |= {step: self._step(step, []) for step in chain.steps}

    def weigh_failures(self, derivation: Derivation) -> None:
        chains = [*derivation.chains, *derivation.remarks]
        self.judged = weighed(self.ledger, chains, self.judged, self._failing_steps)

    def _step(self, step: Step, links: list[Term]) -> JudgedStep:
        if step in self._granted:
            if step.formula and not has_order(step.formula):
                self.ledger.enter(claim := implies(self._assumed(step), step.formula))
                return JudgedStep(step, _GRANTED, claim)
            return JudgedStep(step, _GRANTED, step.formula)
        if step.formula is None:
            return JudgedStep(step, Verdict("unknown", message=step.fault), None)
        if step.induction and step.is_guess and not closes(step.induction, self.ledger.problem, self._first_try):
            return JudgedStep(step, Verdict("unknown", message="the lines of the step do not give it"), step.formula)
        if step.equation and step.has_own_letter:
            return self._function(step, step.equation).in_doubt(step.doubt)
        if has_order(step.formula):
            return self._order(step, step.formula, links)
        assumed = self._assumed(step)
        formula, guarded = step.formula, implies(assumed, step.formula)
        share = self.timeout if guarded is formula else self.timeout / 2
        using = [*_likeliest(self._earlier, formula), *links]
        waits = [line for line, source in self._unproved.items() if source.order < step.order]
        unproved = _likeliest([line for line in waits if not self._is_settled(line)], formula)
        verdict = self._decide(formula, share, using, unproved)
        if verdict.status != "proved" and not verdict.premises and guarded is not formula:
            formula, verdict = guarded, self._decide(guarded, share, using, unproved)
        if verdict.status == "unknown" and verdict.premises:
            line = min(self._unproved[each].line for each in verdict.premises)
            return JudgedStep(step, replace(verdict, message=f"it follows once line {line} is proved"), formula)
        for narrower in step.narrowings if verdict.status != "proved" else ():
            narrower = implies(assumed, narrower)
            if (held := self.ledger.decide(narrower, self.timeout / 2, using)).status == "proved":
                return JudgedStep(step, held, narrower)
        judged = JudgedStep(step, verdict, step.equation or formula)
        return self._failing(judged, formula, assumed, using) if verdict.status in BAD else judged

    def _decide(self, claim: Term, timeout: float, using: list[Term], unproved: list[Term]) -> Verdict:
        """A search takes what it is given. So an undecided line is not waited for until one claim has needed it."""
        verdict = self.ledger.decide(claim, timeout, using, unproved)
        if verdict.status != "unknown" or not verdict.premises:
            return verdict
        if self._least_time == self._first_try and self._needed.isdisjoint(verdict.premises):
            alone = self.ledger.decide(claim, min(timeout, self._first_try), using)
            if alone.status != "unknown":
                return alone
            self._needed.update(verdict.premises)
        self._needed.add(claim)
        return verdict

    def _assumed(self, step: Step) -> Term:
        goal = self.ledger.problem.claim
        premises = conjuncts(goal.args[0]) if goal.op == "implies" and step.kind == "claim" else []
        return conjunction(part for part in (*step.assumptions, *premises) if not self._is_known(part))

    def _failing(self, judged: JudgedStep, formula: Term, assumed: Term, using: list[Term]) -> JudgedStep:
        """With its repair. If the text may not be guilty, it is left open until all the steps can be weighed."""
        step = judged.step
        if step.doubt and step.hedges is None:
            return judged.in_doubt(step.doubt)
        doubt, is_proved = self._other_meaning(step, assumed, using)
        if is_proved:
            self._failing_steps.pop(step, None)
            return judged.in_doubt(step.doubt or doubt)
        is_held_back = bool(step.doubt and step.hedges and step.hedges.near)
        if step in self._repairs:
            judged = replace(judged, repair=self._repairs[step])
        elif step.kind == "claim" and not step.worded and self._repairs_left and not is_held_back:
            self._repairs_left -= 1
            repair = evidence.with_its_own_index(formula, self._prover(using))
            self._repairs[step] = repair or self.ledger.repair(formula, self._repair_seconds, using)
            judged = replace(judged, repair=self._repairs[step])
        self._failing_steps[step] = FailingStep(judged, formula, doubt, self._prover(using))
        return judged.in_doubt(step.doubt or doubt)

    def _prover(self, using: list[Term]) -> evidence.IsProved:
        return lambda claim: self.ledger.decide(claim, max(self.timeout / 2, self._first_try), using).status == "proved"

    def _order(self, step: Step, formula: Term, links: list[Term]) -> JudgedStep:
        problem = self.ledger.problem
        known = [each for each in [*nearest(self._earlier, formula), *links] if not self.ledger.letters(each)]
        stated = {side for line in known for side in line.args}
        for bound in with_constant_one(formula, problem.claim):
            if bound.args[0] not in stated and self.ledger.decide(bound, self.timeout / 2, known).status == "proved":
                known.append(bound)
                self.order_bounds.append(bound)
        verdict = decide_order(formula, problem, known, self.timeout, dict(self.lemmas))
        if self._is_unsettled:
            doubt = "it may rest on a choice that did not pass"
        elif step.assumptions or problem.claim.op != "growth" or self.ledger.letters(formula):
            doubt = "the text does not say what its constant may depend on, or from where on it holds"
        else:
            doubt = step.doubt
        return JudgedStep(step, verdict, formula).in_doubt(doubt)

    def _function(self, step: Step, equation: Term) -> JudgedStep:
        """A definition with a free letter is meant where it has a value. There must be such a place."""
        body, problem = equation.args[1], self.ledger.problem
        domain = conjunction(part for part in conjuncts(defined(body)) if self.ledger.letters(part))
        inside = replace(problem, hypotheses=(*problem.hypotheses, *step.assumptions, *conjuncts(domain)))
        try:
            verdict = Ledger(inside, self.lemmas, self.ledger.deadline).decide(Term("=", (body, body)), self.timeout)
        except ContradictionError:
            verdict = Verdict("unknown", message="what it defines has no value anywhere")
        return JudgedStep(step, verdict, equation)

    def _is_known(self, formula: Term) -> bool:
        return formula in self.ledger or all(part in self.ledger for part in conjuncts(formula))

    def _other_meaning(self, step: Step, assumed: Term, using: list[Term]) -> tuple[str, bool]:
        """Why a counterexample may be due to how we filled in what the text leaves open, and whether that is firm."""
        if self._is_unsettled:
            return "it may rest on a choice that did not pass", True
        if assumed.random and step.formula and takes_an_average(step.formula):
            return "it may be meant given the case that is supposed, which says nothing inside an expectation", True
        others = {
            implies(assumed, other): f"it may mean {other}; write out its brackets, ranges, bases and cases"
            for other in step.fallbacks
        }
        if step.formula and step.outside and not self._is_known(step.outside.args[0]):
            elsewhere = implies(step.outside, step.formula)
            others[elsewhere] = f"it may be meant for the other case, as {elsewhere}"
        undecided = ""
        for other, doubt in others.items():
            status = self.ledger.decide(other, self.timeout / 2, using).status
            if status == "proved" or (status not in BAD and step.hedges is None):
                return doubt, status == "proved"
            undecided = undecided or ("" if status in BAD else doubt)
        return undecided, False

    def _ends(self, chain: Chain) -> Term | None:
        """The kernel joins the links too. They need not compose: a <= p[i] <= b says nothing if there is no i."""
        steps = list(takewhile(lambda step: not has_order(step.formula), chain.steps))
        judged = [self.judged[step] for step in steps]
        if chain.conclusion is None or len(judged) < 2 or any(each.status != "proved" for each in judged):
            return None
        guarded = [each.formula for each in judged if each.formula and each.formula is not each.step.formula]
        premises = [part for each in guarded if each.op == "implies" for part in conjuncts(each.args[0])]
        needed = conjunction(dict.fromkeys(premises))
        links = [each.formula for each in judged if each.formula]
        bare = [step.formula for step in steps if step.formula]
        while len(links) > MAX_NEAR and is_chain(Term("and", tuple(bare[:MAX_NEAR]))):
            bare[:MAX_NEAR] = [composed(bare[:MAX_NEAR]) or bare[0]]
            self.ledger.decide(implies(needed, bare[0]), self.timeout, links[:MAX_NEAR])
            links[:MAX_NEAR] = [implies(needed, bare[0])]
        narrowed = [evidence.with_relation(each, core_of(chain.conclusion)) for each in guarded]
        for ends in dict.fromkeys([implies(needed, chain.conclusion), *narrowed]):
            if self.ledger.decide(ends, self.timeout, links).status == "proved":
                return ends
        return None

    def ends_in_the_order(self, chains: Iterable[Chain], conclusions: Sequence[Term]) -> bool:
        """Whether a chain of proved steps ends in the goal's order of growth, and the goal is then proved."""
        goal = self.ledger.problem.claim
        for chain in chains:
            links = [step.formula for step in chain.steps if step.formula and self.judged[step].status == "proved"]
            if len(links) == len(chain.steps) and not chain.announced and runs_to_the_goal(links, goal):
                using = [*nearest(conclusions, goal), *self.order_bounds]
                return self.ledger.decide(goal, self.timeout, using).status == "proved"
        return False

    def facts(self, chain: Chain) -> list[tuple[Step, Term]]:
        if chain.mixed or chain.announced:
            return []
        proved = [self.judged[step] for step in chain.steps if step.kind == "claim" and not has_order(step.formula)]
        facts = [(each.step, each.formula) for each in proved if each.formula and each.status == "proved"]
        return [*facts, (chain.steps[-1], self.ends[chain])] if chain in self.ends else facts


def _likeliest(lines: Sequence[Term], claim: Term) -> list[Term]:
    """The few that bear on the claim. Those that together account for its terms come last, where a search starts."""
    near = nearest(lines, claim)
    cover = covering(claim, {line: line for line in reversed(lines[-_MAX_COVERED:])}, set())
    return [*[line for line in near if line not in cover][len(cover) - MAX_NEAR :], *reversed(cover)]


def _is_claimed(step: Step) -> bool:
    return step.kind != "assumption" and not step.is_guess


def _is_only_words(step: Step) -> bool:
    return step.is_guess and step.induction is None


def _is_undecided(judged: JudgedStep) -> bool:
    """It is a claim that has neither a proof nor a counterexample."""
    is_a_claim = judged.step.kind == "claim" and not _is_only_words(judged.step) and not has_order(judged.formula)
    return is_a_claim and judged.status == "unknown" and judged.formula is not None and not judged.doubted


def _whole(derivation: Derivation, judge: _Judge) -> DerivationResult:
    # "It suffices to show ..." rests on what follows it.
    forward = [chain for chain in derivation.chains if not chain.backward]
    backward = [chain for chain in reversed(derivation.chains) if chain.backward]
    facts = tuple(fact for chain in [*forward, *backward] for fact in judge.facts(chain))
    steps = _listed([judge.judged[step] for step in derivation.steps])
    remarks = _remarks(derivation, judge.judged, steps)
    unproved = [each for each in judge.judged.values() if each.step.kind == "assumption" and each.status != "proved"]
    result = DerivationResult(
        "proved", steps, derivation.problem.claim, facts=facts, remarks=remarks, assumptions=tuple(unproved)
    )
    announced = {step for chain in derivation.chains if chain.announced for step in chain.steps}
    undecided = [each for each in steps if each.status == "unknown"]
    for first in [each for each in steps if each.status in BAD] + [e for e in undecided if e.step not in announced]:
        return _failing_at(first, result)
    for remark in remarks:
        if remark.status != "proved":
            verdict = "cannot be read" if remark.formula is None else f"is {_WORDS[remark.status]}"
            return replace(
                result, status="unknown", message=f"a remark on line {remark.line} {verdict}: {remark.message}"
            )
    conclusions = [formula for _, formula in facts]
    chose = any(step.kind == "choice" for step in derivation.steps)
    reached = judge.ends_in_the_order(derivation.chains, conclusions) or reaches(
        judge.ledger, conclusions, judge.timeout, derivation.ends_in_words, chose=chose
    )
    # What is only announced need not be proved for the derivation to be found wanting.
    if undecided and (reached is not False or any(each.formula is None for each in undecided)):
        return _failing_at(undecided[0], result)
    if reached:
        return result
    if reached is None:
        return replace(result, status="unknown", message="the steps hold, but it was not decided if the goal follows")
    # A true assumption may be the hypothesis of an induction, or it may beg the question.
    supposed = [each.formula for each in steps if each.step.kind == "assumption" and each.formula]
    supposed = [formula for formula in supposed if not has_order(formula)]
    if supposed and reaches(judge.ledger, conclusions + supposed, judge.timeout):
        return replace(result, status="unknown", message="the steps hold, but only what is assumed gives the goal")
    if derivation.has_unread_words:
        return replace(
            result, status="unknown", message="the steps hold, but the words that may finish them are not read"
        )
    return replace(result, status="incomplete", message=_why_missed(derivation, judge.judged))


def _listed(judged: list[JudgedStep]) -> tuple[JudgedStep, ...]:
    """The steps that the result shows and counts."""
    has_fault = any(each.status in BAD and each.step.kind != "assumption" and not each.step.worded for each in judged)

    def is_listed(each: JudgedStep) -> bool:
        holds = each.status == "proved"
        if each.step.worded:  # it must not shift the number of a bad step
            return holds and not has_fault
        return not each.step.in_passing if holds else each.step.kind != "assumption"

    return tuple(filter(is_listed, judged))


def _remarks(
    derivation: Derivation, judged: dict[Step, JudgedStep], listed: Iterable[JudgedStep]
) -> tuple[JudgedStep, ...]:
    """All that is claimed or unread, and is no numbered step. One reading of a sign that holds is enough."""
    numbered = {each.step.order for each in listed}
    by_sign: dict[int, JudgedStep] = {}
    for step in [*derivation.steps, *[step for chain in derivation.remarks for step in chain.steps]]:
        each = judged[step].in_doubt("words may be misread") if step.worded else judged[step]
        is_first_to_hold = step.order not in by_sign or (each.status == "proved" != by_sign[step.order].status)
        if _is_claimed(step) and step.order not in numbered and is_first_to_hold:
            by_sign[step.order] = each
    return tuple(by_sign[order] for order in sorted(by_sign))


def _failing_at(step: JudgedStep, result: DerivationResult) -> DerivationResult:
    message = f"step {result.steps.index(step) + 1}, on line {step.line}, is {_WORDS[step.status]}: {step.message}"
    return replace(result, status=step.status, message=message)


def _why_missed(derivation: Derivation, judged: dict[Step, JudgedStep]) -> str:
    if all(step.worded and judged[step].status != "proved" for step in derivation.steps):
        return "the text has no step: no formula in it has a relation sign"
    message = "the steps hold, but they do not reach the goal"
    if mixed := next((chain for chain in derivation.chains if chain.mixed), None):
        message += f"; the chain on line {mixed.steps[0].line} mixes <= and >=, so it concludes nothing"
    if added := next((s for s in derivation.steps if s.kind == "assumption" and judged[s].status != "proved"), None):
        message += f"; line {added.line} assumes {added.formula}, which is not given"
    return message
