"""A student's file as prose and code: notebooks, Markdown, LaTeX, typed answers and Python."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from regretproof.errors import InputError
from regretproof.files import decode
from regretproof.grading.typed import as_markdown
from regretproof.sandbox.notebooks import notebook_cells, notebook_code
from regretproof.sandbox.source import is_module_with_class, module_code, unpasted

MAX_TEXT = 300_000  # characters of prose or of code in one file; a notebook's outputs do not count

LATEX_SUFFIXES = {".tex", ".latex", ".ltx"}
STYLE_SUFFIXES = {".sty", ".cls"}  # read only for their macros
SHEET_SUFFIXES = LATEX_SUFFIXES | {".md", ".markdown", ".rmd", ".qmd", ".ipynb", ".html", ".htm", ".txt", ".text", ""}
SUFFIXES = SHEET_SUFFIXES | {".proof", ".py", ".json", ".toml", ".csv", ".tsv"}

_FENCE = re.compile(r"^```+ *(?:python3?|py)\b[^\n]*\n(.*?)^```+", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Document:
    prose: str = ""
    code: str = ""


def read_document(suffix: str, data: bytes) -> Document:
    if suffix == ".py":
        return Document(code=module_code(data))
    text = re.sub(r"\r\n?", "\n", decode(data))
    if "\0" in text:
        raise InputError("it is not a text file")
    if suffix == ".ipynb":
        document = _notebook(text)
    elif len(text) > MAX_TEXT:
        document = Document(text)
    elif suffix in (".html", ".htm"):
        document = Document(as_markdown(text))
    elif is_module_with_class(text):  # hedge.py.txt
        document = Document(code=text)
    else:
        document = _markdown(text)
    if max(len(document.prose), len(document.code)) > MAX_TEXT:
        raise InputError(f"it has more than {MAX_TEXT:,} characters")
    return document


def _markdown(text: str) -> Document:
    return Document(
        _FENCE.sub(lambda block: "\n" * block[0].count("\n"), text), unpasted("\n".join(_FENCE.findall(text)))
    )


def _notebook(text: str) -> Document:
    cells = notebook_cells(text)
    return Document("\n\n".join(prose_cells(cells).values()), notebook_code(cells))


def prose_cells(cells: Iterable[tuple[str, str]]) -> dict[int, str]:
    """The text of each cell that is not code, by its number from 1."""
    prose = {}
    for number, (kind, source) in enumerate(cells, 1):
        magic, _, body = source.lstrip().partition("\n")
        if kind != "code":
            prose[number] = source
        elif magic.strip() in ("%%latex", "%%markdown"):
            prose[number] = body
    return prose
