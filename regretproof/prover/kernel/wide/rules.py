"""The rules of inference for wide formulas. Each also takes theorems of the core."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Substitution, Term, app, conjunction, conjuncts, substitute, subterms, within
from regretproof.prover.kernel.domain import defined, presumed
from regretproof.prover.kernel.rules import Theorem, derive_wide, givens, require, require_arbitrary
from regretproof.prover.kernel.wide.definitions import check_wide_definitions, is_draw, needed_definitions, wide_head
from regretproof.prover.kernel.wide.laws import LAWS
from regretproof.prover.kernel.wide.lowering import FINITE, check_agreement, lowered
from regretproof.prover.kernel.wide.plainness import is_plain


def suppose(formula: Term) -> Theorem:
    """A formula holds with probability 1 if it does."""
    return derive_wide("hypothesis", formula, call=("suppose", formula), hypotheses=[formula])


def _whole(formula: Term) -> Term:
    return app("surely", formula) if formula.random else formula


def withdraw(formula: Term, theorem: Theorem) -> Theorem:
    """From B under the hypothesis A, conclude that B holds if A does at almost every outcome."""
    claim = app("implies", _whole(formula), theorem.claim)
    return derive_wide("logic", claim, theorem, call=("withdraw", formula), hypotheses=theorem.hypotheses - {formula})


def detach(implication: Theorem, *premises: Theorem) -> Theorem:
    """From `A implies B` and each part of A as it is written, conclude B."""
    require(implication.claim.op == "implies", "detach needs an implication")
    condition, conclusion = implication.claim.args
    parts = [part for premise in premises for part in (premise.claim, *conjuncts(premise.claim))]
    require({*parts, *map(_whole, parts)}.issuperset(conjuncts(condition)), "the premises do not give the condition")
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
    """Definitions of names that nothing else mentions are no hypotheses. A space may be too poor for a draw."""
    check_wide_definitions(definitions)
    heads = [wide_head(clause) for clause in definitions]
    require(not any(map(is_draw, definitions)), "a draw is a hypothesis")
    require(all(head.op != "set" for head in heads), "a set's value may not fit between its ends")
    hypotheses = theorem.hypotheses.difference(definitions)
    require_arbitrary([head.name for head in heads], [*hypotheses, theorem.claim])
    return derive_wide("logic", theorem.claim, theorem, call=("forget_wide", tuple(definitions)), hypotheses=hypotheses)


def presumptions(statement: Statement) -> list[Term]:
    """What is taken to exist because the claim, or a definition that it needs, writes it."""
    written = [*needed_definitions(statement), statement.claim]
    return conjuncts(conjunction(map(presumed, written)))


def wide_givens(statement: Statement) -> list[Term]:
    """All that a proof of the statement may assume."""
    return [*givens(statement), *presumptions(statement), *([FINITE] if is_plain(statement) else [])]


def conclude_wide(statement: Statement, proofs: Sequence[Theorem]) -> Theorem:
    """The last word: the proofs show, from the givens alone, that all is defined and the claim is true."""
    check_wide_definitions(statement.definitions)
    formulas = [statement.claim, *statement.hypotheses, *statement.definitions]
    if any(part.op == "set" and "%first" in part.free for part in subterms(*formulas)):
        is_endless = not is_plain(statement) or any(part.op == "integers" for part in subterms(*formulas))
        require(not is_endless, "infinitely many sets need not lie in one span; give each by subset(S, 1..N)")
    wanted = {*map(defined, statement.definitions), defined(statement.claim), statement.claim}
    theorem = derive_wide("logic", statement.claim, *proofs, call=("conclude_wide", statement))
    require(wanted <= {proof.claim for proof in proofs}, "what was proved is not what was claimed")
    require(theorem.hypotheses <= set(wide_givens(statement)), "the proof assumes more than was given")
    return theorem
