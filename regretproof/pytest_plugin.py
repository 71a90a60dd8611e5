"""`pytest -p regretproof.pytest_plugin` collects each `.proof` file as two tests: its proof and its search."""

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
from regretproof.certification.subjects import Subject, reading_order, subject
from regretproof.errors import InputError
from regretproof.reports.certificate.html import write_report
from regretproof.reports.certificate.wording import proof_failure, search_failure

_SETTINGS = pytest.StashKey[Settings]()
_FINDING = pytest.StashKey[tuple[Subject, Checked | Searched]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("regretproof", "certifying .proof files")
    group.addoption("--proof-report", metavar="FILE", help="write the HTML report on the .proof files that were run")
    group.addoption("--proof-seed", type=int, default=0, metavar="S", help="the seed of the search (default: 0)")
    group.addoption("--proof-timeout", type=float, default=30, metavar="SECONDS", help="for one step (default: 30)")
    group.addoption("--proof-cvc5", action="store_true", help="have cvc5 confirm each proof's obligations")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "proof: the check of a .proof file by the kernel")
    config.addinivalue_line("markers", "search: the search for violations of a .proof file")
    option, here = config.option, config.invocation_params.dir
    try:
        config.stash[_SETTINGS] = checked_settings(
            seed=option.proof_seed,
            timeout=option.proof_timeout,
            cvc5=option.proof_cvc5,
            witnesses=config.rootpath / ".pytest_cache" / "witnesses",
        )
        if option.proof_report is not None:
            check_report_path(here / option.proof_report)
            config.pluginmanager.register(_Reporter(here / option.proof_report))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".proof" or file_path.name.startswith("."):
        return None
    return TheoremFile.from_parent(parent, path=file_path)


class TheoremFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            theorem = subject(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for warning in theorem.warnings:
            self.warn(pytest.PytestWarning(warning))
        for name in ("proof",) if theorem.proof.erratum else ("proof", "search"):
            yield TheoremTest.from_parent(self, name=name, theorem=theorem)


class TheoremTest(pytest.Item):
    def __init__(self, *, theorem: Subject, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.theorem = theorem
        self.add_marker(self.name)
        self.extra_keyword_matches.add(theorem.proof.id)

    def runtest(self) -> None:
        work, explain = (check, proof_failure) if self.name == "proof" else (search, search_failure)
        half = guarded(work, self.theorem, self.config.stash[_SETTINGS])
        self.stash[_FINDING] = self.theorem, half
        if failure := explain(joined(Certified(self.theorem), half)):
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
        settings = session.config.stash[_SETTINGS]
        entries = sorted(self._entries.values(), key=lambda e: (reading_order(e.subject), e.subject.proof.path))
        seconds = time.perf_counter() - self._start
        try:
            write_report(
                Certificate(tuple(entries), settings.seed, seconds, settings.cvc5, (*self._unread,)), self._path
            )
            self._outcome = f"report: {self._path}"
        except InputError as error:
            self._outcome, session.exitstatus = str(error), pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_sep("-", self._outcome)
