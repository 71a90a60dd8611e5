"""What could be wrong with a question, beyond its solution's mark."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from regretproof.errors import InputError
from regretproof.grading.assignment import Assignment
from regretproof.grading.bluffs import bluffs
from regretproof.grading.judges.formula import judge_value
from regretproof.grading.judges.growth import order_asked
from regretproof.grading.judges.proof import checked, step_limit
from regretproof.grading.judges.work import Work
from regretproof.grading.questions import Formula, Learner, Manual, Proof, Setting
from regretproof.grading.scores import Mark
from regretproof.language.plain.prooffile import HIDDEN, parse_proof
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, conjunction, conjuncts
from regretproof.prover.decide import assess, check_proof, decide, lines_reach
from regretproof.prover.derivation.choices import limiting
from regretproof.prover.derivation.orders import in_the_manner_of
from regretproof.prover.numeric.points import describe
from regretproof.prover.sizing.arguments import Argument
from regretproof.prover.vacuity import empty_range
from regretproof.sandbox.libraries import unavailable

_WIDE_BLUFFS = 2  # that are tried on a wide goal, where measuring one takes seconds


def flaws(mark: Mark) -> Iterator[str]:
    """Each names the key to look at. A solution that earns full marks has proved the goal of its question."""
    question, task = mark.question, mark.question.task
    found = []
    if (
        mark.outcome.finding != "correct"
        and not isinstance(task, Manual)
        and not _is_only_brief(mark)
        and not _is_left_open(mark)
    ):
        found.append(("", f"the solution to {question.id} does not earn full marks: {mark.label}"))
    if isinstance(task, Proof | Formula):
        found += _lemmas(task.setting)
    if isinstance(task, Proof):
        found += _proof(task, mark)
    if isinstance(task, Formula):
        found += _formula(task)
    return (str(question.table.error(key, problem)) for key, problem in found)


def missing_libraries(assignment: Assignment, *, trusted: bool) -> Iterator[str]:
    errors = unavailable(assignment.imports, trusted=trusted) if assignment.imports else {}
    return (
        str(assignment.table.error("imports", f"students' code cannot import {name}: {error}"))
        for name, error in errors.items()
    )


def cautions(mark: Mark) -> Iterator[str]:
    """What an instructor should know of a question, though it may be as they want it."""
    task = mark.question.task
    found = _about_proof(task, mark) if isinstance(task, Proof) else _about_code(mark)
    return (str(mark.question.table.error(key, caution)) for key, caution in found)


def _about_code(mark: Mark) -> Iterator[tuple[str, str]]:
    task = mark.question.task
    if isinstance(task, Learner) and "nonconforming" in mark.question.credit and not task.conform:
        yield "credit", "without `conform = true`, a sound variant gets full marks, whatever `nonconforming` says"
    if isinstance(task, Learner) and mark.outcome.finding == "correct" and mark.outcome.doubt:
        yield "", f"code like the solution to {mark.question.id} will wait for review. {mark.outcome.doubt}"


def _is_only_brief(mark: Mark) -> bool:
    """Whether the solution is right, and does real work before a step that is too large to measure."""
    return mark.outcome.finding == "leap" and mark.outcome.share is not None


def _is_left_open(mark: Mark) -> bool:
    """Whether nothing was shown against the solution of a wide question, though not all of it was read or measured."""
    task, outcome = mark.question.task, mark.outcome
    is_wide = isinstance(task, Proof) and Statement(task.goal, task.setting.given).wide
    return is_wide and bool(outcome.steps) and outcome.finding in ("unreadable", "undecided", "leap")


def _about_proof(task: Proof, mark: Mark) -> Iterator[tuple[str, str]]:
    solution = f"the solution to {mark.question.id}"
    if _is_only_brief(mark):
        yield "", f"a step of {solution} is large, so a proof like it will wait for review; add a line to it"
    elif _is_left_open(mark):
        yield "", f"{solution} is not accepted unseen, so a proof like it will wait for review. {mark.outcome.message}"
    problem = Statement(task.goal, (*task.setting.given, *task.require))
    if (
        mark.outcome.finding == "correct"
        and not problem.wide
        and (vacuity := empty_range(problem, task.setting.timeout))
    ):
        yield "given", vacuity.message
    required = conjuncts(conjunction(task.require))
    if limits := [str(limit) for limit in limiting(problem, task.choose) if limit not in required]:
        yield "choose", f"besides `require`, a choice must be shown to meet {'; '.join(limits)}"
    if not task.review_leaps:
        yield "leaps", 'with "accept", a bluff such as the goal asserted in two cases would pass'
        return
    limit, lemmas = step_limit(task), dict(task.setting.lemmas)
    tried = bluffs(task.goal) if task.goal.op != "growth" else iter(())
    for words, lines in islice(tried, _WIDE_BLUFFS if problem.wide else None):
        found = assess(Argument(problem, lines, laws=limit.quoted), limit, (), task.setting.timeout, lemmas)
        if found and found.reaches:
            yield "goal", f"a bluff would pass, since it counts as a small step here: {words}"


def _lemmas(setting: Setting) -> Iterator[tuple[str, str]]:
    texts = dict(setting.lemmas)
    for name, text in texts.items():
        if name.startswith(HIDDEN) or texts.get(HIDDEN + name) == text:  # the library's are certified with it
            continue
        try:
            result = check_proof(parse_proof(text, name), texts)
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
        point = "; ".join(filter(None, [describe(verdict.counterexample or {}), *verdict.instance]))
        yield key, f"{claim} is {'false' if verdict.status == 'refuted' else 'undefined'} at {point}"


def _proof(task: Proof, mark: Mark) -> Iterator[tuple[str, str]]:
    given = (*task.setting.given, *task.require)
    if mark.outcome.finding != "correct" and not _is_only_brief(mark):
        if not task.choose:
            yield from _falsehood("goal", task.goal, given, task.setting)
        return
    work = checked(task, next(iter(mark.work.values())).text) if task.milestones else None
    if not isinstance(work, Work):
        return
    for claim in task.milestones:
        argument = replace(work.argument(work.orders[0]), problem=replace(work.problem, claim=claim))
        reaches = lines_reach(replace(argument, ends_in_words=False), task.setting.timeout)
        if not reaches and (reaches is not None or not argument.problem.wide):
            yield "milestones", f"the solution does not reach {claim}, or the hypotheses give it without a step"


def _formula(task: Formula) -> Iterator[tuple[str, str]]:
    known = task.answer or task.order
    if known:
        yield from _falsehood(
            "answer" if task.answer else "order", app("=", known, known), task.setting.given, task.setting
        )
    if task.answer and task.bounds:
        claim = app(">=" if task.lower else "<=", task.bounds, task.answer)
        if task.growth:
            order = "o" if order_asked(task) == "o" else "Omega" if task.lower else "O"
            claim = in_the_manner_of(task.growth, app("=", task.bounds, app(order, task.answer)))
        yield from _falsehood("answer", claim, task.setting.given, task.setting)
    written = app(order_asked(task), task.answer) if task.answer and task.growth else task.answer
    if written and (outcome := judge_value(task, written)).finding != "correct":
        yield "answer", f"it is not accepted itself: {outcome.message}"
