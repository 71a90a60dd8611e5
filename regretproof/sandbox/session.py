"""The referee's side of the sandbox. All that comes back is read as raw floats or as JSON text."""

from __future__ import annotations

import contextlib
import functools
import json
import marshal
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from regretproof.algorithms.balls import Ball
from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.legality import accepted_shapes
from regretproof.installation import IMPORT_ROOT, folders
from regretproof.sandbox import calls, installation
from regretproof.sandbox.bundle import Bundle
from regretproof.sandbox.calls import HEADER, LearnerFailure
from regretproof.sandbox.loader import LIBRARY
from regretproof.sandbox.processes import KILLED, Forked, Process, spawn
from regretproof.sandbox.scratch import MAX_NEW_FILES, Scratch
from regretproof.sandbox.setbacks import MISMATCH, SKIPPED, WALL, Setback
from regretproof.sandbox.tape import Tape
from regretproof.sandbox.watchdog import Limits, Watchdog

_MAX_LIBRARIES = 50  # that are remembered of one learner


class ConfinementError(InputError):
    """This system cannot confine a submission."""


class TooSlow(Exception):
    """Every call returned in time, but together they took too long for a game or, if `final`, for the audit."""

    def __init__(self, final: bool) -> None:
        self.final = final


class Sandbox:
    """A learner in a file, run in another process. Use it as a context manager, and from one thread.

    `trusted` lets it run where it cannot be confined. `imports` are libraries that must work if they are installed.
    """

    max_reply = calls.MAX_REPLY

    def __init__(
        self,
        bundle: Bundle,
        class_name: str,
        *,
        imports: Sequence[str] = (),
        trusted: bool = False,
        limits: Limits = Limits(),  # noqa: B008 - it is frozen
        landlock: bool = True,
    ) -> None:
        self.bundle, self.limits = bundle, limits
        self.method = ""  # how it is confined
        self.setbacks: dict[str, Setback] = {}  # the first of each kind, in the order in which the code met them
        self.libraries: set[str] = set()  # that the code itself imported, outside the standard library
        self._class_name, self._imports, self._landlock = class_name, imports, landlock
        self._confined = not trusted or can_confine()
        self._process: Process | None = None
        self._shown: tuple[Any, ...] = ()
        self._told: list[Any] | None = None  # the arguments of an update that waits for the next request
        self._seed = 0

    def __enter__(self) -> Sandbox:
        self._tape = Tape()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._tape.close()

    def reset(self, seed: int, request: int = calls.LOAD) -> None:
        """Run the files again, which forgets whatever their earlier learners left behind in memory."""
        if self._process is None:
            self._launch()
        self._seed = seed
        self._watchdog.games += 1
        self._watchdog.allowed = self.limits.load_seconds
        try:
            self._request(request, (seed % 2**32,))
        except LearnerFailure as failure:
            if failure.kind == "load":
                raise
            advice = '; put script code under `if __name__ == "__main__":`'
            raise LearnerFailure("load", f"while loading the file, {failure.message}{advice}") from None
        finally:
            self._watchdog.allowed = self.limits.call_seconds

    def start(self, *arguments: Any) -> None:
        if self._process is None:
            self.reset(self._seed)
        self._watchdog.games += 1
        self._told = None
        plain = tuple({"radius": each.radius} if type(each) is Ball else each for each in arguments)
        self._request(calls.START, tuple(map(_packed_small, plain)))

    def predict(self, *shown: Any) -> Any:
        told, self._told, self._shown = self._told, None, shown
        return self._prediction(*self._request(calls.ROUND, (told, _packed(shown))))

    def run(
        self, shown: tuple[Array, ...], told: tuple[Array, ...], rounds: int, shape: tuple[int, ...]
    ) -> Iterator[Array]:
        answers = tuple(column for column in told if _place(column, shown) is None)
        places = [_place(column, (*shown, *answers)) for column in told]
        layout = ([*map(calls.column_of, shown)], [*map(calls.column_of, answers)], places)
        while rounds:
            waiting, self._told = self._told, None
            loaded = self._tape.load(shown, shape, answers, rounds)
            try:
                kind, body = self._request(calls.RUN, (waiting, loaded, *layout, accepted_shapes(shape)))
            except (LearnerFailure, TooSlow):
                yield self._tape.unload()
                raise
            predictions = self._tape.unload()
            yield predictions
            if len(predictions) < loaded:
                yield self._prediction(kind, body)[None]
                raise self._ended()  # the prediction fitted after all, so the reply was forged
            shown, answers = (tuple(column[loaded:] for column in columns) for columns in (shown, answers))
            rounds -= loaded

    def _prediction(self, kind: int, body: bytes) -> Any:
        if kind == calls.VECTOR and not len(body) % 8:
            return np.frombuffer(body)
        if kind == calls.NUMBER and len(body) == 8:
            return np.frombuffer(body)[0]
        raise self._ended()

    def update(self, *arguments: Any) -> None:
        """An array that was shown does not cross twice: a list of its place stands for it."""
        self._told = told = list(arguments)
        for index, value in enumerate(arguments):
            if type(value) is np.ndarray:
                place = _place(value, self._shown)
                told[index] = _packed((value,))[0] if place is None else [place]

    def finish(self) -> None:
        told, self._told = self._told, None
        if told is not None:
            self._request(calls.ROUND, (told, None))

    def stop(self) -> None:
        """End the process. The next call starts another, in a new scratch folder."""
        process, self._process = self._process, None
        if process is not None:
            self._watchdog.close()
            process.kill()
            self._status = process.wait()
            with contextlib.suppress(OSError), self._requests, self._replies:
                pass
            self._scratch.remove()

    def _plan(self) -> dict[str, Any]:
        plan: dict[str, Any] = {
            "scratch": str(self._scratch.path),
            "main": self.bundle.main,
            "folder": self.bundle.folder,
            "class": self._class_name,
            "statement_seconds": self.limits.statement_seconds,
            "memory": self.limits.memory,
        }
        if not self._confined:
            return plan | {"path": [str(IMPORT_ROOT), *map(os.path.abspath, sys.path)], "confine": None}
        origins = [self.bundle.origin.resolve()] if self.bundle.origin else []
        canaries = [self._scratch.canary, folders()["regretproof/algorithms"] / "hedge.py", *origins]
        plan["path"] = installation.import_path()
        plan["confine"] = {
            "readable": installation.readable(),
            "hidden": [*installation.hidden(), *(str(origin.parent) for origin in origins)],
            # Inside a chroot these paths may name the learner's own copies, so they would prove nothing.
            "canaries": [str(path) for path in canaries if not path.is_relative_to(f"/{calls.FILES}")],
            "landlock": self._landlock,
            "cpu_seconds": int(2 * self.limits.total_seconds) + 1,
            "imports": list(self._imports),
        }
        return plan

    def _launch(self) -> None:
        if self._confined and sys.platform != "linux":
            raise _refusal(f"the sandbox needs Linux, and this is {sys.platform}")
        try:
            self._scratch = Scratch(self.bundle)
        except OSError as error:
            message = f"its files could not be laid out: {error.strerror}"
            self._note(WALL, message)
            raise LearnerFailure("load", message) from None
        plan, tape = self._plan(), self._tape.file
        try:  # none of the submission has run yet, so no failure here is its fault
            self._process = process = Forked(tape) if self._confined else spawn(plan["path"], tape)
            self._requests: Any = process.stdin
            self._replies: Any = process.stdout
            self._watchdog = Watchdog(process, self.limits, self._tape.position, self._scratch)
            self._watchdog.allowed = max(self.limits.load_seconds, Limits().load_seconds)
            self.method = self._request(calls.PREPARE, (plan,))[1].decode()
        except (LearnerFailure, OSError) as failure:
            self.stop()
            self._scratch.remove()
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
        kind, body = self._message()
        while kind == calls.NOTE:
            self._note(*self._texts(body, 3))
            kind, body = self._message()
        if kind != calls.FAILURE:
            return kind, body
        what, message, trace, call = self._texts(body, 4)
        if what == "exhausted":  # what has leaked would fail every later game
            self.stop()
        raise LearnerFailure(what if what in ("load", "illegal", "exhausted") else "error", message, trace, call)

    def _message(self) -> tuple[int, bytes]:
        header = self._replies.read(HEADER.size)
        kind, length = HEADER.unpack(header) if len(header) == HEADER.size else (-1, 0)
        if not calls.DONE <= kind <= calls.NOTE or length > self.max_reply:
            raise self._ended()
        body = self._replies.read(length)
        if len(body) < length:
            raise self._ended()
        return kind, body

    def _texts(self, body: bytes, count: int) -> list[str]:
        """The texts of a message, without the scratch folder's name, which differs from run to run."""
        scratch = self._scratch.path
        try:
            texts = [
                printable(text.replace(f"{scratch / calls.FILES}{os.sep}", "").replace(str(scratch), ".."))
                for text in json.loads(body)
            ]
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise self._ended() from None
        if len(texts) != count:
            raise self._ended()
        return texts

    def _note(self, kind: str, message: str, trace: str = "") -> None:
        if kind in (WALL, MISMATCH, SKIPPED):
            self.setbacks.setdefault(kind, Setback(kind, message, trace))
        elif kind == LIBRARY and len(self.libraries) < _MAX_LIBRARIES:
            self.libraries.add(message)

    def _ended(self) -> Exception:
        """Why there was no proper reply."""
        self.stop()
        status = self._status  # a process that was ending already keeps its own
        if self._watchdog.exceeded == "scratch":
            message = f"the code wrote more than {calls.SCRATCH_BYTES >> 20} MiB, or {MAX_NEW_FILES:,} files"
            self._note(WALL, message)
            return LearnerFailure("exhausted", message)
        if self._watchdog.exceeded == "call":
            return LearnerFailure("hang", f"a call had not returned after {self._watchdog.allowed:g} seconds")
        if self._watchdog.exceeded:
            return TooSlow(self._watchdog.exceeded == "total")
        if status == KILLED:
            return LearnerFailure("crash", "the learner's process was killed, or misused the referee's channel")
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return LearnerFailure("crash", f"the learner's process {how}")


@functools.cache
def can_confine() -> bool:
    """Whether the sandbox works on this system. The first call tries it, in a fraction of a second."""
    try:
        with Sandbox(Bundle({"empty.py": b"class Empty: pass"}, "empty.py"), "Empty") as sandbox:
            sandbox.reset(0)
    except ConfinementError:
        return False
    return True


def printable(text: str) -> str:
    """A submission's words, with nothing left that could drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text[: 2 * calls.MAX_TEXT])


def _packed(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple([(v.shape, v.dtype.char, v.tobytes()) if type(v) is np.ndarray else v for v in values])


def _packed_small(value: Any) -> Any:
    """A table of small integers, such as all the advice of a game, crosses as bytes. Its own type follows them."""
    if type(value) is np.ndarray and value.dtype.kind == "i" and ((small := value.astype(np.int8)) == value).all():
        return *_packed((small,))[0], value.dtype.char
    return _packed((value,))[0]


def _place(array: Array, among: tuple[Any, ...]) -> int | None:
    for place, other in enumerate(among):
        if other is array:
            return place
    return None


def _refusal(reason: str) -> ConfinementError:
    return ConfinementError(f"cannot confine the submission: {reason}. If you trust its code, pass --trusted")
