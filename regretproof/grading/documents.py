"""A student's file as prose and code: notebooks, Markdown, LaTeX, typed answers and Python."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from regretproof.errors import InputError
from regretproof.files import decode
from regretproof.grading.typed import as_markdown
from regretproof.sandbox.notebooks import notebook_cells, notebook_code
from regretproof.sandbox.source import is_module_with_class, module_code, unpasted

MAX_TEXT = 300_000  # characters of prose or of code in one file; a notebook's outputs do not count
MAX_HEADINGS = 300

SUFFIXES = {".tex", ".latex", ".md", ".markdown", ".txt", ".text", ".proof", ".html", ".ipynb", ".py", ""}
SUFFIXES |= {".json", ".toml", ".csv", ".tsv", ".htm", ".rmd", ".qmd", ".ltx"}

_FENCE = re.compile(r"^```+ *(?:python3?|py)\b[^\n]*\n(.*?)^```+", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(
    r"\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*.*|\\(?:(?:sub)*section|paragraph)\*? *\{(.+)"
    r"|(?:\\noindent *)?(?:\\textbf\{)?((?:question|problem|exercise) +\d+)\b.*)",
    re.IGNORECASE,
)
_MACRO = re.compile(r"[\s$]*\\(?:(?:re|provide|new)+command|def|let|DeclareMathOperator|DeclarePairedDelimiter)\b")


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
    prose = []
    for kind, source in cells:
        magic, _, body = source.lstrip().partition("\n")
        if kind != "code":
            prose.append(source)
        elif magic.strip() in ("%%latex", "%%markdown"):
            prose.append(body)
    return Document("\n\n".join(prose), notebook_code(cells))


def sections(prose: str, question_of: Callable[[str], str | None]) -> dict[str, str]:
    """The text under the headings that name each question.

    Other lines are blanked, so that line numbers stay those of the file. The preamble and all macros are kept.
    """
    lines = prose.split("\n")
    body = next((place + 1 for place, line in enumerate(lines) if r"\begin{document}" in line), 0)
    owners: list[str | None] = []
    owner, open_braces, headings = None, 0, 0
    for place, line in enumerate(lines):
        if place < body or open_braces > 0 or _MACRO.match(line) or r"\end{document}" in line:
            open_braces = max(0, open_braces + line.count("{") - line.count("}"))
            owners.append("")
            continue
        if headings < MAX_HEADINGS and (heading := _HEADING.fullmatch(line[:300])):
            headings += 1
            owner = question_of(next(filter(None, heading.groups()))) or owner
        owners.append(owner)
    return {
        question: "\n".join(
            line if owner in ("", question) else "" for line, owner in zip(lines, owners, strict=True)
        ).rstrip()
        for question in dict.fromkeys(filter(None, owners))
    }
