"""Check proofs and run searches, one at a time or on every core."""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from regretproof.certification import unproved
from regretproof.certification.pitfalls import pitfalls
from regretproof.certification.pool import new_workers
from regretproof.certification.repairing import with_repair
from regretproof.certification.results import Certificate, Certified, Checked, Obligation, Searched
from regretproof.certification.subjects import Certifiable
from regretproof.errors import InputError
from regretproof.properties import searching
from regretproof.properties.findings import SearchResult, save_witness
from regretproof.prover.decide import check_proof, export_proof
from regretproof.prover.results import ProofResult
from regretproof.prover.second_opinion import second_opinion
from regretproof.prover.stored.options import SHIPPED, ProofStore
from regretproof.workers import WAKE_SECONDS, LostError, cores

Progress = Callable[[Certified, int, int], None]  # a finished entry, how many are finished, and how many there are


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    timeout: float = 30  # seconds for a step
    obligations: bool = False  # keep the scripts that z3 was given
    cvc5: bool = False
    witnesses: Path | None = None  # the folder for the witnesses of violations
    store: ProofStore = SHIPPED

    @property
    def for_lemmas(self) -> Settings:
        """The theorem that used a lemma has just stored the proofs that it found, so these are replayed."""
        return replace(self, obligations=False, cvc5=False, store=replace(self.store, fresh=False))


def check(subject: Certifiable, settings: Settings) -> Checked:
    keep = settings.obligations or settings.cvc5
    bare = unproved.as_a_bare_problem(subject.proof)
    timeout = settings.timeout * unproved.SHARE_OF_TIME if bare else settings.timeout
    try:
        result = check_proof(subject.proof, subject.lemmas(), timeout, obligations=keep, store=settings.store)
        result = with_repair(subject.proof, result, timeout, subject.lemmas())
        # A file without steps was refused whole. The library's statements are examined by its own tests.
        found = pitfalls(subject.proof, timeout) if result.steps and not subject.in_library else ()
        if bare and result.status == "unknown":
            found = (*found, unproved.advice(subject.proof, bare, timeout))
    except InputError as error:  # such as contradictory hypotheses: this theorem fails, and the others go on
        return Checked(ProofResult("unknown", message=str(error)))
    lines = {script: step.line.number for step in reversed(result.steps) for script in step.verdict.obligations}
    scripts = sorted(lines, key=lambda script: (lines[script], script))
    answers = second_opinion(scripts) if settings.cvc5 else [None] * len(scripts)
    pairs = zip(scripts, answers, strict=True)
    return Checked(result, tuple(Obligation(lines[script], script, answer) for script, answer in pairs), found)


def search(subject: Certifiable, settings: Settings) -> Searched:
    try:
        result = searching.search(subject.proof, settings.seed)
    except InputError as error:
        return Searched(SearchResult(0), error=str(error))
    witness = next((violation.witness for violation in result.violations if violation.witness), None)
    if witness is None or settings.witnesses is None:
        return Searched(result)
    try:
        return Searched(result, replay=save_witness(witness, settings.witnesses))
    except OSError as error:
        return Searched(result, error=f"cannot save the witness in {settings.witnesses}: {error.strerror}")


def export(subject: Certifiable, settings: Settings) -> bytes:
    """The proof that `check` found, which is replayed for this."""
    return export_proof(subject.texts[0], subject.lemmas(), settings.timeout, replace(settings.store, fresh=False))


def run(
    subjects: Sequence[Certifiable],
    settings: Settings,
    jobs: int | None = None,
    progress: Progress | None = None,
    earlier: Sequence[Certified] = (),
    *,
    borrow: bool = False,
) -> Certificate:
    """A subject that is unchanged since it passed among the `earlier` results keeps that result.

    With `borrow`, the lemmas from outside the run are checked too, while the workers that used them are still warm.
    """
    start, passed = time.perf_counter(), [entry for entry in earlier if entry.ok]
    entries = [next((e for e in passed if e.subject == subject), Certified(subject)) for subject in subjects]
    finished = sum(entry.proof is not None for entry in entries)
    ids = Counter(subject.proof.id for subject in subjects)
    tasks: list[_Task] = [
        (place, work, subject, _apart(settings, place) if ids[subject.proof.id] > 1 else settings)
        for place, subject in enumerate(subjects)
        if entries[place].proof is None
        for work in ((check,) if subject.proof.erratum else (check, search))
    ]
    waiting, asked, seen = deque(tasks), len(entries), {subject.file for subject in subjects}
    for place, half in _completed(waiting, min(jobs or cores(), len(tasks))):
        entry = entries[place] = joined(entries[place], half)
        for lemma in entry.borrows(seen) if borrow else ():
            waiting.append((len(entries), check, lemma, settings.for_lemmas))
            entries.append(Certified(lemma))
        if progress and place < asked and entry.proof and (entry.search or entry.subject.proof.erratum):
            finished += 1
            progress(entry, finished, asked)
    seconds = time.perf_counter() - start
    return Certificate(tuple(entries[:asked]), settings.seed, seconds, settings.cvc5, borrowed=tuple(entries[asked:]))


def joined(entry: Certified, half: Checked | Searched) -> Certified:
    return replace(entry, proof=half) if isinstance(half, Checked) else replace(entry, search=half)


_Work = Callable[[Certifiable, Settings], Checked | Searched]
_Task = tuple[int, _Work, Certifiable, Settings]


def _apart(settings: Settings, place: int) -> Settings:
    """A witness is named for its theorem, so files that share an id each need a folder."""
    if settings.witnesses is None:
        return settings
    return replace(settings, witnesses=settings.witnesses / f"witness-{place + 1}")


def _completed(waiting: deque[_Task], jobs: int) -> Iterator[tuple[int, Checked | Searched]]:
    """The caller may add tasks as the results come."""
    if jobs <= 1:
        while waiting:
            place, work, subject, settings = waiting.popleft()
            yield place, guarded(work, subject, settings)
        return
    workers, threads = new_workers(), ThreadPoolExecutor(jobs)

    def in_worker(place: int, work: _Work, subject: Certifiable, settings: Settings) -> tuple[int, Checked | Searched]:
        try:
            return place, workers.run(partial(guarded, work, subject, settings))
        except LostError as error:
            return place, _failed(work, f"{subject.proof.path}: {error}")

    try:
        running: set[Future[tuple[int, Checked | Searched]]] = set()
        while running or waiting:
            while waiting:
                running.add(threads.submit(in_worker, *waiting.popleft()))
            finished, running = wait(running, WAKE_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in finished)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()


def guarded(work: _Work, subject: Certifiable, settings: Settings) -> Checked | Searched:
    """A fault in one theorem's run fails that theorem, and leaves the report on the others."""
    try:
        return work(subject, settings)
    except Exception as error:
        return _failed(work, f"{subject.proof.path}: internal error: {error!r}")


def _failed(work: _Work, message: str) -> Checked | Searched:
    return Checked(ProofResult("unknown", message=message)) if work is check else Searched(SearchResult(0), message)
