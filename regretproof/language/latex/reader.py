"""What the rule for one kind of atom may ask of the reader that calls it.

A function, a name or a big operator has terms inside it. Its rule reads them through this class, and so needs
nothing of `grammar`, which knows all the rules.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from regretproof.language.latex.cursor import Cursor, Tokens, split
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP
from regretproof.language.latex.tokens import Token
from regretproof.logic.terms import Term

_ENDS_PRODUCT = frozenset({"", "+", "-", ","})


class Factor(NamedTuple):
    sign: str  # "*", "/", or nothing where factors stand side by side
    term: Term
    token: Token
    is_open: bool  # it ends in a big operator whose body has no brackets


class TermReader(ABC):
    """A place in a formula, with what is in scope there."""

    def __init__(self, symbols: Symbols, place: Token, contrary: bool) -> None:
        self.symbols = symbols
        self.contrary = contrary  # where the problem's own terms favour one of two readings, take the other
        self.long_sums = False  # a sum's body goes on over all the terms after it
        self.doubt = ""  # why what was read may not be what is meant
        self.cursor = Cursor([], place)
        self.bound: dict[str, frozenset[str]] = {}  # each index in scope, with the names at the end of its range
        self.bar = ""  # the bar that would close what is being read
        self.is_open = False  # see Factor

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

    def read_list(self, tokens: Tokens) -> list[Term]:
        return [self.read(piece) for piece in split(tokens, ",")[0]]

    def skip_gaps(self) -> bool:
        start = self.cursor.position
        while self.cursor.skip(GAP):
            pass
        return self.cursor.position > start

    def ends_product(self) -> bool:
        return self.cursor.text in _ENDS_PRODUCT or self.cursor.text == self.bar
