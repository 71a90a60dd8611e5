"""A student's `.proof`, or lines in the plain syntax, checked under the question's hypotheses and no others."""

from __future__ import annotations

import re
from dataclasses import replace

from grading.judges.asking import check_choice, shown
from grading.judges.leaps import same
from grading.judges.work import Fact, Work, displayed
from grading.outcome import Outcome
from grading.questions import Proof
from prover.decide import check_proof
from prover.errors import InputError
from prover.kernel.definitions import check_definitions
from prover.syntax.declare import check_names
from prover.syntax.parser import parse_formula
from prover.syntax.prooffile import Line, ProofFile, parse_proof
from prover.terms import TRUE, Term, conjuncts, quantifiers, substitute

MAX_STEPS = 100
_HEADING = re.compile(r"^[ \t]*(?:theorem|erratum) +[A-Za-z][\w-]* *(?::.*)?$", re.MULTILINE)
_OFFSET = 2  # the lines put before the student's


def as_proof_text(text: str, task: Proof) -> str | None:
    """The text in the `.proof` language, line for line, if it is in that or in the plain syntax."""
    lines = [line.partition("#")[0].strip() for line in text.split("\n")]
    written = [line for line in lines if line]
    has_latex = any(re.search(r"[$\\]", line) for line in written if not line.startswith("note "))
    if written and (
        _HEADING.match(written[0]) or (not has_latex and any(re.match("(have|show) ", w) for w in written))
    ):
        return "\n".join(lines)
    if has_latex:
        return None
    known = task.goal.free.union(task.setting.ints, *[given.free for given in task.setting.given])
    steps = []
    for line in lines:
        step = re.sub(r"^(?:let|take|define) ", "", line, flags=re.IGNORECASE)
        try:
            formula = parse_formula(step, task.setting.ints) if step else TRUE
        except InputError:
            return None
        if step == line and not formula.free <= known:
            return None  # `2^M < NK` parses, but is meant as LaTeX
        known |= formula.free
        steps.append(step and f"{'have' if step == line else 'define'} {step}")
    return "\n".join(steps)


def check_proof_text(text: str, task: Proof) -> Work | Outcome:
    question = [task.goal, *task.setting.given, *task.require]
    names = check_names(question)
    try:
        written, barred = _parse(text, task, set(names))
        check_names([*question, *(line.formula for line in written.lines)])
    except InputError as error:
        return Outcome("unreadable", _placed(str(error)))
    given = [part for formula in (*task.setting.given, *task.require) for part in conjuncts(formula)]
    values: dict[str, Term] = {}  # the student's scalar definitions and choices, spelled out
    choices, definitions, steps = [], [], []
    for line in written.lines:
        line = replace(line, number=line.number - _OFFSET)
        body = quantifiers(line.formula)[1]
        subject = body.args[0] if body.op == "=" else TRUE
        sets = line.kind in ("define", "assume") and bool(subject.name)
        if sets and subject.name in task.choose and subject.name not in values:
            choices.append(line)
        elif sets and subject.name not in names:
            definitions.append(replace(line, kind="define"))
        elif line.kind in ("have", "show") or not all(any(same(p, g) for g in given) for p in conjuncts(line.formula)):
            steps.append(line)  # an assumption or a citation has to be proved like any step
            continue
        else:
            continue
        if subject.op == "var" and (body.args[1].integer or not subject.integer):
            values[subject.name] = substitute(body.args[1], values)
        elif subject.name in task.choose:
            values[subject.name] = body.args[1]
    if len(steps) + len(definitions) > MAX_STEPS:
        return Outcome("unreadable", f"A proof may have at most {MAX_STEPS} steps.")
    chosen = {name: values[name] for name in task.choose if name in values}
    if fault := check_choice(task.setting, chosen, task.using, task.require):
        return fault
    hypotheses = [
        *task.setting.given,
        *task.require,
        *(line.formula.with_args((line.formula.args[0], chosen[line.formula.args[0].name])) for line in choices),
    ]
    return _check(task, written, hypotheses, definitions, steps, barred, bool(choices))


def _parse(text: str, task: Proof, names: set[str]) -> tuple[ProofFile, list[str]]:
    """The proof, and the question's real names that it wrongly lists as integers, which are read as real."""
    listed = re.findall(r"(?m)^integers (.*)$", text)
    barred = names.difference(task.setting.ints).intersection(" ".join(listed).replace(",", " ").split())
    own = [name for name in " ".join(listed).replace(",", " ").split() if name not in barred]
    body = re.sub(r"(?m)^integers .*$", "note", _HEADING.sub("note", text, count=1))
    # A proof may end at any step, and `assume` may stand anywhere, since here it is only another step.
    body = re.sub(r"(?m)^show ", "have ", body)
    late = body[match.start() :] if (match := re.search(r"(?m)^have ", body)) else ""
    body = body.removesuffix(late) + re.sub(r"(?m)^(?:assume|cite [^:\n]*:) ", "have ", late)
    proof = parse_proof(f"theorem answer\nintegers {' '.join([*task.setting.ints, *own])}\n{body}\nshow 0 = 0", "")
    proof.lines.pop()
    return proof, sorted(barred)


def _placed(message: str) -> str:
    return re.sub(r"^:(\d+): ", lambda place: f"Line {int(place[1]) - _OFFSET}: ", message)


def _check(
    task: Proof,
    written: ProofFile,
    hypotheses: list[Term],
    definitions: list[Line],
    steps: list[Line],
    barred: list[str],
    chose: bool,
) -> Work | Outcome:
    if not steps:
        return Outcome("incomplete", "The proof has no step.")
    lines = [Line("assume", formula, 0) for formula in hypotheses] + definitions
    lines += [replace(line, kind="show" if line is steps[-1] else "have") for line in steps]
    proof = ProofFile("answer", "answer", "line", ints=written.ints, lines=lines)
    try:
        check_definitions(proof.statement.definitions)
        result = check_proof(proof, dict(task.setting.lemmas), task.setting.timeout)
    except InputError as error:
        return Outcome("unreadable", f"The proof was not checked: {error}.")
    work = Work(hypotheses, [line.formula for line in definitions], chose=chose)
    work.claims = [line.formula for line in steps]
    work.argues = any(line.hints for line in steps)
    work.words = sum(len(note.split()) for note in written.notes)
    assumed = {line.number for line in steps if line.kind in ("assume", "cite", "define")}
    for each in result.steps:
        line, verdict = each.line, each.verdict
        if line.number <= 0:
            continue
        is_definition = line.kind == "define" and verdict.status == "proved"
        work.steps.append(
            displayed(line.number, "defined" if is_definition else verdict.status, line.formula, verdict.message)
        )
        if verdict.status != "proved" and work.failure is None:
            work.failure = Work.fault(line.number, verdict.status, verdict.message, shown(verdict.counterexample))
            strange = line.formula.free - check_names([task.goal, *hypotheses, *work.definitions]).keys()
            if verdict.status == "refuted" and line.number in assumed:
                message = f"Line {line.number} assumes something that the hypotheses do not imply."
                work.failure = replace(work.failure, finding="added-hypothesis", message=message)
            elif strange:
                message = f"Line {line.number} fails as read, but {min(strange)} is no symbol of the question."
                work.failure = Outcome("undecided", message)
            elif verdict.status == "refuted" and barred:
                message = f"{work.failure.message} The question does not make {', '.join(barred)} an integer."
                work.failure = replace(work.failure, finding="added-hypothesis", message=message)
        if work.failure is None and line.kind != "define":
            work.facts += [Fact(line.number, part) for part in conjuncts(line.formula)]
    if work.failure is None and result.status != "proved":
        work.failure = Outcome("undecided", result.message)
    work.reaches = work.failure is None and work.exercise(task).is_reached([fact.formula for fact in work.facts])
    return work
