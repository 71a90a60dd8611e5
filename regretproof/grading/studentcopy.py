"""The assignment for a machine that does not have the solution: the students' copy, or the autograder's."""

from __future__ import annotations

from typing import Any

from regretproof.grading.assignment import SECRETS, Assignment, Question
from regretproof.grading.assignmentcopy import written_out
from regretproof.grading.judges.proof import step_limit
from regretproof.grading.marking import with_solutions
from regretproof.grading.questions import Formula, Proof
from regretproof.prover.sizing.arguments import StepLimit


def portable(assignment: Assignment, *, secrets: bool) -> dict[str, bytes]:
    """Each file by its path."""

    def amend(question: Question, table: dict[str, Any]) -> None:
        if isinstance(question.task, Proof) and (limit := step_limit(question.task)) != StepLimit():
            table |= {"step_limit": limit.cost, "large_steps": list(limit.digests)}
        if not secrets:
            _withhold(question, table)

    return written_out(with_solutions(assignment), secrets=secrets, amend=amend)


def _withhold(question: Question, table: dict[str, Any]) -> None:
    for key in {"rubric", *set(SECRETS).difference(table.pop("show", ()))}:
        table.pop(key, None)
    if isinstance(question.task, Formula):  # its default comes from keys that may be gone
        table["using"] = list(question.task.using)
