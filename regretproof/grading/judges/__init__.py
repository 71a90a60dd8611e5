"""One judge for each kind of question. Each is imported when first needed, so that code questions load no solver."""

from __future__ import annotations

from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Formula, GameTask, Learner, Manual, Proof, Refutation, Task


def judge(task: Task, answer: Answer, *, trusted: bool = False) -> Outcome:
    """Raises `InputError` only if this machine cannot confine code."""
    if isinstance(task, Manual):
        return Outcome("manual", "The teaching staff mark this question.")
    if isinstance(task, Learner):
        from regretproof.grading.judges.learner import judge_learner

        return judge_learner(task, answer, trusted)
    try:
        return _judge_text(task, answer.text)
    except InputError:  # its message may quote the instructor's answer
        return Outcome("unreadable", "The prover refused this answer as ill-formed or too large.")


def _judge_text(task: Proof | Formula | Refutation | GameTask, text: str) -> Outcome:
    if isinstance(task, Proof):
        from regretproof.grading.judges.proof import judge_proof

        return judge_proof(task, text)
    if isinstance(task, Formula):
        from regretproof.grading.judges.formula import judge_formula

        return judge_formula(task, text)
    if isinstance(task, GameTask):
        from regretproof.grading.judges.games import judge_game

        return judge_game(task, text)
    from regretproof.grading.judges.point import judge_point

    return judge_point(task, text)
