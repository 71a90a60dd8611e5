"""The program of a process that loads NumPy once, and forks a process for one learner after another. Linux only.

It is handed only the streams of each, so no learner inherits anything of the referee or of an earlier submission.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import signal
import socket
import sys

from regretproof.sandbox import child

assert sys.platform == "linux"  # and so a type check for another system stops here


def main() -> None:
    """On standard input it is sent three streams and answers with a process id, then any byte and an exit status."""
    for name in ("numpy.random", "regretproof.sandbox.confine", "py_landlock", "pyseccomp"):
        with contextlib.suppress(Exception):  # the forked process fails in the same way, and says why
            importlib.import_module(name)
    gc.freeze()  # so that a collection does not copy every page
    line = socket.socket(fileno=0)
    while streams := socket.recv_fds(line, 1, 3)[1]:
        pid = os.fork()
        if not pid:
            line.detach()
            _become_learner(streams)
        for stream in streams:
            os.close(stream)
        try:
            line.send(b"%d" % pid)
            line.recv(1)
        finally:
            os.kill(pid, signal.SIGKILL)
        line.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)  # taking the modules apart would cost a tenth of loading them


def _become_learner(streams: list[int]) -> None:
    try:
        for place, stream in enumerate(streams):
            os.dup2(stream, place)
            os.close(stream)
        child.main()
    finally:
        os._exit(1)
