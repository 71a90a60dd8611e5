"""What a term with random names is on one finite space: a term with none. This file is trusted.

Each term and formula is translated exactly, whatever the layout, or `NotExpressibleError` is raised.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, conjunction, fresh, num, var
from regretproof.logic.wide_operators import EXPECTATIONS, FUNCTION, ROW, VECTOR, WIDE_OPERATORS
from regretproof.prover.instances.building import WRITTEN_OUT, folded
from regretproof.prover.instances.spaces.copies import Copies
from regretproof.prover.instances.spaces.folding import combined, constant, either, every, instances
from regretproof.prover.instances.spaces.space import FiniteSpace, Layout, Partition, cells, partition

_OVER_NOTHING = {"forall": TRUE, "sum": ZERO, "prod": ONE}
_MAX_COMPARED = 64  # pairs of cells, where independence is left for the values to show
# What an object is at each outcome: terms that can be compared, and labels that say no more than "the same".
_Observation = list[tuple[Hashable, ...]]


class NotExpressibleError(Exception):
    """On this space the formula would speak of infinitely many entries, or of too many cells."""


@lru_cache(maxsize=20_000)
def mentions_chance(term: Term) -> bool:
    if not term.wide:
        return False
    is_average = term.op in WIDE_OPERATORS and WIDE_OPERATORS[term.op].averages
    return term.drawn or is_average or any(map(mentions_chance, term.args))


def members(value: Term) -> list[Term] | None:
    """Those of a family whose range is known, or else the value alone."""
    if value.op != "family":
        return [value]
    domain = value.domain
    found = instances(value.index, *domain.args, value.body) if domain.op == "span" else None
    if domain.op == "filter" and domain.domain.op == "span":
        span = domain.domain.args
        found, kept = instances(value.index, *span, value.body), instances(domain.index, *span, domain.body)
        if found is None or kept is None or any(each.free or each.wide for each in kept):
            return None
        if not all(normal(each).op in ("true", "false") for each in kept):
            return None
        found = [each for each, condition in zip(found, kept, strict=True) if normal(condition) is TRUE]
    inner = [members(each) for each in found or []]
    return None if found is None or None in inner else [each for part in inner for each in part or []]


class SpaceTranslation:
    def __init__(self, space: FiniteSpace, layout: Layout) -> None:
        self.space, self.copies = space, Copies(space, layout)
        self._settled = cache(space.settled)
        self._memo: dict[tuple[Term, int], Term] = {}
        self._means: dict[tuple[Term, tuple[int, ...]], Term] = {}

    def surely(self, formula: Term) -> Term:
        """Every outcome has a positive chance, so this is the formula at each."""
        return every([self.at(formula, outcome) for outcome in (self.space.outcomes if formula.random else [0])])

    def at(self, term: Term, outcome: int) -> Term:
        key = term, outcome if term.random else 0
        if key not in self._memo:
            self._memo[key] = self._translated(*key)
        return self._memo[key]

    def clause_at(self, definition: Term, outcome: int) -> Term:
        """A definition keeps its quantifiers and its equation."""
        if definition.op in ("forall", "all"):
            index, *domain, body = definition.args
            return app(
                definition.op, index, *[self.at(each, outcome) for each in domain], self.clause_at(body, outcome)
            )
        return definition.with_args([self.at(side, outcome) for side in definition.args])

    def _translated(self, term: Term, outcome: int) -> Term:
        if term.op in WIDE_OPERATORS and WIDE_OPERATORS[term.op].averages:
            return self._average(term, outcome)
        if term.op == "exists" and term.args[0].op in EXPECTATIONS:
            return TRUE
        if term.op in WRITTEN_OUT and mentions_chance(term.body):
            first, last = [self.at(end, outcome) for end in term.ends]
            parts = instances(term.index, first, last, term.body)
            if parts is not None and not parts and term.sort is not VECTOR and term.op in _OVER_NOTHING:
                return _OVER_NOTHING[term.op]
            if parts:
                return combined(term.op, [self.at(part, outcome) for part in parts])
        rebuilt = term.with_args([self.at(arg, outcome) for arg in term.args])
        return self.copies.at(rebuilt, outcome) if term.drawn else folded(rebuilt)

    def _average(self, term: Term, outcome: int) -> Term:
        match term.op, term.args:
            case "random" | "finite-space", _:
                return TRUE
            case "surely", (formula,):
                return self.surely(formula)
            case "E" | "Pr" | "Var", _:
                return self._moment(term, tuple(self.space.outcomes))
            case "E-given" | "Pr-given" | "Var-given", (_, rounds):
                return self._by_round(rounds, lambda parts: self._moment(term, tuple(cells(parts)[parts[outcome]])))
            case "draw", (action, chances, rounds):
                return self._draw(action, chances, rounds)
            case _ if len(self.space.outcomes) == 1:
                return TRUE
            case "known", (value, rounds):
                return self._by_round(rounds, lambda parts: _is_constant_on(self._observed(value), parts))
            case "fresh", (value, rounds):
                seen = self._observed(value)
                is_new = self._by_round(rounds - 1, lambda parts: self._independent(seen, [(each,) for each in parts]))
                return every([self.at(app("known", value, rounds), 0), is_new])
        return self._mutually_independent(term.args)

    def _by_round(self, rounds: Term, given: Callable[[Partition], Term]) -> Term:
        """What `given` makes of the cells after so many rounds, which may not be a number."""
        rounds = self.at(rounds, 0)
        if (count := constant(rounds)) is not None:
            return given(self._settled(count))
        result = given(self._settled(0))
        for each in self.space.rounds:
            result = either(app(">=", rounds, each), given(self._settled(each)), result)
        return result

    def _moment(self, average: Term, cell: tuple[int, ...]) -> Term:
        if (average, cell) not in self._means:
            values = [self.at(average.args[0], outcome) for outcome in cell]
            if average.op.startswith("Pr"):
                values = [folded(app("if", event, 1, 0)) for event in values]
            mean = self._mean(values, cell)
            if average.op.startswith("Var"):
                mean = self._mean([folded(value - mean) ** 2 for value in values], cell) if len({*values}) > 1 else ZERO
            self._means[average, cell] = mean
        return self._means[average, cell]

    def _mean(self, values: Sequence[Term], cell: Sequence[int]) -> Term:
        alike: dict[Term, list[int]] = {}
        for value, outcome in zip(values, cell, strict=True):
            alike.setdefault(value, []).append(outcome)
        if len(alike) == 1:
            return values[0]
        chances = self.space.chances_given(cell, alike.values())
        summands = [folded(chance * value) for chance, value in zip(chances, alike, strict=True)]
        return combined("sum", [each for each in summands if each is not ZERO] or [ZERO])

    def _draw(self, action: Term, chances: Term, rounds: Term) -> Term:
        arm = var(fresh("i", action.free | chances.free | rounds.free), integer=True)
        if chances.op == "vec":
            chance = Term("at", (*chances.indices, arm), chances.name, drawn=chances.drawn)
        else:
            chance = app("entry", chances, arm)
        arms = chances.dimension or ZERO
        law = app("forall", arm, 1, arms, app("=", chance, app("Pr-given", app("=", action, arm), rounds - 1)))
        # The law then puts the chances in the simplex, and settles them a round earlier.
        return self.surely(
            conjunction([app("<=", 1, action), app("<=", action, arms), app("known", action, rounds), law])
        )

    # Independence

    def _observed(self, value: Term) -> _Observation:
        parts = members(value)
        if parts is None:
            raise NotExpressibleError(f"{value} has no definite members")
        return [tuple(self._seen(part, outcome) for part in parts) for outcome in self.space.outcomes]

    def _seen(self, value: Term, outcome: int) -> Hashable:
        if not value.random:
            return ONE
        if value.op in ("row", "fn") and value.drawn:
            return self.copies.row_at(value.with_args([self.at(index, outcome) for index in value.args]), outcome)
        if value.sort in ROW | FUNCTION:
            raise NotExpressibleError(f"{value} cannot be compared")
        return self.at(value, outcome)

    def _mutually_independent(self, arguments: Sequence[Term]) -> Term:
        """Each member is independent of those before it, taken together."""
        before: _Observation = [() for _ in self.space.outcomes]
        conditions = []
        for argument in arguments:
            if (parts := members(argument)) is None:
                raise NotExpressibleError(f"{argument} has no definite members")
            for seen in map(self._observed, parts):
                conditions.append(self._independent(before, seen))
                before = [earlier + own for earlier, own in zip(before, seen, strict=True)]
        return every(conditions)

    def _independent(self, one: _Observation, other: _Observation) -> Term:
        """Each is constant on the cells on which it is written alike. If those are independent, so are the two."""
        rows, columns, weight = cells(partition(one)), cells(partition(other)), self.space.weight
        joint = cells(partition(zip(one, other, strict=True)))
        if len(joint) == len(rows) * len(columns):
            left, right = (
                {seen[first]: weight(cell) for first, cell in parts.items()}
                for seen, parts in ((one, rows), (other, columns))
            )
            if all(normal(weight(cell) - left[one[w]] * right[other[w]]) is ZERO for w, cell in joint.items()):
                return TRUE
        if len(rows) * len(columns) > _MAX_COMPARED:
            raise NotExpressibleError("there are too many cells")

        def chance(*wanted: tuple[_Observation, int]) -> Term:
            events = [every([_same(seen[w], seen[v]) for seen, v in wanted]) for w in self.space.outcomes]
            return self._mean([folded(app("if", event, 1, 0)) for event in events], self.space.outcomes)

        pairs = [((one, row), (other, column)) for row in rows for column in columns]
        return every([folded(app("=", chance(a, b), folded(chance(a) * chance(b)))) for a, b in pairs])


def _is_constant_on(seen: _Observation, parts: Partition) -> Term:
    return every([_same(seen[outcome], seen[first]) for outcome, first in enumerate(parts)])


def _same(one: tuple[Hashable, ...], other: tuple[Hashable, ...]) -> Term:
    equations = []
    for a, b in zip(one, other, strict=True):
        if isinstance(a, int) and isinstance(b, int):  # cells of the rounds so far
            a, b = num(a), num(b)
        if isinstance(a, Term) and isinstance(b, Term):
            equations.append(folded(app("=", *sorted([a, b], key=lambda term: term.key))))
        elif a != b:
            raise NotExpressibleError("infinitely many entries would have to be compared")
    return every(equations)
