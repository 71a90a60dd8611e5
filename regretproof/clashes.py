"""Our packages have common names, and one process has room for only one module of a name.

Once installed, they outrank a user's plain folder of the same name. So each extends its path to take in that folder.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterable
from importlib.machinery import PathFinder
from pathlib import Path

PACKAGES = ("adversaries", "algorithms", "bounds", "grading", "prover", "reports")
HOME = Path(__file__).resolve().parents[1]


def require(packages: Iterable[str] = PACKAGES) -> None:
    """Raise `ImportError` if a user's module would be imported in place of one of these."""
    for name in packages:
        spec = importlib.util.find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() != HOME / name / "__init__.py":
            raise ImportError(
                f"{spec.origin} hides regretproof's own package `{name}`; rename it, or move it into a package of yours"
            )


def displaced(name: str) -> str | None:
    """The user's file or folder that `import name` would find, had ours not been imported first."""
    spec = PathFinder.find_spec(name, [entry for entry in sys.path if Path(entry).resolve() != HOME])
    return spec.origin or next(iter(spec.submodule_search_locations or ()), None) if spec else None
