"""An assignment written out afresh with the files that it names, with or without its answers."""

from __future__ import annotations

import copy
import re
from typing import Any

import tomli_w

from grading.assignment import FORMAT, SECRETS, Assignment, lemma_file
from prover.syntax.prooffile import ID


def portable(assignment: Assignment, *, secrets: bool) -> dict[str, str]:
    """The text of each file by its path. A comment could give an answer away, so none is carried over."""
    top: dict[str, Any] = {"version": FORMAT} | copy.deepcopy(assignment.table.values)
    files = {}
    questions = ""
    for question, table in zip(assignment.questions, top.pop("question"), strict=True):
        names = list(question.table.strings("lemmas"))
        for place, name in enumerate(names):
            if not re.fullmatch(ID, name):
                lemma, text = lemma_file(question.table.path.parent / name)
                names[place] = f"lemmas/{lemma}.proof"
                files[names[place]] = text
                table["lemmas"] = names
        for key in () if secrets else SECRETS:
            table.pop(key, None)
        questions += "\n" + tomli_w.dumps({"question": table}).replace("[question]", "[[question]]", 1)
    top.pop("solution", None)
    top.pop("handout", None)
    if not secrets:
        top |= {"student_copy": True, "handout": [path.name for path in assignment.handout]}
    return {"assignment.toml": tomli_w.dumps(top) + questions} | files


def student_copy(assignment: Assignment) -> dict[str, bytes]:
    files = {name: text.encode() for name, text in portable(assignment, secrets=False).items()}
    for path in assignment.handout:
        if path.name in files or path.resolve().is_relative_to(assignment.solution.resolve()):
            raise assignment.table.error("handout", f"{path.name} is part of the solution, or its name is taken")
        try:
            files[path.name] = path.read_bytes()
        except OSError as error:
            raise assignment.table.error("handout", f"{path}: {error.strerror}") from None
    return files
