"""How a process is set up to work on terms."""

from __future__ import annotations

import gc
import sys


def prepare() -> None:
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(100_000, 20, 50)  # the caches hold many small objects, and sweeping them often is slow
