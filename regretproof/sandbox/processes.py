"""Starts the learner's process: a new interpreter for trusted code, and otherwise a fork from a nursery."""

from __future__ import annotations

import atexit
import contextlib
import os
import socket
import subprocess
import sys
import threading
from typing import IO, Any

from regretproof.installation import IMPORT_ROOT
from regretproof.sandbox import installation

_SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **{"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "Agg"},
}
KILLED = -9  # the status of a process that `kill` ended
_idle: list[_Nursery] = []


def _python(
    module: str, flags: list[str], path: list[str], env: dict[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    load = f"gc.disable(); from regretproof.sandbox.{module} import main; gc.enable()"  # loading leaves no garbage
    boot = f"import gc, sys; sys.path[:] = sys.argv[1:]; {load}; main()"
    command = [sys.executable, "-B", "-P", *flags, "-c", boot, *path]
    return subprocess.Popen(command, env=env | _SETTINGS, start_new_session=True, **streams)


def spawn(path: list[str], tape: IO[bytes]) -> subprocess.Popen[bytes]:
    return _python("child", [], path, dict(os.environ), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=tape)


class _Nursery:
    def __init__(self) -> None:
        self.line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        path = [*installation.import_path(), str(IMPORT_ROOT)]
        env = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
        with theirs:
            nowhere = subprocess.DEVNULL
            self.process = _python("nursery", ["-S"], path, env, stdin=theirs, stdout=nowhere, stderr=nowhere, cwd="/")

    def send_streams(self, descriptors: list[int]) -> None:
        if sys.platform != "linux":
            raise OSError("learners are forked on Linux only")
        socket.send_fds(self.line, [b"."], descriptors)

    def number(self) -> int:
        """Raises OSError if it has ended."""
        if reply := self.line.recv(32):
            return int(reply)
        raise OSError(f"the process that starts learners ended with status {self.process.wait()}")

    def close(self) -> None:
        with contextlib.suppress(OSError), self.line:
            self.line.shutdown(socket.SHUT_RDWR)  # a fork of this process may hold the line too
        self.process.wait()


class Forked:
    """As much of `subprocess.Popen` as the sandbox uses. It has a nursery to itself until `wait`."""

    def __init__(self, tape: IO[bytes]) -> None:
        self._nursery, self._killed = _borrow(), threading.Lock()
        (requests, to_child), (from_child, replies) = os.pipe(), os.pipe()
        self.stdin, self.stdout = open(to_child, "wb"), open(from_child, "rb")  # noqa: SIM115 - the sandbox closes them
        try:
            self._nursery.send_streams([requests, replies, tape.fileno()])
        finally:
            os.close(requests)
            os.close(replies)
        self.pid = self._nursery.number()

    def kill(self) -> None:
        if self._killed.acquire(blocking=False):  # the watchdog's thread may call this too
            with contextlib.suppress(OSError):
                self._nursery.line.send(b".")

    def wait(self) -> int:
        """Call it once, after `kill`."""
        try:
            status = self._nursery.number()
        except OSError:  # the learner's process dies with its parent
            self._nursery.close()
            return KILLED
        _idle.append(self._nursery)
        return status


Process = subprocess.Popen[bytes] | Forked


def _borrow() -> _Nursery:
    with contextlib.suppress(IndexError):
        while (nursery := _idle.pop()).process.poll() is not None:
            nursery.close()
        return nursery
    return _Nursery()


@atexit.register
def close_nurseries() -> None:
    """They would end by themselves, but only a process that is waited for has its CPU time counted with ours."""
    while _idle:
        _idle.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
