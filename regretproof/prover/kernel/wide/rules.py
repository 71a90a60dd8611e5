"""The rules of inference for wide formulas. Each also takes theorems of the core."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    TRUE,
    WIDE_BINDERS,
    Substitution,
    Term,
    app,
    conjunction,
    conjuncts,
    quantified,
    quantifiers,
    substitute,
    subterms,
    within,
)
from regretproof.logic.wide_operators import SET
from regretproof.prover.kernel.domain import defined, presumed
from regretproof.prover.kernel.rules import Theorem, derive_wide, givens, require, require_arbitrary
from regretproof.prover.kernel.wide.definitions import (
    can_always_be_met,
    check_wide_definitions,
    is_draw,
    needed_definitions,
    wide_head,
)
from regretproof.prover.kernel.wide.laws import LAWS
from regretproof.prover.kernel.wide.lowering import FINITE, check_agreement, lowered
from regretproof.prover.kernel.wide.plainness import is_plain


def suppose(formula: Term) -> Theorem:
    """A formula holds with probability 1 if it does."""
    return derive_wide("hypothesis", formula, call=("suppose", formula), hypotheses=[formula])


def as_a_whole(formula: Term) -> Term:
    """That it holds with probability 1, which is not itself a matter of chance."""
    return app("surely", formula) if formula.random else formula


def withdraw(formula: Term, theorem: Theorem) -> Theorem:
    """From B under the hypothesis A, conclude that B holds if A does at almost every outcome."""
    claim = app("implies", as_a_whole(formula), theorem.claim)
    return derive_wide("logic", claim, theorem, call=("withdraw", formula), hypotheses=theorem.hypotheses - {formula})


def detach(implication: Theorem, *premises: Theorem) -> Theorem:
    """From `A implies B` and each part of A as it is written, conclude B."""
    require(implication.claim.op == "implies", "detach needs an implication")
    condition, conclusion = implication.claim.args
    parts = [part for premise in premises for part in (premise.claim, *conjuncts(premise.claim))]
    require(
        {*parts, *map(as_a_whole, parts)}.issuperset(conjuncts(condition)), "the premises do not give the condition"
    )
    return derive_wide("logic", conclusion, implication, *premises, call=("detach",))


def for_every(index: Term, first: Term, last: Term, theorem: Theorem) -> Theorem:
    """From `first <= t <= last implies P` for an arbitrary integer t. Countably many null sets make a null set."""
    require(index.op == "var" and index.integer and not index.drawn, "only a constant integer can be generalised")
    require(theorem.claim.op == "implies" and theorem.claim.args[0] is within(index, first, last), "no range is given")
    require_arbitrary([index.name], [*theorem.hypotheses, first, last])
    claim = app("forall", index, first, last, theorem.claim.args[1])
    return derive_wide("logic", claim, theorem, call=("for_every", index, first, last))


def put(theorem: Theorem, values: Substitution) -> Theorem:
    """What holds for all values holds for these, in the hypotheses and the claim alike.

    A constant takes a random value only in a formula that is not random, which then holds outcome by outcome.
    """
    formulas = [theorem.claim, *theorem.hypotheses]
    constants = {part.name for part in subterms(*formulas) if part.name in values and not part.drawn}
    if varied := {name for name in constants if values[name].random}:
        require(not theorem.claim.random, "a constant of a random formula takes only constant values")
        require_arbitrary(varied, theorem.hypotheses)
    claim, *hypotheses = [substitute(formula, values) for formula in formulas]
    return derive_wide("instance", claim, theorem, call=("put", tuple(values.items())), hypotheses=hypotheses)


def law(name: str, *terms: Term) -> Theorem:
    """An instance of one of the laws."""
    return derive_wide(name, LAWS[name](*terms), call=("law", name, terms))


def lift(goal: Term, proof: Theorem, *premises: Theorem) -> Theorem:
    """The goal, from a proof in the core of its lowering from that of the premises.

    Unless a premise says that the space is finite, the result is `the expectations exist implies goal`.
    """
    finite = any(premise.claim is FINITE for premise in premises)
    wanted, *known = parts = [lowered(formula, finite) for formula in [goal, *[each.claim for each in premises]]]
    check_agreement(parts)
    allowed = {each for part in known for each in (part.formula, *conjuncts(part.formula))}
    allowed.update(fact for part in parts for fact in part.facts)
    require(proof.claim is wanted.formula and not proof.wide, "what was proved is not the goal")
    require(proof.hypotheses <= allowed, "the proof assumes more than the premises give")
    needs = conjunction(need for part in parts for need in part.needs)
    hypotheses = frozenset[Term]().union(*[premise.hypotheses for premise in premises])
    claim = goal if needs is TRUE else app("implies", needs, goal)
    return derive_wide("lowering", claim, proof, *premises, call=("lift", goal), hypotheses=hypotheses)


def forget_wide(theorem: Theorem, definitions: Sequence[Term]) -> Theorem:
    """Definitions of names that nothing else mentions are no hypotheses, if they can always be met."""
    check_wide_definitions(definitions)
    heads = [wide_head(clause) for clause in definitions]
    require(all(map(can_always_be_met, definitions)), "a draw, or a set that may pass its ends, is a hypothesis")
    hypotheses = theorem.hypotheses.difference(definitions)
    require_arbitrary([head.name for head in heads], [*hypotheses, theorem.claim])
    return derive_wide("logic", theorem.claim, theorem, call=("forget_wide", tuple(definitions)), hypotheses=hypotheses)


def presumptions(statement: Statement) -> list[Term]:
    """What is taken to exist because the claim, or a definition that it needs, writes it."""
    written = [*needed_definitions(statement), statement.claim]
    return conjuncts(conjunction([*map(presumed, written), *map(_dimensions_declared, statement.hypotheses)]))


def _dimensions_declared(hypothesis: Term) -> Term:
    """A dimension is at least 1, even if it is declared under a range that is empty."""
    bodies = [part for each in conjuncts(hypothesis) if each.op == "forall" for part in conjuncts(quantifiers(each)[1])]
    regions = [body.args[-1] for body in bodies if body.op in ("member", "convex_set")]
    sizes = [region.dimension for region in regions if region.dimension and region.dimension.free <= hypothesis.free]
    return conjunction(app(">=", size, 1) for size in sizes if size.free)


def wide_givens(statement: Statement) -> list[Term]:
    """All that a proof of the statement may assume."""
    definitions = [each for clause in statement.definitions for each in _granted_by(clause)]
    given = givens(replace(statement, definitions=tuple(definitions)))
    return [*given, *presumptions(statement), *([FINITE] if is_plain(statement) else [])]


def draw_if_lawful(clause: Term) -> Term:
    ranges, draw = quantifiers(clause)
    return quantified(ranges, app("implies", as_a_whole(defined(draw)), draw))


def _granted_by(clause: Term) -> list[Term]:
    """A draw from chances that are no distribution would prove anything, even that they are one.

    So it is made only where they are one. In any other round the action is taken to be 1, which is settled too.
    """
    if not is_draw(clause):
        return [clause]
    ranges, draw = quantifiers(clause)
    action, chances, rounds = draw.args
    in_range = within(action, ONE, chances.dimension or ONE)
    return [
        draw_if_lawful(clause),
        quantified(ranges, app("implies", app(">=", rounds, 1), app("known", action, rounds))),
        quantified(ranges, app("implies", app(">=", chances.dimension or ONE, 1), in_range)),
    ]


def _has_endlessly_many_sets(statement: Statement) -> bool:
    """Sets with no written span share two hidden ends, which only finitely many sets are sure to have."""
    parts = list(subterms(statement.claim, *statement.hypotheses, *statement.definitions))
    sets = [part for part in parts if part.op == "set" and "%first" in part.free]
    if not sets:
        return False
    binders = [part for part in parts if part.op in BINDERS or part.op in WIDE_BINDERS]
    endless = {each.index.name for each in binders if each.op in WIDE_BINDERS and each.domain.sort is not SET}
    for _ in binders:  # an index whose range depends on a point takes infinitely many values too
        endless |= {each.index.name for each in binders if any(end.free & endless for end in each.args[1:-1])}
    is_left_to_chance = any(part.random for part in (*sets, *[end for each in binders for end in each.args[1:-1]]))
    return any(each.free & endless for each in sets) or (is_left_to_chance and not is_plain(statement))


def conclude_wide(statement: Statement, proofs: Sequence[Theorem]) -> Theorem:
    """The last word: the proofs show, from the givens alone, that all is defined and the claim is true."""
    check_wide_definitions(statement.definitions)
    require(
        not _has_endlessly_many_sets(statement), "infinitely many sets need not lie in one span; use subset(S, 1..N)"
    )
    wanted = {*map(defined, statement.definitions), defined(statement.claim), statement.claim}
    theorem = derive_wide("logic", statement.claim, *proofs, call=("conclude_wide", statement))
    require(wanted <= {proof.claim for proof in proofs}, "what was proved is not what was claimed")
    require(theorem.hypotheses <= set(wide_givens(statement)), "the proof assumes more than was given")
    return theorem
