"""Work that is done once for a whole process is not charged to the step that happens to need it first."""

from __future__ import annotations

from regretproof import clock
from regretproof.workers import report


def refund(start: float) -> None:
    """Put the clock back to `start`, and restart the limit at which the worker would be killed."""
    clock.charge(start - clock.now())
    report(None)
