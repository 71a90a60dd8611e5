"""A proof earns final full marks if all of it was read and proved, and small steps lead to the goal.

Any other mark is only proposed, but for a confirmed fault in the `.proof` language, which has one reading.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache

from regretproof.grading.judges.asking import ask
from regretproof.grading.judges.latexproofs import check_latex
from regretproof.grading.judges.prooffiles import as_proof_text, check_proof_text
from regretproof.grading.judges.proposals import (
    HALF,
    LITTLE,
    MOST,
    NEARLY_ALL,
    Standing,
    work_of,
)
from regretproof.grading.judges.slips import (
    MAX_SLIPS,
    Changes,
    Fault,
    breaks_a_chain,
    bridging,
    faults_of,
    mending,
    turns_around,
)
from regretproof.grading.judges.work import HOLDING, PlacedAssertion, Work
from regretproof.grading.outcome import REVIEW, Outcome
from regretproof.grading.questions import Proof, Setting
from regretproof.logic.terms import Term, quantifiers
from regretproof.prover import decide
from regretproof.prover.derivation.choices import limiting
from regretproof.prover.derivation.judging import FIRST_TRY
from regretproof.prover.derivation.orders import (
    is_settled_by_the_choice,
    is_the_goal,
    own_bounds,
    without_constants,
)
from regretproof.prover.sizing.arguments import UNMEASURED_WORK, Argument, Assessment, StepLimit, Weighing, separated
from regretproof.prover.sizing.forms import same_spelling
from regretproof.prover.wide.shapes import has_order

_FEW_UNDECIDED = 2  # steps
_READ_BY_MACHINE = "it rests on how the text was read"


def judge_proof(task: Proof, text: str) -> Outcome:
    # More time is spent on an undecided step only if its proof could make the mark final.
    is_hasty = task.review_leaps and not task.milestones and as_proof_text(text, task) is None
    work = checked(task, text, FIRST_TRY) if is_hasty else checked(task, text)
    if is_hasty and task.setting.timeout > FIRST_TRY and isinstance(work, Work) and _may_pass(work, task):
        work = checked(task, text)
    outcome = work if isinstance(work, Outcome) else _with_steps(_marked(work, task), work)
    if outcome.finding in ("correct", *REVIEW) or outcome.doubt:
        return outcome
    if isinstance(work, Work) and work.doubt:
        return replace(outcome, doubt=work.doubt)
    if as_proof_text(text, task) is None:
        share = LITTLE if outcome.finding == "bad-choice" else outcome.share
        return replace(outcome, doubt=_READ_BY_MACHINE, share=share)
    return replace(outcome, share=None)  # an estimate is no ground for a final mark


def checked(task: Proof, text: str, seconds: float = math.inf) -> Work | Outcome:
    """An outcome, if the steps cannot even be checked."""
    plain = as_proof_text(text, task)
    work = (
        check_latex(text, task, min(seconds, task.setting.timeout)) if plain is None else check_proof_text(plain, task)
    )
    if isinstance(work, Work) and task.goal.op == "growth" and not _is_tuned(work, task):
        lines = [line.assertion.formula for line in work.orders[0] if not line.assertion.assumptions]
        work.bounds = own_bounds(work.problem, lines, task.setting.timeout)
    return work


def _may_pass(work: Work, task: Proof) -> bool:
    """Whether all that keeps it from full marks may be that something was not decided."""
    if work.failure is None or work.false or work.gives_up or _unread(work) or _only_restates(work, task):
        return False
    if task.goal.op == "growth":
        return True
    # A large step does no harm if the small ones get there without it, which is known only once they are proved.
    standing, undecided = _standing(work, task, work.written), sum(step.status == "unknown" for step in work.steps)
    return standing.is_whole or (undecided <= _FEW_UNDECIDED and (standing.share() or 0) > LITTLE)


def _is_tuned(work: Work, task: Proof) -> bool:
    return bool(work.chosen) and is_settled_by_the_choice(work.problem, task.setting.timeout)


def _with_steps(outcome: Outcome, work: Work) -> Outcome:
    """So far `waits_on` has only the large steps."""
    failing = [step for step in work.steps if step.status not in HOLDING or step.key in outcome.waits_on]
    keys = [step.key for step in sorted(failing, key=lambda step: (step.line, step.column)) if step.key]
    return replace(outcome, steps=tuple(work.steps), waits_on=tuple(dict.fromkeys(keys)))


@lru_cache(maxsize=64)
def _solution(task: Proof) -> Work | None:
    work = checked(task, task.solution) if task.solution else None
    return work if isinstance(work, Work) else None


def step_limit(task: Proof) -> StepLimit:
    """The question's own limit, raised to the largest step of the instructor's solution."""
    return _step_limit(replace(task, granted=()))


@lru_cache(maxsize=64)
def _step_limit(task: Proof) -> StepLimit:
    work = _solution(task) if task.review_leaps else None
    if work is None or not work.is_measurable:
        return task.limit
    timeout, lemmas = task.setting.timeout, dict(task.setting.lemmas)
    found = StepLimit().allowing(*decide.results_used(work.argument(work.written), timeout, lemmas))
    if work.concludes:
        found = decide.limit_for(work.argument(work.orders[0]), found, timeout, lemmas) or found
    digests = tuple(sorted({*found.digests, *task.limit.digests}))
    return StepLimit(max(found.cost, task.limit.cost) if work.concludes else task.limit.cost, digests, found.quoted)


@lru_cache(maxsize=64)
def _work_in_solution(task: Proof) -> int:
    work = _solution(task)
    return work_of(_weighed(work, task, work.written), _unread(work)) if work else 0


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


def _weighed(work: Work, task: Proof, lines: list[PlacedAssertion]) -> Weighing:
    """Lines that cannot be measured are counted."""
    limit, setting = step_limit(task), task.setting
    argument = replace(work.argument(lines), laws=limit.quoted)
    if not work.is_measurable:
        argument = replace(argument, problem=replace(work.problem, claim=without_constants(task.goal)))
    if (found := _weighing(argument, limit, setting)) is None:
        formulas = {line.assertion.formula for line in lines if not _is_goal(line.assertion.formula, task)}
        return Weighing(UNMEASURED_WORK * len(formulas))
    return found


@lru_cache(maxsize=8)
def _weighing(argument: Argument, limit: StepLimit, setting: Setting) -> Weighing | None:
    """An answer that gets more time is weighed before and after."""
    return decide.weigh(argument, limit, setting.timeout, dict(setting.lemmas))


def _unread(work: Work) -> int:
    return sum(not step.reading for step in work.steps)


def _standing(work: Work, task: Proof, lines: list[PlacedAssertion]) -> Standing:
    found = _weighed(work, task, lines)
    if not task.review_leaps and len(lines) > 1:
        found = replace(found, work=work_of(found), leaps=(), begs=False)
    wanted = _work_in_solution(replace(task, granted=()))
    return Standing(found, _unread(work), wanted, bool(work.gives_up))


def _marked(work: Work, task: Proof) -> Outcome:
    if _only_restates(work, task):
        keys = tuple(line.key for line in work.written if _is_goal(line.assertion.formula, task))
        if work.has_words:
            message = "The only new formula is the goal itself, so a person must judge the argument for it."
            return Outcome("leap", message, waits_on=keys)
        return Outcome("restated", "This states the goal, and gives no step toward it.", waits_on=keys)
    if work.concludes and not task.review_leaps:
        return _accepted(work, task, by_induction=work.needs_induction and work.mentions_base_case)
    if _is_tuned(work, task):
        return _tuned(work, task)
    lines, found = _best_order(work, task) if work.concludes or task.milestones else ([], None)
    if work.concludes and found and found.reaches:
        return _accepted(work, task, found.by_induction)
    if work.failure and work.failure.finding == "bad-choice":
        outcome = work.failure
    elif work.false:
        outcome = _flawed(work, task)
    else:
        outcome = _unconfirmed(work, task, lines[found.leap] if found and found.leap is not None else None)
    if work.chosen and (outcome.share or 0) > HALF and _choice_misses(work, task):
        outcome = replace(outcome, share=HALF)
    return _with_milestones(outcome, task, found) if found else outcome


def _choice_misses(work: Work, task: Proof) -> bool:
    """Whether the goal is false for the values that were chosen."""
    setting = task.setting
    return ask(setting, task.goal, work.problem.hypotheses, work.problem.definitions).status == "refuted"


def _with_milestones(outcome: Outcome, task: Proof, found: Assessment) -> Outcome:
    if found.reaches:
        return replace(outcome, milestones=tuple(range(len(task.milestones))))
    if found.unearned_milestones and not outcome.needs_review:
        outcome = replace(outcome, doubt="a large step gives a milestone")
    is_priced = found.milestones and outcome.share is not None and outcome.share < NEARLY_ALL
    # The instructor has said what this much is worth.
    return replace(outcome, milestones=found.milestones, share=0 if is_priced else outcome.share)


def _tuned(work: Work, task: Proof) -> Outcome:
    """The choice was the exercise, since it leaves only powers and logarithms to compare."""
    if work.failure is None and work.concludes and any(work.claims):
        return _accepted(work, task, by_induction=False)
    if work.failure is None:
        return Outcome("undecided", "The choice gives the order, but the text does not say that it does.", share=MOST)
    faults = faults_of(work)
    if not faults:
        return replace(work.failure, share=1)
    if len(faults) == 1 and (changes := mending(faults[0], work, task.setting)):
        return _slip(work.failure, changes, NEARLY_ALL)
    share = NEARLY_ALL if len(faults) == 1 else MOST
    return _doubted(work.failure, "the choice gives the order without this step", share)


def _accepted(work: Work, task: Proof, by_induction: bool) -> Outcome:
    if work.gives_up:
        message = f"The formulas lead to the goal, but the text says {work.gives_up!r}, so one may be only a wish."
        return Outcome("undecided", message, share=HALF)
    if by_induction and not work.mentions_base_case:
        return Outcome("undecided", "The step of the induction holds, but no base case was found.", share=MOST)
    if work.needs_induction and not by_induction:
        message = "The steps hold if the givens go on for one more round, but no induction was seen."
        return Outcome("undecided", message, share=NEARLY_ALL)
    unchosen = [name for name in task.choose if name not in work.chosen]
    if any(limit.free - set(task.choose) for limit in limiting(work.problem, unchosen)):
        message = f"The steps hold, but they take for granted a value of {unchosen[0]} that meets the hypotheses."
        return Outcome("undecided", message, share=HALF)
    if work.granted:
        return Outcome("correct", "The teaching staff accepted a step. The others are proved, and reach the goal.")
    return Outcome("correct", "Every step is proved, and the steps reach the goal.")


def _doubted(failure: Outcome, doubt: str, share: float | None) -> Outcome:
    return replace(failure, doubt="" if failure.finding in REVIEW else doubt, share=share)


def _slip(failure: Outcome, changes: Changes, share: float) -> Outcome:
    """A step that may have been misread is not called a slip."""
    changed = dict.fromkeys(f"line {new.line} as {new.assertion.formula}" for new in changes.values())
    message = f"{failure.message} The proof is right if one reads {'; '.join(changed)}."
    finding = failure.finding if failure.finding in REVIEW else "slip"
    return _doubted(Outcome(finding, message, point=failure.point), "the repair is a guess", share)


def _is_a_misconception(fault: Fault, work: Work) -> bool:
    """One false inequality among true links. A false equation is more often a slip of the pen."""
    return breaks_a_chain(fault, work.written) and quantifiers(fault[0].assertion.formula)[1].op != "="


def _flawed(work: Work, task: Proof) -> Outcome:
    """A slip stays where it is. An error spreads to later lines, or is a link that the argument cannot do without."""
    assert work.failure is not None
    faults = faults_of(work)
    repairs = [mending(fault, work, task.setting) for fault in faults] if len(faults) <= MAX_SLIPS else [{}]
    changes = {old: new for each in repairs for old, new in each.items()}
    kept = changes or (bridging(faults[0], work, task.setting) if len(faults) == 1 else {})
    lines = [kept.get(line, line) for line in work.written if line in kept or line not in work.false]
    standing = _standing(work, task, lines)
    is_mended = bool(changes) and all(repairs) and (standing.is_whole or not turns_around(changes))
    is_bridged = bool(kept) and not changes
    is_local = (
        is_mended or not faults or (len(faults) == 1 and (is_bridged or not _is_a_misconception(faults[0], work)))
    )
    is_bypassed = standing.weighing.reaches and not standing.weighing.begs
    # A link with a slip in it is work all the same, and so are those of a sound argument that may have been misread.
    links = [line for line in work.false if breaks_a_chain([line], work.written)]
    if is_local:
        standing = replace(standing, unread=standing.unread + bool(links))
    elif is_bypassed:
        standing = replace(standing, unread=standing.unread + len({*links} - {*kept, *work.surely_false}))
    if not (standing.is_whole or ((is_local or is_bypassed) and (standing.share() or 0) > HALF)):
        doubt = "the other steps may be worth more than was measured" if work.problem.wide else ""
        return _doubted(work.failure, doubt, standing.part())
    is_small = len(faults) <= 1 and standing.weighing.reaches and not (is_mended and turns_around(changes))
    share = NEARLY_ALL if is_small and (kept or not work.surely_false) else MOST
    keys = tuple(lines[place].key for place in standing.weighing.leaps)
    if is_mended and standing.weighing.reaches and not turns_around(changes):
        return replace(_slip(work.failure, changes, share), waits_on=keys)
    doubt = "the other steps reach the goal without it" if standing.is_whole else "the other steps do most of the work"
    doubt = "the proof may be right once it is mended" if is_mended else doubt
    return replace(_doubted(work.failure, doubt, share), waits_on=keys)


def _unconfirmed(work: Work, task: Proof, leap: PlacedAssertion | None) -> Outcome:
    """No step fails. `leap` is the first that kept a proved argument from full marks."""
    standing = _standing(work, task, work.written)
    found, share = standing.weighing, standing.share()
    leaps = [work.written[place] for place in found.leaps] or [each for each in (leap,) if each]
    if (found.by_induction and not work.mentions_base_case) or (leaps and share == 1):
        share = share and min(share, MOST if found.leaps or not leaps else HALF)
    outcome = work.failure or _unfinished(work, found, leaps)
    if work.failure is None and share == 1:
        share = NEARLY_ALL
    if outcome.finding not in (*REVIEW, "incomplete") and share:  # a definition or an assumption is at fault
        doubt = "the steps may do without it" if standing.is_whole and outcome.finding != "added-hypothesis" else ""
        outcome, share = replace(outcome, doubt=doubt), min(share, MOST if doubt else HALF)
    if outcome.finding == "unreadable" and share is None and work.written:
        share = 0
    return replace(outcome, share=share, waits_on=tuple(line.key for line in leaps))


def _unfinished(work: Work, found: Weighing, leaps: list[PlacedAssertion]) -> Outcome:
    """Every step holds."""
    if not work.is_measurable:
        message = "The steps hold, but they were not seen to end in an explicit bound of the order asked for."
        return Outcome("undecided", message, also=("incomplete",))
    if leaps and (work.concludes or found.is_near):
        message = f"The step on line {leaps[0].line} is true, but it was not shown to be a small one."
        return Outcome("leap" if work.concludes else "undecided", message)
    if work.concludes:
        return Outcome("leap", "The steps hold, but small steps were not shown to lead to the goal.")
    if found.is_near:
        message = "The steps hold. As formulas they stop short of the goal, but little is missing."
        return Outcome("undecided", message, also=("incomplete",))
    doubt = "the rest may be in the words" if work.has_words else "the steps may be of use in a way that was not seen"
    return Outcome("incomplete", "The steps hold, but they do not reach the goal.", doubt=doubt)


def _is_goal(claim: Term, task: Proof) -> bool:
    if task.goal.op == "growth":
        return has_order(claim) and is_the_goal(claim, task.goal)
    return any(same_spelling(claim, part) for part in separated(task.goal))


def _only_restates(work: Work, task: Proof) -> bool:
    if work.chosen or work.granted or None in work.claims:
        return False
    given = [part for formula in work.problem.hypotheses for part in separated(formula)]
    claims = [part for claim in work.claims if claim for part in separated(claim)]
    new = [claim for claim in claims if not any(same_spelling(claim, formula) for formula in given)]
    return bool(new) and all(_is_goal(claim, task) for claim in new)
