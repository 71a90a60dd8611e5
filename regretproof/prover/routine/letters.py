"""Abstraction: a letter for each entry, sum, norm or mean as it is written, so that only scalar algebra is left."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.routine.places import StepPlace, has_a_range
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.theories.chance.shadows import Shadows
from regretproof.prover.wide.theories.chance.steps import pointwise

_KEPT_WHOLE = ("at", "sum", "prod", "bigmax", "bigmin", "argmax", "argmin")


@lru_cache(maxsize=20_000)
def spelling(atom: Term) -> Term:
    """The same for terms that differ in their bound variables, or as `W[n+1-1]` and `W[n]` do."""
    return normal(lowered(app("=", atom, var("value#")), True).formula)


class Letters(Shadows):
    def __init__(self) -> None:
        super().__init__(_KEPT_WHOLE)
        self._letters: dict[Term, Term] = {}

    def letter(self, term: Term) -> Term:
        key = spelling(term)
        if key not in self._letters:
            self._letters[key] = letter = var(f"x#{len(self._letters)}", term.integer)
            self.values[letter.name] = term
        return self._letters[key]


def atoms_of(*terms: Term) -> list[Term]:
    """The parts that would become letters."""
    letters = Letters()
    for term in terms:
        with suppress(*MISFITS):
            letters.of(term)
    return [value for value in letters.values.values() if isinstance(value, Term)]


def by_letters(
    place: StepPlace, goal: Term, facts: Iterable[Theorem | None], effort: int | None = None
) -> Theorem | None:
    """From those of the facts that have no quantifier."""
    known = place.knowledge.only(each for each in facts if each and not has_a_range(each.claim))
    return pointwise(known, goal, place.effort if effort is None else effort, shadows=Letters())
