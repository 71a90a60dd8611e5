"""All the lines of a text judged, on every core. A verdict is kept, so that an edit costs only the lines it touches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from regretproof.prover.proofreading.context import contexts, slots_in, task_for
from regretproof.prover.proofreading.lines import LineTask, LineVerdict, Premise, WrittenLine
from regretproof.workers import LazyModule, LostError, Workers, cores

if TYPE_CHECKING:
    from regretproof.prover.proofreading import jobs
else:
    jobs = LazyModule("regretproof.prover.proofreading.jobs")

JUDGES = Workers(jobs.start)
_GRACE = 3.0  # seconds past its own limit, after which a worker is ended

Verdicts = dict[LineTask, LineVerdict]
OnProgress = Callable[[int, int], None]  # lines judged, of how many


class JudgedLine(NamedTuple):
    line: WrittenLine
    verdict: LineVerdict
    premises: tuple[Premise, ...] = ()  # those that its proof used


def judge_lines(
    lines: Sequence[WrittenLine], seconds: float, lemmas: Mapping[str, str], kept: Verdicts, progress: OnProgress
) -> list[JudgedLine]:
    """`seconds` is for each line. New verdicts are added to `kept`."""
    slots, premises = slots_in(lines), dict(contexts(lines))
    tasks = {line: task_for(line, each, slots) for line, each in premises.items()}
    waiting = [task for task in dict.fromkeys(tasks.values()) if task not in kept]
    with ThreadPoolExecutor(cores()) as pool:
        futures = {pool.submit(_judged, task, seconds, tuple(lemmas.items())): task for task in waiting}
        try:
            for done, future in enumerate(as_completed(futures), 1):
                kept[futures[future]] = future.result()
                progress(done, len(waiting))
        finally:
            pool.shutdown(cancel_futures=True)

    def judged(line: WrittenLine) -> JudgedLine:
        if line not in tasks:
            return JudgedLine(line, LineVerdict("assumed" if line.formula else "unread", message=line.fault))
        verdict = kept[tasks[line]]
        return JudgedLine(line, verdict, tuple(each for each in premises[line] if each.formula in verdict.premises))

    return list(map(judged, lines))


def _judged(task: LineTask, seconds: float, sources: tuple[tuple[str, str], ...]) -> LineVerdict:
    try:
        return JUDGES.run(partial(jobs.judge_line, task, seconds, sources), seconds + _GRACE)
    except LostError as error:
        return LineVerdict("unknown", message=str(error))
