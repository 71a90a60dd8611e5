"""A document with the files that it includes spliced in, and excerpts of it that keep the student's line numbers."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

from regretproof.grading.documents import LATEX_SUFFIXES, MAX_TEXT, STYLE_SUFFIXES
from regretproof.grading.naming import original_stem
from regretproof.grading.sheets.markup import without_inert
from regretproof.grading.submitted import SubmittedFile

MAX_INCLUSION_DEPTH = 8
MAX_INCLUDED = 5 * MAX_TEXT  # characters that all of one student's documents take from other files
MAX_INDENT = 200  # columns that an excerpt keeps to the left of its text

Span = tuple[int, int]

_INCLUSION = re.compile(
    r"\\(?:input|include|subfile|subfileinclude)\s?\{(?P<file>[^{}\n]{1,200})\}|\\input +(?P<bare>[\w./-]{1,200})"
    r"|\\(?:sub)?import\*?\{(?P<folder>[^{}\n]{0,200})\}\{(?P<imported>[^{}\n]{1,200})\}"
    r"|\\(?P<loader>usepackage|RequirePackage|documentclass)(?:\[[^\[\]]{0,200}\])?\{(?P<packages>[^{}]{1,400})\}"
)
_DOCUMENT_END = re.compile(r"\\end\{document\}|\\endinput\b")


@dataclass(frozen=True)
class _SplicedPart:
    start: int  # in the spliced text
    file: SubmittedFile
    line: int  # of the file, where the piece starts


def is_latex(file: SubmittedFile) -> bool:
    return file.entry.suffix in LATEX_SUFFIXES | STYLE_SUFFIXES or r"\documentclass" in file.document.prose


def is_main(file: SubmittedFile) -> bool:
    return r"\begin{document}" in file.document.prose and "{subfiles}" not in file.document.prose


class Source:
    """Only files of the submission are included, each once. An `\\input` that is not followed stays in the text."""

    def __init__(self, root: SubmittedFile, files: Sequence[SubmittedFile], allowed: int) -> None:
        self.root = root
        self.included: dict[str, SubmittedFile] = {}  # by path
        self.inputs: list[tuple[int, SubmittedFile]] = []  # where each text that the root itself includes starts
        self.styles: list[Span] = []  # where packages and classes lie
        self._by_stem: dict[tuple[str, str], list[SubmittedFile]] = {}
        for file in files:
            if not file.error:
                for stem in {file.stem.casefold(), original_stem(file.stem).casefold()}:
                    self._by_stem.setdefault((stem, file.entry.suffix), []).append(file)
        self._pieces: list[_SplicedPart] = []
        self._typed: list[str] = []
        self._visible: list[str] = []
        self._length = 0
        self.allowed = allowed  # characters that may still be included
        self._splice(root, 0)
        self.text = "".join(self._typed)
        self.visible = "".join(self._visible)  # with comments blanked and listings masked
        self._starts = [piece.start for piece in self._pieces]
        self._line_ends = [found.start() for found in re.finditer("\n", self.text)]

    def _splice(self, file: SubmittedFile, depth: int) -> None:
        text = file.document.prose + ("\n" if depth else "")
        visible = without_inert(text, latex=is_latex(file))
        end = found.start() if (found := _DOCUMENT_END.search(visible)) else len(text)
        place, line = 0, 1

        def copy(stop: int, resume: int) -> None:
            nonlocal place, line
            self._pieces.append(_SplicedPart(self._length, file, line))
            self._typed.append(text[place:stop])
            self._visible.append(visible[place:stop])
            self._length += stop - place
            place, line = resume, line + text.count("\n", place, resume)

        for command in _INCLUSION.finditer(visible, 0, end) if depth < MAX_INCLUSION_DEPTH else ():
            for name in _names(command):
                target = self._find(name, file)
                if target is None or not self._admit(target):
                    continue
                copy(command.end() if command["loader"] else command.start(), command.end())
                start = self._length
                self._splice(target, depth + 1)
                if command["loader"]:
                    self.styles.append((start, self._length))
                elif not depth:
                    self.inputs.append((start, target))
        copy(end, end)

    def _admit(self, file: SubmittedFile) -> bool:
        if file is self.root or file.entry.path in self.included or len(file.document.prose) > self.allowed:
            return False
        self.allowed -= len(file.document.prose)
        self.included[file.entry.path] = file
        return True

    def _find(self, name: str, user: SubmittedFile) -> SubmittedFile | None:
        """The file at that path. Failing that, the latest of that name, since Canvas drops folders and adds `-1`."""
        wanted = PurePosixPath(name.casefold())
        namesakes = self._by_stem.get((wanted.stem, wanted.suffix)) or self._by_stem.get((wanted.name, ".tex"), [])
        for base in (self.root, user):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(base.entry.path), posixpath.dirname(name)))
            beside = [file for file in namesakes if posixpath.normpath(posixpath.dirname(file.entry.path)) == folder]
            if beside:
                return max(beside, key=lambda file: (file.entry.order, wanted.name.startswith(file.stem.casefold())))
        latest = max((file.entry.order for file in namesakes), default=0)
        found = [file for file in namesakes if file.entry.order == latest]
        return found[0] if len(found) == 1 else None

    def file_at(self, place: int) -> SubmittedFile:
        return self._pieces[bisect_right(self._starts, place) - 1].file

    def line_at(self, place: int) -> int:
        piece = self._pieces[bisect_right(self._starts, place) - 1]
        return piece.line + bisect_left(self._line_ends, place) - bisect_left(self._line_ends, piece.start)

    def by_file(self, spans: Iterable[Span]) -> Iterator[Span]:
        """The spans, cut where the text passes from one file to another."""
        for start, end in spans:
            for border in self._starts[bisect_right(self._starts, start) : bisect_left(self._starts, end)]:
                if border > start:
                    yield start, border
                    start = border
            if end > start:
                yield start, end

    def spans_of(self, file: SubmittedFile, lines: Container[int]) -> list[Span]:
        """Where these lines of one of its files lie."""
        starts = [0, *(end + 1 for end in self._line_ends), len(self.text)]
        spans: list[Span] = []
        for start, end in self.by_file(pairwise(starts)):
            if self.file_at(start) is file and self.line_at(start) in lines:
                spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
        return spans

    def home(self, spans: Iterable[Span]) -> SubmittedFile:
        """The file that holds most of the spans."""
        sizes: Counter[str] = Counter()
        for start, end in self.by_file(spans):
            sizes[self.file_at(start).entry.path] += len(self.visible[start:end].strip())
        return self.included.get(max(sizes, key=sizes.__getitem__, default=""), self.root)

    def excerpt(self, spans: Iterable[Span], home: SubmittedFile) -> str:
        """The spans, each at its line and column in `home`. What comes from other files is put on one line."""
        pieces, line, column = [], 1, 0
        for start, end in self.by_file(sorted(spans)):
            text = self.text[start:end]
            if not text.strip():
                continue
            if self.file_at(start) is not home:
                text = " " + re.sub(r"\n[ \t]*\n", r" \\par ", self._uncommented(start, end).strip()).replace("\n", " ")
                text += " "
            else:
                if (gap := self.line_at(start) - line) > 0:
                    pieces.append("\n" * gap)
                    line, column = line + gap, 0
                pieces.append(" " * (self._column_at(start) - column))
                column = max(column, self._column_at(start))
            pieces.append(text)
            line += text.count("\n")
            column = len(text.rpartition("\n")[2]) + (0 if "\n" in text else column)
        return "\n".join(line.rstrip(" ") for line in "".join(pieces).rstrip().split("\n"))

    def _column_at(self, place: int) -> int:
        nearby = self.text[max(0, place - MAX_INDENT) : place]
        return len(nearby.rpartition("\n")[2])

    def _uncommented(self, start: int, end: int) -> str:
        pairs = zip(self.text[start:end], self.visible[start:end], strict=True)
        return "".join(" " if seen == " " else typed for typed, seen in pairs)


def _names(command: re.Match[str]) -> list[str]:
    if command["loader"]:
        suffix = ".cls" if command["loader"] == "documentclass" else ".sty"
        return [name.strip() + suffix for name in command["packages"].split(",")]
    name = command["file"] or command["bare"] or posixpath.join(command["folder"], command["imported"])
    return [name.strip(' "')]


def sources(files: Sequence[SubmittedFile]) -> list[Source]:
    """A source for each text that no other includes."""
    found: list[Source] = []
    included: set[str] = set()
    # Those that may include others come first, so that a file is seldom spliced and then found to be included.
    for file in sorted(files, key=lambda file: (not is_main(file), not _INCLUSION.search(file.document.prose))):
        if file.entry.path not in included and file.entry.suffix not in STYLE_SUFFIXES:
            found.append(Source(file, files if is_latex(file) else (), found[-1].allowed if found else MAX_INCLUDED))
            included.update(found[-1].included)
    return [source for source in found if source.root.entry.path not in included]
