"""Prose that was typed with no `$` signs, with its formulas set apart from its words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from regretproof.grading.judges.wording import NOTATION
from regretproof.language.latex.vocabulary import is_english

_LONG_WORD = 5  # letters; nobody types a product of so many names
_RELATION = re.compile(r"[=<>≤≥]")
_MARKED_UP = re.compile(r"[$\\`]")
_WORD = re.compile(r"[(*_]*([A-Za-z][A-Za-z'’-]*)[*_).,:;!?]*")
_OPERATORS = {"sum", "prod", "max", "min", "var", "pr", "inf", "sup"}
_ORNAMENT = re.compile(r"[∎□✓]|QED\.?")
_A_TAG = re.compile(r"(?<=[\w)|>])[ \t]{3,}\((\d{1,2}|\*+)\)[ \t]*$", re.M)  # set well apart, and so no factor
_STOP = re.compile(r"[.,:;]*$")


def _is_word(token: str) -> bool:
    found = _WORD.fullmatch(token)
    if not found or (word := found[1].lower()) in NOTATION or word in _OPERATORS or len(word) == 1:
        return bool(_ORNAMENT.fullmatch(token))
    return is_english(word) or len(word) >= _LONG_WORD


def with_dollars(text: str) -> str:
    """Unchanged if it has markup of its own. It gets no `$` unless a line mixes words with a relation."""
    if _MARKED_UP.search(text):
        return text
    text = _A_TAG.sub("", text)
    lines = text.split("\n")
    if not any(_RELATION.search(line) and any(map(_is_word, line.split())) for line in lines):
        return text
    return "\n".join(" ".join(_pieces(line.split())) for line in lines)


def _pieces(tokens: list[str]) -> Iterator[str]:
    words = list(map(_is_word, tokens))
    if tokens[-1:] and tokens[-1].lower() in _OPERATORS and words[-2:-1] == [True]:  # "... geometric sum"
        words[-1] = True
    for are_words, group in groupby(zip(words, tokens, strict=True), itemgetter(0)):
        run = " ".join(token for _, token in group)
        if are_words or run in ("a", "A", "I", "-", "*"):
            yield run
        else:
            yield from map(_wrapped, re.split(r"(?<=[^.]\.) | (?=\([^()]*$)", run))


def _wrapped(formula: str) -> str:
    """The sentence keeps its stop, and a bracket that opens or closes an aside."""
    bare = _STOP.sub("", formula)
    excess = bare.count("(") - bare.count(")")
    start, end = int(excess > 0 and bare.startswith("(")), len(bare) - (excess < 0 and bare.endswith(")"))
    return f"{formula[:start]}${formula[start:end]}${formula[end:]}" if start < end else formula
