"""Check a derivation as a student types it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from regretproof.bounds.library import sources
from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language.plain.parser import parse_statement
from regretproof.logic.explanations import explained, sentences
from regretproof.logic.printer import plain
from regretproof.logic.statement import Diagnosis, Statement
from regretproof.prover.decide import warm_up, why_it_fails
from regretproof.prover.derivation import DerivationResult, JudgedStep, check_derivation, read_derivation
from regretproof.prover.numeric.points import describe

if TYPE_CHECKING:
    from regretproof.schema.results import CheckRecord

_MARKS = {"proved": "✓", "refuted": "✕", "undefined": "✕", "unknown": "?", "incomplete": "?"}
_MARKS |= {"unread": "?", "assumed": "?"}
_COLOURS = {"✓": "#2e8b57", "✕": "#d64545", "?": "#b8860b"}  # readable on light and dark notebooks


@dataclass(frozen=True, repr=False)
class CheckResult(DerivationResult):
    """A verdict that prints as a list of steps, and is typeset in a notebook."""

    _diagnose: Callable[[], Diagnosis | None] | None = field(default=None, compare=False)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """What hypothesis would mend the first bad step. It is sought on first use, so the verdict need not wait."""
        return self._diagnose() if self._diagnose else None

    def _diagnosis_of(self, step: JudgedStep) -> Diagnosis | None:
        is_first_bad = self.first_bad_step and step is self.steps[self.first_bad_step - 1]
        return self.diagnosis if is_first_bad else step.verdict.diagnosis

    def _notes(self, step: JudgedStep, status: str) -> list[str]:
        if status in ("proved", "assumed"):
            return []
        point, diagnosis = (step.doubted or step.verdict).counterexample, self._diagnosis_of(step)
        message = step.message if status == "unknown" else explained(step.message, diagnosis)
        lines = sentences(message) if diagnosis else [message]
        if step.repair:
            lines.append(f"repair: {step.repair.change}")
        elif step.doubted_repair:
            lines.append(f"if it is a slip: {step.doubted_repair.change}")
        return [f"at {describe(point)}", *lines] if point else lines

    def __bool__(self) -> bool:
        """So that `assert check(...)` passes only on a proof."""
        return self.status == "proved"

    def __repr__(self) -> str:
        lines = []
        for label, status, step in self._rows():
            lines.append(f"{label:>3}  line {step.line:<4} {status:<10} {step.reading or step.step.source}".rstrip())
            lines += [f"{'':26}{note}" for note in self._notes(step, status)]
        return "\n".join([*lines, f"{self.status}: {self.message or self.goal}"])

    def _rows(self) -> list[tuple[str, str, JudgedStep]]:
        """Each step with its number and status. Remarks and assumptions follow, with a dash for a number."""
        rows: list[tuple[str, str, JudgedStep]] = [(str(n), step.status, step) for n, step in enumerate(self.steps, 1)]
        rows += [("-", remark.status if remark.formula else "unread", remark) for remark in self.remarks]
        return rows + [("-", "assumed", assumption) for assumption in self.assumptions]

    def _repr_html_(self) -> str:
        from regretproof.language.latex.typeset import mathml

        rows = []
        for label, status, step in self._rows():
            shown = mathml(step.formula) if step.formula else f"<code>{escape(step.step.source)}</code>"
            notes = "".join(f"<br><small>{escape(note)}</small>" for note in self._notes(step, status))
            cells = (label, step.line, _badge(status), shown + notes)
            rows.append("<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>")
        head = "".join(f'<th style="text-align:left">{name}</th>' for name in ("step", "line", "status", "read as"))
        message = f"<br>{escape(self.message)}" if self.message else ""
        # These classes keep a notebook from typesetting a student's dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{_badge(self.status)} {mathml(self.goal)}{message}</p>'
            f"<table><tr>{head}</tr>{''.join(rows)}</table></div>"
        )

    def record(self, file: str | None = None) -> CheckRecord:
        """What `check --json` prints. `file` is the name that the spans give to the text."""
        from regretproof.schema.parts import VERSION, SourceSpan, diagnosis_record, point_record
        from regretproof.schema.results import AssumptionRecord, CheckRecord, DerivationStepRecord

        def span(step: JudgedStep) -> SourceSpan:
            return SourceSpan(file, step.line, step.step.column, step.step.end_line)

        def step_record(step: JudgedStep) -> DerivationStepRecord:
            return DerivationStepRecord(
                status=step.status,
                message=step.message,
                counterexample=point_record(step.counterexample),
                lemmas=step.verdict.lemmas,
                line=step.line,
                span=span(step),
                kind=step.step.kind,
                reading=step.reading,
                fails_as_read_at=point_record(step.doubted.counterexample if step.doubted else None),
                diagnosis=diagnosis_record(self._diagnosis_of(step)),
                repair=f"{step.repair.change}: {plain(step.repair.formula)}" if step.repair else None,
            )

        return CheckRecord(
            version=VERSION,
            status=self.status,
            message=self.message,
            first_bad_step=self.first_bad_step,
            goal=str(self.goal),
            steps=[step_record(step) for step in self.steps],
            remarks=[step_record(remark) for remark in self.remarks],
            assumptions=[
                AssumptionRecord(each.line, span(each), each.reading or each.step.source) for each in self.assumptions
            ],
        )


def check(
    latex: str,
    goal: str,
    given: Iterable[str] = (),
    ints: Collection[str] = (),
    timeout: float = 10,
    *,
    choose: Collection[str] = (),
    lemmas: Iterable[str] | None = None,
    folder: str | Path | None = None,
) -> CheckResult:
    """Judge each step of a derivation in LaTeX or Markdown, and whether the steps reach `goal`.

    `goal`, `given` and `ints` are in the plain syntax, and `timeout` is for each step. `choose` names the
    parameters that the derivation may fix. `lemmas` names the library theorems that steps may use, by default all.
    The files that `\\input` names are sought in `folder`; without it they are unread.

    >>> check(r"$2^M \\le N$, so $M \\le \\log_2 N$", "M <= log2(N)", ["1 <= N*(1/2)^M"], ["N", "M"]).status
    'proved'
    """
    warm_up()
    given, ints, choose = _listed(given), _names(ints), _names(choose)
    if not all(isinstance(text, str) for text in (latex, goal, *given)):
        raise InputError("the derivation, the goal and each given must be a string")
    problem = parse_statement(goal, given, ints)
    for name in choose:
        if not any(name in term.free for term in (problem.claim, *problem.hypotheses)):
            raise InputError(f"{name} is to be chosen, but neither the goal nor a given mentions it")
    include = None if folder is None else partial(file_in, Path(folder))
    derivation = read_derivation(latex, problem, ints, choose, include)
    offered = sources(None if lemmas is None else _listed(lemmas))
    result = check_derivation(derivation, timeout, offered)
    statement, point = _first_bad_claim(derivation.problem, result), result.counterexample
    diagnose = partial(why_it_fails, statement, point, timeout, offered) if statement and point else None
    return CheckResult(**vars(result), _diagnose=diagnose)


def _first_bad_claim(problem: Statement, result: DerivationResult) -> Statement | None:
    """The first bad step, under the givens and the text's choices, unless it is itself a choice or a definition."""
    bad = result.steps[result.first_bad_step - 1] if result.first_bad_step else None
    if bad is None or bad.formula is None or bad.step.kind != "claim":
        return None
    choices = [each.formula for each in result.steps if each.step.kind == "choice" and each.formula]
    return replace(problem, claim=bad.formula, hypotheses=(*problem.hypotheses, *choices))


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _names(items: Iterable[str]) -> list[str]:
    return " ".join(_listed(items)).replace(",", " ").split()


def file_in(folder: Path, name: str) -> str | None:
    """The text of a file that an \\input names, if it lies within the folder."""
    for path in (folder / f"{name}.tex", folder / name):
        if os.path.isfile(path) and path.resolve().is_relative_to(folder.resolve()):
            return read_text(path)
    return None


def _badge(status: str) -> str:
    mark = _MARKS[status]
    return f'<b style="color:{_COLOURS[mark]};white-space:nowrap">{mark} {status}</b>'
