"""Each step judged under the givens and the steps proved before it, and then the whole."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from prover.decide import decide
from prover.derivation.choices import obligation
from prover.derivation.reaching import reaches
from prover.derivation.steps import Chain, Derivation, DerivationResult, JudgedStep, Step
from prover.errors import ContradictionError, InputError
from prover.statement import Verdict
from prover.syntax.printer import is_chain
from prover.terms import Term, conjunction, implies, subterms

_BAD = ("refuted", "undefined")


def check_derivation(
    derivation: Derivation, timeout: float = 10, lemmas: Mapping[str, str] | None = None
) -> DerivationResult:
    """`timeout` is for each step. `lemmas` are the theorems that steps may use, as `decide` takes them."""
    judge = _Judge(derivation, timeout, lemmas or {})
    judged = judge.choices()
    first = [
        chain for chain in derivation.chains if not (chain.announced and chain.conclusion is derivation.problem.claim)
    ]
    again = [chain for chain in reversed(derivation.chains) if chain.announced or chain.backward]
    for chain in [*first, *again]:
        for step in chain.steps:
            if step not in judged or (judged[step].status == "unknown" and step.kind != "choice"):
                judged[step] = judge.step(step)
    return _whole(derivation, judged, judge)


class _Judge:
    def __init__(self, derivation: Derivation, timeout: float, lemmas: Mapping[str, str]) -> None:
        self.derivation, self.timeout, self.lemmas = derivation, timeout, lemmas
        self.problem = derivation.problem  # gains the choices once they are checked
        self.names = frozenset(derivation.parameters).union(
            *[term.free for term in (self.problem.claim, *self.problem.hypotheses, *self.problem.definitions)]
        )
        self.proved: list[Term] = []
        self.unsettled: set[str] = set()  # parameters whose choice failed its check

    def choices(self) -> dict[Step, JudgedStep]:
        """A choice holds for the whole derivation, so all are checked first."""
        chosen = {step: step.formula for step in self.derivation.steps if step.kind == "choice" and step.formula}
        values = {formula.args[0].name: formula.args[1] for formula in chosen.values()}
        judged = {}
        for step, formula in chosen.items():
            try:
                verdict = decide(obligation(self.problem, values, formula.args[0].name), self.timeout, self.lemmas)
            except ContradictionError:
                raise
            except InputError as error:
                verdict = Verdict("unknown", message=str(error))
            if verdict.status == "refuted":
                verdict = replace(verdict, message=f"this choice breaks a given: {verdict.message}")
            judged[step] = JudgedStep(step, verdict, formula)
        if all(each.status == "proved" for each in judged.values()):
            self.problem = replace(self.problem, hypotheses=(*self.problem.hypotheses, *chosen.values()))
        else:
            self.unsettled = set(values)
        return judged

    def step(self, step: Step) -> JudgedStep:
        if step.formula is None:
            return JudgedStep(step, Verdict("unknown", message=step.fault), None)
        if step.equation and step.doubt:  # it has a free letter, so it is checked where it is used
            return JudgedStep(step, Verdict("proved"), step.equation)
        assumed = conjunction(part for part in step.assumptions if part not in self.proved)
        formula, guarded = step.formula, implies(assumed, step.formula)
        share = self.timeout if guarded is formula else self.timeout / 2
        verdict = self.decide(formula, share)
        if verdict.status != "proved" and guarded is not formula:
            formula, verdict = guarded, self.decide(guarded, share)
        if verdict.status in _BAD:
            verdict = self._confirmed(step, assumed, verdict)
        if verdict.status == "proved" and not step.equation:
            self.proved.append(formula)
        return JudgedStep(step, verdict, step.equation or formula)

    def _confirmed(self, step: Step, assumed: Term, verdict: Verdict) -> Verdict:
        """A counterexample counts only if it cannot be due to how we filled in what the text leaves open."""
        doubt = step.doubt
        if self.unsettled:
            doubt = f"it may rest on the choice of {', '.join(sorted(self.unsettled))}, which did not pass"
        for other in step.fallbacks:
            if not doubt and self.decide(implies(assumed, other), self.timeout / 2).status not in _BAD:
                doubt = f"it may mean {other}; write out its brackets, ranges and bases"
        if doubt:
            return Verdict("unknown", message=f"as read it fails ({verdict.message}), but {doubt}")
        return verdict

    def decide(self, claim: Term, timeout: float) -> Verdict:
        if claim in self.proved:
            return Verdict("proved", rules=("earlier step",))
        # A quoted lemma about x says nothing of a step that has no x.
        letters = self._letters(claim)
        earlier = [fact for fact in dict.fromkeys(self.proved) if self._letters(fact) <= letters]
        return decide(replace(self.problem, claim=claim), timeout, self.lemmas, known=earlier)

    def _letters(self, formula: Term) -> set[Term]:
        """The free variables that the problem lacks."""
        return {part for part in subterms(formula) if part.name in formula.free - self.names}


def _whole(derivation: Derivation, judged: dict[Step, JudgedStep], judge: _Judge) -> DerivationResult:
    goal = derivation.problem.claim
    assumed = [step for step in derivation.steps if step.kind == "assumption" and judged[step].status != "proved"]
    in_passing = [step for step in derivation.steps if step.in_passing and judged[step].status == "proved"]
    steps = tuple(judged[step] for step in derivation.steps if step not in assumed + in_passing)
    conclusions = [fact for chain in derivation.chains for fact in _conclusions(chain, judged, judge)]
    # What is only announced need not be proved for the derivation to be found wanting.
    announced = {step for chain in derivation.chains if chain.announced for step in chain.steps}
    bad = [each for each in steps if each.status in _BAD]
    undecided = [each for each in steps if each.status == "unknown"]
    reached = reaches(judge.problem, conclusions, judge.timeout)
    if reached is False:
        undecided = [each for each in undecided if each.step not in announced]
    for first in (bad or undecided)[:1]:
        message = f"step {steps.index(first) + 1}, on line {first.line}, is {_WORDS[first.status]}: {first.message}"
        return DerivationResult(first.status, steps, goal, message)
    if reached is None:
        return DerivationResult("unknown", steps, goal, "the steps hold, but it was not decided if the goal follows")
    if reached:
        return DerivationResult("proved", steps, goal)
    # A true assumption may be the hypothesis of an induction, or it may beg the question.
    supposed = [each.formula for each in steps if each.step.kind == "assumption" and each.formula]
    if supposed and reaches(judge.problem, conclusions + supposed, judge.timeout):
        return DerivationResult("unknown", steps, goal, "the steps hold, but only what is assumed gives the goal")
    return DerivationResult("incomplete", steps, goal, _why_missed(derivation, assumed))


_WORDS = {"refuted": "false", "undefined": "undefined", "unknown": "not decided"}


def _conclusions(chain: Chain, judged: dict[Step, JudgedStep], judge: _Judge) -> list[Term]:
    if chain.mixed or chain.announced:
        return []
    proved = [judged[step] for step in chain.steps if judged[step].status == "proved"]
    facts = [each.formula for each in proved if each.formula and each.step.kind == "claim"]
    if chain.conclusion and len(proved) == len(chain.steps) > 1:
        needed = [part for each in proved if each.formula is not each.step.formula for part in each.step.assumptions]
        whole = implies(conjunction(needed), chain.conclusion)
        # Under ranges and conditions the links need not compose: a <= p[i] <= b says nothing if there is no i.
        links = conjunction(step.formula for step in chain.steps if step.formula)
        if is_chain(links) or judge.decide(whole, judge.timeout).status == "proved":
            facts.append(whole)
    return facts


def _why_missed(derivation: Derivation, assumed: list[Step]) -> str:
    if not derivation.steps:
        return "the text has no step: no formula in it has a relation sign"
    message = "the steps hold, but they do not reach the goal"
    for chain in [chain for chain in derivation.chains if chain.mixed][:1]:
        message += f"; the chain on line {chain.steps[0].line} mixes <= and >=, so it concludes nothing"
    for step in assumed[:1]:
        message += f"; line {step.line} assumes {step.formula}, which is not given"
    return message
