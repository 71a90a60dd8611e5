"""The new letters in which a text quotes a general fact about vectors."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from regretproof.language.latex import names
from regretproof.language.latex.cursor import Tokens, split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.ranges import is_index_list
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, RELATIONS, is_letter
from regretproof.language.latex.tokens import Token
from regretproof.language.letters import ACCENTS
from regretproof.logic.terms import Term
from regretproof.prover.derivation.uses import use_at

_OPENS = frozenset({r"\|", r"\lVert", r"\langle", "+", "-", ",", "("})
_CLOSES = frozenset({r"\|", r"\rVert", r"\rangle", "+", "-", ",", ")"})


def members_in(symbols: Symbols, tokens: Tokens) -> dict[str, Term]:
    """The a and b of `a, b \\in K`."""
    sides, signs = split(tokens, RELATIONS)
    whole = Reader(symbols, signs[0]).domain(sides[1]) if texts(signs) == [r"\in"] else None
    return _vectors(symbols, sides[0], whole.dimension) if whole and is_index_list(sides[0]) else {}


def vectors_in(symbols: Symbols, tokens: Tokens) -> dict[str, Term]:
    """Those that are bold, under a norm or an inner product, or the argument of a function of vectors."""
    if len(symbols.dimensions) != 1:
        return {}
    tokens = [token for token in tokens if token.text != GAP]
    bold = [token for token, after in pairwise([*tokens, *tokens[:1]]) if token.is_bold and after.text not in "_^(["]
    return _vectors(symbols, [*bold, *_under_norms(tokens), *_arguments(symbols, tokens)], *symbols.dimensions)


def defines_a_function_of_vectors(symbols: Symbols, name: names.Written, arguments: Tokens) -> bool:
    """Whether it is a new name, applied to bare letters that are vectors here."""
    letters = names.letters(arguments)
    families = {
        letter for letter in letters if (like := symbols.objects.get(letter)) and like.op == "vec" and like.indices
    }
    is_new = not symbols.spelled(*name.spellings) and name.above is None and len(symbols.dimensions) == 1
    return is_new and is_index_list(arguments) and set(letters) <= families | symbols.points.keys()


def _vectors(symbols: Symbols, tokens: Tokens, size: Term | None) -> dict[str, Term]:
    def is_new(name: str) -> bool:
        is_taken = symbols.spelled(name, *[name + mark for mark in ("star", *ACCENTS)]) or symbols.is_index(name)
        return not is_taken and name not in ("E", "P")

    letters = names.letters([token for token in tokens if is_letter(token.text)])
    return {name: Term("vec", (size,), name) for name in letters if is_new(name)} if size else {}


def _under_norms(tokens: Tokens) -> Iterator[Token]:
    """Each letter that is a whole term there."""
    depth, is_between_bars = 0, False
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_between_bars ^= before.text == r"\|"
        depth += (before.text in (r"\lVert", r"\langle")) - (before.text in (r"\rVert", r"\rangle"))
        if (depth > 0 or is_between_bars) and before.text in _OPENS and after.text in _CLOSES and len(token.text) == 1:
            yield token


def _arguments(symbols: Symbols, tokens: Tokens) -> Iterator[Token]:
    for place, token in enumerate(tokens):
        sizes = symbols.arguments.get(token.text.removeprefix("\\"), ())
        use = use_at(symbols, tokens[place:]) if len(sizes) == 1 and sizes[0] else None
        if use and use.arguments and len(use.arguments) == 1:
            yield use.arguments[0]
