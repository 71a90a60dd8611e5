"""Equations that the simplifier applies from left to right."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, quantifiers, substitute, subterms
from regretproof.prover.kernel.rules import Theorem, generalise
from regretproof.prover.search.algebra import PLAIN, linear_in, literal, offset, top_atoms
from regretproof.prover.search.toolkit import hence
from regretproof.prover.search.universals import choices, indices_in

if TYPE_CHECKING:
    from regretproof.prover.search.context import Context


@dataclass(frozen=True)
class Equation:
    theorem: Theorem  # `left = right`, perhaps for every index
    left: Term  # an atom
    descent: Fraction = Fraction(0)  # for a recurrence, how far its first index goes down

    def applied(self, ctx: Context, atom: Term) -> Theorem | None:
        if (atom.op, atom.name) != (self.left.op, self.left.name):
            return None
        if self.descent:
            base, shift = offset(atom.args[0])
            if shift - self.descent < (ctx.shortest.get(base, 0) if base.free else shift - 8) or shift > 8:
                return None
        ranges, _ = quantifiers(self.theorem.claim)
        for values in choices(self.theorem.claim, indices_in([atom])):
            here = {index.name: value for (index, _, _), value in zip(ranges, values, strict=True)}
            if normal(substitute(self.left, here)) is atom and (found := ctx.instance(self.theorem, values)):
                return found
        return None


def oriented(ctx: Context, theorem: Theorem) -> Equation | None:
    """The equation solved for an atom that it can eliminate, if it has one."""
    claim = theorem.claim
    if claim.op == "forall" and quantifiers(claim)[1].op == "=":
        _, first, last, _ = claim.args
        inner, index = ctx.open(first, last)
        instance = inner.instance(theorem, [index])
        found = oriented(inner, instance) if instance else None
        if found and index.name in found.left.free:
            return replace(found, theorem=generalise(index, first, last, found.theorem))
    if claim.op != "=":
        return None
    simple = ctx.simplify(claim.args[0] - claim.args[1])
    difference = simple.claim.args[1]
    written = [normal(side) for side in claim.args if side.op in PLAIN]
    sums = [atom for atom in top_atoms(difference) if atom.op == "sum"]
    # With no name alone on one side, only an equation such as `1 - x = 0` or `sum(...) = 1` is solved.
    if all(atom.op == "var" for atom in top_atoms(difference)):  # an index of the search's own goes first
        written += [atom for atom in top_atoms(difference) if "'" in atom.name]
    for atom in written + (top_atoms(difference) if len(top_atoms(difference)) == 1 or len(sums) == 1 else []):
        line = linear_in(difference, atom) if atom.op in (*PLAIN, "sum") else None
        if line and literal(line[0]) is not None and (not sums or atom in written or atom is sums[0]):
            value = normal(-line[1] / line[0])
            descent = _descent(atom, value)
            if descent is not None and (not atom.integer or (value.integer and (atom.op != "var" or _plain(value)))):
                return Equation(hence(app("=", atom, value), theorem, simple), atom, descent)
    return None


def _plain(size: Term) -> bool:
    """Whether a size would still be easy to compare at the end of a range."""
    return all(atom.op in PLAIN for atom in top_atoms(size))


def _descent(atom: Term, value: Term) -> Fraction | None:
    """How far back the value reads the atom's own sequence: 0 if not at all, None if rewriting might not end."""
    if atom.op == "sum":
        return None if any(part.op == "at" for part in subterms(value)) else Fraction(0)
    own = [part for part in subterms(value) if part.name == atom.name]
    gaps = [literal(atom.args[0] - part.args[0]) or Fraction(0) if atom.args else Fraction(0) for part in own]
    return max(gaps, default=Fraction(0)) if all(gap > 0 for gap in gaps) else None
