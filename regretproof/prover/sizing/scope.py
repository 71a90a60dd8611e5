"""What a reader has in hand at one place of a proof: premises, and sample points at which false leads fail."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from regretproof.logic.normal import Monomial, TooLargeError, expand, normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    RELATIONS,
    TRUE,
    Term,
    app,
    conjuncts,
    quantified,
    quantifiers,
    subterms,
    var,
    within,
)
from regretproof.prover.kernel.smt import contradiction
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.numeric.tables import Array
from regretproof.prover.sizing.arguments import separated
from regretproof.prover.sizing.forms import BOUND, SPELLING, Form, Spelling, entry, free_subterms, laws_with
from regretproof.prover.sizing.record import Record, uses_a_line, using

T = TypeVar("T")
ROUNDING = 1e-7  # relative to the size of the terms
NEGLIGIBLE = 1e-10  # log(1) is seldom exactly 0
LOGIC_EFFORT = 100_000
ENOUGH_POINTS = 40
MAX_OPENED = 3  # indices at once
_DENIALS = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "="}


@dataclass(frozen=True, eq=False)
class Premise:
    """A statement that holds for each index in its ranges and each value of its letters, if its conditions do."""

    body: Term
    record: Record  # what it costs to use
    indices: tuple[Term, ...] = ()
    letters: tuple[Term, ...] = ()  # as in a quoted lemma
    conditions: tuple[Term, ...] = ()  # with the ranges of the indices
    ranges: tuple[tuple[Term, Term], ...] = ()
    source: Term = TRUE


def letters_of(formula: Term, names: frozenset[str]) -> tuple[Term, ...]:
    """Its free variables that are neither among the names nor unknowns of a lowering."""
    loose = {name for name in formula.free - names if not name.startswith(BOUND)}
    return tuple(part for part in subterms(formula) if part.op == "var" and part.name in loose)


@lru_cache(maxsize=2048)
def premises(formula: Term, record: Record, names: frozenset[str] | None = None) -> tuple[Premise, ...]:
    """The parts of a formula. Any name that is not among `names` is a letter."""
    letters = () if names is None else letters_of(formula, names)

    def parts(body: Term, binders: tuple[Term, ...], conditions: tuple[Term, ...]) -> Iterable[Premise]:
        if body.op == "forall":
            yield from parts(body.body, (*binders, body), (*conditions, within(*body.range)))
        elif body.op == "implies":
            yield from parts(body.args[1], binders, (*conditions, *conjuncts(body.args[0])))
        elif body.op == "not" and body.args[0].op in RELATIONS:
            yield from parts(denied(body.args[0]), binders, conditions)
        elif body.op == "and":
            yield from (premise for part in body.args for premise in parts(part, binders, conditions))
        else:
            for part in (body, *_ends(body)):
                indices, ranges = tuple(b.index for b in binders), tuple(b.ends for b in binders)
                yield Premise(part, record, indices, letters, conditions, ranges, formula)

    return tuple(parts(formula, (), ()))


def _ends(formula: Term) -> list[Term]:
    """The range that `y in {-1, 1}` or `abs(x) <= b` gives, and the square of a bound on a norm."""
    if formula.op in ("<=", "<", "=") and formula.args[0].op == "sqrt" and formula.args[0].args[0].op == "sum":
        return [app(formula.op, formula.args[0].args[0], formula.args[1] ** 2)]
    if formula.op == "in" and all(member.op == "num" for member in formula.args[1:]):
        values = [member.value for member in formula.args[1:]]
        return [app(">=", formula.args[0], min(values)), app("<=", formula.args[0], max(values))]
    if formula.op in ("<=", "<") and formula.args[0].op == "abs":
        inside, bound = formula.args[0].args[0], formula.args[1]
        return [app(formula.op, inside, bound), app(formula.op, -bound, inside)]
    return []


def given(formula: Term) -> list[Premise]:
    records = {
        part: using("signs") if is_range(quantifiers(part)[1]) else using("given", part) for part in separated(formula)
    }
    return [premise for part, record in records.items() for premise in premises(part, record)]


def denied(formula: Term) -> Term:
    return app(_DENIALS[formula.op], *formula.args) if formula.op in _DENIALS else app("not", formula)


def has_two_values(formula: Term) -> bool:
    """`X[t] in {0, 1}`, for all the entries that its quantifiers reach."""
    if formula.op != "in" or len(formula.args) != 3:
        return False
    name, low, high = formula.args
    return (
        bool(name.name)
        and all(each.op == "var" for each in name.args)
        and low.op == high.op == "num"
        and low is not high
    )


@lru_cache(maxsize=4096)
def is_range(formula: Term) -> bool:
    """`eta > 0`, `y[t] in {-1, 1}` or, between integers, `t <= n`."""
    if formula.op in ("and", "or", "not"):
        return all(map(is_range, formula.args))
    if formula.wide or formula.op not in (*RELATIONS, "in"):
        return False
    sides = [side.args[0] if side.op == "abs" else side for side in formula.args]
    try:
        products = {factors for side in sides for factors in expand(side) if any(atom.free for atom, _ in factors)}
    except TooLargeError:
        return False
    names = [factors[0][0] for factors in products if len(factors) == 1 and factors[0][1] == 1 and factors[0][0].name]
    return len(names) == len(products) and (len(names) <= 1 or all(name.integer for name in names))


@lru_cache(maxsize=64)
def samples_of(statement: Statement) -> Samples:
    """One line is explained in several ways, and every answer has the goal measured."""
    return Samples.draw(statement, enough=ENOUGH_POINTS)


@lru_cache(maxsize=4096)
def _contradict(formulas: tuple[Term, ...]) -> bool:
    return contradiction(formulas, "linear", LOGIC_EFFORT) is not None


@cache
def _constants() -> Samples:
    return Samples.draw(Statement(TRUE))


def constant(factors: Monomial, coefficient: Fraction) -> float:
    return float(coefficient) * float(np.prod([_constants().values(atom)[0] ** float(k) for atom, k in factors]))


@dataclass(frozen=True)
class Outlook:
    by_laws: bool  # or else terms count as they are spelled
    unfolds: bool = False  # defined names are written out
    is_absurd: bool = False  # the premises contradict each other, and the samples show only signs
    is_narrow: bool = False  # it has few of the premises, since a search among them all ran out of work


class Scope:
    def __init__(self, known: list[Premise], samples: Samples, written: list[Term], outlook: Outlook) -> None:
        """`written` are the formulas in sight, whose own terms suggest which facts and instances to try."""
        self.samples, self.written, self.outlook = samples, written, outlook
        self.by_laws = outlook.by_laws
        self._all = known
        self.indices: tuple[Term, ...] = ()  # those that the search has opened
        equations = [premise.source for premise in known if outlook.unfolds and self._may_define(premise)]
        pairs = [each.body for each in known if has_two_values(each.body) and len(each.conditions) == len(each.indices)]
        self.laws = laws_with(tuple(dict.fromkeys(equations)), tuple(pairs))
        self.algebra: Spelling = self.laws if self.by_laws else SPELLING
        self.premises = [premise for premise in known if premise.source not in self.laws.definitions]
        self._remembered: dict[Hashable, Any] = {}

    @staticmethod
    def _may_define(premise: Premise) -> bool:
        is_charged = any(
            use.kind in ("line", "linearity") or (use.kind == "lemma" and use.subject) for use in premise.record
        )
        return premise.body.op == "=" and quantifiers(premise.source)[1] is premise.body and not is_charged

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._remembered:
            self._remembered[key] = compute()
        found: T = self._remembered[key]
        return found

    @property
    def may_open(self) -> bool:
        return len(self.indices) < MAX_OPENED

    @property
    def may_arise(self) -> bool:
        return len(self.samples) > 0

    def varies(self, atom: Term) -> bool:
        """As it is written, even log(2) is an unknown."""
        return bool(atom.free) or not self.by_laws

    def _inner(self, added: list[Premise], samples: Samples, written: list[Term]) -> Scope:
        # A case such as y = 1 is always put in.
        unfolds = self.outlook.unfolds or (self.by_laws and any(map(self._may_define, added)))
        inner = Scope([*added, *self._all], samples, [*self.written, *written], replace(self.outlook, unfolds=unfolds))
        inner.indices = self.indices
        return inner

    def seeing_only(self, formula: Term) -> Scope:
        """So that no square in the line itself can vouch for the formula."""
        return Scope(self._all, self.samples, [formula], self.outlook)

    def assuming(self, condition: Term) -> Scope:
        def build() -> Scope:
            added = given(condition)
            return self._inner(added, self.samples.where(condition), [])

        return self.remember(("assuming", condition), build)

    def opening(self, first: Term, last: Term) -> tuple[Scope, Term]:
        """With an arbitrary index of the range."""

        def build() -> tuple[Scope, Term]:
            index = var(f"i'{len(self.indices)}", integer=True)
            binders = [part for part in subterms(*self.written) if part.op in BINDERS and part.free <= self.names]
            added = given(within(index, first, last))
            written = [entry(binder, index) for binder in binders]
            inner = self._inner(added, self.samples.extend(index, first, last), written)
            inner.indices = (*self.indices, index)
            return inner, index

        return self.remember(("opening", first, last), build)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*[term.free for term in (*self.written, *self.indices)])

    @cached_property
    def written_terms(self) -> list[Term]:
        return sorted(free_subterms(*self.written), key=lambda term: term.size)

    @cached_property
    def has_cases(self) -> bool:
        lines = [premise for premise in self.premises if uses_a_line(premise.record)]
        return any(not self.assumes(each) for line in lines for each in line.conditions[len(line.indices) :])

    @cached_property
    def has_logarithms(self) -> bool:
        parts = subterms(*self.written, *[premise.body for premise in self._all])
        return any(part.op in ("log", "log2") and part.free for part in parts)

    def follows_from_ranges(self, condition: Term, also: Iterable[Term] = ()) -> bool:
        """Whether logic and linear arithmetic give it from the ranges, and from the cases that are assumed."""
        if normal(condition) is TRUE:
            return True
        ranges = [p.body for p in self._all if p.record == using("signs") and not p.conditions]
        ranges += [within(part, *part.ends) for part in free_subterms(condition) if part.op == "argmax"]
        formulas = tuple(map(normal, [*ranges, *also, app("not", condition)]))
        return _contradict(formulas)

    def memberships(self, near: Term) -> list[Term]:
        """Each `y[t] in {-1, 1}` about a name or an entry of the term."""
        stated = [premise.body for premise in self.premises if premise.body.op == "in" and premise.body.args[0].name]
        parts = free_subterms(near)
        return [app("in", part, *each.args[1:]) for each in stated for part in parts if part.name == each.args[0].name]

    def at_one_outcome(self, claim: Term) -> list[Term]:
        """The relations of which the claim is the mean."""
        laws = [quantifiers(premise.source) for premise in self.premises if premise.record == using("linearity")]
        taken = [(ranges, law.args) for ranges, law in laws if law.op == "implies"]
        return [quantified(ranges, before) for ranges, (before, after) in taken if quantified(ranges, after) is claim]

    def assumes(self, condition: Term) -> bool:
        return any(condition is premise.source and not premise.letters for premise in self._all)

    def product_values(self, factors: Monomial) -> Array:
        def compute() -> Array:
            values = np.ones(len(self.samples))
            for atom, power in factors:
                values = values * self.samples.values(atom) ** float(power)
            return values

        return self.remember(factors, compute)

    def values(self, form: Form) -> tuple[Array, Array]:
        """Its value at each point, and how far rounding may have moved that. NaN where it is not known."""
        numbers = np.array([number.numerator / number.denominator for number in form.values()])
        products = np.array([self.product_values(factors) for factors in form]).reshape(len(form), len(self.samples))
        return numbers.dot(products), (ROUNDING * np.abs(numbers)).dot(np.abs(products)) + NEGLIGIBLE

    def may_hold(self, form: Form) -> bool:
        """False if it is negative at some point that meets the premises."""
        return self.outlook.is_absurd or self.seems_nonnegative(form)

    def seems_nonnegative(self, form: Form) -> bool:
        values, error = self.values(form)
        return not np.count_nonzero(values < -error)

    def seems_positive(self, form: Form) -> bool:
        return bool(form) and self.may_arise and not (self.values(form)[0] <= 0).any()

    def likely_sign(self, form: Form) -> int:
        if not self.may_arise:
            return 0
        values, error = self.values(form)
        return next((sign for sign in (1, -1) if not np.count_nonzero(sign * values < -error)), 0)
