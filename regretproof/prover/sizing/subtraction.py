"""The main move: take a positive multiple of a bound from what is to be shown, so that one of its terms goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regretproof.logic.terms import Term
from regretproof.prover.sizing import bounds
from regretproof.prover.sizing.bounds import Estimate
from regretproof.prover.sizing.budget import Effort
from regretproof.prover.sizing.forms import Form, atoms, cofactor, inverted, quotient, subtract
from regretproof.prover.sizing.record import CHARGED_EACH_TIME, STRICT, Charge, Multiple, Record, cost
from regretproof.prover.sizing.scope import Scope
from regretproof.prover.sizing.signs import Signs

MAX_PIVOTS = 2  # atoms by which a bound is matched with a form
MAX_RANGES = 3  # such as n >= 1, that one sign may rest on
FEW_TERMS = 3


class Remainder(NamedTuple):
    record: Record
    bound: Estimate
    form: Form


class Subtraction:
    def __init__(self, signs: Signs, applies: Callable[[Scope, Estimate], bool], effort: Effort) -> None:
        self._signs, self._applies, self._effort = signs, applies, effort

    def remainders(
        self, scope: Scope, target: Form, wanted: Callable[[Estimate], bool], *, ideas: bool
    ) -> list[Remainder]:
        """What may be left after taking away each of the wanted bounds, the shortest first.

        Most searches are for a sign or a side condition. They can use no `ideas`, and so are spared building them.
        """
        options = list(filter(wanted, self._bounds(scope, target, bounds.routine)))
        if ideas:
            squares = scope.remember(("squares", *target.items()), lambda: list(bounds.two_squares(scope, target)))
            options += filter(wanted, [*self._bounds(scope, target, bounds.by_ideas), *squares])
        return self._after_each(scope, target, options)

    def _after_each(self, scope: Scope, target: Form, options: list[Estimate]) -> list[Remainder]:
        known: dict[Estimate, list[Remainder]] = scope.remember(("remainders", *target.items()), dict)
        options = [form for each in options for form in scope.remember(each, partial(self._cleared, scope, each))]
        for bound in options:
            if bound not in known:
                known[bound] = list(self._remainders(scope, target, bound))
        found = [rest for bound in options for rest in known[bound]]
        return sorted(found, key=lambda rest: (len(rest.form), STRICT not in rest.record, cost(rest.record)))

    def by_signs(self, scope: Scope, form: Form, ranges: int = MAX_RANGES) -> Record | None:
        """What it takes to see that the form is not negative, from the signs of its terms and from a few ranges."""

        def search() -> Record | None:
            record = self._signs.evident(scope, form)
            if record is not None or not ranges:
                return record
            whole = self._signs.whole(scope, form)
            for rest in self._after_each(scope, whole, self._bounds(scope, whole, bounds.from_ranges)):
                is_progress = len(rest.form) < len(form) or len(rest.form) <= FEW_TERMS
                record = self.by_signs(scope, rest.form, ranges - 1) if is_progress else None
                if record is not None and self._applies(scope, rest.bound):
                    return record | rest.record
            return None

        return scope.remember(("signs", ranges, *form.items()), search) if scope.seems_nonnegative(form) else None

    def _bounds(self, scope: Scope, target: Form, source: Callable[[Scope, Form], list[Estimate]]) -> list[Estimate]:
        """All that share an atom with the target."""
        mine = frozenset(filter(scope.varies, atoms(target)))

        def find() -> list[Estimate]:
            found = source(scope, target)
            near = [bound for bound in found if not mine.isdisjoint(bound.atoms)]
            self._effort.spend(len(near))
            return near

        return scope.remember((source, mine), find)

    def _cleared(self, scope: Scope, bound: Estimate) -> list[Estimate]:
        forms = filter(None, self._signs.cleared(scope, bound.form))
        return [bound if form is bound.form else replace(bound, form=form) for form in forms]

    def _remainders(self, scope: Scope, target: Form, bound: Estimate) -> Iterator[Remainder]:
        if len(bound.form) == 1 < len(target) and not bound.is_equation and (bound.is_range or len(bound.atoms) < 2):
            return  # a sign, which `by_signs` knows
        self._effort.spend(1)
        for multiplier in self._multipliers(scope, target, bound):
            self._effort.spend(len(target) + len(bound.form))
            rest = subtract(target, scope.algebra.times(multiplier, bound.form))
            # No sample prunes the use of an equation, so it must put an atom out or shorten the form.
            is_idle = bound.is_equation and len(rest) >= len(target) and set(atoms(target)) <= set(atoms(rest))
            if not is_idle and scope.may_hold(rest):
                # Using a premise with two multipliers is how one squares it, and costs twice.
                use = Multiple(frozenset(multiplier), frozenset(bound.form), bound.is_equation)
                record = frozenset(Charge(u.kind, use) if u.kind in CHARGED_EACH_TIME else u for u in bound.record)
                yield Remainder(record if scope.seems_positive(multiplier) else record - {STRICT}, bound, rest)

    def _multipliers(self, scope: Scope, target: Form, bound: Estimate) -> Iterator[Form]:
        pivots = _pivots(scope, target, bound.form)
        may_be_multiple = not bound.is_range and len(target) == len(bound.form) <= FEW_TERMS
        ratios = dict.fromkeys(
            (quotient(ours, its), c / d)
            for ours, c in target.items()
            for its, d in bound.form.items()
            if may_be_multiple or any(x in pivots and x is y and j * k > 0 for x, j in ours for y, k in its)
        )
        values, error = scope.values(target)
        taken, taken_error = scope.remember(("values", bound), lambda: scope.values(bound.form))
        for factors, number in ratios:
            weights = float(number) * scope.product_values(factors)
            fails = values - weights * taken < -error - abs(weights) * taken_error
            if not scope.outlook.is_absurd and np.count_nonzero(fails):
                continue
            if bound.is_equation or (not (weights < 0).any() and self._signs.of_product(scope, factors) * number > 0):
                yield {factors: number}
        for atom in pivots if not bound.is_range else ():
            mine, theirs = cofactor(target, atom), cofactor(bound.form, atom)
            if len(mine) > 1 and len(theirs) == 1:
                bracket = scope.algebra.times(mine, {inverted(factors): 1 / c for factors, c in theirs.items()})
                if bound.is_equation or self.by_signs(scope, bracket, ranges=1) is not None:
                    yield bracket


def _pivots(scope: Scope, target: Form, bound: Form) -> list[Term]:
    """The most telling of the atoms that both have: a sum before a name, a rare name before a common factor."""
    counts = Counter(atom for form in (target, bound) for factors in form for atom, _ in factors)
    ours = set(atoms(target))
    shared = [atom for atom in atoms(bound) if scope.varies(atom) and atom in ours]
    compound = sorted((atom for atom in shared if atom.args), key=lambda atom: (-atom.size, counts[atom]))
    return compound[:MAX_PIVOTS] or sorted(shared, key=counts.__getitem__)
