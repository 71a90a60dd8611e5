"""The grader's side: it starts both processes, carries messages between them, and believes only the tests' process."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import json
import os
import pkgutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from regretproof.sandbox import calls
from regretproof.sandbox.bundle import Bundle
from regretproof.sandbox.calls import LearnerFailure
from regretproof.sandbox.pytests import host
from regretproof.sandbox.pytests.crossing import LOST, MAX_MESSAGE
from regretproof.sandbox.session import Sandbox, TooSlow, printable
from regretproof.sandbox.setbacks import Setback

MAX_LOSSES = 3  # of the student's process, after which the remaining tests are not run

_NOT_RUN = "it was not run"
_LATE_IMPORTS = ("pytest", "pdb", "difflib", "getpass", "unittest", "numpy.testing")
_LATE_PACKAGES = ("_pytest", "_pytest.assertion", "encodings")
_LATE_IN_HYPOTHESIS = ("hypothesis.internal", "hypothesis.internal.conjecture", "hypothesis.strategies._internal")


@dataclass(frozen=True)
class PytestResult:
    """Of one test function. It passes if all of its cases do."""

    name: str
    purpose: str = ""  # the first line of its docstring
    failure: str = ""  # in a few fixed words, which hold nothing of the test and nothing that the code wrote
    report: str = ""  # pytest's own, of the first case that failed
    doubt: str = ""  # why that failure may not be the code's fault, in fixed words too


@dataclass(frozen=True)
class PytestRun:
    results: tuple[PytestResult, ...]
    setbacks: tuple[Setback, ...]  # of the student's code
    libraries: tuple[str, ...]


def run_tests(
    files: Mapping[str, bytes],
    test_file: str,
    code: Bundle,
    module: str,
    class_name: str,
    *,
    imports: Sequence[str] = (),
    **options: Any,
) -> PytestRun:
    """Run one of the instructor's `files`, in which `import module` gives the student's `code`.

    The `options` are those of `Sandbox`. Raises `ConfinementError` as it does.
    """
    needs = sorted({name for path, text in files.items() if path.endswith(".py") for name in _imports(text)} - {module})
    uses_hypothesis = any(name.partition(".")[0] == "hypothesis" for name in needs)
    tests = _Partner(Bundle(files, test_file), "", imports=[*_late_imports(uses_hypothesis), *needs], **options)
    student = _Partner(code, class_name, imports=imports, **options)
    with _keeping_cores(), tests, student:
        results = _Relay(tests, student).run(test_file, module, uses_hypothesis)
    return PytestRun(results, tuple(student.setbacks.values()), tuple(sorted(student.libraries)))


class _Partner(Sandbox):
    """A sandbox whose process exchanges messages, in place of playing games."""

    max_reply = MAX_MESSAGE + len(host.REQUEST)

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def host_tests(self, *plan: Any) -> bytes:
        self._launch()  # which allows each request as long as loading takes
        return self._request(calls.TEST, plan)[1]

    def serve_tests(self) -> None:
        self.stop()
        self.reset(0, calls.SERVE)

    def begin_test(self) -> None:
        if self.is_running:
            self._watchdog.games += 1

    def exchange(self, message: bytes) -> bytes:
        return self._request(calls.MESSAGE, (message,))[1]


class _Relay:
    def __init__(self, tests: _Partner, student: _Partner) -> None:
        self._tests, self._student = tests, student
        self._results: dict[str, PytestResult] = {}
        self._waiting: Counter[str] = Counter()  # the cases of each function that have not ended
        self._losses = 0
        self._loss = ""  # why the student's process ended in the current test
        self._uncollected = ""

    def run(self, test_file: str, module: str, uses_hypothesis: bool) -> tuple[PytestResult, ...]:
        stopped = ""
        try:
            message = self._tests.host_tests(test_file, module, uses_hypothesis)
            while True:
                if message.startswith(host.REQUEST):
                    message = self._tests.exchange(self._ask(message[1:]))
                elif self._goes_on(json.loads(message[1:])):
                    message = self._tests.exchange(b"")
                else:
                    break
        except LearnerFailure as failure:
            stopped = f"{failure.message}\n{failure.trace}".strip()
        except TooSlow:
            stopped = "the tests took too long"
        if not self._results:
            report = self._loss or self._uncollected or stopped or "pytest found no test"
            return (PytestResult(test_file, "", "it could not be loaded", printable(report), "none of it was run"),)
        for name in +self._waiting:
            self._fail(name, _NOT_RUN, stopped or self._uncollected, _NOT_RUN)
        return tuple(self._results.values())

    def _ask(self, request: bytes) -> bytes:
        try:
            if not self._loss:
                if not self._student.is_running:
                    self._student.serve_tests()
                return self._student.exchange(request)
        except LearnerFailure as failure:
            self._loss = f"{failure.message}\n{failure.trace}".strip() or "the code's process failed"
        except TooSlow:
            self._loss = "the code took too long"
        self._student.stop()
        return json.dumps([LOST, [], [], False]).encode()

    def _goes_on(self, event: list[Any]) -> bool:
        match event:
            case [host.UNCOLLECTED, report]:
                self._uncollected = report
            case [host.COLLECTED, cases]:
                self._results = {name: PytestResult(name, printable(purpose)) for name, purpose in cases}
                self._waiting.update(name for name, _ in cases)
            case [host.BEGAN]:
                self._loss = ""
                self._tests.begin_test()
                self._student.begin_test()
            case [host.ENDED, name, failure, report, doubt]:
                self._waiting[name] -= 1
                if self._loss:  # whatever the test made of that
                    self._losses += 1
                    self._fail(name, "the code hung, or its process ended", self._loss, "it may have met a limit")
                elif failure:
                    self._fail(name, failure, report, doubt)
        return event != [host.FINISHED] and self._losses < MAX_LOSSES

    def _fail(self, name: str, failure: str, report: str, doubt: str) -> None:
        """The first failure stands, unless it is in doubt and this one is not."""
        result = self._results[name]
        if not result.failure or (result.doubt and not doubt):
            self._results[name] = replace(result, failure=failure, report=printable(report), doubt=doubt)


def _imports(source: bytes) -> Iterator[str]:
    """What the instructor's file imports. Before a chroot, all of that is loaded."""
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def _late_imports(uses_hypothesis: bool) -> list[str]:
    """What pytest and Hypothesis import late, and so could not find from inside a chroot."""
    names = list(_LATE_IMPORTS)
    for package in (*_LATE_PACKAGES, *(_LATE_IN_HYPOTHESIS if uses_hypothesis else ())):
        top, *parts = package.split(".")
        if (spec := importlib.util.find_spec(top)) and spec.origin:
            folder = os.path.join(os.path.dirname(spec.origin), *parts)
            names += [f"{package}.{module.name}" for module in pkgutil.iter_modules([folder])]
    return names


@contextlib.contextmanager
def _keeping_cores() -> Iterator[None]:
    """Each sandbox moves this thread to one core and back, and two of them need not end in order."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
