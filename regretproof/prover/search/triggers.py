"""Matching a trigger against a normal term, to find where a lemma about numbers applies.

A trigger is `exp(p)`, `log(p)` or `a^p`, or two logarithms added, as in `log(x) + log(y)`. Each `p` has one letter,
and is linear in it or in its exponentials, as `1 + x` and `cosh(x)` are.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from regretproof.logic.normal import Monomial, expand, normal
from regretproof.logic.terms import ZERO, Term, subterms
from regretproof.prover.search.algebra import alone, coefficient, exp_parts, exponent, linear_in, top_atoms
from regretproof.prover.search.limits import LIMITS

Letters = dict[str, Term]
TriggerMatch = tuple[Letters, Monomial]  # values for the trigger's letters, and the part of the term that it then is


def is_trigger(term: Term) -> bool:
    """Whether it is a function of one real letter that `matches` can find."""
    if term.op not in ("exp", "log") or any(part.op == "var" and part.integer for part in subterms(term)):
        return False
    return _solve(term.args[0], term.args[0]) is not None


def matches(trigger: Term, term: Term) -> Iterator[TriggerMatch]:
    match trigger.op, trigger.args:
        case "exp", (pattern,):
            for part in [part for part in exp_parts(term) if exponent(part).free][: LIMITS.trigger_atoms]:
                if letters := _solve(pattern, exponent(part)):
                    yield letters, part
        case "log", (pattern,):
            yield from _logarithms(pattern, term)
        case "+", (first, second):
            yield from _pairs_of_logarithms(first.args[0], second.args[0], term)
        case "^", (base, pattern):
            yield from _whole_powers(base, pattern, term)


def _solve(pattern: Term, value: Term) -> Letters | None:
    """The value of the pattern's letter that may make it equal to `value`. The instance shows whether it does."""
    pattern = normal(pattern)
    if len(pattern.free) != 1:
        return None
    for letter in top_atoms(pattern, "var"):
        if line := linear_in(pattern, letter):
            slope, rest = line
            return {letter.name: normal((value - rest) / slope)}
    wanted, found = ([part for part in exp_parts(normal(side)) if part] for side in (pattern, value))
    if wanted and len(wanted) == len(found):
        return _solve(exponent(wanted[0]), exponent(found[0]))
    return None


def _logarithms(pattern: Term, term: Term) -> Iterator[TriggerMatch]:
    scales = {log: coefficient(term, log) for log in top_atoms(term, "log")}
    for log in [log for log in scales if log.free][: LIMITS.trigger_atoms]:
        # The simplifier writes the logarithm of a quotient as a difference.
        denominators = [other.args[0] for other in scales if normal(scales[other] + scales[log]) is ZERO]
        quotients = [log.args[0] / denominator for denominator in denominators[: LIMITS.trigger_denominators]]
        for argument in quotients or log.args:
            if letters := _solve(pattern, argument):
                yield letters, alone(log)


def _pairs_of_logarithms(first: Term, second: Term, term: Term) -> Iterator[TriggerMatch]:
    logs = [log for log in top_atoms(term, "log") if log.free]
    for a, b in combinations(logs[: LIMITS.paired_logarithms], 2):
        if coefficient(term, a) is coefficient(term, b):
            one, other = _solve(first, a.args[0]), _solve(second, b.args[0])
            if one and other:
                yield one | other, alone(a)


def _whole_powers(base: Term, pattern: Term, term: Term) -> Iterator[TriggerMatch]:
    """An integer to an integer power, which the simplifier writes as exp(k*log(a))."""
    for atom in top_atoms(term, "exp"):
        (factors,) = expand(atom.args[0])
        bases = [part.args[0] for part, _ in factors if part.op == "log" and part.args[0].integer]
        counts = [part for part, _ in factors if part.integer]
        if bases and counts and [power for _, power in factors] == [1, 1] and (letters := _solve(pattern, counts[0])):
            yield letters | {base.name: bases[0]}, alone(atom)
