"""Hypotheses turned into a recipe for points that meet them.

The input names are put in order, and each hypothesis is solved, if it can be, for the last name that it mentions.
What cannot be solved is left to chance: every point is checked against all the hypotheses afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Lambda,
    Range,
    Term,
    app,
    at,
    conjunction,
    substitute,
    subterms,
    var,
)
from regretproof.prover.numeric.arrays import Batch
from regretproof.prover.numeric.clauses import DRAFT, Clause, GuardedFormula, definitions_of, offset, parts
from regretproof.prover.numeric.isolate import adjusted, draft, isolated
from regretproof.prover.numeric.rounding import negation

# What it costs to leave a requirement to a name. The name with the least total is given its value last.
_ALONE_ON_A_SIDE, _TO_BE_ISOLATED, _ADJUSTED, _SOLVED = -2, 0.25, 0.5, 1
_UNSOLVED_INEQUALITY, _UNDOING, _MAY_NOT_BE_WHOLE, _UNSOLVED_EQUATION = 3, 4, 10, 20
_ROUGHLY_ADJUSTED = 8  # shifting a sequence inside exp or log does not make two sides equal
_SIZE_AFTER_SEQUENCE = 1000  # a sequence cannot be drawn before its length is
_MAX_PAIRED = 3  # lower bounds of one name, and upper ones, that are compared with each other

Entry = tuple[tuple[Range, ...], Term]  # a name with its indices, under the ranges that enclose it


class Requirement(NamedTuple):
    """One relation of a hypothesis, and the input names that it depends on."""

    ranges: tuple[Range, ...]
    guard: Term
    formula: Term
    inputs: frozenset[str]


class Constraint(NamedTuple):
    """A requirement solved for one name: `target RELATION bound` where `guard` holds, reversed where `slope` < 0."""

    ranges: tuple[Range, ...]
    guard: Term
    target: Term
    relation: str  # also `in`, with the members as bounds
    bounds: tuple[Term, ...]
    slope: Term = ONE


@dataclass
class DrawnInput:
    """A free name that no definition sets, and how to draw it."""

    name: str
    integer: bool
    entries: list[Entry] = field(default_factory=list)
    size: bool = False  # it sets the length of a range or the place of an entry
    scales: bool = False  # a real number on which a length depends, as in `1..floor(y)`
    constraints: list[Constraint] = field(default_factory=list)
    adjustments: list[Clause] = field(default_factory=list)  # new entries from old, as when weights are normalised
    loops: bool = False  # a constraint looks at this name or a later one

    @property
    def first_use(self) -> Term:
        return self.entries[0][1]

    @property
    def arity(self) -> int:
        return len(self.first_use.args)


@dataclass
class Plan:
    statement: Statement
    inputs: list[DrawnInput]
    equations: list[Clause]  # exact values for the entries that equality hypotheses fix
    adjustments: list[Clause]  # the same for adjusted sequences, in terms of their drafts

    @property
    def hypothesis(self) -> Term:
        return conjunction(self.statement.hypotheses)


def entries(term: Term, ranges: tuple[Range, ...] = ()) -> Iterator[Entry]:
    """Each occurrence of a free name."""
    if term.name and all(term.name != bounds[0].name for bounds in ranges):
        yield ranges, term
    if term.op in BINDERS:
        yield from entries(term.first, ranges)
        yield from entries(term.last, ranges)
        yield from entries(term.body, (*ranges, term.range))
    else:
        for arg in term.args:
            yield from entries(arg, ranges)


@lru_cache(maxsize=4096)
def _entries_of(formula: Term) -> tuple[Entry, ...]:
    return tuple(dict.fromkeys(entries(formula)))


def _split(formula: Term, ranges: tuple[Range, ...], guard: Term) -> Iterator[GuardedFormula]:
    """Relations that say together what the formula says, each as easy to solve as may be."""
    for part in parts(formula, ranges, guard):
        if (easier := _easier(part.formula)) is not part.formula:
            yield from _split(easier, part.ranges, part.guard)
        elif part.formula.op in RELATIONS or part.formula.op == "in":
            yield part


def _easier(formula: Term) -> Term:
    op, args = formula.op, formula.args
    if op == "or":
        return app("implies", conjunction(map(negation, args[:-1])), args[-1])
    if op == "not":
        return negation(args[0])
    if op in (">=", ">"):
        return app(op.replace(">", "<"), args[1], args[0])
    if op in ("<=", "<") and args[0].op in ("abs", "max"):
        sides = args[0].args if args[0].op == "max" else (args[0].args[0], -args[0].args[0])
        return app("and", *[app(op, side, args[1]) for side in sides])
    if op in ("<=", "<") and args[0].op == "bigmax":
        return app("forall", *args[0].range, app(op, args[0].body, args[1]))
    return formula


@dataclass
class _Burden:
    """The requirements that a name would have to meet if it came last, and how bad that would be."""

    requirements: list[Requirement] = field(default_factory=list)
    cost: float = 0
    fixing: int = 0  # equations on this name alone
    undoing: int = 0  # requirements that would spoil those

    @property
    def total(self) -> float:
        return self.cost + _UNDOING * self.fixing * self.undoing


class _Planner:
    def __init__(self, statement: Statement, given: frozenset[str]) -> None:
        self.statement = statement
        self.definitions = definitions_of(statement.definitions)
        self.inputs: dict[str, DrawnInput] = {}
        self._constraints: dict[tuple[Requirement, str], Constraint | None] = {}
        self.requirements = [self._requirement(*part) for h in statement.hypotheses for part in _split(h, (), TRUE)]
        sizes: set[str] = set()
        for formula in (*statement.hypotheses, *statement.definitions, statement.claim):
            for ranges, entry in _entries_of(formula):
                if entry.name not in self.definitions.clauses and entry.name not in given:
                    self.inputs.setdefault(entry.name, DrawnInput(entry.name, entry.integer)).entries.append(
                        (ranges, entry)
                    )
                sizes.update(*[index.free for index in entry.args])
            sizes |= _lengths(formula)
        for requirement in self.requirements:  # as k is in N = 2^k
            formula = requirement.formula
            if formula.op == "=" and any(side.op == "var" and side.name in sizes for side in formula.args):
                sizes |= requirement.inputs
        for name in self.definitions.inputs(frozenset(sizes)) & self.inputs.keys():
            self.inputs[name].size = self.inputs[name].integer and not self.inputs[name].arity
            self.inputs[name].scales = not self.inputs[name].integer and not self.inputs[name].arity
        self.sizes = {name for name, item in self.inputs.items() if item.size}
        self.burdens = {name: _Burden() for name in self.inputs}  # of the names that have no place in the order yet

    def _requirement(self, ranges: tuple[Range, ...], guard: Term, formula: Term) -> Requirement:
        names = (guard.free | formula.free).difference(bounds[0].name for bounds in ranges)
        names = names.union(*[end.free for bounds in ranges for end in bounds[1:]])
        return Requirement(ranges, guard, formula, self.definitions.inputs(names))

    def _constraint(self, requirement: Requirement, name: str) -> Constraint | None:
        if (requirement, name) not in self._constraints:
            self._constraints[requirement, name] = self._solved(requirement, name)
        return self._constraints[requirement, name]

    def _solved(self, requirement: Requirement, name: str) -> Constraint | None:
        ranges, guard, formula, _ = requirement
        found = [entry for inner, entry in _entries_of(formula) if entry.name == name and not inner]
        hidden = self.definitions.inputs(frozenset(formula.free & self.definitions.clauses.keys()))
        if not found or formula.op == "!=" or (not found[0].args and name in guard.free | hidden):
            return None
        target = max(found, key=lambda entry: [offset(index)[1] for index in entry.args])
        if formula.op == "in":
            return Constraint(ranges, guard, target, "in", formula.args[1:]) if formula.args[0] is target else None
        solved = isolated(formula, target)
        if solved is None or (not target.args and name in solved[0].free):
            return None
        return Constraint(ranges, guard, target, formula.op, (solved[0],), solved[1])

    def _adjustment(self, requirement: Requirement, name: str) -> Clause | None:
        ranges, guard, formula, _ = requirement
        found = [(inner, entry) for inner, entry in _entries_of(formula) if entry.name == name and inner]
        if not found or formula.op in ("in", "!=") or self.inputs[name].integer or not found[0][1].args:
            return None
        inner, target = found[0]
        new = adjusted(formula, target)
        if not all(bounds[0].name in target.free for bounds in ranges):
            return None
        wanted = conjunction([guard, negation(formula)])
        return Clause((*ranges, *inner), target, app("if", wanted, new, target))

    def _cost(self, requirement: Requirement, name: str) -> tuple[float, bool]:
        """How bad it is to leave a requirement to `name`, and whether that would undo what else is asked of it."""
        op, constraint = requirement.formula.op, self._constraint(requirement, name)
        shared, equation = len(requirement.inputs) > 1, op == "="
        if constraint is None:
            if op == "!=":
                return 0, shared
            if self._adjustment(requirement, name) is not None:
                is_rough = equation and name in _under_functions(requirement.formula)
                return (_ROUGHLY_ADJUSTED if is_rough else _ADJUSTED) if shared else 0, shared
            return _UNSOLVED_EQUATION if equation else _UNSOLVED_INEQUALITY, shared
        if not shared:
            return 0, False
        is_alone = constraint.target in requirement.formula.args
        cost: float
        if equation:
            cost = _ALONE_ON_A_SIDE if is_alone else _SOLVED
            if self.inputs[name].integer and not constraint.bounds[0].integer:
                cost += _MAY_NOT_BE_WHOLE
        else:
            cost = 0 if is_alone else _TO_BE_ISOLATED
        if not all(bounds[0].name in constraint.target.free for bounds in requirement.ranges):
            cost += _UNSOLVED_EQUATION if equation else _SOLVED  # one value must meet it at every index
        return cost, equation

    def _count(self, requirement: Requirement, sign: int) -> None:
        """Enter a requirement in the burdens of its names, or take it out of them."""
        for name in requirement.inputs & self.burdens.keys():
            burden, (cost, undoes) = self.burdens[name], self._cost(requirement, name)
            burden.cost += sign * cost
            if undoes:
                burden.undoing += sign
            if requirement.formula.op == "=" and requirement.inputs - self.sizes == {name}:
                burden.fixing += sign
            if sign > 0:
                burden.requirements.append(requirement)
            else:
                burden.requirements.remove(requirement)

    def _last(self) -> str:
        """Of the names that remain, the one that is best given its value last."""
        early = self.sizes if any(self.inputs[name].arity for name in self.burdens) else ()

        def rank(name: str) -> tuple[float, bool]:
            penalty = _SIZE_AFTER_SEQUENCE if name in early else 0
            return self.burdens[name].total + penalty, self.inputs[name].integer

        return min(reversed(self.burdens), key=rank)

    def plan(self) -> Plan:
        plan = Plan(self.statement, [], [], [])
        for requirement in self.requirements:
            self._count(requirement, 1)
        while self.burdens:
            name = self._last()
            own = self.burdens.pop(name).requirements
            plan.inputs.insert(0, self.inputs[name])
            # Centring spoils a norm, but scaling keeps a mean of zero: so centre first.
            for requirement in sorted(own, key=lambda requirement: ZERO not in requirement.formula.args):
                self._count(requirement, -1)
                self._assign(requirement, name, plan)
            plan.adjustments += _drafted(self.inputs[name])
            for requirement in self._implied(self.inputs[name]):
                self._count(requirement, 1)
        return plan

    def _assign(self, requirement: Requirement, name: str, plan: Plan) -> None:
        item, constraint, formula = self.inputs[name], self._constraint(requirement, name), requirement.formula
        left = formula.args[0]
        misplaced = constraint is None or _has_equation(item) or left.name in formula.args[-1].free
        if formula.op == "=" and left.op == "at" and left.name in self.burdens and misplaced:
            # Sequences that fix each other, round by round.
            item, constraint = self.inputs[left.name], self._constraint(requirement, left.name)
            item.loops = True
        if constraint is not None:
            item.constraints.append(constraint)
            if (chooser := draft(constraint.target)).name in constraint.bounds[0].free:
                plan.inputs.insert(0, DrawnInput(chooser.name, False, [(constraint.ranges, chooser)]))
            reads = constraint.guard.free.union(*[bound.free for bound in constraint.bounds])
            item.loops |= name in self.definitions.inputs(reads)
            if constraint.relation == "=" and constraint.guard is TRUE and not _is_a_fixed_point(constraint):
                plan.equations.append(Clause(constraint.ranges, constraint.target, constraint.bounds[0]))
        elif (clause := self._adjustment(requirement, name)) is not None:
            item.adjustments.append(clause)

    def _implied(self, item: DrawnInput) -> list[Requirement]:
        """From low <= x and x <= high, that low <= high: so the earlier names leave room for x."""
        if item.arity:
            return []
        lows, highs = [], []
        for constraint in item.constraints:
            if constraint.guard is not TRUE or constraint.slope.free or constraint.relation == "in":
                continue
            rising = Batch(1, {}).values(constraint.slope)[0] > 0
            if rising or constraint.relation == "=":
                highs.append(constraint)
            if not rising or constraint.relation == "=":
                lows.append(constraint)
        return [
            self._requirement(low.ranges + high.ranges, TRUE, app("<=", low.bounds[0], high.bounds[0]))
            for low, high in product(lows[:_MAX_PAIRED], highs[:_MAX_PAIRED])
            if low is not high and not (low.ranges and high.ranges)
        ]


def _drafted(item: DrawnInput) -> Iterator[Clause]:
    """The adjustments as a chain of definitions, each sequence in terms of the draft before it."""
    indices = tuple(var(f"{DRAFT}{k}", integer=True) for k in range(item.arity))
    for back, (ranges, target, body) in enumerate(reversed(item.adjustments)):
        name = item.name + DRAFT * back
        new = substitute(body, {item.name: Lambda(indices, at(name + DRAFT, *indices))})
        yield Clause(ranges, at(name, *target.args), new)


def _is_a_fixed_point(equation: Constraint) -> bool:
    """As in `p[j] = sum(p[i] * Q[i, j] for i in 1..N)`. It can be checked, and gives no entry a value."""
    target = equation.target
    if target.op != "at":
        return False
    totals = (part for part in subterms(equation.bounds[0]) if part.op == "sum")
    return any(
        target.args[-1].free.isdisjoint(total.first.free | total.last.free)
        and target.with_args((*target.args[:-1], total.index)) in subterms(total.body)
        for total in totals
    )


def _has_equation(item: DrawnInput) -> bool:
    return any(constraint.relation == "=" and constraint.ranges for constraint in item.constraints)


def _under_functions(formula: Term) -> frozenset[str]:
    return frozenset[str]().union(*[part.free for part in subterms(formula) if part.op in ("exp", "log")])


def _lengths(term: Term) -> frozenset[str]:
    """The names in the ends of the term's ranges."""
    own = term.first.free | term.last.free if term.op in BINDERS else frozenset()
    return own.union(*map(_lengths, term.args))


@lru_cache(maxsize=256)
def plan_for(statement: Statement, given: frozenset[str] = frozenset()) -> Plan:
    """How to draw the inputs, apart from those whose values are `given`."""
    return _Planner(statement, given).plan()
