"""A LaTeX or Markdown document cut into its formulas, each with the prose that leads up to it."""

from __future__ import annotations

import re
from typing import NamedTuple

from regretproof.language.latex.cursor import Cursor, Tokens, texts
from regretproof.language.latex.macros import expand
from regretproof.language.latex.tidy import Remark
from regretproof.language.latex.tokens import BACKTICK, PROGRAM, UNREAD, Token, source, tokenize
from regretproof.language.latex.undelimited import relations_in, with_signs_as_words

_DISPLAYS = "align alignat flalign eqnarray equation gather multline displaymath math dmath IEEEeqnarray"
_DISPLAYS += " aligned array split gathered empheq"
ENDS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", BACKTICK: BACKTICK} | {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in _DISPLAYS.split() for star in ("", "*")
}
_FOOTNOTES = frozenset({r"\footnote", r"\footnotetext", r"\marginpar"})
_NOTES = _FOOTNOTES | {
    "\\" + name for name in ["title", "chapter", "section", "subsection", "subsubsection", "frametitle", "caption"]
}
_UNSEEN = "author date label ref eqref cref Cref autoref cite citep citet url href vspace hspace color textcolor"
_UNSEEN += " usepackage documentclass hypersetup lstset geometry pagestyle thispagestyle setlength setcounter"
_UNSEEN += " sout xout st"  # struck out
_SKIPPED = frozenset("\\" + name for name in _UNSEEN.split())
_TAKES_A_FILE = re.compile(r"\\(?!important|includeonly)[a-z]*(input|include|import)[a-z]*", re.I)
_TAKES_OPTIONS = re.compile(
    r"\\begin\{(enumerate|itemize|description|figure|table|frame|tcolorbox|mdframed|empheq)\*?\}"
)
_HAS_COLUMNS = re.compile(r"alignat|IEEE|empheq|\{array")
_PROSE = re.compile(r"#|\\(sub)*section|\W{0,3}[A-Z][a-z]*,?( [a-z]{2,},?){3}")
_AN_ITEM = re.compile(r"[-*] (\$|[^\x00-\u2bff]|[A-Za-z]{3,} [a-z]{2,} )")
OUTSIDE_DOLLARS = "this relation stands outside $...$"
_STRAY_SIGNS = {r"\le", r"\leq", r"\ge", r"\geq"}
_SIGNS = _STRAY_SIGNS | {"=", "<", ">"}


class MathSpan(NamedTuple):
    words: Tokens  # the prose since the formula before
    opener: Token
    tokens: Tokens
    fault: str = ""  # why it cannot be read

    @property
    def prose(self) -> str:
        return source(token for token in self.words if token.text not in (UNREAD, PROGRAM))

    @property
    def inline(self) -> bool:
        return self.opener.text in ("$", r"\(", BACKTICK)


class CutText(NamedTuple):
    formulas: list[MathSpan]
    closing: Tokens  # the prose after the last formula
    notes: list[Remark]  # footnotes, headings and captions


def formulas(text: str) -> list[MathSpan]:
    return read_document(expand(tokenize(text))).formulas


def read_document(tokens: Tokens) -> CutText:
    """A text that marks nothing as mathematics is taken as one display, a row to a line."""
    spelled = texts(tokens)
    start = spelled.index(r"\begin{document}") + 1 if r"\begin{document}" in spelled else 0
    end = spelled.index(r"\end{document}") if r"\end{document}" in spelled else len(tokens)
    tokens = tokens[start:end]
    is_marked = any(each in ENDS or each in (UNREAD, PROGRAM) or _TAKES_A_FILE.match(each) for each in spelled[:end])
    if tokens and not start and not is_marked:
        return CutText([MathSpan([], tokens[0].spelled(r"\[")[0], as_rows(tokens))], [], [])
    return cut(tokens)


def cut(tokens: Tokens) -> CutText:
    """Prose cut at its formulas."""
    if not tokens:
        return CutText([], [], [])
    cursor = Cursor(tokens, tokens[0])
    found: list[MathSpan] = []
    notes: list[Remark] = []
    prose: list[Token] = []
    while cursor.text:
        token = cursor.take()
        if _TAKES_OPTIONS.fullmatch(token.text):
            cursor.option()
        if token.text in ENDS:
            bare, words = _undelimited(prose)
            found += [*bare, _formula(cursor, token, words)]
            prose = []
        elif token.text == r"\iffalse":
            while cursor.text and cursor.take().text not in (r"\fi", r"\else"):
                pass
        elif token.text in _SKIPPED or token.text in _NOTES or _TAKES_A_FILE.match(token.text):
            cursor.skip("*")
            cursor.option()
            inside = cursor.group() if cursor.text == "{" else []
            if token.text in _NOTES:
                notes.append(Remark(token, inside, is_prose=True, is_heading=token.text not in _FOOTNOTES))
            elif token.text not in _SKIPPED:
                prose.append(token._replace(text=UNREAD, words=f"the file {source(inside)} is not read"))
        else:
            prose.append(token)
    bare, words = _undelimited(prose)
    return CutText([*found, *bare], words, notes)


def _undelimited(prose: Tokens) -> tuple[list[MathSpan], Tokens]:
    """The formulas in it that no `$` marks, and the words after the last."""
    if _SIGNS.isdisjoint(texts(prose)):
        return [], prose
    prose, found, start = with_signs_as_words(prose), [], 0
    ends = {each.start: each.stop for each in relations_in(prose)}
    for place, token in enumerate(prose):
        if place in ends:
            found.append(MathSpan(prose[start:place], token.spelled("$")[0], prose[place : ends[place]]))
            start = ends[place]
        elif place >= start and token.text in _STRAY_SIGNS:
            found.append(MathSpan(prose[start:place], token, [token], OUTSIDE_DOLLARS))
            start = place + 1
    return found, prose[start:]


def _formula(cursor: Cursor, opener: Token, prose: Tokens) -> MathSpan:
    if _HAS_COLUMNS.search(opener.text) and cursor.text == "{":
        cursor.group()
    body, closed = _body(cursor, opener)
    return MathSpan(prose, opener, body, "" if closed else f"this {opener.text} has no closing {ENDS[opener.text]}")


def as_rows(tokens: Tokens) -> list[Token]:
    rows = [tokens[0]]
    for token in tokens[1:]:
        rows += [*token.spelled(r"\\"), token] if token.line > rows[-1].line else [token]
    return rows


def _starts_an_item(cursor: Cursor) -> bool:
    """Of a list in Markdown, where no inline formula can go on."""
    return cursor.text in ("-", "*") and bool(_AN_ITEM.match(source(cursor.peek(ahead) for ahead in range(16))))


def _is_prose_ahead(cursor: Cursor) -> bool:
    """After a blank line. It shows that the display before it was never closed."""
    return bool(_PROSE.match(source(cursor.peek(ahead) for ahead in range(1, 40))))


def _body(cursor: Cursor, opener: Token) -> tuple[list[Token], bool]:
    """The tokens up to the end of the formula, and whether it has one."""
    body: list[Token] = []
    closer, depth = ENDS[opener.text], 0
    while cursor.text and not (cursor.text == r"\par" and (closer == "$" or _is_prose_ahead(cursor))):
        if closer == "$" and cursor.peek().line > cursor.peek(-1).line and _starts_an_item(cursor):
            break
        token = cursor.take()
        if token.text == closer and (depth <= 0 or "$" not in closer):
            return body, True
        if token.text == "$$" and closer == "$" and depth <= 0:  # $a$$b$ is two formulas
            token = token._replace(text=r"\quad")
        depth += (token.text == "{") - (token.text == "}")
        body.append(token)
    return body, False
