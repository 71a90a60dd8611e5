"""A student's code, audited in the sandbox."""

from __future__ import annotations

import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from regretproof.auditing import AuditResult, Witness, audit_file
from regretproof.grading.answer import Answer
from regretproof.grading.judges.scoresheet import scoresheet
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Learner
from regretproof.sandbox.source import parse_python

MAX_WITNESS = 30_000  # characters, on a feedback page

# Equal answers share an outcome, so a traceback must not carry any one student's file name.
_FILE = "your-code.py"


def judge_learner(task: Learner, answer: Answer, trusted: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in (_FILE, *dict(answer.helpers))]
        for path, text in zip(paths, (answer.text, *dict(answer.helpers).values()), strict=True):
            path.write_text(text, encoding="utf-8")

        def audit(conform: bool) -> AuditResult:
            return audit_file(
                task.problem, paths[0], conform=conform, seed=task.seed, trusted=trusted, helpers=paths[1:]
            )

        result = audit(task.conform)
        if result.witness and result.witness.fault.kind == "differs":
            # The first difference ends an audit, so whether the guarantee holds is still open.
            plain = audit(conform=False)
            if plain.witness or not plain.complete:
                result = plain
    if result.witness:
        return _failed(result, result.witness, answer.text)
    notes = "\n".join(result.notes)
    if not result.complete:
        return Outcome("undecided", "No fault was found, but the audit could not be finished.", detail=notes)
    return Outcome("correct", f"{_sentence(result.summary)} A search is not a proof.", detail=notes)


def _failed(result: AuditResult, witness: Witness, code: str) -> Outcome:
    fault = witness.fault
    message = " ".join(map(_sentence, filter(None, (fault.message, witness.description))))
    if fault.kind == "load":
        # A missing library, a misnamed class or a failing script may hide a right algorithm.
        # So may tabs among spaces, which look right in the student's editor.
        is_legible = any(parse_python(code.expandtabs(width)) is not None for width in (2, 4, 8))
        has_class = is_legible and re.search(r"(?m)^[ \t]*class ", code)
        return Outcome("unreadable" if has_class else "broken-code", message, detail=fault.traceback)
    finding = {"guarantee": "violation", "differs": "nonconforming"}.get(fault.kind, "broken-code")
    if re.search(r"^(?:ModuleNotFound|Import)Error", fault.traceback, re.MULTILINE):
        finding = "unreadable"
    curve = result.curve if fault.kind == "guarantee" else None
    curves = dict(zip(map(repr, curve.sides), (curve.left, curve.right), strict=False)) if curve else {}
    columns = {name: values for name, values in (witness.moves or {}).items() if isinstance(values, list)}
    text = json.dumps(replace(witness, file=None).to_json())
    sheet = scoresheet(columns, curves) | {"witness": text if len(text) <= MAX_WITNESS else ""}
    return Outcome(finding, message, detail=fault.traceback, game=sheet)


def _sentence(text: str) -> str:
    is_word = re.match(r"[a-z]+ (?!=)", text) and not text.startswith(("predict ", "update "))
    return f"{text[0].upper() if is_word else text[0]}{text[1:].rstrip('.')}."
