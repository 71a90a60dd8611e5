"""The prover's front door. All the work is done in a worker process, so the time limits always hold."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping

from regretproof.errors import InputError
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover import worker
from regretproof.prover.results import ProofResult, StepResult

_GRACE = 2.0  # for a step of a file, past its own limit


def _check_timeout(timeout: float) -> None:
    if not isinstance(timeout, int | float) or not 0 < timeout < float("inf"):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")


def decide(
    statement: Statement,
    timeout: float = 10,
    lemmas: Mapping[str, str] | None = None,
    *,
    shallow: bool = False,
    known: Iterable[Term] = (),
) -> Verdict:
    """Prove or refute the statement. `lemmas` maps ids to `.proof` texts. `shallow` allows only plain arithmetic.

    `known` are formulas that the caller has had proved from the same hypotheses. The proof may use them.
    """
    _check_timeout(timeout)
    start, sources = time.monotonic(), tuple((lemmas or {}).items())
    try:
        verdict: Verdict = worker.run(
            "decide", statement, 0.94 * timeout, sources, shallow, tuple(known), seconds=timeout
        )
    except worker.LostError as error:
        return Verdict("unknown", None, str(error), seconds=time.monotonic() - start)
    return verdict


def check_proof(
    proof: ProofFile, lemmas: Mapping[str, str] | None = None, timeout: float = 30, *, obligations: bool = False
) -> ProofResult:
    """Check each step of a file, in `timeout` seconds a step. With `obligations`, keep what z3 was asked."""
    _check_timeout(timeout)
    start, sources = time.monotonic(), tuple((lemmas or {}).items())
    heard: list[StepResult | None] = []
    try:
        result: ProofResult = worker.run(
            "check", proof, timeout, sources, obligations, seconds=timeout + _GRACE, progress=heard.append
        )
    except worker.LostError as error:
        steps = [step for step in heard if step]
        last = max((step.line.number for step in steps), default=0)
        line = next(
            (line for line in proof.lines if line.number > last and line.kind in ("have", "show")), proof.lines[-1]
        )
        steps.append(StepResult(line, Verdict("unknown", None, str(error))))
        return ProofResult(
            "unknown", tuple(steps), f"{proof.path}:{line.number}: {error}", seconds=time.monotonic() - start
        )
    return result
