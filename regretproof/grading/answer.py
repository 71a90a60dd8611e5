"""One answer to one question, as a judge gets it. Equal answers share an outcome."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    text: str
    helpers: tuple[tuple[str, str], ...] = ()  # the student's modules that the code imports: name and text
