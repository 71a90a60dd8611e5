"""A statement's terms, once its dimensions are numbers and its functions and convex sets belong to families.

What comes out speaks of numbers and finite sets alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial, reduce
from itertools import count

from regretproof.logic.terms import (
    BINDERS,
    ONE,
    TRUE,
    WIDE_BINDERS,
    ZERO,
    Term,
    app,
    at,
    conjunction,
    fresh,
    is_infinite,
    num,
    var,
)
from regretproof.logic.wide_operators import REGION, SET, VECTOR, WIDE_OPERATORS
from regretproof.prover.instances.building import WRITTEN_OUT, inner, length, make, total
from regretproof.prover.instances.functions.choices import independent_choices, skeleton
from regretproof.prover.instances.functions.elimination import (
    Infimum,
    for_all,
    infimum,
    minimiser,
    on_a_ball,
    on_a_part,
    restricted,
)
from regretproof.prover.instances.functions.equations import FunctionEquation
from regretproof.prover.instances.functions.families import FunctionFamily, SetFamily, parameter, shape_in, value_in
from regretproof.prover.instances.functions.polynomials import names_of
from regretproof.prover.instances.functions.properties import Behaviour, LocalBehaviour
from regretproof.prover.instances.functions.shapes import (
    BoxShape,
    Chart,
    ConvexShape,
    Entries,
    LineStretch,
    SimplexShape,
)
from regretproof.prover.instances.functions.slopes import Graph
from regretproof.prover.instances.narrowing import ARBITRARY, HIDDEN, OutOfReachError

PROPERTIES = ("convex", "concave", "differentiable", "smooth", "lipschitz", "strongly_convex", "strongly_convex-1")
LOWEST, HIGHEST = ("least", "minimiser", "inf"), ("greatest", "maximiser", "sup")
MAX_DIMENSION = 128
_MAX_UNROLLED = 12  # values of one index
_KEPT = ("set", "span", "subset", "card", "diff", "integral", "series", "interval", "integers", "infinity")


class Polarity(Enum):
    """What may stand for a formula."""

    STRONGER = 1
    EXACT = 0
    WEAKER = -1

    @property
    def opposite(self) -> Polarity:
        return Polarity(-self.value)


class Concretion:
    def __init__(
        self,
        formulas: Sequence[Term],
        equations: Mapping[str, FunctionEquation],
        functions: Mapping[str, FunctionFamily],
        sets: Mapping[str, SetFamily],
    ) -> None:
        """The formulas are those of the statement."""
        self.equations, self.functions, self._sets = equations, functions, sets
        self._names, self._texts = conjunction(formulas).free, independent_choices(formulas)
        self.signatures: dict[str, tuple[int | None, ...]] = {}  # the dimension of each argument of a function
        self._numbers = count()
        self._terms: dict[tuple[Term, Polarity], Term] = {}
        self._vectors: dict[Term, Entries] = {}
        self._graphs: dict[tuple[Term, int | None], Graph] = {}

    def term(self, term: Term, polarity: Polarity = Polarity.EXACT) -> Term:
        """A number, a finite set or a formula."""
        if (term, polarity) not in self._terms:
            translate = self._wide if term.op in WIDE_OPERATORS else self._core
            self._terms[term, polarity] = translate(term, polarity)
        return self._terms[term, polarity]

    def entries(self, point: Term) -> Entries:
        if point.sort is not VECTOR:
            return [self.term(point)]
        if point not in self._vectors:
            self._vectors[point] = self._entries(point)
        return self._vectors[point]

    def size(self, term: Term) -> int | None:
        """The dimension of a vector, or of a region's points."""
        if term.dimension is None:
            return None
        size = self.term(term.dimension)
        if size.op != "num" or not size.integer or not 1 <= size.value <= MAX_DIMENSION:
            raise OutOfReachError(f"{size} is no small dimension")
        return int(size.value)

    def _variable(self, stem: str = f"{HIDDEN}y") -> Term:
        return var(f"{stem}{next(self._numbers)}")

    def hypothesis(self, formula: Term) -> Term:
        """A formula that implies this one if it holds for all values of the names that begin with ARBITRARY."""
        try:
            return self.term(formula, Polarity.STRONGER)
        except OutOfReachError:
            if formula.op == "and":
                return make("and", *map(self.hypothesis, formula.args))
            if formula.op == "implies":
                return make("implies", self.term(formula.args[0], Polarity.WEAKER), self.hypothesis(formula.args[1]))
            if formula.op == "forall" or (formula.op == "all" and formula.domain.sort is SET):
                return self._over_indices(formula, self.hypothesis)
            if formula.op not in ("all", *PROPERTIES):
                raise
        arbitrary = partial(self._variable, ARBITRARY)
        if formula.op != "all":
            condition, chart = self._behaves(formula, LocalBehaviour, arbitrary)
            return make("and", self.shape(formula.args[-1])[1], make("implies", chart.holds(), condition))
        chart, point, condition = self._opened(formula, arbitrary)
        inside = make("and", chart.holds(), self.term(condition, Polarity.WEAKER))
        return make("implies", inside, self.hypothesis(formula.body.replacing(formula.index, point)))

    # Numbers and formulas

    def _core(self, term: Term, polarity: Polarity) -> Term:
        op, args = term.op, term.args
        if term.drawn:
            raise OutOfReachError(f"{term} is random")
        if not args or term.name:
            return term.with_args(map(self.term, args))
        if op in BINDERS:
            return self._over_indices(
                term, lambda body: self.term(body, polarity if op == "forall" else Polarity.EXACT)
            )
        if op in ("and", "or"):
            return make(op, *[self.term(part, polarity) for part in args])
        if op in ("not", "implies"):
            rest = [self.term(part, polarity) for part in args[1:]]
            return TRUE if TRUE in rest else make(op, self.term(args[0], polarity.opposite), *rest)
        if op in ("=", "!=") and args[0].sort is VECTOR:
            same = make("and", *[make("=", a, b) for a, b in zip(*map(self.entries, args), strict=True)])
            return same if op == "=" else make("not", same)
        if op == "^" and args[0].op == "norm" and args[1] is num(2):
            return inner(*[self.entries(args[0].args[0])] * 2)
        return make(op, *map(self.term, args))

    def _over_indices(self, binder: Term, translate: Callable[[Term], Term]) -> Term:
        """A binder over a range, written out if that is short. Or one over a finite set."""
        index, *outside, body = binder.args
        outside = [self.term(each) for each in outside]
        if binder.op in WRITTEN_OUT and all(end.op == "num" and end.integer for end in outside):
            values = range(int(outside[0].value), int(outside[1].value) + 1)
            if 1 <= len(values) <= _MAX_UNROLLED:
                parts = [translate(body.replacing(index, num(value))) for value in values]
                return reduce(lambda a, b: make(WRITTEN_OUT[binder.op], a, b), parts)
        if index.name in self._names:  # it would capture that name in the value of a defined function
            renamed = var(fresh(index.name + HIDDEN, self._names | body.free), index.integer)
            index, body = renamed, body.replacing(index, renamed)
        return make(binder.op, index, *outside, translate(body))

    def _wide(self, term: Term, polarity: Polarity) -> Term:
        match term.op, term.args:
            case "entry", (vector, index):
                return _chosen(self.entries(vector), self.term(index))
            case "dot", (a, b):
                return inner(self.entries(a), self.entries(b))
            case "norm", (vector,):
                return length(self.entries(vector))
            case "norm-1" | "norm-inf", (vector,):
                sizes = [make("abs", entry) for entry in self.entries(vector)]
                return total(sizes) if term.op == "norm-1" else make("max", *sizes)
            case "member", (point, region) if region.sort is REGION:
                return self._lies_in(point, region, polarity)
            case "member", (point, indices):
                index = self.term(point)
                whole = index if index.integer else make("floor", index)
                return make("and", make("=", whole, index), app("member", whole, self.term(indices)))
            case "call", (function, *arguments):
                return self._value(function, arguments)
            case "function" | "random", _:
                return TRUE
            case "convex_set", (region,):
                return self.shape(region)[1]
            case "all", (_, region, _) if region.sort is REGION:
                return self._for_all(term, polarity)
            case "exists", (value,) if value.op not in _KEPT:
                return self._exists(value, polarity)
            case op, _ if op in PROPERTIES and polarity is not Polarity.EXACT:
                return self._has_property(term) if polarity is Polarity.STRONGER else TRUE
            case "least" | "inf" | "greatest" | "sup", (_, region, _) if region.sort is REGION:
                value = self._infimum(term).value
                return value if term.op in LOWEST else make("neg", value)
            case "grad" | "subgrad" | "proj" | "minimiser" | "maximiser", (_, second, *_) if second.sort is not SET:
                return self._entries(term)[0]
            case op, (_, domain, _) if op in WIDE_BINDERS and (domain.sort is SET or op in _KEPT):
                return self._over_indices(
                    term, lambda body: self.term(body, polarity if op == "all" else Polarity.EXACT)
                )
            case op, args if op in (*_KEPT, "exists") and not term.drawn:
                return term.with_args(map(self.term, args))
        raise OutOfReachError(f"{term} has no concrete form")

    # Points

    def _entries(self, point: Term) -> Entries:
        places = range(self.size(point) or 1)
        match point.op, point.args:
            case "vec", _ if not point.drawn:
                indices = [self.term(index) for index in point.indices]
                return [at(point.name, *indices, num(k + 1), integer=point.integer) for k in places]
            case "origin", _:
                return [ZERO for _ in places]
            case "vector", (index, _, body):
                return [self.term(body.replacing(index, num(k + 1))) for k in places]
            case "sum" | "sum-over", _:
                return [self._over_indices(point, lambda body, k=k: self.entries(body)[k]) for k in places]  # type: ignore[misc]
            case "+" | "-" | "*" | "/" | "neg" | "if", args:
                return [make(point.op, *[self.entries(arg)[k * (arg.sort is VECTOR)] for arg in args]) for k in places]
            case "proj", (region, vector):
                return self.shape(region)[0].nearest(self.entries(vector))
            case "grad", (function, place):
                return self._graph(function, place).gradient(self.entries(place))
            case "subgrad", (function, place, region):
                owner = function.with_args(map(self.term, function.args)) if function.name else function
                favourite = [parameter(owner, f"tangent{k}") for k in places]
                return self._graph(function, place).subgradient(self.entries(place), self.shape(region)[0], favourite)
            case "minimiser" | "maximiser", _:
                return self._minimiser(point)
        raise OutOfReachError(f"{point} has no concrete form")

    def _as_point(self, entries: Entries, like: Term) -> Term:
        """A number or a vector with these entries, to stand for a point of this kind."""
        if like.dimension is None:
            return entries[0]
        place = var(fresh(f"{HIDDEN}place", frozenset().union(*[entry.free for entry in entries])), integer=True)
        vector = app("vector", place, app("span", ONE, like.dimension), _chosen(entries, place))
        self._vectors[vector] = entries
        return vector

    # Regions

    def shape(self, region: Term) -> tuple[ConvexShape, Term]:
        """And that it is not empty."""
        size = self.size(region) or 1
        match region.op:
            case "region" if not region.drawn:
                return shape_in(self._sets[region.name], region.with_args(map(self.term, region.args)), size), TRUE
            case "reals" | "space":
                return BoxShape((LineStretch(None, None),) * size), TRUE
            case "simplex":
                return SimplexShape(size), TRUE
            case "interval" if not (
                _is_plus_infinity(region.args[0]) or _is_plus_infinity(make("neg", region.args[1]))
            ):
                side = LineStretch(*[None if is_infinite(end) else self.term(end) for end in region.args])
                return BoxShape((side,)), make("<=", *side.ends) if side.is_bounded else TRUE
        raise OutOfReachError(f"{region} has no concrete form")

    def _lies_in(self, point: Term, region: Term, polarity: Polarity) -> Term:
        if region.op == "filter":
            condition = self.term(region.body.replacing(region.index, point), polarity)
            return make("and", self._lies_in(point, region.domain, polarity), condition)
        if region.op == "integers":
            return app("member", self.term(point), self.term(region))
        return self.shape(region)[0].holds(self.entries(point))

    def _opened(self, binder: Term, new_variable: Callable[[], Term]) -> tuple[Chart, Term, Term]:
        """A chart of a binder's region, its point as a term, and the condition on it, with all filters in that."""
        region, filters = binder.domain, list[Term]()
        while region.op == "filter":
            region, filters = region.domain, [region, *filters]
        shape, is_not_empty = self.shape(region)
        chart = shape.chart(new_variable)
        point = self._as_point(chart.point, binder.index)
        return chart, point, make("and", is_not_empty, *[each.body.replacing(each.index, point) for each in filters])

    def _for_all(self, formula: Term, polarity: Polarity) -> Term:
        chart, point, condition = self._opened(formula, self._variable)
        body = app("implies", condition, formula.body.replacing(formula.index, point))
        return for_all(self.term(body, polarity), chart)

    def _objective(self, extreme: Term) -> tuple[Term, Chart, Term]:
        """What is to be made least, over which chart, and under what condition."""
        chart, point, condition = self._opened(extreme, self._variable)
        body = self.term(extreme.body.replacing(extreme.index, point))
        return body if extreme.op in LOWEST else make("neg", body), chart, self.term(condition)

    def _infimum(self, extreme: Term) -> Infimum:
        objective, chart, condition = self._objective(extreme)
        if condition.free & names_of(chart.variables):
            return on_a_ball(objective, chart, condition) or on_a_part(objective, chart, condition)
        value, *conditions = infimum(objective, chart)
        return Infimum(value, *[make("and", condition, each) for each in conditions])

    def _minimiser(self, extreme: Term) -> Entries:
        objective, chart, condition = self._objective(extreme)
        if condition.free & names_of(chart.variables):
            chart, _ = restricted(chart, condition, closure=False)
        text = self._texts.get(skeleton(extreme), 0)
        return minimiser(objective, chart, [var(f"{HIDDEN}favourite{text}_{k}") for k in range(len(chart.point))])

    def _exists(self, value: Term, polarity: Polarity) -> Term:
        if value.op in (*LOWEST, *HIGHEST):
            return self._infimum(value).is_finite if value.op in ("inf", "sup") else self._infimum(value).is_attained
        if value.op not in ("grad", "subgrad"):
            raise OutOfReachError(f"{value} has no concrete form")
        graph, point = self._graph(*value.args[:2]), self.entries(value.args[1])
        if value.op == "grad":
            is_known, exists = graph.is_regular(point), graph.sides_agree(point)
        else:  # this stands beside the conditions that the function is convex and that the point is in the region
            is_known, exists = graph.has_subgradient(point, self.shape(value.args[2])[0]), TRUE
        if polarity is Polarity.EXACT and is_known is not TRUE:
            raise OutOfReachError(f"it is not known where {value} exists")
        return make("implies" if polarity is Polarity.WEAKER else "and", is_known, exists)

    # Functions

    def _value(self, function: Term, arguments: Iterable[Term]) -> Term:
        arguments = list(arguments)
        if function.op == "lambda":
            return self.term(function.body.replacing(function.index, *arguments))
        signature = tuple(map(self.size, arguments))
        if function.drawn or self.signatures.setdefault(function.name, signature) != signature:
            raise OutOfReachError(f"{function} is random, or takes arguments of two kinds")
        if equation := self.equations.get(function.name):
            return self.term(equation.value_of(function, arguments))
        entries = [entry for argument in arguments for entry in self.entries(argument)]
        return value_in(self.functions[function.name], function.with_args(map(self.term, function.args)), entries)

    def _graph(self, function: Term, like: Term) -> Graph:
        """The function takes points of the same kind as `like`, which is a point or a region."""
        key = function, self.size(like)
        if key not in self._graphs:
            variables = [self._variable() for _ in range(key[1] or 1)]
            self._graphs[key] = Graph(self._value(function, [self._as_point(variables, like)]), variables)
        return self._graphs[key]

    def _has_property(self, formula: Term) -> Term:
        with suppress(OutOfReachError):
            return self._behaves(formula, Behaviour, self._variable)[0]
        return for_all(*self._behaves(formula, LocalBehaviour, self._variable))

    def _behaves(self, formula: Term, kind: type[Behaviour], new_variable: Callable[[], Term]) -> tuple[Term, Chart]:
        function, *constants, region = formula.args
        graph, (shape, is_not_empty) = self._graph(function, region), self.shape(region)
        if formula.op == "concave":
            graph = Graph(make("neg", graph.value), graph.variables)
        chart, constant = shape.chart(new_variable), self.term(constants[0]) if constants else ZERO
        return make("and", is_not_empty, kind(graph, chart).has(formula.op, constant)), chart


def _chosen(entries: Entries, index: Term) -> Term:
    """The entry at an index that counts from 1."""
    result = entries[-1]
    for place in range(len(entries) - 1, 0, -1):
        result = make("if", make("=", index, place), entries[place - 1], result)
    return result


def _is_plus_infinity(end: Term) -> bool:
    return end.op == "infinity"
