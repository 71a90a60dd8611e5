"""The program of the learner's process: confine itself, then answer the referee one round at a time."""

from __future__ import annotations

import json
import logging
import marshal
import mmap
import os
import site
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import numpy as np

from regretproof.algorithms.balls import Ball
from regretproof.sandbox.calls import (
    DONE,
    FAILURE,
    FILES,
    HEADER,
    HOME,
    LOAD,
    NOTE,
    NUMBER,
    PREPARE,
    ROUND,
    RUN,
    SERVE,
    START,
    TAPE,
    TEST,
    VECTOR,
    Column,
    LearnerFailure,
    as_numbers,
    record,
)
from regretproof.sandbox.loader import Loader
from regretproof.sandbox.pytests.host import run_pytest
from regretproof.sandbox.pytests.submission import serve_tests

_RESERVE = 1 << 24  # bytes that are given back when memory runs out, so that there is room to say so


def main() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115 - they last as long as the process
    os.dup2(2, TAPE)  # it came as standard error, which a process inherits on every system
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # prints go nowhere, and input() finds nothing
        os.dup2(nowhere, stream)
    host = _Host(requests, replies)
    services: dict[int, Any] = {
        PREPARE: host.prepare,
        LOAD: host.load,
        START: host.start,
        ROUND: host.round,
        RUN: host.run,
        TEST: host.test,
        SERVE: host.serve,
    }
    while header := requests.read(HEADER.size):
        kind, length = HEADER.unpack(header)
        try:
            kind, body = services[kind](*marshal.loads(requests.read(length)))
        except LearnerFailure as failure:
            kind, body = FAILURE, json.dumps([failure.kind, failure.message, failure.trace, failure.call]).encode()
        _send(replies, kind, body)


def _send(replies: BinaryIO, kind: int, body: bytes) -> None:
    replies.write(HEADER.pack(kind, len(body)) + body)
    replies.flush()


def _prepare(plan: dict[str, Any]) -> str:
    method = "none"
    warnings.simplefilter("ignore")
    logging.disable()  # nobody reads the log, and an audit plays far more rounds than its author did
    site.setquit()
    os.chdir(plan["scratch"])
    if sys.platform == "linux":
        from regretproof.sandbox.confine import confine, limit_memory

        limit_memory(plan["memory"])
        if plan["confine"]:
            sys.path[:] = plan["path"]
            os.environ["HOME"] = os.path.abspath(HOME)  # for a library that is imported before a chroot
            method = confine(**plan["confine"])
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = os.path.abspath(HOME)
    for name in [name for name in sys.modules if name.partition(".")[0] == "regretproof"]:
        del sys.modules[name]
    return method


def _fresh(values: Sequence[Any]) -> list[Any]:
    """Arrays are made anew for every call, so the learner may keep or change them."""
    return [np.ndarray(v[0], v[1], bytearray(v[2])) if type(v) is tuple else v for v in values]


def _argument(value: Any) -> Any:
    """Of the constructor."""
    if type(value) is dict:
        return Ball(**value)
    [made] = _fresh([value])
    return made.astype(value[3]) if type(value) is tuple and len(value) > 3 else made


class _Host:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests, self._replies = requests, replies
        self._shown: tuple[Any, ...] = ()
        self._tape = open(TAPE, "r+b", buffering=0)  # noqa: SIM115
        self._reserve = mmap.mmap(-1, _RESERVE)

    def prepare(self, plan: dict[str, Any]) -> tuple[int, bytes]:
        self._class_name = plan["class"]
        try:
            method = _prepare(plan)
        except Exception as error:
            raise LearnerFailure("error", str(error)) from None
        self._loader = Loader(Path.cwd() / FILES, plan["main"], plan["folder"], plan["statement_seconds"], self._note)
        return DONE, method.encode()

    def _note(self, kind: str, message: str, trace: str) -> None:
        """It is sent at once, since the process may never reply."""
        _send(self._replies, NOTE, json.dumps([kind, message, trace]).encode())

    def _failure(self, error: BaseException, call: str) -> LearnerFailure:
        if isinstance(error, MemoryError):
            self._reserve.close()
        return self._loader.failure(error, call)

    def load(self, seed: int) -> tuple[int, bytes]:
        self._class = self._loader.load(self._class_name, seed)
        return DONE, b""

    def test(self, *plan: Any) -> tuple[int, bytes]:
        sys.meta_path.remove(self._loader)  # these files are the instructor's, and load as Python loads them
        os.chdir(FILES)
        run_pytest(self._exchange, *plan)
        return DONE, b""

    def serve(self, seed: int) -> NoReturn:
        serve_tests(self._exchange, self._loader, self._class_name, seed)

    def _exchange(self, message: bytes) -> bytes:
        """Reply with this, and give what the next request brings."""
        _send(self._replies, DONE, message)
        _, length = HEADER.unpack(self._requests.read(HEADER.size))
        return bytes(*marshal.loads(self._requests.read(length)))

    def start(self, *arguments: Any) -> tuple[int, bytes]:
        self._learner = None
        self._loader.seeds.begin_game()
        try:
            self._learner = self._class(*map(_argument, arguments))
        except BaseException as error:
            raise self._failure(error, "the constructor") from None
        return DONE, b""

    def round(self, told: list[Any] | None, shown: tuple[Any, ...] | None) -> tuple[int, bytes]:
        """Finish the last round if there is an update for it, and begin the next if there is one."""
        learner: Any = self._learner
        call = "update"
        try:
            if told is not None:
                learner.update(*_fresh([self._shown[value[0]] if type(value) is list else value for value in told]))
            if shown is None:
                return DONE, b""
            self._shown, call = shown, "predict"
            prediction = as_numbers(learner.predict(*_fresh(shown)))
        except BaseException as error:
            raise self._failure(error, call) from None
        return _reply(prediction)

    def run(
        self,
        told: list[Any] | None,
        rounds: int,
        shown: list[Column],
        answers: list[Column],
        places: list[int],
        shapes: Any,
    ) -> tuple[int, bytes]:
        """Finish the last round, and play those on the tape. A prediction that does not fit ends it, as the reply.

        Each argument of `update` has its place among what is shown and the answers.
        """
        self.round(told, None)
        learner: Any = self._learner
        # One read brings the answers of a round and what is shown in the next.
        window = np.zeros((), record([*answers, *shown]))
        views = [window[name] for name in window.dtype.names or ()]
        takes = [view.copy if view.ndim else view.item for view in (*views[len(answers) :], *views[: len(answers)])]
        take_shown = takes[: len(shown)]
        kept_before = [(index, takes[place]) for index, place in enumerate(places) if place < len(shown)]
        read_after = [(index, takes[place]) for index, place in enumerate(places) if place >= len(shown)]
        arguments: list[Any] = [None for _ in places]
        read, write = self._tape.readinto, self._tape.write
        raw = window.reshape(1).view(np.uint8).data if views else memoryview(bytearray())
        read(raw[record(answers).itemsize :])
        try:
            for _ in range(rounds):
                call, given = "predict", []
                for take in take_shown:
                    given.append(take())
                for index, take in kept_before:
                    arguments[index] = take()
                prediction = as_numbers(learner.predict(*given))
                if prediction.shape not in shapes:
                    return _reply(prediction)
                write(prediction.tobytes())
                read(raw)
                call = "update"
                for index, take in read_after:
                    arguments[index] = take()
                learner.update(*arguments)
        except BaseException as error:
            raise self._failure(error, call) from None
        return DONE, b""


def _reply(prediction: np.ndarray) -> tuple[int, bytes]:
    return VECTOR if prediction.ndim else NUMBER, prediction.tobytes()
