"""An assignment written out afresh with the files that it names, with or without its answers."""

from __future__ import annotations

import copy
import re
from typing import Any

import tomli_w

from regretproof.grading.assignment import FORMAT, SECRETS, Assignment, lemma_file
from regretproof.language.plain.prooffile import ID


def portable(assignment: Assignment, *, secrets: bool) -> dict[str, bytes]:
    """Each file by its path. A comment could give an answer away, so none is carried over."""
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
    top |= {"handout": list(assignment.handout), "student_copy": assignment.student_copy or not secrets}
    files["assignment.toml"] = tomli_w.dumps(top) + questions
    return {name: text.encode() for name, text in files.items()} | dict(assignment.handout)
