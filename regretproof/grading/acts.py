"""One thing that a marker did, with all the decisions and rulings that it brought. It is saved, and undone, whole."""

from __future__ import annotations

from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.grading.store import Store

# In place of a marker, for what a change to one of these files brought.
ASSIGNMENT, DECISION_FILE = "assignment.toml", "decisions.toml"


class ClashError(InputError):
    """Somebody else has changed what this was about."""


class Act(NamedTuple):
    number: int
    marker: str  # tells one browser from another
    summary: str
    student: str  # with `question`, the answer that was in view
    question: str


_COLUMNS = ", ".join(Act._fields)


def begin(store: Store, marker: str, summary: str, student: str = "", question: str = "", undoes: int = 0) -> int:
    """The number of a new act. Call this within a transaction."""
    statement = "INSERT INTO acts (marker, summary, student, question, undoes) VALUES (?, ?, ?, ?, ?)"
    store.run(statement, marker, summary, student, question, undoes)
    return int(store.run("SELECT last_insert_rowid()")[0][0])


def numbered(store: Store, number: int) -> Act:
    return Act(*store.run(f"SELECT {_COLUMNS} FROM acts WHERE number = ?", number)[0])


def last_to_undo(store: Store, marker: str) -> Act | None:
    rows = store.run(
        f"SELECT {_COLUMNS} FROM acts WHERE marker = ? AND NOT undoes"
        " AND number NOT IN (SELECT undoes FROM acts WHERE undoes) ORDER BY number DESC LIMIT 1",
        marker,
    )
    return Act(*rows[0]) if rows else None
