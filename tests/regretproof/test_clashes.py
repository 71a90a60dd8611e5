"""A user's own `bounds.py` or `reports/` beside our packages of those names."""

import os
import subprocess
import sys

import pytest

from regretproof.clashes import HOME

PLUGIN = ("-m", "pytest", "-p", "regretproof.pytest_plugin")


@pytest.fixture
def python(tmp_path):
    (tmp_path / "square.proof").write_text("theorem square\n show 0 <= x^2")

    def run(files, *arguments, path=()):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_command_ignores_the_working_folder(python):
    files = dict.fromkeys(["bounds.py", "prover.py", "click.py"], "raise SystemExit(3)")
    assert python(files, "-m", "regretproof", "prove", "x^2 >= 0")[0] == 0


def test_the_command_names_a_file_on_the_import_path(python, tmp_path):
    code, output = python({"lib/prover.py": ""}, "-m", "regretproof", "prove", "1 < 2", path=[tmp_path / "lib"])
    assert code == 2 and "prover.py hides regretproof's own package" in output


@pytest.mark.parametrize(("file", "name"), [("algorithms.py", "Hedge"), ("bounds/__init__.py", "prove")])
def test_a_script_is_told_which_file_is_in_the_way(python, file, name):
    code, output = python({file: "raise SystemExit(3)"}, "-c", f"from regretproof import {name}")
    assert code == 1 and f"{file} hides regretproof's own package" in output


def test_a_file_that_hides_nothing_needed_does_no_harm(python):
    assert python({"bounds.py": "", "reports.py": ""}, "-c", "from regretproof import Hedge")[0] == 0


def test_a_folder_for_reports_does_no_harm(python):
    script = "from regretproof import certify; assert certify('square.proof', html='reports/new.html', jobs=1).ok"
    assert python({"reports/old.html": ""}, "-c", script)[0] == 0


@pytest.mark.parametrize("name", ["adversaries", "algorithms", "bounds", "grading", "prover", "reports"])
def test_a_plain_folder_of_modules_survives_our_installation(python, name):
    assert python({f"{name}/mine.py": ""}, "-c", f"import {name}.mine", path=[HOME])[0] == 0


def test_the_plugin_names_the_file_that_hides_ours(python):
    code, output = python({"bounds.py": ""}, *PLUGIN)
    assert code and "bounds.py hides regretproof's own package" in output


def test_the_plugin_names_the_file_that_ours_hides(python):
    code, output = python({"algorithms.py": "X = 1", "test_mine.py": "from algorithms import X"}, "-P", *PLUGIN)
    assert code and "own package `algorithms` hides" in output
