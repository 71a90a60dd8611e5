"""Proving that a formula holds with some constant, from some threshold on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from regretproof import clock
from regretproof.logic.normal import normal
from regretproof.logic.operators import NUMBER
from regretproof.logic.terms import ONE, Term, app, implies, num, subterms
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.growth import FACTOR, beyond
from regretproof.prover.search.algebra import literal
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.growth.abstraction import (
    NumberProblem,
    bearing_on,
    is_about_numbers,
    is_opaque,
    outer_terms,
)
from regretproof.prover.wide.growth.logarithms import depth_of_logarithms
from regretproof.prover.wide.growth.sizes import Size, generous, product, shrunk
from regretproof.prover.wide.growth.sums import bounds_on_sum
from regretproof.prover.wide.knowledge import Knowledge

_MAX_FIXED_TERMS = 6
_SUM_ROUNDS, _SIGN_ROUNDS = 5, 2
_TRIAL_CONSTANTS = (4, 1, 64)  # for the search, which is not told how the constant comes about
_TRIAL_THRESHOLD = num(16)
_TRIAL_SHARE, _SHRINKING_SHARE = 0.25, 0.3  # of the time left
_MADE_OF_FACTORS = ("*", "/", "+", "sqrt")


@dataclass(frozen=True)
class Wanted:
    """A formula that is to hold far enough out."""

    formula: Callable[[Term], Term]  # from the constant
    has_constant: bool = False
    outgrown: tuple[Term, Term] | None = None  # if it says that the first of these is nothing beside the second


@dataclass(frozen=True)
class Established:
    theorem: Theorem  # that the formula holds beyond the threshold
    constant: Term = ONE
    threshold: Term | None = None


def as_it_stands(formula: Term) -> Wanted:
    return Wanted(lambda _: formula)


@contextmanager
def within_share(session: Session, share: float) -> Iterator[None]:
    """Give up on the block once it has used this share of the time left."""
    deadline, now = session.deadline, clock.now()
    session.deadline = min(deadline, now + share * (deadline - now))
    try:
        with suppress(*GAVE_UP):
            yield
    finally:
        session.deadline = deadline


def largest(thresholds: Sequence[Term | None]) -> Term:
    given = list(dict.fromkeys(filter(None, thresholds)))
    numbers = [each for each in given if literal(each) is not None]
    kept = [each for each in given if each not in numbers] + sorted(numbers, key=lambda each: normal(each).value)[-1:]
    return app("max", *kept) if len(kept) > 1 else next(iter(kept), ONE)


class EventualProver:
    """The constant and the threshold depend on the fixed names. `with_factor`, the threshold also does on FACTOR."""

    def __init__(
        self, knowledge: Knowledge, variable: Term | None, fixed: frozenset[str], with_factor: bool, tidy: bool = True
    ) -> None:
        self.knowledge, self.variable, self.fixed, self.with_factor = knowledge, variable, fixed, with_factor
        self._tidy = tidy  # whether the constants will be shown to anyone
        self._session = knowledge.search.session
        self._about: dict[Term, list[Theorem]] = {}

    def establish(self, wanted: Wanted, effort: int) -> Established | None:
        """With no effort, by logarithms alone."""
        if not wanted.has_constant and (theorem := self.knowledge.core(self._guarded(wanted.formula(ONE), None), 0)):
            return Established(theorem)
        if not effort:
            return self._by_logarithms(wanted)
        return self._by_a_gauge(wanted, effort) if wanted.outgrown else self._by_search(wanted, effort)

    def everywhere(self, formula: Term, effort: int) -> Theorem | None:
        anywhere = EventualProver(self.knowledge, None, self.fixed, self.with_factor)
        found = anywhere.establish(as_it_stands(formula), 0) or anywhere.establish(as_it_stands(formula), effort)
        return found.theorem if found else None

    def _guarded(self, formula: Term, threshold: Term | None) -> Term:
        variable = None if threshold is None else self.variable
        return implies(beyond(variable, threshold or ONE, self.with_factor), formula)

    def _search(self, goal: Term, effort: int, knowledge: Knowledge | None = None) -> Theorem | None:
        knowledge = knowledge or self.knowledge
        is_wide = goal.wide or any(each.wide and each.free & goal.free for each in knowledge.formulas)
        with within_share(self._session, _TRIAL_SHARE):
            return knowledge.prove(goal, effort) if is_wide else knowledge.core(goal, effort)
        return None

    def _facts_about(self, term: Term) -> list[Theorem]:
        """What the logarithms are told of an opaque term: the order of a sum, or else a sign."""
        if term not in self._about:
            found: list[Theorem] = []
            if term.op == "sum" and not term.wide and not self._session.shallow:
                prove = partial(self._search, effort=_SUM_ROUNDS, knowledge=replace(self.knowledge, theorems=()))
                parts = [term] if term.body.free <= {term.index.name} else outer_terms(normal(term))
                found += [bound for part in parts if part.op == "sum" for bound in bounds_on_sum(part, prove)]
            if not found and term.args:
                found += filter(None, [self._search(app(">=", term, 0), _SIGN_ROUNDS)])
            self._about[term] = found
        return self._about[term]

    def _known_about(self, goal: Term, more: Sequence[Theorem] = ()) -> dict[Term, Theorem]:
        known = bearing_on(goal, [*more, *self.knowledge.theorems])
        opaque = dict.fromkeys(each for each in outer_terms(goal, *known) if is_opaque(each) and each.sort is NUMBER)
        return known | bearing_on(goal, [fact for term in opaque for fact in self._facts_about(term)])

    def _fixed_factors(self, formulas: Sequence[Term]) -> list[Term]:
        """Terms in the fixed names, each at least 1, of which a constant may be a product."""
        parts = [each for each in outer_terms(*formulas) if each.sort is NUMBER and not each.wide]
        bases = [each.args[0] for each in parts if each.op == "^" and not each.args[1].free <= self.fixed]
        parts += [rate for base in bases for rate in (app("log", base), -app("log", base))]
        parts = [each for each in parts if each.free and each.free <= self.fixed and each.op not in _MADE_OF_FACTORS]
        parts = [each for each in parts if each.op != "^" or literal(each.args[1]) is None]
        factors = []
        for term in sorted(dict.fromkeys(parts), key=lambda each: each.size)[:_MAX_FIXED_TERMS]:
            problem = NumberProblem(bearing_on(term, self.knowledge.theorems))
            if problem.prove(app(">=", term, 1)):
                factors.append(term)
                continue
            is_small = problem.prove(app("<=", term, 1))
            if not is_small:
                factors.append(app("max", 1, term))
            if problem.prove(app(">", term, 0)):
                factors.append(ONE / term if is_small else app("max", 1, ONE / term))
        return factors

    def _by_logarithms(self, wanted: Wanted, more: Sequence[Theorem] = ()) -> Established | None:
        bare = self._guarded(wanted.formula(ONE), ONE)
        if not is_about_numbers(bare):
            return None
        known = self._known_about(bare, more)
        if self._session.shallow and any(term.op in ("factorial", "binom") for term in subterms(bare, *known)):
            return None  # Stirling's formula is no plain arithmetic
        problem = NumberProblem(known)
        has_choice = wanted.has_constant or self.variable is not None
        factors = self._fixed_factors([bare, *known]) if has_choice else []

        def attempt(constant: Size, start: Size, depth: int) -> Established | None:
            self._session.tick()
            threshold = _tower(product(start), depth) if start else None
            theorem = problem.prove(self._guarded(wanted.formula(product(constant)), threshold))
            return Established(theorem, product(constant), threshold) if theorem else None

        constant = generous(factors) if wanted.has_constant else {}
        start = {} if self.variable is None else generous([*factors, FACTOR] if self.with_factor else factors)
        for depth in range(1 + (depth_of_logarithms(bare, *known) if start else 0)):
            if found := attempt(constant, start, depth):
                return self._smallest(found, constant, start, partial(attempt, depth=depth)) if self._tidy else found
        return None

    def _smallest(
        self, found: Established, constant: Size, start: Size, attempt: Callable[[Size, Size], Established | None]
    ) -> Established:
        best = [found]

        def serves(constant: Size, start: Size) -> bool:
            best.extend(filter(None, [better := attempt(constant, start)]))
            return better is not None

        with within_share(self._session, _SHRINKING_SHARE):
            constant = shrunk(constant, lambda smaller: serves(smaller, start))
            if not start or not serves(constant, {}):
                shrunk(start, partial(serves, constant))
        return best[-1]

    def _by_search(self, wanted: Wanted, effort: int) -> Established | None:
        threshold = None if self.variable is None else _TRIAL_THRESHOLD
        for constant in self._trial_constants(wanted):
            if theorem := self._search(self._guarded(wanted.formula(constant), threshold), effort):
                return Established(theorem, constant, threshold)
        return None

    def _trial_constants(self, wanted: Wanted) -> Iterator[Term]:
        if not wanted.has_constant:
            yield ONE
            return
        formulas = [wanted.formula(ONE), *self.knowledge.formulas]
        numbers = [int(abs(term.value)) for term in subterms(*formulas) if term.op == "num"]
        factors = product(dict.fromkeys(self._fixed_factors([*subterms(*formulas)]), 1))
        for number in dict.fromkeys([*_TRIAL_CONSTANTS[:-1], _TRIAL_CONSTANTS[-1] * max(numbers)]):
            yield num(number)
            if factors is not ONE:
                yield factors if number == 1 else num(number) * factors

    def _by_a_gauge(self, wanted: Wanted, effort: int) -> Established | None:
        """The search shows that one side is ahead by a factor that grows, and the logarithms do the rest."""
        if self.variable is None or wanted.outgrown is None:
            return None
        small, large = wanted.outgrown
        plain = EventualProver(self.knowledge, self.variable, self.fixed, with_factor=False)
        for gauge in (app("sqrt", self.variable), app("log", self.variable)):
            ahead = Wanted(partial(_at_most, small, large / gauge), has_constant=True)
            if found := plain._by_search(ahead, effort):
                signs = [plain._by_search(as_it_stands(app(sign, large, 0)), effort) for sign in (">", ">=")]
                return self._by_logarithms(wanted, [each.theorem for each in (found, *signs) if each])
        return None


def _at_most(small: Term, large: Term, constant: Term) -> Term:
    return app("<=", small, constant * large)


def _tower(term: Term, height: int) -> Term:
    return _tower(app("exp", term), height - 1) if height else term
