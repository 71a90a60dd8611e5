"""Memoisation for questions that may ask themselves again, and whose answers may improve as facts are learnt."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

T = TypeVar("T")
Key = tuple[object, ...]  # the kind of question, then its arguments
SIDE_CONDITION = "side condition"


class Doubt(IntEnum):
    """Every memoised theorem is true. The doubt is whether a fresh try might find more."""

    NONE = 0  # only narrower hypotheses could change the answer
    UNPROVED = 1  # it met a side condition that looks true, which a new fact might prove
    CIRCULAR = 2  # it asked a question that was still being answered


class MemoStack:
    """The questions that are being answered now, across all the contexts of a search."""

    def __init__(self) -> None:
        self.doubt = Doubt.NONE  # of the innermost
        self.depth = 0
        self.circular: list[tuple[Memo, Key]] = []  # answers that stand only until the outermost is in

    def note(self, doubt: Doubt) -> None:
        self.doubt = max(self.doubt, doubt)


class Memo:
    """The answers of one context."""

    def __init__(self, stack: MemoStack) -> None:
        self.stack = stack
        self.answers: dict[Key, tuple[Any, Doubt]] = {}

    def inherit(self, other: Memo, proofs_only: bool) -> None:
        """Take the answers that more facts would not change, or of those only the proofs of side conditions."""
        self.answers = {
            key: (value, doubt)
            for key, (value, doubt) in other.answers.items()
            if doubt is Doubt.NONE and (not proofs_only or _is_proof(key, value))
        }

    def answer(self, key: Key, compute: Callable[[], T], meanwhile: T) -> T:
        """Compute once. A question that comes up again while it is being answered gets `meanwhile`."""
        stack = self.stack
        if key not in self.answers:
            self.answers[key] = meanwhile, Doubt.CIRCULAR
            outer, stack.doubt = stack.doubt, Doubt.NONE
            stack.depth += 1
            try:
                value = compute()
                doubt = Doubt.NONE if _is_proof(key, value) else stack.doubt
            except BaseException:
                self.answers.pop(key, None)
                raise
            finally:
                stack.doubt = outer
                stack.depth -= 1
            if not stack.depth:
                for memo, other in stack.circular:
                    memo.answers.pop(other, None)
                stack.circular = []
                doubt = min(doubt, Doubt.UNPROVED)
            elif doubt is Doubt.CIRCULAR:
                stack.circular.append((self, key))
            self.answers[key] = value, doubt
        value, doubt = self.answers[key]
        stack.note(doubt)
        return value


def _is_proof(key: Key, value: object) -> bool:
    return key[0] == SIDE_CONDITION and value is not None
