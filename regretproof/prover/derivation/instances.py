"""A letter that is given a value for a while, as `t` is in the base case of an induction."""

from __future__ import annotations

from regretproof.errors import InputError
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.usage import COUNTERS
from regretproof.language.plain.declare import declare
from regretproof.logic.terms import ONE, ZERO, Term, substitute, subterms
from regretproof.prover.derivation.definitions import NewSymbol


def is_a_base_case(name: str, value: Term) -> bool:
    return name in COUNTERS and value in (ZERO, ONE)


class Instances:
    """The value holds to the end of the sentence that first uses it. Later the letter may mean either."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._values: dict[str, Term] = {}
        self._current: set[str] = set()
        self._is_used = False

    def fork(self, symbols: Symbols) -> Instances:
        """A copy whose new values do not reach this one."""
        fork = Instances(symbols)
        fork._values, fork._current = dict(self._values), set(self._current)
        return fork

    def enter(self, passage: Passage) -> None:
        if passage.general:
            self._values.clear()
        if passage.ends_use(self._is_used):
            self._current.clear()

    def take(self, made: NewSymbol, passage: Passage) -> bool:
        """Whether the definition only names an instance, in which case it is kept here."""
        indices, value = made.meaning
        is_a_case = is_a_base_case(made.name, value) and not passage.defining
        is_instance = is_a_case or self._symbols.is_index(made.name) or (passage.supposed and not value.free)
        if indices or not is_instance or any(part.op in ("argmax", "argmin") for part in subterms(value)):
            self._values.pop(made.name, None)
            return False
        self._values[made.name] = declare(value, self._symbols.ints)
        self._current.add(made.name)
        self._is_used = False
        return True

    def readings(self, link: Term, ranged: frozenset[str]) -> tuple[Term, Term]:
        """The likely reading and the other one. `ranged` are the letters whose range is written beside it."""
        self._is_used = True
        values = {name: value for name, value in self._values.items() if name not in ranged}
        try:
            likely = substitute(link, {name: values[name] for name in values.keys() & self._current})
            return likely, substitute(link, values) if likely is link else link
        except TypeError as error:
            raise InputError(str(error)) from None
