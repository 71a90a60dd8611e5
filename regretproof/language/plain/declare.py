"""What every reader does with a tree it has built: mark the integers, and refuse the ill-formed and the huge."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable

from flint import arb

from regretproof.errors import InputError
from regretproof.language.plain.slips import CONSTANTS, constant_as_variable
from regretproof.logic.terms import ARITHMETIC, BINDERS, FORMULAS, Term, app, subterms

MAX_DEPTH = 120
MAX_SIZE = 5_000
MAX_MAGNITUDE = 10_000  # the decimal digits of a constant

_HUGE = arb(10) ** MAX_MAGNITUDE
# The operators by which a short text can name a constant that is too long to write down.
_GROWTH: dict[str, Callable[..., arb]] = {
    **ARITHMETIC,
    "^": operator.pow,
    "e": arb.const_e,
    "exp": arb.exp,
    "factorial": lambda n: (n + 1).gamma(),
}


def declare(term: Term, ints: Collection[str]) -> Term:
    """Mark `ints` and all bound variables as integers, and check that the tree makes sense."""
    if term.depth > MAX_DEPTH:
        raise InputError(f"operations may nest at most {MAX_DEPTH} deep")
    if term.size > MAX_SIZE:
        raise InputError(f"a statement may have at most {MAX_SIZE} symbols")
    _magnitude(term)
    term = _declare(term, frozenset(ints))
    check_names([term])
    return term


def _declare(term: Term, ints: frozenset[str]) -> Term:
    if term.op == "=" and term.args[0].op in FORMULAS:  # only the kernel equates formulas
        raise InputError(f"{term.args[0]} stands where a number is needed")
    if term.op in CONSTANTS and term.op in ints:
        raise InputError(constant_as_variable(term.op))
    if term.op in BINDERS:
        inner = ints | {term.index.name}
        ends = _end(_declare(term.first, ints), "ceil"), _end(_declare(term.last, ints), "floor")
        return term.with_args((_declare(term.index, inner), *ends, _declare(term.body, inner)))
    args = tuple([_declare(a, ints) for a in term.args])
    if term.op == "at":
        for index in args:
            if not index.integer:
                raise InputError(f"the index {index} of {term.name} must be an integer{_advice(index)}")
    return Term(term.op, args, term.name, term.value, term.name in ints)


def _end(term: Term, rounding: str) -> Term:
    """A range holds the integers between its ends, so `1..n/2` and `1..2^k` are rounded inward."""
    if term.integer:
        return term
    if advice := _advice(term):
        raise InputError(f"the end {term} of a range must be an integer{advice}")
    return app(rounding, term)


def _advice(term: Term) -> str:
    reals = sorted({t.name for t in subterms(term) if t.name and not t.integer})
    return f"; list {', '.join(reals)} among the integers" if reals else ""


def check_names(terms: Iterable[Term]) -> dict[str, int]:
    """The number of indices of each free name, which must be the same wherever it stands."""
    arities: dict[str, int] = {}

    def visit(term: Term, bound: frozenset[str]) -> None:
        if term.name:
            usual = 0 if term.name in bound else arities.setdefault(term.name, len(term.args))
            if usual != len(term.args):
                raise InputError(f"{term} has {len(term.args)} indices, but elsewhere {term.name} has {usual}")
        if term.op in BINDERS:
            visit(term.first, bound)
            visit(term.last, bound)
            visit(term.body, bound | {term.index.name})
        else:
            for arg in term.args:
                visit(arg, bound)

    for term in terms:
        visit(term, frozenset())
    return arities


def _magnitude(term: Term) -> arb | None:
    """The rough value of a constant, or None if it is no constant. Refuses one too long to write down."""
    args = [_magnitude(a) for a in term.args]
    if term.op == "num":
        return arb(term.value.numerator) / term.value.denominator
    if term.op not in _GROWTH or any(a is None for a in args):
        return None
    value: arb = _GROWTH[term.op](*args)
    blew_up = (
        term.op in ("^", "exp", "factorial") and not value.is_finite() and all(a > 0 for a in args if a is not None)
    )
    if blew_up or abs(value) > _HUGE or 0 < abs(value) < 1 / _HUGE:
        raise InputError(f"{term} is too long: a constant may have at most {MAX_MAGNITUDE} digits")
    return value if value.is_finite() else None
