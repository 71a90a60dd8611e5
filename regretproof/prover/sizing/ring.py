"""The prover at the strength of polynomial arithmetic: it sees each exponential, logarithm and sum as an unknown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from regretproof.logic.statement import Statement
from regretproof.logic.terms import FORMULAS, ONE, ZERO, Term, app, conjuncts, num, var
from regretproof.prover.kernel.domain import defined
from regretproof.prover.sizing.bounds import Estimate
from regretproof.prover.sizing.forms import Form, atoms, is_bracket
from regretproof.prover.sizing.record import NOTHING, STRICT, Record, using
from regretproof.prover.sizing.scope import Scope

MAX_PREMISES = 12
Arithmetic = Callable[[Statement], bool]  # whether polynomial arithmetic proves it


class Abstraction:
    """Forms as terms of polynomial arithmetic, with a fresh variable for each other atom."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.unknowns: dict[Term, Term] = {}

    def term(self, form: Form) -> Term:
        total = ZERO
        for factors, coefficient in form.items():
            product = num(coefficient)
            for atom, power in factors:
                base = self._atom(atom) if abs(power) == 1 else self._atom(atom) ** abs(Fraction(power))
                product = product * base if power > 0 else product / base
            total += product
        return total

    def relation(self, bound: Estimate) -> Term:
        return app("=" if bound.is_equation else ">" if STRICT in bound.record else ">=", self.term(bound.form), 0)

    def _atom(self, atom: Term) -> Term:
        if not atom.free or atom.op == "var":
            return atom
        if is_bracket(atom):
            return self.term(self._scope.laws.form(atom))
        if atom.op in ("max", "if"):
            return self._inside(atom)
        return self.unknowns.setdefault(atom, var(f"u'{len(self.unknowns)}", atom.integer))

    def _inside(self, term: Term) -> Term:
        laws = self._scope.laws
        return term.with_args(self._inside(a) if a.op in FORMULAS else self.term(laws.form(a)) for a in term.args)


def by_arithmetic(
    scope: Scope,
    target: Form,
    bounds: Sequence[Estimate],
    sign: Callable[[Term], int],
    proves: Arithmetic,
) -> Record | None:
    """The premises from which polynomial arithmetic gives the target, with none that it can do without."""
    ranges = [bound for bound in bounds if bound.is_range]
    others = [bound for bound in bounds if not bound.is_range]

    def follows(used: Sequence[Estimate], op: str = ">=") -> bool:
        abstraction = Abstraction(scope)
        claim = app(op, abstraction.term(target), 0)
        known = [abstraction.relation(bound) for bound in (*used, *ranges)]
        for atom, unknown in list(abstraction.unknowns.items()):
            if direction := sign(atom):
                is_strict = scope.seems_positive({((atom, 1),): Fraction(direction)})
                known.append(app(">" if is_strict else ">=", unknown * direction, 0))
        return proves(Statement(claim, tuple(dict.fromkeys([*known, *conjuncts(defined(claim))]))))

    def record(used: Sequence[Estimate]) -> Record:
        solving = (
            NOTHING
            if not used
            else using("dividing" if len(used) == 1 and used[0].compares_two_products else "solving")
        )
        return solving.union(*[bound.record for bound in used]) - {STRICT}

    near = _nearest(target, others)
    if follows([]):
        near = []
    elif not near or not follows(near):
        return None
    # Givens go first, since a line of the writer's own is cheaper.
    for bound in sorted(near, key=lambda bound: any(use.kind == "line" for use in bound.record)):
        rest = [other for other in near if other is not bound]
        if rest and follows(rest):
            near = rest
    is_strict = scope.seems_positive(target) and follows(near, ">")
    return record(near) | {STRICT} if is_strict else record(near)


def _nearest(target: Form, bounds: Sequence[Estimate]) -> list[Estimate]:
    """Those linked to the target by shared atoms, the most closely linked first."""
    seen, near = {atom for atom in _leaves(target) if atom.free}, list[Estimate]()
    while linked := [b for b in bounds if b not in near and not seen.isdisjoint(_leaves(b.form))]:
        near += sorted(linked, key=lambda bound: len(_leaves(bound.form) - seen))
        seen.update(atom for bound in linked for atom in _leaves(bound.form) if atom.free)
    return near[:MAX_PREMISES]


def _leaves(form: Form) -> set[Term]:
    found, pending = set(), atoms(form)
    while pending:
        term = pending.pop()
        if term.op in ("+", "*", "^", "max", "if", *FORMULAS):
            pending += term.args
        elif term is not ONE:
            found.add(term)
    return found
