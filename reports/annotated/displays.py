"""A formula of the text, inline or in rows, with a pin on the sign of each step."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, fromstring

from markupsafe import Markup

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Cursor, Tokens
from regretproof.language.latex.tokens import UNREAD, Token, source
from regretproof.reports.annotated.marks import StepMark, is_sign
from regretproof.reports.annotated.mathml import NotTypesetError, typeset

_PRIVATE = 0xF0000  # the first character of a plane that no text uses
_MAX_TOKENS = 3_000  # of a formula that is typeset
_ROWS = re.compile(r"\\begin\{(align|alignat|aligned|alignedat|split|gather|gathered|multlined|array|eqnarray)\*?\}")
_DEFINES = re.compile(r"\\(.?def|let|(re)?new(command|environment)|Declare\w+)")
_DROPPED = re.compile(
    r"\\(nonumber|notag|qedhere|par|protect|relax|xspace|allowbreak|displaybreak|pause|hfill|small|footnotesize|large"
    r"|Large|ensuremath|lefteqn|smash|mathclap|shove(left|right)|MoveEqLeft|boldmath|mathop|mathrel|mathbin"
    r"|nolimits|backtick )"
)
_DROPPED_WITH_ARGUMENT = re.compile(r"\\(label|vspace|color|textcolor|href|style|class|cite[pt]?)")
_WORDS = re.compile(r"\\(text(rm|it|bf|sf|tt|sc|up|normal)?|[mhf]box|emph|(short)?intertext|footnote)")
_REFERENCES = (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\tag")
_SPELLINGS = {
    **dict.fromkeys((r"\mathbbm", r"\mathds"), r"\mathbb"),
    **dict.fromkeys((r"\bm", r"\pmb"), r"\boldsymbol"),
    **dict.fromkeys((r"\coloneqq", r"\coloneq", r"\defeq"), "≔"),
    **dict.fromkeys((r"\lVert", r"\rVert", r"\Vert"), r"\|"),
    **dict.fromkeys((r"\lvert", r"\rvert", r"\vert"), "|"),
    **{
        r"\arg": r"\operatorname{arg}",
        r"\indicator": "𝟙",
        r"\qed": "∎",
        "√": r"\surd",
        r"\newline": r"\\",
        "%": r"\%",
        "#": r"\#",
    },
    **{r"\begin{dcases}": r"\begin{cases}", r"\end{dcases}": r"\end{cases}"},
    **{rf"\{edge}{{{name}}}": rf"\{edge}{{split}}" for edge in ("begin", "end") for name in ("aligned", "align")},
}

Pins = Mapping[int, Sequence[StepMark]]  # by the order of a token
Prose = Callable[[Tokens], str]  # the characters that some words of the text stand for


class FormulaSetter:
    def __init__(self, pins: Pins, prose: Prose) -> None:
        self._pins, self._prose = dict(pins), prose

    def inline(self, tokens: Tokens) -> Markup:
        return Markup('<span class="inline">{}</span>').format(self._cell(tokens, False) + self._left_over())

    def display(self, tokens: Tokens) -> Markup:
        """A grid, whose rows line up at their first `&`."""
        rows = [_split(row, ["&"]) for row in _rows(tokens)]
        cells = []
        for left, *rest in rows:
            if rest:
                right = [token for cell in rest[:2] for token in cell]
                right += [token for cell in rest[2:] if cell for token in (*cell[0].spelled(r"\quad"), *cell)]
                cells += [("left", self._cell(left, True)), ("right", self._cell(right, True))]
            else:
                cells.append(("whole", self._cell(left, True)))
        if left_over := self._left_over():
            cells.append(("whole", left_over))
        grid = Markup().join(Markup('<div class="{}">{}</div>').format(*cell) for cell in cells)
        return Markup('<div class="rows">{}</div>').format(grid)

    def _left_over(self) -> Markup:
        return self._links(list(self._pins))

    def _links(self, orders: Sequence[int]) -> Markup:
        return Markup().join(mark.link for order in orders for mark in self._pins.pop(order, ()))

    def _cell(self, tokens: Tokens, is_display: bool) -> Markup:
        """A pin that belongs to no sign stands at the start. What cannot be typeset is shown as its source."""
        if not tokens:
            return Markup()
        signs = {token.order for token in tokens if is_sign(token)}
        start = self._links([order for order in self._pins if order <= tokens[-1].order and order not in signs])
        # A bracket that a row opens may be closed in the next row, or never.
        for attempt in (tokens, [token for token in tokens if token.text not in (r"\left", r"\right", r"\middle")]):
            writer = _LatexWriter(self._pins, self._prose)
            try:
                latex = writer.formula(attempt)
                shown = typeset(latex, writer.inserts, is_display) if latex.strip() else Markup()
            except (NotTypesetError, InputError, RecursionError):
                continue
            self._pins = {order: marks for order, marks in self._pins.items() if order not in writer.pinned}
            return start + shown
        typed = (Markup("{}{}{}").format(" " * t.spaced, t.text, self._links([t.order])) for t in tokens)
        return Markup('{}<code class="source">{}</code>').format(start, Markup().join(typed))


class _LatexWriter:
    """Tokens as the LaTeX that the converter knows."""

    def __init__(self, pins: Pins, prose: Prose) -> None:
        self._pins, self._prose = pins, prose
        self.inserts: dict[str, Element] = {}
        self.pinned: set[int] = set()

    def formula(self, tokens: Tokens) -> str:
        if len(tokens) > _MAX_TOKENS:
            raise NotTypesetError
        if not tokens:
            return ""
        cursor, parts = Cursor(tokens, tokens[0]), []
        while cursor.text:
            parts.append(self._next(cursor))
        return "".join(parts)

    def _next(self, cursor: Cursor) -> str:
        token = cursor.take()
        text = _SPELLINGS.get(token.text, token.text)
        if _DEFINES.fullmatch(text) or ord(text[0]) >= _PRIVATE:
            raise NotTypesetError
        if _DROPPED.fullmatch(text) or (text == r"\limits" and cursor.peek(-2).text == "}"):
            return ""
        if _DROPPED_WITH_ARGUMENT.fullmatch(text) or text == r"\hspace":
            cursor.skip("*")
            cursor.argument()
            return r"\quad " if text == r"\hspace" else ""
        if text in _REFERENCES:
            cursor.skip("*")
            return r"\quad " * (text == r"\tag") + f"{self._text('(')}{self._words(cursor.argument())}{self._text(')')}"
        if _WORDS.fullmatch(text):
            return "{" + self._words(cursor.argument()) + "}"
        if text in (r"\operatorname", r"\mathrm", r"\mathsf", r"\mathtt"):
            return self._name(cursor, is_operator=text == r"\operatorname")
        if text == UNREAD:
            return self._text(f"[{token.words}]")
        if text == r"\\":
            _skip_row_spacing(cursor)
        if token.order in self._pins and is_sign(token):
            return self._pinned(token, text, cursor)
        # A space ends a macro's name, and keeps `2in` from being a length.
        is_a_digit = text.isdigit() or text == "."
        return text + " " * (text[1:].isalpha() or (is_a_digit and not (cursor.text.isdigit() or cursor.text == ".")))

    def _pinned(self, token: Token, text: str, cursor: Cursor) -> str:
        marks = self._pins[token.order]
        self.pinned.add(token.order)
        pin = Element("mover", {"class": marks[0].classes})
        SubElement(pin, "mtext").extend(fromstring(mark.link) for mark in marks)
        pair = {":=": "≔", "=:": "≕", "<=": r"\le", ">=": r"\ge"}.get(text + cursor.text)
        if pair:
            cursor.take()
        return f"{{{self._placeholder(pin)} {pair or text} }}"

    def _name(self, cursor: Cursor, is_operator: bool) -> str:
        cursor.skip("*")
        inside = cursor.argument()
        word = "".join(token.text for token in inside if token.text != r"\,")
        if not word.isalpha() or len(word) == 1:
            return rf"\mathrm{{{self.formula(inside)}}}"
        return rf"\operatorname{{{word}}}" if is_operator and word.isascii() else self._text(word)

    def _words(self, tokens: Tokens) -> str:
        """Prose within a formula, which may hold formulas in turn."""
        parts = []
        for place, part in enumerate(_split(tokens, ["$", r"\(", r"\)"])):
            if place % 2:
                parts.append(self.formula(part))
            elif part:
                after = next((token for token in tokens if token.order > part[-1].order), None)
                parts.append(self._text(self._prose(part) + " " * (after is None or after.spaced)))
        return "".join(parts)

    def _text(self, words: str) -> str:
        element = Element("mtext")
        element.text = words.replace(" ", "\N{NO-BREAK SPACE}")
        return self._placeholder(element)

    def _placeholder(self, element: Element) -> str:
        character = chr(_PRIVATE + len(self.inserts))
        self.inserts[character] = element
        return character


def _skip_row_spacing(cursor: Cursor) -> None:
    cursor.skip("*")
    if re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", source(cursor.tokens[cursor.position : cursor.position + 9])):
        cursor.option()


def _split(tokens: Tokens, marks: Collection[str]) -> list[list[Token]]:
    """At the marks outside braces and environments. Brackets do not count, as they may span rows."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        if depth <= 0 and token.text in marks:
            parts.append([])
        else:
            depth += token.text.startswith(("{", r"\begin{")) - token.text.startswith(("}", r"\end{"))
            parts[-1].append(token)
    return parts


def has_rows(tokens: Tokens) -> bool:
    return bool(tokens and _ROWS.fullmatch(tokens[0].text))


def _rows(tokens: Tokens) -> list[Tokens]:
    rows: list[Tokens] = []
    for row in _split(_without_layout(tokens), [r"\\", r"\newline"]):
        if row:
            cursor = Cursor(row, row[0])
            _skip_row_spacing(cursor)
            rows.append(row[cursor.position :])
    return rows


def _without_layout(tokens: Tokens) -> Tokens:
    """A display that only wraps an `aligned` or its like has the rows of that."""
    opens = next((place for place, token in enumerate(tokens) if _ROWS.fullmatch(token.text)), None)
    if opens is None or not re.fullmatch(
        r"(\\label ?\{[^{}]*\}|\\[a-z]*(size|small|style)| )*", source(tokens[:opens])
    ):
        return tokens
    opener, cursor = tokens[opens], Cursor(tokens[opens + 1 :], tokens[opens])
    if cursor.text == "[" and cursor.peek(2).text == "]":
        cursor.option()
    if re.search("array|at", opener.text.replace("eqnarray", "").replace("gather", "")) and cursor.text == "{":
        cursor.group()
    inside, *after = _split(cursor.tokens[cursor.position :], [opener.text.replace("begin", "end")])
    return [*inside, *(token for part in after for token in part)]
