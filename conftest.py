"""Bare `pytest` certifies the library as well as running the tests."""

pytest_plugins = ["pytester", "regretproof.pytest_plugin"]
