"""One import package: it hides none of a user's modules, and none of theirs hides it."""

import subprocess
import sys
import tomllib
from pathlib import Path, PurePosixPath

from regretproof import installation

ROOT = Path(__file__).parents[2]
COMMON_NAMES = ["adversaries", "algorithms", "bounds", "grading", "prover", "reports"]


def run_beside(folder, modules, *arguments):
    for name in modules:
        (folder / f"{name}.py").write_text("raise SystemExit(3)")
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


def test_the_command_ignores_the_working_folder(tmp_path):
    assert run_beside(tmp_path, ["click", "random"], "-m", "regretproof", "prove", "x^2 >= 0").returncode == 0


def test_a_script_works_beside_modules_named_like_our_folders(tmp_path):
    script = "from regretproof import Hedge, prove; print(prove('x^2 >= 0').status, Hedge(2, 5).predict())"
    assert run_beside(tmp_path, COMMON_NAMES, "-c", script).stdout == "proved [0.5 0.5]\n"


def test_the_build_lists_every_subpackage():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    names = [PurePosixPath(name) for name, _ in installation.files()]
    assert sorted(listed) == sorted(".".join(name.parent.parts) for name in names if name.name == "__init__.py")
