"""The signs that a reader sees at a glance."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from regretproof.logic.normal import Monomial, monomial
from regretproof.logic.terms import Term, app, conjunction
from regretproof.prover.sizing.forms import Form, add, is_bracket, scale, single
from regretproof.prover.sizing.record import NOTHING, STRICT, Record, using
from regretproof.prover.sizing.scope import Scope, constant

_POSITIVE = ("exp", "num", "pi", "factorial")


class Signs:
    def __init__(self, routine: Callable[[Scope, Term], Record | None]) -> None:
        """`routine` explains a side condition without any idea, if it can."""
        self._routine = routine

    def is_routine(self, scope: Scope, condition: Term) -> bool:
        return self._routine(scope, condition) is not None

    def shown(self, scope: Scope, atom: Term) -> tuple[int, Record]:
        """1 or -1 with what shows it, or 0 if the sign is not routine."""
        is_modulus = atom.op == "max" and not add(*map(scope.laws.form, atom.args))
        if is_modulus or atom.op in _POSITIVE:
            return 1, NOTHING
        sign = scope.likely_sign(single(atom))
        if not sign or not atom.free:
            return sign, NOTHING
        op = ">=" if sign > 0 else "<="
        reasons = [app(op, atom, 0)]
        if atom.op == "log":
            reasons.insert(0, app(op, atom.args[0], 1))
        if atom.op == "sum":
            reasons.insert(0, app("forall", *atom.range, app(op, atom.body, 0)))
        if atom.op == "if":
            reasons.insert(0, conjunction(app(op, branch, 0) for branch in atom.args[1:]))
        for reason in reasons:
            if (record := self._routine(scope, reason)) is not None:
                return sign, record - {STRICT}
        return 0, NOTHING

    def of_factor(self, scope: Scope, atom: Term) -> int:
        """Nobody says why a weight that they multiply by is positive, so for a name or a total the samples do."""
        if atom.name or atom.op == "sum":
            return scope.remember(("sign", atom), lambda: scope.likely_sign(single(atom)))
        return self.shown(scope, atom)[0]

    def of_product(self, scope: Scope, factors: Monomial) -> int:
        sign = 1
        for atom, power in factors:
            if power % 2 == 1:
                sign *= self.of_factor(scope, atom)
        return sign

    def evident(self, scope: Scope, form: Form) -> Record | None:
        """What it takes to see that no term is negative."""
        sizes: dict[Monomial, float] = {}
        for factors, coefficient in form.items():
            moving = tuple(factor for factor in factors if scope.varies(factor[0]))
            fixed = tuple(factor for factor in factors if not scope.varies(factor[0]))
            sizes[moving] = sizes.get(moving, 0) + constant(fixed, coefficient)
        if not all(
            scope.seems_nonnegative({factors: Fraction(1 if size > 0 else -1)}) for factors, size in sizes.items()
        ):
            return None
        record = using("signs") if any(sizes) else NOTHING
        for factors, size in sizes.items():
            for atom in (atom for atom, power in factors if power % 2 == 1):
                sign, reason = self.shown(scope, atom)
                size, record = size * sign, record | reason
            if not size > 0:
                return None
        return record | {STRICT} if scope.seems_positive(form) else record

    def whole(self, scope: Scope, form: Form) -> Form:
        """The form multiplied by the positive names that divide its terms."""
        powers: dict[Term, Fraction | int] = {}
        for atom, power in (factor for factors in form for factor in factors):
            if atom.name and -power > powers.get(atom, 0) and self.of_factor(scope, atom) > 0:
                powers[atom] = -power
        return scope.algebra.times(form, {monomial(powers.items()): Fraction(1)}) if powers else form

    def cleared(self, scope: Scope, form: Form) -> list[Form]:
        """The form, and if it has brackets under a line, the form multiplied by them."""
        cleared = form
        while divisors := [(x, power) for factors in cleared for x, power in factors if is_bracket(x) and power < 0]:
            bracket, power = min(divisors, key=lambda divisor: (-divisor[0].size, divisor[1]))
            sign = self.of_product(scope, ((bracket, power),))
            product = scope.algebra.times(cleared, scale(single(bracket, -power), sign or 1))
            if product and not sign:
                return [form]
            cleared = product
        return [form] if cleared is form else [form, cleared]
