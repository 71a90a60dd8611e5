"""Random names that are set equal to terms. Independence and bounds are known of the terms, so the names give way."""

from __future__ import annotations

from contextlib import suppress

from regretproof.logic.terms import Lambda, Term, substitute, subterms
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.clauses import clauses

_DEEPEST = 4  # names that stand for terms in other such names


def unfolded(knowledge: Knowledge, term: Term) -> Term:
    """A guess: the ranges of the equations have not been looked at."""
    declared = {part.name for clause in clauses(knowledge, "independent") for part in subterms(clause.body)}
    for _ in range(_DEEPEST):
        values: dict[str, Term | Lambda] = {}
        entries: dict[Term, Term] = {}  # such as S[n], of which only this one is set
        for clause in clauses(knowledge, "="):
            name, value = clause.body.args
            if not (name.drawn and name.name in term.free) or name.name in declared | value.free:
                continue
            if len(set(name.indices)) == len(name.indices) and set(name.indices) <= set(clause.variables.values()):
                values.setdefault(name.name, Lambda(name.indices, value) if name.indices else value)
            elif not clause.variables:
                entries.setdefault(name, value)
        with suppress(*MISFITS):
            term = substitute(swapped(term, entries), values)
    return term
