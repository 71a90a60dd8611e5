"""Setting names so that hypotheses are likely to hold. Nothing rests on this: the evaluator has the last word."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

from soundness_oracle import Undefined, Unsure, combine

from regretproof.logic.terms import Term, subterms
from soundness_wide.geometry import random_region
from soundness_wide.inputs import FUNCTIONS, Function
from soundness_wide.oracle import CLASSES, OUTCOME, Formula, Model, Scope, Vector, exact

WORK = 4_000
_TRIES = 6
_SIDES = {"<": -1, "<=": -1, "=": 0, ">=": 1, ">": 1, "!=": 1}


def steer(model: Model, hypotheses: Iterable[Term], random: Random, passes: int = 2, left_only: bool = False) -> bool:
    """Whether no value was out of reach. With `left_only`, an equation sets the name on its left."""
    hypotheses, total = list(hypotheses), model.total
    model.total, steering, is_complete = True, _Steering(model, random, left_only), True
    for hypothesis in hypotheses * passes:
        model.forget(WORK)
        try:
            steering.toward(hypothesis, {})
        except (Unsure, Undefined, RecursionError):
            is_complete = False
    model.forget(WORK)
    model.total, model.guessed = total, False
    return is_complete


class _Steering:
    def __init__(self, model: Model, random: Random, left_only: bool) -> None:
        self.model, self.random, self.space, self.left_only = model, random, model.space, left_only

    def toward(self, formula: Term, scope: Scope) -> None:
        model, op, args = self.model, formula.op, formula.args
        if op in ("and", "surely"):
            for part in args:
                self.toward(part, scope if op == "and" else _at_no_outcome(scope))
        elif op in ("implies", "forall", "all") and formula.random and _guard(formula).random and OUTCOME not in scope:
            for inner in model.everywhere(formula, scope):
                self.toward(formula, inner)
        elif op == "implies":
            if model.read(args[0], scope):
                self.toward(args[1], scope)
        elif op == "all" and formula.domain.sort.name == "REGION":
            self._define(formula, scope)
        elif op in ("forall", "all"):
            for inner in model.scopes(formula, scope):
                self.toward(formula.body, inner)
        elif op in ("known", "fresh", "independent", "draw"):
            self._declare(formula, scope)
        else:
            slack = self.random.choice([0, 0, Fraction(1, 2), 1] if op in ("<=", ">=") else [Fraction(1, 2), 1])
            for inner in [scope] if OUTCOME in scope else model.everywhere(formula, scope):
                if not self._holds(formula, inner):
                    self._mend(formula, inner, slack)

    def _holds(self, formula: Term, scope: Scope) -> bool:
        with suppress(Unsure):
            return self.model.read(formula, scope)
        return False

    def _mend(self, formula: Term, scope: Scope, slack: Fraction) -> None:
        model, op, args, random = self.model, formula.op, formula.args, self.random
        if op in _SIDES:
            sides = [(args[0], args[1], _SIDES[op]), (args[1], args[0], -_SIDES[op])]
            sides.sort(key=lambda side: (not _is_free(side[0], scope), side[0].drawn != formula.random))
            name, other, sign = (*args, _SIDES[op]) if self.left_only else sides[0]
            if _is_free(name, scope):
                value = model.read(other, scope)
                self._set(
                    name, scope, combine("+", value, sign * Fraction(slack)) if sign and _is_number(name) else value
                )
            elif op == "=" and args[0].op in ("E", "E-given") and _is_number(args[0].args[0]):
                self._shift(
                    args[0].args[0],
                    scope,
                    exact(model.read(args[1], scope)) - exact(model.read(args[0], scope)),
                    args[0],
                )
        elif op == "in":
            place = int(exact(model.read(args[0], scope)) > 0)  # so that equal values stay equal
            self._set(args[0], scope, model.read(args[1:][place * (len(args) - 2)], scope))
        elif op == "member":
            whole = model.read(args[1], scope)
            points = [(Fraction(k),) for k in sorted(whole)] if isinstance(whole, frozenset) else whole.points(False)
            if points:
                point = Random(str(model.read(args[0], scope))).choice(points)
                self._set(args[0], scope, point[0] if _is_number(args[0]) else Vector(point))
        elif op == "subset":
            self._set(args[0], scope, model.read(args[0], scope) & model.read(args[1], scope))
        elif op in (*CLASSES, "convex_set"):
            for _ in range(_TRIES):
                if op != "convex_set":
                    self._set(args[0], scope, Function(random.randrange(FUNCTIONS)))
                elif args[0].op == "region":
                    self._set(args[0], scope, random_region(random, model.size(args[0], scope)))
                if self._holds(formula, scope):
                    break

    def _shift(self, name: Term, scope: Scope, amount: Fraction, mean: Term) -> None:
        """At the outcomes over which the mean is taken."""
        rounds = self.model.whole(mean.args[1], scope) if len(mean.args) > 1 else 0
        for outcome in self.space.given(rounds, scope.get(OUTCOME, 0)):
            inner = scope | {OUTCOME: outcome}
            self._set(name, inner, combine("+", self.model.read(name, inner), amount))

    def _define(self, formula: Term, scope: Scope) -> None:
        """A function from `F(y) = ... for y in K`."""
        points = []
        while formula.op == "all":
            points.append(formula.index)
            formula = formula.body
        if formula.op != "=" or formula.args[0].op != "call":
            return
        (function, *arguments), body = formula.args[0].args, formula.args[1]
        if sorted(arguments, key=id) != sorted(points, key=id) or function.name in body.free:
            return
        for inner in [scope] if OUTCOME in scope else self.model.everywhere(formula, scope):

            def rule(*values: Any, outer: Scope = inner) -> Any:
                if [isinstance(value, Vector) for value in values] != [not _is_number(each) for each in arguments]:
                    raise Unsure
                return self.model.read(body, outer | {a.name: v for a, v in zip(arguments, values, strict=True)})

            self._set(function, inner, Formula(rule))

    def _declare(self, formula: Term, scope: Scope) -> None:
        model, op, dice = self.model, formula.op, range(self.space.dice)
        if self._holds(formula, scope) and op != "draw":
            return
        if op == "independent":
            members = [member for arg in formula.args for member in model.members(arg, scope)]
            for die, (member, inner) in enumerate(members):
                self._confine(member, inner, [die])
            return
        rounds = max(model.whole(formula.args[-1], scope), 0)
        if op != "draw":
            self._confine(formula.args[0], scope, dice[:rounds] if op == "known" else dice[:rounds][rounds - 1 :])
            return
        action, chances, _ = formula.args
        arms, everywhere = model.size(chances, scope), [scope | {OUTCOME: outcome} for outcome in self.space.outcomes]
        actions = [1 + sum(throw[:rounds][rounds - 1 :]) % max(arms, 1) for throw in self.space.throws]
        for outcome, inner in enumerate(everywhere):
            law = self.space.given(rounds - 1, outcome)
            shares = [sum((law[each] for each in law if actions[each] == arm + 1), Fraction(0)) for arm in range(arms)]
            self._set(action, inner, Fraction(actions[outcome]))
            self._set(chances, inner, Vector(tuple(shares)))

    def _confine(self, term: Term, scope: Scope, dice: Iterable[int]) -> None:
        """Make each random name in the term depend on these dice alone."""
        throws, names = self.space.throws, self.model.names
        sources = [throws.index(tuple(face * (die in dice) for die, face in enumerate(throw))) for throw in throws]
        for name, inner in self._entries(term, scope):
            for outcome, source in enumerate(sources):
                there, here = inner | {OUTCOME: source}, inner | {OUTCOME: outcome}
                if name.op != "row":
                    self._set(name, here, self.model.read(name, there))
                    continue
                for key in names.row_keys(name, self.model.key(name, there)):
                    names.set(name, key, outcome, names.number(name, key, source))
        self.model.forget(self.model.work)

    def _entries(self, term: Term, scope: Scope) -> Iterator[tuple[Term, Scope]]:
        for member, inner in self.model.members(term, scope):
            yield from ((part, inner) for part in subterms(member) if part.drawn and part.free <= member.free)

    def _set(self, name: Term, scope: Scope, value: Any) -> None:
        if not _is_free(name, scope):
            return
        model, outcome = self.model, scope.get(OUTCOME, 0)
        key = model.key(name, scope)
        if name.op == "vec":
            entries = {(*key, index): entry for index, entry in enumerate(value.entries, 1)}
        elif name.op == "set":
            entries = {(*key, index): Fraction(index in value) for index in model.span(name, scope)}
        else:
            entries = {(*key, model.size(name, scope)) if name.op == "region" else key: value}
        for indices, entry in entries.items():
            model.names.set(name, indices, outcome, entry)
        model.forget(model.work)


def _is_free(name: Term, scope: Scope) -> bool:
    return bool(name.name) and name.name not in scope


def _is_number(term: Term) -> bool:
    return term.sort.name == "NUMBER"


def _guard(formula: Term) -> Term:
    """The part that says where the rest must hold."""
    return formula.args[0] if formula.op == "implies" else max(formula.args[1:-1], key=lambda part: part.random)


def _at_no_outcome(scope: Scope) -> Scope:
    return {name: value for name, value in scope.items() if name != OUTCOME}
