"""Proofread a text that comes with no goal and no givens."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from regretproof.api.checking import file_in
from regretproof.bounds.library import sources
from regretproof.files import read_text
from regretproof.language.latex.open_symbols import as_written
from regretproof.logic.statement import Point
from regretproof.prover.proofreading.lines import LineStatus
from regretproof.prover.proofreading.outline import outline
from regretproof.prover.proofreading.running import JUDGES, JudgedLine, OnProgress, Verdicts, judge_lines
from regretproof.workers import check_timeout


@dataclass(frozen=True)
class ProofreadStep:
    """One relation sign of the text. Lines count from 1."""

    line: int
    column: int
    end_line: int
    status: LineStatus
    source: str  # the LaTeX, after macros
    reading: str  # in the plain syntax. Empty if it is unread
    needs: tuple[str, ...] = ()  # if it follows: the earlier lines that it uses, and the conditions that are supposed
    counterexample: Point | None = None
    repair: str | None = None
    message: str = ""
    judged: JudgedLine | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class ProofreadResult:
    steps: tuple[ProofreadStep, ...]
    text: str
    name: str = "text"

    def __repr__(self) -> str:
        counts = Counter(step.status for step in self.steps)
        suspects = [step for step in self.steps if step.status == "suspect"]
        lines = [f"{self.name}:{step.line}:{step.column}: {step.repair or step.message}" for step in suspects]
        return "\n".join([*lines, ", ".join(f"{count} {status}" for status, count in counts.most_common())])


def proofread(
    text: str | Path,
    timeout: float = 2,
    *,
    kept: Verdicts | None = None,
    progress: OnProgress = lambda done, total: None,
) -> ProofreadResult:
    """Say for each step of a LaTeX or Markdown text what it follows from, and flag those that are very likely wrong.

    `text` is the text itself, or a `Path`. `timeout` is for each step.
    """
    check_timeout(timeout)
    JUDGES.warm_up()
    path = text if isinstance(text, Path) else None
    content = read_text(path) if path else str(text)
    lines = outline(content, partial(file_in, path.parent) if path else None)
    judged = judge_lines(lines, timeout, sources(None), {} if kept is None else kept, progress)
    return ProofreadResult(tuple(map(_step, judged)), content, str(path or "text"))


def _step(judged: JudgedLine) -> ProofreadStep:
    line, verdict, premises = judged
    formula, found, repair = verdict.formula or line.formula, verdict.counterexample, verdict.repair
    needs = [f"line {each.line}: {as_written(each.formula)}" for each in premises]
    return ProofreadStep(
        line.place.line,
        line.place.column,
        line.place.end_line,
        verdict.status,
        line.source,
        as_written(formula) if formula else "",
        (*needs, *map(as_written, verdict.conditions)),
        found.point if found else None,
        f"{repair.change}: {as_written(repair.formula)}" if repair else None,
        verdict.message,
        judged,
    )
