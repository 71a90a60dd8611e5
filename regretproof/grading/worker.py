"""A warm process that judges one answer at a time. Whatever happens to it costs only that answer."""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from dataclasses import dataclass
from typing import BinaryIO

from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Task
from regretproof.sandbox.processes import close_nurseries

JOBS_PER_PROCESS = 500  # a fresh process now and then keeps the solvers' caches from growing with the class


@dataclass(frozen=True)
class Job:
    task: Task
    answer: Answer
    seconds: float  # when to give up
    trusted: bool = False  # run code even where it cannot be confined


class Worker:
    """A plain subprocess, since the daemonic processes of a cluster may not have `multiprocessing` children."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._served = 0
        self._scratch = ""  # removed from outside, since a killed process cannot tidy up

    def run(self, job: Job) -> Outcome:
        if self._process is None or self._process.poll() is not None or self._served == JOBS_PER_PROCESS:
            self.close()
            self._scratch = tempfile.mkdtemp(prefix="regretproof-")
            # -P: a student's `random.py` in the current folder must not be imported.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", "from regretproof.grading.worker import serve; serve()", self._scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "TMPDIR": self._scratch},
                start_new_session=True,
            )
            self._served = 0
        process = self._process
        if process.stdin is None or process.stdout is None:
            raise RuntimeError("the worker has no pipes")
        self._served += 1
        timer = threading.Timer(job.seconds, process.kill)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            reply: Outcome | InputError = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            late = timer.finished.wait(0.05)
            cause = f"took more than {job.seconds:g} seconds" if late else f"ended with status {process.returncode}"
            return Outcome("interrupted", f"Grading this answer {cause}.")
        finally:
            timer.cancel()
        if isinstance(reply, InputError):
            raise reply
        return reply

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(OSError), process:  # leaving the block closes the pipes and reaps it
                # It is given a moment to end by itself, so that its children's CPU time is counted with its own.
                with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                    if process.stdin:
                        process.stdin.close()
                    process.wait(0.5)
                process.kill()
            shutil.rmtree(self._scratch, ignore_errors=True)


def serve() -> None:
    from regretproof.grading.judges import judge

    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not corrupt a reply
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), jobs, sys.argv[1]), daemon=True).start()
    while True:
        job = jobs.get()
        reply: Outcome | InputError
        try:
            reply = judge(job.task, job.answer, trusted=job.trusted)
        except InputError as error:  # the fault is the machine's, so the whole run stops
            reply = error
        except Exception as error:
            traceback.print_exc()
            reply = Outcome("interrupted", f"The grader failed on this answer ({type(error).__name__}).")
        pickle.dump(reply, replies)
        replies.flush()


def _listen(stream: BinaryIO, jobs: queue.SimpleQueue[Job], scratch: str) -> None:
    """The pipe closes when the parent dies, however it dies, and then this process ends even in mid-job."""
    try:
        while True:
            jobs.put(pickle.load(stream))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        close_nurseries()
        os._exit(0)
