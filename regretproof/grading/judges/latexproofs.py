"""A student's proof in LaTeX, Markdown or prose, read and checked step by step."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from regretproof.errors import ContradictionError
from regretproof.grading.judges.asking import check_choice
from regretproof.grading.judges.work import PlacedAssertion, Work, displayed, step_fault
from regretproof.grading.outcome import FeedbackStep, Outcome
from regretproof.grading.questions import Proof
from regretproof.logic.points import shown
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, substitute, subterms
from regretproof.prover import derivation as derivations
from regretproof.prover.derivation.orders import has_order
from regretproof.prover.derivation.steps import BAD, JudgedStep
from regretproof.prover.numeric.points import describe
from regretproof.prover.sizing.arguments import Assertion, assertions, counters

_MATHEMATICS = re.compile(r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\\(?:begin|end)\{\w+\*?\}|\\\w+", re.DOTALL)
_FEW_LETTERS = 24  # "Hence", "so we have" and the like
_INDUCTION = re.compile(r"\binduct", re.IGNORECASE)
_DERIVATIVE = re.compile(r"\b(?:derivative|differentiat|integrat)|\b[fghF]'+\(|\\frac\{(?:d|\\partial)", re.IGNORECASE)
_BASE_CASE = re.compile(r"\bbas(?:e|is)\b|\b[A-Za-z]\s*=\s*[012]\s*(?:\$|\\\)|[,:])", re.IGNORECASE)


def check_latex(text: str, task: Proof) -> Work | Outcome:
    setting = task.setting
    problem = Statement(task.goal, (*setting.given, *task.require))
    derivation = derivations.read_derivation(text, problem, setting.ints, parameters=task.choose)
    choices = [step.formula for step in derivation.steps if step.kind == "choice" and step.formula]
    values = {choice.args[0].name: choice.args[1] for choice in choices}
    fault = check_choice(setting, values, task.using, task.require)
    is_doubted = any(step.doubt for step in derivation.steps if step.kind == "choice")
    is_partial = any(not value.free.isdisjoint(set(task.choose) - values.keys()) for value in values.values())
    if fault and (is_doubted or is_partial):
        return Outcome("undecided", f"The choice of parameters may not have been read whole. As read, {fault.message}")
    if fault:
        return fault
    try:
        result = derivations.check_derivation(derivation, setting.timeout, dict(setting.lemmas))
    except ContradictionError:
        return Outcome("undecided", "The hypotheses, with what this proof chooses, contradict each other.")
    if not result.steps and all(step.worded for step in derivation.steps):
        return Outcome("unreadable", "No formula with a relation sign was found. Put mathematics between $ signs.")

    work = Work(replace(problem, hypotheses=(*problem.hypotheses, *choices)), chosen=tuple(values))
    work.claims = [each.formula for each in result.steps if each.step.kind in ("claim", "assumption")]
    for each in result.steps:
        status = "defined" if each.step.kind in ("definition", "choice") and each.status == "proved" else each.status
        work.steps.append(_displayed(each, status))
    work.steps += [_displayed(each, each.status) for each in _unproved(result.remarks)]
    work.claims += [each.formula for each in _unproved(result.remarks)]
    work.failure = _failure(result)
    work.is_decided = all(each.status != "unknown" for each in (*result.steps, *result.remarks))
    work.concludes, work.ends_in_words = result.status == "proved", derivation.ends_in_words
    work.has_words = sum(map(str.isalpha, _MATHEMATICS.sub("", text.rpartition(r"\begin{document}")[2]))) > _FEW_LETTERS
    work.mentions_base_case = bool(_BASE_CASE.search(text))
    work.mentions_derivative = bool(_DERIVATIVE.search(text))
    # A run of equivalences may start from either end.
    as_written = tuple(sorted(result.facts, key=lambda fact: (fact[0].line, fact[0].column)))
    work.orders = [_lines(facts) for facts in dict.fromkeys([result.facts, as_written])]
    if _INDUCTION.search(text) and task.goal.op != "growth":
        work.orders += _under_unstated_hypotheses(work.orders[0], task.goal)
    false = [each.step for each in result.steps if each.status in BAD and not has_order(each.formula)]
    work.is_decided &= len(false) == sum(each.status in BAD for each in result.steps)
    work.false = [line for step in false if step.formula for line in _placed(step, step.formula, step.assumptions)]
    return work


def _displayed(judged: JudgedStep, status: str) -> FeedbackStep:
    step = displayed(judged.line, status, judged.formula, judged.message)
    point = (judged.doubted or judged.verdict).counterexample
    repair = judged.repair.change if judged.repair else ""
    return replace(step, column=judged.step.column, counterexample=describe(point) if point else "", repair=repair)


def _unproved(steps: Iterable[derivations.JudgedStep]) -> list[derivations.JudgedStep]:
    return [each for each in steps if each.status != "proved"]


def _failure(result: derivations.DerivationResult) -> Outcome | None:
    if result.status in ("proved", "incomplete"):
        return None
    failures = _unproved(result.steps)
    if not failures:
        return Outcome("undecided", f"{result.message[:1].upper()}{result.message[1:]}.")
    first = min(failures, key=lambda each: each.status == "unknown")
    if first.step.kind == "choice" and first.status in BAD:
        return Outcome("bad-choice", f"On line {first.line}, {first.message}.", point=shown(first.counterexample))
    return step_fault(first.line, first.status, first.message, shown(first.counterexample), first.formula is not None)


def _lines(facts: Iterable[tuple[derivations.Step, Term]]) -> list[PlacedAssertion]:
    """A step that holds without its case may still be small only with it, so it is listed both ways."""
    placed = [
        line for step, formula in facts for cases in (step.assumptions, ()) for line in _placed(step, formula, cases)
    ]
    return list(dict.fromkeys(placed))


def _under_unstated_hypotheses(lines: list[PlacedAssertion], goal: Term) -> Iterator[list[PlacedAssertion]]:
    """An induction often leaves its hypothesis unsaid: the goal at n if the text goes on to n + 1, or else at n - 1."""
    written = set(subterms(*[line.assertion.formula for line in lines]))
    for n in counters(goal):
        if n + 1 in written or n - 1 in written:
            hypothesis = goal if n + 1 in written else substitute(goal, {n.name: n - 1})
            if not any(hypothesis in line.assertion.assumptions for line in lines):
                cases = (hypothesis,) if n + 1 in written else (hypothesis, app(">=", n, 2))
                yield [PlacedAssertion(number, Assertion(line.formula, cases)) for number, line in lines]


def _placed(step: derivations.Step, formula: Term, assumptions: tuple[Term, ...]) -> list[PlacedAssertion]:
    return [PlacedAssertion(step.line, line) for line in assertions(formula, assumptions)]
