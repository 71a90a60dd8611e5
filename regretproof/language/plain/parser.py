"""The plain statement syntax, read into terms. Text is never evaluated."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from regretproof.errors import InputError
from regretproof.language.plain.building import HIDDEN_ENDS, TermBuilder
from regretproof.language.plain.declarations import Declarations, read_declarations
from regretproof.language.plain.declare import check_names, declare
from regretproof.language.plain.syntax import Phrase, read
from regretproof.logic.operators import FORMULA, NUMBER, Sort
from regretproof.logic.statement import Statement
from regretproof.logic.terms import SortError, Term

_MAX_QUOTED, _QUOTED_START = 200, 60  # characters: of a longer text, a message quotes the start
_NOTHING = Declarations()


@contextmanager
def _quoting(text: str) -> Iterator[None]:
    try:
        yield
    except (InputError, SortError) as error:
        quoted = text if len(text) <= _MAX_QUOTED else text[:_QUOTED_START] + "..."
        raise InputError(f"in {quoted!r}: {error}") from None


def _phrase(text: str) -> Phrase:
    with _quoting(text):
        return read(text)


def declarations_in(given: Iterable[str], others: Iterable[str] = (), definitions: Iterable[str] = ()) -> Declarations:
    """What these hypotheses and definitions declare. `others` are the further texts that will be read with them."""
    return read_declarations(map(_phrase, given), [*map(_phrase, others)], [*map(_phrase, definitions)])


def _parse(
    text: str, ints: Collection[str], declared: Declarations, sorts: Sort, build: Callable[[TermBuilder, Phrase], Term]
) -> Term:
    ints = {*ints, *declared.integers, *[end.name for end in HIDDEN_ENDS]}
    with _quoting(text):
        term = declare(build(TermBuilder(declared, ints), read(text)), ints)
        if term.sort not in sorts:
            raise InputError(
                "expected a relation such as a <= b" if sorts is FORMULA else f"expected a term, not a {term.sort.noun}"
            )
    return term


def parse_formula(text: str, ints: Collection[str] = (), declared: Declarations = _NOTHING) -> Term:
    return _parse(text, ints, declared, FORMULA, TermBuilder.term)


def parse_claim(text: str, ints: Collection[str] = (), declared: Declarations = _NOTHING) -> Term:
    """A formula, or an order of growth."""
    return _parse(text, ints, declared, FORMULA, TermBuilder.claim)


def parse_definition(text: str, ints: Collection[str] = (), declared: Declarations = _NOTHING) -> Term:
    """A formula, in which the arguments of a function on the left run over all points."""
    return _parse(text, ints, declared, FORMULA, TermBuilder.definition)


def parse_term(text: str, ints: Collection[str] = (), declared: Declarations = _NOTHING, sorts: Sort = NUMBER) -> Term:
    return _parse(text, ints, declared, sorts, TermBuilder.term)


def parse_statement(claim: str, given: Iterable[str] = (), ints: Collection[str] = ()) -> Statement:
    given = list(given)
    declared = declarations_in(given, [claim])
    statement = Statement(parse_claim(claim, ints, declared), tuple(parse_formula(t, ints, declared) for t in given))
    check_names([statement.claim, *statement.hypotheses])
    return statement
