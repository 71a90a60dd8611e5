"""Orders of growth. Each is proved, or broken, by proofs of a statement in which no order is left."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    ONE,
    TRUE,
    ZERO,
    Substitution,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    num,
    substitute,
    subterms,
    var,
)
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.kernel.rules import Theorem, conclude, derive_wide, require, require_arbitrary
from regretproof.prover.kernel.wide.rules import conclude_wide, presumptions, wide_givens

# No user can write these names.
FACTOR = var("k#")  # any real from 1 on, by which one side is to outgrow the other
STAGE = var("m#", integer=True)  # the place of a point in a family
_FORMS = "A = O(B), A <= X + O(B), A = Omega(B), A >= X + Omega(B), A = Theta(B) or A = o(B) as T -> inf"


@dataclass(frozen=True)
class GrowthClaim:
    """That `excess` is of the order of `scale`. For `A <= X + O(B)` they are A - X and B."""

    order: str
    excess: Term
    scale: Term
    variable: Term | None  # that which tends to infinity
    fixed: frozenset[str]

    def at_most(self, constant: Term) -> Term:
        return app("<=", self.excess, constant * self.scale)

    def at_least(self, divisor: Term) -> Term:
        return app(">=", self.excess, self.scale / divisor)


@dataclass(frozen=True)
class GrowthConstants:
    upper: Term = ONE  # for O and Theta: the excess is at most this times the scale
    lower: Term = ONE  # for Omega and Theta: it is at least the scale divided by this
    threshold: Term = ONE  # for `as T -> inf`. For o it may depend on FACTOR


def growth_claim(statement: Statement) -> GrowthClaim:
    """What the claim says. Raises unless it is of a form that has a meaning."""
    require(statement.claim.op == "growth", "the claim is no order of growth")
    formula, *rows = statement.claim.args
    relation, variable = formula.args if formula.op == "eventually" else (formula, None)
    order, excess = _read(relation)
    claim = GrowthClaim(order.op, excess, order.args[0], variable, frozenset(row.name for row in rows))
    givens = [*statement.hypotheses, *statement.definitions]
    parts = list(subterms(claim.excess, claim.scale, *givens))
    if any(part.op in (*ORDERS, "growth") for part in parts):
        raise InputError(f"a claim holds one order of growth, as in {_FORMS}")
    require(not {part.name for part in parts} & {FACTOR.name, STAGE.name}, "a reserved name is in use")
    if variable is None and claim.order == "o":
        raise InputError("o(...) needs to say what grows, as in R = o(T) as T -> inf")
    if variable is not None and (variable.op != "var" or variable.random or variable.name in claim.fixed):
        raise InputError(f"{variable} tends to infinity, so it must be a number that is neither random nor fixed")
    if variable is not None and variable.name not in conjunction([relation, *givens]).free:
        raise InputError(f"{variable} tends to infinity, but neither the claim nor a hypothesis mentions it")
    if drawn := sorted({part.name for part in parts if part.drawn} & claim.fixed):
        raise InputError(f"{drawn[0]} is random, so it cannot be fixed")
    for given in givens:
        _check_stays_fixed(given, claim.fixed)
    return claim


def _read(relation: Term) -> tuple[Term, Term]:
    """The order, and what it bounds."""
    if relation.op == "=" and relation.args[1].op in ORDERS:
        return relation.args[1], relation.args[0]
    if relation.op in ("<=", ">="):
        small, large = relation.args if relation.op == "<=" else relation.args[::-1]
        for side, other, sign in ((large, small, 1), (small, large, -1)):
            if found := _order_among_summands(side):
                order, is_added, rest = found
                if order.op != "Theta" and (sign == 1) == (is_added != (order.op == "Omega")):
                    difference = other if rest is ZERO else other - rest
                    return order, difference if is_added else rest - other
    if relation.op == "=" and _order_among_summands(relation.args[1]):
        raise InputError("an order of growth bounds from one side only, so write A <= X + O(B) or A >= X + Omega(B)")
    raise InputError(f"an order of growth is written {_FORMS}")


def _order_among_summands(term: Term) -> tuple[Term, bool, Term] | None:
    """The order, whether it is added or else subtracted, and the term without it."""
    if term.op in ORDERS:
        return term, True, ZERO
    if term.op == "neg" and term.args[0].op in ORDERS:
        return term.args[0], False, ZERO
    if term.op not in ("+", "-"):
        return None
    left, right = term.args
    if right.op in ORDERS:
        return right, term.op == "+", left
    if found := _order_among_summands(left):
        order, is_added, rest = found
        return order, is_added, right if rest is ZERO and term.op == "+" else term.with_args((rest, right))
    return None


def _check_stays_fixed(given: Term, fixed: frozenset[str], bound: frozenset[str] = frozenset()) -> None:
    for part in conjuncts(given):
        if part.op in ("forall", "all"):
            _check_stays_fixed(part.body, fixed, bound | {part.index.name})
        elif part.op == "=" and part.args[0].name in fixed - bound and (loose := part.args[1].free - fixed - bound):
            name, others = part.args[0].name, ", ".join(sorted(loose))
            raise InputError(f"{name} cannot be fixed, since {part} makes it depend on {others}: fix both, or neither")


def _require_within(term: Term, names: Collection[str]) -> None:
    require(not term.wide and term.free.issubset(names), f"{term} depends on a name that is not fixed")


def beyond(variable: Term | None, threshold: Term, with_factor: bool) -> Term:
    """The condition under which an inequality is to hold."""
    factor = app(">=", FACTOR, 1) if with_factor else TRUE
    return conjunction([factor, TRUE if variable is None else app(">=", variable, threshold)])


def explicit(statement: Statement, constants: GrowthConstants) -> Statement:
    """The order of growth with its constants written out.

    The threshold stands in the claim, since a hypothesis would be taken to be defined.
    """
    claim = growth_claim(statement)
    _require_within(constants.upper, claim.fixed)
    _require_within(constants.lower, claim.fixed)
    _require_within(constants.threshold, claim.fixed | {FACTOR.name} if claim.order == "o" else claim.fixed)
    parts = [app(">=", claim.scale, 0)]
    if claim.order in ("O", "Theta"):
        parts += [app(">", constants.upper, 0), claim.at_most(constants.upper)]
    if claim.order in ("Omega", "Theta"):
        parts += [app(">", constants.lower, 0), claim.at_least(constants.lower)]
    if claim.order == "o":
        parts.append(claim.at_most(ONE / FACTOR))
    condition = beyond(claim.variable, constants.threshold, with_factor=claim.order == "o")
    return replace(statement, claim=implies(condition, conjunction(parts)))


def conclude_growth(statement: Statement, upper: Term, lower: Term, threshold: Term, *proofs: Theorem) -> Theorem:
    """The last word on an order of growth: the proofs conclude its explicit form, from its own givens."""
    written_out = explicit(statement, GrowthConstants(upper, lower, threshold))
    theorem = conclude_wide(replace(written_out, hypotheses=(*statement.hypotheses, *presumptions(statement))), proofs)
    require(theorem.hypotheses <= set(wide_givens(statement)), "the proof assumes more than was given")
    call = ("conclude_growth", statement, upper, lower, threshold)
    return derive_wide("growth", statement.claim, *proofs, call=call, hypotheses=theorem.hypotheses)


def denial(claim: GrowthClaim, from_below: bool, share: Fraction = Fraction(1)) -> Term:
    """What breaks the claim if it holds at some point for each FACTOR. For o one `share` of the scale is enough."""
    require(claim.order == "Theta" or from_below == (claim.order == "Omega"), "the claim says nothing of that side")
    require(share > 0, "a share is positive")
    if from_below:
        return app("<", claim.excess, claim.scale / FACTOR)
    return app(">", claim.excess, (num(share) if claim.order == "o" else FACTOR) * claim.scale)


def along(claim: GrowthClaim, conditions: Sequence[Term], family: Substitution) -> Term:
    """That a member of the family meets the conditions, and lies as far out as FACTOR."""
    far_out = TRUE if claim.variable is None else app(">=", claim.variable, FACTOR)
    wanted = conjunction([*conditions, far_out])
    require_arbitrary([STAGE.name], [wanted])
    require(FACTOR.name not in family, "the factor is not the family's to choose")
    for name in claim.fixed & family.keys():
        require(not family[name].free, f"{name} is fixed, and the family moves it")
    return substitute(wanted, family)


def conclude_family(
    claim: GrowthClaim, conditions: Sequence[Term], family: Substitution, threshold: Term, proofs: Sequence[Theorem]
) -> Theorem:
    """For each FACTOR, some point meets the conditions, with the same values for the fixed names.

    With the givens for conditions, the fixed names leave the variable unbounded. With a denial too, the claim is false.
    """
    _require_within(threshold, {FACTOR.name})
    wanted = along(claim, conditions, family)
    return conclude(Statement(implies(beyond(STAGE, threshold, with_factor=True), wanted)), proofs)
