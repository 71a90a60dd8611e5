"""The tokens of a LaTeX or Markdown text as passages of HTML. Structure is rendered simply, and layout not at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup, escape

from regretproof.language.latex.cursor import Cursor, Tokens, texts
from regretproof.language.latex.document import MathSpan, cut
from regretproof.language.latex.tokens import PROGRAM, UNREAD, Token, source
from regretproof.reports.annotated import commands
from regretproof.reports.annotated.displays import FormulaSetter, has_rows
from regretproof.reports.annotated.marks import MarkedPassage, MarkQueue, StepMark
from regretproof.reports.annotated.sources import SourceLines

_ENVIRONMENT = re.compile(r"\\(begin|end)\{(\w+)\*?\}")
_BLOCK_START = re.compile(
    r"(?P<indent> *)(?:(?P<heading>#{1,6}) |(?P<item>[-*+]|\d{1,3}[.)]) |(?P<quote>>)|\||-{3,}\s*$)"
)
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}


@dataclass(frozen=True)
class _ProseScope:
    """What is in force within a pair of braces."""

    styles: frozenset[str] = frozenset()
    closing: str = ""  # to write at its end
    is_a_passage: bool = False


@dataclass
class _OpenEnvironment:
    name: str
    items: int = 0


class ProseSetter:
    def __init__(self, tokens: Tokens, marks: MarkQueue, typed: SourceLines) -> None:
        self._cursor, self._marks, self._typed = Cursor(tokens, tokens[0]), marks, typed
        self._end = tokens[-1].order + 1
        self._is_markdown = not typed.is_a_document and commands.ONLY_IN_LATEX.isdisjoint(texts(tokens))
        self._formulas = {span.opener.order: span for span in _formulas_in(tokens)}
        self._groups, self._environments = [_ProseScope()], list[_OpenEnvironment]()
        self._depth = 0
        self._passages = [MarkedPassage()]
        self._words: list[str] = []  # not yet in the passage

    def passages(self) -> list[MarkedPassage]:
        while self._cursor.text:
            if self._is_markdown and self._markdown():
                continue
            token = self._cursor.take()
            self._passages[-1].line = self._passages[-1].line or token.line
            if span := self._formulas.get(token.order):
                self._formula(span)
            else:
                self._token(token)
                self._pin(token.order)
        self._pin(self._end)
        self._flush()
        return [passage for passage in self._passages if passage.marks or "".join(passage.parts).strip()]

    def _token(self, token: Token) -> None:
        text, cursor = token.text, self._cursor
        self._words += [" "] if token.spaced else []
        if self._typed.is_respelled(token):
            self._words.append(self._typed.character(token, cursor.peek(-2)))
        elif environment := _ENVIRONMENT.fullmatch(text):
            (self._begin if environment[1] == "begin" else self._close)(environment[2])
        elif text in (UNREAD, PROGRAM):
            self._unread(token)
        elif text == "{":
            self._open_group(self._groups[-1].styles)
        elif text == "}":
            self._close_group()
        elif text == r"\par":
            self._new_passage()
            if self._is_markdown:
                self._groups, self._depth = [_ProseScope()], 0
        elif text in (r"\\", r"\newline"):
            self._skip_options()
            self._html(Markup("<br>"))
        elif text in commands.CHARACTERS or not text.startswith("\\"):
            self._words.append(commands.CHARACTERS.get(text, text))
        elif not self._structure(text[1:]):
            self._command(text[1:])

    def _structure(self, name: str) -> bool:
        """Whether this command starts a passage."""
        if name in commands.HEADINGS:
            self._skip_options()
            self._new_passage(commands.HEADINGS[name])
            if self._cursor.skip("{"):
                self._open_group(frozenset(), is_a_passage=True)
        elif name == "item":
            self._item()
        elif name.lower() in commands.STATEMENTS and name[0].isupper():
            words, before, after = commands.STATEMENTS[name.lower()]
            self._depth = max(0, self._depth + before)
            self._new_passage("item")
            self._depth += after if self._is_within("algorithmic") else 0  # elsewhere no command ends a loop
            self._html(Markup("<b>{}</b> ").format(words))
        else:
            return False
        return True

    def _command(self, name: str) -> None:
        cursor, styles = self._cursor, self._groups[-1].styles
        if name in commands.ASIDES:
            self._skip_options()
        if name in commands.STYLES and cursor.skip("{"):
            self._open_group(styles | {commands.STYLES[name]})
        elif name in commands.SWITCHES:
            self._restyle(styles | {commands.SWITCHES[name]})
        elif name in commands.ASIDES and cursor.skip("{"):
            self._open_group(styles | {"aside"}, closing="]")
            self._words.append(" [")
        elif name in commands.REFERENCES:
            self._skip_options()
            self._html(Markup('<span class="aside">[{}]</span>').format(source(self._argument())))
        elif name in commands.HIDDEN:
            for _ in range(commands.HIDDEN[name]):
                self._skip_options()
                self._argument()
        elif name in commands.ACCENTS and cursor.text:
            self._words.append(unicodedata.normalize("NFC", source(cursor.argument()) + commands.ACCENTS[name]))
        elif name == "iffalse":
            while cursor.text and cursor.take().text not in (r"\fi", r"\else"):
                pass
        elif name in commands.SILENT:
            self._skip_options()
        else:
            self._html(Markup('<code class="source">\\{}</code> ').format(name))

    def _begin(self, name: str) -> None:
        self._environments.append(_OpenEnvironment(name))
        self._depth += name in commands.LISTS
        self._new_passage()
        if title := commands.TITLES.get(name.lower()):
            self._html(Markup("<b>{}.</b> ").format(title))
            return
        self._skip_options()
        for _ in range(commands.ENVIRONMENT_ARGUMENTS.get(name, 0)):
            self._argument()
        if name in ("frame", "block") and self._cursor.skip("{"):
            self._new_passage("h3")
            self._open_group(frozenset(), is_a_passage=True)

    def _close(self, name: str) -> None:
        self._words += [" ∎"] if name == "proof" else []
        if self._environments and self._environments[-1].name == name:
            self._environments.pop()
        self._depth = max(0, self._depth - (name in commands.LISTS))
        self._new_passage()

    def _is_within(self, name: str) -> bool:
        return any(each.name == name for each in self._environments)

    def _item(self) -> None:
        self._skip_overlay()
        self._new_passage("item")
        within = next(
            (each for each in reversed(self._environments) if each.name in commands.LISTS), _OpenEnvironment("")
        )
        within.items += 1
        if self._cursor.text != "[":
            self._passages[-1].label = f"{within.items}." if within.name == "enumerate" else "•"

    def _markdown(self) -> bool:
        """Whether some markup stood here, which is then passed."""
        cursor, token = self._cursor, self._cursor.peek()
        line = self._typed.line_started_by(token)
        if line is not None and self._passages[-1].kind.startswith("h"):
            self._new_passage()
        if line is not None and (start := _BLOCK_START.match(line)):
            self._depth = len(start["indent"]) // 2 + 1 if start["item"] else 0
            if not start["quote"] or not self._passages[-1].is_stated or not line.strip("> "):
                self._new_passage(f"h{min(len(start['heading']), 3)}" if start["heading"] else "item")
            self._passages[-1].is_stated = bool(start["quote"])
            self._passages[-1].label = re.sub(r"[-*+]", "•", start["item"] or "")
            while cursor.text and cursor.peek().line == token.line and cursor.peek().column <= start.end():
                cursor.take()
            return True
        marker = "**" if (token.text, cursor.peek(1).text) == ("*", "*") else token.text
        style, styles = {"**": "bold", "*": "italic", "`": "code"}.get(marker), self._groups[-1].styles
        if not style or (style not in styles and marker not in self._typed.rest_of_line(token)[len(marker) + 1 :]):
            return False
        self._words += [" "] if token.spaced else []
        self._restyle(styles ^ {style})
        cursor.position += len(marker)
        return True

    def _formula(self, span: MathSpan) -> None:
        cursor, last = self._cursor, (span.tokens or [span.opener])[-1]
        while cursor.text and cursor.peek().order <= last.order:
            cursor.take()
        if not span.fault and cursor.text:
            last = cursor.take()
        self._words += [" "] if span.opener.spaced else []
        is_inline = (span.inline and not has_rows(span.tokens)) or span.tokens[:1] == [span.opener]
        if not is_inline:
            self._new_passage("display")
            self._passages[-1].line = span.opener.line
        pins = self._marks.until(last.order)
        self._passages[-1].add(mark for marks in pins.values() for mark in marks)
        setter = FormulaSetter(pins, self._typed.plain)
        self._html(setter.inline(span.tokens) if is_inline else setter.display(span.tokens))
        if not is_inline:
            self._new_passage()

    def _unread(self, token: Token) -> None:
        self._new_passage("unread")
        self._passages[-1].line = token.line
        cause = token.words or "a program is not read"
        typed = self._typed.between(token, self._cursor.peek())
        self._html(Markup("<details><summary>"))
        self._pin(token.order)
        self._html(Markup(" {}</summary><pre>{}</pre></details>").format(cause, typed))
        self._new_passage()

    def _pin(self, order: int) -> None:
        marks: list[StepMark] = [mark for each in self._marks.until(order).values() for mark in each]
        self._passages[-1].add(marks)
        for mark in marks:
            self._html(mark.link)

    def _argument(self) -> Tokens:
        return self._cursor.group() if self._cursor.text == "{" else []

    def _skip_overlay(self) -> None:
        """Beamer's `<2->`."""
        cursor = self._cursor
        if overlay := re.match(r"<[-+\d,.]+>", "".join(texts(cursor.tokens[cursor.position : cursor.position + 12]))):
            cursor.position += overlay.end()

    def _skip_options(self) -> None:
        cursor = self._cursor
        cursor.skip("*")
        self._skip_overlay()
        ahead = texts(cursor.tokens[cursor.position : cursor.position + 120])
        if cursor.text == "[" and not cursor.peek().spaced and "]" in ahead and "$" not in ahead[: ahead.index("]")]:
            cursor.position += ahead.index("]") + 1

    def _open_group(self, styles: frozenset[str], closing: str = "", is_a_passage: bool = False) -> None:
        self._flush()
        self._groups.append(_ProseScope(styles, closing, is_a_passage))

    def _close_group(self) -> None:
        self._words.append(self._groups[-1].closing)
        self._flush()
        if len(self._groups) > 1 and self._groups.pop().is_a_passage:
            self._new_passage()

    def _restyle(self, styles: frozenset[str]) -> None:
        self._flush()
        self._groups[-1] = replace(self._groups[-1], styles=styles)

    def _new_passage(self, kind: str = "paragraph") -> None:
        self._flush()
        last = self._passages[-1]
        is_stated = any(commands.TITLES.get(each.name.lower()) in commands.STATED for each in self._environments)
        is_bare_item = last.label and not "".join(last.parts).strip()
        self._passages.append(MarkedPassage(kind, self._depth, is_stated, label=last.label if is_bare_item else ""))

    def _html(self, html: Markup) -> None:
        self._flush()
        self._passages[-1].parts.append(html)

    def _flush(self) -> None:
        """Each run of words is an element of its own, so the HTML nests properly even if the text does not."""
        words, styles = "".join(self._words), " ".join(sorted(self._groups[-1].styles))
        if not self._is_markdown:
            words = re.sub("|".join(_LIGATURES), lambda found: _LIGATURES[found[0]], words)
        if words:
            styled = Markup('<span class="{}">{}</span>').format(styles, words)
            self._passages[-1].parts.append(styled if styles and words.strip() else escape(words))
        self._words = []


def _formulas_in(tokens: Tokens) -> Iterator[MathSpan]:
    """Just those that the reader finds."""
    found = cut(tokens)
    yield from found.formulas
    for note in found.notes:
        yield from _formulas_in(note.tokens)
