"""Which files belong to the Python installation, and which of those a submission must not read."""

from __future__ import annotations

import site
import sys
import sysconfig
from pathlib import Path

import numpy as np

from regretproof.installation import folders

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/dev/urandom")


def import_path() -> list[str]:
    """The entries of `sys.path` that hold the standard library and the installed packages."""
    homes = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    roots = [Path(home).resolve() for home in homes] + [Path(np.__file__).parent.parent.resolve()]
    entries = [Path(entry).resolve() for entry in sys.path if entry]
    return [str(entry) for entry in entries if any(entry.is_relative_to(root) for root in roots)]


def readable() -> list[str]:
    paths = [*import_path(), *_SYSTEM, f"{sys.base_prefix}/lib"]
    return sorted({str(Path(path).resolve()) for path in paths if Path(path).exists()})


def hidden() -> list[str]:
    """Every copy of this package, which holds the reference learners."""
    copies = [*folders().values(), *(Path(home, "regretproof") for home in import_path())]
    return [str(path) for path in dict.fromkeys(copies) if path.exists()]
