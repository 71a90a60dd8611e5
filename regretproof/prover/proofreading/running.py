"""All the lines of a text judged, on every core: each briefly, and then at length those that are still open.

A verdict is kept, so that an edit costs only the lines it touches.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from regretproof.logic.terms import Term
from regretproof.prover.proofreading.context import LineContext, contexts
from regretproof.prover.proofreading.lines import EarlierLine, LineTask, LineVerdict, WrittenLine
from regretproof.workers import LazyModule, LostError, Workers, cores

if TYPE_CHECKING:
    from regretproof.prover.proofreading import jobs
else:
    jobs = LazyModule("regretproof.prover.proofreading.jobs")

JUDGES = Workers(jobs.start, counts_work=True)
OVERALL_SECONDS = 900.0  # for a whole text, on the clock
_QUICK_SHARE = 0.3  # of a line's time, in the first pass
_OVERRUN, _GRACE = 4.0, 6.0  # a worker is ended after so many times its allowance, and so many seconds more
_ROUNDS_OF_REPAIR = 3  # a repaired line may bring the next slip to light
_NOT_REACHED = LineVerdict("unknown", message="the time for the whole text ran out", is_pending=True)
_WAITING = LineVerdict("unknown", message="a line before it has changed, and it is being judged again", is_pending=True)

Verdicts = dict[LineTask, LineVerdict]
OnProgress = Callable[[int, int], None]  # lines judged, of how many


class JudgedLine(NamedTuple):
    line: WrittenLine
    verdict: LineVerdict
    premises: tuple[EarlierLine, ...] = ()  # those that its proof used


class _TextRun:
    def __init__(
        self, seconds: float, overall: float, lemmas: Mapping[str, str], kept: Verdicts, progress: OnProgress
    ) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + overall
        self._sources, self._kept, self._progress = tuple(lemmas.items()), kept, progress
        self._done = self._total = 0

    def judge(self, tasks: Iterable[LineTask], is_deep: bool) -> None:
        """A kept verdict stands, unless this pass can do more for it."""
        kept, tasks = self._kept, list(tasks)
        self._carry_over(tasks)
        waiting = [task for task in dict.fromkeys(tasks) if task not in kept or (is_deep and kept[task].is_pending)]
        self._total += len(waiting)
        with ThreadPoolExecutor(cores()) as pool:
            futures = {pool.submit(self._judged, task, is_deep): task for task in waiting}
            try:
                for future in as_completed(futures):
                    if verdict := future.result():
                        kept[futures[future]] = verdict
                    self._done += 1
                    self._progress(self._done, self._total)
            finally:
                pool.shutdown(cancel_futures=True)

    def has_work(self, tasks: Iterable[LineTask]) -> bool:
        tasks = list(tasks)
        self._carry_over(tasks)
        return any(task not in self._kept for task in tasks)

    def _carry_over(self, tasks: Iterable[LineTask]) -> None:
        """A proof stands while the lines that it used do, whatever else has changed around it."""
        proofs = {(task.formula, task.stated): each for task, each in self._kept.items() if each.status == "follows"}
        for task in tasks:
            proof = proofs.get((task.formula, task.stated))
            if proof and proof.formula in (task.formula, *task.others) and set(proof.premises) <= set(task.premises):
                self._kept.setdefault(task, proof)

    def _judged(self, task: LineTask, is_deep: bool) -> LineVerdict | None:
        seconds, left = self._seconds * (1 if is_deep else _QUICK_SHARE), self._deadline - time.monotonic()
        if left <= 0:
            return None
        job, patience = partial(jobs.judge_line, task, seconds, self._sources, is_deep), seconds * _OVERRUN + _GRACE
        try:
            verdict = JUDGES.run(job, min(patience, left + _GRACE))
        except LostError as error:  # it would be lost again
            return LineVerdict("unknown", message=str(error).partition("\n")[0])
        return replace(verdict, is_pending=False) if is_deep else verdict

    def found(self, line: WrittenLine, context: LineContext, otherwise: LineVerdict = _NOT_REACHED) -> JudgedLine:
        verdict = self._kept.get(context.task, otherwise)
        used = {each.formula: each for each in context.premises if each.formula in verdict.premises}
        premises = [
            premise._replace(formula=form)
            for premise in sorted(used.values(), key=lambda each: each.line)
            for form in [form for general, form in verdict.instances if general is premise.formula] or [premise.formula]
        ]
        return JudgedLine(line, verdict, tuple(premises))


def judge_lines(
    lines: Sequence[WrittenLine],
    seconds: float,
    lemmas: Mapping[str, str],
    kept: Verdicts,
    progress: OnProgress,
    overall: float = OVERALL_SECONDS,
    interim: Callable[[list[JudgedLine]], None] = lambda judged: None,
) -> list[JudgedLine]:
    """`seconds` is of the processor, for each line. `overall` is on the clock. New verdicts are added to `kept`.

    `interim` is shown the verdicts on the lines that have changed, and those of the quick pass, if more are to come.
    """
    run, typed = _TextRun(seconds, overall, lemmas, kept, progress), contexts(lines)
    known = {task.formula for task in kept}
    changed = [each.task for each in typed.values() if each.task.formula not in known]
    if known and changed and run.has_work(each.task for each in typed.values() if each.task.formula in known):
        run.judge(changed, is_deep=False)
        interim(_in_order(lines, {line: run.found(line, each, _WAITING) for line, each in typed.items()}))
    run.judge((each.task for each in typed.values()), is_deep=False)
    judged = {line: run.found(line, each) for line, each in typed.items()}
    current, repaired = typed, dict[WrittenLine, Term]()
    for is_deep in [False] * _ROUNDS_OF_REPAIR + [True, False]:
        found = {line: each.verdict.repair.formula for line, each in judged.items() if each.verdict.repair}
        if found.keys() - repaired.keys():
            repaired |= found
            current = contexts(lines, repaired)
        slips = {line.formula for line in repaired}
        open_ = {line: each for line, each in current.items() if _is_open(judged[line], slips)}
        if is_deep and any(judged[line].verdict.is_pending for line in open_):
            interim(_in_order(lines, judged))
        run.judge((each.task for each in open_.values()), is_deep)
        for line, context in open_.items():
            again = run.found(line, context)
            # What follows from a slip as it was typed only copies the slip, which is flagged already.
            is_its_own_slip = again.verdict.repair is not None and not again.verdict.premises
            if again.verdict.status == "follows" or is_its_own_slip or judged[line].verdict.status != "follows":
                judged[line] = again
    return _in_order(lines, judged)


def _in_order(lines: Sequence[WrittenLine], judged: Mapping[WrittenLine, JudgedLine]) -> list[JudgedLine]:
    return [
        judged.get(line) or JudgedLine(line, LineVerdict("assumed" if line.formula else "unread", message=line.fault))
        for line in lines
    ]


def _is_open(judged: JudgedLine, slips: set[Term | None]) -> bool:
    return judged.verdict.status == "unknown" or not slips.isdisjoint(judged.verdict.premises)
