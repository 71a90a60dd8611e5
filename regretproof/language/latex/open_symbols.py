"""The symbols of a text that comes with no problem. Each gets its shape from how it is written.

Until `Sorts` has seen a whole section, every term is a number. `w‹2›` is the w that has two indices, and `f‹1,2›` the
function with one index and two arguments. A name that starts with ‹ stands for a part that is not understood.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from regretproof.language.latex.dots import TRANSPOSED
from regretproof.language.latex.symbols import Span, Symbols
from regretproof.language.latex.usage import Usage
from regretproof.language.latex.vectors import INNER, NORMS
from regretproof.logic.terms import BINDERS, ONE, Lambda, Term, at, subterms, transform, var

HOLE = "•"  # in the name of a whole term, such as `f[•](x[•])`, where an index goes
GUESSED = "last_"  # how the name of a range's end begins, if the text gives none
GRADIENT = "∇"  # how the name of a gradient begins
MARKS = frozenset({*NORMS.values(), INNER, TRANSPOSED})

_KEY = re.compile(r"(.*)‹(\d+)(,\d+)?›")


class NameParts(NamedTuple):
    base: str
    indices: tuple[Term, ...]
    points: tuple[Term, ...]  # the arguments, if it is a call


def named_term(base: str, indices: Sequence[Term] = (), points: Sequence[Term] = ()) -> Term:
    base = base.replace("'", "′")  # a prime marks the search's own variables
    if points:
        return at(f"{base}‹{len(indices)},{len(points)}›", *indices, *points)
    return at(f"{base}‹{len(indices)}›", *indices) if indices else var(base)


def parts_of(term: Term) -> NameParts:
    key = _KEY.fullmatch(term.name)
    count = int(key[2]) if key else 0
    return NameParts(key[1] if key else term.name, term.args[:count], term.args[count:])


def index_names(term: Term) -> set[str]:
    """The names that stand in an index or at the end of a range, and are not bound there."""
    if term.op.endswith("-given"):
        places = term.args[1:]
    elif term.op in ("span", "integers"):
        places = term.args
    else:
        places = term.ends if term.op in BINDERS else term.args if term.op == "factorial" else parts_of(term).indices
    found = {name for place in places for name in _outermost(place)}.union(*map(index_names, term.args))
    return found & term.free


def _outermost(term: Term) -> set[str]:
    return {term.name} if term.name else set[str]().union(*map(_outermost, term.args))


def has_unread_parts(term: Term) -> bool:
    return any(part.name.startswith("‹") for part in subterms(term))


class OpenSymbols(Symbols):
    is_open = True

    def __init__(self, usage: Usage) -> None:
        super().__init__([], names=usage.words)
        self.usage = usage
        self.formulas: dict[str, Lambda] = {}  # each defined function
        self.bold: set[str] = set()
        self.events: set[str] = set()  # those that the text defines
        self.drawn: set[str] = set()  # the names that are said to be random
        self.ranges: dict[str, Counter[Span]] = defaultdict(Counter)  # those that are written for each letter
        self.given: frozenset[str] = frozenset()  # the letters on the left side of the chain that is being read
        self._orders: dict[str, tuple[str, list[set[str]]]] = {}

    def in_order(self, base: str, style: str, indices: list[Term]) -> list[Term]:
        """`w_i^t` and `w_i(t)` are one entry. The first spelling gives the order, and the letters match it."""
        if len(indices) != 2:
            return indices
        first_style, letters = self._orders.setdefault(base, (style, [set(), set()]))

        def fit(order: list[Term]) -> int:
            return sum(not index.free.isdisjoint(known) for index, known in zip(order, letters, strict=True))

        indices = max(indices, indices[::-1], key=fit) if style != first_style else indices
        for index, known in zip(indices, letters, strict=True):
            known |= index.free
        return indices

    def divides_by(self, term: Term) -> bool:
        return True

    def is_index(self, name: str) -> bool:
        return name in self.usage.indices

    def spans(self, index: str, body: Term) -> list[Span]:
        """`Horizons` puts in the ends, once all the section's sums are known."""
        return [(ONE, var(GUESSED + index, integer=True))]

    def note_range(self, index: str, first: Term, last: Term) -> None:
        """A range that ends at another index, as that of a partial sum does, is not the letter's own."""
        if (first.free | last.free).isdisjoint({index, *self.usage.summed - self.usage.stepped - set("nm"), *"ts"}):
            self.ranges[index][first, last] += 1


def as_written(term: Term) -> str:
    """In the plain syntax, with the indices of each whole term put back in their places."""

    def filled(part: Term) -> Term:
        if HOLE not in part.name:
            return part
        indices = iter(part.args)
        name = re.sub(HOLE, lambda _: str(next(indices, HOLE)), part.name)
        rest = tuple(indices)
        return Term("var" if part.op == "at" and not rest else part.op, rest, name, integer=part.integer)

    return without_marks(str(transform(term, filled)))


def without_marks(text: str) -> str:
    """Those that tell apart two symbols with one letter."""
    return re.sub(r"‹[\d,]+›", "", text).replace("′", "'")
