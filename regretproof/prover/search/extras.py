"""Moves that bring in facts which are too seldom of use to be gathered for every goal."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from regretproof.logic.normal import expand
from regretproof.logic.terms import Term, quantifiers
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import atoms, sequences_in, top_atoms
from regretproof.prover.search.goals import Goal, Move, prove
from regretproof.prover.search.simplify import tidied


def _with_facts(goal: Goal, name: str, facts: list[Theorem | None]) -> Iterator[Move]:
    claims = {known.claim for known in goal.ctx.facts}
    new = [known for known in filter(None, facts) if tidied(goal.ctx, known).claim not in claims]

    def run(budget: float) -> Theorem | None:
        return prove(goal.ctx.keep((name, goal.formula), partial(goal.ctx.knowing, new)), goal.formula, budget)

    if new:
        yield Move(1, run, name)


def first_entries(goal: Goal) -> Iterator[Move]:
    """`a <= z[j] <= b for j in 1..N` says that a <= b, if there is a first entry."""
    numbers = {atom.name for atom in atoms(goal.formula) if atom.op == "var" and not atom.integer}
    bearing = [u for u in goal.ctx.universals if numbers & u.claim.free and not sequences_in(goal.formula)]
    firsts = [goal.ctx.instance(u, [first for _, first, _ in quantifiers(u.claim)[0]]) for u in bearing]
    return _with_facts(goal, "fact", firsts)


def whole_powers(goal: Goal) -> Iterator[Move]:
    """Between integers, it matters that 2^k is one. The simplifier writes 2^(k-1) as 2^k / 2."""
    found = [_as_power(atom) for atom in top_atoms(goal.term) if not atom.integer]
    powers = [power for power in found if power] if all(found) else []
    facts = [goal.ctx.use("power-integer", a=base, k=k - less) for base, k in powers for less in (0, 1)]
    return _with_facts(goal, "arithmetic", facts)


def _as_power(atom: Term) -> tuple[Term, Term] | None:
    """The integers a and k for which the atom is exp(k * log(a))."""
    factors = dict(next(iter(expand(atom.args[0])))) if atom.op == "exp" else {}
    bases = [part.args[0] for part in factors if part.op == "log" and part.args[0].integer]
    counts = [part for part in factors if part.integer]
    return (bases[0], counts[0]) if bases and counts and list(factors.values()) == [1, 1] else None
