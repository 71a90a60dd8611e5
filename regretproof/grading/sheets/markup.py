"""What of a LaTeX or Markdown text can hold its structure. Each mask keeps the text's length and its lines.

The LaTeX reader's tokens are not used here: a sheet may be Markdown or plain text, and its broken formulas must not
hide the headings around them.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

MASK = "\ufffc"  # stands for each character of a formula or a listing

_COMMENT = r"(?P<comment>%[^\n]*)|"
_INERT = (
    r"(?P<unseen><!--.*?(?:-->|\Z)|^[ \t]*\\iffalse\b.*?(?:\\fi\b|\Z)|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z))"
    r"|(?P<listing>^[ \t]*```.*?(?:^[ \t]*```|\Z)|\\verb(?P<mark>[^\w\s])[^\n]{0,500}?(?P=mark)"
    r"|\\begin\{(?P<name>[vV]erbatim|lstlisting|minted)\}.*?(?:\\end\{(?P=name)\}|\Z))|\\[\\%]"
)
_INERT_IN = {True: re.compile(_COMMENT + _INERT, re.M | re.S), False: re.compile(_INERT, re.M | re.S)}
# A formula that is left open ends with its paragraph, or at a heading.
_INSIDE = r"(?:[^$\\\n]|\\(?![\[\]()]|item\b|(?:sub)*section\b).|\n(?![ \t]*\n|#))*+"
_FORMULA = re.compile(
    rf"\\[\\$]|(?P<formula>\$\$(?:[^$\n]|\n(?!#))*+\$\$|\${_INSIDE}\$|\\\({_INSIDE}\\\)|\\\[{_INSIDE}\\\]"
    r"|\\begin\{(?P<name>(?:align|equation|gather|eqnarray|multline)\*?)\}"
    r"(?:(?!\\(?:begin|end)\{(?:align|equation|gather|eqnarray|multline)\*?\}).)*+\\end\{(?P=name)\})",
    re.S,
)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_ARGUMENT = re.compile(r"[ \t]*\n?[ \t]*(?:(?P<option>\[(?:[^\[\]{}]|\{[^{}]{0,200}\}|[{}]){0,200}+\])|(?=\{))")
_DEFINITION = re.compile(
    r"\\(?P<command>(?:re|provide|new)+(?:command|environment)|DeclareRobustCommand|DeclareMathOperator|newtheorem"
    r"|DeclarePairedDelimiterX?|(?:New|Renew)Document(?:Command|Environment)|[ge]?def|let)(?![a-zA-Z])\*?\s{0,9}"
    r"(?:\{\s*(?P<braced>\\?[\w@*]{1,60})\s*\}|(?P<bare>\\(?:[a-zA-Z@]{1,60}|\d)))"
)
_PARAMETERS = re.compile(r"[^{}\n]{0,40}")
_TOKEN = re.compile(r"[ =]{0,9}\\(?:[a-zA-Z@]+|.)")
# How many arguments follow the name, where it is not one.
_ARGUMENTS = {"Delimiter": 2, "DelimiterX": 3, "DocumentEnvironment": 3, "DocumentCommand": 2, "environment": 2}
_LAYOUT = re.compile(
    r"\\(?:[hv]space|label|(?:text)?color|addcontentsline|(?:ref)?stepcounter|(?:set|addto)counter|setlength|rule"
    r"|(?:this)?pagestyle|title|author|date|begin|end|arabic|[aA]lph|[rR]oman|fontsize|usepackage|documentclass"
    r"|[lcr]head)(?![a-zA-Z])\*?(?:\[[^\[\]\n]{0,80}\])?\{[^{}]{0,200}\}(?:\[[^\[\]\n]{0,80}\]|\{[-\d.]+\w{0,9}\})?"
    r"|\\(?:maketitle|(?:new|clear)page|pagebreak|(?:big|med|small)skip|noindent|par|[hv]fill|hrule(?:fill)?|newline"
    r"|item|q?quad|tableofcontents|qed)(?![a-zA-Z])"
)


def _masked(text: str, mask: str) -> str:
    return "\n".join(mask * len(line) for line in text.split("\n"))


def without_inert(text: str, *, latex: bool) -> str:
    """The text with its comments blanked and its listings masked. In LaTeX alone, % starts a comment."""

    def hide(found: re.Match[str]) -> str:
        if found["listing"]:
            return _masked(found[0], MASK)
        return found[0] if found.lastgroup is None else _masked(found[0], " ")

    return _INERT_IN[latex].sub(hide, text)


def without_formulas(text: str) -> str:
    return _FORMULA.sub(lambda found: _masked(found[0], MASK) if found["formula"] else found[0], text)


def without_spans(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with these ranges blanked. They may overlap."""
    pieces, place = [], 0
    for start, end in sorted(spans):
        if end > place:
            pieces += [text[place:start], _masked(text[max(start, place) : end], " ")]
            place = end
    return "".join([*pieces, text[place:]])


def without_layout(text: str) -> str:
    return _LAYOUT.sub(" ", text)


def has_content(text: str) -> bool:
    """Whether there is more than layout."""
    return any(char.isalnum() or char == MASK for char in without_layout(text))


def as_words(markup: str) -> str:
    """A heading as it is printed, roughly."""
    markup = unicodedata.normalize("NFC", markup)
    text = re.sub(r"\\[\"'`^~](?=\{?\w)", "", without_layout(markup).replace(r"\#", "#"))
    text = re.sub(r"\\(?:[a-zA-Z@]+\*?|[ ,;\\])|~|</?\w{1,6}>", " ", text)
    return " ".join(re.sub(r"[{}*`\\]|\b_+|_+\b", "", text).split())


@dataclass(frozen=True)
class MacroArgument:
    start: int  # at its bracket
    end: int  # after its bracket
    optional: bool


@dataclass(frozen=True)
class Definition:
    name: str  # of a macro with its backslash, or of an environment
    start: int
    end: int
    body: str  # of an environment, what it begins with
    arguments: int
    default: str | None  # of the first argument, which is then optional


class Braces:
    """The groups of a text, matched in one pass."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._ends: dict[int, int] = {}
        unclosed = []
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                unclosed.append(brace.start())
            elif brace[0] == "}" and unclosed:
                self._ends[unclosed.pop()] = brace.end()

    def argument(self, place: int) -> MacroArgument | None:
        """The `[option]` or `{group}` that comes next."""
        found = _ARGUMENT.match(self._text, place)
        if found and found["option"]:
            return MacroArgument(*found.span("option"), optional=True)
        if found and found.end() in self._ends:
            return MacroArgument(found.end(), self._ends[found.end()], optional=False)
        return None

    def inside(self, argument: MacroArgument, limit: int) -> str:
        return self._text[argument.start + 1 : min(argument.end - 1, argument.start + 1 + limit)]

    def definitions(self, limit: int) -> Iterator[Definition]:
        """The outermost definitions of macros and environments, each body cut to `limit` characters."""
        place = 0
        while found := _DEFINITION.search(self._text, place):
            definition = self._definition(found, limit)
            place = definition.end
            yield definition

    def _definition(self, found: re.Match[str], limit: int) -> Definition:
        command, place = found["command"], found.end()
        parameters = ""
        if command.endswith("def") and (typed := _PARAMETERS.match(self._text, place)):
            parameters, place = typed[0], typed.end()
        wanted = next((count for ending, count in _ARGUMENTS.items() if command.endswith(ending)), 1)
        options: list[str] = []
        groups: list[str] = []
        while len(groups) < wanted:
            if argument := self.argument(place):
                (options if argument.optional else groups).append(self.inside(argument, limit))
                place = argument.end
            elif token := _TOKEN.match(self._text, place):
                groups.append(token[0])
                place = token.end()
            else:
                break
        count, default = parameters.count("#"), None
        if command == "newtheorem":
            groups, count, default = [f"{''.join(groups)} (#1)"], 1, ""
        elif "Document" in command and groups:
            signature = groups.pop(0)
            count, default = (
                len(re.findall("[moO]", signature)),
                "" if signature.strip().startswith(("o", "O")) else None,
            )
        elif options and re.fullmatch("[0-9]", options[0]):
            count, default = int(options[0]), options[1] if len(options) > 1 else None
        return Definition(
            found["braced"] or found["bare"], found.start(), place, next(iter(groups), ""), count, default
        )
