"""Counterexamples and examples for wide statements."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretproof.logic.statement import Counterexample, Statement
from regretproof.logic.terms import FALSE, TRUE, conjuncts
from regretproof.prover.instances import calculus, functions, spaces
from regretproof.prover.instances.narrowing import Instance, Narrowed, NarrowingStage
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.lowering import LoweringError, lowered
from regretproof.prover.kernel.wide.rules import presumptions
from regretproof.prover.numeric import refute as core


def _exactly_lowered(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    """An unknown of the lowering is free to be anything, so a point for it would be no instance."""
    try:
        claim, *hypotheses = parts = [lowered(each, True) for each in (statement.claim, *statement.hypotheses)]
        parts += (definitions := [lowered(each, True) for each in statement.definitions])
    except LoweringError:
        return
    if not any(part.unknowns or part.facts for part in parts):
        given = tuple(each for part in hypotheses for each in conjuncts(part.formula))
        yield Narrowed(Statement(claim.formula, given, tuple(part.formula for part in definitions)))


_STAGES: tuple[NarrowingStage, ...] = (calculus.narrowed, spaces.narrowed, functions.narrowed, _exactly_lowered)


def _cases(statement: Statement, stages: Sequence[NarrowingStage], quick: bool) -> Iterator[Narrowed]:
    if not stages:
        yield Narrowed(statement)
        return
    for outer in stages[0](statement, quick):
        for inner in _cases(outer.statement, stages[1:], quick):
            yield _composed(outer, inner)


def _composed(outer: Narrowed, inner: Narrowed) -> Narrowed:
    return Narrowed(inner.statement, lambda instance: outer.widened(inner.widened(instance)))


def _spelled_out(statement: Statement) -> Statement:
    """With all that the hypotheses and definitions take for granted among the hypotheses."""
    given = [part for each in statement.hypotheses for part in (defined(each), each)]
    given += [*map(defined, statement.definitions), *presumptions(statement)]
    return replace(statement, hypotheses=tuple(dict.fromkeys(each for each in given if each is not TRUE)))


def refute(statement: Statement, seconds: float, quick: bool = False) -> Counterexample | None:
    """A confirmed instance at which the claim is undefined, or else one at which it is false."""
    deadline, whole, domain = time.monotonic() + seconds, _spelled_out(statement), defined(statement.claim)
    questions = [replace(whole, claim=domain), replace(whole, hypotheses=(*whole.hypotheses, domain))]
    for question in questions:
        for case in _cases(question, _STAGES, quick):
            if case.statement.claim is TRUE:
                break
            if found := core.refute(case.statement, deadline - time.monotonic(), quick):
                instance = case.widened(Instance(found.point))
                status = "undefined" if question is questions[0] else found.status
                return Counterexample(status, instance.point, found.explanation, instance.lines)
    return None


def example(statement: Statement, seconds: float) -> Instance | None:
    """An instance that is confirmed to meet the hypotheses, and in which all that is presumed exists."""
    deadline = time.monotonic() + seconds
    for case in _cases(replace(_spelled_out(statement), claim=FALSE), _STAGES, True):
        if (point := core.example(case.statement, deadline - time.monotonic())) is not None:
            return case.widened(Instance(point))
    return None
