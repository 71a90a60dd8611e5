"""An instance in the user's own names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    ARITHMETIC,
    RELATIONS,
    ZERO,
    SortError,
    Term,
    app,
    conjuncts,
    num,
    subterms,
    transform,
)
from regretproof.logic.wide_operators import SET, VECTOR, WIDE_OPERATORS
from regretproof.prover.instances.narrowing import Instance
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric.confirm import SHOWN_DIGITS, written
from regretproof.prover.numeric.exact import NotSureError, UndefinedError

UNSETTLED = (NotSureError, UndefinedError, SortError)
MAX_ROWS = 12  # of one name that are written out
_NO_VALUE = {
    **dict.fromkeys(["grad", "diff"], "there is no derivative there"),
    **dict.fromkeys(["inf", "sup", "integral", "series"], "it has no finite value"),
}


def whole(instance: Instance, term: Term) -> int:
    return int(str(instance.value(term)))


def members(instance: Instance, indices: Term) -> list[int]:
    """Of a finite set."""
    index = Term("var", name="i'''", integer=True)
    if not whole(instance, app("card", indices)):
        return []
    first, last = [whole(instance, app(op, index, indices, index)) for op in ("minimiser", "maximiser")]
    return [each for each in range(first, last + 1) if instance.truth(app("member", each, indices))]


def value_in_words(instance: Instance, term: Term, digits: int = SHOWN_DIGITS[0]) -> str:
    """Of a number, a vector or a finite set."""
    if term.sort is SET:
        return "{" + ", ".join(map(str, members(instance, term))) + "}"
    if term.sort is VECTOR:
        places = range(1, whole(instance, term.dimension or ZERO) + 1)
        entries = ", ".join(value_in_words(instance, app("entry", term, each), digits) for each in places)
        return f"({entries})" if len(places) > 1 else entries
    return written(instance.value(term), digits)


def object_lines(statement: Statement, instance: Instance, op: str) -> list[str]:
    """As `x[1] = (1, 0)` if `op` is "vec", and as `S = {1, 3}` if it is "set"."""
    formulas, lines = (*statement.hypotheses, *statement.definitions, statement.claim), []
    for name, named in {part.name: part for part in subterms(*formulas) if part.op == op}.items():
        count = len(named.indices)
        if name in instance.point or (not count and any(name in each.free for each in formulas)):
            for row in rows_of(instance, [name], count)[:MAX_ROWS] if count else [()]:
                with suppress(*UNSETTLED):
                    one = named.with_args([*map(num, row), *named.args[count:]])
                    lines.append(f"{one} = {value_in_words(instance, one)}")
    return lines


def rows_of(instance: Instance, names: Iterable[str], count: int) -> list[tuple[int, ...]]:
    """The first so many indices of the entries that the point gives these sequences."""
    sequences = [entries for name in names if isinstance(entries := instance.point.get(name), dict)]
    return sorted({(key if isinstance(key, tuple) else (key,))[:count] for each in sequences for key in each})


def indices_of(instance: Instance, binder: Term) -> list[int]:
    """The values of a variable that runs over a range or a finite set."""
    if binder.op in WIDE_OPERATORS:
        return members(instance, binder.domain)
    return list(range(whole(instance, binder.first), whole(instance, binder.last) + 1))


def why_false(instance: Instance, formula: Term) -> str:
    """The part of a false formula that fails, with the value of each side."""
    with suppress(*UNSETTLED, StopIteration):
        return _why_false(instance, formula, {})
    return f"{formula} is false"


def _why_false(instance: Instance, formula: Term, bound: dict[str, int]) -> str:
    if formula.op == "implies":
        return _why_false(instance, formula.args[1], bound)
    if formula.op == "and" or _is_over_indices(formula):
        parts = (case for case in parts_read(instance, formula, bound) if case[0].sort is formula.sort)
        failing = (case for case in parts if not instance.truth(closed(*case)))
        return _why_false(instance, *next(failing))
    if formula.op == "or":
        return "; and ".join(_why_false(instance, part, bound) for part in formula.args)
    if formula.op == "not":
        return f"{formula.args[0]} is true{_at(bound)}"
    if formula.op in ("member", "subset"):
        value, (part, region) = value_in_words(instance, closed(formula.args[0], bound)), formula.args
        return f"{part} is {value}{_at(bound)}, which is not {'in' if formula.op == 'member' else 'within'} {region}"
    if formula.op not in RELATIONS:
        return f"{formula} is false{_at(bound)}"
    for digits in (*SHOWN_DIGITS, SHOWN_DIGITS[0]):
        left, right = [value_in_words(instance, closed(side, bound), digits) for side in formula.args]
        if left != right:
            break
    return f"in {formula}{_at(bound)}, the left side is {left} and the right side is {right}"


def why_undefined(instance: Instance, formula: Term) -> str:
    """The innermost term that has no value."""
    with suppress(*UNSETTLED, StopIteration):
        return _why_undefined(instance, formula, {})
    return f"{formula} is undefined"


def _why_undefined(instance: Instance, term: Term, bound: dict[str, int]) -> str:
    for part, inner in parts_read(instance, term, bound):
        if _unmet_need(instance, part, inner):
            return _why_undefined(instance, part, inner)
    need = _unmet_need(instance, term, bound)
    if need is None:
        return f"{term} is undefined{_at(bound)}"
    if need.op == "exists":
        cause = _NO_VALUE.get(need.args[0].op, "no point attains it")
    else:
        cause = "its range is empty" if need.args and need.args[0].op == "card" else f"it needs {need}"
    return f"{term} is undefined{_at(bound)}: {cause}"


def _unmet_need(instance: Instance, term: Term, bound: dict[str, int]) -> Term | None:
    """The first condition for the term to be defined that is seen to fail."""
    for need in conjuncts(defined(term)):
        with suppress(*UNSETTLED):
            if not instance.truth(closed(need, bound)):
                return need
        # A need may not be settled as a whole, though one of its instances fails.
        with suppress(*UNSETTLED):
            parts = parts_read(instance, term, bound)
            if need.op in ("forall", "all") and any(_unmet_need(instance, *part) for part in parts):
                return need
    return None


def _is_over_indices(term: Term) -> bool:
    if term.op in WIDE_OPERATORS:
        return WIDE_OPERATORS[term.op].binds and term.domain.sort is SET
    return hasattr(term, "first")


def parts_read(instance: Instance, term: Term, bound: dict[str, int]) -> Iterator[tuple[Term, dict[str, int]]]:
    """The arguments that are read, each with the values of its bound variables."""
    if _is_over_indices(term):
        yield from [(each, bound) for each in term.args[1:-1]]
        for value in indices_of(instance, closed(term, bound)):
            yield term.body, {**bound, term.index.name: value}
    elif term.op == "if":
        yield term.args[0], bound
        yield term.args[1 if instance.truth(closed(term.args[0], bound)) else 2], bound
    elif term.op == "all":  # a witness has the letter of its quantifier
        if instance.truth(closed(app("member", term.index, term.domain), bound)):
            yield term.body, bound
    elif not hasattr(term, "body"):
        yield from [(each, bound) for each in term.args]


def closed(term: Term, bound: dict[str, int]) -> Term:
    for name, value in bound.items():
        term = term.replacing(Term("var", name=name), num(value))
    return transform(term, _worked_out) if bound else term


def _worked_out(term: Term) -> Term:
    """So that `x[t + 1]` reads `x[2]`."""
    if term.op in ("+", "-") and all(arg.op == "num" for arg in term.args):
        return num(ARITHMETIC[term.op](*[arg.value for arg in term.args]))
    return term


def _at(bound: dict[str, int]) -> str:
    return " at " + ", ".join(f"{name} = {value}" for name, value in bound.items()) if bound else ""
