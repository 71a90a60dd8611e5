"""The signs and domains that a writer takes for granted. Each is about one symbol, or one argument of a function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from regretproof.language.latex.sorts import stem
from regretproof.logic.terms import BINDERS, Range, Term, app, conjunction, conjuncts, quantified
from regretproof.prover.kernel.domain import defined
from regretproof.prover.wide.places import bearing_on

_EITHER_SIGN = re.compile(r"[abuvxyzXYZ]|sigma|xi|mu|nu")  # unless a domain says otherwise
_SMALL = re.compile(r"eta|epsilon|delta|gamma|beta|alpha|rho|[pq]")


def _symbols(term: Term, ranges: tuple[Range, ...] = ()) -> Iterator[tuple[Term, tuple[Range, ...]]]:
    """Each number that has a name, under the ranges of its indices."""
    if term.op in BINDERS:
        for end in term.ends:
            yield from _symbols(end, ranges)
        yield from _symbols(term.body, (*ranges, term.range))
    elif term.op in ("var", "at"):
        if all(term.name != index.name for index, _, _ in ranges):
            yield term, bearing_on(term.free, ranges)
    elif not (term.wide and hasattr(term, "index")):
        for arg in term.args:
            yield from _symbols(arg, ranges)


def domains(formulas: Sequence[Term]) -> list[Term]:
    return conjuncts(conjunction(map(defined, formulas)))


def signs(formulas: Sequence[Term], *, all_positive: bool = False, small: bool = False) -> list[Term]:
    """Counts are at least 1 and parameters positive. With `small`, the usual rates and chances are at most 1/2."""
    found = []
    for symbol, ranges in dict.fromkeys(each for formula in formulas for each in _symbols(formula)):
        letter, is_known = stem(symbol.name), "‹\\" not in symbol.name
        if symbol.integer:
            found.append(quantified(ranges, app(">=", symbol, 1)))
        elif all_positive or (is_known and not symbol.random and not _EITHER_SIGN.fullmatch(letter)):
            found.append(quantified(ranges, app(">", symbol, 0)))
        if small and not symbol.integer and (_SMALL.fullmatch(letter) or (all_positive and letter.islower())):
            found.append(quantified(ranges, app("<=", symbol, Fraction(1, 2))))
    return found
