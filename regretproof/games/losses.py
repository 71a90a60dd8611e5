"""Loss functions of which a theorem says only that they are convex, made into something that an opponent can choose.

Each becomes `f[t](y) = dot(slope[t], y)`. If it must be strongly convex, it becomes the parabola with that slope at the
round's prediction and no more curvature than is asked. Against a learner that sees only gradients no other function is
worse, since any other lies above this one and agrees with it at the prediction.

A regulariser is the learner's and not the opponent's, so it has no slope. An exp-concave loss becomes a logarithm.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from regretproof.games.reading import read_by
from regretproof.games.regions import greatest_length
from regretproof.language.plain.attackline import AttackLine
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, conjunction, fresh, subterms, transform
from regretproof.prover.kernel.wide.definitions import wide_head

_PROPERTIES = ("convex", "concave", "differentiable", "smooth", "lipschitz", "strongly_convex")


@dataclass(frozen=True)
class _ConcreteFamily(ABC):
    """What takes the place of one declared function."""

    name: str
    slope_name: str  # empty if the opponent has no choice
    dimension: Term | None

    def slope(self, function: Term) -> Term:
        if not self.slope_name:
            return ZERO if self.dimension is None else app("origin", self.dimension)
        if self.dimension is not None:
            return Term("vec", (*function.indices, self.dimension), self.slope_name)
        return Term("at" if function.indices else "var", function.indices, self.slope_name)

    def _product(self, a: Term, b: Term) -> Term:
        return a * b if self.dimension is None else app("dot", a, b)

    def _length(self, a: Term) -> Term:
        return app("abs" if self.dimension is None else "norm", a)

    def _declaration(self, function: Term) -> Term:
        space = app("reals") if self.dimension is None else app("space", self.dimension)
        return app("member", self.slope(function), space) if self.slope_name else TRUE

    def written_out(self, term: Term) -> Term:
        """With formulas in the place of the function's values and gradients."""
        return transform(term, self._evaluated) if self.name in term.free else term

    def _evaluated(self, term: Term) -> Term:
        if term.op not in ("call", "grad", "subgrad") or term.args[0].name != self.name:
            return term
        return (self._value if term.op == "call" else self._gradient)(*term.args[:2])

    def sufficient(self, hypothesis: Term) -> Term:
        """A condition on the slopes from which the hypothesis follows."""
        op, args = hypothesis.op, hypothesis.args
        if op == "and":
            return conjunction(map(self.sufficient, args))
        if op in ("forall", "all", "implies"):
            body = self.sufficient(args[-1])
            is_idle = body is TRUE or (op == "all" and hypothesis.index.name not in body.free)
            return body if is_idle else hypothesis.with_args((*args[:-1], body))
        condition = self._condition(hypothesis) if op in (*_PROPERTIES, "function") else None
        return self.written_out(hypothesis) if condition is None else condition

    @abstractmethod
    def _value(self, function: Term, point: Term) -> Term: ...

    @abstractmethod
    def _gradient(self, function: Term, point: Term) -> Term: ...

    @abstractmethod
    def _condition(self, declared: Term) -> Term | None:
        """What is enough for a property. None if it is another function's, or nothing is known to be enough."""


@dataclass(frozen=True)
class _Parabolas(_ConcreteFamily):
    curvature: Term
    line: AttackLine

    def _offset(self, function: Term, point: Term) -> Term | None:
        """From the point at which it has that slope. None if that makes no difference."""
        prediction = self.line.prediction
        if self.curvature is ZERO:
            return None
        if len(function.indices) != 1 or prediction.op == "row" or prediction.dimension is not self.dimension:
            return point
        anchor = prediction.replacing(self.line.round, function.indices[0])
        return None if point is anchor else point - anchor

    def _value(self, function: Term, point: Term) -> Term:
        value, offset = self._product(self.slope(function), point), self._offset(function, point)
        if offset is None:
            return value
        bend = self.curvature / 2 * self._product(offset, offset)
        return value + bend if self.slope_name else bend

    def _gradient(self, function: Term, point: Term) -> Term:
        slope, offset = self.slope(function), self._offset(function, point)
        if offset is None:
            return slope
        turn = offset if self.curvature is ONE else self.curvature * offset
        return slope + turn if self.slope_name else turn

    def _condition(self, declared: Term) -> Term | None:
        op, args = declared.op, declared.args
        if args[0].name != self.name:
            return None
        length = self._length(self.slope(args[0]))
        if op == "lipschitz":
            width = ZERO if self.curvature is ZERO else _diameter(args[-1])
            if width is None:
                return None
            return app("<=", length, args[1] if width is ZERO else args[1] - self.curvature * width)
        needs = {"concave": (self.curvature, ZERO), "convex": (ZERO, self.curvature)}
        if op in ("smooth", "strongly_convex"):
            needs[op] = (app("abs", self.curvature), args[1]) if op == "smooth" else (args[1], self.curvature)
        small, large = needs.get(op, (ZERO, ZERO))
        return conjunction([self._declaration(args[0]), TRUE if small is large else app("<=", small, large)])


@dataclass(frozen=True)
class _Logarithms(_ConcreteFamily):
    """A loss f whose `gain`, exp(rate * f), is concave on a bounded `region`. Here that gain is affine."""

    gain: str
    rate: Term
    region: Term
    reach: Term  # the greatest length of a point of the region

    def _value(self, function: Term, point: Term) -> Term:
        return app("log", ONE + self._product(self.slope(function), point) / self.reach) / self.rate

    def _gradient(self, function: Term, point: Term) -> Term:
        slope = self.slope(function)
        return ONE / (self.rate * (self.reach + self._product(slope, point))) * slope

    def _condition(self, declared: Term) -> Term | None:
        op, function = declared.op, declared.args[0]
        if op == "function":
            return TRUE if function.name == self.name else None
        if declared.args[-1] is not self.region:
            return None
        if (op, function.name) == ("concave", self.gain):
            return app("and", self._declaration(function), app("<", self._length(self.slope(function)), 1))
        needs = {"convex": app("<", self.rate, 0), "differentiable": TRUE}
        return needs.get(op) if function.name == self.name else None


def _diameter(region: Term) -> Term | None:
    if region.op == "interval" and not any(part.op == "infinity" for part in subterms(region)):
        return region.args[1] - region.args[0]
    return app("sqrt", 2) if region.op == "simplex" else None


def with_concrete_losses(proof: ProofFile, line: AttackLine) -> tuple[ProofFile, AttackLine]:
    """A game under the theorem that comes back is a game under this one."""
    for family in _logarithms(proof):
        proof, line = _standing_in(family, proof, line)
    for parabolas in _parabolas(proof, line):
        proof, line = _standing_in(parabolas, proof, line)
    return proof, line


def _standing_in(family: _ConcreteFamily, proof: ProofFile, line: AttackLine) -> tuple[ProofFile, AttackLine]:
    """Nothing changes, unless the function goes from the whole statement."""
    lines = [
        replace(each, formula=(family.sufficient if each.kind == "assume" else family.written_out)(each.formula))
        for each in proof.lines
    ]
    if any(family.name in each.formula.free for each in lines if each.kind in ("assume", "define", "show")):
        return proof, line
    arguments, shown, told = (tuple(map(family.written_out, call)) for call in (line.arguments, line.shown, line.told))
    return replace(proof, lines=lines), replace(line, arguments=arguments, shown=shown, told=told)


def _parabolas(proof: ProofFile, line: AttackLine) -> Iterator[_Parabolas]:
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
            is_fixed = moduli and not own[0].args[0].indices and _only_steers_the_learner(name, proof, line)
            slope_name = "" if is_fixed else fresh(f"{name}_slope", taken)
            yield _Parabolas(name, slope_name, own[0].args[-1].dimension, next(iter(moduli), ZERO), line)


def _only_steers_the_learner(function: str, proof: ProofFile, line: AttackLine) -> bool:
    """Whether the prediction is defined from the function, of which no call is told anything."""
    definitions, prediction = proof.statement.definitions, line.prediction.name
    others = [each for each in definitions if wide_head(each).name != prediction]
    passed = (*line.arguments, *line.shown, *line.told)
    return function in read_by([line.prediction], definitions) - read_by(passed, others)


def _logarithms(proof: ProofFile) -> Iterator[_Logarithms]:
    statement = proof.statement
    taken = conjunction(statement.formulas).free
    concave = [part for part in subterms(*statement.hypotheses) if part.op == "concave"] if statement.wide else []
    for gain, region in (each.args for each in concave):
        from regretproof.prover.instances.functions.equations import function_equations  # slow to load

        equations = function_equations(statement.definitions)
        equation = equations.get(gain.name)
        if equation is None or equation.value.op != "exp" or (reach := greatest_length(region)) is None:
            continue
        exponent = equation.value.args[0]
        call = _called_factor(exponent)
        if call is None or (call.args[0].indices, call.args[1:]) != (equation.indices, equation.arguments):
            continue
        name, rate = call.args[0].name, _without(call, exponent)
        is_declared = name and name not in equations
        if is_declared and rate.free <= taken - {name}:
            yield _Logarithms(name, fresh(f"{name}_slope", taken), region.dimension, gain.name, rate, region, reach)


def _called_factor(product: Term) -> Term | None:
    """The call of a function, in a term that is a multiple of just that."""
    if product.op == "call":
        return product
    moving = [arg for arg in product.args if any(part.op == "call" for part in subterms(arg))]
    is_linear = len(moving) == 1 and (product.op in ("*", "neg") or (product.op == "/" and product.args[0] in moving))
    return _called_factor(moving[0]) if is_linear else None


def _without(factor: Term, product: Term) -> Term:
    if product.op == "*" and factor in product.args:
        return product.args[product.args[0] is factor]
    return ONE if product is factor else product.with_args(_without(factor, arg) for arg in product.args)
