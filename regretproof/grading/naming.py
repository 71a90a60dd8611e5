"""Which question a file name or a heading points at."""

from __future__ import annotations

import re
from collections.abc import Sequence

from regretproof.grading.assignment import Question

_COPY = re.compile(r"(?:-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)|(?: -)? copy(?: \d+)?)+$", re.I)
_NUMBER = re.compile(r"(?<![a-z])(?:q|p|ex|question|problem|exercise)[ _.-]*0*(\d{1,3})(?!\d)", re.I)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def original_stem(stem: str) -> str:
    return _COPY.sub("", stem)


def is_exact(stem: str, question: Question) -> bool:
    return not {_squeezed(stem), _squeezed(original_stem(stem))}.isdisjoint(map(_squeezed, question.names))


def named_question(text: str, questions: Sequence[Question], among: Sequence[Question]) -> str | None:
    """The one question that a file name or a heading points at, by its id, its title or its number."""
    for spelling in (text, original_stem(text)):
        for question in questions:
            if _squeezed(spelling) in map(_squeezed, question.names) and question in among:
                return question.id
    # Whole words only, so that the id `cover` is not found in `discovered`.
    words = [word.casefold() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+", text[:200])][:25]
    runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    hits = {key: q.id for q in among for name in (*q.names, q.title) if (key := _squeezed(name)) in runs}
    names = {name for key, name in hits.items() if not any(key != other and key in other for other in hits)}
    if len(names) != 1:
        numbers = {int(number) for number in _NUMBER.findall(text) or re.findall(r"^(\d{1,3})\W*$", text)}
        names = {question.id for place, question in enumerate(questions, 1) if place in numbers and question in among}
    return names.pop() if len(names) == 1 else None
