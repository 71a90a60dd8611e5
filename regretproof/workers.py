"""Warm processes that run jobs, and can be killed when a job overruns. A worker ends with its parent.

A worker is a plain subprocess that reads pickled calls from a pipe. That is the same on every system, never imports
the caller's script, and is allowed inside the daemonic processes of a pool or a cluster, unlike `multiprocessing`.
Replies are pickles too, so untrusted code never runs in a worker: that is what the sandbox is for.
"""

from __future__ import annotations

import atexit
import importlib
import math
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, Literal, TypeVar, cast

from regretproof import clock
from regretproof.errors import InputError
from regretproof.installation import IMPORT_ROOT

START_SECONDS = 120
LIFE_SECONDS = 120  # of work. Caches and the solvers' heaps grow, so an old worker makes way for a new one.
MAX_SLOWDOWN = 8  # a job whose limit counts work is given up after so many times that limit on the wall clock
WAKE_SECONDS = 0.2  # on Windows, Ctrl-C does not interrupt a wait for a lock, so a long wait is made of short ones
_EXIT_SECONDS = 0.5
_STACK_BYTES = 128 * 2**20  # room for the prover's recursion. Windows refuses 256 MiB, and macOS gives 16 unasked.
_HEADER_BYTES = 8
_BOOT = "import sys; sys.path.append(sys.argv[1]); from regretproof.workers import serve; serve(*sys.argv[2:])"
# One thread is enough for small arrays, and a fixed hash seed makes every run search in the same order.
_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
# A worker is out of reach of the terminal's Ctrl-C, since its parent decides what an interrupt means.
if sys.platform == "win32":
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED: dict[str, Any] = {"start_new_session": True}

_T = TypeVar("_T")
_ReplyKind = Literal["progress", "returned", "refused", "crashed"]


class LostError(Exception):
    """The worker gave no answer."""


class OverrunError(LostError):
    """The job was silent for longer than its limit."""


def check_timeout(timeout: float) -> None:
    if not isinstance(timeout, int | float) or not 0 < timeout < float("inf"):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")


def cores() -> int:
    """How many this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class LazyModule:
    """Stands for a module of jobs, so that only the workers pay for importing it."""

    _name: str

    def __getattr__(self, function: str) -> _LazyFunction:
        if function.startswith("_"):  # such as `__wrapped__`, which tools probe for
            raise AttributeError(function)
        return _LazyFunction(self._name, function)


@dataclass(frozen=True)
class _LazyFunction:
    module: str
    name: str

    def __call__(self, *args: object, **keywords: object) -> object:
        return getattr(importlib.import_module(self.module), self.name)(*args, **keywords)


class Workers:
    """Workers of one kind, started on demand. Each thread that calls `run` borrows one for the length of its job."""

    def __init__(self, prepare: Callable[[], object], *, scratch: bool = False, counts_work: bool = False) -> None:
        """A new worker calls `prepare` first, in time that no job is charged for.

        With `scratch`, each has a temporary folder of its own, which is removed even if the worker is killed.
        With `counts_work`, a job's limit is on its processor time.
        """
        self._prepare, self._scratch = prepare, scratch
        self._slowdown = MAX_SLOWDOWN if counts_work else 1
        self._started: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._inherited: list[_Worker] = []
        atexit.register(self.close)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._disown)

    def warm_up(self) -> None:
        """Start a worker now, so that it loads while the caller does."""
        if not self._started:
            self._idle.append(self._start())

    def run(
        self, job: Callable[[], _T], seconds: float = math.inf, progress: Callable[[Any], None] = lambda item: None
    ) -> _T:
        """Call `job`, such as a `partial` of a module's function, in a worker.

        It may be silent for `seconds` at a time, and `progress` hears what it passes to `report`.
        An `InputError` that it raises is raised here. Any other failure is a `LostError`.
        """
        worker = self._borrow()
        try:
            result = worker.run(job, seconds, progress)
        except InputError:
            self._idle.append(worker)
            raise
        except BaseException:
            self._stop(worker, patience=0)
            raise
        self._idle.append(worker)
        return cast(_T, result)

    def close(self) -> None:
        """End every worker, even in mid-job. A later job starts a new one."""
        self._idle.clear()
        for worker in list(self._started):
            self._stop(worker)

    def _borrow(self) -> _Worker:
        try:
            worker = self._idle.pop()
        except IndexError:
            return self._start()
        if worker.process.poll() is None and worker.worked <= LIFE_SECONDS:
            return worker
        self._stop(worker)
        return self._start()

    def _start(self) -> _Worker:
        worker = _Worker(
            self._prepare, tempfile.mkdtemp(prefix="regretproof-") if self._scratch else "", self._slowdown
        )
        self._started.add(worker)
        return worker

    def _stop(self, worker: _Worker, patience: float = _EXIT_SECONDS) -> None:
        self._started.discard(worker)
        worker.stop(patience)

    def _disown(self) -> None:
        """A forked child lets go of its parent's workers, or they would not notice the parent's end."""
        for worker in self._started:
            _close_in_place(worker.requests.fileno())
        self._inherited += self._started  # kept, since closing a stream would wait for a lock that no thread will free
        self._started, self._idle = set(), []


class _Worker:
    def __init__(self, prepare: Callable[[], object], scratch: str, slowdown: int) -> None:
        self.process = subprocess.Popen(
            # -P keeps a user's own `random.py` in the working folder from hiding the library's.
            [sys.executable, "-P", "-c", _BOOT, str(IMPORT_ROOT), scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _SETTINGS | ({"TMPDIR": scratch} if scratch else {}),
            **_DETACHED,
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self._pid = self.process.pid  # until it says its own: on Windows, this one may be a launcher's
        self.worked = 0.0  # processor time, as last heard
        self._scratch, self._slowdown, self._prepared = scratch, slowdown, False
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(self.process.stdout, self._inbox), daemon=True).start()
        self._request(prepare)

    def run(self, job: Callable[[], object], seconds: float, progress: Callable[[Any], None]) -> object:
        if not self._prepared:
            self._prepared = True
            self._result(START_SECONDS, progress)
        before = self.worked
        self._request(job)
        try:
            return self._result(seconds, progress)
        finally:
            clock.charge(self.worked - before)

    def stop(self, patience: float) -> None:
        """One that ends by itself waits for its own children, so that their CPU time is counted with ours."""
        if patience:
            with suppress(OSError, subprocess.TimeoutExpired):
                self.requests.close()
                self.process.wait(patience)
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.requests.close()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _request(self, job: Callable[[], object]) -> None:
        message = pickle.dumps(job)
        with suppress(OSError, ValueError):  # it has ended, which the wait for its reply will show
            _send(self.requests, message)

    def _result(self, seconds: float, progress: Callable[[Any], None]) -> object:
        while True:
            kind, value, self._pid, self.worked = pickle.loads(self._receive(seconds))
            if kind == "returned":
                return value
            if kind == "refused":
                raise value
            if kind == "crashed":
                raise LostError(f"the worker process broke down: {value}")
            progress(value)

    def _receive(self, seconds: float) -> bytes:
        start = time.monotonic()
        while (left := self._time_left(seconds, time.monotonic() - start)) > 0:
            with suppress(queue.Empty):
                if message := self._inbox.get(timeout=min(left, WAKE_SECONDS)):
                    return message
                self.stop(_EXIT_SECONDS)
                raise LostError(f"the worker process ended with status {self.process.returncode}")
        self.worked += seconds
        raise OverrunError("the time ran out")

    def _time_left(self, seconds: float, waited: float) -> float:
        """No job has worked for longer than it was waited for, so the system is seldom asked."""
        if not seconds <= waited < self._slowdown * seconds:
            return seconds - waited
        import psutil

        with suppress(psutil.Error):
            used = psutil.Process(self._pid).cpu_times()
            return float(seconds - (used.user + used.system - self.worked))
        return 0.0


def _send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_HEADER_BYTES) + message)
    stream.flush()


def _relay(stream: IO[bytes], inbox: queue.SimpleQueue[bytes]) -> None:
    """Pass on each whole message, and an empty one when the other process has gone."""
    with suppress(OSError), stream:
        while size := int.from_bytes(stream.read(_HEADER_BYTES)):
            message = stream.read(size)
            if len(message) == size:
                inbox.put(message)
    inbox.put(b"")


def _close_in_place(descriptor: int) -> None:
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), descriptor)


# The rest runs in the worker.

_replies: IO[bytes] | None = None


def report(item: object) -> None:
    """Tell the caller of the running job how it is going, which restarts its time limit. Elsewhere, do nothing."""
    _reply("progress", item)


def _reply(kind: _ReplyKind, value: object) -> None:
    if _replies is not None:
        _send(_replies, pickle.dumps((kind, value, os.getpid(), time.process_time())))


def serve(scratch: str) -> None:
    """Jobs run in a second thread, so that this one sees the pipe close when the parent ends, however it ends."""
    global _replies
    # The pipes leave the standard streams. A stray print would corrupt a reply, and on Windows a library such as
    # NumPy inspects the standard input as it loads, which hangs for as long as another thread is reading from it.
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _close_in_place(0)
    os.dup2(2, 1)
    atexit.register(_leave, scratch)  # the first to be registered runs last
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    usual = threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_work, args=(inbox,), daemon=True).start()
    threading.stack_size(usual)
    _relay(requests, inbox)


def _work(inbox: queue.SimpleQueue[bytes]) -> None:
    with suppress(OSError):  # the parent has gone
        while message := inbox.get():
            try:
                _reply("returned", pickle.loads(message)())
            except InputError as error:
                _reply("refused", error)
            except BaseException:
                _reply("crashed", traceback.format_exc(limit=-3))


def _leave(scratch: str) -> None:
    """Skip the interpreter's own shutdown, which is slow with full caches and unsafe while a solver is running."""
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
