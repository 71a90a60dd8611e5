"""The `point` lines of a wide file. They fix some inputs, and the refuter completes them to a confirmed instance."""

from __future__ import annotations

from dataclasses import replace

from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Counterexample, Statement
from regretproof.prover.given_point import PointError, check_name
from regretproof.prover.instances.narrowing import Instance
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.lemmas import without_helpers

_SECONDS = 1  # for one question about a point


def _at_the_point(proof: ProofFile, statement: Statement) -> Statement:
    return replace(statement, hypotheses=(*[line.formula for line in proof.point], *statement.hypotheses))


def given_instance(proof: ProofFile, seconds: float) -> Instance | None:
    """None if the file gives no point. Raises unless an instance with its values meets every hypothesis."""
    if not proof.point:
        return None
    for line in proof.point:
        check_name(line, proof)
    if (instance := example(without_helpers(_at_the_point(proof, proof.statement)), seconds / 2)) is not None:
        return instance
    hypotheses = [line for line in proof.lines if line.kind in ("assume", "cite")]
    for count, line in enumerate(hypotheses):
        so_far = Statement(
            line.formula, tuple(each.formula for each in hypotheses[:count]), proof.statement.definitions
        )
        with_it = replace(so_far, hypotheses=(*so_far.hypotheses, line.formula))
        if example(without_helpers(_at_the_point(proof, with_it)), _SECONDS) is None:
            if found := broken_at_instance(proof, without_helpers(so_far)):
                fault = f"the point misses the hypothesis `{line.formula}` of line {line.number}: {found.explanation}"
                raise PointError(proof.point[0], fault)
            break
    raise PointError(proof.point[0], "found no instance that has the point's values and meets the hypotheses")


def broken_at_instance(proof: ProofFile, statement: Statement) -> Counterexample | None:
    """A counterexample that has the values of the file's point."""
    return refute(_at_the_point(proof, statement), _SECONDS, quick=True)
