"""A whole document, as people write it, cut into its chains. What cannot be read costs only its own place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, texts
from regretproof.language.latex.document import ENDS, OUTSIDE_DOLLARS, CutText, MathSpan, as_rows, cut
from regretproof.language.latex.layout import DocumentLayout
from regretproof.language.latex.macros import Include
from regretproof.language.latex.manuscript_macros import expanded
from regretproof.language.latex.mending import mended
from regretproof.language.latex.passages import Passage, PassageBuilder
from regretproof.language.latex.tokens import Token, source, tokenize

MAX_LENGTH = 2_000_000  # the characters of one file

# Programs, drawings, and the settings at the head of a Markdown file. A picture outside a figure may hold a proof.
_NO_MATHEMATICS = re.compile(
    r"\A---\n.{0,4000}?\n---$|^[ \t]*```[ \t]*\{?(?!math|latex|tex|text|=)[a-zA-Z].*?(?:^[ \t]*```|\Z)"
    r"|\\begin\{(?P<name>lstlisting|minted|tikzpicture|picture|thebibliography)\}.*?(?:\\end\{(?P=name)\}|\Z)"
    r"|^:::[^\n]*|\{#[a-z][-\w:]*\}|<(?:a|font|table|td|tr|th|style|iframe)\b[^<>$\n]*>"
    r"|\]\((?=http|#)[^()\s]*\)|https?://[^\s{}$]*",
    re.M | re.S,
)
_FIGURE = re.compile(r"\\begin\{(?P<name>(?:wrap)?figure\*?|frame)\}.*?(?:\\end\{(?P=name)\}|\Z)", re.S)
_PICTURE = re.compile(r"\\(includegraphics|multiinclude)\*?\s*(<[^<>]*>)?(\[[^\]]*\])?\s*\{[^{}]*\}")
_VERBATIM = re.compile(r"\\verb(?P<mark>[^\w\s])[^\n<>=]*?(?P=mark)")
_WORDS = re.compile(r"(?<![\\\w])[a-z]{2,} [a-z]{2,} [a-z]{2,} [a-z]{2,}|[^\x00-\u2bff]")
_A_TERM_BEFORE = re.compile(r"((?<![A-Za-z])[A-Za-z]|\d|[)}|]) ?$")
_A_TERM_AFTER = re.compile(r"=? ?([A-Za-z](?![A-Za-z])|[-\d(|]|\\[a-z]+)")
_IN_A_TERM = re.compile(r"\\\{((?!\\\}).)*$|(P|Pr|P\}) ?(\\left)?[(\[][^)\]]*$")  # the condition of a set, or an event
_A_LIMIT = re.compile(r"\b(as|when|for|limits?|and)\W*\\?\w+ ?$")


class CutManuscript(NamedTuple):
    layout: DocumentLayout
    passages: list[Passage]
    mentions: list[Passage]  # the terms that stand alone, of which the words may say something


def manuscript_tokens(text: str, include: Include | None = None) -> list[Token]:
    """After macros. Those of an included file have its name, and their own lines."""
    return expanded(text, include, _scanned)


def cut_manuscript(text: str, include: Include | None = None) -> CutManuscript:
    tokens = manuscript_tokens(text, include)
    builder = PassageBuilder(set(), layout := DocumentLayout(tokens), 0, mended)
    builder.read(_cut(on_the_page(tokens), text))
    passages = [each for each in _flattened(builder.finish()) if not each.fault or _may_claim(each, tokens)]
    for passage, following in pairwise(passages):  # the words between two chains of one formula
        passage.after = passage.after or following.before
    return CutManuscript(layout, sorted(passages, key=lambda each: each.place.order), builder.mentions)


def _scanned(text: str) -> list[Token]:
    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0])

    if len(text) > MAX_LENGTH:
        raise InputError(f"a text may have at most {MAX_LENGTH} characters, and this has {len(text)}")
    text = _VERBATIM.sub(blank, _NO_MATHEMATICS.sub(blank, re.sub(r"\r\n?", "\n", text)))
    return tokenize(_FIGURE.sub(lambda figure: _PICTURE.sub(blank, figure[0]), text), MAX_LENGTH)


def on_the_page(tokens: Tokens) -> list[Token]:
    """Those that make up the page, in a shape that can be cut at its formulas."""
    return _with_closed_arguments(_body(tokens))


def _body(tokens: Tokens) -> list[Token]:
    """Without the preamble, nor that of any file which is a document of its own."""
    kept: list[Token] = []
    for token in tokens:
        if token.text == r"\begin{document}":
            while kept and (kept[-1].file == token.file or not token.file):
                kept.pop()
        elif token.text == r"\end{document}" and not token.file:
            break
        else:
            kept.append(token)
    return kept


def _cut(tokens: Tokens, text: str) -> CutText:
    if tokens and ENDS.keys().isdisjoint(texts(tokens)) and not _WORDS.search(text) and r"\begin" not in text:
        return CutText([MathSpan([], tokens[0].spelled(r"\[")[0], as_rows(tokens))], [], [])
    return cut(tokens)


def _with_closed_arguments(tokens: Tokens) -> list[Token]:
    """Without each brace that is never closed, and each square bracket that is left open after a command."""
    braces, squares = list[int](), list[int]()
    for place, token in enumerate(tokens):
        if token.text in ("{", "["):
            (braces if token.text == "{" else squares).append(place)
        elif token.text in ("}", "]") and (stack := braces if token.text == "}" else squares):
            stack.pop()
    options = [
        place for place in squares if re.match(r"\\(begin|[a-z]*(section|cite|note|put))", tokens[place - 1].text)
    ]
    dropped = {*options, *[place for place in braces if tokens[place - 1].text not in ("_", "^", "}", r"\frac")]}
    return [token for place, token in enumerate(tokens) if place not in dropped]


def _flattened(passages: Sequence[Passage]) -> Iterator[Passage]:
    for passage in passages:
        if passage.remark:
            yield from (replace(each, aside=True) for each in _flattened(passage.remark))
        elif not passage.is_guess:
            yield passage


def _may_claim(unread: Passage, tokens: Tokens) -> bool:
    """An equals sign between two words does not, nor does the arrow of "as n \\to \\infty"."""
    sign = unread.place
    before = source(each for each in tokens[max(0, sign.order - 25) : sign.order] if each.line == sign.line)
    if sign.text == r"\to":
        return not _A_LIMIT.search(before)
    if _IN_A_TERM.search(before) and not unread.tokens:
        return False
    if unread.fault.endswith(OUTSIDE_DOLLARS) and sign.text in ("=", "<", ">"):
        after = source(tokens[sign.order + 1 : sign.order + 6])
        return bool(_A_TERM_BEFORE.search(before) and _A_TERM_AFTER.match(after)) and not re.match(r"[01],", after)
    return True
