"""The shape of a document: its sections, statements, proofs and boxes, and its labels. Places are tokens' `order`s."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.document import ENDS
from regretproof.language.latex.tokens import source

_HEADING = re.compile(r"\\(part|chapter|(sub)*section)")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(\w+)\*?\}")
_KINDS = {
    "statement": re.compile(r"theo\w*|thm|lem\w*|prop\w*|cor\w*|claim|fact|problem|exercise|question", re.I),
    "proof": re.compile(r"proof|pf|solution|answer", re.I),
    "definition": re.compile(r"def\w*|assum\w*|hypothesis|notation", re.I),
    "algorithm": re.compile(r"algo\w*|procedure|protocol|tabbing", re.I),
    "table": re.compile(r"tabular\w*|longtable"),
}
_TITLE = re.compile(
    r"(\W|_|\\(noindent|textbf|textit|emph|bf|it|em|underline|(sub)*section|paragraph|item|textsc|\w+skip)\b)*"
    r"((?P<statement>Theorem|[Tt]hm|Lemma|Proposition|Corollary|Claim|定理|引理)|(?P<proof>[Pp]roof|Pf|Solution|证明))"
    r"(?![a-z]|\W*\\(eq)?ref| [\d.]+ [a-z])"
)
_LABELS, _REFERENCES = (r"\label", r"\tag"), (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref")
_ROW_ENDS = frozenset({r"\\", r"\par", *ENDS, *ENDS.values()})
_MAX_STATEMENT, _MAX_UNPROVED = 1500, 150  # tokens, for one that only a title marks
_MAX_TITLE = 30  # tokens


class DocumentLayout:
    def __init__(self, tokens: Tokens) -> None:
        self._end = len(tokens)
        self.headings: list[int] = []
        self.blocks: list[int] = []  # where a section or a statement starts, or a proof ends
        self.paragraphs: list[int] = []
        self.items: list[int] = []
        self.slides: list[int] = []
        self.labels: dict[str, range] = {}  # what each names: a row of a display, or a statement
        self.references: list[tuple[int, str]] = []
        self._spans: dict[str, list[range]] = {kind: [] for kind in _KINDS}
        self._announced: list[range] = []  # the statements that are set apart from a proof
        self._read_environments(tokens)
        self._read_titles(tokens)
        for spans in self._spans.values():
            spans.sort(key=lambda span: span.start)
        self.blocks = sorted({*self.blocks, *self.headings, *[span.start for span in self._spans["statement"]]})
        self._read_labels(tokens)

    def span(self, kind: str, place: int) -> range | None:
        spans = self._spans[kind]
        last = bisect_right(spans, place, key=lambda span: span.start) - 1
        return next((span for span in spans[max(0, last - 1) : last + 1] if place in span), None)

    def announces(self, place: int) -> bool:
        return any(place in span for span in self._announced)

    def next_of(self, marks: Sequence[int], place: int) -> int:
        found = bisect_right(marks, place)
        return marks[found] if found < len(marks) else self._end

    def last_of(self, marks: Sequence[int], place: int) -> int:
        found = bisect_right(marks, place)
        return marks[found - 1] if found else 0

    def _read_environments(self, tokens: Tokens) -> None:
        opened: dict[str, int] = {}
        for place, token in enumerate(tokens):
            text = token.text
            if _HEADING.fullmatch(text) or (text == "#" and token.column == 1):
                self.headings.append(place)
            elif text == r"\par":
                self.paragraphs.append(place)
            elif text in (r"\item", r"\end{itemize}", r"\end{enumerate}") or (text in "-*" and token.column == 1):
                self.items.append(place)
            elif edge := _ENVIRONMENT.fullmatch(text):
                kind = next((kind for kind, names in _KINDS.items() if names.fullmatch(edge[2])), None)
                if edge[1] == "begin":
                    opened[edge[2]] = place
                elif kind and edge[2] in opened:
                    self._add_environment(kind, range(opened.pop(edge[2]), place), tokens)
                if edge[2] == "frame":
                    self.slides.append(place)
                if kind is not None or edge[2] == "frame":
                    self.paragraphs.append(place)

    def _add_environment(self, kind: str, span: range, tokens: Tokens) -> None:
        self._spans[kind].append(span)
        if kind == "proof":
            self.blocks.append(span.stop)
        elif kind == "statement":  # a problem may hold its own solution
            starts = (at for at in span if tokens[at].text[:1] in "\\SsPpAa")
            answers = (at for at in starts if phrases.STARTS_ANSWER.match(source(tokens[at : at + _MAX_TITLE])))
            self._announced.append(range(span.start, next(answers, span.stop)))

    def _read_titles(self, tokens: Tokens) -> None:
        """A bold "Lemma 2." reaches to its "Proof.", or else to the end of its paragraph."""
        starts = sorted({0, *self.headings, *[place + 1 for place in self.paragraphs]})
        titles = [(at, found) for at in starts if (found := _TITLE.match(source(tokens[at : at + _MAX_TITLE])))]
        for (start, title), (end, following) in zip(titles, [*titles[1:], (self._end, None)], strict=False):
            is_proved = following and following["proof"] and end - start < _MAX_STATEMENT
            if title["statement"] and not self.span("statement", start):
                self._spans["statement"].append(
                    range(start, end if is_proved else min(start + _MAX_UNPROVED, self.next_of(self.paragraphs, start)))
                )
                if is_proved:
                    self._announced.append(range(start, end))
            elif title["proof"]:
                self._spans["proof"].append(range(start, min(end, self.next_of(self.headings, start))))

    def _read_labels(self, tokens: Tokens) -> None:
        rows = [place for place, token in enumerate(tokens) if token.text in _ROW_ENDS]
        for place, token in enumerate(tokens):
            if token.text not in (*_LABELS, *_REFERENCES, "("):
                continue
            text = source(tokens[place + 1 : place + (8 if token.text == "(" else 80)])
            name = re.match(r"\$?([\d.]+|\*+)\$?\)" if token.text == "(" else r"\*?\{([^{}]*)\}", text)
            if name and token.text in _LABELS:
                start = rows[at - 1] if (at := bisect_right(rows, place)) else 0
                statement = self.span("statement", place)
                is_at_the_head = statement and start <= statement.start
                row = range(start, self.next_of(rows, place))
                self.labels[name[1]] = statement if statement and is_at_the_head else row
            elif name and (token.text != "(" or token.spaced):
                self.references += [(place, each.strip()) for each in name[1].split(",")]
