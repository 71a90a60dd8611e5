"""What a view shows of a step, and which token of the text each step belongs to."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from regretproof.language.latex.tidy import is_relation
from regretproof.language.latex.tokens import Token

_TONES = {
    **dict.fromkeys(("follows", "proved"), "good"),
    **dict.fromkeys(("suspect", "refuted", "undefined"), "bad"),
    **dict.fromkeys(("unknown", "unread", "large"), "warn"),
}
_GLYPHS = {"good": "✓", "bad": "✕", "warn": "?", "quiet": "○"}


class Ground(NamedTuple):
    """Something that a step follows from."""

    formula: str
    line: int | None = None  # None for a condition that had to be supposed
    is_repaired: bool = False  # the formula is the repair of that line


@dataclass(frozen=True)
class MarkedStep:
    """A string is shown as it is typed, unless it is `Markup`."""

    line: int
    column: int  # of its relation sign; 0 if only the line is known
    status: str
    reading: str  # or its source, if it is unread
    message: str = ""
    grounds: tuple[Ground, ...] = ()
    counterexample: tuple[str, ...] = ()  # in lines
    repair: str = ""  # in words, with `code` in backticks
    repaired: str = ""  # the step after its repair
    file: str = ""  # as an \input names it. Empty for the text itself
    needs_a_look: bool = False  # its note is open from the start, as that of a false step is

    @property
    def tone(self) -> str:
        return _TONES.get(self.status, "quiet")

    @property
    def glyph(self) -> str:
        return "!" if self.status == "unread" else _GLYPHS[self.tone]


@dataclass
class StepMark:
    """A step as it is drawn. Its number tells it from the other steps of its passage."""

    step: MarkedStep
    anchor: str  # the id of its note
    number: int = 0

    @property
    def classes(self) -> str:
        return f"{self.step.tone} n{self.number}" + (" unread" if self.step.status == "unread" else "")

    @property
    def link(self) -> Markup:
        step = self.step
        template = Markup('<a class="pin {}" href="#{}" title="{}">{}<i>{}</i></a>')
        return template.format(self.classes, self.anchor, step.status, step.glyph, self.number)


@dataclass
class MarkedPassage:
    """A paragraph, a heading, an item or a display, with the steps that stand in it."""

    kind: str = "paragraph"
    depth: int = 0  # of lists and loops
    is_stated: bool = False  # it stands in a theorem or the like
    line: int = 0
    label: str = ""  # an item's bullet or number
    parts: list[Markup] = field(default_factory=list)
    marks: list[StepMark] = field(default_factory=list)

    def add(self, marks: Iterable[StepMark]) -> None:
        for mark in marks:
            self.marks.append(mark)
            mark.number = len(self.marks)


class MarkQueue:
    """The marks in the order of the tokens. Each is handed out once, even if its own token is never drawn."""

    def __init__(self, tokens: Sequence[Token], marks: Iterable[StepMark]) -> None:
        places = sorted((token.file, token.line, token.column, token.order) for token in tokens)
        # All that a macro yields stands at one place, so its signs go to the steps there by turns.
        signs: defaultdict[tuple[str, int, int], deque[int]] = defaultdict(deque)
        for token in tokens:
            if is_sign(token):
                signs[token.file, token.line, token.column].append(token.order)

        def order(step: MarkedStep) -> int:
            place = step.file, step.line, step.column
            if signs[place]:
                return signs[place].popleft()
            following = bisect_left(places, place)
            is_in_the_file = following < len(places) and places[following][0] == step.file
            return places[following][3] if is_in_the_file else tokens[-1].order + 1

        self._waiting = deque(sorted(((order(mark.step), mark) for mark in marks), key=lambda each: each[0]))

    def until(self, order: int) -> dict[int, list[StepMark]]:
        """Those not yet handed out, up to and at the token of this order."""
        found: dict[int, list[StepMark]] = {}
        while self._waiting and self._waiting[0][0] <= order:
            place, mark = self._waiting.popleft()
            found.setdefault(place, []).append(mark)
        return found


def is_sign(token: Token) -> bool:
    return is_relation(token.text) or token.text == ":"
