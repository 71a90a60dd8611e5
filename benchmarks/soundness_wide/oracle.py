"""The second evaluator, for the wide language. It is written from the manual, and reads no operator table.

Over finitely many points it is exact. Over a continuum it tries a grid, and sets `guessed` if it relied on one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import product
from random import Random
from typing import Any, NamedTuple

from flint import ctx
from soundness_oracle import PRECISION, Undefined, Unsure, Value, World, WrongVerdict, ball, combine, compare

from regretproof.logic.terms import Term
from soundness_wide import limits
from soundness_wide.chance import ENDLESS, TAME, Space
from soundness_wide.geometry import Bowl, Box, Convex, Part, Point, Region, Scatter, Simplex, between, dot, moved
from soundness_wide.inputs import Inputs

Scope = dict[str, Any]  # the bound variables, and under OUTCOME the outcome

OUTCOME, DEPTH = "@outcome", "@derivatives"
MAX_SIZE = 12  # of a dimension, or of a set's span
NUDGE = Fraction(1, 10**12)
ZERO, ONE, TWO = map(Fraction, range(3))
_EXTREMES = {"least": 1, "minimiser": 1, "inf": 1, "greatest": -1, "maximiser": -1, "sup": -1}
_MEANS = ("E", "Pr", "Var", "E-given", "Pr-given", "Var-given")
CLASSES = ("convex", "concave", "differentiable", "smooth", "lipschitz", "strongly_convex", "strongly_convex-1")
_MAY_NOT_EXIST = (*_EXTREMES, *_MEANS, "grad", "subgrad", "proj", "diff", "integral", "series")


def _unsure(*_: object) -> Value:
    raise Unsure


class Vector(NamedTuple):
    entries: tuple[Value, ...]

    def at(self, index: int) -> Value:
        """Past the dimension the kernel reads 0."""
        return self.entries[index - 1] if 1 <= index <= len(self.entries) else ZERO


def exact(value: Value | int) -> Fraction:
    if isinstance(value, Fraction | int):
        return Fraction(value)
    raise Unsure


def as_point(value: Value | Vector) -> Point:
    return tuple(map(exact, value.entries if isinstance(value, Vector) else [value]))


def total_of(values: Iterable[Value]) -> Value:
    return reduce(lambda a, b: combine("+", a, b), values, ZERO)


def _sequence(size: int, entry: Callable[[int], Value]) -> Vector:
    return Vector(tuple([entry(index) for index in range(1, size + 1)]))


def _like(term: Term, point: Point) -> Value | Vector:
    return point[0] if term.dimension is None else Vector(point)


def _is_infinite(end: Term) -> bool:
    return end.op == "infinity" or (end.op == "neg" and end.args[0].op == "infinity")


class Model(World):
    """A probability space, with values for the names."""

    def __init__(self, inputs: Inputs, total: bool = False) -> None:
        super().__init__(None, total=total)
        self.names, self.space = inputs, inputs.space
        self.fine = self.guessed = False
        self.sights: list[Point] = []  # further points to try
        self.chosen: dict[Hashable, Point] = {}  # subgradients and minimisers that an instance shows
        self._memo: dict[Hashable, Any] = {}

    def forget(self, work: int) -> None:
        self._memo.clear()
        self.work = work

    def surely(self, formula: Term, scope: Scope | None = None) -> bool:
        with ctx.workprec(PRECISION):
            return self._every(lambda inner: self._truth(formula, inner), self.everywhere(formula, scope or {}))

    def read(self, term: Term, scope: Scope) -> Any:
        """The value of a term of any sort."""
        with ctx.workprec(PRECISION):
            return self._read(term, scope)

    def everywhere(self, term: Term, scope: Scope) -> list[Scope]:
        return [scope | {OUTCOME: outcome} for outcome in (self.space.outcomes if term.random else [0])]

    def scopes(self, binder: Term, scope: Scope) -> list[Scope]:
        """One for each value of the binder's variable that is tried."""
        if len(binder.args) == 4:
            return self._scopes(binder, scope)
        domain = self._read(binder.domain, scope)
        if isinstance(domain, frozenset):
            return [scope | {binder.index.name: index} for index in sorted(domain)]
        return [self._at(binder, point, scope) for point in self._points(domain, self.size(binder.index, scope))]

    def choose(self, term: Term, scope: Scope, point: Point) -> None:
        """Make a free choice. It is used only if it is seen to be a lawful one."""
        if term.op == "subgrad":
            self.chosen[self._owner(term, scope)] = point
        elif term.op != "grad":
            self.chosen[term, scope[OUTCOME]] = point
            self.sights.append(point)

    def _owner(self, slope: Term, scope: Scope) -> Hashable:
        function, point = slope.args[:2]
        outcome = scope.get(OUTCOME) if function.drawn else None
        return function.name, self.key(function, scope), outcome, as_point(self.read(point, scope))

    def key(self, name: Term, scope: Scope) -> tuple[int, ...]:
        return tuple([self.whole(index, scope) for index in name.indices])

    def whole(self, term: Term, scope: Scope) -> int:
        value = self._value(term, scope)
        return int(self._function("floor", value))

    def size(self, term: Term, scope: Scope) -> int:
        """How many entries a point has."""
        size = 1 if term.dimension is None else self.whole(term.dimension, scope)
        if size > MAX_SIZE:
            raise Unsure
        return max(size, 0)

    def _read(self, term: Term, scope: Scope) -> Any:
        readers = {"NUMBER": self._value, "FORMULA": self._truth, "VECTOR": self._vector, "SET": self._set}
        readers |= {"REGION": self._region, "FUNCTION": self._callable}
        return readers[term.sort.name](term, scope)

    def _remembered(self, term: Term, scope: Scope, work: Callable[[], Any], what: str = "") -> Any:
        values = [scope.get(name) for name in term.free]
        if not all(value is None or isinstance(value, int | Fraction) for value in values):
            return work()
        key = what, term, scope.get(OUTCOME) if term.random else None, scope.get(DEPTH), self.total, *values
        if key not in self._memo:
            self._memo[key] = work()
        return self._memo[key]

    # Formulas

    def _every(self, test: Callable[[Any], bool], cases: Iterable[Any]) -> bool:
        """Where all is defined, one false case settles it though others are unsure."""
        if not self.total:
            return False not in [test(case) for case in cases]
        is_sure = True
        for case in cases:
            try:
                if not test(case):
                    return False
            except Unsure:
                is_sure = False
        return is_sure or bool(_unsure())

    def _truth(self, formula: Term, scope: Scope) -> bool:
        op, args = formula.op, formula.args
        match op:
            case "and" if self.total:
                return self._every(lambda part: self._truth(part, scope), args)
            case "or" | "implies" if self.total:
                wanted = [(part, op == "implies" and place == 0) for place, part in enumerate(args)]
                return not self._every(lambda each: self._truth(each[0], scope) == each[1], wanted)
            case "forall" | "all":
                holds = self._every(lambda inner: self._truth(formula.body, inner), self.scopes(formula, scope))
                self.guessed |= op == "all" and (holds or not self.total) and self._is_sampled(formula, scope)
                return holds
            case "=" | "!=" if args[0].sort.name != "NUMBER":
                a, b = (self._read(side, scope) for side in args)
                if isinstance(a, Vector):
                    same = self._every(lambda pair: compare(*pair) == 0, zip(a.entries, b.entries, strict=True))
                    return same == (op == "=")
                return (a == b) == (op == "=")
            case "member":
                point, whole = (self._read(arg, scope) for arg in args)
                return exact(point) in whole if isinstance(whole, frozenset) else whole.holds(as_point(point))
            case "subset":
                return self._set(args[0], scope) <= self._set(args[1], scope)
            case "convex_set":
                region = self._region(args[0], scope)
                return isinstance(region, Convex) or (isinstance(region, Part) and bool(_unsure()))
            case "function" | "random":
                return True
            case "finite-space":
                return not self.space.rare
            case "surely":
                return self.surely(args[0], scope)
            case "exists" if not self.total:
                return self._read(args[0], scope) is not None
            case "exists" if args[0].op in _MEANS:
                return self._is_integrable(args[0], scope)
            case "exists":
                return args[0].op not in _MAY_NOT_EXIST or self._perhaps(args[0], scope) is not None
            case "independent" | "known" | "fresh" | "draw":
                return self._remembered(formula, scope, lambda: self._declared(formula, scope))
            case _ if op in CLASSES:
                return self._in_class(formula, scope)
        return super()._truth(formula, scope)

    # Numbers, vectors and sets

    def _value(self, term: Term, scope: Scope) -> Value:
        op, args = term.op, term.args
        if op == "num":
            return term.value
        if op in ("var", "at"):
            if term.name not in scope:
                value = self.names.number(term, self.key(term, scope), scope.get(OUTCOME, 0))
            else:
                value = scope[term.name]
                if term.drawn or len(args) != isinstance(value, Vector):  # a bound name in another role
                    raise Unsure
                value = value.at(self.whole(args[0], scope)) if args else value
            if isinstance(value, int):
                return Fraction(value)
            return self._function("floor", value) if term.integer else value
        if not term.wide:
            return super()._value(term, scope)
        match op:
            case "entry":
                vector, index = self._vector(args[0], scope), self.whole(args[1], scope)
                return vector.at(index) if 1 <= index <= len(vector.entries) else self._outside(ZERO)
            case "dot" | "norm":
                a, b = self._vector(args[0], scope), self._vector(args[-1], scope)
                inner = total_of(combine("*", x, y) for x, y in zip(a.entries, b.entries, strict=True))
                return inner if op == "dot" else self._function("sqrt", inner)
            case "^" if args[0].op == "norm" and args[1].op == "num" and args[1].value == 2:  # so that it is exact
                return total_of(combine("*", x, x) for x in self._vector(args[0].args[0], scope).entries)
            case "norm-1":
                return total_of(map(abs, self._vector(args[0], scope).entries))
            case "norm-inf":
                entries = self._vector(args[0], scope).entries
                return self._function("max", *map(abs, entries)) if entries else self._outside(ZERO)
            case "card":
                return Fraction(len(self._set(args[0], scope)))
            case "sum-over" | "prod-over":
                values = [self._value(term.body, inner) for inner in self.scopes(term, scope)]
                return total_of(values) if op == "sum-over" else reduce(lambda a, b: combine("*", a, b), values, ONE)
            case "call":
                return self._callable(args[0], scope)(*[self._read(point, scope) for point in args[1:]])
            case "infinity":
                raise Unsure
        return self._chosen(term, scope) if op in (*_MAY_NOT_EXIST, "witness") else super()._value(term, scope)

    def _vector(self, term: Term, scope: Scope) -> Vector:
        op, args, size = term.op, term.args, self.size(term, scope)
        match op:
            case "vec" if term.name in scope:
                value = scope[term.name]
                if term.indices or term.drawn or not isinstance(value, Vector):
                    raise Unsure
                return value if len(value.entries) == size else _sequence(size, value.at)
            case "vec":
                key, outcome = self.key(term, scope), scope.get(OUTCOME, 0)
                return _sequence(size, lambda index: self.names.number(term, (*key, index), outcome))
            case "origin":
                return _sequence(size, lambda _: ZERO)
            case "vector":
                return _sequence(size, lambda index: self._value(term.body, scope | {term.index.name: index}))
            case "if":
                return self._vector(args[1 if self._truth(args[0], scope) else 2], scope)
            case "sum" | "sum-over":
                parts = [self._vector(term.body, inner) for inner in self.scopes(term, scope)]
                return _sequence(size, lambda index: total_of(part.at(index) for part in parts))
            case "+" | "-" | "*" | "/" | "neg":
                values = [self._read(arg, scope) for arg in args]
                if op == "/":
                    self._function(op, ZERO, values[1])  # undefined even with no entries
                return _sequence(
                    size, lambda k: self._function(op, *[x.at(k) if isinstance(x, Vector) else x for x in values])
                )
        return self._chosen(term, scope)

    def _set(self, term: Term, scope: Scope) -> frozenset[int]:
        if term.op == "if":
            return self._set(term.args[1 if self._truth(term.args[0], scope) else 2], scope)
        if term.op == "filter":
            kept = [inner for inner in self.scopes(term, scope) if self._truth(term.body, inner)]
            return frozenset(inner[term.index.name] for inner in kept)
        span = self.span(term, scope)
        if term.op == "span":
            return frozenset(span)
        key, outcome = self.key(term, scope), scope.get(OUTCOME, 0)
        return frozenset(index for index in span if self.names.number(term, (*key, index), outcome) > 0)

    def span(self, term: Term, scope: Scope) -> range:
        first, last = (self._value(end, scope) for end in term.args[-2:])
        first, last = int(self._function("ceil", first)), int(self._function("floor", last))
        if last - first > 4 * MAX_SIZE:
            raise Unsure
        return range(first, last + 1)

    # What may fail to exist

    def _chosen(self, term: Term, scope: Scope) -> Any:
        if term.op == "witness":
            scopes = self.scopes(term, scope)
            failing = next((inner for inner in scopes if not self._truth(term.body, inner)), None)
            self.guessed |= failing is None and self._is_sampled(term, scope)
            value = failing and failing[term.index.name]
        else:
            value = self._perhaps(term, scope)
        if value is not None:
            return value
        junk = self._outside(Fraction(-7 if term.integer else "-22/7"))
        if term.op in _EXTREMES and term.domain.sort.name == "SET":  # the lowering picks a value of its own
            raise Unsure
        return junk if term.dimension is None else _sequence(self.size(term, scope), lambda index: junk * index)

    def _perhaps(self, term: Term, scope: Scope) -> Any:
        """The value, or None if there is none."""
        if term.op in _MEANS:
            return self._remembered(term, scope, lambda: self._mean(term, scope))
        if term.op in _EXTREMES:
            return self._remembered(term, scope, lambda: self._extreme(term, scope))
        if term.op in ("diff", "integral", "series"):
            self.guessed = True
            return self._remembered(term, scope, lambda: self._limit(term, scope))
        owner, point = self._read(term.args[0], scope), as_point(self._read(term.args[1], scope))
        if term.op == "proj":
            found = owner.nearest(point) if isinstance(owner, Convex) else None if owner.finite else _unsure()
        elif not isinstance(owner.bowl(len(point)), Bowl):
            return (
                self._slope(term, owner, point) if term.op == "grad" else self._subgradient(term, owner, point, scope)
            )
        elif term.op == "grad":
            found = owner.bowl(len(point)).gradient(point)
        else:
            bowl, region = owner.bowl(len(point)), self._convex(term.args[2], scope)
            is_lawful = bowl.is_convex(region) and region.holds(point)
            found = bowl.subgradient(point, region, Random(hash((bowl, point)))) if is_lawful else None
        return None if found is None else _like(term, found)

    def _limit(self, term: Term, scope: Scope) -> Value | None:
        def curve(x: Fraction) -> Value:
            return self._value(term.body, scope | {term.index.name: x})

        if term.random and self.space.rare:  # these methods cannot follow a term to where it is huge
            raise Unsure
        if term.op == "diff":
            depth = scope.get(DEPTH, -1) + 1
            x, scope = exact(self._value(term.domain, scope)), scope | {DEPTH: depth}
            return self._derivative(curve, x, depth)
        if term.domain.op != ("interval" if term.op == "integral" else "integers"):
            raise Unsure
        low, high = self._interval(term.domain, scope)
        if term.op == "integral":
            return None if None not in (low, high) and low > high else limits.integral(curve, low, high)
        if None not in (low, high):
            return total_of(map(curve, map(Fraction, self.span(term.domain, scope))))
        tails = [(1, 1), (0, -1)] if low is high else [(-(-low // 1), 1)] if high is None else [(high // 1, -1)]
        parts = [limits.series(curve, *tail) for tail in tails]
        return None if any(part is None for part in parts) else total_of(parts)

    def _derivative(self, curve: limits.Curve, x: Fraction, depth: int) -> Value | None:
        """The curve must be defined near the point. If it is not even so at the point, `defined` says that."""
        total, self.total = self.total, False
        try:
            try:
                curve(x)
            except Undefined:
                return _unsure() if total else None
            return limits.derivative(curve, x, depth)
        except Undefined:
            return None
        finally:
            self.total = total

    def _extreme(self, term: Term, scope: Scope) -> Any:
        sign, domain = _EXTREMES[term.op], self._read(term.domain, scope)

        def cost(point: Point) -> Value:
            return combine("*", Fraction(sign), self._value(term.body, self._at(term, point, scope)))

        is_set = isinstance(domain, frozenset)
        points = [as_point(inner[term.index.name]) for inner in self.scopes(term, scope)]
        if not points:
            return None if is_set or domain.finite else _unsure()
        best = _cheapest(cost, points if is_set or self.names.prefers_first else points[::-1])
        if not is_set and not domain.finite:
            self.guessed = True
            best = _polished(cost, best, points, domain)
        if not term.op.endswith("iser"):
            return combine("*", Fraction(sign), cost(best))
        if not is_set and not self.names.random:  # then the instance makes the choice, if there is one to make
            ties = {best, *[point for point in points if compare(cost(point), cost(best)) == 0]}
            shown = ties.intersection(self.chosen.values()) if len(ties) > 1 else ties
            best = shown.pop() if len(shown) == 1 else _unsure()
        return _like(term, best)

    # Regions and functions

    def _at(self, binder: Term, point: Point, scope: Scope) -> Scope:
        return scope | {binder.index.name: _like(binder.index, point)}

    def _is_sampled(self, binder: Term, scope: Scope) -> bool:
        return binder.domain.sort.name == "REGION" and not self._region(binder.domain, scope).finite

    def _points(self, region: Region, size: int) -> list[Point]:
        points = region.points(self.fine)
        self.work -= len(points)
        if self.work < 0:
            raise Unsure
        return [*points, *[point for point in self.sights if len(point) == size and region.holds(point)]]

    def _interval(self, term: Term, scope: Scope) -> tuple[Fraction | None, Fraction | None]:
        low, high = (None if _is_infinite(end) else exact(self._value(end, scope)) for end in term.args)
        return low, high

    def _region(self, term: Term, scope: Scope) -> Region:
        match term.op:
            case "region":
                return self.names.region(term, self.key(term, scope), scope.get(OUTCOME, 0), self.size(term, scope))
            case "reals":
                return Box(((None, None),))
            case "space" | "simplex":
                size = self.size(term, scope)
                return (
                    Scatter(()) if not size else Simplex(size) if term.op == "simplex" else Box(((None, None),) * size)
                )
            case "filter":
                whole = self._region(term.domain, scope)
                return Part(whole, lambda point: self._truth(term.body, self._at(term, point, scope)))
        low, high = self._interval(term, scope)
        if term.op == "integers" and None not in (low, high):
            every = Scatter(tuple((Fraction(index),) for index in self.span(term, scope)))
            return Part(every, lambda _: True)
        line = Scatter(()) if None not in (low, high) and low > high else Box(((low, high),))
        return line if term.op == "interval" else Part(line, lambda point: point[0].denominator == 1)

    def _convex(self, term: Term, scope: Scope) -> Convex:
        """The manual gives the classes of functions a meaning on convex sets alone."""
        region = self._region(term, scope)
        return region if isinstance(region, Convex) else _unsure()

    def _callable(self, term: Term, scope: Scope) -> Any:
        if term.op == "fn":
            return self.names.function(term, self.key(term, scope), scope.get(OUTCOME, 0))
        return Formula(lambda point: self._value(term.body, scope | {term.index.name: point}))

    def _in_class(self, formula: Term, scope: Scope) -> bool:
        function, *numbers, _ = (self._read(arg, scope) for arg in formula.args)
        region, numbers = self._convex(formula.args[-1], scope), list(map(exact, numbers))
        bowl = function.bowl(len(region.corners[0]))
        if not isinstance(bowl, Bowl):
            return self._seems_in_class(formula, function, region, numbers, scope)
        self.sights += [kink for kink in bowl.kinks() if kink not in self.sights]
        match formula.op:
            case "concave":
                return (-bowl).is_convex(region)
            case "differentiable":
                return bowl.is_differentiable(region)
            case "smooth":
                return bowl.is_smooth(region, *numbers)
            case "lipschitz":
                return bowl.is_lipschitz(region, *numbers)
        return bowl.is_convex(region, *numbers, in_1_norm=formula.op.endswith("-1"))

    def _slope(self, like: Term, function: Formula, point: Point) -> Value | Vector | None:
        """The gradient of a function that is given by a formula."""

        def along(place: int) -> limits.Curve:
            return lambda x: function(_like(like, (*point[:place], x, *point[place + 1 :])))

        self.guessed = True
        slopes = [limits.derivative(along(place), x, 0) for place, x in enumerate(point)]
        if any(slope is None for slope in slopes):
            return None
        return slopes[0] if like.dimension is None else Vector(tuple(slopes))

    def _subgradient(self, term: Term, function: Formula, point: Point, scope: Scope) -> Value | Vector | None:
        region = self._convex(term.args[2], scope)
        if not (region.holds(point) and self._in_class(Term("convex", term.args[::2]), scope)):
            return None
        if self.names.random:  # any will do
            slope = self._slope(term, function, point)
            return _unsure() if slope is None else slope
        slope = self.chosen.get(self._owner(term, scope)) or _unsure()
        for other in self._points(region, len(point)):
            rise = combine("-", function(_like(term, other)), function(_like(term, point)))
            if ball(rise) < ball(dot(slope, moved(other, -1, point))):
                raise WrongVerdict(f"{slope} is no subgradient at {point}, as {other} shows")
        return _like(term, slope)

    def _seems_in_class(self, formula: Term, function: Formula, region: Convex, numbers: list, scope: Scope) -> bool:
        """By the definition, on chords of the grid. A chord that is too close to call counts as sound."""
        self.guessed, op, (limit,) = True, formula.op, numbers or [ZERO]
        points = self._points(region, len(region.corners[0]))
        points = points[:: 1 + len(points) // 40]

        def value(point: Point) -> Value:
            return function(_like(formula.args[-1], point))

        def excess(a: Point, b: Point) -> Value:
            step = moved(a, -1, b)
            length = sum(map(abs, step)) ** 2 if op.endswith("-1") else sum(x * x for x in step)
            if op in ("lipschitz", "smooth"):
                ends = [[value(end)] if op == "lipschitz" else slopes[end] for end in (a, b)]
                change = total_of(self._function("^", combine("-", x, y), TWO) for x, y in zip(*ends, strict=True))
                return combine("-", change, limit * abs(limit) * length)
            bulge = combine(
                "-", value(between(a, b, Fraction(1, 2))), combine("/", combine("+", value(a), value(b)), TWO)
            )
            return -bulge if op == "concave" else combine("+", bulge, limit * length / 8)

        if op in ("differentiable", "smooth"):
            found = {point: self._slope(formula.args[-1], function, point) for point in points}
            if op == "differentiable" or any(slope is None for slope in found.values()):
                return all(slope is not None for slope in found.values())
            slopes = {point: slope.entries if isinstance(slope, Vector) else [slope] for point, slope in found.items()}
        return not any(ball(excess(a, b)) > 0 for place, a in enumerate(points) for b in points[:place])

    # Chance

    def _mean(self, term: Term, scope: Scope) -> Any:
        kind, body = term.op.removesuffix("-given"), term.args[0]
        rounds = self._rounds(term.args[1], scope, 0) if term.op != kind else 0
        column = self._column(body, scope)
        # Given some rounds, a mean may converge though the term is not integrable.
        if (rounds <= 0 or not self.total) and not self._is_integrable(term, scope):
            return None
        law = self.space.given(rounds, scope.get(OUTCOME, 0))

        def mean(value: Callable[[Any], Value]) -> Value:
            if not body.random:
                return value(column[0])
            return total_of(combine("*", chance, value(column[outcome])) for outcome, chance in law.items())

        if term.dimension is not None:
            return _sequence(self.size(term, scope), lambda index: mean(lambda vector: vector.at(index)))
        centre = mean(Fraction if kind == "Pr" else lambda x: x)
        return centre if kind != "Var" else mean(lambda x: self._function("^", combine("-", x, centre), TWO))

    def _is_integrable(self, mean: Term, scope: Scope) -> bool:
        if not self.space.rare or mean.op.startswith("Pr"):
            return True
        column, power = self._column(mean.args[0], scope), 2 if mean.op.startswith("Var") else 1
        sizes = [total_of(map(abs, x.entries)) if isinstance(x, Vector) else abs(x) for x in column]
        weighted = [ball(size) ** power * ball(chance) for size, chance in zip(sizes, self.space.chances, strict=True)]
        if not all(part < TAME for outcome, part in enumerate(weighted) if outcome not in self.space.rare):
            raise Unsure
        return all(part < TAME for part in weighted) or (not any(part > ENDLESS for part in weighted) and _unsure())

    def _rounds(self, term: Term, scope: Scope, least: int) -> int:
        rounds = exact(self._value(term, scope))
        if rounds.denominator > 1:
            raise Unsure
        return int(rounds if rounds >= least else self._outside(rounds))

    def _column(self, term: Term, scope: Scope) -> list:
        if not term.random:
            return [self._read(term, scope)] * len(self.space.outcomes)
        scopes = self.everywhere(term, scope)
        return self._remembered(term, scopes[0], lambda: [self._read(term, inner) for inner in scopes], "column")

    def members(self, term: Term, scope: Scope) -> Iterator[tuple[Term, Scope]]:
        """The arguments that a family stands for."""
        if term.op != "family":
            yield term, scope
            return
        if term.domain.random:
            raise Unsure
        for inner in self.scopes(term, scope):
            yield from self.members(term.body, inner)

    def _identities(self, term: Term, scope: Scope) -> list[Hashable]:
        """At each outcome, something that is equal just where the term's values are."""
        if term.op == "family":
            columns = [self._identities(*member) for member in self.members(term, scope)]
            return [tuple(column[outcome] for column in columns) for outcome in self.space.outcomes]
        if term.op == "row":
            self.guessed = True
            scopes = [scope | {OUTCOME: outcome} for outcome in self.space.outcomes]
            return [self.names.row(term, self.key(term, inner), inner[OUTCOME]) for inner in scopes]
        column = self._column(term, scope)
        if term.sort.name in ("NUMBER", "VECTOR"):
            return list(map(as_point, column)) if term.random else [()] * len(column)
        return _unsure() if term.random and any(isinstance(each, Formula) for each in column) else column

    def _declared(self, formula: Term, scope: Scope) -> bool:
        space: Space = self.space
        if formula.op == "independent":
            members = [member for arg in formula.args for member in self.members(arg, scope)]
            return space.are_independent([self._identities(*member) for member in members])
        column = self._identities(formula.args[0], scope)
        rounds = self._rounds(formula.args[-1], scope, 0 if formula.op == "known" else 1)
        if formula.op != "draw":
            is_new = formula.op == "known" or space.are_independent([column, space.history(rounds - 1)])
            return space.settles(column, rounds) and is_new
        chances = list(map(as_point, self._column(formula.args[1], scope)))
        is_lawful = all(p and min(p) >= 0 and sum(p) == 1 for p in chances) and space.settles(chances, rounds - 1)
        if rounds < 1 or not is_lawful:
            return bool(self._outside(ZERO))
        actions = self._column(formula.args[0], scope)
        return space.settles(column, rounds) and all(
            chance == sum(weight for other, weight in space.given(rounds - 1, outcome).items() if actions[other] == arm)
            for outcome in space.outcomes
            for arm, chance in enumerate(chances[outcome], 1)
        )


class Formula(NamedTuple):
    """A function that is given by a formula."""

    rule: Callable[..., Value]

    def __call__(self, *points: Value | Vector) -> Value:
        return self.rule(*points)

    def bowl(self, size: int) -> None:
        return None


def _cheapest(cost: Callable[[Point], Value], points: list[Point]) -> Point:
    best, least = points[0], cost(points[0])
    for point in points[1:]:
        if compare(value := cost(point), least) < 0:
            best, least = point, value
    return best


def _polished(cost: Callable[[Point], Value], best: Point, grid: list[Point], region: Region) -> Point:
    """Step to the vertex of a parabola along each direction. A nudge must then improve nothing."""
    directions = region.directions if isinstance(region, Convex) else _unsure()
    for direction in [*directions] * min(len(directions), 2):
        for step in (NUDGE, -NUDGE):
            ahead = [moved(best, count * step, direction) for count in range(3)]
            here, near, far = (exact(cost(point)) for point in ahead) if region.holds(ahead[2]) else (0, 0, 0)
            if near < here and (bend := here - 2 * near + far) > 0:
                vertex = moved(best, step * (3 * here - 4 * near + far) / (2 * bend), direction)
                best = _cheapest(cost, [best, region.nearest(vertex)])
    turns = product([-1, 0, 1], repeat=len(directions)) if len(directions) < 4 else _unsure()
    around = [
        reduce(lambda p, each: moved(p, NUDGE * each[0], each[1]), zip(turn, directions, strict=True), best)
        for turn in turns
    ]
    around += [between(best, point, NUDGE) for point in grid]
    return best if _cheapest(cost, [best, *filter(region.holds, around)]) == best else _unsure()
