"""How a wide statement was read, for a result to say."""

from __future__ import annotations

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, subterms
from regretproof.logic.wide_operators import EXPECTATIONS
from regretproof.prover.kernel.domain import presumed
from regretproof.prover.kernel.wide.definitions import needed_definitions


def random_names(statement: Statement) -> tuple[str, ...]:
    """Every other name is a constant."""
    return tuple(sorted({term.name for term in subterms(*statement.formulas) if term.drawn}))


def taken_to_exist(statement: Statement) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, presumed_values(statement))))


def presumed_values(statement: Statement) -> tuple[Term, ...]:
    """The expectations, subgradients and extremes over points that the statement writes."""
    if not statement.wide:
        return ()
    written = subterms(*map(presumed, [statement.claim, *statement.hypotheses, *needed_definitions(statement)]))
    values = [term.args[0] for term in written if term.op == "exists"]
    return tuple(dict.fromkeys(each for each in values if each.op not in EXPECTATIONS or each.args[0].random))


def reading_notes(statement: Statement, is_proved: bool) -> list[str]:
    """In a counterexample all that is presumed was shown to exist, so only a proof needs that said."""
    notes = []
    if names := random_names(statement):
        notes.append(f"random: {', '.join(names)}")
    elif any(term.op.removesuffix("-given") in ("E", "Pr", "Var") for term in subterms(*statement.formulas)):
        notes.append("no name is random, so each is read as a constant; declare one with random(X)")
    if is_proved and (values := taken_to_exist(statement)):
        notes.append(f"taken to exist: {'; '.join(values)}")
    return notes
