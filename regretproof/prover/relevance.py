"""Which earlier results of a long derivation a step is offered."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from regretproof.logic.terms import Term, subterms

MAX_NEAR = 16


def nearest(facts: Sequence[Term], claim: Term) -> list[Term]:
    """The latest facts and the ones most like the claim, so that a step costs no more in a long derivation."""
    half, parts = MAX_NEAR // 2, _parts(claim)
    older = sorted(facts[:-half], key=lambda fact: -sum(part.size for part in _parts(fact) & parts))
    return [*older[:half], *facts[-half:]]


@lru_cache(maxsize=1024)
def _parts(formula: Term) -> frozenset[Term]:
    return frozenset(subterms(formula))
