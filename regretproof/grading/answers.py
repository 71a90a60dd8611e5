"""Which of a student's files answers which question, and what became of the rest."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.archives import Allowance, Entry, unpacked
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.codefiles import find_code
from regretproof.grading.documents import SUFFIXES, Document, read_document, sections
from regretproof.grading.naming import named_question
from regretproof.grading.questions import Learner, Proof
from regretproof.grading.submitted import SubmittedFile, best_offers

MAX_FILES = 300  # that are read for one student
MAX_CANDIDATES = 6  # past this many rival answers to one question, the staff pick

_BY_PRODUCTS = {".aux", ".log", ".out", ".gz", ".fls", ".fdb_latexmk", ".toc", ".bib", ".sty", ".cls", ".pyc", ".bak"}
_BY_PRODUCTS |= {"assignment.toml", "metadata.yml"}
# A self-check's page or an audit's witness, left in the folder that was handed in.
_OURS = re.compile(rb'<meta name="generator" content="regretproof|\A\s*\{\s*"format": "regretproof-')


@dataclass
class Candidates:
    """The rival answers to one question, by file. `guessed` means that nothing but elimination points at them."""

    answers: dict[str, Answer] = field(default_factory=dict)
    guessed: bool = False
    unread: dict[str, str] = field(default_factory=dict)  # files that may hold the answer, and why they were not read
    fingerprint: str = ""  # changes whenever the work that a reviewer would look at changes


def find_answers(assignment: Assignment, entries: Iterable[Entry]) -> tuple[dict[str, Candidates], dict[str, str]]:
    """The candidates for each question, and the fate of each file."""
    questions = assignment.questions
    files, fates = _read(entries, assignment.handout.values())
    written = [question for question in questions if not isinstance(question.task, Learner)]
    prose: dict[str, list[tuple[SubmittedFile, str]]] = {question.id: [] for question in written}
    for file in files:
        name = named_question(file.stem, questions, written)
        if file.entry.suffix == ".py":
            if name and not re.search(r"(?m)^class ", file.document.code):  # `eta = np.sqrt(...)` in tuning.py
                prose[name].append((file, file.document.code))
            continue
        parts = {} if name else sections(file.document.prose, lambda text: named_question(text, questions, questions))
        if name and (file.document.prose.strip() or not file.document.code):
            parts = {name: file.document.prose}
        for name in parts.keys() & prose.keys():
            prose[name].append((file, parts[name]))
    claimed = {file.entry.path for group in prose.values() for file, _ in group}
    code = find_code(questions, files, claimed)
    claimed.update(*(found_code.claimed for found_code in code.values()))
    unclaimed = [file for file in files if file.entry.path not in claimed]
    fates |= {file.entry.path: "answers no question" for file in unclaimed}
    fates |= dict.fromkeys(claimed, "replaced by a later or better-named file")

    found = {}
    uses: dict[str, list[str]] = {}
    for question in questions:
        chosen: list[tuple[SubmittedFile, Answer, Sequence[SubmittedFile]]]
        if question.id in code:
            chosen = [(each.file, each.answer, each.companions) for each in code[question.id].answers]
            guessed = not code[question.id].claimed
        else:
            texts = best_offers(question, prose[question.id]) or _guesses(question, files, claimed)
            chosen = [(file, Answer(text), ()) for file, text in texts]
            guessed = not prose[question.id]
        candidates = found[question.id] = Candidates(guessed=guessed)
        digests = set()
        for file, answer, companions in chosen:
            if file.error:
                candidates.unread[file.entry.path] = file.error
                digests.add(file.digest)
                continue
            candidates.answers[file.entry.path] = answer
            digests.add(repr(answer))
            for used in (file, *companions):
                uses.setdefault(used.entry.path, []).append(
                    f"{'tried' if candidates.guessed else 'graded'} as {question.id}"
                )
        candidates.fingerprint = hashlib.sha256(repr(sorted(digests)).encode()).hexdigest()[:12]
    fates |= {path: ", ".join(dict.fromkeys(roles)) for path, roles in uses.items()}
    fates |= {file.entry.path: f"not read: {file.error}" for file in files if file.error}
    return found, fates


def _read(entries: Iterable[Entry], handout: Collection[bytes]) -> tuple[list[SubmittedFile], dict[str, str]]:
    files: list[SubmittedFile] = []
    fates = {}
    allowance = Allowance()
    for entry in unpacked(entries, allowance):
        fates[entry.path] = "a system file" if entry.is_system else "a by-product, not an answer"
        if entry.is_system or not _BY_PRODUCTS.isdisjoint((entry.suffix, PurePosixPath(entry.name).name)):
            continue
        if len(files) >= MAX_FILES:
            fates[entry.path] = f"not read: a submission may have at most {MAX_FILES} files"
            # It may hold the answer, so whatever is found missing goes to review.
            files[MAX_FILES:] = [SubmittedFile(replace(entry, name="?"), Document(), "there are too many files", "")]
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
        files.append(SubmittedFile(entry, document, problem, hashlib.sha256(data).hexdigest(), data))
    return files, fates


def _guesses(question: Question, files: list[SubmittedFile], claimed: set[str]) -> list[tuple[SubmittedFile, str]]:
    guesses = []
    for file in files:
        text = file.document.prose
        if file.entry.suffix == ".proof" and not isinstance(question.task, Proof):
            continue
        # A notebook that was claimed for its code may hold a derivation under no heading.
        free = file.entry.path not in claimed or (file.entry.suffix == ".ipynb" and "$" in text)
        if free and (file.error or text.strip()):
            guesses.append((file, text))
    return guesses
