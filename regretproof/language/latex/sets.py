"""Finite sets and convex regions, as they stand after `\\in` or between bars."""

from __future__ import annotations

import re
from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, outside, split, texts
from regretproof.language.latex.ranges import limits, settled
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.relations import condition
from regretproof.language.latex.tidy import GAP, is_letter
from regretproof.logic.terms import Term, app, conjunction, var
from regretproof.logic.wide_operators import DOMAIN, SET

_SPACE = re.compile(r"\\mathbb\{R\}|\\Delta")


def domain(reader: TermReader, tokens: Tokens) -> Term | None:
    """A set or a region of the wide language. None for anything else, such as [N] or an interval."""
    tokens, symbols = [token for token in tokens if token.text != GAP], reader.symbols
    if not tokens or not (symbols.dimensions or symbols.sets or symbols.regions):
        return None
    if _SPACE.fullmatch(tokens[0].text) and tokens[0].text[1:] not in symbols.arities:
        with reader.reading(tokens[1:]):
            sizes = [reader.read(script) for script in reader.scripts().values()] or list(symbols.dimensions)
        is_space = tokens[0].text != r"\Delta"
        if len(sizes) != 1 or sizes[0] not in symbols.dimensions or (is_space and texts(tokens[1:2]) != ["^"]):
            return None
        return app("space" if is_space else "simplex", sizes[0])
    with suppress(InputError):
        if (found := reader.read(tokens)).sort in DOMAIN:
            return found
    return None


def builder(reader: TermReader, tokens: Tokens) -> Term | None:
    """What stands in the braces of `\\{i \\in S : a_i > 0\\}`. None if they are mere brackets."""
    tokens = [token for token in tokens if token.text != GAP]
    cut = next(outside(tokens, (":", "|")), None)
    if cut is None or not is_letter(tokens[0].text) or texts(tokens[1:2]) not in ([":"], ["|"], [r"\in"], ["<="]):
        return None
    index = var(tokens[0].text.removeprefix("\\"), integer=True)
    with reader.binding(index.name):
        kept = conjunction(condition(reader, part) for part in split(tokens[cut + 1 :], (",", r"\land"))[0])
    whole = domain(reader, tokens[2:cut]) if tokens[1].text == r"\in" else None
    if whole is None or whole.sort is not SET:
        written = limits(reader, tokens[:cut], None, tokens[0])[0]
        whole = app("span", *settled(reader.symbols, written, kept, tokens[0])[1:])
    return app("filter", index, whole, kept)
