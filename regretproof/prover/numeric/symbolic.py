"""A normal form in which equal numbers often look alike, so that exact ties can be settled. This file is trusted.

A form is a sum of monomials with rational coefficients. A monomial is a product of rational powers of atoms.
Every atom stands for a positive number, so the laws of powers and logarithms hold for it:

    ("root", n)    an integer n >= 2, to a power strictly between 0 and 1
    ("sum", form)  a positive form of two monomials or more, to a power below 1
    ("exp", m)     the exponential of a monomial
    ("log", a)     the absolute value of the logarithm of an atom
    ("pi", None)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from typing import Any

from flint import arb, fmpq, fmpz

from regretproof.prover.numeric.errors import NotSureError

MAX_BITS = 100_000
_MAX_PRODUCTS = 2_000
_MAX_CROSS_PRODUCTS = 256  # of two sums: a long product multiplies out once for each factor
_MAX_SUM_POWER = 16  # the highest power of a sum that is multiplied out
_MAX_FACTORED_BITS = 4096
_FULLY_FACTORED_BITS = 48  # of a longer number, only the small prime factors are found
_SMALL_PRIME_BITS = 12
_MAX_NESTED = 1_500  # atoms in a divisor or under a logarithm, counting those inside other atoms
_MAX_CLEARED = 8  # denominators, in one comparison

Atom = tuple[str, Any]
Monomial = frozenset[tuple[Atom, fmpq]]
Form = dict[Monomial, fmpq]

_UNIT: Monomial = frozenset()
_ZERO, _ONE = fmpq(0), fmpq(1)


def constant(value: fmpq) -> Form:
    return {_UNIT: value} if value != 0 else {}


def rational(form: Form) -> fmpq | None:
    return form.get(_UNIT, _ZERO) if form.keys() <= {_UNIT} else None


def _total(forms: Iterable[Form]) -> Form:
    total: Form = {}
    for form in forms:
        for monomial, coefficient in form.items():
            total[monomial] = total.get(monomial, _ZERO) + coefficient
    if len(total) > _MAX_PRODUCTS or any(c.height_bits() > MAX_BITS for c in total.values()):
        raise NotSureError("the expression is too long")
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient != 0}


def _scaled(form: Form, factor: fmpq) -> Form:
    return {monomial: coefficient * factor for monomial, coefficient in form.items()}


def subtract(a: Form, b: Form) -> Form:
    return _total([a, _scaled(b, -_ONE)])


def _product(coefficient: fmpq, factors: Iterable[tuple[Atom, fmpq]]) -> Form:
    """Collect like atoms, and multiply out the whole powers of integers and of sums."""
    powers: dict[Atom, fmpq] = {}
    for atom, exponent in factors:
        powers[atom] = powers.get(atom, _ZERO) + exponent
    sums = []
    for (kind, content), exponent in powers.items():
        whole = int(exponent.floor())
        if kind == "root" or (kind == "sum" and whole > 0):
            if abs(whole) * (content.bit_length() if kind == "root" else MAX_BITS // _MAX_SUM_POWER) > MAX_BITS:
                raise NotSureError("a power is too large")
            powers[kind, content] = exponent - whole
            if kind == "root":
                coefficient *= fmpq(content) ** whole
            else:
                sums += [dict(content)] * whole
    return reduce(_multiply, sums, {frozenset(item for item in powers.items() if item[1] != 0): coefficient})


def _multiply(a: Form, b: Form) -> Form:
    if len(a) * len(b) > (_MAX_PRODUCTS if min(len(a), len(b)) < 2 else _MAX_CROSS_PRODUCTS):
        raise NotSureError("the expression is too long")
    return _total(_product(c * d, [*m, *n]) for m, c in a.items() for n, d in b.items())


def _factors(form: Form) -> list[tuple[Atom, fmpq]]:
    """A positive form as a product of powers of atoms."""
    if len(form) == 1:
        [(monomial, coefficient)] = form.items()
        return [*monomial, *_primes(coefficient.p, 1), *_primes(coefficient.q, -1)]
    if sum(map(_weight, form)) > _MAX_NESTED:  # as a normalised recurrence is after a few rounds
        raise NotSureError("the expression is too deeply nested")
    # Take out the largest term, so that forms which differ by a monomial factor share their atom.
    monomial, coefficient = max(form.items(), key=lambda item: abs(_ball([item])).mid())
    rest = _multiply(form, _product(1 / abs(coefficient), [(a, -k) for a, k in monomial if a[0] != "sum"]))
    taken = _factors({frozenset(item for item in monomial if item[0][0] != "sum"): abs(coefficient)})
    return [*taken, (("sum", frozenset(rest.items())), _ONE)]


@lru_cache(maxsize=4096)
def _weight(monomial: Monomial) -> int:
    inner = [content for (kind, content), _ in monomial if kind == "exp"]
    inner += [part for (kind, content), _ in monomial if kind == "sum" for part, _ in content]
    inner += [frozenset([(content, _ONE)]) for (kind, content), _ in monomial if kind == "log"]
    return len(monomial) + sum(map(_weight, inner))


def _primes(n: fmpz, exponent: int) -> list[tuple[Atom, fmpq]]:
    """Small prime factors, and whatever is left. Nothing rests on a factor being prime."""
    if n <= 0 or n.bit_length() > _MAX_FACTORED_BITS:
        raise NotSureError("the number cannot be factored")
    factors = n.factor() if n.bit_length() <= _FULLY_FACTORED_BITS else n.factor_smooth(_SMALL_PRIME_BITS)
    return [(("root", int(p)), fmpq(int(k) * exponent)) for p, k in factors]


def _divide(a: Form, b: Form) -> Form:
    side = fmpq(sign(b))
    if side == 0:
        raise NotSureError("the divisor vanishes")
    if len(b) == 1:
        [(monomial, coefficient)] = b.items()
        return _multiply(a, _product(1 / coefficient, [(atom, -k) for atom, k in monomial]))
    if a and a.keys() == b.keys() and _scaled(b, ratio := a[next(iter(a))] / b[next(iter(a))]) == a:
        return constant(ratio)
    return _multiply(a, _product(side, [(atom, -k) for atom, k in _factors(_scaled(b, side))]))


def _log(form: Form) -> Form:
    return _total(_scaled(_log_atom(atom), exponent) for atom, exponent in _factors(form))


def _log_atom(atom: Atom) -> Form:
    if atom[0] == "exp":
        return {atom[1]: _ONE}
    return {frozenset([(("log", atom), _ONE)]): _log_sign(atom)}


def _log_sign(atom: Atom) -> fmpq:
    value = _atom_ball(atom)
    if not (value > 1 or value < 1):
        raise NotSureError("a logarithm is too near 0")
    return _ONE if value > 1 else -_ONE


def _exp(form: Form) -> Form:
    factors = []
    for monomial, coefficient in form.items():
        logs = [atom[1] for atom, exponent in monomial if atom[0] == "log" and exponent == 1]
        if len(monomial) == 1 and logs:
            factors.append((logs[0], coefficient * _log_sign(logs[0])))
        else:
            factors.append((("exp", monomial), coefficient))
    return _product(_ONE, factors)


@lru_cache(maxsize=4096)
def _atom_ball(atom: Atom) -> arb:
    kind, content = atom
    if kind == "sum":
        return _ball(content)
    if kind == "exp":
        return _ball([(content, _ONE)]).exp()
    if kind == "log":
        return abs(_atom_ball(content).log())
    return arb(content) if kind == "root" else arb.pi()


def _ball(terms: Iterable[tuple[Monomial, fmpq]]) -> arb:
    total = arb(0)
    for monomial, coefficient in terms:
        total += arb(coefficient) * sum((arb(k) * _atom_ball(atom).log() for atom, k in monomial), arb(0)).exp()
    return total


def sign(form: Form) -> int:
    for _ in range(_MAX_CLEARED):
        signs = {1 if coefficient > 0 else -1 for coefficient in form.values()}
        if len(signs) < 2:
            return sum(signs)
        value = _ball(form.items())
        if value > 0 or value < 0:
            return 1 if value > 0 else -1
        # Clearing a denominator keeps the sign, and lets the terms cancel.
        divisors = [(atom, -k) for monomial in form for atom, k in monomial if atom[0] == "sum" and k < 0]
        if not divisors:
            break
        divisor = max(divisors, key=lambda item: (len(item[0][1]), item[1]))
        form = _total(_product(coefficient, [*monomial, divisor]) for monomial, coefficient in form.items())
    raise NotSureError("the two sides are too close to tell apart")


def _too_large(_: Form) -> Form:
    raise NotSureError("a factorial is too large")


OPERATIONS: dict[str, Callable[..., Form]] = {
    "+": lambda a, b: _total([a, b]),
    "-": subtract,
    "*": _multiply,
    "/": _divide,
    "exp": _exp,
    "log": _log,
    "pi": lambda: {frozenset([(("pi", None), _ONE)]): _ONE},
    "factorial": _too_large,
}
