"""The assignments that `regretproof init` writes. Each is a folder of `problem-sets/`."""

from __future__ import annotations

from pathlib import Path

_FOLDER = Path(__file__).with_name("problem-sets")


def problem_set(name: str) -> dict[str, bytes]:
    """Its files, by their paths. An installer may have compiled the solutions, and those copies are left out."""
    paths = sorted(path for path in (_FOLDER / name).rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(_FOLDER / name).as_posix(): path.read_bytes() for path in paths}
