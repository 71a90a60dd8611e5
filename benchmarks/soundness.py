"""Decide random claims and `.proof` files, and check each verdict with a second evaluator.

    python benchmarks/soundness.py [wide] [COUNT [FIRST [MINUTES]]]

First the kernel is tried directly, a twentieth as often. With `wide` the cases are those of soundness_wide/running.py.
Case N is the same on every run, so `soundness.py 1 N` repeats it. The exit code is 1 after a wrong verdict.
The random terms use every operator of the table, and the run stops at once if the second evaluator lacks one.
"""

from __future__ import annotations

import faulthandler
import gc
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from unittest.mock import patch

from soundness_claims import INTS, LEMMAS, Writer
from soundness_kernel import TRIALS, require_every_operator
from soundness_oracle import Undefined, Unsolvable, Unsure, World, WrongVerdict
from soundness_wide.running import wide_case

from regretproof.errors import ContradictionError, InputError
from regretproof.language.plain.parser import parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import TRUE
from regretproof.prover import jobs
from regretproof.prover.results import ProofResult
from regretproof.prover.stored.options import SHIPPED

SECONDS = 0.05  # for a claim, or a step of a file
POINTS = 40
CASES_PER_TRIAL = 20
FILE_EVERY = 25  # one case in so many is a file
BLIND_EVERY = 4  # and one in so many is tried without samples too
STUCK = 5  # CPU seconds
MEMORY = 3 * 2**30  # so that a greedy case is reported, and does not end the run
SOURCES = tuple(LEMMAS.items())


class Stuck(BaseException):
    """The search overran its limit by so much that only ending the worker would have stopped it."""


@contextmanager
def without_samples() -> Iterator[None]:
    """The search discards what its samples refute, which would hide a fault of the kernel. Not so in here."""
    with (
        patch("regretproof.prover.numeric.samples.Samples.allows", lambda *_: True),
        patch("regretproof.prover.attempt.refute", lambda *_, **__: None),
    ):
        yield


def outcome_at(world: World, statement: Statement) -> str:
    try:
        try:
            if not all(map(world.truth, statement.hypotheses)):
                return "excluded"
        except Undefined:
            return "excluded"
        return "true" if world.truth(statement.claim) else "refuted"
    except Undefined:
        return "undefined"
    except Unsure:
        return "unsure"


def _with_definitions(world: World, statement: Statement, agreed: str) -> str:
    """A definition without a value leaves the statement undefined, even if the claim does not read it."""
    outcome = outcome_at(world, statement)
    if outcome in ("excluded", agreed) and outcome != "true":
        return outcome
    try:
        world.check_definitions()
    except Undefined:
        return "undefined" if outcome_at(world, Statement(TRUE, statement.hypotheses)) == "true" else "unsure"
    except Unsure:
        return "unsure"
    return outcome


def outcomes(statement: Statement, seed: int) -> Iterator[tuple[str, World]]:
    random = Random(seed)
    for _ in range(POINTS):
        world = World(random, statement.definitions)
        try:
            yield _with_definitions(world, statement, "true"), world
        except Unsolvable:
            yield "circular", world


def audit(statement: Statement, decide: Callable[[float], Verdict | ProofResult], blind: bool) -> str:
    """What became of the statement. Raises `WrongVerdict` if the second evaluator disagrees."""
    try:
        verdict = decide(SECONDS)
    except ContradictionError:
        for outcome, world in outcomes(statement, 0):
            if outcome in ("true", "refuted", "undefined"):
                raise WrongVerdict(f"the hypotheses were called contradictory, but hold at {world.inputs}") from None
        return "contradictory hypotheses"
    if verdict.status == "unknown":
        return "out of time" if "the time ran out" in verdict.message else "unknown"
    if verdict.status == "proved":
        seen = set()
        for outcome, world in outcomes(statement, 0):
            if outcome in ("refuted", "undefined", "circular"):
                raise WrongVerdict(f"proved, but {outcome} at {world.inputs}")
            seen.add(outcome)
        return "proved, and true at the points" if "true" in seen else "proved, with no point sure"
    outcome = _with_definitions(World(None, statement.definitions, verdict.counterexample), statement, verdict.status)
    if outcome == "unsure" or (outcome != verdict.status and "the exact value of" in verdict.message):
        return f"{verdict.status}, at a tie or an irrational point"
    if outcome != verdict.status:
        raise WrongVerdict(f"{verdict.status}, but {outcome} at {verdict.counterexample}")
    if not blind:
        return f"{verdict.status}, and confirmed"
    with without_samples(), suppress(ContradictionError):
        if decide(SECONDS / 2).status == "proved":
            raise WrongVerdict(f"proved without samples, but {outcome} at {verdict.counterexample}")
    return f"{verdict.status}, confirmed, and not proved without samples"


def audit_claim(claim: str, given: list[str], blind: bool = True) -> str:
    try:
        statement = parse_statement(claim, given, INTS)
    except InputError:
        return "refused"
    return audit(statement, lambda seconds: jobs.decide(statement, seconds, (), False, ()), blind)


def audit_file(text: str, blind: bool = True) -> str:
    try:
        proof = parse_proof(text)
    except InputError:
        return "refused"
    return audit(proof.statement, lambda seconds: jobs.check(proof, seconds, SOURCES, False, SHIPPED), blind)


def _stuck(*_: object) -> None:
    raise Stuck


def core_case(number: int) -> tuple[object, Callable[[], str]]:
    writer, blind = Writer(Random(number)), number % BLIND_EVERY == 0
    check, case = (audit_file, (writer.file(),)) if number % FILE_EVERY == 0 else (audit_claim, tuple(writer.claim()))
    return case, lambda: check(*case, blind)


def run_case(number: int, is_wide: bool = False) -> str:
    case, check = (wide_case if is_wide else core_case)(number)
    signal.setitimer(signal.ITIMER_VIRTUAL, STUCK)
    try:
        return check()
    except (Exception, Stuck) as error:
        kind = {WrongVerdict: "WRONG", Stuck: "stuck"}.get(type(error), "crashed")
        print(f"case {number}: {kind}: {case}\n{traceback.format_exc(limit=-3)}", flush=True)
        return kind
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main(count: int = 100_000, first: int = 0, minutes: int = 24 * 60, is_wide: bool = False) -> int:
    signal.signal(signal.SIGVTALRM, _stuck)
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    sys.setrecursionlimit(5_000)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(100_000, 20, 50)
    require_every_operator()
    for trial in () if is_wide else TRIALS:
        checked = sum(trial(Random(number)) for number in range(first, first + count // CASES_PER_TRIAL))
        print(f"{f'direct: {trial.__name__}, cases checked':<72} {checked:>7}", flush=True)
    tally, end = Counter[str](), time.time() + 60 * minutes
    for number in range(first, first + count):
        tally[run_case(number, is_wide)] += 1
        if tally.total() % 1000 == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(f"{tally.total()} cases, {tally['WRONG']} wrong, {peak} MB", file=sys.stderr)
        if time.time() > end:
            break
    for outcome, cases in [*sorted(tally.items()), ("all", tally.total())]:
        print(f"{outcome:<72} {cases:>7}")
    print(f"{'CPU seconds':<72} {time.process_time():>7.0f}")
    return int(tally["WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main(*[int(each) for each in sys.argv[1:] if each != "wide"], is_wide="wide" in sys.argv))
