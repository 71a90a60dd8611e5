"""What every reader does with a tree it has built: mark the integers, and refuse the ill-formed and the huge."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from regretproof.errors import InputError
from regretproof.language.plain.slips import CONSTANTS, constant_as_variable
from regretproof.logic.terms import (
    BINDERS,
    FORMULAS,
    WIDE_BINDERS,
    Term,
    app,
    is_infinite,
    subterms,
    within,
)
from regretproof.logic.wide_operators import SET

MAX_DEPTH = 120
TOO_DEEP = f"operations may nest at most {MAX_DEPTH} deep"
MAX_SIZE = 5_000
TOO_LONG = f"a statement may have at most {MAX_SIZE} symbols"
MAX_MAGNITUDE = 10_000  # the decimal digits of a constant

_POWERS = ("^", "exp", "factorial")
_LAST_IS_AN_INTEGER = {
    **dict.fromkeys(["vec", "origin", "region", "space", "simplex"], "dimension"),
    **dict.fromkeys(["E-given", "Pr-given", "Var-given", "known", "fresh", "draw"], "round"),
    "entry": "index",
}


def declare(term: Term, ints: Collection[str]) -> Term:
    """Mark `ints` and all bound variables as integers, and check that the tree makes sense."""
    if term.depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if term.size > MAX_SIZE:
        raise InputError(TOO_LONG)
    _refuse_huge_constants(term)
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
    if term.op in WIDE_BINDERS:
        domain, own = _declare(term.domain, ints), {term.index.name}
        inner = ints | own if domain.sort is SET or domain.op == "integers" else ints - own
        return term.with_args((_declare(term.index, inner), domain, _declare(term.body, inner)))
    args = tuple([_declare(a, ints) for a in term.args])
    if term.op == "at":
        for index in args:
            _require_integer(index, f"the index {{}} of {term.name}")
    elif term.wide:
        return _declare_wide(term, args, ints)
    return Term(term.op, args, term.name, term.value, term.name in ints, term.drawn)


def _declare_wide(term: Term, args: tuple[Term, ...], ints: frozenset[str]) -> Term:
    own = len(term.indices) if term.name else 0
    for index in args[:own]:
        _require_integer(index, f"the index {{}} of {term.name}")
    if term.op in ("span", "set", "integers"):
        first, last = args[-2:]
        args = (*args[:-2], _end(first, "ceil"), _end(last, "floor"))
    elif term.op in _LAST_IS_AN_INTEGER:
        _require_integer(args[-1], f"the {_LAST_IS_AN_INTEGER[term.op]} {{}}")
    elif term.op == "member" and args[1].sort is SET:
        if not args[0].integer:
            advice = f"{_advice(args[0])}, or write an interval with <="
            raise InputError(f"{args[1]} holds integers, so {args[0]} must be one{advice}")
        if args[1].op == "span":
            return within(args[0], *args[1].args)
    if term.op == "vec" and term.name in ints:
        raise InputError(f"{term.name} is a vector, and cannot be listed among the integers")
    return Term(term.op, args, term.name, term.value, term.op == "var" and term.name in ints, term.drawn)


def _require_integer(term: Term, role: str) -> None:
    if not term.integer:
        raise InputError(f"{role.replace('{}', str(term), 1)} must be an integer{_advice(term)}")


def _end(term: Term, rounding: str) -> Term:
    """A range holds the integers between its ends, so `1..n/2` and `1..2^k` are rounded inward."""
    if term.integer or is_infinite(term):
        return term
    if advice := _advice(term):
        raise InputError(f"the end {term} of a range must be an integer{advice}")
    return app(rounding, term)


def _advice(term: Term) -> str:
    reals = sorted({t.name for t in subterms(term) if t.name and not t.integer})
    return f"; list {', '.join(reals)} among the integers" if reals else ""


def check_names(terms: Iterable[Term]) -> dict[str, int]:
    """The number of indices of each free name, which must be the same wherever it stands.

    The coordinate of a vector counts as its last index.
    """
    arities: dict[str, int] = {}

    def visit(term: Term, bound: dict[str, int]) -> None:
        if term.op == "function" and not term.args[0].args:  # `function(h)` also declares each h[t]
            return
        if term.name and term.op != "row":
            count = len(term.indices) + (term.op == "vec") if term.wide else len(term.args)
            usual = bound[term.name] if term.name in bound else arities.setdefault(term.name, count)
            if usual != count:
                raise InputError(f"{term} has {count} indices, but elsewhere {term.name} has {usual}")
        if term.op in BINDERS or term.op in WIDE_BINDERS:
            index, *outside, body = term.args
            for arg in outside:
                visit(arg, bound)
            visit(body, bound | {index.name: len(index.args)})
        else:
            for arg in term.args:
                visit(arg, bound)

    for term in terms:
        visit(term, {})
    return arities


def _refuse_huge_constants(term: Term) -> None:
    """Arithmetic alone adds at most a number's digits for each symbol, so most terms need no estimate."""
    parts = list(subterms(term))
    numbers = [max(abs(part.value.numerator), part.value.denominator) for part in parts if part.op == "num"]
    has_powers = any(part.op in _POWERS and not part.free for part in parts)
    if has_powers or term.size * max(numbers, default=1).bit_length() > MAX_MAGNITUDE:
        from regretproof.language.plain.magnitudes import magnitude  # Arb takes as long to load as NumPy

        magnitude(term, MAX_MAGNITUDE)
