"""The view of a text, as a part of a page or of a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from regretproof.errors import InputError
from regretproof.language.latex.document import cut
from regretproof.language.latex.macros import Include
from regretproof.language.latex.manuscript import manuscript_tokens, on_the_page
from regretproof.reports.annotated.marks import MarkedPassage, MarkedStep, MarkQueue, StepMark
from regretproof.reports.annotated.prose import ProseSetter
from regretproof.reports.annotated.sources import SourceLines, as_typed


@dataclass(frozen=True)
class AnnotatedText:
    """What the macros of `annotated.html` draw."""

    passages: list[MarkedPassage]

    @property
    def marks(self) -> list[StepMark]:
        return [mark for passage in self.passages for mark in passage.marks]

    @property
    def faults(self) -> list[StepMark]:
        return [mark for mark in self.marks if mark.step.tone == "bad"]

    @property
    def anchors(self) -> dict[tuple[str, int], str]:
        """Of the first step on each line of each file."""
        return {(mark.step.file, mark.step.line): mark.anchor for mark in reversed(self.marks)}


def annotated(
    text: str, steps: Sequence[MarkedStep], include: Include | None = None, *, name: str = "step", is_latex: bool = True
) -> AnnotatedText:
    """Every step gets one note, whatever its place. `name` keeps apart the anchors of several views on one page."""
    marks = [StepMark(step, f"{name}-{number}") for number, step in enumerate(steps, 1)]
    if is_latex:
        with suppress(InputError, RecursionError):
            tokens, typed = on_the_page(manuscript_tokens(text, include)), SourceLines(text, include)
            # Where nothing is marked as mathematics, each line is read as a formula.
            if tokens and (not marks or typed.is_a_document or cut(tokens).formulas):
                return AnnotatedText(ProseSetter(tokens, MarkQueue(tokens, marks), typed).passages())
    return AnnotatedText(as_typed(text, marks))
