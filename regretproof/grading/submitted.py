"""A file of a submission once it is read, and which of several rival files count."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from regretproof.grading.archives import Entry
from regretproof.grading.assignment import Question
from regretproof.grading.documents import Document
from regretproof.grading.naming import is_exact, original_stem


@dataclass(frozen=True)
class SubmittedFile:
    entry: Entry
    document: Document
    error: str
    digest: str
    data: bytes = field(default=b"", repr=False)  # as it was handed in, since code may open a file of any kind

    @property
    def stem(self) -> str:
        return PurePosixPath(self.entry.name).stem[:200]


def best_offers(question: Question, offers: list[tuple[SubmittedFile, str]]) -> list[tuple[SubmittedFile, str]]:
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

    return [(file, text) for file, text in offers if not any(outranks(rival, file) for rival, _ in offers)]
