"""Polynomials modulo known equations. A positive atom may have negative powers, which cancel against its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, reduce
from typing import NamedTuple

from regretproof.logic.normal import Monomial, Poly, expand, monomial, monomial_term, normal, poly_term
from regretproof.logic.terms import ONE, Term, app, within
from regretproof.prover.kernel.rules import Theorem, apply, assume, generalise, specialise, termwise
from regretproof.prover.search.algebra import PLAIN, body_at
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.wide.theories.vectors.signs import AtomSigns
from regretproof.prover.wide.theories.vectors.squares import INDEX

Reasons = Callable[[], Sequence[Theorem]]  # worked out only if a proof needs them


class Zero(NamedTuple):
    term: Term
    reasons: Reasons


_Steps = list[tuple[Term, Zero]]  # a difference, as a sum of multiples of what is zero


def power_term(factors: Monomial) -> Term:
    plain = [(atom, k) if k > 0 or atom.op == "exp" else (ONE / atom, -k) for atom, k in factors]
    return monomial_term(monomial(plain))


def inverted(factors: Monomial) -> Monomial:
    return tuple((atom, -power) for atom, power in factors)


class Equations:
    def __init__(self, signs: AtomSigns, entrywise: Sequence[Theorem] = ()) -> None:
        """`entrywise` are equations for each index of a range, which rewrite the sums over that range."""
        self.unsolved: list[Zero] = []
        self._signs, self._entrywise = signs, entrywise
        self._rules: dict[Term, tuple[Term, _Steps] | None] = {}
        self._inside: dict[tuple[Term, Term], Equations] = {}
        self._reduced: dict[Monomial, tuple[Poly, _Steps]] = {}
        self._results: dict[Term, Poly] = {}

    def add(self, zero: Zero, may_go: Callable[[Term], bool] = lambda atom: atom.op != "max") -> None:
        """Solve it for an atom that it has once, with only positive factors. A maximum is kept, for its cases."""
        poly, steps = self._reduce(expand(zero.term))
        count: dict[Term, int] = defaultdict(int)
        for factors in poly:
            for atom, _ in factors:
                count[atom] += 1
        options = []
        for factors in poly:
            for atom, power in factors:
                rest = tuple(factor for factor in factors if factor[0] is not atom)
                is_free = all(self._signs.is_positive(each) for each, _ in rest) and atom.op != "exp"
                is_plain = not self._signs.is_positive(atom) or (len(poly) == 2 and not rest and atom.op != "^")
                if power == 1 and count[atom] == 1 and is_free and (is_plain or atom.op == "/") and may_go(atom):
                    options.append(
                        (atom.op != "/", atom.op not in PLAIN, len(rest), -atom.size, atom.key, atom, factors)
                    )
        if not options:
            self.unsolved += [zero] if poly else []
            return
        *_, atom, factors = min(options)
        scale = power_term(inverted(tuple(each for each in factors if each[0] is not atom))) / poly[factors]
        # The atom is its replacement plus `scale * zero.term`. Reducing that product takes the atom out again.
        product, steps = self._reduce(expand(scale * zero.term))
        self._rules[atom] = atom - _term(product), [(scale, zero), *[(-cofactor, each) for cofactor, each in steps]]
        self._reduced.clear()
        self._results.clear()
        if self._signs.is_positive(atom) and atom.op != "/":
            self.add(self.inverse(atom), lambda each: each is ONE / atom)

    def inverse(self, divisor: Term) -> Zero:
        def reasons() -> list[Theorem]:
            sign = self._signs.of(divisor)
            return [fact("inverse", x=divisor), *(sign.reasons if sign else ())]

        return Zero(divisor * (ONE / divisor) - 1, reasons)

    def reduced(self, term: Term) -> Poly:
        if term not in self._results:
            self._results[term] = self._reduce(expand(term))[0]
        return self._results[term]

    def reasons(self, term: Term) -> list[Theorem]:
        """From these, the term equals its reduced form by linear arithmetic."""
        return _reasons(self._reduce(expand(term))[1])

    def _reduce(self, poly: Poly) -> tuple[Poly, _Steps]:
        total: dict[Monomial, Fraction] = defaultdict(Fraction)
        steps: _Steps = []
        for factors, coefficient in poly.items():
            if factors not in self._reduced:
                self._reduced[factors] = self._reduce_monomial(factors)
            parts, own = self._reduced[factors]
            for part, c in parts.items():
                total[part] += c * coefficient
            steps += [(cofactor * coefficient, zero) for cofactor, zero in own]
        return {factors: c for factors, c in total.items() if c}, steps

    def _reduce_monomial(self, factors: Monomial) -> tuple[Poly, _Steps]:
        powers = dict(factors)
        for atom in powers:
            if rule := self._rule(atom):
                rest = monomial_term(monomial([*factors, (atom, -1)]))
                poly, later = self._reduce(expand(rest * rule[0]))
                return poly, [*[(rest * cofactor, zero) for cofactor, zero in rule[1]], *later]
        inverses = {atom: atom.args[1] for atom in powers if atom.op == "/" and self._is_unit(atom.args[1])}
        for atom, divisor in inverses.items():
            if divisor in powers:
                left = monomial([*factors, (atom, -1), (divisor, -1)])
                poly, later = self._reduce({left: Fraction(1)})
                return poly, [(monomial_term(left), self.inverse(divisor)), *later]
        return {monomial((inverses[a], -k) if a in inverses else (a, k) for a, k in factors): Fraction(1)}, []

    def _is_unit(self, atom: Term) -> bool:
        return self._signs.is_positive(atom) and not self._rule(atom)

    def _rule(self, atom: Term) -> tuple[Term, _Steps] | None:
        if atom not in self._rules:
            self._rules[atom] = self._termwise(atom) if atom.op == "sum" else None
        return self._rules[atom]

    def _termwise(self, total: Term) -> tuple[Term, _Steps] | None:
        known = [each for each in self._entrywise if each.claim.ends == total.ends]
        if not known:
            return None
        if total.ends not in self._inside:
            self._inside[total.ends] = Equations(self._signs)
            for each in known:
                self._inside[total.ends].add(_at_the_index(each), lambda atom: INDEX.name in atom.free)
        body = body_at(total, INDEX)
        poly, steps = self._inside[total.ends]._reduce(expand(body))
        if not steps:
            return None
        rewritten = app("sum", INDEX, *total.ends, _term(poly))

        @cache
        def reasons() -> list[Theorem]:
            each = hence(app("=", body, rewritten.body), *_reasons(steps))
            return [termwise("sum", generalise(*rewritten.range, each))]

        return rewritten, [(ONE, Zero(total - rewritten, reasons))]


def _at_the_index(universal: Theorem) -> Zero:
    def reasons() -> list[Theorem]:
        return [apply(specialise(universal, INDEX), assume(within(INDEX, *universal.claim.ends)))]

    return Zero(normal(body_at(universal.claim, INDEX)).args[0], reasons)


def _term(poly: Poly) -> Term:
    return poly_term({next(iter(expand(power_term(factors)))): c for factors, c in poly.items()})


def _reasons(steps: Iterable[tuple[Term, Zero]]) -> list[Theorem]:
    cofactors: dict[Term, list[Term]] = defaultdict(list)
    zeros = {}
    for cofactor, zero in steps:
        cofactors[zero.term].append(cofactor)
        zeros[zero.term] = zero
    products = [fact("product-zero", x=reduce(Term.__add__, parts), y=term) for term, parts in cofactors.items()]
    return [*products, *[each for zero in zeros.values() for each in zero.reasons()]]
