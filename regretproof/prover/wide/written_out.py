"""A statement that no point can be put into, as one that a point can: with its constants found and its limits taken."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from regretproof import clock
from regretproof.logic.statement import Statement
from regretproof.logic.terms import subterms
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.wide.growth import explicit
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.deciding import knowledge_of
from regretproof.prover.wide.evaluating import in_closed_form
from regretproof.prover.wide.growth.deciding import constants_of


def written_out(statement: Statement, seconds: float) -> Statement | None:
    """None if the kernel was brought to confirm no constant of an order of growth."""
    knowing = partial(knowledge_of, session=Session(clock.now() + seconds))
    if statement.claim.op == "growth":
        constants = constants_of(knowing(statement), statement)
        if constants is None:
            return None
        statement = explicit(statement, constants)
    if any(part.op in ("integral", "series") for part in subterms(*statement.formulas)):
        with suppress(*GAVE_UP):
            if closed := in_closed_form(statement, knowing):
                return closed[0]
    return statement
