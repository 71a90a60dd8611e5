"""The prover's front door. All the work is done in a worker process, so the time limits always hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

from regretproof import clock
from regretproof.errors import InputError
from regretproof.logic.statement import Diagnosis, Point, Statement, Verdict
from regretproof.logic.terms import Term
from regretproof.prover.repairs.records import Repair, WrittenCases
from regretproof.prover.results import ProofResult, StepResult
from regretproof.prover.sizing.arguments import Argument, Assessment, StepLimit, Weighing
from regretproof.prover.stored.options import SHIPPED, ProofStore
from regretproof.workers import LazyModule, LostError, Workers, check_timeout

if TYPE_CHECKING:
    from regretproof.language.plain.prooffile import ProofFile
    from regretproof.prover import jobs
    from regretproof.prover.repairs import cases as saving
else:
    jobs = LazyModule("regretproof.prover.jobs")
    saving = LazyModule("regretproof.prover.repairs.cases")

_PROVERS = Workers(jobs.start, counts_work=True)
_OWN_SHARE = 0.94  # of a claim's time, after which the prover stops by itself and need not be killed
_GOAL_SHARE = 3  # measuring the goal may take as long as this many lines
_GRACE = 2.0  # for a step of a file, past its own limit
_REMEMBERED = 256  # steps
_STEPS = ("suppose", "have", "show")

_T = TypeVar("_T")
_News = StepResult | bool | None  # a step, whether work on a stored proof is going on, or a mere sign of life


def warm_up() -> None:
    """Start the prover now, so that it loads while the caller reads its input."""
    _PROVERS.warm_up()


def decide(
    statement: Statement,
    timeout: float = 10,
    lemmas: Mapping[str, str] | None = None,
    *,
    shallow: bool = False,
    known: Iterable[Term] = (),
    goal: Term | None = None,
) -> Verdict:
    """Prove or refute the statement. `lemmas` maps ids to `.proof` texts. `shallow` allows only plain arithmetic.

    `known` are formulas that the caller has had proved from the same hypotheses. The proof may use them.
    If the claim is a step toward a `goal`, only what the goal writes is presumed to exist.
    """
    sources = tuple((lemmas or {}).items())
    return _verdict(
        partial(jobs.decide, statement, _OWN_SHARE * timeout, sources, shallow, tuple(known), goal), timeout
    )


def decide_step(
    problem: Statement,
    claim: Term,
    timeout: float,
    lemmas: Mapping[str, str],
    known: Iterable[Term],
    unproved: Iterable[Term] = (),
) -> Verdict:
    """As `decide`, for a step of a written proof. What is proved of the givens is kept for its other steps.

    A proof may also use the `unproved` lines. It then holds only if those among the verdict's `premises` do.
    """
    context = tuple(lemmas.items()), tuple(known), tuple(unproved)
    tries = _tries(problem, claim, *context)
    for limit, verdict in tries.items():
        if limit == timeout or (verdict.status != "unknown" and verdict.seconds <= _OWN_SHARE * timeout):
            clock.charge(verdict.seconds)  # so that the schedule does not depend on what was checked before
            return verdict
    tries[timeout] = _verdict(partial(jobs.decide_step, problem, claim, _OWN_SHARE * timeout, *context), timeout)
    return tries[timeout]


@lru_cache(maxsize=_REMEMBERED)
def _tries(*question: object) -> dict[float, Verdict]:
    """By their time limits. An answer is checked again with more time, and a class repeats its first lines."""
    return {}


def _verdict(job: Callable[[], Verdict], timeout: float) -> Verdict:
    check_timeout(timeout)
    start = clock.now()
    try:
        return _PROVERS.run(job, timeout)
    except LostError as error:
        return Verdict("unknown", None, str(error), seconds=clock.now() - start)


def why_it_fails(statement: Statement, point: Point, timeout: float, lemmas: Mapping[str, str]) -> Diagnosis | None:
    """For a claim that is false or undefined at the point: a plain hypothesis under which it is proved, if any."""
    with suppress(LostError):
        job = partial(jobs.why_it_fails, statement, point, _OWN_SHARE * timeout, tuple(lemmas.items()))
        return _PROVERS.run(job, timeout)
    return None


def repair(statement: Statement, timeout: float, lemmas: Mapping[str, str]) -> Repair | None:
    """For a false claim: the smallest change after which the kernel proves it, if one is found."""
    with suppress(LostError):
        return _PROVERS.run(partial(jobs.repair, statement, timeout, tuple(lemmas.items())), timeout + _GRACE)
    return None


def repair_step(
    problem: Statement, claim: Term, timeout: float, lemmas: Mapping[str, str], known: Iterable[Term]
) -> Repair | None:
    """As `repair`, for a step of a written proof."""
    with suppress(LostError):
        job = partial(jobs.repair_step, problem, claim, timeout, tuple(lemmas.items()), tuple(known))
        return _PROVERS.run(job, timeout + _GRACE)
    return None


def saving_case(problem: Statement, claim: Term, cases: WrittenCases, in_words: bool, timeout: float) -> Term | None:
    """For a false step: a case in which it may hold. None only if it was seen to fail in each."""
    with suppress(LostError):
        return _PROVERS.run(partial(saving.saving_case, problem, claim, cases, in_words, timeout), timeout + _GRACE)
    return claim


def assess(
    argument: Argument, limit: StepLimit, milestones: Iterable[Term], timeout: float, lemmas: Mapping[str, str]
) -> Assessment | None:
    """Which lines are small steps, and whether they reach the goal, in `timeout` seconds a line."""
    seconds = _time_for(argument, timeout)
    with suppress(LostError):
        job = partial(jobs.assess, argument, limit, tuple(milestones), 2 * seconds, tuple(lemmas.items()))
        return _PROVERS.run(job, seconds)
    return None


def weigh(argument: Argument, limit: StepLimit, timeout: float, lemmas: Mapping[str, str]) -> Weighing | None:
    """How much work the lines hold, and which of them are large, if all are taken to be true."""
    seconds = _time_for(argument, timeout)
    with suppress(LostError):
        return _PROVERS.run(partial(jobs.weigh, argument, limit, 2 * seconds, tuple(lemmas.items())), seconds)
    return None


def lines_reach(argument: Argument, timeout: float) -> bool | None:
    """Whether the lines lead to the goal, however large they are. None if that is not clear."""
    with suppress(LostError):
        return _PROVERS.run(partial(jobs.lines_reach, argument, 2 * timeout), timeout)
    return None


def results_used(solution: Argument, timeout: float, lemmas: Mapping[str, str]) -> tuple[str, ...]:
    """The textbook results, such as Markov's inequality, without which a step of the solution is large."""
    seconds = 2 * _time_for(solution, timeout)
    with suppress(LostError):
        return _PROVERS.run(partial(jobs.results_used, solution, 2 * seconds, tuple(lemmas.items())), seconds)
    return ()


def limit_for(solution: Argument, limit: StepLimit, timeout: float, lemmas: Mapping[str, str]) -> StepLimit | None:
    """The limit under which each step of a solution is small. None if time runs out."""
    seconds = 2 * _time_for(solution, timeout)
    with suppress(LostError):
        return _PROVERS.run(partial(jobs.limit_for, solution, limit, 2 * seconds, tuple(lemmas.items())), seconds)
    return None


def _time_for(argument: Argument, timeout: float) -> float:
    return timeout * (len(argument.lines) + _GOAL_SHARE)


def check_proof(
    proof: ProofFile,
    lemmas: Mapping[str, str] | None = None,
    timeout: float = 30,
    *,
    obligations: bool = False,
    store: ProofStore = SHIPPED,
) -> ProofResult:
    """Check each step of a file, in `timeout` seconds a step. With `obligations`, keep what z3 was asked."""
    check_timeout(timeout)
    start = clock.now()
    heard: list[_News] = []
    job = partial(jobs.check, proof, timeout, tuple((lemmas or {}).items()), obligations)
    try:
        return _despite_the_store(job, store, timeout, heard)
    except LostError as error:
        steps = [step for step in heard if isinstance(step, StepResult)]
        done = {step.line for step in steps}
        checked = [(line, part) for part in proof.parts for line in part.lines if line.kind in _STEPS]
        line, part = next((each for each in checked if each[0] not in done), (proof.lines[-1], proof))
        steps.append(StepResult(line, Verdict("unknown", None, str(error)), lemma="" if part is proof else part.id))
        return ProofResult("unknown", tuple(steps), f"{proof.path}:{line.number}: {error}", seconds=clock.now() - start)


def export_proof(source: str, lemmas: Mapping[str, str], timeout: float, store: ProofStore) -> bytes:
    """The proof of the `.proof` text, with those of its lemmas, as `regretproof verify` reads it."""
    try:
        return _despite_the_store(partial(jobs.export, source, timeout, tuple(lemmas.items())), store, timeout, [])
    except LostError as error:
        raise InputError(str(error)) from None


def _despite_the_store(job: Callable[[ProofStore], _T], store: ProofStore, timeout: float, heard: list[_News]) -> _T:
    """If a stored proof hangs or ends the worker, search afresh, and if storing one does, do without."""
    *tries, last = dict.fromkeys([store, replace(store, fresh=True), ProofStore(fresh=True)])
    for each in tries:
        try:
            return _PROVERS.run(partial(job, each), timeout + _GRACE, heard.append)
        except LostError:
            if not heard or heard[-1] is not True:
                raise
            heard.clear()
    return _PROVERS.run(partial(job, last), timeout + _GRACE, heard.append)
