"""The workers of a run. This module loads at once, so that the first can start before the rest has been imported."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from regretproof.workers import Workers, cores

_JOBS = "regretproof.certification.running"
_started: list[Workers] = []


def _prepare() -> None:
    from regretproof.prover.decide import warm_up

    warm_up()
    importlib.import_module(_JOBS)


@contextmanager
def head_start(jobs: int | None) -> Iterator[None]:
    """Within this, the next run finds a worker that has been loading on another core while this process did."""
    if _JOBS not in sys.modules and (jobs or cores()) > 1:
        _started.append(Workers(_prepare))
        _started[-1].warm_up()
    try:
        yield
    finally:
        while _started:
            _started.pop().close()


def new_workers() -> Workers:
    """New ones for each run, since they start in the folder against which the paths are meant."""
    return _started.pop() if _started else Workers(_prepare)
