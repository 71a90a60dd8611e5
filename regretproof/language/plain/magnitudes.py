"""The rough value of a constant, by which one that is too long to write down is refused."""

from __future__ import annotations

import operator
from collections.abc import Callable

from flint import arb

from regretproof.errors import InputError
from regretproof.logic.terms import ARITHMETIC, Term

# The operators by which a short text can name a constant that is too long to write down.
_GROWTH: dict[str, Callable[..., arb]] = {
    **ARITHMETIC,
    "^": operator.pow,
    "e": arb.const_e,
    "exp": arb.exp,
    "factorial": lambda n: (n + 1).gamma(),
}


def magnitude(term: Term, most_digits: int) -> arb | None:
    """The rough value of a constant, or None if it is no constant. Refuses one with more digits."""
    args = [magnitude(a, most_digits) for a in term.args]
    if term.op == "num":
        return arb(term.value.numerator) / term.value.denominator
    if term.op not in _GROWTH or any(a is None for a in args):
        return None
    value: arb = _GROWTH[term.op](*args)
    blew_up = (
        term.op in ("^", "exp", "factorial") and not value.is_finite() and all(a > 0 for a in args if a is not None)
    )
    huge = arb(10) ** most_digits
    if blew_up or abs(value) > huge or 0 < abs(value) < 1 / huge:
        raise InputError(f"{term} is too long: a constant may have at most {most_digits} digits")
    return value if value.is_finite() else None
