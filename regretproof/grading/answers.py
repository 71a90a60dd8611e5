"""Which of a student's files answers which question, and what became of the rest."""

from __future__ import annotations

import ast
import hashlib
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from regretproof.errors import InputError
from regretproof.grading.archives import Allowance, Entry, unpacked
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.documents import SUFFIXES, Document, parse_python, read_document, sections
from regretproof.grading.questions import Learner, Proof
from regretproof.problems import find

MAX_FILES = 300  # that are read for one student
MAX_CANDIDATES = 6  # past this many rival answers to one question, the staff pick

_COPY = re.compile(r"(?:-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)|(?: -)? copy(?: \d+)?)+$", re.I)
_NUMBER = re.compile(r"(?<![a-z])(?:q|p|ex|question|problem|exercise)[ _.-]*0*(\d{1,3})(?!\d)", re.I)
_BY_PRODUCTS = {".aux", ".log", ".out", ".gz", ".fls", ".fdb_latexmk", ".toc", ".bib", ".sty", ".cls", ".pyc", ".bak"}
_BY_PRODUCTS |= {"assignment.toml", "metadata.yml"}
# A self-check's page or an audit's witness, left in the folder that was handed in.
_OURS = re.compile(rb'<meta name="generator" content="regretproof|\A\s*\{\s*"format": "regretproof-')


@dataclass(frozen=True)
class Answer:
    text: str
    helpers: tuple[tuple[str, str], ...] = ()  # the student's modules that the code imports: name and text


@dataclass
class Candidates:
    """The rival answers to one question, by file. `guessed` means that nothing but elimination points at them."""

    answers: dict[str, Answer] = field(default_factory=dict)
    guessed: bool = False
    unread: dict[str, str] = field(default_factory=dict)  # files that may hold the answer, and why they were not read
    fingerprint: str = ""  # changes whenever the work that a reviewer would look at changes


@dataclass(frozen=True)
class _File:
    entry: Entry
    document: Document
    error: str
    digest: str

    @property
    def stem(self) -> str:
        return PurePosixPath(self.entry.name).stem[:200]


def find_answers(assignment: Assignment, entries: Iterable[Entry]) -> tuple[dict[str, Candidates], dict[str, str]]:
    """The candidates for each question, and the fate of each file."""
    questions = assignment.questions
    files, fates = _read(entries, assignment.handout.values())
    written = [question for question in questions if not isinstance(question.task, Learner)]
    prose: dict[str, list[tuple[_File, str]]] = {question.id: [] for question in written}
    for file in files:
        name = _named(file.stem, questions, written)
        if file.entry.suffix == ".py":
            if name and not re.search(r"(?m)^class ", file.document.code):  # `eta = np.sqrt(...)` in tuning.py
                prose[name].append((file, file.document.code))
            continue
        parts = {} if name else sections(file.document.prose, lambda text: _named(text, questions, questions))
        if name and (file.document.prose.strip() or not file.document.code):
            parts = {name: file.document.prose}
        for name in parts.keys() & prose.keys():
            prose[name].append((file, parts[name]))
    offers = {q.id: prose[q.id] if q.id in prose else _code_offers(q, questions, files) for q in questions}
    claimed = {file.entry.path for group in offers.values() for file, _ in group}
    unclaimed = [file for file in files if file.entry.path not in claimed]
    fates |= {file.entry.path: "answers no question" for file in unclaimed}
    fates |= dict.fromkeys(claimed, "replaced by a later or better-named file")

    found = {}
    uses: dict[str, list[str]] = {}
    for question in questions:
        chosen = _best(question, offers[question.id]) or _guesses(question, files, claimed)
        candidates = found[question.id] = Candidates(guessed=not offers[question.id])
        digests = set()
        for file, text in chosen:
            if file.error:
                candidates.unread[file.entry.path] = file.error
                digests.add(file.digest)
                continue
            helpers = _helpers(text, file, files) if isinstance(question.task, Learner) else []
            answer = Answer(text, tuple((f"{_original(helper.stem)}.py", helper.document.code) for helper in helpers))
            candidates.answers[file.entry.path] = answer
            digests.add(repr(answer))
            for used in (file, *helpers):
                uses.setdefault(used.entry.path, []).append(
                    f"{'tried' if candidates.guessed else 'graded'} as {question.id}"
                )
        candidates.fingerprint = hashlib.sha256(repr(sorted(digests)).encode()).hexdigest()[:12]
    fates |= {path: ", ".join(dict.fromkeys(roles)) for path, roles in uses.items()}
    fates |= {file.entry.path: f"not read: {file.error}" for file in files if file.error}
    return found, fates


def _read(entries: Iterable[Entry], handout: Collection[bytes]) -> tuple[list[_File], dict[str, str]]:
    files: list[_File] = []
    fates = {}
    allowance = Allowance()
    for entry in unpacked(entries, allowance):
        fates[entry.path] = "a system file" if entry.is_system else "a by-product, not an answer"
        if entry.is_system or not _BY_PRODUCTS.isdisjoint((entry.suffix, PurePosixPath(entry.name).name)):
            continue
        if len(files) >= MAX_FILES:
            fates[entry.path] = f"not read: a submission may have at most {MAX_FILES} files"
            # It may hold the answer, so whatever is found missing goes to review.
            files[MAX_FILES:] = [_File(replace(entry, name="?"), Document(), "there are too many files", "")]
            continue
        document, problem, data = Document(), "", b""
        try:
            data = allowance.read(entry)
            if data in handout:
                fates[entry.path] = "the handout, unchanged"
                continue
            if _OURS.search(data[:1000]):
                fates[entry.path] = "written by regretproof, not an answer"
                continue
            if entry.suffix not in SUFFIXES:
                raise InputError(f"the grader cannot read {entry.suffix} files")
            document = read_document(entry.suffix, data)
        except InputError as error:
            problem = str(error)
        files.append(_File(entry, document, problem, hashlib.sha256(data).hexdigest()))
    return files, fates


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _original(stem: str) -> str:
    return _COPY.sub("", stem)


def _is_exact(stem: str, question: Question) -> bool:
    return not {_squeezed(stem), _squeezed(_original(stem))}.isdisjoint(map(_squeezed, question.names))


def _named(text: str, questions: Sequence[Question], among: Sequence[Question]) -> str | None:
    """The one question that a file name or a heading points at, by its id, its title or its number."""
    for spelling in (text, _original(text)):
        for question in questions:
            if _squeezed(spelling) in map(_squeezed, question.names) and question in among:
                return question.id
    # Whole words only, so that the id `cover` is not found in `discovered`.
    words = [word.casefold() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+", text[:200])][:25]
    runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    hits = {key: q.id for q in among for name in (*q.names, q.title) if (key := _squeezed(name)) in runs}
    names = {name for key, name in hits.items() if not any(key != other and key in other for other in hits)}
    if len(names) != 1:
        numbers = {int(number) for number in _NUMBER.findall(text) or re.findall(r"^(\d{1,3})\W*$", text)}
        names = {question.id for place, question in enumerate(questions, 1) if place in numbers and question in among}
    return names.pop() if len(names) == 1 else None


def _code_offers(question: Question, questions: Sequence[Question], files: list[_File]) -> list[tuple[_File, str]]:
    """The files that are named for the question or define its class, without those meant for another question."""
    learners = [other for other in questions if isinstance(other.task, Learner)]
    wanted = find(question.task.problem).learner.__name__ if isinstance(question.task, Learner) else ""
    defines = re.compile(rf"(?m)^[ \t]*(?:class +{wanted}\b|{wanted} *=)")
    named, defining, both = [], [], []
    for file in files:
        if file.document.code or file.entry.suffix in (".py", ".ipynb"):
            name = _named(file.stem, questions, learners)
            has_class = defines.search(file.document.code)
            exact = _is_exact(file.stem, question) and file.entry.suffix == ".py"
            if name == question.id and (has_class or exact):
                both.append(file)
            elif name == question.id:
                named.append(file)
            elif has_class:
                defining.append(file)
    return [(file, file.document.code) for file in both or defining or named]


def _best(question: Question, offers: list[tuple[_File, str]]) -> list[tuple[_File, str]]:
    """Drop each offer that a later upload of the same name replaces, or that a better-named one outranks."""

    def outranks(rival: _File, file: _File) -> bool:
        if (_original(rival.stem), rival.entry.suffix) == (_original(file.stem), file.entry.suffix):
            return rival.entry.order > file.entry.order
        if (
            rival.error
            or not (rival.document.prose + rival.document.code).strip()
            or rival.entry.order < file.entry.order
        ):
            return False
        return _is_exact(rival.stem, question) and not _is_exact(file.stem, question)

    return [(file, text) for file, text in offers if not any(outranks(rival, file) for rival, _ in offers)]


def _guesses(question: Question, files: list[_File], claimed: set[str]) -> list[tuple[_File, str]]:
    guesses = []
    for file in files:
        text = file.document.code if isinstance(question.task, Learner) else file.document.prose
        if file.entry.suffix == ".proof" and not isinstance(question.task, Proof):
            continue
        # A notebook that was claimed for its code may hold a derivation under no heading.
        free = file.entry.path not in claimed or (file.entry.suffix == ".ipynb" and "$" in text)
        if free and (file.error or text.strip()):
            guesses.append((file, text))
    return guesses


def _helpers(code: str, home: _File, files: list[_File]) -> list[_File]:
    """The student's modules that the code imports, directly or not. None may stand in for a library."""
    folder = PurePosixPath(home.entry.name).parent
    modules = {
        _original(file.stem): file
        for file in sorted(files, key=lambda file: (file.entry.order, file.stem.isidentifier()))
        if file.entry.suffix == ".py" and not file.error and PurePosixPath(file.entry.name).parent == folder
    }
    needed: dict[str, _File] = {}
    pending = [code]
    while pending:
        for node in ast.walk(parse_python(pending.pop()) or ast.Pass()):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [node.module or ""] if isinstance(node, ast.ImportFrom) else names:
                if name in modules and name not in (*needed, "numpy") and name not in sys.stdlib_module_names:
                    needed[name] = modules[name]
                    pending.append(modules[name].document.code)
    return [needed[name] for name in sorted(needed)]
