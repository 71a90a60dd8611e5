"""Proving a comparison of the core as a combination of known ones, squares and instances of Cauchy-Schwarz.

This is the shape of nearly every step about gradients and projections, and it needs no sample points.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial, reduce
from itertools import combinations, permutations
from operator import is_
from typing import NamedTuple

from regretproof.logic.normal import Monomial, Poly, expand, monomial_term, normal
from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, conjuncts, within
from regretproof.prover.kernel.rules import Theorem, apply, assume, deduce, discharge, generalise, specialise
from regretproof.prover.search.algebra import (
    COMPARISONS,
    PLAIN,
    SIGNS,
    atoms,
    body_at,
    is_absolute_value,
    is_shifted,
    is_square_root,
)
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import split_facts
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.wide.theories.vectors.equations import Equations, Reasons, Zero, power_term
from regretproof.prover.wide.theories.vectors.multipliers import (
    BoundMultiple,
    BoundPolynomial,
    WeightedSquare,
    explanation,
)
from regretproof.prover.wide.theories.vectors.signs import AtomSigns
from regretproof.prover.wide.theories.vectors.squares import (
    INDEX,
    cauchy_schwarz,
    square_root_of,
    sum_of_squares,
    written_squares,
)

_FEW_MULTIPLES, _MANY_MULTIPLES = 120, 500
_MOST_NORMS = 8  # between which Cauchy-Schwarz is offered
_MOST_SPLITS = 3  # atoms, on each of which cases are tried
_MOST_FACTORS = 4  # bounds on parameters, by which the other bounds are multiplied
_SHORT = 3  # monomials


class _KnownBound(NamedTuple):
    """That the term is not negative, or zero."""

    term: Term
    reasons: Reasons
    is_zero: bool = False


def combination(session: Session, goal: Term, known: Sequence[Theorem], splits: int = 2) -> Theorem | None:
    """All of the core, and as written. `splits` is how deeply cases may be nested."""
    # The goal's norms must still be seen as such once it is in normal form.
    known = list(dict.fromkeys([*split_facts(known, normalise=False), *map(sum_of_squares, written_squares(goal))]))
    if normal(goal) is TRUE:
        return hence(goal)
    if goal.op == "and":
        proofs = []
        for part in conjuncts(goal):
            if (proof := combination(session, part, known, splits)) is None:
                return None
            proofs.append(proof)
        return hence(goal, *proofs)
    if goal.op == "implies":
        proof = combination(session, goal.args[1], [*known, assume(goal.args[0])], splits)
        return proof and discharge(goal.args[0], proof)
    if goal.op == "!=":
        sides = (combination(session, app(op, *goal.args), known, splits) for op in "><")
        return next((hence(goal, proof) for proof in sides if proof), None)
    if goal.op == "forall":
        index = session.fresh("i", integer=True)
        inside = assume(within(index, *goal.ends))
        alike = [each for each in known if each.claim.op == "forall" and each.claim.ends == goal.ends]
        there = [apply(specialise(each, index), inside) for each in alike]
        proof = combination(session, body_at(goal, index), [*known, *there], splits)
        if proof is None and normal(body := body_at(goal, index)).op == "=":
            proof = _by_no_distance(session, app("sum", index, *goal.ends, normal(body).args[0] ** 2), body, known)
        return hence(goal, generalise(index, *goal.ends, proof)) if proof else None
    if normal(goal).op == "and":
        proof = combination(session, normal(goal), known, splits)
        return hence(goal, proof) if proof else None
    return _Combiner(session, goal, known).proof(splits) if normal(goal).op in COMPARISONS else None


def _by_no_distance(session: Session, squares: Term, equation: Term, known: Sequence[Theorem]) -> Theorem | None:
    """An entry is 0 if the sum of the squares of all entries is."""
    if (close := combination(session, app("<=", squares, 0), known, 0)) is None:
        return None
    sign = fact("square-sign", x=squares.body.args[0])
    each = generalise(*squares.range, hence(app(">=", squares.body, 0), sign))
    member = fact("sum-member", k=squares.index, **about(squares))
    return hence(equation, close, sign, each, member, assume(within(*squares.range)))


class _Combiner:
    def __init__(self, session: Session, goal: Term, known: Sequence[Theorem]) -> None:
        self._session, self._goal, self._known = session, goal, known
        parts = list(split_facts(known))
        self._facts = [each for each in parts if each.claim.op in COMPARISONS]
        self._alternatives = [each for each in parts if each.claim.op == "or"]
        self._facts += _added_up(normal(goal), parts)
        formulas = [normal(goal), *[each.claim for each in self._facts]]
        self._atoms = list(dict.fromkeys(atom for formula in formulas for atom in atoms(formula)))
        written = [total for formula in (goal, *[each.claim for each in known]) for total in written_squares(formula)]
        self._squares = {normal(total): total for total in written}
        self._signs = AtomSigns(self._facts, self._atoms, written)
        entrywise = [each for each in parts if each.claim.op == "forall" and each.claim.body.op == "="]
        self._equations = Equations(self._signs, entrywise)
        self._solve_equations()

    def proof(self, splits: int) -> Theorem | None:
        relation, term = normal(self._goal).op, normal(self._goal).args[0]
        if not self._equations.reduced(term):
            return deduce(self._goal, self._equations.reasons(term))
        if relation == "=":
            sides = app("and", app(">=", term, 0), app("<=", term, 0))
            proof = combination(self._session, sides, self._known, splits)
            return hence(self._goal, proof) if proof else self._by_its_square(term)
        if self._is_hopeless(term):
            return None
        if proof := self._combining(self._bounds, _FEW_MULTIPLES):
            return proof
        if proof := self._combining([*self._bounds, *self._products()], _MANY_MULTIPLES):
            return proof
        if splits and (proof := self._by_squaring(term)):
            return proof
        for cases, left in self._splits(term, splits) if splits else ():
            if proof := self._by_cases(cases, left):
                return proof
        return None

    def _is_hopeless(self, term: Term) -> bool:
        """Whether it is linear in a value of which nothing is known."""
        poly = self._equations.reduced(term)
        counts = Counter(atom for row in poly for atom, _ in row)
        for bound in self._bounds:
            counts.update(atom for row in self._equations.reduced(bound.term) for atom, _ in row)
        lone = [atom for row in poly for atom, power in row if power == 1]
        values = [atom for atom in lone if atom.op in PLAIN or (atom.op == "sum" and atom.body.op in PLAIN)]
        return any(counts[atom] == 1 for atom in values if not self._signs.is_signed(((atom, 1),)))

    def _by_its_square(self, term: Term) -> Theorem | None:
        proof = combination(self._session, app("<=", term**2, 0), self._known, 0)
        return hence(self._goal, proof, fact("square-sign", x=term)) if proof else None

    def _by_squaring(self, term: Term) -> Theorem | None:
        """Compare the squares of a norm and of its bound."""
        below = [(factors, -c) for factors, c in expand(term).items() if c < 0]
        if len(below) != 1 or not any(is_square_root(atom) for atom, _ in below[0][0]):
            return None
        size = monomial_term(*below[0])
        if (sign := self._signs.of(term + size)) is None:
            return None
        proof = combination(self._session, app(normal(self._goal).op, (term + size) ** 2, size**2), self._known, 0)
        return proof and hence(self._goal, proof, fact("power-2-order", x=size, y=term + size), *sign.reasons)

    # Cases

    def _splits(self, term: Term, splits: int) -> Iterator[tuple[list[Term], int]]:
        """To be bounded from above, a maximum is one of its arguments, and a norm is 0 or can be divided by."""
        poly = self._equations.reduced(term)
        lowering, raising = [[atom for row, c in poly.items() if c * sign < 0 for atom, _ in row] for sign in (1, -1)]
        for atom in sorted([each for each in lowering if each.op == "max"], key=raising.__contains__)[:1]:
            yield [app("=", atom, arg) for arg in atom.args], splits - 1
        if any(map(is_square_root, raising)) and not any(atom.op == "max" for atom in lowering):
            polys = [self._equations.reduced(each.claim.args[0]) for each in self._facts]
            upper = [atom for each in polys for row, c in each.items() if c > 0 and len(row) > 1 for atom, _ in row]
            for atom in [each for each in upper if is_absolute_value(each) and each not in raising][:1]:
                yield [app("=", atom, arg) for arg in atom.args], 0
        divisors = [atom.args[1] for atom in self._atoms if atom.op == "/" and is_square_root(atom.args[1])]
        others = self._roots if any(map(is_square_root, raising)) else []
        bounding = [atom for atom in others if atom not in raising and atom.args[0] in self._squares]
        sizes = [atom for atom in (*divisors, *lowering, *bounding) if self._signs.is_signed(((atom, 1),))]
        sizes = [atom for atom in sizes if atom.op != "sum" or not square_root_of(atom.body)]
        sizes = [atom for atom in dict.fromkeys(sizes) if atom.args and not self._signs.is_positive(atom)]
        for atom in sizes[:_MOST_SPLITS]:
            yield [app(">", atom, 0), app("=", atom, 0)], splits - 1 if atom in divisors else 0

    def _by_cases(self, cases: Sequence[Term], splits: int) -> Theorem | None:
        sign = self._signs.of(cases[0].args[0])
        proofs = list(sign.reasons if sign else ())
        for case in cases:
            if (proof := combination(self._session, self._goal, [*self._known, assume(case)], splits)) is None:
                return None
            proofs.append(discharge(case, proof))
        return deduce(self._goal, proofs)

    # What is known, as polynomials

    def _solve_equations(self) -> None:
        equations = self._equations
        cases = {normal(app("=", atom, arg)): atom for atom in self._atoms if atom.op == "max" for arg in atom.args}
        for each in [each for each in self._facts if each.claim.op == "="]:
            zero = Zero(each.claim.args[0], partial(list, [each]))
            if each.claim in cases:
                equations.add(zero, partial(is_, cases[each.claim]))
            else:
                equations.add(zero)
        for atom in self._atoms:
            if atom.op == "/" and self._signs.is_positive(atom) and len(expand(atom.args[1])) > 1:
                equations.unsolved.append(equations.inverse(atom.args[1]))
        for root in self._roots:
            for factors, c in list(expand(root.args[0]).items())[:1]:
                plain = monomial_term(factors)
                if (
                    c > 0
                    and c != 1
                    and factors
                    and normal(plain * c) is root.args[0]
                    and normal(app("sqrt", plain)) in self._roots
                ):
                    reasons = [fact("power-product", x=c, z=plain, y=Fraction(1, 2)), *self._sign(plain)]
                    zero = Zero(root - app("sqrt", c) * app("sqrt", plain), partial(list, reasons))
                    equations.unsolved.append(zero)
        powers = [atom for atom in self._atoms if atom.op == "^" and atom.args[1].integer]
        for higher in powers:
            base, exponent = higher.args
            if normal(base ** (exponent - 1)) in (*powers, base) and (sign := self._signs.of(exponent - 1)):
                step = [fact("power-step", x=base, k=exponent), *sign.reasons]
                equations.add(Zero(higher - base * base ** (exponent - 1), partial(list, step)))
        alike: dict[object, Term] = {frozenset(): ZERO}
        for root in self._roots:
            other = alike.setdefault(frozenset(equations.reduced(root.args[0]).items()), root.args[0])
            if other is not root.args[0]:
                pair = root.args[0], other
                reasons = [each for u in pair for each in (*self._sign(u), *equations.reasons(u))]
                reasons += [fact("root-order", x=u, y=v) for u, v in (pair, pair[::-1])]
                equations.add(Zero(root - app("sqrt", other), partial(list, reasons)))

    def _sign(self, term: Term) -> Sequence[Theorem]:
        sign = self._signs.of(term)
        return sign.reasons if sign else ()

    @cached_property
    def _roots(self) -> list[Term]:
        return [atom for atom in self._atoms if is_square_root(atom) and self._signs.of(atom.args[0])]

    @cached_property
    def _bounds(self) -> list[_KnownBound]:
        stated = [
            _KnownBound(each.claim.args[0], partial(list, [each])) for each in self._facts if each.claim.op in SIGNS
        ]
        bounds = [*stated, *[_KnownBound(*zero, is_zero=True) for zero in self._equations.unsolved]]
        for root in self._roots:
            bounds.append(_KnownBound(root**2 - root.args[0], partial(self._squared_root, root.args[0]), is_zero=True))
        for atom in self._atoms:
            bounds += [_KnownBound(atom - arg, list) for arg in atom.args if atom.op == "max"]
            if is_absolute_value(atom):
                size = atom.args[0]
                bounds.append(_KnownBound(atom**2 - size**2, partial(list, [fact("abs-square", x=size)]), is_zero=True))
        for each in self._alternatives:
            if len(each.claim.args) == 2 and all(part.op == "=" for part in each.claim.args):
                u, v = [part.args[0] for part in each.claim.args]
                reasons = [each, fact("product-zero", x=u, y=v), fact("product-zero", x=v, y=u)]
                bounds.append(_KnownBound(u * v, partial(list, reasons), is_zero=True))
        bounds += [each for bound in stated for each in self._squared(bound)]
        return [*bounds, *self._about_norms(stated)]

    def _squared_root(self, radicand: Term) -> list[Theorem]:
        return [fact("square", x=radicand), *self._sign(radicand)]

    def _squared(self, bound: _KnownBound) -> Iterator[_KnownBound]:
        """From `norm(v) <= B`, that `norm(v)^2 <= B^2`."""
        poly = expand(bound.term)
        below = [(factors, -c) for factors, c in poly.items() if c < 0]
        if len(below) != 1 or not 1 < len(poly) <= _SHORT or not self._signs.is_signed(below[0][0]):
            return
        if any(_is_a_size(atom) for factors in poly for atom, _ in factors):
            size = monomial_term(*below[0])
            yield _product(bound, _KnownBound(bound.term + size * 2, lambda: [*bound.reasons(), *self._sign(size)]))

    def _about_norms(self, stated: Sequence[_KnownBound]) -> Iterator[_KnownBound]:
        """Cauchy-Schwarz, for the vectors whose norms are written or have their squares bounded by squares."""
        totals = [self._squares[root.args[0]] for root in self._roots if root.args[0] in self._squares]
        for bound in stated if totals or len(self._squares) > 1 else ():
            for square, total in self._squares.items():
                rest = normal(bound.term + square)
                if len(expand(rest)) == 1 and (limit := square_root_of(rest)) and self._signs.of(limit):
                    totals.append(total)
                    yield _KnownBound(limit - app("sqrt", total), partial(self._rooted, bound, total, limit))
                    yield _KnownBound(app("sqrt", total) ** 2 - total, partial(self._squared_root, total), is_zero=True)
        for one, other in combinations(list(dict.fromkeys(totals))[:_MOST_NORMS], 2):
            for sign in (1, -1) if one.ends == other.ends else ():
                u, v = one.body.args[0], other.body.args[0] * sign
                gap = app("sqrt", one) * app("sqrt", other) - app("sum", INDEX, *one.ends, u * v)
                yield _KnownBound(gap, partial(_cauchy_schwarz, u, v, one.ends))
        compared = [normal(self._goal).args[0], *[arg for atom in self._atoms if atom.op == "max" for arg in atom.args]]
        if any(sum(k for atom, k in row if atom.op == "sum") > 1 for side in compared for row in expand(side)):
            for one, other in combinations(list(self._squares.values())[:_MOST_FACTORS], 2):
                if one.ends == other.ends:
                    inner = app("sum", INDEX, *one.ends, one.body.args[0] * other.body.args[0])
                    yield _KnownBound(one * other - inner**2, partial(_squared_cauchy_schwarz, one, other))
        sizes = [atom for atom in self._atoms if is_absolute_value(atom)][:_MOST_FACTORS]
        for one, other in combinations(sizes, 2):
            for u, v in [other.args, other.args[::-1]]:
                pairs = [(one.args[0], u), (one.args[1], v)]
                yield _sum([_product(_KnownBound(one - a, list), _KnownBound(other - b, list)) for a, b in pairs])

    def _rooted(self, bound: _KnownBound, total: Term, limit: Term) -> list[Theorem]:
        order = [fact("root-order", x=total, y=limit**2), fact("root-of-square", x=limit)]
        return [*bound.reasons(), *order, *self._sign(total), *self._sign(limit)]

    def _products(self) -> list[_KnownBound]:
        """A bound on parameters, such as `1 - eta*L >= 0`, times each other bound and each written square."""
        polys = [
            self._equations.reduced(term) for term in (normal(self._goal).args[0], *[b.term for b in self._bounds])
        ]
        parameters = {atom for poly in polys for row in poly if len(row) > 1 for atom, _ in row if atom.op != "sum"}
        totals = list(self._squares.values())
        for one, other in combinations(totals[:_MOST_FACTORS], 2):
            if one.ends == other.ends:
                totals.append(one.with_body((one.body.args[0] - other.body.args[0]) ** 2))
        squares = [_KnownBound(total, partial(_sum_of_squares, total)) for total in totals]
        factors, others = list[_KnownBound](), list(squares)
        for bound, poly in zip(self._bounds, polys[1:], strict=True):
            if not bound.is_zero and len(poly) > 1:
                is_plain = all(atom in parameters and atom.size <= _SHORT for row in poly for atom, _ in row)
                (factors if is_plain and len(poly) <= _SHORT else others).append(bound)
        factors = factors[:_MOST_FACTORS]
        pairs = [*[(factor, other) for factor in factors for other in others], *combinations(factors, 2)]
        products = [_product(*pair) for pair in pairs]
        return [*products, *[_product(_product(*pair), each) for pair in combinations(factors, 2) for each in squares]]

    # The combination

    def _combining(self, bounds: Sequence[_KnownBound], most: int) -> Theorem | None:
        self._session.tick()
        equations, goal = self._equations, normal(self._goal)
        usable = [(bound, poly) for bound in bounds if (poly := equations.reduced(bound.term))]
        usable = [(bound, poly) for bound, poly in usable if not self._is_evident(poly, bound.is_zero)]
        candidates = [BoundPolynomial(poly, bound.is_zero) for bound, poly in usable]
        parts = explanation(equations.reduced(goal.args[0]), candidates, self._signs, most, goal.op == ">")
        if parts is None:
            return None
        reasons = equations.reasons(goal.args[0])
        for part in parts:
            if isinstance(part, BoundMultiple):
                reasons += self._scaled(part.factors, usable[part.place][0])
            elif isinstance(part, WeightedSquare):
                sign = sum_of_squares(part.square) if part.ends else fact("square-sign", x=part.root)
                reasons += self._scaled(part.weight, _KnownBound(part.square, partial(list, [sign])))
            elif signed := self._signs.of_monomial(part):
                reasons += signed.reasons
        return deduce(self._goal, list(dict.fromkeys(reasons)))

    def _is_evident(self, poly: Poly, is_zero: bool) -> bool:
        return not is_zero and all(c > 0 and self._signs.is_signed(factors) for factors, c in poly.items())

    def _scaled(self, factors: Monomial, bound: _KnownBound) -> list[Theorem]:
        scale = power_term(factors)
        reasons = [*bound.reasons(), *self._equations.reasons(scale * bound.term)]
        if factors:
            sign = None if bound.is_zero else self._signs.of_monomial(factors)
            reasons += [fact("product-sign" if sign else "product-zero", x=scale, y=bound.term)]
            reasons += sign.reasons if sign else ()
        return reasons


def _added_up(goal: Term, known: Sequence[Theorem]) -> list[Theorem]:
    """Over the range of each sum in play: the sum of each bound on all its terms, and the number of its terms."""
    ground = [each for each in known if each.claim.op in COMPARISONS]
    ranges = {
        atom.ends for each in (goal, *[each.claim for each in ground]) for atom in atoms(each) if atom.op == "sum"
    }
    found: list[Theorem] = []
    for each in known:
        if each.claim.op == "forall" and each.claim.ends in ranges and each.claim.body.op == ">=":
            total = app("sum", *each.claim.range, each.claim.body.args[0])
            found += split_facts([apply(fact("sum-sign", **about(total)), each)])
    claims = [goal, *[each.claim for each in (*ground, *found)]]
    sums = list(dict.fromkeys(atom for claim in claims for atom in atoms(claim) if atom.op == "sum"))
    rules = [fact("sum-count", a=count.first, b=count.last) for count in sums if count.body is ONE]
    if found:
        rules += [fact("sum-telescope", **about(one)) for one, other in permutations(sums, 2) if is_shifted(one, other)]
    for rule in rules:
        condition = rule.claim.args[0]
        ordered = deduce(condition, [each for each in ground if each.claim.free <= condition.free])
        ordered = ordered or deduce(condition, [each for each in ground if each.claim.free & condition.free])
        found += split_facts([apply(rule, ordered)]) if ordered else ()
    return [each for each in found if each.claim.op in COMPARISONS]


def _is_a_size(atom: Term) -> bool:
    """Whether it may be a norm, and not the square of one."""
    return atom.op in ("^", "max") or (atom.op == "sum" and atom.body.op == "max")


def _sum_of_squares(total: Term) -> list[Theorem]:
    return [sum_of_squares(total)]


def _cauchy_schwarz(u: Term, v: Term, ends: tuple[Term, Term]) -> list[Theorem]:
    return [cauchy_schwarz(u, v, *ends)]


def _squared_cauchy_schwarz(one: Term, other: Term) -> list[Theorem]:
    u, v = one.body.args[0], other.body.args[0]
    both = [cauchy_schwarz(u, each, *one.ends) for each in (v, -v)]
    gaps = [each.claim.args[1] - each.claim.args[0] for each in both]
    roots = [app("sqrt", one) ** 2, app("sqrt", other) ** 2]
    squares = [fact("product-zero", x=roots[1], y=roots[0] - one), fact("product-zero", x=one, y=roots[1] - other)]
    squares += [each for total in (one, other) for each in (sum_of_squares(total), fact("square", x=total))]
    return [*both, fact("product-sign", x=gaps[0], y=gaps[1]), *squares]


def _product(one: _KnownBound, other: _KnownBound) -> _KnownBound:
    def reasons() -> list[Theorem]:
        return [*one.reasons(), *other.reasons(), fact("product-sign", x=one.term, y=other.term)]

    return _KnownBound(one.term * other.term, reasons)


def _sum(bounds: Sequence[_KnownBound]) -> _KnownBound:
    total = reduce(Term.__add__, [bound.term for bound in bounds])
    return _KnownBound(total, lambda: [each for bound in bounds for each in bound.reasons()])
