"""Orienting an equation of the context into a rewrite rule, and applying one."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, quantifiers, substitute, subterms
from regretproof.prover.kernel.rules import Theorem, generalise
from regretproof.prover.search.algebra import PLAIN, linear_in, literal, offset, sequences_in, top_atoms
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.context import Context, RewriteRule
from regretproof.prover.search.engine.instances import indices_in, matching_indices
from regretproof.prover.search.engine.session import is_fresh
from regretproof.prover.search.limits import LIMITS


def by_rewrite_rule(ctx: Context, atom: Term) -> Theorem | None:
    """The equation for the atom that the first rule to match it gives."""
    for rule in ctx.rewrite_rules:
        if (atom.op, atom.name) != (rule.left.op, rule.left.name):
            continue
        if rule.descent and not _may_unroll(ctx, atom, rule.descent):
            continue
        ranges, _ = quantifiers(rule.theorem.claim)
        for values in matching_indices(rule.theorem.claim, indices_in([atom])):
            here = {index.name: value for (index, _, _), value in zip(ranges, values, strict=True)}
            if normal(substitute(rule.left, here)) is atom and (found := ctx.instance(rule.theorem, values)):
                return found
    return None


def _may_unroll(ctx: Context, entry: Term, descent: Fraction) -> bool:
    """A recurrence takes W[t+2] back as far as the shortest range in sight, and W[3] back to its start."""
    base, shift = offset(entry.args[0])
    lowest = ctx.shortest.get(base, 0) if base.free else shift - LIMITS.unrolled_recurrence
    return lowest <= shift - descent and shift <= LIMITS.unrolled_recurrence


def oriented(ctx: Context, theorem: Theorem) -> RewriteRule | None:
    """The equation solved for an atom that it can eliminate, if it has one."""
    claim = theorem.claim
    if claim.op == "forall" and quantifiers(claim)[1].op == "=":
        inner, index = ctx.open(*claim.ends)
        instance = inner.instance(theorem, [index])
        found = oriented(inner, instance) if instance else None
        if found and index.name in found.left.free:
            return replace(found, theorem=generalise(index, *claim.ends, found.theorem))
    if claim.op != "=":
        return None
    simple = ctx.simplify(claim.args[0] - claim.args[1])
    for atom in _candidates(claim, right(simple)):
        line = linear_in(right(simple), atom)
        if line is None or literal(line[0]) is None:
            continue
        slope, rest = line
        value = normal(-rest / slope)
        descent = _descent(atom, value)
        if descent is not None and _keeps_integers(atom, value):
            return RewriteRule(hence(app("=", atom, value), theorem, simple), atom, descent)
    return None


def _candidates(equation: Term, difference: Term) -> list[Term]:
    """The atoms to solve for. With no name alone on one side, only the likes of `1 - x = 0` or `sum(...) = 1`."""
    unknowns, sums = top_atoms(difference), top_atoms(difference, "sum")
    found = [normal(side) for side in equation.args if side.op in PLAIN]
    if all(atom.op == "var" for atom in unknowns):
        found += filter(is_fresh, unknowns)
    if len(sums) == 1:
        return found + sums
    if len(unknowns) == 1 and unknowns[0].op in PLAIN:
        return found + unknowns
    return found


def _keeps_integers(atom: Term, value: Term) -> bool:
    """An integer must stay one, and a size must stay easy to compare at the end of a range."""
    if not atom.integer:
        return True
    return value.integer and (atom.op != "var" or all(part.op in PLAIN for part in top_atoms(value)))


def _descent(atom: Term, value: Term) -> Fraction | None:
    """How far back the value reads the atom's own sequence: 0 if not at all, None if rewriting might not end."""
    if atom.op == "sum":
        return None if sequences_in(value) else Fraction(0)
    gaps = []
    for part in subterms(value):
        if part.name == atom.name:
            gap = literal(atom.args[0] - part.args[0]) if atom.args else None
            if gap is None or gap <= 0:
                return None
            gaps.append(gap)
    return max(gaps, default=Fraction(0))
