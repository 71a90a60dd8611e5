"""The sums of a goal and of its facts, as they were written. The normal form would take their terms apart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, ONE, Term, app, ascending, num, subterms
from regretproof.prover.search.algebra import TOTALS, atoms, body_at, sequences_in
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal
from regretproof.prover.search.engine.instances import related
from regretproof.prover.search.limits import LIMITS


def totals_in(term: Term) -> list[Term]:
    """The sums and products that are inside no other binder."""
    if term.op in BINDERS:
        return [term] if term.op in TOTALS else []
    return list(dict.fromkeys(total for arg in term.args for total in totals_in(arg)))


def series_variables(formula: Term) -> list[Term]:
    """The terms x for which a sum of numbers in the formula has a power of x that rises with the index."""
    sums = [total for total in totals_in(formula) if total.op == "sum" and not sequences_in(total)]
    powers = [(total.index.name, part.args) for total in sums for part in subterms(total.body) if part.op == "^"]
    return list(dict.fromkeys(x for j, (x, power) in powers if j in power.free and x.free and j not in x.free))


def written_factors(term: Term) -> list[Term]:
    match term.op, term.args:
        case "*", (a, b):
            return written_factors(a) + written_factors(b)
        case "/", (a, b):
            return written_factors(a) + [ONE / factor for factor in written_factors(b)]
        case "neg", (a,):
            return [num(-1), *written_factors(a)]
    return [] if term is ONE else [term]


def product_of(factors: list[Term]) -> Term:
    return reduce(Term.__mul__, factors) if factors else ONE


def with_totals_replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    if term.op in BINDERS or not term.args:
        return values.get(term, term)
    return term.with_args([with_totals_replaced(arg, values) for arg in term.args])


@dataclass(frozen=True)
class Summand:
    """The term of a sum, or the factor of a product, with the places where the goal has it."""

    op: str
    body: Term  # at the index of the `SumsInSight`
    places: tuple[tuple[Term, Term], ...] = ()  # a total of the goal, and by how much it multiplies the body


@dataclass(frozen=True)
class SumsInSight:
    """The totals over one range."""

    ctx: Context
    formula: Term  # the goal, or its simple form if names hide its sums
    ends: tuple[Term, Term]

    @property
    def inner(self) -> Context:
        return self.ctx.open(*self.ends)[0]

    @property
    def index(self) -> Term:
        return self.ctx.open(*self.ends)[1]

    def total(self, body: Term) -> Term:
        return app("sum", self.index, *self.ends, body)

    def varies(self, term: Term) -> bool:
        return self.index.name in term.free

    @cached_property
    def _facts(self) -> list[Term]:
        stated = [given for given in self.ctx.statement.hypotheses if not given.free.isdisjoint(self.formula.free)]
        return stated + [known.claim for known in related(self.ctx, normal(self.formula))]

    @cached_property
    def summands(self) -> list[Summand]:
        """Those of the goal, then those of the facts, then the 1 whose sum is the length."""
        found: dict[tuple[str, Term], Summand] = {}
        own = totals_in(self.formula)
        for total in dict.fromkeys([*own, *[total for known in self._facts for total in totals_in(known)]]):
            if tuple(map(normal, total.ends)) != self.ends:
                continue
            body, scale = body_at(total, self.index), ONE
            if total.op == "sum":
                factors = written_factors(body)
                body, scale = (product_of([f for f in factors if self.varies(f) == side]) for side in (True, False))
            old = found.get((total.op, normal(body)), Summand(total.op, body))
            places = (*old.places, (total, scale)) if total in own else old.places
            found[total.op, normal(body)] = Summand(total.op, old.body, places)
        count = found.pop(("sum", ONE), Summand("sum", ONE))
        return [*list(found.values())[: LIMITS.totals_in_sight], count]

    @property
    def sums(self) -> list[Summand]:
        return [summand for summand in self.summands if summand.op == "sum"]

    @cached_property
    def _atoms(self) -> frozenset[Term]:
        formulas = [self.ctx.simple(self.formula), *map(normal, [self.formula, *self._facts])]
        return frozenset(atom for formula in formulas for atom in atoms(formula))

    def has_every_total_of(self, term: Term) -> bool:
        """Whether the term brings in no new sum or product of sequences."""

        def is_familiar(form: Term) -> bool:
            return all(atom in self._atoms for atom in atoms(form) if atom.op in TOTALS and sequences_in(atom))

        return is_familiar(normal(term)) or is_familiar(self.ctx.simple(term))

    def _made_of(self, total: Term) -> frozenset[Term]:
        return frozenset(atom for atom in atoms(self.ctx.simple(total)) if atom.op in TOTALS and sequences_in(atom))

    def has_written(self, total: Term) -> bool:
        """Whether the total is much like one that somebody wrote, or has a value without sequences."""
        parts = self._made_of(total)
        written = (app(summand.op, self.index, *self.ends, summand.body) for summand in self.summands)
        return not parts or any(parts == self._made_of(other) for other in written)

    def survives(self, summand: Summand, *limits: Term) -> bool:
        """Whether the goal has this sum, is at its worst with the sum at one of the limits, and still looks true."""
        low, high = ascending(self.formula)
        room = high - low
        rooms = [with_totals_replaced(room, {total: limit * k for total, k in summand.places}) for limit in limits]
        is_true = all(self.ctx.allows(app(">=", less, 0)) for less in rooms)
        return (
            bool(summand.places) and is_true and self.ctx.allows(app("or", *[app("<=", less, room) for less in rooms]))
        )


def sums_in_sight(goal: Goal) -> Iterator[SumsInSight]:
    """One for each range of the goal's totals."""
    formula = goal.formula if totals_in(goal.formula) else goal.ctx.simple(goal.formula)
    if formula.op in ("<", "<=", ">", ">=", "="):
        for first, last in dict.fromkeys(tuple(map(normal, total.ends)) for total in totals_in(formula)):
            yield SumsInSight(goal.ctx, formula, (first, last))
