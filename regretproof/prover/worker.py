"""A warm process that runs the prover's jobs. It can be killed when a solver ignores its time limit."""

from __future__ import annotations

import atexit
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from regretproof.errors import InputError
from regretproof.installation import IMPORT_ROOT

START_SECONDS = 120
LIFE_SECONDS = 120  # of work. Its caches and z3's heap grow, so an old worker makes way for a new one.
_STACK_BYTES = 256 * 2**20
# -P keeps a user's own `random.py` in the working folder from hiding the library's.
_COMMAND = [
    sys.executable,
    "-P",
    "-c",
    "import sys; sys.path.append(sys.argv[1]); from regretproof.prover.worker import serve; serve()",
]


class LostError(Exception):
    """The worker gave no answer: it ran out of time, or it broke down."""


def _relay(stream: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(stream))


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


class _Worker:
    def __init__(self) -> None:
        # One thread is enough for small arrays, and a fixed hash seed makes every run search in the same order.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        self.process: Any = subprocess.Popen(
            [*_COMMAND, str(IMPORT_ROOT)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.inbox: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self.ready = False
        self.worked = 0.0
        threading.Thread(target=self._listen, daemon=True).start()
        _workers.add(self)

    def _listen(self) -> None:
        with self.process.stdout:
            _relay(self.process.stdout, self.inbox)
        self.inbox.put(("lost", "the prover's process ended"))

    def receive(self, seconds: float) -> tuple[str, Any]:
        try:
            kind, value = self.inbox.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            raise LostError("the time ran out") from None
        if kind == "lost":
            raise LostError(value)
        return kind, value

    def stop(self) -> None:
        _workers.discard(self)
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


_workers: set[_Worker] = set()
_idle: list[_Worker] = []


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller does."""
    if not _workers:
        _idle.append(_Worker())


def run(job: str, *args: object, seconds: float, progress: Callable[[Any], None] = lambda item: None) -> Any:
    """Run a function of `prover.jobs`, which may be silent for at most `seconds` at a time."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    if worker.process.poll() is not None or worker.worked > LIFE_SECONDS:
        worker.stop()
        worker = _Worker()
    try:
        if not worker.ready:
            worker.ready = bool(worker.receive(START_SECONDS))
        start = time.monotonic()
        _send(worker.process.stdin, (job, args))
        kind, value = worker.receive(seconds)
        while kind == "progress":
            progress(value)
            kind, value = worker.receive(seconds)
    except BaseException:
        worker.stop()
        raise
    worker.worked += time.monotonic() - start
    _idle.append(worker)
    if kind == "error":
        raise value
    return value


@atexit.register
def _stop_all() -> None:
    for worker in list(_workers):
        worker.stop()


def _disown() -> None:
    """A forked child lets go of its parent's workers, or they would not notice the parent's end."""
    with open(os.devnull, "wb") as nothing:
        for worker in _workers:
            os.dup2(nothing.fileno(), worker.process.stdin.fileno())
    _inherited.extend(_workers)  # kept, since closing their streams would wait for a lock that no thread will free
    _workers.clear()
    _idle.clear()


_inherited: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what an interrupt means
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    requests: queue.SimpleQueue[tuple[str, tuple[object, ...]]] = queue.SimpleQueue()
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(100_000, 20, 50)  # the caches hold many small objects, and sweeping them often is slow
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_work, args=(requests, answers), daemon=True).start()
    _relay(sys.stdin.buffer, requests)
    os._exit(0)  # the pipe closes when the parent ends, however it ends


def _work(requests: queue.SimpleQueue[tuple[str, tuple[object, ...]]], answers: IO[bytes]) -> None:
    try:
        from regretproof.prover import jobs

        _send(answers, ("ready", None))
        while True:
            job, args = requests.get()
            try:
                _send(answers, ("done", getattr(jobs, job)(lambda item: _send(answers, ("progress", item)), *args)))
            except InputError as error:
                _send(answers, ("error", error))
    except Exception:
        _send(answers, ("lost", f"the prover broke down: {traceback.format_exc(limit=-3)}"))
