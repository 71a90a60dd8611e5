"""Deciding a wide claim or file, and checking the verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random
from unittest.mock import patch

from soundness_oracle import Unsure, WrongVerdict

from regretproof.errors import ContradictionError, InputError
from regretproof.language.plain.declarations import Declarations
from regretproof.language.plain.parser import declarations_in, parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import FALSE, Term
from regretproof.prover import jobs
from regretproof.prover.stored.options import SHIPPED
from soundness_wide.auditing import FINE_WORK, models, outcome_in
from soundness_wide.claims import INTS, LEMMAS
from soundness_wide.shown import model_shown
from soundness_wide.steering import steer

SECONDS = 0.3  # for a claim, or a step of a file
ORDER_SECONDS = 1.5
MODELS = 12
SOURCES = tuple(LEMMAS.items())


@contextmanager
def _without_the_refuter() -> Iterator[None]:
    """A quick refutation would hide a proof of the same claim."""
    with (
        patch("regretproof.prover.wide.deciding.counterexample_to", lambda *_, **__: None),
        patch("regretproof.prover.wide.files.prover.counterexample_to", lambda *_, **__: None),
    ):
        yield


def _stands(what: str, statement: Statement, claim: Term) -> bool:
    """Whether some model met the givens. Raises if the claim failed in one."""
    givens, met = [*statement.hypotheses, *statement.definitions], False
    for model in models(Random(0), givens, [claim], MODELS, total=False, definitions=statement.definitions):
        outcome = outcome_in(model, givens, claim)
        # A definition must have a value wherever the hypotheses, and the definitions before it, hold.
        for place, clause in enumerate(statement.definitions if outcome == "excluded" and claim is not FALSE else ()):
            if outcome_in(model, givens[: len(statement.hypotheses) + place], clause) == "undefined":
                outcome = "undefined"
        if outcome in ("refuted", "undefined"):
            raise WrongVerdict(f"{what}, but {claim} is {outcome} at {model.names}")
        met |= outcome in ("true", "close")
    return met


def _confirmation(statement: Statement, verdict: Verdict, declared: Declarations) -> str:
    givens = [*statement.hypotheses, *statement.definitions]
    with suppress(Unsure):
        model = model_shown(statement, verdict, declared, INTS)
        steer(model, [each for each in givens if each.op in ("all", "forall") and _sets_a_function(each)], Random(0))
        steer(model, statement.definitions, Random(0), left_only=True)
        model.forget(FINE_WORK)
        outcome = outcome_in(model, givens, statement.claim, doubted=("true", "excluded"))
        if outcome == verdict.status:
            return f"{verdict.status}, and confirmed"
        is_rounded = "the exact value" in verdict.message
        if outcome not in ("unsure", "close") and not (is_rounded or model.names.is_incomplete):
            raise WrongVerdict(f"{verdict.status}, but {outcome} at {verdict.counterexample}, {verdict.instance}")
    return f"{verdict.status}, at an instance that the evaluator cannot settle"


def _sets_a_function(formula: Term) -> bool:
    if formula.op in ("all", "forall"):
        return _sets_a_function(formula.body)
    return formula.op == "=" and formula.args[0].op == "call"


def audit(statement: Statement, declared: Declarations, decide: Callable[[], Verdict], blind: bool = False) -> str:
    """What became of the statement. Raises `WrongVerdict` if the second evaluator disagrees."""
    try:
        verdict = decide()
    except ContradictionError:
        _stands("the hypotheses were called contradictory", statement, FALSE)
        return "contradictory hypotheses"
    except InputError:
        return "refused"
    if verdict.status == "unknown":
        return "unknown"
    if verdict.status == "proved":
        met = _stands("proved", statement, statement.claim)
        return "proved, and true in the models" if met else "proved, with no model sure"
    outcome = _confirmation(statement, verdict, declared)
    if not (blind and outcome.endswith("confirmed")):
        return outcome
    with _without_the_refuter(), suppress(ContradictionError):
        if decide().status == "proved":
            raise WrongVerdict(f"proved without the refuter, but {verdict.status} at {verdict.instance}")
    return f"{verdict.status}, confirmed, and not proved without the refuter"


def audit_claim(claim: str, given: Sequence[str], blind: bool = False) -> str:
    try:
        statement = parse_statement(claim, given, INTS)
    except InputError:
        return "refused"
    return audit(
        statement, declarations_in(given, [claim]), lambda: jobs.decide(statement, SECONDS, (), False, ()), blind
    )


def audit_file(text: str, blind: bool = False) -> str:
    try:
        proof = parse_proof(text)
    except InputError:
        return "refused"
    return audit(proof.statement, Declarations(), lambda: jobs.check(proof, SECONDS, SOURCES, False, SHIPPED), blind)


def audit_order(claim: str, given: Sequence[str], truth: bool) -> str:
    status = jobs.decide(parse_statement(claim, given, ("T", "N")), ORDER_SECONDS, (), False, ()).status
    if status not in ("unknown", "proved" if truth else "refuted"):
        raise WrongVerdict(f"{status}, but it is {truth}")
    return "unknown" if status == "unknown" else f"{status}, as was known"
