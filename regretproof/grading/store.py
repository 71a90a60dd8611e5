"""What an output folder remembers between runs: outcomes, the staff's decisions with their history, and a few facts."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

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
)
FORMAT = len(_MIGRATIONS)


class DecisionSubject(NamedTuple):
    """What a decision is about."""

    student: str
    question: str
    answer: str  # the fingerprint of the work, or "" for any work


@dataclass(frozen=True)
class Decision:
    subject: DecisionSubject
    points: float
    out_of: float  # what the question was worth at the time
    comment: str = ""
    action: str = "decided"  # or "accepted", of a proposal, or "withdrawn"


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
    """One SQLite file. Each change is committed as it comes, so a kill loses only the answers under way."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        with self._explained():
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path or ":memory:", isolation_level=None, timeout=LOCK_SECONDS)
        try:
            if self._run("PRAGMA integrity_check(1)") != [("ok",)]:
                raise self._damaged("it fails SQLite's check")
            self._migrate()
        except InputError:
            self.close()
            raise

    def _migrate(self) -> None:
        with self.transaction():
            [(version,)] = self._run("PRAGMA user_version")
            if version > FORMAT:
                raise InputError(f"{self._path}: a later release of regretproof wrote this; upgrade to go on with it")
            for reached, statements in enumerate(_MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {reached}"):
                    self._run(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all the changes of the block or none, and let no other program write meanwhile."""
        self._run("BEGIN IMMEDIATE")
        try:
            yield
            self._run("COMMIT")
        finally:
            self._database.rollback()

    def close(self) -> None:
        self._database.close()

    def __contains__(self, key: str) -> bool:
        return bool(self._run("SELECT 1 FROM outcomes WHERE key = ?", key))

    def __getitem__(self, key: str) -> Outcome:
        with self._explained():
            [(text,)] = self._run("SELECT outcome FROM outcomes WHERE key = ?", key)
            outcome = decode(text, Outcome)
        if outcome.finding not in LABELS:
            raise self._damaged("an outcome cannot be read")
        return outcome

    def __setitem__(self, key: str, outcome: Outcome) -> None:
        self._run("REPLACE INTO outcomes VALUES (?, ?, ?)", key, outcome.finding, encode(outcome))

    def __delitem__(self, key: str) -> None:
        self._run("DELETE FROM outcomes WHERE key = ?", key)

    def record(self, decision: Decision) -> None:
        """Add to the history. Nothing in it is ever changed or removed."""
        columns = "student, question, answer, points, out_of, comment, action"
        self._run(
            f"INSERT INTO decisions ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", *decision.subject, *astuple(decision)[1:]
        )

    def history(self) -> list[Decision]:
        """Every decision that was ever recorded, the oldest first."""
        rows = self._run(
            "SELECT student, question, answer, points, out_of, comment, action FROM decisions ORDER BY number"
        )
        return [
            Decision(DecisionSubject(student, question, answer), *rest) for student, question, answer, *rest in rows
        ]

    def note_fingerprint(self, subject: DecisionSubject, submission: str) -> None:
        """Remember that the submission with this digest gave this fingerprint."""
        self._run("INSERT OR IGNORE INTO fingerprints VALUES (?, ?, ?, ?)", *subject, submission)

    def same_work(self, subject: DecisionSubject) -> set[str]:
        """The fingerprints that were taken from the very same files as this one; none, if it was never noted."""
        rows = self._run(
            "SELECT other.fingerprint FROM fingerprints AS own JOIN fingerprints AS other"
            " USING (student, question, submission) WHERE student = ? AND question = ? AND own.fingerprint = ?",
            *subject,
        )
        return {fingerprint for (fingerprint,) in rows}

    def fact(self, name: str) -> Any:
        """What `set_fact` stored, or None."""
        with self._explained():
            rows = self._run("SELECT value FROM facts WHERE name = ?", name)
            return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: object) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def _run(self, statement: str, *values: object) -> Sequence[Any]:
        with self._explained():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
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
