"""Points at which each derivative is given by the rules of calculus. Integrals and series are left as they are."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, TRUE, WIDE_BINDERS, SortError, Term, app, conjunction, conjuncts, subterms
from regretproof.prover.instances.narrowing import Narrowed
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.slopes import slope

_LIMITS = ("diff", "integral", "series")


def _has(formula: Term, ops: tuple[str, ...]) -> bool:
    return formula.wide and any(part.op in ops for part in subterms(formula))


def narrowed(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    parts = conjuncts(statement.claim)
    # A claim fails with any of its parts, as when the term under an integral has a pole.
    simple = [part for part in parts if not _has(part, _LIMITS)]
    claims = [conjunction(simple)] if 0 < len(simple) < len(parts) else []
    for claim in [*claims, statement.claim]:
        with suppress(RuleError, SortError):
            case = _differentiated(Statement(claim, statement.hypotheses, statement.definitions))
            yield Narrowed(case, translated=lambda term: _worked_out(term)[0])


def _differentiated(statement: Statement) -> Statement:
    groups = [statement.claim], statement.hypotheses, statement.definitions
    claim, hypotheses, definitions = [[_worked_out(formula) for formula in group] for group in groups]
    smooth = conjuncts(conjunction(condition for _, condition in [*claim, *hypotheses, *definitions]))
    return Statement(claim[0][0], (*[each for each, _ in hypotheses], *smooth), tuple(each for each, _ in definitions))


def _worked_out(term: Term) -> tuple[Term, Term]:
    """The term with no derivative in it, and the condition under which that is its value."""
    if not _has(term, ("diff",)):
        return term, TRUE
    if term.op == "exists" and term.args[0].op == "diff":
        return TRUE, _worked_out(term.args[0])[1]
    if term.op == "diff":
        point, condition = _worked_out(term.domain)
        value, smooth = (each.replacing(term.index, point) for each in slope(term.body, term.index))
        return value, conjunction([condition, smooth])
    args, conditions = map(list, zip(*map(_worked_out, term.args), strict=True))
    if conditions[-1] is not TRUE and (term.op in BINDERS or term.op in WIDE_BINDERS):
        conditions[-1] = app("forall" if term.op in BINDERS else "all", *args[:-1], conditions[-1])
    return term.with_args(args), conjunction(conditions)
