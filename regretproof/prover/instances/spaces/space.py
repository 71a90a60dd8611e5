"""A finite probability space with rounds, and how random names lie on it. This file is trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ZERO, Substitution, Term, app, num, substitute

Partition = tuple[int, ...]  # for each outcome, the first outcome of its cell
Key = tuple[str, tuple[int, ...]]  # a random name and its first indices, perhaps none. It stands for all such entries


def partition(labels: Iterable[Hashable]) -> Partition:
    """Outcomes with equal labels share a cell."""
    first: dict[Hashable, int] = {}
    return tuple(first.setdefault(label, outcome) for outcome, label in enumerate(labels))


@lru_cache(maxsize=64)
def cells(parts: Partition) -> Mapping[int, Sequence[int]]:
    found: dict[int, list[int]] = {}
    for outcome, first in enumerate(parts):
        found.setdefault(first, []).append(outcome)
    return found


def merged(one: Partition, other: Partition) -> Partition:
    """The finest partition whose cells are unions of cells of either."""
    leader = list(one)

    def root(outcome: int) -> int:
        while leader[outcome] != outcome:
            outcome = leader[outcome]
        return outcome

    for outcome, first in enumerate(other):
        low, high = sorted([root(outcome), root(first)])
        leader[high] = low
    return tuple(map(root, range(len(one))))


@dataclass(frozen=True)
class FiniteSpace:
    """Outcomes are numbered from 0. The chance of each is a product of numbers and terms in unknown chances."""

    factors: tuple[tuple[Term, ...], ...] = ((),)
    news: Mapping[int, Partition] = field(default_factory=dict)  # what a round shows, on top of the earlier ones

    @property
    def outcomes(self) -> range:
        return range(len(self.factors))

    @property
    def rounds(self) -> list[int]:
        """Those that show something. Nothing is known before round 1."""
        return sorted(each for each in self.news if each >= 1)

    def settled(self, rounds: int) -> Partition:
        """The outcomes that the first so many rounds do not tell apart."""
        shown = [self.news[each] for each in self.rounds if each <= rounds]
        return partition(tuple(parts[outcome] for parts in shown) for outcome in self.outcomes)

    def conditions(self) -> list[Term]:
        """Under which the chances are positive, and add up to 1."""
        signs = [app(">", factor, 0) for factor in dict.fromkeys(f for factors in self.factors for f in factors)]
        return [*signs, app("=", self.weight(self.outcomes), 1)]

    def weight(self, outcomes: Iterable[int], skipped: int = 0) -> Term:
        """The chance of these outcomes, without the first so many factors of each."""
        products = Counter(self.factors[outcome][skipped:] for outcome in outcomes)
        return normal(total([normal(reduce(Term.__mul__, each, num(count))) for each, count in products.items()]))

    def chances_given(self, cell: Sequence[int], parts: Iterable[Sequence[int]]) -> list[Term]:
        """The chance of each part of the cell, given the cell. The factors with which all begin are cancelled."""
        columns = list(zip(*[self.factors[outcome] for outcome in cell], strict=False))
        shared = next((place for place, column in enumerate(columns) if len(set(column)) > 1), len(columns))
        whole = self.weight(cell, shared)
        ratios = [self.weight(part, shared) / whole for part in parts]
        return [normal(ratio) if whole.op == "num" else ratio for ratio in ratios]


def total(terms: Sequence[Term]) -> Term:
    """A balanced sum, which stays shallow."""
    if len(terms) <= 1:
        return terms[0] if terms else ZERO
    return total(terms[: len(terms) // 2]) + total(terms[len(terms) // 2 :])


@dataclass(frozen=True)
class Layout:
    """Where random names are chosen to agree. Any choice is a special case, so no choice can be wrong."""

    ties: tuple[tuple[Key, Partition], ...] = ()  # these entries are constant on each cell
    pins: Mapping[Key, tuple[Term, ...]] = field(default_factory=dict)  # their number at each outcome
    notes: tuple[str, ...] = ()  # for a reader, where a table would be too long


class SpaceChoice(NamedTuple):
    sizes: dict[str, Term]  # numbers for some of the constant integers
    space: FiniteSpace
    layout: Layout
    computed: frozenset[str] = frozenset()  # random names whose equations are to be followed, and not solved


def with_sizes(statement: Statement, sizes: Substitution) -> Statement:
    parts = (statement.hypotheses, statement.definitions)
    hypotheses, definitions = [tuple(substitute(each, sizes) for each in part) for part in parts]
    return Statement(substitute(statement.claim, sizes), hypotheses, definitions)
