"""The symbols of a text that comes with no problem. Each gets its shape from how it is written."""

from __future__ import annotations

import re

from regretproof.language.latex.symbols import Span, Symbols
from regretproof.language.latex.usage import Usage
from regretproof.logic.terms import ONE, Lambda, Term, transform, var

HOLE = "•"  # in the name of a whole term, such as `f[•](x[•])`, where an index goes
_HORIZONS = {"t": "Tn", "s": "Tn", "i": "NnmKd", "j": "NnmKd", "k": "Kn", "a": "K"}


class OpenSymbols(Symbols):
    is_open = True

    def __init__(self, usage: Usage) -> None:
        super().__init__([], names=usage.words)
        self.usage = usage
        self.formulas: dict[tuple[str, int, int], Lambda] = {}  # each defined function, by name, indices and arguments
        self.opaque: set[str] = set()  # the names of what was not understood, and only stands for some number
        self._arities: dict[str, int] = {}

    def name_for(self, name: str, arity: int) -> str:
        """A letter that is written with two numbers of indices is two symbols."""
        name = name.replace("'", "′")  # a prime marks the search's own variables
        return name if self._arities.setdefault(name, arity) == arity else f"{name}‹{arity}›"

    def divides_by(self, term: Term) -> bool:
        return True

    def is_index(self, name: str) -> bool:
        return name in self.usage.indices

    def spans(self, index: str, body: Term) -> list[Span]:
        if index in self.written:
            return [self.written[index]]
        usual = next((end for end in _HORIZONS.get(index, "") if end in self.usage.ends), f"last_{index}")
        return [(ONE, var(usual, integer=True))]

    def note_range(self, index: str, first: Term, last: Term) -> None:
        """A range that ends at another index, as that of a partial sum does, is not the letter's own."""
        if (first.free | last.free).isdisjoint(self.usage.summed):
            self.written[index] = first, last


def as_written(term: Term) -> str:
    """In the plain syntax, with the indices of each whole term put back in their places."""

    def filled(part: Term) -> Term:
        if HOLE not in part.name:
            return part
        indices = iter(part.args)
        name = re.sub(HOLE, lambda _: str(next(indices, HOLE)), part.name)
        rest = tuple(indices)
        return Term("var" if part.op == "at" and not rest else part.op, rest, name, integer=part.integer)

    return re.sub("‹\\d+›", "", str(transform(term, filled))).replace("′", "'")
