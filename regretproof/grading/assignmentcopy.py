"""An assignment written out afresh with the files that it names, so that it can be read in any folder."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Collection
from typing import Any

import tomli_w

from regretproof.grading.assignment import FORMAT, Assignment, Question, lemma_file
from regretproof.grading.questions import Learner
from regretproof.language.plain.prooffile import ID, without_remarks


def written_out(
    assignment: Assignment,
    *,
    secrets: bool,
    amend: Callable[[Question, dict[str, Any]], None] = lambda question, table: None,
) -> dict[str, bytes]:
    """Each file by its path. Only tests keep their comments, which could give an answer away. The solution stays.

    `amend` may change each question's table.
    """
    top: dict[str, Any] = {"version": FORMAT} | copy.deepcopy(assignment.table.values)
    files: dict[str, bytes] = {}
    questions = ""
    for question, table in zip(assignment.questions, top.pop("question"), strict=True):
        names = list(question.table.strings("lemmas"))
        for place, name in enumerate(names):
            if not re.fullmatch(ID, name):
                lemma, text = lemma_file(question.table.path.parent / name)
                names[place] = f"lemmas/{lemma}.proof"
                files[names[place]] = (text if secrets else without_remarks(text)).encode()
                table["lemmas"] = names
        if isinstance(question.task, Learner):
            files |= _tests(question.id, question.task, table, secrets, assignment.handout)
            if question.task.theorem:
                table["problem"] = f"problems/{question.id}/{question.task.problem}"
                files[table["problem"]] = question.task.theorem.encode()
        amend(question, table)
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
