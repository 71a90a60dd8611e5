"""An assignment written out afresh with the files that it names, with or without its answers."""

from __future__ import annotations

import copy
import re
from typing import Any

import tomli_w

from regretproof.grading.assignment import FORMAT, SECRETS, Assignment, Question, lemma_file
from regretproof.grading.judges.proof import step_limit
from regretproof.grading.marking import with_solutions
from regretproof.grading.questions import Formula, Proof
from regretproof.language.plain.prooffile import ID, without_remarks
from regretproof.prover.sizing.arguments import StepLimit


def portable(assignment: Assignment, *, secrets: bool) -> dict[str, bytes]:
    """Each file by its path. A comment could give an answer away, so none is carried over. Nor is the solution."""
    top: dict[str, Any] = {"version": FORMAT} | copy.deepcopy(assignment.table.values)
    files = {}
    questions = ""
    for question, table in zip(with_solutions(assignment).questions, top.pop("question"), strict=True):
        names = list(question.table.strings("lemmas"))
        for place, name in enumerate(names):
            if not re.fullmatch(ID, name):
                lemma, text = lemma_file(question.table.path.parent / name)
                names[place] = f"lemmas/{lemma}.proof"
                files[names[place]] = text if secrets else without_remarks(text)
                table["lemmas"] = names
        if isinstance(question.task, Proof) and (limit := step_limit(question.task)) != StepLimit():
            table |= {"step_limit": limit.cost, "large_steps": list(limit.digests)}
        if not secrets:
            _withhold(question, table)
        questions += "\n" + tomli_w.dumps({"question": table}).replace("[question]", "[[question]]", 1)
    # With the seed, code could be fitted to the very games that will judge it.
    for key in ("solution",) if secrets else ("solution", "seed"):
        top.pop(key, None)
    top |= {"handout": list(assignment.handout), "student_copy": assignment.student_copy or not secrets}
    files["assignment.toml"] = tomli_w.dumps(top) + questions
    return {name: text.encode() for name, text in files.items()} | dict(assignment.handout)


def _withhold(question: Question, table: dict[str, Any]) -> None:
    for key in set(SECRETS).difference(table.pop("show", ())):
        table.pop(key, None)
    if isinstance(question.task, Formula):  # its default comes from keys that may be gone
        table["using"] = list(question.task.using)
