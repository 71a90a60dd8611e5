"""The `tests` of a code question, read and checked."""

from __future__ import annotations

import ast
import sys
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.grading.questions import PytestFile
from regretproof.grading.tables import Table

_CONFTEST = "conftest.py"
_TAKEN = ("conftest", "hypothesis", "numpy", "pytest")  # names of modules that the tests need themselves


def read_tests(question: Table, handout: Mapping[str, bytes], student_copy: bool) -> tuple[PytestFile, ...]:
    if not all(isinstance(each, dict) for each in question.get("tests", list)):
        raise question.error("tests", 'give each file its points, as in [{ file = "test_hedge.py", points = 2 }]')
    return tuple(_tests(table, handout, student_copy) for table in question.tables("tests"))


def _tests(table: Table, handout: Mapping[str, bytes], student_copy: bool) -> PytestFile:
    table.allow(("file", "points", "show"))
    shown = table.get("show", bool, False)
    if student_copy and "file" not in table.values:
        return PytestFile()
    path = table.path.parent / table.get("file", str)
    if path.suffix != ".py" or not path.stem.isidentifier() or path.name == _CONFTEST:
        raise table.error("file", "must be a Python file with a name that could be imported, such as test_hedge.py")
    with table.blame("file"):
        files = {
            each.name: _source(each) for each in (path, path.with_name(_CONFTEST)) if each == path or each.exists()
        }
    if not shown and path.name in handout:
        raise table.error("file", f"{path.name} is in the `handout`, so it is not hidden; set `show = true`")
    return PytestFile(path.name, tuple(sorted((dict(handout) | files).items())), shown)


def _source(path: Path) -> bytes:
    text = read_text(path)
    try:
        ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path}: this is not Python: {error}") from None
    return text.encode()


def tested_module(question: Table, file: str) -> str:
    """The name by which the tests import a student's code."""
    name = PurePosixPath(file).stem
    tests = [PurePosixPath(table.get("file", str, "")).stem for table in question.tables("tests")]
    if not name.isidentifier() or name in (*sys.stdlib_module_names, *_TAKEN, *tests):
        raise question.error("file", f"the tests cannot import the student's code as `{name}`; set it, as to answer.py")
    return name
