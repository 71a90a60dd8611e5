"""Conditions that are set in words alone. They cannot be read, so no step that may rest on one is refuted."""

from __future__ import annotations

import re

from regretproof.language.latex.cursor import Tokens, texts

_TO_THE_END = re.compile(
    r"\b(w\.?l\.?o\.?g|without loss of generality|by symmetry|re-?(order|label|number|index)\w*|sort(ed|ing)?"
    r"|(?<![a-z] )say (the|that|it))\b",
    re.I,
)
_SUPPOSES = re.compile(r"\b((suppos|assum)(e|ing)|(by|for|towards?)( a)? contradiction)\b", re.I)
_IN_A_CASE = re.compile(
    r"\b((?<!only )(if|when(ever)?)(?! (we|you|one|I|and|needed|necessary|\w+ing)\b)|case (\d|[a-c]|i+|where|that)"
    r"|(first|second|other|last|remaining) case)\b",
    re.I,
)
_AT_SOME_INDICES = re.compile(
    r"\b((each|every|any) time(?! step)|(rounds?|steps?|experts?) (with|where|in which|who|that)|such|the others?"
    r"|mistake(?! bound)|on (mistakes|errors)|errs?|error|wrong(ly)?|(in)?correct(ly)?)\b",
    re.I,
)
_SINGLES_OUT = re.compile(
    r"\W*(be|is|denotes?|for|as|with|such)\b[^.]*"
    r"(est\b|\b(max|min|optim|perfect|first|last|which|that|where|with|whose|achiev|attain))"
    r"|\W*(with|(such|so) that|s\.t|satisfying|for which)\W*$"
)


class Hedges:
    def __init__(self) -> None:
        self._lasting = self._in_paragraph = self._of_indices = ""
        self._singled_out: list[str] = []

    def read(self, prose: str, is_stated: bool) -> None:
        """Take in the words before a formula. `is_stated` means that the formula is the condition they speak of."""
        if r"\par" in prose:
            self._in_paragraph = self._of_indices = ""
        if not is_stated and (found := _AT_SOME_INDICES.search(prose)):
            self._of_indices = found[0]
        if found := _TO_THE_END.search(prose) or (None if is_stated else _SUPPOSES.search(prose)):
            self._lasting = found[0]
        elif not is_stated and (found := _IN_A_CASE.search(prose)):
            self._in_paragraph = found[0]

    def describe(self, symbol: Tokens, words: str) -> None:
        """Take in a new symbol and the words after it, as in "let $k$ be the best expert"."""
        if _SINGLES_OUT.match(words):
            self._singled_out.append(_spelled(symbol))

    @property
    def index_doubt(self) -> str:
        """Why a step with a free index may not be meant for every index."""
        return self._of_indices and f"after {self._of_indices!r} it may be meant for some indices only"

    def doubt(self, tokens: Tokens) -> str:
        if words := self._lasting or self._in_paragraph:
            return f"it may rest on the condition in words after {words!r}"
        for symbol in self._singled_out:
            if symbol in _spelled(tokens):
                return f"{symbol.replace(' ', '')} is described only in words"
        return ""


def _spelled(tokens: Tokens) -> str:
    return f" {' '.join(text for text in texts(tokens) if text not in ('{', '}'))} "
