"""The liberties that a check with a verdict may take with a formula. Words in it may be a condition, so they stay."""

from __future__ import annotations

from regretproof.language.latex.cursor import Tokens, texts
from regretproof.language.latex.mending import mended
from regretproof.language.latex.tidy import ASSIGNS, ELSEWHERE, INCLUDED, TEXT, Remark, is_letter, tidy
from regretproof.language.latex.tokens import Token

# Signs that are read as another, with a word that tells them from it.
_STANDS_FOR = dict.fromkeys([r"\gets", r"\leftarrow"], ("=", ASSIGNS)) | dict.fromkeys(
    [r"\subset", r"\subseteq"], (r"\in", INCLUDED)
)


def tidied(tokens: Tokens, place: Token) -> tuple[list[Token], list[Remark]]:
    tokens = [
        each._replace(text=_STANDS_FOR[each.text][0], words=_STANDS_FOR[each.text][1])
        if each.text in _STANDS_FOR
        else each
        for each in tokens
    ]
    (typed, typed_remarks), (meant, remarks) = tidy(tokens, place), mended(tokens, place)
    counts = {token.order for token in meant if token.is_name and token.words.startswith("number_")}
    if not _words(typed) <= _words(meant) | counts:
        return typed, typed_remarks
    if _count_letters(meant) < _count_letters(typed) and not counts:  # a label in the margin was dropped
        meant = [token._replace(is_mended=True) for token in meant]
    return meant, remarks


def _words(tokens: Tokens) -> set[int]:
    """Those of prose, as against a label that is a whole subscript."""
    spelled = texts(tokens)
    labels = {
        at
        for at in range(3, len(tokens))
        if spelled[at - 2 : at + 2] == ["_", "{", TEXT, "}"] and is_letter(spelled[at - 3])
    }
    prose = [token for at, token in enumerate(tokens) if token.text == TEXT and not token.is_name and at not in labels]
    return {token.order for token in prose if len(token.words) > 1 and token.words != ELSEWHERE}


def _count_letters(tokens: Tokens) -> int:
    return sum(is_letter(token.text) or token.text == TEXT for token in tokens)
