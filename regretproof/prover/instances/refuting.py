"""Counterexamples and examples for wide statements.

Every case gets a glance before any gets a long search, and no case may take all the time that is left.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import FALSE, TRUE, conjunction, conjuncts
from regretproof.prover.instances import calculus, entries, functions, spaces
from regretproof.prover.instances.narrowing import Instance, Narrowed, NarrowingStage, OutOfReachError
from regretproof.prover.instances.pending import at_samples, objection
from regretproof.prover.instances.showing import why_false, why_undefined
from regretproof.prover.instances.witnesses import witnessed
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.rules import presumptions
from regretproof.prover.numeric import refute as core
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.confirm import counterexample
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.prover.numeric.idle import part_by_part
from regretproof.prover.numeric.sampler import SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError

_STAGES: tuple[NarrowingStage, ...] = (calculus.narrowed, spaces.narrowed, functions.narrowed, entries.narrowed)
_GLANCE = ((SamplingReach(2), 300), (SamplingReach(3), 1_500))  # the spread of the points, and entries of an array
_MAX_OBJECTIONS = 4  # to the points of one case
_LEAST_SHARE = 1 / 6  # of the time that is left in a pass, for one case
_ROUNDED = "; this holds at the exact value"  # how the core's explanation goes on if its point is irrational

Finder = Callable[[Statement, float], Counterexample | None]  # it is given seconds
_T = TypeVar("_T")


class _Question(NamedTuple):
    """A case, and the verdict that a counterexample to it gives."""

    status: Literal["refuted", "undefined"]
    case: Narrowed


def refute(
    statement: Statement, seconds: float, quick: bool = False, is_defined: bool = False
) -> Counterexample | None:
    """A confirmed instance at which the claim is undefined or false. It may be known that the claim `is_defined`."""
    whole, domain = _spelled_out(statement), conjuncts(defined(statement.claim))
    unsure = TRUE if is_defined else conjunction(each for each in domain if each not in whole.hypotheses)
    falsity = witnessed(replace(whole, hypotheses=tuple(dict.fromkeys([*whole.hypotheses, *domain]))))
    undefinedness = witnessed(replace(whole, claim=unsure))
    questions = _by_turns(
        [
            (_Question("undefined", case) for case in _cases(undefinedness, _STAGES, quick)),
            (_Question("refuted", case) for case in _cases(falsity, _STAGES, quick)),
        ]
    )
    passes: list[tuple[Finder, float]] = [(_glance, 0.4), (partial(core.refute, quick=True), 0.5), (core.refute, 1)]
    answer = _search(questions, [(_glance, 1)] if quick else passes, seconds)
    if answer is None:
        return None
    status, instance, note = answer
    explanation = (
        why_false(instance, falsity.claim) if status == "refuted" else why_undefined(instance, statement.claim)
    )
    return Counterexample(status, instance.point, explanation + note, instance.lines)


def example(statement: Statement, seconds: float) -> Instance | None:
    """An instance that is confirmed to meet the hypotheses, and in which all that is presumed exists."""
    absurd = witnessed(replace(_spelled_out(statement), claim=FALSE))
    questions = (_Question("refuted", case) for case in _cases(absurd, _STAGES, False))
    answer = _search(questions, [(_glance, 0.5), (_long_example, 1)], seconds)
    return answer and Instance(answer[1].point, answer[1].lines)


def cases(statement: Statement, quick: bool = False) -> Iterator[Narrowed]:
    """Statements of the core, simplest first. A point that meets the hypotheses of one is an instance of this."""
    whole = _spelled_out(statement)
    whole = witnessed(replace(whole, hypotheses=(*whole.hypotheses, *conjuncts(defined(statement.claim)))))
    return (case for case in _cases(whole, _STAGES, quick, keeps_true=True) if not case.pending)


def instance_at(case: Narrowed, point: Point) -> Instance:
    """The instance for which a point of a case stands."""
    return case.wider(Instance(point, exact=_completed(case, point)))


def _spelled_out(statement: Statement) -> Statement:
    """With all that the hypotheses and definitions take for granted among the hypotheses."""
    given = [part for each in statement.hypotheses for part in (defined(each), each)]
    given += [*map(defined, statement.definitions), *presumptions(statement)]
    return replace(statement, hypotheses=tuple(conjuncts(conjunction(given))))


def _cases(
    statement: Statement, stages: Sequence[NarrowingStage], quick: bool, keeps_true: bool = False
) -> Iterator[Narrowed]:
    if statement.claim is TRUE and not keeps_true:
        return iter([])
    if not stages:
        return iter([Narrowed(statement)])

    def within(outer: Narrowed) -> Iterator[Narrowed]:
        for inner in _cases(outer.statement, stages[1:], quick, keeps_true):
            with suppress(OutOfReachError):
                yield _composed(outer, inner)

    return _by_turns(map(within, stages[0](statement, quick)))


def _composed(outer: Narrowed, inner: Narrowed) -> Narrowed:
    return Narrowed(
        inner.statement,
        lambda instance: outer.widened(inner.wider(instance)),
        lambda term: inner.translated(outer.translated(term)),
        (*map(inner.translated, outer.pending), *inner.pending),
    )


def _by_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    """In each round one more source joins in, and each gives one item."""
    waiting, running = iter(sources), list[Iterator[_T]]()
    while running := [*running, *[source for _, source in zip([0], waiting, strict=False)]]:
        for source in list(running):
            try:
                yield next(source)
            except StopIteration:
                running.remove(source)


def _search(
    questions: Iterable[_Question], passes: Sequence[tuple[Finder, float]], seconds: float
) -> tuple[Literal["refuted", "undefined"], Instance, str] | None:
    """Each pass has a share of the time that is left. The first makes the cases, and later ones take what it made."""
    deadline, made = time.monotonic() + seconds, list[_Question]()
    for number, (find, share) in enumerate(passes):
        end = time.monotonic() + share * (deadline - time.monotonic())
        for place, question in enumerate(made if number else questions):
            if not number:
                made.append(question)
            own = max(_LEAST_SHARE, 1 / (len(made) - place)) if number else 1 / 2
            if found := _confirmed(question.case, find, own * (end - time.monotonic()), deadline):
                note = "".join(found.explanation.partition(_ROUNDED)[1:])
                return question.status, instance_at(question.case, found.point), note
            if time.monotonic() > end:
                break
    return None


def _confirmed(case: Narrowed, find: Finder, seconds: float, deadline: float) -> Counterexample | None:
    """All that has to be defined is spelt out, so a point at which the core's claim is undefined says nothing."""
    end, statement, samples = time.monotonic() + seconds, case.statement, at_samples(case.pending)
    for _ in range(_MAX_OBJECTIONS):
        statement = replace(statement, hypotheses=(*statement.hypotheses, *samples))
        found = find(statement, end - time.monotonic())
        if found is None or found.status != "refuted":
            return None
        if not case.pending:
            return found
        exact = _completed(case, found.point)  # in which an irrational input has been rounded
        again = counterexample(exact, statement.hypotheses, statement.claim)
        objected = objection(case.pending, exact, (end + deadline) / 2) if again and again.status == "refuted" else []
        if objected is None:
            return again and Counterexample(again.status, found.point, again.explanation)
        if not (samples := objected):
            break
    return None


def _completed(case: Narrowed, point: Point) -> Exact:
    """An entry that the confirmation did not read may have any value."""
    given = source_of(point)
    return Exact(lambda name, indices: given(name, indices) or Fraction(0), case.statement.definitions)


@quiet
def _glance(statement: Statement, seconds: float) -> Counterexample | None:
    deadline = time.monotonic() + seconds

    def sampled(part: Statement) -> Counterexample | None:
        search = CounterexampleSearch(part, deadline)
        with suppress(ArrayTooLargeError):
            return next((found for reach in _GLANCE for found in search.sample(*reach)), None)
        return None

    return part_by_part(statement, statement.claim.free, sampled, deadline, thorough=False)


def _long_example(statement: Statement, seconds: float) -> Counterexample | None:
    point = core.example(statement, seconds)
    return None if point is None else Counterexample("refuted", point, "")
