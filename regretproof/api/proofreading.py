"""Proofread a text that comes with no goal and no givens."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, get_args

from regretproof.api.manuscripts import Manuscript, read_manuscript
from regretproof.bounds.library import sources
from regretproof.errors import InputError
from regretproof.language.latex.open_symbols import as_written
from regretproof.logic.statement import Point
from regretproof.prover.numeric.points import describe
from regretproof.prover.proofreading.lines import LineStatus
from regretproof.prover.proofreading.outline import outline
from regretproof.prover.proofreading.running import JUDGES, JudgedLine, OnProgress, Verdicts, judge_lines
from regretproof.workers import check_timeout

if TYPE_CHECKING:
    from regretproof.reports.annotated.view import AnnotatedText
    from regretproof.schema.results import ProofreadRecord


@dataclass(frozen=True)
class ProofreadStep:
    """One relation sign of the text. Lines and columns count from 1."""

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
    instance: tuple[str, ...] = ()  # in words, the functions, sets and outcomes that go with the counterexample
    file: str | None = None  # in which it stands; None in a text that was given as a string
    cell: int | None = None  # of a notebook, whose lines count through its cells of text
    judged: JudgedLine | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        """One line, in the form that editors follow."""
        repair = self.judged.verdict.repair if self.judged else None
        notes = [f"cell {self.cell}" if self.cell else "", repair.change if repair else "", self.reading or self.source]
        if self.counterexample:
            notes.append(f"at {describe(self.counterexample)}")
        notes.append(re.sub(r"^line \d+(, column \d+)?: ", "", self.message))
        if self.needs and self.status == "follows":
            notes.append(f"from {'; '.join(self.needs)}")
        said = " ".join(" | ".join(filter(None, notes)).split())
        line = f"{self.file or 'text'}:{self.line}:{self.column}: {self.status}: {said}"
        return "".join(filter(str.isprintable, line))


@dataclass(frozen=True, repr=False)
class ProofreadResult:
    """The steps in the order of the text. It prints as its suspect steps, and is typeset in a notebook."""

    steps: tuple[ProofreadStep, ...]
    manuscript: Manuscript

    @property
    def suspects(self) -> tuple[ProofreadStep, ...]:
        return tuple(step for step in self.steps if step.status == "suspect")

    @property
    def counts(self) -> dict[LineStatus, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in get_args(LineStatus)}

    @property
    def summary(self) -> str:
        if not self.steps:
            return "no steps: the text has no formula with a relation sign such as = or <"
        counts = [f"{count} {status}" for status, count in self.counts.items() if count or status == "suspect"]
        return f"{len(self.steps)} {'step' if len(self.steps) == 1 else 'steps'}: {', '.join(counts)}"

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.suspects), self.summary])

    def html(self) -> str:
        """The page that `proofread --html` writes."""
        from regretproof.reports.annotated.pages import text_page

        path = self.manuscript.path
        return text_page("proofread", path.name if path else "Proofreading", self._verdict, self._view())

    def _repr_html_(self) -> str:
        from regretproof.reports.annotated.pages import notebook_html

        return notebook_html(self.summary, self._view())

    @property
    def _verdict(self) -> str:
        if not self.steps:
            return f"{self.summary[0].upper()}{self.summary[1:]}."
        found = {0: "No step is", 1: "1 step is"}.get(len(self.suspects), f"{len(self.suspects)} steps are")
        undecided = self.counts["unknown"] + self.counts["unread"]
        return f"{found} suspect." + (
            f" {undecided} of the {len(self.steps)} could not be judged." if undecided else ""
        )

    def _view(self) -> AnnotatedText:
        from regretproof.reports.annotated.results import of_proofreading
        from regretproof.reports.annotated.view import annotated

        steps = [of_proofreading(step.judged) for step in self.steps if step.judged]
        return annotated(self.manuscript.text, steps, self.manuscript.include)

    def record(self) -> ProofreadRecord:
        """What `proofread --json` prints."""
        from regretproof.schema.parts import VERSION, SourceSpan, point_record
        from regretproof.schema.results import ProofreadRecord, ProofreadStepRecord

        steps = [
            ProofreadStepRecord(
                line=step.line,
                end_line=step.end_line,
                span=SourceSpan(step.file, step.line, step.column, step.end_line),
                cell=step.cell,
                status=step.status,
                source=step.source,
                reading=step.reading,
                needs=step.needs,
                counterexample=point_record(step.counterexample),
                instance=step.instance,
                repair=step.repair,
                message=step.message,
            )
            for step in self.steps
        ]
        return ProofreadRecord(version=VERSION, ok=not self.suspects, counts=self.counts, steps=steps)


def proofread(
    text: str | os.PathLike[str],
    timeout: float = 2,
    *,
    kept: Verdicts | None = None,
    progress: OnProgress = lambda done, total: None,
) -> ProofreadResult:
    r"""Say for each step of a LaTeX or Markdown text what it follows from, and flag those that are very likely wrong.

    `text` is the text itself, or the `Path` of a file or a notebook. `timeout` is in seconds, for each step.
    Pass the same dict as `kept` to each call, and a step is judged again only if it or what it rests on has changed.
    `progress` is told how many steps are judged, of how many.

    >>> result = proofread(r"Expanding, $$(a + b)^2 = a^2 + 2ab + b^2 = 2a^2 + 2b^2.$$")
    >>> [step.status for step in result.steps]
    ['follows', 'suspect']
    """
    check_timeout(timeout)
    JUDGES.warm_up()
    return proofread_manuscript(read_manuscript(text), timeout, {} if kept is None else kept, progress)


def proofread_manuscript(
    manuscript: Manuscript,
    timeout: float,
    kept: Verdicts,
    progress: OnProgress,
    interim: Callable[[ProofreadResult], None] = lambda result: None,
) -> ProofreadResult:
    """`interim` is shown the result of the quick pass, if a slower one is to come."""

    def result(judged: Sequence[JudgedLine]) -> ProofreadResult:
        return ProofreadResult(tuple(_step(each, manuscript) for each in judged if not each.line.is_worded), manuscript)

    try:
        lines = outline(manuscript.text, manuscript.include)
    except InputError as error:
        raise InputError(f"{manuscript.path}: {error}" if manuscript.path else str(error)) from None
    return result(
        judge_lines(lines, timeout, sources(None), kept, progress, interim=lambda so_far: interim(result(so_far)))
    )


def _step(judged: JudgedLine, manuscript: Manuscript) -> ProofreadStep:
    line, verdict, premises = judged
    formula, found, repair = verdict.formula or line.formula, verdict.counterexample, verdict.repair
    needs = [f"line {each.line}{', as repaired' * each.is_repaired}: {as_written(each.formula)}" for each in premises]
    return ProofreadStep(
        line.place.line,
        line.place.column,
        line.place.end_line,
        verdict.status,
        line.source,
        as_written(formula) if formula else "",
        (*needs, *map(as_written, verdict.conditions), *verdict.provisos),
        found.point if found else None,
        f"{repair.change}: {as_written(repair.formula)}" if repair else None,
        verdict.message,
        found.instance if found else (),
        manuscript.name_of(line.place.file),
        manuscript.cell_of(line.place.line),
        judged,
    )
