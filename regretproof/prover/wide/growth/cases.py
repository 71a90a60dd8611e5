"""A wide order of growth in its simplest special case, where a family of points can be sought."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, app, conjunction, subterms, transform, var
from regretproof.prover.instances.refuting import questions
from regretproof.prover.kernel.wide.definitions import needed_definitions
from regretproof.prover.kernel.wide.growth import GrowthClaim

OWN = "own#"  # starts the names that stand for parts of the claim
ONLY_OUTCOME = "%1"  # ends a random name on a space with one outcome
_NO_NUMBERS = ("fn", "region", "set")  # a family of numbers would not show what these are


@dataclass(frozen=True)
class CoreGrowth:
    claim: GrowthClaim
    givens: tuple[Term, ...]


def simplest_case(claim: GrowthClaim, statement: Statement) -> CoreGrowth | None:
    """Each point of the result stands for an instance of the statement.

    A special case may put anything for a name. So new names are set equal to the two sides, the variable and the fixed
    names, and the claim is made about those.
    """
    definitions = tuple(needed_definitions(statement))
    parts = list(subterms(claim.excess, claim.scale, *statement.hypotheses, *definitions))
    if not any(part.wide for part in parts):
        return CoreGrowth(claim, (*statement.hypotheses, *definitions))
    fixed = [part for part in parts if part.name in claim.fixed]
    if any(part.op in _NO_NUMBERS for part in parts) or any(part.op != "var" for part in fixed):
        return None
    variable = [claim.variable] if claim.variable else []
    own = {term: var(f"{OWN}{place}") for place, term in enumerate([claim.excess, claim.scale, *variable, *fixed])}
    equations = [app("=", name, term) for term, name in own.items()]
    any_claim = app("<", own[claim.excess], own[claim.scale])  # only the hypotheses of a case are used
    whole = Statement(any_claim, (*equations, *statement.hypotheses), definitions)
    case = next((each.case for each in questions(whole, quick=True, is_defined=True)), None)
    if case is None or case.pending or case.statement.wide:
        return None
    givens = tuple(transform(given, _renamed) for given in case.statement.formulas[1:])
    names = conjunction(givens).free
    if {name.name for name in own.values()} - names or any("%" in name.removesuffix(ONLY_OUTCOME) for name in names):
        return None
    still = frozenset(own[part].name for part in fixed)
    narrowed = GrowthClaim(
        claim.order, own[claim.excess], own[claim.scale], claim.variable and own[claim.variable], still
    )
    return CoreGrowth(narrowed, givens)


def _renamed(term: Term) -> Term:
    """The lowering keeps the names of its own indices to itself."""
    return var(f"i#{term.name[2:]}", integer=True) if term.op == "var" and term.name.startswith("%i") else term
