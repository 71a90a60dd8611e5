"""Working out a constant that is written with expectations: one at a time, each gives way to what is known of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from regretproof.logic.normal import expand, factor_term, normal
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    ZERO,
    Term,
    app,
    ascending,
    conjunction,
    num,
    substitute,
    subterms,
)
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.search.algebra import atoms, body_at, cofactor, linear_in
from regretproof.prover.search.algebra import replace as with_atom_replaced
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.clauses import clauses, comparisons, instance
from regretproof.prover.wide.theories.chance.events import denial, excess
from regretproof.prover.wide.theories.chance.independence import factorised, has_independence, sequence
from regretproof.prover.wide.theories.chance.ranges import Extent, extent, random_index, stated_extent, two_values
from regretproof.prover.wide.theories.chance.shadows import for_reading, indicator, sign_of, spread, summands, tidy
from regretproof.prover.wide.theories.chance.steps import (
    MEANS_OF_EQUALS,
    MONOTONE,
    ROUTINE,
    Rule,
    averages_in,
    constant_facts,
    facts_about,
    pointwise,
    surely,
    through_means,
)

ABOVE, EXACTLY, BELOW = 1, 0, -1
_RELATION = {ABOVE: "<=", EXACTLY: "=", BELOW: ">="}
_MOST_REPLACEMENTS = 12
_MEAN_IN_RANGE = Rule("a <= E(Z) <= b", ["a <= Z <= b"])
_T = "for t in m..n"
TERM_BY_TERM = {
    **{
        ("sum", side): Rule(f"sum(a[t] {_T}) {relation} sum(b[t] {_T})", [f"a[t] {relation} b[t] {_T}"])
        for side, relation in _RELATION.items()
    },
    ("prod", EXACTLY): Rule(f"prod(a[t] {_T}) = prod(b[t] {_T})", [f"a[t] = b[t] {_T}"]),
    ("prod", ABOVE): Rule(f"prod(a[t] {_T}) <= prod(b[t] {_T})", [f"a[t] <= b[t] {_T}", f"a[t] >= 0 {_T}"]),
    ("prod", BELOW): Rule(f"prod(a[t] {_T}) >= prod(b[t] {_T})", [f"a[t] >= b[t] {_T}", f"b[t] >= 0 {_T}"]),
}
_MEAN_OF_A_FAIR_COIN = Rule(
    "E(Z) = (a + b)/2",
    ["Z in {a, b}", "Pr(Z = a) = Pr(Z = b)"],
    [
        "2*Z = a + b + (b - a)*((1 if Z = b else 0) - (1 if Z = a else 0))",
        "2*E(Z) = a + b + (b - a)*(Pr(Z = b) - Pr(Z = a))",
    ],
)
_EQUAL_MULTIPLES = Rule("c*x = c*y", ["x = y"])
POWER = Rule("prod(x for t in 1..n) = x^n", ["n >= 0"])
_SECOND_MOMENT = Rule("E(Z^2) <= (a + b)*E(Z) - a*b", ["a <= Z <= b"], ["Z^2 <= (a + b)*Z - a*b"])
_SQUARE_OF_TWO_VALUES = Rule("E(Z^2) = (a + b)*E(Z) - a*b", ["Z in {a, b}"], ["Z^2 = (a + b)*Z - a*b"])
_MEAN_OF_TWO_VALUES = Rule("E(Z) = a + (b - a)*Pr(Z = b)", ["Z in {a, b}"], ["Z = a + (b - a)*(1 if Z = b else 0)"])


def value_in(theorem: Theorem) -> Term:
    return theorem.claim.args[1]


@dataclass(frozen=True)
class Estimator:
    knowledge: Knowledge
    kept: Collection[str] = ()  # the names in which the answer may be written

    def bound(self, term: Term, side: int) -> Theorem | None:
        """`term <= simpler`, or the like for another side. None if nothing is known of its parts."""
        steps = list(self._steps(term, side))
        if len(steps) <= 1:
            return steps[0] if steps else None
        return through_means(self.knowledge, app(_RELATION[side], term, value_in(steps[-1])), steps, 0)

    def _steps(self, term: Term, side: int) -> Iterator[Theorem]:
        failed = set[tuple[Term, int]]()
        for _ in range(_MOST_REPLACEMENTS):
            if (step := self._step(term, side, failed)) is None:
                return
            yield step
            term = value_in(step)

    def _step(self, term: Term, side: int, failed: set[tuple[Term, int]]) -> Theorem | None:
        shadows = for_reading()
        shadow = normal(shadows.of(spread(term)))
        factors = {factor for monomial in expand(shadow) for factor in monomial}
        squares = [factor_term(atom, 2) for atom, power in factors if power == 2 and atom.op == "at"]
        units = {shadows.restored(each): each for each in [*atoms(shadow), *squares]}
        for part in sorted(units, key=lambda each: (-each.size, each.key)):
            if part.op not in ("E", "sum", "prod", "^"):
                continue
            line = linear_in(shadow, units[part]) if part.op != "^" else _line_in_a_square(shadow, units[part])
            wanted = side * self._sign(shadows.restored(line[0])) if line and side else EXACTLY
            for attempt in dict.fromkeys([wanted, EXACTLY]):  # the sign was a guess
                if (part, attempt) in failed or (known := self._of_a_part(part, attempt)) is None:
                    failed |= {(part, attempt), (part, EXACTLY)}
                    break
                value = shadows.of(spread(value_in(known)))
                changed = line[0] * value + line[1] if line else with_atom_replaced(shadow, units[part], value)
                goal = app(_RELATION[side], term, tidy(shadows.restored(changed)))
                if step := self._scaled(goal, known, shadows.restored(line[0]) if line else None):
                    return step
                failed.add((part, attempt))
        return None

    def _scaled(self, goal: Term, known: Theorem, factor: Term | None) -> Theorem | None:
        """The goal is the known relation times a factor, so that linear arithmetic should do."""
        if factor is not None and known.claim.op == "=":
            x, y = known.claim.args
            multiple = _EQUAL_MULTIPLES.apply(self.knowledge, known, c=factor, x=x, y=y)
            if multiple and (proof := through_means(self.knowledge, goal, [multiple], 0)):
                return proof
        return through_means(self.knowledge, goal, [known, *constant_facts(self.knowledge)])

    def _sign(self, term: Term) -> int:
        if sign := sign_of(term):
            return sign
        return next((side for side in (1, -1) if pointwise(self.knowledge, app(">=", num(side) * term, 0), 2)), 0)

    def _of_a_part(self, part: Term, side: int) -> Theorem | None:
        if part.op == "^":
            return self._of_a_square(part, side)
        if part.op == "sum" and part.body is ONE:
            return pointwise(self.knowledge, app("=", part, part.last - part.first + 1))
        if part.op == "prod" and part.first is ONE and part.index.name not in part.body.free:
            return POWER.apply(self.knowledge, x=part.body, n=part.last)
        if part.op != "E" and not averages_in(part) and part.free <= set(self.kept):
            return None
        if stated := self._stated(part, side):
            return stated
        if part.op == "E":
            return self._of_a_mean(part.args[0], side)
        return self._term_by_term(part, side) or self._in_the_other_order(part, side)

    def _in_the_other_order(self, part: Term, side: int) -> Theorem | None:
        """What is known of a vector is known of the sum over its coordinates, which may be the outer one."""
        inner = part.body
        if (part.op, inner.op) != ("sum", "sum") or part.index.name in inner.first.free | inner.last.free:
            return None
        if (found := self._term_by_term(app("sum", *inner.range, part.with_body(inner.body)), side)) is None:
            return None
        return through_means(self.knowledge, app(_RELATION[side], part, value_in(found)), [found])

    def _stated(self, part: Term, side: int) -> Theorem | None:
        for found, value, source in comparisons(self.knowledge, part):
            if found in (EXACTLY, side) and _difficulty(value) < _difficulty(part):
                facts = [source, *constant_facts(self.knowledge)]
                if proof := through_means(self.knowledge, app(_RELATION[found], part, value), facts):
                    return proof
        return None

    def _term_by_term(self, part: Term, side: int) -> Theorem | None:
        def of_a_term(inside: Knowledge, body: Term) -> Theorem | None:
            return replace(self, knowledge=inside).bound(body, side)

        if (terms := self.knowledge.for_each([part.range], part.body, of_a_term)) is None:
            return None
        whole = app(part.op, *terms.claim.range, terms.claim.body.args[1])
        rule = TERM_BY_TERM[part.op, side]
        return rule.apply(self.knowledge, terms, a=sequence(part), b=sequence(whole), m=part.first, n=part.last)

    def _of_a_square(self, square: Term, side: int) -> Theorem | None:
        """Of an entry of a constant sequence that the answer is not to mention."""
        base = square.args[0]
        if base.op != "at" or base.name in self.kept or (found := stated_extent(self.knowledge, base)) is None:
            return None
        side = EXACTLY if two_values(self.knowledge, base) and tidy(found.low + found.high) is ZERO else side
        return surely(self.knowledge, app(_RELATION[side], square, found.size**2)) if side != BELOW else None

    def _of_the_complement(self, value: Term, side: int) -> Theorem | None:
        other = indicator(denial(value.args[0]))
        if value is not indicator(value.args[0]) or (known := self._stated(tidy(app("E", other)), -side)) is None:
            return None
        same = MEANS_OF_EQUALS.apply(self.knowledge, A=value, B=ONE - other)
        goal = app(_RELATION[side if known.claim.op != "=" else EXACTLY], app("E", value), ONE - value_in(known))
        return same and through_means(self.knowledge, goal, [same, known], 1)

    def _of_a_mean(self, value: Term, side: int) -> Theorem | None:
        knowledge = self.knowledge
        if value.op == "if" and (complement := self._of_the_complement(value, side)):
            return complement
        if (value.op, side) in (("bigmax", BELOW), ("bigmin", ABOVE)) and not value.first.random:
            a, b = [body_at(value, value.first), value][::-side]
            order = MONOTONE.apply(knowledge, A=a, B=b)
            goal = app(_RELATION[side], app("E", value), app("E", body_at(value, value.first)))
            return order and through_means(knowledge, goal, [order], 0)
        if equation := factorised(knowledge, summands(value)[0].factors):
            return equation
        if line := _through_two_values(knowledge, value) or _by_indicators(knowledge, value):
            same = MEANS_OF_EQUALS.apply(knowledge.knowing(_congruences(value, line)), A=value, B=line)
            return same and through_means(knowledge, app("=", app("E", value), spread(app("E", line))), [same])
        if value.op == "^" and value.args[1] is num(2):
            base = value.args[0]
            if values := two_values(knowledge, base):
                return _SQUARE_OF_TWO_VALUES.apply(knowledge, Z=base, a=values[0], b=values[1])
            found = extent(knowledge, base) if side == ABOVE else None
            return found and _SECOND_MOMENT.apply(knowledge, Z=base, a=found.low, b=found.high)
        return self._of_two_values(value) if value.op != "if" else None

    def _of_two_values(self, value: Term) -> Theorem | None:
        knowledge, values = self.knowledge, two_values(self.knowledge, value)
        for a, b in (values, values[::-1]) if values else ():
            chance = tidy(app("E", indicator(app("=", value, b))))
            if known := self._stated(chance, EXACTLY):
                rule = _MEAN_OF_TWO_VALUES.apply(knowledge, Z=value, a=a, b=b)
                goal = app("=", app("E", value), a + (b - a) * value_in(known))
                return rule and through_means(knowledge, goal, [rule, known])
            other = tidy(app("Pr", app("=", value, a)))
            for found, same, source in comparisons(knowledge, chance):
                if found == EXACTLY and tidy(same) is other:
                    fair = app("=", *[app("Pr", app("=", value, end)) for end in (a, b)])
                    equal = through_means(knowledge, fair, [source, *constant_facts(knowledge)])
                    return _MEAN_OF_A_FAIR_COIN.apply(knowledge, equal, Z=value, a=a, b=b)
        return None


def _through_two_values(knowledge: Knowledge, value: Term) -> Term | None:
    """A function of one entry that is one of two numbers, as the line through its two values."""
    entries = [part for part in subterms(value) if part.drawn]
    if len(entries) != 1 or entries[0] is value or not entries[0].free <= value.free or averages_in(value):
        return None
    ends = two_values(knowledge, entries[0])
    if ends is None or tidy(ends[1] - ends[0]).op != "num":
        return None
    low, high = [swapped(value, {entries[0]: end}) for end in ends]
    return low + (high - low) / (ends[1] - ends[0]) * (entries[0] - ends[0])


def _congruences(*terms: Term) -> Iterator[Theorem]:
    """That a function has one value at equal points, such as a random one and whichever constant it is."""
    calls = [part for part in subterms(*terms) if part.op == "call" and part.free <= terms[0].free]
    for one, other in combinations(calls, 2):
        if one.args[0] is other.args[0] and len(one.args) == len(other.args):
            yield law("congruence", one, other)


def _by_indicators(knowledge: Knowledge, value: Term) -> Term | None:
    """With a random end or index written as a sum over its values, so that the product rule may apply."""
    choice = random_index(knowledge, value) if has_independence(knowledge) else None
    if (choice := choice or _with_stated_chances(knowledge, value)) is None:
        return None
    chosen, (low, high), index = *choice, knowledge.new_variable("m", integer=True)
    if value.op == "sum" and value.last is chosen and chosen not in subterms(value.body):
        return app("sum", index, value.first, high, indicator(app("<=", index, chosen)) * body_at(value, index))
    return app("sum", index, low, high, indicator(app("=", chosen, index)) * swapped(value, {chosen: index}))


def _with_stated_chances(knowledge: Knowledge, value: Term) -> tuple[Term, Extent] | None:
    """The term's one random entry, if it is an integer whose every value has a stated chance."""
    entries = [part for part in subterms(value) if part.drawn]
    if len(entries) != 1 or not entries[0].integer or value.op == "if":
        return None
    tables = [each.body.args[0] for each in clauses(knowledge, "=") if each.binders and each.body.args[0].op == "Pr"]
    is_stated = any(each.args[0].op == "=" and each.args[0].args[0].name == entries[0].name for each in tables)
    found = stated_extent(knowledge, entries[0]) if is_stated else None
    return found and (entries[0], found)


def _line_in_a_square(shadow: Term, square: Term) -> tuple[Term, Term]:
    slope = cofactor(shadow, next(iter(expand(square))))
    return slope, normal(shadow - slope * square)


def _difficulty(term: Term) -> tuple[int, int]:
    """The size of its largest mean, and then how many sums it has."""
    sums = [part for part in subterms(term) if part.op == "sum"]
    return max([each.size for each in averages_in(term)], default=0), len(sums)


def implied_ranges(knowledge: Knowledge) -> Iterator[Theorem | None]:
    """Where a constant lies, if it equals a mean or bounds a size. Givens seldom say so."""
    for clause in clauses(knowledge, "=", *INEQUALITIES):
        if any(binder.op != "forall" for binder in clause.binders):
            continue
        firsts = {binder.index.name: binder.first for binder in clause.binders}
        relation = substitute(clause.body, firsts)
        subject, name = sorted(relation.args, key=lambda side: side.op == "var")
        if name.op != "var" or name.random or not subject.wide or stated_extent(knowledge, name):
            continue
        is_above, is_below = [relation.op == "=" or name is side for side in ascending(relation)[::-1]]
        value = subject.args[0] if subject.op == "E" else indicator(subject.args[0]) if subject.op == "Pr" else subject
        is_a_size = value.op in ("abs", "norm", "Var") or (value.op == "^" and value.args[1] is num(2))
        if value is not subject and value.sort is ZERO.sort and (found := extent(knowledge, value)):
            reasons = [_MEAN_IN_RANGE.apply(knowledge, Z=value, a=found.low, b=found.high)]
            ends = [(is_above, found.low, name), (is_below, name, found.high)]
            goal = conjunction(app("<=", small, large) for holds, small, large in ends if holds)
        elif not is_above or any(
            each.side == BELOW and each.value.op == "num" for each in comparisons(knowledge, name)
        ):
            continue
        elif is_a_size:
            reasons, goal = [], app(">=", name, 0)
        elif not subject.random and _adds_up_positive_entries(knowledge, subject):
            reasons, goal = [each for each in facts_about(knowledge, subject) if each.claim.random], app(">=", name, 0)
        else:
            continue
        yield through_means(knowledge, goal, [instance(knowledge, clause, firsts), *reasons])


def _adds_up_positive_entries(knowledge: Knowledge, term: Term) -> bool:
    if term.op in ("sum", "E"):
        return _adds_up_positive_entries(knowledge, term.args[-1])
    found = stated_extent(knowledge, term) if term.drawn else None
    return bool(found and found.is_positive)


def worked_out(knowledge: Knowledge, goal: Term, must_change: bool = True) -> Theorem | None:
    """A relation between constants, from what is known of the means in it."""
    if goal.op not in (*INEQUALITIES, "="):
        return None
    side = EXACTLY if goal.op == "=" else BELOW
    gap = goal.args[0] - goal.args[1] if goal.op == "=" else excess(goal)
    estimate = Estimator(knowledge).bound(gap, side)
    if estimate is None and must_change:
        return None
    left = value_in(estimate) if estimate else gap
    rest = app(goal.op if goal.op == "=" else goal.op.replace("<", ">"), left, 0)
    knowledge = knowledge.knowing(implied_ranges(knowledge))
    facts = constant_facts(knowledge) if not averages_in(tidy(left)) else facts_about(knowledge, left)
    proof = through_means(knowledge, rest, [*facts, *_congruences(left)], ROUTINE + 1)
    return proof and through_means(knowledge, goal, [estimate, proof], 0)
