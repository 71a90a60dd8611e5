"""Conditions that are set in words alone. They cannot be read, so no step that may rest on one is refuted."""

from __future__ import annotations

import re

from prover.latex.cursor import Tokens, texts

_TO_THE_END = re.compile(r"\b(w\.?l\.?o\.?g|without loss of generality|by symmetry)\b", re.I)
_SUPPOSES = re.compile(r"\b((suppos|assum)(e|ing)|(by|for|towards?)( a)? contradiction)\b", re.I)
_IN_A_CASE = re.compile(
    r"\b((?<!only )(if|when(ever)?)(?! (we|you|one|I|and|needed|necessary|\w+ing)\b)|case (\d|[a-c]|i+|where|that)"
    r"|(first|second|other|last|remaining) case|(on|in) (an? |each |every )?(mistake|error)( rounds?)?)\b",
    re.I,
)
_SINGLES_OUT = re.compile(
    r"\W*(be|is|denotes?|for|as|with|such)\b[^.]*"
    r"(est\b|\b(max|min|optim|perfect|first|last|which|that|where|with|whose|achiev|attain))"
)


class Hedges:
    def __init__(self) -> None:
        self._lasting = self._in_paragraph = ""
        self._singled_out: list[str] = []

    def read(self, prose: str, is_stated: bool) -> None:
        """Take in the words before a formula. `is_stated` means that the formula is the condition they speak of."""
        if r"\par" in prose:
            self._in_paragraph = ""
        if found := _TO_THE_END.search(prose) or (not is_stated and _SUPPOSES.search(prose)):
            self._lasting = found[0]
        elif not is_stated and (found := _IN_A_CASE.search(prose)):
            self._in_paragraph = found[0]

    def describe(self, symbol: Tokens, words: str) -> None:
        """Take in a new symbol and the words after it, as in "let $k$ be the best expert"."""
        if _SINGLES_OUT.match(words):
            self._singled_out.append(_spelled(symbol))

    def doubt(self, tokens: Tokens) -> str:
        if words := self._lasting or self._in_paragraph:
            return f"it may rest on the condition in words after {words!r}"
        for symbol in self._singled_out:
            if symbol in _spelled(tokens):
                return f"{symbol.replace(' ', '')} is described only in words"
        return ""


def _spelled(tokens: Tokens) -> str:
    return f" {' '.join(text for text in texts(tokens) if text not in ('{', '}'))} "
