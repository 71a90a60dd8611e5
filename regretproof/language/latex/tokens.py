"""Text cut into TeX's tokens, with Unicode signs spelled as their macros."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex.listings import is_program
from regretproof.language.letters import GREEK

MAX_LENGTH = 100_000

UNREAD = r"\unread "  # stands for a part of the page that is not read; its `words` say which
PROGRAM = r"\program "  # stands for a block of Python that claims nothing
BACKTICK = r"\backtick "  # opens and closes a relation that is set as code

_SIGNS = {letter: "\\" + name for name, letter in GREEK.items()} | {
    sign: macro
    for macro, signs in {
        r"\le": "≤⩽≦", r"\ge": "≥⩾≧", r"\ne": "≠", "-": "−–‐‑", r"\cdot": "·⋅∙•", r"\times": "×", "*": "∗⋆",
        r"\div": "÷", "/": "∕⁄", r"\in": "∈", r"\sum": "∑", r"\prod": "∏", "√": "√", r"\infty": "∞", "'": "′’",
        r"\langle": "⟨〈", r"\rangle": "⟩〉", r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
        r"\|": "‖∥", "|": "∣", r"\implies": "⇒⟹", r"\iff": "⇔⟺", r"\forall": "∀", r"\dots": "…⋯", r"\to": "→",
        ":=": "≔≜≝", r"\approx": "≈", r"\top": "⊤", r"\qed": "∎□■◻✓", r"\land": "∧", r"\pm": "±", r"\because": "∵",
        r"\indicator": "𝟙", r"\ell": "ℓ", r"\therefore": "∴", r"\impliedby": "⇐⟸", r"\notin": "∉", r"\exists": "∃",
        r"\subseteq": "⊂⊆", r"\supseteq": "⊃⊇", r"\nleq": "≰", r"\ngeq": "≱", r"\nless": "≮", r"\ngtr": "≯",
        r"\equiv": "≡", r"\ll": "≪", r"\gg": "≫", r"\lesssim": "≲", r"\gtrsim": "≳", r"\neg": "¬",
    }.items()
    for sign in signs
}  # fmt: skip
_MARKS = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0303": r"\tilde"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_MATH_FENCE = re.compile(r"^```math[ \t]*$(.*?)^```", re.M | re.S)
_QUOTED_DISPLAY = re.compile(r"^> ?\$\$.*(\n>.*)*", re.M)
_LEXEME = re.compile(
    r"(?P<par>\n[^\S\n]*\n\s*)|(?P<space>[^\S\n]+|\n|[\ufeff\u200b\u2061\u2062])"
    r"|(?P<hidden><!--.*?(?:-->|\Z)|(?<!\S)~~(?=[$\w])[^\n~]{1,400}(?<=\S)~~(?![\w\\])"
    r"|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)|^\\iffalse\b.*?(?:\\(?:fi|else)\b|\Z)"
    r"|</?(?:br|hr|p|div|span|em|strong|details|summary|center|ul|ol|li|h\d)(?: [^<>$\n]*)?/?>|^={3,}$)"
    r"|(?P<code>(?:```|^~~~(?=\w*$)).*?(?:```|^~~~|\Z)|\\verb(?P<mark>[^\w\s])[^\n]*?(?:(?P=mark)|$)"
    r"|\\begin\{(?P<name>[vV]erbatim|lstlisting|minted)\}.*?(?:\\end\{(?P=name)\}|\Z))"
    r"|(?P<backticked>(?<!`)`(?=[^`$'\n]*[<>=≤≥≠])[^`$'\n]{1,400}`)"
    r"|(?P<picture>\\begin\{tikzpicture\}.*?(?:\\end\{tikzpicture\}|\Z)|!\[[^\]\n]{0,200}\]\([^)\n]{0,400}\)|<img\b[^>]*>?)"
    r"|(?P<comment>%[^\n]*)"
    r"|\\(?:(?:begin|end)\s*\{[\w*]{1,40}\}|[A-Za-z]+|.)|\$\$|.",
    re.M | re.S,
)
_UNREAD_PARTS = {"code": "code and verbatim text are not read", "picture": "a picture is not read"}
# In Markdown, "50% of" and "is 50%, so" start no comment.
_PERCENTAGE = re.compile(r"(?<=[0-9])%(?= [a-z]|[,.;:)!?])")
_AFTER_A_NUMBER = re.compile(r"((?<![\\A-Za-z])[A-Za-z]{2,} |[,.:;] |\n|\()\$?[\d.]+\$? ?\Z")
_MAX_NUMBER = 40  # the characters before a % in which a number is sought


class PlacedError(InputError):
    """A fault in the text, at a known place."""

    line = 1


class Token(NamedTuple):
    text: str  # a character, a macro with its backslash, or `\begin{name}`
    line: int
    column: int
    spaced: bool = False  # white space comes before it
    words: str = ""  # what a `\text` holds
    is_name: bool = False  # these words are a symbol of the formula, and no prose
    order: int = 0  # its place in the text once macros are expanded
    file: str = ""  # as the \input names it, if it keeps its own line
    is_bold: bool = False  # or under an arrow
    is_mended: bool = False  # a bracket was added or dropped here

    def error(self, cause: str) -> PlacedError:
        error = PlacedError(f"line {self.line}, column {self.column}: {cause}")
        error.line = self.line
        return error

    def spelled(self, *texts: str) -> list[Token]:
        """Other tokens that stand at this one's place."""
        line, column, order, file = self.line, self.column, self.order, self.file
        return [
            Token(text, line, column, self.spaced and not i, order=order, file=file) for i, text in enumerate(texts)
        ]


def source(tokens: Iterable[Token]) -> str:
    """The tokens as text again."""
    return "".join(" " * token.spaced + _as_typed(token) for token in tokens).strip()


def _as_typed(token: Token) -> str:
    if token.words and token.text in ("=", r"\in"):
        return rf"\{token.words} "
    return rf"\text{{{token.words}}}" if token.text == r"\text" and token.words else token.text


def tokenize(text: str, limit: int = MAX_LENGTH) -> list[Token]:
    if len(text) > limit:
        raise PlacedError(f"a derivation may have at most {limit} characters, and this has {len(text)}")
    text = re.sub(r"\r\n?", "\n", text)
    text = _QUOTED_DISPLAY.sub(lambda block: re.sub(r"(?m)^>", " ", block[0]), text)
    if "\\documentclass" not in text and "$" in text:
        text = _PERCENTAGE.sub(" ", text)
    text = _MATH_FENCE.sub(r"$$\1$$", text)
    tokens: list[Token] = []
    for script, run in groupby(_scan(text), _script):
        first, *rest = run
        if script:
            letters = unicodedata.normalize("NFKC", "".join(token.text for token in (first, *rest)))
            tokens += first.spelled(script, "{", *[_SIGNS.get(c, c) for c in letters], "}")
            continue
        for token in (first, *rest):
            if token.text in _MARKS and tokens:
                tokens[-1:] = tokens[-1].spelled(_MARKS[token.text], tokens[-1].text)
            else:
                tokens += [token] if token.text.isascii() else token.spelled(*_spelling(token.text))
    return tokens


def _script(token: Token) -> str:
    return _SCRIPTS.get(unicodedata.decomposition(token.text[0]).partition(" ")[0], "")


def _spelling(text: str) -> list[str]:
    if text in _SIGNS or len(text) > 1:
        return [_SIGNS.get(text, text)]
    usual = unicodedata.normalize("NFKD", text)
    top, slash, bottom = usual.partition("⁄")
    if slash:
        return [r"\frac", "{", *top, "}", "{", *bottom, "}"]
    if usual[1:] in _MARKS:
        return [_MARKS[usual[1:]], _SIGNS.get(usual[0], usual[0])]
    return [_SIGNS.get(usual, usual if len(usual) == 1 else text)]


def _scan(text: str) -> Iterator[Token]:
    line, line_start = 1, 0
    for found in _LEXEME.finditer(text):
        start, kind, spelled = found.start(), found.lastgroup, found[0]
        token = Token(spelled, line, start - line_start + 1, start > 0 and text[start - 1].isspace())
        if kind is None:
            yield token._replace(text="\\ " if spelled[1:].isspace() else "".join(spelled.split()))
        elif kind == "par":
            yield token._replace(text=r"\par", spaced=True)
        elif kind == "backticked":
            inside = [each._replace(line=line, column=token.column + each.column) for each in _scan(spelled[1:-1])]
            yield from [*token.spelled(BACKTICK), *inside, *token.spelled(BACKTICK)]
        elif kind == "code" and is_program(spelled):
            yield token._replace(text=PROGRAM)
        elif kind in _UNREAD_PARTS:
            yield token._replace(text=UNREAD, words=_UNREAD_PARTS[kind])
        elif kind == "comment" and "$" in spelled and _AFTER_A_NUMBER.search(text[max(0, start - _MAX_NUMBER) : start]):
            yield token._replace(text=UNREAD, words=r"this % hides the rest of its line; write \% for a percentage")
        if "\n" in spelled:
            line, line_start = line + spelled.count("\n"), start + spelled.rindex("\n") + 1
