"""A goal's term seen as a function of one of its atoms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import Term, subterms, var
from regretproof.prover.kernel.calculus import NotSmoothError, derivative
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.tables import Array, ValueTable
from regretproof.prover.search.algebra import PLAIN, atoms, coefficient, exp_parts, is_algebraic, replace, top_atoms
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal
from regretproof.prover.search.limits import LIMITS

X = var("x'")  # stands for the atom while a function is being looked at


@dataclass(frozen=True)
class GoalFunction:
    """The goal's term, perhaps divided by something positive, as a function of one of its atoms."""

    atom: Term
    term: Term  # in X
    slope: Term

    def at(self, value: Term) -> Term:
        return replace(self.term, X, value)


def difficulty(term: Term) -> float:
    """How hard the sign of a function of X looks."""
    moving = [atom for atom in atoms(term) if X.name in atom.free]
    score = sum(0.2 if is_algebraic(atom) else 1 for atom in moving) + 0.03 * len(expand(term))
    if X in top_atoms(term) and not all(map(is_algebraic, moving)):  # x and exp(x) are worse than either
        score += 1
    return score


def goal_functions(goal: Goal) -> list[GoalFunction]:
    """The goal as a function of each atom under an exp, a log or a high power, simplest derivative first."""
    found = []
    hard = [atom for atom in atoms(goal.term) if atom.op in ("exp", "log")]
    if not hard:
        hard = [atom for factors in expand(goal.term) for atom, power in factors if power > LIMITS.hopeless_degree]
    for atom in dict.fromkeys(inner for outer in hard for inner in atoms(outer) if inner.op in (*PLAIN, "sum")):
        f = normal(replace(goal.term, atom, X))
        if any(X.name in part.free for part in atoms(f) if part.op == "at") or atom in subterms(f):
            continue
        for form in list(_forms(goal.ctx, f, atom))[: LIMITS.function_forms]:
            try:
                found.append(GoalFunction(atom, normal(form), normal(derivative(normal(form), X))))
            except NotSmoothError:
                break
    return sorted(found, key=lambda function: difficulty(function.slope))[: LIMITS.functions]


def _forms(ctx: Context, f: Term, atom: Term) -> Iterator[Term]:
    """Functions with the sign of f, whose derivatives may be simpler."""
    yield f
    yield from (f / monomial_term(part) for part in exp_parts(f) if X.name in monomial_term(part).free)
    # Alone, a logarithm or the variable itself is gone after one derivative.
    for part in top_atoms(f):
        if part is X or (part.op == "log" and X.name in part.free):
            factor = coefficient(f, part)
            if X.name in factor.free and part not in top_atoms(factor) and (sign := ctx.sign(replace(factor, X, atom))):
                yield (part + (f - factor * part) / factor) * sign


@quiet
def values_on_grid(term: Term, columns: dict[Term, Array]) -> Array:
    """The term in floating point, at points whose coordinates are the columns."""
    count = len(next(iter(columns.values())))
    return RoundedBatch(count, {x.name: ValueTable(column) for x, column in columns.items()}).values(term)
