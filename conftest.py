"""Bare `pytest` certifies the library as well as running the tests."""

pytest_plugins = ["pytester", "regretproof.pytest_plugin"]
collect_ignore = ["tests/release-1"]  # stored files, some of them false theorems
