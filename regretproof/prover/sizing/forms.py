"""Terms as sums of products of atoms with rational powers, so that terms equal by familiar laws have one form.

The kernel's normal form uses only identities that need no side condition. These forms ignore domains: they are applied
to steps that are known to be defined and true.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeVar

from flint import fmpz

from regretproof.logic.normal import Monomial, TooLargeError, content, expand, monomial, normal, poly_term
from regretproof.logic.terms import (
    BINDERS,
    FORMULAS,
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Lambda,
    Term,
    app,
    fresh,
    num,
    quantifiers,
    substitute,
    subterms,
    var,
)

# An atom is a name, an entry, a prime or a sum of terms under a root or a line, `exp(monomial)`, `log(atom)`,
# the sum of a monomial from 1, or any other operator with its arguments in this form.
Form = Mapping[Monomial, Fraction]

T = TypeVar("T")
MAX_REMEMBERED = 50_000  # results, by an algebra that many searches share
MAX_PRODUCTS = 4_000
MAX_POWER = 24
MAX_PEELED = 8  # terms split off the end of a sum
MAX_FACTORED = 2**64
SHIFTS = (0, 1, -1, 2, -2)  # of a summation index
BOUND = "%"  # begins the name of each bound variable

UNIT: Form = {(): Fraction(1)}


def add(*forms: Form) -> Form:
    total: dict[Monomial, Fraction] = {}
    for form in forms:
        for factors, coefficient in form.items():
            total[factors] = total[factors] + coefficient if factors in total else coefficient
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


def scale(form: Form, number: Fraction | int) -> Form:
    return {factors: coefficient * number for factors, coefficient in form.items() if number}


def subtract(a: Form, b: Form) -> Form:
    total = dict(a)
    for factors, coefficient in b.items():
        total[factors] = total[factors] - coefficient if factors in total else -coefficient
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


def single(atom: Term, power: Fraction | int = 1) -> Form:
    return {monomial([(atom, power)]): Fraction(1)}


def inverted(factors: Monomial) -> Monomial:
    return tuple((atom, -power) for atom, power in factors)


@lru_cache(maxsize=MAX_REMEMBERED)
def _joined(a: Monomial, b: Monomial) -> Monomial:
    return monomial(a + b)


def quotient(a: Monomial, b: Monomial) -> Monomial:
    return _joined(a, inverted(b))


def atoms(form: Form) -> list[Term]:
    return list(dict.fromkeys(atom for factors in form for atom, _ in factors))


def cofactor(form: Form, atom: Term) -> Form:
    """What multiplies the atom, in the terms that have it to the first power."""
    return {monomial([*factors, (atom, -1)]): c for factors, c in form.items() if (atom, 1) in factors}


def up_to_scale(form: Form) -> frozenset[tuple[Monomial, Fraction]]:
    """The same for all positive multiples of a form."""
    size = sum(map(abs, form.values()))
    return frozenset((factors, coefficient / size) for factors, coefficient in form.items())


def is_bracket(atom: Term) -> bool:
    return atom.op == "+"


def is_square(term: Term) -> bool:
    return term.op == "^" and term.args[1].op == "num" and term.args[1].value % 2 == 0


def entry(binder: Term, index: Term) -> Term:
    return substitute(binder.body, {binder.index.name: index})


@lru_cache(maxsize=4096)
def free_subterms(*terms: Term) -> tuple[Term, ...]:
    """The subterms that have a value of their own, since they mention no bound variable."""
    names = frozenset[str]().union(*[term.free for term in terms])
    return tuple(part for part in subterms(*terms) if part.free <= names and part.op not in FORMULAS)


def _primes(number: Fraction) -> list[tuple[Term, int]]:
    if max(number.numerator, number.denominator) >= MAX_FACTORED:
        raise TooLargeError
    sides = ((1, number.numerator), (-1, number.denominator))
    return [(num(int(prime)), sign * int(count)) for sign, whole in sides for prime, count in fmpz(whole).factor()]


def _bound_variable(body: Term) -> Term:
    """Named for the depth of the body, so that the written name does not matter."""
    depths = [int(part.index.name[1:].rstrip("'")) for part in subterms(body) if _is_ours(part)]
    return var(f"{BOUND}{max(depths, default=-1) + 1}", integer=True)


def _is_ours(part: Term) -> bool:
    return part.op in BINDERS and part.index.name.startswith(BOUND) and part.index.name[1:].rstrip("'").isdigit()


class Spelling:
    """Forms that forget only the order and grouping of terms. No power of a bracket is multiplied out."""

    def __init__(self) -> None:
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what depends on this algebra alone, and on no sample."""
        found: T | None = self._remembered.get(key)
        if found is None:
            if len(self._remembered) > MAX_REMEMBERED:
                self._remembered.clear()
            found = self._remembered[key] = compute()
        return found

    def form(self, term: Term) -> Form:
        return self.remember(term, lambda: self._linear(term))

    def tidy(self, term: Term) -> Term:
        return poly_term(self.form(term))

    def _bind(self, op: str, index: Term, first: Term, last: Term, body: Term) -> Term:
        bound = _bound_variable(body)
        bound = var(fresh(bound.name, body.free), integer=True)
        return app(op, bound, first, last, self.tidy(substitute(body, {index.name: bound})))

    def gap(self, relation: Term) -> Form:
        """The larger side less the smaller."""
        left, right = map(self.form, relation.args)
        return subtract(right, left) if "<" in relation.op else subtract(left, right)

    def times(self, a: Form, b: Form) -> Form:
        if len(a) * len(b) > MAX_PRODUCTS:
            raise TooLargeError
        return add(*[self._product(_joined(x, y), c * d) for x, c in a.items() for y, d in b.items()])

    def _product(self, factors: Monomial, coefficient: Fraction) -> Form:
        return {factors: coefficient}

    def _linear(self, term: Term) -> Form:
        match term.op, term.args:
            case "num", _:
                return scale(UNIT, term.value)
            case "+", (a, b):
                return add(self.form(a), self.form(b))
            case "-", (a, b):
                return subtract(self.form(a), self.form(b))
            case "neg", (a,):
                return scale(self.form(a), -1)
        return self._nonlinear(term)

    def _nonlinear(self, term: Term) -> Form:
        parts = [self.form(arg) for arg in term.args] if term.op in ("*", "/") else []
        if term.op == "*" and min(map(len, parts)) <= 1:
            return self.times(*parts)
        if term.op == "/" and len(parts[1]) == 1:
            return self.times(parts[0], {inverted(factors): 1 / c for factors, c in parts[1].items()})
        if len(expand(term)) != 1:
            return single(self._unexpanded(term))
        [(factors, coefficient)] = expand(term).items()
        return {monomial((x.args[1], -k) if x.op == "/" else (x, k) for x, k in factors): coefficient}

    def _unexpanded(self, term: Term) -> Term:
        if term.op in BINDERS:
            return self._bind(term.op, term.index, self.tidy(term.first), self.tidy(term.last), term.body)
        args = [arg if arg.op in FORMULAS else self.tidy(arg) for arg in term.args]
        return term.with_args(sorted(args, key=lambda arg: arg.key) if term.op == "*" else args)


SPELLING = Spelling()


@lru_cache(maxsize=4096)
def same_spelling(a: Term, b: Term) -> bool:
    """Whether two formulas differ only by moving terms about. Multiplying out a bracket is more than that."""
    if a.wide or b.wide:
        return a is b
    (ranges, x), (others, y) = quantifiers(a), quantifiers(b)
    if a is b or [ends for _, *ends in ranges] != [ends for _, *ends in others] or not {x.op, y.op} <= set(RELATIONS):
        return a is b
    y = substitute(y, {theirs.name: ours for (ours, *_), (theirs, *_) in zip(ranges, others, strict=True)})
    try:
        ours, theirs = SPELLING.gap(x), SPELLING.gap(y)
        if not ours:
            return not theirs and {*map(normal, x.args)} == {*map(normal, y.args)} and x.args[0] is not x.args[1]
    except TooLargeError:
        return False
    if x.op in INEQUALITIES and y.op in INEQUALITIES:
        return len(x.op) == len(y.op) and up_to_scale(ours) == up_to_scale(theirs)
    return x.op == y.op and up_to_scale(ours) in (up_to_scale(theirs), up_to_scale(scale(theirs, -1)))


class Laws(Spelling):
    """Forms up to the laws of fractions, powers, logarithms, sums, products and maxima, and up to some definitions."""

    def __init__(self, equations: Iterable[Term] = (), pairs: Iterable[Term] = ()) -> None:
        """`pairs` are formulas such as `y[t] in {-1, 1}`, by which a square is a linear term."""
        super().__init__()
        self._pairs = {pair.args[0].name: pair.args[1:] for pair in pairs}
        self._values: dict[Term, Term] = {}
        self._sequences: dict[str, Lambda] = {}
        # Names first, since their values change how entries and sums are written.
        ordered = sorted(equations, key=lambda equation: all(side.op != "var" for side in equation.args))
        self.definitions = [equation for equation in ordered if self._unfolds(equation)]

    def _unfolds(self, equation: Term) -> bool:
        """Take in an equation that says what one atom stands for."""
        indices = []
        while equation.op == "forall":
            indices.append(equation.index)
            equation = equation.body
        if equation.op != "=":
            return False
        sides = sorted(equation.args, key=lambda side: (side.op not in ("max", "if"), not side.name))
        for subject, value in zip(sides, reversed(sides), strict=True):
            form, meaning = self.form(subject), poly_term(self.form(value))
            [atom, *_] = atoms(form) or [ONE]
            if form != single(atom) or atom in subterms(meaning) or not atom.free:
                continue
            if not indices:
                self._values[atom] = value
            elif atom.op == "at" and set(atom.args) == set(indices) and atom.name not in meaning.free:
                self._sequences[atom.name] = Lambda(atom.args, value)
            else:
                continue
            self._remembered.clear()
            return True
        return False

    def _atom(self, atom: Term) -> Form:
        if atom.name in self._sequences and atom.op == "at":
            return self.form(substitute(atom, {atom.name: self._sequences[atom.name]}))
        return self.form(self._values[atom]) if atom in self._values else single(atom)

    def _nonlinear(self, term: Term) -> Form:
        match term.op, term.args:
            case "var", _:
                return self._atom(term)
            case "at", indices:
                return self._atom(term.with_args(map(self.tidy, indices)))
            case "*", (a, b):
                return self.times(self.form(a), self.form(b))
            case "/", (a, b):
                return UNIT if a is b else self.times(self.form(a), self._reciprocal(b))
            case "^", (base, power):
                return self._raised(self.form(base), self.form(power))
            case "sqrt", (a,):
                return self.power(self.form(a), Fraction(1, 2))
            case "exp", (a,):
                return self.exp(self.form(a))
            case "log", (a,):
                return self.log(self.form(a))
            case "log2", (a,):
                return self.form(app("log", a) / app("log", 2))
            case "sum", _:
                return self._sum(term)
            case "prod", _:
                return self.exp(self.form(app("sum", *term.range, app("log", term.body))))
            case "argmax", _:
                return self._atom(self._maximiser(term))
        inside = (
            term if term.op in BINDERS else term.with_args(a if a.op in FORMULAS else self.tidy(a) for a in term.args)
        )
        other = normal(inside)
        if other.op != term.op:
            return self.form(other)
        if other.op == "max":
            other = other.with_args(sorted(map(self.tidy, other.args), key=lambda option: option.key))
        return self._atom(other)

    def _reciprocal(self, term: Term) -> Form:
        """Factor by factor, since a product of brackets would not come apart again."""
        if term.op == "*":
            return self.times(*map(self._reciprocal, term.args))
        if term.op == "^" and term.args[1].op == "num":
            return self.power(self.form(term.args[0]), -term.args[1].value)
        return self.power(self.form(term), Fraction(-1))

    def _product(self, factors: Monomial, coefficient: Fraction) -> Form:
        """Whole powers of a prime go into the coefficient, and those of a bracket are multiplied out."""
        if not any(atom.op in ("num", "+") or atom.name in self._pairs for atom, _ in factors):
            return {factors: coefficient}
        kept, brackets = [], list[Form]()
        for atom, power in factors:
            if atom.name in self._pairs and power > 1 and power % 1 == 0:
                low, high = self._pairs[atom.name]
                at_low, at_high = low.value ** int(power), high.value ** int(power)
                slope = (at_high - at_low) / (high.value - low.value)
                brackets.append(add(scale(single(atom), slope), scale(UNIT, at_low - slope * low.value)))
                continue
            whole = math.floor(power) if atom.op == "num" or (is_bracket(atom) and power >= 1) else 0
            if abs(whole) > (MAX_POWER if is_bracket(atom) else MAX_PRODUCTS):
                raise TooLargeError
            if atom.op == "num":
                coefficient *= atom.value**whole
            elif whole:
                brackets += [self.form(atom)] * whole
            kept.append((atom, power - whole))
        product: Form = {monomial(kept): coefficient}
        return reduce(self.times, brackets, product)

    def _factored(self, form: Form, *, keep_sign: bool) -> tuple[Fraction, Monomial]:
        """A number and a monomial, with what does not factor as one bracket."""
        lead, common, rest = content(form)
        if len(rest) > 1:
            sign = -1 if keep_sign and lead < 0 else 1
            return lead * sign, monomial([*common, (poly_term(scale(rest, sign)), 1)])
        return lead, common

    def power(self, form: Form, power: Fraction) -> Form:
        if not form or not power:
            return {} if power else UNIT
        if abs(power) > MAX_POWER and len(form) > 1:
            raise TooLargeError
        if power.denominator == 1 and power > 0 and len(form) > 1:
            return reduce(self.times, [form] * int(power))
        lead, factors = self._factored(form, keep_sign=power.denominator > 1)
        if lead < 0 and power.denominator > 1:
            return single(poly_term(form) + ZERO, power)
        sign = -1 if lead < 0 and power.numerator % 2 else 1
        return self._product(monomial((x, k * power) for x, k in [*factors, *_primes(abs(lead))]), Fraction(sign))

    def _raised(self, base: Form, power: Form) -> Form:
        if not any(power):
            return self.power(base, power.get((), Fraction(0)))
        return self.exp(self.times(power, self.log(base))) if base else {}

    def exp(self, form: Form) -> Form:
        factors = []
        for part, coefficient in form.items():
            if len(part) == 1 and part[0][0].op == "log" and part[0][1] == 1:
                factors.append(self.power(self.form(part[0][0].args[0]), coefficient))
            else:
                factors.append(single(app("exp", poly_term({part: Fraction(1)})), coefficient))
        return reduce(self.times, factors, UNIT)

    def log(self, form: Form) -> Form:
        lead, factors = self._factored(form, keep_sign=True) if form else (Fraction(-1), ())
        if lead < 0:
            return single(app("log", poly_term(form)))
        parts = [*factors, *_primes(lead)]
        return add(*[scale(self.form(x.args[0]) if x.op == "exp" else single(app("log", x)), k) for x, k in parts])

    def _opened(self, binder: Term) -> tuple[Term, Form]:
        index = var(fresh(f"{BOUND}i", binder.body.free), integer=True)
        return index, self.form(entry(binder, index))

    def _sum(self, total: Term) -> Form:
        """Differences of sums from 1, so that splitting, shifting and telescoping a sum change nothing."""
        index, body = self._opened(total)
        parts = []
        for factors, coefficient in body.items():
            inside, outside = _split(factors, index)
            shift = self._plainest_shift(inside, index)
            plain = substitute(inside, {index.name: index + shift})
            ends = [self._running_sum(index, plain, end - shift) for end in (total.last, total.first - 1)]
            parts.append(self.times({outside: coefficient}, subtract(*ends)))
        return add(*parts)

    def _plainest_shift(self, body: Term, index: Term) -> int:
        if not any(part.op == "+" and index.name in part.free for part in subterms(body)):
            return 0
        shifted = {shift: self.tidy(substitute(body, {index.name: index + shift})) for shift in SHIFTS}
        return min(shifted, key=lambda shift: (_index_sizes(shifted[shift]), shifted[shift].size, shifted[shift].key))

    def _running_sum(self, index: Term, body: Term, last: Term) -> Form:
        """The sum from 1, with the terms past a bare end such as n split off."""
        end = self.form(last)
        if index.name not in body.free:
            return self.times(self.form(body), end)
        extra = end.get((), Fraction(0))
        extra = extra if extra.denominator == 1 and abs(extra) <= MAX_PEELED else Fraction(0)
        bare = poly_term(subtract(end, scale(UNIT, extra)))
        peeled = [
            scale(self.form(substitute(body, {index.name: bare + step})), 1 if extra > 0 else -1)
            for step in range(min(int(extra), 0) + 1, max(int(extra), 0) + 1)
        ]
        if bare is ZERO:
            return add(*peeled)
        for factors, coefficient in self.form(body).items():
            inside, outside = _split(factors, index)
            whole = self._atom(self._bind("sum", index, ONE, bare, inside)) if inside.free else self.form(bare)
            peeled.append(self.times({outside: coefficient}, whole))
        return add(*peeled)

    def _maximiser(self, best: Term) -> Term:
        """Without the increasing functions around its body, which do not move it."""
        index, body = self._opened(best)
        while True:
            body = {factors: c for factors, c in body.items() if index.name in poly_term({factors: c}).free}
            if len(body) != 1:
                break
            [(factors, coefficient)] = body.items()
            inside = _split(factors, index)[0]
            body = scale(self.form(inside), 1 if coefficient > 0 else -1)
            if inside.op not in ("exp", "log"):
                break
            body = scale(self.form(inside.args[0]), 1 if coefficient > 0 else -1)
        return self._bind("argmax", index, self.tidy(best.first), self.tidy(best.last), poly_term(body))


@lru_cache(maxsize=24)
def laws_with(equations: tuple[Term, ...] = (), pairs: tuple[Term, ...] = ()) -> Laws:
    """Shared, since every step of every answer to a question has the same givens put into form."""
    return Laws(equations, pairs)


class LawsOfNumbers(Laws):
    """A sum or product is an unknown, which is never split, shifted or telescoped."""

    def _nonlinear(self, term: Term) -> Form:
        return expand(term) if term.op in ("sum", "prod") else super()._nonlinear(term)


def _index_sizes(term: Term) -> int:
    return sum(part.size for part in subterms(term) if part.op == "at")


def _split(factors: Monomial, index: Term) -> tuple[Term, Monomial]:
    """The product of the factors that depend on the index, and the other factors."""
    inside = tuple(factor for factor in factors if index.name in factor[0].free)
    return poly_term({inside: Fraction(1)}), tuple(factor for factor in factors if factor not in inside)
