"""The program of the learner's process: confine itself, then answer the referee one round at a time."""

from __future__ import annotations
import __future__

import ast
import json
import marshal
import os
import random
import site
import sys
import types
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from regretproof.sandbox.calls import (
    DONE,
    FAILURE,
    HEADER,
    LOAD,
    NUMBER,
    PREPARE,
    ROUND,
    RUN,
    START,
    TAPE,
    VECTOR,
    Column,
    LearnerFailure,
    as_numbers,
    failure_of,
    record,
)


def main() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115 - they last as long as the process
    os.dup2(2, TAPE)  # it came as standard error, which a process inherits on every system
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # prints go nowhere, and input() finds nothing
        os.dup2(nowhere, stream)
    host = _Host()
    services: dict[int, Any] = {
        PREPARE: host.prepare,
        LOAD: host.load,
        START: host.start,
        ROUND: host.round,
        RUN: host.run,
    }
    while header := requests.read(HEADER.size):
        kind, length = HEADER.unpack(header)
        try:
            kind, body = services[kind](*marshal.loads(requests.read(length)))
        except LearnerFailure as failure:
            kind, body = FAILURE, json.dumps([failure.kind, failure.message, failure.trace, failure.call]).encode()
        replies.write(HEADER.pack(kind, len(body)) + body)
        replies.flush()


def _prepare(plan: dict[str, Any]) -> str:
    method = "none"
    warnings.simplefilter("ignore")
    site.setquit()
    os.chdir(plan["folder"])
    if plan["confine"]:
        from regretproof.sandbox.confine import confine, limit

        limit(**plan["limits"])
        sys.path[:] = plan["path"]
        method = confine(**plan["confine"])
    # The private folder comes last, so that a file named random.py hides no library.
    sys.path[:] = [*plan["path"], os.getcwd()]
    sys.argv[:] = [plan["file"]]
    for name in [name for name in sys.modules if name.partition(".")[0] == "regretproof"]:
        del sys.modules[name]
    return method


def _fresh(values: tuple[Any, ...]) -> list[Any]:
    """Arrays are made anew for every call, so the learner may keep or change them."""
    return [np.ndarray(v[0], v[1], bytearray(v[2])) if type(v) is tuple else v for v in values]


def _run(file: str, names: dict[str, Any]) -> LearnerFailure | None:
    """Run every statement, so that a plot or a demonstration that fails hides no class. Gives the first failure."""
    failure = None
    try:
        source = Path(file).read_bytes()
        flags = compile(source, file, "exec", dont_inherit=True).co_flags & __future__.annotations.compiler_flag
        statements = ast.parse(source, file).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return failure_of(error, "loading the file", "load")
    for statement in statements:
        try:
            exec(compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True), names)
        except BaseException as error:
            failure = failure or failure_of(error, "loading the file", "load")
            if isinstance(error, SystemExit):
                break
    return failure


class _Host:
    def __init__(self) -> None:
        self._shown: tuple[Any, ...] = ()
        self._tape = open(TAPE, "r+b", buffering=0)  # noqa: SIM115

    def prepare(self, plan: dict[str, Any]) -> tuple[int, bytes]:
        self._file, self._class_name = plan["file"], plan["class"]
        try:
            return DONE, _prepare(plan).encode()
        except Exception as error:
            raise LearnerFailure("error", str(error)) from None

    def load(self, seed: int) -> tuple[int, bytes]:
        """Run the file afresh. If the class gets defined, whatever else failed is only remarked on."""
        random.seed(seed)
        np.random.seed(seed)
        for name, loaded in list(sys.modules.items()):
            if os.path.dirname(getattr(loaded, "__dict__", {}).get("__file__") or "") == os.getcwd():
                del sys.modules[name]
        module = sys.modules["submission"] = types.ModuleType("submission")
        module.__file__ = self._file
        failure = _run(self._file, vars(module))
        self._class: Any = vars(module).get(self._class_name)
        if callable(self._class):
            return DONE, (f"{failure.message}\n{failure.trace}" if failure else "").encode(errors="replace")
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        others = f"; it has {', '.join(classes)}" if classes else ""
        raise failure or LearnerFailure("load", f"the file defines no class {self._class_name}{others}")

    def start(self, *arguments: Any) -> tuple[int, bytes]:
        self._learner = None
        try:
            self._learner = self._class(*_fresh(arguments))
        except BaseException as error:
            raise failure_of(error, "the constructor") from None
        return DONE, b""

    def round(self, answer: tuple[Any, ...], shown: tuple[Any, ...] | None) -> tuple[int, bytes]:
        """Finish the last round if there is an answer to it, and begin the next if there is one."""
        learner: Any = self._learner
        call = "update"
        try:
            if answer:
                learner.update(*_fresh(self._shown + answer))
            if shown is None:
                return DONE, b""
            self._shown, call = shown, "predict"
            prediction = as_numbers(learner.predict(*_fresh(shown)))
        except BaseException as error:
            raise failure_of(error, call) from None
        return _reply(prediction)

    def run(self, answer: tuple[Any, ...], rounds: int, columns: list[Column], shapes: Any) -> tuple[int, bytes]:
        """Finish the last round, and play those on the tape. A prediction that does not fit ends it, as the reply."""
        self.round(answer, None)
        learner: Any = self._learner
        *shown, _, answered = columns
        # One read brings the answer of a round and what is shown in the next.
        window = np.zeros((), record([answered, *shown]))
        views = [window[name] for name in window.dtype.names or ()]
        take_answer, *take_shown = [view.copy if view.ndim else view.item for view in views]
        read, write, raw = self._tape.readinto, self._tape.write, window.reshape(1).view(np.uint8).data
        read(raw[views[0].nbytes :])
        try:
            for _ in range(rounds):
                call, given, kept = "predict", [], []
                for take in take_shown:
                    given.append(take())
                    kept.append(take())
                prediction = as_numbers(learner.predict(*given))
                if prediction.shape not in shapes:
                    return _reply(prediction)
                write(prediction.tobytes())
                read(raw)
                call = "update"
                learner.update(*kept, take_answer())
        except BaseException as error:
            raise failure_of(error, call) from None
        return DONE, b""


def _reply(prediction: np.ndarray) -> tuple[int, bytes]:
    return VECTOR if prediction.ndim else NUMBER, prediction.tobytes()
