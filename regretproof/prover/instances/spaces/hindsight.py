"""A random index that no declaration restrains may be chosen after all else is seen, so as to break the claim."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, subterms
from regretproof.prover.instances.spaces.demands import Demands
from regretproof.prover.instances.spaces.space import FiniteSpace, Layout
from regretproof.prover.instances.spaces.translation import SpaceTranslation
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError


def with_hindsight(statement: Statement, demands: Demands, space: FiniteSpace, layout: Layout) -> Layout:
    """The index is the first at which the claim's event holds, with each constant taken to be 1."""
    if (found := next(_free_indices(statement, demands), None)) is None:
        return layout
    event, index, values = found
    translation, exact = SpaceTranslation(space, layout), Exact(lambda name, indices: Fraction(1))
    events = {value: event.replacing(index, value) for value in values}

    def first(outcome: int) -> Term:
        return next((value for value in values if _holds(exact, translation.at(events[value], outcome))), values[-1])

    note = f"{index} is the first of {values[0]}..{values[-1]} with {event}, or else the last"
    if constants := sorted({part.name for part in subterms(event) if part.name in event.free and not part.drawn}):
        note += f" (taking 1 for {', '.join(constants)})"
    pins = {**layout.pins, (index.name, ()): tuple(map(first, space.outcomes))}
    return replace(layout, pins=pins, notes=(*layout.notes, note))


def _holds(exact: Exact, event: Term) -> bool:
    with suppress(NotSureError, UndefinedError):
        return not event.wide and exact.truth(event)
    return False


def _free_indices(statement: Statement, demands: Demands) -> Iterator[tuple[Term, Term, tuple[Term, ...]]]:
    """Each event of the claim, with a random integer in it that has bounds and nothing more, and its values."""
    restrained = {key[0] for key in [*dict(demands.known), *[key for keys in demands.independent for key in keys]]}
    for event in [part.args[0] for part in subterms(statement.claim) if part.op == "Pr"]:
        for index in subterms(event):
            if index.op == "var" and index.drawn and index.integer and index.name not in restrained:
                values = demands.values.get((index.name, ()), ())
                if values and all(value.op == "num" and value.integer for value in values):
                    yield event, index, values
