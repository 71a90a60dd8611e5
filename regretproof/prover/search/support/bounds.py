"""A bound: an inequality that may remove an atom from a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from regretproof.logic.normal import Monomial, expand
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import COMPARISONS, exp_parts

BoundProver = Callable[[bool, float], Theorem | None]  # given whether the bound must be strict, and a budget


@dataclass(frozen=True)
class Bound:
    """A normal term that is likely to be at least zero. It is proved only once it has turned out to help."""

    term: Term
    prove: BoundProver
    name: str
    pivots: tuple[Monomial, ...]  # what it can remove from a goal
    vanishes: Theorem | None = None  # that the term is 0, so that a multiple of either sign may be taken


def already_proved(theorem: Theorem) -> BoundProver:
    return lambda strict, _budget: None if strict and theorem.claim.op != ">" else theorem


def all_pivots(term: Term) -> tuple[Monomial, ...]:
    """Each power of an atom in the term and each product of exponentials, but for constants."""
    single = [(factor,) for factors in expand(term) for factor in factors if factor[0].op != "exp"]
    return tuple(pivot for pivot in dict.fromkeys([*single, *exp_parts(term)]) if any(atom.free for atom, _ in pivot))


def as_bound(known: Theorem, name: str) -> Iterator[Bound]:
    """The bound that a normal fact states, if it states one."""
    if known.claim.op in COMPARISONS:
        term = known.claim.args[0]
        yield Bound(term, already_proved(known), name, all_pivots(term), known if known.claim.op == "=" else None)
