"""A proof is right if every step is proved, the steps reach the goal, and none of them is the whole exercise."""

from __future__ import annotations

import re
from dataclasses import replace

from regretproof.errors import ContradictionError
from regretproof.grading.judges.asking import check_choice
from regretproof.grading.judges.blurs import same
from regretproof.grading.judges.prooffiles import as_proof_text, check_proof_text
from regretproof.grading.judges.work import Fact, Work, displayed
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Proof
from regretproof.logic.points import shown
from regretproof.logic.statement import Statement
from regretproof.logic.terms import conjuncts
from regretproof.prover.derivation import check_derivation, read_derivation

WORDS_PER_STEP = 12  # more prose than this may be an argument in its own right, which only a person can judge


def judge_proof(task: Proof, text: str) -> Outcome:
    work = checked(task, text)
    return work if isinstance(work, Outcome) else replace(_assess(work, task), steps=tuple(work.steps))


def checked(task: Proof, text: str) -> Work | Outcome:
    """An outcome, if the steps cannot even be checked."""
    plain = as_proof_text(text, task)
    return _check_latex(text, task) if plain is None else check_proof_text(plain, task)


def _assess(work: Work, task: Proof) -> Outcome:
    wordy = work.words > WORDS_PER_STEP * (len(work.claims) + 1)
    if _only_restates(work, task):
        # With S for a sum, `2S = S + 1` has the form of `S = 1`, and is the idea of a proof.
        rearranges = len(set(work.claims)) > 1 and any(step.status == "defined" for step in work.steps)
        if wordy or work.argues or rearranges:
            return Outcome(
                "leap", "The only new formula is the goal itself, so a person must judge the argument for it."
            )
        return Outcome("restated", "This states the goal, and gives no step toward it.")
    exercise, facts = work.exercise(task), [fact.formula for fact in work.facts]
    # Where the choice of parameters leaves only arithmetic, the choice was the exercise.
    leap = exercise.leap(facts) if task.review_leaps and not (work.chose and exercise.is_algebra) else None
    if work.failure is None and work.reaches and leap is None:
        return Outcome("correct", "Every step is proved, and the steps reach the goal.")
    reached = tuple(place for place, claim in enumerate(task.milestones) if exercise.gives(facts[:leap], claim))
    if work.failure:
        outcome = work.failure
    elif leap is not None:
        message = f"The step on line {work.facts[leap].line} is true, but it does the whole exercise at once."
        outcome = Outcome("leap", message)
    elif wordy or work.argues or exercise.is_all_but_done(facts):
        outcome = Outcome(
            "undecided", "The steps hold. As formulas they stop short of the goal, but little may be missing."
        )
    else:
        outcome = Outcome("incomplete", "The steps hold, but they do not reach the goal.")
    return replace(outcome, milestones=reached)


def _only_restates(work: Work, task: Proof) -> bool:
    if work.chose or None in work.claims:
        return False
    given = [part for formula in work.given for part in conjuncts(formula)]
    claims = [part for claim in work.claims if claim for part in conjuncts(claim)]
    new = [claim for claim in claims if not any(same(claim, formula) for formula in given)]
    return bool(new) and all(any(same(claim, part) for part in conjuncts(task.goal)) for claim in new)


def _check_latex(text: str, task: Proof) -> Work | Outcome:
    setting = task.setting
    problem = Statement(task.goal, (*setting.given, *task.require))
    derivation = read_derivation(text, problem, setting.ints, parameters=task.choose)
    choices = [step.formula for step in derivation.steps if step.kind == "choice" and step.formula]
    if fault := check_choice(
        setting, {choice.args[0].name: choice.args[1] for choice in choices}, task.using, task.require
    ):
        return fault
    try:
        result = check_derivation(derivation, setting.timeout, dict(setting.lemmas))
    except ContradictionError:
        return Outcome("undecided", "The hypotheses, with what this proof chooses, contradict each other.")
    if not result.steps and all(step.worded for step in derivation.steps):
        return Outcome("unreadable", "No formula with a relation sign was found. Put mathematics between $ signs.")
    work = Work([*problem.hypotheses, *choices], chose=bool(choices), words=_words(text))
    judged = {each.step: each for each in result.steps}
    work.argues = any(step.kind == "assumption" and step not in judged for step in derivation.steps)
    work.claims = [each.formula for each in result.steps if each.step.kind in ("claim", "assumption")]
    for each in result.steps:
        status = "defined" if each.step.kind in ("definition", "choice") and each.status == "proved" else each.status
        work.steps.append(displayed(each.line, status, each.formula, each.message))
    failures = [each for each in result.steps if each.status != "proved"]
    if result.status not in ("proved", "incomplete"):
        work.failure = Outcome("undecided", "The steps hold, but it was not decided whether the goal follows.")
        for first in sorted(failures, key=lambda each: each.status == "unknown")[:1]:
            point, read = shown(first.counterexample), first.formula is not None
            work.failure = Work.fault(first.line, first.status, first.message, point, read)
    work.reaches = result.status == "proved"
    facts = list(result.facts)
    written = sorted(facts, key=lambda fact: (fact[0].line, fact[0].column))
    # A run of equivalences may start from either end.
    if written != facts and work.exercise(task).leap([formula for _, formula in written]) is None:
        facts = written
    work.facts = [Fact(step.line, formula) for step, formula in facts]
    return work


def _words(text: str) -> int:
    """Roughly: formulas are single letters and macros, and neither is counted."""
    body = re.sub(r"(?m)(?<![\\\d])%.*$", "", text.rpartition(r"\begin{document}")[2])
    return len(re.findall(r"(?<![\\{\w])[^\W\d_]{2,}", body))
