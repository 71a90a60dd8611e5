"""The referee's side of the sandbox. All that comes back is read as raw floats or as JSON text."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import json
import marshal
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.referee import fitting
from regretproof.installation import IMPORT_ROOT, folders
from regretproof.sandbox import calls, installation
from regretproof.sandbox.calls import HEADER, LearnerFailure
from regretproof.sandbox.notebooks import notebook_cells, notebook_code
from regretproof.sandbox.processes import KILLED, Forked, Process, spawn
from regretproof.sandbox.source import module_code
from regretproof.sandbox.tape import Tape
from regretproof.sandbox.watchdog import Limits, Watchdog

MAX_FILE_BYTES = 1_000_000
MAX_NOTEBOOK_BYTES = 20_000_000  # it holds its plots too


class ConfinementError(InputError):
    """This system cannot confine a submission."""


class TooSlow(Exception):
    """Every call returned in time, but together they took too long for a game or, if `final`, for the audit."""

    def __init__(self, final: bool) -> None:
        self.final = final


class Sandbox:
    """A learner in a file, run in another process. Use it as a context manager, and from one thread.

    `helpers` are further files that it may import. `trusted` lets it run where it cannot be confined.
    """

    def __init__(
        self,
        path: Path,
        class_name: str,
        *,
        helpers: Sequence[Path] = (),
        trusted: bool = False,
        limits: Limits = Limits(),  # noqa: B008 - it is frozen
        landlock: bool = True,
    ) -> None:
        self.path, self.helpers, self.limits = path, helpers, limits
        self.method = ""  # how it is confined
        self.remark = ""  # how some other statement of the file failed, though the class was defined
        self._class_name, self._landlock = class_name, landlock
        self._trusted = trusted and not can_confine()
        self._files = {file.name: _content(file) for file in helpers} | {path.name: _code(path)}
        self._process: Process | None = None
        self._answer: tuple[Any, ...] = ()
        self._seed = 0

    def __enter__(self) -> Sandbox:
        self._home = Path(tempfile.mkdtemp(prefix="regretproof-")).resolve()
        (self._home / "canary").touch()
        (self._home / "private").mkdir()
        (self._home / "private").chmod(0o755)
        for name, content in self._files.items():
            (self._home / "private" / name).write_bytes(content)
            (self._home / "private" / name).chmod(0o444)
        self._tape = Tape()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._tape.close()
        shutil.rmtree(self._home, ignore_errors=True)

    def reset(self, seed: int) -> None:
        """Run the file again, which forgets whatever its earlier learners left behind."""
        try:
            importlib.util.decode_source(self._files[self.path.name])
        except (SyntaxError, UnicodeDecodeError):
            raise LearnerFailure("load", f"{self.path.name} is not UTF-8 text; save it as UTF-8") from None
        if self._process is None:
            self._launch()
        self._seed = seed
        self._watchdog.games += 1
        try:
            self.remark = printable(self._request(calls.LOAD, (seed % 2**32,))[1].decode(errors="replace"))
        except LearnerFailure as failure:
            if failure.kind == "load":
                raise
            advice = '; put script code under `if __name__ == "__main__":`'
            raise LearnerFailure("load", f"while loading the file, {failure.message}{advice}") from None

    def start(self, *arguments: Any) -> None:
        if self._process is None:
            self.reset(self._seed)
        self._watchdog.games += 1
        self._answer = ()
        self._request(calls.START, _packed(arguments))

    def predict(self, *shown: Any) -> Any:
        return self._prediction(*self._request(calls.ROUND, (self._answer, _packed(shown))))

    def run(self, shown: tuple[Array, ...], answers: Array, shape: tuple[int, ...]) -> Iterator[Array]:
        columns = [*map(_column, shown), ("d", shape), _column(answers)]
        while len(answers):
            answer, self._answer = self._answer, ()
            rounds = self._tape.load(columns, shown, answers)
            try:
                kind, body = self._request(calls.RUN, (answer, rounds, columns, fitting(shape)))
            except (LearnerFailure, TooSlow):
                yield self._tape.unload()
                raise
            predictions = self._tape.unload()
            yield predictions
            if len(predictions) < rounds:
                yield self._prediction(kind, body)[None]
                raise self._ended()  # the prediction fitted after all, so the reply was forged
            shown, answers = tuple(column[rounds:] for column in shown), answers[rounds:]

    def _prediction(self, kind: int, body: bytes) -> Any:
        if kind == calls.VECTOR and not len(body) % 8:
            return np.frombuffer(body)
        if kind == calls.NUMBER and len(body) == 8:
            return np.frombuffer(body)[0]
        raise self._ended()

    def update(self, *arguments: Any) -> None:
        self._answer = _packed(arguments[-1:])  # it travels with the next request

    def finish(self) -> None:
        if self._answer:
            self._request(calls.ROUND, (self._answer, None))

    def stop(self) -> None:
        """End the process. The next call starts another."""
        process, self._process = self._process, None
        if process is not None:
            self._watchdog.close()
            process.kill()
            self._status = process.wait()
            with contextlib.suppress(OSError), self._requests, self._replies:
                pass

    def _plan(self) -> dict[str, Any]:
        plan: dict[str, Any] = {
            "folder": str(self._home / "private"),
            "file": self.path.name,
            "class": self._class_name,
        }
        if self._trusted:
            return plan | {"path": [str(IMPORT_ROOT), *map(os.path.abspath, sys.path)], "confine": None}
        if sys.platform != "linux":
            raise _refusal(f"the sandbox needs Linux, and this is {sys.platform}")
        original = self.path.resolve()
        canaries = [self._home / "canary", folders()["regretproof/algorithms"] / "hedge.py", original]
        plan["path"] = installation.import_path()
        plan["limits"] = {"cpu_seconds": int(2 * self.limits.total_seconds) + 1, "memory": self.limits.memory}
        plan["confine"] = {
            "readable": installation.readable(),
            "hidden": [*installation.hidden(), str(original.parent)],
            # The root folder's files keep their names inside a chroot, so they would prove nothing.
            "canaries": [str(path) for path in canaries if len(path.parts) > 2],
            "landlock": self._landlock,
        }
        return plan

    def _launch(self) -> None:
        plan, tape = self._plan(), self._tape.file
        try:  # none of the submission has run yet, so no failure here is its fault
            self._process = process = spawn(plan["path"], tape) if self._trusted else Forked(tape)
            self._requests: Any = process.stdin
            self._replies: Any = process.stdout
            self._watchdog = Watchdog(process, self.limits, self._tape.position)
            self.method = self._request(calls.PREPARE, (plan,))[1].decode()
        except (LearnerFailure, OSError) as failure:
            self.stop()
            raise _refusal(getattr(failure, "message", str(failure))) from None

    def _request(self, kind: int, values: tuple[Any, ...]) -> tuple[int, bytes]:
        body, watchdog = marshal.dumps(values), self._watchdog
        watchdog.calls += 1
        watchdog.waiting = True
        try:
            self._requests.write(HEADER.pack(kind, len(body)) + body)
            self._requests.flush()
            return self._reply()
        except OSError:
            raise self._ended() from None
        finally:
            watchdog.waiting = False

    def _reply(self) -> tuple[int, bytes]:
        header = self._replies.read(HEADER.size)
        kind, length = HEADER.unpack(header) if len(header) == HEADER.size else (-1, 0)
        if not calls.DONE <= kind <= calls.FAILURE or length > calls.MAX_REPLY:
            raise self._ended()
        body = self._replies.read(length)
        if len(body) < length:
            raise self._ended()
        if kind != calls.FAILURE:
            return kind, body
        try:
            what, message, trace, call = (printable(text) for text in json.loads(body))
        except (ValueError, TypeError, RecursionError):
            raise self._ended() from None
        raise LearnerFailure(what if what in ("load", "illegal") else "error", message, trace, call)

    def _ended(self) -> Exception:
        """Why there was no proper reply."""
        self.stop()
        status = self._status  # a process that was ending already keeps its own
        if self._watchdog.exceeded == "call":
            return LearnerFailure("hang", f"a call had not returned after {self.limits.call_seconds:g} seconds")
        if self._watchdog.exceeded:
            return TooSlow(self._watchdog.exceeded == "total")
        if status == KILLED:
            return LearnerFailure("crash", "the learner's process was killed, or misused the referee's channel")
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return LearnerFailure("crash", f"the learner's process {how}")


@functools.cache
def can_confine() -> bool:
    """Whether the sandbox works on this system. The first call tries it, in a fraction of a second."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text("class Empty: pass")
        try:
            with Sandbox(Path(folder, "empty.py"), "Empty") as sandbox:
                sandbox.reset(0)
        except ConfinementError:
            return False
    return True


def printable(text: str) -> str:
    """A submission's words, with nothing left that could drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text[: 2 * calls.MAX_TEXT])


def _packed(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple([(v.shape, v.dtype.char, v.tobytes()) if type(v) is np.ndarray else v for v in values])


def _column(values: Array) -> calls.Column:
    return values.dtype.char, values.shape[1:]


def _code(path: Path) -> bytes:
    """The code of a module or a notebook, as the grader reads it."""
    is_notebook = path.suffix.lower() == ".ipynb"
    content = _content(path, MAX_NOTEBOOK_BYTES if is_notebook else MAX_FILE_BYTES)
    try:
        return (notebook_code(notebook_cells(content)) if is_notebook else module_code(content)).encode()
    except InputError as error:
        if is_notebook:
            raise InputError(f"{path}: {error}") from None
        return content  # loading it says what is wrong


def _content(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: a learner's file may have at most {limit} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _refusal(reason: str) -> ConfinementError:
    return ConfinementError(f"cannot confine the submission: {reason}. If you trust its code, pass --trusted")
