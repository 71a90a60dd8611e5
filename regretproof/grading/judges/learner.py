"""A student's code, audited in the sandbox."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from regretproof.auditing import AuditResult, audit_file
from regretproof.auditing.scoresheet import PAGE, Scoresheet
from regretproof.auditing.severity import severity
from regretproof.grading.answer import Answer
from regretproof.grading.judges.pytests import with_tests
from regretproof.grading.outcome import Outcome
from regretproof.grading.problemfiles import problem_of
from regretproof.grading.questions import Learner
from regretproof.sandbox.libraries import ALWAYS
from regretproof.sandbox.setbacks import MISMATCH, WALL
from regretproof.sandbox.source import CLASS, parse_python
from regretproof.schema.codec import encode
from regretproof.schema.witnesses import AuditWitness

MAX_WITNESS = 30_000  # characters, on a feedback page

_FINDINGS = {"guarantee": "violation", "differs": "nonconforming"}  # any other fault is broken code
_SMALL_GAME = 1000  # experts times rounds
_TAB_WIDTHS = (2, 4, 8)


def judge_learner(task: Learner, answer: Answer, trusted: bool) -> Outcome:
    def audit(conform: bool) -> AuditResult:
        return audit_file(
            problem_of(task), answer.bundle(), conform=conform, seed=task.seed, trusted=trusted, imports=task.imports
        )

    result = audit(task.conform)
    if result.witness and result.witness.fault.kind == "differs":
        # The first difference ends an audit, so whether the guarantee holds is still open.
        plain = audit(conform=False)
        result = plain if plain.witness else replace(result, complete=plain.complete)
    outcome = _failed(result, result.witness, answer) if result.witness else _passed(result)
    if result.witness and outcome.finding in ("violation", "broken-code"):
        outcome = _narrowed(outcome, task, answer, result.witness, trusted)
    outcome, libraries = with_tests(outcome, task, answer, trusted)
    return _with_libraries(outcome, task, tuple(sorted({*result.libraries, *libraries})))


def _passed(result: AuditResult) -> Outcome:
    """An error that would be the same on any computer, in a statement that the learner does not need, costs nothing."""
    notes = "\n".join(result.notes)
    doubt = _first_error(result) if any(setback.kind == WALL for setback in result.setbacks) else ""
    if result.other_rule and not doubt:
        doubt = f"It is a known variant, which the question may not allow: {result.other_rule}."
    if not result.complete:
        message = "No fault was found, but the audit was inconclusive."
        return Outcome("undecided", message, detail=notes, doubt=doubt, share=1)
    return Outcome("correct", f"{_sentence(result.summary)} A search is not a proof.", detail=notes, doubt=doubt)


def _failed(result: AuditResult, witness: AuditWitness, answer: Answer) -> Outcome:
    fault, doubt = witness.fault, _doubt_of_fault(result, witness, answer)
    message = " ".join(map(_sentence, filter(None, (fault.message, witness.description))))
    traces = [*(setback.traceback for setback in result.setbacks), fault.traceback]
    detail = "\n".join(dict.fromkeys(filter(None, traces)))
    if result.setbacks and not fault.message.endswith(result.setbacks[0].message):
        message = f"First, {result.setbacks[0].message.rstrip('.')}. {message}"
    is_hindered = any(setback.kind in (WALL, MISMATCH) for setback in result.setbacks)
    if fault.kind == "load":
        # A missing library, a misnamed class or a failing script may hide a right algorithm.
        # So may tabs among spaces, which look right in the student's editor.
        is_legible = any(parse_python(answer.text.expandtabs(width)) is not None for width in _TAB_WIDTHS)
        finding = "unreadable" if is_legible and (CLASS.search(answer.text) or is_hindered) else "broken-code"
        return Outcome(finding, message, detail=detail, doubt=doubt)
    finding = _FINDINGS.get(fault.kind, "broken-code")
    if fault.kind == "error" and is_hindered:
        finding = "unreadable"  # the algorithm never ran as its author saw it run, so no mark is proposed
    text = encode(witness)
    sheet = result.walkthrough.scoresheet.abridged(*PAGE) if result.walkthrough else Scoresheet(()).abridged(*PAGE)
    sheet |= {"witness": text if len(text) <= MAX_WITNESS else ""}
    return Outcome(finding, message, detail=detail, game=sheet, doubt=doubt)


def _narrowed(outcome: Outcome, task: Learner, answer: Answer, witness: AuditWitness, trusted: bool) -> Outcome:
    """Whatever `credit` says, so that a change of it needs no new audit."""
    found = severity(problem_of(task), witness, answer.bundle(), seed=task.seed, imports=task.imports, trusted=trusted)
    if found is None:
        return outcome
    if not found.is_shown:
        return replace(outcome, unsettled=found.name)
    return replace(outcome, narrower=found.name, message=f"{outcome.message} {found.evidence}")


def _doubt_of_fault(result: AuditResult, witness: AuditWitness, answer: Answer) -> str:
    """A breaking game is final only against code that loaded whole, and that the sandbox did not hinder."""
    if result.setbacks:
        return _first_error(result)
    if witness.theorem and result.walkthrough and result.walkthrough.refutes_the_bound:
        return "The theorem's own algorithm breaks the bound in this game too."
    if answer.doubts:
        return f"This may not be the code as its author ran it: {answer.doubts[0]}."
    if witness.fault.kind == "load":
        return "The code did not load, so its algorithm was not tried."
    if witness.fault.kind in ("crash", "exhausted"):
        return "The code's process ended, perhaps at a limit of the sandbox."
    if witness.fault.kind == "hang" and math.prod(witness.sizes.values()) > _SMALL_GAME:
        return "A call ran out of time in a large game, so the code may only be slow."
    if not result.complete:
        return "The audit could not be finished, so the guarantee may be broken too."
    return ""


def _first_error(result: AuditResult) -> str:
    return f"The code did not run whole in the sandbox: {result.setbacks[0].message.rstrip('.')}."


def _with_libraries(outcome: Outcome, task: Learner, libraries: tuple[str, ...]) -> Outcome:
    """An unlisted library goes to review where it is missing. So it does where it is installed, if there is a list."""
    listed = {name.partition(".")[0] for name in task.imports}
    unlisted = ", ".join(name for name in libraries if name not in ALWAYS and name not in listed)
    if not unlisted:
        return outcome
    remark = f"The code imports {unlisted}, which the assignment does not list under `imports`."
    if task.imports:
        return replace(outcome, doubt=outcome.doubt or remark)
    return replace(outcome, message=f"{outcome.message} {remark} A grader without it sends this answer to review.")


def _sentence(text: str) -> str:
    is_word = re.match(r"[a-z]+ (?!=)", text) and not text.startswith(("predict ", "update "))
    return f"{text[0].upper() if is_word else text[0]}{text[1:].rstrip('.')}."
