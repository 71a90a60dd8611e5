"""One thing that a marker did, with all the decisions and rulings that it brought. It is saved, and undone, whole."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.grading.decisionlog import DecisionLog
from regretproof.grading.rulings import Rulings
from regretproof.grading.store import Store

ASSIGNMENT = "assignment.toml"  # the marker of what a change to that file brought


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


def undo(act: Act, store: Store, log: DecisionLog, rulings: Rulings) -> list[str]:
    """Say again what stood before the act, and return the students whose marks somebody has changed since.

    Those marks stay. Call this within a transaction, once `log` and `rulings` have caught up.
    """
    number = begin(store, act.marker, f"undid: {act.summary}", act.student, act.question, undoes=act.number)
    for place, ruling in enumerate(rulings.all):
        if ruling.act == act.number and rulings.on(ruling.topic) == ruling.value:
            earlier = [each.value for each in rulings.all[:place] if each.topic == ruling.topic]
            rulings.record(ruling.topic, earlier[-1] if earlier else None, number)
    kept = []
    for latest in list(log.last_words()):
        history = log.said_of(latest.subject)
        if own := next((each for each in history if each.act == act.number), None):
            before = [each for each in history if each.number < own.number]
            if latest == own:
                log.record(before[-1] if before else replace(own.withdrawn(), comment=""), number)
            else:
                kept.append(latest.subject.student)
    return kept
