"""A student's file as prose and code: notebooks, Markdown, LaTeX, typed answers and Python."""

from __future__ import annotations

import ast
import html
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import decode_source

from regretproof.errors import InputError

MAX_TEXT = 300_000  # characters of prose or of code in one file; a notebook's outputs do not count
MAX_HEADINGS = 300

SUFFIXES = {".tex", ".latex", ".md", ".markdown", ".txt", ".text", ".proof", ".html", ".ipynb", ".py", ""}
SUFFIXES |= {".json", ".toml", ".csv", ".tsv"}

_FENCE = re.compile(r"^```+ *(?:python3?|py)\b[^\n]*\n(.*?)^```+", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(
    r"\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*.*|\\(?:(?:sub)*section|paragraph)\*? *\{(.+)"
    r"|(?:\\noindent *)?(?:\\textbf\{)?((?:question|problem|exercise) +\d+)\b.*)",
    re.IGNORECASE,
)
_MACRO = re.compile(r"[\s$]*\\(?:(?:re|provide|new)+command|def|let|DeclareMathOperator|DeclarePairedDelimiter)\b")
_CLASS = re.compile(r"(?m)^[^\S\n]*class ")
_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.{0,200}?)coding[:=]")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[%!?]|```|\w+ *= *[%!]|[\w.]+\?+$).*")
_PASTED = str.maketrans("\xa0\u2007\u2009\u202f\u2212\u2018\u2019\u201c\u201d", "    -''\"\"", "\u200b\ufeff")
_RUNS_PYTHON = re.compile(r"%%(?:time|capture|writefile|file)\b")


@dataclass(frozen=True)
class Document:
    prose: str = ""
    code: str = ""


def read_document(suffix: str, data: bytes) -> Document:
    try:
        text = decode_source(data) if suffix == ".py" else data.decode("utf-8-sig")
    except (UnicodeDecodeError, SyntaxError):
        raise InputError("it is not UTF-8 text; save it as UTF-8") from None
    text = re.sub(r"\r\n?", "\n", text)
    if suffix == ".py":  # from here on it is UTF-8, whatever it declares
        document = Document(code=_unpasted(_CODING.sub(r"\1", text)))
    elif suffix == ".ipynb":
        document = _notebook(text)
    elif len(text) > MAX_TEXT:
        document = Document(text)
    elif suffix == ".html":
        document = Document(_untagged(text))
    elif _CLASS.search(text) and parse_python(text) is not None:  # hedge.py.txt
        document = Document(code=text)
    else:
        document = _markdown(text)
    if max(len(document.prose), len(document.code)) > MAX_TEXT:
        raise InputError(f"it has more than {MAX_TEXT:,} characters")
    return document


def _markdown(text: str) -> Document:
    return Document(
        _FENCE.sub(lambda block: "\n" * block[0].count("\n"), text), _unpasted("\n".join(_FENCE.findall(text)))
    )


def _untagged(text: str) -> str:
    text = re.sub(r"<h[1-6]\b[^<>]*>", "\n# ", text)
    text = re.sub(r"<(?:br|/p|/div|/li|/h[1-6]|/title)\b[^<>]*>", "\n", text)
    return html.unescape(re.sub(r"<[a-zA-Z/!][^<>]*>", "", text)).replace("\xa0", " ")


def _notebook(text: str) -> Document:
    """Stored outputs are only the student's word, so they are dropped."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"it is not a notebook of format 4 ({type(error).__name__}: {error})") from None
    prose, code = [], []
    for kind, source in cells:
        source = re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()
        magic, _, body = source.lstrip().partition("\n")
        if kind != "code":
            prose.append(source)
        elif magic.strip() in ("%%latex", "%%markdown"):
            prose.append(body)
        elif _RUNS_PYTHON.match(magic):
            code.append(_runnable(body))
        elif not magic.startswith("%%"):
            code.append(_runnable(source))
    return Document("\n\n".join(prose), "\n\n".join(filter(None, code)))


def _runnable(cell: str) -> str:
    """The cell without magics. In a notebook a cell that does not parse spoils no other, so such a cell is dropped."""
    plain = _unpasted(cell)
    return plain if parse_python(plain) is not None or _CLASS.search(plain) else ""


def _unpasted(code: str) -> str:
    """Code that does not parse, without what pasting from a page or a notebook put into it."""
    plain = code.translate(_PASTED)
    return next((text for text in (code, plain, _MAGIC.sub(r"\1pass", plain)) if parse_python(text)), code)


def parse_python(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) <= MAX_TEXT else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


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
