"""The instances of the named laws of chance that a reader of an argument would think of. Each costs as a lemma does."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from regretproof.logic.normal import TooLargeError, poly_term
from regretproof.logic.statement import Statement
from regretproof.logic.terms import INEQUALITIES, ONE, Term, app, implies, quantified, quantifiers, subterms, var
from regretproof.prover.sizing.forms import Form, atoms, entry, free_subterms, single, subtract
from regretproof.prover.sizing.scope import denied, samples_of
from regretproof.prover.wide.means import Mean, Means, at_one_outcome, closed, is_random, random_entries, replaced


def _is_a_power(mean: Mean) -> bool:
    return not mean.rounds and (mean.body.args[0] if mean.body.op == "^" else mean.body).op == "at"


class NamedLaws:
    def __init__(
        self, means: Means, givens: Sequence[Term], independent: frozenset[str], stated: Collection[Mean]
    ) -> None:
        """`givens` hold at one outcome. `independent` are the names that are declared so."""
        self._means, self._algebra, self._independent = means, means.algebra, independent
        self._givens, self._stated = tuple(givens), stated
        self.thought_of: list[Term] = []  # the laws about a mean that is not `stated` in the problem

    def about_the_means(self, listed: Collection[str]) -> Iterator[Term]:
        """Markov's and Chebyshev's inequalities are among them only if they are `listed`."""
        written = list(self._means.written)
        for chance in (mean for mean in written if mean.event):
            sizes = [side for side in chance.body.args[0].args if side.op == "abs" and "chebyshev" in listed]
            variances = [replace(chance, body=size.args[0] ** 2) for size in sizes]
            for mean in [*written, *variances] if "markov" in listed else variances:
                if not mean.event and mean.rounds == chance.rounds:
                    laws = list(self._markov(chance, mean))
                    self.thought_of += laws if mean not in self._stated and mean not in variances else []
                    yield from laws
                    yield from (self._centred(law, mean) for law in laws if mean in variances)
        for number, mean in list(self._means.unknowns.items()):
            for law in (self._independence, self._all_at_once, self._variance, self._tower, self._by_an_event):
                if (value := law(mean)) is not None:
                    yield closed(app("=", number, value), mean.ranges)
            if mean.event and (union := self._union(mean)) is not None:
                yield closed(app("<=", number, union), mean.ranges)

    def by_linearity(self, lines: Sequence[Term]) -> Iterator[Term]:
        """That the mean of a sum is the sum of the means, and each line about one outcome with means taken."""
        for line in lines:
            ranges, relation = quantifiers(self._means.abstracted(line))
            is_pointwise = is_random(relation) and not any(part in self._means.unknowns for part in subterms(relation))
            if is_pointwise and relation.op in ("<=", ">=", "=") and not any(is_random(last) for *_, last in ranges):
                known = dict(self._means.unknowns)
                sides = [self._means.value(Mean(side, (), tuple(ranges))) for side in relation.args]
                if any(part.name == each.name for part in subterms(*sides) for each in known) and self._algebra.gap(
                    relation
                ):
                    yield quantified(ranges, implies(relation, relation.with_args(sides)))
        for number, mean in list(self._means.unknowns.items()):
            if (value := self._linearity(mean)) is not None:
                yield closed(app("=", number, value), mean.ranges)
        powers = [(number, mean) for number, mean in self._means.unknowns.items() if _is_a_power(mean)]
        for (low, lesser), (high, greater) in itertools.permutations(powers, 2):
            pointwise = app("<=", lesser.body, greater.body)
            is_alike = random_entries(lesser.body) == random_entries(greater.body)
            if is_alike and self._seems_sure(closed(pointwise, lesser.ranges)):
                yield closed(implies(pointwise, app("<=", low, high)), lesser.ranges)

    def stated_by(self, line: Term) -> Term | None:
        """The law that a true line is, if it is one."""
        whole, erased = self._means.abstracted(line), self._means.abstracted(line, erasing=1)
        (ranges, relation), pointwise = quantifiers(whole), quantifiers(erased)[1]
        if whole is erased or relation.op not in (*INEQUALITIES, "=") or pointwise.op != relation.op:
            return None
        gap = self._algebra.gap(relation)
        if not gap:
            return None
        # Linearity, independence, the tower and Jensen's inequality only move the sign of the mean.
        bare = quantifiers(self._means.abstracted(line, erasing=2))[1]
        if not self._algebra.gap(bare):
            return whole if relation.op == "=" or self._algebra.form(bare.args[0]) else None
        numbers = [part for part in subterms(relation) if part in self._means.unknowns]
        if not all(self._is_linear(side) for side in relation.args) or not self._seems_sure(erased):
            return None
        if all(self._means.unknowns[number].event for number in numbers):
            return whole if len(numbers) > 1 else None  # such as the union bound
        return quantified(ranges, implies(pointwise, relation))  # taking means

    def _is_linear(self, term: Term) -> bool:
        def has_a_mean(part: Term) -> bool:
            return any(each in self._means.unknowns for each in subterms(part))

        for factors in self._algebra.form(term):
            match [(atom, power) for atom, power in factors if atom.name.startswith("%E") or has_a_mean(atom)]:
                case []:
                    pass
                case [(atom, 1)] if atom.name or (atom.op == "sum" and self._is_linear(atom.body)):
                    pass
                case _:
                    return False
        return True

    def _seems_sure(self, formula: Term) -> bool:
        claim = at_one_outcome(formula)
        samples = samples_of(Statement(claim, self._givens))
        return len(samples) > 0 and samples.allows(claim)

    def _markov(self, chance: Mean, mean: Mean) -> Iterator[Term]:
        """Pr(X >= a)*g(a) <= E(g(X)), for a g that is least at the edge of the event, and is nowhere negative."""
        for quantity, edge in self._edges(chance.body.args[0]):
            for body in (mean.body, self._algebra.tidy(mean.body)):
                least, ranges = replaced(body, quantity, edge), (*chance.ranges, *mean.ranges)
                with suppress(TooLargeError):
                    if not is_random(least) and self._seems_sure(closed(app("<=", chance.body * least, body), ranges)):
                        yield closed(app("<=", self._means.value(chance) * least, self._means.value(mean)), ranges)
                        return

    def _centred(self, law: Term, square: Mean) -> Term:
        """With the variance in place of the mean square, if the mean is 0."""
        (ranges, relation), centre = quantifiers(law), self._means.value(replace(square, body=square.body.args[0]))
        return quantified(
            ranges, implies(app("=", centre, 0), app("<=", relation.args[0], relation.args[1] - centre**2))
        )

    def _edges(self, event: Term) -> Iterator[tuple[Term, Term]]:
        """Random terms, each with its value where the event begins."""
        if event.op not in INEQUALITIES:
            return
        for side, other in (event.args, event.args[::-1]):
            if is_random(side) and not is_random(other):
                yield side, other
                yield from ((inside, other) for inside in side.args if side.op == "abs")
        gap = self._algebra.gap(event)
        varying: Form = {factors: c for factors, c in gap.items() if any(is_random(atom) for atom, _ in factors)}
        if len(varying) == 1:
            [atom, *others] = filter(is_random, atoms(varying))
            slope = poly_term(self._algebra.times(varying, single(atom, -1)))
            if not others and not is_random(slope):
                yield atom, poly_term(subtract(varying, gap)) / slope

    def _linearity(self, mean: Mean) -> Term | None:
        total = mean.body
        if total.op != "sum" or any(map(is_random, total.ends)):
            return None
        return self._inside(total, "sum", total.body, mean)

    def _independence(self, mean: Mean) -> Term | None:
        """A product over a range is, in its normal form, the exponential of a sum."""
        entries = random_entries(mean.body)
        if mean.rounds or any(each.name not in self._independent for each in entries):
            return None
        [factors] = self._algebra.form(mean.body)
        if len(factors) == len(entries) > 1 and all(len(random_entries(atom)) == 1 for atom, _ in factors):
            if len({each.name for each in entries}) < len(entries):
                return None
            values = [self._means.value(replace(mean, body=poly_term({(each,): Fraction(1)}))) for each in factors]
            return reduce(Term.__mul__, values)
        exponent = self._algebra.log(self._algebra.form(mean.body))
        totals = [atom for atom in atoms(exponent) if is_random(atom)]
        if len(totals) != 1 or totals[0].op != "sum" or any(map(is_random, totals[0].ends)):
            return None
        [total] = totals
        slope = poly_term(self._algebra.times(exponent, single(total, -1)))
        if is_random(slope) or any(each.args[0] is not total.index for each in entries):
            return None
        return self._inside(total, "prod", app("exp", slope * total.body), mean)

    def _all_at_once(self, chance: Mean) -> Term | None:
        """Independent events all happen with the product of their chances."""
        event = chance.event
        if event is None or event.op != "not" or (whole := event.args[0]).op != "forall" or chance.rounds:
            return None
        if any(map(is_random, whole.ends)) or not self._are_independent(whole):
            return None
        return ONE - self._inside(app("sum", *whole.range, ONE), "prod", app("if", whole.body, 1, 0), chance)

    def _are_independent(self, binder: Term) -> bool:
        return all(each.name in self._independent and each.args[0] is binder.index for each in random_entries(binder))

    def _variance(self, mean: Mean) -> Term | None:
        """The variance of a sum of independent terms is the sum of their variances."""
        [factors] = self._algebra.form(mean.body)
        total, power = factors[0]
        if len(factors) > 1 or power != 2 or total.op != "sum" or mean.rounds or any(map(is_random, total.ends)):
            return None
        if not self._are_independent(total):
            return None
        squares, means = (self._inside(total, "sum", body, mean) for body in (total.body**2, total.body))
        return self._means.value(replace(mean, body=total)) ** 2 + squares - means.with_body(means.body**2)

    def _by_an_event(self, mean: Mean) -> Term | None:
        """The mean of a term that has one value if an event happens, and another if not."""
        choices = [part for part in free_subterms(mean.body) if part.op == "if" and is_random(part.args[0])]
        if mean.event or len({choice.args[0] for choice in choices}) != 1:
            return None
        then = otherwise = mean.body
        for choice in choices:
            then, otherwise = replaced(then, choice, choice.args[1]), replaced(otherwise, choice, choice.args[2])
        if is_random(then) or is_random(otherwise):
            return None
        return otherwise + (then - otherwise) * self._means.value(
            replace(mean, body=app("if", choices[0].args[0], 1, 0))
        )

    def _inside(self, total: Term, op: str, body: Term, mean: Mean) -> Term:
        """The sum or product, over the range of the total, of the means of the body."""
        bounds = var(f"%k{len(mean.ranges)}", integer=True), *total.ends
        each = Mean(entry(total.with_body(body), bounds[0]), mean.rounds, (*mean.ranges, bounds))
        return app(op, *bounds, self._means.value(each))

    def _union(self, chance: Mean) -> Term | None:
        """If the event is that some index has a property, the sum of the chances that each has it."""
        event = chance.body.args[0]
        if event.op != "not" or (whole := event.args[0]).op != "forall" or any(map(is_random, whole.ends)):
            return None
        return self._inside(app("sum", *whole.range, ONE), "sum", app("if", denied(whole.body), 1, 0), chance)

    def _tower(self, mean: Mean) -> Term | None:
        inner = self._means.unknowns.get(mean.body)
        if inner is None or mean.rounds:
            return None
        return self._means.value(replace(mean, body=inner.body))
