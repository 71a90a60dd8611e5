"""A file of a submission once it is read, and which of several rival files count."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TypeVar

from regretproof.grading.archives import Entry
from regretproof.grading.assignment import Question
from regretproof.grading.documents import Document
from regretproof.grading.naming import is_exact, original_stem

MAX_STEM = 200  # characters of a file's name that are read

Offer = TypeVar("Offer")


@dataclass(frozen=True)
class SubmittedFile:
    entry: Entry
    document: Document
    error: str
    digest: str
    data: bytes = field(default=b"", repr=False)  # as it was handed in, since code may open a file of any kind

    @property
    def text(self) -> str:
        """What may hold a written answer."""
        return self.document.prose if self.document.prose.strip() else self.document.code

    @property
    def stem(self) -> str:
        return PurePosixPath(self.entry.name).stem[:MAX_STEM]


def best_offers(question: Question, offers: list[tuple[SubmittedFile, Offer]]) -> list[tuple[SubmittedFile, Offer]]:
    """Drop each offer that a later upload of the same name replaces, or that a better-named one outranks."""

    def outranks(rival: SubmittedFile, file: SubmittedFile) -> bool:
        if (original_stem(rival.stem), rival.entry.suffix) == (original_stem(file.stem), file.entry.suffix):
            return rival.entry.order > file.entry.order
        if (
            rival.error
            or not (rival.document.prose + rival.document.code).strip()
            or rival.entry.order < file.entry.order
        ):
            return False
        return is_exact(rival.stem, question) and not is_exact(file.stem, question)

    return [(file, offer) for file, offer in offers if not any(outranks(rival, file) for rival, _ in offers)]
