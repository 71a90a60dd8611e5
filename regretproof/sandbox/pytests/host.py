"""The tests' process: it runs pytest, and tells the relay of each test."""

from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING, Any

from regretproof.sandbox.calls import MAX_TEXT
from regretproof.sandbox.pytests.crossing import Exchange
from regretproof.sandbox.pytests.standins import ORIGIN, StandInSide
from regretproof.sandbox.setbacks import cause_of

if TYPE_CHECKING:
    import pytest

REQUEST, EVENT = b"?", b"!"  # a message starts with one: it is for the student's process, or for the relay
COLLECTED, BEGAN, ENDED, UNCOLLECTED, FINISHED = "collected", "began", "ended", "uncollected", "finished"

# These need what the sandbox refuses, such as signals, or write where nobody reads.
_WITHOUT = ("cacheprovider", "faulthandler", "logging", "stepwise")
_OPTIONS = (
    "-q",
    "-overbosity_assertions=1",
    "--tb=short",
    "--capture=no",
    "--color=no",
    "--rootdir=.",
    "--confcutdir=.",
)


def run_pytest(exchange: Exchange, file: str, module: str, uses_hypothesis: bool) -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    import pytest

    if uses_hypothesis:  # equal answers must get equal marks, on a busy machine too
        from hypothesis import HealthCheck, settings

        settings.register_profile(
            "marking", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
        )
        settings.load_profile("marking")
    side = StandInSide(lambda message: exchange(REQUEST + message))
    sys.modules[module] = side.module(module)
    side.share_seeds()
    with open("pytest.ini", "w"):  # so that pytest looks in no folder above
        pass
    reporter = _EventPlugin(exchange, side)
    pytest.main([file, *_OPTIONS, *(f"-pno:{plugin}" for plugin in _WITHOUT)], [reporter])
    reporter.tell(FINISHED)


class _EventPlugin:
    """A pytest plugin. A parametrised test is reported under its function's name, once for each case."""

    def __init__(self, exchange: Exchange, side: StandInSide) -> None:
        self._exchange, self._side = exchange, side
        self._summary = self._report = ""

    def tell(self, *event: Any) -> None:
        self._exchange(EVENT + json.dumps(event).encode())

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.tell(UNCOLLECTED, report.longreprtext[-MAX_TEXT:])

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.tell(COLLECTED, [[_function(item.nodeid), _purpose(item)] for item in session.items])

    def pytest_runtest_logstart(self) -> None:
        self._summary = self._report = self._side.doubt = ""
        self._side.inexact = False
        self.tell(BEGAN)

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and not self._summary:
            error = call.excinfo.value
            if origin := getattr(error, ORIGIN, ""):
                self._summary = f"the code raised {origin}"
            elif isinstance(error, AssertionError) or type(error).__name__ == "Failed":
                self._summary = "an assertion failed"
            else:
                self._summary = "the test raised an error"
                if call.when != "call" or cause_of(error):
                    self._side.doubt = self._side.doubt or "the test itself may be at fault"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped:
            self._summary = self._side.doubt = "it was skipped"
        elif report.failed and not self._report:
            self._summary = self._summary or "it failed"
            self._report = report.longreprtext[-MAX_TEXT:]

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        doubt = self._side.doubt or ("it got a subclass of a data type as that type" if self._side.inexact else "")
        self.tell(ENDED, _function(nodeid), self._summary, self._report, doubt if self._summary else "")


def _function(nodeid: str) -> str:
    return nodeid.partition("::")[2].partition("[")[0]


def _purpose(item: pytest.Item) -> str:
    """The first line of its docstring."""
    return (getattr(getattr(item, "function", None), "__doc__", None) or "").strip().partition("\n")[0]
