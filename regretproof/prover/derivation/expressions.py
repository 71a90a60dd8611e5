"""One expression or one formula in LaTeX, with or without dollar signs round it."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, split
from regretproof.language.latex.document import formulas
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.relations import condition
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, tidy
from regretproof.language.latex.vectors import check_bound
from regretproof.language.plain.declare import declare
from regretproof.logic.terms import Term


def read_term(text: str, symbols: Symbols) -> Term:
    """`\\sqrt{\\log N / T}` as a term. Names that `symbols` lacks stay free in it. Raises `InputError`."""
    return _read(text, symbols, Reader.read)


def read_formula(text: str, symbols: Symbols) -> Term:
    """`\\eta = 1/\\sqrt T` or `0 < x \\le 1` as a formula, likewise."""
    return _read(text, symbols, condition)


def _read(text: str, symbols: Symbols, read: Callable[[Reader, Tokens], Term]) -> Term:
    found = formulas(text)
    if len(found) != 1:
        raise InputError(f"expected one formula, and found {len(found)}")
    place = found[0].opener
    if found[0].fault:
        raise place.error(found[0].fault)
    tokens = [token for part in split(tidy(found[0].tokens, place)[0], ("&", r"\\"))[0] for token in part]
    while tokens and tokens[-1].text in (".", ",", GAP, r"\quad"):
        tokens.pop()
    term = read(Reader(symbols, place), tokens)
    check_bound(term, place)
    return declare(term, symbols.ints)
