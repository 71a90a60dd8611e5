"""From a false claim to the nearest one that the kernel proves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import RELATIONS, Term, subterms
from regretproof.prover.repairs.budget import Lemmas, ProofBudget
from regretproof.prover.repairs.edits import Edit, Editor, Show
from regretproof.prover.repairs.opening import opened
from regretproof.prover.repairs.records import Repair, SlipKind
from regretproof.prover.repairs.screening import SampleScreen, screen_of

__all__ = ["Repair", "find_repair", "repairs"]

_SCREENING_SHARE = 0.45  # of the time left
_PROOF_SHARE = 0.3  # of the whole, for each survivor
_MAX_PROVED = 3  # survivors that reach the prover
_MAX_IDENTITIES = 2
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


def find_repair(statement: Statement, seconds: float, lemmas: Lemmas = tuple, show: Show = str) -> Repair | None:
    """A proved repair of a false claim, within `seconds`. Earlier results go among the hypotheses.

    `show` prints the terms that the words quote. This runs the prover, so call it in a worker.
    """
    return next(repairs(statement, ProofBudget(seconds, lemmas), show), None)


def repairs(
    statement: Statement, budget: ProofBudget, show: Show = str, is_wanted: Callable[[Edit], bool] = lambda edit: True
) -> Iterator[Repair]:
    """The most believable first."""
    own = opened(statement)
    inner = own.statement
    if inner.claim.op not in RELATIONS:
        return
    screen = screen_of(inner)
    for edit in _survivors(inner, screen, budget, is_wanted)[:_MAX_PROVED]:
        if budget.left and (used := budget.proof(replace(inner, claim=edit.relation), _PROOF_SHARE)) is not None:
            is_tight = edit.relation.op == "=" or bool((screen.gaps(edit.relation) == 0).any())
            words = own.in_words(edit.in_words(show))
            yield Repair(words, own.closed(edit.relation), edit.kind, used, is_tight, (edit.before, edit.after))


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
        if _says_nothing(edit.relation) or not screen.is_defined(edit.relation, claim) or not is_wanted(edit):
            continue
        scores[edit] = _misfit(edit, screen, is_of_the_sign) + _RARITY[edit.kind] + (not holds)
        if sum(each.relation.op == "=" for each in scores) == _MAX_IDENTITIES:  # no later kind could fit better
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


def _says_nothing(relation: Term) -> bool:
    """Its sides are one term, or a part cancels itself."""
    cancels = any(part.op in ("-", "/") and part.args[0] is part.args[1] for part in subterms(relation))
    return relation.args[0] is relation.args[1] or cancels
