"""What the rule for one kind of atom may ask of the reader that calls it.

A function, a name or a big operator has terms inside it. Its rule reads them through this class, and so needs
nothing of `grammar`, which knows all the rules.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from regretproof.language.latex.cursor import Cursor, Tokens, split
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP
from regretproof.language.latex.tokens import Token
from regretproof.logic.terms import Term, substitute, var

_ENDS_PRODUCT = frozenset({"", "+", "-", ","})


class Factor(NamedTuple):
    sign: str  # "*", "/", or nothing where factors stand side by side
    term: Term
    token: Token
    is_open: bool  # it ends in a big operator whose body has no brackets
    is_transposed: bool = False


class TermReader(ABC):
    """A place in a formula, with what is in scope there."""

    def __init__(self, symbols: Symbols, place: Token, contrary: bool) -> None:
        self.symbols = symbols
        self.contrary = contrary  # where the problem's own terms favour one of two readings, take the other
        self.long_sums = False  # a sum's body goes on over all the terms after it
        self.doubt = ""  # why what was read may not be what is meant
        self.slip = ""  # a doubt that is itself the sign of a slip, as when the body of a sum lacks its index
        self.is_abstract = False  # part of it was read as something simpler, at which a counterexample means nothing
        self.sets: set[Term] = set()  # each that is taken as its members in some order, and its name as their number
        self.is_defining = False  # it reads the left side of `f(t) = ...`, where t is no index
        self.cursor = Cursor([], place)
        self.bound: dict[str, frozenset[str]] = {}  # each index in scope, with the names at the end of its range
        self.points = dict(symbols.points)  # each variable in scope that runs over numbers or vectors
        self.bar = ""  # the bar that would close what is being read
        self.is_open = self.is_transposed = False  # see Factor

    @abstractmethod
    def read(self, tokens: Tokens) -> Term:
        """All of `tokens`, as one term."""

    @abstractmethod
    def expression(self) -> Term:
        """The sum that starts at the cursor."""

    @abstractmethod
    def factors(self) -> list[Factor]:
        """The factors of one product."""

    @abstractmethod
    def multiply(self, factors: list[Factor]) -> Term:
        """Their product, which for two vectors is the inner one."""

    @abstractmethod
    def power(self) -> Term:
        """An atom with its exponent or factorial sign."""

    @abstractmethod
    def raised(self, base: Term, exponent: Tokens) -> Term:
        """A power, or a transpose."""

    @abstractmethod
    def script(self) -> Tokens:
        """What follows ^, _ or \\sqrt."""

    @abstractmethod
    def domain(self, tokens: Tokens) -> Term | None:
        """A finite set or a convex region, if that is what the tokens are."""

    @abstractmethod
    def entry_of(self, vector: Term, index: Term) -> Term:
        """Of a vector of either kind."""

    def scripts(self) -> dict[str, Tokens]:
        """The subscript and the superscript at the cursor, in either order."""
        found: dict[str, Tokens] = {}
        while self.cursor.text in ("_", "^") and self.cursor.text not in found:
            mark = self.cursor.take().text
            found[mark] = self.script()
        return found

    @contextmanager
    def reading(self, tokens: Tokens) -> Iterator[Cursor]:
        outer = self.cursor, self.bar
        self.cursor, self.bar = Cursor(tokens, self.cursor.peek(-1)), ""
        try:
            yield self.cursor
        finally:
            self.cursor, self.bar = outer

    @contextmanager
    def binding(self, *indices: str, **ends: frozenset[str]) -> Iterator[None]:
        outer = self.bound, self.points
        self.bound = self.bound | dict.fromkeys(indices, frozenset[str]()) | ends
        self.points = {name: point for name, point in self.points.items() if name not in (*indices, *ends)}
        try:
            yield
        finally:
            self.bound, self.points = outer

    @contextmanager
    def binding_point(self, point: Term) -> Iterator[None]:
        with self.binding(point.name):
            self.points[point.name] = point
            yield

    def counted(self, terms: list[Term]) -> list[Term]:
        """The terms round some dots. With no problem to say so, the usual letters in them are taken as integers."""
        letters = {name for term in terms for name in term.free if self.symbols.is_open and self.symbols.is_index(name)}
        return [substitute(term, {letter: var(letter, integer=True) for letter in letters}) for term in terms]

    def read_list(self, tokens: Tokens) -> list[Term]:
        return [self.read(piece) for piece in split(tokens, ",")[0]]

    def skip_gaps(self) -> bool:
        start = self.cursor.position
        while self.cursor.skip(GAP):
            pass
        return self.cursor.position > start

    def ends_product(self) -> bool:
        return self.cursor.text in _ENDS_PRODUCT or self.cursor.text == self.bar
