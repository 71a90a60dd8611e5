"""A quantifier over points that has to fail is given a point, under the quantifier's own letter."""

from __future__ import annotations

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, conjunction, conjuncts, fresh
from regretproof.logic.wide_operators import REGION

_BY_TWO_POINTS = ("convex", "concave", "strongly_convex", "strongly_convex-1", "smooth", "lipschitz")


def witnessed(statement: Statement) -> Statement:
    """A statement whose counterexamples are counterexamples to this one."""
    witnesses = _Witnesses(conjunction([statement.claim, *statement.hypotheses, *statement.definitions]).free)
    claim, hypotheses = (
        witnesses.of(statement.claim, False),
        [witnesses.of(each, True) for each in statement.hypotheses],
    )
    while claim.op == "implies" and not claim.args[0].random:
        condition, claim = claim.args
        hypotheses += conjuncts(condition)
    return Statement(claim, (*hypotheses, *witnesses.memberships), statement.definitions)


class _Witnesses:
    def __init__(self, names: frozenset[str]) -> None:
        self.memberships: list[Term] = []
        self._names = set(names)

    def of(self, formula: Term, holds: bool, bound: frozenset[str] = frozenset()) -> Term:
        """A formula that implies this one if it `holds`, and otherwise one that follows from it."""
        op, args = formula.op, formula.args
        if not formula.wide or (op == "implies" and args[1].op == "exists"):  # a presumption needs no witness
            return formula
        if op in ("and", "or"):
            return formula.with_args([self.of(part, holds, bound) for part in args])
        if op in ("not", "implies"):
            return formula.with_args(
                [self.of(args[0], not holds, bound), *[self.of(part, holds, bound) for part in args[1:]]]
            )
        if op == "all" and formula.domain.sort is REGION and not holds:
            point = self._point(formula.index.name, formula.domain, bound)
            return self._inside(formula.domain, [point], formula.body.replacing(formula.index, point), bound)
        if op in ("forall", "all"):
            return formula.with_body(self.of(formula.body, holds, bound | {formula.index.name}))
        if op in _BY_TWO_POINTS and not holds and args[-1].op not in ("filter", "integers"):
            points = [self._point(letter, args[-1], bound) for letter in "ab"]
            return self._inside(args[-1], points, _between_two_points(formula, *points), bound)
        if op == "differentiable" and not holds:
            point = self._point("a", args[-1], bound)
            return self._inside(args[-1], [point], app("exists", app("grad", args[0], point)), bound)
        return formula

    def _point(self, letter: str, region: Term, bound: frozenset[str]) -> Term:
        name = fresh(letter, self._names | bound)
        self._names.add(name)
        if region.dimension:
            return Term("vec", (region.dimension,), name)
        while region.op == "filter":
            region = region.domain
        return Term("var", name=name, integer=region.op == "integers")

    def _inside(self, region: Term, points: list[Term], formula: Term, bound: frozenset[str]) -> Term:
        """Points are drawn to meet the hypotheses, so a membership goes there if it has no bound variable."""
        inside, failing = [app("member", point, region) for point in points], self.of(formula, False, bound)
        if region.free.isdisjoint(bound):
            self.memberships += inside
            return failing
        return app("implies", conjunction(inside), failing)


def _between_two_points(formula: Term, a: Term, b: Term) -> Term:
    """What a property of a function demands of two points of its convex region, and of their midpoint."""
    function, constant = formula.args[:2]
    at_a, at_b, at_middle = [app("call", function, point) for point in (a, b, (a + b) / 2)]
    mean = (at_a + at_b) / 2
    if a.dimension:
        distance = app("norm-1" if formula.op == "strongly_convex-1" else "norm", a - b)
    else:
        distance = app("abs", a - b)
    match formula.op:
        case "convex":
            return app("<=", at_middle, mean)
        case "concave":
            return app(">=", at_middle, mean)
        case "lipschitz":
            return app("<=", app("abs", at_a - at_b), constant * distance)
        case "smooth":
            return app("<=", app("abs", mean - at_middle), constant / 8 * distance**2)
    return app("<=", at_middle, mean - constant / 8 * distance**2)
