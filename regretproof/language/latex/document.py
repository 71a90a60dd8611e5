"""A LaTeX or Markdown document cut into its formulas, each with the prose that leads up to it."""

from __future__ import annotations

import re
from typing import NamedTuple

from regretproof.language.latex.cursor import Cursor, Tokens, texts
from regretproof.language.latex.macros import expand
from regretproof.language.latex.tokens import Token, source, tokenize

_DISPLAYS = "align alignat flalign eqnarray equation gather multline displaymath math dmath IEEEeqnarray"
_DISPLAYS += " aligned array split gathered"
_ENDS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"} | {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in _DISPLAYS.split() for star in ("", "*")
}
_ASIDES = "title author date section subsection subsubsection paragraph caption footnote label ref eqref cite url href"
_ASIDES += " sout xout st"  # struck out
_SKIPPED = {"\\" + name for name in _ASIDES.split()}
_CLAIM = re.compile(r"\\(begin|end)\{(theorem|thm|lemma|claim|proposition|prop|corollary|problem|exercise)\*?\}")
_HAS_COLUMNS = re.compile(r"alignat|IEEE|\{array")
_SOLUTIONS = (r"\begin{proof}", r"\begin{solution}")
_STRAY_SIGNS = {r"\le", r"\leq", r"\ge", r"\geq"}


class Formula(NamedTuple):
    prose: str  # since the formula before
    opener: Token
    tokens: Tokens
    claimed: bool = False  # it stands in the statement of a theorem or a problem
    fault: str = ""  # why it cannot be read

    @property
    def inline(self) -> bool:
        return self.opener.text in ("$", r"\(")


def formulas(text: str) -> list[Formula]:
    """Every formula in order. A text that marks none as mathematics is taken as one display, a row to a line."""
    tokens = expand(tokenize(text))
    spelled = texts(tokens)
    start = spelled.index(r"\begin{document}") + 1 if r"\begin{document}" in spelled else 0
    end = spelled.index(r"\end{document}") if r"\end{document}" in spelled else len(tokens)
    tokens = tokens[start:end]
    if not tokens:
        return []
    if _ENDS.keys().isdisjoint(spelled[start:end]) and not start:
        return [Formula("", tokens[0].spelled(r"\[")[0], _as_rows(tokens))]
    cursor, claimed = Cursor(tokens, tokens[0]), False
    found: list[Formula] = []
    prose: list[Token] = []
    while cursor.text:
        token = cursor.take()
        if token.text in _ENDS:
            if _HAS_COLUMNS.search(token.text) and cursor.text == "{":
                cursor.group()
            body, closed = _body(cursor, token)
            fault = "" if closed else f"this {token.text} has no closing {_ENDS[token.text]}"
            found.append(Formula(source(prose), token, body, claimed, fault))
            prose = []
        elif token.text in _STRAY_SIGNS:
            found.append(Formula(source(prose), token, [token], claimed, "this relation stands outside $...$"))
            prose = []
        elif token.text == r"\iffalse":
            while cursor.text and cursor.take().text != r"\fi":
                pass
        elif token.text in _SKIPPED:
            cursor.skip("*")
            if cursor.text == "{":
                cursor.group()
        else:
            if claim := _CLAIM.fullmatch(token.text):
                claimed = claim[1] == "begin"
            claimed = claimed and token.text not in _SOLUTIONS
            prose.append(token)
    return found


def _as_rows(tokens: Tokens) -> list[Token]:
    rows = [tokens[0]]
    for token in tokens[1:]:
        rows += [*token.spelled(r"\\"), token] if token.line > rows[-1].line else [token]
    return rows


def _body(cursor: Cursor, opener: Token) -> tuple[list[Token], bool]:
    """The tokens up to the end of the formula, and whether it has one."""
    body: list[Token] = []
    closer, depth = _ENDS[opener.text], 0
    while cursor.text and not (cursor.text == r"\par" and closer == "$"):
        token = cursor.take()
        if token.text == closer and (depth <= 0 or "$" not in closer):
            return body, True
        if token.text == "$$" and closer == "$" and depth <= 0:  # $a$$b$ is two formulas
            token = token._replace(text=r"\quad")
        depth += (token.text == "{") - (token.text == "}")
        body.append(token)
    return body, False
