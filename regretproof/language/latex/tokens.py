"""Text cut into TeX's tokens, with Unicode signs spelled as their macros."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from regretproof.errors import InputError
from regretproof.language.latex.letters import GREEK

MAX_LENGTH = 100_000

_SIGNS = {letter: "\\" + name for name, letter in GREEK.items()} | {
    sign: macro
    for macro, signs in {
        r"\le": "≤⩽≦", r"\ge": "≥⩾≧", r"\ne": "≠", "-": "−–‐‑", r"\cdot": "·⋅∙•", r"\times": "×", "*": "∗⋆",
        r"\div": "÷", "/": "∕⁄", r"\in": "∈", r"\sum": "∑", r"\prod": "∏", "√": "√", r"\infty": "∞", "'": "′’",
        r"\langle": "⟨〈", r"\rangle": "⟩〉", r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
        r"\|": "‖∥", "|": "∣", r"\implies": "⇒⟹∴", r"\iff": "⇔⟺⇐⟸", r"\forall": "∀", r"\dots": "…⋯", r"\to": "→",
        ":=": "≔≜≝", r"\approx": "≈", r"\top": "⊤", r"\qed": "∎□■◻✓", r"\land": "∧", r"\pm": "±", r"\because": "∵",
        r"\indicator": "𝟙", r"\ell": "ℓ",
    }.items()
    for sign in signs
}  # fmt: skip
_MARKS = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0303": r"\tilde"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_MATH_FENCE = re.compile(r"^```math[ \t]*$(.*?)^```", re.M | re.S)
_QUOTED_DISPLAY = re.compile(r"^> ?\$\$.*(\n>.*)*", re.M)
_HIDDEN = re.compile(
    r"^```.*?(?:^```|\Z)|<!--.*?(?:-->|\Z)|(?<!\S)~~(?=[$\w])[^\n~]{1,400}(?<=\S)~~(?![\w\\])"
    r"|\\verb(?P<mark>[^\w\s]).*?(?:(?P=mark)|$)"
    r"|(?P<remark>(?<!\\)%[^\n]*)"  # matched and left as it is, so that nothing opens inside it
    r"|\\begin\{(?P<name>verbatim|lstlisting|minted|comment|tikzpicture)\}.*?(?:\\end\{(?P=name)\}|\Z)"
    r"|^[ \t]*\\iffalse\b.*?(?:\\fi\b|\Z)|[\ufeff\u200b\u2061\u2062]",
    re.M | re.S,
)
# In Markdown, "50% of" starts no comment.
_PERCENTAGE = re.compile(r"(?<=[0-9])%(?= [a-z])")


class PlacedError(InputError):
    """A fault in the text, at a known place."""

    line = 1


class Token(NamedTuple):
    text: str  # a character, a macro with its backslash, or `\begin{name}`
    line: int
    column: int
    spaced: bool = False  # white space comes before it
    words: str = ""  # what a `\text` holds

    def error(self, cause: str) -> PlacedError:
        error = PlacedError(f"line {self.line}, column {self.column}: {cause}")
        error.line = self.line
        return error

    def spelled(self, *texts: str) -> list[Token]:
        """Other tokens that stand at this one's place."""
        return [Token(text, self.line, self.column, self.spaced and not i) for i, text in enumerate(texts)]


def source(tokens: Iterable[Token]) -> str:
    """The tokens as text again."""
    parts = [" " * t.spaced + (rf"\text{{{t.words}}}" if t.text == r"\text" and t.words else t.text) for t in tokens]
    return "".join(parts).strip()


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise PlacedError(f"a derivation may have at most {MAX_LENGTH} characters, and this has {len(text)}")
    text = re.sub(r"\r\n?", "\n", text)
    text = _QUOTED_DISPLAY.sub(lambda block: re.sub(r"(?m)^>", " ", block[0]), text)
    if "\\documentclass" not in text and "$" in text:
        text = _PERCENTAGE.sub(" ", text)
    text = _MATH_FENCE.sub(r"$$\1$$", text)
    text = _HIDDEN.sub(lambda hidden: hidden["remark"] or re.sub(r".", " ", hidden[0]), text)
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
    walker = LatexWalker(text, latex_context=LatexContextDb(), tolerant_parsing=True)
    state = walker.make_parsing_state()
    position, line, line_start, counted = 0, 1, 0, 0
    while True:
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        start, position, spelled = found.pos, found.pos + found.len, found.arg
        if breaks := text.count("\n", counted, start):
            line, line_start = line + breaks, text.rindex("\n", counted, start) + 1
        counted = start
        if found.tok == "macro":
            # The library lets a macro's name run on into letters such as η, which TeX does not.
            name = re.match(r"(?:begin|end)\s*\{[\w*]{1,40}\}|[A-Za-z]+|.", text[start + 1 : start + 80], re.S)
            spelled = "\\" + (name[0] if name else "")
            position = start + len(spelled)
            spelled = "\\ " if spelled[1:].isspace() else "".join(spelled.split())
        if found.tok != "comment":
            spaced = start > 0 and text[start - 1].isspace()
            yield Token(r"\par" if spelled == "\n\n" else spelled, line, start - line_start + 1, spaced)
