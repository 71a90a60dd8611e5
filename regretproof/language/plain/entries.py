"""The text of a `.proof` file cut into entries: a keyword, and the lines that go with it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from regretproof.errors import InputError

FORMULA_KEYWORDS = ("assume", "define", "have", "show")
KEYWORDS = ("theorem", "erratum", "note", "attack", "integers", "cite", *FORMULA_KEYWORDS)
# These are ordinary words too, which may be names and may begin a further line of a note.
SOFT_KEYWORDS = ("lemma", "suppose", "end", "point")
LABEL = r"\w[\w.-]*"

_ONE_LINE = ("theorem", "erratum", "integers", "lemma", "end")


@dataclass(frozen=True)
class SourceLine:
    """A line of the file, without its keyword and comment."""

    number: int
    text: str
    indented: bool = True  # whether the text starts to the right of the keyword that it belongs to


@dataclass
class KeywordEntry:
    number: int
    keyword: str
    indentation: int
    lines: list[SourceLine]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines).strip()


def split_lines(text: str) -> list[str]:
    """Each line without its comment."""
    return [line.partition("#")[0] for line in re.split(r"\r\n|\r|\n", text)]


def first_word(line: str) -> str:
    return next(iter(line.split(maxsplit=1)), "")


def labelled(text: str) -> tuple[str, str]:
    """The label with which the text starts, if any, and the rest."""
    match = re.match(rf"({LABEL}) ?: ?", text)
    return (match[1], text[match.end() :]) if match else ("", text)


def entries(text: str, path: str, *, soft: bool, start: int = 1) -> list[KeywordEntry]:
    """A line without a keyword goes on with the one above it. `soft` says whether the soft keywords count."""
    found: list[KeywordEntry] = []
    for number, line in enumerate(split_lines(text), start):
        words = line.split()
        if not words:
            continue
        indentation = line.expandtabs().index(words[0])
        indented = bool(found) and indentation > found[-1].indentation
        is_prose = indented and found[-1].keyword == "note"
        if words[0] in KEYWORDS or (soft and words[0] in SOFT_KEYWORDS and not is_prose):
            found.append(KeywordEntry(number, words[0], indentation, [SourceLine(number, " ".join(words[1:]))]))
        elif found and found[-1].keyword not in _ONE_LINE:
            found[-1].lines.append(SourceLine(number, " ".join(words), indented))
        else:
            listed = ", ".join([*KEYWORDS, *SOFT_KEYWORDS])
            raise InputError(f"{path}:{number}: {words[0]!r} is no keyword; these are {listed}")
    return found
