"""How version 0.1 took the fingerprint of an answer, which ties a decision in `decisions.toml` to the work.

The fingerprint is a digest of the text that 0.1 cut out of a submission, so those rules belong to the file's format.
Nothing is graded by them, and they must never be improved: any change would cut a decision loose from its work.
"""

from __future__ import annotations

import ast
import hashlib
import html
import json
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import decode_source
from itertools import islice
from pathlib import Path, PurePosixPath

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.grading.archives import Allowance, Entry, unpacked
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.problemfiles import problem_of
from regretproof.grading.questions import Learner

_MAX_TEXT, _MAX_NAME, _MAX_WORDS, _MAX_HEADING, _MAX_OVERVIEW, _DIGITS = 300_000, 200, 25, 300, 100_000_000, 12
_MAX_FILES = 300
_READ = {".tex", ".latex", ".md", ".markdown", ".txt", ".text", ".proof", ".html", ".ipynb", ".py", ""}
_READ |= {".json", ".toml", ".csv", ".tsv"}
_SKIPPED = {".aux", ".log", ".out", ".gz", ".fls", ".fdb_latexmk", ".toc", ".bib", ".sty", ".cls", ".pyc", ".bak"}
_SKIPPED |= {"assignment.toml", "metadata.yml"}
_OURS = re.compile(rb'(?s).{0,1000}?<meta name="generator" content="regretproof|\s*\{\s*"format": "regretproof-')
_COPY = re.compile(r"(?:-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)|(?: -)? copy(?: \d+)?)+$", re.I)
_NUMBER = re.compile(r"(?<![a-z])(?:q|p|ex|question|problem|exercise)[ _.-]*0*(\d{1,3})(?!\d)", re.I)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
_FENCE = re.compile(r"^```+ *(?:python3?|py)\b[^\n]*\n(.*?)^```+", re.M | re.S)
_HEADING = re.compile(
    r"(?i)\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*.*|\\(?:(?:sub)*section|paragraph)\*? *\{(.+)"
    r"|(?:\\noindent *)?(?:\\textbf\{)?((?:question|problem|exercise) +\d+)\b.*)"
)
_MACRO = re.compile(r"[\s$]*\\(?:(?:re|provide|new)+command|def|let|DeclareMathOperator|DeclarePairedDelimiter)\b")
_CLASS = re.compile(r"(?m)^[^\S\n]*class ")
_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.{0,200}?)coding[:=]")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[%!?]|```|\w+ *= *[%!]|[\w.]+\?+$).*")
_PASTED = str.maketrans("\xa0\u2007\u2009\u202f\u2212\u2018\u2019\u201c\u201d", "    -''\"\"", "\u200b\ufeff")


@dataclass(frozen=True, eq=False)
class _Reading:
    entry: Entry
    prose: str = ""
    code: str = ""
    unread: str | None = None  # the digest of its bytes, if it could not be read

    @property
    def stem(self) -> str:
        return PurePosixPath(self.entry.name).stem[:_MAX_NAME]


_Offers = list[tuple[_Reading, str]]


def title(out: Path) -> str | None:
    """The title of the assignment that was graded into this folder. Only its overview tells."""
    page = out / "overview.html"
    match = re.search(r"<title>(.*): overview</title>", read_text(page, _MAX_OVERVIEW)) if page.is_file() else None
    return html.unescape(match[1]) if match else None


def present_name(name: str, students: Collection[str]) -> str:
    """Of the one student whom 0.1 called so. It wrote ? for a Latin-1 letter, and took YAML's null for an SID."""
    if name in students:
        return name
    pattern = re.escape(name).replace(r"\?", r"[^\x00-\x7f]")
    pattern = re.sub(r"_(?:\\~|null)$", "_[^_]+@.+", pattern)
    matches = [student for student in students if re.fullmatch(pattern, student)]
    return matches[0] if len(matches) == 1 else name


def fingerprints(assignment: Assignment, entries: Iterable[Entry]) -> dict[str, str]:
    """The fingerprint of each question's answer among one student's files."""
    questions = [question for question in assignment.questions if question.kind != "manual"]
    files = list(islice(_readings(assignment, entries), _MAX_FILES + 1))
    files[_MAX_FILES:] = [_Reading(replace(more.entry, name="?"), unread="") for more in files[_MAX_FILES:]]
    offers = {question.id: list(_offers(question, questions, files)) for question in questions}
    claimed = {file for group in offers.values() for file, _ in group}
    found = {}
    for question in assignment.questions:
        named = offers.get(question.id, [])
        best = [offer for offer in named if not any(_outranks(rival, offer[0], question) for rival, _ in named)]
        parts = set()
        for file, text in best or _guesses(question, files, claimed):
            helpers = _helpers(text, file, files) if question.kind == "learner" else ()
            parts.add(f"Answer(text={text!r}, helpers={helpers!r})" if file.unread is None else file.unread)
        found[question.id] = hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()[:_DIGITS]
    return found


def _readings(assignment: Assignment, entries: Iterable[Entry]) -> Iterator[_Reading]:
    allowance = Allowance()
    for given in entries:
        for entry in unpacked([given], allowance) if given.suffix == ".zip" else [given]:
            if entry.is_system or not _SKIPPED.isdisjoint((entry.suffix, PurePosixPath(entry.name).name)):
                continue
            data = b""
            try:
                data = allowance.read(entry)
                if data not in assignment.handout.values() and not _OURS.match(data):
                    yield _Reading(entry, *_prose_and_code(entry.suffix, data))
            except (InputError, ValueError, SyntaxError, LookupError, TypeError, RecursionError):
                yield _Reading(entry, unread=hashlib.sha256(data).hexdigest())


def _prose_and_code(suffix: str, data: bytes) -> tuple[str, str]:
    text = re.sub(r"\r\n?", "\n", decode_source(data) if suffix == ".py" else data.decode("utf-8-sig"))
    prose, code = "", ""
    if suffix == ".py":
        code = _unpasted(_CODING.sub(r"\1", text))
    elif suffix == ".ipynb":
        prose, code = _cells(text)
    elif suffix not in _READ or len(text) > _MAX_TEXT:
        raise ValueError("not read")
    elif suffix == ".html":
        text = re.sub(r"<(?:br|/p|/div|/li|/h[1-6]|/title)\b[^<>]*>", "\n", re.sub(r"<h[1-6]\b[^<>]*>", "\n# ", text))
        prose = html.unescape(re.sub(r"<[a-zA-Z/!][^<>]*>", "", text)).replace("\xa0", " ")
    elif _CLASS.search(text) and _tree(text):
        code = text
    else:
        prose = _FENCE.sub(lambda block: "\n" * block[0].count("\n"), text)
        code = _unpasted("\n".join(_FENCE.findall(text)))
    if max(len(prose), len(code)) > _MAX_TEXT:
        raise ValueError("not read")
    return prose, code


def _cells(notebook: str) -> tuple[str, str]:
    prose, code = [], []
    for cell in json.loads(notebook)["cells"]:
        source = re.sub(r"\r\n?", "\n", "".join(cell["source"])).encode(errors="replace").decode()
        magic, _, body = source.lstrip().partition("\n")
        if cell["cell_type"] != "code":
            prose.append(source)
        elif magic.strip() in ("%%latex", "%%markdown"):
            prose.append(body)
        elif re.match(r"%%(?:time|capture|writefile|file)\b", magic):
            code.append(_unpasted(body))
        elif not magic.startswith("%%"):
            code.append(_unpasted(source))
    return "\n\n".join(prose), "\n\n".join(cell for cell in code if cell and (_tree(cell) or _CLASS.search(cell)))


def _unpasted(code: str) -> str:
    plain = code.translate(_PASTED)
    return next(filter(_tree, (code, plain, _MAGIC.sub(r"\1pass", plain))), code)


def _tree(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) <= _MAX_TEXT else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _spellings(question: Question) -> set[str]:
    return {_letters(question.id), _letters(PurePosixPath(question.file).stem)}


def _is_named_exactly(file: _Reading, question: Question) -> bool:
    return not _spellings(question).isdisjoint((_letters(file.stem), _letters(_COPY.sub("", file.stem))))


def _pointed_at(text: str, questions: Sequence[Question], among: Sequence[Question]) -> str | None:
    for spelling in (text, _COPY.sub("", text)):
        for question in among:
            if _letters(spelling) in _spellings(question):
                return question.id
    words = [word.casefold() for word in _WORD.findall(text[:_MAX_NAME])][:_MAX_WORDS]
    runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    hits = {run: question.id for question in among for run in runs & {*_spellings(question), _letters(question.title)}}
    ids = {hits[run] for run in hits if not any(run != other and run in other for other in hits)}
    if len(ids) != 1:
        numbers = {int(number) for number in _NUMBER.findall(text) or re.findall(r"^(\d{1,3})\W*$", text)}
        ids = {question.id for place, question in enumerate(questions, 1) if place in numbers and question in among}
    return ids.pop() if len(ids) == 1 else None


def _offers(question: Question, questions: Sequence[Question], files: list[_Reading]) -> Iterator[tuple[_Reading, str]]:
    rivals = [other for other in questions if (other.kind == "learner") == (question.kind == "learner")]
    names = {file: _pointed_at(file.stem, questions, rivals) for file in files}
    if isinstance(question.task, Learner):
        wanted = problem_of(question.task).class_name
        programs = [file for file in files if file.code or file.entry.suffix in (".py", ".ipynb")]
        defining = [file for file in programs if re.search(rf"(?m)^[ \t]*(?:class +{wanted}\b|{wanted} *=)", file.code)]
        named = [file for file in programs if names[file] == question.id]
        sure = [f for f in named if f in defining or (f.entry.suffix == ".py" and _is_named_exactly(f, question))]
        yield from ((file, file.code) for file in sure or defining or named)
        return
    for file in files:
        if file.entry.suffix == ".py":
            if names[file] == question.id and not re.search(r"(?m)^class ", file.code):
                yield file, file.code
        elif names[file] is None:
            if (section := _section(file.prose, question, questions)) is not None:
                yield file, section
        elif names[file] == question.id and (file.prose.strip() or not file.code):
            yield file, file.prose


def _section(prose: str, question: Question, questions: Sequence[Question]) -> str | None:
    """The preamble, the macros and the text under the question's headings, with every other line blank."""
    lines = prose.split("\n")
    body = next((place + 1 for place, line in enumerate(lines) if r"\begin{document}" in line), 0)
    kept, owner, open_braces, is_found = [], None, 0, False
    for place, line in enumerate(lines):
        if place < body or open_braces > 0 or _MACRO.match(line) or r"\end{document}" in line:
            open_braces = max(0, open_braces + line.count("{") - line.count("}"))
            kept.append(line)
            continue
        if heading := _HEADING.fullmatch(line[:_MAX_HEADING]):
            owner = _pointed_at(next(filter(None, heading.groups())), questions, questions) or owner
        is_found |= owner == question.id
        kept.append(line if owner == question.id else "")
    return "\n".join(kept).rstrip() if is_found else None


def _outranks(rival: _Reading, file: _Reading, question: Question) -> bool:
    if (_COPY.sub("", rival.stem), rival.entry.suffix) == (_COPY.sub("", file.stem), file.entry.suffix):
        return rival.entry.order > file.entry.order
    if not (rival.prose + rival.code).strip() or rival.entry.order < file.entry.order:
        return False
    return _is_named_exactly(rival, question) and not _is_named_exactly(file, question)


def _guesses(question: Question, files: list[_Reading], claimed: set[_Reading]) -> _Offers:
    offers = [(file, file.code if question.kind == "learner" else file.prose) for file in files]
    return [
        (file, text)
        for file, text in offers
        if (file.entry.suffix != ".proof" or question.kind == "proof")
        and (file not in claimed or (file.entry.suffix == ".ipynb" and "$" in text))
        and (file.unread is not None or text.strip())
    ]


def _helpers(code: str, home: _Reading, files: list[_Reading]) -> tuple[tuple[str, str], ...]:
    modules = {
        _COPY.sub("", file.stem): file.code
        for file in sorted(files, key=lambda file: (file.entry.order, file.stem.isidentifier()))
        if file.entry.suffix == ".py" and not file.unread
        if PurePosixPath(file.entry.name).parent == PurePosixPath(home.entry.name).parent
    }
    needed: set[str] = set()
    pending = [code]
    while pending:
        nodes = list(ast.walk(_tree(pending.pop()) or ast.Pass()))
        names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        names |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
        new = (names & modules.keys()) - needed - {"numpy", *sys.stdlib_module_names}
        needed |= new
        pending += [modules[name] for name in new]
    return tuple((f"{name}.py", modules[name]) for name in sorted(needed))
