"""The file in which an output folder remembers: its tables, the outcomes of answers, and a few facts.

`decisionlog`, `rulings`, `acts` and `keptmarks` read and write the other tables.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from regretproof import installation
from regretproof.errors import InputError
from regretproof.grading.answer import Answer
from regretproof.grading.outcome import LABELS, Outcome
from regretproof.grading.questions import Learner, Task
from regretproof.schema.codec import decode, encode

LOCK_SECONDS = 60  # to wait for another program that is writing

# The statements that lead from each version to the next, starting with an empty file.
_MIGRATIONS = (
    ["CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, finding, outcome)"],
    [
        "CREATE TABLE decisions (number INTEGER PRIMARY KEY, time TEXT DEFAULT CURRENT_TIMESTAMP,"
        " student TEXT, question TEXT, answer TEXT, points REAL, out_of REAL, comment TEXT, action TEXT)",
        "CREATE TABLE fingerprints (student TEXT, question TEXT, fingerprint TEXT, submission TEXT,"
        " PRIMARY KEY (student, question, fingerprint, submission))",
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT)",
    ],
    [
        "ALTER TABLE decisions ADD COLUMN rubric TEXT DEFAULT '[]'",
        "ALTER TABLE decisions ADD COLUMN start REAL",
        "ALTER TABLE decisions ADD COLUMN shows_finding INTEGER",
        "ALTER TABLE decisions ADD COLUMN act INTEGER",
        "CREATE TABLE acts (number INTEGER PRIMARY KEY, time TEXT DEFAULT CURRENT_TIMESTAMP,"
        " marker TEXT, summary TEXT, student TEXT, question TEXT, undoes INTEGER)",
        "CREATE TABLE rulings (number INTEGER PRIMARY KEY, act INTEGER,"
        " kind TEXT, question TEXT, name TEXT, value TEXT)",
        "CREATE TABLE marks (revision INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT, question TEXT,"
        " brief TEXT, evidence TEXT, UNIQUE (student, question))",
        "CREATE TABLE fates (student TEXT PRIMARY KEY, fates TEXT)",
    ],
)
FORMAT = len(_MIGRATIONS)


@cache
def _judges() -> str:
    """A digest of our own code and theorems, so that no outcome outlives the judge that gave it."""
    files = (path for _, path in installation.files())
    return hashlib.sha256(b"".join(f.read_bytes() for f in files if f.suffix in (".py", ".proof", ".lark"))).hexdigest()


def key(task: Task, answer: Answer, trusted: bool) -> str:
    """A digest of all that an outcome depends on. Code that ran unconfined may have read the solution."""
    unconfined = trusted and isinstance(task, Learner)
    return hashlib.sha256(repr((_judges(), task, answer, unconfined)).encode()).hexdigest()


class Store:
    """One SQLite file. Each change is committed as it comes, so a kill loses only the answers under way.

    Threads that share one must take turns.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        with self.explained():
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                path or ":memory:", isolation_level=None, timeout=LOCK_SECONDS, check_same_thread=False
            )
        try:
            if self.run("PRAGMA integrity_check(1)") != [("ok",)]:
                raise self._damaged("it fails SQLite's check")
            self._migrate()
        except InputError:
            self.close()
            raise

    def _migrate(self) -> None:
        with self.transaction():
            [(version,)] = self.run("PRAGMA user_version")
            if version > FORMAT:
                raise InputError(f"{self._path}: a later release of regretproof wrote this; upgrade to go on with it")
            for reached, statements in enumerate(_MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {reached}"):
                    self.run(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all the changes of the block or none, and let no other program write meanwhile."""
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._database.rollback()

    def close(self) -> None:
        self._database.close()

    def __contains__(self, key: str) -> bool:
        return bool(self.run("SELECT 1 FROM outcomes WHERE key = ?", key))

    def __getitem__(self, key: str) -> Outcome:
        with self.explained():
            [(text,)] = self.run("SELECT outcome FROM outcomes WHERE key = ?", key)
            outcome = decode(text, Outcome)
        if outcome.finding not in LABELS:
            raise self._damaged("an outcome cannot be read")
        return outcome

    def __setitem__(self, key: str, outcome: Outcome) -> None:
        self.run("REPLACE INTO outcomes VALUES (?, ?, ?)", key, outcome.finding, encode(outcome))

    def __delitem__(self, key: str) -> None:
        self.run("DELETE FROM outcomes WHERE key = ?", key)

    def fact(self, name: str) -> Any:
        """What `set_fact` stored, or None."""
        with self.explained():
            rows = self.run("SELECT value FROM facts WHERE name = ?", name)
            return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: object) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def run(self, statement: str, *values: object) -> Sequence[Any]:
        with self.explained():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure to read or write into an `InputError` that tells damage from a fault of the machine."""
        try:
            yield
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}") from None
        except (sqlite3.Error, ValueError, TypeError, LookupError) as error:
            of_the_machine = ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY", "LOCKED", "PERM")
            if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(of_the_machine):
                raise InputError(f"cannot write {self._path}: {error}. What was saved so far is kept") from None
            raise self._damaged(ascii(str(error)).strip("'\"")) from None

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self._path} is damaged ({cause}). Restore it from a backup, or rename it and grade again: the decisions "
            "in decisions.toml still apply. Keep the renamed file, since it holds their history"
        )
