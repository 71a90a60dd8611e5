"""Telling a question that the student copied onto the sheet from the student's own work."""

from __future__ import annotations

import re
from collections.abc import Iterable

from regretproof.grading.sheets.markup import MASK, has_content, without_formulas

MIN_QUOTED_WORDS = 4  # fewer words, or a formula alone, may match the handout by chance

_COMMANDS = "prove|show|find|derive|give|explain|determine|exhibit|construct|state|argue|verify|zeigen|beweisen|montrer"
_ASKING = re.compile(
    rf"(?:^[\W\d_]*(?:\\[a-z]+\W+)*|[.:)}}*{MASK}]\s+|,\s+(?:and\s+)?(?=(?:prove|show) that|choose))(?:{_COMMANDS})\b"
    r"|(?:\A\W*|[.,]\s+)choose\b[^=]{0,300}?\b(?:so that|such that|in terms of|to (?:make|minimi[sz]e))"
    r"|(?<!\?)\?(?![?=])",
    re.IGNORECASE | re.MULTILINE,
)
_QUESTION_LABEL = re.compile(r"^[\W\d]{0,20}(?:\\[a-z]+\W+)?(?:question|problem|statement|q)[*}]{0,2}[:.]", re.I | re.M)
_SENTENCE_END = re.compile(r"[.!]\s+(?=\S)")
_PARAGRAPH = re.compile(r"(?:[^\n]|\n(?![ \t]*\n))+")
_DECORATION = re.compile(r"\\(?:text(?:bf|it)|emph|noindent)\b|^[ \t]*>|[\s*`{}$]|\\[\[\]()]", re.MULTILINE)
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")


def asks(text: str) -> bool:
    """Whether the text is labelled as the question, or its last words ask for something."""
    if _QUESTION_LABEL.search(text):
        return True
    paragraphs = [found[0] for found in _PARAGRAPH.finditer(text) if _WORD.search(without_formulas(found[0]))]
    return bool(paragraphs) and _only_asks(paragraphs[-1])


def _only_asks(paragraph: str) -> bool:
    """Whether the paragraph makes a demand, and no formula of the student's follows the last one."""
    words = without_formulas(paragraph)
    ends = [found.end() for found in _ASKING.finditer(words)]
    if not ends:
        return False
    sentence = _SENTENCE_END.search(words, ends[-1])
    rest = ends[-1] if words[ends[-1] - 1] == "?" else sentence.end() if sentence else len(words)
    return not re.search(r"[=<>≤≥]|\\[lg]eq?\b", paragraph[rest:])


def demand_length(text: str) -> int:
    """Where the first paragraph ends, if it only asks for something."""
    first = next((paragraph for paragraph in _PARAGRAPH.finditer(text) if has_content(paragraph[0])), None)
    return first.end() if first and _only_asks(first[0]) else 0


class Handout:
    """The texts that the instructor handed out."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "".join(_DECORATION.sub("", text) for text in texts)

    def quoted_length(self, text: str) -> int:
        """How much of the start of the text is paragraphs of the handout."""
        length, position = 0, 0
        for paragraph in _PARAGRAPH.finditer(text):
            if not has_content(paragraph[0]):
                continue
            is_worded = len(_WORD.findall(without_formulas(paragraph[0]))) >= MIN_QUOTED_WORDS
            quoted = _DECORATION.sub("", paragraph[0])
            # A formula alone is part of the question only if it comes next in the handout.
            found = self._text.find(quoted, position) if is_worded or length else -1
            if found >= 0 and (is_worded or found == position):
                length, position = paragraph.end(), found + len(quoted)
            else:
                break
        return length
