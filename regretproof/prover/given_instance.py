"""An instance that meets the hypotheses of a wide file. `point` lines fix some inputs, and the refuter the rest."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.points import shown
from regretproof.logic.ranges import occupancies
from regretproof.logic.statement import Counterexample, Statement
from regretproof.logic.terms import ONE, app, conjunction, conjuncts, subterms
from regretproof.prover.given_point import PointError, check_name
from regretproof.prover.instances.narrowing import Instance
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.kernel.domain import presumed
from regretproof.prover.kernel.wide.growth import FACTOR, GrowthConstants, explicit, growth_claim
from regretproof.prover.kernel.wide.rules import presumptions
from regretproof.prover.lemmas import without_helpers

_INSTANCE_SECONDS = 30
_SECONDS = 1  # for one question about a point


def with_constants(statement: Statement) -> Statement:
    """A statement that the refuter can read, with the same hypotheses and presumptions. It takes no order of growth."""
    return explicit(statement, GrowthConstants()) if statement.claim.op == "growth" else statement


def _at_the_point(proof: ProofFile, statement: Statement) -> Statement:
    return replace(statement, hypotheses=(*[line.formula for line in proof.point], *statement.hypotheses))


def given_instance(proof: ProofFile, seconds: float) -> Instance | None:
    """None if the file gives no point. Raises unless an instance with its values meets every hypothesis."""
    if not proof.point:
        return None
    for line in proof.point:
        check_name(line, proof)
    if (
        instance := example(without_helpers(_at_the_point(proof, with_constants(proof.statement))), seconds / 2)
    ) is not None:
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


def about_an_instance(file: ProofFile, constants: GrowthConstants | None) -> list[str] | None:
    """What `verify` says of a wide statement, or None if no instance is confirmed to meet its hypotheses."""
    statement = without_helpers(file.statement)
    random = sorted({part.name for part in subterms(*statement.formulas) if part.drawn})
    lines = [f"These names are random: {', '.join(random)}."] if random else []
    written = [*map(presumed, statement.hypotheses), *presumptions(statement)]
    lines += [f"It is presumed that {formula}." for formula in conjuncts(conjunction(written))]
    if constants:
        variable, statement = growth_claim(statement).variable, explicit(statement, constants)
        lines.append(f"With its constants, the claim is: {str(statement.claim).replace(FACTOR.name, 'k')}")
        if variable is not None:  # short of the threshold it says nothing
            far_out = app(">=", variable, constants.threshold.replacing(FACTOR, ONE))
            statement, file = replace(statement, hypotheses=(*statement.hypotheses, far_out)), replace(file, point=[])
    if not (statement.hypotheses or presumptions(statement)):
        return lines
    filled = tuple(each.condition for each in occupancies(statement.formulas))
    instance = (
        None if file.point else example(replace(statement, hypotheses=statement.hypotheses + filled), _INSTANCE_SECONDS)
    )
    if instance is None:
        lines += ["Warning: this instance may leave a range empty."] if filled else []
        with suppress(PointError):
            instance = given_instance(file, _INSTANCE_SECONDS) or example(statement, _INSTANCE_SECONDS)
    if instance is None:
        return None
    values = [f"{name} = {value}" for name, value in shown(instance.point).items()]
    values += [str(line.formula) for line in file.point if line.formula.op == "all"]  # a function that the file gives
    return [*lines, "The hypotheses hold at:", *[f"  {line}" for line in (*values, *instance.lines)]]
