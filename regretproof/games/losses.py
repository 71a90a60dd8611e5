"""Loss functions of which a theorem says only that they are convex, made into something that an opponent can choose.

Each becomes `f[t](y) = dot(slope[t], y)`. If it must be strongly convex, it becomes the parabola with that slope at the
round's prediction and no more curvature than is asked. Against a learner that sees only gradients no other function is
worse, since any other lies above this one and agrees with it at the prediction.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from regretproof.language.plain.attackline import AttackLine
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.terms import ZERO, Term, app, conjunction, fresh, subterms, transform

_PROPERTIES = ("convex", "concave", "differentiable", "smooth", "lipschitz", "strongly_convex")


@dataclass(frozen=True)
class _Parabolas:
    """What stands in for one declared function."""

    name: str
    slope_name: str
    dimension: Term | None
    curvature: Term
    line: AttackLine

    def slope(self, function: Term) -> Term:
        if self.dimension is not None:
            return Term("vec", (*function.indices, self.dimension), self.slope_name)
        return Term("at" if function.indices else "var", function.indices, self.slope_name)

    def _offset(self, function: Term, point: Term) -> Term | None:
        """From the point at which it has that slope. None if they are the same."""
        prediction = self.line.prediction
        if len(function.indices) != 1 or prediction.op == "row" or prediction.dimension is not self.dimension:
            return point
        anchor = prediction.replacing(self.line.round, function.indices[0])
        return None if point is anchor else point - anchor

    def _product(self, a: Term, b: Term) -> Term:
        return a * b if self.dimension is None else app("dot", a, b)

    def _length(self, a: Term) -> Term:
        return app("abs" if self.dimension is None else "norm", a)

    def written_out(self, term: Term) -> Term:
        """With formulas in the place of the function's values and gradients."""
        return transform(term, self._evaluated) if self.name in term.free else term

    def _evaluated(self, term: Term) -> Term:
        if term.op not in ("call", "grad", "subgrad") or term.args[0].name != self.name:
            return term
        function, point = term.args[:2]
        slope = self.slope(function)
        offset = None if self.curvature is ZERO else self._offset(function, point)
        if term.op != "call":
            return slope if offset is None else slope + self.curvature * offset
        value = self._product(slope, point)
        return value if offset is None else value + self.curvature / 2 * self._product(offset, offset)

    def sufficient(self, hypothesis: Term) -> Term:
        """A condition on the slopes from which the hypothesis follows."""
        op, args = hypothesis.op, hypothesis.args
        if op == "and":
            return conjunction(map(self.sufficient, args))
        if op in ("forall", "all", "implies"):
            body = self.sufficient(args[-1])
            is_idle = op == "all" and hypothesis.index.name not in body.free
            return body if is_idle else hypothesis.with_args((*args[:-1], body))
        if op not in (*_PROPERTIES, "function") or args[0].name != self.name:
            return self.written_out(hypothesis)
        length = self._length(self.slope(args[0]))
        if op == "lipschitz":
            width = ZERO if self.curvature is ZERO else _diameter(args[-1])
            if width is None:
                return hypothesis
            return app("<=", length, args[1] if width is ZERO else args[1] - self.curvature * width)
        needs = {"concave": (self.curvature, ZERO), "convex": (ZERO, self.curvature)}
        if op in ("smooth", "strongly_convex"):
            needs[op] = (app("abs", self.curvature), args[1]) if op == "smooth" else (args[1], self.curvature)
        small, large = needs.get(op, (ZERO, ZERO))
        space = app("reals") if self.dimension is None else app("space", self.dimension)
        declared = app("member", self.slope(args[0]), space)
        return declared if small is large else app("and", declared, app("<=", small, large))


def _diameter(region: Term) -> Term | None:
    if region.op == "interval" and not any(part.op == "infinity" for part in subterms(region)):
        return region.args[1] - region.args[0]
    return app("sqrt", 2) if region.op == "simplex" else None


def with_concrete_losses(proof: ProofFile, line: AttackLine) -> tuple[ProofFile, AttackLine]:
    """A game under the theorem that comes back is a game under this one."""
    for family in _families(proof, line):
        lines = [
            replace(each, formula=(family.sufficient if each.kind == "assume" else family.written_out)(each.formula))
            for each in proof.lines
        ]
        arguments, shown, told = (
            tuple(map(family.written_out, call)) for call in (line.arguments, line.shown, line.told)
        )
        if all(family.name not in each.formula.free for each in lines if each.kind in ("assume", "define", "show")):
            proof, line = replace(proof, lines=lines), replace(line, arguments=arguments, shown=shown, told=told)
    return proof, line


def _families(proof: ProofFile, line: AttackLine) -> Iterator[_Parabolas]:
    formulas = proof.statement.formulas
    parts = list(subterms(*formulas)) if proof.statement.wide else []
    properties = [part for part in parts if part.op in _PROPERTIES and part.args[0].op == "fn"]
    taken = frozenset().union(*[formula.free for formula in formulas])
    for name in dict.fromkeys(each.args[0].name for each in properties):
        own = [each for each in properties if each.args[0].name == name]
        calls = [part for part in parts if part.op == "call" and part.args[0].name == name]
        moduli = [each.args[1] for each in own if each.op == "strongly_convex" and each.args[1].free <= taken]
        is_defined = any(part.op == "=" and part.args[0] in calls for part in subterms(*proof.statement.definitions))
        if not is_defined and all(len(call.args) == 2 for call in calls):
            yield _Parabolas(
                name, fresh(f"{name}_slope", taken), own[0].args[-1].dimension, next(iter(moduli), ZERO), line
            )
