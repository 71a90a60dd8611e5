"""A student's `.proof`, or lines in the plain syntax, checked under the question's hypotheses and no others."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from regretproof.errors import InputError
from regretproof.grading.judges.asking import check_choice
from regretproof.grading.judges.equations import split
from regretproof.grading.judges.stepkeys import StepKeys
from regretproof.grading.judges.work import HOLDING, PlacedAssertion, Work, displayed, step_fault
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Proof, Setting
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.entries import first_word, labelled, split_lines
from regretproof.language.plain.parser import parse_claim, parse_formula
from regretproof.language.plain.prooffile import ID, Line, ProofFile, parse_proof
from regretproof.logic.points import shown
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Term, app, conjunction, conjuncts, implies, substitute, subterms, var
from regretproof.prover import derivation as derivations
from regretproof.prover.decide import check_proof, decide
from regretproof.prover.derivation.choices import judge_choices
from regretproof.prover.derivation.orders import decide_order, without_constants
from regretproof.prover.derivation.reaching import lead_to_the_goal
from regretproof.prover.derivation.steps import BAD
from regretproof.prover.kernel.wide.definitions import check_wide_definitions, is_draw
from regretproof.prover.kernel.wide.rules import presumptions
from regretproof.prover.results import StepResult
from regretproof.prover.sizing.arguments import Assertion, assertions
from regretproof.prover.sizing.forms import same_spelling

MAX_STEPS = 100
_HEADING = re.compile(rf"\s*(?:theorem|erratum)\s+{ID}\s*(?::.*)?")
_LEMMA = re.compile(rf"\s*lemma\s+{ID}\s*(?::.*)?")
_DEFINING = re.compile(r"(\s*(?:let|take|define|assume)\s+)([^#]*).*", re.IGNORECASE)
_BY_CASES = re.compile(r"^(\w+ *= *)((?!.* for ).+ if .+ else .+)$")
_COMMA = re.compile(",")
_STEPS = ("have", "show")


def as_proof_text(text: str, task: Proof) -> str | None:
    """The text in the `.proof` language, line for line, if it is in that or in the plain syntax."""
    lines = [line.strip() for line in split_lines(text)]
    written = [line for line in lines if line]
    has_latex = any(re.search(r"[$\\]", line) for line in written if first_word(line) != "note")
    has_steps = any(re.match(r"(have|show)\s", line) for line in written)
    if written and (_HEADING.fullmatch(written[0]) or (has_steps and not has_latex)):
        return text
    if has_latex:
        return None
    known = task.goal.free.union(task.setting.ints, *[given.free for given in task.setting.given])
    steps, declared = [], task.setting.declared
    for line in lines:
        line = _with_cases_bracketed(line)
        step = re.sub(r"^(?:let|take|define) ", "", line, flags=re.IGNORECASE)
        try:
            formula = parse_claim(step, task.setting.ints, declared) if step else TRUE
        except InputError:
            return None
        if step == line and not formula.free <= known:
            return None  # `2^M < NK` parses, but is meant as LaTeX
        known |= formula.free
        steps.append(step and f"{'have' if step == line else 'define'} {step}")
    return "\n".join(steps)


def _with_cases_bracketed(line: str) -> str:
    """A choice may be written `eta = a if F else b`, though the plain syntax wants brackets round its value."""
    if not (found := _DEFINING.fullmatch(line)):
        return line
    parts = [_BY_CASES.sub(r"\1(\2)", part) for part in split(found[2], _COMMA)]
    return f"{found[1]}{', '.join(parts)}" if " else " in line else line


def check_proof_text(text: str, task: Proof) -> Work | Outcome:
    try:
        written = _StudentLines(text, task)
    except InputError as error:
        return Outcome("unreadable", re.sub(r"^:(\d+):", r"Line \1:", str(error)))
    checked = _checked(written, task)
    if isinstance(checked, Work):
        return replace(checked, doubt=written.doubt)
    return checked if checked.needs_review else replace(checked, doubt=written.doubt)


def _checked(written: _StudentLines, task: Proof) -> Work | Outcome:
    if not written.steps and not written.orders:
        return Outcome("unreadable", "The proof has no `have` or `show` line.")
    if (
        len(written.argument)
        + len(written.definitions)
        + len(written.orders)
        + sum(len(each.lines) for each in written.lemmas)
        > MAX_STEPS
    ):
        return Outcome("unreadable", f"A proof may have at most {MAX_STEPS} steps.")
    if fault := check_choice(task.setting, written.choices, task.using, task.require):
        return fault
    problem = _with_choices(task, written.choices)
    if isinstance(problem, Outcome):
        return problem
    problem = replace(problem, definitions=tuple(line.formula for line in written.definitions))
    lines = [Line("assume", formula, 0) for formula in problem.hypotheses] + written.definitions + written.argument
    if problem.wide or any(line.formula.wide for line in lines):
        # The goal alone settles what is presumed to exist and whether the statement is plain. This last line has its
        # terms, and says nothing.
        goal = without_constants(task.goal)
        lines[:0] = [Line("assume", formula, 0) for formula in presumptions(replace(problem, claim=goal))]
        lines.append(Line("show", app("implies", parse_formula("0 = 1"), goal), 0))
    elif lines[-1].kind == "have" and not lines[-1].block:
        lines[-1] = replace(lines[-1], kind="show")
    else:
        lines.append(Line("show", parse_formula("0 = 0"), 0))
    try:
        check_wide_definitions(problem.definitions)
        proof = ProofFile("answer", "answer", "line", ints=written.ints, lines=lines, lemmas=written.lemmas)
        result = check_proof(proof, dict(task.setting.lemmas), task.setting.timeout)
    except InputError as error:
        return Outcome("unreadable", f"The proof was not checked: {error}.")

    work = Work(problem, chosen=tuple(written.choices), orders=[[]])
    work.claims = [line.formula for line in written.steps]
    work.has_words = written.has_notes or bool(written.lemmas) or any(line.hints for line in written.steps)
    work.mentions_base_case = any(_is_about_a_number(line.formula) for line in written.steps)
    stated = (
        tuple(line.formula for line in written.steps),
        task.goal.free.union(*[h.free for h in problem.hypotheses]),
    )
    choices = tuple(app("=", var(name), value) for name, value in written.choices.items())
    keys = StepKeys(task.goal, choices, problem.definitions, *stated)
    is_whole = _add_steps(work, result.steps, written, keys, task.granted)
    if work.failure is None and result.status != "proved" and not (work.granted and is_whole):
        work.failure = Outcome("undecided", result.message)
    _judge_orders(written, work, keys, task)
    work.concludes = work.failure is None and _concludes(work, task)
    return work


def _add_steps(
    work: Work, steps: Sequence[StepResult], written: _StudentLines, keys: StepKeys, granted: Collection[str]
) -> bool:
    """Whether every line was reached, since a check may be cut short."""
    accepted = {line.number for line in written.steps if keys.of_claim(line.formula) in granted}
    for step in steps:
        line, status = step.line, step.verdict.status
        if step.rests_on and accepted.issuperset(step.rests_on):
            status = "proved"
        if status == "proved" and (line.kind == "suppose" or not line.number):
            continue
        # A lemma has hypotheses of its own, so its lines are no steps toward the goal, and earn nothing.
        is_step = line.kind in _STEPS and not step.lemma
        key = keys.of_claim(line.formula) if is_step else ""
        is_defined = line.kind == "define" and status == "proved"
        shown_as = "granted" if key in granted else "defined" if is_defined else status
        work.steps.append(displayed(line.number, shown_as, line.formula, step.verdict.message, key))
        is_own = is_step and (line.number not in written.assumed or key in granted)
        placed = [PlacedAssertion(line.number, part, key) for part in assertions(line.formula) if is_own]
        work.written += placed
        if shown_as in HOLDING:
            work.orders[0] += placed
        else:
            work.failure = work.failure or written.fault(step)
            work.false += placed if status in BAD else []
    reached = {step.line.number for step in steps}
    left = [line for line in written.steps if line.number not in reached]
    work.written += [PlacedAssertion(line.number, part) for line in left for part in assertions(line.formula)]
    return not left


def _judge_orders(written: _StudentLines, work: Work, keys: StepKeys, task: Proof) -> None:
    known = _proved(work)
    for number, claim in written.orders.items():
        work.claims.append(claim)
        if (key := keys.of_claim(claim)) in task.granted:
            work.steps.append(displayed(number, "granted", claim, "", key))
            continue
        verdict = decide_order(claim, work.problem, known, task.setting.timeout, dict(task.setting.lemmas))
        work.steps.append(displayed(number, verdict.status, claim, verdict.message, key))
        if verdict.status != "proved":
            work.failure = work.failure or written.fault(StepResult(Line("have", claim, number), verdict))
        if verdict.status in BAD:
            work.false.append(PlacedAssertion(number, Assertion(claim), key))


def _proved(work: Work) -> list[Term]:
    return [implies(conjunction(line.assertion.assumptions), line.assertion.formula) for line in work.orders[0]]


def _with_choices(task: Proof, values: dict[str, Term]) -> Statement | Outcome:
    """The problem with the student's choices, which are held to the same rule as in LaTeX."""
    problem = Statement(task.goal, (*task.setting.given, *task.require))
    equations = [app("=", var(name, name in task.setting.ints), value) for name, value in values.items()]
    chains = tuple(derivations.Chain((derivations.Step(0, 0, "", each, "choice"),)) for each in equations)
    judged, problem = judge_choices(
        derivations.Derivation(problem, chains), task.setting.timeout, dict(task.setting.lemmas)
    )
    for choice in judged.values():
        if choice.status != "proved":
            finding = "bad-choice" if choice.status in BAD else "undecided"
            return Outcome(finding, f"With {choice.formula}, {choice.message}.", point=shown(choice.counterexample))
    return problem


def _is_about_a_number(formula: Term) -> bool:
    """As a base case is."""
    return not formula.free or any(c.op == "=" for line in assertions(formula) for c in line.assumptions)


def _concludes(work: Work, task: Proof) -> bool:
    timeout, lemmas = task.setting.timeout, dict(task.setting.lemmas)
    if task.goal in work.claims and task.goal.op != "growth":
        return any(line.assertion in assertions(task.goal) for line in work.orders[0])
    if not lead_to_the_goal(work.problem, _proved(work), timeout, chose=bool(work.chosen)):
        return False
    known = [claim for claim in work.claims if claim and claim.op != "growth"]
    return decide(work.problem, timeout, lemmas, known=known).status == "proved"


def _outside_lemmas(lines: list[str]) -> dict[int, str]:
    """The lines by number, but for those from a lemma's heading to its `show`."""
    own = dict(enumerate(lines, 1))
    last_step = max((number for number, line in own.items() if first_word(line) in _STEPS), default=0)
    start = None
    for number, line in enumerate(lines[: last_step - 1], 1):
        if start is None and _LEMMA.fullmatch(line):
            start = number
        elif start and first_word(line) == "show":
            for inside in range(start, number + 1):
                del own[inside]
            start = None
    return own


def _doubt(proof: ProofFile) -> str:
    """Why no deduction from this answer is final."""
    if proof.lemmas:
        return "the steps of its lemmas are not measured"
    if proof.point:
        return "its `point` line plays no part in the mark"
    for keyword, line in proof.swallowed():
        return f"line {line.number} was read as prose, and may be meant as a `{keyword}` line"
    return ""


def _equation(formula: Term) -> tuple[Term, Term, Term]:
    """What stands under the quantifiers, and if that is an equation, the name on its left and its right side."""
    while formula.op in ("forall", "all"):
        formula = formula.body
    left, right = formula.args if formula.op == "=" else (TRUE, TRUE)
    return formula, left.args[0] if left.op == "call" else left, right


def _kinds(*formulas: Term) -> set[tuple[str, bool, bool]]:
    """Each free name, with whether it is random and whether it is a number or a vector."""
    named = [part for formula in formulas for part in subterms(formula) if part.name in formula.free]
    return {(part.name, part.drawn, part.op in ("var", "at", "vec")) for part in named if part.op != "row"}


def _check_kinds(question: list[Term], lines: list[Line]) -> None:
    """The student's assumptions are read as declarations too, and must not change what the question's names are."""
    kinds = _kinds(*question)
    names = {name for name, _, _ in kinds}
    for line in lines:
        if changed := sorted(name for name, _, _ in _kinds(line.formula) - kinds if name in names):
            raise InputError(f":{line.number}: {changed[0]} is declared here as it is not in the question")


class _StudentLines:
    """The student's lines, sorted out. Whatever they assume beyond the question's hypotheses becomes a step.

    A step in a block counts as the implication that it proves, and is measured as if it had been written so.
    """

    def __init__(self, text: str, task: Proof) -> None:
        question = [task.goal, *task.setting.given, *task.require]
        self._names = set(check_names(question))
        lines = [*map(_with_cases_bracketed, split_lines(text))]
        own = _outside_lemmas(lines)
        declared = [line for line in own.values() if first_word(line) == "integers"]
        listed = [name for line in declared for name in line.replace(",", " ").split()[1:]]
        self._barred = sorted(self._names.difference(task.setting.ints).intersection(listed))  # these stay real
        self.ints = {*task.setting.ints, *listed}.difference(self._barred)
        self.orders: dict[int, Term] = {}  # the steps that are orders of growth, by line. No other step uses them
        proof = self._parse(lines, own, task.setting)
        check_names([*question, *self.orders.values(), *(line.formula for line in proof.lines)])
        _check_kinds(question, proof.lines)
        self.has_notes = any(note.strip() for note in proof.notes)
        self.lemmas = proof.lemmas
        self.doubt = _doubt(proof)
        self.choices: dict[str, Term] = {}
        self.definitions: list[Line] = []
        self.argument: list[Line] = []  # the steps and the suppositions
        self.assumed = {number for number, line in own.items() if first_word(line) in ("assume", "cite", "define")}
        given = [part for formula in question[1:] for part in conjuncts(formula)]
        values: dict[str, Term] = {}  # each scalar that the student defines, spelled out
        for line in proof.lines:
            if line.fixed and line.fixed.name in self._names:
                raise InputError(f":{line.number}: the question uses {line.fixed}; give the round another name")
            if line.kind == "define" and is_draw(line.formula):
                raise InputError(f":{line.number}: an answer cannot add a random draw to the question")
            body, subject, value = _equation(line.formula)
            if line.kind == "have":
                subject = value = TRUE
            if line.kind == "suppose":
                self.argument.append(line)
            elif subject.name in task.choose and subject.name not in self.choices and body is line.formula:
                self.choices[subject.name] = substitute(value, values)
            elif subject.name and subject.name not in self._names:
                self.definitions.append(replace(line, kind="define"))
                if subject.op == "var" and subject is body.args[0] and (value.integer or not subject.integer):
                    values[subject.name] = substitute(value, values)
            elif line.number not in self.assumed or not all(
                any(same_spelling(part, formula) for formula in given) for part in conjuncts(line.formula)
            ):
                self.argument.append(replace(line, kind="have"))
        self.steps = [line for line in self.argument if line.kind == "have"]
        self._names |= {_equation(line.formula)[1].name for line in self.definitions}

    def _parse(self, lines: list[str], own: dict[int, str], setting: Setting) -> ProofFile:
        """The heading and the `show` line are optional here, and an assumption may stand anywhere."""
        heading = next((number for number, line in own.items() if _HEADING.fullmatch(line)), None)
        # Prose may follow the heading. No line is indented further than this note, so it hides no keyword.
        empty_note = " " * max(len(line.expandtabs()) for line in lines) + "note"
        body, has_step = list(lines), False
        for number, line in own.items():
            has_step |= first_word(line) in _STEPS
            if number == heading or first_word(line) == "integers":
                body[number - 1] = empty_note
            elif order := self._order(line, setting):
                self.orders[number], body[number - 1] = order, empty_note
            elif has_step:
                body[number - 1] = re.sub(r"^(\s*)(?:show|assume|cite\s[^:]*:)\s", r"\1have ", line)
        # The question's hypotheses stand above the first line, so that they declare its names.
        above = ["theorem student-answer", f"integers {' '.join(self.ints)}"]
        above += [f"assume {' '.join(text.split())}" for text in setting.declaring]
        proof = parse_proof("\n".join([*above, *body, "show 0 = 0"]), "", start=1 - len(above))
        proof.lines = [line for line in proof.lines[:-1] if line.number > 0]
        return proof

    def _order(self, line: str, setting: Setting) -> Term | None:
        if first_word(line) in _STEPS:
            with suppress(InputError):
                text = labelled(line.split("#")[0].strip().removeprefix(first_word(line)).strip())[1]
                claim = parse_claim(text.partition(" by ")[0], self.ints, setting.declared)
                return claim if claim.op == "growth" else None
        return None

    def fault(self, step: StepResult) -> Outcome:
        number, verdict = step.line.number, step.verdict
        fault = step_fault(number, verdict.status, verdict.message, shown(verdict.counterexample))
        if verdict.status == "unknown":
            return fault
        if step.lemma:
            return fault
        if strange := step.line.formula.free - self._names:
            return Outcome(
                "undecided", f"Line {number} fails as read, but {min(strange)} is no symbol of the question."
            )
        if verdict.status == "refuted" and number in self.assumed:
            message = f"Line {number} assumes something that the hypotheses do not imply."
            return replace(fault, finding="added-hypothesis", message=message)
        if verdict.status == "refuted" and self._barred:
            message = f"{fault.message} The question does not make {', '.join(self._barred)} an integer."
            return replace(fault, finding="added-hypothesis", message=message)
        return fault
