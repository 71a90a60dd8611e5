"""Guessing families of points, along which each name stays put, grows, shrinks or follows one of its bounds."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from regretproof.logic.operators import NUMBER
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    ZERO,
    Lambda,
    SortError,
    Substitution,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    num,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.prover.kernel.wide.growth import STAGE, GrowthClaim
from regretproof.prover.search.algebra import literal
from regretproof.prover.wide.growth.magnitudes import Values, magnitude, may_hold

_MAX_FAMILIES = 1500
_MAX_STILL_VALUES = 3  # for one name
_STILL_VALUES = (ONE, num(2), num(Fraction(1, 2)), num(3), ZERO, num(16), num(-1))
_NEAR = (arb(2) ** 10, arb(2) ** 20, arb(2) ** 40)
# Only so far out has a power overtaken a logarithm. An exponential cannot be worked out there.
_FAR = (arb(2) ** 2**10, arb(2) ** 2**14, arb(2) ** 2**18)
_ACCURATE_BITS = 20
_FAR_OUT = 8  # the least value at the last stage of a variable that tends to infinity

_Choice = Mapping[str, Term]


@dataclass(frozen=True)
class Family:
    values: Substitution
    ratios: tuple[arb, ...] = ()  # of the excess to the scale, at three stages


class FamilySearch:
    """A sequence is taken to be constant, unless an equation gives its entries."""

    def __init__(self, claim: GrowthClaim, givens: Sequence[Term]) -> None:
        self._claim, self._solved = claim, dict[str, Term | Lambda]()
        parts = conjuncts(conjunction(givens))
        written = conjunction([app("=", claim.excess, claim.scale), *parts])
        self._names = {term.name: term for term in subterms(written) if term.name in written.free}
        for part in parts:
            self._solve(part)
        self._scalars = {name: _as_a_constant(term) for name, term in self._names.items() if name not in self._solved}
        self._givens = [self._flat(part) for part in parts]
        self._sides = [self._flat(term) for term in (claim.excess, claim.scale, claim.variable or STAGE)]

    def _solve(self, given: Term) -> None:
        """Let a name that an equation gives be replaced everywhere."""
        ranges, equation = quantifiers(given)
        if equation.op != "=" or equation.args[0].sort is not NUMBER:
            return
        for name, value in (equation.args, equation.args[::-1]):
            value = substitute(value, self._solved)
            is_whole = name.op in ("var", "at") and set(name.args) == {index for index, _, _ in ranges}
            if is_whole and name.name not in {*value.free, *self._solved} and (value.integer or not name.integer):
                new = {name.name: Lambda(name.args, value) if name.args else value}
                self._solved = {each: _put(known, new) for each, known in self._solved.items()} | new
                return

    def _flat(self, term: Term) -> Term:
        return substitute(substitute(term, self._solved), self._scalars)

    def _options(self, name: str) -> list[Term]:
        """The plainest first."""
        unknown = var(name, self._names[name].integer)
        bounds = [bound for given in self._givens for bound in _bounds(unknown, quantifiers(given)[1])]
        bounds = [bound for bound in bounds if bound.free <= self._scalars.keys()]
        ends = [term.last for term in subterms(*self._givens) if term.op == "sum" and name in term.body.free]
        own = [given for given in self._givens if quantifiers(given)[1].free == {name}]
        still = [*_STILL_VALUES, *[bound for bound in bounds if not bound.free]]
        still = [each for each in still if each.integer or not unknown.integer]
        still = [each for each in still if all(_holds_at(given, name, each) for given in own)][:_MAX_STILL_VALUES]
        tied = [bound for bound in bounds if bound.free] + [ONE / end for end in ends if not unknown.integer]
        moving = [STAGE, STAGE**3, app("ceil", app("exp", STAGE**3)) if unknown.integer else app("exp", STAGE**3)]
        if not unknown.integer:
            moving[1:1] = [ONE / STAGE]
            moving += [ONE / STAGE**3, ONE - ONE / STAGE, app("exp", -(STAGE**3)), -STAGE]
        moving = [each for each in moving if all(_holds_at(given, name, each) for given in own)]
        if name in self._claim.fixed:
            return list(dict.fromkeys([*still, *tied]))
        if self._claim.variable is not None and name == self._claim.variable.name:
            return list(dict.fromkeys([*moving[:1], *tied, *moving[1:]]))
        return list(dict.fromkeys([*tied, *still[:1], *moving[:1], *still[1:], *moving[1:]]))

    def _choices(self) -> Iterator[_Choice]:
        names = sorted(self._scalars)
        options = [self._options(name) for name in names]
        for rank in range(sum(map(len, options)) + 1):
            for places in _with_total([len(each) for each in options], rank):
                if choice := _resolved({n: each[place] for n, each, place in zip(names, options, places, strict=True)}):
                    yield choice

    def families(self) -> Iterator[Family]:
        """Those that seem to meet the givens, hold the fixed names still, and send the variable to infinity."""
        for choice in itertools.islice(self._choices(), _MAX_FAMILIES):
            if not any(value.free for value in choice.values()) or not self._is_met(choice):
                continue
            with suppress(SortError):
                values: dict[str, Term | Lambda] = {name: _put(each, choice) for name, each in self._scalars.items()}
                values |= {name: _put(each, values) for name, each in self._solved.items()}
                if not any(values[name].free for name in self._claim.fixed & values.keys()):
                    yield Family(values, self._ratios(choice, _FAR) or self._ratios(choice, _NEAR))

    def _is_met(self, choice: _Choice) -> bool:
        values = _at(choice, _NEAR[-1])
        return magnitude(self._sides[2], values) > _FAR_OUT and all(may_hold(each, values) for each in self._givens)

    def _ratios(self, choice: _Choice, stages: Sequence[arb]) -> tuple[arb, ...]:
        ratios = []
        for stage in stages:
            excess, scale = (magnitude(side, _at(choice, stage)) for side in self._sides[:2])
            if not all(each.is_finite() and each.rel_accuracy_bits() > _ACCURATE_BITS for each in (excess, scale)):
                return ()
            if scale.is_zero() and not excess.is_zero():
                ratios.append(arb.pos_inf() if excess > 0 else arb.neg_inf())
            else:
                ratios.append(excess / scale if scale > 0 else arb.nan())
        return tuple(ratios)


def _as_a_constant(named: Term) -> Term | Lambda:
    value = var(named.name, named.integer)
    return (
        Lambda(tuple(var(f"i#{place}", integer=True) for place in range(len(named.args))), value)
        if named.args
        else value
    )


def _put(value: Term | Lambda, values: Substitution) -> Term | Lambda:
    if isinstance(value, Term):
        return substitute(value, values)
    places = {index.name for index in value.indices}
    return Lambda(value.indices, substitute(value.body, {n: each for n, each in values.items() if n not in places}))


def _bounds(unknown: Term, given: Term) -> Iterator[Term]:
    """Values at which the unknown only just meets a comparison that it stands alone in."""
    for part in conjuncts(given):
        if part.op not in INEQUALITIES:
            continue
        small, large = ascending(part)
        is_strict = "=" not in part.op
        if small in (unknown, app("abs", unknown)) and unknown.name not in large.free:
            bound = app("floor", large) if unknown.integer and not large.integer else large
            yield bound if not is_strict else bound - 1 if unknown.integer or large is ZERO else bound / 2
        if large is unknown and unknown.name not in small.free:
            bound = app("ceil", small) if unknown.integer and not small.integer else small
            yield _tidied(bound + 1) if is_strict else bound


def _tidied(term: Term) -> Term:
    return term if (value := literal(term)) is None else num(value)


def _holds_at(given: Term, name: str, value: Term) -> bool:
    return may_hold(quantifiers(given)[1], _at({name: value}, _NEAR[-1]))


def _at(choice: _Choice, stage: arb) -> Values:
    place = {STAGE.name: stage}
    return place | {name: magnitude(value, place) for name, value in choice.items()}


def _with_total(lengths: Sequence[int], total: int) -> Iterator[tuple[int, ...]]:
    """A place in each of some lists, such that the places add up to the total."""
    if not lengths:
        yield from [()] if total == 0 else []
    elif total <= sum(lengths) - len(lengths):
        for place in range(min(lengths[0], total + 1)):
            yield from ((place, *rest) for rest in _with_total(lengths[1:], total - place))


def _resolved(choice: _Choice) -> _Choice | None:
    """With each value in the stage alone. None if some follow each other in a circle."""
    done: dict[str, Term] = {}
    for _ in choice:
        done |= {n: substitute(each, done) for n, each in choice.items() if each.free <= {*done, STAGE.name}}
        if len(done) == len(choice):
            return done
    return None
