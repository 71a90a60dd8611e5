"""A text as it was typed, for what its tokens no longer tell, and for when it cannot be typeset at all."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from markupsafe import Markup, escape

from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.macros import Include
from regretproof.language.latex.tokens import Token
from regretproof.reports.annotated import commands
from regretproof.reports.annotated.marks import MarkedPassage, StepMark

_MAX_UNREAD = 4_000  # characters that are shown of a picture or a listing


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


class SourceLines:
    def __init__(self, text: str, include: Include | None) -> None:
        self.is_a_document = r"\begin{document}" in text
        self._of = cache(lambda file: _lines((include(file) or "") if file and include else text))

    def _line(self, token: Token) -> str:
        lines = self._of(token.file)
        return lines[token.line - 1] if token.line <= len(lines) else ""

    def rest_of_line(self, token: Token) -> str:
        return self._line(token)[token.column - 1 :]

    def line_started_by(self, token: Token) -> str | None:
        line = self._line(token)
        is_first = token.column == len(line) - len(line.lstrip()) + 1 and line.startswith(token.text, token.column - 1)
        return line if is_first else None

    def is_respelled(self, token: Token) -> bool:
        """Tokens spell a sign such as `ê` or `…` as mathematics, which prose must undo."""
        return not self._line(token)[token.column - 1 : token.column].isascii()

    def character(self, token: Token, before: Token) -> str:
        """Empty for all but the first token of a sign."""
        is_first = before is token or (before.line, before.column) != (token.line, token.column) or not before.text
        return self._line(token)[token.column - 1] if is_first else ""

    def plain(self, tokens: Tokens) -> str:
        """Words with no markup."""
        words = []
        for before, token in zip([tokens[0], *tokens], tokens, strict=False):
            name = token.text.removeprefix("\\")
            is_markup = token.text in "{}" or (name != token.text and name in commands.MARKUP)
            shown = "" if is_markup else commands.CHARACTERS.get(token.text, token.text)
            words.append(" " * token.spaced + (self.character(token, before) if self.is_respelled(token) else shown))
        return "".join(words)

    def between(self, token: Token, following: Token) -> str:
        is_later = following.file == token.file and following.text
        lines = self._of(token.file)[token.line - 1 : following.line if is_later else None]
        if lines and is_later:
            lines[-1] = lines[-1][: following.column - 1]
        typed = "\n".join(lines)[token.column - 1 :].strip()
        return typed[:_MAX_UNREAD] + "…" * (len(typed) > _MAX_UNREAD)


def as_typed(text: str, marks: Sequence[StepMark]) -> list[MarkedPassage]:
    """Each line that is not blank, with a pin before the sign of each of its steps."""
    lines = _lines(text)
    passages = [MarkedPassage("typed", line=number) for number in range(1, len(lines) + 1)]
    for mark in sorted(marks, key=lambda mark: mark.step.column):
        passages[-1 if mark.step.file else min(max(mark.step.line, 1), len(lines)) - 1].add([mark])
    for passage, line in zip(passages, lines, strict=True):
        start = 0
        for mark in passage.marks:
            end = mark.step.column - 1 if mark.step.column else max(start, len(line) - len(line.lstrip()))
            passage.parts += [escape(line[start:end]), mark.link]
            start = end
        passage.parts.append(Markup.escape(line[start:]))
    return [passage for passage, line in zip(passages, lines, strict=True) if passage.marks or line.strip()]
