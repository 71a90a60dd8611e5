"""Which atoms of some core formulas are positive or not negative, and hence which monomials."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from regretproof.logic.normal import Monomial, expand, monomial_term, normal
from regretproof.logic.terms import ONE, Term, app
from regretproof.prover.kernel.rules import Theorem, deduce
from regretproof.prover.search.algebra import COMPARISONS, body_at, is_absolute_value, linear_in, relation, top_atoms
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.wide.theories.vectors.squares import INDEX, square_root_of, sum_of_squares

_PASSES = 3
_SHORT = 3  # monomials, in a fact from which a sign may be read


class Sign(NamedTuple):
    """That something is not negative, or positive. It follows from the reasons by linear arithmetic."""

    strict: bool
    reasons: tuple[Theorem, ...]


class AtomSigns:
    def __init__(self, facts: Sequence[Theorem], atoms: Iterable[Term], squares: Iterable[Term]) -> None:
        """The facts are normal. Each of the `squares` is a sum of squares, as it was written."""
        self._facts = [
            each for each in facts if each.claim.op in COMPARISONS and len(expand(each.claim.args[0])) <= _SHORT
        ]
        self._strict = [each for each in facts if each.claim.op == ">"]
        self._squares = {normal(total): total for total in squares}
        self._known: dict[Term, Sign] = {}
        atoms = sorted(atoms, key=lambda atom: atom.size)
        self._seen = set(atoms)
        for _ in range(_PASSES):
            before = dict(self._known)
            for each in self._facts:
                self._read(each)
            for atom in atoms:
                if atom not in self._known or not (self._known[atom].strict or atom.op == "sum"):
                    self.learn(atom)
            if self._known == before:
                break

    def learn(self, atom: Term) -> None:
        self._seen.add(atom)
        self._note(atom, self._by_its_form(atom))

    def is_positive(self, atom: Term) -> bool:
        return atom in self._known and self._known[atom].strict

    def is_signed(self, factors: Monomial) -> bool:
        for atom, _ in factors:
            if atom not in self._seen:  # rewriting makes new sums
                self.learn(atom)
        return all(atom in self._known or power % 2 == 0 for atom, power in factors)

    def of_monomial(self, factors: Monomial) -> Sign | None:
        """A negative power stands for a power of the inverse."""
        if not self.is_signed(factors):
            return None
        strict, reasons, product = True, list[Theorem](), ONE
        for atom, power in factors:
            own = self._known.get(atom)
            strict = strict and own is not None and own.strict
            reasons += own.reasons if own else ()
            if atom.op == "exp":
                parts = [monomial_term(((atom, power),))]
            else:
                base = atom if power > 0 else ONE / atom
                parts = [base] * abs(int(power)) if own else [base**2] * (abs(int(power)) // 2)
                reasons += [fact("inverse-sign", x=atom)] if power < 0 else []
                reasons += [] if own else [fact("square-sign", x=base)]
            for part in parts:
                reasons += [] if product is ONE else [fact("product-sign", x=product, y=part)]
                product = part if product is ONE else product * part
        return Sign(strict, tuple(reasons))

    def of(self, term: Term) -> Sign | None:
        term = normal(term)
        if term in self._squares:
            positive = [each for each in self._strict if each.claim is normal(app(">", term, 0))]
            return Sign(bool(positive), (sum_of_squares(self._squares[term]), *positive))
        if found := self._of_parts(expand(term).items()):
            return found
        near = [each for each in self._facts if each.claim.free <= term.free]
        for strict in (True, False) if near and len(expand(term)) > 1 else ():
            if proof := deduce(relation(term, strict), near):
                return Sign(strict, (proof,))
        return self._by_clearing(term)

    def _by_clearing(self, term: Term) -> Sign | None:
        """Such as `1 - mu/L`, from `mu <= L`."""
        for inverse in [atom for atom in top_atoms(term, "/") if self.is_positive(atom)][:1]:
            divisor, (scaled, rest) = inverse.args[1], linear_in(term, inverse) or (None, None)
            if scaled and rest and (sign := self.of(cleared := scaled + rest * divisor)) and (own := self.of(divisor)):
                steps = [fact("inverse", x=divisor), fact("product-zero", x=rest, y=divisor * inverse - 1)]
                steps += [fact("product-sign", x=inverse, y=cleared), *self._known[inverse].reasons]
                return Sign(sign.strict, (*sign.reasons, *own.reasons, *steps))
        return None

    def _of_parts(self, parts: Iterable[tuple[Monomial, Fraction]]) -> Sign | None:
        parts = list(parts)
        if not all(coefficient > 0 and self.is_signed(factors) for factors, coefficient in parts):
            return None
        signs = [sign for factors, _ in parts if (sign := self.of_monomial(factors))]
        return Sign(any(sign.strict for sign in signs), tuple(each for sign in signs for each in sign.reasons))

    def _note(self, atom: Term, sign: Sign | None) -> None:
        if sign and (atom not in self._known or sign.strict > self._known[atom].strict):
            self._known[atom] = Sign(sign.strict, tuple(dict.fromkeys(sign.reasons)))

    def _read(self, known: Theorem) -> None:
        """An atom that is at least a sum of signed terms."""
        poly = expand(known.claim.args[0])
        for factors, coefficient in poly.items():
            if len(factors) != 1 or factors[0][1] != 1 or self.is_positive(factors[0][0]):
                continue
            below = [(other, -c / coefficient) for other, c in poly.items() if other != factors]
            if (coefficient > 0 or known.claim.op == "=") and (sign := self._of_parts(below)):
                self._note(factors[0][0], Sign(sign.strict or known.claim.op == ">", (*sign.reasons, known)))

    def _by_its_form(self, atom: Term) -> Sign | None:
        match atom.op, atom.args:
            case "exp", _:
                return Sign(True, ())
            case "/", (_, divisor) if (sign := self.of(divisor)) and sign.strict:
                return Sign(True, (*sign.reasons, fact("inverse-sign", x=divisor)))
            case "^", (base, power) if power.op == "num" and power.value > 0 and (sign := self.of(base)):
                reasons = (*sign.reasons, fact("power-sign", x=base, y=power))
                if sign.strict and power.value == Fraction(1, 2):
                    return Sign(True, (*reasons, fact("root-order", x=0, y=base)))
                return Sign(False, reasons)
            case "^", (base, power) if (sign := self.of(base)) and (other := self.of(power)):
                return Sign(False, (*sign.reasons, *other.reasons, fact("power-sign", x=base, y=power)))
            case "max", args:
                return Sign(False, ()) if is_absolute_value(atom) else next(filter(None, map(self.of, args)), None)
            case "sum", _ if root := square_root_of(body_at(atom, INDEX)):
                return Sign(False, (sum_of_squares(app("sum", INDEX, *atom.ends, root**2)),))
        return None
