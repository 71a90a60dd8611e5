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
    var,
)
from regretproof.prover.numeric.arrays import Batch
from regretproof.prover.numeric.clauses import DRAFT, Clause, Part, definitions_of, offset, parts
from regretproof.prover.numeric.isolate import adjusted, draft, isolated
from regretproof.prover.numeric.rounding import negation

Entry = tuple[tuple[Range, ...], Term]  # a name with its indices, under the ranges that enclose it


class Condition(NamedTuple):
    ranges: tuple[Range, ...]
    guard: Term
    formula: Term
    inputs: frozenset[str]


class Rule(NamedTuple):
    """Where `guard` holds, `target RELATION bound`. The relation is reversed where `slope` is negative."""

    ranges: tuple[Range, ...]
    guard: Term
    target: Term
    relation: str  # also `in`, with the members as bounds
    bounds: tuple[Term, ...]
    slope: Term = ONE


@dataclass
class Input:
    name: str
    integer: bool
    entries: list[Entry] = field(default_factory=list)
    size: bool = False  # it sets the length of a range or the place of an entry
    rules: list[Rule] = field(default_factory=list)
    adjustments: list[Clause] = field(default_factory=list)  # new entries from old, as when weights are normalised
    loops: bool = False  # a rule looks at this name or a later one

    @property
    def arity(self) -> int:
        return len(self.entries[0][1].args)


@dataclass
class Plan:
    statement: Statement
    inputs: list[Input]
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
        index, first, last, body = term.args
        yield from entries(first, ranges)
        yield from entries(last, ranges)
        yield from entries(body, (*ranges, (index, first, last)))
    else:
        for arg in term.args:
            yield from entries(arg, ranges)


def _split(formula: Term, ranges: tuple[Range, ...], guard: Term) -> Iterator[Part]:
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
        return app("forall", *args[0].args[:3], app(op, args[0].args[3], args[1]))
    return formula


@dataclass
class _Account:
    """The conditions that a name would have to meet if it came last, and how bad that would be."""

    conditions: list[Condition] = field(default_factory=list)
    cost: float = 0
    fixing: int = 0  # equations on this name alone
    undoing: int = 0  # conditions that would spoil those

    @property
    def total(self) -> float:
        return self.cost + 4 * self.fixing * self.undoing


class _Planner:
    def __init__(self, statement: Statement, given: frozenset[str]) -> None:
        self.statement = statement
        self.definitions = definitions_of(statement.definitions)
        self.inputs: dict[str, Input] = {}
        self._rules: dict[tuple[Condition, str], Rule | None] = {}
        self.conditions = [self._condition(*part) for h in statement.hypotheses for part in _split(h, (), TRUE)]
        sizes: set[str] = set()
        for formula in (*statement.hypotheses, *statement.definitions, statement.claim):
            for ranges, entry in dict.fromkeys(entries(formula)):
                if entry.name not in self.definitions.clauses and entry.name not in given:
                    self.inputs.setdefault(entry.name, Input(entry.name, entry.integer)).entries.append((ranges, entry))
                sizes.update(*[index.free for index in entry.args])
            sizes |= _lengths(formula)
        for condition in self.conditions:  # as k is in N = 2^k
            if condition.formula.op == "=" and any(s.op == "var" and s.name in sizes for s in condition.formula.args):
                sizes |= condition.inputs
        for name in self.definitions.inputs(frozenset(sizes)) & self.inputs.keys():
            self.inputs[name].size = self.inputs[name].integer and not self.inputs[name].arity
        self.sizes = {name for name, item in self.inputs.items() if item.size}
        self.accounts = {name: _Account() for name in self.inputs}  # of the names that have no place in the order yet

    def _condition(self, ranges: tuple[Range, ...], guard: Term, formula: Term) -> Condition:
        names = (guard.free | formula.free).difference(bounds[0].name for bounds in ranges)
        names = names.union(*[end.free for bounds in ranges for end in bounds[1:]])
        return Condition(ranges, guard, formula, self.definitions.inputs(names))

    def _rule(self, condition: Condition, name: str) -> Rule | None:
        if (condition, name) not in self._rules:
            self._rules[condition, name] = self._solved(condition, name)
        return self._rules[condition, name]

    def _solved(self, condition: Condition, name: str) -> Rule | None:
        ranges, guard, formula, _ = condition
        found = [entry for inner, entry in entries(formula) if entry.name == name and not inner]
        hidden = self.definitions.inputs(frozenset(formula.free & self.definitions.clauses.keys()))
        if not found or formula.op == "!=" or (not found[0].args and name in guard.free | hidden):
            return None
        target = max(found, key=lambda entry: [offset(index)[1] for index in entry.args])
        if formula.op == "in":
            return Rule(ranges, guard, target, "in", formula.args[1:]) if formula.args[0] is target else None
        solved = isolated(formula, target)
        if solved is None or (not target.args and name in solved[0].free):
            return None
        return Rule(ranges, guard, target, formula.op, solved[:1], solved[1])

    def _adjustment(self, condition: Condition, name: str) -> Clause | None:
        ranges, guard, formula, _ = condition
        found = [(inner, entry) for inner, entry in entries(formula) if entry.name == name and inner]
        if not found or formula.op in ("in", "!=") or self.inputs[name].integer or not found[0][1].args:
            return None
        inner, target = found[0]
        new = adjusted(formula, target)
        if not all(bounds[0].name in target.free for bounds in ranges):
            return None
        wanted = conjunction([guard, negation(formula)])
        return Clause((*ranges, *inner), target, app("if", wanted, new, target))

    def _burden(self, condition: Condition, name: str) -> tuple[float, bool]:
        """How bad it is to leave a condition to `name`, and whether that would undo what else is asked of it."""
        op, rule = condition.formula.op, self._rule(condition, name)
        shared, equation, cost = len(condition.inputs) > 1, op == "=", 0.0
        if rule is None:
            adjustable = self._adjustment(condition, name) is not None
            cost += 0 if op == "!=" else shared / 2 if adjustable else 20 if equation else 3
        elif shared and equation:
            cost += -2 if rule.target in condition.formula.args else 1
            cost += 10 * (self.inputs[name].integer and not rule.bounds[0].integer)
        elif shared:
            cost += (rule.target not in condition.formula.args) / 4
        if rule and shared and not all(bounds[0].name in rule.target.free for bounds in condition.ranges):
            cost += 20 if equation else 1
        return cost, shared and (rule is None or equation)

    def _count(self, condition: Condition, sign: int) -> None:
        """Enter a condition in the accounts of its names, or take it out of them."""
        for name in condition.inputs & self.accounts.keys():
            account, (cost, undoes) = self.accounts[name], self._burden(condition, name)
            account.cost += sign * cost
            account.undoing += sign * undoes
            account.fixing += sign * (condition.formula.op == "=" and condition.inputs - self.sizes == {name})
            if sign > 0:
                account.conditions.append(condition)
            else:
                account.conditions.remove(condition)

    def _last(self) -> str:
        """Of the names that remain, the one that is best given its value last."""
        early = self.sizes if any(self.inputs[name].arity for name in self.accounts) else ()
        return min(
            reversed(self.accounts),
            key=lambda name: (self.accounts[name].total + 1000 * (name in early), self.inputs[name].integer),
        )

    def plan(self) -> Plan:
        plan = Plan(self.statement, [], [], [])
        for condition in self.conditions:
            self._count(condition, 1)
        while self.accounts:
            name = self._last()
            own = self.accounts.pop(name).conditions
            plan.inputs.insert(0, self.inputs[name])
            # Centring spoils a norm, but scaling keeps a mean of zero: so centre first.
            for condition in sorted(own, key=lambda condition: ZERO not in condition.formula.args):
                self._count(condition, -1)
                self._assign(condition, name, plan)
            plan.adjustments += _drafted(self.inputs[name])
            for condition in self._implied(self.inputs[name]):
                self._count(condition, 1)
        return plan

    def _assign(self, condition: Condition, name: str, plan: Plan) -> None:
        item, rule, formula = self.inputs[name], self._rule(condition, name), condition.formula
        left = formula.args[0]
        misplaced = rule is None or _has_equation(item) or left.name in formula.args[-1].free
        if formula.op == "=" and left.op == "at" and left.name in self.accounts and misplaced:
            # Sequences that fix each other, round by round.
            item, rule = self.inputs[left.name], self._rule(condition, left.name)
            item.loops = True
        if rule is not None:
            item.rules.append(rule)
            if (chooser := draft(rule.target)).name in rule.bounds[0].free:
                plan.inputs.insert(0, Input(chooser.name, False, [(rule.ranges, chooser)]))
            item.loops |= name in self.definitions.inputs(rule.guard.free.union(*[b.free for b in rule.bounds]))
            if rule.relation == "=" and rule.guard is TRUE:
                plan.equations.append(Clause(rule.ranges, rule.target, rule.bounds[0]))
        elif (clause := self._adjustment(condition, name)) is not None:
            item.adjustments.append(clause)

    def _implied(self, item: Input) -> list[Condition]:
        """From low <= x and x <= high, that low <= high: so the earlier names leave room for x."""
        sides: dict[int, list[Rule]] = {1: [], -1: []}
        for rule in item.rules:
            if rule.guard is TRUE and not item.arity and not rule.slope.free and rule.relation != "in":
                rising = Batch(1, {}).values(rule.slope)[0] > 0
                for side in (1, -1) if rule.relation == "=" else (1 if rising else -1,):
                    sides[side].append(rule)
        return [
            self._condition(low.ranges + high.ranges, TRUE, app("<=", low.bounds[0], high.bounds[0]))
            for low, high in product(sides[-1][:3], sides[1][:3])
            if low is not high and not (low.ranges and high.ranges)
        ]


def _drafted(item: Input) -> Iterator[Clause]:
    """The adjustments as a chain of definitions, each sequence in terms of the draft before it."""
    indices = tuple(var(f"{DRAFT}{k}", integer=True) for k in range(item.arity))
    for back, (ranges, target, body) in enumerate(reversed(item.adjustments)):
        name = item.name + DRAFT * back
        new = substitute(body, {item.name: Lambda(indices, at(name + DRAFT, *indices))})
        yield Clause(ranges, at(name, *target.args), new)


def _has_equation(item: Input) -> bool:
    return any(rule.relation == "=" and rule.ranges for rule in item.rules)


def _lengths(term: Term) -> frozenset[str]:
    own = term.args[1].free | term.args[2].free if term.op in BINDERS else frozenset()
    return own.union(*map(_lengths, term.args))


@lru_cache(maxsize=256)
def plan_for(statement: Statement, given: frozenset[str] = frozenset()) -> Plan:
    """How to draw the inputs, apart from those whose values are `given`."""
    return _Planner(statement, given).plan()
