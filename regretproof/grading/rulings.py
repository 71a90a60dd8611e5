"""What the staff have settled besides marks: rubric items, steps that are fine, and where an answer stands.

As with decisions, the last word on a topic counts, and the earlier ones are kept.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Literal, NamedTuple

from regretproof.grading.platforms import Submission
from regretproof.grading.reassignment import Reassignment
from regretproof.grading.rubrics import RubricItem
from regretproof.grading.store import Store
from regretproof.schema.codec import decode, encode

RulingKind = Literal["rubric item", "grant", "reassignment"]
Ruled = RubricItem | Reassignment | str  # a grant holds the step's reading

_TYPES: dict[RulingKind, type[Ruled]] = {"rubric item": RubricItem, "grant": str, "reassignment": Reassignment}


class Topic(NamedTuple):
    kind: RulingKind
    question: str
    name: str  # the item's id, the step's key, or the student


class Ruling(NamedTuple):
    topic: Topic
    value: Ruled | None  # None ends the earlier ruling
    act: int


class Rulings:
    """Other programs may write too. It knows what was in the store at the last `catch_up`."""

    def __init__(self, store: Store) -> None:
        self._store, self._last_number = store, 0
        self.all: list[Ruling] = []  # the oldest first
        self._latest: defaultdict[tuple[RulingKind, str], dict[str, Ruled | None]] = defaultdict(dict)
        self.catch_up()

    def catch_up(self) -> None:
        statement = "SELECT number, kind, question, name, value, act FROM rulings WHERE number > ? ORDER BY number"
        with self._store.explained():
            for number, kind, question, name, text, act in self._store.run(statement, self._last_number):
                value = None if text is None else decode(text, _TYPES[kind])
                self.all.append(Ruling(Topic(kind, question, name), value, act))
                self._latest[kind, question][name] = value
                self._last_number = number

    def record(self, topic: Topic, value: Ruled | None, act: int) -> None:
        statement = "INSERT INTO rulings (kind, question, name, value, act) VALUES (?, ?, ?, ?, ?)"
        self._store.run(statement, *topic, None if value is None else encode(value), act)

    def on(self, topic: Topic) -> Ruled | None:
        return self._latest[topic.kind, topic.question].get(topic.name)

    def rubric(self, question: str) -> list[RubricItem]:
        """In the order in which the items were first made, so that an item keeps its number when it is changed."""
        return [each for each in self._latest["rubric item", question].values() if isinstance(each, RubricItem)]

    def grants(self, question: str) -> dict[str, str]:
        """The reading of each step that is fine, by its key."""
        return {key: each for key, each in self._latest["grant", question].items() if isinstance(each, str)}

    def reassignment(self, submission: Submission, question: str) -> Reassignment | None:
        found = self.on(Topic("reassignment", question, submission.student))
        return found if isinstance(found, Reassignment) and found.submission == submission.digest else None
