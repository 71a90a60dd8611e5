"""Which of a student's files answers which question, and what became of the rest."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from regretproof.errors import InputError
from regretproof.files import decode
from regretproof.grading.answer import Answer
from regretproof.grading.archives import Allowance, Entry, unpacked
from regretproof.grading.assignment import Assignment, Question
from regretproof.grading.codefiles import FoundCode, code_answer, find_code
from regretproof.grading.documents import SHEET_SUFFIXES, STYLE_SUFFIXES, SUFFIXES, Document, read_document
from regretproof.grading.naming import Contents
from regretproof.grading.printed import transcript
from regretproof.grading.questions import Formula, Manual, Proof
from regretproof.grading.reassignment import Reassignment
from regretproof.grading.sheets.placing import Certainty
from regretproof.grading.sheets.restating import Handout
from regretproof.grading.sheets.splitting import Part
from regretproof.grading.sheets.traces import may_answer, symbols
from regretproof.grading.submitted import SubmittedFile
from regretproof.grading.written import WrittenWork

MAX_FILES = 300  # that are read for one student
MAX_SUBMISSION_TEXT = 1_500_000  # characters that are split into answers, for one student
MAX_CANDIDATES = 6  # past this many rival answers to one question, the staff pick
MAX_TRANSCRIPTS = 12  # PDF files of one student that are read
FINGERPRINT_LENGTH = 12

_BY_PRODUCTS = {".aux", ".log", ".out", ".synctex", ".fls", ".fdb_latexmk", ".toc", ".pyc", ".bak"}
_BY_PRODUCTS |= {".bib", ".bbl", ".blg", ".bst", ".nav", ".snm", ".xdv", "assignment.toml", "metadata.yml"}
# A self-check's page or an audit's witness, left in the folder that was handed in.
_OURS = re.compile(rb'<meta name="generator" content="regretproof|\A\s*\{\s*"format": "regretproof-')
_OURS_WITHIN = 1_000  # bytes from the start


@dataclass
class Candidates:
    """The rival answers to one question, by file. `guessed` means that nothing but elimination points at them."""

    answers: dict[str, Answer] = field(default_factory=dict)
    guessed: bool = False
    unread: dict[str, str] = field(default_factory=dict)  # files that may hold the answer, and why they were not read
    fingerprint: str = ""  # changes whenever the work that a reviewer would look at changes
    certainty: dict[str, Certainty] = field(default_factory=dict)  # that each text is the whole answer, if not sure
    outranked: list[str] = field(default_factory=list)  # other versions, which lost only by their names
    searched: dict[str, Answer] = field(default_factory=dict)  # with no answer found, the files that could hold one
    reassignment: Reassignment | None = None  # if the staff have said where the answer stands
    is_transcript: bool = False  # the answers were read back from PDF files, which stay among the `unread`


def find_answers(
    assignment: Assignment, entries: Iterable[Entry], reassignments: Mapping[str, Reassignment] | None = None
) -> tuple[dict[str, Candidates], dict[str, str]]:
    """The candidates for each question, and the fate of each file."""
    files, fates = read_files(entries, assignment.handed_out)
    search = _AnswerFinder(assignment, files, reassignments or {})
    found = {question.id: search.candidates(question) for question in assignment.questions}
    return found, fates | {file.entry.path: search.fate(file) for file in files}


class _AnswerFinder:
    def __init__(
        self, assignment: Assignment, files: list[SubmittedFile], reassignments: Mapping[str, Reassignment]
    ) -> None:
        self._handout, self._reassignments = assignment.handout, reassignments
        self._by_path = {file.entry.path: file for file in files}
        self._contents = Contents(assignment.questions)
        handed_out = (data for name, data in assignment.handout.items() if PurePosixPath(name).suffix in SUFFIXES)
        self._restated = Handout(map(decode, handed_out))
        self._written = WrittenWork(self._contents, files, self._restated)
        printouts = self._written.printouts
        self._files = [file for file in files if file.entry.path not in printouts]
        self._code = find_code(assignment, self._files, self._written.claimed)
        self._learners = {path: name for name, code in self._code.items() for path in code.claimed}
        self._companions = {
            file.entry.path for code in self._code.values() for each in code.answers for file in each.companions
        }
        self._uses: dict[str, list[str]] = {}

    def candidates(self, question: Question) -> Candidates:
        candidates, digests = Candidates(reassignment=self._reassignments.get(question.id)), set[str]()
        if candidates.reassignment:
            self._add_reassigned(question, candidates.reassignment, candidates, digests)
        elif question.id in self._code:
            self._add_code(question, self._code[question.id], candidates, digests)
        else:
            self._add_written(question, candidates, digests)
        if not candidates.reassignment and not any(answer.text.strip() for answer in candidates.answers.values()):
            searched = [file for file in self._files if self._may_hold(file, question.id)]
            candidates.searched = {file.entry.path: _whole_text(file) for file in searched}
            digests.update(file.digest for file in searched if file.error or not candidates.unread)
        candidates.fingerprint = hashlib.sha256(repr(sorted(digests)).encode()).hexdigest()[:FINGERPRINT_LENGTH]
        if candidates.unread and question.id not in self._code and not isinstance(question.task, Manual):
            self._add_transcribed(question, candidates)
        return candidates

    @cached_property
    def _transcribed(self) -> WrittenWork:
        printed = [file for file in self._files if file.entry.suffix == ".pdf"][:MAX_TRANSCRIPTS]
        sources = [
            SubmittedFile(replace(file.entry, name=f"{file.entry.name[: -len('.pdf')]}.tex"), Document(text), "", "")
            for file in printed
            if (text := transcript(file.data))
        ]
        return WrittenWork(self._contents, sources, self._restated)

    def _add_transcribed(self, question: Question, candidates: Candidates) -> None:
        """Only where no other file is known to answer. The fingerprint stays that of the files."""
        if candidates.guessed or not any(answer.text.strip() for answer in candidates.answers.values()):
            parts = [part for part in self._transcribed.offers(question.id) if part.text.strip()]
            answers = {part.file.entry.path: Answer(part.text) for part in parts}
            if answers and answers.keys() <= candidates.unread.keys():
                candidates.answers, candidates.guessed, candidates.is_transcript = answers, False, True
                self._use([self._by_path[path] for path in answers], question, candidates)

    def _add_reassigned(
        self, question: Question, place: Reassignment, candidates: Candidates, digests: set[str]
    ) -> None:
        if (file := self._by_path.get(place.path)) is None:
            return
        if file.error:
            candidates.unread[place.path] = file.error
            digests.add(file.digest)
        elif question.id in self._code:
            code = FoundCode([code_answer(file, self._files, self._handout, rivals=[])], [place.path])
            self._add_code(question, code, candidates, digests)
        else:
            candidates.answers[place.path] = Answer(self._written.excerpt(file, place.lines))
            digests.add(repr(candidates.answers[place.path]))
            self._use([file], question, candidates)

    def _add_code(self, question: Question, code: FoundCode, candidates: Candidates, digests: set[str]) -> None:
        candidates.guessed = not code.claimed
        for each in code.answers:
            if each.file.error:
                candidates.unread[each.file.entry.path] = each.file.error
                digests.add(each.file.digest)
            else:
                candidates.answers[each.file.entry.path] = each.answer
                digests.add(repr(each.answer))
                self._use([each.file, *each.companions], question, candidates)

    def _add_written(self, question: Question, candidates: Candidates, digests: set[str]) -> None:
        parts, named_unread = self._written.offers(question.id), self._written.unread_for(question.id)
        candidates.guessed = not parts and not named_unread
        if candidates.guessed:
            parts = self._guesses(question)
        for part in parts:
            path = part.file.entry.path
            candidates.answers[path] = Answer(part.text)
            candidates.certainty[path] = part.certainty
            digests.add(repr(Answer(part.text)))
            self._use([part.file], question, candidates)
        candidates.outranked = self._written.outranked(question.id)
        # A picture under no question's name may be any answer, or the rest of one.
        stray = [file for file in self._files if file.error and self._is_free(file)]
        candidates.unread = {file.entry.path: file.error for file in (*named_unread, *stray)}
        digests.update(file.digest for file in (*named_unread, *stray))

    def _guesses(self, question: Question) -> list[Part]:
        loose = [part for part in self._written.loose if self._is_free(part.file)]
        if not isinstance(question.task, Proof):
            loose = [part for part in loose if part.file.entry.suffix != ".proof"]
        if isinstance(question.task, Formula) and not self._has_namesake(question.id, question.task.name):
            loose = [replace(part, certainty=Certainty.INFERRED) for part in loose]
        return loose + self._written.leftovers

    def _has_namesake(self, question: str, name: str) -> bool:
        """Whether a value of this name may be meant for another question whose answer was not found either."""
        others = [other for other in self._contents.written.values() if other.id != question]
        return any(name in symbols(other.task) and not self._written.offers(other.id) for other in others)

    def _is_free(self, file: SubmittedFile) -> bool:
        path = file.entry.path
        is_taken = path in self._written.claimed or path in self._learners or path in self._companions
        return not is_taken and file.entry.suffix not in STYLE_SUFFIXES

    def _may_hold(self, file: SubmittedFile, question: str) -> bool:
        path = file.entry.path
        if self._written.may_hold(file, question) and path not in self._companions:
            return True
        if path in self._learners:
            return self._learners[path] != question and may_answer(
                file.document.code, question, self._learners[path], self._contents
            )
        return bool(file.document.code.strip()) and path not in self._companions and not self._written.is_host(file)

    def _use(self, files: Sequence[SubmittedFile], question: Question, candidates: Candidates) -> None:
        for file in files:
            role = f"{'tried' if candidates.guessed else 'graded'} as {question.id}"
            self._uses.setdefault(file.entry.path, []).append(role)

    def fate(self, file: SubmittedFile) -> str:
        """What became of the file, once all the questions have their candidates."""
        path = file.entry.path
        if path in self._written.printouts:
            return f"taken to be {self._written.printouts[path]} in print"
        uses = ", ".join(dict.fromkeys(self._uses.get(path, [])))
        if file.error and path not in self._companions:
            return f"read back into LaTeX, and {uses}" if uses else f"not read: {file.error}"
        remarks = self._written.remarks.get(path, [])
        if uses or remarks:
            return "; ".join(filter(None, [uses, *remarks]))
        if path in self._written.mains:
            return "includes the files that were graded"
        if path in self._written.claimed or path in self._learners:
            return "replaced by a later or better-named file"
        return "answers no question"


def _whole_text(file: SubmittedFile) -> Answer:
    return Answer("\n".join(text for text in (file.document.prose, file.document.code) if text.strip()))


def read_files(entries: Iterable[Entry], handout: Collection[bytes]) -> tuple[list[SubmittedFile], dict[str, str]]:
    """The files that may hold an answer, and the fate of each of the others."""
    files: list[SubmittedFile] = []
    fates = {}
    allowance, text_left = Allowance(), MAX_SUBMISSION_TEXT
    for entry in unpacked(entries, allowance):
        fates[entry.path] = "a system file" if entry.is_system else "a by-product, not an answer"
        if entry.is_system or not _BY_PRODUCTS.isdisjoint((entry.suffix, PurePosixPath(entry.name).name)):
            continue
        if len(files) >= MAX_FILES:
            # It may hold the answer, so whatever is found missing goes to review.
            cause = f"a submission may have at most {MAX_FILES} files"
            fates[entry.path] = f"not read: {cause}"
            files[MAX_FILES:] = [SubmittedFile(replace(entry, name="?"), Document(), cause, "")]
            continue
        document, problem, data = Document(), "", b""
        try:
            data = allowance.read(entry)
            if data in handout and entry.suffix not in STYLE_SUFFIXES:
                fates[entry.path] = "the handout, unchanged"
                continue
            if _OURS.search(data[:_OURS_WITHIN]):
                fates[entry.path] = "written by regretproof, not an answer"
                continue
            if entry.suffix not in SUFFIXES | STYLE_SUFFIXES:
                raise InputError(f"the grader cannot read {entry.suffix} files")
            document = read_document(entry.suffix, data)
            if entry.suffix in SHEET_SUFFIXES and (text_left := text_left - len(document.prose)) < 0:
                document = Document()
                raise InputError(f"a submission may have at most {MAX_SUBMISSION_TEXT:,} characters of text")
        except InputError as error:
            problem = str(error)
        files.append(SubmittedFile(entry, document, problem, hashlib.sha256(data).hexdigest(), data))
    return files, fates
