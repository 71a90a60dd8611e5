"""A proof earns final full marks if all of it was read and proved, and small steps lead to the goal.

Any other mark is only proposed, but for a confirmed fault in the `.proof` language, which has one reading.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import islice

from regretproof.grading.judges.latexproofs import check_latex
from regretproof.grading.judges.prooffiles import as_proof_text, check_proof_text
from regretproof.grading.judges.slips import mended
from regretproof.grading.judges.work import PlacedAssertion, Work
from regretproof.grading.outcome import REVIEW, Outcome
from regretproof.grading.questions import Proof
from regretproof.prover import decide
from regretproof.prover.derivation.choices import limiting
from regretproof.prover.derivation.orders import is_settled_by_the_choice, is_the_goal, own_bounds
from regretproof.prover.sizing.arguments import Assessment, StepLimit, separated
from regretproof.prover.sizing.forms import same_spelling

MAX_REPAIRS = 4  # whose steps are measured

# The shares that a fair marker would give, where the question's `credit` and milestones do not say.
NEARLY_ALL = 0.9
MOST = 0.75
HALF = 0.5

_READ_BY_MACHINE = "it rests on how the text was read"


def judge_proof(task: Proof, text: str) -> Outcome:
    work = checked(task, text)
    outcome = work if isinstance(work, Outcome) else replace(_marked(work, task), steps=tuple(work.steps))
    is_deduction = outcome.finding not in ("correct", *REVIEW)
    if is_deduction and not outcome.doubt and isinstance(work, Work) and work.doubt:
        return replace(outcome, doubt=work.doubt)
    if is_deduction and not outcome.doubt and as_proof_text(text, task) is None:
        return replace(outcome, doubt=_READ_BY_MACHINE)
    return outcome


def checked(task: Proof, text: str) -> Work | Outcome:
    """An outcome, if the steps cannot even be checked."""
    plain = as_proof_text(text, task)
    work = check_latex(text, task) if plain is None else check_proof_text(plain, task)
    if isinstance(work, Work) and task.goal.op == "growth":
        lines = [line.assertion.formula for line in work.orders[0] if not line.assertion.assumptions]
        work.bounds = own_bounds(work.problem, lines, task.setting.timeout)
    return work


@lru_cache(maxsize=64)
def step_limit(task: Proof) -> StepLimit:
    """The question's own limit, raised to the largest step of the instructor's solution."""
    work = checked(task, task.solution) if task.solution and task.review_leaps else None
    if not isinstance(work, Work) or not work.concludes or not work.is_measurable:
        return task.limit
    found = decide.limit_for(work.argument(work.orders[0]), task.setting.timeout, dict(task.setting.lemmas))
    if found is None:
        return task.limit
    digests = tuple(sorted({*found.digests, *task.limit.digests}))
    return StepLimit(max(found.cost, task.limit.cost), digests, found.quoted)


def _assessed(work: Work, task: Proof, lines: list[PlacedAssertion]) -> Assessment | None:
    if not work.is_measurable:
        return None
    limit, setting = step_limit(task), task.setting
    argument = replace(work.argument(lines), laws=limit.quoted)
    return decide.assess(argument, limit, task.milestones, setting.timeout, dict(setting.lemmas))


def _best_order(work: Work, task: Proof) -> tuple[list[PlacedAssertion], Assessment | None]:
    for lines in work.orders:
        found = _assessed(work, task, lines)
        if found is None or found.reaches:
            break
    return lines, found


def _marked(work: Work, task: Proof) -> Outcome:
    if _only_restates(work, task):
        if work.has_words:
            message = "The only new formula is the goal itself, so a person must judge the argument for it."
            return Outcome("leap", message)
        return Outcome("restated", "This states the goal, and gives no step toward it.")
    if work.concludes and not task.review_leaps:
        return _accepted(work, task, by_induction=False)
    if work.chosen and is_settled_by_the_choice(work.problem, task.setting.timeout):
        return _tuned(work, task)
    lines, found = _best_order(work, task)
    if found is None:
        return _unmeasured(work, task)
    if work.concludes and found.reaches:
        return _accepted(work, task, found.by_induction)
    if slip := _slip(work, task):
        return slip
    milestones = tuple(range(len(task.milestones))) if found.reaches else found.milestones
    outcome = _failed(work, work.failure, found) if work.failure else _unfinished(work, found, lines)
    if found.milestones and outcome.share is not None:  # the instructor has said what this much is worth
        outcome = replace(outcome, share=0)
    return replace(outcome, milestones=milestones)


def _tuned(work: Work, task: Proof) -> Outcome:
    """The choice was the exercise, since it leaves only powers and logarithms to compare."""
    if work.failure is None and work.concludes and any(work.claims):
        return _accepted(work, task, by_induction=False)
    if work.failure is None:
        return Outcome("undecided", "The choice gives the order, but the text does not say that it does.", share=MOST)
    if work.failure.finding in REVIEW:
        return replace(work.failure, share=1)
    return _slip(work, task) or replace(work.failure, doubt="the choice gives the order without this step", share=MOST)


def _unmeasured(work: Work, task: Proof) -> Outcome:
    if work.failure is not None:
        is_wide = work.problem.wide and work.failure.finding not in REVIEW
        return replace(work.failure, doubt="the worth of the other steps was not measured") if is_wide else work.failure
    if work.is_measurable:
        return Outcome("undecided", "The steps hold, but their size could not be measured.", share=HALF)
    message = "The steps hold, but they were not seen to end in an explicit bound of the order asked for."
    return Outcome("undecided", message, also=("incomplete",))


def _accepted(work: Work, task: Proof, by_induction: bool) -> Outcome:
    if by_induction and not work.mentions_base_case:
        return Outcome("undecided", "The step of the induction holds, but no base case was found.", share=MOST)
    unchosen = [name for name in task.choose if name not in work.chosen]
    if any(limit.free - set(task.choose) for limit in limiting(work.problem, unchosen)):
        message = f"The steps hold, but they take for granted a value of {unchosen[0]} that meets the hypotheses."
        return Outcome("undecided", message, share=HALF)
    return Outcome("correct", "Every step is proved, and the steps reach the goal.")


def _failed(work: Work, failure: Outcome, found: Assessment) -> Outcome:
    if failure.finding in REVIEW:
        share = 1 if found.reaches else HALF if found.has_progress or found.milestones else None
        return replace(failure, share=share)
    if found.reaches:
        return replace(failure, doubt="the other steps reach the goal without it", share=MOST)
    if work.problem.wide:  # only its lowering was measured, in which a sound step may look large
        return replace(failure, doubt="the other steps may be worth more than was measured")
    if found.unearned_milestones:
        return replace(failure, doubt="a large step gives a milestone")
    return failure


def _unfinished(work: Work, found: Assessment, lines: list[PlacedAssertion]) -> Outcome:
    """Every step holds."""
    if found.reaches or found.is_near:
        message = "The steps hold. As formulas they stop short of the goal, but little is missing."
        return Outcome("undecided", message, also=("incomplete",), share=NEARLY_ALL if found.reaches else MOST)
    share = HALF if found.has_progress else None
    if found.leap is not None:
        message = f"The step on line {lines[found.leap].line} is true, but it was not shown to be a small one."
        return Outcome("leap" if work.concludes else "undecided", message, share=share)
    if work.concludes:
        return Outcome("leap", "The steps hold, but small steps were not shown to lead to the goal.", share=share)
    doubt = "the rest may be in the words" if work.has_words else "the steps may be of use in a way that was not seen"
    return Outcome("incomplete", "The steps hold, but they do not reach the goal.", doubt=doubt)


def _slip(work: Work, task: Proof) -> Outcome | None:
    """If the proof is right once its false steps are each changed a little."""
    if not (work.failure and work.is_decided and work.false):
        return None
    written = sorted([*work.false, *work.orders[0]], key=lambda line: line.line)
    for lines in islice(mended(written, work.false, work.problem, task.setting), MAX_REPAIRS):
        # Within a line of the text, the repair may belong before or after the true steps.
        found = _assessed(work, task, [*lines, *lines])
        may_leap = not task.review_leaps and (work.chosen or work.orders[0])
        if found and (found.reaches or (may_leap and found.leap is not None)):
            changed = dict.fromkeys(
                f"line {new.line} as {new.assertion.formula}" for new in lines if new not in written
            )
            message = f"{work.failure.message} The proof is right if one reads {'; '.join(changed)}."
            return Outcome("slip", message, point=work.failure.point, doubt="the repair is a guess", share=NEARLY_ALL)
    return None


def _only_restates(work: Work, task: Proof) -> bool:
    if work.chosen or None in work.claims:
        return False
    if task.goal.op == "growth":
        return bool(work.claims) and all(claim and is_the_goal(claim, task.goal) for claim in work.claims)
    given = [part for formula in work.problem.hypotheses for part in separated(formula)]
    claims = [part for claim in work.claims if claim for part in separated(claim)]
    new = [claim for claim in claims if not any(same_spelling(claim, formula) for formula in given)]
    return bool(new) and all(any(same_spelling(claim, part) for part in separated(task.goal)) for claim in new)
