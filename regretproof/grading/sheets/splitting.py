"""Each question's part of a sheet, and what is left over."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from regretproof.grading.labels import ARGUMENT_WORDS, read_label
from regretproof.grading.naming import Contents
from regretproof.grading.questions import Manual, Proof
from regretproof.grading.sheets.markers import Kind, Marker, find_markers
from regretproof.grading.sheets.markup import Braces, has_content, without_spans
from regretproof.grading.sheets.placing import ALL_SOLUTIONS, Certainty, Place, Stretch, Walk
from regretproof.grading.sheets.restating import Handout, asks, demand_length
from regretproof.grading.sheets.source import Source, Span, is_latex
from regretproof.grading.submitted import SubmittedFile

MAX_MACRO = 1_000  # characters of a macro's body that are searched for a heading

_DOCUMENT_START = re.compile(r"\\documentclass(?:\[[^\[\]]{0,200}\])?\{[^{}]{0,80}\}|(?P<body>\\begin\{document\})")
_SOLUTION_WRAPPER = re.compile(r"\\end\{(?:solution|soln?|answer)\*?\}")


@dataclass(frozen=True)
class Part:
    file: SubmittedFile  # whose lines the text has
    text: str  # with the document's macros; empty if nothing stands under the question's heading
    certainty: Certainty


class Lines(NamedTuple):
    file: SubmittedFile
    first: int
    last: int


class Headed(NamedTuple):
    line: int  # of the heading
    text: str


@dataclass(frozen=True)
class Split:
    parts: dict[str, Part]  # by question
    leftover: Part | None  # the text that belongs to no question
    leftover_lines: list[Lines]
    restated_lines: list[Lines]


class Sheet:
    def __init__(self, source: Source, contents: Contents, handout: Handout) -> None:
        self.source, self._contents, self._handout = source, contents, handout
        definitions = list(Braces(source.visible).definitions(MAX_MACRO))
        starts = list(_DOCUMENT_START.finditer(source.visible))
        preamble = next(([(0, start.end())] for start in starts if start["body"]), [])
        # The LaTeX reader gets what it needs of the preamble, and every macro, wherever it was defined.
        self._kept = [start.span() for start in starts if preamble and start.end() <= preamble[0][1]]
        self._kept += [(each.start, each.end) for each in definitions if "@" not in each.name]
        self._unread = [*preamble, *source.styles, *((each.start, each.end) for each in definitions)]
        self._unread += [start.span() for start in starts]
        self._body = without_spans(source.visible, self._unread)
        self._markers = find_markers(self._body, definitions, latex=is_latex(source.root))
        if source.root.entry.suffix in (".txt", ".text", ""):  # where # also starts a comment
            self._markers = [replace(each, rank=each.rank + 1) for each in self._markers]
        self._markers = sorted([*self._file_markers(), *self._markers], key=lambda marker: marker.start)

    @property
    def has_structure(self) -> bool:
        """Whether anything in it could be the heading of a question."""
        headings = [each for each in self._markers if each.kind in (Kind.SECTION, Kind.HEADING)]
        headings = [each for each in headings if not ARGUMENT_WORDS.match(each.title)]
        return len(headings) > 1 or any(each.count > 1 or _is_later(each) for each in self._markers)

    def _file_markers(self) -> Iterator[Marker]:
        """In a document that is only a list of `\\input`, the names of the files are the headings."""
        source, written = self.source, list(self._contents.written.values())
        own = [each for each in self._markers if source.file_at(each.start) is source.root]
        if not any(each.count or each.label or self._contents.by_words(each.title) for each in own):
            for start, file in source.inputs:
                naming = self._contents.by_file_name(file.stem, written)
                if naming and naming.worded:
                    yield Marker(Kind.SECTION, start, start, "file", title=naming.question, rank=-1)
                elif naming:
                    label = read_label("Problem " + ".".join(map(str, naming.address)))
                    yield Marker(Kind.SECTION, start, start, "file", label, rank=-1)

    def split(self, root: Place, *, numbered: bool) -> Split:
        """See `Walk` for `root` and `numbered`."""
        walk = Walk(self._body, self._markers, self._contents, root, numbered=numbered)
        furniture = self._furniture(walk)
        body = without_spans(self._body, furniture)
        work = _own_work(walk.stretches, body, self._handout, is_one_answer=bool(root.question))
        hidden = _Hidden(len(body), self._unread + furniture)
        parts, used = {}, set[int]()
        headed = {stretch.place.question: stretch.place.certainty for stretch in walk.stretches}
        for name in self._contents.questions:
            chosen, certainty = self._chosen(name, work, is_headed=name in headed)
            used.update(stretch.start for stretch in chosen)
            if chosen:
                parts[name] = self._part(chosen, certainty, hidden)
            elif name in headed:
                parts[name] = Part(self.source.root, "", headed[name])
        is_uncut = _size(work, body) == _size(walk.stretches, body)
        if root.question and work and is_uncut and not self.source.included:
            parts[root.question] = Part(self.source.root, self.source.root.document.prose, root.certainty)
        rest = [stretch for stretch in work if stretch.start not in used]
        self._doubt_borders(parts, work, used, is_whole=root.is_known)
        leftover = self._part(rest, Certainty.GUESSED, hidden) if rest else None
        restated = _Hidden(len(body), [(each.start, each.end) for each in work]).outside(0, len(body))
        return Split(
            parts, leftover, self._lines([(each.start, each.end) for each in rest], body), self._lines(restated, body)
        )

    def excerpt(self, spans: list[Span], home: SubmittedFile) -> str:
        """What somebody has picked out by hand. The headings and lists that shape the sheet are no part of it."""
        walk = Walk(self._body, self._markers, self._contents, Place(), numbered=True)
        hidden = _Hidden(len(self._body), self._unread + self._furniture(walk))
        return self._with_macros([span for start, end in spans for span in hidden.outside(start, end)], home)

    def headed(self) -> dict[str, Headed]:
        """All that stands under the heading of each question, even if it only asks, as in a handout."""
        walk = Walk(self._body, self._markers, self._contents, Place(), numbered=True)
        hidden, found = _Hidden(len(self._body), self._unread + self._furniture(walk)), {}
        for name, address in self._contents.addresses.items():
            stretches = [each for each in walk.stretches if each.place.holds(Place(name, address))]
            if stretches:
                first = next((each for each in stretches if each.place.question), stretches[0])
                line = self.source.line_at(first.opener.start if first.opener else first.start)
                found[name] = Headed(line, self._part(stretches, Certainty.SURE, hidden).text)
        return found

    def _furniture(self, walk: Walk) -> list[Span]:
        return walk.furniture + [found.span() for found in _SOLUTION_WRAPPER.finditer(self._body)]

    def _chosen(self, name: str, work: list[Stretch], *, is_headed: bool) -> tuple[list[Stretch], Certainty]:
        place = Place(name, self._contents.addresses[name])
        own = [stretch for stretch in work if stretch.place.question == name]
        shared = [stretch for stretch in work if not stretch.place.question and stretch.place.holds(place)]
        if own:
            certainty = min(stretch.place.certainty for stretch in own)
            if not isinstance(self._contents.questions[name].task, (Proof, Manual)):
                return own, certainty
            # What a problem says before its parts may define their symbols.
            return [stretch for stretch in shared if stretch.start < own[0].start] + own, certainty
        has_parts = any(stretch.place.question and stretch.place.address[:1] == place.address[:1] for stretch in work)
        if not has_parts or (not is_headed and place.address[1:] == (1,)):
            return shared, Certainty.GUESSED
        return [], Certainty.GUESSED

    def _doubt_borders(self, parts: dict[str, Part], work: list[Stretch], used: set[int], *, is_whole: bool) -> None:
        """An answer may be cut short by text that was not placed, or run on into an answer that was not found."""
        doubted, left = set(), set()
        for stretch, following in zip(work, work[1:], strict=False):
            if following.place.question != stretch.place.question:
                left.add(stretch.place.question)
                if following.start not in used:
                    doubted.add(stretch.place.question)
                if following.place.question in left:
                    doubted.add(following.place.question)
        names = list(self._contents.written)
        for name, following_name in zip(names, names[1:], strict=False):
            is_sibling = self._contents.addresses[name][:1] == self._contents.addresses[following_name][:1]
            if following_name not in parts and (not is_whole or (is_sibling and len(parts) > 1)):
                doubted.add(name)
        for name in doubted & parts.keys():
            parts[name] = replace(parts[name], certainty=min(parts[name].certainty, Certainty.INFERRED))

    def _part(self, stretches: list[Stretch], certainty: Certainty, hidden: _Hidden) -> Part:
        spans = [span for stretch in stretches for span in hidden.outside(stretch.start, stretch.end)]
        home = self.source.home(spans)
        return Part(home, self._with_macros(spans, home), certainty)

    def _with_macros(self, spans: list[Span], home: SubmittedFile) -> str:
        macros = [span for span in self._kept if spans and span[0] < spans[-1][1]]
        return self.source.excerpt(macros + spans, home)

    def _lines(self, spans: Iterable[Span], body: str) -> list[Lines]:
        lines = []
        for start, end in self.source.by_file(spans):
            if has_content(text := body[start:end]):
                first, last = end - len(text.lstrip()), start + len(text.rstrip()) - 1
                lines.append(Lines(self.source.file_at(first), self.source.line_at(first), self.source.line_at(last)))
        return lines


def own_lines(excerpt: str) -> list[int]:
    """The numbers of the lines that an answer takes from its file, apart from the macros that go with it."""
    macros = [(each.start, each.end) for each in Braces(excerpt).definitions(MAX_MACRO)]
    body = without_spans(excerpt, [*macros, *(start.span() for start in _DOCUMENT_START.finditer(excerpt))])
    return [number for number, line in enumerate(body.split("\n"), 1) if line.strip()]


class _Hidden:
    """Ranges of a text that may overlap."""

    def __init__(self, length: int, spans: list[Span]) -> None:
        self._mask = bytearray(length)
        reached = 0
        for start, end in sorted(spans):
            start, reached = max(start, reached), max(end, reached)
            self._mask[start:reached] = b"x" * (reached - start)

    def outside(self, start: int, end: int) -> Iterator[Span]:
        return (found.span() for found in re.compile(b"\0+").finditer(self._mask, start, end))


def _own_work(stretches: list[Stretch], body: str, handout: Handout, *, is_one_answer: bool) -> list[Stretch]:
    """The stretches that say something, without the restated questions."""
    work: list[Stretch] = []
    restated: set[int] = set()  # by their starts
    unsolved: list[Stretch] = []  # what may yet turn out to be a question
    for stretch in stretches:
        opener, text = stretch.opener, body[stretch.start : stretch.end]
        is_sure = opener is not None and (opener.kind is Kind.SOLUTION or bool(opener.label and opener.label.solution))
        is_answer = is_sure or (opener is not None and opener.kind is Kind.ANSWER and has_content(text))
        if opener and is_answer:
            for earlier in unsolved:
                is_related = opener.style == ALL_SOLUTIONS or _is_related(earlier.place, stretch.place)
                if is_related and asks(body[earlier.start : earlier.end]):
                    restated.add(earlier.start)
                elif is_related and is_sure:
                    restated.add(earlier.start)
                    stretch = replace(stretch, place=stretch.place.at_most(Certainty.INFERRED))  # it may be working
            unsolved = []
        if not is_sure:
            length = handout.quoted_length(text)
            demand = 0 if length or is_one_answer else demand_length(text)
            # "Find the minimum: eta = ..." may be all that the student wrote.
            if not stretch.place.question or has_content(text[demand:]):
                length += demand
            stretch = replace(stretch, start=stretch.start + length)
        if has_content(body[stretch.start : stretch.end]):
            work.append(stretch)
            if not is_answer:
                unsolved.append(stretch)
    return [stretch for stretch in work if stretch.start not in restated]


def _size(stretches: list[Stretch], body: str) -> int:
    return sum(each.end - each.start for each in stretches if has_content(body[each.start : each.end]))


def _is_related(first: Place, second: Place) -> bool:
    return first.holds(second) or second.holds(first)


def _is_later(marker: Marker) -> bool:
    return marker.label is not None and marker.label.address != (1,) and not marker.label.word
