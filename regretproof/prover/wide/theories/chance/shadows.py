"""Abstraction: a wide term as one of the core, with a letter for each random name and each expectation.

Lowering keeps all that is known of E, at the price of sums over outcomes. A shadow keeps none of it. So it serves for
what holds outcome by outcome, and for reading a wide term as a polynomial.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from regretproof.logic.normal import (
    Monomial,
    content,
    expand,
    factor_term,
    monomial,
    monomial_order,
    monomial_term,
    normal,
    poly_term,
)
from regretproof.logic.operators import FORMULA, NUMBER, OPERATORS
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    Lambda,
    Term,
    app,
    at,
    fresh,
    num,
    substitute,
    subterms,
    var,
)
from regretproof.prover.kernel.wide.lowering import LoweringError
from regretproof.prover.kernel.wide.unknowns import unknown
from regretproof.prover.search.factoring import quotient
from regretproof.prover.wide.shapes import binds, total

_KEPT_WHOLE = ("abs", "bigmax", "bigmin")  # the normal form would write these with max and argmax


class Shadows:
    def __init__(self, kept_whole: Collection[str] = ()) -> None:
        self._kept_whole = kept_whole
        self.values: dict[str, Term | Lambda] = {}  # what each letter stands for

    def of(self, term: Term) -> Term:
        """Raises for a formula that the core cannot write, such as `x in K`."""
        if term.op in self._kept_whole:
            return self.letter(term)
        if not term.wide:
            return term.with_args(map(self.of, term.args)) if self._kept_whole else term
        if term.op in ("var", "at"):
            return self._name(term)
        try:
            if term.op not in OPERATORS or any(arg.sort not in NUMBER | FORMULA for arg in term.args):
                raise LoweringError(f"{term} has no shadow")
            return term.with_args(map(self.of, term.args))
        except LoweringError:
            if term.sort is not NUMBER:
                raise
            return self.letter(term)

    def restored(self, shadow: Term) -> Term:
        return substitute(_with_plain_variables(shadow), self.values)

    def is_random(self, shadow: Term) -> bool:
        return any(self.values[name].random for name in shadow.free & self.values.keys())

    def _name(self, term: Term) -> Term:
        if term.drawn:
            places = tuple(var(f"%place{place}", integer=True) for place, _ in enumerate(term.args))
            self.values[term.name] = Lambda(places, term.with_args(places)) if places else term
        return Term(term.op, tuple(map(self.of, term.args)), term.name, integer=term.integer)

    def letter(self, term: Term) -> Term:
        _, pattern, integers = unknown(term)
        if pattern.op == "var":
            pattern, integers = term, ()
        name, pattern = f"{term.op}#{pattern.key % 16**12:x}", _with_the_variables_of(term, pattern)
        holes = tuple(var(f"%hole{place}", integer=True) for place, _ in enumerate(integers))
        self.values.setdefault(name, Lambda(holes, pattern) if holes else pattern)
        return at(name, *map(self.of, integers), integer=term.integer) if holes else var(name, term.integer)


def _with_plain_variables(term: Term) -> Term:
    """The normal form's names for bound variables must never become free, as they would in a proof term by term."""
    if term.op in BINDERS:
        index = var(fresh("i", term.body.free - {term.index.name}), integer=True)
        term = app(term.op, index, *term.ends, term.body.replacing(term.index, index))
    return term.with_args(map(_with_plain_variables, term.args))


def _with_the_variables_of(term: Term, pattern: Term) -> Term:
    """The kernel compares terms as they are written, so bound variables get their own names back."""
    if pattern.op == "var":
        return pattern
    if binds(pattern):
        pattern = pattern.with_args(
            (term.index, *pattern.args[1:-1], pattern.body.replacing(pattern.index, term.index))
        )
    return pattern.with_args(map(_with_the_variables_of, term.args, pattern.args))


def for_reading() -> Shadows:
    return Shadows(_KEPT_WHOLE)


def product(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    return reduce(Term.__mul__, terms) if terms else ONE


def indicator(event: Term) -> Term:
    return app("if", event, 1, 0)


class RandomMonomial(NamedTuple):
    coefficient: Term  # a constant
    factors: tuple[Term, ...]  # each is random

    @property
    def value(self) -> Term:
        return product(self.factors) if self.coefficient is ONE else product([self.coefficient, *self.factors])


@lru_cache(maxsize=5_000)
def summands(term: Term) -> tuple[RandomMonomial, ...]:
    """The term multiplied out, with one summand for each product of random factors."""
    shadows = for_reading()
    poly = expand(shadows.of(_written_out(term)))
    groups: dict[Monomial, dict[Monomial, Fraction]] = {}
    for factors in sorted(poly, key=monomial_order):
        random = tuple(factor for factor in factors if shadows.is_random(factor[0]))
        groups.setdefault(random, {})[tuple(factor for factor in factors if factor not in random)] = poly[factors]
    return tuple(
        RandomMonomial(
            shadows.restored(poly_term(rest)), tuple(shadows.restored(factor_term(*each)) for each in random)
        )
        for random, rest in groups.items()
    )


def sign_of(term: Term) -> int:
    """A guess that takes each letter to be positive. It is 0 if the signs are mixed."""
    signs = {1 if c > 0 else -1 for c in expand(for_reading().of(term)).values()}
    return signs.pop() if len(signs) == 1 else 0


def random_part(term: Term) -> Term:
    return total(each.value for each in summands(term) if each.factors)


def constant_part(term: Term) -> Term:
    return total(each.coefficient for each in summands(term) if not each.factors)


@lru_cache(maxsize=5_000)
def tidy(term: Term) -> Term:
    """A normal form for wide numbers. It is only a hint: whoever relies on it has the core check it."""
    shadows = for_reading()
    return shadows.restored(normal(shadows.of(spread(term))))


def ratio(term: Term, unit: Term) -> Term | None:
    """The constant c for which the random part of the term is c times that of the unit."""
    ours, theirs = ({each.factors: each.coefficient for each in summands(t) if each.factors} for t in (term, unit))
    if not ours or ours.keys() != theirs.keys():
        return None
    ratios = {divided(ours[factors], theirs[factors]) for factors in ours}
    return ratios.pop() if len(ratios) == 1 else None


def divided(term: Term, divisor: Term = ONE) -> Term:
    """The quotient with common factors cancelled, as if none were 0."""
    shadows = for_reading()
    top, bottom = [normal(shadows.of(spread(each))) for each in (term, divisor)]
    if len(expand(bottom)) > 1:
        lead, common, rest = content(expand(bottom))
        if normal((whole := quotient(top, poly_term(rest))) * poly_term(rest)) is top:
            top, bottom = whole, monomial_term(common, lead)
    parts = [monomial_term(_cancelled(factors), c) for factors, c in expand(top / bottom).items()]
    return shadows.restored(normal(total(parts)))


def _cancelled(factors: Monomial) -> Monomial:
    powers = dict(factors)
    for atom, _ in factors:
        if atom.op == "/" and (shared := min(powers[atom], powers.get(atom.args[1], 0))):
            powers[atom] -= shared
            powers[atom.args[1]] -= shared
    return monomial(powers.items())


@lru_cache(maxsize=5_000)
def spread(term: Term) -> Term:
    """With inner products written as sums, and each E taken inside sums and past constants."""
    term = _written_out(term)
    match term.op, term.args:
        case "E", (value,) if term.sort is NUMBER:
            return total(spread(each.coefficient) * _mean_of(each.factors) for each in summands(value))
        case "Pr", (event,):
            return spread(app("E", indicator(event)))
        case "Var", (value,):
            return spread(app("E", value**2) - app("E", value) ** 2)
    return term.with_args(map(spread, term.args)) if term.wide and term.op in OPERATORS else term


@lru_cache(maxsize=5_000)
def _written_out(term: Term) -> Term:
    """With inner products as sums, and the normal form inside each size."""
    if not term.wide:
        return term
    if (in_coordinates := _in_coordinates(term)) is not None:
        return _written_out(in_coordinates)
    if term.op == "abs":
        return term.with_args([total(each.value for each in summands(term.args[0]))])
    return term.with_args(map(_written_out, term.args)) if term.op in OPERATORS else term


def _mean_of(factors: tuple[Term, ...]) -> Term:
    value = product(factors)
    if value.op == "sum" and has_constant_ends(value):
        return value.with_body(spread(app("E", value.body)))
    return app("E", value) if factors else ONE


def has_constant_ends(binder: Term) -> bool:
    return not (binder.first.random or binder.last.random)


def _in_coordinates(term: Term) -> Term | None:
    is_square = term.op == "^" and term.args[0].op == "norm" and term.args[1] is num(2)
    if term.op not in ("dot", "norm", "norm-1", "norm-inf") and not is_square:
        return None
    vectors = term.args[0].args if is_square else term.args
    index = var(fresh("k", {part.name for part in subterms(term)}), integer=True)
    one, other = entry(vectors[0], index), entry(vectors[-1], index)
    if term.op in ("norm-1", "norm-inf"):
        return app("sum" if term.op == "norm-1" else "bigmax", index, 1, vectors[0].dimension or 0, app("abs", one))
    inner_product = app("sum", index, 1, vectors[0].dimension or 0, one * other if term.op == "dot" else one**2)
    return app("sqrt", inner_product) if term.op == "norm" else inner_product


def entry(vector: Term, index: Term) -> Term:
    """The index is a variable that the vector does not mention."""
    if vector.dimension is None:
        return vector
    if vector.op == "vec":
        return at(vector.name, *vector.indices, index, integer=vector.integer, drawn=vector.drawn)
    if vector.op == "vector":
        return vector.body.replacing(vector.index, index)
    if vector.op in OPERATORS or vector.op in ("E", "E-given"):
        return vector.with_args(entry(arg, index) for arg in vector.args)
    return app("entry", vector, index)


def powers_of(term: Term, variable: Term) -> list[Term] | None:
    """The coefficients of 1, the variable and its square, if the term has no other part."""
    shadows = for_reading()
    rows: list[dict[Monomial, Fraction]] = [{}, {}, {}]
    for factors, c in expand(shadows.of(spread(term))).items():
        power, rest = int(dict(factors).get(variable, 0)), tuple(each for each in factors if each[0] is not variable)
        if power >= len(rows):
            return None
        rows[power][rest] = c
    found = [divided(shadows.restored(poly_term(row))) for row in rows]
    return None if any(variable.name in each.free for each in found) else found


def free_of(term: Term, variable: Term) -> Term:
    """The monomials that do not mention the variable."""
    shadows = for_reading()
    parts = [shadows.restored(monomial_term(*each)) for each in expand(shadows.of(spread(term))).items()]
    return tidy(total(each for each in parts if variable.name not in each.free))
