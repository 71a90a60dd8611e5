"""A student's proof in LaTeX, Markdown or prose, read and checked step by step."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from regretproof.errors import ContradictionError
from regretproof.grading.judges.asking import check_choice
from regretproof.grading.judges.plaintext import with_dollars
from regretproof.grading.judges.proposals import SOME
from regretproof.grading.judges.stepkeys import StepKeys
from regretproof.grading.judges.work import PlacedAssertion, Work, displayed, step_fault
from regretproof.grading.outcome import FeedbackStep, Outcome
from regretproof.grading.questions import Proof
from regretproof.logic.points import shown
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, conjunction, conjuncts, substitute, subterms
from regretproof.prover import derivation as derivations
from regretproof.prover.derivation.choices import written_out
from regretproof.prover.derivation.judging import FIRST_TRY
from regretproof.prover.derivation.orders import explicit_part
from regretproof.prover.derivation.reaching import closes
from regretproof.prover.derivation.steps import BAD, Chain, Derivation, JudgedStep, Step
from regretproof.prover.numeric.points import describe
from regretproof.prover.sizing.arguments import Assertion, assertions, counters
from regretproof.prover.sizing.gauge import inductive_counters
from regretproof.prover.wide.shapes import has_order

_MATHEMATICS = re.compile(r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\\(?:begin|end)\{\w+\*?\}|\\\w+", re.DOTALL)
_COMMENT = re.compile(r"(?<![\\\d])%.*")
_FEW_LETTERS = 24  # "Hence", "so we have" and the like
_INDUCTION = re.compile(r"\binduct|\bbase case", re.IGNORECASE)
_DERIVATIVE = re.compile(r"\b(?:derivative|differentiat|integrat)|\b[fghF]'+\(|\\frac\{(?:d|\\partial)", re.IGNORECASE)
_BASE_CASE = re.compile(r"\bbas(?:e|is)\b|\b[A-Za-z]\s*=\s*[012]\s*(?:\$|\\\)|[,:])", re.IGNORECASE)
_UNABLE = r"(?:could ?n[o'’]t|(?:I|we) can ?n?[o'’]t|(?:not|n['’]t) (?:able|manage) to|unable to|failed to)(?: quite)?"
_GIVING_UP = re.compile(
    rf"\b{_UNABLE} (?:finish|complete|prove|show|figure|work out|get (?:it|this|that|the|rid|any|f[au]rther))\b"
    r"|(?:\bnot|n['’]?t) (?:finish|get to|attempt|have time|(?:see|know|sure) (?:how|where|what))\b|\bI only get\b"
    r"|\bno idea how\b|\br[au]n out of time\b"
    r"|\b(?:got|am|I['’]m|get) stuck\b|\bg[ai]ve up\b(?! (?:a|an|the|only|at)\b)"
    r"|\bas far as (?:I|we) got\b|\bunfinished\b",
    re.IGNORECASE,
)


def check_latex(text: str, task: Proof, seconds: float) -> Work | Outcome:
    """In `seconds` for each step."""
    problem, text = Statement(task.goal, (*task.setting.given, *task.require)), with_dollars(text)
    derivation = derivations.read_derivation(text, problem, task.setting.ints, parameters=task.choose)
    work = _checked(derivation, text, task, seconds)
    if (isinstance(work, Outcome) or work.false) and (revised := _with_last_choices(derivation)):
        other = _checked(revised, text, task, seconds)
        if isinstance(other, Work) and not other.false:
            message = "A parameter is chosen more than once. The steps were checked for its last value."
            return replace(other, concludes=False, failure=other.failure or Outcome("undecided", message))
    return work


def _checked(derivation: Derivation, text: str, task: Proof, seconds: float) -> Work | Outcome:
    setting, problem = task.setting, derivation.problem
    choices = [step.formula for step in derivation.steps if step.kind == "choice" and step.formula]
    values = {choice.args[0].name: choice.args[1] for choice in choices}
    fault = check_choice(setting, values, task.using, task.require)
    is_doubted = any(step.doubt for step in derivation.steps if step.kind == "choice")
    is_partial = any(not value.free.isdisjoint(set(task.choose) - values.keys()) for value in values.values())
    if fault and (is_doubted or is_partial):
        message = f"The choice of parameters may not have been read whole. As read, {fault.message}"
        return Outcome("undecided", message, share=SOME)
    if fault:
        return fault
    is_on_the_horizon = _INDUCTION.search(text) and not any(step.induction for step in derivation.steps)
    further = _givens_one_round_on(derivation) if is_on_the_horizon else ()
    problem = replace(problem, hypotheses=(*problem.hypotheses, *further))
    keys = _keys(derivation, choices, text)
    granted = [step for step, key in keys.items() if key in task.granted]
    is_thrifty = not task.milestones  # a milestone needs its steps proved, whatever else is wrong
    try:
        result = derivations.check_derivation(
            replace(derivation, problem=problem), seconds, dict(setting.lemmas), granted, is_thrifty
        )
    except ContradictionError:
        return Outcome("undecided", "The hypotheses, with what this proof chooses, contradict each other.")
    words = _MATHEMATICS.sub("", _COMMENT.sub("", text).rpartition(r"\begin{document}")[2])
    admission = _GIVING_UP.search(" ".join(words.split()))
    if not result.steps and all(step.worded for step in derivation.steps):
        message = "No formula with a relation sign was found. Put mathematics between $ signs."
        return Outcome("unreadable", message, share=0 if admission else None)

    work = Work(replace(problem, hypotheses=(*problem.hypotheses, *written_out(choices))), chosen=tuple(values))
    remarks = [each for each in result.remarks if each.status != "proved" or each.step in granted]
    work.steps = [_displayed(each, keys.get(each.step, ""), each.step in granted) for each in (*result.steps, *remarks)]
    work.claims = [each.formula for each in result.steps if each.step.kind in ("claim", "assumption")]
    work.claims += [each.formula for each in remarks]
    work.failure = _failure(result)
    work.concludes, work.ends_in_words = result.status == "proved", derivation.ends_in_words
    work.has_words, work.gives_up = sum(map(str.isalpha, words)) > _FEW_LETTERS, admission[0] if admission else ""
    work.mentions_base_case, work.needs_induction = bool(_BASE_CASE.search(text)), bool(further)
    work.mentions_derivative = bool(_DERIVATIVE.search(text))
    _add_lines(work, derivation, result, keys)
    if is_on_the_horizon and task.goal.op != "growth":
        work.orders += _under_unstated_hypotheses(work.orders[0], task.goal)
        if not work.false:
            work.written = next(_under_unstated_hypotheses(work.written, task.goal), work.written)
    return work


def _keys(derivation: Derivation, choices: Iterable[Term], text: str) -> dict[Step, str]:
    """Of the steps that claim something. The student's own names are already written out in them."""
    steps = [step for chain in (*derivation.chains, *derivation.remarks) for step in chain.steps]
    steps = [step for step in steps if step.kind == "claim" or step.formula is None]
    claims = tuple(step.formula for step in steps if step.formula)
    keys, lines = StepKeys(derivation.problem.claim, tuple(choices), (), claims), text.split("\n")
    return {
        step: keys.of_claim(step.formula, step.assumptions)
        if step.formula
        else keys.of_unread(step.source or "".join(lines[step.line - 1 : step.line]))
        for step in steps
    }


def _with_last_choices(derivation: Derivation) -> Derivation | None:
    """Without a first attempt at the choice of a parameter, if a later line gives it another value."""
    chains = derivation.chains
    for first, last in combinations(range(len(chains)), 2):
        attempt, (again, *rest) = chains[first].steps[0], chains[last].steps
        if attempt.kind == "choice" and attempt.formula and _sets(again, attempt.formula):
            between = [chain for chain in chains[first + 1 : last] if chain.steps[0].kind != "claim"]
            choice = Chain((replace(again, kind="choice", doubt="", supposed_from=None), *rest))
            revised = replace(derivation, chains=(*chains[:first], *between, choice, *chains[last + 1 :]))
            return _with_last_choices(revised) or revised
    return None


def _sets(step: Step, choice: Term) -> bool:
    """Whether it gives the parameter of the choice another value."""
    formula, name = step.formula, choice.args[0]
    if formula is None or formula is choice or formula.op != "=" or step.kind != "claim" or step.assumptions:
        return False
    return formula.args[0] is name and name.name not in formula.args[1].free


def _givens_one_round_on(derivation: Derivation) -> tuple[Term, ...]:
    """An induction from n to n + 1 has the givens for n + 1. They matter if its steps read a further entry."""
    problem = derivation.problem
    written = set(subterms(*[step.formula for step in derivation.steps if step.formula]))
    for n in inductive_counters(problem, problem.claim) if problem.claim.op != "growth" else ():
        ends = {part.last for part in written if part.op in ("sum", "prod")}
        if n + 1 in ends or (n + 1 in written and n + 1 not in subterms(*problem.formulas)):
            ranged = [each for each in conjuncts(conjunction(problem.hypotheses)) if each.op == "forall"]
            return tuple(substitute(each, {n.name: n + 1}) for each in ranged if n.name in each.free)
    return ()


def _displayed(judged: JudgedStep, key: str, is_granted: bool) -> FeedbackStep:
    is_defined = judged.step.kind in ("definition", "choice") and judged.status == "proved"
    status = "granted" if is_granted else "defined" if is_defined else judged.status
    only_waits = (
        judged.status == "unknown" and judged.verdict.premises
    )  # for an earlier step, which is the one to decide
    step = displayed(judged.line, status, judged.formula, judged.message, "" if only_waits else key)
    point = (judged.doubted or judged.verdict).counterexample
    repair = judged.repair.change if judged.repair else ""
    return replace(step, column=judged.step.column, counterexample=describe(point) if point else "", repair=repair)


def _unproved(steps: Iterable[JudgedStep]) -> list[JudgedStep]:
    return [each for each in steps if each.status != "proved"]


def _fails(judged: JudgedStep) -> bool:
    """As it was read."""
    return judged.status in BAD or judged.doubted is not None


def _failure(result: derivations.DerivationResult) -> Outcome | None:
    if result.status in ("proved", "incomplete"):
        return None
    failures = _unproved(result.steps)
    if not failures:
        return Outcome("undecided", f"{result.message[:1].upper()}{result.message[1:]}.")
    first = min(failures, key=lambda each: (each.status == "unknown", not _fails(each)))
    if first.step.kind == "choice" and first.status in BAD:
        return Outcome("bad-choice", f"On line {first.line}, {first.message}.", point=shown(first.counterexample))
    return step_fault(first.line, first.status, first.message, shown(first.counterexample), first.formula is not None)


def _add_lines(
    work: Work, derivation: Derivation, result: derivations.DerivationResult, keys: Mapping[Step, str]
) -> None:
    facts: dict[Step, list[Term]] = {}  # a step, and after the last of a chain, the relation between its ends
    for step, formula in result.facts:
        facts.setdefault(step, []).append(formula)

    def true_lines(step: Step) -> list[PlacedAssertion]:
        """A step that holds without its case may still be small only with it, so it is listed both ways."""
        own_keys = [keys.get(step, ""), *[""] * (len(facts[step]) - 1)]
        return [
            line
            for formula, key in zip(facts[step], own_keys, strict=True)
            for cases in (step.assumptions, ())
            for line in _placed(step, formula, cases, key)
        ]

    # A run of equivalences may start from either end.
    for order in dict.fromkeys([tuple(facts), tuple(sorted(facts, key=lambda step: (step.line, step.column)))]):
        work.orders.append(list(dict.fromkeys(line for step in order for line in true_lines(step))))
    judged = {each.step: each for each in result.steps if each.step.kind == "claim" and each.formula}
    forward = [chain for chain in derivation.chains if not chain.backward]
    for chain in [*forward, *[chain for chain in reversed(derivation.chains) if chain.backward]]:
        for step in chain.steps:
            if step in facts:
                work.written += true_lines(step)
            elif step.induction and step.is_guess and step.formula:
                is_closed = closes(step.induction, derivation.problem, FIRST_TRY)
                work.written += _placed(step, step.formula, (), "") if is_closed else []
            elif step in judged and step.formula:
                lines = _placed(step, step.formula, step.assumptions, keys[step])
                work.written += lines if not (chain.announced or has_order(step.formula)) else []
                if _fails(each := judged[step]):
                    work.false += lines
                    if (repair := each.repair or each.doubted_repair) or each.status in BAD:
                        work.repairs[lines[0]] = repair
        ends, last = explicit_part(chain).conclusion, chain.steps[-1]
        is_open = any(step in judged and judged[step].status != "proved" for step in chain.steps)
        if ends and is_open and not chain.announced and not any(_fails(judged[s]) for s in chain.steps if s in judged):
            work.written += _placed(last, ends, last.assumptions, "")
    work.written = list(dict.fromkeys(work.written))


def _under_unstated_hypotheses(lines: list[PlacedAssertion], goal: Term) -> Iterator[list[PlacedAssertion]]:
    """An induction often leaves its hypothesis unsaid: the goal at n if the text goes on to n + 1, or else at n - 1."""
    written = set(subterms(*[line.assertion.formula for line in lines]))
    for n in counters(goal):
        if n + 1 in written or n - 1 in written:
            hypothesis = goal if n + 1 in written else substitute(goal, {n.name: n - 1})
            if not any(hypothesis in line.assertion.assumptions for line in lines):
                cases = (hypothesis,) if n + 1 in written else (hypothesis, app(">=", n, 2))
                yield [line._replace(assertion=Assertion(line.assertion.formula, cases)) for line in lines]


def _placed(step: Step, formula: Term, assumptions: tuple[Term, ...], key: str) -> list[PlacedAssertion]:
    formula = step.induction.at_one_value(formula) if step.induction else formula
    return [PlacedAssertion(step.line, line, key) for line in assertions(formula, assumptions)]
