"""A text to proofread, with the files that it includes."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language.latex.folders import input_places, preamble_of
from regretproof.language.latex.manuscript import MAX_LENGTH
from regretproof.language.latex.manuscript_macros import PREAMBLE

_MAX_NOTEBOOK_BYTES = 50_000_000  # most of a notebook is its outputs
_FILE_NAME = re.compile(r"[^$\n=<>{}]+\.(tex|md|markdown|ipynb|txt)", re.I)
_OTHER_KINDS = {
    ".proof": "a .proof file is checked by `regretproof certify`",
    **dict.fromkeys((".pdf", ".dvi", ".docx", ".odt"), "give the LaTeX or Markdown source of this document"),
}


@dataclass
class Manuscript:
    text: str
    path: Path | None = None
    cells: dict[int, int] = field(default_factory=dict)  # of a notebook: the number of each, by its first line
    sought: set[Path] = field(default_factory=set)  # where an \input looked, whether or not a file was there
    _included: dict[str, tuple[Path, str]] = field(default_factory=dict)

    def include(self, name: str) -> str | None:
        """The text that an \\input names. It is read once, so that the page shows what was judged."""
        if self.path and name == PREAMBLE:
            return preamble_of(self.path)
        if self.path and name not in self._included:
            places = input_places(self.path, name)
            self.sought.update(places)
            if path := next(filter(os.path.isfile, places), None):
                self._included[name] = path, read_text(path, MAX_LENGTH)
        return self._included[name][1] if name in self._included else None

    def cell_of(self, line: int) -> int | None:
        return max((number for first, number in self.cells.items() if first <= line), default=None)

    def name_of(self, included: str) -> str | None:
        """The path of the file that an \\input of this name took in, or else the text's own."""
        path = self._included[included][0] if included in self._included else self.path
        return str(path) if path else None


def read_manuscript(given: object) -> Manuscript:
    """From the text itself, or from a path."""
    if isinstance(given, os.PathLike):
        return _from_file(Path(given))
    if not isinstance(given, str):
        raise InputError(f"give the text as a str, or its file as a Path, not {type(given).__name__}")
    if _FILE_NAME.fullmatch(given) or ("\n" not in given and os.path.isfile(given)):
        raise InputError(f"{given!r} is the name of a file, but a str is taken as the text: pass Path({given!r})")
    return Manuscript(given)


def _from_file(path: Path) -> Manuscript:
    suffix = path.suffix.lower()
    if suffix in _OTHER_KINDS:
        raise InputError(f"{path}: {_OTHER_KINDS[suffix]}")
    text = read_text(path, _MAX_NOTEBOOK_BYTES if suffix == ".ipynb" else MAX_LENGTH)
    if "\0" in text:
        raise InputError(f"{path}: it is not a text file")
    try:
        return _from_notebook(text, path) if suffix == ".ipynb" else Manuscript(text, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _from_notebook(text: str, path: Path) -> Manuscript:
    from regretproof.grading.documents import prose_cells
    from regretproof.sandbox.notebooks import notebook_cells

    prose = prose_cells(notebook_cells(text))
    first_lines = accumulate((cell.count("\n") + 2 for cell in prose.values()), initial=1)
    return Manuscript("\n\n".join(prose.values()), path, dict(zip(first_lines, prose, strict=False)))
