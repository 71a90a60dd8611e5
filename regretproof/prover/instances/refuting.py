"""Counterexamples and examples for wide statements.

Every case gets a glance before any gets a long search, and no case may take all the time that is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from regretproof import clock
from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import FALSE, TRUE, Term, conjunction, conjuncts, subterms
from regretproof.prover.instances import calculus, entries, functions, spaces
from regretproof.prover.instances.narrowing import Instance, Narrowed, NarrowingStage, OutOfReachError
from regretproof.prover.instances.pending import at_samples, objection
from regretproof.prover.instances.showing import why_false, why_undefined
from regretproof.prover.instances.witnesses import witnessed
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import assume, deduce
from regretproof.prover.kernel.smt import Method
from regretproof.prover.kernel.wide.rules import presumptions
from regretproof.prover.numeric import refute as core
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.counterexamples import CounterexampleSearch
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.prover.numeric.idle import part_by_part
from regretproof.prover.numeric.sampler import SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError

_GLANCE = ((SamplingReach(2), 300), (SamplingReach(3), 1_500))  # the spread of the points, and entries of an array
_FURTHER = (SamplingReach(12), 3_000)  # long ranges are cheap where there is no recurrence
_MAX_OBJECTIONS = 4  # to the points of one case
_GRACE = 1 / 2  # of the time for a case, by which the proof that its last point is an instance may overrun
_LEAST_SHARE = 1 / 6  # of the time that is left in a pass, for one case
_PLAIN_EFFORT = 5_000  # z3's steps
_ROUNDED = "; this holds at the exact value"  # how the core's explanation goes on if its point is irrational
_ROUNDED_NOTE = f"{_ROUNDED}s of some irrational inputs, which are shown rounded"  # their names may be a stage's own

Finder = Callable[[Statement, float], Counterexample | None]  # it is given seconds
_Pass = tuple[Finder, float]  # with its share of the time that is left
_T = TypeVar("_T")

_examples: dict[Statement, Counterexample] = {}  # the latest, since each step of a derivation asks for the same one


class Inquiry(NamedTuple):
    """A case in the core, and what a counterexample to it shows of the wide statement."""

    case: Narrowed
    status: Literal["refuted", "undefined"]
    explained: Callable[[Instance], str]

    @property
    def statement(self) -> Statement:
        """In which to look for a point. `answer` has the last word on it."""
        return _assuming(self.case.statement, at_samples(self.case.pending))


def refute(
    statement: Statement, seconds: float, quick: bool = False, is_defined: bool = False
) -> Counterexample | None:
    """A confirmed instance at which the claim is undefined or false. It may be known that the claim `is_defined`."""
    asked = questions(statement, quick, is_defined)
    if quick:  # a pending hypothesis takes a search for a proof
        return _search((each for each in asked if not each.case.pending), [(_glance, 1)], seconds)
    return _search(asked, [(_glance, 0.4), (partial(core.refute, quick=True), 0.5), (_long_search, 1)], seconds)


def example(statement: Statement, seconds: float) -> Instance | None:
    """An instance that is confirmed to meet the hypotheses, and in which all that is presumed exists."""
    absurd = witnessed(replace(_spelled_out(statement), claim=FALSE))
    asked = (Inquiry(case, "refuted", lambda _: "") for case in _cases(absurd, _stages_for(statement), False))
    found = _examples.get(absurd) or _search(asked, [(_glance, 0.5), (_long_example, 1)], seconds)
    if found is None:
        return None
    _examples.clear()
    _examples[absurd] = found
    return Instance(found.point, found.instance)


def likely_cases(statement: Statement) -> Iterator[Narrowed]:
    """Those of a quick search in which every point that meets the hypotheses is an instance."""
    cases = _cases(witnessed(_spelled_out(statement)), _stages_for(statement), quick=True)
    return (case for case in cases if not case.pending)


def questions(statement: Statement, quick: bool = False, is_defined: bool = False) -> Iterator[Inquiry]:
    """The cases of a statement, simplest first. Those about its domain and those about its truth take turns."""
    whole, domain = _spelled_out(statement), conjuncts(defined(statement.claim))
    unsure = TRUE if is_defined else conjunction(each for each in domain if not _plainly_follows(each, whole))
    undefinedness, falsity = witnessed(replace(whole, claim=unsure)), witnessed(_assuming(whole, domain))
    no_value, no_truth = partial(why_undefined, formula=statement.claim), partial(why_false, formula=falsity.claim)
    stages = _stages_for(statement)
    return _by_turns(
        [
            (Inquiry(case, "undefined", no_value) for case in _cases(undefinedness, stages, quick)),
            (Inquiry(case, "refuted", no_truth) for case in _cases(falsity, stages, quick)),
        ]
    )


def answer(question: Inquiry, find: Finder, seconds: float) -> Counterexample | None:
    """The instance for a point that `find` gives and confirms, if the pending hypotheses hold there."""
    deadline, case, statement = clock.now() + seconds, question.case, question.statement
    latest = deadline + seconds * _GRACE
    for _ in range(_MAX_OBJECTIONS):
        found = find(statement, deadline - clock.now())
        # All that has to be defined is spelt out, so a point at which the core's claim is undefined says nothing.
        if found is None or found.status != "refuted":
            return None
        exact, note = _completed(statement, found.point), _ROUNDED_NOTE if _ROUNDED in found.explanation else ""
        if note and case.pending:
            return None
        objected = objection(case.pending, exact, min(latest, max(deadline, clock.now() + seconds * _GRACE)))
        if objected is None:
            instance = case.wider(Instance(found.point, exact=exact))
            return Counterexample(question.status, instance.point, question.explained(instance) + note, instance.lines)
        if not objected or clock.now() > deadline:
            break
        statement = _assuming(statement, objected)
    return None


def _plainly_follows(formula: Term, statement: Statement, method: Method = "linear") -> bool:
    """It only saves the search some work."""
    if formula in statement.hypotheses:
        return True
    with suppress(TooLargeError):
        near = [assume(each) for each in statement.hypotheses if not each.wide and each.free & formula.free]
        return not formula.wide and deduce(formula, near, method, _PLAIN_EFFORT) is not None
    return False


def _assuming(statement: Statement, hypotheses: Iterable[Term]) -> Statement:
    return replace(statement, hypotheses=tuple(dict.fromkeys([*statement.hypotheses, *hypotheses])))


def _spelled_out(statement: Statement) -> Statement:
    """With all that the hypotheses and definitions take for granted among the hypotheses."""
    given = [part for each in statement.hypotheses for part in (defined(each), each)]
    given += [*map(defined, statement.definitions), *presumptions(statement)]
    return replace(statement, hypotheses=tuple(conjuncts(conjunction(given))))


def _stages_for(statement: Statement) -> Sequence[NarrowingStage]:
    """A declared function can be differentiated only once it is concrete."""
    parts = subterms(statement.claim, *statement.hypotheses, *statement.definitions)
    if any(inner.op == "call" for part in parts if part.op == "diff" for inner in subterms(part.body)):
        return spaces.narrowed, functions.narrowed, calculus.narrowed, entries.narrowed
    return calculus.narrowed, spaces.narrowed, functions.narrowed, entries.narrowed


def _cases(statement: Statement, stages: Sequence[NarrowingStage], quick: bool) -> Iterator[Narrowed]:
    if statement.claim is TRUE:
        return iter([])
    if not stages:
        return iter([Narrowed(statement)])

    def within(outer: Narrowed) -> Iterator[Narrowed]:
        for inner in _cases(outer.statement, stages[1:], quick):
            with suppress(OutOfReachError):
                yield outer.then(inner)

    return _by_turns(map(within, stages[0](statement, quick)))


def _by_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    """In each round one more source joins in, and each gives one item."""
    waiting, running = iter(sources), list[Iterator[_T]]()
    while running := [*running, *[source for _, source in zip([0], waiting, strict=False)]]:
        for source in list(running):
            try:
                yield next(source)
            except StopIteration:
                running.remove(source)


def _search(asked: Iterable[Inquiry], passes: Sequence[_Pass], seconds: float) -> Counterexample | None:
    """The first pass makes the cases, and later ones take what it made."""
    deadline, made = clock.now() + seconds, list[Inquiry]()
    for number, (find, share) in enumerate(passes):
        end = clock.now() + share * (deadline - clock.now())
        for place, question in enumerate(made if number else asked):
            if not number:
                made.append(question)
            own = max(_LEAST_SHARE, 1 / (len(made) - place)) if number else 1 / 2
            if found := answer(question, find, own * (end - clock.now())):
                return found
            if clock.now() > end:
                break
        if clock.now() > deadline:
            break
        if number:  # an undefined point is seldom hard to find
            made.sort(key=lambda question: question.status == "undefined")
    return None


def _completed(statement: Statement, point: Point) -> Exact:
    """An entry that the confirmation did not read may have any value."""
    given = source_of(point)
    return Exact(lambda name, indices: given(name, indices) or Fraction(0), statement.definitions)


@quiet
def _glance(statement: Statement, seconds: float) -> Counterexample | None:
    deadline = clock.now() + seconds

    def sampled(part: Statement) -> Counterexample | None:
        search = CounterexampleSearch(part, deadline)
        is_recurrent = part.definitions or any(item.loops for item in search.plan.inputs)
        reaches = [*_GLANCE, _FURTHER] if search.sizes and not is_recurrent else _GLANCE
        with suppress(ArrayTooLargeError):
            return next((found for reach in reaches for found in search.sample(*reach)), None)
        return None

    return part_by_part(statement, statement.claim.free, sampled, deadline, thorough=False)


def _long_search(statement: Statement, seconds: float) -> Counterexample | None:
    return None if _plainly_follows(statement.claim, statement, "nonlinear") else core.refute(statement, seconds)


def _long_example(statement: Statement, seconds: float) -> Counterexample | None:
    point = core.example(statement, seconds)
    return None if point is None else Counterexample("refuted", point, "")
