"""The lemmas of the core by which a bound on each round becomes a bound on their sum."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, at, conjuncts, var
from regretproof.prover.kernel.rules import Theorem, assume, discharge, specialise
from regretproof.prover.search.algebra import is_square_root, literal
from regretproof.prover.search.derived_rules import along_the_range, hence
from regretproof.prover.search.standard_facts import fact

_INTEGERS = frozenset("abm")
ROUND = var("m", integer=True)


@cache
def telescope() -> Theorem:
    claim = parse_formula(
        "a <= b + 1 and (e[m] <= P[m] - P[m+1] for m in a..b) implies sum(e[m] for m in a..b) <= P[a] - P[b+1]",
        _INTEGERS,
    )
    ordered, rounds = claim.args[0].args
    m, a, b = rounds.range
    gap = Lambda((m,), rounds.body.args[1] - rounds.body.args[0])
    signs = fact("sum-sign", f=gap, a=a, b=b)
    return hence(claim, signs, fact("sum-telescope", f=Lambda((m,), at("P", m)), a=a, b=b))


@cache
def by_parts() -> Theorem:
    """Abel's summation: with weights that rise, the falls of a bounded sequence add up to little."""
    claim = parse_formula(
        "a <= b and w[a] >= 0 and (w[m] <= w[m+1] for m in a..b-1) and (P[m] <= B for m in a..b) and "
        "(e[m] <= w[m]*(P[m] - P[m+1]) for m in a..b) implies sum(e[m] for m in a..b) <= w[b]*(B - P[b+1])",
        _INTEGERS,
    )
    condition = claim.args[0]
    rising, bounded, rounds = [hence(part, assume(condition)) for part in conjuncts(condition)[2:]]
    m, a, b = rounds.claim.range
    invariant = app("forall", m, a, b, claim.args[1].replacing(b, m))

    def known(t: Term, gain: Term) -> list[Theorem]:
        last = fact("sum-step", f=Lambda((m,), at("e", m)), a=a, b=t)
        room = fact("product-sign", x=gain, y=bounded.claim.body.args[1] - at("P", t))
        return [assume(condition), last, room, specialise(bounded, t), specialise(rounds, t)]

    first = [*known(a, at("w", a)), fact("sum-empty", f=Lambda((m,), at("e", m)), a=a, b=a - 1)]
    step = [*known(m + 1, at("w", m + 1) - at("w", m)), specialise(rising, m)]
    return discharge(condition, hence(claim.args[1], along_the_range(invariant, first, step), assume(condition)))


@cache
def slow_sum(term: Term) -> Theorem | None:
    """A bound on the sum of `1/m` or `1/sqrt(c*m)` from 1 to b, which the usual shrinking steps leave."""
    divisor, b = term.args[1], var("b", integer=True)
    if divisor is ROUND:
        limit, reasons = app("log", b) + 1, [fact("log-secant", x=ROUND, y=ROUND + 1), fact("inverse", x=ROUND + 1)]
    elif is_square_root(divisor) and (c := literal(divisor.args[0].replacing(ROUND, ONE))) and c > 0:
        if normal(ROUND * c) is not divisor.args[0]:
            return None
        limit, reasons = app("sqrt", b * c) * 2 / c, [*_root_step(ZERO, c), *_root_step(ROUND * c, c)]
    else:
        return None
    claim, terms = app("<=", app("sum", ROUND, 1, b, term), limit), Lambda((ROUND,), term)
    first = [fact("sum-step", f=terms, a=1, b=1), fact("sum-empty", f=terms, a=1, b=0)]
    step = [fact("sum-step", f=terms, a=1, b=ROUND + 1), *reasons]
    last = along_the_range(app("forall", ROUND, 1, b, claim.replacing(b, ROUND)), [*first, *reasons], step)
    return hence(app("implies", app(">=", b, 1), claim), last)


def _root_step(start: Term, c: Fraction) -> list[Theorem]:
    """Why `1/sqrt(start + c) <= 2/c*(sqrt(start + c) - sqrt(start))`."""
    end = start + c
    low, high = app("sqrt", start), app("sqrt", end)
    known = [fact("square", x=start), fact("square", x=end), fact("root-order", x=0, y=end), fact("inverse", x=high)]
    return [*known, fact("square-sign", x=high - low), fact("scale", x=high, y=(high - low) * 2 / c - ONE / high)]
