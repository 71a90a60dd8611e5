"""What the autograder's image installs."""

import io
import zipfile
from importlib.metadata import version

import pytest

from regretproof.errors import InputError
from regretproof.grading.gradescope import autograder_zip

ASSIGNMENT = 'title = "Sheet 1"\nimports = {}\n[[question]]\nid = "q1"\nkind = "manual"\npoints = 1\n'


def test_the_sandbox_and_the_students_libraries_are_pinned(assignment_of):
    with zipfile.ZipFile(io.BytesIO(autograder_zip(assignment_of(ASSIGNMENT.format(["PIL", "json"]))))) as archive:
        pins = dict(line.split("==") for line in archive.read("constraints.txt").decode().splitlines())
        setup = archive.read("setup.sh").decode()
    assert {"py-landlock", "pyseccomp"} <= pins.keys() and "mypy" not in pins
    assert pins["pillow"] == version("pillow")
    assert '.whl" pillow\n' in setup


def test_a_library_that_is_not_installed_cannot_be_pinned(assignment_of):
    with pytest.raises(InputError, match="assignment.toml:2: key `imports`: absent_library is not installed"):
        autograder_zip(assignment_of(ASSIGNMENT.format(["absent_library"])))
