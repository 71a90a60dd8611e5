"""Definitions must have a solution whatever the inputs are. Otherwise they would be hypotheses in disguise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, Term, quantifiers, substitute


class DefinitionError(InputError):
    def __init__(self, clause: Term, reason: str) -> None:
        super().__init__(clause, reason)
        self.clause, self.reason = clause, reason

    def __str__(self) -> str:
        return self.reason


def head(clause: Term) -> Term:
    """The left side of a definition."""
    equation = quantifiers(clause)[1]
    if equation.op != "=" or not equation.args[0].name:
        raise DefinitionError(clause, "a definition is `name = term` or `name[t] = term for t in ...`")
    return equation.args[0]


def _literal(term: Term) -> Fraction | None:
    return normal(term).value if normal(term).op == "num" else None


def _check_head(clause: Term) -> None:
    """A clause sets each entry once: every index is a number, or a variable of its own plus a number."""
    left, (ranges, equation) = head(clause), quantifiers(clause)
    moving = [index for index in left.args if _literal(index) is None]
    owners = [[v for v, _, _ in ranges if _literal(index - v) is not None] for index in moving]
    names = [v.name for v, _, _ in ranges]
    if len({left.name, *names}) <= len(names):
        raise DefinitionError(clause, f"each range of {left} needs a name of its own")
    if not all(owners) or sorted(owner[0].name for owner in owners) != sorted(names):
        raise DefinitionError(
            clause, f"each index of {left} must be a number, or like t or t+1 with a range of its own"
        )
    if left.integer and not equation.args[1].integer:
        raise DefinitionError(clause, f"{left.name} is listed as an integer, but its value need not be one")


def _first_index(clause: Term) -> tuple[Fraction | None, bool]:
    """The least first index that a clause sets, and whether it sets higher ones too."""
    left, ranges = head(clause), quantifiers(clause)[0]
    if not left.args:
        return None, True
    return _literal(substitute(left.args[0], {v.name: first for v, first, _ in ranges})), bool(left.args[0].free)


def _uses(term: Term, names: set[str]) -> Iterator[Term | None]:
    """Each entry of `names` that the term may read, at the highest index it may reach; None if that is unclear."""
    if term.free.isdisjoint(names):
        return
    if term.name in names:
        yield term if term.args else None
    for place, arg in enumerate(term.args):
        if term.op not in BINDERS or place in (1, 2):
            yield from _uses(arg, names)
        elif place == 3:
            index, first, last, _ = term.args
            for use in _uses(arg, names - {index.name}):
                if use is None or (index.name in use.args[0].free and _literal(use.args[0] - index) is None):
                    yield None
                else:  # the maximum of an empty range reads its first index
                    yield from (substitute(use, {index.name: end}) for end in [last, first][: 1 + ("big" in term.op)])


def check_definitions(clauses: Sequence[Term]) -> None:
    order = list(dict.fromkeys(head(clause).name for clause in clauses))
    reaches: dict[str, set[str]] = {name: set() for name in order}
    for place, clause in enumerate(clauses):
        _check_head(clause)
        left, (ranges, equation) = head(clause), quantifiers(clause)
        reads = equation.args[1].free - {v.name for v, _, _ in ranges}
        reaches[left.name] |= reads.union(*[first.free | last.free for _, first, last in ranges]) & set(order)
        for earlier in clauses[:place]:
            if head(earlier).name == left.name:
                (before, goes_on), (start, _) = _first_index(earlier), _first_index(clause)
                if before is None or start is None or goes_on or start <= before:
                    raise DefinitionError(clause, f"{left} may be defined twice; put the first entries first")
    for middle in order:
        for name in order:
            if middle in reaches[name]:
                reaches[name] |= reaches[middle]
    for clause in clauses:
        left, (ranges, equation) = head(clause), quantifiers(clause)
        cycle = {name for name in reaches[left.name] if left.name in reaches[name]}
        if any(cycle & (v.free | first.free | last.free) for v, first, last in ranges):
            raise DefinitionError(clause, f"the range of {left.name} depends on {left.name}")
        # Every use goes down in the order of (first index, place in the file), and the ranges are finite.
        for use in _uses(equation.args[1], cycle):
            gap = _literal(left.args[0] - use.args[0]) if use and left.args else None
            if use is None or gap is None or gap < 0 or (gap == 0 and order.index(use.name) >= order.index(left.name)):
                raise DefinitionError(clause, f"the definition of {left} is circular: it must use smaller indices")
