"""Formulas taken apart: the parts of a conjunction, the clauses of a definition, and what those depend on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from regretproof.logic.ranges import shift_of
from regretproof.logic.terms import BINDERS, FORMULAS, TRUE, Range, Term, app, conjunction, conjuncts, quantifiers

DRAFT = "#"  # `p#` names the values drawn for `p` before they are adjusted, as weights are before they are normalised


class GuardedFormula(NamedTuple):
    """`formula` holds for every index in `ranges` at which `guard` does."""

    ranges: tuple[Range, ...]
    guard: Term
    formula: Term


def parts(formula: Term, ranges: tuple[Range, ...] = (), guard: Term = TRUE) -> Iterator[GuardedFormula]:
    """The formula split at `and`, `for` and `implies`."""
    op, args = formula.op, formula.args
    if op == "and":
        for part in args:
            yield from parts(part, ranges, guard)
    elif op == "forall":
        yield from parts(formula.body, (*ranges, formula.range), guard)
    elif op == "implies":
        yield from parts(args[1], ranges, conjunction([guard, args[0]]))
    else:
        yield GuardedFormula(ranges, guard, formula)


def operands(term: Term) -> tuple[Term, ...]:
    """What must have a value for the term to have one: its arguments, or a binder's body all over its range."""
    if term.op not in BINDERS:
        return term.args
    return (app("forall" if term.body.op in FORMULAS else "sum", *term.args),)


class Clause(NamedTuple):
    """`target = body` for every index in `ranges`."""

    ranges: tuple[Range, ...]
    target: Term
    body: Term


def clauses_of(equation: Term) -> list[Clause]:
    ranges, body = quantifiers(equation)
    return [Clause(tuple(ranges), *part.args) for part in conjuncts(body)]


def offset(index: Term) -> tuple[str, int]:
    """`shift_of` by name: `t + 1` as ("t", 1) and `3` as ("", 3). A base that is no variable is "?"."""
    base, step = shift_of(index)
    return base.name if base.op in ("var", "num") else "?", step


class Definitions:
    """The clauses of each defined name, and the names that it depends on."""

    def __init__(self, equations: tuple[Term, ...]) -> None:
        self.clauses: dict[str, list[Clause]] = {}
        self.uses: dict[str, set[str]] = {}  # directly or not
        for equation in equations:
            for clause in clauses_of(equation):
                self.clauses.setdefault(clause.target.name, []).append(clause)
                used = (equation.free - {clause.target.name}) | (clause.body.free & {clause.target.name})
                self.uses.setdefault(clause.target.name, set()).update(used)
        for middle in self.uses:  # Warshall's transitive closure
            for uses in self.uses.values():
                if middle in uses:
                    uses |= self.uses[middle]

    def cycle(self, name: str) -> list[str]:
        """The names defined by recursion together with `name`, in order. Empty if it is not recursive."""
        return [other for other, uses in self.uses.items() if name in uses and other in self.uses[name]]

    def inputs(self, names: frozenset[str]) -> frozenset[str]:
        """The names without a definition on which `names` depend."""
        return names.union(*[self.uses[name] for name in names if name in self.uses]).difference(self.uses)


@lru_cache(maxsize=256)
def definitions_of(equations: tuple[Term, ...]) -> Definitions:
    return Definitions(equations)
