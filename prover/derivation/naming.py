"""The student's own symbols: `S`, `L^*`, `\\Phi_t` or `f(x)` alone on one side of an equation."""

from __future__ import annotations

from typing import NamedTuple

from prover.errors import InputError
from prover.latex import names
from prover.latex.cursor import Cursor, Tokens, texts
from prover.latex.grammar import Reader
from prover.latex.ranges import is_index_list
from prover.latex.symbols import Symbols
from prover.latex.tidy import GAP
from prover.latex.vectors import check_bound
from prover.terms import Lambda, Term, at, transform, var


class Definition(NamedTuple):
    name: str
    meaning: Lambda

    @property
    def equation(self) -> Term:
        indices, body = self.meaning
        return Term("=", (at(self.name, *indices) if indices else var(self.name), body))


def definition(symbols: Symbols, head: Tokens, body: Tokens, may_replace: bool) -> Definition | None:
    """The definition that `head = body` is, if the head is a new name. `may_replace` admits the student's old ones."""
    head = [token for token in head if token.text != GAP]
    if not head or not names.starts_name(head[0].text):
        return None
    reader = Reader(symbols, head[0])
    reader.cursor = cursor = Cursor(head, head[0])
    try:
        name = names.written(reader)
        arguments = cursor.group() if cursor.text in ("(", "[") else None
    except InputError:
        return None
    above = name.above[1:-1] if name.above and name.above[0].text == "(" else name.above
    if cursor.text or any(part is not None and not is_index_list(part) for part in (arguments, above)):
        return None
    stem, old = name.spellings[0], symbols.spelled(*name.spellings)
    labelled = f"{stem}_{name.label}"
    is_own = old is None or (may_replace and old in symbols.definitions)
    if stem in ("e", "pi") or (not is_own and (not name.label or symbols.arities[old or ""] or not may_replace)):
        return None
    if name.label and symbols.spelled(labelled) and not (may_replace and labelled in symbols.definitions):
        return None
    indices = _letters(above) + (_letters(name.below) if name.below and is_index_list(name.below) else [])
    formals = [var(letter, integer=True) for letter in indices]
    formals += [var(letter, letter in symbols.ints or symbols.is_index(letter)) for letter in _letters(arguments)]
    term = reader.read(body)
    check_bound(term, head[0])
    if stem in term.free or len({formal.name for formal in formals}) < len(formals):
        return None
    if name.below is not None and not (is_own and is_index_list(name.below) and term.free >= set(indices)):
        is_label = name.label and not above and not arguments
        return Definition(labelled, Lambda((), term)) if is_label else None
    if not term.free >= {formal.name for formal in formals}:
        return None
    declared = {formal.name: formal for formal in formals}
    term = transform(term, lambda part: declared.get(part.name, part) if part.op == "var" else part)
    return Definition(old or stem, Lambda(tuple(formals), term))


def _letters(tokens: Tokens | None) -> list[str]:
    return [text.removeprefix("\\") for text in texts(tokens or [])[::2]]
