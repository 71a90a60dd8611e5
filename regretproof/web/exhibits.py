"""A student's files, as they are shown beside a mark."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any, Literal

from regretproof.errors import InputError
from regretproof.grading.archives import Allowance, Entry, unpacked
from regretproof.grading.assignment import Assignment
from regretproof.grading.documents import MAX_TEXT, STYLE_SUFFIXES, SUFFIXES
from regretproof.grading.originals import MAX_KEPT_BYTES
from regretproof.grading.platforms import Submission
from regretproof.grading.sheets.headings import headings
from regretproof.workers import LazyModule, LostError, Workers

SECONDS = 20  # to open a file, or to draw a page
_REMEMBERED = 64  # files

FileKind = Literal["pdf", "picture", "svg", "text", "other"]

_PICTURES = {".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif"}
_rendering: Any = LazyModule("regretproof.web.rendering")
_RENDERERS = Workers(_rendering.prepare)


def kind_of(path: str) -> FileKind:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in SUFFIXES | STYLE_SUFFIXES:
        return "text"
    return "pdf" if suffix == ".pdf" else "svg" if suffix == ".svg" else "picture" if suffix in _PICTURES else "other"


@dataclass(frozen=True)
class Exhibit:
    """A file that is not text."""

    path: str
    fault: str = ""  # why it cannot be shown
    shapes: tuple[float, ...] = ()  # of a PDF: each page's height, as a share of its width
    starts: dict[str, int] = field(default_factory=dict)  # the page on which its text heads each question

    @property
    def kind(self) -> FileKind:
        return kind_of(self.path)


class Exhibits:
    """For one run of `grade`."""

    def __init__(self, assignment: Assignment, submissions: list[Submission]) -> None:
        self._assignment, self._submissions = assignment, {each.student: each for each in submissions}
        self.exhibit = lru_cache(_REMEMBERED)(self._exhibit)
        self.image = lru_cache(_REMEMBERED)(self._image)
        if any(kind_of(entry.name) in ("pdf", "picture") for each in submissions for entry in each.files):
            _RENDERERS.warm_up()

    def data(self, student: str, path: str) -> bytes:
        files = [each for each in self._submissions[student].files if f"{path}/".startswith(f"{each.path}/")]
        entry: Entry | None = next((each for each in unpacked(files, Allowance()) if each.path == path), None)
        if entry is None:
            raise InputError("it lies in an archive that cannot be opened")
        return entry.read(MAX_KEPT_BYTES)

    def _exhibit(self, student: str, path: str) -> Exhibit:
        found = Exhibit(path)
        if found.kind != "pdf":
            return found
        try:
            pages: list[tuple[float, str]] = _run(partial(_rendering.pdf_pages, self.data(student, path)))
        except InputError as error:
            return replace(found, fault=str(error))
        texts = ["\n".join(text.splitlines()) for _, text in pages]
        first_lines = list(accumulate((text.count("\n") + 1 for text in texts), initial=1))
        headed = headings(self._assignment, "sheet.txt", "\n".join(texts)[:MAX_TEXT])
        starts = {question: bisect_right(first_lines, each.line) for question, each in headed.items()}
        return replace(found, shapes=tuple(shape for shape, _ in pages), starts=starts)

    def _image(self, student: str, path: str, page: int) -> bytes:
        """A JPEG of one page of a PDF, or of a picture."""
        data = self.data(student, path)
        job = partial(_rendering.pdf_page, data, page) if kind_of(path) == "pdf" else partial(_rendering.picture, data)
        return bytes(_run(job))


def _run(job: Callable[[], Any]) -> Any:
    try:
        return _RENDERERS.run(job, SECONDS)
    except LostError:
        raise InputError(f"it could not be drawn within {SECONDS} seconds") from None
