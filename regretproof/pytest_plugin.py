"""The pytest plugin, which collects each `.proof` file as two tests: its proof and its search.

pytest loads this module in every project, so it imports the rest only for a `.proof` file or an option of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

_DEFAULTS = {"proof_report": None, "proof_seed": 0, "proof_timeout": 30, "proof_cvc5": False, "proof_fresh": False}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("regretproof", "certifying .proof files")
    group.addoption("--proof-report", metavar="FILE", help="write the HTML report on the .proof files that were run")
    group.addoption(
        "--proof-seed",
        type=int,
        default=_DEFAULTS["proof_seed"],
        metavar="S",
        help="the seed of the search (default: 0)",
    )
    group.addoption(
        "--proof-timeout",
        type=float,
        default=_DEFAULTS["proof_timeout"],
        metavar="SECONDS",
        help="for one step (default: 30)",
    )
    group.addoption("--proof-cvc5", action="store_true", help="have cvc5 confirm each proof's obligations")
    group.addoption("--proof-fresh", action="store_true", help="search for each proof, even if one is stored")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "proof: the check of a .proof file by the kernel")
    config.addinivalue_line("markers", "search: the search for violations of a .proof file")
    if any(config.getoption(name) != default for name, default in _DEFAULTS.items()):
        from regretproof.pytest_items import configure

        configure(config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".proof" or file_path.name.startswith("."):
        return None
    return TheoremFile.from_parent(parent, path=file_path)


class TheoremFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from regretproof.pytest_items import tests_of

        return tests_of(self)
