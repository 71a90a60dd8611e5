"""From a false claim to the nearest one that the kernel proves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from regretproof.logic.statement import Statement
from regretproof.logic.terms import RELATIONS, Term, app, conjuncts, fresh, subterms, var, within
from regretproof.prover.repairs.budget import Lemmas, ProofBudget
from regretproof.prover.repairs.edits import Edit, Editor, Show, SlipKind
from regretproof.prover.repairs.screening import SampleScreen

_SCREENING_SHARE = 0.45  # of the time left
_PROOF_SHARE = 0.3  # of the whole, for each survivor
_MAX_PROVED = 4  # survivors that reach the prover
_UNKNOWN_GAP = 0.5  # between two sides that have no value at the samples
_SIGN_WEIGHT = 0.4  # a wrong sign explains a wide gap well
_IDENTITY_FIRST = 0.2  # against an equation that becomes an inequality, and the reverse
# Added to the mean gap between the sides. A rare slip must fit better to be believed.
_RARITY: dict[SlipKind, float] = {
    "relation": 0.0,
    "sign": 0.02,
    "index": 0.03,
    "square": 0.05,
    "bracket": 0.05,
    "constant": 0.08,
    "function": 0.1,
    "letter": 0.12,
    "factor": 0.15,
}


class Repair(NamedTuple):
    change: str  # in words, such as "`=` should be `<=`"
    formula: Term  # the claim as it was meant
    kind: SlipKind = "relation"
    uses: frozenset[Term] = frozenset()  # the givens that its proof used
    is_tight: bool = False  # its sides are equal at some samples, so it is no mere weakening


def find_repair(statement: Statement, seconds: float, lemmas: Lemmas = tuple, show: Show = str) -> Repair | None:
    """A proved repair of a false claim, within `seconds` on the clock. Earlier results go among the hypotheses.

    `show` prints the terms that the words quote. This runs the prover, so call it in a worker.
    """
    return next(repairs(statement, ProofBudget(seconds, lemmas, slowdown=1), show), None)


def opened(statement: Statement) -> tuple[Statement, Callable[[Term], Term]]:
    """With the claim's own ranges and conditions among the hypotheses; and how to put them back around a relation."""
    claim = statement.claim
    if claim.op == "forall":
        taken = claim.free.union(*[each.free for each in statement.formulas])
        index = var(fresh(claim.index.name, taken), integer=True)
        inner, added = claim.body.replacing(claim.index, index), conjuncts(within(index, *claim.ends))
    elif claim.op == "implies" and not claim.args[0].random:
        inner, added = claim.args[1], conjuncts(claim.args[0])
    else:
        return statement, lambda relation: relation
    result, closed = opened(replace(statement, claim=inner, hypotheses=(*statement.hypotheses, *added)))

    def around(relation: Term) -> Term:
        body = closed(relation)
        if claim.op == "forall" and claim.index.name in body.free - {index.name}:
            return app("forall", index, *claim.ends, body)
        return claim.with_body(body.replacing(index, claim.index) if claim.op == "forall" else body)

    return result, around


def repairs(
    statement: Statement, budget: ProofBudget, show: Show = str, is_wanted: Callable[[Edit], bool] = lambda edit: True
) -> Iterator[Repair]:
    """The most believable first."""
    inner, closed = opened(statement)
    if inner.claim.op not in RELATIONS:
        return
    screen = SampleScreen(inner)
    for edit in _survivors(inner, screen, budget, is_wanted)[:_MAX_PROVED]:
        if budget.left and (used := budget.proof(replace(inner, claim=edit.relation), _PROOF_SHARE)) is not None:
            is_tight = edit.relation.op == "=" or bool((screen.gaps(edit.relation) == 0).any())
            words = edit.in_words(
                lambda term: show(term).replace("'", "") if _is_renamed(term, statement) else show(term)
            )
            yield Repair(words, closed(edit.relation), edit.kind, used, is_tight)


def _is_renamed(term: Term, statement: Statement) -> bool:
    written = {part.name for part in subterms(*statement.formulas)}
    return not term.free <= written


def _survivors(
    statement: Statement, screen: SampleScreen, budget: ProofBudget, is_wanted: Callable[[Edit], bool]
) -> list[Edit]:
    claim, givens = statement.claim, statement.formulas[1:]
    stop, scores = budget.left * (1 - _SCREENING_SHARE), dict[Edit, float]()
    for edit in Editor(claim, givens, screen.fitted).edits():
        is_of_the_sign = edit.before is claim
        if budget.left <= stop or not (len(screen) or is_of_the_sign):
            break
        holds = screen.holds(edit.relation)
        if not (holds or (is_of_the_sign and (holds is None or not screen.is_faithful))):
            continue
        if len(set(edit.relation.args)) == 1 or not screen.is_defined(edit.relation, claim) or not is_wanted(edit):
            continue
        scores[edit] = _misfit(edit, screen, is_of_the_sign) + _RARITY[edit.kind] + (not holds)
        if edit.relation.op == "=":  # no later kind of slip could fit better
            break
    return sorted(scores, key=scores.__getitem__)


def _misfit(edit: Edit, screen: SampleScreen, is_of_the_sign: bool) -> float:
    """An inequality that was meant is close, and tight somewhere. It is seldom an identity."""
    if edit.relation.op == "=":
        return 0.0
    gaps = screen.gaps(edit.relation)
    gap = float(gaps.mean()) if len(gaps) else _UNKNOWN_GAP
    if is_of_the_sign:
        return _SIGN_WEIGHT * gap + _IDENTITY_FIRST * (edit.before.op == "=")
    return gap + (not (gaps == 0).any()) + _IDENTITY_FIRST * (gap == 0)
