"""The interval in which the facts confine an atom. A side is 1 for the lower end, and -1 for the upper."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import PLAIN, SIGNS, coefficient, linear_in, literal, top_atoms
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.instances import related
from regretproof.prover.search.limits import LIMITS

LOWER, UPPER = 1, -1


def endpoints(ctx: Context, atom: Term, side: int) -> dict[Term, Theorem]:
    """The terms that bound the atom on one side, the tightest first, each with the fact that says so."""

    def find() -> dict[Term, Theorem]:
        found = {}
        for known in related(ctx, atom):
            for term in _without_maxima(known.claim.args[0]) if known.claim.op in SIGNS else ():
                line = linear_in(term, atom)
                if line and (literal(line[0]) or 0) * side > 0:
                    end = normal(-line[1] / line[0])
                    if known.claim.op == ">" and atom.integer and end.integer:
                        end = normal(end + side)
                    found[end] = known
        return dict(sorted(found.items(), key=lambda item: -side * float(np.nansum(ctx.samples.values(item[0])))))

    return ctx.keep(("endpoints", atom, side), find)


def _without_maxima(term: Term) -> list[Term]:
    """Terms that are at least this one: c - abs(x) gives c - x and c + x."""
    maxima = top_atoms(term, "max")
    if len(maxima) == 1 and (scale := literal(coefficient(term, maxima[0]))) and scale < 0:
        return [term, *[normal(term + (a - maxima[0]) * scale) for a in maxima[0].args]]
    return [term]


def tightest_lower(ctx: Context, atom: Term) -> Term | None:
    return next(iter(endpoints(ctx, atom, LOWER)), None)


def numeric_endpoint(ctx: Context, atom: Term, side: int, seen: tuple[Term, ...] = ()) -> Fraction | None:
    """The best number that bounds the atom on one side, perhaps through other names."""
    found = []
    scale = 10**LIMITS.enclosure_digits
    for end in endpoints(ctx, atom, side):
        values = ctx.samples.values(end)
        if not end.free and end.op != "num" and len(values) and math.isfinite(values[0]):
            found.append(Fraction(round(values[0] * scale) - side, scale))
        elif end.op in PLAIN and end not in seen:
            further = numeric_endpoint(ctx, end, side, (*seen, atom))
            if further is not None:
                found.append(further)
        elif (exact := literal(end)) is not None and abs(exact) <= LIMITS.farthest_end:
            found.append(exact)
    return max(found, key=lambda value: value * side, default=None)
