"""Linear arithmetic on logarithms.

With a logarithm beside each term, a product is a sum, and a sum is within a factor of 2 of its larger part. So facts
of a few kinds let the solver compare products of powers, roots, logarithms and exponentials up to a constant.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache

from regretproof.logic.normal import Monomial, expand, monomial, monomial_term, normal
from regretproof.logic.operators import NUMBER
from regretproof.logic.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Term,
    app,
    conjunction,
    num,
    subterms,
    unfolded,
    var,
)
from regretproof.prover.kernel.rules import Theorem, assume, discharge, instantiate, on_box
from regretproof.prover.search.algebra import divided, literal
from regretproof.prover.search.derived_rules import hence, replaced
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.wide.growth.magnitudes import magnitude
from regretproof.prover.wide.growth.stirling import stirling, stirling_exponent

_RATIOS = (2, 8, 1024)  # at which two terms are compared, and the slopes of the tangents to the logarithm
_MAX_EXPONENTS = 12  # that are compared with each other
_GRID = 10_000  # a number with no name in it is bounded to one part in this many
_UNFOLDED = ("sqrt", "log2", "e", "cosh", "sinh", "tanh", "binom")
_X, _Y = var("x"), var("y")


def _log(term: Term) -> Term:
    return app("log", term)


def _together(*theorems: Theorem) -> Theorem:
    return hence(conjunction(theorem.claim for theorem in theorems), *theorems)


def _scaled_comparison(x: Term, y: Term, ratio: int) -> Theorem:
    """x <= ratio*y exactly if their logarithms say so."""
    plain, logged = app("<=", x, y * ratio), app("<=", _log(x), _log(y) + _log(num(ratio)))
    claim = app("implies", app("and", app(">", x, 0), app(">", y, 0)), app("=", plain, logged))
    return hence(claim, fact("log-compare", x=x, y=y * ratio), fact("log-product", x=y, y=ratio))


@cache
def _lemmas() -> dict[str, Theorem]:
    x, y = _X, _Y
    scaled = [_scaled_comparison(a, b, ratio) for ratio in _RATIOS for a, b in ((x, y), (y, x))]
    comparison = _together(fact("log-compare", x=x, y=y), *scaled)
    tangents = [
        hence(
            app("implies", app(">", x, 0), app("<=", _log(x), x / ratio + _log(num(ratio)) - 1)),
            fact("log-secant", x=x, y=ratio),
        )
        for ratio in (1, *_RATIOS)
    ]
    chord = hence(
        app("implies", app("and", app("<=", 1, x), app("<=", x, 2)), app(">=", _log(x), (x - 1) / 2)),
        fact("log-secant", x=1, y=x),
        fact("inverse", x=x),
        fact("inverse-sign", x=x),
        fact("product-sign", x=(x - 1) * (num(2) - x), y=ONE / x),
        fact("product-sign", x=x - 1, y=num(2) - x),
        fact("product-zero", x=x - 3, y=x * (ONE / x) - 1),
    )
    signs = [fact(name, x=a, y=b) for name in ("scale", "product-zero") for a, b in ((x, y), (y, x))]
    positive = hence(app("implies", app(">", x, 0), app(">", x**y, 0)), fact("power-exp", x=x, y=y))
    zero = app("=", x, 0)
    vanishing = hence(
        app("implies", app("and", zero, app(">", y, 0)), app("=", x**y, 0)),
        fact("power-zero", y=y),
        discharge(zero, replaced(x**y, [assume(zero)])),
    )
    return {
        "comparison": comparison,
        "size": _together(instantiate(comparison, {"y": ONE}), *tangents, chord),
        "product": _together(fact("log-product", x=x, y=y), *signs),
        "inverse": _together(fact("log-inverse", x=x), fact("inverse-sign", x=x)),
        "power": _together(fact("log-power", x=x, y=y), positive, vanishing),
    }


@lru_cache(maxsize=20_000)
def _lemma(name: str, x: Term, y: Term = ONE) -> Theorem:
    return instantiate(_lemmas()[name], {"x": x, "y": y})


@lru_cache(maxsize=1024)
def _enclosure(number: Term) -> tuple[Fraction, Fraction, Theorem] | None:
    """Rationals on both sides of a term with no name in it."""
    size = magnitude(number, {})
    if not size.is_finite() or abs(size) > _GRID**2:
        return None
    middle = round(float(size) * _GRID)
    low, high = Fraction(middle - 1, _GRID), Fraction(middle + 1, _GRID)
    above, below = on_box(number - low, {}, 1), on_box(num(high) - number, {}, 1)
    return (low, high, _together(above, below)) if above and below else None


def summands(term: Term) -> Iterator[Term]:
    """The parts of a written sum, without their signs."""
    if term.op in ("+", "-", "neg"):
        for part in term.args:
            yield from summands(part)
    else:
        yield term


def _spread(term: Term) -> Term:
    """What the logarithm of a term is, if all of its factors are positive."""
    match term.op, term.args:
        case "*", (a, b):
            return _spread(a) + _spread(b)
        case "/", (a, b):
            return _spread(a) - _spread(b)
        case "^", (a, b):
            return b * _spread(a)
    return _log(term)


class LogFacts:
    """True facts about the terms of some formulas and their logarithms. None has a hypothesis."""

    def __init__(self, formulas: Iterable[Term]) -> None:
        self.terms: dict[Term, None] = {}
        self._facts: dict[Theorem, None] = {}
        self._exponents: dict[Term, Term] = {}  # the terms of which logarithms are made up, by their normal forms
        self._visit(num(2))
        for formula in formulas:
            self._read(formula)
        if self._exponents:
            for name in [term for term in self.terms if term.op == "var"]:
                self._visit(_log(name))
        for one, other in itertools.combinations(self.exponents, 2):
            self.compare(one, other)

    @property
    def theorems(self) -> list[Theorem]:
        return list(self._facts)

    @property
    def exponents(self) -> list[Term]:
        return list(self._exponents.values())[:_MAX_EXPONENTS]

    def compare(self, one: Term, other: Term) -> None:
        self._visit(one)
        self._visit(other)
        if ZERO not in (one, other) and (one.free or other.free) and normal(one) is not normal(other):
            self._add(_lemma("comparison", *sorted([one, other], key=lambda term: term.key)))

    def _add(self, *theorems: Theorem) -> None:
        self._facts.update(dict.fromkeys(theorems))

    def _read(self, formula: Term) -> None:
        if formula.op in RELATIONS and formula.args[0].sort is NUMBER:
            self.compare(*formula.args)
        elif formula.op in ("and", "or", "not", "implies"):
            for part in formula.args:
                self._read(part)

    def _visit(self, term: Term) -> None:
        if term in self.terms:
            return
        self.terms[term] = None
        if not term.free:
            self._enclose(term)
        if term.free or literal(term) is None:
            self._add(_lemma("size", term))
            self._take_apart(term)

    def _enclose(self, number: Term) -> None:
        for factors in [*expand(number), *expand(_log(number))]:
            if factors and (found := _enclosure(monomial_term(factors))):
                self._add(found[2])

    def _take_apart(self, term: Term) -> None:
        match term.op, term.args:
            case "+" | "-", (a, b):
                for pair in ((term, a), (term, b), (a, b)):
                    self.compare(*pair)
            case "*", (a, b):
                self._product(a, b)
            case "/", (a, b):
                self._visit(b)
                self._add(_lemma("inverse", b))
                if a is not ONE:
                    self._product(a, ONE / b)
            case "^", (a, b):
                self._visit(a)
                self._add(_lemma("power", a, b))
                if literal(b) is None:
                    self._exponent(b * _log(a))
                elif literal(b) == 2:
                    self._add(fact("square-sign", x=a))
            case "exp", (a,):
                self._add(fact("log-exp", x=a), fact("exp-scale", x=a, y=1))
                self._exponent(a)
            case "log", (a,):
                self._visit(a)
                if a.free:
                    self._exponents.setdefault(normal(term), term)
                if a.op in ("+", "-", "/"):  # then it may be near 1
                    self.compare(term, normal(a - 1))
            case "floor" | "ceil", (a,):
                self._add(fact("floor", x=a if term.op == "floor" else -a))
                self.compare(term, a)
            case "max" | "min" | "abs" | "if", args:
                for arg in args:
                    if arg.sort is NUMBER:
                        self.compare(term, arg)
                    else:
                        self._read(arg)
            case "factorial", (a,) if a.integer:
                self._add(stirling(a))
                self._exponent(stirling_exponent(a))
            case "sum", (index, _, _, body) if body.free - {index.name}:
                self._visit(normal(term))
            case "neg", (a,):
                self._visit(a)
            case op, _ if op in _UNFOLDED:
                self._visit(unfolded(term))

    def _product(self, a: Term, b: Term) -> None:
        self._visit(a)
        self._visit(b)
        self._add(_lemma("product", a, b))
        for factor, other in ((a, b), (b, a)):
            if factor.op == "log" and other.free and (spread := _spread(factor.args[0])) is not factor:
                self._add(fact("product-zero", x=other, y=factor - spread))

    def _exponent(self, term: Term) -> None:
        """A term that stands in a logarithm as it is, so that its size counts, and not only its order."""
        self._visit(term)
        if term.free:
            self._exponents.setdefault(normal(term), term)
        for factors in expand(_with_logarithms_spread(term)):
            self._look_into(factors)
            named = monomial_term(tuple(factor for factor in factors if factor[0].free))
            if named.free:
                self._visit(named)
                self._exponents.setdefault(normal(named), named)
                number = monomial_term(tuple(factor for factor in factors if not factor[0].free))
                if number is not ONE and (found := _enclosure(number)):
                    low, high, bounds = found
                    self._add(bounds, fact("scale", x=number - low, y=named), fact("scale", x=-number + high, y=named))

    def _look_into(self, factors: Monomial) -> None:
        """In 2^ceil(log2(T)) the exponent is log(2) times a rounding of log(T)/log(2). In c^T it may be negative."""
        atoms = [atom for atom, _ in factors]
        for atom, power in factors:
            rest = monomial_term(tuple(factor for factor in factors if factor[0] is not atom))
            if atom.op == "floor" and power == 1:
                gap = atom.args[0] - atom
                self._add(
                    fact("floor", x=atom.args[0]), fact("scale", x=rest, y=gap), fact("scale", x=rest, y=ONE - gap)
                )
                self._exponent(normal(rest * atom.args[0]))
            elif atom.op == "log" and power == 1 and rest.free and _may_be_below_one(atom.args[0]):
                size = rest * -atom  # of an exponent that is negative
                self._visit(size)
                self._exponents.setdefault(normal(size), size)
            elif atom.op == "/" and power == 1 and atom.args[1] in atoms:
                others = monomial_term(divided(factors, monomial([(atom, 1), (atom.args[1], 1)])))
                self._add(fact("inverse", x=atom.args[1]), fact("product-zero", x=others, y=atom * atom.args[1] - 1))


def _may_be_below_one(base: Term) -> bool:
    return bool(base.free) and not base.integer


def _with_logarithms_spread(term: Term) -> Term:
    if term.op == "log":
        return _spread(term.args[0])
    return term.with_args(map(_with_logarithms_spread, term.args)) if term.op in ("+", "-", "*", "neg") else term


def depth_of_logarithms(*terms: Term) -> int:
    logarithms = [term for term in subterms(*terms) if term.op in ("log", "log2") and term.free]
    return max((1 + depth_of_logarithms(*term.args) for term in logarithms), default=0)
