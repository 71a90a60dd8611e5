"""Choosing the indices at which a fact for every index is worth having."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product

from regretproof.logic.normal import normal
from regretproof.logic.terms import BIG_OPERATORS, Term, quantifiers, subterms
from regretproof.prover.search.algebra import is_ground, literal, sequences_in

MAX_INSTANCES = 12

# Where an index stands: which index of which sequence, or the end of a range over which sequences. "" is anywhere.
Place = tuple[str | frozenset[str], int]


@lru_cache(maxsize=50_000)
def _places(term: Term) -> tuple[tuple[Place, Term], ...]:
    found: list[tuple[Place, Term]] = []
    for part in subterms(term):
        if part.op == "at":
            found += [((part.name, place), index) for place, index in enumerate(part.args)]
        elif part.op == "var" and part.integer:
            found.append((("", 0), part))
        elif part.op in BIG_OPERATORS:
            names = sequences_in(part.args[3])
            found.append(((names, 2), part.args[2]))
    return tuple(dict.fromkeys(found))


def indices_in(terms: Iterable[Term]) -> dict[Place, list[Term]]:
    table: dict[Place, list[Term]] = {}
    for term in terms:
        for place, index in _places(term):
            if is_ground(index) and index not in table.setdefault(place, []):
                table[place].append(index)
    return table


@lru_cache(maxsize=10_000)
def _triggers(formula: Term) -> list[list[tuple[Place, Term]]]:
    ranges, body = quantifiers(formula)
    return [
        [
            (place, normal(index - v))
            for place, index in _places(body)
            if place[0] != "" and literal(index - v) is not None
        ]
        for v, _, _ in ranges
    ]


def choices(formula: Term, table: dict[Place, list[Term]]) -> Iterator[tuple[Term, ...]]:
    """Values for the quantified variables that make the formula speak of entries in the table."""
    options = []
    for triggers in _triggers(formula):
        found = [normal(index - shift) for place, shift in triggers for index in table.get(place, ())]
        anything = [index for indices in table.values() for index in indices]
        options.append([value for value in dict.fromkeys(found if triggers else anything) if value.integer])
    return islice(product(*options), MAX_INSTANCES)
