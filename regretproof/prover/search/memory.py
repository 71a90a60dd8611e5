"""Remembering answers, and how far each one can be relied on to stay the best."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

T = TypeVar("T")
Key = tuple[object, ...]


class Doubt(IntEnum):
    """Every remembered theorem is true. The doubt is whether a fresh try might find more."""

    NONE = 0  # only narrower hypotheses could change the answer
    UNPROVED = 1  # it met a side condition that looks true, which a new fact might prove
    CIRCULAR = 2  # it asked a question that was still being answered


class Tracker:
    """Follows the computations in progress, across all the contexts of a search."""

    def __init__(self) -> None:
        self.doubt = Doubt.NONE
        self.depth = 0
        self.provisional: list[tuple[Memory, Key]] = []

    def note(self, doubt: Doubt) -> None:
        self.doubt = max(self.doubt, doubt)


class Memory:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.answers: dict[Key, tuple[Any, Doubt]] = {}

    def inherit(self, other: Memory, everything: bool) -> None:
        """Take the proofs of side conditions, or else all the answers that more facts would not change."""
        self.answers = {
            key: (value, doubt)
            for key, (value, doubt) in other.answers.items()
            if doubt is Doubt.NONE and (everything or (key[0] == "holds" and value))
        }

    def answer(self, key: Key, compute: Callable[[], T], meanwhile: T) -> T:
        """Compute once. A question that comes up again while it is being answered gets `meanwhile`."""
        tracker = self.tracker
        if key not in self.answers:
            self.answers[key] = meanwhile, Doubt.CIRCULAR
            outer, tracker.doubt = tracker.doubt, Doubt.NONE
            tracker.depth += 1
            try:
                value = compute()
                doubt = Doubt.NONE if key[0] == "holds" and value else tracker.doubt
            except BaseException:
                self.answers.pop(key, None)
                raise
            finally:
                tracker.doubt = outer
                tracker.depth -= 1
            if not tracker.depth:
                for memory, other in tracker.provisional:
                    memory.answers.pop(other, None)
                tracker.provisional, doubt = [], min(doubt, Doubt.UNPROVED)
            elif doubt is Doubt.CIRCULAR:
                tracker.provisional.append((self, key))
            self.answers[key] = value, doubt
        value, doubt = self.answers[key]
        tracker.note(doubt)
        return value
