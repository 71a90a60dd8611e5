"""Which question a file name or a heading points at."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from regretproof.grading.assignment import Question
from regretproof.grading.labels import PROBLEM_WORDS, Address, Label, read_label
from regretproof.grading.questions import Learner

MAX_LABEL = 20  # characters
MAX_WORDS = 25  # of a name, that are searched for an id or a title

_COPY = re.compile(r"(?:-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)|(?: -)? copy(?: \d+)?)+$", re.I)
_NUMBERED = re.compile(rf"(?<![a-z\\])(?:{PROBLEM_WORDS})[ _.-]{{0,3}}\d", re.I)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def original_stem(stem: str) -> str:
    """The name of a file before a platform or a desktop marked it as a copy."""
    return _COPY.sub("", stem)


def is_exact(stem: str, question: Question) -> bool:
    return not {_squeezed(stem), _squeezed(original_stem(stem))}.isdisjoint(map(_squeezed, question.names))


def _whole_label(name: str) -> Label | None:
    label = read_label(name)
    return label if label and label.length == len(name) else None


def _whole_address(name: str) -> Address:
    label = _whole_label(name)
    return label.address if label and not label.is_part else ()


def _own_address(question: Question) -> Address:
    titled = read_label(question.title)
    by_title = titled.address if titled and titled.word == "problem" and not titled.is_part else ()
    return next(filter(None, map(_whole_address, question.names)), by_title)


class Naming(NamedTuple):
    """What a file's name or a heading points at: one question, or a problem with parts."""

    question: str  # its id; empty for a problem with parts
    address: Address
    exact: bool  # it says nothing else
    worded: bool = False  # by an id or a title in words, which cannot be the number of a whole sheet


class Contents:
    """An assignment's table of contents. Where no id is a number, the questions are numbered in their order."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = {question.id: question for question in questions}
        self.written = {question.id: question for question in questions if not isinstance(question.task, Learner)}
        self.addresses = {question.id: _own_address(question) for question in questions}
        lettered = {name: label for name in self.questions if (label := _whole_label(name)) and label.shape[0] == "a"}
        self.is_lettered = len(lettered) == len(questions)  # A1, A2, B1: the problems have letters
        if self.is_lettered:
            self.addresses = {name: label.address for name, label in lettered.items()}
        self.by_position = not any(self.addresses.values())
        if self.by_position:
            self.addresses = {name: (place,) for place, name in enumerate(self.questions, 1)}
        self._ids = {address: name for name, address in reversed(self.addresses.items()) if address}
        self._worded: dict[str, set[str]] = {}
        for question in questions:
            for name in (*question.names, question.title):
                if _squeezed(name) and not _whole_label(name):
                    self._worded.setdefault(_squeezed(name), set()).add(question.id)

    def question_at(self, address: Address) -> str:
        """The question that has this address, or has it among its own parts."""
        prefixes = (address[:length] for length in range(len(address), 0, -1))
        return next((self._ids[prefix] for prefix in prefixes if prefix in self._ids), "")

    def under(self, address: Address) -> list[str]:
        """The questions that are parts of this problem."""
        return [name for own, name in sorted(self._ids.items()) if own[: len(address)] == address and own != address]

    def numbers_under(self, address: Address, *, written: bool = False) -> set[int]:
        """The numbers of this problem's parts, or only of those that are answered in writing."""
        names = [name for name in self.under(address) if not written or name in self.written]
        return {self.addresses[name][len(address)] for name in names}

    def by_title(self, text: str) -> Naming | None:
        """The one question whose id or title is all that the text says."""
        return self.by_words(text) if _squeezed(text) in self._worded else None

    def by_words(self, text: str, among: Sequence[Question] | None = None) -> Naming | None:
        """The one question whose id or title the text holds, in whole words: `cover` is not found in `discovered`."""
        allowed = set(self.questions) if among is None else {question.id for question in among}
        words = [word.casefold() for word in _WORD.findall(text)][:MAX_WORDS]
        runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
        hits = [key for key in self._worded.keys() & {_squeezed(text), *runs} if self._worded[key] & allowed]
        longest = [key for key in hits if not any(key != other and key in other for other in hits)]
        names = {name for key in longest for name in self._worded[key] & allowed}
        if len(names) != 1:
            return None
        name = names.pop()
        return Naming(name, self.addresses[name], exact=_squeezed(text) in hits, worded=True)

    def is_mentioned(self, question: str, text: str) -> bool:
        """Whether the text has the question's number anywhere, or starts a line with its id or title as a label."""
        if any(question in self._worded.get(_squeezed(line.partition(":")[0]), ()) for line in text.split("\n")):
            return True
        labels = (read_label(text[found.start() : found.end() + MAX_LABEL]) for found in _NUMBERED.finditer(text))
        return any(label and label.address[:1] == self.addresses[question][:1] for label in labels)

    def by_file_name(self, stem: str, among: Sequence[Question]) -> Naming | None:
        for spelling in (stem, original_stem(stem)):
            for question in among:
                if _squeezed(spelling) in map(_squeezed, question.names):
                    return Naming(question.id, self.addresses[question.id], True, not _whole_label(spelling))
        if worded := self.by_words(stem, among):
            return worded._replace(exact=False)
        address = _numbered_address(original_stem(stem)) or _numbered_address(stem)
        name, allowed = self.question_at(address), {question.id for question in among}
        if address and not allowed.isdisjoint([name] if name else self.under(address)):
            return Naming(name, address, exact=False)
        return None


def _numbered_address(stem: str) -> Address:
    """The 3 of `hw1_q3`, `3` or `smith_3a`. A bare number beside other words may be the sheet's."""
    starts = [found.start() for found in _NUMBERED.finditer(stem)]
    if not starts and (last := re.search(r"(?<=[ _-])\d+[a-h]$", stem)):
        starts = [last.start()]
    addresses = {label.address for start in starts if (label := read_label(stem[start:]))}
    return addresses.pop() if len(addresses) == 1 else _whole_address(stem)


def named_question(stem: str, questions: Sequence[Question], among: Sequence[Question]) -> str | None:
    """The one question that a file's name points at, by its id, its title or its number."""
    naming = Contents(questions).by_file_name(stem, among)
    return naming.question if naming and naming.question else None
