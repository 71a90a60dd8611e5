"""Where this package's files lie. In a clone, four of its subpackages are folders beside it."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IMPORT_ROOT = PACKAGE.parent  # the entry of `sys.path` that finds this package
TOP_FOLDERS = ("adversaries", "algorithms", "bounds", "reports")


def folders() -> dict[str, Path]:
    """The real folders that hold the package, by their paths in a wheel."""
    found = {"regretproof": PACKAGE}
    for name in TOP_FOLDERS:
        spec = importlib.util.find_spec(f"regretproof.{name}")
        if spec is None or spec.origin is None:
            raise ImportError(f"regretproof.{name} is missing; install regretproof again")
        found[f"regretproof/{name}"] = Path(spec.origin).resolve().parent
    return found


@cache
def shipped_proofs() -> Path:
    """The folder with the stored proofs of the library."""
    return folders()["regretproof/bounds"] / "proofs"


@cache
def shipped_theorems() -> dict[str, Path]:
    """The `.proof` files of the library, by id."""
    return {path.stem: path for path in sorted(shipped_proofs().parent.rglob("*.proof"))}


def files() -> Iterator[tuple[str, Path]]:
    """Each file of the package once, in a fixed order, with its path in a wheel."""
    for prefix, folder in folders().items():
        for parent, subfolders, names in os.walk(folder):
            skipped = {"__pycache__", *TOP_FOLDERS} if Path(parent) == PACKAGE else {"__pycache__"}
            subfolders[:] = sorted(set(subfolders) - skipped)
            for name in sorted(set(names) - skipped):
                path = Path(parent, name)
                yield f"{prefix}/{path.relative_to(folder).as_posix()}", path
