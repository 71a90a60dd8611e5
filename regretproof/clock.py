"""The prover's clock. It counts processor time, so that a busy machine gives the verdicts of an idle one."""

from __future__ import annotations

import time
from contextvars import ContextVar

_CHARGED = ContextVar("charged", default=0.0)


def now() -> float:
    """Seconds of work done by this thread, and by workers on its behalf."""
    return time.thread_time() + _CHARGED.get()


def charge(seconds: float) -> None:
    """A worker has worked that long for this thread."""
    _CHARGED.set(_CHARGED.get() + seconds)
