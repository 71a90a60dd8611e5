"""Where Hypothesis keeps its cache, which by default is `.hypothesis/` in the working folder."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def use_user_cache() -> None:
    """Worker processes inherit the setting. A test suite keeps its own folder, which holds its saved examples."""
    if "pytest" not in sys.modules:
        home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(home / "regretproof" / "hypothesis"))
