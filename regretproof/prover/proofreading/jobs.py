"""What a worker does for a proofreader."""

from __future__ import annotations

from regretproof.prover.jobs import Sources, quiet_library
from regretproof.prover.proofreading.distributions import calls_for_concentration
from regretproof.prover.proofreading.judging import judge
from regretproof.prover.proofreading.lines import LineTask, LineVerdict
from regretproof.prover.repairs.budget import ProofBudget
from regretproof.prover.worker_setup import prepare

_CONCENTRATION_FACTOR = 4  # a worker derives the lemmas of such an inequality when it first meets one


def start() -> None:
    prepare()


def judge_line(task: LineTask, seconds: float, sources: Sources, is_deep: bool) -> LineVerdict:
    automatic = quiet_library(sources).automatic  # loaded once, and not in the line's own time
    if is_deep and calls_for_concentration(task):
        seconds *= _CONCENTRATION_FACTOR
    return judge(task, ProofBudget(seconds, lambda: automatic), is_deep)
