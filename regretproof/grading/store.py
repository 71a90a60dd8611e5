"""Outcomes kept between runs, each under a digest of all that it depends on."""

from __future__ import annotations

import hashlib
import sqlite3
from functools import cache
from pathlib import Path

from regretproof import installation
from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.outcome import REVIEW, Outcome
from regretproof.grading.questions import Task

FORMAT = 1


@cache
def _judges() -> str:
    """A digest of our own code and theorems, so that no outcome outlives the judge that gave it."""
    files = (path for _, path in installation.files())
    return hashlib.sha256(b"".join(f.read_bytes() for f in files if f.suffix in (".py", ".proof", ".lark"))).hexdigest()


def key(task: Task, answer: Answer) -> str:
    return hashlib.sha256(repr((_judges(), task, answer)).encode()).hexdigest()


class Store:
    """One SQLite file. Each outcome is committed as it comes, so a kill loses only the answers under way."""

    def __init__(self, path: Path | None = None) -> None:
        try:
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path or ":memory:", isolation_level=None, timeout=60)
            if self._database.execute("PRAGMA user_version").fetchone()[0] not in (0, FORMAT):
                raise InputError(f"{path}: another release wrote this; delete it to grade afresh")
            self._database.execute(f"PRAGMA user_version = {FORMAT}")
            self._database.execute("CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, finding, outcome)")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise InputError(f"{path}: {error}; if it is damaged, delete it to grade afresh") from None

    def __contains__(self, key: str) -> bool:
        return self._database.execute("SELECT 1 FROM outcomes WHERE key = ?", [key]).fetchone() is not None

    def __getitem__(self, key: str) -> Outcome:
        return Outcome.from_json(
            self._database.execute("SELECT outcome FROM outcomes WHERE key = ?", [key]).fetchone()[0]
        )

    def __setitem__(self, key: str, outcome: Outcome) -> None:
        self._database.execute("REPLACE INTO outcomes VALUES (?, ?, ?)", [key, outcome.finding, outcome.to_json()])

    def forget(self, *, undecided: bool) -> None:
        """Drop what was interrupted, which may have been the machine's fault, and perhaps all that went to review."""
        findings = list(REVIEW) if undecided else ["interrupted"]
        self._database.executemany("DELETE FROM outcomes WHERE finding = ?", [[finding] for finding in findings])

    def close(self) -> None:
        self._database.close()
