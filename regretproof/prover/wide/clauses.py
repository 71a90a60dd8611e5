"""What is known, cut into clauses, and the way back from a clause to a theorem. Every theory reads its facts so."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from regretproof.logic.terms import Range, Term, conjuncts, substitute, within
from regretproof.logic.wide_operators import SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, suppose, withdraw
from regretproof.prover.wide.knowledge import Knowledge

Values = dict[str, Term]
Inference = Callable[[Theorem], Theorem | None]

_QUANTIFIERS = ("forall", "all")
_COMPOUND = ("and", "surely", "implies", *_QUANTIFIERS)


@lru_cache(maxsize=5_000)
def part_of(theorem: Theorem, part: Term) -> Theorem:
    """A conjunct of the theorem, or F from `surely(F)`. Nothing is lowered, so nothing need exist."""
    return theorem if theorem.claim is part else detach(withdraw(part, suppose(part)), theorem)


def _parts(formula: Term) -> list[Term]:
    return conjuncts(formula) if formula.op == "and" else [formula.args[-1]]


@dataclass(frozen=True, eq=False)
class KnownClause:
    """A part of a theorem. The path holds the formulas above it, each with the place of the next among its parts."""

    theorem: Theorem
    path: tuple[tuple[Term, int], ...]
    body: Term

    @cached_property
    def binders(self) -> tuple[Term, ...]:
        return tuple(formula for formula, _ in self.path if formula.op in _QUANTIFIERS)

    @cached_property
    def variables(self) -> dict[str, Term]:
        return {binder.index.name: binder.index for binder in self.binders}

    @cached_property
    def names(self) -> frozenset[str]:
        """Of its variables."""
        return frozenset(self.variables)

    @cached_property
    def ranges(self) -> tuple[Range, ...]:
        return tuple(binder.range for binder in self.binders if binder.op == "forall")

    @cached_property
    def guards(self) -> tuple[Term, ...]:
        return tuple(formula.args[0] for formula, _ in self.path if formula.op == "implies")

    @cached_property
    def over_points(self) -> tuple[Term, ...]:
        return tuple(binder for binder in self.binders if binder.op == "all" and binder.domain.sort is not SET)

    @cached_property
    def points(self) -> list[Term]:
        """Its variables that are no integers."""
        return [each for each in self.variables.values() if not each.integer]

    @cached_property
    def defined(self) -> Term | None:
        """The `F(y)` of `F(y) = ... for y in K`."""
        left = self.body.args[0]
        points = {binder.index for binder in self.over_points}
        return left if self.body.op == "=" and left.op == "call" and points and points <= set(left.args) else None

    @property
    def alone(self) -> Theorem:
        """The conjunct of the theorem that this is in."""
        claim = self.theorem.claim
        return part_of(self.theorem, conjuncts(claim)[self.path[0][1]]) if claim.op == "and" else self.theorem

    def conditions(self, values: Values) -> list[Term]:
        """What its ranges of integers and its guards ask of these values."""
        return [substitute(each, values) for each in (*[within(*bounds) for bounds in self.ranges], *self.guards)]

    def below(self, part: Term, place: int = 0) -> KnownClause:
        """For a part of the body, or for a consequence of it."""
        return KnownClause(self.theorem, (*self.path, (self.body, place)), part)

    def cut(self, is_opened: Callable[[KnownClause], bool] = lambda _: True) -> Iterator[KnownClause]:
        """Down through conjunctions, implications and quantifiers."""
        if self.body.op in _COMPOUND and is_opened(self):
            for place, part in enumerate(_parts(self.body)):
                yield from self.below(part, place).cut(is_opened)
        else:
            yield self

    def at(
        self,
        knowledge: Knowledge,
        values: Mapping[str, Term],
        granted: Inference,
        consequence: Inference = lambda _: None,
    ) -> Theorem | None:
        """The body at these values. It stays quantified from the first variable that has none.

        `granted` takes an implication to its conclusion, and `consequence` takes any step that is not one of logic.
        """
        theorem: Theorem | None = self.theorem
        for formula, place in self.path:
            if theorem is None or (formula.op in _QUANTIFIERS and formula.index.name not in values):
                break
            if formula.op in _QUANTIFIERS:
                theorem = granted(knowledge.instance(theorem, values[formula.index.name]))
            elif formula.op == "implies":
                theorem = granted(theorem)
            elif formula.op in _COMPOUND:
                theorem = part_of(theorem, _parts(theorem.claim)[place])
            else:
                theorem = consequence(theorem)
        return theorem


def whole_clause(theorem: Theorem) -> KnownClause:
    return KnownClause(theorem, (), theorem.claim)


@lru_cache(maxsize=5_000)
def simple_clauses(theorem: Theorem) -> tuple[KnownClause, ...]:
    """The parts that are no conjunction, implication or quantifier."""
    return tuple(whole_clause(theorem).cut())
