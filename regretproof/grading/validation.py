"""What could be wrong with a question, beyond its solution's mark."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.errors import InputError
from regretproof.grading.judges.formula import judge_value
from regretproof.grading.judges.proof import checked
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Formula, Proof, Setting
from regretproof.grading.scores import Mark
from regretproof.language.plain.prooffile import HIDDEN, parse_proof
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app
from regretproof.prover.decide import check_proof, decide
from regretproof.prover.numeric.points import describe


def flaws(mark: Mark) -> Iterator[str]:
    """Each names the key to look at. A solution that earns full marks has proved the goal of its question."""
    question, task = mark.question, mark.question.task
    found = []
    if mark.outcome.finding != "correct":
        found.append(("id", f"the solution does not earn full marks: {mark.label}"))
    if isinstance(task, Proof | Formula):
        found += _lemmas(task.setting)
    if isinstance(task, Proof):
        found += _proof(task, mark)
    if isinstance(task, Formula):
        found += _formula(task)
    return (str(question.table.error(key, problem)) for key, problem in found)


def _lemmas(setting: Setting) -> Iterator[tuple[str, str]]:
    for name, text in setting.lemmas:
        if name.startswith(HIDDEN):
            continue
        try:
            result = check_proof(parse_proof(text, name), dict(setting.lemmas))
        except InputError as error:
            yield "lemmas", f"{name}: {error}"
            continue
        if result.status not in ("proved", "conditional"):
            yield "lemmas", f"{name} is not proved: {result.message}"


def _falsehood(key: str, claim: Term, given: tuple[Term, ...], setting: Setting) -> Iterator[tuple[str, str]]:
    try:
        verdict = decide(Statement(claim, given), setting.timeout, dict(setting.lemmas))
    except InputError as error:
        yield "given", str(error)
        return
    if verdict.status in ("refuted", "undefined"):
        point = describe(verdict.counterexample or {})
        yield key, f"{claim} is {'false' if verdict.status == 'refuted' else 'undefined'} at {point}"


def _proof(task: Proof, mark: Mark) -> Iterator[tuple[str, str]]:
    given = (*task.setting.given, *task.require)
    if mark.outcome.finding != "correct":
        if not task.choose:
            yield from _falsehood("goal", task.goal, given, task.setting)
        return
    work = checked(task, next(iter(mark.work.values())).text)
    if isinstance(work, Outcome):
        return
    exercise, facts = work.exercise(task), [fact.formula for fact in work.facts]
    for claim in task.milestones:
        if not exercise.gives(facts, claim):
            yield "milestones", f"the solution does not reach {claim}, or the hypotheses give it without a step"


def _formula(task: Formula) -> Iterator[tuple[str, str]]:
    known = task.answer or task.order
    if known:
        yield from _falsehood(
            "answer" if task.answer else "order", app("=", known, known), task.setting.given, task.setting
        )
    if task.answer and task.bounds:
        claim = app(">=" if task.lower else "<=", task.bounds, task.answer)
        yield from _falsehood("answer", claim, task.setting.given, task.setting)
    if task.answer and (outcome := judge_value(task, task.answer)).finding != "correct":
        yield "answer", f"it is not accepted itself: {outcome.message}"
