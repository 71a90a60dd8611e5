"""Bare `pytest` certifies the library as well as running the tests, on several cores."""

import tempfile
from collections import Counter

import pytest

pytest_plugins = ["pytester", "regretproof.pytest_plugin"]
collect_ignore = ["tests/release-1"]  # stored files, some of them false theorems

MAX_PROCESSES = 4  # each collects every test and starts a prover of its own


def pytest_configure(config):
    """The tests, and the commands that they start, neither read nor write the user's own stored proofs."""
    cache, patch = tempfile.TemporaryDirectory(prefix="regretproof-", ignore_cleanup_errors=True), pytest.MonkeyPatch()
    patch.setenv("REGRETPROOF_CACHE", cache.name)
    config.add_cleanup(cache.cleanup)
    config.add_cleanup(patch.undo)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """Share out a run of the whole suite, unless `-n` says otherwise.

    In `addopts`, this would slow a run of one file, and stop pytest where pytest-xdist is not installed.
    """
    whole_suite = not config.option.file_or_dir and not config.option.keyword
    may_share = config.pluginmanager.has_plugin("xdist") and not hasattr(config, "workerinput")
    if whole_suite and may_share and config.option.numprocesses is None:
        config.option.numprocesses = "auto"
        config.option.maxprocesses = config.option.maxprocesses or MAX_PROCESSES
        if config.option.dist == "no":
            config.option.dist = "worksteal"  # neighbours stay in one process, and share fixtures and proved lemmas
    return (yield)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Mark as slow the cases of a `mostly_slow` test that are not in its quick sample."""
    cases_seen = Counter()
    for item in items:
        if mark := item.get_closest_marker("mostly_slow"):
            if cases_seen[item.function] % mark.kwargs["quick_every"]:
                item.add_marker("slow")
            cases_seen[item.function] += 1
