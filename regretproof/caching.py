"""The user's cache, which holds stored proofs and what Hypothesis would put in `.hypothesis/` in the working folder."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def user_cache() -> Path | None:
    """The folder, which need not exist yet. None if the user has no home."""
    if chosen := os.environ.get("REGRETPROOF_CACHE"):
        return Path(chosen).absolute()
    homes = (Path(os.environ.get("XDG_CACHE_HOME", "")), Path(os.path.expanduser("~/.cache")))
    return next((home / "regretproof" for home in homes if home.is_absolute()), None)


def proof_cache() -> Path | None:
    folder = user_cache()
    return folder / "proofs" if folder else None


def use_user_cache() -> None:
    """Worker processes inherit the setting. A test suite keeps its own folder, which holds its saved examples."""
    if "pytest" not in sys.modules and (folder := user_cache()):
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(folder / "hypothesis"))
