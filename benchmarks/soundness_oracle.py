"""A second evaluator of terms, in fractions and balls. It shares no code with the kernel or with `prover.numeric`.

It does not read the operator table either: each operator has its own rule here, and one without a rule is an error.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from random import Random

from flint import arb, ctx, fmpq

from regretproof.logic.statement import Point
from regretproof.logic.terms import Term

Value = Fraction | arb
Bound = dict[str, int]

PRECISION = 256
WORK = 20_000
MAX_BITS = 20_000  # a longer fraction becomes a ball
MAX_FACTORIAL = 300  # and so does a larger factorial
MAX_MULTIPLIED = 200  # a whole power up to this is a product
MAX_ROUNDED = 1e30
REALS = [Fraction(x) for x in (0, 0, 1, 1, -1, 2, -2, "1/2", "-1/2", "1/4", 3, 4, "1/3", "0.9", "3/2", -8, "0.001", 25)]
INTEGERS = [-2, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 7]

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_RELATIONS = {"<": [-1], "<=": [-1, 0], "=": [0], "!=": [-1, 1], ">=": [0, 1], ">": [1]}


class Unsure(Exception):
    """The balls overlap, or the point is too large."""


class Undefined(Exception):
    """An operator was applied outside its domain."""


class Unsolvable(Exception):
    """The definitions make an entry depend on itself, or set it twice."""


class WrongVerdict(Exception):
    """The prover and this evaluator disagree."""


def ball(x: Value) -> arb:
    return x if isinstance(x, arb) else arb(fmpq(x.numerator, x.denominator))


def compare(a: Value, b: Value = Fraction(0)) -> int:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return (a > b) - (a < b)
    for sign, certain in ((1, operator.gt), (-1, operator.lt), (0, operator.eq)):
        if certain(ball(a), ball(b)):
            return sign
    raise Unsure


def combine(op: str, a: Value, b: Value) -> Value:
    if not (isinstance(a, Fraction) and isinstance(b, Fraction)):
        return _ARITHMETIC[op](ball(a), ball(b))
    result = _ARITHMETIC[op](a, b)
    return result if _bits(result) < MAX_BITS else ball(result)


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def _floor(x: Value) -> Fraction:
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    whole = x.floor().unique_fmpz() if abs(x) < MAX_ROUNDED else None
    if whole is None:
        raise Unsure
    return Fraction(int(whole))


def _is_whole(x: Value) -> bool:
    return compare(x, _floor(x)) == 0


class World:
    """One point. An input that `point` lacks is drawn from `random`. With `total`, nothing is undefined."""

    def __init__(
        self, random: Random | None, definitions: Sequence[Term] = (), point: Point | None = None, total: bool = False
    ) -> None:
        self.random, self.definitions, self.total, self.work = random, definitions, total, WORK
        self.signed = random is not None and random.random() < 0.6  # or else hypotheses on signs would seldom hold
        self.inputs: dict[tuple[str, tuple[int, ...]], Value] = {}
        self._open: set[tuple[str, tuple[int, ...]]] = set()
        for name, given in (point or {}).items():
            for index, value in given.items() if isinstance(given, dict) else [((), given)]:
                self.inputs[name, index if isinstance(index, tuple) else (index,)] = value

    def value(self, term: Term) -> Value:
        with ctx.workprec(PRECISION):
            return self._value(term, {})

    def truth(self, formula: Term) -> bool:
        with ctx.workprec(PRECISION):
            return self._truth(formula, {})

    def check_definitions(self) -> None:
        """Work out every entry that a clause sets."""
        with ctx.workprec(PRECISION):
            for clause in self.definitions:
                for left, _, bound in self._instances(clause, {}):
                    self._value(left, bound)

    def _outside(self, value: Value) -> Value:
        """Outside its domain an operator has no value, or with `total` the one that the kernel gives it."""
        if not self.total:
            raise Undefined
        return value

    def _ends(self, binder: Term, bound: Bound) -> tuple[int, int]:
        first, last = (self._value(end, bound) for end in binder.ends)
        return -int(_floor(-first)), int(_floor(last))

    def _scopes(self, binder: Term, bound: Bound) -> list[Bound]:
        first, last = self._ends(binder, bound)
        if last - first > self.work:
            raise Unsure
        return [bound | {binder.index.name: k} for k in range(first, last + 1)]

    def _truth(self, formula: Term, bound: Bound) -> bool:
        op, args = formula.op, formula.args
        if op == "=" and args[0].op in (*_RELATIONS, "in", "and", "or", "not", "implies", "forall", "true", "false"):
            return self._truth(args[0], bound) == self._truth(args[1], bound)
        if op in _RELATIONS:
            return compare(self._value(args[0], bound), self._value(args[1], bound)) in _RELATIONS[op]
        match op:
            case "in":
                x, *members = [self._value(a, bound) for a in args]
                return any(compare(x, member) == 0 for member in members)
            case "forall":
                return False not in [self._truth(formula.body, inner) for inner in self._scopes(formula, bound)]
            case "not":
                return not self._truth(args[0], bound)
            case "implies":
                return self._truth(args[1], bound) if self._truth(args[0], bound) else True
            case "and" | "true":
                return all(self._truth(a, bound) for a in args)
            case "or" | "false":
                return any(self._truth(a, bound) for a in args)
        raise NotImplementedError(f"the second evaluator has no rule for the formula {op}")

    def _value(self, term: Term, bound: Bound) -> Value:
        self.work -= 1
        if self.work < 0:
            raise Unsure
        op, args = term.op, term.args
        if op == "num":
            return term.value
        if op == "var" and term.name in bound:
            return Fraction(bound[term.name])
        if op in ("var", "at"):
            value = self._entry(term, self._indices(term, bound))
            return self._outside(_floor(value)) if term.integer and not _is_whole(value) else value
        if op == "if":
            return self._value(args[1 if self._truth(args[0], bound) else 2], bound)
        if op in ("sum", "prod", "bigmax", "bigmin", "argmax", "argmin"):
            return self._big(term, bound)
        return self._function(op, *[self._value(a, bound) for a in args])

    def _indices(self, term: Term, bound: Bound) -> tuple[int, ...]:
        return tuple(int(_floor(self._value(index, bound))) for index in term.args)

    def _big(self, term: Term, bound: Bound) -> Value:
        index, body = term.index.name, term.body
        values = [self._value(body, inner) for inner in self._scopes(term, bound)]
        if term.op in ("sum", "prod"):
            op, neutral = ("+", 0) if term.op == "sum" else ("*", 1)
            return reduce(lambda a, b: combine(op, a, b), values, Fraction(neutral))
        first = self._ends(term, bound)[0]
        if not values:
            place = self._outside(Fraction(first))
            return place if term.op.startswith("arg") else self._value(body, bound | {index: first})
        if term.op.startswith("big"):
            return self._function(term.op.removeprefix("big"), *values)
        best = 0
        for k in range(1, len(values)):
            if compare(values[k], values[best]) == (1 if term.op == "argmax" else -1):
                best = k
        return Fraction(first + best)

    def _function(self, op: str, *args: Value) -> Value:
        match op, args:
            case "e" | "pi", ():
                return arb(1).exp() if op == "e" else arb.pi()
            case "/", (_, b) if compare(b) == 0:
                return self._outside(Fraction(0))
            case "+" | "-" | "*" | "/", (a, b):
                return combine(op, a, b)
            case "^", (a, b):
                return self._power(a, b)
            case "sqrt", (a,):
                return self._power(a, Fraction(1, 2))
            case "neg", (a,):
                return -a
            case "abs", (a,):
                return abs(a)
            case "floor", (a,):
                return _floor(a)
            case "ceil", (a,):
                return -_floor(-a)
            case "max" | "min", _ if all(isinstance(a, Fraction) for a in args):
                return max(args) if op == "max" else min(args)
            case "max" | "min", _:
                return reduce(getattr(arb, op), map(ball, args))
            case "log2", (a,):
                return combine("/", self._function("log", a), arb(2).log())
            case "log", (a,):  # the kernel may assume nothing outside the domain, so any odd value will do
                return ball(a).log() if compare(a) > 0 else self._outside(combine("-", Fraction(7), a))
            case "factorial", (a,) if compare(a) < 0 or not _is_whole(a):
                return self._outside(combine("-", Fraction(-1, 3), abs(a)))
            case "factorial", (a,):
                return Fraction(math.factorial(int(_floor(a)))) if _floor(a) < MAX_FACTORIAL else (ball(a) + 1).gamma()
            case "binom", (n, k):
                return self._binomial(n, k)
            case "exp" | "cosh" | "sinh" | "tanh", (a,):
                return getattr(ball(a), op)()
        raise NotImplementedError(f"the second evaluator has no rule for {op} of {len(args)} numbers")

    def _binomial(self, n: Value, k: Value) -> Value:
        is_within = compare(k) >= 0 and compare(k, n) <= 0
        if compare(n) >= 0 and _is_whole(n) and _is_whole(k):
            if _floor(n) > MAX_BITS:
                raise Unsure
            return Fraction(math.comb(int(_floor(n)), int(_floor(k))) if is_within else 0)
        if not is_within:
            return self._outside(Fraction(0))
        whole, *parts = (self._function("factorial", x) for x in (n, k, combine("-", n, k)))
        return self._outside(combine("/", whole, combine("*", *parts)))

    def _power(self, a: Value, b: Value) -> Value:
        if isinstance(a, Fraction) and isinstance(b, Fraction) and a > 0 and b.denominator == 2:
            root = Fraction(math.isqrt(a.numerator), math.isqrt(a.denominator))
            a, b = (root, 2 * b) if root**2 == a else (a, b)
        small = isinstance(b, Fraction) and b.denominator == 1 and abs(b) <= MAX_MULTIPLIED
        if small and b >= 0:
            return reduce(lambda x, y: combine("*", x, y), [a] * int(b), Fraction(1))
        side = compare(a)
        if side == 0:
            return self._outside(Fraction(0)) if compare(b) < 0 else Fraction(1 if compare(b) == 0 else 0)
        if small:
            return self._power(combine("/", Fraction(1), a), -b)
        if side < 0 and not _is_whole(b):
            return self._outside(Fraction(0))
        size = (ball(b) * ball(abs(a)).log()).exp()
        return -size if side < 0 and _floor(b) % 2 else size

    def _instances(self, clause: Term, bound: Bound) -> Iterator[tuple[Term, Term, Bound]]:
        if clause.op != "forall":
            yield clause.args[0], clause.args[1], bound
            return
        for inner in self._scopes(clause, bound):
            yield from self._instances(clause.body, inner)

    def _entry(self, term: Term, indices: tuple[int, ...]) -> Value:
        key = term.name, indices
        if key in self._open:
            raise Unsolvable
        if key not in self.inputs:
            self._open.add(key)
            try:
                bodies = [
                    self._value(right, bound)
                    for clause in self.definitions
                    if _target(clause) == term.name
                    for left, right, bound in self._instances(clause, {})
                    if self._indices(left, bound) == indices
                ]
            finally:
                self._open.remove(key)
            if any(compare(bodies[0], other) for other in bodies[1:]):
                raise Unsolvable
            self.inputs[key] = bodies[0] if bodies else self._draw(term.integer)
        return self.inputs[key]

    def _draw(self, integer: bool) -> Fraction:
        if self.random is None:
            raise Unsure
        if integer:
            value = Fraction(self.random.choice(INTEGERS))
        else:
            value = self.random.choice([self.random.choice(REALS), Fraction(self.random.randint(-300, 300), 97)])
        return abs(value) if self.signed else value


def _target(clause: Term) -> str:
    return _target(clause.body) if clause.op == "forall" else clause.args[0].name
