"""Times the learner's process and measures its files from a thread, so that the rounds pay nothing for it."""

from __future__ import annotations

import contextlib
import os
import random
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from regretproof.sandbox.processes import Process
from regretproof.sandbox.scratch import Scratch

_TICK = 0.2


@dataclass(frozen=True)
class Limits:
    """Times are the learner's CPU seconds, so a busy machine does not use them up. Time asleep counts too."""

    call_seconds: float = 5
    game_seconds: float = 40
    total_seconds: float = 240  # times the depth of the search
    memory: int = 2 << 30  # bytes of address space

    @property
    def load_seconds(self) -> float:
        """For running the files, which may import large libraries."""
        return 6 * self.call_seconds

    @property
    def statement_seconds(self) -> float:
        """For one statement at the top of a file, which is then skipped."""
        return self.call_seconds / 2


class Watchdog:
    """The owner counts its requests in `calls` and its games in `games`, and sets `waiting` during a request.
    It sets `allowed` to the seconds that one call may take.

    Within one request, `progress` changes from each call of the learner to the next.
    """

    def __init__(self, process: Process, limits: Limits, progress: Callable[[], int], scratch: Scratch) -> None:
        self._progress, self._scratch = progress, scratch
        self.allowed = limits.call_seconds
        self.calls = self.games = 0
        self.waiting = False
        self.exceeded = ""  # once it has ended the process: call, game, total or scratch
        self._process, self._limits, self._stop = process, limits, threading.Event()
        self._referee = threading.get_native_id()
        self._cores: list[int] = []
        if sys.platform == "linux":
            self._cores = sorted(os.sched_getaffinity(0))
        self._share_a_core()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._run_on(self._cores, self._referee)

    def _share_a_core(self) -> None:
        """The two take turns, and a turn costs a quarter as much when no other core has to be woken."""
        self._run_on(random.SystemRandom().sample(self._cores, bool(self._cores)), self._referee, self._process.pid)

    def _run_on(self, cores: list[int], *tasks: int) -> None:
        if sys.platform != "linux":
            return
        for task in tasks:
            with contextlib.suppress(OSError):
                os.sched_setaffinity(task, cores)

    def _state(self) -> tuple[float, bool]:
        """CPU seconds so far, and whether it is asleep. Where the system does not say, all time counts as asleep."""
        if sys.platform != "linux":
            return 0, True
        try:
            fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return 0, True
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), fields[0] in "ST"

    def _watch(self) -> None:
        calls, games = (-1, -1), -1
        asleep = call_start = game_start = cpu = 0.0
        own = time.process_time()
        while not self._stop.wait(_TICK):
            before, request = cpu + own, (self.calls, self.waiting)
            (cpu, sleeping), own = self._state(), time.process_time()
            if cpu + own - before < 0.7 * _TICK:
                self._share_a_core()  # this one may be crowded
                # Still asleep in the same request a moment later, so it is not just waiting for its turn.
                if sleeping and cpu + own - before < 0.1 * _TICK and request == (self.calls, True):
                    asleep += _TICK
            used = cpu + asleep
            allowed = self.allowed  # read first, since the owner lowers it only after a request
            latest = (self.calls, self._progress())
            if calls != latest or not self.waiting:
                calls, call_start = latest, used
            if games != self.games:
                games, game_start = self.games, used
            if self._scratch.overflows(self._process.pid):
                self.exceeded = "scratch"
            elif used - call_start > allowed:
                self.exceeded = "call"
            elif used - game_start > self._limits.game_seconds:
                self.exceeded = "game"
            elif used > self._limits.total_seconds:
                self.exceeded = "total"
            if self.exceeded:
                self._process.kill()
                return
