"""A command as the user would type it on this system."""

from __future__ import annotations

import shlex
import subprocess
import sys


def command_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
