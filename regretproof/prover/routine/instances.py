"""Facts about every index, taken at the indices that a goal has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice, product

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, conjuncts, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach
from regretproof.prover.relevance import names_in
from regretproof.prover.routine.letters import by_letters
from regretproof.prover.routine.places import StepPlace, parts_of
from regretproof.prover.search.algebra import literal
from regretproof.prover.wide.shapes import binds

_MAX_INSTANCES = 4  # of one fact
_Slot = tuple[str, int]  # a name, and the place of one of its indices


@lru_cache(maxsize=20_000)
def _indices(term: Term) -> tuple[tuple[_Slot, Term], ...]:
    """Those that mention no variable which the term binds."""
    found = [((term.name, place), index) for place, index in enumerate(term.indices)] if term.name else []
    if term.op == "sum" or term.op == "prod":
        found.append(((term.op, 0), term.last))
    for place, arg in enumerate(term.args):
        is_body = binds(term) and place == len(term.args) - 1
        found += [each for each in _indices(arg) if not (is_body and term.index.name in each[1].free)]
    return tuple(dict.fromkeys(found))


def tidy_index(index: Term) -> Term:
    """`n + 1 - 1` as `n`. The normal form of a maximiser or a wide index is no longer as the text has it."""
    is_plain = not index.wide and all(not part.args or part.op in "+-*" for part in subterms(index))
    return normal(index) if is_plain else index


def index_values(variable: Term, pattern: Term, targets: Iterable[Term]) -> list[Term]:
    """Those at which an entry of the pattern is an entry of a target."""
    own = [(slot, index) for slot, index in _indices(pattern) if variable.name in index.free and not index.wide]
    shifts = [(slot, shift) for slot, index in own if (shift := literal(index - variable)) is not None]
    return list(
        dict.fromkeys(
            tidy_index(index - shift if shift else index)
            for target in targets
            for its_slot, index in _indices(target)
            for slot, shift in shifts
            if slot == its_slot
        )
    )


def instances(place: StepPlace, facts: Iterable[Theorem], *targets: Term, by_head: bool = False) -> list[Theorem]:
    """A fact with no quantifier is its own instance. A definition is matched `by_head`."""
    found: list[Theorem | None] = []
    for fact in parts_of(facts):
        ranges, body = quantifiers(fact.claim)
        options = [index_values(index, body.args[0] if by_head else body, targets) for index, _, _ in ranges]
        if not by_head:  # a line about the round j bears on a goal in j that has no entry
            options = [
                [index] if not values and index.name in names_in(targets) else values
                for values, (index, _, _) in zip(options, ranges, strict=True)
            ]
        found += [at_indices(place, fact, values) for values in islice(product(*options), _MAX_INSTANCES)]
    return parts_of(filter(None, found))


def at_indices(place: StepPlace, fact: Theorem, values: Iterable[Term]) -> Theorem | None:
    for value in values:
        if value.random and any(part.op in ("E", "Pr", "Var") for part in subterms(fact.claim)):
            return None
        instance = place.knowledge.instance(fact, value)
        proofs = [in_range(place, part) for part in conjuncts(instance.claim.args[0])]
        if not all(proofs):
            return None
        fact = detach(instance, *filter(None, proofs))
    return fact


def in_range(place: StepPlace, bound: Term) -> Theorem | None:
    """A comparison of indices and sizes."""
    return place.bare.remembered(("in range", bound), partial(_in_range, place.bare, bound))


def _in_range(place: StepPlace, bound: Term) -> Theorem | None:
    stated = [*place.givens.ranges, *place.givens.others, *parts_of(place.local)]
    sizes = [each for each in stated if _is_about_sizes(each.claim)]
    if _is_about_sizes(bound):
        return place.knowledge.only(sizes).core(bound, 0)
    facts = [*sizes, *instances(place, place.givens.ranges, bound), *_places_of_extremes(place, sizes, bound)]
    return by_letters(place, bound, facts, 0)


def _places_of_extremes(place: StepPlace, sizes: list[Theorem], bound: Term) -> Iterator[Theorem | None]:
    for part in subterms(bound):
        if part.op in ("argmax", "argmin") and part.free <= bound.free:
            ends = app("and", app("<=", part.first, part), app("<=", part, part.last))
            yield place.knowledge.only(sizes).core(ends, 1)


def _is_about_sizes(formula: Term) -> bool:
    return all(part.integer if part.op == "var" else not (part.name or binds(part)) for part in subterms(formula))
