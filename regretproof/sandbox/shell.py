"""What `get_ipython()` gives in the learner's process: the few magics on which a learner can depend."""

from __future__ import annotations

import importlib
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

RUN_THEIR_BODY = ("time", "capture", "prun")
WRITE_THEIR_BODY = ("writefile", "file")


class Shell:
    """Every other magic, and every command such as `!pip install`, does nothing."""

    def __init__(self, run_file: Callable[[Path, dict[str, Any]], None]) -> None:
        self._run_file = run_file

    def run_line_magic(self, magic: str, line: str) -> Any:
        caller = sys._getframe(1)
        if magic == "time":
            try:
                code = compile(line, "%time", "eval")
            except SyntaxError:
                code = compile(line, "%time", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if magic == "run":
            path = _named_file(line)
            self._run_file(path if path.suffix else path.with_suffix(".py"), caller.f_globals)
        elif magic == "cd":
            os.chdir(_named_file(line))
        return None

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        if magic in WRITE_THEIR_BODY:
            appends = not {"-a", "--append"}.isdisjoint(line.split())
            with _named_file(line).open("a" if appends else "w", encoding="utf-8") as file:
                file.write(body)
            importlib.invalidate_caches()
        elif magic in RUN_THEIR_BODY:
            exec(body, sys._getframe(1).f_globals)

    def system(self, command: str) -> None:
        pass

    def getoutput(self, command: str) -> list[str]:
        return []


def _named_file(line: str) -> Path:
    return Path(next((word for word in shlex.split(line) if not word.startswith("-")), "."))
