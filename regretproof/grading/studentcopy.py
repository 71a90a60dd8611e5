"""An assignment written out afresh with the files that it names, with or without its answers."""

from __future__ import annotations

import copy
import re
from collections.abc import Collection
from typing import Any

import tomli_w

from regretproof.grading.assignment import FORMAT, SECRETS, Assignment, Question, lemma_file
from regretproof.grading.judges.proof import step_limit
from regretproof.grading.marking import with_solutions
from regretproof.grading.questions import Formula, Learner, Proof
from regretproof.language.plain.prooffile import ID, without_remarks
from regretproof.prover.sizing.arguments import StepLimit


def portable(assignment: Assignment, *, secrets: bool) -> dict[str, bytes]:
    """Each file by its path. Only tests keep their comments, which could give an answer away. The solution stays."""
    top: dict[str, Any] = {"version": FORMAT} | copy.deepcopy(assignment.table.values)
    files: dict[str, bytes] = {}
    questions = ""
    for question, table in zip(with_solutions(assignment).questions, top.pop("question"), strict=True):
        names = list(question.table.strings("lemmas"))
        for place, name in enumerate(names):
            if not re.fullmatch(ID, name):
                lemma, text = lemma_file(question.table.path.parent / name)
                names[place] = f"lemmas/{lemma}.proof"
                files[names[place]] = (text if secrets else without_remarks(text)).encode()
                table["lemmas"] = names
        if isinstance(question.task, Proof) and (limit := step_limit(question.task)) != StepLimit():
            table |= {"step_limit": limit.cost, "large_steps": list(limit.digests)}
        if isinstance(question.task, Learner):
            files |= _tests(question.id, question.task, table, secrets, assignment.handout)
            if question.task.theorem:
                table["problem"] = f"problems/{question.id}/{question.task.problem}"
                files[table["problem"]] = question.task.theorem.encode()
        if not secrets:
            _withhold(question, table)
        questions += "\n" + tomli_w.dumps({"question": table}).replace("[question]", "[[question]]", 1)
    # With the seed, code could be fitted to the very games that will judge it.
    for key in ("solution",) if secrets else ("solution", "seed"):
        top.pop(key, None)
    top |= {"handout": list(assignment.handout), "student_copy": assignment.student_copy or not secrets}
    files["assignment.toml"] = (tomli_w.dumps(top) + questions).encode()
    return files | dict(assignment.handout)


def _tests(
    name: str, task: Learner, table: dict[str, Any], secrets: bool, handout: Collection[str]
) -> dict[str, bytes]:
    """Each file gets a folder, since it may have its own `conftest.py`. Of a hidden one only the points stay."""
    files: dict[str, bytes] = {}
    for place, tests in enumerate(task.tests):
        entry, folder = table["tests"][place], f"tests/{name}-{place + 1}"
        if tests.files and (secrets or tests.shown):
            files |= {
                f"{folder}/{file}": data for file, data in tests.files if file == tests.name or file not in handout
            }
            entry["file"] = f"{folder}/{tests.name}"
        else:
            entry.pop("file", None)
    return files


def _withhold(question: Question, table: dict[str, Any]) -> None:
    for key in set(SECRETS).difference(table.pop("show", ())):
        table.pop(key, None)
    if isinstance(question.task, Formula):  # its default comes from keys that may be gone
        table["using"] = list(question.task.using)
