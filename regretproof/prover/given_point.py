"""The point that a file gives on its `point` lines, confirmed in exact arithmetic."""

from __future__ import annotations

from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.statement import Counterexample, Point
from regretproof.logic.terms import Term, conjunction
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.numeric.clauses import clauses_of
from regretproof.prover.numeric.confirm import admits, counterexample, failure, reported
from regretproof.prover.numeric.exact import Exact, NotSureError, NoValueError, UndefinedError

WORK = 300_000  # exact operations, for one question about the point


class PointError(InputError):
    def __init__(self, line: Line, reason: str) -> None:
        super().__init__(line, reason)
        self.line, self.reason = line, reason

    def __str__(self) -> str:
        return self.reason


def _exact(proof: ProofFile) -> Exact:
    clauses = [clause for line in proof.point for clause in clauses_of(line.formula)]
    return Exact(lambda name, indices: None, proof.statement.definitions, clauses, WORK)


def confirmed_point(proof: ProofFile) -> Point | None:
    """None if the file gives no point. Raises unless the point certainly meets every hypothesis."""
    if not proof.point:
        return None
    exact = _exact(proof)
    for line in proof.point:
        _check_value(exact, line, proof)
    for hypothesis in proof.lines:
        if hypothesis.kind in ("assume", "cite") and (fault := _miss(exact, hypothesis)):
            raise PointError(proof.point[0], fault)
    try:
        return reported(exact)[0]
    except NotSureError as error:
        raise PointError(proof.point[0], f"cannot use the point: {error}") from None


def check_name(line: Line, proof: ProofFile) -> None:
    """A line of the point gives a value to an input of the theorem."""
    name = wide_head(line.formula).name
    for definition in proof.lines:
        if definition.kind == "define" and wide_head(definition.formula).name == name:
            raise PointError(line, f"line {definition.number} defines {name}, so the point cannot give it a value")
    if name not in conjunction(each.formula for each in proof.lines).free:
        raise PointError(line, f"the point gives a value to {name}, which is no name of {proof.id}")


def _check_value(exact: Exact, line: Line, proof: ProofFile) -> None:
    check_name(line, proof)
    name = wide_head(line.formula).name
    try:
        if not exact.truth(line.formula):
            raise PointError(line, f"the point gives {name} two values")
    except (NotSureError, UndefinedError) as error:
        raise PointError(line, f"cannot work out `{line.formula}`: {error}") from None


def _miss(exact: Exact, hypothesis: Line) -> str:
    which = f"the hypothesis `{hypothesis.formula}` of line {hypothesis.number}"
    try:
        outcome = failure(exact, hypothesis.formula)
    except NoValueError as error:
        return f"{error}, and {which} needs one"
    except NotSureError as error:
        return f"cannot tell whether the point meets {which}: {error}"
    return f"the point misses {which}: {outcome[1]}" if outcome else ""


def holds_at_point(proof: ProofFile, formula: Term) -> bool:
    """Whether the file gives a point that certainly meets its hypotheses and this formula."""
    return bool(proof.point) and admits(_exact(proof), [*proof.statement.hypotheses, formula])


def broken_at_point(proof: ProofFile, formula: Term) -> Counterexample | None:
    """The file's point, if it is a counterexample to the formula."""
    return counterexample(_exact(proof), proof.statement.hypotheses, formula) if proof.point else None
