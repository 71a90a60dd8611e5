"""The tests that the pytest plugin makes of a `.proof` file, and the report on them."""

from __future__ import annotations

import pickle
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from regretproof.api.certifying import check_report_path, checked_settings
from regretproof.certification.results import Certificate, Certified, Checked, Searched
from regretproof.certification.running import Settings, check, guarded, joined, search
from regretproof.certification.subjects import Certifiable, reading_order, subject
from regretproof.errors import InputError
from regretproof.reports.certificate.html import write_report
from regretproof.reports.certificate.wording import proof_failure, search_failure

_FINDING = pytest.StashKey[tuple[Certifiable, Checked | Searched]]()


def configure(config: pytest.Config) -> None:
    """Refuse wrong options before any test runs, and listen for results if a report is wanted."""
    try:
        _settings(config)
        if config.option.proof_report is not None:
            path = config.invocation_params.dir / config.option.proof_report
            check_report_path(path)
            config.pluginmanager.register(_Reporter(path))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


def _settings(config: pytest.Config) -> Settings:
    return checked_settings(
        seed=config.option.proof_seed,
        timeout=config.option.proof_timeout,
        cvc5=config.option.proof_cvc5,
        fresh=config.option.proof_fresh,
        witnesses=config.rootpath / ".pytest_cache" / "witnesses",
    )


def tests_of(file: pytest.File) -> Iterator[pytest.Item]:
    try:
        theorem = subject(file.path)
    except InputError as error:
        raise file.CollectError(str(error)) from None
    for name in ("proof",) if theorem.proof.erratum else ("proof", "search"):
        yield TheoremTest.from_parent(file, name=name, theorem=theorem)


class TheoremTest(pytest.Item):
    def __init__(self, *, theorem: Certifiable, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.theorem = theorem
        self.add_marker(self.name)
        self.extra_keyword_matches.add(theorem.proof.id)

    def runtest(self) -> None:
        work, explain = (check, proof_failure) if self.name == "proof" else (search, search_failure)
        half = guarded(work, self.theorem, _settings(self.config))
        self.stash[_FINDING] = self.theorem, half
        entry = joined(Certified(self.theorem), half)
        if self.name == "proof":
            for warning in entry.warnings:
                self.warn(pytest.PytestWarning(warning))
        if failure := explain(entry):
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.theorem.proof.lines[-1].number - 1, f"{self.name} of {self.theorem.proof.id}"


class _Reporter:
    """Gathers the findings from pytest's own reports, which also carry them back from pytest-xdist's workers."""

    def __init__(self, path: Path) -> None:
        self._path, self._start = path, time.perf_counter()
        self._entries: dict[str, Certified] = {}
        self._unread: dict[str, None] = {}
        self._outcome = "no .proof file was run, so no report was written"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and _FINDING in item.stash:
            report.__dict__["regretproof"] = pickle.dumps(item.stash[_FINDING])
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if finding := getattr(report, "regretproof", None):
            theorem, half = pickle.loads(finding)
            path = theorem.proof.path
            self._entries[path] = joined(self._entries.get(path, Certified(theorem)), half)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and report.nodeid.endswith(".proof"):
            self._unread[report.longreprtext] = None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workerinput") or not (self._entries or self._unread):
            return
        settings = _settings(session.config)
        entries = sorted(self._entries.values(), key=lambda e: (reading_order(e.subject), e.subject.proof.path))
        seconds = time.perf_counter() - self._start
        try:
            certificate = Certificate(tuple(entries), settings.seed, seconds, settings.cvc5, (*self._unread,))
            write_report(certificate, self._path, settings)
            self._outcome = f"report: {self._path}"
        except InputError as error:
            self._outcome, session.exitstatus = str(error), pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_sep("-", self._outcome)
