"""Definitions must have a solution whatever the inputs are. Otherwise they would be hypotheses in disguise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, Term, quantifiers, substitute

# Any other binder is taken to read its body at its first index even then, as a maximum does.
_IGNORE_AN_EMPTY_RANGE = ("sum", "prod", "argmax", "argmin", "forall")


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
    for arg in term.ends if term.op in BINDERS else term.args:
        yield from _uses(arg, names)
    if term.op not in BINDERS:
        return
    index = term.index
    ends = [term.last] if term.op in _IGNORE_AN_EMPTY_RANGE else [term.last, term.first]
    for use in _uses(term.body, names - {index.name}):
        if use is None or (index.name in use.args[0].free and _literal(use.args[0] - index) is None):
            yield None
        else:
            yield from (substitute(use, {index.name: end}) for end in ends)


def _check_no_overlap(clause: Term, earlier: Term) -> None:
    """Of two clauses for one name, the earlier sets a single first index, and the later starts above it."""
    (before, goes_on), (start, _) = _first_index(earlier), _first_index(clause)
    if before is None or start is None or goes_on or start <= before:
        raise DefinitionError(clause, f"{head(clause)} may be defined twice; put the first entries first")


def _dependencies(clauses: Sequence[Term]) -> dict[str, set[str]]:
    """For each defined name, in the order of the file, the defined names that it reads, directly or not."""
    reaches: dict[str, set[str]] = {head(clause).name: set() for clause in clauses}
    for clause in clauses:
        ranges, equation = quantifiers(clause)
        reads = equation.args[1].free - {v.name for v, _, _ in ranges}
        reaches[head(clause).name] |= reads.union(*[first.free | last.free for _, first, last in ranges]) & set(reaches)
    for middle in reaches:  # Warshall's transitive closure
        for name in reaches:
            if middle in reaches[name]:
                reaches[name] |= reaches[middle]
    return reaches


def _check_well_founded(clause: Term, reaches: dict[str, set[str]]) -> None:
    """Every use goes down in the order of (first index, place in the file), and the ranges are finite."""
    left, (ranges, equation), order = head(clause), quantifiers(clause), list(reaches)
    cycle = {name for name in reaches[left.name] if left.name in reaches[name]}
    if any(cycle & (v.free | first.free | last.free) for v, first, last in ranges):
        raise DefinitionError(clause, f"the range of {left.name} depends on {left.name}")
    for use in _uses(equation.args[1], cycle):
        gap = _literal(left.args[0] - use.args[0]) if use and left.args else None
        if use is None or gap is None or gap < 0 or (gap == 0 and order.index(use.name) >= order.index(left.name)):
            raise DefinitionError(clause, f"the definition of {left} is circular: it must use smaller indices")


def check_definitions(clauses: Sequence[Term]) -> None:
    """Raise unless the clauses give each entry one value, by a recursion that ends."""
    reaches = _dependencies(clauses)
    for place, clause in enumerate(clauses):
        _check_head(clause)
        for earlier in clauses[:place]:
            if head(earlier).name == head(clause).name:
                _check_no_overlap(clause, earlier)
    for clause in clauses:
        _check_well_founded(clause, reaches)
