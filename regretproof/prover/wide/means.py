"""A lowered argument about chance as its reader sees it: one arbitrary outcome, and a number for each mean.

Sums over outcomes are slow to explain, and hardly any sample of them is independent. So a mean becomes an unknown, once
its constants are taken out, and the named laws relate those unknowns. Nothing here is a proof: the lines are true
already, and a law serves only to say how large a step is.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from regretproof.logic.normal import poly_term
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    ZERO,
    Range,
    Term,
    app,
    ascending,
    at,
    conjuncts,
    quantified,
    quantifiers,
    substitute,
    subterms,
    transform,
    var,
)
from regretproof.prover.kernel.wide.lowering import CHANCE, GIVEN, OUTCOMES
from regretproof.prover.kernel.wide.unknowns import unknown
from regretproof.prover.sizing.forms import Laws, scale
from regretproof.prover.sizing.scope import denied, has_two_values

OUTCOME = var("%outcome", integer=True)  # the last index of whatever is random


@dataclass(frozen=True)
class Mean:
    body: Term
    rounds: tuple[Term, ...]  # how many are given, if it is conditional
    ranges: tuple[Range, ...]  # around it

    @property
    def event(self) -> Term | None:
        """If it is a chance."""
        return self.body.args[0] if self.body.op == "if" and self.body.args[1:] == (ONE, ZERO) else None


def is_random(term: Term) -> bool:
    return OUTCOME.name in term.free


def random_entries(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op == "at" and part.args[-1] is OUTCOME]


def replaced(term: Term, old: Term, new: Term) -> Term:
    return new if term is old else term.with_args([replaced(arg, old, new) for arg in term.args])


def closed(formula: Term, ranges: Sequence[Range]) -> Term:
    """Under those of the ranges on which it depends."""
    for bounds in reversed(ranges):
        formula = quantified([bounds], formula) if bounds[0].name in formula.free else formula
    return formula


def at_one_outcome(formula: Term) -> Term:
    """Random names become ordinary ones."""

    def plain(part: Term) -> Term:
        if part.op != "at" or part.args[-1] is not OUTCOME:
            return part
        return part.with_args(part.args[:-1]) if part.args[:-1] else var(part.name, part.integer)

    return transform(formula, plain)


class Means:
    """It remembers the means that it meets, since the laws are about those."""

    def __init__(self, givens: Sequence[Term]) -> None:
        self.written: dict[Mean, None] = {}
        self.unknowns: dict[Term, Mean] = {}
        pointwise = [part for each in givens if not _has_a_mean(each) for part in conjuncts(self.abstracted(each))]
        bodies = [quantifiers(formula)[1] for formula in pointwise]
        self._pairs = {each.args[0].name: each.args[1:] for each in bodies if has_two_values(each) and is_random(each)}
        self.algebra = Laws(
            app("forall", OUTCOME, ONE, OUTCOMES, formula) if is_random(formula) else formula
            for formula, body in zip(pointwise, bodies, strict=True)
            if body.op == "=" and body.args[0].name
        )

    def abstracted(self, term: Term, ranges: tuple[Range, ...] = (), *, erasing: int = 0) -> Term:
        """`erasing` is how many means in a row give way to their terms. A plain mean inside another never does."""
        if term.op not in BINDERS:
            return term.with_args([self.abstracted(arg, ranges, erasing=erasing) for arg in term.args])
        if term.last is not OUTCOMES:
            bounds = term.index, self.abstracted(term.first, ranges), self.abstracted(term.last, ranges)
            return app(term.op, *bounds, self.abstracted(term.body, (*ranges, bounds), erasing=erasing))
        body = term.body.replacing(term.index, OUTCOME)
        if term.op == "forall":
            return self.abstracted(body, ranges, erasing=erasing)
        weight, value = body.args
        if erasing:
            is_nested = CHANCE in value.free
            return self.abstracted(value, ranges, erasing=0 if is_nested else erasing - 1)
        mean = Mean(self.abstracted(value, ranges), weight.args[:-2], ranges)
        if mean.event and (spelled := _as_a_failure(mean.event)):
            failure, is_the_event = spelled
            mean = replace(mean, body=app("if", failure, 1, 0))
            self.written[mean] = None
            return self.value(mean) if is_the_event else ONE - self.value(mean)
        self.written[mean] = None
        return self.value(mean)

    def value(self, mean: Mean) -> Term:
        """Constants come out, and a sum of a few terms comes apart."""
        total = ZERO
        for factors, coefficient in self.algebra.form(mean.body).items():
            inside = tuple(factor for factor in factors if is_random(factor[0]))
            outside = poly_term({tuple(factor for factor in factors if factor not in inside): coefficient})
            product = Mean(poly_term({inside: Fraction(1)}), mean.rounds, mean.ranges)
            total += outside * self._of_product(product) if inside else outside
        return self.algebra.tidy(total)

    def _of_product(self, mean: Mean) -> Term:
        """A function of a name with two values is a linear one, so working out its mean is only algebra."""
        first, *others = random_entries(mean.body)
        is_single = not others and first.free <= mean.body.free
        if not is_single or mean.body is first or first.name not in self._pairs:
            return self._unknown(mean)
        low, high = self._pairs[first.name]
        at_low, at_high = (replaced(mean.body, first, value) for value in (low, high))
        return at_low + (at_high - at_low) * (self._unknown(Mean(first, mean.rounds, mean.ranges)) - low) / (high - low)

    def _unknown(self, mean: Mean) -> Term:
        def drawn(part: Term) -> Term:
            return var("%drawn", integer=True, drawn=True) if part is OUTCOME else part

        # The order of a form's terms depends on their letters, and the name of the unknown must not.
        own = [index for index, _, _ in mean.ranges if index.name in mean.body.free]
        letters = {index.name: var(f"%r{place}", integer=True) for place, index in enumerate(own)}
        body = self.algebra.form(substitute(mean.body, letters))
        plain = poly_term(body) if list(body.values()) == [1] else mean.body
        name, _, holes = unknown(app("E", transform(plain, drawn)))
        integers = [substitute(hole, {letters[index.name].name: index for index in own}) for hole in holes]
        # Points are hard to draw for a sequence that is read backward.
        forms = [self.algebra.form(each) for each in integers]
        signs = [-1 if form and all(c < 0 for c in form.values()) and () not in form else 1 for form in forms]
        name += "".join(f"-{place}" for place, sign in enumerate(signs) if sign < 0)
        indices = [
            *[poly_term(scale(form, sign)) for form, sign in zip(forms, signs, strict=True)],
            *mean.rounds,
            *[OUTCOME for _ in mean.rounds],
        ]
        name += "-given" if mean.rounds else ""
        number = at(name, *indices) if indices else var(name)
        self.unknowns.setdefault(number, mean)
        return number

    def signs(self) -> Iterator[Term]:
        for number, mean in self.unknowns.items():
            [factors] = self.algebra.form(mean.body)
            if mean.event:
                yield closed(app("and", app(">=", number, 0), app("<=", number, 1)), mean.ranges)
            elif all(atom.op == "exp" for atom, _ in factors):
                yield closed(app(">", number, 0), mean.ranges)
            elif all(atom.op in ("exp", "abs") or power % 2 != 1 for atom, power in factors):
                yield closed(app(">=", number, 0), mean.ranges)


def _as_a_failure(event: Term) -> tuple[Term, bool] | None:
    """An event about all the indices or about an extreme, as `not (... for each index)`: itself, or its complement."""
    if event.op == "not":
        spelled = _as_a_failure(event.args[0])
        return spelled and (spelled[0], not spelled[1])
    if event.op == "forall":
        body = event.body
        is_denial = body.op == "not" and body.args[0].op in INEQUALITIES
        return app("not", event.with_body(denied(body.args[0]) if is_denial else body)), False
    if event.op in INEQUALITIES:
        for relation, is_denied in ((event, False), (denied(event), True)):
            low, high = ascending(relation)
            if low.op == "bigmax" and low.index.name not in high.free:
                each = app(relation.op.replace(">", "<"), low.body, high)
                return app("not", app("forall", *low.range, each)), is_denied
            if high.op == "bigmin" and high.index.name not in low.free:
                each = app(relation.op.replace("<", ">"), high.body, low)
                return app("not", app("forall", *high.range, each)), is_denied
    return None


def _has_a_mean(formula: Term) -> bool:
    return not formula.free.isdisjoint((CHANCE, GIVEN))
