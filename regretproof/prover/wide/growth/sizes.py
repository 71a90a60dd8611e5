"""Constants and thresholds as products of powers, and the search for small ones that still serve."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from regretproof.logic.terms import ONE, Term, num

TWO = num(2)
_POWERS_OF_TWO = (0, 1, 2, 3, 5, 8, 16, 64, 512, 4096)
_POWERS = (0, 1, 2, 3, 4, 12, 40)  # of any other factor
_WRITTEN_OUT = 16  # a higher power of 2 is written as a power

Size = Mapping[Term, int]  # each factor is at least 1


def _ladder(factor: Term) -> Sequence[int]:
    return _POWERS_OF_TWO if factor is TWO else _POWERS


def generous(factors: Sequence[Term]) -> Size:
    return {factor: _ladder(factor)[-1] for factor in [*factors, TWO]}


def product(size: Size) -> Term:
    def power(factor: Term, exponent: int) -> Term:
        if factor is TWO and exponent <= _WRITTEN_OUT:
            return num(2**exponent)
        return factor if exponent == 1 else factor**exponent

    factors = [power(factor, size[factor]) for factor in sorted(size, key=lambda each: each is not TWO) if size[factor]]
    return reduce(Term.__mul__, factors) if factors else ONE


def shrunk(size: Size, serves: Callable[[Size], bool]) -> Size:
    """With each factor in turn at the lowest power that serves."""
    for factor in size:
        for exponent in _ladder(factor)[:-1]:
            if serves(smaller := {**size, factor: exponent}):
                size = smaller
                break
    return size
