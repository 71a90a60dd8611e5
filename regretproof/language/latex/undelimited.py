"""Short relations that were typed in the prose with no `$` round them, such as `T = 1` and `η = sqrt(ln N / T)`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.tidy import is_letter
from regretproof.language.latex.tokens import Token

_SIGNS = {r"\le": "≤", r"\leq": "≤", r"\ge": "≥", r"\geq": "≥", r"\ne": "≠", r"\cdot": "*", r"\par": "\n"}
_MAX_ATOMS = 40  # of one side
# A word has two small letters in a row, and no atom has, but for these functions.
_FUNCTION = "(?:sqrt|log|ln|exp)"
_ATOM = rf"(?:{_FUNCTION} ?|[A-Za-zα](?![a-z'.]\w|[a-z])|\d+(?:\.\d+)?+)"
_JOINT = rf"(?: ?[-+*/] ?|[_^]| (?={_FUNCTION}))?"
_SIDE = rf"-?\(*{_ATOM}(?:\)*{_JOINT}\(*{_ATOM}){{0,{_MAX_ATOMS}}}\)*"
_RELATION = re.compile(rf"(?<![^\s(*])(?<![-+/^] ){_SIDE}(?: ?(?:[=≤≥≠]|[<>]=?) ?{_SIDE})+(?![^\s,;:.*)])(?! ?[-+/^])")
_IN_WORDS = {"≤": "at most", "≥": "at least", "<": "less than", ">": "more than"}
_A_SIGN_FOR_WORDS = re.compile(r"(?:(?<=[a-z] is )|(?<=[a-z] are ))[≤≥<>](?= ?[01](?:$|[,;)]|\.(?!\d)| [a-z]{2}))")


def _outline(prose: Tokens) -> tuple[str, dict[int, int]]:
    """One character for each token, and which token stands at each offset."""
    text, places = "", {}
    for place, token in enumerate(prose):
        text += "\n" if place and token.line > prose[place - 1].line else " " * token.spaced
        places[len(text)] = place
        is_plain = len(token.text) == 1
        text += token.text if is_plain else _SIGNS.get(token.text) or ("α" if is_letter(token.text) else "§")
    return text, places


def relations_in(prose: Tokens) -> Iterator[slice]:
    """The sentence keeps a bracket that opens or closes an aside."""
    text, places = _outline(prose)
    for found in _RELATION.finditer(text):
        excess = found[0].count("(") - found[0].count(")")
        start, end = found.start() + (excess == 1), found.end() - (excess == -1)
        depths = list(accumulate((char == "(") - (char == ")") for char in text[start:end]))
        if min(depths) >= 0 and not depths[-1] and start in places and end - 1 in places:
            yield slice(places[start], places[end - 1] + 1)


def with_signs_as_words(prose: Tokens) -> list[Token]:
    """The sign of "these terms are ≥ 0" is short for words."""
    text, places = _outline(prose)
    words = {places[found.start()]: _IN_WORDS[found[0]] for found in _A_SIGN_FOR_WORDS.finditer(text)}
    return [
        each
        for place, token in enumerate(prose)
        for each in [token._replace(text=word, spaced=True) for word in words.get(place, "").split()] or [token]
    ]
