"""The few earlier lines that a claim most likely combines: a greedy cover of its terms.

A line that is added to another accounts for some terms and brings in others, which the next line has to cancel.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Set
from functools import lru_cache
from typing import TypeVar

from regretproof.logic.terms import BINDERS, Term, core_of, subterms
from regretproof.prover.numeric.clauses import offset

_ARITHMETIC = ("+", "-", "*", "/", "neg", "num")
_MAX_COVER = 4
_LETTER_WEIGHT = 0.3  # against 1 for a compound term, since parameters are in every line
_FOREIGN_COST = 0.4  # of a term that is brought in, against one that is accounted for
_CITED_GAIN = 2.0

_Key = TypeVar("_Key")


def _pattern(term: Term) -> Hashable:
    """The same for `W[t + 1]` and `W[T + 1]`, and for sums over different ranges."""
    if term.op in BINDERS:
        return term.op, _pattern(term.body)
    if term.name:
        return term.name, *[offset(index)[1] for index in term.indices]
    return (term.op, *map(_pattern, term.args)) if term.args else term


@lru_cache(maxsize=1024)
def _weights(formula: Term) -> Mapping[Hashable, float]:
    parts = [part for part in subterms(*core_of(formula).args) if part.op not in _ARITHMETIC and not part.integer]
    return {_pattern(part): 1.0 if part.args else _LETTER_WEIGHT for part in parts}


def covering(claim: Term, lines: Mapping[_Key, Term], cited: Set[_Key]) -> list[_Key]:
    """In the order of choice. Of two that do equally well, the first in `lines` is taken."""
    wanted, seen, chosen = set(_weights(claim)), set(_weights(claim)), list[_Key]()

    def gain(key: _Key) -> float:
        weights = _weights(lines[key])
        covered = sum(weight for part, weight in weights.items() if part in wanted)
        foreign = sum(weight for part, weight in weights.items() if part not in seen)
        return covered and covered - _FOREIGN_COST * foreign + (_CITED_GAIN if key in cited else 0)

    while len(chosen) < _MAX_COVER and (rest := [key for key in lines if key not in chosen]):
        best = max(rest, key=gain)
        if gain(best) <= 0:
            break
        parts = _weights(lines[best]).keys()
        wanted, seen = (wanted - parts) | (parts - seen), seen | parts
        chosen.append(best)
    return chosen
